"""The pipelines of a leaderboard that differ in one thing: their features, or their use of materials."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import get_args

import numpy as np

from setpoint._numerics.validation.differences import Standing, standings
from setpoint.comparison.board import Board, Row
from setpoint.data.dataset import Dataset
from setpoint.features.selection import SELECTORS
from setpoint.fitting.pipelines.layout import layout_of
from setpoint.spec.methods import Fusion, Pipeline, Strategy


@dataclass(frozen=True)
class Step:
    variant: str
    row: Row
    against_first: Standing


Ablation = list[list[Step]]
"""For each model, its variants, the plainest first."""


def by_features(data: Dataset, board: Board, rng: np.random.Generator) -> Ablation:
    """Of several selectors the first in the catalogue stands for a strategy: picking the best would flatter it."""

    def plainness(row: Row) -> int:
        selector = row.entry.pipeline.selector
        return (
            SELECTORS.index(selector)
            if selector
            else len(SELECTORS)
            if "expanded" in row.entry.pipeline.features
            else -1
        )

    rows = sorted(board.ranked, key=plainness)
    return _ablation(rows, get_args(Strategy), layout_of(data).strategy, lambda p: (p.materials, p.tuner), rng)


def by_materials(data: Dataset, board: Board, rng: np.random.Generator) -> Ablation:
    def variant(pipeline: Pipeline) -> str:
        return pipeline.materials or layout_of(data).fusion

    return _ablation(board.ranked, get_args(Fusion), variant, lambda p: (p.features, p.selector, p.tuner), rng)


def _ablation(
    rows: list[Row],
    order: Sequence[str],
    variant: Callable[[Pipeline], str],
    rest: Callable[[Pipeline], tuple[object, ...]],
    rng: np.random.Generator,
) -> Ablation:
    families: dict[str, dict[str, Row]] = defaultdict(dict)
    for row in rows:
        families[repr((row.entry.base, rest(row.entry.pipeline)))].setdefault(variant(row.entry.pipeline), row)
    found = []
    for _, family in sorted(families.items()):
        if len(variants := [name for name in order if name in family]) > 1:
            against = standings(np.array([family[name].losses for name in variants]), 0, rng)
            found.append([Step(name, family[name], word) for name, word in zip(variants, against, strict=True)])
    return found
