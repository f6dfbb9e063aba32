"""What to know before acting on a recommendation."""

from collections.abc import Iterator

import numpy as np

from setpoint._support.names import join, listing, percent, plain, quote, rounded
from setpoint.fitting.fit import Fit
from setpoint.objectives.candidates import Candidate
from setpoint.objectives.cautions import unreachable
from setpoint.objectives.goals import ASSURED
from setpoint.objectives.objective import HOPELESS, NEAR_FAILURE, OUTSIDE, Appraisal, Objective
from setpoint.recommendation.best_run import BestRun

_MUCH_WIDER = 2.5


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


def cautions(judge: Objective, ranked: Appraisal, chosen: Candidate) -> Iterator[str]:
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


def thin_evidence(judge: Objective, chosen: Candidate, best: Candidate) -> Iterator[str]:
    """Inside the tested region there can still be a hole."""

    def width(candidate: Candidate, name: str) -> float:
        return candidate.predictions[name].high - candidate.predictions[name].low

    if not chosen.extrapolates and any(
        width(chosen, name) > _MUCH_WIDER * width(best, name) for name in judge.names if name in judge.model.fitted
    ):
        yield "This setting is far less certain than the best run, since few runs lie near it. Treat it as a trial."
