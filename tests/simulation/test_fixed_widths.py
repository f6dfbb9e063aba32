"""Numbers that solvers with fields of a fixed width can read."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from setpoint import SetpointError, simulate
from setpoint.simulation.placeholders import fill_placeholders
from setpoint.starting.files import copy_example


@pytest.mark.parametrize(("placeholder", "width", "error"), [("{{x}}", 20, 1e-12), ("{{x:16}}", 16, 1e-8)])
def test_any_number_fits_and_keeps_its_value(placeholder, width, error):
    rng = np.random.default_rng(0)
    for number in (rng.normal(size=2000) * 10.0 ** rng.integers(-120, 120, 2000) ** rng.integers(0, 2, 2000)).tolist():
        for value in (number, number * 1e-5):
            text = fill_placeholders(placeholder, {"x": value})
            assert len(text) <= width
            assert float(text) == pytest.approx(value, rel=error, abs=0)


@pytest.mark.parametrize(
    ("placeholder", "value", "written"),
    [
        ("{{x}}", -1 / 30000, "-3.3333333333333e-05"),
        ("{{x}}", 0.1 + 0.2, "0.3"),
        ("{{x}}", 12, "12"),
        ("{{x}}", "a label of more than twenty characters", "a label of more than twenty characters"),
        ("{{x:8}}", -1 / 30000, "-3.3e-05"),
        ("{{x:10.4f}}", 2.5, "    2.5000"),
        ("{{x:10.4f}}", 210000, "210000.000"),
        ("{{x:8.2f}}", 1234567, "1234567."),
        ("{{x:5.2f}}", 123.456, "123.46"),
    ],
)
def test_how_a_number_is_written(placeholder, value, written):
    assert fill_placeholders(placeholder, {"x": value}) == written


def test_a_whole_number_that_overflows_its_field_is_refused():
    with pytest.raises(SetpointError, match=r"\{\{n:8d\}\} cannot be written"):
        fill_placeholders("{{n:8d}}", {"n": 123456789})


@pytest.mark.skipif(not shutil.which("ccx"), reason="CalculiX's ccx is not on the PATH")
def test_calculix_reads_small_negative_loads(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    copy_example("calculix-beam", Path())
    Path("beam.inp").write_text(Path("beam.inp").read_text().replace("17, 2, 100", "17, 2, {{load / 3}}"))
    plan = pd.DataFrame({"load": [-1e-4, -1e-3, 1e-4, -2e-9, 300], "width": 10, "height": 10})
    read = {"deflection": r"beam.dat:^ +17 +\S+ +(\S+)"}
    sheet = simulate(plan, command="ccx beam", templates="beam.inp", read=read).sheet
    theory = plan["load"] / 3 * 200**3 / (3 * 210e3 * 10**4 / 12)
    assert sheet["deflection"].tolist() == pytest.approx(theory.tolist(), rel=0.03, abs=0)
