"""Lines between the samples of a text export, such as a header that the recorder repeats for each segment."""

import re

import numpy as np
import pandas as pd

from setpoint._numerics.arrays import Mask
from setpoint._support.names import count, name_key, plain, quote, split_unit
from setpoint.signals.recordings.clocks import is_clock
from setpoint.signals.recordings.frames import as_numbers
from setpoint.signals.recordings.layout import CLOCK, NUMBER, Layout
from setpoint.signals.recordings.rates import agree, statements_in
from setpoint.signals.recordings.recording import RecordingError

UNITS_LINE = re.compile(r"(y[ _]?)?units?([ _]?label)?:?", re.IGNORECASE)
"""The label of a line in the preamble that gives each channel's unit."""

_NOT_A_NUMBER = {"nan", "na", "n/a", "#n/a", "null", "none"}
_SPLIT = "Save each part as a file of its own"


def lines_between_samples(cells: pd.DataFrame, preamble: list[str], layout: Layout) -> tuple[Mask, list[str]]:
    """Mark the rows that hold no samples, and say so.

    Such a row starts like a line of the preamble, has a word for its time, or has words and no number. A row with one
    word in every column, such as `OVER`, stands for samples that were not measured, and stays.

    Raises:
        RecordingError: If a later header gives other columns, units or another rate than the first.
    """
    is_between = np.zeros(len(cells), dtype=bool)
    numeric = [j for j, kind in enumerate(layout.shape) if kind == NUMBER]
    is_word = np.zeros(len(cells), dtype=bool)
    for j in {0, *numeric}:
        if cells[j].dtype.kind in "iuf":
            continue
        if layout.shape[j] == CLOCK:
            is_word |= ~cells[j].astype(str).str.contains(r"^[\d-]*[ T]?\d+:", na=True).to_numpy()
        elif j in numeric:
            is_word |= cells[j].notna().to_numpy() & np.isnan(as_numbers(cells[j], layout.decimal))
        elif cells[j].notna().mean() < 0.5:
            is_word |= cells[j].notna().to_numpy()
    suspects = cells[is_word]
    if suspects.empty:
        return is_between, []
    has_number = np.any([~np.isnan(as_numbers(suspects[j], layout.decimal)) for j in numeric], axis=0)
    rows = [
        [cell.strip() for cell in row] for row in suspects.astype(object).fillna("").astype(str).to_numpy().tolist()
    ]
    headers = [layout.cells(line) for line in preamble]
    labels = {_label(header[0]) for header in headers if header} - {""}
    starts_with_times = layout.shape[0] == CLOCK or (
        layout.shape[0] == NUMBER and is_clock((layout.names or [""])[0], as_numbers(cells[0], layout.decimal))
    )
    are_between = []
    for row, holds_number in zip(rows, has_number, strict=True):
        words = {row[j].lower() for j in numeric}
        is_unmeasured = len(words) == 1 and not words <= {"", *_NOT_A_NUMBER}
        is_labelled = _label(row[0]) in labels or (starts_with_times and row[0][:1].isalpha())
        are_between.append(is_labelled or not (holds_number or is_unmeasured))
    is_between[is_word] = are_between
    between = [row for row, is_so in zip(rows, are_between, strict=True) if is_so]
    if not between:
        return is_between, []
    _check_same_header(between, preamble, layout)
    first = quote(" ".join(between[0]))
    return is_between, [f"it has {count(len(between), 'line')} without samples, left out; the first is {first}"]


def _label(cell: str) -> str:
    """`Segment 2` starts the same kind of line as `Segment 1`."""
    return name_key(re.sub(r"[\d.,:+-]+", "", cell))


def _check_same_header(between: list[list[str]], preamble: list[str], layout: Layout) -> None:
    width = len(layout.shape)
    headers = [(layout.cells(line) + [""] * width)[:width] for line in preamble if line.strip()]
    binding = [header for header in headers if UNITS_LINE.fullmatch(header[0])]
    if layout.names:
        names = [split_unit(name)[0] for name in layout.names[:width]]
        for position, header in enumerate(headers):
            if [split_unit(cell)[0] for cell in header] == names:
                binding += headers[position : position + 2]  # with a line of units below it
    for row in between:
        alike = [header for header in binding if header[0] == row[0] or sorted(header) == sorted(row)]
        if alike and row not in headers and all(row[1 : layout.width]):
            raise RecordingError(f"changes its columns or units to {quote(' '.join(row))} part way. {_SPLIT}")
    stated = statements_in("\n".join(preamble), layout.separator)
    later = statements_in("\n".join("\t".join(row) for row in between), "\t")
    for statement in later:
        if stated and not any(agree(statement.hertz, first.hertz) for first in stated):
            raise RecordingError(f"changes its sampling rate to {plain(statement.hertz)} Hz part way. {_SPLIT}")
