"""Campaigns that release 0.2.0 finished are taken up, and not made again."""

import json
import runpy
import shutil
from pathlib import Path

import pandas as pd
import pytest

from setpoint import Study, simulate
from setpoint.simulation.identity import lasting_repr

SAVED = Path(__file__).parent / "saved"
MAKE = runpy.run_path(str(SAVED / "make.py"))


@pytest.fixture
def earlier(tmp_path, monkeypatch):
    """Lay out a finished campaign, and return the arguments that repeat it."""
    monkeypatch.chdir(tmp_path)

    def lay_out(name):
        files, arguments = MAKE["CAMPAIGNS"][name]
        MAKE["lay_out"](files | json.loads((SAVED / "0.2.0.json").read_text())[name])
        return arguments

    return lay_out


@pytest.mark.parametrize("name", ["function", "built-in", "solver", "littered", "long number"])
def test_no_run_is_made_again(earlier, name):
    arguments = earlier(name)
    before = pd.read_csv("plan-simulated.csv")
    assert simulate(**arguments).tally.made == 0
    assert pd.read_csv("plan-simulated.csv").equals(before)


def test_an_adaptive_campaign_keeps_its_choices(earlier):
    """Only the last run, which checks the recommendation, may follow a newer model."""
    arguments = earlier("adaptive")
    before = pd.read_csv("study-simulated.csv")
    again = simulate(**arguments)
    assert again.tally.made <= 1
    assert again.sheet["a"][:8].tolist() == before["a"][:8].tolist()
    names = {
        json.loads(line)[0].split()[0]
        for line in Path("study-simulated-runs/choices.jsonl").read_text().split("\n")[1:]
    }
    assert len(names) == 1


def test_a_newer_option_still_starts_the_choice_afresh():
    linear = Study(None, {"a": {"low": 1, "high": 9}}, {"y": "maximize"})
    log = Study(None, {"a": {"low": 1, "high": 9, "scale": "log"}}, {"y": "maximize"})
    assert lasting_repr(linear.spec) != lasting_repr(log.spec)


@pytest.mark.parametrize("name", ["solver", "littered"])
def test_what_a_file_manager_leaves_changes_nothing(earlier, name):
    arguments = earlier(name)
    for litter in [".DS_Store", "Thumbs.db", "mesh/desktop.ini", "._job.inp", "~$notes.xlsx"]:
        if name == "littered" and litter == ".DS_Store":
            simulate(**arguments)  # 0.2.0 itself would have lost the runs, had the litter changed before the upgrade
        MAKE["lay_out"]({f"case/{litter}": "\0new"})
        assert simulate(**arguments).tally.made == 0
    Path("case/job.inp").write_text("y = {{2 * a}}\n")
    assert simulate(**arguments).sheet["y"].tolist() == [2, 4]
    assert not list(Path("plan-simulated-runs").rglob(".DS_Store"))


def test_runs_with_a_number_of_21_characters_are_named_and_retried(earlier):
    arguments = earlier("long number")
    assert "2 earlier runs had a number of more than 20 characters" in str(simulate(**arguments))
    assert simulate(**arguments, retry=True).tally.made == 2
    assert "characters" not in str(simulate(**arguments))


def test_the_built_in_simulator_gives_what_its_version_gave(earlier):
    """If this fails after a change to cooling/, change SPRAY_COOLING_VERSION, and compare with new figures."""
    arguments = earlier("built-in")
    before = pd.read_csv("plan-simulated.csv").select_dtypes("number").iloc[0]
    shutil.rmtree("plan-simulated-runs")
    now = simulate(**arguments, out="new.csv").sheet.iloc[0]
    assert now[before.index].tolist() == pytest.approx(before.tolist(), rel=1e-4, abs=1e-6)
