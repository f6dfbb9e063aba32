"""The default estimator: a blend of a Gaussian process and extra trees, on what has changed since the first cut.

Tools differ from each other for reasons that no column holds. The process therefore gives each training tool an offset,
a slope and a random walk of its own, so that cutting parameters are judged by the number of tools, not of cuts. A new
tool has none of those, and gets only the part that all share.
"""

from dataclasses import dataclass

import numpy as np

from setpoint._numerics.arrays import Floats, Indices, Mask, Matrix, Vector
from setpoint._numerics.gp.amplitudes import fit_amplitudes
from setpoint._numerics.trees.nodes import Trees
from setpoint.features.encoding import Encoding
from setpoint.models import exports
from setpoint.monitor.service import Service, only_grows

_FARTHEST = 4.0  # standard deviations
_FOR_TREES, _TREES = 20, 64  # features, trees
_MOST_POINTS = 400
_OF_PROCESS = 0.4  # its share of the estimate
_SHARED_PRIOR = (-2.0, -2.5, -1.5, -1.5, -2.0, -1.0, -3.0, -3.0)  # logarithms of the variances of `_shared`
_OWN_PRIOR, _NOISE_PRIOR = (-3.0, -2.0, -2.5), -3.5


@dataclass(frozen=True)
class Standard:
    centre: Vector
    gain: Vector

    @classmethod
    def learn(cls, x: Matrix) -> "Standard":
        varies = np.ptp(x, axis=0) > 1e-12 * np.abs(x).max(axis=0)
        return cls(x.mean(axis=0), varies / np.where(varies, x.std(axis=0), 1))

    def __call__(self, x: Matrix) -> Matrix:
        return ((x - self.centre) * self.gain).clip(-_FARTHEST, _FARTHEST)


@dataclass(frozen=True)
class View:
    """The inputs, as learned from the labelled cuts."""

    positive: Mask  # features whose change is a ratio
    changes: Standard
    weights: Vector  # of the changes: their squared correlation with the response
    encoding: Encoding
    parameters: Standard
    usual_age: float

    @classmethod
    def learn(cls, service: Service, y: Vector, categorical: Mask, signals: bool) -> "View":
        positive = np.count_nonzero(np.vstack([service.features, service.first]) <= 0, axis=0) == 0
        changes = Standard.learn(change := _change(service, positive))
        weights = (changes(change).T @ (y - y.mean())) ** 2 * signals
        encoding = Encoding.learn(service.parameters, range(len(categorical)), categorical)
        parameters = Standard.learn(encoding(service.parameters))
        return cls(
            positive,
            changes,
            weights / (np.linalg.norm(weights) or 1),
            encoding,
            parameters,
            float(service.age.mean()) or 1.0,
        )

    def __call__(self, service: Service) -> tuple[Matrix, Vector, Matrix]:
        """Standardised changes, the root of the relative age, and standardised parameters."""
        root = np.sqrt(service.age.clip(0) / self.usual_age + 0.03)
        return self.changes(_change(service, self.positive)), root, self.parameters(self.encoding(service.parameters))

    def for_process(self, service: Service) -> Matrix:
        changes, root, parameters = self(service)
        return np.column_stack([changes * self.weights, root, parameters / np.sqrt(max(parameters.shape[1], 1))])

    def for_trees(self, service: Service) -> Matrix:
        changes, root, parameters = self(service)
        leading = np.argsort(-self.weights, kind="stable")[: min(_FOR_TREES, np.count_nonzero(self.weights))]
        ages = [np.log(service.count), root, np.log(root), root**2]  # extra trees cut at random, so scales matter
        return (
            np.column_stack([changes[:, leading], *ages, parameters, parameters * root[:, None]])
            .astype(np.float32)
            .astype(float)
        )


def _change(service: Service, positive: Mask) -> Matrix:
    with np.errstate(all="ignore"):
        ratios = np.log(service.smoothed / service.first)
    return np.nan_to_num(np.where(positive, ratios, service.smoothed - service.first), posinf=0, neginf=0)


def _shared(a: Matrix, b: Matrix, changes: int) -> Floats:
    """Lines and curves in the parameters and in the changes; a curve in age; a rate that may follow the parameters."""

    def dot(columns: slice) -> Matrix:
        return a[:, columns] @ b[:, columns].T

    def near(columns: slice, length: float) -> Matrix:
        squares = (a[:, columns] ** 2).sum(axis=1)[:, None] + (b[:, columns] ** 2).sum(axis=1) - 2 * dot(columns)
        return np.exp(-squares.clip(0) / (2 * length**2))

    change, age, rest = slice(changes), slice(changes, changes + 1), slice(changes + 1, None)
    settings, rate = np.array([dot(rest), near(rest, 1.2)]), dot(age)
    return np.array([*settings, dot(change), near(change, 1.5), near(age, 0.55), rate, *rate * settings])


@dataclass(frozen=True)
class Wear:
    """The process works on the root of the response above a floor, since scatter grows with wear."""

    view: View
    points: Matrix
    amplitudes: Vector
    alpha: Vector
    floor: float
    mean: float
    sd: float
    trees: Trees

    @classmethod
    def fit(cls, service: Service, y: Vector, categorical: Mask, seed: int, *, signals: bool = True) -> "Wear":
        """`service` holds the labelled cuts only."""
        from sklearn.ensemble import ExtraTreesRegressor

        view, floor = View.learn(service, y, categorical, signals), float(y.min() - 0.3 * (y.std() or 1))
        some = np.unique(np.linspace(0, len(y) - 1, _MOST_POINTS).round().astype(int))
        points, roots = view.for_process(service)[some], np.sqrt(y[some] - floor)
        own = _own(service.tool[some], points[:, len(view.weights)])
        kernels = np.concatenate([_shared(points, points, len(view.weights)), own, np.eye(len(some))[None]])
        kernels[:2] *= not only_grows(service, y)  # parameters set the rate of wear, but not a new tool's wear
        mean, sd, prior = (
            float(roots.mean()),
            float(roots.std()) or 1.0,
            np.array([*_SHARED_PRIOR, *_OWN_PRIOR, _NOISE_PRIOR]),
        )
        amplitudes, alpha = fit_amplitudes(kernels, (roots - mean) / sd, prior)
        x = view.for_trees(service)
        forest = ExtraTreesRegressor(
            _TREES, max_features=0.5, min_samples_leaf=1 + len(y) // 1000, random_state=seed
        ).fit(x, y)
        return cls(view, points, amplitudes[: len(_SHARED_PRIOR)], alpha, floor, mean, sd, exports.forest(forest, x, y))

    def predict(self, service: Service) -> Vector:
        kernels = _shared(self.view.for_process(service), self.points, len(self.view.weights))
        root = self.mean + self.sd * ((1 + np.tensordot(self.amplitudes, kernels, 1)) @ self.alpha)
        by_trees = self.trees.predict(self.view.for_trees(service))
        return _OF_PROCESS * (root.clip(0) ** 2 + self.floor) + (1 - _OF_PROCESS) * by_trees


def _own(tool: Indices, root: Vector) -> Floats:
    """One tool alone cannot be told from what all share."""
    same = (tool[:, None] == tool) * float(np.ptp(tool) > 0)
    return np.array([same, same * np.outer(root, root), same * np.minimum.outer(root, root) ** 2])
