import json
import subprocess
import sys
import warnings

import numpy as np
import pandas as pd
import pytest

from setpoint import SetpointError, fit_monitor, load_model, load_monitor, search_monitor
from setpoint._support.jobs.threads import map_in_threads
from setpoint.monitor.estimators.blend import _fit_trees

TINY = {"epochs": 20, "denoising_1": 8, "contractive_1": 8}


def test_the_signals_tell_a_new_tools_wear(result):
    board = result.leaderboard.set_index(["response", "model"])["mae"]
    assert board["wear", "default"] < 0.6 * board["wear", "without-signals"]
    assert result.responses["verdict"].tolist() == ["good", "good"]
    assert result.responses["grows"].tolist() == [True, False]
    held = result.held_out
    assert result.responses["mae"]["wear"] == pytest.approx((held["wear"] - held["wear_predicted"]).abs().mean())
    assert held["wear"].between(held["wear_low"], held["wear_high"]).mean() >= 0.9
    assert (held.groupby("tool")["wear_predicted"].diff().dropna() >= 0).all()


def test_a_held_out_estimate_is_what_a_monitor_of_the_other_tools_gives_in_service(result, cuts):
    """So it used none of the tool's labels, no later cut and no total life."""
    own = cuts["tool"] == "C"
    monitor = fit_monitor(cuts[~own], ["wear", "roughness"], "tool").monitor
    for seen in (4, 10):
        found = monitor.predict(cuts[own].drop(columns=["wear", "roughness"])[:seen])
        for name in ("wear_predicted", "roughness_predicted"):
            assert found[name].tolist() == pytest.approx(result.held_out[name][own.to_numpy()][:seen].tolist())


def test_folds_that_are_fitted_at_once_leave_the_warning_filters_alone():
    x = np.random.default_rng(0).random((40, 4))
    _fit_trees(x, x[:, 0], 0)  # the first import may add filters
    filters = list(warnings.filters)
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        list(map_in_threads(lambda seed: _fit_trees(x, x[:, 0], seed), range(8), 4, "Fitting"))
    finally:
        sys.setswitchinterval(interval)
    assert warnings.filters == filters


def test_tools_may_take_turns_in_the_table(result, cuts):
    mixed = cuts.iloc[np.arange(50).reshape(5, 10).T.ravel()]
    found = result.monitor.predict(mixed).set_index(mixed.index).sort_index()
    assert found["wear_predicted"].tolist() == pytest.approx(result.monitor.predict(cuts)["wear_predicted"].tolist())


def test_what_is_not_known_in_service_is_no_input(cuts):
    cuts["minutes"] = np.tile(np.arange(10) * 2.5, 5)
    cuts = cuts.assign(
        remaining=np.tile(np.arange(10)[::-1], 5), wear_edge=cuts["wear"] * 0.9, tool_life=cuts["feed"] * 9
    )
    cuts.loc[::4, "wear"] = np.nan
    cuts["burr"] = cuts["wear"] / 3
    cuts = cuts.drop(index=[9, 18, 19, 29]).assign(state=lambda c: np.where(c["minutes"] > 10, "dull", "sharp"))
    cuts["T"] = cuts.groupby("tool")["minutes"].transform("max") + 1
    cuts["share"] = cuts["minutes"] / cuts["T"]
    columns = fit_monitor(cuts, "wear", "tool").to_dict()["columns"]
    assert (columns["parameters"], columns["features"]) == (["feed"], ["force", "hum"])
    assert set(columns["unused"]) == {"roughness", "remaining", "wear_edge", "tool_life", "burr", "state", "T", "share"}
    assert columns["time"] == "minutes"


def test_cuts_out_of_order_or_from_mid_life_are_refused(cuts):
    numbers = np.tile(np.arange(1, 11), 5)
    dates = pd.date_range("2026-03-01", periods=50)
    by_text = cuts.assign(file=cuts["tool"] + numbers.astype(str) + ".csv").sort_values("file")
    for table in (cuts.assign(cut=numbers)[::-1], cuts.assign(day=dates).sample(frac=1, random_state=0), by_text):
        with pytest.raises(SetpointError, match="cutting order"):
            fit_monitor(table, "wear", "tool", features=["force"])
    monitor = fit_monitor(cuts := cuts.assign(cut=numbers), "wear", "tool").monitor
    with pytest.raises(SetpointError, match="add its earlier cuts"):
        monitor.predict(cuts[6:10])
    with pytest.raises(SetpointError, match="say so with group"):
        monitor.predict(renamed := cuts.rename(columns={"tool": "tool_id"}))
    assert monitor.predict(renamed, group="tool_id")["wear_predicted"].equals(monitor.predict(cuts)["wear_predicted"])


