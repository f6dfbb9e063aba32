"""The members of the ensemble, and one set of runs as each of them sees it.

A member is a Gaussian process (GP) with its own choice of scales: plain or logarithmic for the factors, and one of the
`warping` family for the response. A point is a distinct setting, which one run or several repeats have measured.

There are two kinds of error. The variance `within` is the scatter among the repeats of a point. The error between
settings is what the GP learns beyond that: further noise, and any roughness that its kernel cannot follow.
"""

import math
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from setpoint._numerics.arrays import TINY, Floats, Indices, Matrix, Vector
from setpoint._numerics.gp.training import Normal, Observations, Prior
from setpoint._numerics.validation.folds import number_distinct_rows
from setpoint.models.coding import Coding
from setpoint.models.runs import Runs
from setpoint.models.warping import stretch, warp


class Member(NamedTuple):
    """The scales and the prior of one GP of the ensemble.

    Attributes:
        log_inputs: Whether the factors are on logarithmic scales.
        scale: The response's scale. `_bends` explains them.
        prior: What is expected of the hyperparameters.
        absolute_noise: The power of dz/dy to which the learned noise variance is proportional. At 0 the noise is even
            on the member's own scale z, and at 2 it is even on the plain scale y.
    """

    log_inputs: bool
    scale: Literal["plain", "bent", "logarithmic"]
    prior: Prior = Prior()
    absolute_noise: float = 0.5


_ROUGH = Prior(joint=Normal(0.0, 1.5), additive=Normal(-3.0, 1.5), roughness=Normal(0.7, 1.3))
"""Expects a surface that changes quickly, and in which the factors interact."""

MEMBERS = (
    Member(log_inputs=False, scale="plain"),
    Member(log_inputs=True, scale="plain"),
    Member(log_inputs=False, scale="bent"),
    Member(log_inputs=True, scale="logarithmic"),
    Member(log_inputs=True, scale="logarithmic", prior=_ROUGH, absolute_noise=0.0),
)
"""The members that are tried on every response."""

_MOST_POINTS = 1500
"""The most points that a GP interpolates."""

_MOST_TUNING = 256
"""The most points on which the hyperparameters are trained. They are called the tuning points."""

_NEIGHBOURS = 16
"""Where the tuning points are a sample, they are taken in clusters of this many."""

_EXTREMES = 5
"""How many of the lowest points, and of the highest, are in any sample."""

_POLE_GAP = 0.4
"""The gap between the outermost run and the pole (see `warping`), as a share of that run's distance from the mean."""

_USUAL_WITHIN = 0.5
"""The variance of repeats, for a response of variance 1, below which the prior expects less error between settings."""

_QUIETEST = 0.05
"""Repeats count as having a variance of at least this share of `_USUAL_WITHIN`."""

_TRUST_IN_REPEATS = 1.3
"""The expected error between settings is multiplied by (within / `_USUAL_WITHIN`) to this power."""

_WEIGHT_OF_REPEATS = 0.5
"""A point's learned noise variance is divided by its number of runs to this power."""

_WITHIN_SHARE_IN_SD = 0.01
"""This share of the variance of repeats is added to that of the points, so that equal means still have a spread."""

_LEAST_SPREAD = 1e-140
"""Stands in for the spread of a constant response. Its square is still a float."""

_EXACT_COPIES = 1e-12
"""Repeats with a standardised variance below this are copies of one another."""

_PLAIN_POLE = 1e6
"""A pole this many times as far from the mean as the lowest run gives the plain scale."""


