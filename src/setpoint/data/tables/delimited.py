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
from setpoint.errors import TableError

_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252", "gb18030", "cp932")
_DELIMITERS = "\t;,|"
_SAMPLE = 65_536
_SEP_LINE = re.compile(r'"?sep=([^\r\n"])"?[,;\t]*(?=[\r\n])', re.IGNORECASE)
_QUOTED = re.compile(r'"[^"]*"')
_UNTELLING = re.compile(r"[^\t;,|\n]{60,}|\x00")  # clevercsv is slow on long cells, and refuses NUL
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19]")
_MARKUP = re.compile(r"\s*(?:<[?!a-zA-Z][^>]*>\s*<|\[?\s*\{\s*\")")
_NOT_A_TABLE = "is not a text table or a workbook. Save the table as CSV or xlsx."


def read_delimited(name: str, content: bytes, encoding: str | None) -> Grid:
    """The grid of a text file. Its rows are numbered as a spreadsheet would show them."""
    text, chosen = decoded(name, content, encoding)
    is_plain = encoding or content.isascii() or codecs.lookup(chosen).name.startswith("utf-8")
    notes = () if is_plain else (f"Read as {chosen} text; if names look wrong, name another with --encoding.",)
    sample = text[:_SAMPLE]
    if len(_CONTROL.findall(sample)) > 2 + len(sample) / 20 or _MARKUP.match(sample):
        raise TableError(f"{name} {_NOT_A_TABLE}")
    if declared := _SEP_LINE.match(text):
        text = text[declared.end() :]
    delimiter = declared[1] if declared else _delimiter(sample)
    lines = max(text.count("\n"), text.count("\r"), 1)
    check_shape(name, lines - 1, max(text.count(delimiter) // lines, 1))
    flat, fields = _split(name, text, delimiter)
    width = int(fields.max(initial=0))
    check_shape(name, len(fields) - 1, width)
    cells = np.full((len(fields), width), "", dtype=object)
    cells[np.arange(width) < fields[:, None]] = np.fromiter(flat, dtype=object, count=len(flat))
    grid = grid_of(name, cells)
    return replace(grid, notes=notes, delimiter=delimiter, fields=fields, ends_mid_line=text[-1:] not in "\r\n")


def decoded(name: str, content: bytes, encoding: str | None) -> tuple[str, str]:
    """The text, and its encoding."""
    import chardet

    if content.startswith(codecs.BOM_UTF8):
        encoding = "utf-8"  # a run sheet is UTF-8, whatever the study says of the table that it replaces
    chosen = encoding or chardet.detect(content, include_encodings=_ENCODINGS, max_bytes=len(content) + 1)["encoding"]
    if chosen is None:
        raise TableError(f"{name} {_NOT_A_TABLE}")
    remedy = 'Save it as "CSV UTF-8", or name its encoding with --encoding (encoding = "cp1250" in a study file).'
    try:
        text = content.decode(chosen).lstrip("\ufeff").rstrip("\x00\x1a")
    except LookupError:
        raise TableError(f"{quote(chosen)} is not an encoding. Try utf-8, utf-16, cp1252 or gb18030.") from None
    except ValueError:
        raise TableError(f"{name} cannot be read as {chosen} text. {remedy}") from None
    return text, chosen


def _delimiter(sample: str) -> str:
    """The separator. Commas are taken for decimal marks where every line also has a tab or a semicolon."""
    lines = [line for line in _QUOTED.sub("x", sample).splitlines()[:200] if line.strip()]
    found = [mark for mark in _DELIMITERS if any(mark in line for line in lines)]
    found = [mark for mark in found if mark in "\t;" and all(mark in line for line in lines[:-1] or lines)] or found
    if not found:
        return " " if len(lines) > 2 and len({len(line.split()) for line in lines}) == 1 else ","
    if len(found) == 1:
        return found[0]
    import clevercsv

    dialect = clevercsv.Detector().detect(_UNTELLING.sub("x", "\n".join(lines)), delimiters=found)
    return str(dialect.delimiter) if dialect and dialect.delimiter in found else max(found, key=sample.count)


def _split(name: str, text: str, delimiter: str) -> tuple[list[str], Indices]:
    """Every cell in reading order, and how many each row has."""
    flat: list[str] = []
    fields: list[int] = []
    # A quote that is never closed swallows the line added here, which is how it shows.
    lines = io.StringIO(text + "\n\x1a", newline="")
    try:
        for row in csv.reader(lines, delimiter=delimiter, skipinitialspace=True):
            flat += row
            fields.append(len(row))
    except csv.Error:
        flat.append("")
        fields.append(1)
    if flat.pop() != "\x1a":
        raise TableError(
            f"{name}, row {len(fields)} opens a quote that is never closed, or has a cell of over "
            f"{csv.field_size_limit():,} characters. Mend that row; if the file was cut off, save it again."
        )
    # Neither that line nor the empty one before it is the file's.
    return flat, np.array(fields[: -2 if fields[-2:] == [0, 1] else -1], dtype=int)
