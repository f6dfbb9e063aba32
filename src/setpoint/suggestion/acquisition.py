"""What one more run at a setting is expected to gain over those made and planned, given all that is uncertain."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from setpoint._numerics.arrays import Floats, Mask, Matrix, Vector
from setpoint.fitting.fit import Fit
from setpoint.objectives.goals import goals_of
from setpoint.suggestion.hypervolume import Scalarisation
from setpoint.suggestion.posterior import PosteriorSampler

MOST_FOR_VOLUME = 4  # goals

_DRAWS, _DRAWS_FOR_VOLUME, _DIRECTIONS = 256, 128, 8
_MOST_RUNS, _MOST_INCUMBENTS, _TYPICAL = 1000, 40, 256
_CELLS = 200_000  # settings × draws × directions worked on at once
_NOTHING = -1.0  # the worth of having no run within the limits


@dataclass(frozen=True)
class Outlook:
    gain: float  # expected, in the unit of `Prospects.lead`
    chance: float  # of any gain
    predicted_gain: bool  # it would gain if every response were just as predicted
    favours: str | None  # of several goals, the one that it serves best


class AcquisitionFunction:
    """Runs that are `planned` count as made, with results still unknown, so a batch does not repeat itself."""

    def __init__(
        self,
        fit: Fit,
        sample: Matrix,
        planned: Matrix,
        room: int,
        rng: np.random.Generator,
        went_wrong: Callable[[Matrix], Mask] | None = None,
    ) -> None:
        """`sample` holds some feasible settings, and `room` is how many runs may be added.

        A run that `went_wrong` is no result to beat, however well the models think of its setting.
        """
        runs, goals, self.rng = _as_today(fit), sum(bool(r.goal) for r in fit.model.responses.values()), rng
        if went_wrong:
            runs = runs[~went_wrong(runs)]
        size, anchors = _DRAWS_FOR_VOLUME if 1 < goals <= MOST_FOR_VOLUME else _DRAWS, min(len(runs), _MOST_INCUMBENTS)
        self.draws = PosteriorSampler(fit, size, anchors + len(planned) + room, sample[:_TYPICAL], rng)
        self.typical = self.draws(np.vstack([runs[:_TYPICAL], sample[:_TYPICAL]]))[0].mean(axis=2)
        if goals <= MOST_FOR_VOLUME:
            self.scalarise = Scalarisation.hypervolume(self.typical.max(axis=1).clip(0.05), size, _DIRECTIONS, rng)
        else:
            self.scalarise = Scalarisation.chebyshev(self._weights, size)
        self.incumbents = self._leaders(runs)
        self._settle(np.vstack([self.incumbents, planned]))
        middling = np.median(self.scalarise(self.draws(sample[:_TYPICAL])[0]), axis=0)
        self.lead = self.scalarise.constant * float(np.maximum(self.best - middling, 0).mean())
        """What the runs so far have gained over a middling setting: the yardstick for further gains."""
        self.unit = self.scalarise.constant

    def add(self, setting: Vector) -> None:
        """Of many goals, the next run weighs them afresh, at random around the study's weights."""
        if len(self.draws.goals) > MOST_FOR_VOLUME:
            weights = self.rng.dirichlet(4 * len(self._weights) * self._weights) + 1e-6
            self.scalarise = Scalarisation.chebyshev(weights, self.draws.size)
        self._settle(np.vstack([self.made, setting]))

    def score(self, settings: Matrix) -> Vector:
        """The expected gain. Where that is nothing, nearness to a gain and to the limits breaks the tie."""
        size, scores = _CELLS // (self.best.size * len(self.draws.conditions)) + 1, []
        for start in range(0, len(settings), size):
            utilities, inside = self.draws(settings[start : start + size])
            gains, nearness = self.scalarise.improvement(utilities, self.best)
            tie = np.arctan(nearness) + np.log(inside.mean(axis=1) + 1e-300)
            scores.append((gains * inside).mean(axis=1) + 1e-14 * tie)
        return np.concatenate(scores)

    def outlook(self, setting: Vector) -> Outlook:
        utilities, inside = self.draws(np.vstack([self.made, setting]))
        gains = self.scalarise.improvement(utilities[:, -1:], self.best)[0][0]
        means = utilities.mean(axis=2, keepdims=True)
        worths = self.scalarise(np.broadcast_to(means, utilities.shape))
        rivals = worths[:-1][inside[:-1].mean(axis=1) >= 0.5].max(axis=0, initial=_NOTHING)
        standing = (self.typical < means[:, -1]).mean(axis=1) + 1e-3 * means[:, -1, 0]
        return Outlook(
            gain=float((gains * inside[-1]).mean()),
            chance=float(((gains > 0) * inside[-1]).mean()),
            predicted_gain=bool((worths[-1] > rivals).any() and inside[-1].mean() >= 0.5),
            favours=self.draws.goals[standing.argmax()].response if len(self.draws.goals) > 1 else None,
        )

    @property
    def _weights(self) -> Vector:
        return np.array([goal.weight for goal in self.draws.goals])

    def _worths(self, settings: Matrix) -> Floats:
        """A run counts in the draws where it is likely to meet the limits."""
        utilities, inside = self.draws(settings)
        return np.where(inside[:, None] >= 0.5, self.scalarise(utilities), _NOTHING)

    def _leaders(self, runs: Matrix) -> Matrix:
        """The runs that are most often the best in some direction, in that order."""
        if not len(runs):
            return runs
        worths = np.concatenate([self._worths(part) for part in np.array_split(runs, len(runs) // _TYPICAL + 1)])
        wins = np.bincount(worths.argmax(axis=0).ravel(), minlength=len(runs))
        return runs[np.lexsort((-np.quantile(worths.max(axis=1), 0.9, axis=1), -wins))[:_MOST_INCUMBENTS]]

    def _settle(self, made: Matrix) -> None:
        """The best so far in each direction and draw."""
        self.made, self.best = made, np.full(self.scalarise.gains.shape[1:], _NOTHING, dtype=np.float32)
        if len(made):
            self.draws.anchor(made)
            self.best = self._worths(made).max(axis=0).astype(np.float32)


def _as_today(fit: Fit) -> Matrix:
    """The distinct dial settings of the runs that today's rules allow, with the given factors as they are now."""
    space, runs = fit.model.space, fit.model.space.as_given(fit.data.x)
    runs[:, space.where("noise")] = 0
    runs = np.unique(runs[space.within_rules(runs) & ~np.isnan(runs).any(axis=1)], axis=0)
    if len(runs) <= _MOST_RUNS:
        return runs
    goals = goals_of(fit, [name for name, response in fit.model.responses.items() if response.goal])
    forecasts = fit.model.forecasts(runs, only=[goal.response for goal in goals])
    progress = sum((g.weight * g.progress(forecasts[g.response].mean) for g in goals), np.zeros(len(runs)))
    return runs[np.argsort(-progress, kind="stable")[:_MOST_RUNS]]
