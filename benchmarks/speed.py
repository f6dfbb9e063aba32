"""CPU time and memory of whole processes, and of a loaded model, on Linux or macOS. Large tables are generated."""

import compileall
import os
import subprocess
import sys
import tempfile
import time
import timeit
from pathlib import Path

import numpy as np
import pandas as pd
from tasks import DATA, frame_of

import setpoint

SETPOINT = [sys.executable, "-m", "setpoint"]
# A small process starts the command, because a child inherits its parent's peak memory.
METER = """
import os, subprocess, sys
_, status, usage = os.wait4(subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL).pid, 0)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3))
sys.exit(bool(status))
"""


def process(*command: object, repeats: int = 1) -> np.ndarray:
    """Median CPU seconds, peak MB and wall seconds."""
    environment, found = {**os.environ, "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}, []
    for _ in range(repeats):
        start = time.monotonic()
        output = subprocess.check_output([sys.executable, "-c", METER, *map(str, command)], env=environment)
        found.append([*map(float, output.split()), time.monotonic() - start])
    return np.median(found, axis=0)


def show(label: str, usage: np.ndarray) -> None:
    print("{}: {:.2f} CPU s, {:.0f} MB, {:.2f} s wall".format(label, *usage), flush=True)


def ultrasonic(folder: Path) -> None:
    ours = process(*SETPOINT, "run", folder / "study.toml", "--out", folder, "--jobs", 1, repeats=7)
    script = DATA.parent / "tools" / "peer_script.py"  # it is kept beside the real tables
    peer = process(sys.executable, script, DATA / "papers" / "ultrasonic_rolling.csv", repeats=3)
    show("setpoint run, ultrasonic study", ours)
    show("scikit-learn and pymoo script", peer)
    print(f"The script takes {peer[0] / ours[0]:.1f} times our CPU")
    show("setpoint --help", process(*SETPOINT, "--help", repeats=5))


def loop(folder: Path) -> None:
    """The peer runs under PEER_PYTHON, if that is set, since it pins its own versions."""
    study, script = folder / "study.toml", Path(__file__).with_name("peer_suggest.py")
    ours = process(*SETPOINT, "suggest", study, "--out", folder / "next.xlsx", "--jobs", 1, repeats=5)
    peer = process(os.environ.get("PEER_PYTHON", sys.executable), script, folder / "runs.csv")
    show("setpoint suggest, ultrasonic study", ours)
    show(f"ProcessOptimizer, {peer[0] / ours[0]:.1f} times our CPU", peer)
    flags = "--at-most", "residual_stress=-600", "--ignore", "hardness", "--ignore", "roughness", "--out", folder
    flags += ("--given", "initial_roughness=0.35")
    show("setpoint window", process(*SETPOINT, "window", folder / "runs.csv", *flags, repeats=3))
    show("with a tolerance", process(*SETPOINT, "window", folder / "runs.csv", *flags, "--tolerance", "pressure=20"))
    process(*SETPOINT, "run", study, "--out", folder)
    (folder / "check.csv").write_text("pressure,speed,feed,passes,hardness\n900,75,0.19,1,958\n")
    show("setpoint confirm", process(*SETPOINT, "confirm", folder / "model.setpoint", folder / "check.csv", repeats=3))


def comparison(folder: Path) -> None:
    show("setpoint compare, ultrasonic study", process(*SETPOINT, "compare", folder / "study.toml", "--out", folder))


def prediction(folder: Path) -> None:
    process(*SETPOINT, "run", folder / "study.toml", "--out", folder)
    model = setpoint.load_model(folder / "model.setpoint")
    row = {"pressure": 900, "speed": 75, "feed": 0.19, "passes": 1}
    frame = pd.DataFrame([row])
    for label, call in (("predict_one", lambda: model.predict_one(row)), ("predict", lambda: model.predict(frame))):
        print(f"{label}, one row, three responses: {np.median(timeit.repeat(call, number=100)) * 10:.2f} ms")
    many = np.random.default_rng(0).uniform([300, 50, 0.06, 1], [1000, 300, 0.36, 6], (1_000_000, 4))
    pd.DataFrame(many.round(2), columns=list(row)).to_csv(folder / "many.csv", index=False)
    show(
        "setpoint predict, a million rows",
        process(*SETPOINT, "predict", folder / "model.setpoint", folder / "many.csv"),
    )


def scaling(folder: Path) -> None:
    seconds = []
    for rows in (10_000, 100_000):
        rng = np.random.default_rng(0)
        x = rng.uniform(0, 1, (rows, 20)).round(4)
        y = 10 * np.sin(np.pi * x[:, 0] * x[:, 1]) + 20 * (x[:, 2] - 0.5) ** 2 + x[:, 3:5] @ [10, 5]
        frame_of(x, (y + rng.normal(size=rows)).round(4)).to_csv(folder / "log.csv", index=False)
        usage = process(*SETPOINT, "run", folder / "log.csv", "--maximize", "y", "--out", folder / "log")
        show(f"setpoint run, {rows:,} rows of 20 factors", usage)
        seconds.append(usage[0])
        words = "suggest", folder / "log.csv", "--maximize", "y", "--out", folder / "next.csv"
        show(f"setpoint suggest, {rows:,} rows", process(*SETPOINT, *words))
    print(f"Ten times the rows take {seconds[1] / seconds[0]:.1f} times the CPU")


def surfaces(folder: Path) -> None:
    """The peer is the least that a script needs for the same table: no diagnostics, stationary point or report."""
    peer = (
        "import sys, pandas, statsmodels.api as sm; runs = pandas.read_csv(sys.argv[1]); x = list(runs)[:-1];"
        "terms = '(' + '+'.join(x) + ')**2+' + '+'.join(f'I({name}**2)' for name in x);"
        "print(sm.stats.anova_lm(sm.OLS.from_formula('y~' + terms, runs).fit(), typ=3))"
    )
    for rows, factors in ((30, 4), (50_000, 10)):
        rng = np.random.default_rng(0)
        x = rng.uniform(-1, 1, (rows, factors)).round(2)
        frame_of(x, (50 + x[:, 0] - x[:, 1] ** 2 + rng.normal(size=rows)).round(3)).to_csv(
            folder / "t.csv", index=False
        )
        show(
            f"setpoint anova, {rows:,} rows of {factors} factors",
            process(*SETPOINT, "anova", folder / "t.csv", "--response", "y", "--out", folder, repeats=3),
        )
        show("statsmodels, the table alone", process(sys.executable, "-c", peer, folder / "t.csv", repeats=3))
    for kind in ("box-behnken", "optimal", "uniform"):
        words = "design", folder / "study.toml", "--kind", kind, "--runs", 27, "--out", folder / "plan.xlsx"
        show(f"setpoint design, {kind}, 27 runs", process(*SETPOINT, *words, repeats=3))


def main() -> None:
    compileall.compile_dir(Path(setpoint.__file__).parent, quiet=1)
    parts = {part.__name__: part for part in (ultrasonic, loop, comparison, prediction, scaling, surfaces)}
    with tempfile.TemporaryDirectory() as folder:
        process(*SETPOINT, "example", "ultrasonic-rolling", folder)
        for name in sys.argv[1:] or parts:
            parts[name](Path(folder))


if __name__ == "__main__":
    main()
