"""Dates and clock times as seconds. The order of day and month is decided from the whole column."""

import datetime
import functools
import math
import re

import numpy as np
import pandas as pd

from setpoint._numerics.arrays import Vector
from setpoint.data.tables.cells import CellError

DAY = 86_400
_EPOCH = datetime.date(1970, 1, 1)
_SERIAL_OF_EPOCH = 25_569
_MONTH_NAMES = (
    "jan ene|feb fév fev|mar mär mrz|apr avr abr|may mai|jun juin|jul juil|aug aoû ago|sep set|oct okt out|nov"
    "|dec dez déc dic"
)
_MONTHS = {name: month for month, names in enumerate(_MONTH_NAMES.split("|"), 1) for name in names.split()}
_CLOCK = re.compile(
    r"(?:^|,? |T)(\d{1,4}):([0-5]\d)(?::([0-5]\d(?:[.,]\d+)?))? ?(?:([ap])\.?m\.?)? ?(?:Z|UTC|([-+])(\d\d):?(\d\d)?)?$",
    re.IGNORECASE,
)
_YEAR_FIRST = re.compile(r"(\d{4})[-/.年] ?(\d\d?)[-/.月] ?(\d\d?)[日.]?")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d)")
_DAY_NAME_YEAR = re.compile(r"(?:\w+,? )?(?P<d>\d\d?)\.?[- /]?(?P<m>[^\W\d]{3,10})\.?,?[- /]?(?P<y>\d{4}|\d\d)")
_NAME_DAY_YEAR = re.compile(r"(?:\w+,? )?(?P<m>[^\W\d]{3,10})\.?[- ](?P<d>\d\d?)(?:st|nd|rd|th)?,?[- ](?P<y>\d{4})")

Readings = tuple[float, float, float]
"""Seconds if the day, the month or the year comes first; NaN where that reading is impossible."""
_NO_DATE = (math.nan, math.nan, math.nan)


def is_date(text: str) -> bool:
    """Whether this is a date, a clock time or both."""
    return not all(map(math.isnan, _read(text)))


def is_clock(text: str) -> bool:
    """Whether this is a time of day without a date."""
    return bool(_CLOCK.match(text))


def seconds_of_serials(values: Vector) -> Vector | None:
    """Spreadsheet day numbers (45352), compact dates (20240301) or Unix times; None for other numbers."""
    known = values[~np.isnan(values)]
    if ((known > 20_000) & (known < 80_000)).all():
        return np.round((values - _SERIAL_OF_EPOCH) * DAY, 3)
    if ((known > 19_000_000) & (known < 22_000_000)).all():
        return np.array(
            [v if v != v else _midnight(int(v // 10_000), int(v // 100 % 100), int(v % 100)) for v in values]
        )
    return values if ((known > 5e8) & (known < 5e9)).all() else None


def seconds_of_texts(texts: list[str]) -> Vector:
    """Seconds since 1970, NaN for an empty text."""
    readings = np.array([_read(text) for text in texts]).reshape(-1, 3)
    unread = np.isnan(readings) & np.array([bool(text) for text in texts], dtype=bool)[:, None]
    possible = readings.T[~unread.any(axis=0)]
    if not len(possible):
        row = int(np.argmax(unread[:, np.argmin(unread.sum(axis=0))]))
        raise CellError(row, "is not a date like the others. Write it like 2024-01-31, or empty the cell.")
    for other in possible[1:]:
        if not np.array_equal(_ranks(possible[0]), _ranks(other), equal_nan=True):
            raise CellError(
                int(np.argmax(np.abs(possible[0] - other) > 0)),
                "could have the day or the month first, and the order of the runs depends on it. "
                "Write the dates like 2024-01-31.",
            )
    return min(possible, key=lambda seconds: np.ptp(seconds[~np.isnan(seconds)]) if any(texts) else 0)


def _ranks(seconds: Vector) -> Vector:
    return pd.Series(seconds).rank(method="dense").to_numpy()


def _read(text: str) -> Readings:
    clock = _CLOCK.search(text) if ":" in text else None
    if not clock:
        return _read_day(text)
    seconds = _seconds_of_clock(*clock.groups(""))
    first, second, third = _read_day(text[: clock.start()]) if clock.start() else (0, 0, 0)
    return first + seconds, second + seconds, third + seconds


def _seconds_of_clock(hour: str, minute: str, second: str, half: str, sign: str, ahead: str, minutes: str) -> float:
    hours = int(hour) % 12 + 12 * (half in "pP") if half else int(hour)
    offset = int(sign + "1") * (3600 * int(ahead) + 60 * int(minutes or 0)) if sign else 0
    return 3600 * hours + 60 * int(minute) + float(second.replace(",", ".") or 0) - offset


@functools.lru_cache(maxsize=4096)
def _read_day(text: str) -> Readings:
    if found := _YEAR_FIRST.fullmatch(text):
        return (_midnight(*map(int, found.groups())),) * 3
    if found := _YEAR_LAST.fullmatch(text):
        a, mark, b, c = int(found[1]), found[2], int(found[3]), int(found[4])
        return (
            _midnight(c, b, a),
            _midnight(c, a, b) if mark != "." or b > 12 else math.nan,
            _midnight(a, b, c) if mark == "-" and c < 100 else math.nan,
        )
    if found := _DAY_NAME_YEAR.fullmatch(text) or _NAME_DAY_YEAR.fullmatch(text):
        name = found["m"].casefold()
        return (_midnight(int(found["y"]), _MONTHS.get(name[:4], _MONTHS.get(name[:3], 0)), int(found["d"])),) * 3
    return _NO_DATE


def _midnight(year: int, month: int, day: int) -> float:
    century = 0 if year >= 100 else 2000 if year < 70 else 1900
    try:
        return float((datetime.date(century + year, month, day) - _EPOCH).days * DAY)
    except ValueError:
        return math.nan
