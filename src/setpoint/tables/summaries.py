"""Rows that are not runs: totals, averages and footnotes."""

import re

import numpy as np

from setpoint.arrays import Mask
from setpoint.tables.cells import text_of
from setpoint.tables.grid import Grid, rows_named
from setpoint.tables.numerals import read_numerals

_TOTAL = re.compile(
    r"\s*(?:(?:grand|overall|sub)[ -]?)?(?:totals?|sum|summe|gesamt|mean|average|avg|mittelwert|moyenne|promedio"
    r"|合计|总计|合計|平均值?)(?: values?| of .*| ?[(±].*)?[.: ]*",
    re.IGNORECASE,
)
_STATISTIC = re.compile(
    r"(?:min(?:imum)?|max(?:imum)?|median|range|count|variance|s\.?d|std?\.? ?(?:dev)?|standard deviation|cv)[.: ]*",
    re.IGNORECASE,
)
_LAST_ROWS = 20


def without_summaries(body: Grid) -> Grid:
    """The body without its summary rows and footnotes, and with a note on them."""
    skip = _subtotals(body)
    for row in range(len(body) - 1, max(len(body) - _LAST_ROWS, 0), -1):
        if not (skip[row] or _is_footnote(body, row) or _is_summary(body, row) or _is_bare_total(body, row)):
            break
        skip[row] = True
    if not skip.any():
        return body
    return body.keep_rows(~skip).noting(f"{rows_named(body.rows[skip])} skipped as totals, statistics or footnotes.")


def _subtotals(body: Grid) -> Mask:
    """Rows anywhere that start with `Total` or `Average`, unless that is a level of a category."""
    first = body.cells[:, 0].tolist()
    words = {cell for cell in set(first) if isinstance(cell, str) and _TOTAL.fullmatch(cell)}
    marked = np.array([cell in words for cell in first], dtype=bool)
    if not words or body.numeric[0]:
        return marked
    always = body.filled[~marked].all(axis=0)
    return marked & (~body.filled[marked][:, always].all(axis=1)).all() & ~marked.all()


def _is_footnote(body: Grid, row: int) -> bool:
    if body.filled[row].sum() != 1 or len(body.columns) == 1 or not body.words_in(row).any():
        return False
    text = "".join(body.texts(row))
    is_prose = " " in text or not text[0].isalnum()
    return bool(is_prose or body.rows[row] > body.rows[row - 1] + 1 or body.numeric[body.filled[row]].all())


def _names_summary(label: str) -> bool:
    return bool(_TOTAL.fullmatch(label) or _STATISTIC.fullmatch(label))


def _is_summary(body: Grid, row: int) -> bool:
    column = int(np.argmax(body.filled[row]))
    label = text_of(body.cells[row, column])
    if not _names_summary(label):
        return False
    if body.numeric[column]:
        return True
    is_apart = body.filled[0, :column].any() or body.rows[row] > body.rows[row - 1] + 1
    is_apart = is_apart or any(_TOTAL.fullmatch(text_of(cell)) for cell in body.cells[max(row - 5, 0) : row, column])
    above = body.cells[:row, column].tolist()
    is_new = body.cells[row, column] not in above
    return bool(is_new and (is_apart or _TOTAL.fullmatch(label) or len(set(above)) == row > 4))


def _is_bare_total(body: Grid, row: int) -> bool:
    """A last row without a label whose every number is the sum, or the mean, of the column above."""
    if row < 3 or body.filled[row, 0] or not body.filled[:row, 0].all() or body.words_in(row).any():
        return False
    for column in np.flatnonzero(body.filled[row]):
        readings = read_numerals(body.cells[: row + 1, column])
        values = readings.comma if readings.marks == {","} else readings.point
        total, known = np.nansum(values[:-1]), max(int((~np.isnan(values[:-1])).sum()), 1)
        if not np.isclose(values[-1], [total, total / known], rtol=1e-4).any():
            return False
    return True
