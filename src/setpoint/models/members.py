"""The members of the ensemble, and one set of runs as each of them sees it."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from setpoint._numerics.arrays import Floats, Indices, Matrix, Vector
from setpoint._numerics.gp.training import Observations, Prior
from setpoint._numerics.validation.folds import identify
from setpoint.models.coding import Coding
from setpoint.models.runs import Runs
from setpoint.models.warping import stretch, warp


class Member(NamedTuple):
    log_inputs: bool
    scale: str
    prior: Prior = Prior()
    absolute_noise: float = 0.5  # 0: noise is even on the member's own scale; 2: it is even on the plain scale


_ROUGH = Prior(joint=(0.0, 1.5), additive=(-3.0, 1.5), roughness=(0.7, 1.3))
MEMBERS = (
    Member(False, "plain"),
    Member(True, "plain"),
    Member(False, "bent"),
    Member(True, "logarithmic"),
    Member(True, "logarithmic", _ROUGH, absolute_noise=0.0),
)

_MOST_POINTS = 1500  # that a process interpolates
_MOST_TUNING = 256  # points that choose its hyperparameters
_NEIGHBOURS = 16
_EXTREMES = 5
_GAP = 0.4  # between the lowest run and the pole, as a share of that run's distance from the mean
_USUAL_WITHIN, _QUIETEST = 0.5, 0.05
_WEIGHT_OF_REPEATS = 0.5  # the power of their number by which a setting's own error falls, beside that of the others
_TRUST_IN_REPEATS = 1.3  # the power of their scatter by which the expected error between settings falls


class Problem:
    """Repeats become one point, their mean, with less noise. Arrays have a row for each member.

    A single run only borrows the scatter of the repeats, since it is often the doubtful runs that get repeated.
    """

    def __init__(self, runs: Runs, seed: int, members: Sequence[Member] = MEMBERS) -> None:
        self.members, self.log_inputs = members, np.array([member.log_inputs for member in members], dtype=int)
        self.runs, self.points = runs, identify(runs.x)
        order = np.lexsort((runs.y, self.points))
        starts = np.flatnonzero(np.diff(self.points[order], prepend=-1))
        y, self.counts, self.first = runs.y[order], np.diff(starts, append=len(order)), order[starts]

        def average(values: Floats) -> Floats:
            return np.add.reduceat(values, starts, axis=-1) / self.counts

        self.x, self.y = runs.x[self.first], average(y)
        self.coding, self.centre = Coding.learn(self.x, runs.categorical), float(self.y.mean())
        self.bends = _bends(y, self.centre, members)[:, None]
        z = warp(y, self.centre, self.bends)
        means = average(z)
        within = ((z - means[:, self.points[order]]) ** 2).sum(axis=1, keepdims=True) / max(len(y) - len(starts), 1)
        self.means = means.mean(axis=1, keepdims=True)
        self.sds = np.sqrt(means.var(axis=1, keepdims=True) + 0.01 * within).clip(1e-140)
        self.within = within / self.sds**2
        self.priors = [_after_repeats(m.prior, w) for m, w in zip(members, self.within[:, 0], strict=True)]
        log_slopes = -average(np.log1p(stretch(y, self.centre, self.bends)))
        self.basis = self._basis(seed)
        counts = self.counts[self.basis]
        columns, absolute = self.coding(self.x[self.basis])[0], np.array([[m.absolute_noise] for m in members])
        log_shape = absolute * log_slopes - _WEIGHT_OF_REPEATS * np.log(self.counts)
        self.observations = Observations(
            x=columns[self.log_inputs],
            y=((means - self.means) / self.sds)[:, self.basis],
            known=self.within * (counts > 1) / counts,
            shape=np.exp(log_shape - log_shape.mean(axis=1, keepdims=True))[:, self.basis],
            borrowed=self.within * (counts == 1),
        )
        tuned = _neighbourhoods(columns[0])
        self.tuning = Observations(*(values[:, tuned] for values in self.observations))
        self.log_jacobian = (log_slopes - np.log(self.sds))[:, self.basis[tuned]].sum(axis=1)

    def _basis(self, seed: int) -> Indices:
        """The points to interpolate. Many are shuffled, so that any leading part of them is a fair sample.

        Too many are sampled, keeping the extremes, among which an outlier would be.
        """
        if len(self.y) <= _MOST_TUNING:
            return np.arange(len(self.y))
        order = np.random.default_rng(seed).permutation(len(self.y))
        extreme = np.isin(order, np.argsort(self.y)[np.r_[:_EXTREMES, -_EXTREMES:0]])
        return order[extreme | (np.cumsum(~extreme) <= _MOST_POINTS - 2 * _EXTREMES)]


def _after_repeats(prior: Prior, within: float) -> Prior:
    """Repeats that agree closely suggest little roughness or error between settings too. Exact copies say nothing."""
    if within < 1e-12:
        return prior
    shift = math.log(min(max(within / _USUAL_WITHIN, _QUIETEST), 1))
    return prior._replace(noise=(prior.noise[0] + _TRUST_IN_REPEATS * shift, prior.noise[1]))


def _neighbourhoods(x: Matrix) -> Indices:
    """Small clusters of points. A thin even sample would mistake short-range structure for noise."""
    free = np.ones(len(x), dtype=bool)
    if len(x) <= _MOST_TUNING:
        return np.flatnonzero(free)
    for _ in range(_MOST_TUNING // _NEIGHBOURS):
        distances = np.where(free, ((x - x[free.argmax()]) ** 2).sum(axis=1), np.inf)
        free[np.argsort(distances, kind="stable")[:_NEIGHBOURS]] = False
    return np.flatnonzero(~free)


def _bends(y: Vector, centre: float, members: Sequence[Member]) -> Vector:
    """Each member's κ, for the response's size where it is always negative.

    The bent scale is a logarithm whose pole keeps clear of the runs, on the side where they crowd. The logarithmic
    one keeps clear too where the sign changes, or some runs lie so near zero that they would dominate it.
    """
    sign = -1 if y.max() < 0 else 1
    size, middle = sign * y, sign * centre
    below, above = max(middle - size.min(), 1e-140), max(size.max() - middle, 1e-140)
    clear = max(middle, (1 + _GAP) * below)
    pure = size.min() > 0 and -2 * _skewness(np.log(size)) < _skewness(warp(size, middle, 1 / clear))
    poles = {
        "plain": 1e6 * below,
        "bent": clear if _skewness(size) >= 0 else -(1 + _GAP) * above,
        "logarithmic": middle if pure else clear,
    }
    return sign / np.array([poles[member.scale] for member in members])


def _skewness(values: Vector) -> float:
    centred = values - values.mean()
    return float(np.mean(centred**3) / max(np.mean(centred**2) ** 1.5, 1e-300))
