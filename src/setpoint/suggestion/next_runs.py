"""Choosing a batch of next runs on the machine's steps: by what they promise or, without a model, to fill the space."""

from dataclasses import dataclass, field, replace

import numpy as np

from setpoint._numerics.arrays import Matrix, Vector
from setpoint._numerics.validation.folds import identify
from setpoint._numerics.validation.scores import noise_q2
from setpoint._support.jobs.bars import progress
from setpoint.design.filling import spread
from setpoint.fitting.fit import Fit
from setpoint.objectives.cautions import surprise_cautions, unreachable
from setpoint.objectives.objective import objective_of
from setpoint.search.climbing import climb
from setpoint.spec.declared import Response
from setpoint.spec.space import Space
from setpoint.suggestion.acquisition import AcquisitionFunction, Outlook
from setpoint.suggestion.allowed import Allowed

MOST_RUNS = 200  # in a batch

_SCORED, _NEARBY, _CLIMBS = 1024, 512, 2
_MOST_PENDING, _MOST_EXISTING = 200, 2000
_JUDGED = 4  # runs of a batch, by whose gain it is judged
_NEGLIGIBLE = 0.03  # of the lead that the best runs already have
_OPTIMISM = 2  # on pure noise, a quick fit's Q² goes this much higher than a validated one
_CREDIBLE = 0.5  # Q², for the model to be believed that nothing is left


@dataclass(frozen=True)
class NextRuns:
    space: Space
    settings: Matrix
    wanted: int  # more than it has if the allowed settings ran out
    outlooks: list[Outlook] = field(default_factory=list)  # none if the runs fill the space
    fit: Fit | None = None
    gain: float | None = None  # of its first few runs, as a share of the lead that the best runs already have
    spent: bool = False  # further runs are unlikely to pay
    ignored: tuple[str, ...] = ()  # goals that cannot be told from noise
    cautions: tuple[str, ...] = ()
    limit_chances: Vector | None = None  # that a part made in each run meets the limits that can be predicted
    limits: tuple[str, ...] = ()  # the responses that have those limits


def fill_space(allowed: Allowed, count: int) -> NextRuns:
    space, dials, rng = allowed.space, allowed.space.where("set"), allowed.rng
    candidates, existing = allowed.sample(count), rng.permutation(allowed.taken)[:_MOST_EXISTING]
    if allowed.hard and len(candidates):
        room = np.bincount(levels := identify(candidates[:, allowed.hard]))[levels]
        (first,) = spread(space, allowed.hard, candidates[room >= min(count, room.max())], existing, 1, rng)
        allowed.hold(first)
        candidates = allowed.sample(count)
    size = min(count, len(candidates))
    return NextRuns(space, spread(space, dials, candidates, existing, size, rng) if size else candidates, count)


def next_runs(fit: Fit, count: int, rng: np.random.Generator, validated: Fit | None = None) -> NextRuns:
    """Choose a batch in which each run is the best addition to those before it.

    Args:
        fit: The models from `fit_quickly`.
        count: How many runs to choose.
        rng: The source of the search's random numbers.
        validated: The models of a report in which the runs will stand. The stated chances are then theirs.
    """
    fit, ignored = _without_noisy_goals(fit)
    data, model = fit.data, fit.model
    pending = data.pending[~np.isnan(data.pending[:, data.space.where("set")]).any(axis=1)]
    judge = objective_of(fit)
    reporter = objective_of(validated) if validated else judge
    allowed = Allowed(data.space, model.responses, data.x, pending, data.failed, rng, reporter.surprises.neighbourhood)
    if not (steering := _steering(fit)):
        return replace(fill_space(allowed, count), fit=fit if model.fitted else None)
    if not len(pool := allowed.sample(count)):
        return NextRuns(data.space, pool, count, fit=fit)
    planned = data.space.as_given(pending[:_MOST_PENDING])
    prospects = AcquisitionFunction(
        fit, pool, planned[data.space.within_rules(planned)], count, rng, reporter.surprises.near
    )
    chosen: list[Vector] = []
    outlooks, shortlist = [], _candidates(allowed, pool, prospects.incumbents)
    with progress("Choosing runs", count) as advance:
        while len(chosen) < count:
            shortlist = shortlist if allowed(shortlist).any() else allowed.sample(count - len(chosen))
            if not len(shortlist := shortlist[allowed(shortlist)]):
                break
            setting, shortlist = _best(prospects, allowed, shortlist)
            chosen.append(setting)
            outlooks.append(prospects.outlook(setting))
            allowed.take(setting)
            if allowed.hard:
                allowed.hold(setting)
                shortlist = _candidates(allowed, allowed.sample(count - 1), prospects.incumbents)
            if len(chosen) < count:
                prospects.add(setting)
            advance()
    gain = sum(outlook.gain for outlook in outlooks[:_JUDGED]) / max(prospects.lead, 1e-3 * prospects.unit)
    credible = all(model.fitted[name].assessment.q2 >= _CREDIBLE for name in steering) and _enough(fit, steering)
    spent = credible and gain < _NEGLIGIBLE
    chances = np.exp(reporter.stated_log_chance(np.array(chosen))) if chosen and reporter.limits else None
    found = judge(np.vstack([pool[: _SCORED + _NEARBY], prospects.incumbents, *chosen]))
    found = found.take(~np.isnan(found.means.sum(axis=1)))
    cautions = tuple(surprise_cautions(validated or fit, reporter.surprises.found))
    if len(found.merit):
        cautions += tuple(unreachable(judge, found))
    return NextRuns(
        space=data.space,
        settings=np.array(chosen),
        wanted=count,
        outlooks=outlooks,
        fit=fit,
        gain=gain,
        spent=spent,
        ignored=ignored,
        cautions=cautions,
        limit_chances=chances,
        limits=tuple(reporter.limits),
    )


