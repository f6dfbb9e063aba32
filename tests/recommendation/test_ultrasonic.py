import itertools

import numpy as np
import pandas as pd
import pytest

from setpoint import Study
from setpoint.objectives import feasible
from setpoint.objectives.objective import objective_of

LEVELS = {
    "pressure": range(300, 1001, 25),
    "speed": range(50, 301, 25),
    "feed": [i / 100 for i in range(6, 37)],
    "passes": range(1, 7),
}


@pytest.fixture(scope="module")
def grid(ultrasonic):
    return ultrasonic.model.predict(pd.DataFrame(itertools.product(*LEVELS.values()), columns=list(LEVELS)))


def losses(result, table):
    signs = {"residual_stress": 1, "hardness": -1, "roughness": 1}
    return np.column_stack([signs[goal] * table[f"{goal}_predicted"] for goal in result.goals])


def test_stress_is_good_and_roughness_is_not(ultrasonic):
    verdicts = ultrasonic.responses["verdict"]
    assert verdicts["residual_stress"] == "good"
    assert verdicts["roughness"] != "good"


def test_the_recommendation_is_on_the_steps_and_inside_the_tested_region(ultrasonic):
    chosen = ultrasonic.recommendation
    assert all(chosen.settings[name] in levels for name, levels in LEVELS.items())
    assert (chosen.settings["initial_roughness"], chosen.extrapolates) == (0.35, False)


def test_the_pareto_set_is_the_brute_force_front_to_a_tenth_of_the_error(ultrasonic, grid):
    assert len(grid) == ultrasonic.searched == 59_334
    everything, shown = losses(ultrasonic, grid), losses(ultrasonic, ultrasonic.pareto)
    slack = ultrasonic.responses["rmse"][list(ultrasonic.goals)].to_numpy() / 10
    is_covered = np.zeros(len(everything), dtype=bool)
    for point in shown:
        assert not (everything < point - 1e-9).all(axis=1).any()
        is_covered |= (everything >= point - slack - 1e-9).all(axis=1)
    assert is_covered.all()
    assert all((np.abs(a - b) > slack).any() for a, b in itertools.combinations(shown, 2))
    assert (ultrasonic.pareto["recommended"] != "no").sum() == 1


def test_no_tested_setting_has_a_higher_expected_desirability(ultrasonic, grid):
    inside = grid.loc[~grid["extrapolates"], list(LEVELS)].assign(given=0.35).to_numpy()
    assert objective_of(ultrasonic.fit)(inside).desirability.max() == pytest.approx(
        ultrasonic.recommendation.desirability
    )


def test_alternatives_differ_from_each_other(ultrasonic):
    settings = np.array([c.coded[:4] for c in (ultrasonic.recommendation, *ultrasonic.alternatives)]) / [
        700,
        250,
        0.3,
        5,
    ]
    assert len(settings) == 4
    assert all(np.abs(a - b).max() >= 0.29 for a, b in itertools.combinations(settings, 2))


def test_a_given_roughness_beyond_the_runs_is_flagged(example, tmp_path):
    text = (
        (example / "study.toml")
        .read_text()
        .replace("0.35", "0.54")
        .replace("runs.csv", (example / "runs.csv").as_posix())
    )
    (tmp_path / "study.toml").write_text(text)
    result = Study.from_file(tmp_path / "study.toml").run(follow_up=False)
    assert result.recommendation.extrapolates
    assert result.recommendation.settings["initial_roughness"] == 0.54
    assert 400 <= result.recommendation.settings["pressure"] <= 900
    assert result.pareto["extrapolates"].all()
    assert any("0.54, outside the tested range of 0.25 to 0.45" in warning for warning in result.warnings)


def test_evolution_comes_close_to_the_exact_answer(ultrasonic, example, monkeypatch):
    import moocore

    monkeypatch.setattr(feasible, "LARGEST_GRID", 0)
    result = Study.from_file(example / "study.toml").run(follow_up=False)
    exact, found = losses(ultrasonic, ultrasonic.pareto), losses(result, result.pareto)
    corner = exact.max(axis=0) + 0.1 * np.ptp(exact, axis=0)
    assert not result.exhaustive
    assert moocore.hypervolume(found, ref=corner) > 0.98 * moocore.hypervolume(exact, ref=corner)
    assert result.recommendation.desirability > 0.998 * ultrasonic.recommendation.desirability


def test_a_gain_over_a_best_run_that_measured_better_is_explained(ultrasonic):
    assert ultrasonic.best_run.measured["hardness"] > ultrasonic.recommendation.predictions["hardness"].mean
    assert "That run measured better, but partly by luck" in " ".join(str(ultrasonic).split())
