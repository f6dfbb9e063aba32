"""Generated tables that are easy to misread, from the command line to the answer."""

import json
from pathlib import Path

import pytest


@pytest.fixture
def run(command, cases):
    def run(name, *flags):
        done = command("run", cases / "tables" / name, *flags, "--jobs", 1)
        assert done.status == 0, done.text
        return done

    return run


def recommended():
    return json.loads(Path("results/result.json").read_text(encoding="utf-8"))["recommendation"]["settings"]


def test_a_limit_in_percent_means_what_the_sheet_shows(run):
    bare = run("percent-cells.xlsx", "--maximize", "Hardness", "--at-most", "Scrap=4.5")
    assert recommended()["Laser power [W]"] < 1450  # without the limit it would be 1600
    signed = run("percent-cells.xlsx", "--maximize", "Hardness", "--at-most", "Scrap=4.5%")
    assert signed.out == bare.out


def test_a_limit_on_percent_text_holds_the_rate_back(run):
    run("percent-text.csv", "--maximize", "rate", "--at-most", "scrap=5")
    assert recommended()["temp"] + recommended()["speed"] <= 200  # the highest rate, at 11% scrap, lies beyond


@pytest.mark.parametrize(("name", "longest"), [("durations.csv", 210), ("durations.xlsx", 2700)])
def test_the_longest_cure_is_recommended_in_seconds(run, name, longest):
    assert f"cure time {longest} s " in run(name, "--maximize", "strength").text


def test_a_duration_can_be_minimized(run):
    assert "cycle time [s] response minimize" in run("duration-response.xlsx", "--minimize", "cycle time").text
    assert recommended()["hold"] == 15


@pytest.mark.parametrize(
    ("name", "flags", "runs"),
    [
        ("mean-row.csv", ["--minimize", "Шероховатость"], 9),
        ("range-analysis-below.csv", ["--minimize", "粗糙度"], 9),
        ("legend-below.csv", ["--maximize", "yield"], 18),
    ],
)
def test_what_stands_below_the_runs_is_skipped_with_a_note(run, name, flags, runs):
    done = run(name, *flags)
    assert f"{name}: {runs} runs" in done.text
    assert "skipped as" in done.text


def test_hidden_rows_are_named_before_the_answer(run):
    done = run("hidden-rows.xlsx", "--maximize", "strength")
    assert done.text.index("Rows 20, 21, 22 are hidden") < done.text.index("Use ")
