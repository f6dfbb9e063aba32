"""The default model: Gaussian processes, joined by response surfaces on clean data and by boosted trees on much."""

import math
from dataclasses import dataclass, replace

import numpy as np

from setpoint._numerics.arrays import Indices, Mask, Matrix, Vector
from setpoint._numerics.trees.boosting import boost
from setpoint._numerics.trees.forest import Forest
from setpoint._numerics.validation.calibration import LEVEL
from setpoint.models.ensemble import Ensemble
from setpoint.models.forecast import Forecast, Shape
from setpoint.models.members import Problem
from setpoint.models.surface_fitting import fit_surfaces
from setpoint.models.surfaces import Surfaces

_CHUNK = 2048
_REACH = 0.02, 0.4  # of the observed range: least and most that a prediction can go beyond it
_WIDEST = 3.0  # standard deviation, in observed ranges
_FARTHEST = 10.0  # that an interval reaches, in observed ranges
_SMALL_SAMPLE = 4.0  # variance grows by this ÷ n, for the hyperparameters being uncertain
_FEWEST_FOR_TREES = 200  # points; below this they did not pay
_HELD_SHARE, _MOST_HELD = 0.15, 2000
_SHARE_SD = 0.1  # of the prior on the trees' share, around a half
_TEMPERING = 0.7  # the surfaces' odds follow their evidence to this power, since neither model is the true one
_SURFACE_ODDS = 1.5  # log odds added for them: the processes' evidence is taken at its peak, which flatters it
_CLEAN = 0.2  # of the standard deviation: surfaces that leave more unexplained are too crude for the response
_NEGLIGIBLE = 0.03  # a share this near 0 or 1 is not worth computing both models for
_UNSEEN_CURVATURE = 0.5  # of the response's variance: what curves between two levels may add in all
_REAL_ROUGHNESS = 0.45  # of the error between settings; the rest is noise that no repeat has revealed


