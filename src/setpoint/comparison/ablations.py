"""The pipelines of a leaderboard that differ in one thing: their features, or their use of materials."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import get_args

import numpy as np

from setpoint._numerics.validation.differences import Standing, standings
from setpoint.comparison.leaderboard import Leaderboard, Score
from setpoint.data.dataset import Dataset
from setpoint.features.selection import SELECTORS
from setpoint.fitting.pipelines.layout import layout_of
from setpoint.spec.methods import Fusion, Pipeline, Strategy


@dataclass(frozen=True)
class Step:
    """One variant of a model: its name, its score, and how that stands against the plainest variant's."""

    variant: str
    score: Score
    against_first: Standing


Ablation = list[list[Step]]
"""For each model, its variants, the plainest first."""


def by_features(data: Dataset, board: Leaderboard, rng: np.random.Generator) -> Ablation:
    """Return the models that were scored with several feature strategies.

    Of several selectors, the first in the catalogue stands for a strategy: picking the best would flatter it.
    """

    def preference(score: Score) -> int:
        pipeline = score.entry.pipeline
        if pipeline.selector:
            return SELECTORS.index(pipeline.selector)
        # Expanded features are meant to be selected from, and the others are not.
        return len(SELECTORS) if "expanded" in pipeline.features else -1

    def other_choices(pipeline: Pipeline) -> tuple[object, ...]:
        return pipeline.materials, pipeline.tuner

    scores = sorted(board.ranked, key=preference)
    return _ablation(scores, get_args(Strategy), layout_of(data).strategy, other_choices, rng)


def by_materials(data: Dataset, board: Leaderboard, rng: np.random.Generator) -> Ablation:
    """Return the models that were scored with several uses of the materials."""
    usual_fusion = layout_of(data).fusion

    def variant_of(pipeline: Pipeline) -> str:
        return pipeline.materials or usual_fusion

    def other_choices(pipeline: Pipeline) -> tuple[object, ...]:
        return pipeline.features, pipeline.selector, pipeline.tuner

    return _ablation(board.ranked, get_args(Fusion), variant_of, other_choices, rng)


def _ablation(
    scores: list[Score],
    order: Sequence[str],
    variant_of: Callable[[Pipeline], str],
    other_choices: Callable[[Pipeline], tuple[object, ...]],
    rng: np.random.Generator,
) -> Ablation:
    """Group the scores into families that agree in their other choices. The first score of each variant counts."""
    families: dict[str, dict[str, Score]] = defaultdict(dict)
    for score in scores:
        pipeline = score.entry.pipeline
        family_key = repr((score.entry.base, other_choices(pipeline)))
        families[family_key].setdefault(variant_of(pipeline), score)
    ablation = []
    for _, family in sorted(families.items()):
        variants = [name for name in order if name in family]
        if len(variants) > 1:
            against_first = standings(np.array([family[name].losses for name in variants]), 0, rng)
            ablation.append(
                [Step(name, family[name], standing) for name, standing in zip(variants, against_first, strict=True)]
            )
    return ablation
