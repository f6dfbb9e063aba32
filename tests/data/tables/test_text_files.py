import gzip

import numpy as np
import pytest

from setpoint.data.tables import limits
from setpoint.data.tables.reading import read_table
from setpoint.errors import TableError

HEADER = "run,tool,speed [rpm],Ra [µm]\n"
BODY = "1,carbide,900,0.435\n2,ceramic,1200,1.286\n3,carbide,1500,0.7\n4,ceramic,1200,0.9\n"
CLEAN = HEADER + BODY
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")

SAME_TABLE = {
    "clean": CLEAN,
    "semicolons": SEMICOLONS,
    "thousands points": SEMICOLONS.replace("1200", "1.200").replace("1500", "1.500"),
    "thousands spaces": SEMICOLONS.replace("1200", "1\u202f200"),
    "thousands commas": CLEAN.replace("1200", '"1,200"').replace("1500", '"1,500"'),
    "sep line": "sep=;\n" + SEMICOLONS,
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", " | "),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.strip(),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "title": "Turning trials, March\n\n" + CLEAN,
    "title with semicolons": "Trials, March;;;\n;;;\n" + SEMICOLONS,
    "export details": "Operator:,Kim\nExported,2024-03-01\n# lathe 4\n\n" + CLEAN,
    "details as wide as the table": "Project,Alpha,Operator,Kim\n\n" + CLEAN,
    "a group name over each column": "Info,Tooling,Input,Output\n" + CLEAN,
    "mean with its spread": CLEAN + "Mean ± SD,,1200,0.83\n",
    "units row": "run,tool,speed,Ra\n,,rpm,µm\n" + BODY,
    "bracketed units row": "run,tool,speed,Ra\n[-],[-],[rpm],[µm]\n" + BODY,
    "sparse group names": ",Settings,,Results\n" + CLEAN,
    "repeated group names": "Info,Settings,Settings,Results\n" + CLEAN,
    "two halves of a header": "run,Settings,,Ra [µm]\n,tool,speed [rpm],\n" + BODY,
    "groups, names and units": "Info,Settings,Settings,Results\nrun,tool,speed,Ra\n-,-,rpm,µm\n" + BODY,
    "line break in a header": CLEAN.replace("speed [rpm]", '" speed\n[rpm] "'),
    "empty rows and columns": "\n,,,,\n" + CLEAN.replace(",", ",,").replace("\n3", "\n\n   \n3") + ",,,\n",
    "totals": CLEAN + "Total,,4800,3.321\n",
    "totals without a label": CLEAN + ",,4800,3.321\n",
    "statistics": CLEAN + "\n,Mean,1200,0.83\n,Std. dev.,245,0.36\n,Max,1500,1.286\n",
    "subtotal": CLEAN.replace("\n3", "\nAverage,,1050,0.86\n3"),
    "footnote": CLEAN + "\n* measured twice\n",
    "jotting": CLEAN.replace("\n", ",,\n").replace("0.7,,", "0.7,,check this"),
    "units in every cell": CLEAN.replace("00,", "00 rpm,"),
    "spelling of labels": CLEAN.replace("3,carbide", "3, CARBIDE "),
}


@pytest.mark.parametrize("form", SAME_TABLE)
def test_a_file_as_people_save_it_equals_the_clean_one(read, form):
    table = read(SAME_TABLE[form])
    assert table.columns == ("run", "tool", "speed [rpm]", "Ra [µm]")
    assert table.labels("tool").tolist() == ["carbide", "ceramic"] * 2
    assert table.numbers("speed").tolist() == [900, 1200, 1500, 1200]
    assert table.numbers("ra").tolist() == [0.435, 1.286, 0.7, 0.9]


REFUSED = {
    "empty": ("", "is empty"),
    "bare separators": (",,\n,,\n", "is empty"),
    "header only": (HEADER, "no rows below"),
    "header and units only": ("speed,feed\nrpm,mm/rev\n", "no rows below"),
    "cross-tab with named levels": ("feed,S=100,S=200\n0.1,1,2\n0.2,4,5\n", "cross-tab"),
    "stacked tables with labels": ("tool,a,y\nA,1,2\nB,3,4\n\nlot,c,d\nC,5,6\n", "another starts at row 5"),
    "no header": (BODY, "no header"),
    "no header, label first": ("a,1,2\nb,3,4\nc,5,6\n", "no header"),
    "duplicate header": ("a,b,a\n1,2,3\n", '2 columns are named "a"'),
    "cross-tab": ("feed,100,200,300\n0.1,1,2,3\n0.2,4,5,6\n", "cross-tab"),
    "cross-tab with units": (",100 rpm,200 rpm\n0.1,1,2\n0.2,4,5\n", "cross-tab"),
    "stacked tables": (CLEAN + "\nSecond day\nfeed,depth,force,wear\n1,2,3,4\n", "another starts at row 8"),
    "header again": (CLEAN + CLEAN, "another starts at row 6"),
    "side by side": ("a,b,,c,d\n1,2,,5,6\n3,4,,,\n5,6,,,\n", "another starts at column D"),
    "decimal commas without quotes": ("speed,Ra\n900,0,4\n950,0,5\n", "row 2 has 3 cells, but the header has 2"),
    "cut off in a row": (CLEAN[:-8], "seems cut off"),
    "cut off in a quote": (CLEAN + '5,"cer', "row 6 opens a quote"),
    "cut off in a character": (CLEAN.encode("utf-16")[:-1], "text"),
    "random bytes": (np.random.default_rng(0).bytes(5000), "not a text table"),
    "compressed": (gzip.compress(CLEAN.encode() * 50), "not a text table"),
    "web page": ("<html><body><table><tr><td>1</td></tr></table>", "not a text table"),
    "too wide": ("a," * 6000 + "\n" + "1," * 6000, "the limit is 5,000"),
}


