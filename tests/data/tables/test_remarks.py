import openpyxl
import pytest

from setpoint.data.tables.reading import read_table
from setpoint.errors import TableError


def test_a_note_on_rows_has_a_code_and_their_numbers(read):
    title, summary = read("Trials\nspeed,hardness\n1,5\n2,6\n3,10\nMean,7\n").notes
    assert (title.code, title.severity, title.data) == ("title-rows", "info", {"rows": [1]})
    assert (summary.code, summary.severity, summary.data) == ("summary-rows", "info", {"rows": [6]})


def test_a_warning_on_a_column_names_it(read):
    (warning,) = read("cure,hardness\n1:30,5\n2:00,6\n1:30,7\n2:00,8\n").warnings
    assert (warning.code, warning.severity, warning.data) == ("minutes-and-seconds", "check", {"column": "cure"})


def test_hidden_rows_are_to_be_checked(tmp_path):
    book = openpyxl.Workbook()
    for row in [["speed", "hardness"], [1, 5], [2, 6], [3, 9]]:
        book.active.append(row)
    book.active.row_dimensions[3].hidden = True
    book.save(tmp_path / "runs.xlsx")
    (warning,) = read_table(tmp_path / "runs.xlsx").warnings
    assert (warning.code, warning.severity, warning.data) == ("hidden-rows", "check", {"rows": [3]})


@pytest.mark.parametrize(
    ("front_end", "remedy"),
    [
        ("python", 'with decimal="." or decimal="," (decimal = "," in a study file). The column has 2'),
        ("command", 'with --decimal "." or --decimal "," (decimal = "," in a study file). The column has 2'),
        ("app", 'with “Decimal” "." or “Decimal” ",". The column has 2'),
    ],
)
def test_each_front_end_is_told_its_own_way_to_name_the_decimal_mark(read, front_end, remedy):
    with pytest.raises(TableError) as refusal:
        read("x;y\n1,286;1\n2,450;2\n").numbers("x")
    assert remedy in refusal.value.spelled(front_end)
