import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats

from setpoint import SetpointError, Study, confirm


def true(a, b):
    return 50 + 3 * a - (b - 6) ** 2


@pytest.fixture
def model(trials):
    return Study(trials, ["a", "b"], {"strength": {"at_least": 65}}).fit()


def at(*values, a=5.5, b=5.5):
    return pd.DataFrame({"a": a, "b": b, "strength": true(a, b) + np.array(values, dtype=float)})


def test_the_interval_of_a_mean_equals_the_textbooks_for_least_squares(trials):
    model = Study(trials, ["a", "b"], {"strength": {"model": "quadratic", "terms": "a + b + b^2"}}).fit()
    reference = smf.ols("strength ~ a + b + I(b**2)", trials).fit()
    spread = reference.get_prediction(at(0)).se_mean[0] ** 2 + reference.scale / 4
    half = stats.t.ppf(0.975, reference.df_resid) * np.sqrt(spread) * model.fitted["strength"].widening
    mean = confirm(model, at(0.1, -0.2, 0.3, 0)).means.iloc[0]
    assert (mean["high"] - mean["low"]) / 2 == pytest.approx(half) and mean["rows"] == [1, 2, 3, 4]


def test_a_shift_too_small_for_one_run_shows_in_the_mean(model):
    half = confirm(model, at(0)).runs.eval("high - predicted").item()
    bias = confirm(model, at(0)).runs.eval("predicted - measured").item()
    found = confirm(model, at(*bias + half * np.linspace(0.85, 0.95, 6)))
    assert found.runs["inside"].all() and found.verdict == "not confirmed" and "higher than predicted" in str(found)


def test_runs_that_scatter_too_much_are_not_confirmed_though_their_mean_is(model):
    found = confirm(model, at(-9, 9, -8, 8))
    assert found.means["inside"].item() and "scatter more than expected" in str(found)
    assert "2 of 4 runs met the limit" in str(found)


def test_true_runs_are_confirmed_about_as_often_as_promised():
    rng, verdicts = np.random.default_rng(0), []
    for _ in range(10):
        runs = pd.DataFrame(rng.uniform(0, 10, (25, 2)), columns=["a", "b"])
        model = Study(
            runs.assign(strength=true(runs["a"], runs["b"]) + rng.normal(0, 2, 25)), ["a", "b"], ["strength"]
        ).fit()
        verdicts += [confirm(model, at(*rng.normal(0, 2, 3), a=a, b=b)).verdict for a, b in rng.uniform(1, 9, (12, 2))]
    assert verdicts.count("confirmed") / len(verdicts) >= 0.88


def test_the_runs_that_it_learned_from_confirm_nothing(model, trials):
    with pytest.raises(SetpointError, match="no new result"):
        confirm(model, trials)
    found = confirm(model, pd.concat([trials, at(20)]))
    assert found.runs["row"].tolist() == [31] and found.verdict == "not confirmed" and "30 runs" in str(found)


def test_pending_rows_are_passed_over_and_a_failed_run_is_no_confirmation(model):
    assert len(confirm(model, at(0, np.nan)).runs) == 1
    assert "the run failed in row 2" in str(confirm(model, at(0, -60).assign(status=["done", "failed"])))


def test_a_response_that_cannot_be_predicted_is_inconclusive(trials):
    found = Study(trials, ["a", "b"], {"luck": "maximize"}).run().confirm({"a": 5, "b": 5, "luck": 5})
    assert found.verdict == "inconclusive" and "<table" in found._repr_html_()


def test_the_ultrasonic_papers_run_is_inside_its_intervals_and_flagged(ultrasonic, command):
    ultrasonic.save("out")
    Path("new.csv").write_text(
        "pressure;speed;feed;passes;initial_roughness;Residual stress [MPa];hardness;roughness\n"
        "900;75;0,19;1;0,54;-920,60;958,23;0,32\n"
    )
    found = json.loads(command("confirm", "out/model.setpoint", "new.csv", "--json", "--out", "out").out)
    verdicts = {name: response["verdict"] for name, response in found["responses"].items()}
    assert verdicts == {"residual_stress": "confirmed", "hardness": "confirmed", "roughness": "confirmed"}
    assert "extrapolates in row 2" in Path("out/confirm.html").read_text(encoding="utf-8")
    assert "Mean of 3 runs" in Path("out/report.html").read_text(encoding="utf-8")
    Path("gpa.csv").write_text("pressure,speed,feed,passes,residual_stress [GPa]\n900,75,0.19,1,-0.92\n")
    assert "Convert it" in command("confirm", "out/model.setpoint", "gpa.csv").text
    assert "no column for" in command("confirm", "out/model.setpoint", "out/pareto.csv").text


def test_the_laser_papers_depth_is_confirmed(example):
    model = Study.from_file(example.parent / "laser-hardening" / "study.toml").fit()
    found = confirm(model, {"laser_power": 3600, "scan_speed": 2.5, "induction_power": 40, "depth": 7.7})
    assert found.verdict == "confirmed" and found.runs["predicted"].item() == pytest.approx(8.03, abs=0.1)


def test_its_own_runs_are_known_whatever_their_order_columns_or_failures(trials):
    old = trials.assign(status=["done"] * 29 + ["failed"])
    model = Study(old, ["a", "b"], ["strength", "cost"]).fit()
    assert confirm(model, pd.concat([old, at(0)]).drop(columns="cost")).runs["row"].tolist() == [31]
    assert confirm(model, pd.concat([old, at(0)])).verdict == "confirmed"
    assert "failed in row 1." in str(confirm(model, pd.concat([at(0).assign(status="failed"), old])))
    assert len(confirm(model, pd.concat([old[:1]] * 3)).runs) == 6
