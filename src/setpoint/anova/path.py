"""The path of steepest ascent or descent, as settings that can be dialled in."""

from dataclasses import dataclass, replace

import numpy as np

from setpoint._numerics.arrays import Mask, Matrix, Vector
from setpoint._numerics.regression.analysis import Analysis
from setpoint._numerics.regression.canonical import Quadric
from setpoint.spec.defaults import widen_assumed_bounds
from setpoint.spec.space import Space

_DISTANCES_ON_A_PLANE = (0.5, 1, 1.5, 2, 3)
"""How far from the centre the path's settings lie, on a surface without curvature. The farthest run is at 1."""

_DISTANCES_ON_A_CURVE = (0.25, 0.5, 0.75, 1)
"""The distances on a curved surface. They stop at 1, since a fitted curve says little beyond the runs."""

_SHORTENINGS = np.linspace(1, 0.02, 50)
"""Shares of the path's length, tried in turn until every prediction on it is possible."""

_WIDENING = 3
"""By how many of its tested ranges the path may leave the range of a factor that has no stated bounds."""


@dataclass(frozen=True)
class SteepestPath:
    """The best setting at each of several distances from the centre of the runs.

    Attributes:
        settings: A row for each setting, outward from the centre. It has no rows if no path can be given.
        shortened: Whether the path was cut, to end before a predicted value that is impossible.
    """

    settings: Matrix
    shortened: bool = False


def steepest_path(space: Space, analysis: Analysis, sign: int, possible: tuple[float, float]) -> SteepestPath:
    """Follow the fitted surface toward better values, for as long as its predictions are possible.

    Args:
        space: The factors.
        analysis: The fitted polynomial.
        sign: 1 to climb, or −1 to descend.
        possible: The lowest and highest value that the response can take, on the scale of the analysis.
    """
    quadric = analysis.quadric
    no_settings = np.empty((0, len(space.axes)))
    if quadric is None or not analysis.shows_a_direction:
        return SteepestPath(no_settings)
    # Columns beyond the factors are derived from them, and cannot be moved on their own.
    has_derived_columns = max(quadric.columns) >= len(space.axes)
    if has_derived_columns:
        return SteepestPath(no_settings)

    distances = _distances(analysis, quadric)
    low, high = possible
    for share in _SHORTENINGS:
        settings = _settings_at(space, analysis, quadric, share * distances, sign)
        predicted = quadric.predict(space.inputs(settings))
        if np.all((low <= predicted) & (predicted <= high)):
            return SteepestPath(settings, shortened=bool(share < 1))
    return SteepestPath(no_settings, shortened=True)


def _distances(analysis: Analysis, quadric: Quadric) -> Vector:
    """Return the coded distances from the centre at which to give a setting."""
    coded_runs = (analysis.x - quadric.origin) / analysis.model.half
    offsets = coded_runs[:, quadric.columns] @ quadric.moves
    farthest = float(np.linalg.norm(offsets, axis=1).max())
    has_squares = any(len(set(term)) < len(term) for term in quadric.model.terms)
    is_curved = has_squares or analysis.stationary is not None
    return farthest * np.array(_DISTANCES_ON_A_CURVE if is_curved else _DISTANCES_ON_A_PLANE)


def _settings_at(space: Space, analysis: Analysis, quadric: Quadric, distances: Vector, sign: int) -> Matrix:
    """Return the best setting at each distance. It may leave the tested range, but no stated bound or constraint."""
    factors = len(space.axes)
    points = np.array([quadric.highest_at(distance, sign) for distance in distances])[:, :factors]
    widened = _widened(space)
    settings = widened.snap(space.from_scale(points))
    settings = settings[widened.feasible(settings) & _can_be_set(space, quadric.moving, settings)]

    # Snapping also moved the factors that are to stay at the centre. A mixture's parts keep their snapped total.
    origin = space.from_scale(quadric.origin)
    for column in range(factors):
        stays = column not in quadric.columns or column in analysis.variables.fixed
        if stays and column not in space.parts:
            settings[:, column] = origin[column]

    # Snapping can make neighbouring settings equal. Keep one of each, in order.
    _, first_of_each = np.unique(settings, axis=0, return_index=True)
    return settings[np.sort(first_of_each)]


def _widened(space: Space) -> Space:
    """Return the space with more room for each factor whose bounds were only assumed from the runs."""
    axes = [
        axis if column in space.parts else widen_assumed_bounds(axis, _WIDENING)
        for column, axis in enumerate(space.axes)
    ]
    return replace(space, axes=tuple(axes))


def _can_be_set(space: Space, columns: list[int], settings: Matrix) -> Mask:
    """Return which settings keep each factor on its side of zero, and each percentage at 100 or less."""
    is_settable = np.ones(len(settings), dtype=bool)
    for column in set(columns) - set(space.parts):
        axis = space.axes[column]
        values = settings[:, column]
        if axis.low > 0:
            is_settable &= values > 0
        if axis.high < 0:
            is_settable &= values < 0
        if "%" in axis.unit and axis.high <= 100:
            is_settable &= values <= 100
    return is_settable
