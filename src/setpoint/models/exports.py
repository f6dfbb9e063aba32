"""From each library's fitted estimator to its state. Each function also gets the rows that it was fitted on."""

import json
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from setpoint._numerics.arrays import Matrix, Vector
from setpoint._numerics.trees.forest import Forest
from setpoint._numerics.trees.nodes import Tree, Trees
from setpoint.errors import FitError
from setpoint.models.states import KernelSum, Neighbours, Network

Boosted = TypeVar("Boosted", Trees, Forest)

_CHECKED_ROWS = 20
_DIVERGED = 100  # times the range of the response


def linear(model: Any, x: Matrix, y: Vector) -> Network:
    return Network((model.coef_[:, None],), (np.array([model.intercept_], dtype=float),), "identity")


def perceptron(model: Any, x: Matrix, y: Vector) -> Network:
    return Network(tuple(model.coefs_), tuple(model.intercepts_), model.activation)


def neighbours(model: Any, x: Matrix, y: Vector) -> Neighbours:
    if model.p < 1:  # scikit-learn allows it, and the k-d tree that predicts does not
        raise FitError(f"p is {model.p}, but must be 1 or more.")
    return Neighbours(x, y, int(model.n_neighbors), model.weights == "distance", float(model.p))


def support_vectors(model: Any, x: Matrix, y: Vector) -> KernelSum:
    gamma = {"scale": 1 / (x.shape[1] * x.var()) if x.var() else 1.0, "auto": 1 / x.shape[1]}.get(
        model.gamma, model.gamma
    )
    weights, base = model.dual_coef_[0], float(model.intercept_[0])
    return KernelSum(
        model.kernel, x[model.support_], weights, base, float(gamma), int(model.degree), float(model.coef0)
    )


def process(model: Any, x: Matrix, y: Vector) -> KernelSum:
    settings = {name.rpartition("__")[2]: value for name, value in model.kernel_.get_params().items()}
    return KernelSum(
        "rbf", x, settings["constant_value"] * model.alpha_, 0.0, 0.5 / float(settings["length_scale"]) ** 2
    )


def _grown(model: Any) -> Tree:
    tree = model.tree_
    return Tree(tree.feature, tree.threshold, tree.children_left, tree.children_right, tree.value[:, 0, 0])


def tree(model: Any, x: Matrix, y: Vector) -> Trees:
    return Trees.of([_grown(model)], 1.0)


def forest(model: Any, x: Matrix, y: Vector) -> Trees:
    return Trees.of([_grown(member) for member in model.estimators_], 1 / len(model.estimators_))


def adaboost(model: Any, x: Matrix, y: Vector) -> Trees:
    trees = [_grown(member) for member in model.estimators_]
    return Trees.of(trees, model.estimator_weights_[: len(trees)], median=True)


def gradient_boosting(model: Any, x: Matrix, y: Vector) -> Trees:
    trees = Trees.of([_grown(member) for member in model.estimators_[:, 0]], model.learning_rate)
    return _with_base(trees, model, x, y)


def xgboost(model: Any, x: Matrix, y: Vector) -> Trees:
    """It goes left below a float32 threshold, and so right above the float32 before that."""
    trees = []
    for dump in json.loads(model.get_booster().save_raw("json"))["learner"]["gradient_booster"]["model"]["trees"]:
        columns, left, right = (np.array(dump[key]) for key in ("split_indices", "left_children", "right_children"))
        values = np.array(dump["split_conditions"], dtype=np.float32)
        trees.append(Tree(columns, np.nextafter(values, np.float32(-np.inf)), left, right, values))
    return _with_base(Trees.of(trees, 1.0), model, x, y)


def lightgbm(model: Any, x: Matrix, y: Vector) -> Trees:
    trees = []
    for dump in model.booster_.dump_model()["tree_info"]:
        waiting, nodes = [dump["tree_structure"]], []
        for node in waiting:
            if "leaf_value" in node:
                nodes.append((0, 0.0, -1, -1, node["leaf_value"]))
            else:
                nodes.append((node["split_feature"], node["threshold"], len(waiting), len(waiting) + 1, 0.0))
                waiting += node["left_child"], node["right_child"]
        trees.append(Tree(*map(np.array, zip(*nodes, strict=True))))
    return _with_base(Trees.of(trees, 1.0), model, x, y)


def catboost(model: Any, x: Matrix, y: Vector) -> Forest:
    """Its first split is a leaf's lowest bit. A shallow tree is padded with a question that no row passes."""
    with tempfile.TemporaryDirectory() as folder:
        model.save_model(path := str(Path(folder) / "trees.json"), format="json")
        dumps = json.loads(Path(path).read_bytes())["oblivious_trees"]
    depth = max(1, *(len(dump["splits"] or ()) for dump in dumps))
    splits, leaves = np.tile([0, np.inf], (depth, len(dumps), 1)), np.zeros((len(dumps), 2**depth))
    for k, dump in enumerate(dumps):
        leaves[k, : len(dump["leaf_values"])] = dump["leaf_values"]
        for bit, split in enumerate(dump["splits"] or ()):
            splits[-1 - bit, k] = split["float_feature_index"], np.float32(split["border"])
    questions, asked = np.unique(splits.reshape(-1, 2), axis=0, return_inverse=True)
    trees = Forest(questions[:, 0].astype(np.intp), questions[:, 1], asked.reshape(depth, -1), leaves, 0.0)
    return _with_base(trees, model, x, y)


def _with_base(trees: Boosted, model: Any, x: Matrix, y: Vector) -> Boosted:
    """The constant is what the library predicts beyond the trees. If it varies, they were misread.

    The rows are rounded to float32, so that one on a threshold goes the same way in either precision.
    """
    rows = x[:_CHECKED_ROWS].astype(np.float32).astype(float)
    predicted = model.predict(rows)
    bases = predicted - trees.predict(rows)
    if not np.ptp(bases) <= 1e-4:
        if not np.ptp(predicted) <= _DIVERGED * np.ptp(y):
            raise FitError("It diverges. Lower learning_rate.")
        raise FitError(f"The trees of this release of {type(model).__name__} cannot be read. Upgrade setpoint.")
    return replace(trees, base=float(bases.mean()))
