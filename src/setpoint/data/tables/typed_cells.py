"""For writing workbooks: turning the text of a percentage, a time or a date into a number with a format."""

import re
from datetime import datetime, timedelta
from typing import NamedTuple

from setpoint.data.tables.cells import PercentCell

_PERCENT = re.compile(r"-?\d+(?:\.(?P<decimals>\d+))?%")
"""A percentage with a decimal point."""

_TIME = re.compile(
    r"(?P<hours>0\d|[1-9]\d{0,3}|0):(?P<minutes>[0-5]\d):(?P<seconds>[0-5]\d(?P<decimals>\.\d{0,2}[1-9])?)"
)
"""A time of day or a duration in three parts, to the millisecond at most."""

_DATE = re.compile(r"\d{4}-\d\d-\d\d(?P<time> (?!00:00:00)\d\d:\d\d:\d\d)?")
"""An ISO date, perhaps with a time. Midnight would read back as the date alone."""

_DAY = timedelta(days=1)
"""The unit in which a workbook counts time."""

_DAY_ZERO = datetime(1899, 12, 30)
"""The day from which a workbook counts its dates."""

_FIRST_SAFE_YEAR = 1901
"""Excel's calendar is off by a day before March 1900."""

_MOST_SHOWN_DECIMALS = 4
"""The most decimals that the format of a percentage shows. The cell keeps them all."""


class TypedCell(NamedTuple):
    """A workbook's number, and the format that shows it as a percentage, a time or a date."""

    number: float
    number_format: str


def typed_cell(text: str) -> TypedCell | None:
    """Return the workbook's cell that reads back as exactly this text, or None if the text has to stay text."""
    return _percentage(text) or _time(text) or _date(text)


def _percentage(text: str) -> TypedCell | None:
    percent = _PERCENT.fullmatch(text)
    if not percent:
        return None
    fraction = float(text.removesuffix("%") + "e-2")
    if PercentCell.of(fraction) != text:
        return None
    zeros = "0" * min(len(percent["decimals"] or ""), _MOST_SHOWN_DECIMALS)
    return TypedCell(fraction, f"0.{zeros}%" if zeros else "0%")


def _time(text: str) -> TypedCell | None:
    time = _TIME.fullmatch(text)
    if not time:
        return None
    hours = int(time["hours"])
    is_on_clock = len(time["hours"]) == 2 and hours < 24
    number_format = "hh:mm:ss" if is_on_clock else "[h]:mm:ss"
    if time["decimals"]:
        number_format += ".000"
    length = timedelta(hours=hours, minutes=int(time["minutes"]), seconds=float(time["seconds"]))
    return TypedCell(length / _DAY, number_format)


def _date(text: str) -> TypedCell | None:
    date = _DATE.fullmatch(text)
    if not date:
        return None
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        return None
    if moment.year < _FIRST_SAFE_YEAR:
        return None
    return TypedCell((moment - _DAY_ZERO) / _DAY, "yyyy-mm-dd hh:mm:ss" if date["time"] else "yyyy-mm-dd")