class Problem:
    """One set of runs, ready for each member to be trained on. Repeats become one point, their mean, with less noise.

    A point with a single run borrows the scatter of the repeated points. Training may rescale what is borrowed, since
    it is often the doubtful runs that get repeated.

    Attributes:
        runs: The runs as given.
        point_of_run: (runs,) The point that each run measured.
        x: (points, columns) The distinct settings.
        y: (points,) The mean response at each.
        counts: (points,) The number of runs at each.
        first_run: (points,) One of the runs at each.
        coding: The way from settings to the GPs' columns.
        centre: The mean of `y`, about which every scale is warped.
        members: The members to train.
        log_inputs: (members,) 1 for a member whose factors are on logarithmic scales, and otherwise 0.
        bends: (members, 1) The κ of each member's scale.
        means: (members, 1) The mean of the points on that scale.
        sds: (members, 1) Their standard deviation.
        priors: Each member's prior, given what the repeats show.
        basis: The points that the GPs interpolate.
        observations: Those points, as each member sees them.
        tuning: The observations on which the hyperparameters are trained.
        log_jacobian: (members,) What turns a log density of the tuning points into one of the response as measured.
    """

    def __init__(self, runs: Runs, seed: int, members: Sequence[Member] = MEMBERS) -> None:
        self.runs = runs
        self.members = members
        self.log_inputs = np.array([member.log_inputs for member in members], dtype=int)

        # Sort the runs, so that the repeats of each point stand together.
        self.point_of_run = number_distinct_rows(runs.x)
        order = np.lexsort((runs.y, self.point_of_run))
        starts = np.flatnonzero(np.diff(self.point_of_run[order], prepend=-1))
        y = runs.y[order]
        self.counts = np.diff(starts, append=len(order))
        self.first_run = order[starts]

        def mean_at_each_point(values: Floats) -> Floats:
            return np.add.reduceat(values, starts, axis=-1) / self.counts

        self.x = runs.x[self.first_run]
        self.y = mean_at_each_point(y)
        self.coding = Coding.learn(self.x, runs.categorical)
        self.centre = float(self.y.mean())

        # Put the response on each member's scale, and standardise it there.
        self.bends = _bends(y, self.centre, members)[:, None]
        z = warp(y, self.centre, self.bends)
        point_z = mean_at_each_point(z)
        pure_error = ((z - point_z[:, self.point_of_run[order]]) ** 2).sum(axis=1, keepdims=True)
        within = pure_error / max(len(y) - len(starts), 1)
        self.means = point_z.mean(axis=1, keepdims=True)
        self.sds = np.sqrt(point_z.var(axis=1, keepdims=True) + _WITHIN_SHARE_IN_SD * within).clip(_LEAST_SPREAD)
        within = within / self.sds**2
        self.priors = [
            _after_repeats(member.prior, variance) for member, variance in zip(members, within[:, 0], strict=True)
        ]

        # Give each member its view of the points, with the three parts of their noise.
        log_slopes = -mean_at_each_point(np.log1p(stretch(y, self.centre, self.bends)))  # ln dz/dy
        self.basis = _choose_basis(self.y, seed)
        counts = self.counts[self.basis]
        columns = self.coding.levelled(self.x[self.basis]).columns
        self.observations = Observations(
            x=columns[self.log_inputs],
            y=((point_z - self.means) / self.sds)[:, self.basis],
            known=within * (counts > 1) / counts,
            shape=self._noise_shape(log_slopes)[:, self.basis],
            borrowed=within * (counts == 1),
        )
        plain_columns = columns[0]
        tuning_points = _neighbourhoods(plain_columns)
        self.tuning = self.observations.at_points(tuning_points)
        self.log_jacobian = (log_slopes - np.log(self.sds))[:, self.basis[tuning_points]].sum(axis=1)

    def _noise_shape(self, log_slopes: Floats) -> Floats:
        """Return the relative size of the error between settings at each point. Its geometric mean is 1."""
        absolute_noise = np.array([[member.absolute_noise] for member in self.members])
        log_shape = absolute_noise * log_slopes - _WEIGHT_OF_REPEATS * np.log(self.counts)
        return np.exp(log_shape - log_shape.mean(axis=1, keepdims=True))


def _choose_basis(y: Vector, seed: int) -> Indices:
    """Return the positions of the points that the GPs interpolate.

    More than `_MOST_TUNING` points are shuffled, so that any leading part of them is a fair sample. More than
    `_MOST_POINTS` are sampled, but the extremes are kept, since an outlier would be among them.
    """
    if len(y) <= _MOST_TUNING:
        return np.arange(len(y))
    order = np.random.default_rng(seed).permutation(len(y))
    rising = np.argsort(y)
    is_extreme = np.isin(order, np.append(rising[:_EXTREMES], rising[-_EXTREMES:]))
    has_room = np.cumsum(~is_extreme) <= _MOST_POINTS - 2 * _EXTREMES
    return order[is_extreme | has_room]


def _after_repeats(prior: Prior, within: float) -> Prior:
    """Expect less roughness or error between settings if repeats agree closely. Exact copies say nothing."""
    if within < _EXACT_COPIES:
        return prior
    shift = math.log(min(max(within / _USUAL_WITHIN, _QUIETEST), 1))
    return prior._replace(noise=Normal(prior.noise.mean + _TRUST_IN_REPEATS * shift, prior.noise.sd))


def _neighbourhoods(x: Matrix) -> Indices:
    """Return the positions of the tuning points: all points if they are few, and otherwise small clusters.

    A thin, even sample would mistake short-range structure for noise.
    """
    if len(x) <= _MOST_TUNING:
        return np.arange(len(x))
    is_free = np.ones(len(x), dtype=bool)
    for _ in range(_MOST_TUNING // _NEIGHBOURS):
        first_free = x[is_free.argmax()]
        distances = np.where(is_free, ((x - first_free) ** 2).sum(axis=1), np.inf)
        is_free[np.argsort(distances, kind="stable")[:_NEIGHBOURS]] = False
    return np.flatnonzero(~is_free)


def _bends(y: Vector, centre: float, members: Sequence[Member]) -> Vector:
    """Return each member's κ. A response that is always negative is mirrored, and treated as a positive one.

    The bent scale is a logarithm whose pole keeps clear of the runs, on the side where they crowd. The logarithmic
    one keeps clear too where the sign changes, or some runs lie so near zero that they would dominate it.
    """
    sign = -1 if y.max() < 0 else 1
    sizes = sign * y
    middle = sign * centre
    below = max(middle - sizes.min(), _LEAST_SPREAD)
    above = max(sizes.max() - middle, _LEAST_SPREAD)

    # A pole is given by how far below the middle it lies. So `middle` puts it at zero, for the pure logarithm.
    clear_below = max(middle, (1 + _POLE_GAP) * below)
    clear_above = -(1 + _POLE_GAP) * above
    # The pure logarithm is refused if it skews the runs to the left by at least half as much as the scale whose pole
    # keeps clear skews them to the right.
    suits_pure_log = sizes.min() > 0 and -2 * _skewness(np.log(sizes)) < _skewness(warp(sizes, middle, 1 / clear_below))
    poles = {
        "plain": _PLAIN_POLE * below,
        "bent": clear_below if _skewness(sizes) >= 0 else clear_above,
        "logarithmic": middle if suits_pure_log else clear_below,
    }
    return sign / np.array([poles[member.scale] for member in members])


def _skewness(values: Vector) -> float:
    centred = values - values.mean()
    return float(np.mean(centred**3) / max(np.mean(centred**2) ** 1.5, TINY))
