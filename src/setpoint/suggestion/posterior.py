"""Draws of how well settings may truly serve the study's goals and limits."""

import numpy as np

from setpoint._numerics.arrays import Floats, Matrix
from setpoint.fitting.fit import Fit
from setpoint.fitting.pipelines.fitted import Assembled
from setpoint.fitting.quick import blend_of
from setpoint.models.paths import Paths, even_normals
from setpoint.objectives.goals import Goal, goals_of, measured, overshoot

_MOST_ANCHORS = 400  # settings × conditions, beyond which fewer conditions are taken
_LOGISTIC_SD = np.pi / np.sqrt(3)


class PosteriorSampler:
    """They are joint with those at the anchors. With limits but no goal, the one utility is the least margin."""

    def __init__(self, fit: Fit, size: int, anchors: int, typical: Matrix, rng: np.random.Generator) -> None:
        """`anchors` is the most that there will be. The noise of a run is taken at the `typical` settings."""
        self.model, self.size, responses = fit.model, size, fit.model.responses
        self.goals = goals_of(fit, [name for name, response in responses.items() if response.goal])
        self.limits = [name for name, response in responses.items() if response.limited]
        self.names = list(dict.fromkeys([*(goal.response for goal in self.goals), *self.limits]))
        self.spans = {
            name: float(np.ptp(np.nan_to_num(y, nan=np.nanmedian([*y, 0])))) for name, y in measured(fit).items()
        }
        self.conditions = self._conditions(max(_MOST_ANCHORS // anchors, 1))
        drawn = [name for name in self.names if name in self.model.fitted]
        self.normals = {name: even_normals((anchors + 1) * len(self.conditions), size, rng) for name in drawn}
        self.shares = {name: (rng.permutation(size) + 0.5) / size for name in drawn}
        scatters = self.model.scatters(typical, only=[name for name in self.limits if name in drawn])
        self.noise = {name: float(np.sqrt(np.median(scatter.noise))) for name, scatter in scatters.items()}
        self.anchor(typical[:1])

    def anchor(self, settings: Matrix) -> None:
        inputs, self.paths = self.model.space.inputs(self._under_conditions(settings), materials=True), {}
        for name, normals in self.normals.items():
            blend = blend_of(self.model.fitted[name].predictor)
            assert blend
            self.paths[name] = Paths(blend, self._features(name, inputs), normals, self.shares[name])

    def __call__(self, settings: Matrix) -> tuple[Floats, Matrix]:
        """Each goal's progress (goals, settings, draws), and the chance that one run meets the limits in each draw."""
        rows, shape = self._under_conditions(settings), (len(settings), len(self.conditions), -1)
        inputs, computed = self.model.space.inputs(rows, materials=True), self.model.computed(rows)
        values = {name: computed[name].reshape(shape) for name in self.names if name in computed}
        values |= {name: paths(self._features(name, inputs)).reshape(shape) for name, paths in self.paths.items()}
        inside = np.ones((len(settings), 1, self.size))
        for name in self.limits:
            inside = inside * self._chance(name, values[name])
        if self.goals:
            utilities = [self._progress(goal, values[goal.response]) for goal in self.goals]
        else:
            margins = [self._margin(name, values[name]) / (self.spans[name] or 1) for name in self.limits]
            utilities = [np.min(np.broadcast_arrays(*margins), axis=0)]
        stacked = np.array([np.broadcast_to(u.mean(axis=1), (len(settings), self.size)) for u in utilities])
        return np.nan_to_num(stacked, nan=-1e3).clip(-1e3, 1e3), inside.mean(axis=1) * ~np.isnan(stacked).any(axis=0)

    def _margin(self, name: str, y: Floats) -> Floats:
        low, high = self.model.responses[name].at_least, self.model.responses[name].at_most
        return np.minimum(np.inf if low is None else y - low, np.inf if high is None else high - y)

    def _chance(self, name: str, y: Floats) -> Floats:
        if name not in self.noise:
            return 1.0 * (overshoot(self.model.responses[name], y.ravel()) == 0).reshape(y.shape)
        scale = max(self.noise[name] / _LOGISTIC_SD, 1e-3 * self.spans[name])
        return np.exp(-np.logaddexp(0, -self._margin(name, y) / scale))

    def _progress(self, goal: Goal, y: Floats) -> Floats:
        """Only a `best` that the study states is an end, beyond which nothing is gained."""
        return np.minimum(goal.progress(y), 1) if goal.has_ceiling else goal.progress(y)

    def _conditions(self, most: int) -> Matrix:
        """The noise factors' values to average over: all if they are few and count alike, or else an even sample."""
        conditions, weights = self.model.conditions, self.model.weights
        size = min(most, len(weights) * (1 if np.ptp(weights) < 1e-9 else 2))
        return conditions[np.searchsorted(weights.cumsum(), (np.arange(size) + 0.5) / size)]

    def _under_conditions(self, settings: Matrix) -> Matrix:
        return self.model.space.under(settings, self.model.space.where("noise"), self.conditions)

    def _features(self, name: str, inputs: Matrix) -> Matrix:
        predictor = self.model.fitted[name].predictor
        return predictor.preparation(inputs) if isinstance(predictor, Assembled) else inputs
