"""What a newer table loses of the finished runs in the table that it replaces.

Runs are paired by their cells, so the order of rows and columns and the format of the file do not matter. Filling an
empty or unreadable cell loses nothing.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from setpoint._support.names import count, join, label_key, match, plain, quote
from setpoint.data.roles.bookkeeping import order_column, statuses
from setpoint.data.tables.table import Table
from setpoint.errors import SetpointError
from setpoint.web.entry import header_of
from setpoint.web.form import find_column

Cell = float | str | None
Row = tuple[Cell, ...]

_DIGITS = 12
"""The significant digits that a number keeps through any spreadsheet program."""

_MOST_NAMED = 3
"""The most changed cells that a sentence names."""

_MOST_PATTERNS = 50
"""The most patterns of empty cells for which rows are paired. Each takes a pass over the table."""

_MOST_CORRECTED = 1000
"""With more unpaired runs than this, no search is made for runs in which one factor's value was corrected."""


class _Column(NamedTuple):
    """One column's cells in both tables."""

    name: str
    before: list[Cell]
    after: list[Cell]


def losses(old: Table, new: Table, factors: Sequence[str], responses: Sequence[str]) -> list[str]:
    """Say which finished runs of `old` are missing from `new`, or are different there.

    Args:
        old: The table that was replaced.
        new: The table that took its place.
        factors: The names of the study's factors.
        responses: The names of its measured responses.

    Returns:
        A sentence for each kind of loss, and none if every finished run is kept.
    """
    measured = list(filter(None, (find_column(old, name) for name in responses)))
    if not measured:
        return []
    failed = _Column("status", _failures(old), _failures(new))
    outcomes = [failed.before, *(_cells(old, column) for column in measured)]
    finished = [row for row, cells in enumerate(zip(*outcomes, strict=True)) if any(c is not None for c in cells)]
    if not finished:
        return []

    factor_columns, about_factors = _shared_columns(old, new, factors)
    result_columns, about_responses = _shared_columns(old, new, responses)
    result_columns.append(failed)
    pairing = _Pairing(finished, len(new))
    # First pair the runs that are unchanged, and then those with the same setting and other results.
    pairing.pair_by([*factor_columns, *result_columns])
    numbering = _run_numbers(old, new)
    changed = pairing.pair_by([*numbering, *factor_columns]) if numbering or factor_columns else {}
    # Last, pair the runs that differ only in one factor's value.
    if len(pairing.unpaired) <= _MOST_CORRECTED:
        for corrected in factor_columns:
            others = [column for column in factor_columns if column is not corrected]
            changed |= pairing.pair_by([*numbering, *others, *result_columns])

    sentences = about_factors + about_responses
    if pairing.unpaired:
        rows = old.rows_text(np.array(sorted(pairing.unpaired)))
        sentences.append(f"It lacks {len(pairing.unpaired):,} of the {count(len(finished), 'finished run')}: {rows}.")
    return sentences + _changed_cells(old, changed, [*factor_columns, *result_columns])


class _Pairing:
    """The old table's rows that have no partner yet, and the new table's rows that are still free."""

    def __init__(self, old_rows: Iterable[int], new_size: int) -> None:
        self.unpaired = set(old_rows)
        self._free = set(range(new_size))

    def pair_by(self, columns: Sequence[_Column]) -> dict[int, int]:
        """Pair rows that agree in these columns, and return the new row for each old one that was paired.

        Exact matches go first. After that, a cell that is empty in the old row may hold anything in the new one.
        """
        by_pattern = defaultdict(list)
        for row in sorted(self.unpaired):
            by_pattern[tuple(column.before[row] is not None for column in columns)].append(row)
        pairs = self._pair_equal(sorted(self.unpaired), columns)
        for pattern in sorted(by_pattern, key=sum, reverse=True)[:_MOST_PATTERNS]:
            rows = [row for row in by_pattern[pattern] if row in self.unpaired]
            pairs |= self._pair_equal(rows, [column for column, filled in zip(columns, pattern, strict=True) if filled])
        return pairs

    def _pair_equal(self, rows: list[int], columns: Sequence[_Column]) -> dict[int, int]:
        if not rows:
            return {}
        candidates: dict[Row, list[int]] = defaultdict(list)
        for row in sorted(self._free, reverse=True):
            candidates[tuple(column.after[row] for column in columns)].append(row)
        pairs = {}
        for row in rows:
            equal = candidates.get(tuple(column.before[row] for column in columns))
            if equal:
                pairs[row] = equal.pop()
        self.unpaired.difference_update(pairs)
        self._free.difference_update(pairs.values())
        return pairs


def _shared_columns(old: Table, new: Table, names: Sequence[str]) -> tuple[list[_Column], list[str]]:
    """Return the columns whose cells can be compared, and a sentence on each of the old table's others."""
    shared = []
    sentences = []
    for name in names:
        before, after = find_column(old, name), find_column(new, name)
        if before is None:
            continue
        if after is None:
            sentences.append(f"It has no column {quote(before)}.")
        elif match(header_of(old, before), [header_of(new, after)]) is None:
            sentences.append(f"{quote(header_of(old, before))} has become {quote(header_of(new, after))}.")
        else:
            shared.append(_Column(before, _cells(old, before), _cells(new, after)))
    return shared, sentences


def _run_numbers(old: Table, new: Table) -> list[_Column]:
    before, after = order_column(old), order_column(new)
    return [_Column(before, _cells(old, before), _cells(new, after))] if before and after else []


def _cells(table: Table, column: str) -> list[Cell]:
    """Return numbers, labels in a column of text, and None for what is empty or cannot be read."""
    numbers = table.readable_numbers(column).tolist()
    cells: list[Cell] = [None if np.isnan(value) else float(f"{value:.{_DIGITS}g}") for value in numbers]
    if table.kind(column) == "number":
        for rows, _ in table.faults(column):
            for row in rows.tolist():
                cells[row] = None
        return cells
    labels = table.labels(column)
    return [label_key(label) if cell is None and label else cell for cell, label in zip(cells, labels, strict=True)]


def _failures(table: Table) -> list[Cell]:
    with suppress(SetpointError):
        return ["failed" if status == "failed" else None for status in statuses(table)]
    return [None] * len(table)


def _changed_cells(old: Table, pairs: dict[int, int], columns: Sequence[_Column]) -> list[str]:
    """Return a sentence on the cells of paired rows that were emptied, and one on those that were altered."""
    emptied = []
    altered = []
    for row, partner in sorted(pairs.items()):
        for column in columns:
            before, after = column.before[row], column.after[partner]
            if before is None or before == after:
                continue
            cell = f"{quote(column.name)} in row {old.row_number(row)}"
            if after is None:
                emptied.append(f"{cell} (it was {plain(before)})")
            else:
                altered.append(f"{cell} from {plain(before)} to {plain(after)}")
    leads = {"It has no value for": emptied, "It changes": altered}
    return [f"{lead} {_first_few(cells)}." for lead, cells in leads.items() if cells]


def _first_few(cells: list[str]) -> str:
    if len(cells) <= _MOST_NAMED:
        return join(cells)
    return join([*cells[:_MOST_NAMED], count(len(cells) - _MOST_NAMED, "further cell")])
