"""What to know before acting on a recommendation."""

from collections.abc import Iterator, Sequence

import numpy as np

from setpoint.advice.appraisal import HOPELESS, NEAR_FAILURE, OUTSIDE, Appraisal, Judge
from setpoint.advice.best_run import BestRun
from setpoint.advice.candidates import Candidate
from setpoint.advice.goals import ASSURED, within
from setpoint.advice.surprises import Surprise
from setpoint.fitting import Fit
from setpoint.names import join, listing, percent, plain, quote, rounded

_ON_TARGET = 0.02  # of the ramp
_MUCH_WIDER = 2.5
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


def unexplained_best(fit: Fit, best: BestRun) -> Iterator[str]:
    if not best.set_aside or not best.allowed:
        return
    space = fit.model.space
    results = join(f"{quote(name)} of {rounded(best.measured[name])}" for name in best.set_aside)
    setting = join(f"{name} = {plain(value)}" for name, value in space.show(best.again.coded, "set").items())
    yield (
        f"Your best run is better than any prediction here. Its {results} is so far from the other runs that the "
        f"predictions leave it out. Try it again, at {setting}. If the result holds, use that setting."
    )


def untested_curvature(fit: Fit, chosen: Candidate) -> Iterator[str]:
    space, between = fit.model.space, []
    for j in space.sliding:
        tested = np.unique(fit.data.x[:, j][~np.isnan(fit.data.x[:, j])])
        if len(tested) == 2 and tested[0] < chosen.coded[j] < tested[1]:
            between.append(space.names[j])
    if between:
        yield (
            f"Curvature is untested: the runs have only two values of {listing(between)}, and this setting lies "
            "between them. Confirm it with a run."
        )


def cautions(judge: Judge, ranked: Appraisal, chosen: Candidate) -> Iterator[str]:
    # The search averages over fewer offsets of the drift, so the stated chance may be a little under its own.
    if chosen.limit_chance is not None and max(chosen.limit_chance, np.exp(ranked.log_chance[0])) < ASSURED:
        fallback = (
            "comes nearest"
            if chosen.limit_chance < HOPELESS
            else f"is the likeliest, at {percent(chosen.limit_chance)}"
        )
        yield (
            f"The limits are not assured: no setting in the tested region gives a part an {percent(ASSURED)} chance "
            f"of meeting them. This one {fallback}."
        )
    yield from unreachable(judge, ranked)
    for goal in judge.goals:
        name, worst = goal.response, judge.model.responses[goal.response].worst
        if worst is not None and goal.progress(np.array([chosen.predictions[name].mean]))[0] < 0:
            yield f"Even at this setting {quote(name)} is expected to be worse than its stated worst, {plain(worst)}."
    if ranked.distance[0] == NEAR_FAILURE:
        yield "Every allowed setting is nearer to a failed run than to a finished one, so this one may fail too."
    elif ranked.distance[0] == OUTSIDE:
        yield "No allowed setting lies inside the tested region, so this one extrapolates. Treat it as a trial."
    elif chosen.extrapolates:
        given = ", ".join(f"{name} = {plain(v)}" for name, v in judge.model.space.show(chosen.coded, "given").items())
        yield f"These predictions extrapolate: no run was made near {given}. Confirm with a trial."


def thin_evidence(judge: Judge, chosen: Candidate, best: Candidate) -> Iterator[str]:
    """Inside the tested region there can still be a hole."""

    def width(candidate: Candidate, name: str) -> float:
        return candidate.predictions[name].high - candidate.predictions[name].low

    if not chosen.extrapolates and any(
        width(chosen, name) > _MUCH_WIDER * width(best, name) for name in judge.names if name in judge.model.fitted
    ):
        yield "This setting is far less certain than the best run, since few runs lie near it. Treat it as a trial."


def unreachable(judge: Judge, found: Appraisal) -> Iterator[str]:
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