@dataclass(frozen=True)
class Blend:
    ensemble: Ensemble
    low: float  # of the runs
    high: float
    reach: Vector  # how far below and above them a prediction can go: little on the side where the runs crowd
    shape: Shape
    inflation: float
    outliers: Indices  # the runs that were set aside
    forest: Forest | None = None
    forest_share: float = 0.0
    surfaces: Surfaces | None = None
    surface_share: float = 0.0
    unseen_curvature: float = 0.0  # the variance added halfway between the only two values of a factor

    @classmethod
    def of(cls, problem: Problem, ensemble: Ensemble, outliers: Indices) -> "Blend":
        low, high = float(problem.runs.y.min()), float(problem.runs.y.max())
        bend = float(ensemble.weights @ ensemble.bends[:, 0]) or Shape.bend
        shape = Shape(ensemble.centre, bend, low / 10 if low >= 0 else None, high / 10 if high < 0 else None)
        shape = replace(shape, farthest=_FARTHEST * (high - low) or None)
        reach = (np.abs(np.array([low, high]) - np.median(problem.y)) / (high - low or 1)).clip(*_REACH) * (high - low)
        if ceiling := problem.runs.ceiling:
            shape, reach[1] = replace(shape, ceiling=ceiling), min(reach[1], max(100 - high, 0))
        inflation = 1 + _SMALL_SAMPLE / len(problem.y)
        has_two_values = problem.coding.has_two_values
        curvature = _UNSEEN_CURVATURE * float(problem.y.var()) / len(has_two_values) if has_two_values.any() else 0.0
        return cls(ensemble, low, high, reach, shape, inflation, outliers, unseen_curvature=curvature)

    def forecast(self, x: Matrix) -> Forecast:
        mean, variance = np.empty((2, len(x)))
        for start in range(0, len(x), _CHUNK):
            rows = slice(start, start + _CHUNK)
            mean[rows], variance[rows] = self._predict(x[rows])
        return Forecast(mean, variance, self.shape)

    def _predict(self, x: Matrix) -> tuple[Vector, Vector]:
        """Return the mean and variance of the mixture of the flexible models and the surfaces."""
        if self.surfaces is None:
            return self._predict_flexibly(x)
        polynomial, polynomial_variance = self.surfaces.predict(x)
        polynomial, share = self.shape.clip(polynomial), self.surface_share
        if share == 1:
            return polynomial, polynomial_variance
        flexible, flexible_variance = self._predict_flexibly(x)
        disagreement = share * (1 - share) * (polynomial - flexible) ** 2
        variance = share * polynomial_variance + (1 - share) * flexible_variance + disagreement
        return flexible + share * (polynomial - flexible), variance

    def _predict_flexibly(self, x: Matrix) -> tuple[Vector, Vector]:
        mean, variance = self.ensemble.predict(x)
        if self.forest:
            mean = self._mixed(mean, self.forest.predict(self.ensemble.coding.unscaled(x)))
        if self.unseen_curvature:
            variance = variance + self.unseen_curvature * self.ensemble.coding.between_two_values(x)
        forecast = self._forecast(mean, variance)
        return forecast.mean, forecast.variance

    def noise_share(self, x: Matrix) -> Vector:
        """Of the forecast's variance, what repeats of a run average out."""
        share = (self.ensemble.noise(x) / (self.ensemble.predict(x)[1] * max(self.inflation, 1)).clip(1e-300)).clip(
            0, 1
        )
        if self.surfaces is None:
            return share
        noise = self.surface_share * self.surfaces.noise
        noise += (1 - self.surface_share) * share * self._predict_flexibly(x)[1]
        return (noise / self.forecast(x).variance.clip(1e-300)).clip(0, 1)

    @property
    def real_share(self) -> float:
        """Of a run's departure from the smooth prediction, the share that another run there is expected to show too.

        The surfaces take it all for noise. To the processes the error between settings is partly real roughness.
        """
        ensemble = self.ensemble
        between = np.exp(ensemble.processes.theta[:, -2:-1]) / ensemble.run_noise
        return (1 - self.surface_share) * _REAL_ROUGHNESS * float(ensemble.weights @ between[:, 0].clip(0, 1))

    def with_surfaces(self, problem: Problem) -> "Blend":
        """Add the response surfaces, with the share that their evidence earns."""
        fitted = fit_surfaces(problem)
        if fitted is None:
            return self
        surfaces, log_evidence = fitted
        log_odds = _SURFACE_ODDS + _TEMPERING * (log_evidence - self.ensemble.log_evidence)
        share = (1 + math.tanh(log_odds / 2)) / 2
        scatter = math.sqrt(surfaces.noise * np.mean(1 / problem.counts) / problem.y.var())
        share /= 1 + (scatter / _CLEAN) ** 4
        share = float(np.clip((share - _NEGLIGIBLE) / (1 - 2 * _NEGLIGIBLE), 0, 1))
        if not share > 0:
            return self
        shape = replace(self.shape, bend=self.shape.bend * (1 - share) or Shape.bend)  # their noise is symmetric
        return replace(self, surfaces=surfaces, surface_share=share, shape=shape)

    def plausible(self, values: Matrix) -> Matrix:
        """Without the far tails of a bent scale."""
        room = _WIDEST * (self.high - self.low)
        return self.shape.clip(values.clip(self.low - room, self.high + room))

    def _bounded(self, mean: Vector) -> Vector:
        inside = mean.clip(self.low, self.high)
        reach = np.where(mean > inside, self.reach[1], self.reach[0])
        return self.shape.clip(inside + reach * np.tanh((mean - inside) / np.where(reach > 0, reach, 1)))

    def _mixed(self, smooth: Vector, trees: Vector) -> Vector:
        smooth = self._bounded(smooth)
        return smooth + self.forest_share * (self.shape.clip(trees) - smooth)

    def _forecast(self, mean: Vector, variance: Vector) -> Forecast:
        widest = (_WIDEST * (self.high - self.low)) ** 2
        return Forecast(self._bounded(mean), np.minimum(variance * self.inflation, widest), self.shape)

    def with_trees(self, problem: Problem, rng: np.random.Generator) -> "Blend":
        """Held-out points set the trees' share, and then the width of the intervals."""
        if len(problem.y) < _FEWEST_FOR_TREES or self.low == self.high:
            return self
        held = _hold_out(problem, rng)
        weights = problem.counts**0.5
        forest, trees = boost(self.ensemble.coding.unscaled(problem.x), problem.y, weights / weights.mean(), held, rng)
        smooth, variance = self.ensemble.given_only(~held[problem.basis]).predict(problem.x[held])
        share = _share(trees - self._bounded(smooth), problem.y[held] - self._bounded(smooth))
        blend = replace(self, forest=forest, forest_share=share)
        rows = np.flatnonzero(held[problem.points])
        at = (held.cumsum() - 1)[problem.points[rows]]
        misses = blend._forecast(blend._mixed(smooth, trees)[at], variance[at]).misses(problem.runs.y[rows], LEVEL)
        return replace(
            blend, inflation=self.inflation * float(np.quantile(misses, LEVEL, method="weibull").clip(0.1, 10)) ** 2
        )


def _share(gap: Vector, error: Vector) -> float:
    """The least-squares share, drawn toward a half by as much as it is uncertain."""
    energy = gap @ gap + 1e-300
    fitted = gap @ error / energy
    uncertainty = np.sum((gap * (error - fitted * gap) / energy) ** 2)
    return float(np.clip(fitted + (0.5 - fitted) * uncertainty / (uncertainty + _SHARE_SD**2), 0, 1))


def _hold_out(problem: Problem, rng: np.random.Generator) -> Mask:
    """Whole groups, unless the first is too large to spare."""
    size, groups = len(problem.y), problem.runs.groups
    wanted = min(_HELD_SHARE * size, _MOST_HELD)
    if groups is not None:
        ranks = rng.permutation(groups.max() + 1)[groups[problem.first]]
        held = ranks <= np.sort(ranks)[int(wanted)]
        if held.mean() <= 0.6:
            return held
    return rng.permutation(size) < wanted
