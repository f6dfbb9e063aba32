"""Training the multi-task network in JAX: pretraining and fine-tuning are one compiled program, over many networks.

Chance is drawn beforehand in NumPy (first weights, the order of the rows, a pool of noise), which keeps the program
small and so quick to compile.
"""

from collections.abc import Callable, Sequence
from functools import cache, partial
from itertools import pairwise
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax

from setpoint._numerics.arrays import Indices, Matrix, Vector
from setpoint.models.multitask import Architecture, TrainingSet

Array = Any
Layers = dict[str, list[tuple[Array, Array]]]

_ACTIVATIONS = {name: getattr(jax.nn, name) for name in ("sigmoid", "tanh", "softplus", "elu", "relu", "selu")}
_SPAN = 5  # epochs, over which dynamic weight averaging compares losses
_NOISE_POOL = 61  # batches; a prime, so that no row meets the same noise in every epoch
_MOMENTUM = 0.9


def train(design: Architecture, lessons: Sequence[TrainingSet], features: int) -> list[tuple[Layers, Matrix, Matrix]]:
    """For each lesson of scaled values: the layers, and each epoch's losses and weights."""
    rows = max(len(lesson.x) for lesson in lessons)
    labelled = [np.flatnonzero(~np.isnan(lesson.y).all(axis=1)) for lesson in lessons]
    steps = [-(-size // design.batch_size) for size in (rows, max(map(len, labelled)))]
    width, drawn = max(features, *design.denoising[:-1], 1), []
    for (x, y, seed), some in zip(lessons, labelled, strict=True):
        rng, padding = np.random.default_rng(seed), ((0, rows - len(x)), (0, 0))
        drawn.append(
            (
                _first_layers(design, features, x.shape[1] - features, np.nanmean(y, axis=0), rng),
                np.pad(x, padding).astype(np.float32),
                np.pad(y, padding).astype(np.float32),
                _batches(np.arange(len(x)), design.pretraining_epochs, steps[0], design.batch_size, rng),
                _batches(some, design.epochs, steps[1], design.batch_size, rng),
                design.noise * rng.standard_normal((_NOISE_POOL, design.batch_size, width), dtype=np.float32),
            )
        )
    found = jax.device_get(_train_all()(design, features, *jax.tree.map(lambda *parts: np.stack(parts), *drawn)))
    return [jax.tree.map(lambda part, k=k: part[k], found) for k in range(len(lessons))]


def _first_layers(
    design: Architecture, features: int, parameters: int, means: Vector, rng: np.random.Generator
) -> Layers:
    """A head starts near its task's mean. Far from it, the first steps can switch all its units off for good."""

    def stack(*sizes: int) -> list[tuple[Array, Array]]:
        shapes = pairwise(sizes)
        return [(rng.normal(0, n**-0.5, (n, m)).astype(np.float32), np.full(m, 0.1, np.float32)) for n, m in shapes]

    layers = {"parameters": stack(parameters, design.parameter_nodes) if parameters else []}
    for name, sizes in (("denoising", design.denoising), ("contractive", design.contractive)):
        layers[name] = stack(features, *sizes)
        layers[f"{name} decoders"] = [stack(*matrix.shape[::-1])[0] for matrix, _ in layers[name]]
    shared = sum(design.denoising[-1:] + design.contractive[-1:]) + design.parameter_nodes * bool(parameters)
    for k, mean in enumerate(means):
        *hidden, (matrix, _) = stack(shared, *design.head(k), 1)
        layers[f"head {k}"] = [*hidden, (matrix / 10, np.full(1, mean, np.float32))]
    return layers


def _batches(rows: Indices, epochs: int, steps: int, size: int, rng: np.random.Generator) -> Indices:
    """Each epoch shuffles the rows, and starts over on them to fill its last batch."""
    shuffled = rng.permuted(np.tile(rows.astype(np.int32), (epochs, 1)), axis=1)
    return shuffled[:, np.arange(steps * size) % len(rows)].reshape(epochs, steps, size)


def _through(layers: Sequence[tuple[Array, Array]], activation: Callable[[Array], Array], x: Array) -> Array:
    for matrix, bias in layers:
        x = activation(x @ matrix + bias)
    return x


def contraction(layer: tuple[Array, Array], activation: Callable[[Array], Array], x: Array) -> Array:
    """‖∂h/∂x‖², averaged over the rows. For h = f(x W + b) it is Σⱼ f′(aⱼ)² ‖Wⱼ‖²."""
    inner = x @ layer[0] + layer[1]
    slopes = jax.jvp(activation, (inner,), (jnp.ones_like(inner),))[1]
    return (slopes**2).mean(axis=0) @ (layer[0] ** 2).sum(axis=0)


def task_weights(history: Array, epoch: Array, weights: Array) -> Array:
    """Every five epochs, K softmax(w), where w is a task's last five losses over its five before. At first, 1."""
    rates = history[_SPAN:].sum(axis=0) / jnp.maximum(history[:_SPAN].sum(axis=0), 1e-12)
    return jnp.where((epoch >= 2 * _SPAN) & (epoch % _SPAN == 0), len(weights) * jax.nn.softmax(rates), weights)


def _optimiser(design: Architecture) -> Any:
    """On all the weights as one vector, which compiles faster."""
    rate = design.learning_rate
    known = {"adam": optax.adam(rate), "sgd": optax.sgd(rate, _MOMENTUM), "rmsprop": optax.rmsprop(rate)}
    return optax.flatten(known[design.optimiser])


def _step(optimiser: Any, loss: Callable[..., Any], carry: tuple[Any, Any], batch: Any) -> tuple[tuple[Any, Any], Any]:
    values, state = carry
    slopes, seen = jax.grad(loss, has_aux=True)(values, batch)
    updates, state = optimiser.update(slopes, state)
    return (optax.apply_updates(values, updates), state), seen


def _pretrained(design: Architecture, layers: Layers, x: Array, batches: Array, noise: Array) -> Layers:
    """Layer by layer, each learning to rebuild the output of the one before. The two encoders go side by side."""
    activations = {
        "denoising": _ACTIVATIONS[design.denoising_activation],
        "contractive": _ACTIVATIONS[design.contractive_activation],
    }
    inputs: dict[str, Array] = dict.fromkeys(activations, x)
    optimiser = _optimiser(design)
    done: Layers = {name: [] for name in activations}
    batches = batches.reshape(-1, design.batch_size)

    def loss(pairs: Layers, batch: tuple[Array, Array]) -> tuple[Array, None]:
        total: Array = 0.0
        for name, pair in pairs.items():
            clean: Array = inputs[name][batch[0]]
            shown = clean + noise[batch[1], :, : clean.shape[1]] if name == "denoising" else clean
            total += ((_through(pair, activations[name], shown) - clean) ** 2).sum(axis=1).mean()
            total += design.contraction * contraction(pair[0], activations[name], clean) if name == "contractive" else 0
        return total, None

    for depth in range(max(len(design.denoising), len(design.contractive))):
        pairs = {
            name: [layers[name][depth], layers[f"{name} decoders"][depth]] for name in done if depth < len(layers[name])
        }
        (pairs, _), _ = jax.lax.scan(
            partial(_step, optimiser, loss),
            (pairs, optimiser.init(pairs)),
            (batches, np.arange(len(batches)) % _NOISE_POOL),
        )
        for name, pair in pairs.items():
            done[name].append(pair[0])
            inputs[name] = _through(pair[:1], activations[name], inputs[name])
    return {name: some for name, some in layers.items() if "decoders" not in name} | done


def _outputs(design: Architecture, features: int, layers: Layers, x: Array) -> Array:
    branches = (
        (layers["denoising"], _ACTIVATIONS[design.denoising_activation], x[:, :features]),
        (layers["contractive"], _ACTIVATIONS[design.contractive_activation], x[:, :features]),
        (layers["parameters"], jax.nn.relu, x[:, features:]),
    )
    shared = jnp.hstack([_through(*branch) for branch in branches if branch[0]])
    heads = [layers[f"head {k}"] for k in range(len(layers) - len(branches))]
    return jnp.hstack([_through(head[:-1], jax.nn.relu, shared) @ head[-1][0] + head[-1][1] for head in heads])


def _train_one(
    design: Architecture,
    features: int,
    layers: Layers,
    x: Array,
    y: Array,
    unlabelled: Array,
    labelled: Array,
    noise: Array,
) -> tuple[Layers, Array, Array]:
    layers, optimiser = _pretrained(design, layers, x[:, :features], unlabelled, noise), _optimiser(design)
    known, y = ~jnp.isnan(y), jnp.nan_to_num(y)

    def loss(weights: Array, layers: Layers, rows: Array) -> tuple[Array, Array]:
        squares = (known[rows] * (_outputs(design, features, layers, x[rows]) - y[rows]) ** 2).sum(axis=0)
        counts = known[rows].sum(axis=0)
        return weights @ (squares / jnp.maximum(counts, 1)), jnp.stack([squares, counts])

    def one_epoch(carry: tuple[Any, Array, Array], epoch: tuple[Array, Array]) -> tuple[Any, tuple[Array, Array]]:
        learning, history, weights = carry
        weights = task_weights(history, epoch[0], weights)
        learning, seen = jax.lax.scan(partial(_step, optimiser, partial(loss, weights)), learning, epoch[1])
        losses = seen[:, 0].sum(axis=0) / seen[:, 1].sum(axis=0)
        return (learning, jnp.vstack([history[1:], losses]), weights), (losses, weights)

    start = (layers, optimiser.init(layers)), jnp.ones((2 * _SPAN, y.shape[1])), jnp.ones(y.shape[1])
    ((layers, _), _, _), (losses, weights) = jax.lax.scan(one_epoch, start, (np.arange(design.epochs), labelled))
    return layers, losses, weights


def _train_batch(design: Architecture, features: int, *batched: Any) -> Any:
    return jax.vmap(partial(_train_one, design, features))(*batched)


@cache
def _train_all() -> Any:
    """Without fusion emitters it compiles in half the time. Not every JAX has that switch."""
    options: dict[str, Any] = {"xla_cpu_use_fusion_emitters": False}
    try:
        jax.jit(jnp.negative, compiler_options=options)(0)
    except jax.errors.JaxRuntimeError:
        options = {}
    return jax.jit(_train_batch, static_argnums=(0, 1), compiler_options=options)
