"""Verdicts on small designs, where leaving a run out hides what the design's own tests show. Tables are generated."""

import itertools

import numpy as np
import pandas as pd
import pytest
from scipy.linalg import hadamard

from setpoint import Study

CUBE = np.array(list(itertools.product([-1.0, 1], repeat=3)))
SEVEN_IN_EIGHT = hadamard(8)[:, 1:].astype(float)
L9 = np.array([(a, b, (a + b) % 3) for a in range(3) for b in range(3)]) - 1.0
SIX_EFFECTS = CUBE.sum(axis=1) + (CUBE * np.roll(CUBE, 1, axis=1)) @ [2, -2, 2]
SEVEN_IN_SIXTEEN = hadamard(16)[:, [1, 2, 4, 8, 7, 11, 13]].astype(float)


def study(x, y, **options):
    names = list("abcdefg"[: x.shape[1]])
    return Study(pd.DataFrame(50 + 10 * x, columns=names).assign(y=y), names, {"y": "maximize"}, **options)


def assessed(x, y, **options):
    return study(x, y, **options).fit(jobs=1).fitted["y"].assessment


def noise(size, spread=1.0, seed=0):
    return np.random.default_rng(seed).normal(0, spread, size)


def test_an_l9_gets_the_optimum_that_anova_finds(cases):
    l9 = Study(cases / "decisions/l9.csv", responses={"strength": "maximize"})
    result = l9.run()
    assert result.responses.loc["strength", "verdict"] != "none"
    assert result.recommendation.settings == pytest.approx(l9.anova().to_dict()["strength"]["stationary_point"], abs=5)


def test_wave_soldering_gets_an_answer_on_the_side_of_its_significant_effects(data):
    settings = Study(data / "counts/wave_solder.csv", responses={"defects": "minimize"}).run().recommendation.settings
    assert np.sign([settings[name] for name in ("prebake", "flux", "speed", "temp")]).tolist() == [-1, 1, -1, 1]


def test_indents_of_one_weld_buy_no_verdict(data):
    result = Study(data / "tables/fsw_steel_hardness.csv", responses={"Vickers Hardness": "maximize"}).run()
    assert result.responses.loc["Vickers Hardness", "verdict"] == "none"


def test_a_rotatable_design_is_not_scored_on_the_centre_that_it_cannot_estimate(cases):
    result = Study(cases / "decisions/dome-window.csv", responses={"strength": "maximize"}, model="quadratic").run()
    assert result.responses.loc["strength", "rmse"] == pytest.approx(0.1, abs=0.05)
    assert any("not checked on 5 runs" in note for note in result.fit.notes)


@pytest.mark.parametrize(
    ("x", "truth"),
    [
        pytest.param(CUBE, 8 * CUBE[:, 0] * CUBE[:, 1], id="an interaction in eight runs"),
        pytest.param(SEVEN_IN_EIGHT, SEVEN_IN_EIGHT[:, [0, 3, 6]] @ [8, -7, 6], id="three of seven factors"),
        pytest.param(np.vstack([CUBE, np.zeros((3, 3))]), np.repeat([0, 8], [8, 3]), id="a high centre"),
        pytest.param(L9, -8 * (L9**2).sum(axis=1), id="a dome in an L9"),
        pytest.param(np.repeat(CUBE, 2, axis=0), np.repeat(SIX_EFFECTS, 2), id="repeats, all effects"),
    ],
)
def test_what_a_design_shows_is_believed(x, truth):
    assert assessed(x, 50 + truth + noise(len(x), 0.3)).verdict != "none"


@pytest.mark.parametrize("x", [L9, CUBE, SEVEN_IN_EIGHT, np.repeat(SEVEN_IN_SIXTEEN, 2, axis=0)], ids=np.shape)
def test_noise_is_none_and_any_difference_from_anova_is_explained(x):
    verdicts = []
    for seed in range(30):
        y = 50 + noise(len(x), seed=seed)
        assessment = assessed(x, y)
        anova_finds_a_term = (
            study(x, y).anova().table("y")["p"].drop(["Model", "Lack of fit"], errors="ignore") < 0.05
        ).any()
        assert ("`anova`" in assessment.evidence) == (anova_finds_a_term == (assessment.verdict == "none"))
        verdicts.append(assessment.verdict)
    assert verdicts.count("none") >= 25  # fewer has a chance of 7% at a true share of 90%


def test_ties_among_small_counts_are_not_taken_for_an_absence_of_noise():
    assert assessed(CUBE, [1, 0, 0, 0, 0, 0, 0, 1]).verdict == "none"


def test_readings_of_one_part_are_not_taken_for_runs():
    x = np.repeat(np.array(list(itertools.product([-1.0, 1], repeat=4))), 4, axis=0)
    tables = [50 + np.repeat(noise(16, 3, seed), 4) + noise(64, 0.1) for seed in range(10)]
    evidence = [assessment.evidence for y in tables if (assessment := assessed(x, y)).verdict == "none"]
    assert len(evidence) >= 8
    assert all("counts every repeat as a new run" in sentence for sentence in evidence)


def test_squares_are_tested_beside_as_many_interactions(data):
    tread = Study(data / "reference/tire_tread_derringer.csv", ["x1", "x2", "x3"], ["Y2"], model="quadratic")
    assert "F test of the squares model" in tread.fit().fitted["Y2"].assessment.evidence


def test_a_shift_between_blocks_is_no_credit_to_the_factors():
    frame = pd.DataFrame(np.tile(50 + 10 * CUBE, (2, 1)), columns=list("abc")).assign(block=np.repeat([1, 2], 8))
    frame["y"] = 20 * frame["block"] + noise(16)
    assessment = Study(frame, responses={"y": "maximize"}).fit(jobs=1).fitted["y"].assessment
    assert assessment.verdict == "none"
    assert "`anova` finds only block, which cannot be set" in assessment.evidence


def test_the_evidence_gives_words_before_the_statistic(trials):
    responses = Study(trials, ["a", "b"], {"strength": "maximize", "luck": "maximize"}).run().responses
    assert responses.loc["strength", "evidence"].startswith("the settings predict most of its variation (Q² ")
    assert responses.loc["luck", "evidence"].startswith("the settings predict it no better than ")
