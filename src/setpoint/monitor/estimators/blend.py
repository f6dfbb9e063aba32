"""The default estimator: a blend of a Gaussian process (GP) and extra trees, on the changes since the first cut.

Each cut has three kinds of input:

    c  (features,)    the standardised change of each feature since the tool's first cut
    r  a number       √(age / usual age + 0.03)
    p  (parameters,)  the standardised cutting parameters

    estimate = 0.4 × (GP(c, r, p)² + floor) + 0.6 × trees(c, r, p)

The GP works on √(y − floor), since scatter grows with wear. The floor is the lowest measured value of the response y,
less 0.3 standard deviations. The GP's kernel is a sum of these, each with a fitted amplitude,
where near(x) = exp(−|x − x'|² / (2 length²)):

    shared by all tools    p·p'   near(p)   c·c'   near(c)   near(r)   r r'   r r' p·p'   r r' near(p)
    within one tool        1      r r'      min(r, r')²
    noise

Tools differ from each other for reasons that no column holds. The GP therefore gives each training tool an offset,
a slope and a random walk of its own, so that cutting parameters are judged by the number of tools, not of cuts. A new
tool has none of those, and gets only the part that all share.

The names of these records' fields are part of the file format.
"""

import threading
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from setpoint._numerics.arrays import Floats, Indices, Mask, Matrix, Vector
from setpoint._numerics.gp.amplitudes import fit_amplitudes
from setpoint._numerics.scaling import mean_and_gain, mean_and_sd
from setpoint._numerics.trees.nodes import Trees
from setpoint.features.encoding import Encoding
from setpoint.models import exports
from setpoint.monitor.history import CutHistory, only_grows

# The GP has this weight in the estimate, and the trees have the rest.
_GP_SHARE = 0.4

# An input is clipped at this many standard deviations.
_FARTHEST = 4.0

# An input is constant if its range is at most this share of its size.
_CONSTANT_RANGE = 1e-12

# This share of the usual age is added to every age, to keep the root of a new tool's age above 0.
_AGE_OFFSET = 0.03

# The floor lies this many standard deviations below the lowest measured value.
_FLOOR_DEPTH = 0.3

# The GP learns from at most this many cuts, evenly spaced through the table.
_MOST_POINTS = 400

# The forest has this many trees.
_TREE_COUNT = 64

# The trees see at most this many changes, those of the highest weight.
_MOST_TREE_FEATURES = 20

# Each split of a tree chooses among this share of the inputs.
_SPLIT_CANDIDATES = 0.5

# A tree's smallest leaf grows by one cut for every so many training cuts.
_CUTS_PER_LEAF_STEP = 1000

# The length scales of the GP's curves in the parameters, the changes and the root of the age.
_PARAMETER_LENGTH = 1.2
_CHANGE_LENGTH = 1.5
_AGE_LENGTH = 0.55

# The logarithms of the kernels' prior variances, by the kernels' names. Saved amplitudes are in this order.
_SHARED_PRIOR = {
    "line in parameters": -2.0,
    "curve in parameters": -2.5,
    "line in changes": -1.5,
    "curve in changes": -1.5,
    "curve in age": -2.0,
    "line in age": -1.0,
    "line in age × line in parameters": -3.0,
    "line in age × curve in parameters": -3.0,
}
_WITHIN_TOOL_PRIOR = {"offset": -3.0, "slope": -2.0, "random walk": -2.5}
_NOISE_PRIOR = -3.5


@dataclass(frozen=True)
class ClippedScores:
    """Standardises columns, and clips the result so that one wild reading cannot dominate.

    Attributes:
        centre: The mean of each column.
        gain: 1 / its standard deviation, or 0 for a constant column.
    """

    centre: Vector
    gain: Vector

    @classmethod
    def learn(cls, x: Matrix) -> "ClippedScores":
        """Learn each column's mean and standard deviation. A constant column stays at 0."""
        return cls(*mean_and_gain(x, _CONSTANT_RANGE))

    def __call__(self, x: Matrix) -> Matrix:
        """Return the standardised columns, within ±4."""
        return ((x - self.centre) * self.gain).clip(-_FARTHEST, _FARTHEST)


class _Inputs(NamedTuple):
    """The inputs c, r and p, with a row for each cut."""

    changes: Matrix
    root_age: Vector
    parameters: Matrix


