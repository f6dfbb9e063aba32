"""Next runs, on generated processes."""

import itertools
import subprocess
import sys
from pathlib import Path

import moocore
import numpy as np
import pandas as pd
import pytest

from setpoint import SetpointError, Study

STEPS = {name: {"low": 0, "high": 10, "step": 0.5} for name in "ab"}


def dome(runs):
    return 50 - (runs["a"] - 7) ** 2 - (runs["b"] - 3) ** 2


def start(size=10, seed=0, noise=0.3):
    rng = np.random.default_rng(seed)
    runs = pd.DataFrame(rng.integers(0, 21, (size, 2)) / 2, columns=["a", "b"])
    return runs.assign(y=dome(runs) + rng.normal(0, noise, size))


def suggest(runs, count=4, factors=STEPS, responses=None, **options):
    return Study(runs, factors, responses or {"y": "maximize"}, **options).suggest(count)


def settings(runs, names="ab"):
    return list(runs[list(names)].itertuples(index=False, name=None))


def test_the_loop_reaches_the_top_and_then_says_to_stop():
    runs, rng, said = start(6), np.random.default_rng(1), []
    for _ in range(7):
        found = suggest(runs, 3)
        said.append(found.worthwhile)
        new = found.runs[["a", "b"]]
        runs = pd.concat([runs, new.assign(y=dome(new) + rng.normal(0, 0.3, 3))], ignore_index=True)
    assert dome(runs[:12]).max() >= 49.5
    assert not runs.duplicated(["a", "b"])[6:].any()
    assert said[0]
    assert not said[-1]
    assert "unlikely to pay" in str(found)


def test_the_sheet_has_empty_results_predictions_and_reasons():
    sheet = suggest(start().assign(run=range(11, 21))).sheet
    assert " ".join(sheet) == "run block a b y status y_predicted y_low y_high extrapolates why"
    assert sheet["run"].tolist() == [21, 22, 23, 24]
    assert sheet["y"].isna().all()
    assert set(sheet["status"]) == {"pending"}
    assert (sheet["y_low"] < sheet["y_predicted"]).all()
    assert "Predicted to beat the best" in sheet["why"][0]


@pytest.mark.parametrize("order", ["ab", "ba"])
@pytest.mark.parametrize("step", [0.1, None])
def test_runs_are_distinct_on_the_steps_and_within_constraints(order, step):
    factors = {name: {"low": 0, "high": 10, "step": step} for name in order}
    new = suggest(start(), 8, factors, constraints=["a * b <= 12.05", "a - b <= 3.33"]).runs
    assert len(set(settings(new))) == 8
    assert (new["a"] * new["b"] <= 12.05).all()
    assert (new["a"] - new["b"] <= 3.33).all()
    assert all(len(repr(value).partition(".")[2]) <= (1 if step else 2) for value in [*new["a"], *new["b"]])


def test_pending_runs_are_not_repeated_and_push_the_next_ones_away():
    runs = start(8)
    first = suggest(runs, 1).runs[["a", "b"]]
    assert settings(suggest(pd.concat([runs, first]), 1).runs) != settings(first)
    assert settings(suggest(runs, 2).runs)[0] == settings(first)[0]


def test_a_failed_run_is_not_scored_as_zero_and_its_neighbourhood_is_avoided():
    runs = start(12).assign(status="done")
    failed = pd.DataFrame({"a": [7], "b": [3], "y": [0], "status": "failed"})
    new = suggest(pd.concat([runs, failed]), 5).runs
    points = new[["a", "b"]].to_numpy()
    to_finished = np.linalg.norm(points[:, None] - runs[["a", "b"]].to_numpy(), axis=2).min(axis=1)
    assert (np.linalg.norm(points - [7, 3], axis=1) > 0.85 * to_finished).all()
    assert new["y_predicted"].max() > 40


