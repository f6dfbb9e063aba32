"""Principal components of material properties."""

from dataclasses import dataclass

import numpy as np

from setpoint._numerics.arrays import Matrix, Vector


@dataclass(frozen=True)
class Components:
    centre: Vector
    loadings: Matrix  # with the standardising folded in
    eigenvalues: Vector  # of the correlation matrix, the dropped ones included

    @classmethod
    def learn(cls, x: Matrix, variance: float = 0.9, eigenvalue: float = 1.0) -> "Components":
        """Every component above the `eigenvalue`, and further ones until they hold that share of the `variance`."""
        centre, varies = x.mean(axis=0), np.ptp(x, axis=0) > 0
        gain = varies / np.where(varies, x.std(axis=0), 1)
        standard = (x - centre) * gain
        values, vectors = np.linalg.eigh(standard.T @ standard / len(x))
        values, vectors = values[::-1].clip(0), vectors[:, ::-1]
        before = values.cumsum() - values
        kept = vectors[:, (values > eigenvalue + 1e-9) | (before < variance * values.sum() - 1e-9)]
        signs = np.sign(kept[np.abs(kept).argmax(axis=0), np.arange(kept.shape[1])]) if kept.size else 1
        return cls(centre, gain[:, None] * kept * signs, values)

    def __call__(self, x: Matrix) -> Matrix:
        """Summed term by term: a matrix product can round one grade differently from row to row."""
        return sum(map(np.outer, (x - self.centre).T, self.loadings), np.zeros((len(x), self.loadings.shape[1])))

    @property
    def names(self) -> list[str]:
        return [f"material PC{k + 1}" for k in range(self.loadings.shape[1])]
