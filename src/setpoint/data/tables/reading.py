"""From a path to a table: the kind of file, and the choice of sheet."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from setpoint._support.names import has_name, hint, listing, match, quote
from setpoint._support.store.locks import retry_while_locked
from setpoint.data.tables import limits
from setpoint.data.tables.delimited import read_delimited
from setpoint.data.tables.grid import Grid
from setpoint.data.tables.layout import table_of
from setpoint.data.tables.parquet import is_parquet, read_parquet
from setpoint.data.tables.table import Table
from setpoint.errors import TableError

if TYPE_CHECKING:
    from setpoint.data.tables.workbook import Workbook

_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_NAME_THE_SHEET = 'Choose one with --sheet (sheet = "..." in a study file).'


def read_table(
    path: Path,
    *,
    sheet: str | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
    wanted: Sequence[str] = (),
) -> Table:
    """Read the table in a text file, a workbook or a Parquet file, which are told apart by content.

    The `wanted` columns help to choose among sheets, and among the tables on one sheet.
    """
    if decimal not in (None, ".", ","):
        raise TableError(f'The decimal mark must be "." or ",", not {quote(decimal)}.')
    path = Path(path)
    content = _content(path)
    if not content.startswith(_WORKBOOK_STARTS):
        if sheet is not None:
            kind = "a Parquet file" if is_parquet(content) else "a text file"
            raise TableError(f"{path.name} is {kind}, so it has no sheet {quote(sheet)}. Leave the sheet out.")
        if is_parquet(content):
            return read_parquet(path.name, content, decimal)
        return table_of(read_delimited(path.name, content, encoding), decimal, wanted)
    from setpoint.data.tables.workbook import Workbook

    book = Workbook(path, content)
    if sheet is None:
        return _only_candidate(book, decimal, wanted)
    found = match(sheet, book.sheets, TableError)
    if found is None:
        raise TableError(f"{book.name} has no sheet {quote(sheet)}. {hint(sheet, book.sheets)}")
    return table_of(book.grid(found), decimal, wanted)


def sheet_names(path: Path) -> list[str]:
    """Those of a workbook. A text file has none."""
    from setpoint.data.tables.workbook import Workbook

    content = _content(path)
    return Workbook(path, content).sheets if content.startswith(_WORKBOOK_STARTS) else []


def _content(path: Path) -> bytes:
    try:
        if path.is_dir():
            raise TableError(f"{path} is a folder. Name the file that holds the table.")
        limits.check_bytes(path.name, path.stat().st_size, limits.MAX_FILE_BYTES, "takes")
        content = retry_while_locked(lambda: _first_bytes(path))
    except FileNotFoundError:
        raise TableError(f"{path} does not exist. Check the name and the folder.") from None
    except PermissionError as error:
        raise TableError(
            f"{path} cannot be opened: {error.strerror}. Close it if another program, such as Excel, has it open, "
            "and check that you may read it."
        ) from None
    except OSError as error:
        raise TableError(f"{path} cannot be opened: {error.strerror}. Check that you may read it.") from None
    limits.check_bytes(path.name, len(content), limits.MAX_FILE_BYTES, "takes over")
    return content


def _first_bytes(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(limits.MAX_FILE_BYTES + 1)


def _only_candidate(book: "Workbook", decimal: str | None, wanted: Sequence[str]) -> Table:
    """The one sheet that fits best. A sheet that is refused still competes, lest a side table win by default."""
    grids = {sheet: grid for sheet in book.visible or book.sheets if len(grid := book.grid(sheet).trimmed())}
    if not grids:
        raise TableError(f"{book.name} is empty: no visible sheet holds any cell. Save the table in it again.")
    results = {sheet: _attempt(grid, decimal, wanted) for sheet, grid in grids.items()}
    merits = {sheet: _merit(grids[sheet], result, wanted) for sheet, result in results.items()}
    best = [sheet for sheet, merit in merits.items() if merit == max(merits.values())]
    tables = [table for sheet in best if isinstance(table := results[sheet], Table)]
    if len(best) > 1 and tables:
        for name in wanted:
            if not has_name(tables[0].columns, name):
                known = dict.fromkeys(column for table in tables for column in table.columns)
                raise TableError(
                    f"{book.name} has no sheet with every column needed: {quote(name)} is missing. {hint(name, known)}"
                )
        raise TableError(f"{book.name} has several sheets that could hold the runs: {listing(best)}. {_NAME_THE_SHEET}")
    chosen = results[best[0]]
    if isinstance(chosen, TableError):
        raise chosen
    if len(grids) == 1:
        return chosen
    note = f"Sheet {quote(best[0])} read, and not {listing([sheet for sheet in grids if sheet != best[0]], 'or')}."
    return replace(chosen, _layout_notes=(note, *chosen._layout_notes))


def _attempt(grid: Grid, decimal: str | None, wanted: Sequence[str]) -> Table | TableError:
    try:
        return table_of(grid, decimal, wanted)
    except TableError as error:
        return error


def _merit(grid: Grid, result: Table | TableError, wanted: Sequence[str]) -> tuple[int, bool]:
    """How many of the wanted columns a sheet has, and whether it has numbers enough to be more than notes."""
    if isinstance(result, Table):
        names: Sequence[str] = result.columns
        has_numbers = len(names) > 1 and any(result.kind(name) == "number" for name in names)
    else:
        names = [text for row in range(min(len(grid), 10)) if grid.filled[row].sum() > 1 for text in grid.texts(row)]
        has_numbers = len(grid) > 3 and grid.numeric.sum() > 1
    return sum(has_name(names, name) for name in wanted), bool(has_numbers)
