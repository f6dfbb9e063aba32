import numpy as np
import pytest

from setpoint.cli.study_flags import StudyFlags
from setpoint.errors import SpecError
from setpoint.spec import Factor, Response
from setpoint.spec.defaults import complete_axis
from setpoint.spec.file import parse_spec

STUDY = """
data = "runs.csv"
ignore = ["oven"]
constraints = ["speed >= 60"]
[factors]
speed = { low = 50, high = 300, step = 10, current = 100 }
cavity = { low = 1, high = 4 }
wall = { given = 0.8 }
[derived]
slowness = "1 / speed"
[responses]
"Scrap [%]" = { goal = "minimize", at_most = 6, weight = 2, worst = 9 }
bore = { goal = "target", target = 20 }
"""


@pytest.fixture
def overridden(tmp_path):
    def spec(text=STUDY, **flags):
        (tmp_path / "study.toml").write_text(text, encoding="utf-8")
        return StudyFlags(**flags).study(tmp_path / "study.toml").spec

    return spec


def test_a_limit_replaces_only_that_limit(overridden):
    responses = overridden(at_most=["scrap=4.5%"]).responses
    assert list(responses) == ["Scrap [%]", "bore"]
    assert responses["Scrap [%]"] == Response("minimize", at_most=4.5, weight=2, worst=9)


def test_a_new_goal_drops_what_belonged_to_the_old_one(overridden):
    responses = overridden(maximize=["bore"], response=["scrap"]).responses
    assert responses["bore"] == Response("maximize")
    assert responses["Scrap [%]"] == Response(at_most=6, weight=2)


@pytest.mark.parametrize(
    ("flags", "name", "expected"),
    [
        ({"given": ["Speed=120"]}, "speed", Factor(given=120, current=100)),
        ({"noise": ["speed"]}, "speed", Factor(noise=True)),
        ({"factor": ["speed"]}, "speed", Factor(50, 300, 10, current=100)),
        ({"log": ["speed"]}, "speed", Factor(50, 300, 10, current=100, scale="log")),
        ({"category": ["cavity"]}, "cavity", Factor(category=True)),
        ({"factor": ["wall"]}, "wall", Factor()),
        ({"tolerance": ["wall=0.1"]}, "wall", Factor(given=0.8, tolerance=0.1)),
    ],
)
def test_a_factor_keeps_what_the_flag_does_not_contradict(overridden, flags, name, expected):
    factors = overridden(**flags).factors
    assert list(factors) == ["speed", "cavity", "wall"]
    assert factors[name] == expected


def test_a_column_with_a_new_role_loses_its_old_one(overridden):
    spec = overridden(factor=["oven"], ignore=["bore", "slowness"], response=["wall"], block="cavity")
    assert list(spec.factors) == ["speed", "oven"]
    assert list(spec.responses) == ["Scrap [%]", "wall"]
    assert spec.ignore == ("bore",)
    assert spec.derived == {}


def test_constraints_add_up(overridden):
    assert overridden(constraint=["speed <= 200"]).constraints == ("speed >= 60", "speed <= 200")


def test_a_file_without_factors_still_takes_the_other_columns(overridden):
    assert overridden("[responses]\ny = {}", category=["cavity"]).other_factors


def test_ignoring_every_factor_does_not_bring_in_other_columns(overridden):
    with pytest.raises(SpecError, match="no factor is left"):
        overridden(ignore=["speed", "cavity", "wall"])


def test_a_percent_sign_changes_nothing():
    assert Response(at_least=1, at_most="4.5%") == Response(at_least=1, at_most=4.5)
    assert parse_spec(b'[factors]\na = { low = "2 %", high = "10%" }', "s.toml").factors["a"] == Factor(2, 10)
    assert complete_axis("a", "", Factor(given="4.5%"), np.array([4.0, 5.0])).levels == (4.5,)


def test_a_label_keeps_its_percent_sign():
    factor = StudyFlags(given=["a=5%"]).spec().factors["a"]
    found = complete_axis("a", "", factor, np.array(["5%", "dry"], dtype=object))
    assert found.show(found.levels[0]) == "5%"


@pytest.mark.parametrize(
    ("path", "words"),
    [
        (r"data\trials.csv", "holds a tab"),
        (r"data\new.csv", "holds a line break"),
        (r"data\runs.csv", "holds a carriage return"),
        (r"data\batch.csv", "holds a backspace"),
        (r"data\final.csv", "holds a form feed"),
        (r"C:\Users\me\runs.csv", "line 2: between double quotes, a backslash"),
        (r"..\data.csv", "line 2: between double quotes, a backslash"),
    ],
)
def test_a_windows_path_in_double_quotes_is_explained(path, words):
    with pytest.raises(SpecError, match=words) as caught:
        parse_spec(f'# trials\r\ndata = "{path}"\r\n'.encode(), "study.toml")
    assert "single quotes" in str(caught.value)
    assert parse_spec(f"data = '{path}'".encode(), "study.toml").data == path
