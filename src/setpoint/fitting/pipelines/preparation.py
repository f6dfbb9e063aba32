"""From a study's inputs to the features that an estimator sees. Everything here is learned from the training runs.

There are four steps:

    encode    pick the inputs that the pipeline wants, fill in empty cells, and turn categories into 0/1 columns
    reduce    put principal components in place of the grades' properties, if the pipeline says "pca"
    expand    add products of the columns, if the pipeline's features are "expanded"
    scale     shift and scale each feature
"""

from dataclasses import dataclass, replace

import numpy as np

from setpoint._numerics.arrays import Indices, Matrix, Vector
from setpoint._numerics.scaling import Scaler
from setpoint.features.components import Components
from setpoint.features.encoding import Encoding
from setpoint.features.expansion import Products
from setpoint.fitting.pipelines.layout import InputLayout, Role
from setpoint.spec.methods import Fusion, Pipeline

_LARGEST_FEATURE = 1e30
"""Features are cut off at this size, so that they stay finite in float32 too."""


@dataclass(frozen=True)
class Preparation:
    """The learned steps from inputs to features. Calling it applies them.

    Attributes:
        encoding: Turns the inputs into plain numeric columns.
        reduced: The encoded columns that principal components replace.
        components: The principal components of those columns.
        products: Makes each feature from the columns after that step: one of them, or a product of them.
        centre: What is subtracted from each feature.
        scale: What each is then divided by.
        names: The name of each feature.
    """

    encoding: Encoding
    reduced: Indices
    components: Components
    products: Products
    centre: Vector
    scale: Vector
    names: tuple[str, ...]

    def __call__(self, x: Matrix) -> Matrix:
        """Return the features of these rows of inputs."""
        columns = _with_components(self.encoding(x), self.reduced, self.components)
        features = (self.products(columns) - self.centre) / self.scale
        return np.nan_to_num(features).clip(-_LARGEST_FEATURE, _LARGEST_FEATURE)

    def take(self, features: Indices) -> "Preparation":
        """Return the preparation that makes only these features."""
        return replace(
            self,
            products=self.products.take(features),
            centre=self.centre[features],
            scale=self.scale[features],
            names=tuple(self.names[j] for j in features),
        )


def prepare_features(pipeline: Pipeline, layout: InputLayout, x: Matrix) -> tuple[Preparation, int]:
    """Learn the pipeline's preparation from the inputs of the training runs.

    Returns:
        The preparation, and how many of its features a selector may choose among. The physical features follow those,
        and always stay.
    """
    fusion = pipeline.materials or layout.fusion
    categorical = np.array([bool(labels) for labels in layout.labels])
    encoding = Encoding.learn(x, layout.where(*_wanted_roles(pipeline, fusion)), categorical)
    encoded = encoding(x)
    # A 0/1 column gets the role "switch", so that it is neither reduced nor multiplied.
    roles = np.where(encoding.switch, "switch", np.array(layout.roles)[encoding.columns])

    reduced = np.flatnonzero(roles == "property") if fusion == "pca" else np.arange(0)
    components = Components.learn(encoded[:, reduced])
    columns = _with_components(encoded, reduced, components)
    roles = np.delete(roles, reduced)
    encoded_names = encoding.names(layout.names, layout.labels)
    column_names = [name for j, name in enumerate(encoded_names) if j not in reduced] + list(components.names)

    multiplied = []
    if "expanded" in pipeline.features:
        multiplied = np.flatnonzero(np.isin(roles, ["factor", "derived"])).tolist()
    products = Products.learn(columns, multiplied)
    physical = np.flatnonzero(roles == "physics")
    feature_count = len(products.first)
    selectable = np.delete(np.arange(feature_count), physical)
    products = products.take(np.append(selectable, physical))

    centre, scale = _learn_scaler(pipeline, products(columns))
    names = tuple(products.names(column_names))
    return Preparation(encoding, reduced, components, products, centre, scale, names), len(selectable)


def _wanted_roles(pipeline: Pipeline, fusion: Fusion) -> list[Role]:
    roles: list[Role] = ["factor", "part"]
    if pipeline.features == "all" or "expanded" in pipeline.features:
        roles.append("derived")
    if pipeline.features == "all" or "physics" in pipeline.features:
        roles.append("physics")
    if fusion == "category":
        roles.append("grade")
    if fusion in ("raw", "pca"):
        roles.append("property")
    return roles


def _with_components(encoded: Matrix, reduced: Indices, components: Components) -> Matrix:
    """Return the columns without the reduced ones, and then the principal components of those."""
    if not len(reduced):
        return encoded
    return np.hstack([np.delete(encoded, reduced, axis=1), components(encoded[:, reduced])])


def _learn_scaler(pipeline: Pipeline, features: Matrix) -> Scaler:
    usual = "none" if pipeline.model == "auto" else "z-score"  # the default model scales its inputs itself
    method = pipeline.scale or usual
    if method == "none":
        return Scaler.identity(features.shape[1])
    if method == "z-score":
        return Scaler.to_z_scores(features)
    return Scaler.to_unit_range(features)
