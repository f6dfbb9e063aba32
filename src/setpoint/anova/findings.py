"""The analysis of each response of a study, and the settings that its surface points to."""

from dataclasses import dataclass, replace

import numpy as np

from setpoint._numerics.arrays import Indices, Mask, Matrix, Vector
from setpoint._numerics.regression.analysis import Analysis, analyse
from setpoint._numerics.regression.canonical import Quadric
from setpoint._numerics.terms.region import Region
from setpoint._support.names import count, hint, match, plain, quote
from setpoint.data.dataset import Dataset
from setpoint.errors import FitError, SpecError
from setpoint.fitting.unused import UnusedColumns
from setpoint.models.possible import possible_range
from setpoint.spec.defaults import opened
from setpoint.spec.space import Space

_MOST_SPLITS = 30
_ON_A_PLANE = (0.5, 1, 1.5, 2, 3)  # distances along the path, where the farthest run is at 1
_ON_A_CURVE = (0.25, 0.5, 0.75, 1)
_SHORTENINGS = np.linspace(1, 0.02, 50)  # shares of the path's length, tried in turn until all of it is possible


@dataclass(frozen=True)
class Finding:
    title: str  # the response, and the level where the runs are split
    response: str
    rows: Indices
    analysis: Analysis
    region: Region
    sign: int  # the path climbs at 1 and descends at −1
    path: Matrix  # settings that can be dialled in
    path_shortened: bool  # to end before a value that is impossible
    possible: tuple[float, float]  # the lowest and highest value of the response, on the scale of the analysis
    notes: tuple[str, ...]
    warnings: tuple[str, ...] = ()  # unused columns that explain the residuals

    @property
    def stationary_inside(self) -> bool:
        stationary = self.analysis.stationary
        return stationary is not None and not self.region.outside(stationary.point[None])[0]


def analyse_responses(
    data: Dataset, terms: str | None, alpha: float | None, split: str | None, power: float
) -> list[Finding]:
    if alpha is not None and not 0 < alpha < 1:
        raise SpecError(f"The level for reducing is {alpha}, but must lie between 0 and 1, such as 0.1.")
    if not -5 <= power <= 5:
        raise SpecError(f"The power is {power}, but must lie from -5 to 5; 0 is the logarithm.")
    findings, unused = [], UnusedColumns(data)
    for name in data.y:
        rows = data.complete_rows(name)
        left_out = len(data.rows(name)) - len(rows)
        notes = [f"Left out for an empty factor: {count(left_out, 'run')}."] if left_out else []
        for suffix, part in _parts(data, rows, split).items():
            title = name + suffix
            _check(data, name, title, part, power)
            request = terms or data.responses[name].terms
            variables = data.space.variables()
            analysis = analyse(
                data.inputs[part], data.y[name][part], data.order[part], variables, request, alpha, power
            )
            warnings = tuple(unused.warnings(name, part, analysis.fit.residuals))
            findings.append(replace(_finding(data, name, title, part, analysis, notes), warnings=warnings))
    return findings


def _parts(data: Dataset, rows: Indices, split: str | None) -> dict[str, Indices]:
    if split is None:
        return {"": rows}
    if (name := match(split, data.space.names)) is None:
        raise SpecError(
            f"{quote(split)} is not a factor, so the runs cannot be split by it. {hint(split, data.space.names)}"
        )
    j = data.space.names.index(name)
    levels, axis = np.unique(data.x[rows, j]), data.space.axes[j]
    if len(levels) > _MOST_SPLITS:
        raise SpecError(
            f"{quote(name)} has {len(levels)} levels, and a split takes {_MOST_SPLITS} at most. Choose a category."
        )
    return {f" ({name} = {plain(axis.show(level))})": rows[data.x[rows, j] == level] for level in levels}


