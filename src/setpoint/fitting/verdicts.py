"""How far a response's model can be trusted, and the evidence for saying so."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from setpoint._numerics.arrays import Indices, Vector
from setpoint._numerics.regression.analysis import Analysis, analyse
from setpoint._numerics.terms.design_significance import DesignTest, design_test
from setpoint._numerics.validation.calibration import covered_for_repeats
from setpoint._numerics.validation.differences import SIGNIFICANCE
from setpoint._numerics.validation.metrics import error_metrics
from setpoint._numerics.validation.scores import means_by, noise_q2, q2
from setpoint._support.names import count, join
from setpoint.data.dataset import Dataset
from setpoint.errors import SpecError
from setpoint.fitting.pipelines.recipes import pipeline_of
from setpoint.spec.methods import Pipeline

Verdict = Literal["good", "weak", "none"]
"""Whether the settings predict most of a response's variation, part of it, or nothing that can be told from luck."""

GOOD_Q2 = 0.5
"""The least Q² of a good model."""

_WIDE_RATIO = 100
"""A response whose runs differ by more than this factor is judged by its logarithm too."""

_MOST_ANALYSED = 5000
"""With more runs than this, an analysis of variance costs too much for a remark."""

_FINEST_P = 0.002
"""The design's p-value is simulated, which resolves nothing finer than this."""


@dataclass(frozen=True)
class Assessment:
    """A response's verdict, and the scores of its pooled held-out predictions.

    Attributes:
        verdict: `good`, `weak` or `none`.
        evidence: The reason for the verdict, as a clause.
        method: How the runs were split into folds, in words.
        rows: The number of runs with a result.
        settings: The number of different settings among them.
        rmse: The root mean squared error for single runs.
        mae: The mean absolute error for single runs.
        q2: The share of the variation among the settings' means that is predicted.
        inside: How many held-out runs lay inside their 95% intervals.
        checked: How many runs were held out.
    """

    verdict: Verdict
    evidence: str
    method: str
    rows: int
    settings: int
    rmse: float
    mae: float
    q2: float
    inside: int
    checked: int

    @property
    def coverage(self) -> float:
        """The share of the held-out runs that lay inside their intervals."""
        return self.inside / self.checked


class Judgement(NamedTuple):
    """The Q² of the settings' means, the verdict, and the reason for it."""

    q2: float
    verdict: Verdict
    evidence: str


def assess(
    data: Dataset, name: str, rows: Indices, predicted: Vector, misses: Vector, outliers: Indices, method: str
) -> Assessment:
    """Score a response's model and give its verdict.

    Args:
        data: The runs.
        name: The response.
        rows: The rows of the dataset that were held out.
        predicted: The held-out prediction of each of those rows.
        misses: The error in each of those rows, as a share of its interval's half-width.
        outliers: The rows of the dataset that the model set aside.
        method: How the runs were split into folds, in words.
    """
    score, verdict, evidence = give_verdict(data, name, pipeline_of(data, name), rows, predicted, outliers)
    if disagreement := _disagreement_with_anova(data, name, verdict, outliers):
        evidence = f"{evidence}; {disagreement}"
    errors = error_metrics(data.y[name][rows], predicted)
    return Assessment(
        verdict=verdict,
        evidence=evidence,
        method=method,
        rows=len(data.rows(name)),
        settings=data.structure.take(data.rows(name)).setting_count,
        rmse=errors["rmse"],
        mae=errors["mae"],
        q2=score,
        inside=int(covered_for_repeats(misses, data.structure.setting_ids[rows]).sum()),
        checked=len(rows),
    )


