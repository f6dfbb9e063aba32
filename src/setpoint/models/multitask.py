"""A multi-task network for milling: two pretrained encoders, a layer for cutting parameters, and a head per task.

    shared = [denoising(features), contractive(features), parameter layer(parameters)]
    output of task k = headₖ(shared)

A task is one response to predict, such as tool wear. The cutting parameters are settings, such as the feed.
This module describes the network and predicts with it in NumPy. `multitask_training` trains it in JAX.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any, NamedTuple, cast

import numpy as np

from setpoint._numerics.arrays import Matrix, Vector
from setpoint._numerics.scaling import Scaler
from setpoint._support.extras import import_optional
from setpoint._support.names import one_of
from setpoint.errors import SpecError
from setpoint.models.states import Activation, Network, activate

OPTIMISERS = ("adam", "sgd", "rmsprop")
"""The ways to descend the gradient."""

ACTIVATIONS = ("sigmoid", "tanh", "softplus", "elu", "relu", "selu")
"""The functions that an encoder's layers can have, by their names in JAX."""

_FARTHEST = 3.0
"""An input is clipped at this many times its training range beyond that range."""


class Layer(NamedTuple):
    """One dense layer, x @ matrix + bias, in arrays of NumPy or of JAX."""

    matrix: Any
    bias: Any


Layers = dict[str, list[Layer]]
"""The layers of each part: `denoising`, `contractive`, `parameters`, and then `head 0`, `head 1` and so on."""


@dataclass(frozen=True)
class Architecture:
    """The network's sizes, and how it is trained. `MultiTaskRegressor` explains each field."""

    denoising: tuple[int, ...] = (50, 30, 10)
    contractive: tuple[int, ...] = (50, 30, 10)
    denoising_activation: str = "selu"
    contractive_activation: str = "relu"
    parameter_nodes: int = 5
    heads: tuple[tuple[int, ...], ...] = ((20, 10),)
    optimiser: str = "adam"
    batch_size: int = 16
    epochs: int = 500
    pretraining_epochs: int = 50
    learning_rate: float = 1e-3
    noise: float = 0.05
    contraction: float = 1e-3

    def __post_init__(self) -> None:
        choices = {"denoising_activation": ACTIVATIONS, "contractive_activation": ACTIVATIONS, "optimiser": OPTIMISERS}
        for name, known in choices.items():
            object.__setattr__(self, name, one_of(getattr(self, name), known, name.replace("_", " ")))
        has_encoder = bool(self.denoising or self.contractive)
        layer_sizes = [*self.denoising, *self.contractive, *chain.from_iterable(self.heads), self.parameter_nodes]
        smallest = min(*layer_sizes, self.batch_size, self.epochs)
        if not has_encoder or not self.heads or smallest < 1 or self.pretraining_epochs < 0:
            raise SpecError("The network needs an encoder and a head, and 1 or more nodes, rows in a batch and epochs.")

    def head(self, task: int) -> tuple[int, ...]:
        """Return the sizes of this task's hidden layers. The last of `heads` serves any further tasks."""
        return self.heads[min(task, len(self.heads) - 1)]


@dataclass(frozen=True)
class SharedNetwork:
    """A trained network. It takes the features and then the cutting parameters, unscaled, and needs only NumPy.

    Attributes:
        low: The lowest training value of each input.
        span: The range of each input.
        features: How many of the inputs are features.
        encoders: The networks that read the features. Their last layers are activated too.
        parameter_layer: The layer that reads the cutting parameters, if there are any.
        heads: A network for each task, which gives it in its own unit.
    """

    low: Vector
    span: Vector
    features: int
    encoders: tuple[Network, ...]
    parameter_layer: Network | None
    heads: tuple[Network, ...]

    def outputs(self, x: Matrix) -> Matrix:
        """Return a column for each task."""
        x = Scaler(self.low, self.span).transform(x).clip(-_FARTHEST, 1 + _FARTHEST)
        branches = [_activated_outputs(encoder, x[:, : self.features]) for encoder in self.encoders]
        if self.parameter_layer:
            branches.append(_activated_outputs(self.parameter_layer, x[:, self.features :]))
        shared = np.hstack(branches)
        return np.hstack([head.outputs(shared) for head in self.heads])

    def predict(self, x: Matrix) -> Vector:
        """Return the first task's output for each row."""
        return self.outputs(x)[:, 0]

    def only(self, task: int) -> "SharedNetwork":
        """Return the network with just this task's head."""
        return replace(self, heads=(self.heads[task],))


