"""Principal components of material properties: the eigenvectors of their correlation matrix."""

from dataclasses import dataclass

import numpy as np

from setpoint._numerics.arrays import Matrix, Vector
from setpoint._numerics.scaling import mean_and_gain

_ROUNDING = 1e-9
"""The allowance by which an eigenvalue must pass a threshold, so that rounding does not decide a tie."""


@dataclass(frozen=True)
class Components:
    """The map from properties to their leading components, (x − centre) @ loadings.

    Attributes:
        centre: The mean of each property.
        loadings: (properties, components) The eigenvectors that are kept, with the standardising folded in.
        eigenvalues: All the eigenvalues of the correlation matrix, the largest first, whether kept or not.
    """

    centre: Vector
    loadings: Matrix
    eigenvalues: Vector

    @classmethod
    def learn(cls, x: Matrix, variance: float = 0.9, eigenvalue: float = 1.0) -> "Components":
        """Keep each component above the `eigenvalue`, and further ones until they hold that share of the `variance`."""
        centre, gain = mean_and_gain(x)
        standard = (x - centre) * gain
        rising_values, vectors = np.linalg.eigh(standard.T @ standard / len(x))
        values = rising_values[::-1].clip(0)
        held_before = values.cumsum() - values
        is_kept = (values > eigenvalue + _ROUNDING) | (held_before < variance * values.sum() - _ROUNDING)
        kept = vectors[:, ::-1][:, is_kept]
        loadings = gain[:, None] * kept
        if kept.size:  # an eigenvector's sign is arbitrary, so its largest entry is made positive
            largest = kept[np.abs(kept).argmax(axis=0), np.arange(kept.shape[1])]
            loadings = loadings * np.sign(largest)
        return cls(centre, loadings, values)

    def __call__(self, x: Matrix) -> Matrix:
        """Return a column for each component."""
        # Summed term by term, since a matrix product can round equal rows differently, and a material grade
        # must get the same scores wherever it appears.
        scores = np.zeros((len(x), self.loadings.shape[1]))
        for column, loadings in zip((x - self.centre).T, self.loadings, strict=True):
            scores += np.outer(column, loadings)
        return scores

    @property
    def names(self) -> list[str]:
        """The name of each component, from `material PC1` on."""
        return [f"material PC{position + 1}" for position in range(self.loadings.shape[1])]
