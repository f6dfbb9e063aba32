import pytest

from setpoint._support.names import did_you_mean, distinct_name, match, percent, plain, printable, rounded
from setpoint.errors import SpecError

COLUMNS = ["Roughness [µm]", "Welding Time (ms)", "THT", "THt", "Conductivity (measured) (S/cm)", "speed [rpm]"]


@pytest.mark.parametrize(
    ("typed", "found"),
    [
        ("roughness", "Roughness [µm]"),
        ("ROUGHNESS (μm)", "Roughness [µm]"),
        ("welding_time", "Welding Time (ms)"),
        ("THt", "THt"),
        ("conductivity", COLUMNS[4]),
        ("conductivity (measured)", COLUMNS[4]),
        ("speed [m/min]", None),
        ("rough", None),
    ],
)
def test_names_match_without_case_spaces_or_unit(typed, found):
    assert match(typed, COLUMNS) == found


def test_an_ambiguous_name_lists_its_meanings():
    with pytest.raises(SpecError, match='"THT" or "THt"'):
        match("tht", COLUMNS)


def test_hint_offers_the_nearest_name():
    assert did_you_mean("rughness", COLUMNS) == 'Did you mean "Roughness [µm]"?'


def test_numbers_are_spelt_as_people_would():
    assert [plain(0.1 + 0.2), plain(900.0), plain(-0.0)] == ["0.3", "900", "0"]
    assert [rounded(-841.37, 230), rounded(0.24931, 0.05), rounded(1234567, 3e5)] == ["-841", "0.249", "1230000"]
    assert rounded(25.00412, 0.003) == "25.0041"
    assert percent(0.796) == "79%"


def test_control_characters_become_visible():
    assert printable("a\x1b[2Jb\n") == "a\\x1b[2Jb\n"


@pytest.mark.parametrize(
    ("taken", "name"),
    [
        (["temp", "Temp_High"], "temp_high"),
        (["temp", "temp_high"], "temp_high (2)"),
        (["temp_high", "temp_high (2)"], "temp_high (3)"),
    ],
)
def test_an_added_column_never_takes_the_name_of_another(taken, name):
    assert distinct_name("temp_high", taken) == name


def test_a_numbered_name_and_its_original_each_match_themselves():
    columns = ["temp_high", distinct_name("temp_high", ["temp_high"])]
    assert [match(column, columns) for column in columns] == columns


@pytest.mark.parametrize("header", ["temp_high [C]", "Temp High"])
def test_a_numbered_column_does_not_stand_in_for_the_users(header):
    assert match("temp_high", [header, "temp_high (2)"]) == header
    assert match("Temp_High (2)", [header, "temp_high (2)"]) == "temp_high (2)"
