"""From a name in a study to a pipeline whose every name has been checked."""

from collections.abc import Mapping
from dataclasses import replace

from setpoint._support.names import hint, name_key, one_of, quote
from setpoint.errors import SpecError
from setpoint.features.selection import SELECTORS
from setpoint.models.catalogue import MODELS
from setpoint.spec.methods import Pipeline
from setpoint.tuning.tuners import TUNERS

BUILT_IN = ("auto", "quadratic", *MODELS)


def resolve(name: str, declared: Mapping[str, Pipeline]) -> tuple[str, Pipeline]:
    """One of the study's pipelines, or a model by itself; and its name as spelt there."""
    name = one_of(name, [*declared, *BUILT_IN], "model or pipeline")
    return name, declared.get(name) or Pipeline(name)


def declared_pipelines(stated: Mapping[str, Pipeline]) -> dict[str, Pipeline]:
    found = {}
    for name, pipeline in stated.items():
        try:
            if name_key(name) in map(name_key, [*BUILT_IN, "all"]):
                raise SpecError("That is the name of a model. Give the pipeline another.")
            found[name] = checked(pipeline)
        except SpecError as error:
            raise SpecError(f"Pipeline {quote(name)}: {error}") from None
    return found


def checked(pipeline: Pipeline) -> Pipeline:
    """With each name as the catalogues spell it."""
    pipeline = replace(
        pipeline,
        model=one_of(pipeline.model, ["auto", *MODELS], "model for a pipeline"),
        selector=pipeline.selector and one_of(pipeline.selector, SELECTORS, "selector"),
        tuner=pipeline.tuner and one_of(pipeline.tuner, TUNERS, "tuner"),
    )
    _check_parameters(pipeline)
    return pipeline


def _check_parameters(pipeline: Pipeline) -> None:
    if (kind := MODELS.get(pipeline.model)) is None:
        if pipeline.parameters or pipeline.tuner:
            raise SpecError("The default model has nothing to set or tune. Name another model.")
        return
    known = [*kind.space, *kind.further]
    for name in [*pipeline.parameters, *pipeline.search]:
        if name not in known:
            raise SpecError(f"{pipeline.model} has no parameter {quote(name)}. {hint(name, known)}")
    if pipeline.tuner and not pipeline.search and set(kind.space) <= set(pipeline.parameters):
        raise SpecError("Every parameter is set, so nothing is left to tune. Remove the tuner, or some parameters.")


def libraries(pipeline: Pipeline) -> list[str]:
    """Those that it needs from an extra."""
    model = MODELS[pipeline.model].extra if pipeline.model in MODELS else None
    return [library for library in (model, "shap" * (pipeline.selector == "shap")) if library]


def nested(pipeline: Pipeline) -> bool:
    """Whether one fit is many, on inner folds."""
    return bool(pipeline.selector or pipeline.tuner)


def summary(pipeline: Pipeline) -> str:
    """Such as `svr, expanded features, pca materials, selected by mic`."""
    words = [
        pipeline.model,
        f"{pipeline.features} features" * (pipeline.features != Pipeline.features),
        pipeline.materials and f"{pipeline.materials.replace('none', 'no')} materials",
        pipeline.selector and f"selected by {pipeline.selector}",
        pipeline.tuner and f"{pipeline.tuner} tuning",
    ]
    return ", ".join(filter(None, words))
