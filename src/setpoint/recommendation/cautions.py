"""What to know before acting on a recommendation."""

from collections.abc import Iterator

import numpy as np

from setpoint._support.names import join, listing, percent, plain, quote, rounded
from setpoint.fitting.fit import Fit
from setpoint.messages import Note
from setpoint.objectives.candidates import Candidate
from setpoint.objectives.cautions import surprise_cautions, unassured_limits, unreachable
from setpoint.objectives.goals import ASSURED
from setpoint.objectives.objective import HOPELESS, NEAR_FAILURE, OUTSIDE, Appraisal, Objective
from setpoint.recommendation.best_run import BestRun

# An interval more than this many times as wide as the one at the best run shows that few runs lie nearby.
_MUCH_WIDER = 2.5


def cautions_on_runs(fit: Fit, objective: Objective, best_run: BestRun | None) -> Iterator[Note]:
    """Yield the cautions that hold whichever setting is recommended, and even if none is."""
    yield from unassured_limits(fit)
    yield from surprise_cautions(fit, objective.surprises.found)
    if best_run and best_run.set_aside and best_run.allowed:
        yield _unexplained_best_run(fit, best_run)


def cautions_on_setting(
    fit: Fit, objective: Objective, ranked: Appraisal, chosen: Candidate, best_run: BestRun | None
) -> Iterator[Note]:
    """Yield the cautions about the chosen setting, which is the first of those `ranked`."""
    yield from _limits_not_assured(ranked, chosen)
    yield from unreachable(objective, ranked)
    yield from _worse_than_worst(objective, chosen)
    yield from _far_from_good_runs(objective, ranked, chosen)
    yield from _untested_curvature(fit, chosen)
    if best_run:
        yield from _thin_evidence(objective, chosen, best_run.again)


def _unexplained_best_run(fit: Fit, best_run: BestRun) -> Note:
    results = join(f"{quote(name)} of {rounded(best_run.measured[name])}" for name in best_run.set_aside)
    values = fit.model.space.show(best_run.again.coded, "set")
    setting = join(f"{name} = {plain(value)}" for name, value in values.items())
    text = (
        f"Your best run is better than any prediction here. Its {results} is so far from the other runs that the "
        f"predictions leave it out. Try it again, at {setting}. If the result holds, use that setting."
    )
    return Note(
        text,
        code="unexplained-best-run",
        severity="caution",
        columns=list(best_run.set_aside),
        rows=list(best_run.rows),
    )


def _limits_not_assured(ranked: Appraisal, chosen: Candidate) -> Iterator[Note]:
    chance = chosen.limit_chance
    if chance is None:
        return
    # The search averages over fewer offsets of the drift, so the stated chance may be a little under the
    # chance that it found. The caution is given only if both fall short.
    if max(chance, np.exp(ranked.log_chance[0])) < ASSURED:
        standing = "comes nearest" if chance < HOPELESS else f"is the likeliest, at {percent(chance)}"
        text = (
            f"The limits are not assured: no setting in the tested region gives a part an {percent(ASSURED)} chance "
            f"of meeting them. This one {standing}."
        )
        yield Note(text, code="limits-not-assured", severity="caution", chance=chance)


def _worse_than_worst(objective: Objective, chosen: Candidate) -> Iterator[Note]:
    for goal in objective.goals:
        name = goal.response
        worst = objective.model.responses[name].worst
        mean = np.array([chosen.predictions[name].mean])
        if worst is not None and goal.progress(mean)[0] < 0:
            text = f"Even at this setting {quote(name)} is expected to be worse than its stated worst, {plain(worst)}."
            yield Note(text, code="worse-than-worst", severity="caution", column=name)


def _far_from_good_runs(objective: Objective, ranked: Appraisal, chosen: Candidate) -> Iterator[Note]:
    if ranked.distance[0] == NEAR_FAILURE:
        text = "Every allowed setting is nearer to a failed run than to a finished one, so this one may fail too."
        yield Note(text, code="near-failure", severity="caution")
    elif ranked.distance[0] == OUTSIDE:
        text = "No allowed setting lies inside the tested region, so this one extrapolates. Treat it as a trial."
        yield Note(text, code="outside-tested-region", severity="caution")
    elif chosen.extrapolates:
        given = objective.model.space.show(chosen.coded, "given")
        values = ", ".join(f"{name} = {plain(value)}" for name, value in given.items())
        text = f"These predictions extrapolate: no run was made near {values}. Confirm with a trial."
        yield Note(text, code="no-run-near-given", severity="caution", columns=list(given))


def _untested_curvature(fit: Fit, chosen: Candidate) -> Iterator[Note]:
    space = fit.model.space
    between_two_levels = []
    for column in space.movable:
        values = fit.data.x[:, column]
        tested = np.unique(values[~np.isnan(values)])
        if len(tested) == 2 and tested[0] < chosen.coded[column] < tested[1]:
            between_two_levels.append(space.names[column])
    if between_two_levels:
        text = (
            f"Curvature is untested: the runs have only two values of {listing(between_two_levels)}, and this setting "
            "lies between them. Confirm it with a run."
        )
        yield Note(text, code="untested-curvature", severity="caution", columns=between_two_levels)


def _thin_evidence(objective: Objective, chosen: Candidate, best_run: Candidate) -> Iterator[Note]:
    """Warn of a hole inside the tested region, which shows in a much wider interval than the best run's."""
    if chosen.extrapolates:
        return
    measured = [name for name in objective.names if name in objective.model.fitted]
    uncertain = [name for name in measured if _width(chosen, name) > _MUCH_WIDER * _width(best_run, name)]
    if uncertain:
        text = "This setting is far less certain than the best run, since few runs lie near it. Treat it as a trial."
        yield Note(text, code="few-runs-nearby", severity="caution", columns=uncertain)


def _width(candidate: Candidate, response: str) -> float:
    estimate = candidate.predictions[response]
    return estimate.high - estimate.low
