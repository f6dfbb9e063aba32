"""A network of one hidden layer, whose first weights are found by the whale algorithm."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, MultiOutputMixin, RegressorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from setpoint._numerics.arrays import Floats, Matrix, Vector
from setpoint.models.labels import labels_of
from setpoint.models.states import Network
from setpoint.search.box import Box
from setpoint.search.optimising import optimise

_LARGEST_WEIGHT = 1.0  # of the whales' search
_CELLS = 2_000_000  # whales × rows × hidden units worked on at once


class WhaleNetworkRegressor(MultiOutputMixin, RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """A tanh layer and a linear one, on inputs and outputs scaled to run from −1 to 1.

    The whales minimise the mean squared error. Back-propagation, with Adam on all rows at once, goes on from the best
    of them for `epochs`, or until that error is below `goal`. `y` may have several columns, and gaps in them.
    After fitting, `whale_curve_` and `loss_curve_` hold the error along each stage.
    """

    def __init__(
        self,
        hidden: int = 10,
        whales: int = 30,
        iterations: int = 50,
        epochs: int = 500,
        learning_rate: float = 0.01,
        goal: float = 1e-4,
        optimiser: str = "whale",
        random_state: int | None = 0,
    ) -> None:
        self.hidden = hidden
        self.whales = whales
        self.iterations = iterations
        self.epochs = epochs
        self.learning_rate = learning_rate
        self.goal = goal
        self.optimiser = optimiser
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        if not isinstance(self.hidden, int | np.integer) or self.hidden < 1 or not self.learning_rate > 0:
            raise ValueError("hidden must be a whole number, 1 or more, and learning_rate must be above 0.")
        x = validate_data(self, X, dtype=np.float64)
        y, self.flat_ = labels_of(x, y)
        (x_centre, x_radius), (y_centre, y_radius) = _extent(x), _extent(y)
        problem = _Problem((x - x_centre) / x_radius, (y - y_centre) / y_radius, self.hidden)
        search = optimise(
            lambda weights: (problem.errors(weights), np.zeros(len(weights))),
            Box.of(np.full(problem.size, -_LARGEST_WEIGHT), _LARGEST_WEIGHT),
            self.optimiser,
            population=int(self.whales),
            iterations=self.iterations,
            rng=np.random.default_rng(self.random_state),
        )
        self.whale_curve_ = search.convergence()[:, 0]
        first, second = (layer[0] for layer in problem.layers(self._descend(problem, search.best)[None]))
        inner = first[:-1] / x_radius[:, None]
        biases = first[-1] - x_centre @ inner, y_centre + y_radius * second[-1]
        self.network_ = Network((inner, second[:-1] * y_radius), biases, "tanh")
        return self

    def predict(self, X: Any) -> Floats:
        check_is_fitted(self, "network_")
        outputs = self.network_.outputs(validate_data(self, X, reset=False, dtype=np.float64))
        return outputs[:, 0] if self.flat_ else outputs

    def _descend(self, problem: "_Problem", weights: Vector) -> Vector:
        velocity, energy = np.zeros((2, len(weights)))
        self.loss_curve_: list[float] = []
        for step in range(1, self.epochs + 1):
            error, gradient = problem.gradient(weights)
            self.loss_curve_.append(error)
            if error < self.goal:
                break
            velocity += 0.1 * (gradient - velocity)
            energy += 0.001 * (gradient**2 - energy)
            stride = velocity / (1 - 0.9**step) / (np.sqrt(energy / (1 - 0.999**step)) + 1e-8)
            weights = weights - self.learning_rate * stride
        return weights


def _extent(values: Matrix) -> tuple[Vector, Vector]:
    low, high = np.nanmin(values, axis=0), np.nanmax(values, axis=0)
    return (low + high) / 2, np.where(high > low, (high - low) / 2, 1)


class _Problem:
    """A network's weights are one row: each layer's matrix, with its biases as a last row."""

    def __init__(self, x: Matrix, y: Matrix, hidden: int) -> None:
        self.x, self.y, self.hidden = np.column_stack([x, np.ones(len(x))]), np.nan_to_num(y), hidden
        self.shares = ~np.isnan(y) / np.sum(~np.isnan(y))
        self.cut = self.x.shape[1] * hidden
        self.size = self.cut + (hidden + 1) * y.shape[1]

    def layers(self, weights: Matrix) -> tuple[Floats, Floats]:
        first, second = weights[:, : self.cut], weights[:, self.cut :]
        return first.reshape(len(weights), -1, self.hidden), second.reshape(len(weights), self.hidden + 1, -1)

    def _forward(self, weights: Matrix) -> tuple[Floats, Floats]:
        first, second = self.layers(weights)
        active = np.tanh(self.x @ first)
        return active, active @ second[:, :-1] + second[:, -1:] - self.y

    def errors(self, weights: Matrix) -> Vector:
        """The mean squared error of each network in a population."""
        parts = np.array_split(weights, min(len(weights) * len(self.x) * self.hidden // _CELLS + 1, len(weights)))
        return np.concatenate([(self._forward(part)[1] ** 2 * self.shares).sum(axis=(1, 2)) for part in parts])

    def gradient(self, weights: Vector) -> tuple[float, Vector]:
        (active,), (residuals,) = self._forward(weights[None])
        slope = 2 * residuals * self.shares
        inner = slope @ self.layers(weights[None])[1][0, :-1].T * (1 - active**2)
        parts = (self.x.T @ inner).ravel(), (active.T @ slope).ravel(), slope.sum(axis=0)
        return float(np.vdot(slope, residuals)) / 2, np.concatenate(parts)
