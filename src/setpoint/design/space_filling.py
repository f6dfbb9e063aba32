"""Designs that fill the space: uniform designs and Latin hypercubes. They are built for no model in particular."""

from typing import Literal

import numpy as np

from setpoint._numerics.arrays import Matrix, Vector
from setpoint.design.discrepancy import closeness, rearranged
from setpoint.design.levels import first_setting, spaced_levels
from setpoint.design.problem import BaseDesign, DesignProblem
from setpoint.design.request import MOST_SEARCHED
from setpoint.errors import DesignError
from setpoint.messages import Option
from setpoint.spec.axis import Axis
from setpoint.spec.space import Space

_RUNS_PER_FACTOR = 8
"""The runs for each factor, if the user states no budget."""

_MOST_CANDIDATES = 2000
"""The most feasible settings among which runs are spread."""

_PASSES = 10
"""How often each run is moved to the best candidate."""

_ALREADY_RUN = 1e9
"""The cost of a candidate that repeats an earlier run."""

_ALREADY_CHOSEN = 1e12
"""The cost of a candidate that repeats a new run, which is worse than repeating an earlier one."""

_TYPICAL_CLOSENESS = 1.2
"""Each factor's closeness is divided by this, which keeps their product near 1 and does not change the best choice."""


def uniform(problem: DesignProblem) -> BaseDesign:
    """Build the design of least discrepancy found in which each factor's levels are used equally often.

    A factor with more steps than there are runs gets a level for each run.
    """
    size = _size(problem)
    if not _is_plain_box(problem):
        return _spread_among_feasible(problem, size)
    most_levels = min(problem.request.levels or size, size)
    axes = [problem.space.axes[column] for column in problem.movable]
    levels = [spaced_levels(axis, size if axis.labels else most_levels) for axis in axes]
    level_counts = np.array([len(values) for values in levels])

    # Run i takes the level that covers the middle of its slice, (i + ½) / size.
    ranks = (2 * np.arange(size)[:, None] + 1) * level_counts // (2 * size)
    points = rearranged((ranks + 0.5) / level_counts, problem.rng)
    ranks = (points * level_counts).astype(int)
    columns = [values[rank] for values, rank in zip(levels, ranks.T, strict=True)]
    return BaseDesign(_settings(problem, columns), terms="", description="uniform")


def latin_hypercube(problem: DesignProblem) -> BaseDesign:
    """Build a design of n runs, with one in each of n equal slices of every factor's values."""
    from scipy.stats import qmc

    size = _size(problem)
    if not _is_plain_box(problem):
        return _spread_among_feasible(problem, size)
    axes = [problem.space.axes[column] for column in problem.movable]
    optimization: Literal["random-cd"] | None = "random-cd" if len(axes) > 1 and size > 2 else None
    points = qmc.LatinHypercube(len(axes), scramble=False, optimization=optimization, rng=problem.rng).random(size)
    columns = [_values_at(axis, shares) for axis, shares in zip(axes, points.T, strict=True)]
    return BaseDesign(_settings(problem, columns), terms="", description="Latin hypercube")


def _values_at(axis: Axis, shares: Vector) -> Vector:
    """Return the factor's values at these shares, from 0 to 1, of its range."""
    if axis.is_log_range:
        return axis.at_shares(shares)
    return axis.values((shares * axis.size).astype(np.int64))


def _size(problem: DesignProblem) -> int:
    size = problem.budget
    if size is None:
        size = min(_RUNS_PER_FACTOR * len(problem.movable), MOST_SEARCHED)
    fewest = 1 if len(problem.existing) else 2
    if not fewest <= size <= MOST_SEARCHED:
        nearest = fewest if size < fewest else MOST_SEARCHED
        raise DesignError(
            f"A space-filling design has {fewest} to {MOST_SEARCHED} different runs. Ask for ",
            Option("runs", problem.runs_for(nearest)),
            ".",
        )
    return size


def _is_plain_box(problem: DesignProblem) -> bool:
    """Return whether every combination of the factors' values is feasible, and no earlier run has to be allowed for."""
    return not (problem.space.constraints or problem.space.mixture or len(problem.existing))


def _settings(problem: DesignProblem, columns: list[Vector]) -> Matrix:
    """Return whole settings, given the values of each movable factor."""
    values = np.column_stack(columns)
    settings = np.repeat(first_setting(problem.space), len(values), axis=0)
    settings[:, problem.movable] = values
    return settings


def _spread_among_feasible(problem: DesignProblem, size: int) -> BaseDesign:
    """Build a uniform design from the feasible sample, where constraints, a mixture or earlier runs rule out a box."""
    candidates = np.unique(problem.sample, axis=0)
    available = min(len(candidates), _MOST_CANDIDATES)
    if available < size:
        raise DesignError(
            f"Only {available} different feasible settings were found. Ask for ",
            Option("runs", problem.runs_for(available)),
            ".",
        )
    settings = spread(problem.space, problem.movable, candidates, problem.existing, size, problem.rng)
    return BaseDesign(settings, terms="", description="uniform over the feasible settings")


def spread(
    space: Space, columns: list[int], candidates: Matrix, existing: Matrix, size: int, rng: np.random.Generator
) -> Matrix:
    """Choose the candidates which, with the existing runs, have the least discrepancy from all the candidates.

    Each run in turn moves to the candidate that lowers the discrepancy most.

    Args:
        space: The factors.
        columns: The factors in which to spread the runs.
        candidates: Distinct feasible settings, which stand for the region.
        existing: The settings of earlier runs.
        size: How many settings to choose.
        rng: Shuffles the candidates, of which only the first `_MOST_CANDIDATES` are considered.
    """
    candidates = candidates[rng.permutation(len(candidates))[:_MOST_CANDIDATES]]
    points = _in_unit_cube(space, columns, candidates)
    earlier = _in_unit_cube(space, columns, existing)
    pair_closeness = _closeness_matrix(points, points)
    # A run should be close to the region as a whole, and far from the other runs.
    closeness_to_region = (size + len(earlier)) * pair_closeness.mean(axis=1)
    costs = pair_closeness.diagonal() / 2 - closeness_to_region + _closeness_matrix(points, earlier).sum(axis=1)
    is_already_run = (points[:, None] == earlier).all(axis=2).any(axis=1)
    penalties = np.where(is_already_run, _ALREADY_RUN, 0.0)

    chosen = np.zeros(size, dtype=int)
    for pass_number in range(_PASSES):
        for run in range(size):
            # The first pass places the runs. Later passes take each run out before placing it again.
            if pass_number > 0:
                costs -= pair_closeness[chosen[run]]
                penalties[chosen[run]] -= _ALREADY_CHOSEN
            chosen[run] = (costs + penalties).argmin()
            costs += pair_closeness[chosen[run]]
            penalties[chosen[run]] += _ALREADY_CHOSEN
    return candidates[chosen]


def _in_unit_cube(space: Space, columns: list[int], settings: Matrix) -> Matrix:
    """Place value k of a factor's q values at (k + ½) / q. On a log scale, a value lies where its logarithm does."""
    points = (space.positions(settings)[:, columns] + 0.5) / [space.axes[column].size for column in columns]
    for position, column in enumerate(columns):
        axis = space.axes[column]
        if axis.is_log_range:
            points[:, position] = axis.shares(settings[:, column]).clip(0, 1)
    return points


def _closeness_matrix(first: Matrix, second: Matrix) -> Matrix:
    products = np.ones((len(first), len(second)))
    for first_column, second_column in zip(first.T, second.T, strict=True):
        products *= closeness(first_column[:, None], second_column) / _TYPICAL_CLOSENESS
    return products
