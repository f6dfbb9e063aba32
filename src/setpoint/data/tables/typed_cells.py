"""Texts that a workbook holds as a number with a format: percentages, times and dates."""

import re
from contextlib import suppress
from datetime import datetime, timedelta
from typing import NamedTuple

from setpoint.data.tables.cells import PercentCell

_PERCENT = re.compile(r"-?\d+(?:\.(\d+))?%")
_TIME = re.compile(r"(0\d|[1-9]\d{0,3}|0):([0-5]\d):([0-5]\d(\.\d{0,2}[1-9])?)")
_DATE = re.compile(r"\d{4}-\d\d-\d\d( (?!00:00:00)\d\d:\d\d:\d\d)?")
_DAY = timedelta(days=1)
_DAY_ZERO = datetime(1899, 12, 30)
_FIRST_SAFE_YEAR = 1901  # Excel's calendar is off by a day before March 1900
_MOST_SHOWN_DECIMALS = 4


class TypedCell(NamedTuple):
    number: float
    number_format: str


def typed_cell(text: str) -> TypedCell | None:
    """Return the workbook's cell that reads back as exactly this text, or None if the text has to stay text."""
    if percent := _PERCENT.fullmatch(text):
        fraction = float(f"{text[:-1]}e-2")
        decimals = "0" * min(len(percent[1] or ""), _MOST_SHOWN_DECIMALS)
        if PercentCell.of(fraction) == text:
            return TypedCell(fraction, f"0.{decimals}%" if decimals else "0%")
    if time := _TIME.fullmatch(text):
        hours, minutes, seconds, decimals_of_seconds = time.groups()
        is_on_clock = len(hours) == 2 and int(hours) < 24
        number_format = "hh:mm:ss" if is_on_clock else "[h]:mm:ss"
        days = timedelta(hours=int(hours), minutes=int(minutes), seconds=float(seconds)) / _DAY
        return TypedCell(days, f"{number_format}.000" if decimals_of_seconds else number_format)
    if date := _DATE.fullmatch(text):
        with suppress(ValueError):
            moment = datetime.fromisoformat(text)
            if moment.year >= _FIRST_SAFE_YEAR:
                return TypedCell((moment - _DAY_ZERO) / _DAY, "yyyy-mm-dd hh:mm:ss" if date[1] else "yyyy-mm-dd")
    return None
