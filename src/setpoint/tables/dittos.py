"""Settings that are typed once, with the cells below left blank until they change."""

from collections.abc import Sequence

import numpy as np

from setpoint.arrays import Indices, Mask
from setpoint.tables.editing import blanks
from setpoint.tables.table import Table

_FEWEST_BLANKS = 3
_FOLLOWED_BY_BLANK = 0.8
"""The least share of the typed cells that have a blank below them. Cells that are missing by chance have fewer."""

_MOST_LEVELS = 12


def ditto_sources(table: Table, columns: Sequence[str]) -> dict[str, Indices]:
    """Find the columns whose blank cells mean "as above".

    Returns:
        For each such column, the row from which each of its rows takes its value.
    """
    stretched = {column: blank for column in columns if _has_stretches(blank := blanks(table, column))}
    sources = {}
    for column, blank in stretched.items():
        is_shared = any(np.array_equal(blank, other) for name, other in stretched.items() if name != column)
        if is_shared or _is_regular(blank) or _is_typed_on_change(table, column, blank):
            sources[column] = np.maximum.accumulate(np.where(blank, 0, np.arange(len(blank))))
    return sources


def _typed_rows(blank: Mask) -> tuple[Indices, Indices]:
    """Return the typed rows and the length of each one's stretch. Rows added in full below the last blank are not."""
    end = np.flatnonzero(blank)[-1] + 1
    typed = np.flatnonzero(~blank[:end])
    return typed, np.diff(typed, append=end)


def _has_stretches(blank: Mask) -> bool:
    if blank.sum() < _FEWEST_BLANKS or blank[0]:
        return False
    return bool(np.mean(_typed_rows(blank)[1] > 1) >= _FOLLOWED_BY_BLANK)


def _is_regular(blank: Mask) -> bool:
    lengths = _typed_rows(blank)[1]
    return len(lengths) > 1 and bool(np.ptp(lengths) == 0)


def _is_typed_on_change(table: Table, column: str, blank: Mask) -> bool:
    labels = table.labels(column)[_typed_rows(blank)[0]]
    return len(set(labels)) <= _MOST_LEVELS and bool((labels[1:] != labels[:-1]).all())
