"""How far a response's model can be trusted, and the evidence for saying so."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from setpoint._numerics.arrays import Indices, Vector
from setpoint._numerics.regression.analysis import Analysis, analyse
from setpoint._numerics.terms.significance import DesignTest, design_test
from setpoint._numerics.validation.calibration import covered_for_repeats
from setpoint._numerics.validation.differences import SIGNIFICANCE
from setpoint._numerics.validation.folds import identify
from setpoint._numerics.validation.metrics import metrics
from setpoint._numerics.validation.scores import means_by, noise_q2, q2
from setpoint._support.names import count, join
from setpoint.data.dataset import Dataset
from setpoint.errors import SpecError
from setpoint.fitting.pipelines.recipes import pipeline_of
from setpoint.spec.methods import Pipeline

Verdict = Literal["good", "weak", "none"]

GOOD_Q2 = 0.5
_DECADES = 100  # a response whose runs differ by this factor is judged by its logarithm too
_MOST_ANALYSED = 5000  # runs; beyond, an analysis of variance costs too much for a remark


@dataclass(frozen=True)
class Assessment:
    """Scores of the pooled held-out predictions. Errors are for single runs; Q² is for setting means."""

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
        return self.inside / self.checked


def assess(
    data: Dataset, name: str, rows: Indices, predicted: Vector, misses: Vector, outliers: Indices, method: str
) -> Assessment:
    """Score a response's model and give its verdict. `predicted` and `misses` belong to the held-out `rows`."""
    y, settings = data.y[name][rows], data.settings[rows]
    score, verdict, evidence = judge(data, name, pipeline_of(data, name), rows, predicted, outliers)
    if disagreement := _disagreement_with_anova(data, name, verdict, outliers):
        evidence = f"{evidence}; {disagreement}"
    errors = metrics(y, predicted)
    return Assessment(
        verdict=verdict,
        evidence=evidence,
        method=method,
        rows=len(data.rows(name)),
        settings=len(np.unique(data.settings[data.rows(name)])),
        rmse=errors["rmse"],
        mae=errors["mae"],
        q2=score,
        inside=int(covered_for_repeats(misses, settings).sum()),
        checked=len(rows),
    )


def judge(
    data: Dataset, name: str, pipeline: Pipeline, rows: Indices, predicted: Vector, outliers: Indices
) -> tuple[float, Verdict, str]:
    """Return Q², the verdict and its evidence, from the predictions of the held-out `rows` and the design's tests."""
    y = data.y[name][rows]
    score = _q2_of_means(data, rows, y, predicted)
    if np.ptp(y) == 0:
        return score, "none", "it is the same in every run"
    independent = [data.settings] if data.groups is None else [data.settings, data.groups]
    size = min(len(np.unique(labels[rows])) for labels in independent)
    verdict, evidence = by_q2(score, size, "the settings", "its block's average" if _blocks(data) else "its average")
    if verdict != "none":
        return score, verdict, evidence
    if found := _held_out_evidence(data, name, rows, predicted, outliers, score, noise_q2(size)):
        return score, "weak", found
    if _design_speaks_for(data, pipeline) and (found := _design_evidence(data, name, outliers, score)):
        return score, "weak", found
    return score, verdict, evidence


def by_q2(
    score: float, independent: int, inputs: str = "the inputs", baseline: str = "its average"
) -> tuple[Verdict, str]:
    """Return the verdict that Q² alone gives from this many settings, groups or tools, and its evidence."""
    noise = noise_q2(independent)
    if score >= GOOD_Q2:
        return "good", f"{inputs} predict most of its variation (Q² {score:.2f})"
    if score > noise:
        return "weak", f"{inputs} predict only part of its variation (Q² {score:.2f}; good is {GOOD_Q2} or more)"
    if score > 0:
        return "none", f"{inputs} predict it no better than luck could (Q² {score:.2f}; luck reaches {noise:.2f})"
    return "none", f"{inputs} predict it no better than {baseline} does (Q² {score:.2f})"


def _blocks(data: Dataset) -> list[int]:
    return data.space.variables().blocks


def _q2_of_means(data: Dataset, rows: Indices, y: Vector, predicted: Vector) -> float:
    """Return Q² of the setting means. A shift between blocks is no credit to the factors, so it is taken out."""
    if columns := _blocks(data):
        blocks = identify(data.x[rows][:, columns])
        y = y - means_by(blocks, y)[blocks]
        predicted = predicted - means_by(blocks, predicted)[blocks]
    settings = data.settings[rows]
    return q2(means_by(settings, y), means_by(settings, predicted))


