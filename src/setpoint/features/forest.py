"""The random forest that ranks features, and its SHAP values."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from setpoint._numerics.arrays import Matrix, Vector
from setpoint._support.extras import need

_DEPTH = 10
_TRIED = 1 / 3  # of the features, at each split
_FEWEST_TRIED = 5


@dataclass(frozen=True)
class RankingForest:
    """scikit-learn's trees, bagged here: on a few runs its own forest spends most of its time between the trees."""

    trees: list[Any]

    @classmethod
    def grow(cls, x: Matrix, y: Vector, size: int, rng: np.random.Generator) -> "RankingForest":
        from sklearn import config_context
        from sklearn.tree import DecisionTreeRegressor

        x, y = np.asfortranarray(x, dtype=np.float32), (y - y.mean()) / (y.std() or 1)
        tried = min(max(int(_TRIED * x.shape[1]), _FEWEST_TRIED), x.shape[1])
        state = np.random.RandomState(rng.integers(2**31))
        grower = DecisionTreeRegressor(max_depth=_DEPTH, max_features=tried, random_state=state)
        bags = rng.multinomial(len(y), np.full(len(y), 1 / len(y)), size).astype(float)
        with config_context(assume_finite=True, skip_parameter_validation=True):
            return cls([grower.fit(x, y, sample_weight=bag, check_input=False).tree_ for bag in bags])

    def importances(self) -> Vector:
        """The mean decrease in variance that each feature brings."""
        return np.mean([tree.compute_feature_importances(normalize=False) for tree in self.trees], axis=0)

    def shap_values(self, x: Matrix) -> Matrix:
        """What each feature adds to each row's prediction, in standard deviations of the response."""
        trees = [
            {
                "children_left": tree.children_left,
                "children_right": tree.children_right,
                "children_default": tree.children_left,
                "features": tree.feature,
                "thresholds": tree.threshold,
                "values": tree.value[:, 0] / len(self.trees),
                "node_sample_weight": tree.weighted_n_node_samples,
            }
            for tree in self.trees
        ]
        explainer = need("shap").TreeExplainer({"trees": trees}, feature_perturbation="tree_path_dependent")
        return explainer.shap_values(x.astype(np.float32).astype(float), check_additivity=False).reshape(x.shape)