def test_an_exhausted_grid_is_stated():
    factors = {"a": {"levels": [2, 5, 8]}, "b": {"low": 0.1, "high": 0.3, "step": 0.1}}
    grid = pd.DataFrame(itertools.product([2, 5, 8], [0.1, 0.2, 0.3]), columns=["a", "b"]).assign(y=dome)
    found = suggest(grid[:7], 4, factors)
    assert set(settings(found.runs)) == {(8, 0.2), (8, 0.3)}
    assert "Only 2 of the 4" in str(found)
    nothing = suggest(grid, 1, factors)
    assert nothing.runs.empty
    assert not nothing.worthwhile
    assert "No run is left" in str(nothing)


@pytest.mark.parametrize("finished", [0, 14])
def test_a_given_factor_stays_and_a_hard_one_holds_one_value(finished):
    runs = start(14).assign(c=np.resize([1.0, 2.0, 3.0], 14), y=lambda r: r["y"].where(r.index < finished))
    factors = {"a": STEPS["a"] | {"hard_to_change": True}, "b": STEPS["b"], "c": {"given": 2.5}}
    new = suggest(runs, 5, factors).runs
    assert new["a"].nunique() == 1
    assert new["b"].nunique() == 5
    assert set(new["c"]) == {2.5}


@pytest.mark.parametrize("runs", [None, start(3), start(9).assign(y=1.0), start(5).assign(y=np.nan)])
def test_without_a_usable_model_it_fills_the_space(runs):
    found = suggest(runs, 8)
    assert "no usable model" in str(found)
    assert len(set(settings(found.runs))) == 8
    everything = pd.concat([runs, found.runs])
    assert len(set(zip(everything["a"] > 5, everything["b"] > 5, strict=True))) == 4


def test_on_pure_noise_it_still_explores(trials):
    found = Study(trials, ["a", "b"], {"luck": "maximize"}).suggest(6)
    assert np.ptp(found.runs[["a", "b"]], axis=0).min() >= 5
    assert "cannot be told from noise" in str(found)


def test_a_limit_enters_as_a_probability():
    runs = start(16).assign(cost=lambda r: r["a"] + np.resize([0.1, -0.1], 16))
    new = suggest(runs, 3, responses={"y": "maximize", "cost": {"at_most": 4}}).runs
    assert new["a"].between(2.5, 4).all()
    assert "chance of meeting the limit on cost" in new["why"][0]


def test_with_no_run_in_spec_it_goes_where_the_limit_can_be_met():
    runs = start(12).query("a < 5.5 or b > 6").assign(cost=lambda r: r["a"])
    for responses in ({"y": {"at_least": 48}}, {"y": {"at_least": 48}, "cost": "minimize"}):
        assert dome(suggest(runs, 3, responses=responses).runs).max() > dome(runs).max()


def test_a_target_and_a_computed_limit_mix():
    responses = {"y": {"goal": "target", "target": 35}, "sum": {"formula": "a + b", "at_most": 6}}
    new = suggest(start(20), 3, responses=responses).runs
    assert (new["a"] + new["b"] <= 6).all()
    assert abs(dome(new) - 35).min() < 1.5


def test_two_goals_extend_the_front_more_than_random_runs():
    def volume(runs):
        return moocore.hypervolume(np.column_stack([-dome(runs), runs["a"] + runs["b"]]), ref=[0, 15])

    runs = start(10).assign(cost=lambda r: r["a"] + r["b"])
    new = suggest(runs, 4, responses={"y": "maximize", "cost": "minimize"}).runs
    assert volume(pd.concat([runs, new])) > max(volume(pd.concat([runs, start(4, seed)])) for seed in range(1, 30))


def test_eight_responses_and_twelve_factors_work():
    rng = np.random.default_rng(0)
    x = pd.DataFrame(rng.integers(0, 20, (45, 12))).add_prefix("x")
    y = pd.DataFrame({f"y{k}": x["x0"] + 0.5 * x[f"x{k + 1}"] + rng.normal(0, 0.3, 45) for k in range(8)})
    new = Study(x.join(y), list(x), dict.fromkeys(y, "maximize")).suggest(3).runs
    assert (new["x0"] >= 17).all()
    assert len(set(settings(new, x))) == 3


