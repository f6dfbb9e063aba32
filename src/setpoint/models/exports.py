"""From each library's fitted estimator to arrays that predict without it (see `states`).

Every public function here can be the `export` of a `Kind`. It takes the fitted `model`, and the `x` and `y` that it was
fitted on.
"""

import json
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np

from setpoint._numerics.arrays import Matrix, Vector
from setpoint._numerics.trees.forest import Forest
from setpoint._numerics.trees.nodes import Tree, Trees
from setpoint.errors import FitError
from setpoint.models.states import KernelSum, Neighbours, Network

_Boosted = TypeVar("_Boosted", Trees, Forest)

_CHECKED_ROWS = 20
"""How many rows the exported trees must predict as their library does."""

_DIVERGED = 100
"""Predictions whose range is this many times that of the response show that boosting has diverged."""

_LARGEST_MISMATCH = 1e-4
"""How much the gap between the library's predictions and the exported trees' may vary from row to row."""


def linear(model: Any, x: Matrix, y: Vector) -> Network:
    """Export a scikit-learn linear model, as a network of one layer."""
    return Network((model.coef_[:, None],), (np.array([model.intercept_], dtype=float),), "identity")


def perceptron(model: Any, x: Matrix, y: Vector) -> Network:
    """Export an `MLPRegressor`."""
    return Network(tuple(model.coefs_), tuple(model.intercepts_), model.activation)


def whale_network(model: Any, x: Matrix, y: Vector) -> Network:
    """Export a `WhaleNetworkRegressor`, which already holds its network as arrays."""
    return model.network_


def neighbours(model: Any, x: Matrix, y: Vector) -> Neighbours:
    """Export a `KNeighborsRegressor`, which is its training rows."""
    if model.p < 1:  # scikit-learn allows it, and the k-d tree that predicts does not
        raise FitError(f"p is {model.p}, but must be 1 or more.")
    return Neighbours(x, y, count=int(model.n_neighbors), by_distance=model.weights == "distance", norm=float(model.p))


def support_vectors(model: Any, x: Matrix, y: Vector) -> KernelSum:
    """Export an `SVR`. A `gamma` that is given by name is worked out as scikit-learn does."""
    gamma = model.gamma
    if gamma == "scale":
        gamma = 1 / (x.shape[1] * x.var()) if x.var() else 1.0
    elif gamma == "auto":
        gamma = 1 / x.shape[1]
    return KernelSum(
        kernel=model.kernel,
        points=x[model.support_],
        weights=model.dual_coef_[0],
        base=float(model.intercept_[0]),
        gamma=float(gamma),
        degree=int(model.degree),
        offset=float(model.coef0),
    )


def process(model: Any, x: Matrix, y: Vector) -> KernelSum:
    """Export the mean of a `GaussianProcessRegressor` whose kernel is a constant times an RBF, perhaps plus noise."""
    parameters = {path.split("__")[-1]: value for path, value in model.kernel_.get_params().items()}
    weights = parameters["constant_value"] * model.alpha_
    return KernelSum("rbf", x, weights, base=0.0, gamma=0.5 / float(parameters["length_scale"]) ** 2)


def tree(model: Any, x: Matrix, y: Vector) -> Trees:
    """Export a `DecisionTreeRegressor`."""
    return Trees.of([_scikit_learn_tree(model)], 1.0)


def forest(model: Any, x: Matrix, y: Vector) -> Trees:
    """Export a scikit-learn forest, such as `RandomForestRegressor`, as the mean of its trees."""
    trees = [_scikit_learn_tree(member) for member in model.estimators_]
    return Trees.of(trees, 1 / len(trees))


def adaboost(model: Any, x: Matrix, y: Vector) -> Trees:
    """Export an `AdaBoostRegressor`, as the weighted median of its trees."""
    trees = [_scikit_learn_tree(member) for member in model.estimators_]
    return Trees.of(trees, model.estimator_weights_[: len(trees)], median=True)


def gradient_boosting(model: Any, x: Matrix, y: Vector) -> Trees:
    """Export a `GradientBoostingRegressor`."""
    trees = [_scikit_learn_tree(member) for member in model.estimators_[:, 0]]
    return _with_base(Trees.of(trees, model.learning_rate), model, x, y)


