"""From a response and its pipeline to a function that fits any set of its runs."""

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
from setpoint.fitting.pipelines.fitted import Assembled
from setpoint.fitting.pipelines.fitting import Sample, fit_pipeline
from setpoint.fitting.pipelines.layout import layout_of
from setpoint.fitting.pipelines.recipes import libraries, summary
from setpoint.models.blend import Blend
from setpoint.models.catalogue import SEVERAL_OUTPUTS
from setpoint.models.quadratic import Surface, fit_surfaces
from setpoint.models.runs import Runs
from setpoint.models.screening import fit_blends
from setpoint.spec.methods import Pipeline

Predictor = Blend | Surface | Assembled
Learner = Callable[[Sequence[Indices]], Sequence[Predictor | None]]
"""Fits each set of rows; None for a set from which the model cannot be estimated. It can be sent to a process."""


def runs_of(data: Dataset, name: str) -> Runs:
    categorical = np.array([bool(labels) for labels in layout_of(data).labels])
    return Runs(data.fused_inputs, data.y[name], categorical, data.groups, data.unit(name) == "%").take(data.rows(name))


def learner(data: Dataset, name: str, pipeline: Pipeline, sharing: Sequence[str], seed: int) -> Learner:
    """A model of several outputs learns all the responses in `sharing` together."""
    runs, rows = runs_of(data, name), data.rows(name)
    if pipeline.model == "quadratic":
        extrapolating = data.groups is not None or data.times is not None
        runs = replace(runs, x=data.inputs[rows])
        return partial(
            fit_surfaces, _polynomial(data, name), runs, name=name, unit=data.unit(name), extrapolating=extrapolating
        )
    if pipeline == Pipeline() and not data.space.materials:
        return partial(_blends, runs, seed)
    for library in libraries(pipeline):
        check_installed(library)
    outputs = list(sharing) if pipeline.model in SEVERAL_OUTPUTS else [name]
    y, times = np.column_stack([data.y[other][rows] for other in outputs]), data.times
    sample = Sample(
        layout_of(data), runs, data.settings[rows], None if times is None else times[rows], y, outputs.index(name)
    )
    return partial(_assembled, name, pipeline, sample, seed)


def _blends(runs: Runs, seed: int, sets: Sequence[Indices]) -> list[Blend]:
    return fit_blends([runs.take(rows) for rows in sets], seed)


def _assembled(name: str, pipeline: Pipeline, sample: Sample, seed: int, sets: Sequence[Indices]) -> list[Assembled]:
    try:
        return [fit_pipeline(pipeline, sample.take(rows), seed) for rows in sets]
    except Exception as error:  # each library has its own kinds of error, mostly for a parameter's value
        cause = str(error) if isinstance(error, SetpointError) else f"{type(error).__name__}: {error}"
        raise FitError(
            f"{summary(pipeline)} cannot be fitted to {quote(name)}. {' '.join(cause.split())[:400]}"
        ) from None


def _polynomial(data: Dataset, name: str) -> Polynomial:
    """The terms follow from the settings alone, so they are the same in every fold."""
    x, variables = data.inputs[data.complete_rows(name)], data.space.variables()
    found = variables.estimable(data.responses[name].terms or "quadratic", x) if len(x) else None
    place = f"{data.table.name}: the quadratic model of {quote(name)}"
    if found is None or (not found.lost and len(x) <= len(found.kept.owners)):
        raise FitError(
            f"{place} needs more complete runs than the {count(len(x), 'run')} it has. Add one or more, "
            "or use fewer terms."
        )
    if found.lost:
        raise FitError(
            f"{place} has terms that these runs cannot estimate: "
            f"{listing(term_name(t, variables.names) for t in found.lost)}. "
            f"Add runs with `setpoint design --augment`, list fewer terms, or use the default model."
        )
    return found.kept
