"""What a sheet shows and calamine does not report: percentages, units, hidden rows, struck cells, unsaved formulas.

The XML of xlsx and ods is streamed, and only if a search of its bytes finds a sign of one of these, since a full
workbook library takes ten times as long as reading the values does.
"""

import io
import itertools
import posixpath
import re
import zipfile
from collections.abc import Callable
from dataclasses import dataclass, field
from xml.etree import ElementTree
from xml.parsers import expat

from setpoint.data.tables.cells import column_index
from setpoint.data.tables.units import is_unit, unbracketed

Place = tuple[int, int]
"""A row and a column of the sheet, both counted from 0."""
Attributes = dict[str, str]

_BUILT_IN_PERCENT_FORMATS = ("9", "10")
_LITERAL_IN_FORMAT = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]')
_NUMBER_THEN_TEXT = re.compile(r"(?:[#0?,. ]*[#0?](?:E[-+]0+)?|General)(?![,#0?])(.+)", re.IGNORECASE)
_NOT_PRINTED = re.compile(r'("[^"]*"|\\.)|[_*].|\[[^\]]*\]')
_CURRENCY = re.compile(r"[$€£¥]|EUR|USD")
_XLSX_SIGNS = re.compile(rb"hidden=[\"'][1t]|f(?:>| [^>]*/>)\s*<(?:/(?:\w+:)?c>|(?:\w+:)?v ?/>|(?:\w+:)?v><)")
_ODS_SIGNS = (b"percentage", b"visibility=")
_TRUE = ("1", "true")


@dataclass
class Appearance:
    """The cells and rows of one sheet that are not what their values alone suggest."""

    percentages: list[Place] = field(default_factory=list)
    hidden_rows: list[int] = field(default_factory=list)
    unsaved_formulas: list[Place] = field(default_factory=list)
    struck: list[Place] = field(default_factory=list)
    units: dict[Place, str] = field(default_factory=dict)


def is_percent_format(code: str) -> bool:
    """Return whether a number format multiplies by 100, as `0.0%` does and `0.0"%"` does not."""
    return "%" in _LITERAL_IN_FORMAT.sub("", code)


def unit_of_format(code: str) -> str:
    """Return the unit that a number format prints after the number as it is stored, or else the empty string.

    `0.0," kN"` has none, since its comma divides by 1,000. Nor has a currency format, which is put on prices per
    kilogram or per hour as well.
    """
    printed = _NOT_PRINTED.sub(lambda part: part[1] or "", code.partition(";")[0])
    found = _NUMBER_THEN_TEXT.fullmatch(printed)
    if not found or is_percent_format(code):
        return ""
    unit = unbracketed(re.sub(r'["\\]', "", found[1]).strip())
    return unit if is_unit(unit) and not _CURRENCY.fullmatch(unit) else ""


def xls_appearance(content: bytes, sheet_name: str) -> Appearance:
    """Look at a sheet of an xls workbook, whose formulas always have a value."""
    import xlrd

    with xlrd.open_workbook(
        file_contents=content, formatting_info=True, on_demand=True, ragged_rows=True, logfile=io.StringIO()
    ) as book:
        sheet = book.sheet_by_name(sheet_name)
        formats = {key for key, found in book.format_map.items() if is_percent_format(found.format_str or "")}
        styles = {style.xf_index for style in book.xf_list if style.format_key in formats}
        appearance = Appearance(hidden_rows=[row for row, info in sheet.rowinfo_map.items() if info.hidden])
        struck = {style.xf_index for style in book.xf_list if book.font_list[style.font_index].struck_out}
        unit_of = {key: unit_of_format(found.format_str or "") for key, found in book.format_map.items()}
        units = {style.xf_index: unit for style in book.xf_list if (unit := unit_of.get(style.format_key))}
        if styles or struck or units:
            for row in range(sheet.nrows):
                columns = range(sheet.row_len(row))
                appearance.percentages += [(row, j) for j in columns if sheet.cell_xf_index(row, j) in styles]
                appearance.struck += [(row, j) for j in columns if sheet.cell_xf_index(row, j) in struck]
                appearance.units |= {
                    (row, j): unit for j in columns if (unit := units.get(sheet.cell_xf_index(row, j)))
                }
        return appearance


def xlsx_appearance(content: bytes, sheet_name: str) -> Appearance:
    """Look at a sheet of an xlsx or xlsm workbook."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        book_path = next(path for kind, path in _related(archive, "").values() if kind == "officeDocument")
        book = ElementTree.fromstring(archive.read(book_path))
        parts = _related(archive, book_path)
        sheet = next(sheet for sheet in book.iterfind("{*}sheets/{*}sheet") if sheet.get("name") == sheet_name)
        identifier = next(value for key, value in sheet.items() if key.endswith("}id"))
        xml = archive.read(parts[identifier][1])
        formats: dict[str, str] = {}
        struck: set[str] = set()
        for kind, path in parts.values():
            if kind == "styles" and path in archive.namelist():
                root = ElementTree.fromstring(archive.read(path))
                formats, struck = _number_formats(root), _struck_styles(root)
    styles = {style for style, code in formats.items() if is_percent_format(code)}
    units = {style: unit for style, code in formats.items() if (unit := unit_of_format(code))}
    is_uncalculated = any(entry.get("fullCalcOnLoad") in _TRUE for entry in book.iterfind("{*}calcPr"))
    may_hold_stand_ins = is_uncalculated and b"f><v>0</v>" in xml
    if not (styles or struck or units or may_hold_stand_ins or _XLSX_SIGNS.search(xml)):
        return Appearance()
    scan = _XlsxScan(styles, struck, units)
    _stream(xml, scan.start, scan.text)
    # Some programs that cannot calculate store 0 for every formula, and ask the spreadsheet to do it on opening.
    has_only_stand_ins = is_uncalculated and set(scan.formulas.values()) <= {"0", None}
    unsaved = [place for place, value in scan.formulas.items() if value is None or has_only_stand_ins]
    return Appearance(scan.percentages, scan.hidden_rows, unsaved, scan.struck, scan.units)


def ods_appearance(content: bytes, sheet_name: str, height: int, width: int) -> Appearance:
    """Look at a sheet of an ods workbook, as far as its values reach."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        xml = archive.read("content.xml")
    scan = _OdsScan(sheet_name, height, width)
    if any(sign in xml for sign in _ODS_SIGNS):
        _stream(xml, scan.start)
    return scan.appearance


