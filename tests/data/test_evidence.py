"""Columns and cells that do not mean what they seem to: the answer is right, or the doubt is named before it."""

import itertools
import json

import numpy as np
import pandas as pd
import pytest

from setpoint import Study
from setpoint.errors import TableError, UnclearRolesError


def factorial(repeats=1, **levels):
    return pd.DataFrame(list(itertools.product(*levels.values())) * repeats, columns=list(levels))


def noise(size, spread=1.0, seed=0):
    return np.random.default_rng(seed).normal(0, spread, size)


def dataset(frame, response="y", **options):
    return Study(frame, responses={response: options.pop("wish", "maximize")}, **options).dataset


def terms_of(path, response, terms=None):
    (record,) = Study(path, responses={response: "maximize"}).anova(terms).to_dict().values()
    return {row["term"]: row for row in record["terms"]}


def test_numbered_suppliers_are_a_category(cases):
    assert terms_of(cases / "tables/numbered-suppliers.csv", "strength", "linear")["Supplier"]["p"] < 1e-10
    assert terms_of(cases / "tables/numbered-suppliers.csv", "strength")["Supplier"]["df"] == 4


@pytest.mark.parametrize("shape", [np.sqrt, lambda n: -((n - 3.4) ** 2), lambda n: np.exp(-n), lambda n: 0 * n])
def test_a_count_with_a_smooth_effect_stays_a_number(shape):
    frame = factorial(2, Lagen=range(1, 7), feed=[1.5, 2.5])
    data = dataset(frame.assign(y=10 * shape(frame.Lagen) + frame.feed + noise(24, 0.01)))
    assert not data.space.categorical.any()
    assert data.warnings == ()


def test_numbered_labels_with_a_stated_range_are_named(cases):
    factors = {"Supplier": {"low": 1, "high": 5, "step": 1}, "speed": {}, "feed": {}}
    (warning,) = dataset(cases / "tables/numbered-suppliers.csv", "strength", factors=factors).warnings
    assert "category = true" in warning


def test_init_writes_numbered_labels_as_a_category(command, cases, tmp_path):
    command("init", cases / "tables/numbered-suppliers.csv", "--maximize", "strength")
    assert Study.from_file(tmp_path / "study.toml").spec.factors["Supplier"].category


def test_the_point_type_is_no_factor(cases):
    terms = terms_of(cases / "tables/space-type.csv", "Yield")
    (square,) = (row for name, row in terms.items() if "Temperature^2" in name)
    assert square["f"] == pytest.approx(266, abs=1)


@pytest.mark.parametrize("labels", [("Ecke", "Mitte"), (1, 0)])
def test_a_point_type_is_known_by_its_place_and_not_its_name(labels):
    frame = pd.concat([factorial(a=[10, 30], b=[1.0, 2.0], c=[5, 7]), factorial(3, a=[20], b=[1.5], c=[6])])
    frame.insert(0, "Art", [labels[0]] * 8 + [labels[1]] * 3)
    assert dataset(frame.assign(y=noise(11))).space.names == ["a", "b", "c"]


def test_coded_and_real_levels_are_one_set(cases):
    terms = terms_of(cases / "tables/coded-and-real.csv", "yield")
    assert "x1" not in terms
    assert terms["time"]["f"] == pytest.approx(414, abs=1)


def test_a_computed_column_is_not_set_apart_from_its_parts():
    frame = factorial(power=[200, 250, 300], speed=[600, 800, 1100], hatch=[0.08, 0.12])
    frame.insert(1, "Ev", (frame.power / frame.speed / frame.hatch / 0.03).round(1))
    data = dataset(frame.assign(y=noise(18)))
    assert data.space.names == ["power", "speed", "hatch"]
    assert data.binding.unused["Ev"] == 'computed from "power", "speed" and "hatch"'


def test_a_treatment_label_is_no_factor():
    frame = factorial(3, temp=[100, 120], time=[5, 10])
    frame.insert(0, "Variante", list("ABCD") * 3)
    assert dataset(frame.assign(y=noise(12))).space.names == ["temp", "time"]