@pytest.mark.parametrize("form", REFUSED)
def test_what_is_not_one_table_is_refused_with_the_reason(read, form):
    content, reason = REFUSED[form]
    with pytest.raises(TableError, match=f"^runs.csv.*{reason}"):
        read(content)


def test_notes_say_what_was_skipped_and_rows_keep_their_numbers(read):
    table = read(("Trials\n\nrun,speed,Ra\n,rpm,µm\n1,900,0.4\n\n2,950,#DIV/0!\n3,990\nTotal,,\n").encode("cp1252"))
    assert table.notes[1:] == (
        "Row 1 above the header skipped.",
        "Row 4 read as units.",
        "Row 9 skipped as totals, statistics or footnotes.",
        "Row 8: fewer cells than the header; the last are read as empty.",
        'Column "Ra [µm]": 1 cell with "#DIV/0!" read as empty.',
    )
    assert "Windows-1252" in table.notes[0]
    assert table.where(1, "Ra") == "runs.csv, row 7"
    assert table.take(np.array([2, 0])).row_number(0) == 8
    assert read(CLEAN).notes == ()


@pytest.mark.parametrize(
    "text",
    [
        "fan,speed,y\nmin,1,2\noff,2,3\nmax,3,5\n",
        "grade,speed,y\nGood,1,2\nAverage,2,3\nAverage,3,5\n",
        "tool,y\ncarbide,broken\nceramic,2\nsteel,3\n",
        "a,b,c,y\n1,2,3,\n4,5,6,\n7,8,9,\n",
        "a,b,y1,y2,y3\n1,2,,,\n4,5,,,\n7,8,1,2,3\n",
        "tool,coolant,y\nA,dry,?\nB,wet,2\nA,wet,3\n",
        "tool,coolant\nA,dry\nB,wet\nA,wet\n",
        "tool,y\nA,1\nB,2\nC\n",
        "speed\n100\n200\n300\n",
        "# x,y\n1,2\n3,4\n5,6\n",
        ",a,y\n0,1,2\n1,3,4\n2,5,6\n",
        "x y\n1 2\n3 4\n5 6\n",
        "speed,feed,400,500\n1,2,3,4\n2,3,4,5\n3,4,5,6\n",
    ],
)
def test_runs_are_not_mistaken_for_headers_or_totals(read, text):
    table = read(text)
    assert [table.row_number(row) for row in range(len(table))] == [2, 3, 4]


def test_numbered_readings_under_one_name(read):
    table = read("speed,Ra,,\n,1,2,3\n100,0.4,0.5,0.6\n200,0.7,0.8,0.9\n")
    assert table.columns == ("speed", "Ra 1", "Ra 2", "Ra 3")
    assert table.numbers("Ra 3").tolist() == [0.6, 0.9]


def test_commas_in_both_header_and_numbers(read):
    table = read("speed, rpm;Ra, um\n1,5;0,4\n2,5;0,7\n")
    assert table.numbers("Ra, um").tolist() == [0.4, 0.7]


def test_the_encoding_can_be_named(read):
    content = "скорость,y\n1,2\n".encode("cp1251")
    assert read(content, encoding="cp1251").columns == ("скорость", "y")
    with pytest.raises(TableError, match="cannot be read as utf-8"):
        read(content, encoding="utf-8")
    with pytest.raises(TableError, match='"klingon" is not an encoding'):
        read(content, encoding="klingon")


def test_missing_file_folder_and_misspelt_column(read, tmp_path):
    with pytest.raises(TableError, match="does not exist"):
        read_table(tmp_path / "absent.csv")
    with pytest.raises(TableError, match="is a folder"):
        read_table(tmp_path)
    with pytest.raises(TableError, match=r'no column "sped"\. Did you mean "speed \[rpm\]"'):
        read(CLEAN).find("sped")


@pytest.mark.parametrize(("limit", "reason"), [("MAX_ROWS", "rows"), ("MAX_CELLS", "cells"), ("MAX_FILE_BYTES", "MB")])
def test_limits(read, monkeypatch, limit, reason):
    monkeypatch.setattr(limits, limit, 3 if limit == "MAX_ROWS" else 10)
    with pytest.raises(TableError, match=f"{reason}, and the limit is"):
        read(CLEAN)


def test_mangled_files_raise_nothing_but_table_errors(read):
    rng = np.random.default_rng(0)
    pieces = ["", "", "1", "2.5", "1,200", "a", "b", "mm", "Total", "-", '"', "2024-01-01", "5%", "\u00a0", "x:", "na"]
    for _ in range(400):
        lines = [",".join(rng.choice(pieces, rng.integers(1, 5))) for _ in range(rng.integers(1, 7))]
        try:
            table = read("\n".join(lines))
        except TableError:
            continue
        assert table.to_frame().shape == (len(table), len(table.columns))
        assert all(note.endswith(".") for note in table.notes)


@pytest.mark.parametrize("cell", ["x\0", "1" * 50_000 + "x"], ids=["NUL", "long"])
def test_an_odd_cell_does_not_stop_the_choice_of_separator(read, cell):
    table = read(f"a,b,note\n1,2,p|q\n3,4,{cell}\n5,6,r\n", encoding="utf-8")
    assert table.numbers("b").tolist() == [2, 4, 6]


def test_scattered_cells_are_no_table(read):
    with pytest.raises(TableError, match="one row for each run"):
        read("1,,\n,2,\n,,3\n")
