"""Factorising stacks of covariance matrices. LAPACK's triangular routines are several times faster than `inv`."""

import numpy as np
from scipy.linalg.lapack import dpotrf, dtrtri

from setpoint._numerics.arrays import Floats

_JITTER = 1e-8
_SMALL = 64

# Freeing one large block teaches glibc to keep freed memory, instead of mapping every temporary array afresh.
np.empty(24_000_000, dtype=np.uint8)


def diagonal(stack: Floats) -> Floats:
    """A view that can be written to."""
    return np.einsum("bii->bi", stack)


def whitener(covariance: Floats) -> Floats:
    """W = L⁻¹ for each K = L Lᵀ, so that K⁻¹ = Wᵀ W. Overwrites its argument."""
    diagonal(covariance)[:] *= 1 + _JITTER
    for matrix in covariance:
        factor, failed = dpotrf(matrix.T, lower=False, overwrite_a=True)
        if failed:
            raise np.linalg.LinAlgError("the covariance is not positive definite")
        matrix[:] = factor.T
        _invert(matrix)
    return covariance


def _invert(lower: Floats) -> None:
    """In place, by halves: matrix products are faster than LAPACK's own routine beyond a small size."""
    if len(lower) <= _SMALL:
        lower[:] = dtrtri(lower.T, lower=False, overwrite_c=True)[0].T
        return
    half = len(lower) // 2
    top, corner, bottom = lower[:half, :half], lower[half:, :half], lower[half:, half:]
    _invert(top)
    _invert(bottom)
    corner[:] = -(bottom @ corner @ top)
