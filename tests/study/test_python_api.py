"""What a caller in Python can rely on, whatever the capability."""

import inspect
import json
import subprocess
import sys
from dataclasses import replace

import pytest
from plotly.graph_objects import Figure

import setpoint
from setpoint import BaseResult, Note, SetpointError, Study

FACTORS = {name: {"low": 0, "high": 10, "step": 1} for name in "ab"}
RESPONSES = {"strength": {"goal": "maximize"}, "cost": {"at_most": 25}, "luck": {}}


def public_calls():
    for name in setpoint.__all__:
        exported = getattr(setpoint, name)
        if inspect.isfunction(exported):
            yield exported
        elif exported in (Study, setpoint.Model, setpoint.Monitor, setpoint.Tool, *BaseResult.__subclasses__()):
            methods = inspect.getmembers(
                exported, lambda member: inspect.isfunction(member) or inspect.ismethod(member)
            )
            yield from (method for method_name, method in methods if not method_name.startswith("_"))


def test_no_public_call_hides_its_keywords():
    hiding = []
    for call in public_calls():
        for parameter in inspect.signature(call).parameters.values():
            if parameter.kind is parameter.VAR_KEYWORD and "Unpack" not in str(parameter.annotation):
                hiding.append(call.__qualname__)
    assert hiding == []


def test_every_public_package_is_there_before_anything_else_is_touched():
    script = "import setpoint; print(setpoint.features.mic.__name__, setpoint.search.optimise.__name__)"
    printed = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert printed.split() == ["mic", "optimise"]


def test_a_misspelt_keyword_is_refused_with_the_right_one(ultrasonic):
    with pytest.raises(SetpointError, match='"level"'):
        setpoint.confirm(ultrasonic.model, {}, levle=0.5)
    with pytest.raises(TypeError, match='"constraints"'):
        Study(None, FACTORS, RESPONSES, constrains=["a < b"])


def test_a_spec_that_is_assigned_after_a_run_counts_in_full(trials):
    study = Study(trials, FACTORS, {"strength": "maximize"})
    assert study.run(follow_up=False).recommendation.settings["a"] == 10
    study.spec = replace(study.spec, constraints=("a <= 4",))
    assert study.run(follow_up=False).recommendation.settings["a"] == 4


def test_suggest_starts_a_study_whose_table_does_not_exist_yet(tmp_path):
    assert len(Study(tmp_path / "runs.xlsx", FACTORS, {"y": "maximize"}).suggest(5).runs) == 5


JOBS = {
    "run": lambda study: study.run(),
    "design": lambda study: study.design(runs=12),
    "anova": lambda study: study.anova(),
    "suggest": lambda study: study.suggest(),
    "window": lambda study: study.window(),
    "compare": lambda study: study.compare(models=["linear"], jobs=1),
    "confirm": lambda study: setpoint.confirm(study.fit(), {"a": 5, "b": 5, "strength": 64.1}),
}


@pytest.mark.parametrize("job", JOBS)
def test_results_share_their_methods_and_rendering_computes_nothing(job, trials, monkeypatch):
    result = JOBS[job](Study(trials, FACTORS, RESPONSES))

    def refuse(*arguments, **keywords):
        raise AssertionError("Rendering drew random numbers, as a fit or a search does.")

    monkeypatch.setattr("numpy.random.default_rng", refuse)
    assert result.text() == str(result)
    assert result.report().startswith("<!doctype html>")
    assert "<table" in result._repr_html_()
    assert json.loads(json.dumps(result.to_dict())) == result.to_dict()
    assert all(isinstance(warning, Note) for warning in result.warnings)
    assert all(isinstance(figure, Figure) for figure in result.figures().values())
    assert len(result.figures()) == result.report().count('<div class="plot"')


def test_results_give_the_index_of_the_callers_frame(trials):
    runs = trials.set_axis([f"part {number}" for number in range(len(trials))])
    study = Study(runs, FACTORS, {"strength": "maximize"})
    result = study.run(follow_up=False)
    assert runs.loc[result.best_run.index, "strength"].mean() == result.best_run.measured["strength"]
    for frame in (result.held_out("strength"), study.anova().residuals("strength")):
        assert runs.loc[frame["index"], "strength"].tolist() == frame["measured"].tolist()
