"""What a fitted estimator leaves behind: arrays that predict without its library, and go into the model file."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np

from setpoint._numerics.arrays import Matrix, Vector
from setpoint._numerics.trees.forest import Forest as Forest  # setpoint.models exports it too
from setpoint._numerics.trees.nodes import Trees as Trees  # setpoint.models exports it too

_CELLS = 100_000
"""How many rows × points are worked on at once."""

Activation = Literal["identity", "logistic", "relu", "tanh", "softplus", "elu", "selu"]
"""The function that follows each hidden layer of a network."""

_SELU_SCALE = 1.0507009873554805
"""The constant λ in the definition of SELU."""

_SELU_ALPHA = 1.6732632423543772
"""The constant α in the definition of SELU."""

_LEAST_DISTANCE = 1e-100
"""Keeps the weight of a neighbour at distance 0 finite."""

_ACTIVATIONS: dict[str, Callable[[Matrix], Matrix]] = {
    "identity": np.asarray,
    "logistic": lambda z: 0.5 + np.tanh(z / 2) / 2,
    "relu": lambda z: np.maximum(z, 0),
    "tanh": np.tanh,
    "softplus": lambda z: np.logaddexp(0, z),
    "elu": lambda z: np.where(z > 0, z, np.expm1(np.minimum(z, 0))),
    "selu": lambda z: _SELU_SCALE * np.where(z > 0, z, _SELU_ALPHA * np.expm1(np.minimum(z, 0))),
}
"""Each activation function in NumPy, by its name."""


def activate(name: Activation, z: Matrix) -> Matrix:
    """Apply the activation function of that name to every value."""
    return _ACTIVATIONS[name](z)


@dataclass(frozen=True)
class Network:
    """Dense layers, the last without an activation. One layer alone is a linear model.

    Attributes:
        matrices: The weights of each layer, (inputs, outputs).
        biases: The biases of each layer.
        activation: The function that follows every layer but the last.
    """

    matrices: tuple[Matrix, ...]
    biases: tuple[Vector, ...]
    activation: Activation

    def outputs(self, x: Matrix) -> Matrix:
        """Return a column for each of the network's outputs."""
        for matrix, bias in zip(self.matrices[:-1], self.biases[:-1], strict=True):
            x = activate(self.activation, x @ matrix + bias)
        return x @ self.matrices[-1] + self.biases[-1]

    def predict(self, x: Matrix) -> Vector:
        """Return the first output for each row."""
        return self.outputs(x)[:, 0]

    def only(self, output: int) -> "Network":
        """Return the network with just this one of its outputs."""
        matrices = (*self.matrices[:-1], self.matrices[-1][:, [output]])
        biases = (*self.biases[:-1], self.biases[-1][[output]])
        return Network(matrices, biases, self.activation)


@dataclass(frozen=True)
class KernelSum:
    """base + Σ weight · k(x, point), as support vector regression and a Gaussian process's mean both are.

    Attributes:
        kernel: The function k, as scikit-learn's `SVR` names and defines it.
        points: The support vectors, or the training points.
        weights: The weight of each.
        base: The constant.
        gamma: The factor on the squared distance, or on the inner product.
        degree: The power of a `poly` kernel.
        offset: What a `poly` or `sigmoid` kernel adds to the inner product: scikit-learn's `coef0`.
    """

    kernel: Literal["linear", "poly", "rbf", "sigmoid"]
    points: Matrix
    weights: Vector
    base: float
    gamma: float
    degree: int = 1
    offset: float = 0.0

    def predict(self, x: Matrix) -> Vector:
        """Return the sum for each row."""
        total = np.empty(len(x))
        chunk = _CELLS // (len(self.points) + 1) + 1
        for start in range(0, len(x), chunk):
            rows = slice(start, start + chunk)
            total[rows] = self._kernel(x[rows]) @ self.weights
        return self.base + total

    def _kernel(self, x: Matrix) -> Matrix:
        dot = x @ self.points.T
        if self.kernel == "linear":
            return dot
        if self.kernel == "rbf":
            minus_squared_distance = 2 * dot - (x**2).sum(axis=1)[:, None] - (self.points**2).sum(axis=1)
            return np.exp(self.gamma * np.minimum(minus_squared_distance, 0))
        inner = self.gamma * dot + self.offset
        return inner**self.degree if self.kernel == "poly" else np.tanh(inner)


@dataclass(frozen=True)
class Neighbours:
    """The mean response of the nearest training points.

    Attributes:
        points: The training points.
        values: The response at each.
        count: How many neighbours are averaged.
        by_distance: Whether each is weighted by 1 / its distance.
        norm: The power p of the Minkowski distance.
    """

    points: Matrix
    values: Vector
    count: int
    by_distance: bool
    norm: float

    def predict(self, x: Matrix) -> Vector:
        """Return that mean for each row."""
        ranks = list(range(1, min(self.count, len(self.points)) + 1))  # as a list, so that even one gives a matrix
        distances, rows = self._tree.query(x, ranks, p=self.norm)
        weights = 1 / np.maximum(distances, _LEAST_DISTANCE) if self.by_distance else np.ones(rows.shape)
        return (weights * self.values[rows]).sum(axis=1) / weights.sum(axis=1)

    @cached_property
    def _tree(self) -> Any:
        from scipy.spatial import KDTree

        return KDTree(self.points)


State = Network | KernelSum | Neighbours | Trees | Forest
"""Any fitted estimator, as arrays. Each has `predict(x)`."""
