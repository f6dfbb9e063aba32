"""The hyperparameters by name. Only this module knows where each stands in `theta`.

A row of `theta` holds logarithms: a relevance for each factor, and then one for each name in `SCALARS`.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from setpoint._numerics.arrays import Floats, Indices

SCALARS = ("joint", "additive", "linear", "quadratic", "roughness", "noise", "borrowed")
"""The hyperparameters of which a GP has one each, in their order in `theta`."""

_OLD_SCALARS = ("joint", "additive", "linear", "quadratic", "roughness", "local", "noise", "borrowed")
"""The order of those hyperparameters in model files of formats 1 and 2, which also have `local`."""


@dataclass(frozen=True)
class Hyperparameters:
    """The values themselves, not their logarithms. Each is (b, 1), except the relevance. `kernel` has the equation.

    Attributes:
        relevance: (b, f) How much each factor matters, relative to the others.
        joint: The variance of the surface over all factors together.
        additive: The variance of the curves of single factors.
        linear: The variance of the linear trend.
        quadratic: The variance of the quadratic trend.
        roughness: How quickly the joint surface changes.
        noise: The variance of the error that is learned: whatever scatter between settings the kernel cannot follow.
        borrowed: A setting that was run once is given the scatter of the repeated settings, multiplied by this.
        local: The variance of the narrow surface, which only models of formats 1 and 2 have.
    """

    relevance: Floats
    joint: Floats
    additive: Floats
    linear: Floats
    quadratic: Floats
    roughness: Floats
    noise: Floats
    borrowed: Floats
    local: Floats | None = None

    @classmethod
    def from_theta(cls, theta: Floats, factors: Indices) -> "Hyperparameters":
        """Unpack `theta`. `factors` holds the factor of each input column."""
        count = count_factors(factors)
        values = np.exp(theta)
        scalars = values[:, count:].T[:, :, None]
        names = SCALARS if len(scalars) == len(SCALARS) else _OLD_SCALARS
        return cls(values[:, :count], **dict(zip(names, scalars, strict=True)))


def count_factors(factors: Indices) -> int:
    """Return the number of factors, given the factor of each input column in rising order."""
    return int(factors[-1]) + 1


def names_in_theta(factors: Indices) -> list[str]:
    """Return the name of the hyperparameter in each column of `theta`."""
    return ["relevance"] * count_factors(factors) + list(SCALARS)


def in_theta_order(by_name: Mapping[str, Floats]) -> Floats:
    """Lay out a quantity for each hyperparameter, such as a derivative, as the columns of `theta` are laid out."""
    return np.column_stack([by_name["relevance"], *(by_name[name] for name in SCALARS)])
