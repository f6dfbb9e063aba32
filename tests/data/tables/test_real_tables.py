import pandas as pd
import pytest
from numpy.testing import assert_allclose

from setpoint.data.roles.bookkeeping import date_column
from setpoint.data.roles.guessing import infer_roles
from setpoint.data.tables.reading import read_table
from setpoint.errors import TableError

MEASURED_INPUTS = {
    "tables/drilling_wear_roughness.csv": {"Thrust", "Torque"},
    "tables/rsw_aisi1010.csv": {"Force (N)", "Current (A)", "Thickness A (mm)", "Thickness B (mm)"},
    "tables/cement_workability_ccd.csv": {"Block"},
    "papers/ultrasonic_rolling.csv": {"initial_roughness [um]"},
}


@pytest.fixture
def entries(data):
    index = pd.read_csv(data / "index.csv")
    return list(index[index.file.str.match("tables/|papers/")].itertuples())


def test_clean_tables_equal_what_pandas_reads(data, entries):
    for entry in entries:
        table, expected = read_table(data / entry.file), pd.read_csv(data / entry.file)
        assert (len(table), table.notes) == (entry.rows, ())
        for name in expected.select_dtypes("number"):
            assert_allclose(table.numbers(name), expected[name], rtol=1e-12)


def test_set_factors_are_factors_and_no_response_ever_is(data, entries):
    for entry in entries:
        table, responses = read_table(data / entry.file), entry.responses.split("|")
        missed = set(entry.factors.split("|")) - set(infer_roles(table, responses, []).factors)
        assert missed == MEASURED_INPUTS.get(entry.file, set()), entry.file
        for named in [[], *([response] for response in responses)]:
            assert not set(infer_roles(table, named, []).factors) & set(responses), entry.file


@pytest.mark.parametrize(
    ("saved", "sheet", "clean", "pairs"),
    [
        ("turning_12l14.csv", None, "turning_12l14_ccd_noise", {"Vc": "Vc", "Rt": "Rt"}),
        ("drilling_wear_roughness.csv", None, "drilling_wear_roughness", {"Holes": "Holes", "Torque": "Torque"}),
        ("waam_roughness.xlsx", None, "waam_roughness", {"TS": "TS (mm/min)", "Avg. Ra": "Avg. Ra (µm)"}),
        ("fdm_pla_fatigue_unit_row.csv", None, "fdm_pla_fatigue", {"Print Speed [mm/s]": "speed_mm_s"}),
        ("lpbf_density.xlsx", "data", "lpbf_density", {"RD": "RD (%)", "Spot size": "Spot size (mm)"}),
        ("steel_tempering.csv", None, "steel_tempering", dict.fromkeys(["Initial hardness (HRC) - post quenching"])),
    ],
)
def test_files_as_saved_equal_their_clean_twins(data, saved, sheet, clean, pairs):
    table = read_table(data / "as-saved" / saved, sheet=sheet)
    expected = pd.read_csv(data / "tables" / f"{clean}.csv")
    for name, twin in pairs.items():
        assert_allclose(table.numbers(name), expected[twin or name], rtol=1e-6)


def test_other_files_as_saved(data):
    folder = data / "as-saved"
    assert read_table(folder / "milling_tool_life_metadata_semicolon.csv").numbers("HardnessMean")[0] == 36.67
    assert read_table(folder / "milling_hossain.xlsx").numbers("Feed fy mm/min")[:2].tolist() == [22, 34]
    assert len(read_table(folder / "laser_assisted_cutting.xlsx", wanted=["DOC_1"])) == 29
    log = read_table(folder / "am_room_logger_cp1252_tab.csv")
    assert log.find("temperature") == "Temperature (°C)"
    assert log.times(date_column(log))[0] == pd.Timestamp("2020-06-02 10:00Z").timestamp()
    with pytest.raises(TableError, match="cross-tab"):
        read_table(folder / "milling_chatter_entropy_crosstab_zh.xlsx")
    with pytest.raises(TableError, match="Choose one with sheet"):
        read_table(folder / "lpbf_density.xlsx", wanted=["RD"])


@pytest.mark.parametrize(
    ("file", "response", "doubtful"),
    [
        ("fdm_pla_fatigue_unit_row.csv", "Fatigue Lifetime", []),
        ("waam_roughness.xlsx", "Avg. Ra", ["Ra1 (µm)", "Ra2 (µm)", "Ra3 (µm)"]),
        ("turning_12l14.csv", "Ra", ["Rz", "Rq", "Rt", "Sm"]),
    ],
)
def test_doubtful_columns_of_files_as_saved(data, file, response, doubtful):
    table = read_table(data / "as-saved" / file)
    roles = infer_roles(table, [table.find(response)], [])
    assert list(roles.doubtful) == doubtful
    assert "Material Code" not in roles.factors
