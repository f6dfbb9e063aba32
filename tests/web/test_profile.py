import numpy as np
import pandas as pd
import pytest

from setpoint import Study
from setpoint.reporting.factor_axes import round_values
from setpoint.web.profiler.plots import profile_cautions, profile_html, widened
from setpoint.web.profiler.profile import Profiler


def test_each_curve_is_the_models_prediction(ultrasonic):
    model, chosen = ultrasonic.model, ultrasonic.recommendation
    profiler = Profiler(model)
    profile = profiler(chosen.coded, list(profiler.allowed_values))
    assert profile.estimates["hardness"].low == pytest.approx(chosen.predictions["hardness"].low)
    for curves in profile.curves:
        rows = model.predict(pd.DataFrame(chosen.settings | {model.space.names[curves.factor]: curves.values}))
        expected = rows[["hardness_predicted", "hardness_low", "hardness_high"]].to_numpy().T
        np.testing.assert_allclose(curves.bands["hardness"], expected)
        assert curves.outside.tolist() == rows["extrapolates"].tolist()
    html = profile_html(profiler, profile, widened({}, profile))
    assert '<rect class="untested" x="0" width="14.3"' in html  # pressure is declared from 300, and tested from 400


def test_a_mixture_adds_up_and_a_broken_rule_is_named():
    parts = np.random.default_rng(0).multinomial(50, [0.3, 0.3, 0.4], 30) * 2
    runs = pd.DataFrame(parts, columns=["a", "b", "c"]).eval("y = a + 2 * b")
    factors = {name: {"low": 0, "high": 100, "step": 2} for name in "abc"}
    profiler = Profiler(Study(runs, factors, {"y": {}, "z": {"formula": "1 / a"}}, constraints=["a <= 60"]).fit())
    for j, value in ((0, 71.1), (1, 0), (2, 100), (0, 0)):
        setting = profiler.move(profiler.middle(), j, value)
        assert setting.sum() == 100 and setting[j] == 2 * round(value / 2) and not (setting % 2).any()
        profile = profiler(setting, [0, 1, 2])
        assert ('It breaks "a <= 60".' in profile_cautions(profile)) == (value == 71.1)
        assert "nan" not in profile_html(profiler, profile, widened({}, profile))


def test_round_values():
    assert round_values(0.06, 0.36, 4) == [0.1, 0.2, 0.3]
    assert round_values(-1015, -300, 4) == [-1000, -800, -600, -400]
    assert round_values(1, 1, 4) == []
