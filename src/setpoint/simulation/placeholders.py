"""Filling in the placeholders of a command's words and of its input files.

A placeholder is `{{name}}` or `{{a formula}}`, perhaps with a Python format, as in `{{name:10.3f}}`.
"""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from setpoint._numerics.arrays import is_finite
from setpoint._support.names import match, plain, quote
from setpoint.errors import FormulaError, SpecError
from setpoint.messages import Option
from setpoint.simulation.outcomes import Value
from setpoint.spec.formulas.formula import compile_formula

PLACEHOLDER = re.compile(r"\{\{(?P<expression>[^{}\n]+?)(?::(?P<format>[-+ <>0#]*\d{0,2}(?:\.\d\d?)?[defgsEG]?))?\}\}")
"""A name or a formula in double braces, perhaps with a Python format after a colon."""

_LONGEST_NUMBER = 20
"""The characters that CalculiX and Abaqus read of a number. CalculiX drops the rest, which may be the exponent."""

_NARROWEST_FIELD = 8
"""The width of Nastran's fields. A smaller width in a format, as in `5.2f`, is only padding."""

_WIDTH = re.compile(r"[-+ <>0#]*(\d*)")
"""The width at the start of a format."""

_MOST_DIGITS = 15
"""The significant digits that a float is sure to hold."""


def names_in(text: str, place: str, known: Sequence[str]) -> set[str]:
    """Return which of the known names the text's placeholders use.

    Raises:
        SpecError: If a placeholder uses any other. The message starts with `place`, which names the text.
    """
    used: set[str] = set()
    for placeholder in PLACEHOLDER.finditer(text):
        expression = placeholder["expression"].strip()
        try:
            name = match(expression, known)
            used |= {name} if name else compile_formula(expression, known).names
        except FormulaError as error:
            raise SpecError(
                f"{place}: ", error.message, " Add that column, or state it with ", Option("inputs", flag="set"), "."
            ) from None
    return used


def fill_placeholders(text: str, values: Mapping[str, Value]) -> str:
    """Fill in the placeholders, in one pass, so that a value is never itself filled in."""

    def replacement(placeholder: re.Match[str]) -> str:
        value = _value(placeholder, values)
        try:
            return _formatted(value, placeholder["format"]) if placeholder["format"] else _unformatted(value)
        except (ValueError, OverflowError):
            raise SpecError(f"{placeholder[0]} cannot be written for {quote(value)}. Change its format.") from None

    return PLACEHOLDER.sub(replacement, text)


def shortened_numbers(text: str, values: Mapping[str, Value]) -> list[str]:
    """Return, at their full length, the numbers that `fill_placeholders` rounds to fit 20 characters."""
    unformatted = {
        placeholder[0]: placeholder for placeholder in PLACEHOLDER.finditer(text) if not placeholder["format"]
    }
    numbers = [_value(placeholder, values) for placeholder in unformatted.values()]
    return [plain(number) for number in numbers if plain(number) != _unformatted(number)]


def _value(placeholder: re.Match[str], values: Mapping[str, Value]) -> Value:
    expression = placeholder["expression"].strip()
    name = match(expression, values)
    return values[name] if name else _computed(expression, values)


def _unformatted(value: Value) -> str:
    """Write a value that has no format. A number is rounded if it is too long for a solver to read."""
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
    width = _width_of(number_format)
    if width < _NARROWEST_FIELD or len(text) <= width:
        return text
    if is_integer_field:
        raise ValueError("The number is wider than its field.")
    return _fitted(value, width).rjust(width)


def _width_of(number_format: str) -> int:
    stated = _WIDTH.match(number_format)
    return int(stated[1]) if stated and stated[1] else 0


def _fitted(number: float, width: int) -> str:
    """Write a number with as many significant digits as fit the width.

    The decimal point always stays, since Fortran's F format would otherwise put one in by itself.
    """
    for digits in range(_MOST_DIGITS, 0, -1):
        text = format(number, f"#.{digits}g")
        if len(text) <= width:
            return text
    raise ValueError("The number is wider than its field.")


def _computed(formula: str, values: Mapping[str, Value]) -> float:
    """Evaluate a formula on the run's numbers, which stand for a table of one row."""
    columns = {}
    for name, value in values.items():
        if not isinstance(value, str):
            columns[name] = np.array([float(value) if is_finite(value) else np.nan])
    evaluate = compile_formula(formula, columns)
    # Without any column, a formula could not tell how many rows there are.
    computed = float(evaluate(columns or {"": np.zeros(1)})[0])
    if np.isnan(computed):
        raise SpecError(f"{quote(formula)} has no value.")
    return computed
