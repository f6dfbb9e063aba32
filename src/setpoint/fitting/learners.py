"""From a numeric response and its pipeline to a function that fits any set of its runs."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from setpoint._numerics.arrays import Indices
from setpoint._numerics.terms.polynomial import Polynomial, term_name
from setpoint._support.extras import check_installed
from setpoint._support.names import count, listing, quote
from setpoint.data.dataset import Dataset
from setpoint.errors import FitError, SetpointError
from setpoint.fitting.pipelines.fitted import FittedPipeline
from setpoint.fitting.pipelines.fitting import PipelineRuns, fit_pipeline
from setpoint.fitting.pipelines.layout import layout_of
from setpoint.fitting.pipelines.recipes import describe_pipeline, required_libraries
from setpoint.fitting.protocols import Predictor
from setpoint.messages import Message, Phrase
from setpoint.models.blend import Blend
from setpoint.models.catalogue import MULTI_OUTPUT_MODELS
from setpoint.models.quadratic import QuadraticSurface, fit_quadratics
from setpoint.models.runs import Runs
from setpoint.models.screening import fit_blends
from setpoint.spec.methods import Pipeline

Learner = Callable[[Sequence[Indices]], Sequence[Predictor | None]]
"""A function that takes several sets of rows, and returns the predictor fitted to each.

It gives None for a set from which the model cannot be estimated. It can be pickled, and so sent to a worker process.
"""

Regressor = Blend | QuadraticSurface | FittedPipeline
"""The predictors of a plain number: the default model, the quadratic one, and a fitted pipeline."""

ADD_RUNS_OR_SIMPLIFY = Message(
    "Add runs with ",
    Phrase(python="`study.design(augment=True)`", command="`setpoint design --augment`", app="“Augment” under Design"),
    ", list fewer terms, or use the default model.",
)
"""The remedy for a model that has too many terms for its runs."""

_LONGEST_CAUSE = 400
"""How many characters of a library's own error message are passed on."""


def runs_of(data: Dataset, response: str) -> Runs:
    """Return the runs that have a result for this response, as a model sees them."""
    categorical = np.array([bool(labels) for labels in layout_of(data).labels])
    is_percent = data.unit(response) == "%"
    runs = Runs(data.fused_inputs, data.y[response], categorical, groups=data.structure.groups, percent=is_percent)
    return runs.take(data.rows(response))


def make_learner(data: Dataset, response: str, pipeline: Pipeline, sharing: Sequence[str], seed: int) -> Learner:
    """Return the function that fits the pipeline to sets of the response's runs.

    Its rows are positions among the runs that have a result for this response, and not rows of the dataset.
    A model of several outputs learns all the responses in `sharing` together.
    """
    runs = runs_of(data, response)
    rows = data.rows(response)
    if pipeline.model == "quadratic":
        return partial(
            fit_quadratics,
            _polynomial(data, response),
            replace(runs, x=data.inputs[rows]),
            name=response,
            unit=data.unit(response),
            extrapolating=not data.structure.has_independent_settings,
        )
    is_default_model = pipeline == Pipeline()
    if is_default_model and not data.space.materials:
        return partial(_fit_default_models, runs, seed)
    for library in required_libraries(pipeline):
        check_installed(library)
    outputs = list(sharing) if pipeline.model in MULTI_OUTPUT_MODELS else [response]
    training = PipelineRuns(
        layout=layout_of(data),
        runs=runs,
        structure=data.structure.take(rows),
        outputs=np.column_stack([data.y[name][rows] for name in outputs]),
        own_output=outputs.index(response),
    )
    return partial(_fit_pipelines, response, pipeline, training, seed)


def _fit_default_models(runs: Runs, seed: int, row_sets: Sequence[Indices]) -> list[Blend]:
    return fit_blends([runs.take(rows) for rows in row_sets], seed)


def _fit_pipelines(
    response: str, pipeline: Pipeline, training: PipelineRuns, seed: int, row_sets: Sequence[Indices]
) -> list[FittedPipeline]:
    failure = f"{describe_pipeline(pipeline)} cannot be fitted to {quote(response)}. "
    try:
        return [fit_pipeline(pipeline, training.take(rows), seed) for rows in row_sets]
    except SetpointError as error:
        raise FitError(failure, error.message) from None
    except Exception as error:  # each library has its own kinds of error, mostly for a parameter's value
        cause = " ".join(f"{type(error).__name__}: {error}".split())
        raise FitError(failure, cause[:_LONGEST_CAUSE]) from None


def _polynomial(data: Dataset, response: str) -> Polynomial:
    """Return the quadratic model's terms. They follow from the settings alone, so they are the same in every fold."""
    x = data.inputs[data.complete_rows(response)]
    variables = data.space.variables()
    terms = variables.estimable(data.responses[response].terms or "quadratic", x) if len(x) else None
    place = f"{data.table.name}: the quadratic model of {quote(response)}"
    if terms is not None and terms.lost:
        lost = listing(term_name(term, variables.names) for term in terms.lost)
        raise FitError(f"{place} has terms that these runs cannot estimate: {lost}. ", ADD_RUNS_OR_SIMPLIFY)
    # `owners` has one entry for each coefficient, and at least one more run is needed to estimate the error.
    if terms is None or len(x) <= len(terms.kept.owners):
        raise FitError(
            f"{place} needs more complete runs than the {count(len(x), 'run')} it has. Add one or more, "
            "or use fewer terms."
        )
    return terms.kept
