import time
from pathlib import Path

import pytest

MODEL = """
import os, signal, subprocess, sys, time
from pathlib import Path

HERE = Path(__file__).parent

def simulate(a, b=1, gas="air"):
    with (HERE / "started.txt").open("a") as file:
        file.write(f"{a}\\n")
    print("solving for", a)
    while a >= 100 and not (HERE / "go").exists():
        time.sleep(0.01)
    if a == -1:
        raise ArithmeticError("diverged")
    if a == -2:
        os.kill(os.getpid(), signal.SIGSEGV)
    if a == -3:
        child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
        (HERE / "child.txt").write_text(str(child.pid))
        child.wait()
    return {"y": float("nan") if a == -4 else a * b, "z": len(gas)}
"""


@pytest.fixture
def model(tmp_path, monkeypatch):
    """`model.py:simulate` in the current folder. Returns the `a` of every run that has started, in order."""
    monkeypatch.chdir(tmp_path)
    Path("model.py").write_text(MODEL)
    Path("started.txt").touch()
    return lambda: sorted(map(float, Path("started.txt").read_text().split()))


@pytest.fixture
def until():
    def until(condition):
        deadline = time.monotonic() + 120
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.02)

    return until
