"""Testing each column that the study does not use against what its model misses.

A column that explains the errors is a factor, a lot or a time that was missed, whatever its name and language.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from setpoint._numerics.arrays import Indices, Matrix, Vector
from setpoint._numerics.terms.rough import RoughFit, additive_terms, adds_to_factors, indicators
from setpoint._numerics.validation.folds import identify
from setpoint._numerics.validation.scores import means_by
from setpoint._support.names import percent, quote
from setpoint.data.dataset import Dataset
from setpoint.data.roles.bookkeeping import order_column
from setpoint.data.roles.guessing import OTHER_RESULT, infer_roles
from setpoint.errors import TableError

_SIGNIFICANCE = 0.005
"""The chance of a false alarm for one response, shared among the columns."""

_LEAST_SHARE = 0.2
"""A column that explains less of the errors' variance than this would hardly change the answer."""

_FEWEST_ROWS = 6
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
        self._named: set[str] = set()
        self._columns = [column for name in _possible_causes(data) if (column := _as_numbers(data, name))]

    def warnings(self, response: str, rows: Indices, errors: Vector) -> Iterator[str]:
        """Name the columns that explain the errors that the response's model makes in these rows, each only once."""
        stride = 1 + len(rows) // _MOST_ROWS
        rows, errors = rows[::stride], errors[::stride]
        found = []
        for column in self._columns:
            share, p = self._test(column, response, rows, errors)
            if column.name not in self._named and p < _SIGNIFICANCE / len(self._columns):
                found.append((share, column.name))
        for share, name in sorted(found, reverse=True)[:_MOST_NAMED]:
            self._named.add(name)
            yield (
                f"{quote(name)} is not used, yet it explains {percent(share)} of what the model of {quote(response)} "
                "misses. If you set it, name it as a factor. If it marks lots or days, use --block. If it is a "
                "condition that you cannot set, use --noise. If it is another result, leave it out with --ignore."
            )

    def _test(self, column: _Unused, response: str, rows: Indices, errors: Vector) -> tuple[float, float]:
        """Return the share of the errors that the column explains, and its p-value.

        Repeats of a setting share the model's error there, so those with one value of the column count once. A model
        of few runs absorbs part of a missed effect, so the column is also tested in a plain fit beside the factors.
        """
        data = self._data
        filled = ~np.isnan(column.values[rows])
        rows, errors = rows[filled], errors[filled]
        if len(rows) < _FEWEST_ROWS:
            return 0.0, 1.0
        cells = identify(np.column_stack([data.settings[rows], column.values[rows]]))
        first = rows[np.unique(cells, return_index=True)[1]]
        errors, y = means_by(cells, errors), means_by(cells, data.y[response][rows])
        unexplained = RoughFit.of(np.ones((len(errors), 1)), errors)
        share, p = 0.0, 1.0
        for terms in _readings(column.values[first], is_category=column.is_category):
            fit = RoughFit.of(terms, errors)
            if not fit.degrees or fit.variance >= (1 - _LEAST_SHARE) * unexplained.variance:
                continue
            if not adds_to_factors(terms, data.x[first], data.space.categorical, y):
                continue
            factors = additive_terms(data.x[first], data.space.categorical)
            beside_factors = RoughFit.of(np.hstack([factors, terms]), y).p_against(RoughFit.of(factors, y))
            share = max(share, 1 - fit.variance / unexplained.variance)
            p = min(p, fit.p_against(unexplained), beside_factors)
        return share, p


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
    names = [name for name, reason in binding.unused.items() if reason not in (*settled, OTHER_RESULT)]
    if "not named" in binding.unused.values():
        responses = [column for name, column in binding.columns.items() if name in data.y]
        roles = infer_roles(table, responses, [])
        names = [name for name in names if name not in roles.doubtful and roles.ignored.get(name) != "prediction"]
    run_order = order_column(table)
    return [name for name in names if name != run_order]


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
