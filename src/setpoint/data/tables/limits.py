"""Sizes past which a file is refused before it fills the memory."""

from setpoint.errors import TableError

MAX_FILE_BYTES = 500_000_000
"""The largest file on disk."""

MAX_UNPACKED_BYTES = 1_000_000_000
"""The most that a workbook or a Parquet file may unpack to."""

MAX_ROWS = 2_000_000
"""The most rows of a table."""

MAX_COLUMNS = 5_000
"""The most columns of a table."""

MAX_CELLS = 50_000_000
"""The most rows × columns, empty cells included."""

STRAY_CELLS = "Keep only the rows and columns you need, and delete any stray cell far from the table."
"""The remedy for a table that spans too much."""


def check_shape(name: str, rows: int, columns: int) -> None:
    """Refuse a table with too many rows, columns or cells."""
    _check_span(name, rows, MAX_ROWS, "rows")
    _check_span(name, columns, MAX_COLUMNS, "columns")
    _check_span(name, rows * columns, MAX_CELLS, "cells")


def _check_span(name: str, size: int, limit: int, noun: str) -> None:
    if size > limit:
        raise TableError(f"{name} spans {size:,} {noun}, and the limit is {limit:,}. {STRAY_CELLS}")


def check_bytes(name: str, size: int, limit: int, verb: str) -> None:
    """Refuse a file of more than `limit` bytes. `verb` goes into the message: `takes` or `unpacks to`, say."""
    if size > limit:
        raise TableError(
            f"{name} {verb} {size / 1e6:,.0f} MB, and the limit is {limit / 1e6:,.0f} MB. "
            "Save only the rows and columns you need to a new file."
        )
