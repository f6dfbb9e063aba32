"""What a sheet shows beyond its values: percentages, units, hidden rows, struck cells and unsaved formulas.

The library that reads the values, calamine, reports none of these. A full workbook library would take ten times as long
as calamine does. So the XML of xlsx and ods is streamed here, and only if a search of its bytes finds a clue.
"""

import io
import itertools
import posixpath
import re
import zipfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple
from xml.etree import ElementTree
from xml.parsers import expat

from setpoint.data.tables.cells import column_index
from setpoint.data.tables.number_formats import is_percent_format, unit_of_format

CellPosition = tuple[int, int]
"""A row and a column of the sheet, both counted from 0."""

_Attributes = dict[str, str]
"""The attributes of an XML element."""

_BUILT_IN_PERCENT_FORMATS = ("9", "10")
"""The identifiers of `0%` and `0.00%`, which an xlsx file uses without spelling them out."""

_XLSX_CLUES = re.compile(rb"hidden=[\"'][1t]|f(?:>| [^>]*/>)\s*<(?:/(?:\w+:)?c>|(?:\w+:)?v ?/>|(?:\w+:)?v><)")
"""Clues in an xlsx sheet of something hidden, or of a formula whose value is absent or empty."""

_ODS_CLUES = (b"percentage", b"visibility=")
"""Clues in an ods workbook of a percentage, or of something hidden."""

_TRUE = ("1", "true")
"""The ways in which XML says yes."""


class _Style(NamedTuple):
    """What a cell's style does to its meaning."""

    is_percent: bool
    is_struck: bool
    unit: str

    @classmethod
    def of(cls, number_format: str, *, is_struck: bool) -> "_Style":
        return cls(is_percent_format(number_format), is_struck, unit_of_format(number_format))

    @property
    def matters(self) -> bool:
        return self.is_percent or self.is_struck or bool(self.unit)


@dataclass
class Appearance:
    """The cells and rows of one sheet that are not what their values alone suggest.

    Attributes:
        percentages: The cells that show their number times 100.
        hidden_rows: The rows that are hidden or filtered out, counted from 0.
        unsaved_formulas: The cells with a formula that the workbook holds no value for.
        struck: The cells that are struck through.
        units: The unit that a cell's number format prints.
    """

    percentages: list[CellPosition] = field(default_factory=list)
    hidden_rows: list[int] = field(default_factory=list)
    unsaved_formulas: list[CellPosition] = field(default_factory=list)
    struck: list[CellPosition] = field(default_factory=list)
    units: dict[CellPosition, str] = field(default_factory=dict)


def _record_style(appearance: Appearance, position: CellPosition, style: _Style) -> None:
    if style.is_percent:
        appearance.percentages.append(position)
    if style.is_struck:
        appearance.struck.append(position)
    if style.unit:
        appearance.units[position] = style.unit


def _stream(xml: bytes, start: Callable[[str, _Attributes], None], text: Callable[[str], None] | None = None) -> None:
    """Parse the XML, calling `start` at each opening tag and `text` with each piece of text."""
    parser = expat.ParserCreate()
    parser.StartElementHandler = start
    parser.CharacterDataHandler = text
    parser.Parse(xml, True)


# xls


def xls_appearance(content: bytes, sheet_name: str) -> Appearance:
    """Return the appearance of a sheet of an xls workbook. In this format, formulas always have a value."""
    import xlrd

    with xlrd.open_workbook(
        file_contents=content, formatting_info=True, on_demand=True, ragged_rows=True, logfile=io.StringIO()
    ) as book:
        sheet = book.sheet_by_name(sheet_name)
        codes = {key: number_format.format_str or "" for key, number_format in book.format_map.items()}
        styles = {}
        for entry in book.xf_list:
            is_struck = bool(book.font_list[entry.font_index].struck_out)
            style = _Style.of(codes.get(entry.format_key, ""), is_struck=is_struck)
            if style.matters:
                styles[entry.xf_index] = style

        appearance = Appearance(hidden_rows=[row for row, info in sheet.rowinfo_map.items() if info.hidden])
        if not styles:
            return appearance
        for row in range(sheet.nrows):
            for column in range(sheet.row_len(row)):
                if cell_style := styles.get(sheet.cell_xf_index(row, column)):
                    _record_style(appearance, (row, column), cell_style)
        return appearance


# xlsx


class _Part(NamedTuple):
    """A file within an xlsx archive, and its kind, such as `styles`."""

    kind: str
    path: str


