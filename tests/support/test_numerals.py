import math

import pytest

from setpoint._support.numerals import numeral_value, read_number
from setpoint.errors import SpecError


@pytest.mark.parametrize(
    ("text", "value"),
    [("0,35", 0.35), (" 1.500 ", 1.5), ("−2e3", -2000), ("0,125", 0.125), ("1234,567", 1234.567), ("１２", 12)],
)
def test_a_typed_number_may_have_either_decimal_mark(text, value):
    assert read_number(text) == value


@pytest.mark.parametrize("text", ["", "abc", "5 mm", "5%", "nan", "inf", "1e999", "1 000", "1,000.5", "100,200,300"])
def test_anything_else_is_refused_with_its_place(text):
    with pytest.raises(SpecError, match=r"^low: .* is not a number"):
        read_number(text, "low")


def test_a_comma_that_could_separate_thousands_is_refused():
    with pytest.raises(SpecError, match=r'low: write "1,286" as 1286 or as 1\.286'):
        read_number("1,286", "low")


def test_a_percentage_has_the_value_that_it_shows():
    assert read_number("4,5 %", percent=True) == 4.5


def test_a_known_decimal_mark_settles_what_groups_thousands():
    assert numeral_value("1.286", ",") == 1286
    assert numeral_value("1.286", ".") == 1.286
    assert math.isnan(numeral_value("1.28", ","))
