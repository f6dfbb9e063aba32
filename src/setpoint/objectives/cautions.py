"""Cautions about goals and limits that hold for a recommendation, next runs and a window alike."""

from collections.abc import Iterator, Sequence

import numpy as np

from setpoint._support.names import join, percent, plain, quote, rounded
from setpoint.fitting.fit import Fit
from setpoint.objectives.goals import within
from setpoint.objectives.objective import Appraisal, Objective
from setpoint.objectives.surprises import Surprise

_ON_TARGET = 0.02  # of the ramp


_MOST_NAMED = 3


def unassured_limits(fit: Fit) -> Iterator[str]:
    for name, response in fit.model.responses.items():
        if response.limited and not fit.model.trusted(name):
            met = within(response, fit.data.y[name][fit.data.rows(name)])
            yield (
                f"The limit on {quote(name)} ({response.limits_text}) is not assured: these runs cannot predict it. "
                f"{met.sum():,} of {len(met):,} runs ({percent(float(met.mean()))}) met it."
            )


def surprise_cautions(fit: Fit, surprises: Sequence[Surprise]) -> Iterator[str]:
    for surprise in surprises[:_MOST_NAMED]:
        yield _about_surprise(fit, surprise)
    if len(surprises) > _MOST_NAMED:
        rows = np.unique(np.concatenate([surprise.rows for surprise in surprises[_MOST_NAMED:]]))
        yield f"For the same reason the advice keeps away from {fit.data.table.rows_text(rows)}."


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


def unreachable(judge: Objective, found: Appraisal) -> Iterator[str]:
    ramps = {goal.response: abs(goal.best - goal.worst) for goal in judge.goals}
    for name, means in zip(judge.names, found.means.T, strict=True):
        response = judge.model.responses[name]
        limit = f"The limit on {quote(name)} ({judge.declared[name].limits_text})"
        low, high = float(means.min()), float(means.max())
        if response.at_least is not None and high < response.at_least and not within(response, means).any():
            yield _nearest(limit, high)
        if response.at_most is not None and low > response.at_most and not within(response, means).any():
            yield _nearest(limit, low)
        if response.target is not None and name in ramps:
            nearest = float(means[np.abs(means - response.target).argmin()])
            if abs(nearest - response.target) > _ON_TARGET * ramps[name]:
                yield _nearest(f"The target for {quote(name)} ({plain(response.target)})", nearest)


def _nearest(subject: str, value: float) -> str:
    return f"{subject} is unreachable: the nearest value predicted at any allowed setting is {rounded(value)}."
