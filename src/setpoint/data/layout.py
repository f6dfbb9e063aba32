"""What each input of a study is to a pipeline."""

from setpoint._support.names import hint, match, quote, split_unit
from setpoint.errors import SpecError
from setpoint.fitting.pipelines.preparation import Layout, Role
from setpoint.spec.declared import Spec
from setpoint.spec.space import Space


def layout_of(spec: Spec, space: Space) -> Layout:
    graded = space.materials.factors if space.materials else ()
    physics = list(space.derived) if spec.physics is None else [_derived(name, space) for name in spec.physics]
    roles: list[Role] = ["grade" if name in graded else "factor" for name in space.names]
    roles += ["physics" if name in physics else "derived" for name in space.derived]
    roles += ["property" if column.is_property else "part" for column in space.material_columns.values()]
    names = [*space.names, *space.derived, *space.material_columns]
    bare = [split_unit(name)[0] for name in names]
    labels = [space.labels.get(name, ()) for name in names]
    fusion = spec.materials.fusion if spec.materials else "raw"
    return Layout(bare if len(set(bare)) == len(bare) else names, roles, labels, fusion)


def _derived(name: str, space: Space) -> str:
    if (found := match(name, space.derived)) is None:
        raise SpecError(f"physics names {quote(name)}, which is not under [derived]. {hint(name, space.derived)}")
    return found
