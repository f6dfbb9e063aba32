"""The analysis of each response of a study."""

from dataclasses import dataclass

import numpy as np

from setpoint._numerics.arrays import Indices
from setpoint._numerics.regression.analysis import Analysis, analyse
from setpoint._numerics.terms.region import Region
from setpoint._support.names import count, did_you_mean, match, plain, quote
from setpoint.anova.path import SteepestPath, steepest_path
from setpoint.data.dataset import Dataset
from setpoint.data.structure import Structure
from setpoint.errors import FitError, SpecError
from setpoint.fitting.unused_columns import UnusedColumns
from setpoint.messages import Note, Option
from setpoint.models.possible import possible_range

_MOST_SPLITS = 30
"""The most levels of a factor that the runs may be split by."""

_LARGEST_POWER = 5
"""The largest power of a response, positive or negative, that may be analysed."""


@dataclass(frozen=True)
class Finding:
    """The analysis of one response. If the runs are split by a factor, it covers the runs at one of its levels.

    Attributes:
        title: The response's name, followed where the runs are split by the level, as in `depth (frequency = 10)`.
        response: The response's name.
        rows: The dataset's runs that were analysed.
        structure: The blocks and the order of those runs.
        analysis: The fitted polynomial, with its table and diagnostics.
        region: The region that the runs cover in the numeric factors that can be set.
        sign: 1 if higher values are better on the scale of the analysis, and −1 if lower ones are.
        possible: The lowest and highest value that the response can take, on the scale of the analysis.
        path: The way from the centre toward better settings.
        notes: A note on the runs that were left out for an empty factor, if there are any.
        warnings: Warnings about columns that the study does not use, but that explain the residuals.
    """

    title: str
    response: str
    rows: Indices
    structure: Structure
    analysis: Analysis
    region: Region
    sign: int
    possible: tuple[float, float]
    path: SteepestPath
    notes: tuple[Note, ...]
    warnings: tuple[Note, ...]

    @property
    def stationary_inside(self) -> bool:
        """Whether the surface has a stationary point, and it lies in the tested region."""
        stationary = self.analysis.stationary
        return stationary is not None and not self.region.outside(stationary.point[None])[0]


def analyse_responses(
    data: Dataset, terms: str | None, alpha: float | None, split: str | None, power: float
) -> list[Finding]:
    """Analyse every measured response.

    Args:
        data: The runs.
        terms: The model for every response. With None, each response's declared terms, or else the richest model
            that the runs support.
        alpha: The p-value above which a term is dropped, or None to keep every term.
        split: A factor whose levels are analysed apart.
        power: The power of the responses to analyse; 0 is the logarithm.
    """
    if alpha is not None and not 0 < alpha < 1:
        raise SpecError(f"The level for reducing is {alpha}, but must lie between 0 and 1, such as 0.1.")
    if not -_LARGEST_POWER <= power <= _LARGEST_POWER:
        raise SpecError(
            f"The power is {power}, but must lie from -{_LARGEST_POWER} to {_LARGEST_POWER}; 0 is the logarithm."
        )
    space = data.space
    variables = space.variables()
    settable_numbers = [column for column in space.where("set") if not space.categorical[column]]
    unused_columns = UnusedColumns(data)

    findings = []
    for response in data.y:
        request = terms or data.responses[response].terms
        for title, rows in _rows_by_title(data, response, split).items():
            _check_analysable(data, response, title, rows, power)
            measured = data.y[response][rows]
            structure = data.structure.take(rows)
            analysis = analyse(
                data.inputs[rows], measured, structure.order, variables, request=request, alpha=alpha, power=power
            )
            sign = _sign_of_improvement(data, response, rows, power)
            possible = _on_power_scale(possible_range(measured, response, data.unit(response)), power)
            finding = Finding(
                title=title,
                response=response,
                rows=rows,
                structure=structure,
                analysis=analysis,
                region=Region.of(analysis.x, settable_numbers, space.categorical_inputs, space.parts),
                sign=sign,
                possible=possible,
                path=steepest_path(space, analysis, sign, possible),
                notes=_incomplete_runs(data, response),
                warnings=tuple(unused_columns.warnings(response, rows, analysis.fit.residuals)),
            )
            findings.append(finding)
    return findings


def _rows_by_title(data: Dataset, response: str, split: str | None) -> dict[str, Indices]:
    """Return the runs of each analysis of the response: all its complete runs, or those at each level of `split`."""
    rows = data.complete_rows(response)
    if split is None:
        return {response: rows}
    factor = match(split, data.space.names)
    if factor is None:
        raise SpecError(
            f"{quote(split)} is not a factor, so the runs cannot be split by it. "
            f"{did_you_mean(split, data.space.names)}"
        )
    column = data.space.names.index(factor)
    values = data.x[rows, column]
    levels = np.unique(values)
    if len(levels) > _MOST_SPLITS:
        raise SpecError(
            f"{quote(factor)} has {len(levels)} levels, and a split takes {_MOST_SPLITS} at most. Choose a category."
        )
    axis = data.space.axes[column]
    return {f"{response} ({factor} = {plain(axis.show(level))})": rows[values == level] for level in levels}


def _check_analysable(data: Dataset, response: str, title: str, rows: Indices, power: float) -> None:
    y = data.y[response][rows]
    place = f"{data.table.name}, {quote(title)}"
    if data.structure.take(rows).setting_count < 2:
        raise FitError(f"{place}: too few runs. An analysis needs complete runs at two or more settings. Add some.")
    if np.ptp(y) == 0:
        raise FitError(
            f"{place} is constant, {plain(float(y[0]))} in every run, so there is nothing to analyse. Leave it out."
        )
    if power != 1 and y.min() <= 0:
        cell = data.table.where(int(rows[y.argmin()]), data.binding.columns.get(response))
        raise FitError(
            f"{cell} is {plain(float(y.min()))}, but a power or a logarithm needs every value above 0. Leave out ",
            Option("power"),
            ".",
        )


def _incomplete_runs(data: Dataset, response: str) -> tuple[Note, ...]:
    left_out = len(data.rows(response)) - len(data.complete_rows(response))
    if not left_out:
        return ()
    text = f"Left out for an empty factor: {count(left_out, 'run')}."
    return (Note(text, code="incomplete-runs", severity="caution", response=response, runs=left_out),)


def _sign_of_improvement(data: Dataset, name: str, rows: Indices, power: float) -> int:
    """Return 1 to climb or −1 to descend. A target is approached from the runs' mean, and no goal means climbing."""
    response = data.responses[name]
    is_above_target = response.target is not None and data.y[name][rows].mean() > response.target
    sign = -1 if response.goal == "minimize" or is_above_target else 1
    return -sign if power < 0 else sign  # a negative power reverses the order


def _on_power_scale(ends: tuple[float, float], power: float) -> tuple[float, float]:
    """Return the lowest and highest value of a range, after it is raised to the power. The power 0 is the logarithm."""
    with np.errstate(divide="ignore"):
        scaled = np.log(ends) if power == 0 else np.array(ends) ** float(power)
    return float(scaled.min()), float(scaled.max())
