"""Dates and clock times as seconds since 1970. The order of day and month is decided from the whole column."""

import datetime
import functools
import math
import re
from typing import NamedTuple

import numpy as np
import pandas as pd

from setpoint._numerics.arrays import Vector
from setpoint.data.tables.cells import CellError

DAY = 86_400
"""The seconds in a day."""

_EPOCH = datetime.date(1970, 1, 1)
"""The day from which seconds are counted."""

_SERIAL_OF_EPOCH = 25_569
"""The day number that a spreadsheet gives to 1 January 1970."""

_MONTHS = {
    **dict.fromkeys(["jan", "ene"], 1),
    **dict.fromkeys(["feb", "fév", "fev"], 2),
    **dict.fromkeys(["mar", "mär", "mrz"], 3),
    **dict.fromkeys(["apr", "avr", "abr"], 4),
    **dict.fromkeys(["may", "mai"], 5),
    **dict.fromkeys(["jun", "juin"], 6),
    **dict.fromkeys(["jul", "juil"], 7),
    **dict.fromkeys(["aug", "aoû", "ago"], 8),
    **dict.fromkeys(["sep", "set"], 9),
    **dict.fromkeys(["oct", "okt", "out"], 10),
    **dict.fromkeys(["nov"], 11),
    **dict.fromkeys(["dec", "dez", "déc", "dic"], 12),
}
"""The number of each month, by how its name starts in the languages of western Europe."""

_CLOCK = re.compile(
    r"(?:^|,? |T)(?P<hour>\d{1,4}):(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d(?:[.,]\d+)?))?"
    r" ?(?:(?P<half>[ap])\.?m\.?)?"
    r" ?(?:Z|UTC|(?P<zone_sign>[-+])(?P<zone_hours>\d\d):?(?P<zone_minutes>\d\d)?)?$",
    re.IGNORECASE,
)
"""A time at the end of a text, such as `1:30 pm` or `T13:30:00+01:00`."""

_YEAR_FIRST = re.compile(r"(\d{4})[-/.年] ?(\d\d?)[-/.月] ?(\d\d?)[日.]?")
"""A date such as `2024-03-01`."""

_THREE_NUMBERS = re.compile(r"(\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d)")
"""A date such as `01/03/24`, which does not show the order of its parts."""

_DAY_NAME_YEAR = re.compile(
    r"(?:\w+,? )?(?P<day>\d\d?)\.?[- /]?(?P<month>[^\W\d]{3,10})\.?,?[- /]?(?P<year>\d{4}|\d\d)"
)
"""A date such as `Fri, 1 March 2024`."""

_NAME_DAY_YEAR = re.compile(
    r"(?:\w+,? )?(?P<month>[^\W\d]{3,10})\.?[- ](?P<day>\d\d?)(?:st|nd|rd|th)?,?[- ](?P<year>\d{4})"
)
"""A date such as `March 1st, 2024`."""

_DAY_NUMBERS = (20_000, 80_000)
"""The range in which a number is taken for a spreadsheet's day number: the years 1954 to 2119."""

_COMPACT_DATES = (19_000_000, 22_000_000)
"""The range in which a number is taken for a date written as YYYYMMDD."""

_UNIX_TIMES = (5e8, 5e9)
"""The range in which a number is taken for seconds since 1970: the years 1985 to 2128."""

_CENTURY_PIVOT = 70
"""A year of two digits below this is in the 2000s, and any other is in the 1900s."""


class _Readings(NamedTuple):
    """A text's seconds under each order of its parts; NaN where that reading is impossible."""

    day_first: float
    month_first: float
    year_first: float


def _in_any_order(seconds: float) -> _Readings:
    """Return the readings of a text that means the same under every order of day, month and year."""
    return _Readings(seconds, seconds, seconds)


def is_date(text: str) -> bool:
    """Return whether this is a date, a clock time or both."""
    return not all(map(math.isnan, _read(text)))


def is_clock(text: str) -> bool:
    """Return whether this is a time of day without a date."""
    return bool(_CLOCK.match(text))


def seconds_of_serials(values: Vector) -> Vector | None:
    """Read spreadsheet day numbers (45352), compact dates (20240301) or Unix times. Return None for other numbers."""
    known = values[~np.isnan(values)]

    def all_between(low: float, high: float) -> bool:
        return bool(((known > low) & (known < high)).all())

    if all_between(*_DAY_NUMBERS):
        return np.round((values - _SERIAL_OF_EPOCH) * DAY, decimals=3)
    if all_between(*_COMPACT_DATES):
        return np.array([_seconds_of_compact_date(value) for value in values.tolist()])
    if all_between(*_UNIX_TIMES):
        return values
    return None


