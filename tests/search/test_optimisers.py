"""One contract for every optimiser."""

import itertools

import numpy as np
import pytest

from setpoint.search import OPTIMISERS, Box, optimise
from setpoint.search.front import nondominated
from setpoint.search.optimising import recurrence

every = pytest.mark.parametrize("method", OPTIMISERS)


def free(loss):
    return lambda x: (loss(x), np.zeros(len(x)))


def branin(x):
    a, b = x.T
    return (b - 5.1 / (4 * np.pi**2) * a**2 + 5 / np.pi * a - 6) ** 2 + 10 * (1 - 1 / (8 * np.pi)) * np.cos(a) + 10


@every
def test_it_reaches_the_minimum_of_branin(method):
    search = optimise(free(branin), Box.of([-5, 0], [10, 15]), method, iterations=100)
    assert branin(search.best[None])[0] == pytest.approx(0.397887, abs=2e-3)


@every
def test_it_finds_an_optimum_away_from_the_centre_exactly_on_the_steps(method):
    def loss(x):
        assert set(x[:, 0]) <= {0.1, 0.2, 0.3} and not (x[:, 1] % 25).any()
        return (((x - [0.3, 880, 7.2]) / [0.2, 700, 10]) ** 2).sum(axis=1)

    search = optimise(free(loss), Box.of([0.1, 300, 0], [0.3, 1010, 10], [0.1, 25, 1]), method)
    assert search.best.tolist() == [0.3, 875, 7]


@every
def test_it_keeps_to_a_constraint_that_cuts_off_the_optimum(method):
    def objective(x):
        return -x[:, 0] * x[:, 1], (x[:, 0] + 2 * x[:, 1] - 20).clip(0)

    search = optimise(objective, Box.of_positions([21, 21]), method)
    assert search.best.tolist() == [10, 5]
    assert (search.x @ [1, 2] <= 20).all()


@every
def test_its_convergence_only_falls_and_its_seed_decides(method):
    first, again, other = (
        optimise(free(branin), Box.of([-5, 0], [10, 15]), method, iterations=12, rng=s) for s in (1, 1, 2)
    )
    curve = first.convergence()[:, 0]
    assert len(curve) == 12 and (np.diff(curve) <= 0).all() and curve[-1] == first.losses.min() < curve[0]
    assert np.array_equal(first.x, again.x) and not np.array_equal(first.x, other.x)


@every
def test_nothing_feasible_is_said(method):
    search = optimise(lambda x: (x[:, 0], np.ones(len(x))), Box.of(0, 1), method, iterations=3)
    assert np.isnan(search.convergence()).all() and not len(search.front)
    with pytest.raises(ValueError, match="No feasible"):
        _ = search.best


@every
def test_a_point_without_a_value_is_not_feasible(method):
    search = optimise(free(lambda x: np.where(x[:, 0] < 3, np.nan, x[:, 0])), Box.of(0, 10, 1), method, iterations=20)
    assert search.best == [3]


def test_nsga2_finds_the_exact_front_of_a_grid_and_counts_what_recurs():
    def objective(x):
        a, b, c = x.T / 10
        return np.column_stack([a + (c - 0.3) ** 2, 1 - np.sqrt(a) + (b - 0.7) ** 2 + 0.2 * c]), (a + b - 1.55).clip(0)

    grid = np.array(list(itertools.product(range(11), repeat=3)), dtype=float)
    grid = grid[objective(grid)[1] == 0]
    exact = grid[nondominated(objective(grid)[0])]
    box = Box.of_positions([11] * 3)
    searches = [optimise(objective, box, "nsga2", population=20, iterations=150, rng=seed) for seed in range(3)]
    for search in searches:
        assert search.front.tolist() == exact.tolist()
        assert (np.diff(search.volumes(np.array([2.0, 2.0]))[1]) >= -1e-12).all()
    points, shares = recurrence([search.survivors for search in searches])
    survivors = np.vstack([search.survivors for search in searches])
    assert shares.sum() == pytest.approx(1) and (np.diff(shares) <= 0).all()
    assert shares[0] == (survivors == points[0]).all(axis=1).mean()


def test_a_swarm_refuses_several_goals_and_a_misspelt_name_gets_a_hint():
    with pytest.raises(ValueError, match="Use nsga2"):
        optimise(free(lambda x: x), Box.of([0, 0], 1), "whale")
    with pytest.raises(ValueError, match="particle-swarm"):
        optimise(free(branin), Box.of([0, 0], 1), "particle swarms")