def test_tool_1_1_is_not_tool_1_10(cuts):
    cuts["tool"] = cuts["tool"].map(dict(zip("ABCDE", ["1.1", "1.2", "1.10", "2.1", "2.10"], strict=True)))
    assert fit_monitor(cuts, "wear", "tool").held_out["tool"].nunique() == 5


def test_a_tools_own_level_flatters_only_the_random_split(cuts):
    rng = np.random.default_rng(1)
    cuts["luck"] = np.repeat(rng.normal(size=5), 10) + rng.normal(0, 0.05, 50)
    found = fit_monitor(cuts, "luck", "tool", limits={"luck": 0.0})
    scores = found.to_dict()["responses"]["luck"]
    assert scores["verdict"] == "none" and scores["random_split_mae"] < 0.5 * scores["mae"]
    assert set(found.monitor.predict(cuts)["advice"]) == {"luck cannot be estimated"}


def test_one_tool_is_checked_on_its_later_cuts(cuts):
    found = fit_monitor(cuts.assign(wear=np.arange(50.0)).drop(columns="tool"), "wear", features=["force"])
    assert "nothing is known of the error on a new one" in " ".join(str(found).split())
    assert np.isnan(found.held_out["wear_predicted"].iloc[0]) and found.responses["mae"]["wear"] > 0.5


def test_advice_turns_once_as_the_limit_nears(result, cuts):
    found = result.monitor.predict(cuts[cuts["tool"] == "B"])
    change = found["advice"] == "change the tool: wear"
    assert change.tolist() == (found["wear_over_limit"] >= 0.2).tolist() == sorted(change)
    first = int(change.argmax())
    assert 80 < found["wear"][first] < 115 and abs(found["cuts_left"][2] - (first - 2)) <= 1
    assert set(result.monitor.predict(cuts, limits={"wear": 900})["advice"]) == {"keep cutting"}


def test_untested_parameters_are_flagged(result, cuts):
    assert not result.monitor.predict(cuts)["extrapolates"].any()
    assert result.monitor.predict(cuts.drop(columns="feed"), {"feed": 0.5})["extrapolates"].all()


def test_estimates_leave_the_users_columns_alone(result, cuts):
    own = cuts.assign(advice="ask Kim", wear_low=1.0)
    estimates = result.monitor.predict(own)
    expected = result.monitor.predict(cuts)
    assert set(estimates["advice"]) == {"ask Kim"}
    assert set(estimates["wear_low"]) == {1.0}
    assert estimates["advice (2)"].tolist() == expected["advice"].tolist()
    assert estimates["wear_low (2)"].tolist() == expected["wear_low"].tolist()


def test_new_estimates_replace_earlier_ones(result, cuts):
    earlier = result.monitor.predict(cuts).assign(force=cuts["force"], hum=cuts["hum"])
    again = result.monitor.predict(earlier, limits={"wear": 900})
    pd.testing.assert_frame_equal(again, result.monitor.predict(cuts, limits={"wear": 900}))


def test_held_out_cuts_have_the_callers_index_and_every_response(cuts):
    cuts = cuts.rename(columns={"roughness": "wear_low"}).set_axis(range(100, 150))
    held_out = fit_monitor(cuts, ["wear", "wear_low"], "tool").held_out
    assert held_out.index.tolist() == list(range(1, 51))
    assert held_out["index"].tolist() == cuts.index.tolist()
    assert held_out["wear_low"].tolist() == cuts["wear_low"].tolist()
    assert (held_out["wear_low (2)"] < held_out["wear_predicted"]).all()


def test_options_are_spelled_for_each_front_end(result, cuts):
    assert "own-features" in [note.code for note in result.warnings]
    assert "--ignore" not in result.text()
    assert "--ignore" in result.text("command")
    assert any("--ignore" in warning for warning in result.to_dict()["warnings"])
    with pytest.raises(SetpointError, match=r"parameters=\{'feed': 0.1\}") as raised:
        result.monitor.predict(cuts.drop(columns="feed"))
    assert '--given "feed=0.1"' in raised.value.spelled("command")


def test_a_misspelt_keyword_is_answered_with_the_right_one(result, cuts):
    with pytest.raises(SetpointError, match='"limits"'):
        fit_monitor(cuts, "wear", "tool", limit={"wear": 100})
    with pytest.raises(SetpointError, match='"repeats"'):
        search_monitor(cuts, "wear", "tool", repeat=1)
    with pytest.raises(SetpointError, match='"cut_time"'):
        result.monitor.predict(cuts, cuttime=1)


def test_each_figure_has_a_name(result):
    figures = result.figures()
    assert len(figures) == 2 * (1 + 5) + 1
    assert {"error of wear by tool", "wear along tool A", "roughness against wear"} <= set(figures)


