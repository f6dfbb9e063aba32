"""Recognising units, under a header or typed beside a number."""

import re
import unicodedata

from setpoint._support.names import name_key

_SI_SYMBOL = r"[nμumcdkMG]?(?:m|g|s|l|L|N|Pa|pa|W|J|V|A|Hz|S|Ω|bar|mol|Nm|Wh)"
"""A unit that takes a prefix."""

_OTHER_SYMBOL = r"K|C|F|h|t|r|°[CF]?|[$€£¥]|EUR|USD|%|‰|HV[\d.]*|HR[ABC]|HBW?|dB"
"""A unit that takes no prefix, and whose case matters."""

_UNIT_WORD = (
    r"(?i:rpm|rev|min|mins|sec|secs|hr|hrs|hours?|days?|deg ?[CF]?|degrees?|rad|psi|ksi|mpa|gpa|kpa|kw|kn|inch|in|ft"
    r"|lbf?|ppm|ipm|ipr|sfm|sccm|slm|cycles?|pcs|tooth|microns?|ohms?|(?:wt|vol|at)\.? ?%|% ?(?:wt|vol|rh)|u)"
)
"""A unit that is recognised in upper or lower case."""

_SYMBOL = rf"(?:{_SI_SYMBOL}|{_OTHER_SYMBOL}|{_UNIT_WORD})(?:\^?-?[123])?"
"""A unit of any of the three kinds above, perhaps with a power."""

_UNIT = re.compile(rf"(?:1/)?{_SYMBOL}(?:[/·*. ]{_SYMBOL}){{0,3}}")
"""A product or a ratio of up to four symbols."""

_QUANTITY = re.compile(r"(?P<number>[-+−]?[\d.,]*\d)(?P<space> ?)(?P<unit>\D.{0,15})")
"""A number, followed by what may be its unit."""

_PRICE = re.compile(r"(?P<sign>-?)(?P<currency>[$€£¥]) ?(?P<number>-?[\d.,]*\d)")
"""A number after its currency."""

_LEADING_PERCENT = re.compile(r"(?P<sign>[-+]?)% ?(?P<number>[-+]?[\d.,]*\d)")
"""A percentage as Turkish writes it: `%12`."""

_PERCENT = re.compile(r"%|percent|pct", re.IGNORECASE)
"""The ways in which a header speaks of percentages."""

_MILLI_OR_MEGA = re.compile(r"[mM](?:Pa|[NWJVAΩ])")
"""The start of a unit whose first letter's case is worth a factor of 10⁹."""

_OTHER_SPELLINGS = {"sec": "s", "secs": "s", "mins": "min", "hr": "h", "hrs": "h", "rev": "r", "micron": "um"}
"""Other spellings of units, each with the standard spelling by which units are compared."""

_GRADE_LETTERS = frozenset("ACFKLSJlturU")
"""Units of one letter that also end the names of grades, as in `316L`. They count only after a space."""


def is_unit(text: str) -> bool:
    """Return whether this is a common unit, such as `mm/min` or `°C`."""
    with_degree_signs = re.sub("[˚º]", "°", text)
    normalised = unicodedata.normalize("NFKC", with_degree_signs).replace("−", "-")
    return bool(_UNIT.fullmatch(normalised))


def says_percent(text: str) -> bool:
    """Return whether a header or a unit speaks of percentages."""
    return bool(_PERCENT.search(text))


def same_unit(one: str, other: str) -> bool:
    """Return whether these are spellings of one unit, as `µm` and `um` are, and `mW` and `MW` are not."""
    if not one or not other:
        return one == other
    if "%" in (one, other):
        return says_percent(one) and says_percent(other)
    if _MILLI_OR_MEGA.match(one) and _MILLI_OR_MEGA.match(other) and one[0] != other[0]:
        return False
    return _unit_key(one) == _unit_key(other)


def _unit_key(unit: str) -> str:
    """Return the unit in a standard spelling, for comparing it with another."""
    key = name_key(unit.replace("º", "°")).replace("μ", "u")
    key = re.sub("°|deg(?=[cf])", "", key) or "deg"  # °C, deg C and C are one unit, and so are ° and deg
    key = "/".join(_OTHER_SPELLINGS.get(part, part) for part in key.split("/"))
    return "rpm" if key in ("r/min", "1/min", "u/min") else key


def unbracketed(text: str) -> str:
    """Return `mm` for `[mm]` or `(mm)`, and any other text as it is."""
    first_and_last = text[:1] + text[-1:]
    return text[1:-1].strip() if first_and_last in ("[]", "()") else text


def split_quantity(text: str) -> tuple[str, str]:
    """Split `3600 s` into `3600` and `s`. The unit is empty for anything else, and for grades such as `316L`."""
    if text.endswith("%"):
        number = text.removesuffix("%").rstrip()
        if number[-1:].isdigit():
            return number, "%"
    if percent := _LEADING_PERCENT.fullmatch(text):
        return percent["sign"] + percent["number"], "%"
    if price := _PRICE.fullmatch(text):
        return price["sign"] + price["number"], price["currency"]
    quantity = _QUANTITY.fullmatch(text)
    if quantity and is_unit(quantity["unit"]):
        is_grade = not quantity["space"] and quantity["unit"] in _GRADE_LETTERS
        if not is_grade:
            return quantity["number"], quantity["unit"]
    return text, ""
