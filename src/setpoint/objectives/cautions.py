"""Cautions about goals and limits that hold for a recommendation, next runs and a window alike."""

from collections.abc import Iterator, Sequence

import numpy as np

from setpoint._support.names import join, percent, plain, quote, rounded
from setpoint.fitting.fit import Fit
from setpoint.messages import Note
from setpoint.objectives.goals import meets_limits
from setpoint.objectives.objective import Appraisal, Objective
from setpoint.objectives.surprises import Surprise

# A prediction reaches a target if it is within this share of the length of the goal's ramp.
_ON_TARGET = 0.02
# This many surprising runs get a caution each. The rest share one.
_MOST_NAMED = 3


def unassured_limits(fit: Fit) -> Iterator[Note]:
    """Yield a caution for each limit on a response that cannot be predicted."""
    for name, response in fit.model.responses.items():
        if response.has_limits and not fit.model.trusted(name):
            met = meets_limits(response, fit.data.y[name][fit.data.rows(name)])
            yield Note(
                f"The limit on {quote(name)} ({response.limits_text}) is not assured: these runs cannot predict it. "
                f"{met.sum():,} of {len(met):,} runs ({percent(float(met.mean()))}) met it.",
                code="limit-not-assured",
                severity="caution",
                response=name,
            )


def surprise_cautions(fit: Fit, surprises: Sequence[Surprise]) -> Iterator[Note]:
    """Yield a caution for each of the first few surprises, and one for the rest together."""
    table = fit.data.table
    for surprise in surprises[:_MOST_NAMED]:
        yield Note(
            _about_surprise(fit, surprise),
            code="surprising-run",
            severity="caution",
            response=surprise.response,
            rows=table.row_numbers(surprise.rows),
        )
    if len(surprises) > _MOST_NAMED:
        rows = np.unique(np.concatenate([surprise.rows for surprise in surprises[_MOST_NAMED:]]))
        text = f"For the same reason the advice keeps away from {table.rows_text(rows)}."
        yield Note(text, code="surprising-run", severity="caution", rows=table.row_numbers(rows))


def _about_surprise(fit: Fit, surprise: Surprise) -> str:
    values = join(plain(float(value)) for value in surprise.measured)
    text = f"{quote(surprise.response)} was {values} in {fit.data.table.rows_text(surprise.rows)}: "
    if surprise.is_out_of_spec:
        text += f"outside its limit ({fit.model.responses[surprise.response].limits_text}), "
        text += "which the other runs do not explain. "
        text += "The advice keeps away from that setting, and doubts those near it."
    else:
        text += "a poor result, which the other runs do not explain. The advice keeps away from that setting."
    if len(surprise.rows) > 1:
        return f"{text} It has failed there more than once, so take it for the edge of the process."
    return f"{text} Repeat that run, to learn whether it was a mishap or the edge of the process."


def unreachable(objective: Objective, searched: Appraisal) -> Iterator[Note]:
    """Yield a caution for each limit or target that no searched setting is predicted to reach."""
    ramp_lengths = {goal.response: abs(goal.best - goal.worst) for goal in objective.goals}
    for name, means in zip(objective.names, searched.means.T, strict=True):
        response = objective.model.responses[name]
        if not meets_limits(response, means).any():
            limit = f"The limit on {quote(name)} ({objective.declared[name].limits_text})"
            if response.at_least is not None and means.max() < response.at_least:
                yield _out_of_reach("limit-unreachable", limit, name, float(means.max()))
            if response.at_most is not None and means.min() > response.at_most:
                yield _out_of_reach("limit-unreachable", limit, name, float(means.min()))
        if response.target is not None and name in ramp_lengths:
            nearest = float(means[np.abs(means - response.target).argmin()])
            if abs(nearest - response.target) > _ON_TARGET * ramp_lengths[name]:
                target = f"The target for {quote(name)} ({plain(response.target)})"
                yield _out_of_reach("target-unreachable", target, name, nearest)


def _out_of_reach(code: str, subject: str, response: str, nearest: float) -> Note:
    text = f"{subject} is unreachable: the nearest value predicted at any allowed setting is {rounded(nearest)}."
    return Note(text, code=code, severity="caution", response=response, nearest=nearest)
