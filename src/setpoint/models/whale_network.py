"""A network of one hidden layer, whose first weights are found by the whale algorithm (see `search/swarms.py`).

    output = tanh(x W₁ + b₁) W₂ + b₂

While it is trained, all of a network's weights are one row of numbers, so that a population of networks is a matrix.
"""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, MultiOutputMixin, RegressorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from setpoint._numerics.arrays import Floats, Matrix, Vector
from setpoint._numerics.scaling import Scaler
from setpoint.models.states import Network
from setpoint.models.targets import check_targets
from setpoint.search.box import Box
from setpoint.search.optimising import optimise

_LARGEST_WEIGHT = 1.0
"""The whales search for weights between this and its negative."""

_CELLS = 2_000_000
"""How many whales × rows × hidden units are worked on at once."""

_BETA_1 = 0.9
"""Adam's β₁: how much of the running mean of the gradient is kept at each step."""

_BETA_2 = 0.999
"""Adam's β₂: how much of the running mean of the squared gradient is kept at each step."""

_GRADIENT_UPDATE = 0.1
"""1 − β₁, written out because the subtraction rounds differently."""

_SQUARE_UPDATE = 0.001
"""1 − β₂, written out because the subtraction rounds differently."""

_EPSILON = 1e-8
"""Adam's ε, which keeps its divisor above zero."""


class WhaleNetworkRegressor(MultiOutputMixin, RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """A tanh layer and a linear one, on inputs and outputs scaled to run from −1 to 1.

    The whales minimise the mean squared error. Back-propagation, with Adam on all rows at once, goes on from the best
    of them.

    Args:
        hidden: The number of hidden units.
        whales: The size of the population that searches for the first weights.
        iterations: The iterations of that search.
        epochs: The most steps of back-propagation.
        learning_rate: Adam's step size.
        goal: The mean squared error, on the scaled outputs, below which back-propagation stops early.
        optimiser: The search for the first weights: any of `setpoint.search.OPTIMISERS`.
        random_state: The seed of that search.

    Attributes:
        network_: The trained network, as arrays, for unscaled inputs and outputs.
        whale_curve_: The least error after each iteration of the search.
        loss_curve_: The error at each step of back-propagation.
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
        """Search for the first weights, and then refine them by back-propagation.

        Args:
            X: A row of numbers for each run.
            y: The responses: a vector, or a column for each. NaN is a gap.

        Returns:
            This estimator, fitted.
        """
        if not isinstance(self.hidden, int | np.integer) or self.hidden < 1 or not self.learning_rate > 0:
            raise ValueError("hidden must be a whole number, 1 or more, and learning_rate must be above 0.")
        x = validate_data(self, X, dtype=np.float64)
        y, self.flat_ = check_targets(x, y)
        x_scaler = Scaler.to_symmetric_range(x)
        y_scaler = Scaler.to_symmetric_range(y)
        loss = _SquaredError(x_scaler.transform(x), y_scaler.transform(y), self.hidden)
        search = optimise(
            lambda weights: (loss.errors(weights), np.zeros(len(weights))),
            Box.of(np.full(loss.size, -_LARGEST_WEIGHT), _LARGEST_WEIGHT),
            self.optimiser,
            population=int(self.whales),
            iterations=self.iterations,
            rng=np.random.default_rng(self.random_state),
        )
        self.whale_curve_ = search.convergence()[:, 0]
        weights = self._back_propagate(loss, search.best)
        (first,), (second,) = loss.layers(weights[None])
        self.network_ = _unscaled_network(first, second, x_scaler, y_scaler)
        return self

    def predict(self, X: Any) -> Floats:
        """Return a column of predictions for each response, or a vector if `fit` was given one.

        Args:
            X: Rows with the columns that `fit` was given.
        """
        check_is_fitted(self, "network_")
        outputs = self.network_.outputs(validate_data(self, X, reset=False, dtype=np.float64))
        return outputs[:, 0] if self.flat_ else outputs

    def _back_propagate(self, loss: "_SquaredError", weights: Vector) -> Vector:
        """Descend by Adam from these weights, and record the error at each step in `loss_curve_`."""
        mean_gradient = np.zeros(len(weights))
        mean_square = np.zeros(len(weights))
        self.loss_curve_: list[float] = []
        for step in range(1, self.epochs + 1):
            error, gradient = loss.error_and_gradient(weights)
            self.loss_curve_.append(error)
            if error < self.goal:
                break
            mean_gradient += _GRADIENT_UPDATE * (gradient - mean_gradient)
            mean_square += _SQUARE_UPDATE * (gradient**2 - mean_square)
            stride = mean_gradient / (1 - _BETA_1**step) / (np.sqrt(mean_square / (1 - _BETA_2**step)) + _EPSILON)
            weights = weights - self.learning_rate * stride
        return weights


def _unscaled_network(first: Matrix, second: Matrix, x_scaler: Scaler, y_scaler: Scaler) -> Network:
    """Fold the scales of the inputs and the outputs into the two layers, whose biases are their last rows."""
    first_matrix = first[:-1] / x_scaler.scale[:, None]
    first_bias = first[-1] - x_scaler.centre @ first_matrix
    second_matrix = second[:-1] * y_scaler.scale
    second_bias = y_scaler.centre + y_scaler.scale * second[-1]
    return Network((first_matrix, second_matrix), (first_bias, second_bias), "tanh")


class _SquaredError:
    """The mean squared error on some rows, as a function of a network's `size` weights. Gaps in `y` do not count."""

    def __init__(self, x: Matrix, y: Matrix, hidden: int) -> None:
        self._x = np.column_stack([x, np.ones(len(x))])
        self._y = np.nan_to_num(y)
        self._hidden = hidden
        is_known = ~np.isnan(y)
        self._shares = is_known / is_known.sum()
        self._first_size = self._x.shape[1] * hidden
        self.size = self._first_size + (hidden + 1) * y.shape[1]

    def layers(self, weights: Matrix) -> tuple[Floats, Floats]:
        """Return the two layers of each network in a population. A layer is its matrix, and a last row of biases."""
        first = weights[:, : self._first_size].reshape(len(weights), -1, self._hidden)
        second = weights[:, self._first_size :].reshape(len(weights), self._hidden + 1, -1)
        return first, second

    def errors(self, weights: Matrix) -> Vector:
        """Return the error of each network in a population."""
        chunks = min(len(weights) * len(self._x) * self._hidden // _CELLS + 1, len(weights))
        errors = []
        for chunk in np.array_split(weights, chunks):
            _, residuals = self._forward(chunk)
            errors.append((residuals**2 * self._shares).sum(axis=(1, 2)))
        return np.concatenate(errors)

    def error_and_gradient(self, weights: Vector) -> tuple[float, Vector]:
        """Return the error of one network, and its derivative by each weight."""
        (activations,), (residuals,) = self._forward(weights[None])
        _, (second,) = self.layers(weights[None])
        by_output = 2 * residuals * self._shares
        by_hidden = by_output @ second[:-1].T * (1 - activations**2)
        by_first = self._x.T @ by_hidden
        by_second = activations.T @ by_output
        gradient = np.concatenate([by_first.ravel(), by_second.ravel(), by_output.sum(axis=0)])
        return float(np.vdot(by_output, residuals)) / 2, gradient

    def _forward(self, weights: Matrix) -> tuple[Floats, Floats]:
        """Return each network's hidden activations and its residuals."""
        first, second = self.layers(weights)
        activations = np.tanh(self._x @ first)
        return activations, activations @ second[:, :-1] + second[:, -1:] - self._y
