"""Which pipelines a comparison scores.

If the user names models, features or selectors, a comparison scores every combination of them. Otherwise it is a
*standard* comparison, which tries one change at a time and leaves out what would take too long.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Annotated, Any, Literal, get_args

from pydantic import BeforeValidator

from setpoint._support.extras import install_command, is_installed
from setpoint._support.names import count, join, name_key, names_in, one_of, plain
from setpoint.data.dataset import Dataset
from setpoint.errors import SpecError
from setpoint.features.selection import SELECTORS
from setpoint.fitting.pipelines.layout import layout_of
from setpoint.fitting.pipelines.recipes import (
    checked_pipeline,
    declared_pipelines,
    describe_pipeline,
    required_libraries,
    resolve_pipeline,
)
from setpoint.messages import Note, Option
from setpoint.models.catalogue import MODELS
from setpoint.spec.methods import Count, Fusion, Pipeline, Strategy

DEFAULT = "default"
"""The name of the default model's entry."""

MEAN = "mean"
"""The name of the baseline, which predicts the average of the training runs."""

_MOST_EXPANDED = 10
"""The most numeric inputs that a standard comparison expands into products and powers."""

_FEW_RUNS = 100
"""With up to this many runs, a standard comparison tries every selector on the expanded features."""

_MANY_RUNS = 300
"""With more runs than this, nearest neighbours replace the slower SVR as the flexible model."""

_MOST_RUNS = 3000
"""With more runs than this, a standard comparison tries no feature strategy and no selector."""

Names = Annotated[tuple[str, ...], BeforeValidator(names_in)]
"""Names, which may also be typed as one text with commas."""


@dataclass(frozen=True)
class Choices:
    """The options of a comparison, as `Study.compare` describes them."""

    models: Names = ()
    features: Names = ()
    materials: Names = ()
    selectors: Names = ()
    tuner: str | None = None
    most_features: Count | None = None
    exhaustive: bool = False
    folds: Count | None = None
    by: Literal["rmse", "mae"] = "rmse"
    split: float | None = None
    test_rows: Annotated[tuple[int, ...], BeforeValidator(names_in)] = ()

    def __post_init__(self) -> None:
        if self.folds == 1:
            raise SpecError("folds must be 2 or more. For a single split, use split.")
        if self.split is not None and not 0 < self.split < 1:
            raise SpecError(f"split is {plain(self.split)}, but must be the share to hold out, such as 0.2.")
        if self.split and self.test_rows:
            raise SpecError("split and test rows do not go together. Keep one.")

    @property
    def names_pipelines(self) -> bool:
        """Whether the user said what to compare. If not, the comparison is the standard one."""
        return bool(self.models or self.features or self.materials or self.selectors or self.tuner)


@dataclass(frozen=True)
class Entry:
    """One pipeline to score.

    Attributes:
        name: Its name on the leaderboard.
        pipeline: Its features, selector, model and tuner.
        base: The model or the declared pipeline that it varies.
        responses: The responses that it is scored on.
        optional: Whether it was added unasked. If such an entry fails, the failure is not reported.
    """

    name: str
    pipeline: Pipeline
    base: str
    responses: tuple[str, ...]
    optional: bool = False


def entries_of(data: Dataset, choices: Choices) -> tuple[list[Entry], list[Note]]:
    """Return the pipelines to score, the default model first, and notes on what a standard comparison leaves out."""
    notes: list[Note] = []
    declared = declared_pipelines(data)
    others = _named_combinations(data, choices) if choices.names_pipelines else _standard(data, notes)
    entries: list[Entry] = []
    for base, stated in [("auto", Pipeline()), *others]:
        pipeline = _normalised(stated, data, choices)
        if any(pipeline == entry.pipeline and base == entry.base for entry in entries):
            continue
        if not entries:
            name = DEFAULT
        elif base in declared:
            name = f"{base} ({describe_pipeline(pipeline)})"
        else:
            name = describe_pipeline(pipeline)
        # A declared pipeline is scored on the responses that use it or, if none does, on all.
        own_responses = [response for response in data.y if base in declared and data.responses[response].model == base]
        entries.append(Entry(name, pipeline, base, tuple(own_responses or data.y)))

    _check_options_apply(choices, entries)
    if not choices.names_pipelines and not any(entry.base == "quadratic" for entry in entries):
        entries.append(Entry("quadratic", Pipeline("quadratic"), "quadratic", tuple(data.y), optional=True))
    return entries, notes


def _check_options_apply(choices: Choices, entries: list[Entry]) -> None:
    if (choices.most_features or choices.exhaustive) and not any(entry.pipeline.selector for entry in entries):
        raise SpecError(
            "A cap on features, or an exhaustive sweep, needs a selector. Name one with ", Option("selectors"), "."
        )
    if choices.tuner and not any(entry.pipeline.tuner for entry in entries):
        raise SpecError(
            "None of these models has anything to tune. Name others with ",
            Option("models"),
            ", or leave the tuner out.",
        )


def _normalised(pipeline: Pipeline, data: Dataset, choices: Choices) -> Pipeline:
    """Return the pipeline in a normal form, so that two which amount to the same compare equal.

    If it has a selector, the user's `most_features` and `exhaustive` are applied to it.
    """
    layout = layout_of(data)
    features: Any = layout.strategy(pipeline)
    if features == layout.strategy(Pipeline()):
        features = "all"
    pipeline = replace(pipeline, features=features)
    if not data.space.materials or pipeline.materials == layout.fusion:
        pipeline = replace(pipeline, materials=None)
    if not pipeline.selector:
        return pipeline
    return replace(
        pipeline,
        most_features=choices.most_features or pipeline.most_features,
        exhaustive=choices.exhaustive or pipeline.exhaustive,
    )