def give_verdict(
    data: Dataset, name: str, pipeline: Pipeline, rows: Indices, predicted: Vector, outliers: Indices
) -> Judgement:
    """Return Q², the verdict and its evidence, from the predictions of the held-out `rows`.

    Q² alone decides, unless it gives `none`. That is raised to `weak` if Q² beats luck on a log scale or without the
    outliers, or if the significance tests of a small designed experiment find that the settings move the response.
    """
    y = data.y[name][rows]
    score = _q2_of_means(data, rows, y, predicted)
    if np.ptp(y) == 0:
        return Judgement(score, "none", "it is the same in every run")
    independent = data.structure.take(rows).independent_count
    baseline = "its average" if data.structure.blocks is None else "its block's average"
    verdict, evidence = verdict_by_q2(score, independent, inputs="the settings", baseline=baseline)
    if verdict != "none":
        return Judgement(score, verdict, evidence)
    other_evidence = _held_out_evidence(data, name, rows, predicted, outliers, score, noise_q2(independent))
    if not other_evidence and _design_tests_apply(data, pipeline):
        other_evidence = _design_evidence(data, name, outliers, score)
    if other_evidence:
        return Judgement(score, "weak", other_evidence)
    return Judgement(score, "none", evidence)


def verdict_by_q2(
    score: float, independent: int, inputs: str = "the inputs", baseline: str = "its average"
) -> tuple[Verdict, str]:
    """Return the verdict that Q² alone gives, and its evidence.

    `independent` is the number of independent settings, groups or tools, which decides the Q² that luck can reach.
    `inputs` and `baseline` are words for the evidence.
    """
    luck_q2 = noise_q2(independent)
    if score >= GOOD_Q2:
        return "good", f"{inputs} predict most of its variation (Q² {score:.2f})"
    if score > luck_q2:
        return "weak", f"{inputs} predict only part of its variation (Q² {score:.2f}; good is {GOOD_Q2} or more)"
    if score > 0:
        return "none", f"{inputs} predict it no better than luck could (Q² {score:.2f}; luck reaches {luck_q2:.2f})"
    return "none", f"{inputs} predict it no better than {baseline} does (Q² {score:.2f})"


def _q2_of_means(data: Dataset, rows: Indices, y: Vector, predicted: Vector) -> float:
    """Return Q² of the setting means. A shift between blocks is no credit to the factors, so it is taken out."""
    structure = data.structure.take(rows)
    if structure.blocks is not None:
        _, blocks = np.unique(structure.blocks, return_inverse=True)
        y = y - means_by(blocks, y)[blocks]
        predicted = predicted - means_by(blocks, predicted)[blocks]
    return q2(means_by(structure.setting_ids, y), means_by(structure.setting_ids, predicted))


def _held_out_evidence(
    data: Dataset, name: str, rows: Indices, predicted: Vector, outliers: Indices, score: float, luck_q2: float
) -> str | None:
    """Return evidence of a real effect that Q² missed because a few large values or outliers dominate it, or None."""
    y = data.y[name][rows]
    spans_decades = 0 < _WIDE_RATIO * y.min() < y.max()
    if spans_decades and predicted.min() > 0:
        logarithmic_q2 = _q2_of_means(data, rows, np.log(y), np.log(predicted))
        if logarithmic_q2 > luck_q2:
            return (
                f"the settings predict its rough size (Q² {logarithmic_q2:.2f} on a logarithmic scale, "
                f"{score:.2f} on the plain one)"
            )
    is_ordinary = ~np.isin(rows, outliers)
    if is_ordinary.any() and not is_ordinary.all():
        ordinary_q2 = _q2_of_means(data, rows[is_ordinary], y[is_ordinary], predicted[is_ordinary])
        if ordinary_q2 > luck_q2:
            return (
                f"the settings predict the ordinary runs (Q² {ordinary_q2:.2f} without the outliers, "
                f"{score:.2f} with them)"
            )
    return None


def _includes_polynomial(pipeline: Pipeline) -> bool:
    """Return whether the model is a polynomial in all the factors, or blends one in as the default model does."""
    return pipeline.model in ("auto", "quadratic") and not pipeline.selector


def _design_tests_apply(data: Dataset, pipeline: Pipeline) -> bool:
    """Return whether the runs are independent, and the model can follow what the design's tests find."""
    return _includes_polynomial(pipeline) and data.structure.has_independent_settings


