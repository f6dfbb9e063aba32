"""What an engineer should know about the runs, in plain sentences."""

from collections.abc import Iterator

import numpy as np

from setpoint._numerics.arrays import Indices, Vector
from setpoint._numerics.terms.region import locked_pairs
from setpoint._numerics.terms.rough_fit import adds_to_factors
from setpoint._numerics.validation.scores import drift_direction
from setpoint._support.names import count, join, listing, plain, quote, rounded
from setpoint.data.dataset import Dataset
from setpoint.messages import Note

_MOST_NAMED = 5
"""This many outliers of a response get a warning each, and the rest share one."""

_MIXTURE_SLACK = 0.02
"""The share of its total by which a run's mixture may be off without a note."""


def data_notes(data: Dataset) -> Iterator[Note]:
    """Yield the notes on the runs themselves, which need no fitted model."""
    yield from data.notes
    yield from _unused_grade_columns(data)
    if data.structure.times is not None:
        yield Note(
            "These runs are a dated production log, so they are validated forward in time. A log shows association "
            "only: something unrecorded may have changed along with the settings. Confirm with a trial.",
            code="production-log",
        )
    yield from _empty_factor_cells(data)
    for j in range(len(data.space.axes)):
        yield from _factor_notes(data, j)
    yield from _locked_factors(data)
    yield from _incomplete_current_setting(data)
    yield from _mixture_off_total(data)
    for name, values in data.y.items():
        yield from _response_notes(name, values)


def _unused_grade_columns(data: Dataset) -> Iterator[Note]:
    if data.space.materials and data.space.materials.grades.unused:
        grades = data.space.materials.grades
        yield Note(
            f"Not used from {grades.source}, since they are not properties: {listing(grades.unused)}.",
            code="unused-grade-columns",
            columns=list(grades.unused),
        )


def _empty_factor_cells(data: Dataset) -> Iterator[Note]:
    empty_counts = np.isnan(data.x).sum(axis=0).tolist()
    empty_cells = {name: runs for name, runs in zip(data.space.names, empty_counts, strict=True) if runs}
    if empty_cells:
        places = join(f"{quote(name)} ({count(runs, 'run')})" for name, runs in empty_cells.items())
        yield Note(
            f"Empty cells in {places} are filled in by the models, which also learn from their being empty.",
            code="empty-factor-cells",
            factors=list(empty_cells),
        )


def _factor_notes(data: Dataset, j: int) -> Iterator[Note]:
    axis = data.space.axes[j]
    values = data.x[:, j]
    low, high = float(np.nanmin(values)), float(np.nanmax(values))
    if low == high:
        yield Note(
            f"{quote(axis.name)} is constant, {plain(axis.show(low))} in every run, so its effect is unknown.",
            code="constant-factor",
            factor=axis.name,
        )
    if axis.labels:
        untested = [axis.show(level) for level in axis.levels if level not in values]
        if untested:
            yield Note(
                f"No run has {quote(axis.name)} at {listing(untested, 'or')}, so predictions there extrapolate.",
                code="untested-levels",
                factor=axis.name,
                levels=untested,
            )
    elif axis.role == "given" and not low <= axis.levels[0] <= high:
        yield Note(
            f"{quote(axis.name)} is given as {plain(axis.levels[0])}, outside the tested range of "
            f"{plain(axis.show(low))} to {plain(axis.show(high))}, so every prediction extrapolates.",
            code="given-outside-range",
            factor=axis.name,
        )


def _locked_factors(data: Dataset) -> Iterator[Note]:
    space = data.space
    for pair in locked_pairs(data.x, space.where("set", "given"), space.categorical):
        if set(pair) == set(space.parts):
            continue  # the two parts of a mixture are meant to move together
        names = [space.names[j] for j in pair]
        yield Note(
            f"{listing(names)} always move together, so their effects cannot be told apart. The recommendation keeps "
            "them together.",
            code="factors-move-together",
            factors=names,
        )


