"""Lengths of time such as `1:30`, and telling them from times of day, which are spelt alike."""

import math
import re
from dataclasses import dataclass

import numpy as np

from setpoint._numerics.arrays import Vector
from setpoint._support.names import name_key, split_unit
from setpoint.data.tables.cells import words_of

HOUR = 3600
SECONDS_IN = {"ms": 0.001, "s": 1, "sec": 1, "secs": 1, "seconds": 1, "min": 60, "mins": 60, "minutes": 60}
SECONDS_IN |= {"h": HOUR, "hr": HOUR, "hrs": HOUR, "hours": HOUR, "d": 24 * HOUR, "days": 24 * HOUR}

_DURATION = re.compile(r"(-?)(?:(\d+) days?,? )?(\d{1,6}):([0-5]\d)(?::([0-5]\d))?(?:[.,](\d+))?")
_PATTERN_UNIT = re.compile(r"(?:h+|hrs?|m+|min):(?:m+|min|s+|sec)(?::(?:s+|sec))?(?:[.,][0s]+)?")
_UNITS_OF_DURATIONS_ONLY = re.compile(r"m.*|.*:min.*")  # `hh:mm` is as common over times of day
_CLOCK_WORDS = frozenset({"clock", "timestamp", "start", "started", "finished", "uhrzeit", "时刻", "時刻"})

_EARLY_MORNING = 5 * HOUR
"""Trials are seldom made only between midnight and this time of day."""
_SHORTEST_NIGHT_LOG = 20
_MOST_LEVELS = 12


@dataclass(frozen=True)
class Durations:
    """A column's cells as seconds, NaN where a cell is not spelt like a duration.

    Attributes:
        seconds: The reading as lengths of time.
        on_clock: The reading as times of day, where `1:30` is always hours and minutes.
        is_guessed: Whether nothing says if `1:30` is minutes and seconds, or hours and minutes.
    """

    seconds: Vector
    on_clock: Vector
    is_guessed: bool


def is_duration(text: str) -> bool:
    """Return whether the text is spelt like `1:30`, `0:01:18.5` or `2 days 04:00:00`."""
    return bool(_DURATION.fullmatch(text))


def is_time_pattern(unit: str) -> bool:
    """Return whether a header's unit only says how times are spelt, as `min:s` and `hh:mm` do."""
    return bool(_PATTERN_UNIT.fullmatch(name_key(unit)))


def read_durations(texts: list[str], header_unit: str) -> Durations:
    """Read each text. One of two parts is minutes and seconds, unless the header's unit starts with hours."""
    unit = name_key(header_unit)
    is_stated = unit in SECONDS_IN or is_time_pattern(unit)
    matches = [_DURATION.fullmatch(text) for text in texts]
    on_clock = np.array([_seconds(match, hours_first=True) for match in matches])
    if is_stated and unit.startswith(("h", "d")):
        return Durations(on_clock, on_clock, is_guessed=False)
    seconds = np.array([_seconds(match, hours_first=False) for match in matches])
    is_guessed = not is_stated and not np.array_equal(seconds, on_clock, equal_nan=True)
    return Durations(seconds, on_clock, is_guessed)


def are_times_of_day(on_clock: Vector, header: str, *, beside_dates: bool) -> bool:
    """Judge whether a column says when each run was made, rather than how long something took.

    Args:
        on_clock: The seconds after midnight of each row that has a value.
        header: The column's name, with its unit.
        beside_dates: Whether the table has a column of dates.
    """
    unit = name_key(split_unit(header)[1])
    if unit in SECONDS_IN or (is_time_pattern(unit) and _UNITS_OF_DURATIONS_ONLY.fullmatch(unit)):
        return False
    if runs_like_a_clock(on_clock):
        return True
    if on_clock.min() < 0 or on_clock.max() >= 24 * HOUR or on_clock.max() < _EARLY_MORNING:
        return False
    if not _CLOCK_WORDS.isdisjoint(words_of(header)):
        return True
    if np.median(on_clock) < _EARLY_MORNING:
        return False
    return beside_dates or not _has_few_levels(on_clock)


def runs_like_a_clock(on_clock: Vector) -> bool:
    """Return whether the times advance from row to row, but for the start of a new day."""
    steps = np.diff(on_clock)
    steps = steps[steps != 0]
    if not len(steps) or _has_few_levels(on_clock):
        return False
    if on_clock.max() < _EARLY_MORNING or on_clock.max() >= 24 * HOUR:
        return len(on_clock) >= _SHORTEST_NIGHT_LOG and bool((steps > 0).all())
    return bool((steps > 0).mean() >= 0.75)


def _has_few_levels(values: Vector) -> bool:
    return len(np.unique(values)) <= min(_MOST_LEVELS, len(values) / 2)


def _seconds(match: re.Match[str] | None, *, hours_first: bool) -> float:
    if match is None:
        return math.nan
    sign, days, first, second, third, decimals = match.groups("")
    if third or (hours_first and not decimals):
        whole = HOUR * int(first) + 60 * int(second) + int(third or 0)
    else:
        whole = 60 * int(first) + int(second)
    whole += 24 * HOUR * int(days or 0)
    return float(f"{sign}{whole}.{decimals}")