def test_a_label_typed_once_counts_for_the_rows_below(cases):
    result = Study(cases / "tables/label-once.csv", responses={"Ra": "minimize"}).run()
    assert result.recommendation.settings["material"] == "brass"
    assert result.recommendation.predictions["Ra"].mean == pytest.approx(0.8, abs=0.05)
    assert "value above" in result.warnings[0]


def test_a_number_typed_once_counts_for_the_rows_below(cases):
    result = Study(cases / "tables/number-once.csv", responses={"depth": "maximize"}).run()
    assert result.recommendation.settings["power"] == 2000
    assert result.recommendation.predictions["depth"].mean == pytest.approx(3.8, abs=0.1)


def test_settings_typed_once_above_their_repeats_and_then_in_full():
    frame = factorial(a=[1.5, 2.5], b=[10, 20], repeat=range(3)).drop(columns="repeat")
    typed = frame.mask(pd.Series(frame.index % 3 > 0), axis=0)
    added = pd.DataFrame({"a": [2.0, 2.0], "b": [15, 15]})
    data = dataset(pd.concat([typed, added]).assign(y=noise(14)))
    assert data.x.tolist() == pd.concat([frame, added]).to_numpy().tolist()


@pytest.mark.parametrize("seed", range(10))
def test_cells_that_are_missing_by_chance_are_not_filled(seed):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame({"a": rng.uniform(1, 2, 40).round(2), "b": rng.choice([5.5, 6.5, 7.5], 40)})
    frame.loc[1:, "b"] = frame.b.mask(rng.random(40) < 0.5)
    data = dataset(frame.assign(y=noise(40)), factors=["a", "b"])
    assert np.isnan(data.x[:, 1]).sum() == frame.b.isna().sum()


def test_a_code_for_missing_is_named_and_left_out(cases):
    result = Study(cases / "tables/missing-code.csv", responses={"strength": "maximize"}).run()
    assert result.recommendation.predictions["strength"].mean == pytest.approx(28, abs=0.5)
    assert "999 in rows 5, 11 and 16" in result.warnings[0]


@pytest.mark.parametrize(("column", "code"), [("y", -1), ("y", -99), ("y", 9999), ("a", -999)])
def test_other_codes_for_missing(column, code):
    frame = factorial(2, a=[10, 20, 30], b=[1.5, 2.5, 3.5])
    frame["y"] = (40 + frame.a + noise(18)).round(1)
    frame.loc[[3, 11], column] = code
    data = dataset(frame, factors=["a", "b"])
    assert code not in data.x
    assert code not in data.y["y"]


def test_a_result_that_recurs_far_out_is_kept_and_named():
    frame = factorial(2, a=[10, 20, 30], b=[1.5, 2.5, 3.5]).assign(y=(50 + noise(18)).round(1))
    frame.loc[[3, 11], "y"] = 0
    data = dataset(frame)
    assert len(data.rows("y")) == 18
    assert "is 0 in rows 4 and 12" in data.warnings[0]


def test_a_long_time_is_kept_when_its_result_bears_it_out(cases):
    result = Study(cases / "tables/long-time.csv", responses={"s": "maximize"}).run()
    assert result.best_run.measured == {"s": 21.61}


def test_a_slip_is_left_out_when_its_result_fits_the_mended_value(cases):
    frame = pd.read_csv(cases / "tables/long-time.csv")
    frame.loc[7, "s"] = 14.7
    data = dataset(frame, "s")
    assert len(data.x) == 7
    assert "ten times" in data.warnings[0]


def test_an_outcome_before_the_response_is_named_before_the_answer(command, cases):
    done = command("run", cases / "tables/outcome-first.csv", "--maximize", "strength")
    assert done.text.index('"bead_width" may be a measured outcome') < done.text.index("Use ")


