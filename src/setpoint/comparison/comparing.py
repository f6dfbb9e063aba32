"""A whole comparison: shared folds, every attempt, and a leaderboard for each response."""

from dataclasses import dataclass, replace

import numpy as np

from setpoint._numerics.arrays import Mask
from setpoint._numerics.validation.folds import Fold, apart_from, single_split
from setpoint._support.jobs.ledger import Ledger
from setpoint._support.names import join, quote
from setpoint.comparison.attempts import attempt_all
from setpoint.comparison.board import Board, board_of, mean_attempts
from setpoint.comparison.entries import MEAN, Choices, Entry, entries_of
from setpoint.data.dataset import Dataset
from setpoint.errors import SpecError
from setpoint.fitting.fit import plan_for
from setpoint.fitting.notes import data_notes
from setpoint.fitting.pipelines.recipes import with_checked_methods
from setpoint.spec.methods import Pipeline

_FEWEST_TO_TRAIN = 3


@dataclass(frozen=True)
class Compared:
    data: Dataset
    boards: list[Board]
    by: str
    seed: int
    notes: tuple[str, ...]


def compare(data: Dataset, choices: Choices, seed: int, jobs: int, ledger: Ledger) -> Compared:
    data = replace(with_checked_methods(data), folds=choices.folds or data.folds)
    entries, notes = entries_of(data, choices)
    plans = {name: plan_for(data, name, seed, few=True) for name in data.y}
    held = _held_out(data, choices, seed)
    splits = {name: None if held is None else _split(data, name, held) for name in data.y}
    folds = {
        name: [Fold(np.arange(len(data.rows(name))), np.arange(0)), *plan.folds, *filter(None, [splits[name]])]
        for name, plan in plans.items()
    }
    attempts, boards = attempt_all(data, entries, folds, seed, jobs, ledger), []
    for name in data.y:
        own = [(Entry(MEAN, Pipeline(MEAN), MEAN, (name,)), mean_attempts(data.y[name][data.rows(name)], folds[name]))]
        own += [(entry, attempts[name, entry.name]) for entry in entries if name in entry.responses]
        boards.append(board_of(data, name, plans[name], splits[name], own, choices.by, np.random.default_rng(seed)))
    return Compared(data, boards, choices.by, seed, (*notes, *data_notes(data)))


def _held_out(data: Dataset, choices: Choices, seed: int) -> Mask | None:
    if choices.split:
        return single_split(data.settings, data.groups, data.times, choices.split, np.random.default_rng(seed))
    numbers = data.table.row_numbers(np.arange(len(data.x))) if choices.test_rows else []
    if unknown := sorted(set(choices.test_rows) - set(numbers)):
        raise SpecError(
            f"{data.table.name} has no finished run in row {join(map(str, unknown), 'or')}. "
            f"Its runs are in rows {min(numbers)} to {max(numbers)}."
        )
    return np.isin(numbers, choices.test_rows) if numbers else None


def _split(data: Dataset, name: str, held: Mask) -> Fold:
    rows = data.rows(name)
    train, test = np.flatnonzero(apart_from(held, data.settings, data.groups)[rows]), np.flatnonzero(held[rows])
    if len(train) < _FEWEST_TO_TRAIN or not len(test):
        raise SpecError(
            f"The single split leaves {len(train)} runs of {quote(name)} to learn from and {len(test)} to test, since "
            "runs at one setting or in one group stay together. Choose another split."
        )
    return Fold(train, test)
