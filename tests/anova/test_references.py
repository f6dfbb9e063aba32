"""Published results."""

import itertools

import numpy as np
import pandas as pd
import pytest

from setpoint import Study
from setpoint.objectives.objective import objective_of


def analysis(frame, factors, response, terms=None, **options):
    return Study(frame, factors, [response], **options).anova(terms).to_dict()[response]


def by_term(record, key):
    return {row["term"]: row[key] for row in record["terms"]}


@pytest.fixture
def laser(example):
    runs = pd.read_csv(example.parent / "laser-hardening" / "runs.csv").iloc[[*range(15), 2, 2], 2:]
    return runs.set_axis(["A", "B", "C", "depth", "hardness"], axis=1)


def test_the_laser_papers_table_4_and_depth_equation(laser):
    found = analysis(laser, list("ABC"), "depth")
    printed = {"A": 0.6483, "B": 2.7343, "C": 7.0962, "A^2": 0.0039, "B^2": 0.0915, "C^2": 0.1603}
    assert by_term(found, "sum_sq") == pytest.approx(printed | {"A*B": 0.0002, "A*C": 0, "B*C": 0.1002}, abs=6e-5)
    assert [by_term(found, "f")[term] for term in ("A", "B", "B^2")] == pytest.approx(
        [452.51, 1908.39, 63.83], abs=0.01
    )
    assert by_term(found, "p")["A^2"] == pytest.approx(0.1436, abs=1e-4)
    assert (found["model"]["f"], found["residual"]["df"]) == (pytest.approx(828.44, abs=0.01), 7)
    assert [found["adjusted_r2"], found["predicted_r2"]] == pytest.approx([0.998, 0.985], abs=5e-4)
    assert (found["pure_error"]["sum_sq"], found["lack_of_fit"]["p"]) == (0, None)
    equation = {"Intercept": 12, "A": 0.003056, "B": -8.35, "C": 0.0646, "A*B": 5.6e-5, "A*C": -9.7e-7}
    equation |= {"B*C": 0.0325, "A^2": -3.38e-7, "B^2": 0.9985, "C^2": -0.00136}
    assert found["real"]["coefficients"] == pytest.approx(equation, rel=4e-3)


def test_the_laser_papers_table_6_needs_a_cubic_term(laser):
    found = analysis(laser, list("ABC"), "hardness", "A + B + C + A² + B^2 + A·B² + AB + A*C + B:C")
    assert found["model"]["sum_sq"] == pytest.approx(8611, abs=1)
    assert found["adjusted_r2"] == pytest.approx(0.657, abs=0.002)


def test_the_laser_example_finds_the_deepest_layer(example):
    study = Study.from_file(example.parent / "laser-hardening" / "study.toml")
    chosen = study.run().recommendation
    assert (chosen.settings["scan_speed"], chosen.settings["induction_power"]) == (2.5, 40)
    assert chosen.predictions["depth"].low < 7.7 < chosen.predictions["depth"].high  # the paper's confirmation run
    assert "depth (frequency = 10)" in study.anova(split="frequency").to_dict()


def test_chemical_reaction(data):
    runs = pd.read_csv(data / "reference/rsm_chemreact.csv")
    found = analysis(runs, ["Time", "Temp"], "Yield")
    assert found["r2"] == pytest.approx(0.9981, abs=5e-5)
    rows = [found[key] for key in ("residual", "lack_of_fit", "pure_error")]
    assert [row["df"] for row in rows] == [7, 3, 4]
    assert [row["sum_sq"] for row in rows] == pytest.approx([0.186, 0.053, 0.133], abs=5e-4)
    assert [rows[1]["f"], rows[1]["p"]] == pytest.approx([0.5307, 0.6851], abs=5e-5)
    assert found["stationary_point"] == pytest.approx({"Time": 86.86148, "Temp": 176.67190}, abs=1e-5)
    assert found["stationary"]["eigenvalues"] == pytest.approx([-0.9233027, -1.3186949], abs=1e-7)
    assert (found["stationary"]["nature"], found["stationary"]["inside"]) == ("maximum", True)
    for terms in ("linear", None):
        first = analysis(runs[runs["Block"] == 1], ["Time", "Temp"], "Yield", terms)
        assert first["steepest_ascent"] == pytest.approx({"Time": 0.8137335, "Temp": 0.5812382}, abs=1e-7)


def test_a_ridge_is_not_recommended(data):
    study = Study(data / "reference/rsm_codata.csv", ["x1", "x2"], {"y": "minimize"}, model="quadratic")
    found = study.anova().to_dict()["y"]
    assert found["stationary"]["eigenvalues"] == pytest.approx([0.1868328, -8.8868328], abs=1e-7)
    assert found["stationary_point"] == pytest.approx({"x1": -14.81387, "x2": 15.44149}, abs=1e-5)
    assert (found["stationary"]["ridge"], found["stationary"]["inside"]) == (True, False)
    assert any("no setting to use" in note for note in found["notes"])
    assert max(map(abs, study.run().recommendation.settings.values())) <= 1