def xlsx_appearance(content: bytes, sheet_name: str) -> Appearance:
    """Return the appearance of a sheet of an xlsx or xlsm workbook."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        book_path = next(part.path for part in _related_parts(archive, "").values() if part.kind == "officeDocument")
        book = ElementTree.fromstring(archive.read(book_path))
        parts = _related_parts(archive, book_path)
        sheet = next(sheet for sheet in book.iterfind("{*}sheets/{*}sheet") if sheet.get("name") == sheet_name)
        identifier = next(value for key, value in sheet.items() if key.endswith("}id"))
        xml = archive.read(parts[identifier].path)
        styles: dict[str, _Style] = {}
        for part in parts.values():
            if part.kind == "styles" and part.path in archive.namelist():
                styles = _styles_that_matter(ElementTree.fromstring(archive.read(part.path)))

    # Some programs that cannot calculate store 0 for every formula, and ask the spreadsheet to do it on opening.
    is_uncalculated = any(entry.get("fullCalcOnLoad") in _TRUE for entry in book.iterfind("{*}calcPr"))
    may_hold_placeholders = is_uncalculated and b"f><v>0</v>" in xml
    if not (styles or may_hold_placeholders or _XLSX_CLUES.search(xml)):
        return Appearance()
    scan = _XlsxScan(styles)
    _stream(xml, scan.start, scan.text)
    has_only_placeholders = is_uncalculated and set(scan.formula_values.values()) <= {"0", None}
    for position, value in scan.formula_values.items():
        if value is None or has_only_placeholders:
            scan.appearance.unsaved_formulas.append(position)
    return scan.appearance


def _related_parts(archive: zipfile.ZipFile, path: str) -> dict[str, _Part]:
    """Return each part that the one at this path refers to, by its identifier."""
    folder, name = posixpath.split(path)
    stored_as = {stored.replace("\\", "/").lower(): stored for stored in archive.namelist()}
    relations_path = stored_as[posixpath.join(folder, "_rels", f"{name}.rels").lower()]
    parts = {}
    for entry in ElementTree.fromstring(archive.read(relations_path)):
        target = posixpath.normpath(posixpath.join(folder, entry.attrib["Target"])).lstrip("/")
        kind = posixpath.basename(entry.attrib["Type"])
        parts[entry.attrib["Id"]] = _Part(kind, stored_as.get(target.lower(), target))
    return parts


def _styles_that_matter(root: ElementTree.Element) -> dict[str, _Style]:
    """Return the styles that change a cell's meaning, by the number that cells name them with."""
    codes = dict.fromkeys(_BUILT_IN_PERCENT_FORMATS, "0%")
    for entry in root.iterfind("{*}numFmts/{*}numFmt"):
        codes[entry.get("numFmtId", "")] = entry.get("formatCode", "")
    struck_fonts = set()
    for index, font in enumerate(root.iterfind("{*}fonts/{*}font")):
        strike = font.find("{*}strike")
        if strike is not None and strike.get("val", "1") in _TRUE:
            struck_fonts.add(str(index))
    styles = {}
    for index, entry in enumerate(root.iterfind("{*}cellXfs/{*}xf")):
        style = _Style.of(codes.get(entry.get("numFmtId", "0"), ""), is_struck=entry.get("fontId") in struck_fonts)
        if style.matters:
            styles[str(index)] = style
    return styles


class _XlsxScan:
    """Collects a worksheet's appearance while its XML is streamed.

    A row or a cell that does not state its position follows the one before it.

    Attributes:
        appearance: The styled cells and hidden rows so far.
        formula_values: The saved value of each cell with a formula, or None if it has none.
    """

    def __init__(self, styles: Mapping[str, _Style]) -> None:
        self.appearance = Appearance()
        self.formula_values: dict[CellPosition, str | None] = {}
        self._styles = styles
        self._row = -1
        self._column = -1
        self._cell: _Attributes = {}
        self._has_formula = False
        self._awaits_value = False

    def start(self, tag: str, attributes: _Attributes) -> None:
        """Take in the start of an element: `c` is a cell, `f` its formula and `v` its value."""
        _, _, name = tag.rpartition(":")
        self._awaits_value = name == "v" and self._has_formula
        if name == "c":
            self._cell = attributes
            self._has_formula = False
            reference = attributes.get("r")
            self._column = column_index(reference.rstrip("0123456789")) if reference else self._column + 1
            if style := self._styles.get(attributes.get("s", "0")):
                _record_style(self.appearance, (self._row, self._column), style)
        elif name == "row":
            self._row = int(attributes["r"]) - 1 if "r" in attributes else self._row + 1
            self._column = -1
            if attributes.get("hidden") in _TRUE:
                self.appearance.hidden_rows.append(self._row)
        elif name == "f" and not tag.startswith("xm:"):  # xm:f belongs to a validation rule or a sparkline
            self._has_formula = True
            is_text = self._cell.get("t") in ("str", "inlineStr")  # a text result may rightly be empty
            self.formula_values[self._row, self._column] = "" if is_text else None

    def text(self, text: str) -> None:
        """Take in the text of an element."""
        if self._awaits_value and text.strip():
            self.formula_values[self._row, self._column] = text.strip()


# ods


def ods_appearance(content: bytes, sheet_name: str, height: int, width: int) -> Appearance:
    """Return the percentages and hidden rows of an ods sheet, within its first `height` rows and `width` columns."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        xml = archive.read("content.xml")
    scan = _OdsScan(sheet_name, height, width)
    if any(clue in xml for clue in _ODS_CLUES):
        _stream(xml, scan.start)
    return scan.appearance


class _OdsScan:
    """Collects the appearance of one ods sheet while the XML is streamed. One element can stand for many alike."""

    def __init__(self, sheet_name: str, height: int, width: int) -> None:
        self.appearance = Appearance()
        self._sheet_name = sheet_name
        self._height = height
        self._width = width
        self._is_in_sheet = False
        self._rows = range(0)
        self._columns = range(0)

    def start(self, tag: str, attributes: _Attributes) -> None:
        if tag == "table:table":
            self._is_in_sheet = attributes.get("table:name") == self._sheet_name
        elif self._is_in_sheet and tag == "table:table-row":
            self._rows = _following(self._rows, attributes.get("table:number-rows-repeated"), self._height)
            self._columns = range(0)
            if attributes.get("table:visibility") in ("collapse", "filter"):
                self.appearance.hidden_rows += self._rows
        elif self._is_in_sheet and tag in ("table:table-cell", "table:covered-table-cell"):
            self._columns = _following(self._columns, attributes.get("table:number-columns-repeated"), self._width)
            if attributes.get("office:value-type") == "percentage":
                self.appearance.percentages += itertools.product(self._rows, self._columns)


def _following(before: range, repeats: str | None, end: int) -> range:
    """Return the rows or columns that the next element stands for, as far as `end`."""
    return range(before.stop, min(before.stop + int(repeats or 1), end))
