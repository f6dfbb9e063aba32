"""Bayesian response surfaces: quadratics on several scales, averaged by their evidence.

Many designed experiments are nearly quadratic on some scale: a dome on the plain one, a bell-shaped hill in the
logarithm of the response, a power law in the logarithms of everything. Where that is so, a polynomial finds the optimum
better than a flexible model does, and its intervals are as narrow as the noise allows.

    z(x) = f(x) · β        f = 1, each column, each number's square, each product of two columns

z is the response on a member's scale (see `warping`). A member is one of the quadratics, and arrays have a first axis
with an entry for each. `surface_fitting` has the prior and the evidence.
"""

from dataclasses import dataclass

import numpy as np

from setpoint._numerics.arrays import Floats, Indices, Matrix, Vector
from setpoint.models.coding import Coding
from setpoint.models.warping import plain_moments, unwarp

_MOST_CROSSED = 10
"""With more columns than this there are no products: few studies have the runs to estimate them."""

_UNIT = 1.2
"""Columns are divided by this, so that those of the usual designs have a variance near 1."""

_REACH = 1.25
"""How many observed ranges beyond the observed responses a surface may go."""

_MODEL_DOUBT = 1.5
"""The variance of the fitted surface is multiplied by this, since the truth is seldom an exact polynomial."""

_DOUBT_BEYOND = 0.25
"""The error, in observed ranges, of following a surface for one whole range beyond the tested factors."""


def surface_terms(columns: Floats, numbers: int) -> Floats:
    """Return f for each row. The first `numbers` columns are numbers, and the rest are 0/1 switches (see `coding`)."""
    columns = columns / _UNIT
    size = columns.shape[-1]
    crossed = size if size <= _MOST_CROSSED else 0
    first, second = np.triu_indices(crossed, 1)
    constant = np.ones_like(columns[..., :1])
    squares = columns[..., :numbers] ** 2 - 1
    return np.concatenate([constant, columns, squares, columns[..., first] * columns[..., second]], axis=-1)


@dataclass(frozen=True)
class Surfaces:
    """The surfaces that earned a weight. For each, the posterior of β has the covariance diag(prior) − seen · seenᵀ.

    Attributes:
        coding: The way from settings to columns.
        weights: (members,) The members' weights, which add up to 1.
        log_inputs: (members,) 1 for a member whose factors are on logarithmic scales, and otherwise 0.
        bends: (members, 1) The κ of each member's scale.
        coefficients: (members, terms) The posterior mean of β.
        prior: (members, terms) The prior variance of β.
        seen: (members, terms, rank) seen · seenᵀ is the part of the prior covariance that the runs have removed.
        noise: The variance of one run, on the plain scale.
        centre: The mean response over the settings.
        low: The lowest of the settings' mean responses.
        high: The highest of the settings' mean responses.
    """

    coding: Coding
    weights: Vector
    log_inputs: Indices
    bends: Floats
    coefficients: Floats
    prior: Floats
    seen: Floats
    noise: float
    centre: float
    low: float
    high: float

    def predict(self, x: Matrix) -> tuple[Vector, Vector]:
        """Return the mean and the variance of one new run at each setting."""
        terms, beyond = self._terms(x)
        z = (terms @ self.coefficients[:, :, None])[:, :, 0]
        explained = terms @ self.seen
        z_variance = (terms**2 @ self.prior[:, :, None])[:, :, 0] - np.einsum("kmr,kmr->km", explained, explained)
        means = self._on_plain_scale(z, self.bends)
        _, variances = plain_moments(z, z_variance.clip(0), self.centre, self.bends)
        variances = variances.clip(max=self._range**2)
        mean = self.weights @ means
        variance = self.weights @ (variances + (means - mean) ** 2)
        return mean, _MODEL_DOUBT * variance + self.noise + (_DOUBT_BEYOND * self._range * beyond**2) ** 2

    def draws(self, x: Matrix, member: int, normals: Matrix) -> Matrix:
        """Return possible true responses under one member: a row for each setting, a column for each of `normals`."""
        seen = self.seen[member]
        variances, directions = np.linalg.eigh(np.diag(self.prior[member]) - seen @ seen.T)
        coefficients = self.coefficients[member, :, None] + (directions * np.sqrt(variances.clip(0))) @ normals
        terms, _ = self._terms(x)
        return self._on_plain_scale(terms[member] @ coefficients, self.bends[member])

    @property
    def _range(self) -> float:
        return self.high - self.low

    def _terms(self, x: Matrix) -> tuple[Floats, Vector]:
        columns, beyond = self.coding.unlevelled(x)
        return surface_terms(columns, len(self.coding.numbers))[self.log_inputs], beyond

    def _on_plain_scale(self, z: Floats, bends: Floats) -> Floats:
        return unwarp(z, self.centre, bends).clip(self.low - _REACH * self._range, self.high + _REACH * self._range)