def test_chemical_vapour_deposition(data):
    runs = pd.read_csv(data / "reference/nist_cvd.csv").rename(columns={"coded_pressure": "P", "coded_h2_wf6": "H"})
    uniformity, stress = (
        analysis(runs, ["P", "H"], "uniformity", "interaction"),
        analysis(runs, ["P", "H"], "stress", "P + H + P^2"),
    )
    assert list(uniformity["real"]["coefficients"].values()) == pytest.approx(
        [5.9273, -1.9097, -0.2241, 1.6862], abs=5e-5
    )
    assert list(stress["real"]["coefficients"].values()) == pytest.approx(
        [7.73410, 0.73593, 0.49686, -0.49426], abs=5e-6
    )
    assert [uniformity["r2"], stress["r2"]] == pytest.approx([0.8703, 0.9848], abs=5e-5)
    assert [(uniformity[k]["df"], round(uniformity[k]["sum_sq"], 4)) for k in ("lack_of_fit", "pure_error")] == [
        (5, 1.4963),
        (2, 1.1467),
    ]


def test_derringer_and_suichs_tyre_tread(data):
    goals = {
        "Y1": {"goal": "maximize", "worst": 120, "best": 170},
        "Y2": {"goal": "maximize", "worst": 1000, "best": 1300},
        "Y3": {"goal": "target", "target": 500, "worst": 400},
        "Y4": {"goal": "target", "target": 67.5, "worst": 60},
    }
    factors = {name: {"low": -1.6, "high": 1.6, "step": 0.05} for name in ("x1", "x2", "x3")}
    result = Study(data / "reference/tire_tread_derringer.csv", factors, goals, model="quadratic").run()
    judge, published = objective_of(result.fit), np.array([-0.053, 0.147, -0.866])
    grid = published + np.array(list(itertools.product(np.linspace(-0.2, 0.2, 41), repeat=3)))
    of_means = judge.of_means(judge(grid).means)
    assert of_means.max() == pytest.approx(0.583, abs=1e-3)
    assert grid[of_means.argmax()] == pytest.approx(published, abs=0.015)
    assert judge.of_means(judge(result.recommendation.coded[None]).means)[0] > 0.5  # it allows for the noise too


@pytest.mark.parametrize(
    ("name", "terms", "tolerance"),
    [
        ("Norris", "x", 1e-11),
        ("Pontius", "x + x^2", 1e-10),
        ("NoInt1", "x - 1", 1e-12),
        ("NoInt2", "x - 1", 1e-12),
        ("Longley", "linear", 1e-10),
        ("Filip", " + ".join(f"x^{k}" for k in range(1, 11)), 4e-8),
        *((f"Wampler{i}", "x + x^2 + x^3 + x^4 + x^5", 2e-6) for i in range(1, 6)),
    ],
)
def test_nist_regressions(data, name, terms, tolerance):
    runs = pd.read_csv(data / f"reference/strd/{name}.csv")
    certified = pd.read_csv(data / "reference/strd/certified_values.csv", index_col=[0, 1])["value"][name]
    found = analysis(runs, list(runs.columns[1:]), "y", terms)
    assert list(found["real"]["coefficients"].values()) == pytest.approx(
        certified.filter(regex=r"B\d+$").tolist(), rel=tolerance, abs=0
    )
    assert list(found["real"]["standard_errors"].values()) == pytest.approx(
        certified.filter(regex=r"B\d+_sd").tolist(), rel=tolerance
    )
    ours = [found["r2"], found["model"]["sum_sq"], found["residual"]["sum_sq"], found["residual"]["df"]]
    assert ours == pytest.approx(
        certified[["r2", "ss_regression", "ss_residual", "df_residual"]].tolist(), rel=tolerance
    )


@pytest.mark.parametrize(
    ("name", "tolerance"), [("SiRstv", 1e-11), ("AtmWtAg", 1e-9), ("SmLs01", 1e-12), ("SmLs04", 1e-9), ("SmLs07", 1e-3)]
)
def test_nist_one_way_analyses(data, name, tolerance):
    certified = pd.read_csv(data / "reference/strd/certified_values.csv", index_col=[0, 1])["value"][name]
    found = analysis(data / f"reference/strd/{name}.csv", {"group": {"category": True}}, "y")
    ours = [found["terms"][0]["sum_sq"], found["terms"][0]["f"], found["residual"]["sum_sq"], found["r2"]]
    assert ours == pytest.approx(certified[["ss_between", "F", "ss_within", "r2"]].tolist(), rel=tolerance, abs=0)
