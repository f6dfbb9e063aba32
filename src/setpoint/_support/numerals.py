"""Numbers as people type them, with a decimal point or a decimal comma.

This is the one grammar of a numeral. `read_number` applies it to a field, a flag or a key of a study file, and
`data/tables/numerals.py` to the cells of a column.
"""

import math
import re
import unicodedata
from typing import Literal

from setpoint._support.names import quote
from setpoint.errors import SpecError

DecimalMark = Literal[".", ","]
"""What stands between the whole part of a number and its decimals."""

_ASCII_SIGNS = str.maketrans({"−": "-", "–": "-", "‐": "-", "’": "'"})
"""The dashes that word processors put for a minus sign, and the apostrophe of Swiss thousands."""

_SEPARATOR = re.compile(r"[., ']")
"""Whatever can stand between the digits of a numeral."""


def _grammar(decimal: str, thousands: str) -> re.Pattern[str]:
    """Return the pattern of a numeral that has this decimal mark, and this mark between thousands."""
    in_thousands = rf"[1-9]\d{{0,2}}(?:[{thousands} ']\d{{3}})+"  # 1,234,567
    in_lakhs = rf"[1-9]\d?(?:[{thousands}]\d\d)+[{thousands}]\d{{3}}"  # 12,34,567
    whole = rf"(?:\d+|{in_thousands}|{in_lakhs})"
    exponent = r"[eE][-+]?\d+"
    return re.compile(rf"[-+]?(?:{whole}(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:{exponent})?")


_THOUSANDS = {".": ",", ",": "."}
"""The mark that groups thousands, for each decimal mark."""

_GRAMMARS = {decimal: _grammar(decimal, thousands) for decimal, thousands in _THOUSANDS.items()}
"""What a numeral looks like, for each decimal mark."""


def read_number(text: str, place: str = "", *, percent: bool = False) -> float:
    """Read one typed number, which may have a decimal point or a decimal comma.

    Thousands may not be grouped, since `100,200,300` is more likely a list than one number.

    Args:
        text: What was typed.
        place: The field or flag, with which a message starts.
        percent: Whether `4.5%` may stand for 4.5.

    Raises:
        SpecError: If it is no finite number, or if its comma could separate thousands, as in `1,286`.
    """
    text = in_ascii(text.strip())
    numeral = text.removesuffix("%").rstrip() if percent else text
    lead = f"{place}: " if place else ""
    value = numeral_value(numeral, "," if "," in numeral else ".")
    is_grouped = any(mark in numeral for mark in " '") or len(_SEPARATOR.findall(numeral)) > 1
    if math.isnan(value) or is_grouped:
        raise SpecError(f"{lead}{quote(text)} is not a number. Write one, without its unit.")
    comma_may_group_thousands = "," in numeral and not math.isnan(numeral_value(numeral, "."))
    if comma_may_group_thousands:
        raise SpecError(f"{lead}write {quote(text)} as {text.replace(',', '')} or as {text.replace(',', '.')}.")
    return value


def numeral_value(numeral: str, decimal: DecimalMark) -> float:
    """Return the value of a bare numeral with this decimal mark, or NaN if it is malformed or too large."""
    if not _GRAMMARS[decimal].fullmatch(numeral):
        return math.nan
    ungrouped = numeral.replace(_THOUSANDS[decimal], "").replace(" ", "").replace("'", "")
    value = float(ungrouped.replace(decimal, "."))
    return value if math.isfinite(value) else math.nan


def in_ascii(text: str) -> str:
    """Return the text with full-width characters and typographic signs in ASCII.

    `10²` is left alone, lest it become 102.
    """
    if text.isascii():
        return text
    narrow = [unicodedata.normalize("NFKC", letter) if "！" <= letter <= "～" else letter for letter in text]
    return "".join(narrow).translate(_ASCII_SIGNS)
