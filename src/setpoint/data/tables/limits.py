"""Sizes past which a file is refused before it fills the memory."""

from setpoint.errors import TableError

MAX_FILE_BYTES = 500_000_000
MAX_UNPACKED_BYTES = 1_000_000_000
MAX_ROWS = 2_000_000
MAX_COLUMNS = 5_000
MAX_CELLS = 50_000_000

STRAY_CELLS = "Keep only the rows and columns you need, and delete any stray cell far from the table."


def check_shape(name: str, rows: int, columns: int) -> None:
    """Refuse a table with too many rows, columns or cells."""
    for size, limit, noun in (
        (rows, MAX_ROWS, "rows"),
        (columns, MAX_COLUMNS, "columns"),
        (rows * columns, MAX_CELLS, "cells"),
    ):
        if size > limit:
            raise TableError(f"{name} spans {size:,} {noun}, and the limit is {limit:,}. {STRAY_CELLS}")


def check_bytes(name: str, size: int, limit: int, verb: str) -> None:
    """Refuse a file that is too large on disk or once unpacked."""
    if size > limit:
        raise TableError(
            f"{name} {verb} {size / 1e6:,.0f} MB, and the limit is {limit / 1e6:,.0f} MB. "
            "Save only the rows and columns you need to a new file."
        )
