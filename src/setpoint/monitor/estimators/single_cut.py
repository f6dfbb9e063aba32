"""The paper's estimators and the baselines. They see one cut's features and cutting parameters, and no history.

The names of these records' fields are part of the file format.
"""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from setpoint._numerics.arrays import Mask, Matrix, Vector
from setpoint._numerics.scaling import Scaler, mean_and_sd
from setpoint._numerics.validation.fold_scorer import FoldScorer
from setpoint._numerics.validation.folds import plan_folds
from setpoint.features.encoding import Encoding
from setpoint.features.rankings import sample_rows
from setpoint.models import exports
from setpoint.models.multitask import SharedNetwork
from setpoint.models.states import KernelSum
from setpoint.monitor.history import CutHistory
from setpoint.spec.methods import Range
from setpoint.tuning.tuners import tune

KernelMachine = Literal["svr", "kelm"]
"""Support vector regression, or the kernel extreme learning machine, which is kernel ridge regression."""

# The baseline `svr` has these hyperparameters.
_UNTUNED = {"C": 10.0}

# Tuning searches these ranges.
_SEARCHED = {"C": Range(0.1, 1000.0, log=True), "gamma": Range(1e-3, 10.0, log=True)}

# Tuning tries this many sets of hyperparameters.
_TRIALS = 30

# Each set is scored on this many folds.
_INNER_FOLDS = 4

# Tuning uses at most this many cuts.
_MOST_TUNING_CUTS = 300

# A kernel machine learns from at most this many cuts.
_MOST_FITTED_CUTS = 3000


@dataclass(frozen=True)
class SingleCutInputs:
    """How a cut becomes a row of inputs: its features and then its parameters, each from 0 to 1 in training.

    Attributes:
        encoding: The encoding of the cutting parameters, which gives categories their columns.
        fill: The mean of each feature, which stands in where it has no reading yet.
        low: The least training value of each input.
        span: Its range.
    """

    encoding: Encoding
    fill: Vector
    low: Vector
    span: Vector

    @classmethod
    def learn(cls, history: CutHistory, categorical: Mask) -> "SingleCutInputs":
        """Learn the encoding and the scales from the training cuts."""
        encoding = Encoding.learn(history.parameters, range(len(categorical)), categorical)
        readings = (~np.isnan(history.features)).sum(axis=0)
        fill = np.nansum(history.features, axis=0) / np.maximum(readings, 1)
        low, span = Scaler.to_unit_range(_unscaled_inputs(history, encoding, fill))
        return cls(encoding, fill, low, span)

    def __call__(self, history: CutHistory) -> Matrix:
        """Return a row of inputs for each cut."""
        return Scaler(self.low, self.span).transform(_unscaled_inputs(history, self.encoding, self.fill))


@dataclass(frozen=True)
class SingleCutEstimator:
    """The fitted estimator of one response: mean + sd × state(inputs).

    Attributes:
        scaling: The transformation from a cut to a row of inputs.
        state: A kernel machine or a network; or None, to estimate the mean for every cut.
        mean: The mean of the measured values, or 0 if the state works in the response's own unit.
        sd: Their standard deviation, or 1 in that case.
    """

    scaling: SingleCutInputs
    state: KernelSum | SharedNetwork | None
    mean: float = 0.0
    sd: float = 1.0

    def predict(self, history: CutHistory) -> Vector:
        """Estimate the response at each cut."""
        if self.state is None:
            return np.full(len(history.tool), float(self.mean))
        return self.mean + self.sd * self.state.predict(self.scaling(history))


def fit_mean(history: CutHistory, y: Vector, categorical: Mask, seed: int) -> SingleCutEstimator:
    """Fit the baseline that estimates the mean measured value for every cut."""
    return SingleCutEstimator(SingleCutInputs.learn(history, categorical), state=None, mean=float(y.mean()))


def fit_kernel_machine(
    history: CutHistory, y: Vector, categorical: Mask, seed: int, *, kind: KernelMachine, tuned: bool
) -> SingleCutEstimator:
    """Fit a machine with a radial kernel to the measured cuts, perhaps tuned by the paper's whale optimiser."""
    rng = np.random.default_rng(seed)
    inputs = SingleCutInputs.learn(history, categorical)
    x = inputs(history)
    mean, sd = mean_and_sd(y)
    z = (y - mean) / sd
    hyperparameters = _tuned_hyperparameters(kind, history, x, z, rng) if tuned else _UNTUNED

    rows = sample_rows(len(y), _MOST_FITTED_CUTS, rng)
    points = x[rows]
    machine = _new_machine(kind, hyperparameters).fit(points, z[rows])
    if kind == "kelm":
        state = KernelSum("rbf", points, machine.dual_coef_, 0.0, hyperparameters["gamma"])
    else:
        state = exports.support_vectors(machine, points, z)
    return SingleCutEstimator(inputs, state, mean, sd)


def _unscaled_inputs(history: CutHistory, encoding: Encoding, fill: Vector) -> Matrix:
    features = np.where(np.isnan(history.features), fill, history.features)
    return np.hstack([features, encoding(history.parameters)])


def _new_machine(kind: KernelMachine, hyperparameters: dict[str, Any]) -> Any:
    from sklearn.kernel_ridge import KernelRidge
    from sklearn.svm import SVR

    if kind == "kelm":
        return KernelRidge(alpha=1 / hyperparameters["C"], kernel="rbf", gamma=hyperparameters["gamma"])
    return SVR(**hyperparameters)


def _tuned_hyperparameters(
    kind: KernelMachine, history: CutHistory, x: Matrix, z: Vector, rng: np.random.Generator
) -> dict[str, Any]:
    """Tune by leaving whole tools out, or with one tool by estimating its later cuts from its earlier ones."""
    rows = sample_rows(len(z), _MOST_TUNING_CUTS, rng)
    has_several_tools = np.ptp(history.tool[rows]) > 0
    tools = history.tool[rows] if has_several_tools else None
    order = None if has_several_tools else history.count[rows]
    plan = plan_folds(np.arange(len(rows)), groups=tools, times=order, points=len(rows), rng=rng, folds=_INNER_FOLDS)
    scorer = FoldScorer(x[rows], z[rows], plan.folds)
    return tune(lambda tried: scorer.loss(_new_machine(kind, tried)), _SEARCHED, "enhanced-whale", _TRIALS, rng).best