def test_mixtures_categories_and_noise_factors():
    rng = np.random.default_rng(0)
    runs = pd.DataFrame(rng.multinomial(20, rng.dirichlet([1, 1, 1], 30)) * 5.0, columns=list("abc"))
    runs = runs.assign(gas=["air", "argon"] * 15, damp=np.resize([0.0, 1.0, 2.0], 30))
    runs["y"] = runs["a"] / 10 + 6 * (runs["gas"] == "argon") + runs["damp"] + rng.normal(0, 0.2, 30)
    factors = {"a": {}, "b": {}, "c": {}, "gas": {}, "damp": {"noise": True}}
    new = suggest(runs, 3, factors).runs
    assert (new[list("abc")].sum(axis=1) == 100).all()
    assert new["gas"][0] == "argon"
    assert new["damp"].isna().all()


def test_the_ultrasonic_study_needs_no_validation_or_heavy_library_and_agrees_with_its_report(example, ultrasonic):
    script = "import sys, setpoint; s = setpoint.Study.from_file(sys.argv[1]).suggest()"
    script += "; print(s.runs.iloc[:, 2:7].values.tolist())"
    script += "; assert not {'sklearn', 'pymoo', 'scipy.stats'} & set(sys.modules)"
    found = Study.from_file(example / "study.toml").suggest(jobs=1)
    assert subprocess.check_output([sys.executable, "-c", script, example / "study.toml"], text=True).strip() == str(
        found.runs.iloc[:, 2:7].to_numpy().tolist()
    )
    assert "ignores the goal for roughness" in str(found)
    assert found.runs["why"][0] in ultrasonic.report()


def test_the_command_never_overwrites_results_and_its_sheet_reads_back(command):
    start().to_csv("runs.csv", index=False)
    words = ["suggest", "runs.csv", "--maximize", "y", "--augment", "--out", "next.csv"]
    assert command(*words[:4], "--out", "new.xlsx").status == command(*words[:4], "--out", "new.xlsx").status == 0
    assert command(*words).status == 0
    assert "is an input" in command(*words[:-1], "runs.csv").text
    sheet = pd.read_csv("next.csv")
    sheet.assign(y=sheet["y"].fillna(dome(sheet))).to_csv("next.csv", index=False)
    before = Path("next.csv").read_bytes()
    assert "has results filled in" in command(*words).text
    assert Path("next.csv").read_bytes() == before
    done = command("run", "next.csv", "--maximize", "y")
    assert "14 runs" in done.out
    assert done.out.count(" factor ") == 2


@pytest.mark.parametrize(
    ("count", "factors", "message"), [(0, STEPS, "count is 0"), (2, {"a": {"given": 1}}, "No factor")]
)
def test_bad_requests_get_a_message(count, factors, message):
    with pytest.raises(SetpointError, match=message):
        suggest(start(), count, factors)


@pytest.mark.parametrize("size", [0, 3, 12])
def test_a_computed_limit_holds_with_or_without_a_model(size):
    responses = {"y": "maximize", "c": {"formula": "sqrt(a - 1) + b", "at_most": 4}}
    new = suggest(start(size) if size else None, 5, responses=responses).runs
    assert (np.sqrt(new["a"] - 1) + new["b"] <= 4).all()


def test_an_unreachable_limit_is_reported_with_the_nearest_value():
    found = str(suggest(start(20), 2, responses={"y": {"goal": "maximize", "at_least": 90}}))
    assert "is unreachable: the nearest value" in found
    assert "Predicted to beat" not in found


def test_a_hard_factor_takes_its_best_level_though_few_settings_are_left_there():
    grid = pd.DataFrame(itertools.product([0, 5, 10], range(9)), columns=["a", "b"]).assign(y=dome)
    runs = grid[grid["b"].isin([0, 4, 8]) | ((grid["a"] == 5) & ~grid["b"].isin([2, 3]))]
    found = suggest(
        runs, 4, {"a": {"levels": [0, 5, 10], "hard_to_change": True}, "b": {"low": 0, "high": 8, "step": 1}}
    )
    assert set(settings(found.runs)) == {(5, 2), (5, 3)}
    assert "Only 2 of the 4" in str(found)


