"""Labels against quantities, on generated runs."""

import numpy as np
import pytest

from setpoint.data.checks.numbered_labels import acts_as_labels

NUMERIC = np.zeros(2, dtype=bool)


def test_a_constant_response_shows_no_labels():
    for seed in range(50):
        x = np.random.default_rng(seed).integers(0, 11, (30, 2)).astype(float)
        assert not acts_as_labels(x, NUMERIC, 0, np.ones(30))


@pytest.mark.parametrize("noise", [0, 2])
def test_a_threshold_in_a_quantity_is_seldom_taken_for_labels(noise):
    taken = []
    for seed in range(100):
        rng = np.random.default_rng(seed)
        x = rng.integers(0, 20, (120, 2)).astype(float)
        y = 10 * ((x[:, 0] > 6) & (x[:, 1] > 11)) + 5 * (x[:, 0] > 15) + rng.normal(0, noise, 120)
        taken += [acts_as_labels(x, NUMERIC, column, y) for column in (0, 1)]
    assert np.mean(taken) <= 0.05  # the level of the test


def test_suppliers_that_zigzag_are_labels():
    for seed in range(30):
        rng = np.random.default_rng(seed)
        supplier = np.resize(np.arange(5), 20)
        x = np.column_stack([supplier + 1, rng.uniform(0, 1, 20)])
        y = np.array([0, 6, 1, 7, 2])[supplier] + 3 * x[:, 1] + rng.normal(size=20)
        assert acts_as_labels(x, NUMERIC, 0, y)