def choose_among(fit: Fit, candidates: Matrix, rng: np.random.Generator) -> int:
    """The row that `next_runs` would take first, if only these settings could be made."""
    if not _steering(fit):
        (chosen,) = spread(fit.data.space, fit.data.space.where("set"), candidates, fit.data.x, 1, rng)
        return int((candidates == chosen).all(axis=1).argmax())
    return int(AcquisitionFunction(fit, rng.permutation(candidates), candidates[:0], 1, rng).score(candidates).argmax())


def _steering(fit: Fit) -> list[str]:
    """The modelled responses with a goal or a limit, unless they are all mere noise."""
    names = [name for name in fit.model.fitted if fit.model.responses[name].goal or fit.model.responses[name].limited]
    return [] if all(_only_noise(fit, name) for name in names) else names


def _enough(fit: Fit, names: list[str]) -> bool:
    """Runs, for their silence to mean something."""
    fewest = 4 + 3 * len(fit.model.space.where("set"))
    return all(fit.model.fitted[name].assessment.settings >= fewest for name in names)


def _only_noise(fit: Fit, name: str) -> bool:
    rough = fit.model.fitted[name].assessment
    return _enough(fit, [name]) and rough.q2 < _OPTIMISM * noise_q2(rough.settings)


def _without_noisy_goals(fit: Fit) -> tuple[Fit, tuple[str, ...]]:
    """A goal that cannot be told from noise does not steer while another can. Its limits stay."""
    responses = fit.model.responses
    goals = [name for name, response in responses.items() if response.goal]
    noisy = tuple(name for name in goals if name in fit.model.fitted and _only_noise(fit, name))
    if len(noisy) == len(goals):
        return fit, ()
    limits = {name: Response(at_least=responses[name].at_least, at_most=responses[name].at_most) for name in noisy}
    return replace(fit, model=replace(fit.model, responses=responses | limits)), noisy


def _candidates(allowed: Allowed, pool: Matrix, leaders: Matrix) -> Matrix:
    """Some of the pool, and settings around the best runs."""
    space, rng = allowed.space, allowed.rng
    if len(pool) <= _SCORED + _NEARBY or not len(leaders):
        return pool[: _SCORED + _NEARBY]
    sizes = np.array([axis.size for axis in space.axes])
    around = space.positions(leaders[(len(leaders) * rng.random(_NEARBY) ** 2).astype(int)])
    moves = rng.normal(size=around.shape) * (sizes * rng.uniform(0.02, 0.3, (_NEARBY, 1))).clip(0.5)
    return np.vstack([pool[:_SCORED], space.at(np.rint(around + moves).clip(0, sizes - 1))])


def _best(prospects: AcquisitionFunction, allowed: Allowed, shortlist: Matrix) -> tuple[Vector, Matrix]:
    """The best setting, and the list with what the search for it has added."""
    space, scores = allowed.space, prospects.score(shortlist)
    order = np.argsort(-scores, kind="stable")

    def objective(positions: Matrix) -> tuple[Matrix, Vector]:
        settings, losses = space.at(positions), np.zeros(len(positions))
        if (open_ := allowed(settings)).any():
            losses[open_] = -prospects.score(settings[open_])
        return losses[:, None], 1.0 * ~open_

    found = shortlist[order[:1]]
    if space.grid_size > _SCORED + _NEARBY:
        sizes, starts = [axis.size for axis in space.axes], space.positions(shortlist[order[:_CLIMBS]])
        climbed = space.at(np.array([climb(objective, sizes, start, allowed.rng, rough=True) for start in starts]))
        found = np.vstack([found, climbed[allowed(climbed)]])
    return found[prospects.score(found).argmax()], np.vstack([found, shortlist])
