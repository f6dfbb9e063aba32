"""Settings that are typed once, with the cells below left blank or marked as dittos until they change.

A *stretch* is a typed cell and the blank cells below it. Blanks may also be missing values, so they count as "as above"
only where they follow a pattern.
"""

import re
from collections.abc import Sequence

import numpy as np

from setpoint._numerics.arrays import Indices, Mask
from setpoint.data.tables.editing import blank_cells
from setpoint.data.tables.table import Table

_FEWEST_BLANKS = 3
"""Fewer blank cells than this are taken to be missing."""

_FOLLOWED_BY_BLANK = 0.8
"""The least share of the typed cells that have a blank below them. Cells that are missing by chance have fewer."""

_NESTED_BLANKS = 0.25
"""The least share of blank cells in a column that changes within the stretches of another."""

_MOST_LEVELS = 12
"""A column with more different values than this is no setting that was typed only when it changed."""

_ARROWS = frozenset("↓↑←→↗↘↙↖↔↕")
"""Arrows, of which one alone may be a ditto mark."""

_DITTO_MARK = re.compile(r"""[-–— ]*(?:["“”„〃″»↓↑]|''|,,)[-–— ]*|(?:ditto|dito|dto|idem|同上)\.?""", re.IGNORECASE)
"""A sign or a word for "as above", perhaps between dashes."""


def ditto_sources(table: Table, columns: Sequence[str]) -> dict[str, Indices]:
    """Find the columns whose blank cells or ditto marks mean "as above".

    Returns:
        For each such column, the row from which each of its rows takes its value.
    """
    blank = {column: blank_cells(table, column) for column in columns}
    as_above: dict[str, Mask] = {}

    # Blanks count if another column has the same ones, if they are evenly spaced, or if no typed value repeats the
    # last.
    stretched = [column for column in columns if _has_stretches(blank[column])]
    for column in stretched:
        is_shared = any(np.array_equal(blank[column], blank[other]) for other in stretched if other != column)
        if is_shared or _is_regular(blank[column]) or _is_typed_on_change(table, column, blank[column]):
            as_above[column] = blank[column]

    # They also count in a column that changes within the stretches of such a column.
    for column in columns:
        if column not in as_above and any(
            _is_nested(table, column, blank[column], outer) for outer in as_above.values()
        ):
            as_above[column] = blank[column]

    # Ditto marks need no pattern.
    for column in columns:
        marked = _ditto_marks(table, column)
        if marked.any() and not marked[0]:
            as_above[column] = marked | as_above.get(column, False)
    return {column: _last_typed_rows(rows) for column, rows in as_above.items()}


def _last_typed_rows(as_above: Mask) -> Indices:
    """Return, for each row, the nearest row at or above it that has a value of its own."""
    own_rows = np.arange(len(as_above))
    return np.maximum.accumulate(np.where(as_above, 0, own_rows))


def _ditto_marks(table: Table, column: str) -> Mask:
    """Find cells such as `"` or `ditto`. Arrows that point several ways are the levels of a direction."""
    if table.kind(column) == "number" and not table.faults(column):
        return np.zeros(len(table), dtype=bool)
    labels = table.labels(column).tolist()
    marks = {label for label in set(labels) if label and _DITTO_MARK.fullmatch(label)}
    if len(_ARROWS.intersection(labels)) > 1:
        marks -= _ARROWS
    return np.array([label in marks for label in labels], dtype=bool)


def _is_nested(table: Table, column: str, blank: Mask, outer: Mask) -> bool:
    """Return whether the column is typed wherever another is, and in between only when its value changes.

    `blank` marks the blank cells of this column, and `outer` those of the other, which are known to mean "as above".
    """
    if blank.sum() < _FEWEST_BLANKS or (blank & ~outer).any():
        return False
    typed, _ = _typed_rows(blank)
    labels = table.labels(column)[typed]
    is_retyped = (labels[1:] == labels[:-1]) & outer[typed[1:]]
    return blank.mean() >= _NESTED_BLANKS and len(set(labels)) <= _MOST_LEVELS and not is_retyped.any()


def _typed_rows(blank: Mask) -> tuple[Indices, Indices]:
    """Return the row at which each stretch starts, and its length. The rows after the last blank are left out."""
    end = np.flatnonzero(blank)[-1] + 1
    typed = np.flatnonzero(~blank[:end])
    return typed, np.diff(typed, append=end)


def _has_stretches(blank: Mask) -> bool:
    """Return whether the column starts with a value, and most values are followed by blank cells."""
    if blank.sum() < _FEWEST_BLANKS or blank[0]:
        return False
    _, lengths = _typed_rows(blank)
    return bool(np.mean(lengths > 1) >= _FOLLOWED_BY_BLANK)


def _is_regular(blank: Mask) -> bool:
    """Return whether every stretch has the same length."""
    _, lengths = _typed_rows(blank)
    return len(lengths) > 1 and bool(np.ptp(lengths) == 0)


def _is_typed_on_change(table: Table, column: str, blank: Mask) -> bool:
    """Return whether the column has few levels, and each typed value differs from the one typed before it."""
    typed, _ = _typed_rows(blank)
    labels = table.labels(column)[typed]
    return len(set(labels)) <= _MOST_LEVELS and bool((labels[1:] != labels[:-1]).all())
