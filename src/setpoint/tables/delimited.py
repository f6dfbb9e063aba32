"""CSV and its kin: bytes to text, text to a grid."""

import codecs
import csv
import io
import re
from collections import Counter
from dataclasses import replace

import numpy as np

from setpoint.errors import TableError
from setpoint.names import quote
from setpoint.tables.grid import Grid, grid_of
from setpoint.tables.limits import check_shape

_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252", "gb18030", "cp932")
_DELIMITERS = "\t;,|"
_SAMPLE = 65_536
_SEP_LINE = re.compile(r'"?sep=([^\r\n"])"?[,;\t]*(?=[\r\n])', re.IGNORECASE)
_QUOTED = re.compile(r'"[^"]*"')
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19]")
_MARKUP = re.compile(r"\s*(?:<[?!a-zA-Z][^>]*>\s*<|\[?\s*\{\s*\")")
_NOT_A_TABLE = "is not a text table or a workbook. Save the table as CSV or xlsx."


def read_delimited(name: str, content: bytes, encoding: str | None) -> Grid:
    """The grid of a text file. Its rows are numbered as a spreadsheet would show them."""
    text, notes = _decoded(name, content, encoding)
    sample = text[:_SAMPLE]
    if len(_CONTROL.findall(sample)) > 2 + len(sample) / 20 or _MARKUP.match(sample):
        raise TableError(f"{name} {_NOT_A_TABLE}")
    if declared := _SEP_LINE.match(text):
        text = text[declared.end() :]
    delimiter = declared[1] if declared else _delimiter(sample)
    check_shape(name, max(text.count("\n"), text.count("\r")) - 1, 1)
    check_shape(name, 1, text.count(delimiter) // (text.count("\n") + text.count("\r") + 1))
    rows = _rows(name, text, delimiter)
    fields = np.array([len(row) for row in rows], dtype=int)
    width = int(fields.max(initial=0))
    check_shape(name, len(rows) - 1, width)
    for short in np.flatnonzero(fields < width).tolist():
        rows[short] += [""] * (width - len(rows[short]))
    grid = grid_of(name, np.array(rows, dtype=object).reshape(len(rows), width))
    return replace(grid, notes=notes, delimiter=delimiter, fields=fields, ends_mid_line=text[-1:] not in "\r\n")


def _decoded(name: str, content: bytes, encoding: str | None) -> tuple[str, tuple[str, ...]]:
    import chardet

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
    is_plain = encoding or content.isascii() or codecs.lookup(chosen).name.startswith("utf-8")
    return text, () if is_plain else (f"Read as {chosen} text; if names look wrong, name another with --encoding.",)


def _delimiter(sample: str) -> str:
    """The separator that splits most lines alike. Between equals, clevercsv weighs what the cells would hold."""
    lines = [line for line in _QUOTED.sub("x", sample).splitlines()[:500] if line.strip()]
    agreeing = {
        mark: max(Counter(line.count(mark) for line in lines if mark in line).values(), default=0)
        for mark in _DELIMITERS
    }
    most = max(agreeing.values())
    if most <= len(lines) / 10:
        words = {len(line.split()) for line in lines}
        return " " if len(words) == 1 and words != {1} and len(lines) > 2 else ","
    best = [mark for mark in _DELIMITERS if agreeing[mark] == most]
    if len(best) == 1:
        return best[0]
    import clevercsv

    dialect = clevercsv.Detector().detect("\n".join(lines[:100]), delimiters=best)
    return str(dialect.delimiter) if dialect and dialect.delimiter in best else best[0]


def _rows(name: str, text: str, delimiter: str) -> list[list[str]]:
    # A quote that is never closed swallows the line added here, which is how it shows.
    lines = io.StringIO(text + "\n\x1a", newline="")
    rows: list[list[str]] = []
    try:
        rows.extend(csv.reader(lines, delimiter=delimiter, skipinitialspace=True))
    except csv.Error:
        rows.append([])
    if rows.pop() != ["\x1a"]:
        raise TableError(
            f"{name}, row {len(rows) + 1} opens a quote that is never closed, or has a cell of over "
            f"{csv.field_size_limit():,} characters. Mend that row; if the file was cut off, save it again."
        )
    return rows
