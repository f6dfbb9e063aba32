"""Finding the rows of a table that are not runs: summaries, which hold statistics of the runs, and footnotes.

A summary is recognised by its numbers, so its *caption*, such as `Mean`, may be in any language. Numbers alone do not
suffice, though: a centre point is the mean of a design's settings, and the last corner is their maximum. So the row
must also look different from the runs, as it does with a caption or without a run number.

The *body* of a table is the grid below its header. `grid` says which cells are *values* and which are *words*.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from setpoint._numerics.arrays import Mask
from setpoint._support.names import quote
from setpoint.data.tables.cells import text_of
from setpoint.data.tables.grid import Grid, note_on_rows
from setpoint.data.tables.summary_statistics import (
    MOST_PLANNED_RUNS,
    ORDER_STATISTICS,
    GridNumbers,
    NumericCell,
    decimals_of,
    spreads,
    totals,
)
from setpoint.messages import Note

_TOTAL_CAPTION = re.compile(
    r"\s*(?:(?:grand|overall|sub)[ -]?)?(?:totals?|sum|summe|gesamt|mean|average|avg|mittelwert|moyenne|promedio"
    r"|合计|总计|合計|平均值?)(?: values?| of .*| ?[(±].*)?[.: ]*",
    re.IGNORECASE,
)
"""The caption of a total or a mean. Hand-typed totals may not match the data, so only this identifies them."""

_LAST_ROWS = 30
"""How far above the end of the table its summaries may start."""

_MOST_SUBTOTALS = 200
"""If more rows than this look like subtotals, none of them is tested."""

_MOST_ODD_ROWS = 3
"""How many rows at either end are looked at for a word in place of a run's number."""

_FEWEST_RUNS = 3
"""Nothing is taken for a summary of fewer runs than this."""

_CAPTION_LOOK_BACK = 500
"""How many of the runs above a row are searched for a word like its caption."""


class _Tail(NamedTuple):
    """The summaries and footnotes that end a table.

    Attributes:
        rows: For each row of the body, whether it is one of them.
        doubtful: For each row, whether it is taken for a summary although it looks much like a run.
    """

    rows: Mask
    doubtful: Mask


def without_summaries(body: Grid) -> Grid:
    """Return the body without its summary rows and footnotes, and with a note or a warning on them."""
    finder = _SummaryFinder(body)
    skipped = finder.captioned_totals()
    skipped |= finder.subtotals(skipped)
    tail = finder.tail(skipped)
    skipped |= tail.rows

    kept = body.keep_rows(~skipped)
    for warning in finder.odd_row_warnings(skipped):
        kept = kept.with_remark(warning)
    if tail.doubtful.any():
        rest = (
            " left out as a summary, since every number there is a statistic of the rows above. "
            "If it is a run, move it up among the others."
        )
        kept = kept.with_remark(note_on_rows(body.rows[tail.doubtful], rest, code="doubtful-summary", severity="check"))
    certain = skipped & ~tail.doubtful
    if certain.any():
        rest = " skipped as totals, statistics or footnotes."
        kept = kept.with_remark(note_on_rows(body.rows[certain], rest, code="summary-rows"))
    return kept


def is_summary_of(block: Grid, body: Grid) -> bool:
    """Return whether a block of cells beside the runs holds statistics of them.

    At least half of its numbers must be statistics of some column of the body. To rule out chance, one of those must
    have many digits, or else the block must be a captioned list that one column explains completely.
    """
    block_numbers = GridNumbers(block)
    values: list[float] = []
    for row in range(len(block)):
        values += [cell.value for cell in block_numbers.cells_in_row(row)]
    is_captioned_list = all(block.has_word(row)[0] for row in range(len(block)) if block.has_value(row).any())

    numbers = GridNumbers(body)
    runs = np.ones(len(body), dtype=bool)
    explained: set[float] = set()
    is_beyond_chance = False
    for column in np.flatnonzero(body.is_numeric_column).tolist():
        matches = {value for value in values if _is_any_statistic(numbers, NumericCell(column, value), runs)}
        explained |= matches
        has_unlikely_match = any(
            not numbers.could_match_by_chance([NumericCell(column, value)], runs) for value in matches
        )
        explains_whole_list = is_captioned_list and len(values) > 1 and len(matches) == len(values)
        if has_unlikely_match or explains_whole_list:
            is_beyond_chance = True
    return is_beyond_chance and 2 * sum(value in explained for value in values) >= len(values)


