import numpy as np
import pytest

from setpoint import Study
from setpoint._support.names import split_unit
from setpoint.errors import SpecError
from setpoint.spec import Factor
from setpoint.spec.defaults import complete_axis


def axis(header, tested=(), **declared):
    return complete_axis(header, split_unit(header)[1], Factor(**declared), np.array(tested, dtype=float))


def values(axis):
    return axis.values(np.arange(axis.size)).tolist()


@pytest.mark.parametrize(
    ("header", "tested", "between"),
    [
        ("A", [-1, 0, 1], 0.4),
        ("A", [-1, 1], -0.5),
        ("x1", [-2, -1, 0, 1, 2], 0.4),
        ("temperature", [170, 180], 172.5),
        ("pressure [bar]", [1, 2], 1.45),
        ("pressure", [2, 4], 2.5),
        ("gap [mm]", [0, 1], 0.5),
        ("layer thickness", [1, 2], 1.5),
        ("feed per pass", [1, 3], 1.5),
        ("Vorschub", [0.1, 0.3], 0.17),
        ("passes", [2, 6], 3),
    ],
)
def test_two_values_and_coded_levels_can_be_set_in_between(header, tested, between):
    assert between in values(axis(header, tested))


@pytest.mark.parametrize(
    ("header", "tested"),
    [("preheat", [0, 1]), ("A", [1, 2]), ("supplier", [3, 7]), ("Werkstoff", [304, 316]), ("tobacco_type", [-1, 1])],
)
def test_two_values_that_name_two_things_stay_as_they_are(header, tested):
    assert values(axis(header, tested)) == tested


@pytest.mark.parametrize("header", ["passes", "Passes [-]", "No. of layers", "n_scans", "pulse count", "Lagenanzahl"])
@pytest.mark.parametrize("tested", [[], [1, 5], [1, 3, 5]])
def test_a_count_stays_whole_when_only_its_bounds_are_typed(header, tested):
    assert values(axis(header, tested, low=1, high=5)) == [1, 2, 3, 4, 5]


def test_runs_show_a_count_whose_name_does_not():
    assert values(axis("geçiş", [1, 2, 3, 4], low=1, high=6)) == [1, 2, 3, 4, 5, 6]


@pytest.mark.parametrize("header", ["pressure", "p [bar]", "p_bar", "cycle time", "pass depth"])
@pytest.mark.parametrize("tested", [[], [1, 2, 3, 4, 5]])
def test_a_quantity_between_whole_bounds_is_continuous(header, tested):
    assert axis(header, tested, low=1, high=5).continuous


def test_a_stated_step_wins_over_the_name():
    assert values(axis("turns", low=1, high=2, step=0.5)) == [1, 1.5, 2]


def test_a_design_without_runs_plans_whole_passes():
    factors = {"passes": {"low": 1, "high": 4}, "pressure": {"low": 1, "high": 4}}
    sheet = Study(factors=factors, responses=["Ra"]).design("latin-hypercube", 12).sheet
    assert set(sheet["passes"]) == {1, 2, 3, 4}
    assert sheet["pressure"].nunique() == 12


def test_the_optimum_between_coded_levels_is_found(cases):
    result = Study(cases / "tables/coded-levels.csv", responses={"yield": "maximize"}).run(jobs=1)
    settings = result.to_dict()["recommendation"]["settings"]
    assert settings == pytest.approx({"A": 0.45, "B": -0.45}, abs=0.16)


def category(tested, **declared):
    return complete_axis("dopant", "", Factor(**declared), np.array(tested, dtype=object))


def test_labels_that_differ_in_case_stay_apart():
    found = category(["Co", "Ni", "CO"], current="Co")
    assert found.labels == ("CO", "Co", "Ni")
    assert found.current == 1
    assert found.encode(np.array(["CO", "Co", "NI", "co"], dtype=object)).tolist() == [0, 1, 2, -1]


def test_a_listed_level_finds_its_runs_in_any_case():
    assert category(["argon", "helium"], levels=("Argon",)).labels == ("Argon", "helium")


def test_a_label_that_could_mean_two_levels_is_refused():
    with pytest.raises(SpecError, match='could mean "CO" or "Co"'):
        category(["CO", "Co"], given="co")