@pytest.mark.parametrize("flags", [[], ["--maximize", "strength"]])
def test_init_names_an_outcome_that_it_lists_as_a_factor(command, cases, tmp_path, flags):
    done = command("init", cases / "tables/outcome-first.csv", *flags)
    assert 'Check first: ! "bead_width" may be a measured outcome' in done.text
    lines = (tmp_path / "study.toml").read_text(encoding="utf-8").splitlines()
    assert [line.split()[0] for line in lines if "may be measured" in line] == ["bead_width"]


def test_init_does_not_doubt_a_factor_that_was_named(command, cases):
    factors = ["--factor", "temp", "--factor", "speed", "--factor", "bead_width"]
    done = command("init", cases / "tables/outcome-first.csv", "--maximize", "strength", *factors)
    assert done.status == 0
    assert "Check first" not in done.text


def test_a_result_with_its_own_prediction_raises_no_question(command, cases):
    done = command("run", cases / "tables/twin-unused-columns.csv", "--maximize", "yield")
    assert done.status == 0
    assert "18 runs at 15 settings" in done.text
    assert "purity not used another result, with its own prediction" in done.text
    assert "Use temp 121" in done.text


@pytest.mark.parametrize("dropped", ["yield predicted", "purity predicted"])
def test_a_result_is_known_only_where_each_is_followed_by_its_prediction(cases, dropped):
    runs = pd.read_csv(cases / "tables/twin-unused-columns.csv")
    runs.columns = ["temp", "time", "ramp", "yield", "yield predicted", "purity", "purity predicted"]
    assert list(Study(runs, responses={"yield": "maximize"}).dataset.space.names) == ["temp", "time", "ramp"]
    with pytest.raises(UnclearRolesError, match='"purity"'):
        Study(runs.drop(columns=dropped), responses={"yield": "maximize"}).run()


def test_repeating_a_scattered_plan_does_not_lock_its_factors(cases):
    result = Study(cases / "tables/replicated-design.csv", responses={"y": "maximize"}).run()
    assert not any("move together" in warning for warning in result.warnings)
    assert result.recommendation.settings["power"] == pytest.approx(1650, abs=60)
    assert result.recommendation.settings["speed"] == pytest.approx(8.5, abs=0.6)


def test_a_typed_zero_is_a_result(cases):
    assert len(dataset(cases / "sheets/zero-results.xlsx", "Scrap parts", wish="minimize").x) == 31


def test_a_constant_given_factor_is_harmless(command, cases, tmp_path):
    done = command("run", cases / "sheets/constant-given.xlsx", "--maximize", "Strength", "--given", "Wall=0.8")
    assert done.status == 0
    assert json.loads((tmp_path / "results/result.json").read_text())["recommendation"]


def moulding_log(seed):
    rng = np.random.default_rng(seed)
    speed, hold = (np.repeat(rng.uniform(low, high, 15).round(), 20) for low, high in ((40, 90), (400, 700)))
    peak = (800 + 3 * speed + rng.normal(0, 6, 300)).round(1)
    cushion = (7 - hold / 300 + rng.normal(0, 0.2, 300)).round(2)
    frame = pd.DataFrame({"Spitze": peak, "v": speed, "Polster": cushion, "pN": hold})
    return frame.assign(y=(peak / 100 - cushion + rng.normal(0, 0.1, 300)).round(2))


@pytest.mark.parametrize("seed", range(5))
def test_what_the_machine_measures_is_never_a_setting(seed):
    with pytest.raises(UnclearRolesError) as stop:
        dataset(moulding_log(seed))
    assert stop.value.columns == ["Spitze", "Polster"]


def test_no_reading_of_the_lens_log_is_a_setting(data):
    frame = pd.read_csv(data / "pass-fail/log_injection_lenses.csv")
    frame["quality"] = (frame.quality == "waste").astype(int)
    with pytest.raises(UnclearRolesError) as stop:
        dataset(frame, "quality", wish="minimize")
    assert {"injection_pressure_peak", "torque_peak", "torque_mean", "screw_position"} <= set(stop.value.columns)


@pytest.fixture
def with_lots():
    frame = factorial(2, a=[10, 20, 30], b=[1.5, 2.5, 3.5]).sample(frac=1, random_state=0)
    frame.insert(0, "Lot", np.resize(["L7", "K2", "M9"], 18))
    return frame.assign(y=frame.a + noise(18, 0.3))


