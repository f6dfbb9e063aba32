"""Workbooks. Each sheet is read as the text export that it would be saved as."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, time, timedelta
from functools import lru_cache
from pathlib import Path

from python_calamine import CalamineWorkbook, PasswordError, SheetTypeEnum

from setpoint._support.names import name_key, quote
from setpoint.data.tables.archives import check_archive
from setpoint.errors import TableError
from setpoint.signals.recordings.channels import ChannelColumn, assemble, table_channels
from setpoint.signals.recordings.layout import layout_of
from setpoint.signals.recordings.rates import resolve_rate, statements_in
from setpoint.signals.recordings.recording import MOST_NON_SIGNAL_VALUES, Channel, Recording, RecordingError
from setpoint.signals.recordings.text import HEAD_BYTES, text_columns

_FILE_NAME = re.compile(r"\w\.[a-z]\w{1,6}(\t|$)", re.IGNORECASE)  # a cell that ends in an extension


def read_workbook(path: Path) -> Recording:
    """Read the channels of every sheet that holds samples. A short sheet beside them may state the rate."""
    sheets = dict(_sheet_texts(path))
    sample_sheets = {name: text for name, text in sheets.items() if text.count("\n") > MOST_NON_SIGNAL_VALUES} or sheets
    short_sheets_text = "\n".join(text for name, text in sheets.items() if name not in sample_sheets)
    rate = resolve_rate(statements_in(short_sheets_text, "\t"))
    channels: list[tuple[str, Channel]] = []
    clocks: list[Channel] = []
    remarks: list[str] = []
    failures: dict[str, RecordingError] = {}
    for name, text in sample_sheets.items():
        try:
            columns, sheet_remarks = _columns(text)
        except RecordingError as error:
            failures[name] = error
            continue
        columns = [column if column.rate.is_stated else replace(column, rate=rate) for column in columns]
        signals, times = table_channels(columns)
        channels += [(name, signal) for signal in signals]
        clocks += times
        remarks += sheet_remarks
    if failures and not channels:
        raise next(iter(failures.values()))
    remarks += [f"the sheet {quote(name)} is left out, as it " + error.message for name, error in failures.items()]
    return assemble(_with_distinct_names(channels), clocks).with_remarks(*remarks)


def lists_cuts(path: Path) -> bool:
    """Return whether a workbook is rather a table about the cuts than a recording: it is short, or names files."""
    try:
        status = path.stat()
        return _lists_cuts(path, status.st_size, status.st_mtime_ns)
    except Exception:  # it is locked or damaged, and is named as such when it is read
        return False


def _with_distinct_names(channels: list[tuple[str, Channel]]) -> list[Channel]:
    """Put its sheet's name before that of each channel whose name is used more than once."""
    uses = Counter(name_key(channel.name) for _, channel in channels)
    named = []
    for sheet, channel in channels:
        if channel.name and uses[name_key(channel.name)] > 1:
            named.append(replace(channel, name=f"{sheet} {channel.name}"))
        else:
            named.append(channel)
    return named


@lru_cache(1024)
def _lists_cuts(path: Path, size: int, modified: int) -> bool:
    # The size and the time only key the cache, since a followed folder is listed again and again.
    rows = max((text.splitlines() for _, text in _sheet_texts(path)), key=len, default=[])
    return len(rows) <= MOST_NON_SIGNAL_VALUES or bool(_FILE_NAME.search(rows[len(rows) // 2]))


def _sheet_texts(path: Path) -> Iterator[tuple[str, str]]:
    """Yield the name of each sheet that is not empty, and its cells with tabs between them."""
    content = path.read_bytes()
    try:
        if content.startswith(b"PK"):  # a zip archive, which may unpack to any size
            check_archive("it", content)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    except TableError as error:
        raise RecordingError(f"is too large: {str(error).rstrip('.')}") from None
    except PasswordError:
        raise RecordingError("is protected by a password") from None
    for sheet in book.sheets_metadata:
        if sheet.typ != SheetTypeEnum.WorkSheet:
            continue
        text = io.StringIO()
        writer = csv.writer(text, delimiter="\t", lineterminator="\n")
        rows = book.get_sheet_by_name(sheet.name, load_merged_cells=False).to_python()
        writer.writerows(map(_cell_text, row) for row in rows)
        if text.tell():
            yield sheet.name, text.getvalue()


def _columns(text: str) -> tuple[list[ChannelColumn], list[str]]:
    head = text[:HEAD_BYTES].split("\n")[:-1]
    return text_columns(io.StringIO(text), head, layout_of(head))


def _cell_text(cell: object) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    if isinstance(cell, timedelta):
        return repr(cell.total_seconds())
    if isinstance(cell, datetime | time):
        return cell.isoformat(timespec="microseconds")
    return " ".join(str(cell).split())
