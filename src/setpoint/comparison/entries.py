"""Which pipelines a comparison scores."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Annotated, Any, Literal, get_args

from pydantic import BeforeValidator

from setpoint._support.extras import install_command, installed
from setpoint._support.names import count, join, listed, name_key, one_of, plain
from setpoint.data.dataset import Dataset
from setpoint.errors import SpecError
from setpoint.features.selection import SELECTORS
from setpoint.fitting.pipelines.layout import layout_of
from setpoint.fitting.pipelines.recipes import (
    checked,
    declared_pipelines,
    libraries,
    resolve,
    summary,
)
from setpoint.models.catalogue import MODELS
from setpoint.spec.methods import Count, Fusion, Pipeline, Strategy

DEFAULT, MEAN = "default", "mean"

_MOST_EXPANDED = 10  # columns, by default
_FEW_RUNS, _MANY_RUNS, _MOST_RUNS = 100, 300, 3000


Names = Annotated[tuple[str, ...], BeforeValidator(listed)]


@dataclass(frozen=True)
class Choices:
    """With none of the first five stated, a standard selection is compared. Otherwise it is every combination."""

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
    test_rows: Annotated[tuple[int, ...], BeforeValidator(listed)] = ()

    def __post_init__(self) -> None:
        if self.folds == 1:
            raise SpecError("folds must be 2 or more. For a single split, use split.")
        if self.split is not None and not 0 < self.split < 1:
            raise SpecError(f"split is {plain(self.split)}, but must be the share to hold out, such as 0.2.")
        if self.split and self.test_rows:
            raise SpecError("split and test rows do not go together. Keep one.")


@dataclass(frozen=True)
class Entry:
    name: str
    pipeline: Pipeline
    base: str  # the model or declared pipeline that it varies
    responses: tuple[str, ...]
    optional: bool = False  # nobody asked for it, and it need not apply


def entries_of(data: Dataset, choices: Choices) -> tuple[list[Entry], list[str]]:
    """The default model comes first. Also notes on what a standard comparison leaves out."""
    notes: list[str] = []
    stated = choices.models or choices.features or choices.materials or choices.selectors or choices.tuner
    found: list[Entry] = []
    for base, pipeline in [("auto", Pipeline()), *(_crossed(data, choices) if stated else _standard(data, notes))]:
        pipeline = _plainest(pipeline, data, choices)
        users = [name for name in data.y if data.responses[name].model == base and base in declared_pipelines(data)]
        if not any(pipeline == other.pipeline and base == other.base for other in found):
            name = _name(base, pipeline, data) if found else DEFAULT
            found.append(Entry(name, pipeline, base, tuple(users or data.y)))
    if (choices.most_features or choices.exhaustive) and not any(entry.pipeline.selector for entry in found):
        raise SpecError("A cap on features, or an exhaustive sweep, needs a selector. Name one with --selectors.")
    if choices.tuner and not any(entry.pipeline.tuner for entry in found):
        raise SpecError("None of these models has anything to tune. Name others with --models, or leave the tuner out.")
    if not stated and not any(entry.base == "quadratic" for entry in found):
        found.append(Entry("quadratic", Pipeline("quadratic"), "quadratic", tuple(data.y), optional=True))
    return found, notes


def _plainest(pipeline: Pipeline, data: Dataset, choices: Choices) -> Pipeline:
    """One spelling for pipelines that amount to the same, with the options that hold for every selector."""
    features: Any = layout_of(data).strategy(pipeline)
    pipeline = replace(pipeline, features="all" if features == layout_of(data).strategy(Pipeline()) else features)
    if not data.space.materials or pipeline.materials == layout_of(data).fusion:
        pipeline = replace(pipeline, materials=None)
    if not pipeline.selector:
        return pipeline
    most, exhaustive = choices.most_features or pipeline.most_features, choices.exhaustive or pipeline.exhaustive
    return replace(pipeline, most_features=most, exhaustive=exhaustive)


def _name(base: str, pipeline: Pipeline, data: Dataset) -> str:
    if base not in declared_pipelines(data):
        return summary(pipeline)
    return f"{base} ({summary(pipeline)})"


def _references(data: Dataset) -> tuple[str, str]:
    """Two models that are quick enough to try every strategy with."""
    return "linear", "svr" if len(data.x) <= _MANY_RUNS else "knn"


def _usual_selector() -> str:
    return "shap" if installed("shap") else "rfe"


def _standard(data: Dataset, notes: list[str]) -> Iterator[tuple[str, Pipeline]]:
    """The study's own pipelines; every model; and the strategies and selectors, one at a time, on quick models."""
    yield from declared_pipelines(data).items()
    yield from (resolve(data.responses[name].model or "auto", declared_pipelines(data)) for name in data.y)
    slow = [name for name, kind in MODELS.items() if kind.most_runs and len(data.x) > kind.most_runs]
    slow_text = f"{join(slow)} would take too long on {count(len(data.x), 'run')}"
    notes += [f"Left out: {slow_text}. Name them with --models to compare them all the same."] * bool(slow)
    others = [*(Pipeline(name) for name in MODELS if name not in slow), *_ablations(data, notes)]
    if absent := sorted({name for other in others for name in libraries(other) if not installed(name)}):
        notes.append(f"Left out, since not installed: {join(absent)}. Add them with: {install_command(absent[0])}")
    yield from ((other.model, other) for other in others if all(map(installed, libraries(other))))


