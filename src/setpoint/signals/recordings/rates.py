"""The sampling rates that a file states in words, and which of them to believe."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from setpoint._support.names import name_key, plain, quote, split_unit
from setpoint.messages import Message, Option

RATE_OPTION = Option("rate")
"""The option with which the user gives the sampling rate."""

LARGEST = 1e15
"""No rate in Hz, and no window in seconds, is larger than this or smaller than its inverse."""

SLOW_HZ = 100.0
"""Few sensors are sampled more slowly than this, in Hz. A lower rate that rests on a guess is pointed out."""

SECONDS = {
    **dict.fromkeys(("h", "hours"), 3600.0),
    **dict.fromkeys(("min", "minutes"), 60.0),
    **dict.fromkeys(("s", "sec", "secs", "second", "seconds", "sek", "秒", "\N{CYRILLIC SMALL LETTER ES}"), 1.0),
    **dict.fromkeys(("ms", "msec", "millis", "milliseconds", "мс"), 1e-3),
    **dict.fromkeys(("us", "μs", "usec", "μsec", "micros", "microseconds"), 1e-6),
    **dict.fromkeys(("ns", "nanoseconds"), 1e-9),
}
"""The length in seconds of each unit of time, by its name as `name_key` spells it."""

_HERTZ = {
    "hz": 1.0,
    **dict.fromkeys(("k", "khz", "ks/s", "ksa/s", "ksps"), 1e3),
    **dict.fromkeys(("mhz", "ms/s"), 1e6),
}
"""The size in Hz of each unit of rate."""

# The names of a rate and of the interval between samples, as words in a line or as the whole name of a value.
_RATE_WORDS = r"sampl\w{0,9}[ _]?(?:rate|freq\w{0,9})|scan[ _]?rate|abtast(?:rate|freq\w{0,9})"
_INTERVAL_WORDS = r"delta[_ ]?[xt]|(?:sampl\w{0,9}[ _]?|abtast)(?:interval|period)"
_CLEAR_NAME = re.compile(rf"{_RATE_WORDS}|fs|sr|srate|sfreq|fsamp\w*")
_INTERVAL_NAME = re.compile(rf"{_INTERVAL_WORDS}|dt|ts|interval|timestep|(?:wf|x|time)?increment")
_VAGUE_NAME = "rate"

# A value in a line of text has three groups: what stands before the number, the number, and what follows it.
# The first may hold a name such as "ch1", whose digit is not the value.
_VALUE = r"((?:[a-z]\d\d?\b(?=.*\d)|channel \d\d?\b(?=.*\d)|[^\d\n]){0,16})(\d+(?:[., ]\d+)?(?:e[-+]?\d+)?)(.{0,13})"
_RATE_LINE = re.compile(rf"({_RATE_WORDS}|^[^\w\n]*fs\b){_VALUE}", re.IGNORECASE | re.MULTILINE)
_INTERVAL_LINE = re.compile(rf"({_INTERVAL_WORDS}|\bdt\b){_VALUE}", re.IGNORECASE)

# A number with any unit after it, as in "0.1 ms".
_QUANTITY = re.compile(r"(\d+(?:\.\d+)?(?:e[-+]?\d+)?)\s*([^\d\s.,]*)", re.IGNORECASE)

# Two rates within this share of each other are the same.
_CLOCK_DRIFT = 0.01

# A rate under a vague name may be rounded by up to this share.
_COARSE_ROUNDING = 0.06


@dataclass(frozen=True)
class Rate:
    """What a file says about a channel's sampling rate.

    Attributes:
        hertz: The rate to use. It is None if the file states none, or several that are equally likely.
        others: Further rates that the file can be read as stating.
        remark: What the user should know about the choice.
    """

    hertz: float | None = None
    others: tuple[float, ...] = ()
    remark: str = ""

    @property
    def is_stated(self) -> bool:
        """Whether the file says anything about it."""
        return self.hertz is not None or bool(self.others)

    @property
    def candidates(self) -> tuple[float, ...]:
        """Every rate that the file can be read as stating, the likeliest first."""
        return (self.hertz, *self.others) if self.hertz else self.others

    def times(self, factor: float) -> "Rate":
        """Return the rate of a channel that has `factor` samples for each of this one's."""
        hertz = None if self.hertz is None else round_significant(self.hertz * factor)
        return Rate(hertz, tuple(round_significant(other * factor) for other in self.others), self.remark)


class StatedRate(NamedTuple):
    """A number in a file that may give the sampling rate."""

    name: str
    hertz: float
    is_clear: bool  # "sample_rate" is clear, while "rate" may be a shaft's and "dt" anything's


def round_significant(value: float, digits: int = 6) -> float:
    """Round to significant digits, so that 1 / 0.0002 is 5000."""
    return float(f"{value:.{digits}g}")


def is_possible(hertz: float) -> bool:
    """Return whether a number can be a sampling rate."""
    return 1 / LARGEST < hertz < LARGEST