def _test_design(data: Dataset, name: str, rows: Indices) -> DesignTest | None:
    return design_test(data.inputs[rows], data.y[name][rows], data.space.variables(), data.structure.setting_ids[rows])


def _design_evidence(data: Dataset, name: str, outliers: Indices, score: float) -> str | None:
    """Return the design's significant test in words, on all runs or else without the outliers. None if it has none."""
    rows = data.complete_rows(name)
    test = _test_design(data, name, rows)
    scope = ""
    if test and test.p >= SIGNIFICANCE and len(outliers):
        test = _test_design(data, name, np.setdiff1d(rows, outliers))
        scope = " without the outliers"
        if test and test.on_pure_error:  # setting the widest repeats aside has made the rest look too alike
            return None
    if test is None or test.p >= SIGNIFICANCE:
        return None
    statistics = f"{test.method}{scope}, {_p_text(test.p)}; Q² {score:.2f}"
    if test.on_pure_error:
        return f"the settings move it, provided that each repeat was a run of its own ({statistics})"
    return f"the settings move it, but a run that is left out is hard to predict ({statistics})"


def _p_text(p: float) -> str:
    return f"p < {_FINEST_P}" if p < _FINEST_P else f"p = {p:.3f}"


def _analysis(data: Dataset, name: str, rows: Indices) -> Analysis | None:
    """Return what `anova` finds in these runs by default, or None where it would refuse."""
    y = data.y[name][rows]
    structure = data.structure.take(rows)
    if structure.setting_count < 2 or np.ptp(y) == 0:
        return None
    terms = data.responses[name].terms
    try:
        return analyse(data.inputs[rows], y, structure.order, data.space.variables(), terms, alpha=None, power=1)
    except SpecError:
        return None


def _disagreement_with_anova(data: Dataset, name: str, verdict: Verdict, outliers: Indices) -> str | None:
    """Return a clause that explains why `anova` would seem to contradict the verdict, or None if it would not."""
    rows = data.complete_rows(name)
    if len(rows) > _MOST_ANALYSED:
        if verdict != "none":
            return None
        return f"`anova` may mark terms as significant, but {_why_anova_overstates(data, name)}"
    analysis = _analysis(data, name, rows)
    if analysis is None:
        return None
    if verdict != "none":
        return None if _finds_an_effect(analysis) else _why_anova_finds_nothing(data, name, rows, outliers)
    if terms := analysis.significant_for_settings:
        return f"`anova` marks {count(len(terms), 'term')} as significant, but {_why_anova_overstates(data, name)}"
    if analysis.significant:
        return f"`anova` finds only {join(row.term for row in analysis.significant)}, which cannot be set"
    return None


def _finds_an_effect(analysis: Analysis | None) -> bool:
    return analysis is not None and bool(analysis.significant or analysis.shows_a_direction)


def _why_anova_finds_nothing(data: Dataset, name: str, rows: Indices, outliers: Indices) -> str:
    if len(outliers) and _finds_an_effect(_analysis(data, name, np.setdiff1d(rows, outliers))):
        return f"`anova` marks no term as significant, because it keeps {count(len(outliers), 'outlier')} in its fit"
    return "`anova` marks no term as significant, but it tests only one term of its equation at a time"


def _why_anova_overstates(data: Dataset, name: str) -> str:
    if data.structure.times is not None:
        return "it ignores that runs close in time are alike"
    if data.structure.groups is not None:
        return "it ignores that the runs of one group are alike"
    if not _includes_polynomial(pipeline_of(data, name)):
        return "this model does not use its equation"
    test = _test_design(data, name, data.complete_rows(name))
    if test is None:
        return "these runs are no small design of a few levels, so only predictions count"
    if test.averaged:
        return f"it counts every repeat as a new run, and the settings' averages do not bear it out ({_p_text(test.p)})"
    return f"among so many tests that could be luck ({_p_text(test.p)} for all together)"
