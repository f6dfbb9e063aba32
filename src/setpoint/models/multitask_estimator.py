"""The multi-task network behind scikit-learn's estimator protocol."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, MultiOutputMixin, RegressorMixin
from sklearn.metrics import r2_score
from sklearn.utils.validation import check_is_fitted, validate_data

from setpoint._numerics.arrays import Floats
from setpoint.models.labels import labels_of
from setpoint.models.multitask import Architecture, TrainingSet, train_networks


class MultiTaskRegressor(MultiOutputMixin, RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """Parallel denoising and contractive encoders, pretrained layer by layer, with a head for each column of `y`.

    The last `parameters` columns of X are cutting parameters, and get a layer of their own. NaN in `y` is a missing
    label. `heads` holds each task's hidden layers, the last serving any further. After fitting, `losses_` and
    `task_weights_` have a row for each epoch. Fitting needs JAX; predicting does not.
    """

    def __init__(
        self,
        parameters: int = 0,
        denoising: Sequence[int] = (50, 30, 10),
        contractive: Sequence[int] = (50, 30, 10),
        denoising_activation: str = "selu",
        contractive_activation: str = "relu",
        parameter_nodes: int = 5,
        heads: Sequence[Sequence[int]] | None = None,
        optimiser: str = "adam",
        batch_size: int = 16,
        epochs: int = 500,
        pretraining_epochs: int = 50,
        learning_rate: float = 1e-3,
        noise: float = 0.05,
        contraction: float = 1e-3,
        random_state: int | None = 0,
    ) -> None:
        self.parameters = parameters
        self.denoising = denoising
        self.contractive = contractive
        self.denoising_activation = denoising_activation
        self.contractive_activation = contractive_activation
        self.parameter_nodes = parameter_nodes
        self.heads = heads
        self.optimiser = optimiser
        self.batch_size = batch_size
        self.epochs = epochs
        self.pretraining_epochs = pretraining_epochs
        self.learning_rate = learning_rate
        self.noise = noise
        self.contraction = contraction
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        x = validate_data(self, X, dtype=np.float64)
        y, self.flat_ = labels_of(x, y)
        stated = {
            name: value for name, value in self.get_params().items() if name not in ("parameters", "random_state")
        }
        stated |= {"denoising": tuple(self.denoising), "contractive": tuple(self.contractive)}
        stated["heads"] = tuple(map(tuple, self.heads or Architecture.heads))
        lesson = TrainingSet(x, y, int(np.random.default_rng(self.random_state).integers(2**31)))
        ((self.network_, self.losses_, self.task_weights_),) = train_networks(
            Architecture(**stated), [lesson], self.parameters
        )
        return self

    def predict(self, X: Any) -> Floats:
        check_is_fitted(self, "network_")
        outputs = self.network_.outputs(validate_data(self, X, reset=False, dtype=np.float64))
        return outputs[:, 0] if self.flat_ else outputs

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The tasks' mean R², each over the rows that have its label."""
        found = self.predict(X).reshape(len(y), -1)
        y, weights = labels_of(found, y)[0], np.ones(len(y)) if sample_weight is None else np.asarray(sample_weight)
        tasks = zip(y.T, found.T, ~np.isnan(y.T), strict=True)
        return float(np.mean([r2_score(a[known], b[known], sample_weight=weights[known]) for a, b, known in tasks]))
