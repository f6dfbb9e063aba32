"""A study as text that stays the same from one release to the next, so that its campaign can be taken up again."""

import dataclasses
from typing import Any

_FIELDS_OF_0_2_0 = {
    "Spec": "data sheet encoding decimal group unit time block model folds physics optimiser materials ignore "
    "other_factors constraints mixture factors derived responses pipelines",
    "Factor": "low high step levels category current given noise tolerance hard_to_change",
    "Response": "goal target at_least at_most weight worst best formula model terms",
    "Mixture": "factors total",
    "Materials": "table columns sheet encoding decimal key properties pattern fusion",
    "Optimiser": "method population iterations repeats",
    "Pipeline": "model parameters features materials scale selector most_features exhaustive tuner search trials score "
    "inner_folds",
    "Range": "low high log",
}
"""The fields that each record of a spec had in release 0.2.0, by the name of its class."""


def lasting_repr(value: Any) -> str:
    """Return the `repr` that release 0.2.0 gave for a spec, or for a tuple or dictionary that holds one.

    A field that was added later is shown only if it is not at its default.
    """
    if dataclasses.is_dataclass(value):
        kind = type(value).__name__
        original = _FIELDS_OF_0_2_0.get(kind, "").split()
        shown = [
            f"{field.name}={lasting_repr(getattr(value, field.name))}"
            for field in dataclasses.fields(value)
            if field.name in original or getattr(value, field.name) != _default(field)
        ]
        return f"{kind}({', '.join(shown)})"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key!r}: {lasting_repr(entry)}" for key, entry in value.items()) + "}"
    if isinstance(value, tuple) and len(value) > 1:
        return "(" + ", ".join(map(lasting_repr, value)) + ")"
    return repr(value)


def _default(field: dataclasses.Field[Any]) -> Any:
    return field.default if field.default_factory is dataclasses.MISSING else field.default_factory()
