"""The search for a process window: the widest ranges of the factors within which every setting stays in spec.

The ranges are a box, grown from a start that is in spec until the margin of `in_spec.py` reaches 0 somewhere in it. The
start is a setting that the window should hold or, failing that, each of a few peaks of the margin. A category stays at
one level, and a mixture's last part takes up the rest.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from setpoint._numerics.arrays import Matrix, Vector
from setpoint.search.climbing import climb
from setpoint.search.front import spread_out
from setpoint.search.widest_box import WidestBoxSearch
from setpoint.spec.axis import Axis
from setpoint.window.ends import PossibleEnds
from setpoint.window.in_spec import InSpec

# At most this many failed runs are checked to lie outside the box.
_MOST_HAZARDS = 200
# A box is grown from at most this many starts.
_STARTS = 3
# Starts differ by at least this share of the range of some factor.
_STARTS_APART = 0.3
# The line between two starts is checked at this many points.
_POINTS_ON_LINE = 12


@dataclass(frozen=True)
class Stop:
    """The reason why a factor's range goes no further on one side.

    Attributes:
        is_end_of_range: Whether there is no further value to try.
        response: Otherwise, the response whose limit is missed most at the next value. It is None if a constraint, a
            failed run or the edge of the tested region is in the way instead.
    """

    is_end_of_range: bool = False
    response: str | None = None


@dataclass(frozen=True)
class Ranges:
    """A box of settings that stay in spec. Each vector is a coded setting.

    Attributes:
        low: The lower ends. Where one equals its upper end, the factor stays put.
        high: The upper ends.
        centre: The middle, on the steps.
        least_chance: The chance of meeting the limits at the worst place in the box.
        extrapolates: Whether some of the box lies outside the tested region.
        stops: By the column of each factor that can move by itself, what ends its range below and above.
    """

    low: Vector
    high: Vector
    centre: Vector
    least_chance: float
    extrapolates: bool
    stops: dict[int, tuple[Stop, Stop]]

    def holds(self, setting: Vector, columns: list[int]) -> bool:
        """Return whether the setting lies within the ranges of these factors."""
        is_within = (self.low <= setting) & (setting <= self.high)
        return bool(is_within[columns].all())


class _Grown(NamedTuple):
    """A box that was grown from one start, and the width by which it is compared with those from other starts."""

    ranges: Ranges
    width: float


def widest_ranges(
    in_spec: InSpec, runs: Matrix, sample: Matrix, wanted: list[Vector], rng: np.random.Generator
) -> tuple[Ranges | None, Vector]:
    """Return the widest ranges within the tested ones that stay in spec, if any do, and the likeliest setting.

    Args:
        in_spec: The study's limits, and the chance that is wanted at the worst place in the window.
        runs: The settings of its runs, which give the tested ranges.
        sample: Some feasible settings.
        wanted: Settings that the window should contain. It contains the first of them that is itself in spec.
        rng: The source of the search's random numbers.
    """
    space = in_spec.objective.model.space
    for setting in wanted:
        if space.within_rules(setting[None])[0] and in_spec.margin(setting[None])[0] >= 0:
            ends = PossibleEnds.of(space, runs, including=setting)
            return _grow(in_spec, setting, ends, rng, holding=True).ranges, setting

    ends = PossibleEnds.of(space, runs, including=None)
    starts = _starts(in_spec, sample, ends, rng)
    separate_starts = _unconnected(in_spec, starts[in_spec.margin(starts) >= 0])
    boxes = [_grow(in_spec, start, ends, rng, holding=False) for start in separate_starts]
    if not boxes:
        return None, starts[0]
    return max(boxes, key=lambda box: box.width).ranges, starts[0]


def _starts(in_spec: InSpec, sample: Matrix, ends: PossibleEnds, rng: np.random.Generator) -> Matrix:
    """Return a few settings that differ, each with the largest margin around it, the largest first."""
    space = in_spec.objective.model.space
    settings = sample.copy()
    settings[:, ends.columns] = ends.at(ends.nearest(sample))
    settings = space.snap(settings)
    if not (space.total_shortfall(settings) == 0).any():
        settings = sample  # moving them onto the possible ends left none feasible

    margins = in_spec.rough_margin(settings)
    kept = max((margins >= 0).sum(), 1)
    settings = settings[np.argsort(-margins, kind="stable")[:kept]]
    starts = settings[spread_out(space.in_ranges(settings), space.categorical, _STARTS, _STARTS_APART)]
    if ends.columns:
        starts = np.array([_peak_near(in_spec, start, ends, rng) for start in starts])
    return starts[np.argsort(-in_spec.margin(starts), kind="stable")]


def _peak_near(in_spec: InSpec, start: Vector, ends: PossibleEnds, rng: np.random.Generator) -> Vector:
    """Return the setting at which a climb of the margin from this start ends."""
    space = in_spec.objective.model.space

    def losses_and_shortfalls(positions: Matrix) -> tuple[Matrix, Vector]:
        margins = in_spec.rough_margin(space.with_values(start, ends.columns, ends.at(positions)))
        return -margins[:, None], np.zeros(len(margins))

    top = climb(losses_and_shortfalls, ends.sizes, ends.nearest(start[None])[0], rng, rough=True)
    return space.with_values(start, ends.columns, ends.at(top[None]))[0]


def _unconnected(in_spec: InSpec, starts: Matrix) -> list[Vector]:
    """Drop each start that a line within spec joins to an earlier one, since it would lead to the same window."""
    space = in_spec.objective.model.space
    fixed = np.delete(np.arange(starts.shape[1]), [*space.movable, *space.parts])

    def are_connected(start: Vector, other: Vector) -> bool:
        if not (start[fixed] == other[fixed]).all():
            return False
        line = space.from_scale(np.linspace(space.to_scale(start), space.to_scale(other), _POINTS_ON_LINE))
        return bool((in_spec.rough_margin(line) >= 0).all())

    kept: list[Vector] = []
    for start in starts:
        if not any(are_connected(start, other) for other in kept):
            kept.append(start)
    return kept


def _grow(in_spec: InSpec, start: Vector, ends: PossibleEnds, rng: np.random.Generator, *, holding: bool) -> _Grown:
    """Grow the widest box from a start. With `holding`, the start stays inside it."""
    model = in_spec.objective.model
    space = model.space
    columns = ends.columns
    if not columns:  # no factor can move, so the box is one setting
        chance = float(np.exp(in_spec.log_chance(start[None])[0]))
        extrapolates = bool(model.extrapolates(start[None])[0])
        return _Grown(Ranges(start, start, start, chance, extrapolates, stops={}), width=chance)

    # The box is grown on each factor's scale, so that a decade counts the same anywhere on a log scale.
    axes = [space.axes[column] for column in columns]
    scaled_ends = [axis.to_scale(values) for axis, values in zip(axes, ends.values, strict=True)]

    def settings_at(points: Matrix) -> Matrix:
        values = [axis.from_scale(scaled) for axis, scaled in zip(axes, points.T, strict=True)]
        return space.with_values(start, columns, np.column_stack(values))

    def margin(points: Matrix) -> Vector:
        return in_spec.margin(settings_at(points))

    def rough_margin(points: Matrix) -> Vector:
        return in_spec.rough_margin(settings_at(points))

    quick_margin = rough_margin if in_spec.objective.drift else margin
    boxes = WidestBoxSearch(margin, quick_margin, scaled_ends, rng, _hazards(in_spec, start, columns))
    box = boxes.widest(ends.nearest(start[None])[0], holding=holding)
    # A box lists the position of every lower end, and then of every upper end.
    low, high = ends.at(np.sort(box.reshape(2, -1), axis=0))

    worst_probes, _ = boxes.worst(box)
    probed = settings_at(boxes.points(box, np.vstack([worst_probes[:1], boxes.probes])))  # the worst place first
    middles = [_middle(axis, lower, upper) for axis, lower, upper in zip(axes, low, high, strict=True)]
    for column, axis, lower, upper in zip(columns, axes, low, high, strict=True):
        if axis.is_log:  # the way to the scale and back leaves an end slightly off its value
            for end in (lower, upper):
                probed[np.isclose(probed[:, column], end, rtol=1e-12, atol=0), column] = end

    corners = space.with_values(start, columns, np.vstack([low, high]))
    ranges = Ranges(
        low=corners.min(axis=0),
        high=corners.max(axis=0),
        centre=space.with_values(start, columns, np.array([middles]))[0],
        least_chance=float(np.exp(in_spec.log_chance(probed[:1])[0])),
        extrapolates=bool(model.extrapolates(probed).any()),
        stops={
            column: _stops(in_spec, probed, column, values) for column, values in zip(columns, ends.values, strict=True)
        },
    )
    return _Grown(ranges, boxes.width(box))


def _middle(axis: Axis, low: float, high: float) -> float:
    """Return the value that can be set nearest to halfway between these two, on the factor's scale."""
    _, halfway, _ = axis.between(low, high, 3)
    return axis.snap(np.array([halfway]))[0]


