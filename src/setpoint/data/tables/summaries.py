"""Rows that are not runs: statistics of the other rows, and footnotes.

A summary is known by its numbers, so its label may be in any language. Numbers alone do not suffice, though: a centre
point is the mean of a design's settings, and the last corner is their maximum. So the row must also stand apart.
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
    LARGEST_PLAN,
    ORDER_STATISTICS,
    Figure,
    GridNumbers,
    decimals_of,
    spreads,
    totals,
)
from setpoint.messages import Note

_TOTAL = re.compile(
    r"\s*(?:(?:grand|overall|sub)[ -]?)?(?:totals?|sum|summe|gesamt|mean|average|avg|mittelwert|moyenne|promedio"
    r"|合计|总计|合計|平均值?)(?: values?| of .*| ?[(±].*)?[.: ]*",
    re.IGNORECASE,
)
"""The label of a total. One that was typed in, or that leaves a run out, is given away by nothing else."""

_LAST_ROWS = 30
"""How far above the end of the table its summaries may start."""

_MOST_SUBTOTALS = 200
"""With more labelled rows than this, none is tested for being a subtotal."""

_MOST_ODD_ROWS = 3
"""How many rows at either end are looked at for a word in place of a run's number."""

_FEWEST_RUNS = 3
"""Nothing is taken for a summary of fewer runs than this."""


class _Tail(NamedTuple):
    """The summaries and footnotes that end a table, and those of them that could pass for runs."""

    rows: Mask
    doubtful: Mask


def without_summaries(body: Grid) -> Grid:
    """Return the body without its summary rows and footnotes, and with a note or a warning on them."""
    finder = _SummaryFinder(body)
    skipped = finder.labelled_totals()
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
    """Return whether most numbers of a block beside the runs are statistics of their columns, and not by chance."""
    block_numbers = GridNumbers(block)
    values: list[float] = []
    for row in range(len(block)):
        values += [figure.value for figure in block_numbers.figures(row)]
    is_labelled_list = all(block.words_in(row)[0] for row in range(len(block)) if block.values_in(row).any())

    numbers = GridNumbers(body)
    runs = np.ones(len(body), dtype=bool)
    explained: set[float] = set()
    is_telling = False
    for column in np.flatnonzero(body.numeric).tolist():
        matches = {value for value in values if _is_any_statistic(numbers, Figure(column, value), runs)}
        explained |= matches
        has_unlikely_match = any(not numbers.could_match_by_chance([Figure(column, value)], runs) for value in matches)
        explains_whole_list = is_labelled_list and len(values) > 1 and len(matches) == len(values)
        if has_unlikely_match or explains_whole_list:
            is_telling = True
    return is_telling and 2 * sum(value in explained for value in values) >= len(values)


def _is_any_statistic(numbers: GridNumbers, figure: Figure, runs: Mask) -> bool:
    return any(numbers.are(statistic, [figure], runs) for statistic in (totals, spreads, *ORDER_STATISTICS))


