"""A value that was typed in another unit than its column has is named before the answer. The runs are generated."""

import json
from pathlib import Path

import pytest

from setpoint import Study
from setpoint.errors import SpecError


def write_runs(trials, **headers):
    trials[["a", "b", "strength"]].rename(columns=headers).to_csv("runs.csv", index=False)


def test_a_study_from_init_names_a_limit_whose_column_changed_its_unit(command, trials):
    write_runs(trials, strength="strength [MPa]")
    command("init", "runs.csv", "--maximize", "strength", "--at-least", "strength=60")
    assert Study.from_file("study.toml").dataset.warnings == ()

    write_runs(trials, strength="strength [ksi]")
    text = command("run", "study.toml").text
    assert text.index('"strength" in MPa, but the column is now in ksi') < text.index("Use ")
    assert list(json.loads(Path("results/result.json").read_text())["responses"]) == ["strength"]

    Path("study.toml").write_text(Path("study.toml").read_text().replace('"MPa"', '"ksi"'))
    assert Study.from_file("study.toml").dataset.warnings == ()


def test_a_study_from_init_knows_the_unit_in_a_factors_cells(command, trials):
    write_runs(trials.assign(a=trials.a.map("{} mm".format)))
    command("init", "runs.csv", "--maximize", "strength")
    write_runs(trials.assign(a=trials.a.map("{} cm".format)))
    (warning,) = Study.from_file("study.toml").dataset.warnings
    assert "its upper bound is taken as 10 cm" in warning


@pytest.mark.parametrize(("typed", "now", "is_named"), [("µm", "um", False), ("mW", "MW", True), ("°C", "°F", True)])
def test_another_spelling_is_not_another_unit(trials, typed, now, is_named):
    runs = trials.rename(columns={"strength": f"y [{now}]"})
    study = Study(runs, ["a", "b"], {"y": {"goal": "target", "target": 60}}, units={"y": typed})
    assert bool(study.dataset.warnings) == is_named


def test_a_response_without_typed_values_may_change_its_unit(trials):
    runs = trials.rename(columns={"strength": "y [ksi]"})
    assert Study(runs, ["a", "b"], {"y": "maximize"}, units={"y": "MPa"}).dataset.warnings == ()


@pytest.mark.parametrize("limit", [0.06, 60_000])
def test_a_limit_far_from_all_the_runs_is_named(trials, limit):
    (warning,) = Study(trials, ["a", "b"], {"strength": {"at_least": limit}}).dataset.warnings
    assert "a factor of ten or more" in warning


def test_a_misspelt_name_under_units_is_refused(trials):
    with pytest.raises(SpecError, match=r'"strenght" stands under units.*Did you mean "strength"'):
        Study(trials, ["a", "b"], ["strength"], units={"strenght": "MPa"}).anova()
    with pytest.raises(SpecError, match='"sped" stands under units'):
        Study(factors={"speed": {"low": 1, "high": 9}}, responses=["y"], units={"sped": "rpm"}).design()


def test_the_unit_of_a_column_that_left_the_study_may_stay(trials):
    assert Study(trials, ["a"], ["strength"], units={"b": "mm"}).dataset.space.names == ["a"]