def seconds_of_texts(texts: list[str]) -> Vector:
    """Read every text with its parts in one order, and give NaN for an empty text.

    If several orders fit and put the runs in the same sequence, the one that spans the least time is taken.

    Raises:
        CellError: If no order fits all the texts, or if the sequence of the runs depends on the order.
    """
    readings = np.array([_read(text) for text in texts]).reshape(-1, 3)  # a row for each text, a column for each order
    is_filled = np.array([bool(text) for text in texts], dtype=bool)
    is_unreadable = np.isnan(readings) & is_filled[:, None]
    # Keep the orders under which every text can be read. Each is now a row of seconds.
    possible = readings.T[~is_unreadable.any(axis=0)]
    if not len(possible):
        best_order = np.argmin(is_unreadable.sum(axis=0))
        row = int(np.argmax(is_unreadable[:, best_order]))
        raise CellError(row, "is not a date like the others. Write it like 2024-01-31, or empty the cell.")
    first, *others = possible
    for other in others:
        if not np.array_equal(_ranks(first), _ranks(other), equal_nan=True):
            raise CellError(
                int(np.argmax(np.abs(first - other) > 0)),
                "could have the day or the month first, and the order of the runs depends on it. "
                "Write the dates like 2024-01-31.",
            )
    if not is_filled.any():
        return first
    return min(possible, key=lambda seconds: np.ptp(seconds[is_filled]))


def _ranks(seconds: Vector) -> Vector:
    return pd.Series(seconds).rank(method="dense").to_numpy()


def _read(text: str) -> _Readings:
    clock = _CLOCK.search(text) if ":" in text else None
    if not clock:
        return _read_day(text)
    seconds = _seconds_of_clock(clock)
    day_text = text[: clock.start()]
    if not day_text:
        return _in_any_order(seconds)
    day = _read_day(day_text)
    return _Readings(day.day_first + seconds, day.month_first + seconds, day.year_first + seconds)


def _seconds_of_clock(clock: re.Match[str]) -> float:
    hours = int(clock["hour"])
    if clock["half"]:
        hours %= 12
        if clock["half"] in "pP":
            hours += 12
    seconds = float(clock["second"].replace(",", ".")) if clock["second"] else 0.0
    ahead_of_utc = 0
    if clock["zone_sign"]:
        ahead_of_utc = 3600 * int(clock["zone_hours"]) + 60 * int(clock["zone_minutes"] or 0)
        if clock["zone_sign"] == "-":
            ahead_of_utc = -ahead_of_utc
    return 3600 * hours + 60 * int(clock["minute"]) + seconds - ahead_of_utc


@functools.lru_cache(maxsize=4096)
def _read_day(text: str) -> _Readings:
    if date := _YEAR_FIRST.fullmatch(text):
        year, month, day = map(int, date.groups())
        return _in_any_order(_midnight(year, month, day))
    if date := _THREE_NUMBERS.fullmatch(text):
        first, separator, second, third = date.groups()
        return _read_three_numbers(int(first), int(second), int(third), separator)
    if date := _DAY_NAME_YEAR.fullmatch(text) or _NAME_DAY_YEAR.fullmatch(text):
        name = date["month"].casefold()
        month = _MONTHS.get(name[:4]) or _MONTHS.get(name[:3], 0)
        return _in_any_order(_midnight(int(date["year"]), month, int(date["day"])))
    return _in_any_order(math.nan)


def _read_three_numbers(first: int, second: int, third: int, separator: str) -> _Readings:
    # Those who write dates with points put the day first, and only hyphens follow a year of two digits.
    may_start_with_month = separator != "." or second > 12
    may_start_with_year = separator == "-" and third < 100
    return _Readings(
        day_first=_midnight(third, second, first),
        month_first=_midnight(third, first, second) if may_start_with_month else math.nan,
        year_first=_midnight(first, second, third) if may_start_with_year else math.nan,
    )


def _seconds_of_compact_date(number: float) -> float:
    if math.isnan(number):
        return math.nan
    year, month_and_day = divmod(int(number), 10_000)
    month, day = divmod(month_and_day, 100)
    return _midnight(year, month, day)


def _midnight(year: int, month: int, day: int) -> float:
    """Return the seconds at which the day starts, or NaN if there is no such day."""
    if year < _CENTURY_PIVOT:
        year += 2000
    elif year < 100:
        year += 1900
    try:
        return float((datetime.date(year, month, day) - _EPOCH).days * DAY)
    except ValueError:
        return math.nan
