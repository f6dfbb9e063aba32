"""Choosing a batch of next runs on the machine's steps: by what they promise or, without a model, to fill the space."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from setpoint._numerics.arrays import Mask, Matrix, Vector
from setpoint._numerics.validation.folds import number_distinct_rows
from setpoint._support.jobs.bars import progress
from setpoint.design.space_filling import spread
from setpoint.fitting.fit import Fit
from setpoint.search.climbing import climb
from setpoint.suggestion.acquisition import AcquisitionFunction, Outlook
from setpoint.suggestion.allowed import AllowedSettings
from setpoint.suggestion.evidence import steering_responses

# The most runs in a batch.
MOST_RUNS = 200

# The shortlist has this many settings from the whole space, and `_NEARBY` more from around the best runs.
_FROM_POOL = 1024
_NEARBY = 512
# A grid no larger than the shortlist is scored whole.
_SHORTLIST = _FROM_POOL + _NEARBY
# For each run, a local search starts from this many of the best settings of the shortlist.
_CLIMBS = 2
# At most this many pending runs count as planned.
_MOST_PENDING = 200
# A space-filling batch keeps its distance from at most this many existing runs.
_MOST_EXISTING = 2000
# A batch's gain is that of its first runs, up to this many.
_RUNS_JUDGED = 4
# A nearby setting is scattered with a standard deviation between these shares of each axis.
_NEARBY_REACH = (0.02, 0.3)
# That standard deviation is at least this many positions, so that a factor with few values moves too.
_LEAST_REACH = 0.5


@dataclass(frozen=True)
class Batch:
    """The outcome of a search for promising runs.

    Attributes:
        settings: A row for each run, in the order in which they were chosen.
        outlooks: What each promises, given those before it.
        gain: The expected gain of the first few runs, as a share of the lead that the best runs already have.
        considered: A sample of the settings that were weighed, with the best runs and the chosen ones.
    """

    settings: Matrix
    outlooks: tuple[Outlook, ...]
    gain: float
    considered: Matrix


def fill_space(allowed: AllowedSettings, count: int) -> Matrix:
    """Return up to `count` allowed settings that lie far from each other and from the runs so far."""
    space = allowed.space
    rng = allowed.rng
    candidates = allowed.sample(count)
    existing = rng.permutation(allowed.taken)[:_MOST_EXISTING]
    if allowed.hard_to_change and len(candidates):
        # The hard factors are chosen first, among the values at which the whole batch has room.
        combination_ids = number_distinct_rows(candidates[:, allowed.hard_to_change])
        room = np.bincount(combination_ids)[combination_ids]
        roomy = candidates[room >= min(count, room.max())]
        (first,) = spread(space, allowed.hard_to_change, roomy, existing, 1, rng)
        allowed.hold(first)
        candidates = allowed.sample(count)
    if not len(candidates):
        return candidates
    return spread(space, space.where("set"), candidates, existing, min(count, len(candidates)), rng)


def choose_batch(
    fit: Fit, allowed: AllowedSettings, pending: Matrix, count: int, went_wrong: Callable[[Matrix], Mask]
) -> Batch | None:
    """Choose a batch in which each run is the best addition to those before it.

    Args:
        fit: The models from `fit_quickly`.
        allowed: The settings that a run may have. The chosen ones are taken from it.
        pending: The runs that wait for a result.
        count: How many runs to choose.
        went_wrong: A function that marks the runs which cannot count as the best so far.

    Returns:
        The batch, which is smaller than `count` if the allowed settings run out. None if not even one is left.
    """
    pool = allowed.sample(count)
    if not len(pool):
        return None
    planned = fit.data.space.as_given(pending[:_MOST_PENDING])
    planned = planned[fit.data.space.within_rules(planned)]
    acquisition = AcquisitionFunction(fit, pool, planned, count, allowed.rng, went_wrong)
    shortlist = _shortlist(allowed, pool, acquisition.incumbents)

    chosen: list[Vector] = []
    outlooks = []
    with progress("Choosing runs", count) as advance:
        while len(chosen) < count:
            if not allowed.allows(shortlist).any():
                shortlist = allowed.sample(count - len(chosen))
            shortlist = shortlist[allowed.allows(shortlist)]
            if not len(shortlist):
                break
            peaks = _peaks(acquisition, allowed, shortlist)
            setting = peaks[acquisition.score(peaks).argmax()]
            shortlist = np.vstack([peaks, shortlist])

            chosen.append(setting)
            outlooks.append(acquisition.outlook(setting))
            allowed.take(setting)
            if allowed.hard_to_change:  # the first run fixes those factors for the whole batch
                allowed.hold(setting)
                shortlist = _shortlist(allowed, allowed.sample(count - 1), acquisition.incumbents)
            if len(chosen) < count:
                acquisition.add(setting)
            advance()
    return Batch(
        settings=np.array(chosen),
        outlooks=tuple(outlooks),
        gain=sum(outlook.gain for outlook in outlooks[:_RUNS_JUDGED]) / acquisition.lead,
        considered=np.vstack([pool[:_SHORTLIST], acquisition.incumbents, *chosen]),
    )


def choose_among(fit: Fit, candidates: Matrix, rng: np.random.Generator) -> int:
    """Return the row that would be suggested first, if only these settings could be made."""
    space = fit.data.space
    if not steering_responses(fit):
        (chosen,) = spread(space, space.where("set"), candidates, fit.data.x, 1, rng)
        return int((candidates == chosen).all(axis=1).argmax())
    acquisition = AcquisitionFunction(fit, rng.permutation(candidates), planned=candidates[:0], room=1, rng=rng)
    return int(acquisition.score(candidates).argmax())


def _shortlist(allowed: AllowedSettings, pool: Matrix, incumbents: Matrix) -> Matrix:
    """Return some of the pool, and settings scattered around the best runs."""
    if len(pool) <= _SHORTLIST or not len(incumbents):
        return pool[:_SHORTLIST]
    space = allowed.space
    rng = allowed.rng
    sizes = np.array([axis.size for axis in space.axes])
    ranks = (len(incumbents) * rng.random(_NEARBY) ** 2).astype(int)  # the better runs are drawn more often
    centres = space.positions(incumbents[ranks])
    directions = rng.normal(size=centres.shape)
    reaches = (sizes * rng.uniform(*_NEARBY_REACH, (_NEARBY, 1))).clip(_LEAST_REACH)
    nearby = np.rint(centres + directions * reaches).clip(0, sizes - 1)
    return np.vstack([pool[:_FROM_POOL], space.at(nearby)])


def _peaks(acquisition: AcquisitionFunction, allowed: AllowedSettings, shortlist: Matrix) -> Matrix:
    """Return the best of the shortlist and, unless that lists the whole grid, where climbs from its leaders end."""
    space = allowed.space
    ranked = shortlist[np.argsort(-acquisition.score(shortlist), kind="stable")]
    if space.grid_size <= _SHORTLIST:
        return ranked[:1]

    def losses_and_shortfalls(positions: Matrix) -> tuple[Matrix, Vector]:
        settings = space.at(positions)
        is_allowed = allowed.allows(settings)
        losses = np.zeros(len(positions))
        if is_allowed.any():
            losses[is_allowed] = -acquisition.score(settings[is_allowed])
        return losses[:, None], (~is_allowed).astype(float)

    sizes = [axis.size for axis in space.axes]
    starts = space.positions(ranked[:_CLIMBS])
    ends = [climb(losses_and_shortfalls, sizes, start, allowed.rng, rough=True) for start in starts]
    climbed = space.at(np.array(ends))
    return np.vstack([ranked[:1], climbed[allowed.allows(climbed)]])