def _quick_models(data: Dataset) -> tuple[str, str]:
    """Return a linear and a flexible model that are quick enough to try every strategy with."""
    flexible = "svr" if len(data.x) <= _MANY_RUNS else "knn"
    return "linear", flexible


def _usual_selector() -> str:
    return "shap" if is_installed("shap") else "rfe"


def _left_out(*parts: str | Option) -> Note:
    return Note(*parts, code="pipelines-left-out")


def _standard(data: Dataset, notes: list[Note]) -> Iterator[tuple[str, Pipeline]]:
    """Yield the study's own pipelines, every model, and the ablations, each after its `Entry.base`.

    A note on each thing that is left out is appended to `notes`.
    """
    declared = declared_pipelines(data)
    yield from declared.items()
    for response in data.y:
        yield resolve_pipeline(data.responses[response].model or "auto", declared)

    slow = [name for name, kind in MODELS.items() if kind.most_runs and len(data.x) > kind.most_runs]
    if slow:
        reason = f"Left out: {join(slow)} would take too long on {count(len(data.x), 'run')}."
        notes.append(_left_out(reason, " Name them with ", Option("models"), " to compare them all the same."))
    pipelines = [Pipeline(name) for name in MODELS if name not in slow]
    pipelines += _ablations(data, notes)

    absent: set[str] = set()
    for pipeline in pipelines:
        lacking = {library for library in required_libraries(pipeline) if not is_installed(library)}
        absent |= lacking
        if not lacking:
            yield pipeline.model, pipeline
    if absent:
        command = install_command(min(absent))
        notes.append(_left_out(f"Left out, since not installed: {join(sorted(absent))}. Add them with: {command}"))


def _ablations(data: Dataset, notes: list[Note]) -> Iterator[Pipeline]:
    """Yield the uses of materials, the feature strategies and the selectors, one at a time, on quick models."""
    linear, flexible = _quick_models(data)
    if data.space.materials:
        for model, fusion in product(("auto", linear, flexible), get_args(Fusion)):
            yield Pipeline(model, materials=fusion)
    if len(data.x) > _MOST_RUNS:
        notes.append(
            _left_out("Feature strategies and selectors are left out on this many runs. Name them to compare them.")
        )
        return

    layout = layout_of(data)
    numeric_inputs = sum(not layout.labels[j] for j in layout.where("factor", "derived"))
    expands = 0 < numeric_inputs <= _MOST_EXPANDED
    if numeric_inputs > _MOST_EXPANDED:
        notes.append(
            _left_out(f"Expansion is left out for {numeric_inputs} factors. Name it with ", Option("features"), ".")
        )
    for model, strategy in product((linear, flexible), get_args(Strategy)):
        if "expanded" not in strategy:
            yield Pipeline(model, features=strategy)
        elif expands:
            yield Pipeline(model, features=strategy, selector=_usual_selector())

    selects_from_expanded = expands and len(data.x) <= _FEW_RUNS and not data.space.materials
    for selector in SELECTORS:
        yield Pipeline(flexible, features="expanded+physics" if selects_from_expanded else "all", selector=selector)


def _named_combinations(data: Dataset, choices: Choices) -> Iterator[tuple[str, Pipeline]]:
    """Yield every combination of what the user named, each with the name of the model or pipeline that it varies."""
    if choices.materials and not data.space.materials:
        raise SpecError("The study has no [materials] section, so there are no materials to vary. Add one.")
    declared = declared_pipelines(data)
    names = _expand_names(choices.models or _quick_models(data), [*declared, *MODELS], noun=None)
    strategies = _expand_names(choices.features, get_args(Strategy), "feature strategy")
    fusions = _expand_names(choices.materials, get_args(Fusion), "use of materials")
    selectors = _expand_names(choices.selectors, ["none", *SELECTORS], "selector")
    for name in names:
        base, stated = resolve_pipeline(name, declared)
        if base == "quadratic":  # a polynomial has no features, materials or selector to vary
            yield base, stated
            continue
        for strategy, fusion, selector in product(strategies or [""], fusions or [""], selectors or [""]):
            yield base, checked_pipeline(_varied(stated, strategy, fusion, selector, choices.tuner))


def _varied(stated: Pipeline, strategy: str, fusion: str, selector: str, tuner: str | None) -> Pipeline:
    """Return the pipeline with this strategy, use of materials, selector and tuner. An empty value changes nothing.

    If a strategy is given without a selector, expanded features get a selector, and other strategies lose theirs.
    """
    if strategy and not selector:
        selector = (stated.selector or _usual_selector()) if "expanded" in strategy else "none"
    changes: dict[str, Any] = {}
    if strategy:
        changes["features"] = strategy
    if fusion:
        changes["materials"] = fusion
    if selector == "none":
        changes |= {"selector": None, "most_features": None, "exhaustive": False}
    elif selector:
        changes["selector"] = selector
    if tuner and stated.model in MODELS:
        changes["tuner"] = tuner
    return replace(stated, **changes)


def _expand_names(names: Sequence[str], known: Sequence[str], noun: str | None) -> list[str]:
    """Return the names with `all` replaced by every known name.

    With a `noun`, which an error would call them by, the names are checked and spelt as `known` spells them. Without
    one they pass as they are.
    """
    chosen: list[str] = []
    for name in names:
        if name_key(name) == "all":
            chosen += known
        elif noun:
            chosen.append(one_of(name, known, noun))
        else:
            chosen.append(name)
    return chosen
