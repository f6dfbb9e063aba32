"""What an engineer should know about the runs, in plain sentences."""

from collections.abc import Iterator

import numpy as np

from setpoint._numerics.arrays import Indices, Vector
from setpoint._numerics.terms.region import locked_pairs
from setpoint._numerics.terms.rough import adds_to_factors
from setpoint._numerics.validation.scores import drift
from setpoint._support.names import count, join, listing, plain, quote, rounded
from setpoint.data.dataset import Dataset

_MOST_NAMED = 5


def data_notes(data: Dataset) -> Iterator[str]:
    yield from data.notes
    if (fused := data.space.materials) and fused.grades.unused:
        yield f"Not used from {fused.grades.source}, since they are not properties: {listing(fused.grades.unused)}."
    if data.times is not None:
        yield (
            "These runs are a dated production log, so they are validated forward in time. A log shows association "
            "only: something unrecorded may have changed along with the settings. Confirm with a trial."
        )
    gaps = zip(data.space.names, np.isnan(data.x).sum(axis=0), strict=True)
    if where := join(f"{quote(name)} ({count(int(size), 'run')})" for name, size in gaps if size):
        yield f"Empty cells in {where} are filled in by the models, which also learn from their being empty."
    for j in range(len(data.space.axes)):
        yield from _factor_notes(data, j)
    for a, b in locked_pairs(data.x, data.space.where("set", "given"), data.space.categorical):
        if {a, b} != set(data.space.parts):
            yield (
                f"{listing([data.space.names[a], data.space.names[b]])} always move together, so their effects cannot "
                "be told apart. The recommendation keeps them together."
            )
    if data.space.without_current and any(axis.current is not None for axis in data.space.axes):
        yield f"Today's setting is not compared: add current = ... to {listing(data.space.without_current)}."
    if mixture := data.space.mixture:
        off = np.abs(data.x[:, data.space.parts].sum(axis=1) / mixture.total - 1) > 0.02
        if off.any():
            where = data.table.rows_text(np.flatnonzero(off))
            yield f"The mixture does not add up to {plain(mixture.total)} in {where}."
    for name, values in data.y.items():
        if empty := int(np.isnan(values).sum()):
            yield f"{quote(name)} is empty in {count(empty, 'run')}; its model uses the other {len(values) - empty:,}."
        if np.nanmin(values) == np.nanmax(values):
            yield f"{quote(name)} is constant, {plain(float(np.nanmin(values)))} in every run: nothing to learn."


def _factor_notes(data: Dataset, j: int) -> Iterator[str]:
    axis, values = data.space.axes[j], data.x[:, j]
    low, high = float(np.nanmin(values)), float(np.nanmax(values))
    if low == high:
        yield f"{quote(axis.name)} is constant, {plain(axis.show(low))} in every run, so its effect is unknown."
    if axis.labels and (untested := [axis.show(level) for level in axis.levels if level not in values]):
        yield f"No run has {quote(axis.name)} at {listing(untested, 'or')}, so predictions there extrapolate."
    if axis.role == "given" and not axis.labels and not low <= axis.levels[0] <= high:
        yield (
            f"{quote(axis.name)} is given as {plain(axis.levels[0])}, outside the tested range of "
            f"{plain(axis.show(low))} to {plain(axis.show(high))}, so every prediction extrapolates."
        )


def response_notes(data: Dataset, name: str, rows: Indices, predicted: Vector, outliers: Indices) -> Iterator[str]:
    """`predicted` holds the held-out predictions of the runs in `rows`."""
    column, y = data.binding.columns.get(name, name), data.y[name]
    for row in outliers[:_MOST_NAMED]:
        value = f"this unit's mean, {rounded(float(y[row]))}," if data.binding.unit else plain(float(y[row]))
        expected = f", where about {rounded(float(predicted[rows == row][0]))} was expected" if row in rows else ""
        yield (
            f"{data.table.where(int(row), data.binding.columns.get(name))}: {value} in {quote(column)} is an "
            f"outlier{expected}. The model sets it aside. Check it."
        )
    if len(outliers) > _MOST_NAMED:
        yield f"{quote(column)} has further outliers, set aside too, in {data.table.rows_text(outliers[_MOST_NAMED:])}."
    usual = ~np.isin(rows, outliers)
    rows, residuals = rows[usual], (y[rows] - predicted)[usual]
    direction = drift(data.order[rows], residuals, data.x[rows], data.settings[rows])
    ranks = np.unique(data.order[rows], return_inverse=True)[1][:, None] / len(rows)
    if direction and adds_to_factors(ranks, data.x[rows], data.space.categorical, y[rows]):
        yield (
            f"{quote(name)} drifts {'upward' if direction > 0 else 'downward'} with run order, beyond what the factors "
            "explain. Look for wear, warm-up or a change of material."
        )
