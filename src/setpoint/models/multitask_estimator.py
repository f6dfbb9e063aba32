"""The multi-task network behind scikit-learn's estimator protocol."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, MultiOutputMixin, RegressorMixin
from sklearn.metrics import r2_score
from sklearn.utils.validation import check_is_fitted, validate_data

from setpoint._numerics.arrays import Floats
from setpoint.models.multitask import Architecture, TrainingSet, train_networks
from setpoint.models.targets import check_targets


class MultiTaskRegressor(MultiOutputMixin, RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """Parallel denoising and contractive encoders, pretrained layer by layer, with a head for each column of `y`.

    Each encoder reads the features, and the heads share what both make of them. The tasks' losses are balanced by
    dynamic weight averaging. Fitting needs JAX; predicting does not.

    Args:
        parameters: How many of the last columns of `X` are cutting parameters. They get a layer of their own.
        denoising: The size of each layer of the denoising encoder. Without layers, it is left out.
        contractive: The same for the contractive encoder.
        denoising_activation: `sigmoid`, `tanh`, `softplus`, `elu`, `relu` or `selu`.
        contractive_activation: One of the same, for the contractive encoder.
        parameter_nodes: The size of the layer for the cutting parameters.
        heads: The sizes of each task's hidden layers. The last entry serves any further tasks. By default, (20, 10).
        optimiser: `adam`, `sgd` or `rmsprop`.
        batch_size: The number of rows in each step.
        epochs: How many times the whole network is trained on the labelled rows.
        pretraining_epochs: How many times each layer of an encoder is first trained on all rows.
        learning_rate: The optimiser's step size.
        noise: The standard deviation of the noise that is added to the denoising layers' inputs, which run from 0 to 1.
        contraction: λ, the weight of the squared Jacobian in the contractive layers' loss.
        random_state: The seed of the first weights, the order of the rows and the noise.

    Attributes:
        network_: The trained network, as arrays.
        losses_: Each task's mean squared error, with a row for each epoch, on labels scaled to run from 0 to 1.
        task_weights_: The weight of each task's loss, with a row for each epoch.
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
        """Pretrain the encoders on every row, and then train the whole network on the labelled ones.

        Args:
            X: A row for each sample: the features, and then any cutting parameters.
            y: A column of labels for each task, or one vector. NaN is a missing label.

        Returns:
            This estimator, fitted.
        """
        x = validate_data(self, X, dtype=np.float64)
        y, self.flat_ = check_targets(x, y)
        seed = int(np.random.default_rng(self.random_state).integers(2**31))
        (trained,) = train_networks(self._architecture(), [TrainingSet(x, y, seed)], self.parameters)
        self.network_ = trained.network
        self.losses_ = trained.losses
        self.task_weights_ = trained.weights
        return self

    def predict(self, X: Any) -> Floats:
        """Return a column of predictions for each task, or a vector if `fit` was given one.

        Args:
            X: Rows with the columns that `fit` was given.
        """
        check_is_fitted(self, "network_")
        outputs = self.network_.outputs(validate_data(self, X, reset=False, dtype=np.float64))
        return outputs[:, 0] if self.flat_ else outputs

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Return the tasks' mean R², each over the rows that have its label.

        Args:
            X: Rows with the columns that `fit` was given.
            y: Their labels. NaN is a missing label.
            sample_weight: A weight for each row. By default all count alike.
        """
        predicted = self.predict(X).reshape(len(y), -1)
        y, _ = check_targets(predicted, y)
        weights = np.ones(len(y)) if sample_weight is None else np.asarray(sample_weight)
        scores = []
        for labels, predictions in zip(y.T, predicted.T, strict=True):
            known = ~np.isnan(labels)
            scores.append(r2_score(labels[known], predictions[known], sample_weight=weights[known]))
        return float(np.mean(scores))

    def _architecture(self) -> Architecture:
        return Architecture(
            denoising=tuple(self.denoising),
            contractive=tuple(self.contractive),
            denoising_activation=self.denoising_activation,
            contractive_activation=self.contractive_activation,
            parameter_nodes=self.parameter_nodes,
            heads=tuple(tuple(head) for head in self.heads or Architecture.heads),
            optimiser=self.optimiser,
            batch_size=self.batch_size,
            epochs=self.epochs,
            pretraining_epochs=self.pretraining_epochs,
            learning_rate=self.learning_rate,
            noise=self.noise,
            contraction=self.contraction,
        )