def test_an_unused_column_that_explains_the_errors_is_named(with_lots):
    study = Study(with_lots.assign(y=with_lots.y + 6 * (with_lots.Lot == "K2")), responses={"y": "maximize"})
    assert study.run().warnings[0].startswith('"Lot" is not used, yet it explains')
    assert '"Lot" is not used' in str(study.anova())


def test_an_unused_column_that_explains_nothing_is_not_named(with_lots):
    assert Study(with_lots, responses={"y": "maximize"}).run().warnings == []


def test_a_second_outcome_is_not_offered_as_a_missed_factor(with_lots):
    frame = with_lots.assign(hardness=2 * with_lots.y)
    assert Study(frame, ["a", "b"], {"y": "maximize"}).run().warnings == []


@pytest.mark.parametrize(
    ("wish", "words"),
    [
        ({"at_most": 0.045}, "If you mean 4.5%, write 4.5"),
        ({"at_least": 450}, "a factor of ten or more"),
        ({"goal": "target", "target": 5000}, "a factor of ten or more"),
    ],
)
def test_a_limit_far_from_all_runs_is_named(wish, words):
    frame = factorial(a=[10, 20, 30], b=[1.5, 2.5, 3.5]).assign(**{"scrap [%]": np.linspace(0, 8, 9)})
    (warning,) = dataset(frame, "scrap", wish=wish).warnings
    assert words in warning


@pytest.mark.parametrize("wish", [{"at_most": 0}, {"at_most": 0.5}, {"at_least": 30}])
def test_an_ambitious_limit_is_not_named(wish):
    frame = factorial(a=[10, 20, 30], b=[1.5, 2.5, 3.5]).assign(**{"scrap [%]": np.linspace(0, 8, 9)})
    assert dataset(frame, "scrap", wish=wish).warnings == ()


def composite_in_standard_order(seed):
    star = np.vstack([np.eye(3), -np.eye(3)]) * 1.682
    x = np.vstack([list(itertools.product([-1, 1], repeat=3)), star, np.zeros((6, 3))])
    rng = np.random.default_rng(seed)
    y = x @ rng.normal(0, 4, 3) + x**2 @ rng.normal(0, 2, 3) + 2 * x[:, 0] * x[:, 1] + rng.normal(0, 0.2, 20)
    frame = pd.DataFrame(100 + 20 * x, columns=["a", "b", "c"]).assign(y=50 + y)
    frame.insert(0, "Lauf", range(1, 21))
    return frame


@pytest.mark.parametrize("seed", range(12))
def test_the_models_own_bias_is_not_blamed_on_a_run_number(seed):
    assert Study(composite_in_standard_order(seed), responses={"y": "maximize"}).validate(jobs=1).warnings == ()


def test_the_models_own_bias_is_no_drift(cases):
    study = Study(cases / "decisions/dome-window.csv", responses={"strength": "maximize"}, model="quadratic")
    assert study.validate(jobs=1).warnings == ()


@pytest.fixture
def plan():
    frame = factorial(a=[160, 180, 200], b=[2.5, 4.5, 6.5], c=[10, 20])
    return frame.assign(y=(20 + 0.1 * frame.a + frame.b + noise(18, 0.4)).round(2))


def test_limits_below_the_runs_are_no_runs(plan):
    data = dataset(pd.concat([plan, pd.DataFrame({"y": [60, 30]})], ignore_index=True))
    assert data.y["y"].tolist() == plan.y.tolist()
    (warning,) = data.warnings
    assert "a result but no setting" in warning


def test_a_row_of_nominal_values_above_the_runs_is_named(plan, tmp_path):
    frame = pd.concat([pd.DataFrame([[180, 4, 15, 50]], columns=plan.columns), plan])
    frame.insert(0, "Nr", ["Soll", *range(1, 19)])
    frame.to_csv(tmp_path / "runs.csv", index=False)
    (warning,) = dataset(tmp_path / "runs.csv").warnings
    assert 'starts with "Soll"' in warning


