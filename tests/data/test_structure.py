"""What makes runs dependent, as the dataset records it."""

import numpy as np
import pandas as pd
from numpy.testing import assert_array_equal

from setpoint import Study
from setpoint.data.structure import Structure


def structure_of(runs, **options):
    return Study(runs, ["a", "b"], ["strength"], **options).dataset.structure


def test_plain_runs_depend_only_on_their_repeats(trials):
    structure = structure_of(trials)
    assert structure.has_independent_settings
    assert structure.setting_count == len(trials[["a", "b"]].drop_duplicates())
    assert_array_equal(structure.clusters, structure.setting_ids)
    assert_array_equal(structure.order, np.arange(30))
    assert structure.readings is None
    assert structure.blocks is None


def test_lots_are_the_independent_evidence(trials):
    structure = structure_of(trials.assign(lot=list("xyz") * 10), group="lot")
    assert not structure.has_independent_settings
    assert structure.independent_count == 3
    assert_array_equal(structure.clusters, [0, 1, 2] * 10)


def test_blocks_are_no_part_of_a_setting(trials):
    structure = structure_of(pd.concat([trials.assign(day="mon"), trials.assign(day="tue")]), block="day")
    assert_array_equal(structure.blocks, [0] * 30 + [1] * 30)
    assert_array_equal(structure.setting_ids[:30], structure.setting_ids[30:])


def test_the_readings_of_each_part_are_counted(trials):
    parts = trials.assign(part=[f"P{30 - row}" for row in range(30)])
    structure = structure_of(pd.concat([parts, parts.head(2), parts.head(1)]), unit="part")
    assert_array_equal(structure.readings, [3, 2] + [1] * 28)


def test_a_log_is_ordered_and_validated_by_its_times(trials):
    hours = np.arange(30.0)[::-1]
    structure = structure_of(trials.assign(hour=hours), time="hour")
    assert_array_equal(structure.order, hours)
    for train, test in structure.plan_folds(30, np.random.default_rng(0)).folds:
        assert hours[train].max() < hours[test].min()


def test_taking_runs_keeps_their_numbers():
    structure = Structure(setting_ids=np.array([0, 1, 2]), order=np.arange(3.0), groups=np.array([0, 0, 1]))
    some = structure.take(np.array([2, 0]))
    assert_array_equal(some.setting_ids, [2, 0])
    assert_array_equal(some.groups, [1, 0])
    assert some.times is None
