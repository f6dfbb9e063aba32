"""From a path to a table: the kind of file, and the choice of sheet."""

from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from setpoint._support.names import did_you_mean, has_name, listing, match, quote
from setpoint._support.store.locks import retry_while_locked
from setpoint.data.tables import limits
from setpoint.data.tables.delimited import read_delimited
from setpoint.data.tables.grid import Grid
from setpoint.data.tables.layout import table_from_grid
from setpoint.data.tables.parquet import is_parquet, read_parquet
from setpoint.data.tables.remedies import NAME_THE_SHEET
from setpoint.data.tables.table import Table
from setpoint.errors import TableError
from setpoint.messages import Note, Phrase

if TYPE_CHECKING:
    from setpoint.data.tables.workbook import Workbook

_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
"""The first bytes of a zip archive, which xlsx and ods are, and of an xls file."""

_HEADER_ROWS = 10
"""How many rows of a sheet that was refused are searched for the wanted columns."""

_FEWEST_TABLE_ROWS = 4
"""A refused sheet with fewer rows than this is taken for notes."""


class _Merit(NamedTuple):
    """How likely a sheet is to hold the runs. Merits are compared field by field.

    Attributes:
        wanted_columns: How many of the wanted columns the sheet has.
        has_numbers: Whether it has enough numbers to be more than a sheet of notes.
    """

    wanted_columns: int
    has_numbers: bool


def read_table(
    path: Path,
    *,
    sheet: str | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
    wanted: Sequence[str] = (),
) -> Table:
    """Read the table in a text file, a workbook or a Parquet file, which are told apart by content.

    Args:
        path: The file.
        sheet: The sheet of a workbook. By default, the only one that could hold the runs.
        encoding: The encoding of a text file. By default it is detected.
        decimal: The decimal mark, for a column that does not show its own.
        wanted: Columns that the table should have. They help to choose among sheets, and among the tables on one.

    Raises:
        TableError: If the file cannot be opened, or does not hold one table with a header.
    """
    if decimal not in (None, ".", ","):
        raise TableError(f'The decimal mark must be "." or ",", not {quote(decimal)}.')
    path = Path(path)
    content = _read_bytes(path)
    if content.startswith(_WORKBOOK_STARTS):
        return _read_workbook(_open_workbook(path, content), sheet, decimal, wanted)
    if sheet is not None:
        kind = "a Parquet file" if is_parquet(content) else "a text file"
        raise TableError(f"{path.name} is {kind}, so it has no sheet {quote(sheet)}. Leave the sheet out.")
    if is_parquet(content):
        return read_parquet(path.name, content, decimal)
    return table_from_grid(read_delimited(path.name, content, encoding), decimal, wanted)


def sheet_names(path: Path) -> list[str]:
    """Return the names of a workbook's sheets. A text file has none."""
    content = _read_bytes(path)
    if not content.startswith(_WORKBOOK_STARTS):
        return []
    return _open_workbook(path, content).sheets


def _read_bytes(path: Path) -> bytes:
    try:
        if path.is_dir():
            raise TableError(f"{path} is a folder. Name the file that holds the table.")
        # Refuse a large file before reading it.
        limits.check_bytes(path.name, path.stat().st_size, limits.MAX_FILE_BYTES, "takes")
        content = retry_while_locked(lambda: _first_bytes(path))
    except FileNotFoundError:
        remedy = "does not exist. Check the name and the folder."
        raise TableError(
            f"{path} ", Phrase(python=remedy, command=remedy, app="is not here. Drop it under Data.")
        ) from None
    except PermissionError as error:
        raise TableError(
            f"{path} cannot be opened: {error.strerror}. Close it if another program, such as Excel, has it open, "
            "and check that you may read it."
        ) from None
    except OSError as error:
        raise TableError(f"{path} cannot be opened: {error.strerror}. Check that you may read it.") from None
    # A pipe states no size, so what was read is checked too.
    limits.check_bytes(path.name, len(content), limits.MAX_FILE_BYTES, "takes over")
    return content