def _activated_outputs(network: Network, x: Matrix) -> Matrix:
    return activate(network.activation, network.outputs(x))


class TrainingSet(NamedTuple):
    """The rows for one network. Every row serves pretraining, and a row serves each task whose target it has.

    Attributes:
        x: The features, and then the cutting parameters.
        y: A column of targets, the measured values, for each task. NaN is a missing target.
        seed: The seed of the first weights, the order of the rows and the denoising encoder's noise.
    """

    x: Matrix
    y: Matrix
    seed: int


class Trained(NamedTuple):
    """A network, with the course of its training.

    Attributes:
        network: The trained network.
        losses: (epochs, tasks) The mean squared error, on targets scaled to run from 0 to 1.
        weights: (epochs, tasks) The weight that dynamic weight averaging gave each loss.
    """

    network: SharedNetwork
    losses: Matrix
    weights: Matrix


def train_networks(design: Architecture, sets: Sequence[TrainingSet], parameters: int = 0) -> list[Trained]:
    """Train a network on each set, all in one compiled loop. The last `parameters` columns are cutting parameters."""
    import_optional("jax")
    import_optional("optax")
    from setpoint.models.multitask_training import train

    features = sets[0].x.shape[1] - parameters
    if features < 1 or any(np.isnan(rows.y).all(axis=0).any() for rows in sets):
        raise SpecError("The network needs a feature, and a label for every task.")
    x_scalers = [Scaler.to_unit_range(rows.x) for rows in sets]
    y_scalers = [Scaler.to_unit_range(rows.y) for rows in sets]
    scaled = [
        TrainingSet(x_scaler.transform(rows.x), y_scaler.transform(rows.y), rows.seed)
        for rows, x_scaler, y_scaler in zip(sets, x_scalers, y_scalers, strict=True)
    ]
    trained = []
    for outcome, x_scaler, y_scaler in zip(train(design, scaled, features), x_scalers, y_scalers, strict=True):
        network = SharedNetwork(
            low=x_scaler.centre,
            span=x_scaler.scale,
            features=features,
            encoders=_encoders(design, outcome.layers),
            parameter_layer=_network(outcome.layers["parameters"], "relu") if parameters else None,
            heads=_heads(outcome.layers, y_scaler),
        )
        trained.append(Trained(network, outcome.losses, outcome.weights))
    return trained


def _encoders(design: Architecture, layers: Layers) -> tuple[Network, ...]:
    activations = {"denoising": design.denoising_activation, "contractive": design.contractive_activation}
    return tuple(_network(layers[name], activation) for name, activation in activations.items() if layers[name])


def _heads(layers: Layers, y_scaler: Scaler) -> tuple[Network, ...]:
    """Fold the targets' scale into each head's last layer."""
    heads = []
    for task, (low, span) in enumerate(zip(y_scaler.centre, y_scaler.scale, strict=True)):
        *hidden, last = layers[f"head {task}"]
        heads.append(_network([*hidden, Layer(last.matrix * span, last.bias * span + low)], "relu"))
    return tuple(heads)


def _network(layers: Sequence[Layer], activation: str) -> Network:
    return Network(
        matrices=tuple(np.asarray(layer.matrix, dtype=float) for layer in layers),
        biases=tuple(np.asarray(layer.bias, dtype=float) for layer in layers),
        activation=cast(Activation, "logistic" if activation == "sigmoid" else activation),
    )
