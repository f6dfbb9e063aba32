import itertools
import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats
from statsmodels.stats.anova import anova_lm
from statsmodels.stats.diagnostic import normal_ad
from statsmodels.stats.outliers_influence import variance_inflation_factor
from statsmodels.stats.stattools import durbin_watson

from setpoint import Study, load_model
from setpoint.errors import FitError, SpecError

FACTORS = ["a", "b", "tool"]


@pytest.fixture
def unbalanced():
    """Generated, with a and b already coded."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.choice([-1, -0.4, 0.2, 1], (45, 2)), columns=["a", "b"])
    frame = frame.assign(tool=rng.choice(list("xyz"), 45, p=[0.5, 0.3, 0.2]), block=rng.choice([1, 2, 2], 45))
    signal = 2 * frame["a"] - 3 * frame["a"] ** 2 - 2 * frame["b"] ** 2 + (frame["tool"] == "y") * (1 + frame["b"])
    return frame.assign(y=20 + signal + frame["block"] + rng.normal(0, 0.3, 45))


def corners(size):
    return pd.DataFrame(itertools.product([-1.0, 1], repeat=size), columns=list("abcde"[:size]))


def analyse(frame, factors=FACTORS, terms=None, **options):
    return Study(frame, factors, ["y"]).anova(terms, **options)


def notes(result):
    return " ".join(result.to_dict()["y"]["notes"])


def test_agreement_with_statsmodels_on_unbalanced_data(unbalanced):
    peer = smf.ols("y ~ C(block, Sum) + (a + b) * C(tool, Sum) + a:b + I(a**2) + I(b**2)", unbalanced).fit()
    expected = anova_lm(peer, typ=3).drop("Intercept")
    expected.index = [
        re.sub(r"C\((\w+), Sum\)|I\((\w) \*\* 2\)", lambda m: m[1] or f"{m[2]}^2", t).replace(":", "*")
        for t in expected.index
    ]
    result = analyse(unbalanced)
    record, influence = result.to_dict()["y"], peer.get_influence()
    np.testing.assert_allclose(result.table("y").loc[expected.index, ["sum_sq", "df", "f", "p"]], expected, rtol=1e-8)
    assert [record["r2"], record["adjusted_r2"], record["model"]["f"]] == pytest.approx(
        [peer.rsquared, peer.rsquared_adj, peer.fvalue]
    )
    assert record["predicted_r2"] == pytest.approx(1 - influence.ess_press / peer.centered_tss)
    assert result.table("y").loc["a^2", "vif"] == pytest.approx(
        variance_inflation_factor(peer.model.exog, peer.model.exog_names.index("I(a ** 2)"))
    )
    np.testing.assert_allclose(result.residuals("y")["studentised"], influence.resid_studentized_external)
    np.testing.assert_allclose(result.residuals("y")["cooks_distance"], influence.cooks_distance[0])
    assert record["durbin_watson"] == pytest.approx(durbin_watson(peer.resid))
    assert record["normality_p"] == pytest.approx(normal_ad(influence.resid_studentized_internal)[1])


def test_column_order_level_order_and_units_change_nothing(unbalanced):
    other = unbalanced.assign(
        a=1000 + 250 * unbalanced["a"], tool=unbalanced["tool"].map({"x": "q", "y": "c", "z": "m"})
    )
    tables = [analyse(unbalanced).table("y"), analyse(other[::-1], FACTORS[::-1]).table("y")]
    first, second = (table.rename(lambda term: "*".join(sorted(term.split("*")))).sort_index() for table in tables)
    pd.testing.assert_frame_equal(first, second)
    assert "adjusted (type III), on coded factors" in str(analyse(unbalanced))


def test_a_balanced_factorial_has_vifs_of_one_and_its_residual_splits():
    frame = pd.concat([corners(2).assign(tool=tool) for tool in "xyxy"]).assign(
        y=np.random.default_rng(0).normal(size=16)
    )
    table = analyse(frame).table("y")
    assert table["vif"].dropna().tolist() == pytest.approx([1] * 6)
    assert table.loc[["Lack of fit", "Pure error"], ["df", "sum_sq"]].sum().tolist() == pytest.approx(
        table.loc["Residual", ["df", "sum_sq"]].tolist()
    )
    assert table.loc["Pure error", "sum_sq"] == pytest.approx(frame.groupby(FACTORS)["y"].var().sum())


def test_without_repeats_the_report_says_why_lack_of_fit_is_absent():
    result = analyse(corners(4).assign(y=np.random.default_rng(0).normal(size=16)), list("abcd"))
    assert result.to_dict()["y"]["lack_of_fit"] is None
    assert "no setting was repeated" in notes(result)


@pytest.mark.parametrize("order", ["abcd", "dbca"])
def test_aliased_terms_are_named_and_only_their_sum_is_tested(order):
    half = corners(3).assign(d=lambda f: f["a"] * f["b"] * f["c"])
    frame = pd.concat([half, half]).assign(y=lambda f: 5 * f["c"] * f["d"] + np.random.default_rng(0).normal(size=16))
    table = (
        analyse(frame, list(order), "interaction")
        .table("y")
        .rename(lambda term: "".join(sorted(re.sub("[* +]", "", term))))
    )
    for term, partner in (("ab", "cd"), ("cd", "ab")):
        assert np.isnan(table.loc[term, "p"])
        assert [set(alias) - {"*"} for alias in table.loc[term, "aliases"]] == [set(partner)]
    assert table.loc["abcd", "p"].min() < 1e-6


def test_centre_points_test_curvature_without_naming_a_factor():
    frame = pd.concat([corners(2), corners(2)[:3] * 0]).assign(y=[1, 2, 3, 4.2, 6, 6.1, 5.9])
    record = analyse(frame, ["a", "b"]).to_dict()["y"]
    p = {row["term"]: row["p"] for row in record["terms"]}
    assert (p["a^2"], p["b^2"], record["stationary_point"]) == (None, None, None)
    assert p["a^2 + b^2"] < 0.001
    assert any("main effects alone" in note for note in record["notes"])


def test_a_saturated_design_gets_lenths_method():
    frame = corners(3).assign(y=lambda f: 10 * f["a"] + np.random.default_rng(0).normal(size=8))
    result = analyse(frame, list("abc"), "a + b + c + a*b + a*c + b*c + a*b*c")
    effects = np.abs(list(result.to_dict()["y"]["coded"]["coefficients"].values())[1:])
    error = 1.5 * np.median(effects[effects < 3.75 * np.median(effects)])
    np.testing.assert_allclose(result.table("y")["p"].dropna(), 2 * stats.t.sf(effects / error, 7 / 3))
    assert "Lenth" in notes(result)
    assert "nan" not in str(result)


def test_reduction_keeps_the_hierarchy():
    frame = pd.concat([corners(3)] * 2).assign(y=lambda f: 5 * f["a"] * f["b"] + np.repeat([-0.1, 0.1], 8))
    assert list(analyse(frame, list("abc"), reduce=True).table("y").index[1:-4]) == ["a", "b", "a*b"]


def test_a_mixture_gets_scheffe_terms():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.multinomial(20, [1 / 3] * 3, 25) * 5.0, columns=list("abc"))
    shares = frame / 100
    frame["y"] = shares @ [4, 5, 6] + 9 * shares.eval("a * b + a * c + b * c") + rng.normal(0, 0.02, 25)
    peer = smf.ols("y ~ 0 + (a + b + c) ** 2", shares.assign(y=frame["y"])).fit()
    record = analyse(frame, list("abc")).to_dict()["y"]
    real = list(record["real"]["coefficients"].values())
    assert real == pytest.approx((peer.params / [1e2, 1e2, 1e2, 1e4, 1e4, 1e4]).tolist())
    assert (record["terms"][0]["term"], record["model"]["df"]) == ("Linear blending", 5)
    assert record["terms"][0]["sum_sq"] == pytest.approx(smf.ols("y ~ a + b", frame).fit().ess)
    assert record["stationary_point"] == pytest.approx({"a": 100 / 4.5, "b": 100 / 3, "c": 400 / 9}, abs=1)
    assert all(sum(setting.values()) == pytest.approx(100) for setting in record["path"])


def test_a_mixture_with_narrow_bounds_shows_its_linear_effect():
    bounds = {"a": (70, 80), "b": (15, 25), "c": (1, 5)}
    factors = {name: {"low": low, "high": high, "step": 0.1} for name, (low, high) in bounds.items()}
    design = Study(None, factors, ["y"], mixture={"factors": list(bounds), "total": 100}).design(runs=16)
    assert min(term.power[1] for term in design.evaluation.terms[:3]) > 0.3
    sheet = design.sheet.assign(y=lambda f: 50 + 2 * f["c"] + np.random.default_rng(0).normal(0, 0.2, 16))
    assert analyse(sheet, factors).table("y").loc["Linear blending", "p"] < 1e-6


def test_what_a_design_promises_can_be_estimated_with_noise_and_derived_columns():
    factors = {name: {"low": 1, "high": 9} for name in "ab"} | {
        "tool": {"levels": ["NA", "None"]},
        "air": {"noise": True},
    }
    design, rng = Study(None, factors, ["y"], derived={"d": "a / b"}).design(centre_points=2), np.random.default_rng(0)
    assert set(design.sheet.query("a == 5 == b")["tool"]) == {"NA", "None"}
    sheet = design.sheet.assign(air=rng.random(len(design.sheet)), y=rng.random(len(design.sheet)))
    record = analyse(sheet, factors).to_dict()["y"]
    assert {row["term"] for row in record["terms"] if row["p"]} == {term.term for term in design.evaluation.terms} | {
        "air"
    }
    assert record["rows"] == len(sheet)


def test_letters_that_are_names_mean_those_names(unbalanced):
    frame = unbalanced.rename(columns={"a": "B", "b": "A", "tool": "C"})
    assert list(analyse(frame, list("BAC"), "AC + BB").table("y").index[2:4]) == ["A*C", "B^2"]


def test_a_category_that_moves_the_optimum_is_warned_of(unbalanced):
    assert '--split "tool"' in notes(analyse(unbalanced))


def test_box_cox_advises_the_logarithm_and_can_be_followed(unbalanced):
    frame = unbalanced.assign(y=np.exp(unbalanced["y"] / 2))
    assert "--power 0" in notes(analyse(frame))
    logged = analyse(frame, power=0)
    assert "Keep the scale" in notes(logged)
    pd.testing.assert_series_equal(logged.table("y")["f"], analyse(unbalanced).table("y")["f"])


def test_an_outlier_is_named_by_its_row(unbalanced):
    unbalanced.loc[9, "y"] += 4
    assert "too large for chance in row 10" in notes(analyse(unbalanced))


def test_a_split_analyses_each_level_alone(unbalanced):
    split = analyse(unbalanced, terms="linear", split="tool")
    pd.testing.assert_frame_equal(
        split.table("y (tool = y)"), analyse(unbalanced.query("tool == 'y'"), terms="linear").table("y")
    )


def test_the_path_descends_for_a_minimum_and_keeps_to_steps_bounds_and_given_factors():
    frame = pd.concat([corners(3)] * 2).assign(y=lambda f: 3 * f["a"] + f["b"] + f["c"] + np.repeat([-0.1, 0.1], 8))
    factors = {"a": {"low": -2, "high": 2, "step": 0.5}, "b": {}, "c": {"given": 1}}
    path = pd.DataFrame(Study(frame, factors, {"y": "minimize"}).anova("linear").to_dict()["y"]["path"])
    assert list(path.columns) == ["a", "b"]
    assert path["a"].is_monotonic_decreasing
    assert set(path["a"]) <= {-0.5, -1, -1.5, -2}
    assert path["b"].iloc[-1] <= -1


def test_equation_optimiser_plots_and_predict_agree(unbalanced, tmp_path):
    frame = unbalanced.assign(a=1000 + 250 * unbalanced["a"], b=0.3 + 0.1 * unbalanced["b"])
    study = Study(frame, ["a", "b"], {"y": "maximize"}, model="quadratic")
    anova, result = study.anova(), study.run()
    result.model.save(tmp_path / "m")
    record, rows = anova.to_dict()["y"], frame[["a", "b", "block"]]
    printed = (
        re.sub(r"\[block=(\d)\]", r"(block == \1)", record["real"]["equation"]).replace("^", "**").split(" = ", 1)[1]
    )
    predicted = load_model(tmp_path / "m").predict(rows)["y_predicted"]
    np.testing.assert_allclose(rows.eval(printed), predicted, rtol=1e-6)
    np.testing.assert_allclose(anova.residuals("y")["predicted"], predicted)
    assert result.model.predict_one(record["stationary_point"])["y_predicted"] == pytest.approx(
        record["stationary"]["predicted"]
    )
    assert result.recommendation.settings == pytest.approx(record["stationary_point"], rel=0.02)
    contour = anova.figures()["contours of y by a and b"].data[0]
    corner = result.model.predict_one({"a": contour["x"][3], "b": contour["y"][-1]})["y_predicted"]
    assert contour["z"][-1][3] == pytest.approx(corner, rel=1e-5)


def test_the_quadratic_model_has_textbook_intervals_and_q2():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.random((25, 2)), columns=["a", "b"]).assign(
        y=lambda f: f["a"] ** 2 + rng.normal(0, 0.05, 25)
    )
    study = Study(frame, ["a", "b"], {"y": {"model": "quadratic"}})
    model, peer = study.fit(), smf.ols("y ~ a * b + I(a**2) + I(b**2)", frame).fit()
    found, expected = model.predict(frame), peer.get_prediction(frame).conf_int(obs=True)
    np.testing.assert_allclose(found["y_high"] - found["y_low"], np.ptp(expected, axis=1) * model.fitted["y"].widening)
    assert model.fitted["y"].assessment.q2 == pytest.approx(study.anova().to_dict()["y"]["predicted_r2"])


def test_the_quadratic_model_never_scores_a_fold_in_which_it_is_not_estimable():
    x = np.array([p for p in itertools.product([-1.0, 0, 1], repeat=3) if p.count(0) == 1] + [(0, 0, 0)] * 3)
    frame = pd.DataFrame(x, columns=list("abc")).assign(
        y=-5 * (x**2).sum(axis=1) + np.random.default_rng(0).normal(0, 0.3, 15)
    )
    result = Study(frame, list("abc"), {"y": "maximize"}, model="quadratic").run()
    assert list(result.held_out("y").index) == list(range(1, 13))
    assert "not checked on 3 runs" in result.warnings[0]
    assert result.recommendation.settings == {"a": 0, "b": 0, "c": 0}
    with pytest.raises(FitError, match="cannot estimate"):
        Study(frame[:12], list("abc"), {"y": "maximize"}, model="quadratic").run()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"terms": "a + tol"}, 'Did you mean "tool"'),
        ({"terms": "quadratc"}, 'Did you mean "quadratic"'),
        ({"terms": "tool^2"}, "has no powers"),
        ({"terms": "a + + b"}, "empty"),
        ({"terms": "a^99"}, "limit is 10"),
        ({"terms": "a" + " " * 20_000 + "+ b"}, "limit is 20,000"),
        ({"terms": "a + " * 1001 + "nothing"}, "not a factor"),
        ({"split": "y"}, "not a factor"),
        ({"reduce": True, "alpha": 5}, "between 0 and 1"),
    ],
)
def test_bad_requests_are_refused(unbalanced, options, message):
    with pytest.raises(SpecError, match=message):
        analyse(unbalanced, **options)


def test_residuals_carry_the_labels_of_the_callers_frame(unbalanced):
    frame = unbalanced.set_axis([f"part {number}" for number in range(45)])
    frame.loc["part 3", "y"] = np.nan
    residuals = analyse(frame).residuals("y")
    assert residuals["index"].tolist() == frame.dropna().index.tolist()
    assert residuals["measured"].tolist() == frame.loc[residuals["index"], "y"].tolist()


def test_warnings_have_codes_and_name_their_response_and_rows(unbalanced):
    unbalanced.loc[9, "y"] += 4
    (outlier,) = (warning for warning in analyse(unbalanced).warnings if warning.code == "large-residual")
    assert outlier.severity == "caution"
    assert outlier.data == {"response": "y", "rows": [10]}


def test_advice_names_keywords_in_python_and_flags_on_the_page(unbalanced):
    result = analyse(unbalanced.assign(y=np.exp(unbalanced["y"] / 2)))
    assert "power=0" in result.text()
    assert "--" not in result.text()
    assert "--power 0" in result.report()


def test_every_figure_of_a_split_analysis_has_a_name_of_its_own(unbalanced):
    result = analyse(unbalanced, split="tool")
    names = [plot.name for plot in result.document().plots()]
    assert list(result.figures()) == names
    assert "effect of a on y (tool = x)" in names


def test_the_residuals_follow_the_stated_run_order(unbalanced):
    frame = unbalanced.assign(run=np.random.default_rng(1).permutation(45) + 1)
    dots = analyse(frame).figures()["residuals of y by run order"].data[1]
    rows = [int(text.removeprefix("row ")) for text in dots.text]
    assert list(dots.x) == [frame["run"][row - 1] for row in rows]


def test_a_plus_in_a_factors_name_is_no_sum_of_aliases(unbalanced):
    result = analyse(unbalanced.rename(columns={"a": "Cr + Ni"}), ["Cr + Ni", "b", "tool"])
    assert "aliased" not in notes(result)