def test_a_workbook_with_a_sheet_of_the_users_is_kept(tmp_path):
    found = suggest(start().assign(tool=[1, 2] * 5, Status="released"), group="tool")
    found.save(path := tmp_path / "next.xlsx")
    with pd.ExcelWriter(path, mode="a", engine="openpyxl") as book:
        pd.DataFrame({"note": ["mine"]}).to_excel(book, sheet_name="Notes")
    with pytest.raises(SetpointError, match="left as it is"):
        found.save(path)
    assert found.sheet["tool"].isna().all()


@pytest.mark.parametrize("name", ["why", "y_high", "extrapolates"])
def test_a_factor_named_like_a_remark_keeps_its_column_and_the_sheet_reads_back(name):
    factors = {name: STEPS["a"], "b": STEPS["b"]}
    plain = suggest(start(), 2).runs
    named = Study(start().rename(columns={"a": name}), factors, {"y": "maximize"}).suggest(2, augment=True)
    pd.testing.assert_frame_equal(named.runs, plain.rename(columns={name: f"{name} (2)", "a": name}))
    filled = named.sheet.assign(y=named.sheet["y"].fillna(49.0))
    assert suggest(filled, 1, factors).runs["run"].tolist() == [13]


@pytest.mark.parametrize("augment", [False, True])
@pytest.mark.parametrize("name", ["y_high", "extrapolates"])
def test_no_prediction_goes_into_a_column_of_the_users_that_the_study_does_not_use(name, augment):
    runs = Study(start().assign(**{name: 7.5}), STEPS, {"y": "maximize"}).suggest(2, augment=augment).runs
    assert name not in runs
    assert f"{name} (2)" in runs


def test_a_second_sheet_has_its_predictions_in_the_columns_of_the_first():
    first = Study(start().assign(y_high=7.5), STEPS, {"y": "maximize"}).suggest(2, augment=True).sheet
    second = Study(first.assign(y=first["y"].fillna(49.0)), STEPS, {"y": "maximize"}).suggest(2, augment=True).sheet
    assert list(second.columns) == list(first.columns)


@pytest.mark.parametrize(
    ("header", "factors"), [("y_high", []), ("y_high [mm]", ["y_high", "b"]), ("Y High", ["y_high", "b"])]
)
def test_a_factor_is_not_confused_with_an_interval_when_the_sheet_is_read_back(header, factors):
    study = Study(start().rename(columns={"a": header}), factors, {"y": "maximize"})
    sheet = study.suggest(2, augment=True).sheet
    again = study.with_runs(sheet.assign(y=sheet["y"].fillna(49.0), status="done")).dataset
    assert again.space.names == study.dataset.space.names
    assert again.x[:, 0].tolist() == sheet[header].tolist()


def test_a_table_that_does_not_exist_yet_is_named_and_the_runs_fill_the_space(tmp_path):
    suggestion = suggest(tmp_path / "runs.csv", 3)
    assert [warning.code for warning in suggestion.warnings] == ["no-table-yet"]
    suggestion.save(tmp_path / "runs.csv")
    assert len(pd.read_csv(tmp_path / "runs.csv")) == 3
    with pytest.raises(SetpointError, match="does not exist"):
        suggest(tmp_path / "misspelt.csv", 3, ["a", "b"])


def test_the_record_and_the_page_have_the_runs_of_the_sheet():
    suggestion = suggest(start(), 2)
    first = suggestion.runs.iloc[0]
    expected = {"run": 11, "settings": {"a": first["a"], "b": first["b"]}, "why": first["why"]}
    assert suggestion.to_dict()["runs"][0] == expected
    assert first["why"] in suggestion.report()
