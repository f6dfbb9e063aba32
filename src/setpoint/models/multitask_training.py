"""Training the multi-task network in JAX: pretraining and fine-tuning are one compiled program, over many networks.

    denoising layer    ‖decode(encode(x + noise)) − x‖²
    contractive layer  ‖decode(encode(x)) − x‖² + λ ‖∂encode/∂x‖²
    whole network      Σ over the tasks of weight · mean squared error

Everything random is drawn beforehand in NumPy (first weights, the order of the rows, a pool of noise), which keeps the
program small and so quick to compile.
"""

import math
from collections.abc import Callable, Sequence
from functools import cache, partial
from itertools import pairwise
from operator import itemgetter
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax

from setpoint._numerics.arrays import Indices, Vector
from setpoint.models.multitask import ACTIVATIONS, Architecture, Layer, Layers, TrainingSet

Array = Any
"""An array of NumPy or of JAX, or what stands for one while JAX compiles."""

_Activation = Callable[[Array], Array]

_ACTIVATIONS: dict[str, _Activation] = {name: getattr(jax.nn, name) for name in ACTIVATIONS}
"""Each activation function, by its name."""

_COMPARED_EPOCHS = 5
"""The number of epochs over which dynamic weight averaging compares losses."""

_NOISE_POOL = 61
"""The batches of noise that are drawn. It is a prime, so that no row meets the same noise in every epoch."""

_MOMENTUM = 0.9
"""The momentum of the `sgd` optimiser."""

_FIRST_BIAS = 0.1
"""The first bias of every unit, except a head's output."""

_OUTPUT_SHRINKAGE = 10
"""The first weights of a head's last layer are divided by this, so that the head starts near its bias."""

_LEAST_LOSS = 1e-12
"""Keeps a task whose loss has reached zero from being divided by it."""


class TrainingOutcome(NamedTuple):
    """One trained network: its layers, and each task's loss and weight, with a row for each epoch."""

    layers: Layers
    losses: Array
    weights: Array


class _Inputs(NamedTuple):
    """All that the training of one network takes. Every network's arrays have the same shapes.

    Attributes:
        layers: The first weights.
        x: The inputs, padded to the length of the longest set with rows that no batch uses.
        y: The targets, padded in the same way.
        pretraining_batches: (epochs, steps, batch size) Row numbers, from among all rows.
        labelled_batches: (epochs, steps, batch size) Row numbers, from among the rows that have a target.
        noise: (pool, batch size, widest input) What is added to the inputs of the denoising layers.
    """

    layers: Layers
    x: Array
    y: Array
    pretraining_batches: Array
    labelled_batches: Array
    noise: Array


class _Descent(NamedTuple):
    """The layers that are being trained, with what their optimiser remembers."""

    layers: Layers
    optimiser_state: Any


class _Progress(NamedTuple):
    """What one epoch hands to the next."""

    descent: _Descent
    recent_losses: Array  # (2 × _COMPARED_EPOCHS, tasks)
    weights: Array  # (tasks,)


def train(architecture: Architecture, sets: Sequence[TrainingSet], features: int) -> list[TrainingOutcome]:
    """Train a network on each set of scaled values. The first `features` columns go to the encoders."""
    inputs = _draw_inputs(architecture, sets, features)
    stacked = jax.tree.map(lambda *arrays: np.stack(arrays), *inputs)
    outcomes = jax.device_get(_compiled_training()(architecture, features, stacked))
    return [jax.tree.map(itemgetter(position), outcomes) for position in range(len(sets))]


def _draw_inputs(architecture: Architecture, sets: Sequence[TrainingSet], features: int) -> list[_Inputs]:
    labelled_rows = [np.flatnonzero(~np.isnan(rows.y).all(axis=1)) for rows in sets]
    most_rows = max(len(rows.x) for rows in sets)
    size = architecture.batch_size
    pretraining_steps = math.ceil(most_rows / size)
    labelled_steps = math.ceil(max(len(rows) for rows in labelled_rows) / size)
    noise_shape = _NOISE_POOL, size, max(features, *architecture.denoising[:-1], 1)

    inputs = []
    for (x, y, seed), labelled in zip(sets, labelled_rows, strict=True):
        rng = np.random.default_rng(seed)
        padding = (0, most_rows - len(x)), (0, 0)
        inputs.append(
            _Inputs(
                layers=_first_layers(architecture, features, x.shape[1] - features, np.nanmean(y, axis=0), rng),
                x=np.pad(x, padding).astype(np.float32),
                y=np.pad(y, padding).astype(np.float32),
                pretraining_batches=_batches(
                    np.arange(len(x)), architecture.pretraining_epochs, pretraining_steps, size, rng
                ),
                labelled_batches=_batches(labelled, architecture.epochs, labelled_steps, size, rng),
                noise=architecture.noise * rng.standard_normal(noise_shape, dtype=np.float32),
            )
        )
    return inputs


