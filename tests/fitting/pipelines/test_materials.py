"""Material fusion in a study."""

import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from setpoint import SetpointError, Study, load_model

CARBON = dict(zip(["1018", "1030", "1045", "4140", "4340", "52100", "8620"], [18, 30, 45, 40, 52, 70, 22], strict=True))


@pytest.fixture
def grades():
    return pd.DataFrame({"Steel": list(map(int, CARBON)), "C [%]": np.array(list(CARBON.values())) / 100})


@pytest.fixture
def runs():
    """Generated, for every steel but 4140."""
    rows = [(steel, heat) for steel in CARBON if steel != "4140" for heat in range(200, 700, 100)]
    noise = np.random.default_rng(0).normal(0, 0.3, len(rows))
    frame = pd.DataFrame(rows, columns=["steel", "heat"])
    return frame.assign(hardness=40 + 0.4 * frame["steel"].map(CARBON) - frame["heat"] / 20 + noise)


def study(runs, grades, steel, **options):
    factors = {"steel": steel, "heat": {"low": 200, "high": 600, "step": 10}}
    responses = {"hardness": {"goal": "target", "target": 38}}
    return Study(runs, factors, responses, materials={"table": grades, "columns": ["steel"]}, **options)


def test_a_grade_without_trials_is_optimised_for_and_flagged(runs, grades):
    chosen = study(runs, grades, {"given": 4140}).run().recommendation
    assert chosen.settings["heat"] == pytest.approx(360, abs=20) and chosen.extrapolates


def test_a_saved_model_knows_every_grade_of_the_table_and_no_other(runs, grades, tmp_path):
    study(runs, grades, {}).fit().save(tmp_path / "m")
    model, new = load_model(tmp_path / "m"), {"steel": 4140, "heat": 400}
    found = model.predict([new, {"steel": 1030, "heat": 400}])
    np.testing.assert_allclose(found["hardness_predicted"], [36, 32], atol=1)
    assert found["extrapolates"].tolist() == [True, False]
    assert model.predict_one(new)["hardness_predicted"] == pytest.approx(found["hardness_predicted"][0])
    with pytest.raises(SetpointError, match='The grade "4150" is not in the table of grades'):
        model.predict_one({"steel": "4150", "heat": 400})


def test_fusion_predicts_a_steel_left_out_and_the_process_alone_does_not(runs, grades):
    board = study(runs, grades, {}, group="steel").compare(models="linear", materials="all", jobs=1).leaderboard
    errors = board[board["model"] == "linear"].set_index("materials")["rmse"]
    assert errors[["raw", "pca"]].max() < 1 < 5 < errors[["none", "category"]].min()


def test_properties_can_be_named_in_formulas_and_grades_chosen(runs, grades):
    options = {"constraints": ["steel_C <= 0.25"], "derived": {"drive": "steel_C * heat"}}
    assert study(runs, grades, {}, **options).run().recommendation.settings["steel"] in ("1018", "8620")
    sheet = study(None, grades, {"levels": [1018, 4140, 8620]}, **options).design("uniform", 6).sheet
    assert set(sheet["steel"]) == {"1018", "8620"}


def test_the_quadratic_model_and_anova_take_the_grade_as_a_category(runs, grades):
    fused = study(runs, grades, {}, model="quadratic")
    assert fused.fit().fitted["hardness"].assessment.verdict == "good"
    assert fused.anova().table("hardness").loc["steel", "df"] == 5


def test_an_unknown_grade_in_the_runs_is_named_with_its_row(runs, grades):
    with pytest.raises(SetpointError, match='row 1, column "steel": The grade "1018" is not in'):
        study(runs, grades[1:], {}).fit()


def test_the_welding_example_runs_and_says_that_it_is_generated(command):
    command("example", "spot-welding", ".")
    assert all("GENERATED" in path.read_text() for path in Path().glob("*.toml"))
    assert "Use current" in command("run", "study.toml").out
    Path("new.csv").write_text("sheet_2;current;weld_time;force;electrode\ndp690 - 0,6 - GI;7,5;400;3,0;16\n")
    found = pd.read_csv(io.StringIO(command("predict", "results/model.setpoint", "new.csv").out))
    assert 5 < found["nugget_predicted"].item() < 7
    assert "is an input" in command("design", "study.toml", "--runs", 20, "--out", "generated-grades.csv").text


def sheets(designations, pattern, **columns):
    """Generated: pure noise, the same at both runs of a setting."""
    grades = pd.DataFrame({"grade": ["A1", "304", "1.431"], "C": [1.0, 2, 4], **columns})
    size = len(designations) // 2
    frame = pd.DataFrame({"sheet": designations, "heat": [*range(size)] * 2, "y": [*np.sin(np.arange(size) ** 2)] * 2})
    return Study(frame, ["heat"], ["y"], materials={"table": grades, "columns": ["sheet"], "pattern": pattern})


def test_every_spelling_of_a_designation_is_one_level():
    first, again = ["A1-1.0", "304-2", "1.431-0.5"] * 4, ["a1 - 1", "304-2,00", "1.4310-0.50"] * 4
    model = sheets(first + again, "{grade}-{thickness}").fit()
    assert model.fitted["y"].assessment.settings == 12 and not model.trusted("y")
    assert not model.predict_one({"sheet": "A1-1,000", "heat": 3})["extrapolates"]


@pytest.mark.parametrize(
    ("designation", "pattern", "columns", "message"),
    [
        ("304L hard", "{grade} {temper}", {}, 'The grade "304L" in'),
        ("A1-1", "{grade}-{thickness}", {"Thickness [mm]": [1, 2, 3]}, "both a column of .* and a part"),
        ("A1-1", "{grade}-{1}", {}, "other named parts"),
        ("A1", None, {"Mn": ["0.3-0.6", "<2", "1.1 max"]}, '"0.3-0.6" in column "Mn"'),
    ],
)
def test_what_could_be_misread_is_refused(designation, pattern, columns, message):
    with pytest.raises(SetpointError, match=message):
        sheets([designation] * 12, pattern, **columns).fit()


def test_columns_that_are_no_properties_are_named():
    fit = sheets(["A1", "304"] * 6, None, id=[3, 1, 9], maker=["x", "y", "z"]).validate()
    assert fit.data.space.materials.grades.properties == ("C",) and '"id" and "maker"' in " ".join(fit.notes)