def _incomplete_current_setting(data: Dataset) -> Iterator[Note]:
    lacking = data.space.without_current
    if lacking and any(axis.current is not None for axis in data.space.axes):
        yield Note(
            f"Today's setting is not compared: add current = ... to {listing(lacking)}.",
            code="current-setting-incomplete",
            factors=list(lacking),
        )


def _mixture_off_total(data: Dataset) -> Iterator[Note]:
    mixture = data.space.mixture
    if not mixture:
        return
    totals = data.x[:, data.space.parts].sum(axis=1)
    rows = np.flatnonzero(np.abs(totals / mixture.total - 1) > _MIXTURE_SLACK)
    if len(rows):
        yield Note(
            f"The mixture does not add up to {plain(mixture.total)} in {data.table.rows_text(rows)}.",
            code="mixture-off-total",
            rows=data.table.row_numbers(rows),
        )


def _response_notes(name: str, values: Vector) -> Iterator[Note]:
    if empty := int(np.isnan(values).sum()):
        yield Note(
            f"{quote(name)} is empty in {count(empty, 'run')}; its model uses the other {len(values) - empty:,}.",
            code="empty-results",
            response=name,
            runs=empty,
        )
    lowest = float(np.nanmin(values))
    if lowest == np.nanmax(values):
        yield Note(
            f"{quote(name)} is constant, {plain(lowest)} in every run: nothing to learn.",
            code="constant-response",
            response=name,
        )


def response_warnings(
    data: Dataset, response: str, rows: Indices, predicted: Vector, outliers: Indices
) -> Iterator[Note]:
    """Yield warnings of a response's outliers, and of drift. `predicted` holds the held-out predictions of `rows`."""
    yield from _outlier_warnings(data, response, rows, predicted, outliers)
    is_ordinary = ~np.isin(rows, outliers)
    residuals = data.y[response][rows] - predicted
    yield from _drift_warnings(data, response, rows[is_ordinary], residuals[is_ordinary])


def _outlier_warnings(
    data: Dataset, response: str, rows: Indices, predicted: Vector, outliers: Indices
) -> Iterator[Note]:
    table = data.table
    table_column = data.binding.columns.get(response)  # a response with a formula has none
    column = table_column or response

    def warning(text: str, about: Indices) -> Note:
        numbers = table.row_numbers(about)
        return Note(text, code="outlier", severity="check", response=response, column=column, rows=numbers)

    for row in outliers[:_MOST_NAMED].tolist():
        result = float(data.y[response][row])
        value = plain(result) if data.structure.readings is None else f"this unit's mean, {rounded(result)},"
        expected = f", where about {rounded(float(predicted[rows == row][0]))} was expected" if row in rows else ""
        yield warning(
            f"{table.where(row, table_column)}: {value} in {quote(column)} is an outlier{expected}. "
            "The model sets it aside. Check it.",
            np.array([row]),
        )
    further = outliers[_MOST_NAMED:]
    if len(further):
        yield warning(f"{quote(column)} has further outliers, set aside too, in {table.rows_text(further)}.", further)


def _drift_warnings(data: Dataset, response: str, rows: Indices, residuals: Vector) -> Iterator[Note]:
    structure = data.structure.take(rows)
    direction = drift_direction(structure.order, residuals, data.x[rows], structure.setting_ids)
    if not direction:
        return
    # Errors can trend by chance, so run order must also improve a plain fit of the results to the factors.
    _, ranks = np.unique(structure.order, return_inverse=True)
    if adds_to_factors(ranks[:, None] / len(rows), data.x[rows], data.space.categorical, data.y[response][rows]):
        way = "upward" if direction > 0 else "downward"
        yield Note(
            f"{quote(response)} drifts {way} with run order, beyond what the factors explain. Look for wear, warm-up "
            "or a change of material.",
            code="drift",
            severity="check",
            response=response,
            direction=way,
        )