def _ablations(data: Dataset, notes: list[str]) -> Iterator[Pipeline]:
    references, layout = _references(data), layout_of(data)
    if data.space.materials:
        models = "auto", *references
        yield from (Pipeline(model, materials=way) for model in models for way in get_args(Fusion))
    if len(data.x) > _MOST_RUNS:
        notes.append("Feature strategies and selectors are left out on this many runs. Name them to compare them.")
        return
    numbers = sum(not layout.labels[j] for j in layout.where("factor", "derived"))
    expand = 0 < numbers <= _MOST_EXPANDED
    notes += [f"Expansion is left out for {numbers} factors. Name it with --features."] * (numbers > _MOST_EXPANDED)
    features: Strategy
    for model, features in product(references, get_args(Strategy)):
        if expand or "expanded" not in features:
            yield Pipeline(model, features=features, selector=_usual_selector() if "expanded" in features else None)
    wide = expand and len(data.x) <= _FEW_RUNS and not data.space.materials
    for selector in SELECTORS:
        yield Pipeline(references[1], features="expanded+physics" if wide else "all", selector=selector)


def _crossed(data: Dataset, choices: Choices) -> Iterator[tuple[str, Pipeline]]:
    """Unless selectors are stated, expanded features get one, and varying the features takes it from the others."""
    if choices.materials and not data.space.materials:
        raise SpecError("The study has no [materials] section, so there are no materials to vary. Add one.")
    names = _chosen(choices.models or _references(data), [*declared_pipelines(data), *MODELS], "")
    strategies = _chosen(choices.features, get_args(Strategy), "feature strategy")
    ways = _chosen(choices.materials, get_args(Fusion), "use of materials")
    selectors = _chosen(choices.selectors, ["none", *SELECTORS], "selector")
    for base, stated in (resolve(name, declared_pipelines(data)) for name in names):
        if base == "quadratic":
            yield base, stated
            continue
        for features, way, selector in product(strategies or [""], ways or [""], selectors or [""]):
            if features and not selector:
                selector = stated.selector or _usual_selector() if "expanded" in features else "none"
            changes: dict[str, Any] = {"features": features, "materials": way, "selector": selector}
            changes |= {"tuner": stated.model in MODELS and choices.tuner}
            changes = {key: value for key, value in changes.items() if value}
            if selector == "none":
                changes |= {"selector": None, "most_features": None, "exhaustive": False}
            yield base, checked(replace(stated, **changes))


def _chosen(names: Sequence[str], known: Sequence[str], noun: str) -> list[str]:
    """`all` stands for every one. Without a noun, the names are checked later."""
    spelt = [known if name_key(name) == "all" else [one_of(name, known, noun) if noun else name] for name in names]
    return [name for some in spelt for name in some]