def agree(first: float, second: float, tolerance: float = _CLOCK_DRIFT) -> bool:
    """Return whether two rates are the same but for rounding and the drift of a clock."""
    return abs(first / second - 1) <= tolerance


def guessed_rate_remark(guess: str) -> Message:
    """Return a remark on a guessed rate, with the way to settle it."""
    return Message(f"{guess} (", RATE_OPTION, " overrules it)")


def resolve_rate(statements: Sequence[StatedRate]) -> Rate:
    """Choose among the numbers that may give a channel's sampling rate.

    Where they differ, a clear name wins over vague ones only if its rate is also the highest, since whatever else
    has a rate must be slower than the sampling to be seen. Otherwise the user has to say.
    """
    if not statements:
        return Rate()
    best = max(statements, key=lambda statement: statement.is_clear)
    rivals = [other for other in statements if not _confirms(other, best)]
    others = tuple(dict.fromkeys(rival.hertz for rival in rivals))
    taken = f"{quote(best.name)} is taken to give the sampling rate, {plain(best.hertz)} Hz"
    if not rivals:
        is_doubtful = not best.is_clear and best.hertz < SLOW_HZ
        return Rate(best.hertz, remark=guessed_rate_remark(taken) if is_doubtful else "")
    if best.is_clear and all(not rival.is_clear and rival.hertz < best.hertz for rival in rivals):
        return Rate(best.hertz, others, guessed_rate_remark(f"{taken}, and not {quote(rivals[0].name)}"))
    return Rate(None, (best.hertz, *others))


@lru_cache(4096)
def words_in(name: str) -> tuple[str, ...]:
    """Split a name such as `forceSampleRate_Hz` into its words, in lower case."""
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", name)
    return tuple(name_key(word) for word in re.findall(r"[^\W\d_]+|\d+", spaced))


def statement_of(name: str, value: float | str, unit: str = "") -> StatedRate | None:
    """Read a named value, such as `fs_kHz = 10` or `dt = "0.1 ms"`. Return None if it is about something else."""
    bare, bracketed = split_unit(name)
    words = list(words_in(bare))
    unit = unit or bracketed
    if len(words) > 1 and words[-1] in _HERTZ | SECONDS:
        unit = words.pop()
    if isinstance(value, str):
        quantity = _QUANTITY.fullmatch(value.strip())
        may_be_thousands = re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", value.strip())
        if quantity is None or may_be_thousands:
            return None
        value = float(quantity[1])
        unit = quantity[2] or unit
    key = "".join(words).removesuffix("hz")
    is_interval = bool(_INTERVAL_NAME.fullmatch(key))
    is_clear = bool(_CLEAR_NAME.fullmatch(key))
    if not (is_interval or is_clear or key == _VAGUE_NAME):
        return None
    return _statement(name, value, name_key(unit), is_interval=is_interval, is_clear=is_clear)


def statements_in(preamble: str, separator: str | None) -> list[StatedRate]:
    """Find the rates and intervals in lines of text. `10,000 Hz` may be ten or ten thousand, and states nothing."""
    statements = []
    for pattern in (_RATE_LINE, _INTERVAL_LINE):
        is_interval = pattern is _INTERVAL_LINE
        for name, before, number, after in pattern.findall(preamble):
            up_to_next_number = re.split(r"[0-9]", after)[0]
            words = [name_key(word) for word in re.findall(r"[\w/]+", f"{before} {up_to_next_number}")]
            unit = next((word for word in words if word in _HERTZ | SECONDS), "")
            has_scaled_unit = (_HERTZ | SECONDS).get(unit, 1) != 1
            may_be_thousands = re.fullmatch(r"[1-9]\d{0,2}[., ]\d{3}", number)
            if may_be_thousands and not has_scaled_unit:
                if is_interval or " " not in number:
                    continue  # it is ambiguous
                number = number.replace(" ", "")  # as in 10 000 Hz
            # A space, or a comma that separates cells, ends the number.
            number = re.split("[ ,]" if separator == "," else " ", number)[0]
            value = float(number.replace(",", "."))
            statement = _statement(name.strip("#% \t"), value, unit, is_interval=is_interval, is_clear=not is_interval)
            if statement:
                statements.append(statement)
    return statements


def _confirms(other: StatedRate, best: StatedRate) -> bool:
    """Return whether a second statement gives the same rate. A vague one may be rounded more coarsely."""
    return agree(other.hertz, best.hertz, _CLOCK_DRIFT if other.is_clear else _COARSE_ROUNDING)


def _statement(name: str, value: float, unit: str, *, is_interval: bool, is_clear: bool) -> StatedRate | None:
    """Turn a rate or an interval into Hz. The unit outranks the name: loggers write "Sampling rate: 10 ms"."""
    if not is_possible(value):
        return None
    if unit in SECONDS or (is_interval and unit not in _HERTZ):
        hertz = round_significant(1 / (value * SECONDS.get(unit, 1)))
    else:
        hertz = value * _HERTZ.get(unit, 1)
    return StatedRate(name, hertz, is_clear) if is_possible(hertz) else None
