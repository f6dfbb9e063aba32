"""What the study file holds while fields are half typed or refused, without a browser."""

import numpy as np
import pytest

from setpoint import Study
from setpoint.spec import Factor
from setpoint.spec.axis import Axis
from setpoint.spec.file import read_spec
from setpoint.web.edits import Field
from setpoint.web.library import StudyLibrary
from setpoint.web.views.profiler import slider_values


def opened(tmp_path, frame):
    project = StudyLibrary(tmp_path, None).new()
    project.receive({"trials.csv": frame.to_csv(index=False).encode()})
    return project


@pytest.fixture
def project(tmp_path, trials):
    project = opened(tmp_path, trials.drop(columns="luck"))
    put(project, "strength", role="response")
    return project


def entry(project, name):
    return next(entry for entry in project.form.entries if entry.name == name)


def put(project, row, /, **values):
    """Fill in fields one after the other, leaving each."""
    for key, value in values.items():
        field = Field(entry(project, row) if row is not None else None, key)
        project.edits.store(field)[key] = value
        project.revise()


def saved(project):
    return read_spec(project.folder.study_file)


def restarted(project):
    return StudyLibrary(project.folder.path.parent, None).find(project.key)


@pytest.mark.parametrize("text", ["1,200", "12 mm", "1.2.3", "1e", "-", "3"])
def test_no_part_of_a_refused_text_is_ever_saved(project, text):
    put(project, "a", low="5", high="900")
    field = Field(entry(project, "a"), "high")
    for length in range(len(text) + 1):
        project.edits.type(field, text[:length])
        project.revise()
        assert saved(project).factors["a"].high == 900
        assert project.unfinished == [field]
    project.edits.finish(field)
    project.revise()
    assert project.refused == [field]
    assert project.problem
    assert entry(restarted(project), "a").typed["high"] == "900"


def test_a_field_is_checked_while_it_is_typed_and_saved_when_it_is_left(project):
    field = Field(entry(project, "a"), "high")
    project.edits.type(field, "12")
    put(project, "b", high="7")
    assert project.check.assumed["a"]["high"] == "12"
    assert saved(project).factors == {"a": Factor(), "b": Factor(high=7)}
    project.edits.finish(field)
    project.revise()
    assert saved(project).factors["a"].high == 12
    assert project.unfinished == []


@pytest.mark.parametrize(
    "wrong", [{"high": "1,200"}, {"step": "0"}, {"role": "given"}, {"name": "b"}, {"name": ""}], ids=str
)
def test_other_edits_are_saved_beside_a_refused_one(project, trials, wrong):
    a = entry(project, "a")
    put(project, "a", **wrong)
    put(project, a.name, low="1", current="2")
    put(project, "strength", goal="maximize", at_least="55")
    put(project, None, constraints="a + b <= 15")
    project.receive({"newer.csv": trials.to_csv(index=False).encode()})
    spec = saved(project)
    assert project.refused == [Field(a, *wrong)]
    assert spec.factors["a"] == Factor(low=1, current=2)
    assert spec.responses["strength"].at_least == 55
    assert spec.constraints == ("a + b <= 15",)
    assert spec.data == "newer.csv"


def test_a_refused_field_is_saved_once_another_makes_it_right(project):
    put(project, "a", high="5", low="8")
    assert saved(project).factors["a"] == Factor(high=5)
    put(project, "a", high="10")
    assert saved(project).factors["a"] == Factor(low=8, high=10)
    assert project.refused == []


def test_categories_and_log_scales_outlast_edits_and_restarts(tmp_path, trials):
    project = opened(tmp_path, trials.assign(a=trials.a + 1, b=trials.b % 3, luck=trials.index % 2))
    put(project, "a", role="range", log=True)
    put(project, "b", role="category")
    put(project, "luck", role="noise", category=True)
    project = restarted(project)
    put(project, "a", high="20")
    assert saved(restarted(project)).factors == {
        "a": Factor(high=20, scale="log"),
        "b": Factor(category=True),
        "luck": Factor(noise=True, category=True),
    }
    put(project, "a", low="0")
    assert "log scale needs values above 0" in project.problem


def test_a_percent_sign_is_taken_where_it_is_the_unit(tmp_path, trials):
    project = opened(tmp_path, trials.rename(columns={"a": "force [N]", "cost": "scrap [%]"}))
    put(project, "scrap", role="response", at_most="4,5 %")
    put(project, "strength", role="response", at_least="4.5%")
    assert saved(project).responses["scrap [%]"].at_most == 4.5
    assert saved(project).responses["strength"].at_least == 4.5
    put(project, "force", tolerance="5%")
    assert '"5%" is not a number' in project.problem
    assert saved(project).factors["force"].tolerance is None


def test_a_count_stays_whole_when_only_its_bounds_are_typed(tmp_path, trials):
    project = opened(tmp_path, trials.assign(a=trials.a % 4 + 1).rename(columns={"a": "passes"}))
    put(project, "passes", low="1", high="5")
    axis = Study.from_file(project.folder.study_file).dataset.space.axes[0]
    assert project.check.assumed["passes"]["step"] == "1"
    assert axis.values(np.arange(axis.size)).tolist() == [1, 2, 3, 4, 5]


def test_a_limit_far_from_the_runs_is_among_the_warnings(project):
    assert project.warnings == []
    put(project, "strength", at_least="55000")
    (warning,) = project.warnings
    assert "55000" in warning


def test_rules_formulas_and_mixtures_still_find_a_name_that_gained_its_unit(tmp_path, trials):
    frame = trials.assign(luck=20 - trials.a - trials.b).rename(columns={n: f"{n} [g]" for n in ("a", "b", "luck")})
    project = opened(tmp_path, frame)
    for name in ("a", "b", "luck"):
        put(project, next(e.name for e in project.form.entries if e.name.startswith(name)), role="range", high="20")
    put(project, "cost", role="computed", formula="2 * a")
    put(project, None, constraints="a + b <= 15", total="20", parts=["a", "b", "luck"])
    assert project.problem == ""
    assert "a [g]" in saved(project).factors
    assert restarted(project).problem == ""


def test_a_slider_on_a_log_scale_with_steps_has_the_geometric_mean_in_its_middle():
    values = slider_values(Axis("cycles", low=1, high=100, step=1, scale="log"), np.arange(1.0, 101))
    assert values[[0, len(values) // 2, -1]].tolist() == [1, 10, 100]
