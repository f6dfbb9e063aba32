"""The process window: the widest ranges of the factors within which every setting stays in spec."""

from dataclasses import dataclass, replace

import numpy as np

from setpoint._numerics.arrays import Indices, Matrix, Vector
from setpoint._support.names import round_step
from setpoint.fitting.fit import Fit
from setpoint.objectives.objective import Objective
from setpoint.search.boxes import Boxes
from setpoint.search.climbing import climb
from setpoint.search.front import spread_out
from setpoint.spec.axis import Axis
from setpoint.window.in_spec import InSpec

PROBABILITY = 0.95

_MOST_VALUES = 200  # of a factor, among which its ends are chosen
_MOST_HAZARDS = 200
_STARTS, _APART = 3, 0.3


@dataclass(frozen=True)
class Ranges:
    low: Vector  # a value for each axis; where it equals `high` the factor stays put
    high: Vector
    centre: Vector  # on the steps
    least_chance: float  # anywhere within them
    extrapolates: bool  # somewhere within them
    stops: dict[int, tuple[str | None, str | None]]  # the response that ends a factor's range on each side, if one does

    def holds(self, setting: Vector, columns: list[int]) -> bool:
        return bool(((self.low <= setting) & (setting <= self.high))[columns].all())


def find_window(
    fit: Fit, judge: Objective, sample: Matrix, probability: float, wanted: list[Vector], rng: np.random.Generator
) -> tuple[Ranges | None, Vector]:
    """Return the widest ranges within the tested ones that stay in spec, if any do, and the likeliest setting.

    A category stays at one level, and a mixture's last part takes up the rest.

    Args:
        fit: The study.
        judge: Its limits.
        sample: Some feasible settings.
        probability: The chance that one part meets every limit, at the worst place in the window.
        wanted: Settings that the window should contain. It contains the first of them that is itself in spec.
        rng: The source of the search's random numbers.
    """
    space, spec = judge.model.space, InSpec(judge, probability)
    free = space.sliding
    held = [
        setting for setting in wanted if space.within_rules(setting[None])[0] and spec.margin(setting[None])[0] >= 0
    ]
    values = [_values(space.axes[j], fit.data.x[:, j], held[0][j] if held else None) for j in free]
    if held:
        return _grown(spec, held[0], free, values, True, rng)[1], held[0]
    starts = _starts(spec, sample, free, values, rng)
    in_spec = _unconnected(spec, starts[spec.margin(starts) >= 0])
    found = [_grown(spec, start, free, values, False, rng) for start in in_spec]
    return (max(found, key=lambda pair: pair[0])[1] if found else None), starts[0]