def _first_layers(
    architecture: Architecture, features: int, parameters: int, task_means: Vector, rng: np.random.Generator
) -> Layers:
    """Draw the first weights. Each encoder's layer also gets a decoder, which only pretraining uses."""

    def layer(inputs: int, outputs: int) -> Layer:
        matrix = rng.normal(0, inputs**-0.5, (inputs, outputs))
        return Layer(matrix.astype(np.float32), np.full(outputs, _FIRST_BIAS, np.float32))

    def stack(*sizes: int) -> list[Layer]:
        return [layer(inputs, outputs) for inputs, outputs in pairwise(sizes)]

    layers: Layers = {"parameters": []}
    shared_size = 0
    if parameters:
        layers["parameters"] = stack(parameters, architecture.parameter_nodes)
        shared_size += architecture.parameter_nodes
    for name, sizes in (("denoising", architecture.denoising), ("contractive", architecture.contractive)):
        layers[name] = stack(features, *sizes)
        layers[f"{name} decoders"] = [layer(outputs, inputs) for inputs, outputs in pairwise([features, *sizes])]
        if sizes:
            shared_size += sizes[-1]

    # A head starts near its task's mean. Far from it, the first steps can switch all its units off for good.
    for task, mean in enumerate(task_means):
        *hidden, last = stack(shared_size, *architecture.head(task), 1)
        layers[f"head {task}"] = [*hidden, Layer(last.matrix / _OUTPUT_SHRINKAGE, np.full(1, mean, np.float32))]
    return layers


def _batches(rows: Indices, epochs: int, steps: int, size: int, rng: np.random.Generator) -> Indices:
    """Shuffle the rows for each epoch, and start over on them to fill its last batch."""
    shuffled = rng.permuted(np.tile(rows.astype(np.int32), (epochs, 1)), axis=1)
    return shuffled[:, np.arange(steps * size) % len(rows)].reshape(epochs, steps, size)


def _forward(layers: Sequence[Layer], activation: _Activation, x: Array) -> Array:
    for matrix, bias in layers:
        x = activation(x @ matrix + bias)
    return x


def contraction(layer: Layer, activation: _Activation, x: Array) -> Array:
    """Return ‖∂h/∂x‖², averaged over the rows. For h = f(a) and a = x W + b, it is Σⱼ f′(aⱼ)² ‖Wⱼ‖²."""
    matrix, bias = layer
    inner = x @ matrix + bias
    _, slopes = jax.jvp(activation, (inner,), (jnp.ones_like(inner),))
    return (slopes**2).mean(axis=0) @ (matrix**2).sum(axis=0)


def _task_weights(recent_losses: Array, epoch: Array, weights: Array) -> Array:
    """Return the weights for this epoch, by dynamic weight averaging. They start at 1.

    Every five epochs they become K softmax(w), where w is each of the K tasks' last five losses over its five before.
    """
    ratios = recent_losses[_COMPARED_EPOCHS:].sum(axis=0) / jnp.maximum(
        recent_losses[:_COMPARED_EPOCHS].sum(axis=0), _LEAST_LOSS
    )
    is_due = (epoch >= 2 * _COMPARED_EPOCHS) & (epoch % _COMPARED_EPOCHS == 0)
    return jnp.where(is_due, len(weights) * jax.nn.softmax(ratios), weights)


def _optimiser(architecture: Architecture) -> Any:
    """Return the optimiser, working on all the weights as one vector, which compiles faster."""
    rate = architecture.learning_rate
    known = {"adam": optax.adam(rate), "sgd": optax.sgd(rate, _MOMENTUM), "rmsprop": optax.rmsprop(rate)}
    return optax.flatten(known[architecture.optimiser])


def _step(optimiser: Any, loss: Callable[..., Any], descent: _Descent, batch: Any) -> tuple[_Descent, Any]:
    """Take one step on one batch. `loss` returns its value and a report, which is passed on."""
    gradient, report = jax.grad(loss, has_aux=True)(descent.layers, batch)
    updates, state = optimiser.update(gradient, descent.optimiser_state)
    return _Descent(optax.apply_updates(descent.layers, updates), state), report


