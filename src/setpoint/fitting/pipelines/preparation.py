"""From a study's inputs to the features that an estimator sees. Everything here is learned from the training runs."""

from dataclasses import dataclass, replace

import numpy as np

from setpoint._numerics.arrays import Indices, Matrix, Vector
from setpoint.features.components import Components
from setpoint.features.encoding import Encoding
from setpoint.features.expansion import Products
from setpoint.fitting.pipelines.layout import Layout
from setpoint.spec.methods import Pipeline

_FARTHEST = 1e30  # a feature stays finite, in float32 too


@dataclass(frozen=True)
class Preparation:
    """Encoded columns; principal components in place of the `reduced` ones; products of those; and then a scale."""

    encoding: Encoding
    reduced: Indices
    components: Components
    products: Products
    centre: Vector
    scale: Vector
    names: tuple[str, ...]

    def __call__(self, x: Matrix) -> Matrix:
        features = (self.products(_fused(self.encoding(x), self.reduced, self.components)) - self.centre) / self.scale
        return np.nan_to_num(features).clip(-_FARTHEST, _FARTHEST)

    def take(self, features: Indices) -> "Preparation":
        return replace(
            self,
            products=self.products.take(features),
            centre=self.centre[features],
            scale=self.scale[features],
            names=tuple(self.names[j] for j in features),
        )


def _fused(encoded: Matrix, reduced: Indices, components: Components) -> Matrix:
    if not len(reduced):
        return encoded
    return np.hstack([np.delete(encoded, reduced, axis=1), components(encoded[:, reduced])])


def prepare_features(pipeline: Pipeline, layout: Layout, x: Matrix) -> tuple[Preparation, int]:
    """Also how many features a selector may choose among. The physical ones follow those, and always stay."""
    fusion, expanded = pipeline.materials or layout.fusion, "expanded" in pipeline.features
    every = pipeline.features == "all"
    wanted = {
        "factor": True,
        "part": True,
        "derived": expanded or every,
        "physics": every or "physics" in pipeline.features,
    }
    wanted |= {"grade": fusion == "category", "property": fusion in ("raw", "pca")}
    columns = [j for j, role in enumerate(layout.roles) if wanted[role]]
    encoding = Encoding.learn(x, columns, np.array([bool(labels) for labels in layout.labels]))
    roles = np.where(encoding.switch, "switch", np.array(layout.roles)[encoding.columns])
    encoded, reduced = encoding(x), np.flatnonzero((roles == "property") & (fusion == "pca"))
    components = Components.learn(encoded[:, reduced])
    fused, roles = _fused(encoded, reduced, components), np.delete(roles, reduced)
    names = [name for j, name in enumerate(encoding.names(layout.names, layout.labels)) if j not in reduced]
    products = Products.learn(fused, np.flatnonzero(np.isin(roles, ["factor", "derived"]) & expanded).tolist())
    physical = np.flatnonzero(roles == "physics")
    products = products.take(np.append(np.delete(np.arange(len(products.first)), physical), physical))
    centre, scale = _scaling(products(fused), pipeline.scale or ("none" if pipeline.model == "auto" else "z-score"))
    names = products.names([*names, *components.names])
    return Preparation(encoding, reduced, components, products, centre, scale, tuple(names)), len(names) - len(physical)


def _scaling(features: Matrix, kind: str) -> tuple[Vector, Vector]:
    if kind == "none":
        return np.zeros(features.shape[1]), np.ones(features.shape[1])
    if kind == "z-score":
        centre, scale = features.mean(axis=0), features.std(axis=0)
    else:
        centre, scale = features.min(axis=0), np.ptp(features, axis=0)
    return centre, np.where(scale > 0, scale, 1)
