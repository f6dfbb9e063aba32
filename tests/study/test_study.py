import random

import numpy as np

from setpoint import Factor, Response, Study


def test_records_dictionaries_and_names_are_interchangeable(trials):
    records = Study(trials, {"a": Factor(0, 10, 2), "b": Factor(levels=(4, 6))}, {"strength": Response("maximize")})
    plain = Study(
        trials, {"a": {"low": 0, "high": np.int64(10), "step": 2}, "b": {"levels": [4, 6]}}, {"strength": "max"}
    )
    assert records.spec == plain.spec


def test_a_run_leaves_the_global_random_state_alone(trials):
    before = random.getstate(), np.random.get_state()[1].tolist()  # noqa: NPY002
    Study(
        trials, {name: {"low": 0, "high": 90, "step": 0.01} for name in "ab"}, {"strength": "maximize"}
    ).run().report()
    assert (random.getstate(), np.random.get_state()[1].tolist()) == before  # noqa: NPY002


def test_a_result_displays_in_a_notebook(ultrasonic):
    assert "<table" in ultrasonic._repr_html_()
    assert ultrasonic.held_out("hardness").loc[2, "measured"] == 977.79
