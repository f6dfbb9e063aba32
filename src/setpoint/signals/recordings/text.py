"""Text exports: any preamble, then perhaps names and units, then a row of numbers for each sample."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any, TextIO

import numpy as np
import pandas as pd

from setpoint._numerics.arrays import Vector
from setpoint._support.names import count
from setpoint.data.tables.delimited import decode_text
from setpoint.errors import TableError
from setpoint.signals.recordings.channels import ChannelColumn, assemble, table_channels, with_unit
from setpoint.signals.recordings.clocks import stamps_in
from setpoint.signals.recordings.frames import as_numbers, check_not_interleaved, holds_numbers
from setpoint.signals.recordings.layout import EMPTY, NUMBER, TextLayout, layout_of
from setpoint.signals.recordings.rates import Rate, agree, resolve_rate, statements_in
from setpoint.signals.recordings.recording import Recording, RecordingError
from setpoint.signals.recordings.segments import UNITS_LINE, lines_between_samples

HEAD_BYTES = 65_536
"""The bytes at the start of a file that hold the preamble and some samples."""

# Up to this many lines at the end may be a footer, or be incomplete because the recorder stopped.
_FOOTER_LINES = 7

# If the first row may be a header such as `0,1,2`, these rows are searched for a fraction that shows it is one.
_FIRST_SAMPLES = slice(1, 7)

# A column with less than this share of gaps counts as full, so that gaps at its end show a footer.
_FEW_GAPS = 0.01

# In a line such as "Sample rate,25,600 Hz", the second comma does not separate cells.
_LINE_WITH_THOUSANDS = re.compile(r"[^,]*, ?\d{1,3},\d{3}\D*")

# A column of one of these names holds remarks, unless its first cells are numbers.
_REMARK_COLUMNS = ("", "comment", "comments", "marker", "event", "note", "notes")


def read_text(path: Path) -> Recording:
    """Read a text file whose cells are separated by commas, semicolons, tabs or spaces."""
    with path.open("rb") as file:
        head = file.read(HEAD_BYTES)
    is_whole = len(head) < HEAD_BYTES
    if not is_whole and b"\0" not in head:  # do not end within a character
        head = head[: max(head.rfind(b"\n"), head.rfind(b"\r")) + 1]
    try:
        text, encoding = decode_text(path.name, head, None)
    except TableError:
        raise RecordingError("is not text") from None
    lines = re.split(r"\r\n|\r|\n", text)
    if not is_whole:
        lines.pop()  # it may be incomplete
    with path.open(encoding=encoding, errors="replace") as body:
        columns, remarks = text_columns(body, lines, layout_of(lines))
    return assemble(*table_channels(columns)).with_remarks(*remarks)


def text_columns(file: TextIO, head: list[str], layout: TextLayout) -> tuple[list[ChannelColumn], list[str]]:
    """Read the columns of numbers and times in a text.

    Args:
        file: The text, open at its start.
        head: Its first lines.
        layout: How those are laid out.

    Returns:
        The columns, and remarks on lines that were left out.
    """
    preamble = head[: layout.start]
    cells = _cells(file, layout)
    is_between, remarks = lines_between_samples(cells, preamble, layout)
    if is_between.any():
        cells = cells[~is_between]
    if cells.empty:
        raise RecordingError("has no rows of plain numbers")
    names = [*(layout.names or ()), *[""] * len(layout.shape)]
    values: dict[int, Vector] = {}
    for j, kind in enumerate(layout.shape):
        column_values = _numbers_or_times(names[j], kind, cells[j], layout.decimal)
        if column_values is None:
            check_not_interleaved(names[j], cells[j])
        else:
            values[j] = column_values
    full_columns = [values[j] for j in values if layout.shape[j] == NUMBER and np.isnan(values[j]).mean() < _FEW_GAPS]
    length = len(cells) - _footer_length(full_columns)
    if length < len(cells):
        remarks.append(f"it ends with {count(len(cells) - length, 'incomplete line')}, left out")
    rate = resolve_rate(statements_in("\n".join(preamble), layout.separator))
    units, own_rates = _stated_by_column(preamble, layout)
    columns = [
        ChannelColumn(
            with_unit(names[j], units.get(j, "")),
            column[:length],
            rate=own_rates.get(j, rate),
            has_own_rate=j in own_rates,
        )
        for j, column in values.items()
    ]
    if layout.names is None and _are_numbered(columns):
        columns = [replace(column, values=column.values[1:], number=int(column.values[0])) for column in columns]
    return columns, remarks


def _numbers_or_times(name: str, kind: str, cells: "pd.Series[Any]", decimal: str) -> Vector | None:
    """Return a column's values, or None if it holds words. `kind` is that of its cells in the first lines."""
    is_named = name.lower() not in _REMARK_COLUMNS
    is_unused_axis = name.lower() == "x_value" and cells.isna().all()  # LabVIEW's column of times, left empty
    if kind == NUMBER or (is_named and not is_unused_axis and holds_numbers(cells, decimal)):
        return as_numbers(cells, decimal)
    if kind == EMPTY:
        return None
    return stamps_in(cells)


