"""The random forest that ranks features, and its SHAP values."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from setpoint._numerics.arrays import Matrix, Vector
from setpoint._numerics.scaling import z_scores
from setpoint._support.extras import import_optional

_DEPTH = 10
"""The greatest depth of a tree."""

_SHARE_TRIED = 1 / 3
"""The share of the features that is tried at each split."""

_FEWEST_TRIED = 5
"""The fewest features that are tried at each split."""


@dataclass(frozen=True)
class RankingForest:
    """A random forest of scikit-learn's trees.

    They are bagged here, since on a few runs `RandomForestRegressor` spends most of its time on overhead.
    """

    trees: list[Any]

    @classmethod
    def grow(cls, x: Matrix, y: Vector, size: int, rng: np.random.Generator) -> "RankingForest":
        """Grow `size` trees on the standardised response, each on a bootstrap sample of the rows."""
        from sklearn import config_context
        from sklearn.tree import DecisionTreeRegressor

        x = np.asfortranarray(x, dtype=np.float32)
        y = z_scores(y)
        tried = min(max(int(_SHARE_TRIED * x.shape[1]), _FEWEST_TRIED), x.shape[1])
        state = np.random.RandomState(rng.integers(2**31))
        grower = DecisionTreeRegressor(max_depth=_DEPTH, max_features=tried, random_state=state)
        bags = rng.multinomial(len(y), np.full(len(y), 1 / len(y)), size).astype(float)  # how often each row is drawn
        with config_context(assume_finite=True, skip_parameter_validation=True):
            return cls([grower.fit(x, y, sample_weight=bag, check_input=False).tree_ for bag in bags])

    def importances(self) -> Vector:
        """Return the mean decrease in variance that each feature brings."""
        return np.mean([tree.compute_feature_importances(normalize=False) for tree in self.trees], axis=0)

    def shap_values(self, x: Matrix) -> Matrix:
        """Return what each feature adds to each row's prediction, in standard deviations of the response."""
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
        explainer = import_optional("shap").TreeExplainer({"trees": trees}, feature_perturbation="tree_path_dependent")
        as_the_trees_saw = x.astype(np.float32).astype(float)
        return explainer.shap_values(as_the_trees_saw, check_additivity=False).reshape(x.shape)