class _SummaryFinder:
    """The tests that tell a summary from a run, in the body of one table.

    In its methods, `skipped` marks the rows that are already known to be no runs, and `runs` those that a row is
    compared with.
    """

    def __init__(self, body: Grid) -> None:
        self.body = body
        self.numbers = GridNumbers(body)

    def labelled_totals(self) -> Mask:
        """Find rows anywhere that start with `Total` or `Average`, unless that is a level of a category."""
        body = self.body
        first_cells = body.cells[:, 0].tolist()
        labels = {cell for cell in set(first_cells) if isinstance(cell, str) and _TOTAL.fullmatch(cell)}
        is_marked = np.array([cell in labels for cell in first_cells], dtype=bool)
        if not labels or body.numeric[0]:
            return is_marked
        # Among other words it is a level, unless each such row lacks a cell that all the other rows have.
        always_filled = body.filled[~is_marked].all(axis=0)
        is_complete = body.filled[is_marked][:, always_filled].all(axis=1)
        if is_complete.any() or is_marked.all():
            return np.zeros(len(body), dtype=bool)
        return is_marked

    def subtotals(self, skipped: Mask) -> Mask:
        """Find labelled rows anywhere that total the group of runs above them, or all the runs."""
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
            figures = self.numbers.figures(row)
            is_subtotal[row] = any(
                self.numbers.are(totals, figures, rows) and self.numbers.are_telling(figures, rows)
                for rows in (group, runs)
            )
            group_start = row + 1
        return is_subtotal

    def _possible_subtotals(self) -> Mask | None:
        """Return the rows with a word where runs start with a number, or else those with a label and a gap."""
        body = self.body
        first_rows = range(min(len(body), _FEWEST_RUNS))
        runs_start_with_numbers = 2 * sum(body.values_in(row)[0] for row in first_rows) > len(first_rows)
        if not runs_start_with_numbers:
            is_complete = body.filled[:, body.filled[0]].all(axis=1)
            return body.filled[:, 0] & ~is_complete
        readings = self.numbers.column(0).readings
        if not readings.numeric.any():  # they are dates
            return None
        return readings.unreadable

    def tail(self, skipped: Mask) -> _Tail:
        """Find the summaries and footnotes that end the table."""
        size = len(self.body)
        in_tail = np.zeros(size, dtype=bool)
        doubtful = np.zeros(size, dtype=bool)
        end = size
        while end > 1 and (skipped[end - 1] or self._is_footnote(end - 1) or self._is_named_total(end - 1)):
            end -= 1
        in_tail[end:] = True

        for first in range(max(end - _LAST_ROWS, _FEWEST_RUNS), end):
            runs = ~skipped
            runs[first:] = False
            if not (skipped[first] or self._is_summary(first, runs)):
                continue
            no_runs = [row for row in range(first, end) if skipped[row] or not self._could_be_run(row, runs)]
            is_last_block = all(row in no_runs or self._is_labelled(row, runs) for row in range(first, end))
            if is_last_block:
                in_tail[no_runs] = True
                if in_tail.sum() == 1:
                    doubtful[first] = not skipped[first] and not self._stands_apart(first, runs)
                break
        return _Tail(in_tail, doubtful)

    def odd_row_warnings(self, skipped: Mask) -> Iterator[Note]:
        """Warn of rows before or after the numbered runs that have a word instead, as nominal values or limits do."""
        body = self.body
        kept = np.flatnonzero(~skipped)
        ends = np.union1d(kept[:_MOST_ODD_ROWS], kept[-_MOST_ODD_ROWS:]).tolist()
        odd = [row for row in ends if body.words_in(row)[0] and not re.search(r"\d", body.texts(row)[0])]
        runs = np.setdiff1d(kept, odd)
        if not odd or len(runs) < max(_FEWEST_RUNS, 2 * len(odd)):
            return
        if not self.numbers.column(0).readings.numeric[runs].all():
            return
        for row in odd:
            # A row with one number has no setting, and is dealt with once the columns have their roles.
            if body.values_in(row).sum() > 1:
                rest = (
                    f" starts with {quote(body.texts(row)[0])}, unlike the others, and is taken for a run. "
                    "If it is none, delete it."
                )
                yield note_on_rows(body.rows[[row]], rest, code="odd-row", severity="check")

    # How a row looks

    def _is_footnote(self, row: int) -> bool:
        body = self.body
        if body.filled[row].sum() != 1 or len(body.columns) == 1 or not body.words_in(row).any():
            return False
        text = "".join(body.texts(row))
        is_prose = " " in text or not text[0].isalnum()
        return bool(is_prose or body.follows_gap(row) or body.numeric[body.first_filled(row)])

    def _is_named_total(self, row: int) -> bool:
        column = self.body.first_filled(row)
        label = self.body.cells[row, column]
        return bool(_TOTAL.fullmatch(text_of(label))) and label not in self.body.cells[:row, column].tolist()

    def _label_column(self, row: int) -> int:
        """Return where a label would be: in the first cell, unless a word stands among numbers further right."""
        among_numbers = self.body.words_in(row) & self.body.numeric
        if among_numbers.any():
            return int(np.argmax(among_numbers))
        return self.body.first_filled(row)

    def _is_labelled(self, row: int, runs: Mask) -> bool:
        """Return whether the row has a label that neither is a level nor continues the names of the runs."""
        column = self._label_column(row)
        if not self.body.words_in(row)[column]:
            return False
        label = text_of(self.body.cells[row, column])
        above = self.body.cells[runs, column][-LARGEST_PLAN:]
        return _name_pattern(label) not in {_name_pattern(text_of(cell)) for cell in above}

    def _stands_apart(self, row: int, runs: Mask) -> bool:
        """Return whether the row lacks the first cell of every run, or has a word where runs have none."""
        body = self.body
        if not body.filled[row, 0] and body.filled[runs, 0].all():
            return True
        if not self._is_labelled(row, runs):
            return False
        has_word = self.numbers.column(self._label_column(row)).readings.unreadable
        return body.follows_gap(row) or not has_word[runs].any()

    def _has_word_for_result(self, row: int, runs: Mask) -> bool:
        """Return whether the row's word follows numbers, and so is more likely a result such as "broke"."""
        column = self._label_column(row)
        if column == self.body.first_filled(row):
            return False
        is_run_number = (np.diff(self.numbers.values(column, runs)) == 1).all()
        return not is_run_number

    # What a row is

    def _is_summary(self, row: int, runs: Mask) -> bool:
        numbers = self.numbers
        is_labelled = self._is_labelled(row, runs)
        stands_apart = self._stands_apart(row, runs)
        if not is_labelled and not stands_apart:
            return len(self.body) <= LARGEST_PLAN and self._is_bare_summary(row, runs)
        figures = numbers.figures(row)
        if not numbers.are_telling(figures, runs) or self._has_word_for_result(row, runs):
            return False
        if not stands_apart and numbers.could_match_by_chance(figures, runs):
            return False
        if numbers.are(totals, figures, runs) or numbers.are(spreads, figures, runs):
            return True
        if not is_labelled:
            return False
        is_order_statistic = any(numbers.are(statistic, figures, runs) for statistic in ORDER_STATISTICS)
        return is_order_statistic or numbers.are_sums_by_level(figures, runs)

    def _is_bare_summary(self, row: int, runs: Mask) -> bool:
        """Judge a row that looks like a run: it must total every column, with numbers that no run has."""
        words = self.body.words_in(row)
        if self.body.filled[runs][:, words].any():
            return False
        figures = self.numbers.figures(row)
        if len(figures) < 2 or not self.numbers.are(totals, figures, runs):
            return False
        if words.any():  # a label in a column of its own, so only the result has to be more than a coincidence
            return not self.numbers.could_match_by_chance(figures[-1:], runs)
        for figure in figures:
            values = self.numbers.values(figure.column, runs)
            is_finer = decimals_of(figure.value) > max(map(decimals_of, values.tolist())) + 1
            is_far_larger = figure.value > values.max() + np.ptp(values)
            if is_finer or is_far_larger:
                return True
        return False

    def _could_be_run(self, row: int, runs: Mask) -> bool:
        """Judge a row from the first summary on: it is complete, of the runs' size, and no statistic of them."""
        body = self.body
        if self._is_summary(row, runs) or self._is_footnote(row):
            return False
        if not self._is_labelled(row, runs) and body.filled[row, 0]:
            return True
        figures = self.numbers.figures(row)
        always_filled = body.filled[runs].all(axis=0)
        if not figures or not body.filled[row, always_filled].all():
            return False
        outside = 0
        for figure in figures:
            values = self.numbers.values(figure.column, runs)
            if len(values) and not values.min() <= figure.value <= values.max():
                outside += 1
        return outside <= len(figures) / 2


def _name_pattern(label: str) -> str:
    """Return what the names `S9` and `S10` have in common."""
    return re.sub(r"\d+", "0", label.casefold())
