"""Rows that are not runs: statistics of the other rows, and footnotes.

A summary is known by its numbers, so its label may be in any language. Numbers alone do not suffice, though: a centre
point is the mean of a design's settings, and the last corner is their maximum. So the row must also stand apart.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np

from setpoint._numerics.arrays import Mask, Vector
from setpoint._support.names import plain, quote
from setpoint.data.tables.cells import text_of
from setpoint.data.tables.column import Column
from setpoint.data.tables.conventions import Convention
from setpoint.data.tables.grid import Grid, rows_named

# A total that was typed in, or that leaves a run out, does not match the rows. Only its label gives it away.
_TOTAL = re.compile(
    r"\s*(?:(?:grand|overall|sub)[ -]?)?(?:totals?|sum|summe|gesamt|mean|average|avg|mittelwert|moyenne|promedio"
    r"|合计|总计|合計|平均值?)(?: values?| of .*| ?[(±].*)?[.: ]*",
    re.IGNORECASE,
)
_LAST_ROWS = 30
_MOST_SUBTOTALS = 200
_MOST_ODD_ROWS = 3
_FEWEST_RUNS = 3
_MOST_LEVELS = 10
_LARGEST_PLAN = 500

Statistic = Callable[[Vector], list[float]]


def _totals(values: Vector) -> list[float]:
    return [values.mean(), values.sum(), len(values)]


def _spreads(values: Vector) -> list[float]:
    deviation = values.std(ddof=1)
    standard_error = deviation / np.sqrt(len(values))
    return [deviation, deviation**2, values.std(), values.var(), standard_error, float(np.ptp(values))]


_RANKS: tuple[Statistic, ...] = (
    lambda values: [values.min()],
    lambda values: [values.max()],
    lambda values: [float(np.median(values))],
)


def without_summaries(body: Grid) -> Grid:
    """Return the body without its summary rows and footnotes, and with a note or a warning on them."""
    rows = _Rows(body)
    skip = rows.labelled_totals()
    skip |= rows.subtotals(skip)
    tail, doubtful = rows.tail(skip)
    skip |= tail
    kept = body.keep_rows(~skip)
    for odd in rows.odd_runs(skip):
        kept = kept.warning(odd)
    if doubtful.any():
        kept = kept.warning(
            f"{rows_named(body.rows[doubtful])} left out as a summary, since every number there is a statistic of "
            "the rows above. If it is a run, move it up among the others."
        )
    if (certain := skip & ~doubtful).any():
        kept = kept.noting(f"{rows_named(body.rows[certain])} skipped as totals, statistics or footnotes.")
    return kept


def is_summary_of(block: Grid, body: Grid) -> bool:
    """Return whether most numbers of a block beside the runs are statistics of their columns, and not by chance."""
    rows, beside = _Rows(body), _Rows(block)
    figures = [figure for row in range(len(block)) for figure in beside.figures(row)]
    runs = np.ones(len(body), dtype=bool)
    is_list = all(block.words_in(row)[0] for row in range(len(block)) if block.values_in(row).any())
    matched: set[int] = set()
    is_telling = False
    for column in np.flatnonzero(body.numeric).tolist():
        matches = {
            index: _Figure(column, figure.value)
            for index, figure in enumerate(figures)
            if any(rows.are(kind, [_Figure(column, figure.value)], runs) for kind in (_totals, _spreads, *_RANKS))
        }
        matched |= set(matches)
        is_telling |= any(not rows.could_match_by_chance([figure], runs) for figure in matches.values())
        is_telling |= is_list and len({figure.value for figure in matches.values()}) == len(figures) > 1
    return is_telling and 2 * len(matched) >= len(figures)


@dataclass(frozen=True)
class _Figure:
    """One number of a row that may be a summary."""

    column: int
    value: float

    def is_among(self, candidates: list[float]) -> bool:
        """Return whether it is one of these, rounded to its own digits. Rounding that blurs too much is no match."""
        size = abs(self.value)
        slack = max(min(0.5001 * 10.0 ** -_decimals(self.value), 0.1 * size), 1e-9 * size, 1e-12)
        return any(abs(self.value - candidate) <= slack for candidate in candidates)


class _Rows:
    """The body of a table, with its columns parsed only when a row gives cause."""

    def __init__(self, body: Grid) -> None:
        self.body = body
        self.column = cache(self._parse)
        first_rows = range(min(len(body), _FEWEST_RUNS))
        self.leads_with_numbers = 2 * sum(body.values_in(row)[0] for row in first_rows) > len(first_rows)

    def _parse(self, index: int) -> Column:
        return Column("", self.body.cells[:, index], None, Convention(self.body.delimiter))

    def labelled_totals(self) -> Mask:
        """Find rows anywhere that start with `Total` or `Average`, unless that is a level of a category."""
        body = self.body
        first = body.cells[:, 0].tolist()
        words = {cell for cell in set(first) if isinstance(cell, str) and _TOTAL.fullmatch(cell)}
        marked = np.array([cell in words for cell in first], dtype=bool)
        if not words or body.numeric[0]:
            return marked
        always = body.filled[~marked].all(axis=0)
        have_gaps = (~body.filled[marked][:, always].all(axis=1)).all()
        return marked & have_gaps & ~marked.all()

    def subtotals(self, skip: Mask) -> Mask:
        """Find labelled rows anywhere that total the group of runs above them, or all the runs."""
        body = self.body
        found = np.zeros(len(body), dtype=bool)
        if self.leads_with_numbers:
            readings = self.column(0).readings
            if not readings.numeric.any():
                return found
            suspects = ~readings.numeric & ~readings.missing
        else:
            suspects = body.filled[:, 0] & ~body.filled[:, body.filled[0]].all(axis=1)
        if suspects.sum() > _MOST_SUBTOTALS:
            return found
        runs = ~suspects & ~skip
        start = 0
        for row in np.flatnonzero(suspects | skip).tolist():
            group = runs.copy()
            group[:start] = False
            group[row:] = False
            start = row + 1
            figures = self.figures(row)
            found[row] = any(
                self.are(_totals, figures, rows) and self._are_telling(figures, rows) for rows in (group, runs)
            )
        return found

    def tail(self, skip: Mask) -> tuple[Mask, Mask]:
        """Find the summaries and footnotes that end the table, and those of them that could pass for runs."""
        body = self.body
        found = np.zeros(len(body), dtype=bool)
        doubtful = found.copy()
        end = len(body)
        while end > 1 and (skip[end - 1] or self._is_footnote(end - 1) or self._is_named_total(end - 1)):
            end -= 1
        found[end:] = True
        for first in range(max(end - _LAST_ROWS, _FEWEST_RUNS), end):
            runs = ~skip
            runs[first:] = False
            if not (skip[first] or self._is_summary(first, runs)):
                continue
            rest = [row for row in range(first, end) if skip[row] or not self._could_be_run(row, runs)]
            is_last_block = all(row in rest or self._is_labelled(row, runs) for row in range(first, end))
            if is_last_block:
                found[rest] = True
                if found.sum() == 1:
                    doubtful[first] = not skip[first] and not self._stands_apart(first, runs)
                break
        return found, doubtful

    def odd_runs(self, skip: Mask) -> Iterator[str]:
        """Warn of rows before or after the numbered runs that have a word instead, as nominal values or limits do."""
        body = self.body
        kept = np.flatnonzero(~skip)
        ends = np.union1d(kept[:_MOST_ODD_ROWS], kept[-_MOST_ODD_ROWS:]).tolist()
        odd = [row for row in ends if body.words_in(row)[0] and not re.search(r"\d", body.texts(row)[0])]
        runs = np.setdiff1d(kept, odd)
        if not odd or len(runs) < max(_FEWEST_RUNS, 2 * len(odd)) or not self.column(0).readings.numeric[runs].all():
            return
        for row in odd:
            # A row with one number has no setting, and is dealt with once the columns have their roles.
            if body.values_in(row).sum() > 1:
                yield (
                    f"Row {body.rows[row]} starts with {quote(body.texts(row)[0])}, unlike the others, and is taken "
                    "for a run. If it is none, delete it."
                )

    def _is_footnote(self, row: int) -> bool:
        body = self.body
        if body.filled[row].sum() != 1 or len(body.columns) == 1 or not body.words_in(row).any():
            return False
        text = "".join(body.texts(row))
        is_prose = " " in text or not text[0].isalnum()
        return bool(is_prose or self._follows_gap(row) or body.numeric[body.filled[row]].all())

    def _is_named_total(self, row: int) -> bool:
        column = int(np.argmax(self.body.filled[row]))
        label = self.body.cells[row, column]
        return bool(_TOTAL.fullmatch(text_of(label))) and label not in self.body.cells[:row, column].tolist()

    def _follows_gap(self, row: int) -> bool:
        return bool(self.body.rows[row] > self.body.rows[row - 1] + 1)

    def _label_column(self, row: int) -> int:
        """Return where a label would be: in the first cell, unless a word stands among numbers further right."""
        among_numbers = self.body.words_in(row) & self.body.numeric
        return int(np.argmax(among_numbers if among_numbers.any() else self.body.filled[row]))

    def _is_labelled(self, row: int, runs: Mask) -> bool:
        """Return whether the row has a label that neither is a level nor continues the names of the runs."""
        column = self._label_column(row)
        if not self.body.words_in(row)[column]:
            return False
        label = text_of(self.body.cells[row, column])
        above = self.body.cells[runs, column][-_LARGEST_PLAN:]
        return _shape(label) not in {_shape(text_of(cell)) for cell in above}

    def _stands_apart(self, row: int, runs: Mask) -> bool:
        """Return whether the row lacks the first cell of every run, or has a word where runs have none."""
        body = self.body
        if not body.filled[row, 0] and body.filled[runs, 0].all():
            return True
        if not self._is_labelled(row, runs):
            return False
        above = self.column(self._label_column(row)).readings
        return self._follows_gap(row) or bool((above.numeric | above.missing)[runs].all())

    def _is_summary(self, row: int, runs: Mask) -> bool:
        is_labelled = self._is_labelled(row, runs)
        if not is_labelled and not self._stands_apart(row, runs):
            return len(self.body) <= _LARGEST_PLAN and self._is_bare_summary(row, runs)
        figures = self.figures(row)
        # A word that follows numbers is more likely a run's result, such as "broke", than a label.
        if not self._are_telling(figures, runs) or self._has_word_for_result(row, runs):
            return False
        if not self._stands_apart(row, runs) and self.could_match_by_chance(figures, runs):
            return False
        if self.are(_totals, figures, runs) or self.are(_spreads, figures, runs):
            return True
        if is_labelled and any(self.are(rank, figures, runs) for rank in _RANKS):
            return True
        return is_labelled and self._are_sums_by_level(figures, runs)

    def could_match_by_chance(self, figures: list[_Figure], runs: Mask) -> bool:
        """Return whether the numbers are few, and each is short or repeats that of a run."""
        if len(figures) >= 3:
            return False
        for figure in figures:
            digits = plain(abs(figure.value)).replace(".", "").strip("0")
            if len(digits) >= 3 and figure.value not in self._values(figure.column, runs):
                return False
        return True

    def _has_word_for_result(self, row: int, runs: Mask) -> bool:
        column = self._label_column(row)
        if column == np.argmax(self.body.filled[row]):
            return False
        is_run_number = (np.diff(self._values(column, runs)) == 1).all()
        return not is_run_number

    def _is_bare_summary(self, row: int, runs: Mask) -> bool:
        """Judge a row that looks like a run: it must total every column, with numbers that no run has."""
        words = self.body.words_in(row)
        if self.body.filled[runs][:, words].any():
            return False
        figures = self.figures(row)
        if len(figures) < 2 or not self.are(_totals, figures, runs):
            return False
        if words.any():  # a label in a column of its own, so only the result has to be more than a coincidence
            return not self.could_match_by_chance(figures[-1:], runs)
        for figure in figures:
            values = self._values(figure.column, runs)
            is_finer = _decimals(figure.value) > max(map(_decimals, values.tolist())) + 1
            if is_finer or figure.value > values.max() + np.ptp(values):
                return True
        return False

    def _could_be_run(self, row: int, runs: Mask) -> bool:
        """Judge a row from the first summary on: it is complete, of the runs' size, and no statistic of them."""
        if self._is_summary(row, runs) or self._is_footnote(row):
            return False
        if not self._is_labelled(row, runs) and self.body.filled[row, 0]:
            return True
        figures = self.figures(row)
        if not figures or not self.body.filled[row, self.body.filled[runs].all(axis=0)].all():
            return False
        outside = 0
        for figure in figures:
            values = self._values(figure.column, runs)
            if len(values) and not values.min() <= figure.value <= values.max():
                outside += 1
        return outside <= len(figures) / 2

    def figures(self, row: int) -> list[_Figure]:
        columns = np.flatnonzero(self.body.values_in(row)).tolist()
        figures = [_Figure(column, float(self.column(column).values[row])) for column in columns]
        return [figure for figure in figures if not np.isnan(figure.value)]

    def _values(self, column: int, runs: Mask) -> Vector:
        values = self.column(column).values[runs]
        return values[~np.isnan(values)]

    def are(self, statistic: Statistic, figures: list[_Figure], runs: Mask) -> bool:
        for figure in figures:
            values = self._values(figure.column, runs)
            with np.errstate(all="ignore"):
                if len(values) < 2 or not figure.is_among(statistic(values)):
                    return False
        return bool(figures)

    def _are_telling(self, figures: list[_Figure], runs: Mask) -> bool:
        """Return whether a match would be evidence. Settings alone, as of a run that is still to be made, are none."""
        for figure in figures:
            values = self._values(figure.column, runs)
            if figure.value not in values or len(np.unique(values)) > max(3, len(values) / 2):
                return True
        return False

    def _are_sums_by_level(self, figures: list[_Figure], runs: Mask) -> bool:
        """Recognise a range analysis, which puts under each factor a response's sum or mean at one of its levels."""
        if len(figures) < 2 or runs.sum() > _LARGEST_PLAN:
            return False
        for response in range(len(self.body.columns)):
            results = self.column(response).values[runs]
            if all(figure.is_among(list(self._by_level(figure.column, results, runs))) for figure in figures):
                return True
        return False

    def _by_level(self, factor: int, results: Vector, runs: Mask) -> Iterator[float]:
        codes = self.column(factor).distinct[0][runs]
        levels = np.unique(codes)
        if len(levels) <= min(_MOST_LEVELS, len(codes) / 2):
            for level in levels:
                yield results[codes == level].sum()
                yield results[codes == level].mean()


def _shape(label: str) -> str:
    """Return what the names `S9` and `S10` have in common."""
    return re.sub(r"\d+", "0", label.casefold())


def _decimals(value: float) -> int:
    return len(np.format_float_positional(float(plain(value))).partition(".")[2])
