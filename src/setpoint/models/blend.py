"""The default model: Gaussian processes (GPs), with response surfaces if the noise is low, or trees if runs are many.

    flexible = GPs + forest_share · (trees − GPs), levelling off beyond the observed responses
    mean = flexible + surface_share · (surfaces − flexible)

The variance is that of the mixture of the flexible model and the surfaces. `screening.fit_blends` fits a blend.
A point is a distinct setting, and the observed range is that of the response over the runs.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from setpoint._numerics.arrays import TINY, Indices, Mask, Matrix, Vector
from setpoint._numerics.gp.process import Moments
from setpoint._numerics.trees.boosting import boost
from setpoint._numerics.trees.forest import Forest
from setpoint._numerics.validation.calibration import LEVEL
from setpoint.models.ensemble import Ensemble
from setpoint.models.forecast import LogisticForecast, Shape
from setpoint.models.members import Problem
from setpoint.models.surface_fitting import fit_surfaces
from setpoint.models.surfaces import Surfaces

_CHUNK = 2048
"""How many settings are predicted at once."""

_LEAST_REACH = 0.02
"""The least that a prediction can go beyond the observed range, as a share of that range."""

_MOST_REACH = 0.4
"""The most that a prediction can go beyond the observed range, as a share of that range."""

_WIDEST = 3.0
"""The largest standard deviation of a forecast, in observed ranges."""

_FARTHEST = 10.0
"""How far an interval may reach, in observed ranges."""

_SMALL_SAMPLE = 4.0
"""The variance is multiplied by 1 + `_SMALL_SAMPLE` / points, since the hyperparameters are uncertain."""

_UNSEEN_CURVATURE = 0.5
"""The most variance that is added for curvature that the runs cannot show, as a share of the response's variance.

A factor that was tested at only two values may curve between them. Each numeric factor has an equal part of this.
"""

_REAL_ROUGHNESS = 0.45
"""The share of the GPs' learned error that is real roughness. The rest is noise that no repeat has revealed."""

_TEMPERING = 0.7
"""The surfaces' odds follow their evidence to this power, since neither model is the true one."""

_SURFACE_ODDS = 1.5
"""Log odds added for the surfaces: the GPs' evidence is taken at its peak, which flatters it."""

_CLEAN = 0.2
"""Surfaces lose half their share where their noise is this share of the response's standard deviation."""

_NEGLIGIBLE = 0.03
"""A surface share this near 0 or 1 is rounded to it, so that only one model has to be computed."""

_FEWEST_FOR_TREES = 200
"""The fewest points for which trees are added. With fewer, they did not improve the predictions."""

_HELD_SHARE = 0.15
"""The share of the points that is held out to weigh the trees."""

_MOST_HELD = 2000
"""The most points that are held out."""

_MOST_HELD_IN_GROUPS = 0.6
"""The largest share of the points that may be held out for the sake of keeping groups whole."""

_FOREST_SHARE_SD = 0.1
"""The standard deviation of the prior on the trees' share, whose mean is a half."""

_CLEAN_STEEPNESS = 4
"""The power that sets how sharply the surfaces' share falls as their noise passes `_CLEAN`."""

_NEAREST_TO_ZERO = 10
"""A response that kept one sign is bounded by its run nearest to zero, divided by this."""

_WIDENING_LIMITS = (0.1, 10)
"""The least and the most by which the held-out runs may multiply the width of the intervals."""


