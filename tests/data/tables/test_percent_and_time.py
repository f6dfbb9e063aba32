"""Percentages, durations and times of day."""

import datetime

import numpy as np
import openpyxl
import pandas as pd
import pytest
import xlsxwriter
import xlwt
from odf import opendocument
from odf import table as ods

from setpoint.data.tables.frames import table_from_frame
from setpoint.data.tables.reading import read_table
from setpoint.data.tables.writing import csv_text
from setpoint.errors import TableError

FRACTIONS = [0.034, 0.01286, 0.07, 0.07, 1.2]
SHOWN = [3.4, 1.286, 7, 7, 120]
HIDDEN = 2  # the position of the hidden run, which is row 4 of the sheet


def column(*cells, name="x"):
    return table_from_frame(pd.DataFrame({name: cells}, dtype=object))


def save_xlsx(path, code="0.0%"):
    with xlsxwriter.Workbook(path) as book:
        book.add_worksheet("Empty")
        sheet = book.add_worksheet("Runs")
        sheet.write_row(0, 1, ["speed", "scrap"])
        sheet.write_column(1, 1, range(5))
        sheet.write_column(1, 2, FRACTIONS, book.add_format({"num_format": code}))
        sheet.set_row(1 + HIDDEN, options={"hidden": True})


def save_xls(path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Runs")
    sheet.write(0, 1, "speed")
    sheet.write(0, 2, "scrap")
    for run, fraction in enumerate(FRACTIONS):
        sheet.write(run + 1, 1, run)
        sheet.write(run + 1, 2, fraction, xlwt.easyxf(num_format_str="0.0%"))
    sheet.row(1 + HIDDEN).hidden = True
    book.save(path)


def save_ods(path):
    book = opendocument.OpenDocumentSpreadsheet()
    sheet = ods.Table(name="Runs")
    header = ods.TableRow()
    header.addElement(ods.TableCell(numbercolumnsrepeated=2))
    for name in ("speed", "scrap"):
        header.addElement(ods.TableCell(valuetype="string", stringvalue=name))
    sheet.addElement(header)
    for run, fraction in enumerate(FRACTIONS):
        row = ods.TableRow(visibility="filter" if run == HIDDEN else "visible")
        row.addElement(ods.TableCell(numbercolumnsrepeated=2))
        row.addElement(ods.TableCell(valuetype="float", value=run))
        row.addElement(ods.TableCell(valuetype="percentage", value=fraction))
        sheet.addElement(row)
    book.spreadsheet.addElement(sheet)
    book.save(str(path))


@pytest.mark.parametrize(
    ("suffix", "save"), [("xlsx", save_xlsx), ("xlsm", save_xlsx), ("xls", save_xls), ("ods", save_ods)]
)
def test_every_workbook_shows_its_percentages_and_hidden_rows(tmp_path, suffix, save):
    path = tmp_path / f"runs.{suffix}"
    save(path)
    table = read_table(path)
    assert table.numbers("scrap").tolist() == SHOWN
    assert table.numbers("speed").tolist() == [0, 1, 2, 3, 4]
    assert table.unit("scrap") == "%"
    assert table.spellings("scrap")[0] == "3.4%"
    assert table.with_percent_as_fraction().numbers("scrap").tolist() == FRACTIONS
    assert [warning[:15] for warning in table.warnings] == ["Row 4 is hidden"]


@pytest.mark.parametrize("code", ['0.0"%"', r"0.0\%", "0.00_%"])
def test_a_percent_sign_that_is_only_printed_does_not_scale(tmp_path, code):
    save_xlsx(tmp_path / "runs.xlsx", code)
    assert read_table(tmp_path / "runs.xlsx").numbers("scrap").tolist() == FRACTIONS


@pytest.mark.parametrize(("name", "first"), [("percent-cells.xlsx", 3.39), ("percent-text.csv", 1)])
def test_the_percent_cases(cases, name, first):
    table = read_table(cases / "tables" / name)
    assert table.numbers("scrap")[0] == first
    assert table.unit("scrap") == "%"


def test_a_bare_number_of_the_same_size_is_a_percentage():
    assert column("3.4%", "5%", 4.1, 0).numbers("x").tolist() == [3.4, 5, 4.1, 0]


@pytest.mark.parametrize("name", ["scrap", "scrap [%]"])
def test_a_bare_fraction_among_percentages_is_refused(name):
    with pytest.raises(TableError, match=r'"0.041".*Write it with a % sign'):
        column("3.4%", "5%", 0.041, name=name).numbers(name)


@pytest.mark.parametrize(
    ("file", "name", "levels"),
    [("durations.csv", "cure time", [90, 150, 210]), ("durations.xlsx", "cure time", [900, 1800, 2700])],
)
def test_the_duration_cases(cases, file, name, levels):
    table = read_table(cases / "tables" / file)
    assert table.kind(name) == "number"
    assert np.unique(table.numbers(name)).tolist() == levels
    assert table.unit(name) == "s"
    assert table.warnings == ()


def test_a_response_that_grows_down_the_sheet_is_no_clock(cases):
    table = read_table(cases / "tables" / "duration-response.xlsx")
    assert table.kind("cycle time") == "number"
    assert table.numbers("cycle time").min() == 78


@pytest.mark.parametrize(
    ("name", "cells", "values", "unit"),
    [
        ("t [h:min]", ["1:30", "12:00"], [5400, 43200], "s"),
        ("t (mm:ss)", ["1:30", "12:00"], [90, 720], "s"),
        ("t [min]", ["1:30", 2], [1.5, 2], "min"),
        ("t [h]", ["1:30", "36:00"], [1.5, 36], "h"),
        ("t", ["1:18.5", "0:59,25"], [78.5, 59.25], "s"),
        ("t", ["0:01:30", "0:02:30", 120], [90, 150, 120], "s"),
        ("t", [datetime.timedelta(hours=30), datetime.timedelta(seconds=1.5)], [108000, 1.5], "s"),
        ("t", ["0 days 00:01:18", "2 days 00:00:00"], [78, 172800], "s"),
        ("t", ["6:00:00", "12:00:00", "18:00:00"] * 3, [21600, 43200, 64800] * 3, "s"),
    ],
)
def test_durations_keep_their_value_and_unit_when_they_are_copied(read, name, cells, values, unit):
    table = column(*cells, name=name)
    copy = read(csv_text(pd.DataFrame({name: table.spellings(name), "y": 1})))
    for found in (table, copy):
        assert found.kind(name) == "number"
        assert found.numbers(name).tolist() == values
        assert found.unit(name) == unit


def test_times_of_a_day_or_more_in_a_workbook_are_durations(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["ageing", "hardness"])
    for hours in (12, 24, 36, 48):
        book.active.append([hours / 24, 100 + hours])
        book.active.cell(book.active.max_row, 1).number_format = "h:mm:ss"
    book.save(tmp_path / "runs.xlsx")
    assert (read_table(tmp_path / "runs.xlsx").numbers("ageing") / 3600).tolist() == [12, 24, 36, 48]


def test_two_parts_without_a_unit_get_a_warning():
    table = column("1:30", "2:30")
    assert table.numbers("x").tolist() == [90, 150]
    assert "[h:min]" in table.warnings[0]


def test_a_bare_number_of_another_size_among_durations_is_refused():
    with pytest.raises(TableError, match="could be in any unit"):
        column("0:01:30", "0:02:30", 2).numbers("x")


@pytest.mark.parametrize("start", [0, 8, 22])
@pytest.mark.parametrize("pattern", ["%H:%M", "%H:%M:%S"])
def test_the_clock_of_a_log_stays_a_time(start, pattern):
    times = pd.date_range(f"2024-01-01 {start}:00", periods=40, freq="7min").strftime(pattern)
    table = column(*times, name="Zeit")
    assert table.kind("Zeit") == "date"
    assert table.warnings == ()


def test_shifts_beside_dates_are_times_of_day():
    frame = pd.DataFrame({"day": np.repeat(["2024-01-01", "2024-01-02"], 3), "at": ["06:00", "14:00", "22:00"] * 2})
    assert table_from_frame(frame).kind("at") == "date"


def test_scattered_times_of_the_working_day_get_a_warning():
    table = column("13:40", "09:15", "10:05", "08:20")
    assert table.kind("x") == "date"
    assert "[min:s]" in table.warnings[0]


@pytest.mark.parametrize(("name", "cells"), [("mix ratio", ["1:10", "1:20"]), ("mix", ["1:5", "1:10", "1:15", "1:20"])])
def test_ratios_are_labels(name, cells):
    assert column(*cells * 3, name=name).kind(name) == "text"


def test_spellings_do_not_depend_on_the_files_decimal_mark(read):
    table = read("a;b;c;d\n1,286;3,4%;2,5 mm;007\n0,5;1,286%;3 mm;010\n")
    spelt = [table.spellings(name).tolist() for name in table.columns]
    assert spelt == [["1.286", "0.5"], ["3.4%", "1.286%"], ["2.5 mm", "3 mm"], ["007", "010"]]
    assert [table.unit(name) for name in table.columns] == ["", "%", "mm", ""]


def test_a_percent_sign_may_stand_before_the_number(read):
    table = read("hız;fire\n10;%39,14\n20;% 5\n30;-%0,5\n40;%-1,5\n")
    assert table.numbers("fire").tolist() == [39.14, 5, -0.5, -1.5]
    assert table.unit("fire") == "%"
