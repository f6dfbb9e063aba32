from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from setpoint.data.sheets.formats import sheet_bytes
from setpoint.data.tables.writing import csv_text
from setpoint.errors import OutputError


def test_numbers_and_booleans_are_spelt_plainly():
    frame = pd.DataFrame(
        {
            "a": [0.1 + 0.2, 900.0, np.nan, -0.0],
            "b": [True, False, True, False],
            "c": pd.array([1, None, -3, 10**17 + 1], dtype="Int64"),
            "d": np.array([0.1, -2.5, 1e-7, 3], dtype="float32"),
            "e": [True, 1, 0.1 + 0.2, None],
        }
    )
    assert csv_text(frame).splitlines() == [
        "a,b,c,d,e",
        "0.3,true,1,0.1,true",
        "900,false,,-2.5,1",
        ",true,-3,1e-07,0.3",
        "0,false,100000000000000001,3,",
    ]


def test_formulas_stay_text():
    frame = pd.DataFrame({"=a": ["=1+1", "@SUM(A1)", "\t-2+3", "-5", "+", "x;=1", "\x1b[2J"]})
    assert csv_text(frame).splitlines() == ["'=a", "'=1+1", "'@SUM(A1)", "'-2+3", "-5", "+", '"x;=1"', r"\x1b[2J"]


def test_what_is_written_reads_back(read):
    labels = ["=1+1", "'=quoted", "-x", 'say "hi"', "a,b", "c;d", "é", "'tis", "None"]
    frame = pd.DataFrame({"+tool, kind": labels, "@depth [µm]": np.linspace(-1.125, 1.125, 9)})
    table = read(csv_text(frame))
    assert table.columns == tuple(frame.columns)
    assert table.labels("+tool, kind").tolist() == labels
    assert table.numbers("@depth").tolist() == frame["@depth [µm]"].tolist()


def test_a_frame_without_rows_keeps_its_header():
    assert csv_text(pd.DataFrame({"a": [], "b": []})) == "a,b\n"


def test_a_workbook_keeps_dates_and_long_numbers(read):
    frame = pd.DataFrame(
        {"day": pd.to_datetime(["2024-03-01", "2024-03-02"]), "lot": [10**17 + 1, 2], "x": [1, np.inf]}
    )
    table = read(sheet_bytes(frame, Path("runs.xlsx")))
    assert table.spellings("day").tolist() == ["2024-03-01", "2024-03-02"]
    assert table.spellings("lot").tolist() == ["100000000000000001", "2"]


@pytest.mark.parametrize("cells", [np.zeros((1_048_576, 1)), np.zeros((1, 16_385)), [["x" * 32_768]]])
def test_what_a_workbook_would_lose_is_refused(cells):
    with pytest.raises(OutputError, match=r"Write a \.csv"):
        sheet_bytes(pd.DataFrame(cells), Path("runs.xlsx"))