def xgboost(model: Any, x: Matrix, y: Vector) -> Trees:
    """Export an `XGBRegressor`."""
    dump = json.loads(model.get_booster().save_raw("json"))
    trees = [_xgboost_tree(one) for one in dump["learner"]["gradient_booster"]["model"]["trees"]]
    return _with_base(Trees.of(trees, 1.0), model, x, y)


def lightgbm(model: Any, x: Matrix, y: Vector) -> Trees:
    """Export an `LGBMRegressor`."""
    trees = [_lightgbm_tree(dump["tree_structure"]) for dump in model.booster_.dump_model()["tree_info"]]
    return _with_base(Trees.of(trees, 1.0), model, x, y)


def catboost(model: Any, x: Matrix, y: Vector) -> Forest:
    """Export a `CatBoostRegressor`, whose trees are oblivious."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "trees.json"
        model.save_model(str(path), format="json")
        dumps = json.loads(path.read_bytes())["oblivious_trees"]

    # A split is a column and a threshold. A shallow tree is padded with a split that no row passes.
    depth = max(1, *(len(dump["splits"] or ()) for dump in dumps))
    splits = np.tile([0, np.inf], (depth, len(dumps), 1))
    leaves = np.zeros((len(dumps), 2**depth))
    for position, dump in enumerate(dumps):
        leaves[position, : len(dump["leaf_values"])] = dump["leaf_values"]
        for bit, split in enumerate(dump["splits"] or ()):
            our_depth = depth - 1 - bit  # CatBoost's first split is a leaf's lowest bit, and ours is the highest
            splits[our_depth, position] = split["float_feature_index"], np.float32(split["border"])

    questions, asked = np.unique(splits.reshape(-1, 2), axis=0, return_inverse=True)
    columns, thresholds = questions.T
    trees = Forest(columns.astype(np.intp), thresholds, asked.reshape(depth, -1), leaves, base=0.0)
    return _with_base(trees, model, x, y)


def _scikit_learn_tree(model: Any) -> Tree:
    nodes = model.tree_
    return Tree(nodes.feature, nodes.threshold, nodes.children_left, nodes.children_right, nodes.value[:, 0, 0])


def _xgboost_tree(dump: dict[str, Any]) -> Tree:
    # One array holds the thresholds of the splits and the values of the leaves.
    conditions = np.array(dump["split_conditions"], dtype=np.float32)
    return Tree(
        columns=np.array(dump["split_indices"]),
        # XGBoost goes left below a float32 threshold, and so right above the float32 before that.
        thresholds=np.nextafter(conditions, np.float32(-np.inf)),
        left=np.array(dump["left_children"]),
        right=np.array(dump["right_children"]),
        values=conditions,
    )


class _Node(NamedTuple):
    """One entry of each of a `Tree`'s arrays. By default it is a leaf."""

    column: int = 0
    threshold: float = 0.0
    left: int = -1
    right: int = -1
    value: float = 0.0


def _lightgbm_tree(root: dict[str, Any]) -> Tree:
    """Number LightGBM's nested nodes breadth first."""
    queue = [root]
    nodes = []
    for node in queue:  # it grows as it is read
        if "leaf_value" in node:
            nodes.append(_Node(value=node["leaf_value"]))
        else:
            nodes.append(_Node(node["split_feature"], node["threshold"], left=len(queue), right=len(queue) + 1))
            queue += [node["left_child"], node["right_child"]]
    return Tree(*(np.array(entries) for entries in zip(*nodes, strict=True)))


def _with_base(trees: _Boosted, model: Any, x: Matrix, y: Vector) -> _Boosted:
    """Set the trees' constant: the library's prediction less theirs. Raise `FitError` if that differs between rows.

    The rows are rounded to float32, so that one on a threshold goes the same way in either precision.
    """
    rows = x[:_CHECKED_ROWS].astype(np.float32).astype(float)
    predicted = model.predict(rows)
    bases = predicted - trees.predict(rows)
    if np.ptp(bases) <= _LARGEST_MISMATCH:
        return replace(trees, base=float(bases.mean()))
    if np.ptp(predicted) <= _DIVERGED * np.ptp(y):
        raise FitError(f"The trees of this release of {type(model).__name__} cannot be read. Upgrade setpoint.")
    raise FitError("It diverges. Lower learning_rate.")