@dataclass(frozen=True)
class Blend:
    """The default model of one response, fitted.

    Attributes:
        ensemble: The Gaussian processes.
        low: The lowest response among the runs.
        high: The highest response among the runs.
        reach: How far a prediction can go below `low`, and above `high`. It is small on a side where the runs crowd.
        shape: The scale on which errors are symmetric, and the possible values.
        inflation: A factor on the GPs' variance.
        outliers: The runs that were set aside.
        forest: The boosted trees, if there were runs enough.
        forest_share: The trees' share of the flexible model's mean.
        surfaces: The response surfaces, if they earned a share.
        surface_share: The surfaces' share of the blend.
        unseen_curvature: The variance added halfway between the only two values of a factor.
    """

    ensemble: Ensemble
    low: float
    high: float
    reach: Vector
    shape: Shape
    inflation: float
    outliers: Indices
    forest: Forest | None = None
    forest_share: float = 0.0
    surfaces: Surfaces | None = None
    surface_share: float = 0.0
    unseen_curvature: float = 0.0

    @classmethod
    def of(cls, problem: Problem, ensemble: Ensemble, outliers: Indices) -> "Blend":
        """Return the blend of the GPs alone. `with_surfaces` and `with_trees` add the other parts."""
        low = float(problem.runs.y.min())
        high = float(problem.runs.y.max())
        span = high - low
        # A bend of exactly 0 cannot be divided by, so the nearly plain default stands in for it.
        shape = Shape(
            centre=ensemble.centre,
            bend=float(ensemble.weights @ ensemble.bends[:, 0]) or Shape.bend,
            floor=low / _NEAREST_TO_ZERO if low >= 0 else None,
            ceiling=high / _NEAREST_TO_ZERO if high < 0 else None,
            farthest=_FARTHEST * span or None,
        )
        from_median = np.abs(np.array([low, high]) - np.median(problem.y)) / (span or 1)
        below, above = from_median.clip(_LEAST_REACH, _MOST_REACH) * span
        if problem.runs.ceiling:  # only a percentage has one
            shape = replace(shape, ceiling=problem.runs.ceiling)
            above = min(above, max(100 - high, 0))

        curvature = 0.0
        has_two_values = problem.coding.has_two_values
        if has_two_values.any():
            curvature = _UNSEEN_CURVATURE * float(problem.y.var()) / len(has_two_values)
        return cls(
            ensemble=ensemble,
            low=low,
            high=high,
            reach=np.array([below, above]),
            shape=shape,
            inflation=1 + _SMALL_SAMPLE / len(problem.y),
            outliers=outliers,
            unseen_curvature=curvature,
        )

    def with_surfaces(self, problem: Problem) -> "Blend":
        """Add the response surfaces, with the share that their evidence earns."""
        fitted = fit_surfaces(problem)
        if fitted is None:
            return self
        surfaces, log_evidence = fitted
        log_odds = _SURFACE_ODDS + _TEMPERING * (log_evidence - self.ensemble.log_evidence)
        share = (1 + math.tanh(log_odds / 2)) / 2  # the logistic function, which cannot overflow in this form
        unexplained = math.sqrt(surfaces.noise * np.mean(1 / problem.counts) / problem.y.var())
        share /= 1 + (unexplained / _CLEAN) ** _CLEAN_STEEPNESS
        share = float(np.clip((share - _NEGLIGIBLE) / (1 - 2 * _NEGLIGIBLE), 0, 1))
        if not share > 0:
            return self
        # The surfaces' noise is symmetric on the plain scale, so the scale is straightened by their share.
        shape = replace(self.shape, bend=self.shape.bend * (1 - share) or Shape.bend)
        return replace(self, surfaces=surfaces, surface_share=share, shape=shape)

    def with_trees(self, problem: Problem, rng: np.random.Generator) -> "Blend":
        """Add boosted trees. Held-out points set their share, and then the width of the intervals."""
        if len(problem.y) < _FEWEST_FOR_TREES or self.low == self.high:
            return self
        held = _hold_out(problem, rng)
        weights = problem.counts**0.5
        columns = self.ensemble.coding.unscaled(problem.x)
        forest, by_trees = boost(columns, problem.y, weights / weights.mean(), held, rng)
        by_gps = self.ensemble.given_only(~held[problem.basis]).predict(problem.x[held])
        smooth = self._levelled(by_gps.mean)
        blend = replace(self, forest=forest, forest_share=_forest_share(by_trees - smooth, problem.y[held] - smooth))

        # Intervals are for single runs, so each run at a held-out point is checked.
        held_runs = np.flatnonzero(held[problem.point_of_run])
        among_held = (held.cumsum() - 1)[problem.point_of_run[held_runs]]
        mean = blend._mixed_with_trees(by_gps.mean, by_trees)
        forecast = blend._flexible_forecast(mean[among_held], by_gps.variance[among_held])
        misses = forecast.misses(problem.runs.y[held_runs], LEVEL)
        widening = float(np.quantile(misses, LEVEL, method="weibull").clip(*_WIDENING_LIMITS))
        return replace(blend, inflation=self.inflation * widening**2)

    def forecast(self, x: Matrix) -> LogisticForecast:
        """Return the distribution of one new run at each setting."""
        mean = np.empty(len(x))
        variance = np.empty(len(x))
        for start in range(0, len(x), _CHUNK):
            rows = slice(start, start + _CHUNK)
            mean[rows], variance[rows] = self._predict(x[rows])
        return LogisticForecast(mean, variance, self.shape)

    def noise_share(self, x: Matrix) -> Vector:
        """Return the share of the forecast's variance that repeats of a run average out."""
        gp_variance = self.ensemble.predict(x).variance * max(self.inflation, 1)
        flexible_share = (self.ensemble.noise(x) / gp_variance.clip(TINY)).clip(0, 1)
        if self.surfaces is None:
            return flexible_share
        flexible_noise = (1 - self.surface_share) * flexible_share * self._predict_flexibly(x).variance
        noise = self.surface_share * self.surfaces.noise + flexible_noise
        return (noise / self.forecast(x).variance.clip(TINY)).clip(0, 1)

    @property
    def real_share(self) -> float:
        """The share of a run's residual that a repeat of the run is expected to show too.

        The surfaces take the whole residual for noise. For the GPs, part of the learned error is real roughness.
        """
        ensemble = self.ensemble
        between = ensemble.processes.hyperparameters.noise / ensemble.run_noise
        return (1 - self.surface_share) * _REAL_ROUGHNESS * float(ensemble.weights @ between[:, 0].clip(0, 1))

    def plausible(self, values: Matrix) -> Matrix:
        """Clip drawn values to what is possible and near the observed range, since a warped scale has long tails."""
        room = _WIDEST * (self.high - self.low)
        return self.shape.clip(values.clip(self.low - room, self.high + room))

    def _predict(self, x: Matrix) -> Moments:
        """Return the mean and variance of the mixture of the flexible model and the surfaces."""
        if self.surfaces is None:
            return self._predict_flexibly(x)
        share = self.surface_share
        polynomial, polynomial_variance = self.surfaces.predict(x)
        polynomial = self.shape.clip(polynomial)
        if share == 1:
            return Moments(polynomial, polynomial_variance)
        flexible, flexible_variance = self._predict_flexibly(x)
        disagreement = share * (1 - share) * (polynomial - flexible) ** 2
        variance = share * polynomial_variance + (1 - share) * flexible_variance + disagreement
        return Moments(flexible + share * (polynomial - flexible), variance)

    def _predict_flexibly(self, x: Matrix) -> Moments:
        """Return the mean and variance of the flexible model: the GPs, mixed with any trees."""
        mean, variance = self.ensemble.predict(x)
        if self.forest:
            mean = self._mixed_with_trees(mean, self.forest.predict(self.ensemble.coding.unscaled(x)))
        if self.unseen_curvature:
            variance = variance + self.unseen_curvature * self.ensemble.coding.between_two_values(x)
        forecast = self._flexible_forecast(mean, variance)
        return Moments(forecast.mean, forecast.variance)

    def _flexible_forecast(self, mean: Vector, variance: Vector) -> LogisticForecast:
        most_variance = (_WIDEST * (self.high - self.low)) ** 2
        return LogisticForecast(self._levelled(mean), np.minimum(variance * self.inflation, most_variance), self.shape)

    def _mixed_with_trees(self, by_gps: Vector, by_trees: Vector) -> Vector:
        smooth = self._levelled(by_gps)
        return smooth + self.forest_share * (self.shape.clip(by_trees) - smooth)

    def _levelled(self, mean: Vector) -> Vector:
        """Bend a mean that lies beyond the observed responses, so that it levels off at the `reach`."""
        inside = mean.clip(self.low, self.high)
        below, above = self.reach
        reach = np.where(mean > inside, above, below)
        return self.shape.clip(inside + reach * np.tanh((mean - inside) / np.where(reach > 0, reach, 1)))


def _forest_share(gap: Vector, error: Vector) -> float:
    """Return the least-squares share, drawn toward a half by as much as it is uncertain.

    `gap` is what the trees predict beyond the GPs, and `error` is what was measured beyond them.
    """
    sum_of_squares = gap @ gap + TINY
    share = gap @ error / sum_of_squares
    variance = np.sum((gap * (error - share * gap) / sum_of_squares) ** 2)
    return float(np.clip(share + (0.5 - share) * variance / (variance + _FOREST_SHARE_SD**2), 0, 1))


def _hold_out(problem: Problem, rng: np.random.Generator) -> Mask:
    """Choose the points to hold out: whole groups, unless the first is too large to spare."""
    wanted = min(_HELD_SHARE * len(problem.y), _MOST_HELD)
    groups = problem.runs.groups
    if groups is not None:
        group_ranks = rng.permutation(groups.max() + 1)[groups[problem.first_run]]
        held = group_ranks <= np.sort(group_ranks)[int(wanted)]
        if held.mean() <= _MOST_HELD_IN_GROUPS:
            return held
    return rng.permutation(len(problem.y)) < wanted
