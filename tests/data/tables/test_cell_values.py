import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from setpoint.data.tables.frames import table_from_frame
from setpoint.errors import TableError

MARCH_FIRST = 1_709_251_200
DAY = 86_400


def column(*cells, name="x"):
    return table_from_frame(pd.DataFrame({name: list(cells)}, dtype=object))


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["−1.5", "(2.5)", "3.5-", "+4", "1e3", "１２"], [-1.5, -2.5, -3.5, 4, 1000, 12]),
        (["1,234.5", "1,200", "1'000", "12,34,567"], [1234.5, 1200, 1000, 1234567]),
        (["1.234,5", "1.200", "1,286"], [1234.5, 1200, 1.286]),
        (["0.5", "0,7"], [0.5, 0.7]),
        (["1", "", "na", "?", "N/A", "-", "#N/A"], [1] + [np.nan] * 6),
        (["7%", "12.5 %"], [7, 12.5]),
        (["$1.50", "$2"], [1.5, 2]),
        (["10mm", "20 mm"], [10, 20]),
    ],
)
def test_spellings_of_numbers(cells, expected):
    table = column(*cells)
    assert table.kind("x") == "number"
    assert_array_equal(table.numbers("x"), expected)


def test_percent_under_a_header_in_percent_keeps_its_size():
    assert column("85%", "90", name="yield [%]").numbers("yield").tolist() == [85, 90]


@pytest.mark.parametrize("bad", ["3600 s", "<0.002", "150-200", "12O0", "inf", "1e999", "1_0", "10²", "5%", "None"])
def test_one_bad_cell_is_named_and_leaves_the_column_numeric(read, bad):
    table = read(f"a,power\n1,3000\n2,3300\n3,{bad}\n4,3600\n")
    assert table.kind("power") == "number"
    assert table.numbers("a").tolist() == [1, 2, 3, 4]
    with pytest.raises(TableError, match=f'runs.csv, row 4: "{bad}" in column "power" is not a number'):
        table.numbers("power")
    assert table.take(np.array([3, 0])).numbers("power").tolist() == [3600, 3000]


def test_a_unit_other_than_the_headers_is_refused():
    with pytest.raises(TableError, match='Write it in "mm"'):
        column("1 cm", "2 cm", name="depth [mm]").numbers("depth")


def test_another_column_settles_the_decimal_mark(read):
    assert read("speed;Ra\n1,286;0,435\n").numbers("speed").tolist() == [1.286]


@pytest.mark.parametrize("text", ["n;x\n1;1,286\n2;2,450\n", 'n,x\n1,"1,286"\n2,"2,450"\n'])
def test_an_ambiguous_column_is_refused_until_the_mark_is_named(read, text):
    with pytest.raises(TableError, match=r'row 2: "1,286" in column "x" could have .* decimal='):
        read(text).numbers("x")
    assert read(text, decimal=",").numbers("x").tolist() == [1.286, 2.45]
    assert read(text, decimal=".").numbers("x").tolist() == [1286, 2450]


def test_three_decimals_are_decimals_unless_the_file_suggests_thousands(read):
    assert read("n,x\n1,1.200\n2,2.450\n").numbers("x").tolist() == [1.2, 2.45]
    assert read("n\tx\n1\t5.728\n2\t6.307\n").numbers("x").tolist() == [5.728, 6.307]
    with pytest.raises(TableError, match="thousands"):
        read("n\tx\n1\t900\n2\t1.200\n").numbers("x")