def _values(axis: Axis, tested: Vector, also: float | None) -> Vector:
    """Those on the steps within the tested range, or else the declared one; of very many, the rounder ones."""
    first, last = axis.positions(np.array([np.nanmin(tested), np.nanmax(tested)])).tolist()
    stride = int(round_step(max(last - first, _MOST_VALUES), _MOST_VALUES))
    values = axis.values(np.unique([first, *range(-(-first // stride) * stride, last, stride), last]))
    if axis.is_log_range and stride > 1:
        values = axis.round_ratios(values[0], values[-1], _MOST_VALUES)
    scaled, runs = axis.to_scale(values), axis.to_scale(tested)
    inside = (scaled >= np.nanmin(runs) - 1e-9) & (scaled <= np.nanmax(runs) + 1e-9)
    return np.union1d(values[inside] if inside.any() else values, [] if also is None else [also])


def _nearest(values: list[Vector], points: Matrix) -> Indices:
    nearest = [
        np.searchsorted((some[1:] + some[:-1]) / 2, column) for some, column in zip(values, points.T, strict=True)
    ]
    return np.array(nearest, dtype=np.intp).T.reshape(points.shape)


def _at(values: list[Vector], positions: Indices | Matrix) -> Matrix:
    found = [some[column.astype(int)] for some, column in zip(values, positions.T, strict=True)]
    return np.array(found).T.reshape(positions.shape)


def _starts(spec: InSpec, sample: Matrix, free: list[int], values: list[Vector], rng: np.random.Generator) -> Matrix:
    """A few settings that differ, each with the largest margin around it; the largest first."""
    space = spec.judge.model.space
    moved = sample.copy()
    moved[:, free] = _at(values, _nearest(values, sample[:, free]))
    moved = moved if (space.shortfall(moved := space.snap(moved)) == 0).any() else sample
    moved = moved[np.argsort(-(margins := spec.rough_margin(moved)), kind="stable")[: max((margins >= 0).sum(), 1)]]
    starts = moved[spread_out(space.in_ranges(moved), space.categorical, _STARTS, _APART)]
    for start in starts if free else ():

        def objective(positions: Matrix, start: Vector = start) -> tuple[Matrix, Vector]:
            margins = spec.rough_margin(space.with_values(start, free, _at(values, positions)))
            return -margins[:, None], np.zeros(len(margins))

        top = climb(objective, [len(some) for some in values], _nearest(values, start[None, free])[0], rng, rough=True)
        start[:] = space.with_values(start, free, _at(values, top[None]))[0]
    return starts[np.argsort(-spec.margin(starts), kind="stable")]


def _unconnected(spec: InSpec, starts: Matrix) -> list[Vector]:
    """A start that is joined to an earlier one by a line within spec would lead to the same window."""
    kept: list[Vector] = []
    space = spec.judge.model.space
    fixed = np.delete(np.arange(starts.shape[1]), [*space.sliding, *space.parts])
    for start in starts:
        others = [other for other in kept if (other[fixed] == start[fixed]).all()]
        lines = (space.from_scale(np.linspace(space.to_scale(start), space.to_scale(other), 12)) for other in others)
        kept += [start] * (not any((spec.rough_margin(line) >= 0).all() for line in lines))
    return kept


def _grown(
    spec: InSpec, start: Vector, free: list[int], values: list[Vector], holding: bool, rng: np.random.Generator
) -> tuple[float, Ranges]:
    """The ranges around a start, and their width."""
    model, space = spec.judge.model, spec.judge.model.space
    alone = Ranges(
        start,
        start,
        start,
        float(np.exp(spec.log_chance(start[None])[0])),
        bool(model.extrapolates(start[None])[0]),
        {},
    )
    if not free:
        return alone.least_chance, alone

    axes = [space.axes[j] for j in free]

    def settings_at(points: Matrix) -> Matrix:
        """The box is grown on each factor's scale, so that a decade counts the same anywhere on a log scale."""
        columns = [axis.from_scale(column) for axis, column in zip(axes, points.T, strict=True)]
        return space.with_values(start, free, np.column_stack(columns))

    def margin(points: Matrix) -> Vector:
        return spec.margin(settings_at(points))

    def rough(points: Matrix) -> Vector:
        return spec.rough_margin(settings_at(points))

    scaled = [axis.to_scale(some) for axis, some in zip(axes, values, strict=True)]
    failed = np.vstack([start[None][:0], *(failures.runs for failures in spec.avoided)])
    hazards = space.to_scale(np.where(np.isnan(failed), start, failed))[:_MOST_HAZARDS, free]
    boxes = Boxes(margin, rough if spec.judge.drift else margin, scaled, rng, hazards)
    box = boxes.widest(_nearest(values, start[None, free])[0], holding=holding)
    low, high = _at(values, np.sort(box.reshape(2, -1), axis=0))
    probed = settings_at(boxes.points(box, np.vstack([boxes.worst(box)[0][:1], boxes.probes])))
    for j, least, most in zip(free, low, high, strict=True):
        if space.axes[j].is_log:  # the way there and back leaves an end slightly off its value
            probed[np.isclose(probed[:, j], least, rtol=1e-12, atol=0), j] = least
            probed[np.isclose(probed[:, j], most, rtol=1e-12, atol=0), j] = most
    middles = [axis.snap(axis.between(a, b, 3)[1:2])[0] for axis, a, b in zip(axes, low, high, strict=True)]
    ends = space.with_values(start, free, np.vstack([low, high]))
    return boxes.width(box), replace(
        alone,
        low=ends.min(axis=0),
        high=ends.max(axis=0),
        centre=space.with_values(start, free, np.array([middles]))[0],
        least_chance=float(np.exp(spec.log_chance(probed[:1])[0])),
        extrapolates=bool(model.extrapolates(probed).any()),
        stops={j: _stops(spec, probed, j, some) for j, some in zip(free, values, strict=True)},
    )


def _stops(spec: InSpec, probed: Matrix, j: int, values: Vector) -> tuple[str | None, str | None]:
    """One value beyond each end: the response that fails most at the worst place there."""
    judge, found = spec.judge, []
    for beyond in (values[values < probed[:, j].min()][-1:], values[values > probed[:, j].max()][:1]):
        name = None
        if len(beyond):
            face = np.vstack([judge.model.space.with_values(s, [j], beyond[None]) for s in probed])
            worst = face[[spec.rough_margin(face).argmin()]]
            chances = {name: spec.log_chance(worst, [name])[0] for name in judge.limits}
            missed = spec.log_chance(worst)[0] < np.log(spec.probability) or spec.margin(worst)[0] >= 0
            name = min(chances, key=chances.__getitem__) if missed else ""
        found.append(name)
    return found[0], found[1]
