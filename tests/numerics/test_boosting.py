import numpy as np

from setpoint._numerics.trees.boosting import boost
from setpoint._numerics.trees.forest import Forest


def test_answers_spell_out_the_leaf_and_thresholds_compare_in_float64():
    forest = Forest(np.array([0, 1]), np.array([0.3, 5.0]), np.array([[0], [1]]), np.array([[0.0, 1, 2, 3]]), 10.0)
    x = np.array([[0.3, 5], [0.3, 6], [0.1 + 0.2, 5], [1, 6], [np.nan, 6]])
    assert forest.predict(x).tolist() == [10, 11, 12, 13, 11]


def test_steps_interactions_and_empty_cells_are_learned():
    rng = np.random.default_rng(0)
    x = rng.integers(0, 10, (1000, 5)).astype(float)
    x[::7, 2] = np.nan
    y = 5.0 * (x[:, 0] > 3) * (x[:, 1] > 6) + 2 * np.isnan(x[:, 2])
    forest, _ = boost(x[:800], y[:800], np.ones(800), np.arange(800) < 100, rng)
    assert np.sqrt(np.mean((forest.predict(x[800:]) - y[800:]) ** 2)) < 0.05


def test_held_predictions_owe_nothing_to_the_held_responses():
    rng = np.random.default_rng(0)
    x, y, held = rng.random((200, 3)), rng.random(200), np.arange(200) < 30
    first, second = (boost(x, y + shift * held, np.ones(200), held, np.random.default_rng(1)) for shift in (0, 9))
    np.testing.assert_allclose(first[1], second[1], atol=1e-9)
    assert second[0].predict(x[held]).mean() > first[0].predict(x[held]).mean() + 3
