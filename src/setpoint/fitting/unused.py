"""Testing each column that the study does not use against what its model misses.

A column that explains the errors is a factor, a lot or a time that was missed, whatever its name and language.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from setpoint.arrays import Indices, Matrix, Vector
from setpoint.errors import TableError
from setpoint.fitting.dataset import Dataset
from setpoint.names import percent, quote
from setpoint.tables import infer_roles, order_column
from setpoint.terms import RoughFit, additive_terms, indicators
from setpoint.validation import identify, means_by

_SIGNIFICANCE = 0.005
"""The chance of a false alarm for one response, shared among the columns."""

_LEAST_SHARE = 0.2
"""A column that explains less of the errors' variance than this would hardly change the answer."""

_MOST_LEVELS = 30
_MOST_ROWS = 5000
_MOST_NAMED = 3


@dataclass(frozen=True)
class _Unused:
    name: str
    values: Vector
    is_category: bool


class UnusedColumns:
    """The unused columns of a dataset that might have caused a result, as opposed to being results themselves."""

    def __init__(self, data: Dataset) -> None:
        self._data = data
        self._columns = [column for name in _possible_causes(data) if (column := _as_numbers(data, name))]

    def warnings(self, response: str, rows: Indices, errors: Vector) -> Iterator[str]:
        """Name the columns that explain the errors that the response's model makes in these rows."""
        stride = 1 + len(rows) // _MOST_ROWS
        rows, errors = rows[::stride], errors[::stride]
        found = []
        for column in self._columns:
            share, p = self._test(column, rows, errors)
            if share >= _LEAST_SHARE and p < _SIGNIFICANCE / len(self._columns):
                found.append((share, column.name))
        for share, name in sorted(found, reverse=True)[:_MOST_NAMED]:
            yield (
                f"{quote(name)} is not used, yet it explains {percent(share)} of what the model of {quote(response)} "
                "misses. If you set it, name it as a factor. If it marks lots or days, use --block. If it is a "
                "condition that you cannot set, use --noise. If it is another result, leave it out with --ignore."
            )

    def _test(self, column: _Unused, rows: Indices, errors: Vector) -> tuple[float, float]:
        """Return the share of the errors that the column explains, and its p-value.

        Repeats of a setting share the model's error there, so those with one value of the column count once.
        """
        filled = ~np.isnan(column.values[rows])
        rows, errors = rows[filled], errors[filled]
        if len(rows) < 6:
            return 0.0, 1.0
        cells = identify(np.column_stack([self._data.settings[rows], column.values[rows]]))
        first = np.unique(cells, return_index=True)[1]
        means, values = means_by(cells, errors), column.values[rows][first]
        without = RoughFit.of(np.ones((len(means), 1)), means)
        best = 0.0, 1.0
        for terms in _readings(values, is_category=column.is_category):
            fit = RoughFit.of(terms, means)
            if (p := fit.p_against(without)) < best[1]:
                best = 1 - (fit.sum_of_squares / fit.degrees) / (without.sum_of_squares / without.degrees), p
        return best


def _readings(values: Vector, *, is_category: bool) -> Iterator[Matrix]:
    """Yield the column as labels if it has few values, and as a curve if it is a number."""
    if len(np.unique(values)) <= min(_MOST_LEVELS, len(values) / 2):
        yield indicators(values)
    if not is_category:
        yield additive_terms(values[:, None], np.zeros(1, dtype=bool))


def _possible_causes(data: Dataset) -> list[str]:
    """Leave out what the user ruled out, what has a test of its own, and what looks like a measured outcome."""
    table, binding = data.table, data.binding
    settled = ("ignored", "group", "unit", "time", "computed by its formula", "prediction", "about the signals")
    names = [name for name, reason in binding.unused.items() if reason not in settled]
    if "not named" in binding.unused.values():
        responses = [column for name, column in binding.columns.items() if name in data.y]
        roles = infer_roles(table, responses, [])
        names = [name for name in names if name not in roles.doubtful and roles.ignored.get(name) != "prediction"]
    is_in_order = order_column(table)
    return [name for name in names if name != is_in_order]


def _as_numbers(data: Dataset, name: str) -> _Unused | None:
    table = data.table
    if table.kind(name) == "number":
        return _Unused(name, table.readable_numbers(name), is_category=False)
    if table.kind(name) == "date":
        if data.times is not None:
            return None
        try:
            return _Unused(name, table.times(name), is_category=False)
        except TableError:
            pass  # dates that cannot be put in order still tell the days apart
    codes = pd.factorize(table.labels(name))[0]
    return _Unused(name, np.where(codes < 0, np.nan, codes), is_category=True) if codes.max() > 0 else None