def _held_out_evidence(
    data: Dataset, name: str, rows: Indices, predicted: Vector, outliers: Indices, score: float, noise: float
) -> str | None:
    """Return the evidence that a few very large values or outliers hide from Q², if there is any."""
    y = data.y[name][rows]
    if 0 < _DECADES * y.min() < y.max() and predicted.min() > 0:
        logarithms = _q2_of_means(data, rows, np.log(y), np.log(predicted))
        if logarithms > noise:
            return (
                f"the settings predict its rough size (Q² {logarithms:.2f} on a logarithmic scale, "
                f"{score:.2f} on the plain one)"
            )
    usual = ~np.isin(rows, outliers)
    if usual.any() and not usual.all():
        rest = _q2_of_means(data, rows[usual], y[usual], predicted[usual])
        if rest > noise:
            return f"the settings predict the ordinary runs (Q² {rest:.2f} without the outliers, {score:.2f} with them)"
    return None


def _holds_polynomial(pipeline: Pipeline) -> bool:
    return pipeline.model in ("auto", "quadratic") and not pipeline.selector


def _design_speaks_for(data: Dataset, pipeline: Pipeline) -> bool:
    """Return whether the runs are independent, and the model can follow what the design's tests find."""
    return _holds_polynomial(pipeline) and data.groups is None and data.times is None


def _test_design(data: Dataset, name: str, rows: Indices) -> DesignTest | None:
    return design_test(data.inputs[rows], data.y[name][rows], data.space.variables(), data.settings[rows])


def _design_evidence(data: Dataset, name: str, outliers: Indices, score: float) -> str | None:
    """Return what the design's own tests show, on all runs or else without the outliers."""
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
    figures = f"{test.method}{scope}, {_p_text(test.p)}; Q² {score:.2f}"
    if test.on_pure_error:
        return f"the settings move it, provided that each repeat was a run of its own ({figures})"
    return f"the settings move it, but a run that is left out is hard to predict ({figures})"


def _p_text(p: float) -> str:
    return "p < 0.002" if p < 0.002 else f"p = {p:.3f}"  # p is simulated, which resolves nothing finer


def _analysis(data: Dataset, name: str, rows: Indices) -> Analysis | None:
    """Return what `anova` finds in these runs by default, or None where it would refuse."""
    y = data.y[name][rows]
    if len(np.unique(data.settings[rows])) < 2 or np.ptp(y) == 0:
        return None
    terms = data.responses[name].terms
    try:
        return analyse(data.inputs[rows], y, data.order[rows], data.space.variables(), terms, None, 1)
    except SpecError:
        return None


def _disagreement_with_anova(data: Dataset, name: str, verdict: Verdict, outliers: Indices) -> str | None:
    """Return why `anova` seems to say otherwise, if it does."""
    rows = data.complete_rows(name)
    if len(rows) > _MOST_ANALYSED:
        return f"`anova` may mark terms as significant, but {_why_not(data, name)}" if verdict == "none" else None
    analysis = _analysis(data, name, rows)
    if analysis is None:
        return None
    if verdict != "none":
        if analysis.significant or analysis.shows_a_direction:
            return None
        ordinary = _analysis(data, name, np.setdiff1d(rows, outliers)) if len(outliers) else None
        if ordinary and (ordinary.significant or ordinary.shows_a_direction):
            return (
                f"`anova` marks no term as significant, because it keeps {count(len(outliers), 'outlier')} in its fit"
            )
        return "`anova` marks no term as significant, but it tests only one term of its equation at a time"
    if terms := analysis.significant_for_settings:
        return f"`anova` marks {count(len(terms), 'term')} as significant, but {_why_not(data, name)}"
    if analysis.significant:
        return f"`anova` finds only {join(row.term for row in analysis.significant)}, which cannot be set"
    return None


def _why_not(data: Dataset, name: str) -> str:
    if data.times is not None:
        return "it ignores that runs close in time are alike"
    if data.groups is not None:
        return "it ignores that the runs of one group are alike"
    if not _holds_polynomial(pipeline_of(data, name)):
        return "this model does not use its equation"
    test = _test_design(data, name, data.complete_rows(name))
    if test is None:
        return "these runs are no small design of a few levels, so only predictions count"
    if test.averaged:
        return f"it counts every repeat as a new run, and the settings' averages do not bear it out ({_p_text(test.p)})"
    return f"among so many tests that could be luck ({_p_text(test.p)} for all together)"
