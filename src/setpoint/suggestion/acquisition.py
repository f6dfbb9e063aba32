"""What one more run at a setting is expected to gain over those made and planned, given all that is uncertain.

    score(x) = mean over draws of [ chance that x is in spec × mean over directions of max(worth(x) − best, 0) ]

`best` (directions, draws) is the largest worth among the runs that are likely to be in spec in that draw. The draws
come from `posterior.py`. A run's worth is its goals' utilities as one number along a direction: see `hypervolume.py`.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from setpoint._numerics.arrays import Floats, Mask, Matrix, Vector
from setpoint.fitting.fit import Fit
from setpoint.objectives.goals import goals_of
from setpoint.suggestion.hypervolume import Scalarisation
from setpoint.suggestion.posterior import PosteriorSampler

# Up to this many goals are judged by hypervolume, and more by a Chebyshev scalarisation.
_MOST_GOALS_FOR_VOLUME = 4
# The number of draws from the posterior.
_DRAWS = 256
# A hypervolume takes fewer draws, since each has `_DIRECTIONS` directions.
_DRAWS_FOR_VOLUME = 128
_DIRECTIONS = 8
# The best run so far is looked for among at most this many.
_MOST_RUNS = 1000
# At most this many runs are kept as possibly the best.
_MOST_INCUMBENTS = 40
# This many runs, and as many feasible settings, show which utilities are usual.
_TYPICAL = 256
# About this many values (settings × conditions × draws × directions) are scored at once.
_CELLS_AT_ONCE = 200_000
# The best worth, where no run is within the limits.
_NO_RUN_IN_SPEC = -1.0
# A run counts as in spec if it has at least this chance of meeting the limits.
_LIKELY = 0.5
# A goal's reach is its highest utility among the usual settings, but at least this.
_LEAST_REACH = 0.05
# The Dirichlet concentration, for each goal, of random weights around the study's own. More keeps them closer.
_CONCENTRATION = 4
# This is added to each random weight, since the scalarisation divides by it.
_LEAST_WEIGHT = 1e-6
# The least lead, as a worth. Gains are divided by the lead, so it must not be zero.
_LEAST_LEAD = 1e-3
# Runs that are the best equally often are ranked by this quantile of their worth.
_HOPEFUL_QUANTILE = 0.9
# The weights of terms that only break ties: between the scores of settings, and between favoured goals.
_SCORE_TIE_BREAK = 1e-14
_GOAL_TIE_BREAK = 1e-3


@dataclass(frozen=True)
class Outlook:
    """What one run promises.

    Attributes:
        gain: The expected gain, in the unit of `AcquisitionFunction.lead`.
        chance: The chance of any gain.
        predicted_gain: Whether it would gain if every response were just as predicted.
        favours: Of several goals, the one that it serves best.
    """

    gain: float
    chance: float
    predicted_gain: bool
    favours: str | None


class AcquisitionFunction:
    """The expected gain of a further run, for a batch that grows one run at a time.

    Args:
        fit: The models from `fit_quickly`.
        sample: Some feasible settings.
        planned: Runs that count as made, with results still unknown, so that a batch does not repeat them.
        room: How many runs may be added.
        rng: The source of the draws.
        went_wrong: A function that marks the runs which cannot count as the best, however good their predictions.

    Attributes:
        incumbents: The runs that are most often the best, in that order.
        lead: What the runs so far have gained over a middling setting, which is the yardstick for further gains.
    """

    def __init__(
        self,
        fit: Fit,
        sample: Matrix,
        planned: Matrix,
        room: int,
        rng: np.random.Generator,
        went_wrong: Callable[[Matrix], Mask] | None = None,
    ) -> None:
        self._rng = rng
        runs = _runs_as_today(fit)
        if went_wrong:
            runs = runs[~went_wrong(runs)]
        sample = sample[:_TYPICAL]
        goal_count = sum(1 for response in fit.model.responses.values() if response.goal)
        draw_count = _DRAWS_FOR_VOLUME if 1 < goal_count <= _MOST_GOALS_FOR_VOLUME else _DRAWS
        most_anchors = min(len(runs), _MOST_INCUMBENTS) + len(planned) + room
        self._sampler = PosteriorSampler(fit, draw_count, most_anchors, sample, rng)

        self._typical_utilities = self._sampler(np.vstack([runs[:_TYPICAL], sample])).utilities.mean(axis=2)
        if goal_count <= _MOST_GOALS_FOR_VOLUME:
            reach = self._typical_utilities.max(axis=1).clip(_LEAST_REACH)
            self._scalarise = Scalarisation.hypervolume(reach, draw_count, _DIRECTIONS, rng)
        else:
            self._scalarise = Scalarisation.chebyshev(self._weights, draw_count)

        self.incumbents = self._leading(runs)
        self._count_as_made(np.vstack([self.incumbents, planned]))
        middling = np.median(self._scalarise(self._sampler(sample).utilities), axis=0)
        lead = self._scalarise.constant * float(np.maximum(self._best - middling, 0).mean())
        self.lead = max(lead, _LEAST_LEAD * self._scalarise.constant)

    def add(self, setting: Vector) -> None:
        """Count a run as made. Of many goals, the next run weighs them afresh, at random around the study's weights."""
        if len(self._sampler.goals) > _MOST_GOALS_FOR_VOLUME:
            weights = self._rng.dirichlet(_CONCENTRATION * len(self._weights) * self._weights) + _LEAST_WEIGHT
            self._scalarise = Scalarisation.chebyshev(weights, self._sampler.draw_count)
        self._count_as_made(np.vstack([self._made, setting]))

    def score(self, settings: Matrix) -> Vector:
        """Return the expected gain. Where that is nothing, nearness to a gain and to the limits breaks the tie."""
        chunk = _CELLS_AT_ONCE // (self._best.size * len(self._sampler.conditions)) + 1
        scores = []
        for start in range(0, len(settings), chunk):
            utilities, in_spec = self._sampler(settings[start : start + chunk])
            gains, nearness = self._scalarise.improvement(utilities, self._best)
            tie_break = np.arctan(nearness) + np.log(in_spec.mean(axis=1) + 1e-300)
            scores.append((gains * in_spec).mean(axis=1) + _SCORE_TIE_BREAK * tie_break)
        return np.concatenate(scores)

    def outlook(self, setting: Vector) -> Outlook:
        """Return what a run at this setting promises, beside the runs that count as made."""
        # Along the axis of the settings, [-1] is the new run and [:-1] are the runs that count as made.
        utilities, in_spec = self._sampler(np.vstack([self._made, setting]))
        gains = self._scalarise.improvement(utilities[:, -1:], self._best).gains[0]

        means = utilities.mean(axis=2, keepdims=True)
        predicted_worths = self._scalarise(np.broadcast_to(means, utilities.shape))
        is_rival = in_spec[:-1].mean(axis=1) >= _LIKELY
        best_rival = predicted_worths[:-1][is_rival].max(axis=0, initial=_NO_RUN_IN_SPEC)
        beats_rivals = (predicted_worths[-1] > best_rival).any()
        return Outlook(
            gain=float((gains * in_spec[-1]).mean()),
            chance=float(((gains > 0) * in_spec[-1]).mean()),
            predicted_gain=bool(beats_rivals and in_spec[-1].mean() >= _LIKELY),
            favours=self._favoured_goal(means[:, -1, 0]),
        )

    def _favoured_goal(self, utilities: Vector) -> str | None:
        """Return the goal in which these mean utilities beat the largest share of typical settings."""
        goals = self._sampler.goals
        if len(goals) <= 1:
            return None
        share_beaten = (self._typical_utilities < utilities[:, None]).mean(axis=1)
        return goals[(share_beaten + _GOAL_TIE_BREAK * utilities).argmax()].response

    @property
    def _weights(self) -> Vector:
        return np.array([goal.weight for goal in self._sampler.goals])

    def _worths(self, settings: Matrix) -> Floats:
        """Return the worth of runs, each of which counts only in the draws where it is likely to meet the limits."""
        utilities, in_spec = self._sampler(settings)
        return np.where(in_spec[:, None] >= _LIKELY, self._scalarise(utilities), _NO_RUN_IN_SPEC)

    def _leading(self, runs: Matrix) -> Matrix:
        """Return the runs that are most often the best in some direction, in that order."""
        if not len(runs):
            return runs
        chunks = np.array_split(runs, len(runs) // _TYPICAL + 1)
        worths = np.concatenate([self._worths(chunk) for chunk in chunks])
        wins = np.bincount(worths.argmax(axis=0).ravel(), minlength=len(runs))
        hopeful_worth = np.quantile(worths.max(axis=1), _HOPEFUL_QUANTILE, axis=1)
        return runs[np.lexsort((-hopeful_worth, -wins))[:_MOST_INCUMBENTS]]

    def _count_as_made(self, runs: Matrix) -> None:
        """Take these as the runs made, and find their best worth in each direction and draw."""
        self._made = runs
        self._best = np.full(self._scalarise.scales.shape[1:], _NO_RUN_IN_SPEC, dtype=np.float32)
        if len(runs):
            self._sampler.anchor(runs)
            self._best = self._worths(runs).max(axis=0).astype(np.float32)


def _runs_as_today(fit: Fit) -> Matrix:
    """Return the distinct settings of the runs that today's rules allow, with the given factors as they are now.

    Of very many, only those that are predicted to serve the goals best are returned.
    """
    model = fit.model
    runs = model.space.as_given(fit.data.x)
    runs[:, model.space.where("noise")] = 0  # they are averaged over, so they must not tell runs apart
    is_usable = model.space.within_rules(runs) & ~np.isnan(runs).any(axis=1)
    runs = np.unique(runs[is_usable], axis=0)
    if len(runs) <= _MOST_RUNS:
        return runs

    goals = goals_of(fit, [name for name, response in model.responses.items() if response.goal])
    forecasts = model.forecasts(runs, only=[goal.response for goal in goals])
    progress = np.zeros(len(runs))
    for goal in goals:
        progress += goal.weight * goal.progress(forecasts[goal.response].mean)
    return runs[np.argsort(-progress, kind="stable")[:_MOST_RUNS]]