def _stream(xml: bytes, start: Callable[[str, Attributes], None], text: Callable[[str], None] | None = None) -> None:
    parser = expat.ParserCreate()
    parser.StartElementHandler = start
    parser.CharacterDataHandler = text
    parser.Parse(xml, True)


def _related(archive: zipfile.ZipFile, part: str) -> dict[str, tuple[str, str]]:
    """Return the kind and the path of each part that this one refers to, by its identifier."""
    folder, name = posixpath.split(part)
    stored_as = {path.replace("\\", "/").lower(): path for path in archive.namelist()}
    listing = stored_as[posixpath.join(folder, "_rels", f"{name}.rels").lower()]
    related = {}
    for entry in ElementTree.fromstring(archive.read(listing)):
        path = posixpath.normpath(posixpath.join(folder, entry.attrib["Target"])).lstrip("/")
        related[entry.attrib["Id"]] = (posixpath.basename(entry.attrib["Type"]), stored_as.get(path.lower(), path))
    return related


def _number_formats(root: ElementTree.Element) -> dict[str, str]:
    """Return the code of each style's number format."""
    codes = dict.fromkeys(_BUILT_IN_PERCENT_FORMATS, "0%")
    for entry in root.iterfind("{*}numFmts/{*}numFmt"):
        codes[entry.get("numFmtId", "")] = entry.get("formatCode", "")
    formats = [codes.get(style.get("numFmtId", "0"), "") for style in root.iterfind("{*}cellXfs/{*}xf")]
    return {str(index): code for index, code in enumerate(formats)}


def _struck_styles(root: ElementTree.Element) -> set[str]:
    strikes = [font.find("{*}strike") for font in root.iterfind("{*}fonts/{*}font")]
    fonts = {str(index) for index, found in enumerate(strikes) if found is not None and found.get("val", "1") in _TRUE}
    return {str(index) for index, style in enumerate(root.iterfind("{*}cellXfs/{*}xf")) if style.get("fontId") in fonts}


class _XlsxScan:
    """Follows a worksheet's rows and cells. One that does not state its place comes next after the one before."""

    def __init__(self, percent_styles: set[str], struck_styles: set[str], style_units: dict[str, str]) -> None:
        self.units: dict[Place, str] = {}
        self.struck: list[Place] = []
        self.percentages: list[Place] = []
        self.hidden_rows: list[int] = []
        self.formulas: dict[Place, str | None] = {}
        self._percent_styles = percent_styles
        self._struck_styles = struck_styles
        self._style_units = style_units
        self._row = -1
        self._column = -1
        self._cell: Attributes = {}
        self._has_formula = False
        self._awaits_value = False

    def start(self, tag: str, attributes: Attributes) -> None:
        name = tag.rpartition(":")[2]
        self._awaits_value = name == "v" and self._has_formula
        if name == "c":
            self._cell = attributes
            self._has_formula = False
            reference = attributes.get("r")
            self._column = column_index(reference.rstrip("0123456789")) if reference else self._column + 1
            if attributes.get("s", "0") in self._percent_styles:
                self.percentages.append((self._row, self._column))
            if attributes.get("s", "0") in self._struck_styles:
                self.struck.append((self._row, self._column))
            if unit := self._style_units.get(attributes.get("s", "0")):
                self.units[self._row, self._column] = unit
        elif name == "row":
            self._row = int(attributes["r"]) - 1 if "r" in attributes else self._row + 1
            self._column = -1
            if attributes.get("hidden") in _TRUE:
                self.hidden_rows.append(self._row)
        elif name == "f" and not tag.startswith("xm:"):  # xm:f belongs to a validation rule or a sparkline
            self._has_formula = True
            is_text = self._cell.get("t") in ("str", "inlineStr")  # which may rightly be empty
            self.formulas[self._row, self._column] = "" if is_text else None

    def text(self, text: str) -> None:
        if self._awaits_value and text.strip():
            self.formulas[self._row, self._column] = text.strip()


class _OdsScan:
    """Follows the rows and cells of one table of an ods workbook, where one element can stand for many alike."""

    def __init__(self, sheet_name: str, height: int, width: int) -> None:
        self.appearance = Appearance()
        self._sheet_name = sheet_name
        self._height = height
        self._width = width
        self._is_in_sheet = False
        self._rows = range(0)
        self._columns = range(0)

    def start(self, tag: str, attributes: Attributes) -> None:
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
    return range(before.stop, min(before.stop + int(repeats or 1), end))
