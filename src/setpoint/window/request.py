"""Checking what the user asks of a window, before any model is fitted."""

from collections.abc import Mapping

import numpy as np

from setpoint._numerics.arrays import Vector
from setpoint._numerics.validation.calibration import check_level
from setpoint._support.names import did_you_mean, listing, match, quote
from setpoint.data.prediction_inputs import encode_setting
from setpoint.errors import SpecError
from setpoint.messages import Phrase
from setpoint.spec.declared import Response
from setpoint.spec.space import Space

# By default, a part has at least this chance of being in spec anywhere in a window.
PROBABILITY = 0.95


def check_request(responses: Mapping[str, Response], probability: float) -> None:
    """Refuse a study without a limit, and a probability that is not between 0 and 1."""
    if not any(response.has_limits for response in responses.values()):
        remedy = Phrase(
            python="Give a response at_least or at_most.",
            command="Give a response at_least or at_most in the study file, or use --at-least C=V or --at-most C=V "
            "with a table.",
            app="Give a response “At least” or “At most” under Roles and goals.",
        )
        raise SpecError("A window needs a limit. ", remedy)
    check_level(probability, "probability")


def own_setting(space: Space, at: Mapping[str, object] | None) -> Vector | None:
    """Return the user's own setting as a coded row, or None if there is none.

    A factor that is left out stays at today's setting, or at its given value.
    """
    if not at:
        return None
    stated = _by_factor(space, at)
    for name in space.without_current:
        if name not in stated:
            raise SpecError(
                f"The setting needs a value for {quote(name)}. State it, or give the factor a current setting."
            )
    settings, _ = encode_setting(_values_today(space) | stated, space)
    setting = settings[0]

    for axis, value in zip(space.axes, setting, strict=True):
        is_unknown_label = bool(axis.labels) and value < 0  # an unknown label has a negative code
        if np.isnan(value) or is_unknown_label:
            remedy = did_you_mean(str(stated[axis.name]), axis.labels) if axis.labels else "Write a number."
            raise SpecError(f"{quote(stated[axis.name])} is not a value of {quote(axis.name)}. {remedy}")
    if broken := space.broken_rules(setting):
        raise SpecError(f"The setting breaks {listing(broken)}. Correct it.")
    return setting


def _by_factor(space: Space, at: Mapping[str, object]) -> dict[str, object]:
    """Return the values under the factors' own spelling of their names."""
    factors = [axis.name for axis in space.axes if axis.role != "noise"]
    values = {}
    for name, value in at.items():
        factor = match(name, factors)
        if factor is None:
            raise SpecError(
                f"The setting names {quote(name)}, which is not a factor that is set or given. "
                f"{did_you_mean(name, factors)}"
            )
        values[factor] = value
    return values


def _values_today(space: Space) -> dict[str, object]:
    values: dict[str, object] = {}
    for axis in space.axes:
        if axis.role != "noise" and axis.name not in space.without_current:
            values[axis.name] = axis.show(axis.ends[0] if axis.current is None else axis.current)
    return values
