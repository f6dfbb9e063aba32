"""The name and role of each of a study's inputs, from which a pipeline picks its features."""

from dataclasses import dataclass
from typing import Literal

from setpoint._support.names import did_you_mean, match, quote, split_unit
from setpoint.data.dataset import Dataset
from setpoint.errors import SpecError
from setpoint.spec.methods import Fusion, Pipeline
from setpoint.spec.space import Space

Role = Literal["factor", "derived", "physics", "grade", "part", "property"]
"""An input is a factor, a derived column, a derived column that stands for physics, a factor that names a material
grade, a part of such a grade's name, or a property of the grade."""


@dataclass(frozen=True)
class InputLayout:
    """The columns of a dataset's `fused_inputs`: factors, derived columns, and what material grades bring.

    Attributes:
        names: The name of each input, without its unit unless two would then be the same.
        roles: What each input is.
        labels: The levels of each input that is a category. A number has none.
        fusion: How grades are used by a pipeline that does not say.
    """

    names: list[str]
    roles: list[Role]
    labels: list[tuple[str, ...]]
    fusion: Fusion

    def where(self, *roles: str) -> list[int]:
        """Return the positions of the inputs that have any of these roles."""
        return [j for j, role in enumerate(self.roles) if role in roles]

    def strategy(self, pipeline: Pipeline) -> str:
        """Return the simplest value of `features` that gives the same features as the pipeline's, with these inputs.

        For example, without any physical column, `expanded+physics` is the same as `expanded`.
        """
        features = pipeline.features
        if features == "all" and not self.where("derived"):
            features = "physics"
        if features == "all" or self.where("physics"):
            return features
        return "expanded" if "expanded" in features else "original"


def layout_of(data: Dataset) -> InputLayout:
    """Return the name and role of each of the dataset's inputs."""
    spec, space = data.spec, data.space
    graded = space.materials.factors if space.materials else ()
    physics = list(space.derived) if spec.physics is None else [_derived_column(name, space) for name in spec.physics]
    roles: list[Role] = ["grade" if name in graded else "factor" for name in space.names]
    roles += ["physics" if name in physics else "derived" for name in space.derived]
    roles += ["property" if column.is_property else "part" for column in space.material_columns.values()]
    names = [*space.names, *space.derived, *space.material_columns]
    without_units = [split_unit(name)[0] for name in names]
    return InputLayout(
        names=without_units if len(set(without_units)) == len(names) else names,
        roles=roles,
        labels=[space.labels.get(name, ()) for name in names],
        fusion=spec.materials.fusion if spec.materials else "raw",
    )


def _derived_column(name: str, space: Space) -> str:
    column = match(name, space.derived)
    if column is None:
        raise SpecError(
            f"physics names {quote(name)}, which is not under [derived]. {did_you_mean(name, space.derived)}"
        )
    return column
