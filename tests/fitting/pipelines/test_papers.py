"""Each example carries its paper's pipeline. The costly ones run here on fewer folds and features."""

from dataclasses import replace

import pytest

from setpoint import Study


@pytest.fixture
def paper(example):
    def paper(name, **smaller):
        study = Study.from_file(example.parent / name / "paper.toml")
        pipelines = {name: replace(pipeline, **smaller) for name, pipeline in study.spec.pipelines.items()}
        optimiser = replace(study.spec.optimiser, iterations=30, repeats=2)
        study.spec = replace(study.spec, pipelines=pipelines, optimiser=optimiser, folds=4)
        return study

    return paper


def test_ultrasonic_rolling(paper):
    result = paper("ultrasonic-rolling", most_features=3, inner_folds=2).run(jobs=1)
    stress = result.model.fitted["residual_stress"].predictor
    assert stress.offered == 459 + 1 and stress.preparation.names[0].startswith("pressure")
    assert [matrix.shape[1] for matrix in stress.regressor.state.matrices] == [100, 50, 1]
    assert result.responses.loc["residual_stress", "verdict"] == "good" and result.recommendation.extrapolates


def test_laser_hardening(paper):
    result = paper("laser-hardening").run(jobs=1)
    assert result.model.fitted["depth"].predictor.regressor.state.matrices[0].shape == (4, 10)
    assert result.recurrence.loc[0, ["laser_power", "scan_speed", "induction_power"]].tolist() == [3600, 2.5, 40]


def test_spot_welding(paper):
    result = paper("spot-welding", parameters={"n_estimators": 8, "max_depth": 3}, inner_folds=2, trials=5).run()
    nugget = result.model.fitted["nugget"]
    assert "current" in nugget.predictor.preparation.names and nugget.predictor.preparation.components.names
    assert nugget.predictor.tuned and nugget.assessment.verdict == "good"
