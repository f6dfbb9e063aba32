"""From a name in a study to a pipeline whose every name has been checked."""

from collections.abc import Mapping
from dataclasses import replace

from setpoint._support.names import did_you_mean, name_key, one_of, quote
from setpoint.data.dataset import Dataset
from setpoint.errors import SpecError
from setpoint.features.selection import SELECTORS
from setpoint.fitting.pipelines.layout import layout_of
from setpoint.models.catalogue import MODELS
from setpoint.spec.methods import Pipeline
from setpoint.tuning.tuners import TUNERS

BUILT_IN = ("auto", "quadratic", *MODELS)
"""The models that a response can name without declaring a pipeline."""


def with_checked_methods(data: Dataset) -> Dataset:
    """Return the dataset with each response's model spelt as the study or the catalogue spells it.

    Raises:
        SpecError: If the study names a model, a parameter, a selector, a tuner or a physics column that does not exist.
    """
    declared = declared_pipelines(data)
    responses = dict(data.responses)
    for name in data.y:
        model, _ = resolve_pipeline(responses[name].model or "auto", declared)
        responses[name] = replace(responses[name], model=model)
    layout_of(data)  # checks the names of the physics columns
    return data if responses == data.responses else replace(data, responses=responses)


def pipeline_of(data: Dataset, response: str) -> Pipeline:
    """Return the pipeline with which the study models this response."""
    _, pipeline = resolve_pipeline(data.responses[response].model or "auto", declared_pipelines(data))
    return pipeline


def resolve_pipeline(name: str, declared: Mapping[str, Pipeline]) -> tuple[str, Pipeline]:
    """Return the proper spelling of a name, and the declared pipeline or the bare model that it means."""
    name = one_of(name, [*declared, *BUILT_IN], "model or pipeline")
    return name, declared.get(name) or Pipeline(name)


def declared_pipelines(data: Dataset) -> dict[str, Pipeline]:
    """Return the study's own pipelines by name, each of them checked."""
    pipelines = {}
    for name, pipeline in data.spec.pipelines.items():
        try:
            if name_key(name) in map(name_key, [*BUILT_IN, "all"]):
                raise SpecError("That is the name of a model. Give the pipeline another.")
            pipelines[name] = checked_pipeline(pipeline)
        except SpecError as error:
            raise SpecError(f"Pipeline {quote(name)}: ", error.message) from None
    return pipelines


def checked_pipeline(pipeline: Pipeline) -> Pipeline:
    """Return the pipeline with each name as the catalogues spell it, or raise `SpecError` for one that they lack."""
    pipeline = replace(pipeline, model=one_of(pipeline.model, ["auto", *MODELS], "model for a pipeline"))
    if pipeline.selector:
        pipeline = replace(pipeline, selector=one_of(pipeline.selector, SELECTORS, "selector"))
    if pipeline.tuner:
        pipeline = replace(pipeline, tuner=one_of(pipeline.tuner, TUNERS, "tuner"))
    _check_parameters(pipeline)
    return pipeline


def _check_parameters(pipeline: Pipeline) -> None:
    kind = MODELS.get(pipeline.model)
    if kind is None:
        if pipeline.parameters or pipeline.tuner:
            raise SpecError("The default model has nothing to set or tune. Name another model.")
        return
    known = [*kind.space, *kind.further]
    for name in [*pipeline.parameters, *pipeline.search]:
        if name not in known:
            raise SpecError(f"{pipeline.model} has no parameter {quote(name)}. {did_you_mean(name, known)}")
    if pipeline.tuner and not pipeline.search and set(kind.space) <= set(pipeline.parameters):
        raise SpecError("Every parameter is set, so nothing is left to tune. Remove the tuner, or some parameters.")


def required_libraries(pipeline: Pipeline) -> list[str]:
    """Return the optional libraries that the pipeline needs."""
    needed = []
    kind = MODELS.get(pipeline.model)
    if kind and kind.extra:
        needed.append(kind.extra)
    if pipeline.selector == "shap":
        needed.append("shap")
    return needed


def has_inner_folds(pipeline: Pipeline) -> bool:
    """Return whether the pipeline selects or tunes, so that each of its fits is many fits on inner folds."""
    return bool(pipeline.selector or pipeline.tuner)


def describe_pipeline(pipeline: Pipeline) -> str:
    """Describe a pipeline in a few words, such as `svr, expanded features, pca materials, selected by mic`."""
    words = [pipeline.model]
    if pipeline.features != "all":
        words.append(f"{pipeline.features} features")
    if pipeline.materials:
        words.append("no materials" if pipeline.materials == "none" else f"{pipeline.materials} materials")
    if pipeline.selector:
        words.append(f"selected by {pipeline.selector}")
    if pipeline.tuner:
        words.append(f"{pipeline.tuner} tuning")
    return ", ".join(words)