def _hazards(in_spec: InSpec, start: Vector, columns: list[int]) -> Matrix:
    """Return where the runs to avoid lie on the scales of these factors. An empty cell is taken as at the start."""
    runs = np.vstack([np.empty((0, len(start))), *(failures.runs for failures in in_spec.avoided)])
    runs = np.where(np.isnan(runs), start, runs)
    return in_spec.objective.model.space.to_scale(runs)[:_MOST_HAZARDS, columns]


def _stops(in_spec: InSpec, probed: Matrix, column: int, values: Vector) -> tuple[Stop, Stop]:
    """Return what ends a factor's range on each side, from the settings `probed` in the box."""
    below = values[values < probed[:, column].min()]
    above = values[values > probed[:, column].max()]
    return _stop(in_spec, probed, column, below[::-1]), _stop(in_spec, probed, column, above)


def _stop(in_spec: InSpec, probed: Matrix, column: int, beyond: Vector) -> Stop:
    """Return what fails at the worst place, were the factor moved to the first of the values `beyond` its range."""
    if not len(beyond):
        return Stop(is_end_of_range=True)
    space = in_spec.objective.model.space
    face = np.vstack([space.with_values(setting, [column], beyond[None, :1]) for setting in probed])
    worst = face[[in_spec.rough_margin(face).argmin()]]
    misses_limits = in_spec.log_chance(worst)[0] < np.log(in_spec.probability)
    if not misses_limits and in_spec.margin(worst)[0] < 0:
        return Stop()  # something other than a response's limit is in the way
    return Stop(response=min(in_spec.objective.limits, key=lambda name: in_spec.log_chance(worst, [name])[0]))
