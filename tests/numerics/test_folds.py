import numpy as np
import pytest
from sklearn.linear_model import LinearRegression

from setpoint._numerics.validation.calibration import covered, covered_for_repeats, widening, widening_for_repeats
from setpoint._numerics.validation.folds import number_distinct_rows, plan_folds
from setpoint._numerics.validation.scores import drift_direction, q2


def plan(settings, groups=None, times=None):
    return plan_folds(settings, groups, times, len(np.unique(settings)), np.random.default_rng(0))


def test_rows_are_identified_with_their_empty_cells():
    assert number_distinct_rows(np.array([[2, np.nan], [1, 5], [2, np.nan], [2, 0]])).tolist() == [2, 0, 2, 1]


@pytest.mark.parametrize(("size", "folds"), [(12, 12), (60, 60), (61, 10), (900, 5)])
def test_every_run_is_tested_once_and_repeats_share_a_fold(size, folds):
    settings = np.tile(np.arange(size), 3)
    planned = plan(settings).folds
    assert len(planned) == folds
    assert sorted(np.concatenate([fold.test for fold in planned])) == list(range(3 * size))
    assert not any(set(settings[fold.train]) & set(settings[fold.test]) for fold in planned)


@pytest.mark.parametrize("settings", [np.arange(40), np.tile(np.arange(10), 4), np.arange(40) % 37])
def test_a_test_shares_neither_group_nor_setting_with_its_training(settings):
    groups = np.repeat(np.arange(4), 10)
    planned = plan(settings, groups).folds
    assert sorted(np.concatenate([fold.test for fold in planned])) == list(range(40))
    for train, test in planned:
        assert len(train) >= 20
        assert not set(groups[train]) & set(groups[test])
        assert not set(settings[train]) & set(settings[test])


def test_a_log_is_predicted_from_its_past_only():
    times = np.random.default_rng(0).permutation(120) // 4.0
    planned = plan(np.arange(120), times=times).folds
    assert all(times[train].max() < times[test].min() for train, test in planned)
    assert sum(len(fold.test) for fold in planned) == 100


def test_pooled_q2_is_one_less_press_over_sst_for_least_squares():
    rng = np.random.default_rng(0)
    x = rng.random((20, 2))
    y, predicted = x @ [1, 2] + rng.normal(0, 0.3, 20), np.empty(20)
    for train, test in plan(np.arange(20)).folds:
        predicted[test] = LinearRegression().fit(x[train], y[train]).predict(x[test])
    terms = np.column_stack([np.ones(20), x])
    hat = terms @ np.linalg.pinv(terms)
    press = np.sum(((y - hat @ y) / (1 - hat.diagonal())) ** 2)
    assert q2(y, predicted) == pytest.approx(1 - press / (20 * y.var()))


@pytest.mark.parametrize("seed", range(5))
def test_coverage_leaves_each_setting_out_of_its_own_widening(seed):
    rng = np.random.default_rng(seed)
    misses, settings = rng.exponential(0.8, 60).round(1), rng.integers(25, size=60)
    expected = [misses[i] <= widening(misses[settings != settings[i]]) for i in range(60)]
    assert covered(misses, settings).tolist() == expected
    others = [settings != setting for setting in settings]
    expected = [
        miss <= widening_for_repeats(misses[rows], settings[rows]) for miss, rows in zip(misses, others, strict=True)
    ]
    assert covered_for_repeats(misses, settings).tolist() == expected


def test_repeats_of_the_worst_setting_widen_nothing():
    misses, settings = np.array([0.5] * 8 + [30, 31, 32]), np.array([*range(8), 8, 8, 8])
    assert widening_for_repeats(misses, settings) == 1


def test_drift_is_found_but_not_mistaken_for_a_factor_in_standard_order():
    rng = np.random.default_rng(0)
    order, noise = np.arange(30.0), rng.normal(0, 1, 30)
    assert drift_direction(order, noise - order / 6, rng.random((30, 2)), np.arange(30)) == -1
    assert drift_direction(order, noise, rng.random((30, 2)), np.arange(30)) == 0
    assert drift_direction(order, noise + order // 10 * 3, (order // 10)[:, None], np.arange(30)) == 0
