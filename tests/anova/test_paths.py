"""The path of steepest ascent, and the list of significant terms. Tables are generated."""

import itertools

import numpy as np
import pandas as pd
import pytest
from scipy.linalg import hadamard

from setpoint import Study

CUBE = np.array(list(itertools.product([-1.0, 1], repeat=3)))
TWICE = np.tile(CUBE, (2, 1))


def analyse(x, truth, spread, name="y", goal="maximize", **options):
    names = list("abcdefg"[: x.shape[1]])
    frame = pd.DataFrame(50 + 10 * x, columns=names)
    frame[name] = truth + np.random.default_rng(0).normal(0, spread, len(x))
    return Study(frame, names, {name: goal}).anova(**options)


def record(result):
    (only,) = result.to_dict().values()
    return only


def text(result):
    return " ".join(str(result).split())


def printed_predictions(result):
    (line,) = (line for line in str(result).splitlines() if line.startswith("  predicted "))
    return [float(word) for word in line.split()[-len(record(result)["path"]) :]]


def test_noise_gets_no_path():
    result = analyse(TWICE, 50, 1, terms="linear")
    assert "No term is significant" in text(result)
    assert "No path toward better settings" in text(result)
    assert "Steepest" not in text(result)
    assert record(result)["path"] == []


@pytest.mark.parametrize("power", [1, 0.5])
def test_a_positive_quantity_stays_positive(power):
    result = analyse(TWICE, (4 + 2 * TWICE[:, 0]) ** (1 / power), 0.1, goal="minimize", terms="linear", power=power)
    assert 0 <= min(printed_predictions(result)) < 1
    assert "The path stops short" in text(result)


@pytest.mark.parametrize(("name", "full"), [("good parts [%]", 100), ("yield", 100), ("yield", 1)])
def test_a_share_ends_at_the_whole(name, full):
    result = analyse(TWICE, full * (0.8 + 0.1 * TWICE[:, 0]), full / 200, name, terms="linear")
    assert 0.95 * full < max(printed_predictions(result)) <= full


@pytest.mark.parametrize(("name", "scale"), [("hardness", 100), ("yield strength", 100), ("depth", 1)])
def test_other_quantities_have_no_ceiling(name, scale):
    result = analyse(TWICE, scale * (0.8 + 0.1 * TWICE[:, 0]), scale / 200, name, terms="linear")
    assert max(printed_predictions(result)) > 1.2 * scale
    assert "stops short" not in text(result)


def test_a_quantity_of_both_signs_may_fall_below_its_runs():
    result = analyse(TWICE, 1 + 2 * TWICE[:, 0], 0.1, goal="minimize", terms="linear")
    assert min(printed_predictions(result)) < -5


def test_a_positive_factor_does_not_reach_zero():
    path = record(analyse(TWICE, 50 - 2 * TWICE[:, 0], 0.1, terms="linear"))["path"]
    assert 0 < min(setting["a"] for setting in path) < 40


def test_significant_terms_are_listed_in_words_strongest_first():
    result = analyse(TWICE, 50 + 2 * TWICE[:, 2] + 5 * TWICE[:, 0] * TWICE[:, 1], 0.1)
    assert "\n- the interaction of a and b (p < 0.0001)\n- c (p < 0.0001)\n" in str(result)


def test_a_sum_of_aliased_terms_is_explained():
    x = np.vstack([CUBE, np.zeros((3, 3))])
    result = analyse(x, np.repeat([50, 60], [8, 3]), 0.1)
    assert "- the curvature in a, or the curvature in b, or the curvature in c: these runs cannot tell" in text(result)


def test_a_main_effect_names_the_interactions_that_would_look_the_same():
    x = np.column_stack([CUBE[:, :2], CUBE[:, 0] * CUBE[:, 1]])
    assert "- a (p < 0.0001); the interaction of b and c would look the same" in text(analyse(x, 50 + 9 * x[:, 0], 0.1))


def test_a_long_chain_of_aliases_is_counted():
    x = hadamard(16)[:, 1:].astype(float)
    frame = pd.DataFrame(x).add_prefix("x").assign(y=50 + 9 * x[:, 0] + np.random.default_rng(0).normal(0, 0.1, 16))
    assert "or 4 other terms would look the same" in text(Study(frame, list(frame)[:-1], ["y"]).anova())
