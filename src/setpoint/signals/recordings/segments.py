"""Lines between the samples of a text export, such as a header that the recorder repeats for each segment."""

import re
from itertools import compress

import numpy as np
import pandas as pd

from setpoint._numerics.arrays import Mask
from setpoint._support.names import count, name_key, plain, quote, split_unit
from setpoint.signals.recordings.clocks import is_clock
from setpoint.signals.recordings.frames import as_numbers
from setpoint.signals.recordings.layout import CLOCK, NUMBER, TextLayout
from setpoint.signals.recordings.rates import agree, statements_in
from setpoint.signals.recordings.recording import RecordingError

UNITS_LINE = re.compile(r"(y[ _]?)?units?([ _]?label)?:?", re.IGNORECASE)
"""The first cell of a line in the preamble that gives each channel's unit."""

_NOT_A_NUMBER = {"nan", "na", "n/a", "#n/a", "null", "none"}  # how a missing sample is written
_SPLIT_ADVICE = "Save each part as a file of its own"


def lines_between_samples(cells: pd.DataFrame, preamble: list[str], layout: TextLayout) -> tuple[Mask, list[str]]:
    """Return a mask of the rows that hold no samples, and a remark on them.

    Such a row starts like a line of the preamble, has a word for its time, or has words and no number. A row with one
    word in every column, such as `OVER`, stands for samples that were not measured, and stays.

    Raises:
        RecordingError: If a later header gives other columns, units or another rate than the first.
    """
    is_between = np.zeros(len(cells), dtype=bool)
    numeric = [position for position, kind in enumerate(layout.shape) if kind == NUMBER]
    has_word = _has_stray_word(cells, numeric, layout)
    suspects = cells[has_word]
    if suspects.empty:
        return is_between, []
    has_number = np.any([~np.isnan(as_numbers(suspects[position], layout.decimal)) for position in numeric], axis=0)
    texts = suspects.astype(object).fillna("").astype(str).to_numpy().tolist()
    rows = [list(map(str.strip, row)) for row in texts]
    headers = [layout.cells(line) for line in preamble]
    headings = {_heading(header[0]) for header in headers if header} - {""}
    starts_with_times = _starts_with_times(cells, layout)
    lacks_samples = []
    for row, holds_number in zip(rows, has_number, strict=True):
        words = {row[position].lower() for position in numeric}
        is_unmeasured = len(words) == 1 and not words <= {"", *_NOT_A_NUMBER}
        has_heading = _heading(row[0]) in headings or (starts_with_times and row[0][:1].isalpha())
        lacks_samples.append(has_heading or not (holds_number or is_unmeasured))
    is_between[has_word] = lacks_samples
    between = list(compress(rows, lacks_samples))
    if not between:
        return is_between, []
    _check_same_header(between, preamble, layout)
    first = quote(" ".join(between[0]))
    return is_between, [f"it has {count(len(between), 'line')} without samples, left out; the first is {first}"]


def _has_stray_word(cells: pd.DataFrame, numeric: list[int], layout: TextLayout) -> Mask:
    """Mark the rows with a word in a column of numbers, or in a first column that has times or is mostly empty."""
    has_word = np.zeros(len(cells), dtype=bool)
    for position in {0, *numeric}:
        column = cells[position]
        if column.dtype.kind in "iuf":
            continue
        if layout.shape[position] == CLOCK:
            has_word |= ~column.astype(str).str.contains(r"^[\d-]*[ T]?\d+:", na=True).to_numpy()
        elif position in numeric:
            has_word |= column.notna().to_numpy() & np.isnan(as_numbers(column, layout.decimal))
        elif column.notna().mean() < 0.5:
            has_word |= column.notna().to_numpy()
    return has_word


def _starts_with_times(cells: pd.DataFrame, layout: TextLayout) -> bool:
    if layout.shape[0] != NUMBER:
        return layout.shape[0] == CLOCK
    name = layout.names[0] if layout.names else ""
    return is_clock(name, as_numbers(cells[0], layout.decimal))


def _heading(cell: str) -> str:
    """Return a line's first cell without its numbers, so that `Segment 2` is like `Segment 1`."""
    return name_key(re.sub(r"[\d.,:+-]+", "", cell))


def _check_same_header(between: list[list[str]], preamble: list[str], layout: TextLayout) -> None:
    """Refuse a file whose lines between the samples give other columns, units or rates than its preamble."""
    width = len(layout.shape)
    headers = [(layout.cells(line) + [""] * width)[:width] for line in preamble if line.strip()]
    defining_lines = [header for header in headers if UNITS_LINE.fullmatch(header[0])]
    if layout.names:
        names = [split_unit(name)[0] for name in layout.names[:width]]
        for position, header in enumerate(headers):
            if [split_unit(cell)[0] for cell in header] == names:
                defining_lines += headers[position : position + 2]  # with a line of units below it
    for row in between:
        alike = [header for header in defining_lines if header[0] == row[0] or sorted(header) == sorted(row)]
        if alike and row not in headers and all(row[1 : layout.width]):
            raise RecordingError(f"changes its columns or units to {quote(' '.join(row))} part way. {_SPLIT_ADVICE}")
    stated = statements_in("\n".join(preamble), layout.separator)
    later = statements_in("\n".join("\t".join(row) for row in between), "\t")
    for statement in later:
        if stated and not any(agree(statement.hertz, first.hertz) for first in stated):
            raise RecordingError(f"changes its sampling rate to {plain(statement.hertz)} Hz part way. {_SPLIT_ADVICE}")