def test_warnings_about_the_table_are_passed_on(cuts, tmp_path):
    with pd.ExcelWriter(tmp_path / "cuts.xlsx", engine="xlsxwriter") as book:
        cuts.to_excel(book, index=False, sheet_name="Cuts")
        book.sheets["Cuts"].set_row(3, options={"hidden": True})
    assert any("hidden" in note for note in fit_monitor(tmp_path / "cuts.xlsx", "wear", "tool").warnings)


def test_saved_files(result, cuts, tmp_path, ultrasonic):
    result.save(tmp_path)
    assert json.loads((tmp_path / "result.json").read_text())["responses"]["wear"]["verdict"] == "good"
    pd.testing.assert_frame_equal(load_monitor(tmp_path / "model.setpoint").predict(cuts), result.monitor.predict(cuts))
    with pytest.raises(SetpointError, match="load_monitor"):
        load_model(tmp_path / "model.setpoint")
    with pytest.raises(SetpointError, match="holds a monitor"):
        ultrasonic.save(tmp_path)
    ultrasonic.model.save(tmp_path / "other.setpoint")
    with pytest.raises(SetpointError, match="not a monitor"):
        load_monitor(tmp_path / "other.setpoint")


def test_a_saved_network_predicts_without_jax(cuts, tmp_path):
    found = fit_monitor(cuts, ["wear", "roughness"], "tool", model="network", network=TINY)
    found.monitor.save(tmp_path / "m.setpoint")
    cuts.to_csv(tmp_path / "cuts.csv", index=False)
    script = (
        "import sys; sys.modules.update(jax=None, optax=None, sklearn=None); import setpoint;"
        "print(setpoint.load_monitor('m.setpoint').predict('cuts.csv')['wear_predicted'].sum())"
    )
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path)
    assert float(printed) == pytest.approx(found.monitor.predict(cuts)["wear_predicted"].sum())


def test_the_papers_six_are_scored_on_the_same_tools(cuts):
    found = fit_monitor(cuts[:30], ["wear", "roughness"], "tool", compare="paper", network=TINY, jobs=1)
    board = found.leaderboard.query("response == 'wear'").set_index("model")["mae"]
    six = board[["tuned-svr", "tuned-kelm", "denoising", "contractive", "single-task", "network"]]
    assert six.notna().all() and six.is_unique


def test_a_search_of_the_grid(cuts, tmp_path):
    vary = {"optimiser": ["adam", "sgd"], "batch_size": [8]}
    found = search_monitor(cuts, "wear", "tool", vary=vary, grid=True, network=TINY)
    assert found.trials[["optimiser", "batch_size"]].to_numpy().tolist() == [["adam", 8], ["sgd", 8]]
    assert found.trials["wear_mae"].is_unique and (found.trials["wear_mae_sd"] > 0).all()
    assert [path.name for path in found.save(tmp_path)] == ["search.html", "search.csv"]
    assert list(found.figures()) == ["error of wear by optimiser", "error of wear by batch_size"]
    assert found.to_dict()["trials"] == found.trials.to_dict("records")


@pytest.mark.parametrize(
    ("change", "options", "words"),
    [
        (lambda c: c.assign(wear=c["wear"].where(c["tool"] == "A")), {}, "two or more tools"),
        (lambda c: c.assign(tool=c["tool"].where(c.index != 7)), {}, "Name the cut's tool"),
        (lambda c: c.assign(minutes=c["hum"] + 9), {"time": "minutes"}, "cutting order"),
        (lambda c: c[["tool", "feed", "wear"]], {}, "neither recordings nor features"),
        (lambda c: c, {"model": "netwrk"}, "network"),
        (lambda c: c, {"limits": {"waer": 3}}, "wear"),
        (lambda c: c, {"limits": {"wear": np.nan}}, "must be a number"),
        (lambda c: c, {"wavelet": "db4"}, "no recordings"),
        (lambda c: c, {"features": ["wear"]}, "two roles"),
    ],
)
def test_bad_input_is_explained(cuts, change, options, words):
    with pytest.raises(SetpointError, match=words):
        fit_monitor(change(cuts), "wear", "tool", **options)


@pytest.mark.parametrize(
    ("name", "group", "wear", "most"),
    [("nasa_mill", "case", "VB_mm", 0.081), ("nuaa_milling", "tool", "vb_max_mm", 0.040)],
)
def test_real_tools_as_their_labels_come(data, tmp_path, name, group, wear, most):
    cuts = pd.read_csv(data / "sensors" / f"{name}_labels.csv").drop(
        columns=["source_samples", "window_start"], errors="ignore"
    )
    for k, signals in enumerate(np.load(data / "sensors" / f"{name}.npz")["signals"]):
        np.save(tmp_path / f"{k}.npy", signals)
    found = fit_monitor(cuts.assign(file=[f"{k}.npy" for k in range(len(cuts))]), wear, group, folder=tmp_path)
    assert found.responses["mae"][wear] < most and found.responses["coverage"][wear] > 0.9
    assert len(found.to_dict()["columns"]["parameters"]) == 3
