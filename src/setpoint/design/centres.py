"""Where a design's centre points lie. A category has no middle, so each of its levels may have a centre."""

import numpy as np

from setpoint._numerics.arrays import Matrix, Vector
from setpoint._numerics.validation.folds import number_distinct_rows
from setpoint.design.levels import decode, repeated_for_each_level
from setpoint.design.problem import DesignProblem

_MOST_CENTRES = 100
"""The most combinations of the categories that get a centre in an optimal or a space-filling design."""

_TINY = 1e-300
"""A floor for a divisor, which keeps it from being zero."""


def centres_of_box(problem: DesignProblem) -> Matrix:
    """Return the middle of the numeric ranges, for each combination of the categories."""
    return repeated_for_each_level(problem, _middle_of_ranges(problem))


def centres_of_screening_design(problem: DesignProblem) -> Matrix:
    """Return the middle of the numeric ranges twice: with every two-level factor low, and with every one high."""
    middles = np.zeros((2, len(problem.with_middle)))
    lows_and_highs = np.outer([-1, 1], np.ones(len(problem.without_middle)))
    columns = [*problem.with_middle, *problem.without_middle]
    return decode(problem.space, columns, np.hstack([middles, lows_and_highs]))


def centres_of_feasible_region(problem: DesignProblem) -> Matrix:
    """Return, for each feasible combination of the categories, the setting nearest the middle of its region."""
    combinations = number_distinct_rows(problem.sample[:, problem.without_middle])
    chosen = problem.rng.permutation(combinations.max() + 1)[:_MOST_CENTRES]
    return np.array([_nearest_middle(problem, problem.sample[combinations == number]) for number in chosen])


def _middle_of_ranges(problem: DesignProblem) -> Matrix:
    return decode(problem.space, problem.with_middle, np.zeros((1, len(problem.with_middle))))


def _nearest_middle(problem: DesignProblem, region: Matrix) -> Vector:
    """Return the feasible setting nearest the middle of a region, which is given as a sample of its settings."""
    space = problem.space
    columns = problem.with_middle
    # All settings of the region have the same categories, so the first can supply them.
    middle = region[:1].copy()
    middle[:, columns] = _middle_of_ranges(problem)[:, columns]
    if space.mixture or not space.feasible(middle)[0]:
        centroid = space.from_scale(space.to_scale(region).mean(axis=0))
        middle[0, columns] = centroid[columns]

    # The middle may lie between the machine's steps, or become infeasible when it is snapped to them.
    candidates = np.vstack([space.snap(middle), region])
    scaled = space.to_scale(candidates)
    spans = np.ptp(scaled, axis=0).clip(_TINY)
    distances = np.abs((scaled - space.to_scale(middle)) / spans).sum(axis=1)
    return candidates[np.where(space.feasible(candidates), distances, np.inf).argmin()]
