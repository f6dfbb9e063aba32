"""Overriding a study file's values with others, such as those of command-line flags."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from setpoint._support.names import match
from setpoint.errors import SpecError
from setpoint.messages import Option
from setpoint.spec.building import build_spec
from setpoint.spec.declared import Spec

Entry = dict[str, Any]
"""The keys of one factor or response."""

_RANGE = ("low", "high", "step")
"""The keys that make a range."""

_DISPLACED_BY = {
    "given": (*_RANGE, "levels", "noise", "hard_to_change"),
    "noise": (*_RANGE, "levels", "given", "current", "tolerance", "hard_to_change"),
    "category": (*_RANGE, "scale", "tolerance"),
    "scale": ("category",),
    "goal": ("target", "worst", "best"),
}
"""For each key of a factor or response, the other keys that are dropped when its value changes."""


def override(spec: Spec, changes: Mapping[str, Any], source: str) -> Spec:
    """Return the spec with some of its statements replaced.

    Constraints and ignored columns are added to the spec's own. A name that gets a new role loses its old one, and
    whatever does not contradict the changes is kept.

    Args:
        spec: The study as it stands.
        changes: The keys of a study file that are to change.
        source: What messages call the result.
    """
    values = asdict(spec)
    for key, value in changes.items():
        is_merged_below = isinstance(values[key], dict | tuple)
        if not is_merged_below:
            values[key] = value
    values["constraints"] = [*spec.constraints, *changes.get("constraints", ())]
    values["ignore"] = list(spec.ignore)
    for name in changes.get("ignore", ()):
        _ignore(values, name)
    if changes.get("block"):
        _release(values, changes["block"], "factors")
    for section, other_section in (("factors", "responses"), ("responses", "factors")):
        for name, keys in changes.get(section, {}).items():
            _release(values, name, other_section)
            known = match(name, getattr(spec, section)) or name
            values[section][known] = _merged(values[section].get(known, {}), keys)
    if not spec.factors and "other_factors" not in changes:
        # The study took every column for a factor. Naming one factor now must not drop the others.
        values["other_factors"] = True
    if not values["factors"] and not values["other_factors"]:
        raise SpecError(f"{source}: no factor is left. Name one with ", Option("factors", flag="factor"), ".")
    return build_spec(values, source)


def _ignore(values: dict[str, Any], name: str) -> None:
    """Take a name out of the study, and add it to `ignore` unless it has a formula and so is not a column."""
    if derived := match(name, values["derived"]):
        del values["derived"][derived]
        return
    response = match(name, values["responses"])
    is_computed = response is not None and values["responses"][response]["formula"] is not None
    _release(values, name, "factors")
    _release(values, name, "responses")
    if not is_computed:
        values["ignore"].append(name)


def _release(values: dict[str, Any], name: str, section: str) -> None:
    """Free a column for a new role: take it out of the section, and out of the ignored columns."""
    if known := match(name, values[section]):
        del values[section][known]
    if ignored := match(name, values["ignore"]):
        values["ignore"].remove(ignored)


def _merged(entry: Entry, keys: Entry) -> Entry:
    """Return the entry with these keys, and without those of its own that they contradict."""
    if keys.get("given") is None and not keys.get("noise"):
        # Turning `given` or `noise` off must not displace the factor's range, so apply that before comparing.
        entry = entry | {key: keys[key] for key in ("given", "noise") if key in keys}
    displaced: set[str] = set()
    for key, value in keys.items():
        if entry.get(key) != value:
            displaced.update(_DISPLACED_BY.get(key, ()))
    kept = {key: value for key, value in entry.items() if key not in displaced}
    if "levels" in displaced and any(isinstance(level, str) for level in entry.get("levels") or ()):
        kept["category"] = True  # its text levels are gone, and only they showed that it is a category
    return kept | keys
