import datetime

import numpy as np
import openpyxl
import pandas as pd
import pytest
import xlwt
from odf import opendocument
from odf import table as odf_table
from openpyxl.styles import Font

from setpoint.data.tables import limits
from setpoint.data.tables.reading import read_table
from setpoint.errors import TableError

RUNS = [["tool", "speed", "Ra"], ["A", 900, 0.435], ["B", 1200, 1.286], ["A", 1500, 0.7]]


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return book


@pytest.fixture
def read_book(tmp_path):
    def save_and_read(book, **options):
        book.save(tmp_path / "runs.xlsx")
        return read_table(tmp_path / "runs.xlsx", **options)

    return save_and_read


def save(path):
    if path.suffix != ".xls":
        pd.DataFrame(RUNS[1:], columns=RUNS[0]).to_excel(path, sheet_name="Trials", index=False, startrow=2, startcol=1)
        return path
    book = xlwt.Workbook()
    sheet = book.add_sheet("Trials")
    for (row, column), value in np.ndenumerate(np.array(RUNS, dtype=object)):
        sheet.write(row + 2, column + 1, value)
    book.save(path)
    return path


@pytest.mark.parametrize("suffix", ["xlsx", "xls", "ods"])
def test_each_format_is_read_with_its_cell_names(tmp_path, suffix):
    table = read_table(save(tmp_path / f"runs.{suffix}"))
    assert table.to_frame().to_numpy().tolist() == RUNS[1:]
    assert table.where(1, "ra") == f'runs.{suffix}, sheet "Trials", cell D5'


@pytest.mark.parametrize("suffix", ["xlsx", "xls", "ods"])
def test_a_cut_off_workbook_is_refused(tmp_path, suffix):
    path = save(tmp_path / f"runs.{suffix}")
    path.write_bytes(path.read_bytes()[:1500])
    with pytest.raises(TableError, match="damaged, cut off"):
        read_table(path)


def test_native_cells(read_book):
    day = datetime.datetime(2024, 3, 1, 6)
    table = read_book(
        workbook(Trials=[["when", "wet", "x", "y"], [day, True, "0,5", "#DIV/0!"], [day.date(), False, 2, 3]])
    )
    assert table.times("when").tolist() == [1_709_272_800, 1_709_251_200]
    assert table.labels("wet").tolist() == ["true", "false"]
    assert table.numbers("x").tolist() == [0.5, 2]
    assert table.notes == ('Column "y": 1 cell with "#DIV/0!" read as empty.',)


def test_merged_cells(read_book):
    book = workbook(
        Trials=[["run", "Settings", None, "Ra"], [None, "speed", "feed"], [1, 900, 0.1, 2], [2, None, 0.2, 3]]
    )
    for cells in ("A1:A2", "B1:C1", "D1:D2", "B3:B4"):
        book["Trials"].merge_cells(cells)
    assert read_book(book).to_frame().to_dict("list") == {
        "run": [1, 2],
        "speed": [900, 900],
        "feed": [0.1, 0.2],
        "Ra": [2, 3],
    }


def test_the_sheet_is_chosen_by_its_columns_or_asked_for(read_book):
    book = workbook(
        Notes=[["Read me"], ["Trials of March"]], Trials=RUNS, Costs=[["item", "price"], ["A", 3]], Blank=[]
    )
    assert read_book(book, wanted=["ra"]).name == 'runs.xlsx, sheet "Trials"'
    assert read_book(book, sheet="costs").columns == ("item", "price")
    with pytest.raises(TableError, match=r'"Trials" and "Costs"\. Choose one with sheet'):
        read_book(book)
    with pytest.raises(TableError, match=r'"sped" is missing\. Did you mean "speed"'):
        read_book(book, wanted=["sped"])
    with pytest.raises(TableError, match=r'no sheet "Trails"\. Did you mean "Trials"'):
        read_book(book, sheet="Trails")
    book["Costs"].sheet_state = "hidden"
    assert read_book(book).notes == ('Sheet "Trials" read, and not "Notes".',)


def test_a_faulty_sheet_is_not_passed_over_for_a_side_table(read_book):
    book = workbook(Costs=[["item", "price"], ["A", 3]], Trials=[["speed", "Ra", "Ra"], [1, 2, 3]])
    with pytest.raises(TableError, match='sheet "Trials", row 1: 2 columns are named "Ra"'):
        read_book(book, wanted=["Ra"])


def test_a_far_off_cell_is_refused_but_far_off_formatting_is_harmless(read_book):
    book = workbook(Trials=RUNS)
    book["Trials"]["XFD1048576"].number_format = "0.00"
    assert len(read_book(book)) == 3
    book["Trials"]["XFD1048576"] = 1
    with pytest.raises(TableError, match="reaches row 1,048,576 and column XFD"):
        read_book(book)


def test_a_far_off_cell_in_ods_is_refused(tmp_path):
    sheet = odf_table.Table(name="Trials")
    for rows, columns, value in ((1, 1, 1), (1_000_000, 1, None), (1, 16_000, 1)):
        row = odf_table.TableRow(numberrowsrepeated=rows)
        content = {"valuetype": "float", "value": value} if value else {}
        row.addElement(odf_table.TableCell(numbercolumnsrepeated=columns, **content))
        sheet.addElement(row)
    book = opendocument.OpenDocumentSpreadsheet()
    book.spreadsheet.addElement(sheet)
    book.save(tmp_path / "runs.ods")
    with pytest.raises(TableError, match="far from the table"):
        read_table(tmp_path / "runs.ods")


def test_unpacked_size_is_limited(read_book, monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(TableError, match="unpacks to"):
        read_book(workbook(Trials=RUNS))


def test_cells_that_are_struck_through_are_named(read_book):
    book = workbook(Trials=RUNS)
    book["Trials"]["B3"].font = Font(strike=True)
    book["Trials"]["H2"].font = Font(strike=True)  # an empty cell
    book["Trials"]["B4"].font = Font(strike=False, bold=True)
    (warning,) = read_book(book).warnings
    assert warning.startswith("Row 3 has cells that are struck through")
