"""Units that stand only in a workbook's number formats. The runs are generated."""

import pandas as pd
import pytest
import xlsxwriter
import xlwt

from setpoint import Study
from setpoint.data.tables.reading import read_table
from setpoint.errors import TableError

FORCES = [0.12, 1.286, 2.0]
KILONEWTONS = '0.00" kN"'


def save(path, codes, header="force"):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["speed", header])
        for row, (force, code) in enumerate(zip(FORCES, codes, strict=True), start=1):
            sheet.write(row, 0, 10 * row)
            sheet.write(row, 1, force, book.add_format({"num_format": code}))
    return path


@pytest.mark.parametrize(
    ("code", "unit"),
    [
        (KILONEWTONS, "kN"),
        (r"#,##0.0\ \k\N", "kN"),
        ('General" mm/min"', "mm/min"),
        ('[Blue]0.0 "°C"_);[Red]-0.0 "°C"', "°C"),
        ('0.0"%"', "%"),
        ('0.0," kN"', ""),
        ('0.00" approx."', ""),
        ('#,##0.00 "€"', ""),
        ("0.00E+00", ""),
    ],
)
def test_a_format_gives_the_unit_and_leaves_the_numbers(tmp_path, code, unit):
    table = read_table(save(tmp_path / "runs.xlsx", [code] * 3), decimal=",")
    assert table.unit("force") == unit
    assert table.numbers("force").tolist() == FORCES


def test_an_xls_format_gives_the_unit(tmp_path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Runs")
    sheet.write(0, 0, "force")
    for row, force in enumerate(FORCES, start=1):
        sheet.write(row, 0, force, xlwt.easyxf(num_format_str=KILONEWTONS))
    book.save(tmp_path / "runs.xls")
    assert read_table(tmp_path / "runs.xls").unit("force") == "kN"


def test_a_cell_without_the_format_is_in_the_same_unit(tmp_path):
    table = read_table(save(tmp_path / "runs.xlsx", [KILONEWTONS, KILONEWTONS, "General"]))
    assert table.unit("force") == "kN"
    assert table.numbers("force").tolist() == FORCES


@pytest.mark.parametrize(("header", "others"), [("force", '0.00" N"'), ("force [N]", "General")])
def test_a_format_in_another_unit_than_its_column_is_refused(tmp_path, header, others):
    table = read_table(save(tmp_path / "runs.xlsx", [KILONEWTONS, others, others], header))
    with pytest.raises(TableError, match=r"cell B2.*formatted as kN, but the column is in N"):
        table.numbers("force")


def test_predict_refuses_a_format_in_another_unit_than_the_models(tmp_path):
    runs = pd.DataFrame([(speed, force) for speed in (10, 20, 30) for force in (100, 150, 200)])
    runs = runs.set_axis(["speed", "force [N]"], axis=1).assign(y=runs[0] + runs[1] / 7)
    model = Study(runs, responses={"y": "maximize"}, model="linear").run().model
    with pytest.raises(TableError, match="is in kN, but the model takes it in N"):
        model.predict(save(tmp_path / "new.xlsx", [KILONEWTONS] * 3))
