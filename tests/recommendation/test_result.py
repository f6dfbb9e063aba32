"""What a result holds, and that its tables never lose one of the user's columns. All runs are generated."""

import cloudpickle
import numpy as np
import pandas as pd
import pytest

from setpoint import Note, Study
from setpoint.errors import UnknownKeywordError

STEPS = {"low": 0, "high": 10, "step": 1}
RESPONSES = {"strength": "maximize", "cost": {"goal": "minimize", "at_most": 24}}


@pytest.fixture
def study(trials):
    return Study(trials, {"a": STEPS, "b": STEPS}, RESPONSES)


def sections(result):
    return [block.anchor for block in result.document().shown(page=True)]


def test_the_follow_up_is_what_the_separate_calls_give(study):
    result = study.run()
    assert result.window() is result.process_window
    assert result.window().to_dict() == study.window().to_dict()
    assert result.window(0.9).probability == 0.9
    assert result.next_runs.runs[["a", "b"]].equals(study.suggest().runs[["a", "b"]])
    assert result.importances["cost"].idxmax() == "a"
    assert sections(result) == [
        "answer",
        "trust",
        "importance",
        "effects",
        "trade-offs",
        "window",
        "confirm",
        "next",
        "data",
    ]


def test_without_the_follow_up_the_answer_is_the_same_and_the_page_is_shorter(study):
    result = study.run(follow_up=False)
    assert result.to_dict() == study.run().to_dict()
    assert result.next_runs is None
    assert result.importances is None
    assert sections(result) == ["answer", "trust", "trade-offs", "data"]
    assert result.window().ranges is not None


def test_rendering_draws_no_random_numbers(study, monkeypatch):
    result = study.run()
    monkeypatch.setattr(np.random, "default_rng", lambda *_: pytest.fail("Rendering started a random stream."))
    assert "What to run next" in result.report()
    assert "<table" in result._repr_html_()


def test_a_result_comes_back_whole_from_a_worker(trials):
    responses = RESPONSES | {"load": {"formula": "a * b", "at_most": 60}}
    result = Study(trials, {"a": STEPS | {"tolerance": 0.3}, "b": STEPS}, responses).run()
    assert cloudpickle.loads(cloudpickle.dumps(result)).report() == result.report()


def test_every_figure_has_a_name_of_its_own(study):
    result = study.run()
    figures = result.figures()
    assert len(figures) == result.report().count('<div class="plot"')
    assert {"effect of a on cost", "trade-off of strength and cost", "window of a and b"} <= set(figures)


@pytest.mark.parametrize(
    "name", ["cost_high", "cost_predicted", "extrapolates", "limit_chance", "recommended", "share_of_fronts"]
)
def test_a_factor_named_like_an_added_column_keeps_its_values(trials, name):
    def run(factor):
        optimiser = {"method": "nsga2", "population": 10, "iterations": 3, "repeats": 1}
        runs = trials.rename(columns={"a": factor})
        return Study(runs, {factor: STEPS, "b": STEPS}, RESPONSES, optimiser=optimiser).run(follow_up=False)

    plain = run("a")
    result = run(name)
    renamed = {name: f"{name} (2)", "a": name}
    pd.testing.assert_frame_equal(result.pareto, plain.pareto.rename(columns=renamed))
    pd.testing.assert_frame_equal(result.recurrence, plain.recurrence.rename(columns=renamed))
    trade_off = "trade-off of strength and cost"
    assert result.figures()[trade_off].data[1].y == plain.figures()[trade_off].data[1].y


def test_a_factor_that_a_run_sheet_cannot_have_does_not_stop_the_run(trials):
    result = Study(trials.rename(columns={"a": "status"}), {"status": STEPS, "b": STEPS}, RESPONSES).run()
    assert "What to run next" in result.report()


def test_runs_are_found_by_the_callers_index(trials):
    runs = trials.set_axis([f"trial {number}" for number in range(30, 0, -1)])
    runs.loc["trial 29", "strength"] = np.nan
    result = Study(runs, ["a", "b"], {"strength": "maximize"}).run(follow_up=False)
    held_out = result.held_out("strength")
    assert runs.loc[held_out["index"], "strength"].tolist() == held_out["measured"].tolist()
    assert runs.loc[result.best_run.index, "strength"].mean() == pytest.approx(result.best_run.measured["strength"])


def test_cautions_have_codes(trials):
    factors = {"a": {"low": 12, "high": 15, "step": 1}, "b": STEPS}
    result = Study(trials, factors, {"strength": "maximize"}).run(follow_up=False)
    assert all(isinstance(warning, Note) for warning in result.warnings)
    severities = {warning.code: warning.severity for warning in result.warnings}
    assert severities["outside-tested-region"] == "caution"


def test_each_front_end_is_told_its_own_next_step(trials):
    result = Study(trials, ["a", "b"], ["cost"]).run(follow_up=False)
    assert "`result.model.predict`" in str(result)
    assert "`setpoint predict`" in result.text("command")
    assert "`setpoint predict`" in result.to_dict()["next_step"]


def test_a_misspelt_keyword_is_answered(ultrasonic):
    with pytest.raises(UnknownKeywordError, match="probability"):
        ultrasonic.window(probabilty=0.9)