def _check(data: Dataset, name: str, title: str, rows: Indices, power: float) -> None:
    y, place = data.y[name][rows], f"{data.table.name}, {quote(title)}"
    if len(np.unique(data.settings[rows])) < 2:
        raise FitError(f"{place}: too few runs. An analysis needs complete runs at two or more settings. Add some.")
    if np.ptp(y) == 0:
        raise FitError(
            f"{place} is constant, {plain(float(y[0]))} in every run, so there is nothing to analyse. Leave it out."
        )
    if power != 1 and y.min() <= 0:
        where = data.table.where(int(rows[y.argmin()]), data.binding.columns.get(name))
        raise FitError(f"{where}: {plain(float(y.min()))} has no power {plain(float(power))}. Leave out --power.")


def _finding(data: Dataset, name: str, title: str, rows: Indices, analysis: Analysis, notes: list[str]) -> Finding:
    space, response = data.space, data.responses[name]
    numeric = [j for j in space.where("set") if not space.categorical[j]]
    region = Region.of(analysis.x, numeric, space.categorical_inputs, space.parts)
    above = response.target is not None and data.y[name][rows].mean() > response.target
    sign = (-1 if response.goal == "minimize" or above else 1) * (-1 if analysis.power < 0 else 1)
    possible = _on_power_scale(possible_range(data.y[name][rows], name, data.unit(name)), analysis.power)
    path, shortened = _path(space, analysis, sign, possible)
    return Finding(title, name, rows, analysis, region, sign, path, shortened, possible, tuple(notes))


def _on_power_scale(ends: tuple[float, float], power: float) -> tuple[float, float]:
    with np.errstate(divide="ignore"):
        scaled = np.log(ends) if power == 0 else np.array(ends) ** float(power)
    return float(scaled.min()), float(scaled.max())


def _path(space: Space, analysis: Analysis, sign: int, possible: tuple[float, float]) -> tuple[Matrix, bool]:
    """Return the settings along the path, and whether it was shortened to keep its predictions possible."""
    quadric, size = analysis.quadric, len(space.axes)
    if quadric is None or max(quadric.columns) >= size or not analysis.shows_a_direction:
        return np.empty((0, size)), False
    offsets = ((analysis.x - quadric.origin) / analysis.model.half)[:, quadric.columns] @ quadric.moves
    reach = float(np.linalg.norm(offsets, axis=1).max())
    flat = analysis.stationary is None and not any(len(set(term)) < len(term) for term in quadric.model.terms)
    distances = reach * np.array(_ON_A_PLANE if flat else _ON_A_CURVE)
    low, high = possible
    for share in _SHORTENINGS:
        settings = _settings_at(space, analysis, quadric, share * distances, sign)
        predicted = quadric.predict(space.inputs(settings))
        if np.all((low <= predicted) & (predicted <= high)):
            return settings, bool(share < 1)
    return np.empty((0, size)), True


def _settings_at(space: Space, analysis: Analysis, quadric: Quadric, distances: Vector, sign: int) -> Matrix:
    """Return the best setting at each distance. It may leave the tested range, but no stated bound or constraint."""
    size = len(space.axes)
    points = np.array([quadric.highest_at(distance, sign) for distance in distances])[:, :size]
    wide = replace(space, axes=tuple(a if j in space.parts else opened(a, 3) for j, a in enumerate(space.axes)))
    settings = wide.snap(space.from_scale(points))
    settings = settings[wide.feasible(settings) & _can_be_set(space, quadric.moving, settings)]
    still = [j for j in range(size) if j not in quadric.columns or j in analysis.variables.fixed]
    origin = space.from_scale(quadric.origin)
    settings[:, still] = np.where(np.isin(still, space.parts), settings[:, still], origin[still])
    return settings[np.sort(np.unique(settings, axis=0, return_index=True)[1])]


def _can_be_set(space: Space, columns: list[int], settings: Matrix) -> Mask:
    """Return which settings keep each factor on its side of zero, and each percentage at 100 or less."""
    possible = np.ones(len(settings), dtype=bool)
    for j in set(columns) - set(space.parts):
        axis, values = space.axes[j], settings[:, j]
        if axis.low > 0:
            possible &= values > 0
        if axis.high < 0:
            possible &= values < 0
        if "%" in axis.unit and axis.high <= 100:
            possible &= values <= 100
    return possible