def _first_bytes(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(limits.MAX_FILE_BYTES + 1)


def _open_workbook(path: Path, content: bytes) -> "Workbook":
    from setpoint.data.tables.workbook import Workbook

    return Workbook(path, content)


def _read_workbook(book: "Workbook", sheet: str | None, decimal: str | None, wanted: Sequence[str]) -> Table:
    if sheet is None:
        return _read_best_sheet(book, decimal, wanted)
    meant = match(sheet, book.sheets, TableError)
    if meant is None:
        raise TableError(f"{book.name} has no sheet {quote(sheet)}. {did_you_mean(sheet, book.sheets)}")
    return table_from_grid(book.grid(meant), decimal, wanted)


def _read_best_sheet(book: "Workbook", decimal: str | None, wanted: Sequence[str]) -> Table:
    """Read the sheet that most likely holds the runs.

    A sheet that cannot be read as a table still competes, and its error is raised if it wins. Otherwise a fault in the
    real table would cause a side table to be read in its place.
    """
    tables: dict[str, Table] = {}
    refusals: dict[str, TableError] = {}
    merits: dict[str, _Merit] = {}
    for sheet in book.visible or book.sheets:
        grid = book.grid(sheet).trimmed()
        if not len(grid):
            continue
        try:
            tables[sheet] = table_from_grid(grid, decimal, wanted)
        except TableError as error:
            refusals[sheet] = error
            merits[sheet] = _merit_of_refused(grid, wanted)
        else:
            merits[sheet] = _merit_of_table(tables[sheet], wanted)
    if not merits:
        raise TableError(f"{book.name} is empty: no visible sheet holds any cell. Save the table in it again.")

    highest = max(merits.values())
    best = [sheet for sheet, merit in merits.items() if merit == highest]
    best_tables = [tables[sheet] for sheet in best if sheet in tables]
    if len(best) > 1 and best_tables:
        raise _tie_error(book.name, best, best_tables, wanted)
    chosen = best[0]
    if chosen in refusals:
        raise refusals[chosen]
    others = [sheet for sheet in merits if sheet != chosen]
    if not others:
        return tables[chosen]
    text = f"Sheet {quote(chosen)} read, and not {listing(others, 'or')}."
    return tables[chosen].with_remark(Note(text, code="chosen-sheet", sheet=chosen))


def _tie_error(name: str, sheets: list[str], tables: list[Table], wanted: Sequence[str]) -> TableError:
    """Return the error for sheets that fit equally well. Often that is because a wanted column is misspelt."""
    for column in wanted:
        if not has_name(tables[0].columns, column):
            known = dict.fromkeys(chain.from_iterable(table.columns for table in tables))
            return TableError(
                f"{name} has no sheet with every column needed: {quote(column)} is missing. "
                f"{did_you_mean(column, known)}"
            )
    return TableError(f"{name} has several sheets that could hold the runs: {listing(sheets)}. ", NAME_THE_SHEET)


def _merit_of_table(table: Table, wanted: Sequence[str]) -> _Merit:
    return _Merit(
        wanted_columns=sum(has_name(table.columns, name) for name in wanted),
        has_numbers=len(table.columns) > 1 and any(table.kind(column) == "number" for column in table.columns),
    )


def _merit_of_refused(grid: Grid, wanted: Sequence[str]) -> _Merit:
    """Judge a sheet that could not be read as a table, from its raw cells."""
    possible_names: list[str] = []
    for row in range(min(len(grid), _HEADER_ROWS)):
        if grid.filled[row].sum() > 1:
            possible_names += grid.texts(row)
    return _Merit(
        wanted_columns=sum(has_name(possible_names, name) for name in wanted),
        has_numbers=len(grid) >= _FEWEST_TABLE_ROWS and bool(grid.is_numeric_column.sum() > 1),
    )
