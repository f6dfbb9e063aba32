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
class Variant:
    """One variant of a model.

    Attributes:
        name: Its feature strategy, or its use of the materials.
        score: How it did.
        against_first: Whether it differs from the model's plainest variant by more than noise.
    """

    name: str
    score: Score
    against_first: Standing


Ablation = list[list[Variant]]
"""For each model, its variants, the plainest first."""


def by_features(data: Dataset, board: Leaderboard, rng: np.random.Generator) -> Ablation:
    """Return the models that were scored with several feature strategies.

    If a strategy was scored with several selectors, the first in the catalogue stands for it. Picking the best would
    flatter the strategy.
    """

    def preference(score: Score) -> int:
        pipeline = score.entry.pipeline
        if pipeline.selector:
            return SELECTORS.index(pipeline.selector)
        # Without a selector, a pipeline comes last if its features are expanded, since those are meant to be selected
        # from. Otherwise it comes first.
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
    """Group the scores into families that differ in one choice only, and return the families with several variants.

    Args:
        scores: The scores. If a family has several for one variant, the first counts.
        order: The names of the variants, the plainest first.
        variant_of: Gives the name of a pipeline's variant.
        other_choices: Gives the choices on which a family must agree.
        rng: The source of the tests' random signs.
    """
    families: dict[str, dict[str, Score]] = defaultdict(dict)
    for score in scores:
        pipeline = score.entry.pipeline
        family_key = repr((score.entry.base, other_choices(pipeline)))
        families[family_key].setdefault(variant_of(pipeline), score)
    ablation = []
    for _, family in sorted(families.items()):
        variants = [name for name in order if name in family]
        if len(variants) > 1:
            against_first = standings(np.array([family[name].losses for name in variants]), reference=0, rng=rng)
            ablation.append(
                [Variant(name, family[name], standing) for name, standing in zip(variants, against_first, strict=True)]
            )
    return ablation
