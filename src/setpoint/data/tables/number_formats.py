"""What a workbook's number format, such as `0.0%` or `0.00" kN"`, says about the number under it."""

import re

from setpoint.data.tables.units import is_unit, unbracketed

_LITERAL = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]')
"""A part of a format that has no effect on the number: quoted or escaped text, padding, or a colour in brackets."""

_TEXT_OR_UNPRINTED = re.compile(r'(?P<text>"[^"]*"|\\.)|[_*].|\[[^\]]*\]')
"""The parts that `_LITERAL` matches, with those that are printed captured as `text`."""

_NUMBER_THEN_TEXT = re.compile(r"(?:[#0?,. ]*[#0?](?:E[-+]0+)?|General)(?![,#0?])(?P<text>.+)", re.IGNORECASE)
"""A format that prints the number unscaled, and something after it."""

_CURRENCY = re.compile(r"[$€£¥]|EUR|USD")
"""The units that are money."""


def is_percent_format(code: str) -> bool:
    """Return whether a number format multiplies by 100, as `0.0%` does and `0.0"%"` does not."""
    return "%" in _LITERAL.sub("", code)


def unit_of_format(code: str) -> str:
    """Return the unit that a number format prints after the number as it is stored, or else the empty string.

    `0.0," kN"` has none, since its comma divides by 1,000. Nor has a currency format, which is put on prices per
    kilogram or per hour as well.
    """
    for_positive_numbers, _, _ = code.partition(";")
    printed = _TEXT_OR_UNPRINTED.sub(lambda part: part["text"] or "", for_positive_numbers)
    parts = _NUMBER_THEN_TEXT.fullmatch(printed)
    if not parts or is_percent_format(code):
        return ""
    unit = unbracketed(re.sub(r'["\\]', "", parts["text"]).strip())
    return unit if is_unit(unit) and not _CURRENCY.fullmatch(unit) else ""