@dataclass(frozen=True)
class BlendInputs:
    """How a cut's history becomes the inputs of the GP and the trees, as learned from the measured cuts.

    Attributes:
        positive: A mask of the features that were always positive. Their change is the logarithm of a ratio.
        changes: The scaling of the changes.
        weights: The weight of each change, in proportion to its squared correlation with the response.
        encoding: The encoding of the cutting parameters, which gives categories their columns.
        parameters: The scaling of the encoded parameters.
        usual_age: The mean age of the measured cuts.
    """

    positive: Mask
    changes: ClippedScores
    weights: Vector
    encoding: Encoding
    parameters: ClippedScores
    usual_age: float

    @classmethod
    def learn(cls, history: CutHistory, y: Vector, categorical: Mask, *, use_signals: bool) -> "BlendInputs":
        """Learn the scales and weights. Without `use_signals`, every change has the weight 0."""
        positive = np.count_nonzero(np.vstack([history.features, history.first]) <= 0, axis=0) == 0
        changes = _changes(history, positive)
        change_scores = ClippedScores.learn(changes)
        weights: Vector = np.zeros(changes.shape[1])
        if use_signals:
            weights = (change_scores(changes).T @ (y - y.mean())) ** 2
        encoding = Encoding.learn(history.parameters, range(len(categorical)), categorical)
        return cls(
            positive=positive,
            changes=change_scores,
            weights=weights / (np.linalg.norm(weights) or 1),
            encoding=encoding,
            parameters=ClippedScores.learn(encoding(history.parameters)),
            usual_age=float(history.age.mean()) or 1.0,
        )

    def for_gp(self, history: CutHistory) -> Matrix:
        """Return the weighted changes, the root of the age, and the parameters, side by side."""
        changes, root_age, parameters = self._inputs(history)
        # So scaled, the distance between two settings does not grow with the number of parameters.
        parameters = parameters / np.sqrt(max(parameters.shape[1], 1))
        return np.column_stack([changes * self.weights, root_age, parameters])

    def for_trees(self, history: CutHistory) -> Matrix:
        """Return the weightiest changes, the age on several scales, and the parameters alone and times the age."""
        changes, root_age, parameters = self._inputs(history)
        kept = min(_MOST_TREE_FEATURES, np.count_nonzero(self.weights))
        leading = np.argsort(-self.weights, kind="stable")[:kept]
        # Extra trees cut at random, so the scale of a column matters.
        ages = [np.log(history.count), root_age, np.log(root_age), root_age**2]
        x = np.column_stack([changes[:, leading], *ages, parameters, parameters * root_age[:, None]])
        return x.astype(np.float32).astype(float)  # as scikit-learn's trees round them

    def _inputs(self, history: CutHistory) -> _Inputs:
        return _Inputs(
            changes=self.changes(_changes(history, self.positive)),
            root_age=np.sqrt(history.age.clip(0) / self.usual_age + _AGE_OFFSET),
            parameters=self.parameters(self.encoding(history.parameters)),
        )


@dataclass(frozen=True)
class WearBlend:
    """The fitted estimator of one response.

    Attributes:
        view: The transformation from a cut's history to the inputs.
        points: The GP's inputs at its training cuts.
        amplitudes: The variance of each kernel that all tools share.
        alpha: The weight of each training cut in the GP's mean.
        floor: A value below every measured one. The GP models the roots √(y − floor).
        mean: The mean of those roots.
        sd: Their standard deviation.
        trees: The extra trees.
    """

    view: BlendInputs
    points: Matrix
    amplitudes: Vector
    alpha: Vector
    floor: float
    mean: float
    sd: float
    trees: Trees

    @classmethod
    def fit(
        cls, history: CutHistory, y: Vector, categorical: Mask, seed: int, *, use_signals: bool = True
    ) -> "WearBlend":
        """Fit the GP and the trees. `history` holds the measured cuts only."""
        view = BlendInputs.learn(history, y, categorical, use_signals=use_signals)
        change_count = len(view.weights)
        rows = np.unique(np.linspace(0, len(y) - 1, _MOST_POINTS).round().astype(int))
        points = view.for_gp(history)[rows]

        shared = _shared_kernels(points, points, change_count)
        if only_grows(history, y):
            # Parameters set the rate of wear, but not a new tool's wear. So they act only together with the age.
            for name in ("line in parameters", "curve in parameters"):
                shared[name] = np.zeros_like(shared[name])
        within_tool = _within_tool_kernels(history.tool[rows], root_age=points[:, change_count])
        noise = np.eye(len(rows))[None]
        kernels = np.concatenate([_stacked(shared, _SHARED_PRIOR), _stacked(within_tool, _WITHIN_TOOL_PRIOR), noise])
        prior = np.array([*_SHARED_PRIOR.values(), *_WITHIN_TOOL_PRIOR.values(), _NOISE_PRIOR])

        floor = float(y.min() - _FLOOR_DEPTH * (y.std() or 1))
        roots = np.sqrt(y[rows] - floor)
        mean, sd = mean_and_sd(roots)
        amplitudes, alpha = fit_amplitudes(kernels, (roots - mean) / sd, prior)
        trees = _fit_trees(view.for_trees(history), y, seed)
        return cls(view, points, amplitudes[: len(shared)], alpha, floor, mean, sd, trees)

    def predict(self, history: CutHistory) -> Vector:
        """Estimate the response at each cut of a new tool."""
        kernels = _shared_kernels(self.view.for_gp(history), self.points, len(self.view.weights))
        # The added 1 is the kernel of a constant offset.
        covariance = 1 + np.tensordot(self.amplitudes, _stacked(kernels, _SHARED_PRIOR), axes=1)
        roots = self.mean + self.sd * (covariance @ self.alpha)
        by_gp = roots.clip(0) ** 2 + self.floor
        by_trees = self.trees.predict(self.view.for_trees(history))
        return _GP_SHARE * by_gp + (1 - _GP_SHARE) * by_trees


