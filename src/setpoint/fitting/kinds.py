"""The fixed list of the kinds of response.

A new kind is one module that implements `protocols.py`, as `numeric.py` does, and one entry in `KINDS`. The contract
in tests/fitting/test_kinds.py then applies to it.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from setpoint.data.dataset import Dataset
from setpoint.fitting.learners import Learner, make_learner
from setpoint.fitting.numeric import NumericModel, score_numbers
from setpoint.fitting.protocols import CrossValidation, ResponseModel, Scored
from setpoint.spec.methods import Pipeline


@dataclass(frozen=True)
class ResponseKind:
    """How one kind of response is recognised, fitted, scored and read from a file.

    Attributes:
        applies_to: Says whether the named response of a dataset is of this kind.
        learner: Makes the function that fits any set of the response's runs. It takes the dataset, the response, its
            pipeline, the responses that share that pipeline, and a seed.
        scorer: Calibrates and judges the response's fit by what was predicted for the held-out runs.
        model_type: The record that the scorer makes, and that a model file is read into.
    """

    applies_to: Callable[[Dataset, str], bool]
    learner: Callable[[Dataset, str, Pipeline, Sequence[str], int], Learner]
    scorer: Callable[[Dataset, str, CrossValidation[Any, Any]], Scored]
    model_type: type[ResponseModel]


KINDS = {
    "number": ResponseKind(
        applies_to=lambda data, response: True, learner=make_learner, scorer=score_numbers, model_type=NumericModel
    ),
}
"""Each kind by the name that model files hold. The first that applies is taken, so plain numbers stay last."""

UNTAGGED_KIND = "number"
"""The kind of every response in a model file of format 1 or 2, which name none."""


def kind_of(data: Dataset, response: str) -> ResponseKind:
    """Return the kind of one of the dataset's modelled responses."""
    return next(kind for kind in KINDS.values() if kind.applies_to(data, response))
