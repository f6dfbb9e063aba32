"""The estimators that a pipeline can name, each from the library that has it.

Only the parameters listed here reach a library, since some others would let a study file write files or open ports.
The first five search spaces are Table 6 of the paper that the `ultrasonic-rolling` example comes from.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any

from setpoint._numerics.arrays import Matrix, Vector
from setpoint._support.extras import EXTRAS, import_optional
from setpoint._support.names import listing, quote
from setpoint.models import exports
from setpoint.models.states import State
from setpoint.spec.methods import Range, Value


@dataclass(frozen=True)
class Kind:
    """One model that a pipeline can name: where its estimator comes from, what may be set, and how it is stored.

    Attributes:
        home: The estimator's module and class, such as `sklearn.svm.SVR`. It is imported on first use.
        export: Turns the fitted estimator, with the `x` and `y` it was fitted on, into arrays that predict without its
            library. `setpoint.models.exports` has these functions.
        space: The parameters that a tuner searches by default, each with its values or its `Range`.
        further: Other parameters that may be set.
        defaults: The parameters whose values differ from the library's defaults.
        seeded: Whether the estimator takes a `random_state`.
        single_precision: Whether it compares its inputs as float32.
        most_runs: The number of runs beyond which a fit takes minutes, if there is one.
        translate: Turns the parameters as a study file gives them into the estimator's keywords.
    """

    home: str
    export: Callable[[Any, Matrix, Vector], State]
    space: dict[str, tuple[Value, ...] | Range]
    further: tuple[str, ...] = ()
    defaults: dict[str, Any] = field(default_factory=dict)
    seeded: bool = True
    single_precision: bool = False
    most_runs: int | None = None
    translate: Callable[[dict[str, Any]], dict[str, Any]] = dict

    @property
    def extra(self) -> str | None:
        """The optional library that it needs, or None if its library is always installed."""
        library, _, _ = self.home.partition(".")
        return library if library in EXTRAS else None

    def estimator(self, parameters: Mapping[str, Value] | None = None, seed: int = 0) -> Any:
        """Build the estimator, unfitted.

        Args:
            parameters: Values that replace the defaults.
            seed: Its `random_state`, if it takes one.

        Returns:
            An estimator that keeps scikit-learn's protocol.
        """
        keywords = self.defaults | dict(parameters or {})
        if self.seeded:
            keywords["random_state"] = seed
        module_name, _, class_name = self.home.rpartition(".")
        module = import_optional(module_name) if self.extra else import_module(module_name)
        return getattr(module, class_name)(**self.translate(keywords))


def _with_kernel(keywords: dict[str, Any]) -> dict[str, Any]:
    """Replace the name of a Gaussian process's kernel by scikit-learn's object."""
    from sklearn.gaussian_process.kernels import RBF, ConstantKernel, WhiteKernel

    amplitude = ConstantKernel(constant_value=1, constant_value_bounds=(1e-2, 1e3))
    smooth = amplitude * RBF(length_scale=5, length_scale_bounds=(0.1, 1e3))
    noise = WhiteKernel(noise_level=0.1, noise_level_bounds=(1e-6, 10))
    kernels = {"rbf": smooth, "rbf+white": smooth + noise}
    if keywords["kernel"] not in kernels:
        raise ValueError(f"the kernel is {quote(keywords['kernel'])}, but must be {listing(kernels, 'or')}.")
    return keywords | {"kernel": kernels[keywords["kernel"]]}


_RATE = Range(0.01, 0.3, log=True)
"""The learning rates that are searched for boosted trees."""

_TREES = Range(50, 500, log=True)
"""The numbers of trees that are searched."""

MODELS = {
    "gradient-boosting": Kind(
        "sklearn.ensemble.GradientBoostingRegressor",
        exports.gradient_boosting,
        space={
            "n_estimators": (100, 200, 300, 400, 500),
            "max_depth": (3, 4, 5),
            "min_samples_leaf": (1, 2, 3),
            "min_samples_split": (2, 3, 4),
            "learning_rate": (0.01, 0.1, 0.2),
            "loss": ("huber", "absolute_error", "squared_error"),
        },
        further=("subsample", "max_features", "alpha"),
        single_precision=True,
        most_runs=20_000,
    ),
    "mlp": Kind(
        "sklearn.neural_network.MLPRegressor",
        exports.perceptron,
        space={
            "hidden_layer_sizes": ((100,), (100, 50), (100, 50, 10)),
            "activation": ("relu", "tanh"),
            "learning_rate_init": (0.001, 0.01, 0.1),
            "max_iter": (50, 200, 300),
            "batch_size": (6, 12, 21),
        },
        further=("solver", "alpha", "tol"),
        most_runs=20_000,
    ),
    "gaussian-process": Kind(
        "sklearn.gaussian_process.GaussianProcessRegressor",
        exports.process,
        space={
            "kernel": ("rbf", "rbf+white"),
            "alpha": (1e-5, 1e-4, 1e-3, 1e-2),
            "n_restarts_optimizer": (0, 3, 5, 8, 10),
        },
        defaults={"kernel": "rbf+white", "alpha": 1e-8},
        most_runs=1000,
        translate=_with_kernel,
    ),
    "random-forest": Kind(
        "sklearn.ensemble.RandomForestRegressor",
        exports.forest,
        space={
            "n_estimators": (300, 400, 500),
            "max_depth": (5, 10, 20, 30, 50),
            "min_samples_leaf": (2, 8, 10),
            "min_samples_split": (2, 5, 10),
        },
        further=("max_features", "max_samples"),
        single_precision=True,
        most_runs=10_000,
    ),
    "svr": Kind(
        "sklearn.svm.SVR",
        exports.support_vectors,
        space={
            "kernel": ("rbf", "linear", "poly"),
            "C": (0.01, 0.1, 1.0, 10.0, 100.0),
            "gamma": ("scale", 0.001, 0.01, 0.1, 1.0),
            "epsilon": (0.001, 0.01, 0.1, 1.0, 10.0, 100.0),
        },
        further=("degree", "coef0"),
        defaults={"max_iter": 200_000},
        seeded=False,
        most_runs=10_000,
    ),
    "linear": Kind(
        "sklearn.linear_model.Ridge",
        exports.linear,
        space={"alpha": Range(1e-3, 1e3, log=True)},
        defaults={"alpha": 1e-8},
        seeded=False,
    ),
    "knn": Kind(
        "sklearn.neighbors.KNeighborsRegressor",
        exports.neighbours,
        space={"n_neighbors": Range(1, 10), "weights": ("uniform", "distance"), "p": (1, 2)},
        seeded=False,
        most_runs=20_000,
    ),
    "decision-tree": Kind(
        "sklearn.tree.DecisionTreeRegressor",
        exports.tree,
        space={"max_depth": Range(2, 16), "min_samples_leaf": Range(1, 10)},
        further=("min_samples_split", "max_features", "ccp_alpha"),
        single_precision=True,
    ),
    "adaboost": Kind(
        "sklearn.ensemble.AdaBoostRegressor",
        exports.adaboost,
        space={
            "n_estimators": _TREES,
            "learning_rate": Range(0.01, 1.0, log=True),
            "loss": ("linear", "square", "exponential"),
        },
        single_precision=True,
        most_runs=20_000,
    ),
    "xgboost": Kind(
        "xgboost.XGBRegressor",
        exports.xgboost,
        space={
            "n_estimators": _TREES,
            "learning_rate": _RATE,
            "max_depth": Range(2, 8),
            "subsample": Range(0.5, 1.0),
            "reg_lambda": Range(0.1, 10.0, log=True),
        },
        further=("colsample_bytree", "min_child_weight", "reg_alpha", "gamma"),
        defaults={"n_jobs": 1, "verbosity": 0},
        single_precision=True,
    ),
    "lightgbm": Kind(
        "lightgbm.LGBMRegressor",
        exports.lightgbm,
        space={
            "n_estimators": _TREES,
            "learning_rate": _RATE,
            "num_leaves": Range(4, 64, log=True),
            "min_child_samples": Range(2, 20),
        },
        further=("max_depth", "colsample_bytree", "reg_lambda", "reg_alpha"),
        defaults={"n_jobs": 1, "verbose": -1, "min_child_samples": 5, "deterministic": True, "force_col_wise": True},
    ),
    "catboost": Kind(
        "catboost.CatBoostRegressor",
        exports.catboost,
        space={
            "iterations": _TREES,
            "learning_rate": _RATE,
            "depth": Range(2, 8),
            "l2_leaf_reg": Range(1.0, 10.0, log=True),
        },
        further=("subsample", "random_strength"),
        defaults={"iterations": 300, "thread_count": 1, "verbose": False, "allow_writing_files": False},
        single_precision=True,
    ),
    "whale-network": Kind(
        "setpoint.models.whale_network.WhaleNetworkRegressor",
        exports.whale_network,
        space={"hidden": Range(3, 15), "learning_rate": (0.003, 0.01, 0.03), "epochs": (100, 200, 500, 1000)},
        further=("whales", "iterations", "goal", "optimiser"),
        most_runs=20_000,
    ),
}
"""Every model that a pipeline can name, other than `auto` and `quadratic`."""

MULTI_OUTPUT_MODELS = ("whale-network",)
"""The models that learn all of a study's responses in one fit."""
