"""What `simulate` returns, and how it names its options."""

import json
from pathlib import Path

import pandas as pd
import pytest

from setpoint import BaseResult, OutputError, SpecError, Study, UnknownKeywordError, simulate

PLAN = pd.DataFrame({"a": [1, -1], "speed": [3.5, 4.5], "y": None})


def test_a_failed_run_is_told_in_every_form(model):
    simulation = simulate(PLAN, "model.py:simulate", jobs=1)
    assert isinstance(simulation, BaseResult)
    assert not simulation.all_failed
    assert [note.code for note in simulation.warnings] == ["simulation-failed", "retry-failed-runs", "inputs-not-taken"]
    assert "add retry=True." in str(simulation)
    assert "add --retry." in simulation.text("command")
    assert "diverged" in simulation.report()
    assert "<table" in simulation._repr_html_()
    assert simulation.figures() == {}
    record = json.loads(json.dumps(simulation.to_dict(), allow_nan=False))
    assert [row["y"] for row in record["sheet"]] == [1, None]


def test_a_copy_of_the_sheet_replaces_nothing_else(model):
    simulation = simulate(PLAN, "model.py:simulate", jobs=1)
    assert simulation.save("copy.csv").read_bytes() == simulation.out.read_bytes()
    assert simulation.save("copy.csv") == Path("copy.csv")
    Path("copy.csv").write_text("mine")
    with pytest.raises(OutputError, match="left as it is"):
        simulation.save("copy.csv")


def test_the_check_is_in_the_record(model):
    study = Study(pd.DataFrame({"a": range(1, 9), "y": range(1, 9)}), {"a": {"low": 1, "high": 8}}, {"y": "maximize"})
    check = simulate(study, "model.py:simulate", budget=1, jobs=1).to_dict()["check"]
    assert check["simulated"] == {"y": 8}
    assert check["recommendation"]["settings"] == {"a": 8}


def test_options_are_named_as_the_caller_knows_them(model):
    with pytest.raises(SpecError) as caught:
        simulate(PLAN, lambda depth: depth)
    assert "state it with inputs." in str(caught.value)
    assert "state it with --set." in caught.value.spelled("command")
    with pytest.raises(UnknownKeywordError, match="timeout"):
        simulate(PLAN, "model.py:simulate", timout=3)


def test_a_run_whose_log_cannot_be_opened_fails_alone(model):
    (log,) = simulate(PLAN, "model.py:simulate", jobs=1).failures
    log.unlink()
    log.mkdir()
    again = simulate(PLAN, "model.py:simulate", jobs=1, retry=True)
    assert again.sheet["status"].tolist() == ["done", "failed"]
    assert log.name in again.failures[log]