def _is_any_statistic(numbers: GridNumbers, cell: NumericCell, runs: Mask) -> bool:
    return any(numbers.match_statistic(statistic, [cell], runs) for statistic in (totals, spreads, *ORDER_STATISTICS))


class _SummaryFinder:
    """The tests that tell a summary from a run, in the body of one table.

    Two masks of rows recur in its methods. `skipped` marks the rows that are already known not to be runs. `runs` marks
    the runs that the row in question is compared with.
    """

    def __init__(self, body: Grid) -> None:
        self.body = body
        self.numbers = GridNumbers(body)

    def captioned_totals(self) -> Mask:
        """Find rows anywhere that start with `Total` or `Average`, unless that is a level of a category."""
        body = self.body
        first_cells = body.cells[:, 0].tolist()
        captions = {cell for cell in set(first_cells) if isinstance(cell, str) and _TOTAL_CAPTION.fullmatch(cell)}
        is_marked = np.array([cell in captions for cell in first_cells], dtype=bool)
        if not captions or body.is_numeric_column[0]:
            return is_marked
        # In a column of words, `Average` may be a level of a category. It is a caption only if each row that has it
        # lacks a cell that all the other rows have.
        always_filled = body.filled[~is_marked].all(axis=0)
        is_complete = body.filled[is_marked][:, always_filled].all(axis=1)
        if is_complete.any() or is_marked.all():
            return np.zeros(len(body), dtype=bool)
        return is_marked

    def subtotals(self, skipped: Mask) -> Mask:
        """Find captioned rows anywhere that total the group of runs above them, or all the runs."""
        is_subtotal = np.zeros(len(self.body), dtype=bool)
        suspects = self._possible_subtotals()
        if suspects is None or suspects.sum() > _MOST_SUBTOTALS:
            return is_subtotal
        runs = ~suspects & ~skipped
        group_start = 0
        for row in np.flatnonzero(~runs).tolist():
            group = runs.copy()
            group[:group_start] = False
            group[row:] = False
            cells = self.numbers.cells_in_row(row)
            is_subtotal[row] = any(
                self.numbers.match_statistic(totals, cells, rows) and self.numbers.could_be_evidence(cells, rows)
                for rows in (group, runs)
            )
            group_start = row + 1
        return is_subtotal

    def _possible_subtotals(self) -> Mask | None:
        """Return a mask of the rows that look like subtotals, or None if the runs start with dates.

        If the runs start with a number, these are the rows that start with a word. Otherwise they are the rows whose
        first cell is filled, but which lack a cell that the first row has.
        """
        body = self.body
        first_rows = range(min(len(body), _FEWEST_RUNS))
        runs_start_with_numbers = 2 * sum(body.has_value(row)[0] for row in first_rows) > len(first_rows)
        if not runs_start_with_numbers:
            is_complete = body.filled[:, body.filled[0]].all(axis=1)
            return body.filled[:, 0] & ~is_complete
        readings = self.numbers.column(0).readings
        if not readings.numeric.any():  # the first column holds dates
            return None
        return readings.is_other_text

    def tail(self, skipped: Mask) -> _Tail:
        """Find the summaries and footnotes that end the table."""
        size = len(self.body)
        in_tail = np.zeros(size, dtype=bool)
        doubtful = np.zeros(size, dtype=bool)

        # From the bottom up, take the rows that need no arithmetic to be recognised.
        end = size
        while end > 1 and (skipped[end - 1] or self._is_footnote(end - 1) or self._is_captioned_total(end - 1)):
            end -= 1
        in_tail[end:] = True

        # Above them, look for the first summary after which no ordinary run follows.
        for first in range(max(end - _LAST_ROWS, _FEWEST_RUNS), end):
            runs = ~skipped
            runs[first:] = False
            if not (skipped[first] or self._is_summary(first, runs)):
                continue
            block = range(first, end)
            summary_rows = [row for row in block if skipped[row] or not self._could_be_run(row, runs)]
            # A captioned run, such as `Confirmation`, may stand among the summaries, and is kept.
            is_last_block = all(row in summary_rows or self._has_caption(row, runs) for row in block)
            if is_last_block:
                in_tail[summary_rows] = True
                is_only_row_of_tail = in_tail.sum() == 1
                if is_only_row_of_tail:
                    doubtful[first] = not skipped[first] and not self._stands_apart(first, runs)
                break
        return _Tail(in_tail, doubtful)

    def odd_row_warnings(self, skipped: Mask) -> Iterator[Note]:
        """Warn of each first or last row that starts with a word, such as `Nominal`, where runs have a number."""
        body = self.body
        kept = np.flatnonzero(~skipped)
        ends = np.union1d(kept[:_MOST_ODD_ROWS], kept[-_MOST_ODD_ROWS:]).tolist()
        odd = [row for row in ends if body.has_word(row)[0] and not re.search(r"\d", body.texts(row)[0])]
        runs = np.setdiff1d(kept, odd)
        if not odd or len(runs) < max(_FEWEST_RUNS, 2 * len(odd)):
            return
        are_runs_numbered = self.numbers.column(0).readings.numeric[runs].all()
        if not are_runs_numbered:
            return
        for row in odd:
            # A row with one number has no setting, and is dealt with once the columns have their roles.
            if body.has_value(row).sum() > 1:
                rest = (
                    f" starts with {quote(body.texts(row)[0])}, unlike the others, and is taken for a run. "
                    "If it is none, delete it."
                )
                yield note_on_rows(body.rows[[row]], rest, code="odd-row", severity="check")

    # How a row looks

    def _is_footnote(self, row: int) -> bool:
        """Return whether the row is one cell of text that is prose, follows a gap or is in a column of numbers."""
        body = self.body
        if body.filled[row].sum() != 1 or len(body.columns) == 1 or not body.has_word(row).any():
            return False
        text = "".join(body.texts(row))
        is_prose = " " in text or not text[0].isalnum()
        return bool(is_prose or body.follows_gap(row) or body.is_numeric_column[body.first_filled(row)])

    def _is_captioned_total(self, row: int) -> bool:
        """Return whether the row starts with a caption such as `Total`, which no row above has in that column."""
        column = self.body.first_filled(row)
        caption = self.body.cells[row, column]
        return (
            bool(_TOTAL_CAPTION.fullmatch(text_of(caption))) and caption not in self.body.cells[:row, column].tolist()
        )

    def _caption_column(self, row: int) -> int:
        """Return the column for the row's caption: that of its first word among numbers, or else its first cell."""
        among_numbers = self.body.has_word(row) & self.body.is_numeric_column
        if among_numbers.any():
            return int(np.argmax(among_numbers))
        return self.body.first_filled(row)

    def _has_caption(self, row: int, runs: Mask) -> bool:
        """Return whether the row has a word unlike those above it, and so neither a level nor a name like `S10`."""
        column = self._caption_column(row)
        if not self.body.has_word(row)[column]:
            return False
        caption = text_of(self.body.cells[row, column])
        above = self.body.cells[runs, column][-_CAPTION_LOOK_BACK:]
        return _name_pattern(caption) not in {_name_pattern(text_of(cell)) for cell in above}

    def _stands_apart(self, row: int, runs: Mask) -> bool:
        """Return whether the row clearly looks different from the runs.

        It does if it lacks the first cell that every run has. It also does if it has a caption, and either follows an
        empty row or has that caption in a column where no run has a word.
        """
        body = self.body
        if not body.filled[row, 0] and body.filled[runs, 0].all():
            return True
        if not self._has_caption(row, runs):
            return False
        is_word = self.numbers.column(self._caption_column(row)).readings.is_other_text
        return body.follows_gap(row) or not is_word[runs].any()

    def _has_word_for_result(self, row: int, runs: Mask) -> bool:
        """Return whether the row's word is likely a result, such as "broke", and not a caption.

        That is so if the word is not in the row's first cell, and its column does not number the runs.
        """
        column = self._caption_column(row)
        if column == self.body.first_filled(row):
            return False
        is_run_number = (np.diff(self.numbers.values(column, runs)) == 1).all()
        return not is_run_number

    # What a row is

    def _is_summary(self, row: int, runs: Mask) -> bool:
        """Return whether the row holds statistics of the runs. A row that looks like a run needs more proof."""
        numbers = self.numbers
        has_caption = self._has_caption(row, runs)
        stands_apart = self._stands_apart(row, runs)
        if not has_caption and not stands_apart:
            return len(self.body) <= MOST_PLANNED_RUNS and self._is_bare_summary(row, runs)
        cells = numbers.cells_in_row(row)
        if not numbers.could_be_evidence(cells, runs) or self._has_word_for_result(row, runs):
            return False
        if not stands_apart and numbers.could_match_by_chance(cells, runs):
            return False
        if numbers.match_statistic(totals, cells, runs) or numbers.match_statistic(spreads, cells, runs):
            return True
        # The numbers of a real run can be minima, maxima or medians, so these count only beside a caption.
        if not has_caption:
            return False
        is_order_statistic = any(numbers.match_statistic(statistic, cells, runs) for statistic in ORDER_STATISTICS)
        return is_order_statistic or numbers.are_sums_by_level(cells, runs)

    def _is_bare_summary(self, row: int, runs: Mask) -> bool:
        """Return whether a row that looks like a run is a summary all the same.

        Each of its numbers must be the mean, sum or count of its column. Unless it has a word in a column of its own,
        one of them must also be a number that no run could have, because it has far more decimals or is far larger.
        """
        is_word = self.body.has_word(row)
        if self.body.filled[runs][:, is_word].any():  # its words are in columns that runs use, so they are levels
            return False
        cells = self.numbers.cells_in_row(row)
        if len(cells) < 2 or not self.numbers.match_statistic(totals, cells, runs):
            return False
        if is_word.any():
            # The word is a caption in a column of its own. So it is enough that the last number, which is a result,
            # does not match by chance.
            return not self.numbers.could_match_by_chance(cells[-1:], runs)
        for cell in cells:
            values = self.numbers.values(cell.column, runs)
            is_finer = decimals_of(cell.value) > max(map(decimals_of, values.tolist())) + 1
            is_far_larger = cell.value > values.max() + np.ptp(values)
            if is_finer or is_far_larger:
                return True
        return False

    def _could_be_run(self, row: int, runs: Mask) -> bool:
        """Return whether a row at or below the first summary could still be a run.

        A row that starts as runs do could be one. Any other must have every cell that the runs all have, and at least
        half of its numbers must lie within the runs' ranges.
        """
        body = self.body
        if self._is_summary(row, runs) or self._is_footnote(row):
            return False
        if not self._has_caption(row, runs) and body.filled[row, 0]:
            return True
        cells = self.numbers.cells_in_row(row)
        always_filled = body.filled[runs].all(axis=0)
        if not cells or not body.filled[row, always_filled].all():
            return False
        outside = 0
        for cell in cells:
            values = self.numbers.values(cell.column, runs)
            if len(values) and not values.min() <= cell.value <= values.max():
                outside += 1
        return outside <= len(cells) / 2


def _name_pattern(caption: str) -> str:
    """Return the text with each number replaced by 0, so that `S9` and `S10` have the same pattern."""
    return re.sub(r"\d+", "0", caption.casefold())
