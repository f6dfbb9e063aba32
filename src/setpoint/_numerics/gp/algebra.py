"""Factorising stacks of covariance matrices, each (b, n, n).

With the Cholesky factor K = L Lᵀ, the whitener is W = L⁻¹, so that K⁻¹ = Wᵀ W. LAPACK's triangular routines find it
several times faster than `inv` would.
"""

import numpy as np
from scipy.linalg.lapack import dpotrf, dtrtri

from setpoint._numerics.arrays import Floats

_JITTER = 1e-8
"""The share by which the diagonal is raised, so that rounding cannot make a covariance indefinite."""

_LARGEST_FOR_LAPACK = 64
"""Beyond this size, inverting by halves with matrix products is faster than LAPACK's own routine."""


def diagonal(stack: Floats) -> Floats:
    """Return each matrix's diagonal (b, n), as a view that can be written to."""
    return np.einsum("bii->bi", stack)


def whitener(covariance: Floats) -> Floats:
    """Return W for each covariance matrix. The argument is overwritten with it."""
    diagonal(covariance)[:] *= 1 + _JITTER
    for matrix in covariance:
        # LAPACK is column-major, so it works in place on the transpose, whose upper triangle is our lower one.
        factor, failed = dpotrf(matrix.T, lower=False, overwrite_a=True)
        if failed:
            raise np.linalg.LinAlgError("the covariance is not positive definite")
        matrix[:] = factor.T
        _invert_in_place(matrix)
    return covariance


def _invert_in_place(lower: Floats) -> None:
    """Overwrite a lower triangular matrix with its inverse. A large one is inverted block by block."""
    if len(lower) <= _LARGEST_FOR_LAPACK:
        inverse, _ = dtrtri(lower.T, lower=False, overwrite_c=True)
        lower[:] = inverse.T
        return
    half = len(lower) // 2
    top = lower[:half, :half]
    corner = lower[half:, :half]
    bottom = lower[half:, half:]
    _invert_in_place(top)
    _invert_in_place(bottom)
    corner[:] = -(bottom @ corner @ top)
