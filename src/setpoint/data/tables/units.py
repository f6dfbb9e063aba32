"""Recognising units, under a header or typed beside a number."""

import re
import unicodedata

from setpoint._support.names import name_key

_SYMBOL = (
    r"(?:[nμumcdkMG]?(?:m|g|s|l|L|N|Pa|pa|W|J|V|A|Hz|S|Ω|bar|mol|Nm|Wh)|K|C|F|h|t|r|°[CF]?|[$€£¥]|EUR|USD|%|‰|HV[\d.]*|HR[ABC]|HBW?|dB"
    r"|(?i:rpm|rev|min|mins|sec|secs|hr|hrs|hours?|days?|deg ?[CF]?|degrees?|rad|psi|ksi|mpa|gpa|kpa|kw|kn|inch|in|ft"
    r"|lbf?|ppm|ipm|ipr|sfm|sccm|slm|cycles?|pcs|tooth|microns?|ohms?|(?:wt|vol|at)\.? ?%|% ?(?:wt|vol|rh)|u))"
    r"(?:\^?-?[123])?"
)
_UNIT = re.compile(rf"(?:1/)?{_SYMBOL}(?:[/·*. ]{_SYMBOL}){{0,3}}")
_QUANTITY = re.compile(r"([-+−]?[\d.,]*\d)( ?)(\D.{0,15})")
_PRICE = re.compile(r"(-?)([$€£¥]) ?(-?[\d.,]*\d)")
_LEADING_PERCENT = re.compile(r"([-+]?)% ?([-+]?[\d.,]*\d)")
_PERCENT = re.compile(r"%|percent|pct", re.IGNORECASE)
_MILLI_OR_MEGA = re.compile(r"[mM](?:Pa|[NWJVAΩ])")
_OTHER_SPELLINGS = {"sec": "s", "secs": "s", "mins": "min", "hr": "h", "hrs": "h", "rev": "r", "micron": "um"}
_GRADE_LETTERS = frozenset("ACFKLSJlturU")


def is_unit(text: str) -> bool:
    """Whether this is a common unit, such as `mm/min` or `°C`."""
    return bool(_UNIT.fullmatch(unicodedata.normalize("NFKC", re.sub("[˚º]", "°", text)).replace("−", "-")))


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
    key = re.sub("°|deg(?=[cf])", "", name_key(unit.replace("º", "°"))).replace("μ", "u") or "deg"
    key = "/".join(_OTHER_SPELLINGS.get(part, part) for part in key.split("/"))
    return "rpm" if key in ("r/min", "1/min", "u/min") else key


def unbracketed(text: str) -> str:
    """`[mm]` as `mm`."""
    return text[1:-1].strip() if text[:1] + text[-1:] in ("[]", "()") else text


def split_quantity(text: str) -> tuple[str, str]:
    """`3600 s` as `("3600", "s")`. The unit is empty for anything else, and for grades such as `316L`."""
    if text.endswith("%"):
        bare = text[:-1].rstrip()
        if bare[-1:].isdigit():
            return bare, "%"
    if percent := _LEADING_PERCENT.fullmatch(text):  # as Turkish writes it
        return percent[1] + percent[2], "%"
    if price := _PRICE.fullmatch(text):
        return price[1] + price[3], price[2]
    found = _QUANTITY.fullmatch(text)
    if found and is_unit(found[3]) and (found[2] or found[3] not in _GRADE_LETTERS):
        return found[1], found[3]
    return text, ""
