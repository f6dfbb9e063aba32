import jax
import numpy as np
import pytest
from sklearn.base import clone

from setpoint import SetpointError
from setpoint.models import MultiTaskRegressor
from setpoint.models import multitask_training as training
from setpoint.models.multitask import ACTIVATIONS, Architecture, TrainingSet, train_networks

SMALL = {"denoising": (12,), "contractive": (12,), "epochs": 150, "pretraining_epochs": 5}


def tasks(rows, seed=0):
    """Generated: six features of two causes, a cutting parameter, and three tasks."""
    rng = np.random.default_rng(seed)
    causes, feed = rng.random((rows, 2)), rng.random(rows)
    x = np.column_stack([causes @ [[1, 2, 0, 1, -1, 3], [0, 1, 2, -1, 1, 1]], feed])
    return x, np.column_stack([100 * causes[:, 0], causes[:, 1] + feed, causes.sum(axis=1)])


@pytest.fixture(scope="module")
def fitted():
    x, y = tasks(150)
    y[:50, 0], y[50:100, 1:], y[140:] = np.nan, np.nan, np.nan
    return MultiTaskRegressor(parameters=1, **SMALL).fit(x, y)


def test_every_task_is_learned_from_partly_labelled_rows(fitted):
    x, y = tasks(200, seed=1)
    assert (np.abs(fitted.predict(x) - y).mean(axis=0) < 0.15 * y.std(axis=0)).all()
    assert clone(fitted).get_params() == fitted.get_params()


def test_dynamic_weight_averaging_follows_the_losses(fitted):
    losses, weights = fitted.losses_, fitted.task_weights_
    assert (weights[:10] == 1).all()
    for epoch in (10, 15, 100):
        rates = np.exp(losses[epoch - 5 : epoch].mean(axis=0) / losses[epoch - 10 : epoch - 5].mean(axis=0))
        assert weights[epoch : epoch + 5] == pytest.approx(np.tile(3 * rates / rates.sum(), (5, 1)), rel=1e-4)


@pytest.mark.parametrize("name", ACTIVATIONS)
def test_the_penalty_is_the_true_jacobian(name):
    rng, activation = np.random.default_rng(0), getattr(jax.nn, name)
    matrix, bias, x = rng.normal(size=(4, 3)), rng.normal(size=3), rng.normal(size=(5, 4))
    jacobians = jax.vmap(jax.jacobian(lambda row: activation(row @ matrix + bias)))(x)
    found = float(training.contraction((matrix, bias), activation, x))
    assert found == pytest.approx(float((jacobians**2).sum()) / 5, rel=1e-5)


@pytest.mark.parametrize(
    ("first", "second", "optimiser"),
    [("sigmoid", "tanh", "adam"), ("softplus", "elu", "sgd"), ("relu", "selu", "rmsprop")],
)
def test_numpy_predicts_what_jax_trained(first, second, optimiser):
    x, y = tasks(32)
    x, y = ((part - part.min(axis=0)) / np.ptp(part, axis=0) for part in (x, y[:, :2]))
    design = Architecture(denoising_activation=first, contractive_activation=second, optimiser=optimiser, **SMALL)
    ((layers, losses, _),) = training.train(design, [TrainingSet(x, y, 0)], 6)
    (trained,) = train_networks(design, [TrainingSet(x, y, 0)], 1)
    assert trained.network.outputs(x) == pytest.approx(np.array(training._outputs(design, 6, layers, x)), abs=1e-5)
    assert losses[-1].sum() < 0.75 * y.var(axis=0).sum()  # the loss of the means, at which the heads start


def test_unlabelled_rows_serve_pretraining_and_batched_networks_keep_apart():
    (x, y), design = tasks(48), Architecture(**SMALL | {"epochs": 5})
    y[24:] = np.nan
    shuffled = x.copy()
    shuffled[24:, 0] = x[24:, 0][::-1]
    lessons = [TrainingSet(x, y, 0), TrainingSet(shuffled, y, 0), TrainingSet(x, y, 0)]
    first, other, again = (trained.network.outputs(x) for trained in train_networks(design, lessons, 1))
    assert first == pytest.approx(again, rel=1e-5) and first != pytest.approx(other, rel=1e-5)


def test_a_misspelt_activation_is_refused():
    with pytest.raises(SetpointError, match="selu"):
        MultiTaskRegressor(denoising_activation="sleu").fit(*tasks(20))