@pytest.mark.parametrize(("offset", "runs"), [(0, 18), (0.3, 19)])
def test_a_last_row_with_a_remark_is_a_summary_only_if_it_holds_the_means(plan, tmp_path, offset, runs):
    last = pd.DataFrame([plan.mean().round(2) + np.array([0, 0, 0, offset])]).assign(Uwagi="środek")
    pd.concat([plan, last]).to_csv(tmp_path / "runs.csv", index=False)
    assert len(dataset(tmp_path / "runs.csv").x) == runs


@pytest.mark.parametrize("levels", [("-", 1, 2), (None, "TiN", "DLC")])
def test_a_level_that_is_written_as_nothing_is_named(plan, levels):
    (warning,) = dataset(plan.assign(b=np.resize(np.repeat(levels, 2), 18))).warnings
    assert 'Many runs have no value for "b"' in warning


def test_one_empty_setting_is_only_a_note(plan):
    assert dataset(plan.assign(b=plan.b.mask(plan.index == 4))).warnings == ()


@pytest.mark.parametrize("mark", ['"', "〃", '-"-', "dito", "↓"])
def test_ditto_marks_repeat_the_setting(plan, mark):
    data = dataset(plan.assign(a=plan.a.astype(object).mask(plan.a.duplicated(), mark)))
    assert data.x[:, 0].tolist() == plan.a.tolist()
    assert "value above" in data.warnings[0]


def test_arrows_for_directions_are_levels(plan):
    data = dataset(plan.assign(c=plan.c.map({10: "→", 20: "↓"})))
    assert set(data.space.axes[2].labels) == {"→", "↓"}


def test_settings_typed_once_within_one_another(plan):
    runs = plan.drop([3, 9, 11])
    typed = runs.assign(a=runs.a.mask(runs.a.duplicated()), b=runs.b.mask(runs.duplicated(["a", "b"])))
    assert dataset(typed).x.tolist() == runs[["a", "b", "c"]].to_numpy().tolist()


@pytest.mark.parametrize("levels", [(-40, 20, 30, 40), (-5, 0, 1, 2), (-1, 0, 0.1, 0.2)])
def test_a_negative_level_is_no_code_for_missing(levels):
    frame = factorial(a=levels, b=[10, 20, 30])
    data = dataset(frame.assign(y=noise(12)))
    assert data.x[:, 0].tolist() == frame.a.tolist()


def test_a_lone_result_of_a_plausible_size_is_no_code(plan):
    plan["y"] = np.linspace(60, 68, 18).round()
    plan.loc[7, "y"] = 99
    data = dataset(plan)
    assert data.y["y"].tolist() == plan.y.tolist()
    assert "It is used as a result" in data.warnings[0]


@pytest.mark.parametrize("codes", [[999], [-99], [999, 998], [999, 998, 999], [-9999, -9998, -9997]])
def test_codes_that_are_absurdly_far_are_left_out_even_if_lone(plan, codes):
    rows = [2, 7, 9][: len(codes)]
    plan.loc[rows, "y"] = codes
    data = dataset(plan)
    assert data.y["y"].tolist() == plan.y.drop(rows).tolist()
    assert len(data.warnings) == len(set(codes))


def test_results_that_reach_up_to_999_are_no_codes(plan):
    data = dataset(plan.assign(y=np.arange(982, 1000)))
    assert len(data.rows("y")) == 18
    assert data.warnings == ()


def test_one_code_for_missing_does_not_hide_another(plan):
    plan.loc[[2, 7, 9], "y"] = [999, 9999, -99]
    assert dataset(plan).y["y"].tolist() == plan.y.drop([2, 7, 9]).tolist()


@pytest.mark.parametrize("codes", [(0, 1, 2), ("-", "0", "+")])
def test_other_codings_of_a_factor_are_copies(plan, codes):
    plan.insert(0, "A", np.repeat(codes, 6))
    assert dataset(plan).space.names == ["a", "b", "c"]


