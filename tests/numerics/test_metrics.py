import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as reference

from setpoint._numerics.validation.calibration import variance_from_errors
from setpoint._numerics.validation.differences import sign_flip_test
from setpoint._numerics.validation.metrics import error_metrics, summary_statistics


def test_metrics_equal_scikit_learns():
    measured = np.random.default_rng(0).normal(-600, 100, 30)
    predicted = measured + np.random.default_rng(1).normal(20, 30, 30)
    aard = reference.mean_absolute_percentage_error(measured, predicted)
    assert error_metrics(measured, predicted) == pytest.approx(
        {
            "mae": reference.mean_absolute_error(measured, predicted),
            "mse": reference.mean_squared_error(measured, predicted),
            "rmse": reference.root_mean_squared_error(measured, predicted),
            "r2": reference.r2_score(measured, predicted),
            "explained_variance": reference.explained_variance_score(measured, predicted),
            "mape": 100 * aard,
            "aard": aard,
            "pap": 1 - aard,
        }
    )


def test_relative_errors_have_no_value_beside_a_measured_zero():
    assert np.isnan(error_metrics(np.array([0.0, 1.0]), np.ones(2))["mape"])


def test_the_description_reproduces_the_ultrasonic_papers_table_2(example):
    stress = pd.read_csv(example / "runs.csv")["residual_stress [MPa]"].drop([5, 19, 23]).to_numpy()
    printed = [21, -638.16, 146.14, -896.5, -769.95, -613.10, -540.00, -383.9, 229.95, -0.24, -0.95]
    np.testing.assert_allclose(list(summary_statistics(stress).values()), printed, atol=0.1)


def test_the_best_of_many_equal_models_rarely_passes_for_better_though_a_real_gain_does():
    rng = np.random.default_rng(0)
    alone = []
    among_all = []
    for _ in range(200):
        losses = rng.normal(size=(21, 24)) ** 2
        p_values = sign_flip_test(losses[0] - losses[1:], rng)
        alone.append(p_values.alone.min() < 0.05)
        among_all.append(p_values.among_all.min() < 0.05)
    assert np.mean(among_all) < 0.09 < 0.2 < np.mean(alone)
    assert sign_flip_test(np.vstack([9 * losses[0] - losses[1], losses[2:] - losses[1]]), rng).among_all[0] < 0.05


def test_a_runs_own_error_is_no_part_of_its_scatter():
    errors, settings = np.array([1.0, 2, 2, 3]), np.array([0, 1, 1, 2])
    wild = variance_from_errors(errors * [1, 100, 1, 1], settings)[1]
    np.testing.assert_allclose(wild[1:3], variance_from_errors(errors, settings)[1][1:3])
    assert wild[0] > 1000
