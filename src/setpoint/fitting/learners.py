"""The models that a study can name."""

from collections.abc import Callable, Sequence

import numpy as np

from setpoint.errors import FitError
from setpoint.fitting.dataset import Dataset
from setpoint.models import Predictor, Runs, Surface, fit_blends
from setpoint.names import count, listing, quote
from setpoint.terms import term_name

Learner = Callable[[Sequence[Runs]], Sequence[Predictor | None]]
"""Fits each set of runs; None for a set from which the model cannot be estimated."""


def _auto(data: Dataset, name: str, seed: int) -> Learner:
    return lambda sets: fit_blends(sets, seed)


def _quadratic(data: Dataset, name: str, seed: int) -> Learner:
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
    return lambda sets: [Surface.fit(found.kept, s.take(np.flatnonzero(~np.isnan(s.x).any(axis=1)))) for s in sets]


LEARNERS = {"auto": _auto, "quadratic": _quadratic}
