"""The quadratic model on generated surfaces that pass 100% or zero between the runs."""

import numpy as np
import pandas as pd
import pytest

from setpoint import Study, load_model

GRID = pd.DataFrame([(a, b) for a in (0.0, 5.0, 10.0) for b in (0.0, 5.0, 10.0)], columns=["a", "b"])
FACTORS = {name: {"low": 0, "high": 10, "step": 0.5} for name in GRID}


def scrap(settings):
    """It is lowest at (7.5, 2.5), and below zero for more than 2 around that."""
    return 0.4 * ((settings["a"] - 7.5) ** 2 + (settings["b"] - 2.5) ** 2) - 3


@pytest.mark.parametrize("noise", [0, 0.05])
@pytest.mark.parametrize(("name", "goal", "bound"), [("scrap [%]", "minimize", 0), ("yield [%]", "maximize", 100)])
def test_predictions_stop_at_the_bound_and_the_optimum_stays_at_the_top(tmp_path, name, goal, bound, noise):
    lost = scrap(GRID) + np.random.default_rng(0).normal(0, noise, len(GRID))
    result = Study(GRID.assign(**{name: abs(bound - lost)}), FACTORS, {name: goal}, model="quadratic").run()
    assert result.recommendation.settings == {"a": 7.5, "b": 2.5}
    assert result.recommendation.predictions[name].mean == bound

    result.model.save(tmp_path / "model.setpoint")
    line = pd.DataFrame({"a": np.linspace(0, 10, 41), "b": 2.5})
    found = load_model(tmp_path / "model.setpoint").predict(line)
    np.testing.assert_allclose(abs(bound - found[f"{name}_predicted"]), scrap(line).clip(0), atol=0.2)
    assert found[f"{name}_low"].min() >= 0
    assert found[f"{name}_high"].max() <= 100


def test_the_bounds_hold_when_a_noise_factor_is_averaged_over():
    runs = pd.concat([GRID.assign(lot=lot, scrap=scrap(GRID) + shift) for lot, shift in (("x", 0), ("y", 0.5))])
    factors = FACTORS | {"lot": {"noise": True}}
    chosen = Study(runs, factors, {"scrap": "minimize"}, model="quadratic").run().recommendation
    assert chosen.settings == {"a": 7.5, "b": 2.5}
    assert chosen.predictions["scrap"].mean == 0
    assert chosen.predictions["scrap"].low == 0
