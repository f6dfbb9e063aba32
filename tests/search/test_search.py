import numpy as np
import pytest

from setpoint.search import Box, optimise
from setpoint.search.climbing import climb
from setpoint.search.front import nondominated, spread_out


@pytest.mark.parametrize("goals", [1, 2, 3, 8])
def test_the_front_equals_brute_force_ties_included(goals):
    losses = np.random.default_rng(0).integers(0, 6, (400, goals)).astype(float)
    expected = [not np.any((losses <= row).all(axis=1) & (losses < row).any(axis=1)) for row in losses]
    assert nondominated(losses).tolist() == expected


def test_spread_out_skips_neighbours_but_not_other_categories():
    points = np.array([[0, 0], [0.1, 0], [0.1, 0.01], [0.5, 0], [1, 0]])
    assert spread_out(points, np.array([False, True]), 3, 0.3) == [0, 2, 3]


def test_evolution_then_climbing_reach_a_constrained_optimum():
    def objective(p):
        return ((p - [700, 700, 20]) ** 2).sum(axis=1, keepdims=True) * 1.0, (p[:, 0] + p[:, 1] - 1000.0).clip(0)

    rng, sizes = np.random.default_rng(0), [1001] * 3
    search = optimise(objective, Box.of_positions(sizes), "nsga2", population=40, iterations=30, rng=rng)
    np.testing.assert_allclose(climb(objective, sizes, search.best.astype(int), rng), [500, 500, 20], atol=2)