@pytest.mark.parametrize("position", [0, 3])
@pytest.mark.parametrize(
    "copy_of",
    [
        lambda plan: 1.8 * plan.a + 32,
        lambda plan: ((plan.a - 32) / 1.8).round(1),
        lambda plan: plan.b**2,
        lambda plan: plan.c**2,
        lambda plan: np.sqrt(plan.a).round(2),
        lambda plan: np.log10(plan.b).round(3),
        lambda plan: plan.a.map({160: "Low", 180: "Mid", 200: "High"}),
    ],
)
def test_a_factor_on_another_scale_is_left_out(plan, copy_of, position):
    plan.insert(position, "Kopie", copy_of(plan))
    data = dataset(plan)
    assert data.space.names == ["a", "b", "c"]
    assert list(data.binding.unused) == ["Kopie"]


@pytest.mark.parametrize("levels", [("niedrig", "mittel", "hoch"), (6.3, 7.09, 7.87)])
def test_factors_that_always_change_together_are_named(plan, levels):
    plan.insert(0, "Stufe", np.repeat(levels, 6))
    (warning,) = dataset(plan).warnings
    assert warning.startswith('"Stufe" and "a" always change together')
    assert dataset(plan, ignore=["Stufe"]).warnings == ()
    assert dataset(plan, factors=["Stufe", "a", "b", "c"]).warnings == ()


def test_the_factors_of_a_repeated_space_filling_plan_are_no_copies(cases):
    assert dataset(cases / "tables/replicated-design.csv").warnings == ()


def test_the_factors_of_an_l9_are_no_copies_even_if_their_levels_are():
    a, b = factorial(a=range(3), b=range(3)).to_numpy().T
    celsius = np.array([10, 20, 30])
    frame = pd.DataFrame({"a": celsius[a], "b": celsius[b] ** 2, "c": 1.8 * celsius[(a + b) % 3] + 32})
    data = dataset(frame.assign(d=np.array(["low", "mid", "high"])[(a + 2 * b) % 3], y=noise(9)))
    assert data.space.names == ["a", "b", "c", "d"]
    assert data.warnings == ()


def test_the_factors_of_a_saturated_fraction_are_no_copies():
    frame = factorial(a=[-1, 1], b=[-1, 1], c=[-1, 1]).eval("d = a * b\ne = a * c\nf = b * c\ng = a * b * c")
    data = dataset(frame.assign(y=noise(8)))
    assert data.space.names == list("abcdefg")
    assert data.warnings == ()


def test_a_factor_written_in_signs_has_three_levels(plan):
    data = dataset(plan.assign(a=np.repeat(["-", "0", "+"], 6)))
    assert set(data.space.axes[0].labels) == {"-", "0", "+"}


def test_one_number_beside_a_word_is_not_constant(plan):
    with pytest.raises(TableError, match='"aus" in column "a" is not a number'):
        dataset(plan.assign(a=np.repeat(["aus", "5", "5"], 6)))


DEFECTS = [5, 2, None, 1, 4, 1, 3, None, 2, 4, None, 5, 4, 1, 2, 2, 3, 2]


def test_blanks_that_may_mean_no_defects_are_named(plan):
    data = dataset(plan.assign(y=DEFECTS), wish="minimize")
    (warning,) = data.warnings
    assert "(rows 3, 8 and 11)" in warning
    assert "type 0" in warning
    assert len(data.pending) == 3


@pytest.mark.parametrize(
    "columns",
    [
        {"y": [0, *DEFECTS[1:]]},
        {"y": [count or "n/a" for count in DEFECTS]},
        {"y": [count and count + 0.5 for count in DEFECTS]},
        {"y": [count and count + 200 for count in DEFECTS]},
        {"y": sorted(DEFECTS, key=lambda count: count is None)},
        {"y": DEFECTS, "status": ["done" if count else "pending" for count in DEFECTS]},
    ],
)
def test_other_blanks_are_pending_without_a_warning(plan, columns):
    assert dataset(plan.assign(**columns), wish="minimize").warnings == ()