def _pretrain(architecture: Architecture, layers: Layers, x: Array, batches: Array, noise: Array) -> Layers:
    """Teach each layer in turn to rebuild the output of the one before. The two encoders go side by side."""
    activations = {
        "denoising": _ACTIVATIONS[architecture.denoising_activation],
        "contractive": _ACTIVATIONS[architecture.contractive_activation],
    }
    inputs: dict[str, Array] = dict.fromkeys(activations, x)
    optimiser = _optimiser(architecture)
    batches = batches.reshape(-1, architecture.batch_size)
    noise_of_batch = np.arange(len(batches)) % _NOISE_POOL

    def loss(autoencoders: Layers, batch: tuple[Array, Array]) -> tuple[Array, None]:
        rows, noise_position = batch
        total: Array = 0.0
        for name, (encoder, decoder) in autoencoders.items():
            clean = inputs[name][rows]
            shown = clean
            if name == "denoising":
                shown = clean + noise[noise_position, :, : clean.shape[1]]
            rebuilt = _forward([encoder, decoder], activations[name], shown)
            total += ((rebuilt - clean) ** 2).sum(axis=1).mean()
            if name == "contractive":
                total += architecture.contraction * contraction(encoder, activations[name], clean)
        return total, None

    pretrained: Layers = {name: [] for name in activations}
    for depth in range(max(len(architecture.denoising), len(architecture.contractive))):
        deep_enough = [name for name in activations if depth < len(layers[name])]
        autoencoders = {name: [layers[name][depth], layers[f"{name} decoders"][depth]] for name in deep_enough}
        start = _Descent(autoencoders, optimiser.init(autoencoders))
        descent, _ = jax.lax.scan(partial(_step, optimiser, loss), start, (batches, noise_of_batch))
        for name, (encoder, _) in descent.layers.items():
            pretrained[name].append(encoder)
            inputs[name] = _forward([encoder], activations[name], inputs[name])
    without_decoders = {name: part for name, part in layers.items() if not name.endswith("decoders")}
    return without_decoders | pretrained


def _outputs(architecture: Architecture, features: int, layers: Layers, x: Array) -> Array:
    """Return a column for each task. This is `SharedNetwork.outputs` in JAX, on scaled values."""
    branches = []
    if layers["denoising"]:
        branches.append(_forward(layers["denoising"], _ACTIVATIONS[architecture.denoising_activation], x[:, :features]))
    if layers["contractive"]:
        branches.append(
            _forward(layers["contractive"], _ACTIVATIONS[architecture.contractive_activation], x[:, :features])
        )
    if layers["parameters"]:
        branches.append(_forward(layers["parameters"], jax.nn.relu, x[:, features:]))
    shared = jnp.hstack(branches)

    outputs = []
    for task in range(sum(name.startswith("head") for name in layers)):
        *hidden, last = layers[f"head {task}"]
        outputs.append(_forward(hidden, jax.nn.relu, shared) @ last.matrix + last.bias)
    return jnp.hstack(outputs)


def _train_one(architecture: Architecture, features: int, inputs: _Inputs) -> TrainingOutcome:
    """Pretrain one network's encoders, and then train the whole network on the rows that have targets."""
    x = inputs.x
    layers = _pretrain(architecture, inputs.layers, x[:, :features], inputs.pretraining_batches, inputs.noise)
    optimiser = _optimiser(architecture)
    is_known = ~jnp.isnan(inputs.y)
    y = jnp.nan_to_num(inputs.y)
    tasks = y.shape[1]

    def loss(weights: Array, layers: Layers, rows: Array) -> tuple[Array, Array]:
        """Return the weighted loss, and a report of each task's sum of squares and count of labels."""
        squares = (is_known[rows] * (_outputs(architecture, features, layers, x[rows]) - y[rows]) ** 2).sum(axis=0)
        counts = is_known[rows].sum(axis=0)
        return weights @ (squares / jnp.maximum(counts, 1)), jnp.stack([squares, counts])

    def one_epoch(progress: _Progress, work: tuple[Array, Array]) -> tuple[_Progress, tuple[Array, Array]]:
        epoch, batches = work
        weights = _task_weights(progress.recent_losses, epoch, progress.weights)
        descent, reports = jax.lax.scan(partial(_step, optimiser, partial(loss, weights)), progress.descent, batches)
        squares, counts = reports[:, 0], reports[:, 1]
        losses = squares.sum(axis=0) / counts.sum(axis=0)
        recent_losses = jnp.vstack([progress.recent_losses[1:], losses])
        return _Progress(descent, recent_losses, weights), (losses, weights)

    start = _Progress(
        _Descent(layers, optimiser.init(layers)), jnp.ones((2 * _COMPARED_EPOCHS, tasks)), jnp.ones(tasks)
    )
    end, (losses, weights) = jax.lax.scan(one_epoch, start, (np.arange(architecture.epochs), inputs.labelled_batches))
    return TrainingOutcome(end.descent.layers, losses, weights)


def _train_all(architecture: Architecture, features: int, stacked: _Inputs) -> TrainingOutcome:
    return jax.vmap(partial(_train_one, architecture, features))(stacked)


@cache
def _compiled_training() -> Any:
    """Return `_train_all` for JAX to compile. Turning off XLA's fusion emitters halves the time to compile."""
    options: dict[str, Any] = {"xla_cpu_use_fusion_emitters": False}
    try:
        jax.jit(jnp.negative, compiler_options=options)(0)
    except jax.errors.JaxRuntimeError:  # not every JAX has that switch
        options = {}
    return jax.jit(_train_all, static_argnums=(0, 1), compiler_options=options)