def _changes(history: CutHistory, positive: Mask) -> Matrix:
    """Return how far each smoothed feature is from its first reading. A feature without a reading has not changed."""
    with np.errstate(all="ignore"):
        log_ratios = np.log(history.smoothed / history.first)
    differences = history.smoothed - history.first
    return np.nan_to_num(np.where(positive, log_ratios, differences), posinf=0, neginf=0)


def _stacked(kernels: dict[str, Matrix], names: Iterable[str]) -> Floats:
    """Return the kernels as one array, in the order of these names."""
    return np.array([kernels[name] for name in names])


def _shared_kernels(a: Matrix, b: Matrix, change_count: int) -> dict[str, Matrix]:
    """Return the kernels that all tools share, by name. `a` and `b` are inputs as `BlendInputs.for_gp` makes them."""

    def dot(columns: slice) -> Matrix:
        return a[:, columns] @ b[:, columns].T

    def near(columns: slice, length: float) -> Matrix:
        squares = (a[:, columns] ** 2).sum(axis=1)[:, None] + (b[:, columns] ** 2).sum(axis=1) - 2 * dot(columns)
        return np.exp(-squares.clip(0) / (2 * length**2))

    changes = slice(change_count)
    age = slice(change_count, change_count + 1)
    parameters = slice(change_count + 1, None)
    line_in_parameters = dot(parameters)
    curve_in_parameters = near(parameters, _PARAMETER_LENGTH)
    line_in_age = dot(age)
    return {
        "line in parameters": line_in_parameters,
        "curve in parameters": curve_in_parameters,
        "line in changes": dot(changes),
        "curve in changes": near(changes, _CHANGE_LENGTH),
        "curve in age": near(age, _AGE_LENGTH),
        "line in age": line_in_age,
        "line in age × line in parameters": line_in_age * line_in_parameters,
        "line in age × curve in parameters": line_in_age * curve_in_parameters,
    }


def _within_tool_kernels(tool: Indices, root_age: Vector) -> dict[str, Matrix]:
    """Return the kernels of each tool's own offset, slope and random walk, each of shape (cuts, cuts)."""
    if np.ptp(tool) == 0:  # one tool alone cannot be told from what all share
        return {name: np.zeros((len(tool), len(tool))) for name in _WITHIN_TOOL_PRIOR}
    same_tool = (tool[:, None] == tool).astype(float)
    return {
        "offset": same_tool,
        "slope": same_tool * np.outer(root_age, root_age),
        "random walk": same_tool * np.minimum.outer(root_age, root_age) ** 2,
    }


_FOREST_LOCK = threading.Lock()
"""Held while a forest is fitted. scikit-learn then empties and refills Python's warning filters for each tree, so
two folds at once could leave them empty, and print a warning for every further tree."""


def _fit_trees(x: Matrix, y: Vector, seed: int) -> Trees:
    from sklearn.ensemble import ExtraTreesRegressor

    forest = ExtraTreesRegressor(
        _TREE_COUNT,
        max_features=_SPLIT_CANDIDATES,
        min_samples_leaf=1 + len(y) // _CUTS_PER_LEAF_STEP,
        random_state=seed,
    )
    with _FOREST_LOCK:
        return exports.forest(forest.fit(x, y), x, y)
