"""Scoring the entries of a comparison on shared folds, and on a single split if one is asked for."""

import numpy as np

from setpoint._numerics.arrays import Mask
from setpoint._numerics.validation.folds import Fold
from setpoint._support.jobs.ledger import Ledger
from setpoint._support.names import join, quote
from setpoint.comparison.attempts import attempt_all
from setpoint.comparison.entries import MEAN, Choices, Entry
from setpoint.comparison.leaderboard import Leaderboard, leaderboard_of, mean_attempts
from setpoint.data.dataset import Dataset
from setpoint.errors import SpecError
from setpoint.fitting.fit import plan_validation
from setpoint.spec.methods import Pipeline

_FEWEST_TO_TRAIN = 3
"""The fewest runs that a single split must leave to learn from."""


def score_entries(
    data: Dataset, entries: list[Entry], choices: Choices, seed: int, jobs: int, ledger: Ledger
) -> list[Leaderboard]:
    """Fit every entry to every fold, and return each measured response's leaderboard."""
    plans = {name: plan_validation(data, name, seed, few=True) for name in data.y}
    is_in_test_set = _single_test_set(data, choices, seed)
    splits = {}
    folds = {}
    for name, plan in plans.items():
        all_runs = Fold(train=np.arange(len(data.rows(name))), test=np.arange(0))
        folds[name] = [all_runs, *plan.folds]
        if is_in_test_set is not None:
            splits[name] = _split(data, name, is_in_test_set)
            folds[name].append(splits[name])
    attempts = attempt_all(data, entries, folds, seed, jobs, ledger)

    leaderboards = []
    for name, plan in plans.items():
        baseline = Entry(MEAN, Pipeline(MEAN), MEAN, (name,))
        by_entry = [(baseline, mean_attempts(data.y[name][data.rows(name)], folds[name]))]
        by_entry += [(entry, attempts[name, entry.name]) for entry in entries if name in entry.responses]
        rng = np.random.default_rng(seed)
        leaderboards.append(leaderboard_of(data, name, plan, splits.get(name), by_entry, choices.by, rng))
    return leaderboards


def _single_test_set(data: Dataset, choices: Choices, seed: int) -> Mask | None:
    """Return which runs the single split holds out, or None if none is asked for."""
    if choices.split:
        return data.structure.single_split(choices.split, np.random.default_rng(seed))
    if not choices.test_rows:
        return None
    numbers = data.table.row_numbers(np.arange(len(data.x)))
    unknown = sorted(set(choices.test_rows) - set(numbers))
    if unknown:
        raise SpecError(
            f"{data.table.name} has no finished run in row {join(map(str, unknown), 'or')}. "
            f"Its runs are in rows {min(numbers)} to {max(numbers)}."
        )
    return np.isin(numbers, choices.test_rows)


def _split(data: Dataset, name: str, is_in_test_set: Mask) -> Fold:
    """Return the single split among one response's measured runs.

    A run that shares a setting or a group with a test run is kept out of training.
    """
    rows = data.rows(name)
    train = np.flatnonzero(data.structure.apart_from(is_in_test_set)[rows])
    test = np.flatnonzero(is_in_test_set[rows])
    if len(train) < _FEWEST_TO_TRAIN or not len(test):
        raise SpecError(
            f"The single split leaves {len(train)} runs of {quote(name)} to learn from and {len(test)} to test, since "
            "runs at one setting or in one group stay together. Choose another split."
        )
    return Fold(train, test)