def _are_numbered(columns: list[ChannelColumn]) -> bool:
    """Return whether the first row only numbers the columns, as pandas does for those without names."""
    if len(columns) < 2 or any(column.values.dtype.kind != "f" for column in columns):
        return False
    first = [column.values[0] for column in columns]
    counts_up = first in (list(range(len(columns))), list(range(1, len(columns) + 1)))
    return counts_up and any((column.values[_FIRST_SAMPLES] % 1 > 0).any() for column in columns[1:])


def _cells(file: TextIO, layout: TextLayout) -> pd.DataFrame:
    columns = range(len(layout.shape))
    for _ in range(layout.start):  # pandas' skiprows counts rows, which a quote in the preamble would join
        file.readline()
    cells = pd.read_csv(
        file,
        sep=layout.separator or r"\s+",
        decimal=layout.decimal,
        names=columns,
        usecols=columns,
        skipinitialspace=True,
        index_col=False,
        low_memory=False,
        keep_default_na=False,
        na_values=[""],
    )
    return cells.dropna(how="all")


def _footer_length(full_columns: list[Vector]) -> int:
    """Count the last rows that lack a number in a column which otherwise has them."""
    if not full_columns:
        return 0
    last_rows = np.column_stack([column[-_FOOTER_LINES:] for column in full_columns])
    is_whole = np.isnan(last_rows).sum(axis=1) == 0
    return int(is_whole[::-1].argmax())


def _stated_by_column(preamble: list[str], layout: TextLayout) -> tuple[dict[int, str], dict[int, Rate]]:
    """Read the lines of the preamble that have a heading and then a cell above each channel, as LabVIEW writes them.

    Returns:
        The units by column, and the rates of the columns that are sampled otherwise than the first.
    """
    units: dict[int, str] = {}
    rates: dict[int, Rate] = {}
    for line in preamble:
        heading, *cells = layout.cells(line) or [""]
        stated = {j: cell for j, cell in enumerate(cells, start=1) if cell and j < len(layout.shape)}
        if len(stated) < sum(map(bool, cells)):
            continue  # its cells do not stand above the channels
        if UNITS_LINE.fullmatch(heading):
            units = stated
        if not all(cell[0].isdigit() for cell in stated.values()) or _LINE_WITH_THOUSANDS.fullmatch(line):
            continue  # it does not have a number for each channel
        stated_rates = {j: resolve_rate(statements_in(f"{heading}\t{cell}", "\t")) for j, cell in stated.items()}
        hertz = {j: rate.hertz for j, rate in stated_rates.items() if rate.hertz}
        if len(hertz) > 1:
            first = next(iter(hertz.values()))
            rates = {j: stated_rates[j] for j in hertz if not agree(hertz[j], first)}
    return units, rates
