import itertools

import numpy as np
import pytest

from setpoint._support.names import plain
from setpoint.errors import SpecError
from setpoint.spec import Factor, Mixture
from setpoint.spec.defaults import complete_axis, find_mixture, with_shared_step
from setpoint.spec.space import Space


def axis(tested=(0, 1, 2), name="a", **declared):
    return complete_axis(name, "", Factor(**declared), np.array(tested, dtype=float))


def values(axis):
    return axis.values(np.arange(axis.size)).tolist()


def test_steps_are_exact_decimals():
    assert values(axis(low=0.1, high=0.3, step=0.1)) == [0.1, 0.2, 0.3]
    assert values(axis(low=0.06, high=0.36, step=0.01)) == [float(f"0.{i:02}") for i in range(6, 37)]
    assert values(axis(low=1, high=10, step=4)) == [1, 5, 9]


@pytest.mark.parametrize(
    ("tested", "step"),
    [
        ([400, 500, 900], 20),
        ([50, 100, 300], 10),
        ([0.06, 0.12, 0.36], 0.01),
        ([1, 2, 6], 1),
        ([-1, 0, 1], 0.1),
        ([2.5, 2.8, 3.3], 0.02),
        ([0.1 + 0.2, 0.5, 2.3], 0.1),
        ([1, 500_003, 2_000_000], 1),
    ],
)
def test_the_assumed_step_is_the_largest_round_divisor_with_twenty_intervals(tested, step):
    found = axis(tested)
    assert (found.step, found.assumed) == (step, ("low", "high", "step"))
    assert found.ends == pytest.approx((min(tested), max(tested)))


def test_computed_values_make_a_continuous_factor_inside_the_tested_range():
    found = axis([1 / 3, 1 / 7, 2 / 3])
    assert found.continuous
    assert found.ends == (0.1429, 0.6666)


def test_a_declared_step_without_bounds_sits_on_its_multiples():
    assert values(axis([410, 445, 510], step=25)) == [425, 450, 475, 500]


def test_the_grid_is_every_combination_once():
    axes = (axis(low=0, high=1, step=0.5), axis(name="b", levels=(3, 1)), axis(name="c", given=7))
    grid = np.vstack([Space(axes).grid(start, start + 4) for start in (0, 4)])
    assert grid.tolist() == [list(row) for row in itertools.product([0, 0.5, 1], [1, 3], [7])]


def test_feasibility_checks_steps_bounds_given_and_constraints():
    axes = (axis(low=0, high=1, step=0.1), axis(name="b", given=2))
    space = Space(axes, {"ab": "a * b"}, ("ab >= 0.6",))
    settings = np.array([[0.3, 2], [0.1 + 0.2, 2], [0.2, 2], [1.1, 2], [0.5, 3]])
    assert space.feasible(settings).tolist() == [True, False, False, False, False]


def test_a_constraint_cannot_depend_on_noise():
    with pytest.raises(SpecError, match="depends on noise"):
        Space((axis(), axis(name="n", noise=True)), {"d": "a * n"}, ("d > 1",))


@pytest.mark.parametrize("order", list(itertools.permutations(range(3))))
def test_a_recipe_adds_up_after_rounding_in_any_order(order):
    parts = [axis(name="a", low=0, high=60, step=5), axis(name="b", low=10, high=80, step=0.1)]
    parts.append(axis(name="c", low=0, high=30, step=1))
    space = Space(tuple(parts[i] for i in order), mixture=Mixture(("a", "b", "c"), 100))
    snapped = space.snap(np.random.default_rng(0).uniform(0, 100, (500, 3)))
    assert space.feasible(snapped).mean() > 0.99
    grid = space.grid(0, space.grid_size)
    expected = sum(10 <= 100 - a - c <= 80 for a in range(0, 61, 5) for c in range(31))
    assert space.feasible(grid).sum() == expected


def test_a_mixture_is_found_among_other_factors():
    rng = np.random.default_rng(0)
    shares = (100 * rng.dirichlet([1, 1, 1], 20)).round(1)
    columns = {"heat": rng.uniform(900, 1000, 20), **dict(zip("abc", shares.T, strict=True))}
    assert find_mixture(columns) == Mixture(("a", "b", "c"), 100)
    assert find_mixture({name: columns[name] for name in ("heat", "a", "b")}) is None


def test_nearly_constant_factors_are_no_mixture():
    rng = np.random.default_rng(0)
    assert find_mixture({name: rng.normal(1000, 1, 20) for name in "ab"}) is None


def test_parts_share_an_assumed_step_that_divides_the_total():
    parts = with_shared_step([axis([0, 50, 100]), axis([0, 12, 44], name="b")], 100)
    assert [part.step for part in parts] == [1, 1]


@pytest.mark.parametrize("declared", [(1 / 3, 100, 1), (1e-320, 9, 1), (0, 5e-324, None), (1e-30, 9e-30, 1e-31)])
def test_steps_with_more_digits_than_are_printed_read_back(declared):
    found = complete_axis("a", "", Factor(*declared), np.array([]))
    printed = np.array([float(plain(value)) for value in values(found)])
    assert found.snap(printed).tolist() == printed.tolist()
