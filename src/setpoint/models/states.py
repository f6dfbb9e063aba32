"""What a fitted estimator leaves behind: arrays that predict without its library, and go into the model file."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np

from setpoint._numerics.arrays import Matrix, Vector
from setpoint._numerics.trees.forest import Forest
from setpoint._numerics.trees.nodes import Trees

_CELLS = 100_000  # rows × points worked on at once
_ACTIVATIONS: dict[str, Callable[[Matrix], Matrix]] = {
    "identity": np.asarray,
    "logistic": lambda z: 0.5 + np.tanh(z / 2) / 2,
    "relu": lambda z: np.maximum(z, 0),
    "tanh": np.tanh,
    "softplus": lambda z: np.logaddexp(0, z),
    "elu": lambda z: np.where(z > 0, z, np.expm1(np.minimum(z, 0))),
    "selu": lambda z: 1.0507009873554805 * np.where(z > 0, z, 1.6732632423543772 * np.expm1(np.minimum(z, 0))),
}

Activation = Literal["identity", "logistic", "relu", "tanh", "softplus", "elu", "selu"]


def activate(name: Activation, z: Matrix) -> Matrix:
    return _ACTIVATIONS[name](z)


@dataclass(frozen=True)
class Network:
    """Dense layers, the last without an activation. One layer alone is a linear model."""

    matrices: tuple[Matrix, ...]
    biases: tuple[Vector, ...]
    activation: Activation

    def outputs(self, x: Matrix) -> Matrix:
        for matrix, bias in zip(self.matrices[:-1], self.biases[:-1], strict=True):
            x = activate(self.activation, x @ matrix + bias)
        return x @ self.matrices[-1] + self.biases[-1]

    def predict(self, x: Matrix) -> Vector:
        return self.outputs(x)[:, 0]

    def only(self, output: int) -> "Network":
        last = self.matrices[-1][:, [output]], self.biases[-1][[output]]
        return Network((*self.matrices[:-1], last[0]), (*self.biases[:-1], last[1]), self.activation)


@dataclass(frozen=True)
class KernelSum:
    """base + Σ weight · k(x, point), as support vector regression and a Gaussian process's mean both are."""

    kernel: Literal["linear", "poly", "rbf", "sigmoid"]
    points: Matrix
    weights: Vector
    base: float
    gamma: float
    degree: int = 1
    offset: float = 0.0

    def predict(self, x: Matrix) -> Vector:
        size = _CELLS // (len(self.points) + 1) + 1
        parts = [self._kernel(x[start : start + size]) @ self.weights for start in range(0, len(x), size)]
        return self.base + np.concatenate([np.empty(0), *parts])

    def _kernel(self, x: Matrix) -> Matrix:
        dot = x @ self.points.T
        if self.kernel == "rbf":
            return np.exp(
                self.gamma * np.minimum(2 * dot - (x**2).sum(axis=1)[:, None] - (self.points**2).sum(axis=1), 0)
            )
        if self.kernel == "linear":
            return dot
        inner = self.gamma * dot + self.offset
        return inner**self.degree if self.kernel == "poly" else np.tanh(inner)


@dataclass(frozen=True)
class Neighbours:
    points: Matrix
    values: Vector
    count: int
    by_distance: bool
    norm: float

    @cached_property
    def _tree(self) -> Any:
        from scipy.spatial import KDTree

        return KDTree(self.points)

    def predict(self, x: Matrix) -> Vector:
        nearest = list(range(1, min(self.count, len(self.points)) + 1))
        distances, rows = self._tree.query(x, nearest, p=self.norm)
        weights = 1 / np.maximum(distances, 1e-100) if self.by_distance else np.ones(rows.shape)
        return (weights * self.values[rows]).sum(axis=1) / weights.sum(axis=1)


State = Network | KernelSum | Neighbours | Trees | Forest
