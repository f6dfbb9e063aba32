import shlex
import shutil
import sys
from pathlib import Path

import pandas as pd
import pytest

from setpoint import SetpointError, simulate
from setpoint.simulation.placeholders import fill_placeholders
from setpoint.starting.files import copy_example

ECHO = "import json, sys; json.dump({'length': len(sys.argv[1]), 'words': len(sys.argv)}, open('results.json', 'w'))"


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_value_is_one_argument_and_never_reaches_a_shell():
    labels = ["two words", "$(touch made); `touch made` && touch made", "{{label}}", "'quoted\""]
    Path("echo.py").write_text(ECHO)
    filled = simulate(
        pd.DataFrame({"label": labels}), command=f"{Path(sys.executable).as_posix()} echo.py {{{{ label }}}}"
    ).sheet
    assert filled["length"].tolist() == list(map(len, labels))
    assert set(filled["words"]) == {2}
    assert not list(Path().rglob("made"))


def test_a_case_folder_is_filled_in_byte_for_byte():
    Path("case/system").mkdir(parents=True)
    Path("case/system/dict").write_bytes(
        b"// \xb5m\r\ninlet { U ({{speed / 60:.3f}} 0 0); n {{Cells:04d}}; d {{d}}; }\r\n"
    )
    Path("case/mesh.bin").write_bytes(b"\0{{speed}}")
    sheet = pd.DataFrame({"Speed [m/min]": [90], "cells": [12], "drag": [None]})
    steps = [[sys.executable, "-c", "print('drag = 7')"], [sys.executable, "-c", "print('step 2\\ndrag = 1.5D-3')"]]
    simulation = simulate(sheet, command=steps, templates="case", inputs={"d": 0.1 + 0.2})
    (folder,) = Path("simulated-runs").glob("0001-*")
    assert (folder / "system/dict").read_bytes() == b"// \xb5m\r\ninlet { U (1.500 0 0); n 0012; d 0.3; }\r\n"
    assert (folder / "mesh.bin").read_bytes() == b"\0{{speed}}"
    assert simulation.sheet["drag"][0] == 1.5e-3


def test_a_solver_that_fails_or_says_nothing(command):
    Path("plan.csv").write_text("a,y\n3,\n0,\n")
    Path("solver.py").write_text("import sys; print('residual too high', file=sys.stderr); sys.exit(int(sys.argv[1]))")
    done = command(
        "simulate",
        "plan.csv",
        "--command",
        f"{Path(sys.executable).as_posix()} solver.py {{{{a}}}}",
        "--read",
        "y=:Force",
    )
    assert done.status == 1
    assert "ended with status 3" in done.text
    assert "nothing that matches" in done.text
    assert all("residual too high" in log.read_text() for log in Path("plan-simulated-runs").glob("*/setpoint.log"))


@pytest.mark.parametrize(
    ("printed", "read", "expected"),
    [
        ("force (x1) = -12.5 N", True, -12.5),
        ("force F2 [1/s]: 4\nforce written to file", True, 4),
        ("*** force *** 7", True, 7),
        ("force 1.234-105", True, 1.234e-105),
        ("force = (1.5 2 3)", True, 1.5),
        ("force,2.5,7", True, 2.5),
        ("force = 3\nforce = -NaN at step 5", True, "not a finite number"),
        ("force = 3\nforce = ******", True, "not a number"),
        ("force = 3,75", True, "not a number"),
        ("force = 1\nforce = 3.5 N", False, 3.5),
        ("force = 1\nforce = ******", False, "not a number"),
    ],
)
def test_the_last_value_is_read_whole_or_not_at_all(printed, read, expected):
    step = [sys.executable, "-c", f"print({printed!r})", "{{a}}"]
    sheet = pd.DataFrame({"a": [1], "force": [None]})
    filled = simulate(sheet, command=[step], read={"force": ":force"} if read else {}).sheet
    assert expected in filled["failure note"][0] if isinstance(expected, str) else filled["force"][0] == expected


def test_an_old_result_in_the_template_is_not_taken_for_a_new_one():
    Path("case").mkdir()
    Path("case/job.dat").write_text("force 5")
    step = [sys.executable, "-c", "{{a}} and open('job.dat', 'w').write('force 5')"]
    simulation = simulate(pd.DataFrame({"a": [0, 1]}), command=[step], templates="case", read={"y": "job.dat:force"})
    assert simulation.sheet["status"].tolist() == ["failed", "done"]
    Path("job.dat").write_text("another")
    with pytest.raises(SetpointError, match="Two templates"):
        simulate(pd.DataFrame({"a": [0]}), command=[step], templates=["case", "job.dat"])


@pytest.mark.skipif(not shutil.which("ccx"), reason="CalculiX's ccx is not on the PATH")
def test_calculix_agrees_with_beam_theory(command):
    copy_example("calculix-beam", Path())
    line = next(line for line in Path("README.txt").read_text().splitlines() if "simulate plan.csv" in line)
    assert command(*shlex.split(line)[1:]).status == 0
    filled = pd.read_csv("plan-simulated.csv")
    theory = 100 * 200**3 / (3 * 210e3 * filled["width"] * filled["height"] ** 3 / 12)
    assert filled["deflection"].tolist() == pytest.approx(theory.tolist(), rel=0.03)


def test_an_integer_too_large_for_a_float_is_refused():
    with pytest.raises(SetpointError, match="finite number"):
        simulate(pd.DataFrame({"a": [1]}), lambda a, b: a, inputs={"b": 10**400})
    for text in ("{{b:e}}", "{{2 * b}}"):
        with pytest.raises(SetpointError):
            fill_placeholders(text, {"b": 10**400})
    assert fill_placeholders("{{2 * a}}", {"a": 1, "b": 10**400}) == "2"