@pytest.mark.parametrize(
    "cells", [["316L", "304", "17-4PH"], ["304", "316", "410", "316L"] * 3, ["304L", "316L"], ["10-20", "20-45"]]
)
def test_grades_are_text(cells):
    assert column(*cells).kind("x") == "text"
    assert column(*cells).labels("x").tolist() == cells


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ([1.0, "2.0", 2.5, None], ["1", "2", "2.5", None]),
        (["007", "7", "12345678901234567890"], ["007", "7", "12345678901234567890"]),
        (["dry", "Dry", " Dry ", "Ｄry", "Dry."], ["Dry"] * 5),
        (["Ce\u0301ramique", "Céramique"], ["Céramique"] * 2),
        (["None", "oil", "n/a", "?", "NA", "-"], ["None", "oil", None, None, None, None]),
        (["EU", "NA"], ["EU", "NA"]),
        (["K", "Na"], ["K", "Na"]),
        (["-", "+"], ["-", "+"]),
        ([True, False], ["true", "false"]),
    ],
)
def test_labels(cells, expected):
    assert column(*cells).labels("x").tolist() == expected


@pytest.mark.parametrize(
    "cells",
    [
        ["2024-03-01", "2024-03-13"],
        ["01/03/2024", "13/03/2024"],
        ["3/1/24", "3/13/24"],
        ["01.03.2024 00:00", "13.03.2024 00:00"],
        ["1 Mar 2024", "13-MAR-24"],
        ["March 1, 2024 12:00 AM", "Wed, 13 March 2024"],
        ["2024-03-01T01:00:00+01:00", "2024-03-13T00:00:00Z"],
        ["2024年3月1日", "2024/3/13"],
        [45352, 45364],
        [20240301, 20240313],
    ],
)
def test_spellings_of_dates(cells):
    table = column(*cells, "", name="date")
    assert table.kind("date") == "date"
    assert_array_equal(table.times("date"), [MARCH_FIRST, MARCH_FIRST + 12 * DAY, np.nan])


def test_ambiguous_dates_are_refused_only_where_the_order_depends_on_it():
    assert np.diff(column("03/01/2024", "03/02/2024").times("x")).tolist() == [DAY]
    with pytest.raises(TableError, match='"01/02/2024" in column "x" could have the day or the month first'):
        column("01/02/2024", "02/01/2024").times("x")
    with pytest.raises(TableError, match='row 3: "soon" in column "x" is not a date'):
        column("2024-01-01", "2024-01-01", "soon").times("x")


def test_frames_of_every_dtype_are_read_and_left_alone():
    frame = pd.DataFrame(
        {
            "single": np.array([0.1, np.nan], dtype="float32"),
            "nullable": pd.array([1, None], dtype="Int64"),
            "string": pd.array(["0,5", None], dtype="string"),
            "category": pd.Categorical(["a", None]),
            "flag": pd.array([True, None], dtype="boolean"),
            "when": pd.to_datetime(["2024-03-01 01:00+01:00", None]),
            7: [1.0, 2.0],
        }
    )
    before = frame.copy()
    table = table_from_frame(frame)
    table.numbers("7")[0] = 99
    assert [table.labels(name).tolist() for name in table.columns[:5]] == [
        [first, None] for first in ("0.1", "1", "0.5", "a", "true")
    ]
    assert_array_equal(table.times("when"), [MARCH_FIRST, np.nan])
    assert table.numbers("7").tolist() == [1, 2]
    pd.testing.assert_frame_equal(frame, before)


@pytest.mark.parametrize("frame", [pd.DataFrame(), pd.DataFrame([[1, 2]], columns=["a", "a "]), [[1, 2]]])
def test_unusable_frames_are_refused(frame):
    with pytest.raises(TableError):
        table_from_frame(frame)


def test_to_frame_keeps_identifiers_and_unreadable_cells(read):
    frame = read("id;x;y\n007;0,5;1\n008;1,5;<2\n").to_frame()
    assert frame.to_dict("list") == {"id": ["007", "008"], "x": [0.5, 1.5], "y": ["1", "<2"]}


def test_a_stray_decimal_comma_does_not_turn_another_column_into_thousands(read):
    with pytest.raises(TableError, match="decimal="):
        read('n,x\n1,1.286\n"1,5",2.450\n').numbers("x")
