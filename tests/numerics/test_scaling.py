import numpy as np
import pytest
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from setpoint._numerics.scaling import Scaler, mean_and_gain, mean_and_sd, z_scores

X = np.column_stack([np.random.default_rng(0).normal(5, 3, (20, 2)), np.full(20, 7.0)])
WITH_GAPS = np.where(np.eye(20, 3, dtype=bool), np.nan, X)


def test_z_scores_are_scikit_learns():
    np.testing.assert_allclose(z_scores(X), StandardScaler().fit_transform(X))
    np.testing.assert_allclose(z_scores(WITH_GAPS, allow_missing=True), StandardScaler().fit_transform(WITH_GAPS))


@pytest.mark.parametrize("x", [X, WITH_GAPS])
def test_ranges_are_scikit_learns(x):
    np.testing.assert_allclose(Scaler.to_unit_range(x).transform(x), MinMaxScaler().fit_transform(x), atol=1e-12)
    symmetric = Scaler.to_symmetric_range(x).transform(x)
    np.testing.assert_allclose(symmetric[:, :2], MinMaxScaler((-1, 1)).fit_transform(x[:, :2]))
    assert np.nanmax(np.abs(symmetric[:, 2])) == 0


def test_the_identity_changes_nothing():
    np.testing.assert_array_equal(Scaler.identity(3).transform(X), X)


def test_one_column_gives_plain_numbers():
    assert mean_and_sd(np.array([1.0, 5.0])) == (3, 2)
    assert mean_and_sd(np.array([4.0, 4.0])) == (4, 1)


def test_a_column_that_varies_only_by_rounding_has_no_gain():
    mean, gain = mean_and_gain(np.array([[1.0, 0.3], [5.0, 0.1 + 0.2]]), tolerance=1e-12)
    assert mean == pytest.approx([3, 0.3])
    assert gain.tolist() == [0.5, 0]
