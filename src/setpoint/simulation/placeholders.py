"""`{{name}}`, `{{a formula}}` and `{{either:format}}`, in a command's words and in its input files."""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from setpoint._numerics.arrays import is_finite
from setpoint._support.names import match, plain, quote
from setpoint.errors import FormulaError, SpecError
from setpoint.simulation.outcomes import Value
from setpoint.spec.formulas.formula import parse

PLACEHOLDER = re.compile(r"\{\{([^{}\n]+?)(?::([-+ <>0#]*\d{0,2}(?:\.\d\d?)?[defgsEG]?))?\}\}")

_LONGEST_NUMBER = 20
"""The characters that CalculiX and Abaqus read of a number. CalculiX drops the rest, which may be the exponent."""

_NARROWEST_FIELD = 8
"""The width of Nastran's fields. A smaller width in a format, as in `5.2f`, is only padding."""

_WIDTH = re.compile(r"[-+ <>0#]*(\d*)")


def names_in(text: str, place: str, known: Sequence[str]) -> set[str]:
    used: set[str] = set()
    for found in PLACEHOLDER.finditer(text):
        try:
            used |= {name} if (name := match(found[1].strip(), known)) else parse(found[1].strip(), known).names
        except FormulaError as error:
            raise SpecError(f"{place}: {error} Add that column, or state it with --set.") from None
    return used


def filled(text: str, values: Mapping[str, Value]) -> str:
    """Fill in the placeholders, in one pass, so that a value is never itself filled in."""

    def replacement(placeholder: re.Match[str]) -> str:
        value = _value(placeholder, values)
        try:
            return _formatted(value, placeholder[2]) if placeholder[2] else _unformatted(value)
        except (ValueError, OverflowError):
            raise SpecError(f"{placeholder[0]} cannot be written for {quote(value)}. Change its format.") from None

    return PLACEHOLDER.sub(replacement, text)


def shortened_numbers(text: str, values: Mapping[str, Value]) -> list[str]:
    """Return, at their full length, the numbers that `filled` rounds to fit 20 characters."""
    unformatted = {placeholder[0]: placeholder for placeholder in PLACEHOLDER.finditer(text) if not placeholder[2]}
    numbers = [_value(placeholder, values) for placeholder in unformatted.values()]
    return [plain(number) for number in numbers if plain(number) != _unformatted(number)]


def _value(placeholder: re.Match[str], values: Mapping[str, Value]) -> Value:
    expression = placeholder[1].strip()
    name = match(expression, values)
    return values[name] if name else _computed(expression, values)


def _unformatted(value: Value) -> str:
    text = plain(value)
    if isinstance(value, str) or len(text) <= _LONGEST_NUMBER:
        return text
    return _fitted(value, _LONGEST_NUMBER)


def _formatted(value: Value, number_format: str) -> str:
    """Write a value in a Python format, but never past the end of a fixed field, which would shift the next one."""
    if isinstance(value, str):
        return format(value, number_format)
    is_integer_field = number_format.endswith("d")
    text = format(int(value) if is_integer_field and value % 1 == 0 else value, number_format)
    stated = _WIDTH.match(number_format)
    width = int(stated[1] or 0) if stated else 0
    if width < _NARROWEST_FIELD or len(text) <= width:
        return text
    if is_integer_field:
        raise ValueError("The number is wider than its field.")
    return _fitted(value, width).rjust(width)


def _fitted(number: float, width: int) -> str:
    """Write a number with as many significant digits as fit the width.

    The decimal point always stays, since Fortran's F format would otherwise put one in by itself.
    """
    for digits in range(15, 0, -1):
        text = format(number, f"#.{digits}g")
        if len(text) <= width:
            return text
    raise ValueError("The number is wider than its field.")


def _computed(text: str, values: Mapping[str, Value]) -> float:
    numbers = {
        name: np.array([float(v) if is_finite(v) else np.nan]) for name, v in values.items() if not isinstance(v, str)
    }
    if np.isnan(value := float(parse(text, numbers)(numbers or {"": np.zeros(1)})[0])):
        raise SpecError(f"{quote(text)} has no value.")
    return value
