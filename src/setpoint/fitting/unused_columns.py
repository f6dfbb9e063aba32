"""Testing each column that the study does not use against the errors of the study's models.

A column that explains the errors is probably a factor, a lot or a time that the study overlooked. This test finds it
from the numbers, whatever its name or language.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from setpoint._numerics.arrays import Indices, Matrix, Vector
from setpoint._numerics.terms.rough_fit import RoughFit, additive_terms, adds_to_factors, indicators
from setpoint._numerics.validation.folds import number_distinct_rows
from setpoint._numerics.validation.scores import means_by
from setpoint._support.names import percent, quote
from setpoint.data.checks.review import IGNORE
from setpoint.data.checks.rough_inputs import label_codes
from setpoint.data.dataset import Dataset
from setpoint.data.roles.bookkeeping import order_column
from setpoint.data.roles.guessing import OTHER_RESULT, infer_roles
from setpoint.errors import TableError
from setpoint.messages import Message, Note, Option, Phrase

_SIGNIFICANCE = 0.005
"""The chance of a false alarm for one response, shared among the columns."""

_LEAST_SHARE = 0.2
"""A column that explains less of the errors' variance than this would hardly change the answer."""

_FEWEST_ROWS = 6
"""A column that is filled in for fewer runs than this is not tested."""

_MOST_LEVELS = 30
"""A column with more different values than this is not read as labels."""

_MOST_ROWS = 5000
"""Of more runs than this, only an even sample is tested."""

_MOST_NAMED = 3
"""At most this many columns are named for one response."""

_REMEDY = Message(
    "If you set it, name it as a factor. If it marks lots or days, use ",
    Option("block"),
    ". If it is a condition that you cannot set, use ",
    Phrase(python="a factor with noise=True", command="--noise", app="“Noise”"),
    ". If it is another result, leave it out with ",
    IGNORE,
    ".",
)
"""The roles that a column which explains the errors might have."""


@dataclass(frozen=True)
class _UnusedColumn:
    name: str
    values: Vector
    is_category: bool


class _Explanation(NamedTuple):
    """The share of the errors' variance that a column explains, and the p-value of that."""

    share: float = 0.0
    p: float = 1.0


class UnusedColumns:
    """The unused columns of a dataset that might have caused a result, as opposed to being results themselves."""

    def __init__(self, data: Dataset) -> None:
        self._data = data
        self._already_named: set[str] = set()
        columns = [_as_numbers(data, name) for name in _possible_causes(data)]
        self._columns = [column for column in columns if column is not None]

    def warnings(self, response: str, rows: Indices, errors: Vector) -> Iterator[Note]:
        """Name the columns that explain the errors that the response's model makes in these rows, each only once."""
        stride = 1 + len(rows) // _MOST_ROWS
        explaining = []
        for column in self._columns:
            if column.name in self._already_named:
                continue
            share, p = self._test(column, response, rows[::stride], errors[::stride])
            if p < _SIGNIFICANCE / len(self._columns):
                explaining.append((share, column.name))
        for share, name in sorted(explaining, reverse=True)[:_MOST_NAMED]:
            self._already_named.add(name)
            yield Note(
                f"{quote(name)} is not used, yet it explains {percent(share)} of what the model of {quote(response)} "
                "misses. ",
                _REMEDY,
                code="unused-column-explains-errors",
                severity="check",
                column=name,
                response=response,
                share=float(share),
            )

    def _test(self, column: _UnusedColumn, response: str, rows: Indices, errors: Vector) -> _Explanation:
        """Test whether the column explains the errors.

        Repeats of a setting share the model's error there, so repeats that also share the column's value are averaged
        into one point. A model of few runs absorbs part of a missed effect, so the column is also tested in a plain
        fit of the results, beside the factors. The smallest p-value and the largest share are returned.
        """
        data = self._data
        is_filled = ~np.isnan(column.values[rows])
        rows, errors = rows[is_filled], errors[is_filled]
        if len(rows) < _FEWEST_ROWS:
            return _Explanation()
        point_ids = number_distinct_rows(np.column_stack([data.structure.setting_ids[rows], column.values[rows]]))
        _, first_rows = np.unique(point_ids, return_index=True)
        x = data.x[rows[first_rows]]
        values = column.values[rows[first_rows]]
        y = means_by(point_ids, data.y[response][rows])
        errors = means_by(point_ids, errors)

        constant_fit = RoughFit.of(np.ones((len(errors), 1)), errors)
        best = _Explanation()
        for terms in _ways_to_model(values, is_category=column.is_category):
            fit = RoughFit.of(terms, errors)
            if not fit.degrees or fit.variance >= (1 - _LEAST_SHARE) * constant_fit.variance:
                continue  # too few runs to test these terms, or they explain too little
            if not adds_to_factors(terms, x, data.space.categorical, y):
                continue  # it only follows the model's own bias, which the factors can explain
            factors = additive_terms(x, data.space.categorical)
            p_beside_factors = RoughFit.of(np.hstack([factors, terms]), y).p_against(RoughFit.of(factors, y))
            best = _Explanation(
                share=max(best.share, 1 - fit.variance / constant_fit.variance),
                p=min(best.p, fit.p_against(constant_fit), p_beside_factors),
            )
        return best


def _ways_to_model(values: Vector, *, is_category: bool) -> Iterator[Matrix]:
    """Yield the column's terms as labels if it has few values, and as a curve if it is a number."""
    if len(np.unique(values)) <= min(_MOST_LEVELS, len(values) / 2):
        yield indicators(values)
    if not is_category:
        yield additive_terms(values[:, None], np.zeros(1, dtype=bool))


def _possible_causes(data: Dataset) -> list[str]:
    """Return the unused columns that are worth testing.

    Left out are those that the user ignored or that have another role, the run order, which has a test for drift of its
    own, and any that look like a measured outcome.
    """
    table, binding = data.table, data.binding
    settled_reasons = ("ignored", "group", "unit", "time", "computed by its formula", "prediction", "about the signals")
    names = [name for name, reason in binding.unused.items() if reason not in (*settled_reasons, OTHER_RESULT)]
    if "not named" in binding.unused.values():
        responses = [column for name, column in binding.columns.items() if name in data.y]
        roles = infer_roles(table, responses, [])
        names = [name for name in names if name not in roles.doubtful and roles.ignored.get(name) != "prediction"]
    run_order = order_column(table)
    return [name for name in names if name != run_order]


def _as_numbers(data: Dataset, name: str) -> _UnusedColumn | None:
    """Return the column ready to test, or None if it is the log's own dates or has only one label."""
    table = data.table
    if table.kind(name) == "number":
        return _UnusedColumn(name, table.readable_numbers(name), is_category=False)
    if table.kind(name) == "date":
        if data.structure.times is not None:
            return None
        try:
            return _UnusedColumn(name, table.times(name), is_category=False)
        except TableError:
            pass  # dates that cannot be put in order still tell the days apart
    codes = label_codes(table, name)
    has_several_labels = (codes > 0).any()
    return _UnusedColumn(name, codes, is_category=True) if has_several_labels else None
