"""The milling paper's network: two pretrained encoders, a layer for cutting parameters, and a head per task."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, get_args

import numpy as np

from setpoint._numerics.arrays import Matrix, Vector
from setpoint._support.extras import need
from setpoint._support.names import one_of
from setpoint.errors import SpecError
from setpoint.models.states import Activation, Network, activate

Optimiser = Literal["adam", "sgd", "rmsprop"]
ACTIVATIONS = ("sigmoid", "tanh", "softplus", "elu", "relu", "selu")

_FARTHEST = 3.0  # tested ranges beyond its own, that an input is followed


@dataclass(frozen=True)
class Architecture:
    """An encoder without layers is left out. `heads` holds each task's hidden layers; the last serves any further."""

    denoising: tuple[int, ...] = (50, 30, 10)
    contractive: tuple[int, ...] = (50, 30, 10)
    denoising_activation: str = "selu"
    contractive_activation: str = "relu"
    parameter_nodes: int = 5
    heads: tuple[tuple[int, ...], ...] = ((20, 10),)
    optimiser: str = "adam"
    batch_size: int = 16
    epochs: int = 500
    pretraining_epochs: int = 50  # of each layer
    learning_rate: float = 1e-3
    noise: float = 0.05  # standard deviation, added to the denoising layers' inputs
    contraction: float = 1e-3  # λ, the weight of the Jacobian

    def __post_init__(self) -> None:
        for name, known in (
            ("denoising_activation", ACTIVATIONS),
            ("contractive_activation", ACTIVATIONS),
            ("optimiser", get_args(Optimiser)),
        ):
            object.__setattr__(self, name, one_of(getattr(self, name), known, name.replace("_", " ")))
        sizes = [
            *self.denoising,
            *self.contractive,
            *sum(self.heads, ()),
            self.parameter_nodes,
            self.batch_size,
            self.epochs,
        ]
        if not self.denoising + self.contractive or not self.heads or min(sizes) < 1 or self.pretraining_epochs < 0:
            raise SpecError("The network needs an encoder and a head, and 1 or more nodes, rows in a batch and epochs.")

    def head(self, task: int) -> tuple[int, ...]:
        return self.heads[min(task, len(self.heads) - 1)]


@dataclass(frozen=True)
class SharedNetwork:
    """It takes the features and then the cutting parameters, unscaled, and needs only NumPy."""

    low: Vector
    span: Vector
    features: int
    encoders: tuple[Network, ...]  # their last layers are activated too
    parameter_layer: Network | None
    heads: tuple[Network, ...]

    def outputs(self, x: Matrix) -> Matrix:
        x = ((x - self.low) / self.span).clip(-_FARTHEST, 1 + _FARTHEST)
        branches = [(encoder, x[:, : self.features]) for encoder in self.encoders]
        branches += [(self.parameter_layer, x[:, self.features :])] if self.parameter_layer else []
        shared = np.hstack([activate(branch.activation, branch.outputs(inputs)) for branch, inputs in branches])
        return np.hstack([head.outputs(shared) for head in self.heads])

    def predict(self, x: Matrix) -> Vector:
        return self.outputs(x)[:, 0]

    def only(self, task: int) -> "SharedNetwork":
        return replace(self, heads=(self.heads[task],))


class TrainingSet(NamedTuple):
    """Every row serves pretraining. A row serves each task whose label it has; NaN is none."""

    x: Matrix
    y: Matrix
    seed: int


class Trained(NamedTuple):
    network: SharedNetwork
    losses: Matrix  # of each epoch and task, on labels scaled to run from 0 to 1
    weights: Matrix  # that dynamic weight averaging gave them


def train_networks(design: Architecture, lessons: Sequence[TrainingSet], parameters: int = 0) -> list[Trained]:
    """One network for each lesson, all in one compiled loop. The last `parameters` columns are cutting parameters."""
    need("jax"), need("optax")
    from setpoint.models.multitask_training import train

    features = lessons[0].x.shape[1] - parameters
    if features < 1 or any(np.isnan(lesson.y).all(axis=0).any() for lesson in lessons):
        raise SpecError("The network needs a feature, and a label for every task.")
    extents = [(_extent(lesson.x), _extent(lesson.y)) for lesson in lessons]
    scaled = [
        TrainingSet((x - xs[0]) / xs[1], (y - ys[0]) / ys[1], seed)
        for (x, y, seed), (xs, ys) in zip(lessons, extents, strict=True)
    ]
    found = []
    for (layers, losses, weights), (xs, (low, span)) in zip(train(design, scaled, features), extents, strict=True):
        activations = {"denoising": design.denoising_activation, "contractive": design.contractive_activation}
        encoders = tuple(_network(layers[name], activations[name]) for name in activations if layers[name])
        heads = []
        for k in range(len(low)):
            *hidden, (matrix, bias) = layers[f"head {k}"]
            heads.append(_network([*hidden, (matrix * span[k], bias * span[k] + low[k])], "relu"))
        layer = _network(layers["parameters"], "relu") if parameters else None
        found.append(Trained(SharedNetwork(*xs, features, encoders, layer, tuple(heads)), losses, weights))
    return found


def _extent(values: Matrix) -> tuple[Vector, Vector]:
    low, high = np.nanmin(values, axis=0), np.nanmax(values, axis=0)
    return low, np.where(high > low, high - low, 1)


def _network(layers: Sequence[tuple[Matrix, Vector]], activation: str) -> Network:
    known: dict[str, Activation] = {name: name for name in get_args(Activation)} | {"sigmoid": "logistic"}
    matrices, biases = (tuple(np.asarray(part, dtype=float) for part in parts) for parts in zip(*layers, strict=True))
    return Network(matrices, biases, known[activation])
