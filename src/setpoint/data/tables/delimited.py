"""CSV and its kin: bytes to text, text to a grid."""

import codecs
import csv
import io
import re
from dataclasses import replace

import numpy as np

from setpoint._numerics.arrays import Indices
from setpoint._support.names import quote
from setpoint.data.tables.grid import Grid, grid_of
from setpoint.data.tables.limits import check_shape
from setpoint.data.tables.remedies import NAME_THE_ENCODING
from setpoint.errors import TableError
from setpoint.messages import Note, Option

_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252", "gb18030", "cp932")
"""The encodings that are recognised without being named."""

_DELIMITERS = "\t;,|"
"""The separators that are looked for. Spaces are the last resort."""

_SAMPLE_CHARACTERS = 65_536
"""How much of the text's start is looked at to tell its kind and its separator."""

_SAMPLE_LINES = 200
"""The most lines of that sample on which the separator is judged."""

_SEP_LINE = re.compile(r'"?sep=([^\r\n"])"?[,;\t]*(?=[\r\n])', re.IGNORECASE)
"""Excel's first line that names the separator, such as `sep=;`."""

_QUOTED = re.compile(r'"[^"]*"')
"""A quoted cell, in which a separator means nothing."""

_HARD_ON_CLEVERCSV = re.compile(r"[^\t;,|\n]{60,}|\x00")
"""Long cells and NUL, which are replaced before clevercsv sees the text: it is slow or fails on them."""

_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19]")
"""A character that is common in binary files, and rare in text."""

_MARKUP = re.compile(r"\s*(?:<[?!a-zA-Z][^>]*>\s*<|\[?\s*\{\s*\")")
"""The start of HTML, XML or JSON."""

_END_MARK = "\x1a"
"""A line that is added after the text. If it does not come back as a cell of its own, a quote was never closed."""

_STRAY_CONTROLS = 2
"""A text of any length may have this many control characters."""

_CHARACTERS_PER_CONTROL = 20
"""Beyond the stray ones, more than one control character in this many marks a file as binary."""


def read_delimited(name: str, content: bytes, encoding: str | None) -> Grid:
    """Return the grid of a text file. Its rows are numbered as a spreadsheet would show them."""
    text, used_encoding = decode_text(name, content, encoding)
    sample = text[:_SAMPLE_CHARACTERS]
    is_binary = len(_CONTROL.findall(sample)) > _STRAY_CONTROLS + len(sample) / _CHARACTERS_PER_CONTROL
    if is_binary or _MARKUP.match(sample):
        raise _not_a_table(name)
    if sep_line := _SEP_LINE.match(text):
        delimiter = sep_line[1]
        text = text[sep_line.end() :]
    else:
        delimiter = _find_delimiter(sample)
    _check_rough_shape(name, text, delimiter)

    flat_cells, field_counts = _split(name, text, delimiter)
    width = int(field_counts.max(initial=0))
    check_shape(name, len(field_counts) - 1, width)
    cells = np.full((len(field_counts), width), "", dtype=object)
    is_in_line = np.arange(width) < field_counts[:, None]
    cells[is_in_line] = np.fromiter(flat_cells, dtype=object, count=len(flat_cells))
    grid = replace(
        grid_of(name, cells), delimiter=delimiter, field_counts=field_counts, ends_mid_line=text[-1:] not in "\r\n"
    )
    if encoding or content.isascii() or codecs.lookup(used_encoding).name.startswith("utf-8"):
        return grid
    guess = f"Read as {used_encoding} text; if names look wrong, name another with "
    return grid.with_remark(Note(guess, Option("encoding"), ".", code="guessed-encoding", encoding=used_encoding))


def decode_text(name: str, content: bytes, encoding: str | None) -> tuple[str, str]:
    """Return the text and its encoding, which is detected if none is given."""
    import chardet

    if content.startswith(codecs.BOM_UTF8):
        encoding = "utf-8"  # a run sheet is UTF-8, whatever the study says of the table that it replaces
    if not encoding:
        encoding = chardet.detect(content, include_encodings=_ENCODINGS, max_bytes=len(content) + 1)["encoding"]
    if encoding is None:
        raise _not_a_table(name)
    try:
        text = content.decode(encoding)
    except LookupError:
        raise TableError(f"{quote(encoding)} is not an encoding. Try utf-8, utf-16, cp1252 or gb18030.") from None
    except ValueError:
        raise TableError(f"{name} cannot be read as {encoding} text. ", NAME_THE_ENCODING) from None
    return text.lstrip("\ufeff").rstrip("\x00\x1a"), encoding


def _not_a_table(name: str) -> TableError:
    return TableError(f"{name} is not a text table or a workbook. Save the table as CSV or xlsx.")


def _check_rough_shape(name: str, text: str, delimiter: str) -> None:
    """Refuse a table that is too large by its line breaks and separators alone, before its cells fill the memory."""
    lines = max(text.count("\n"), text.count("\r"), 1)
    columns = max(text.count(delimiter) // lines, 1)
    check_shape(name, lines - 1, columns)


def _find_delimiter(sample: str) -> str:
    """Return the separator. Commas are taken for decimal marks where every line also has a tab or a semicolon."""
    lines = [line for line in _QUOTED.sub("x", sample).splitlines()[:_SAMPLE_LINES] if line.strip()]
    present = [mark for mark in _DELIMITERS if any(mark in line for line in lines)]
    if not present:
        # Spaces separate the cells if every line has as many words. Otherwise the table has a single column.
        word_counts = {len(line.split()) for line in lines}
        return " " if len(lines) > 2 and len(word_counts) == 1 else ","
    whole_lines = lines[:-1] or lines  # the sample may end within its last line
    in_every_line = [mark for mark in "\t;" if all(mark in line for line in whole_lines)]
    candidates = in_every_line or present
    if len(candidates) == 1:
        return candidates[0]

    import clevercsv

    dialect = clevercsv.Detector().detect(_HARD_ON_CLEVERCSV.sub("x", "\n".join(lines)), delimiters=candidates)
    if dialect and dialect.delimiter in candidates:
        return str(dialect.delimiter)
    return max(candidates, key=sample.count)


def _split(name: str, text: str, delimiter: str) -> tuple[list[str], Indices]:
    """Return every cell in reading order, and how many each row has."""
    cells: list[str] = []
    field_counts: list[int] = []
    lines = io.StringIO(f"{text}\n{_END_MARK}", newline="")
    try:
        for row in csv.reader(lines, delimiter=delimiter, skipinitialspace=True):
            cells += row
            field_counts.append(len(row))
    except csv.Error:
        raise _unclosed_quote(name, len(field_counts) + 1) from None
    if cells.pop() != _END_MARK:
        raise _unclosed_quote(name, len(field_counts))
    # The end mark's line has 1 cell. If the text ended in a line break, a line of 0 cells comes before it.
    added_lines = 2 if field_counts[-2:] == [0, 1] else 1
    return cells, np.array(field_counts[:-added_lines], dtype=int)


def _unclosed_quote(name: str, row: int) -> TableError:
    return TableError(
        f"{name}, row {row} opens a quote that is never closed, or has a cell of over "
        f"{csv.field_size_limit():,} characters. Mend that row; if the file was cut off, save it again."
    )
