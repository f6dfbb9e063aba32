"""What a user should know about a fitted monitor, beside its errors."""

from collections.abc import Mapping
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd

from setpoint._support.names import join
from setpoint.messages import Note, Option
from setpoint.monitor.cuts import Cuts
from setpoint.monitor.history import only_grows
from setpoint.monitor.leaderboard import ModelScore
from setpoint.monitor.model import FittedMonitor
from setpoint.monitor.roles import is_wear

# A note reminds the user that their own features must be known during a cut, if there are at most this many.
_MOST_NAMED_FEATURES = 15

# At most this many correlations get a note.
_MOST_CORRELATIONS = 6

# A correlation needs this many cuts in which both responses were measured.
_FEWEST_PAIRS = 3


class Correlation(NamedTuple):
    """Pearson's coefficient of two measured responses."""

    first: str
    second: str
    pearson: float


def response_correlations(cuts: Cuts) -> list[Correlation]:
    """Return the correlation of each pair of responses that were measured together in enough cuts."""
    matrix = pd.DataFrame(cuts.y).corr(min_periods=_FEWEST_PAIRS).to_numpy()
    return [
        Correlation(cuts.responses[first], cuts.responses[second], float(matrix[first, second]))
        for first, second in combinations(range(len(cuts.responses)), 2)
        if not np.isnan(matrix[first, second])
    ]


def monitor_findings(
    cuts: Cuts, fitted: FittedMonitor, scores: Mapping[str, Mapping[str, ModelScore]], correlations: list[Correlation]
) -> list[Note]:
    """Return the notes that stand below the leaderboards. `scores` are by response, and then by model."""
    notes = []
    if len(cuts.tools) == 1:
        text = "There is one tool, so nothing is known of the error on a new one. Name each cut's tool with "
        notes.append(Note(text, Option("group"), ".", code="one-tool"))
    for response, by_model in scores.items():
        notes += _model_notes(response, by_model, fitted.model)
    notes += _growth_notes(cuts, fitted)
    features = cuts.columns.features
    if not cuts.recipe and len(features) <= _MOST_NAMED_FEATURES:
        text = f"{join(features)} must be known during a cut. Leave out any that is measured later with "
        notes.append(Note(text, Option("ignore"), ".", code="own-features", columns=list(features)))
    for first, second, pearson in correlations[:_MOST_CORRELATIONS]:
        text = f"The correlation of {first} with {second} is {pearson:.2f}."
        notes.append(Note(text, code="response-correlation", columns=[first, second], pearson=pearson))
    return notes


def _model_notes(response: str, scores: Mapping[str, ModelScore], kept: str) -> list[Note]:
    better = [model for model, score in scores.items() if score.against_kept == "better"]
    if better:
        text = f"For {response}, {better[0]} does better than {kept} beyond noise. To keep it: "
        return [Note(text, Option("model", better[0]), code="better-model", column=response, model=better[0])]
    if kept == "default" and scores["without-signals"].against_kept != "worse":
        text = f"For {response}, the signals add nothing sure to the tool's age and the cutting parameters."
        return [Note(text, code="signals-add-nothing", column=response)]
    return []


def _growth_notes(cuts: Cuts, fitted: FittedMonitor) -> list[Note]:
    notes = []
    growing = [name for name, response in fitted.responses.items() if response.grows]
    if growing:
        text = f"The measured {join(growing)} only grows along a tool, so the estimates never fall."
        notes.append(Note(text, code="only-grows", columns=growing))
    for name, y in zip(cuts.responses, cuts.y.T, strict=True):
        if is_wear(name) and not only_grows(cuts.history, y):
            text = f"The measured {name} often falls along a tool. Check that each tool's rows are in cutting order."
            notes.append(Note(text, code="wear-falls", column=name))
    return notes
