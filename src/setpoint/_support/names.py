"""Matching the names users type to the names in their files, and spelling names and numbers in messages."""

import difflib
import math
import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache
from itertools import chain

from setpoint.errors import SetpointError, SpecError

_TRAILING_UNIT = re.compile(r"(?<=\S)\s*(?:\[([^\[\]]*)\]|\(([^()]*)\))\s*$")
"""Square or round brackets at the end of a name."""

_TRAILING_NUMBER = re.compile(r" \(\d\)$")
"""The ending that `distinct_name` gives to a name that is taken."""

_CONTROL_CHARACTER = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
"""A character that a terminal would obey or that turns the direction of writing, other than a line break."""

_LONGEST_QUOTE = 80
"""The most characters of a user's text that a message repeats."""

_LONGEST_LIST = 20
"""The most items that a message lists."""

_FIXED_POINT_DECIMALS = range(-11, 9)
"""The numbers of decimals for which an estimate is written out. A tinier or a larger one gets three digits."""

_WHOLE_DIGITS_KEPT_BELOW = 1e4
"""An estimate below this size keeps all its whole digits, however uncertain it is."""

_SHARE_ROUNDING = 1e-9
"""Added to a percentage before it is rounded down, since 100 × 0.29 is 28.999… in floating point."""


# Matching names


@lru_cache(4096)
def split_unit(name: str) -> tuple[str, str]:
    """Split `Roughness [µm]` into `Roughness` and `µm`. The unit is empty where there is none."""
    brackets = _TRAILING_UNIT.search(name)
    if not brackets:
        return name.strip(), ""
    unit = brackets[1] or brackets[2] or ""
    return name[: brackets.start()].strip(), unit.strip()


def without_unit(name: str) -> str:
    """Return `Roughness` for `Roughness [µm]`."""
    return split_unit(name)[0]


def unit_in(name: str) -> str:
    """Return `µm` for `Roughness [µm]`, and the empty string for a name without a unit."""
    return split_unit(name)[1]


@lru_cache(4096)
def name_key(name: str) -> str:
    """Return the name without case, spaces, underscores or hyphens, as names are compared."""
    return re.sub(r"[\s_-]+", "", unicodedata.normalize("NFKC", name).casefold())


def label_key(label: str) -> str:
    """Return a level of a category without case or stray spaces. Signs stay, so `A-` is not `A`."""
    return " ".join(unicodedata.normalize("NFKC", label).casefold().split())


def match(name: str, known: Iterable[str], error: type[SetpointError] = SpecError) -> str | None:
    """Return the one of `known` that `name` means, or None.

    The closest spelling wins, so `THT` and `THt` stay apart. Two different units never match: `speed [rpm]` is not
    `speed [m/min]`. If several names fit equally well, `error` is raised.
    """
    known = list(known)
    if name in known:
        return name
    # The number in `temp_high (2)` looks like a unit, but that column must not stand in for `Temp_High [°C]`.
    first_choices = known if is_numbered(name) else [other for other in known if not is_numbered(other)]
    for meanings in chain(_ever_looser_matches(name, first_choices), _ever_looser_matches(name, known)):
        if len(meanings) > 1:
            raise error(f"{quote(name)} could mean {listing(meanings, 'or')}. Write it in full.")
        if meanings:
            return meanings[0]
    return None


def _ever_looser_matches(name: str, known: list[str]) -> Iterator[list[str]]:
    """Yield the known names that fit, under one rule after another, from the strictest to the loosest."""
    bare, unit = split_unit(name)
    key = name_key(name)
    in_same_unit = [other for other in known if not unit or name_key(unit_in(other)) in ("", name_key(unit))]
    yield [other for other in in_same_unit if without_unit(other) == bare]
    yield [other for other in known if name_key(other) == key]
    yield [other for other in known if name_key(without_unit(other)) == key]
    yield [other for other in in_same_unit if name_key(without_unit(other)) == name_key(bare)]
    # A header may end in two pairs of brackets, as `Conductivity (measured) (S/cm)` does.
    yield [other for other in known if name_key(without_unit(without_unit(other))) == key]


def has_name(names: Iterable[str], name: str) -> bool:
    """Return whether `name` is among these, whatever its case, spacing and unit."""
    keys = {name_key(name), name_key(without_unit(name))}
    return any(name_key(other) in keys or name_key(without_unit(other)) in keys for other in names)


def distinct_name(wanted: str, taken: Collection[str]) -> str:
    """Return the name for a column that we add: `wanted`, or if that is taken, `wanted (2)`, `wanted (3)` and so on.

    Only the same spelling counts as taken, since `match` keeps `THT` and `THt` apart.
    """
    name = wanted
    number = 2
    while name in taken:
        name = f"{wanted} ({number})"
        number += 1
    return name


def without_number(name: str) -> str:
    """Return `temp_high` for `temp_high (2)`, as `distinct_name` was asked for it."""
    return _TRAILING_NUMBER.sub("", name)


def is_numbered(name: str) -> bool:
    """Return whether the name ends in a number such as ` (2)`, as `distinct_name` adds."""
    return without_number(name) != name


def nearest(name: str, known: Iterable[str], likeness: float = 0.6) -> str | None:
    """Return the known name that `name` is most likely a misspelling of, or None if none is alike enough.

    `likeness` is the least similarity that counts, from 0 to 1, as `difflib` measures it.
    """
    by_key = {}
    for other in known:
        by_key[name_key(other)] = other
        by_key[name_key(without_unit(other))] = other
    closest = difflib.get_close_matches(name_key(name[:_LONGEST_QUOTE]), by_key, n=1, cutoff=likeness)
    return by_key[closest[0]] if closest else None


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """Return a sentence that offers the nearest valid name, or all of them when none is near."""
    known = list(known)
    if near := nearest(name, known):
        return f"Did you mean {quote(near)}?"
    if known:
        return f"Choose from {listing(known, 'or')}."
    return "There is none to choose from."


def one_of(name: str, known: Iterable[str], noun: str, *, by_column: bool = False) -> str:
    """Return the name as `known` spells it, or raise a `SpecError` that offers the nearest.

    Args:
        name: What the user typed.
        known: The valid names, such as a catalogue of methods.
        noun: What the message calls one of them.
        by_column: Whether they are columns, which are found as `match` finds them.
    """
    known = list(known)
    if name in known:
        return name
    if by_column:
        meant = match(name, known)
    else:
        by_key = {name_key(other): other for other in known}
        meant = by_key.get(name_key(name))
    if meant is None:
        raise SpecError(f"There is no {noun} {quote(name)}. {did_you_mean(name, known)}")
    return meant


def names_in(value: object) -> list[str]:
    """Return the names in a list, in one text with commas, or in a list of such texts. For None, it is empty."""
    if value is None:
        return []
    items = value if isinstance(value, Iterable) and not isinstance(value, str) else [value]
    names = ",".join(map(str, items)).split(",")
    return [name.strip() for name in names if name.strip()]


# Spelling names


def printable(text: str) -> str:
    """Return the text with control characters, which a terminal would obey, made visible. Line breaks stay."""
    return _CONTROL_CHARACTER.sub(lambda character: ascii(character[0]).strip("'"), text)


def quote(text: object) -> str:
    """Return a user's text for a message: in double quotes, on one line, and cut when long."""
    line = " ".join(str(text).split())
    if len(line) > _LONGEST_QUOTE:
        line = line[:_LONGEST_QUOTE] + "…"
    return f'"{line}"'


def join(words: Iterable[str], last: str = "and") -> str:
    """Join the words as `a, b and c`. A long list ends in `and 5 more`."""
    words = list(words)
    if len(words) < 2:
        return "".join(words)
    if len(words) > _LONGEST_LIST:
        shown = words[: _LONGEST_LIST - 1]
        words = [*shown, f"{len(words) - len(shown)} more"]
    return f"{', '.join(words[:-1])} {last} {words[-1]}"


def listing(names: Iterable[object], last: str = "and") -> str:
    """Quote the names and join them, as `"a", "b" and "c"`."""
    return join(map(quote, names), last)


# Spelling numbers


def plain(value: object) -> str:
    """Spell a value as a user would type it: `900`, never `900.0` or `0.30000000000000004`."""
    if isinstance(value, float):
        return f"{value + 0.0:.15g}"  # adding 0.0 turns -0.0 into 0.0
    return str(value)


def count(number: int, noun: str) -> str:
    """Spell a number of things, as `1 run` or `1,200 runs`."""
    ending = "" if number == 1 else "s"
    return f"{number:,} {noun}{ending}"


def rounded(value: float, spread: float = 0.0) -> str:
    """Spell an estimate with the digits that `spread`, its uncertainty, leaves meaningful; otherwise with four."""
    if not math.isfinite(value):
        return "undefined"
    if value == 0 and spread == 0:
        return "0"
    decimals = _meaningful_decimals(value, spread)
    if decimals not in _FIXED_POINT_DECIMALS:
        return f"{value:.3g}"
    shown_decimals = max(decimals, 0)
    value = round(value, shown_decimals if abs(value) < _WHOLE_DIGITS_KEPT_BELOW else decimals)
    text = f"{value + 0.0:.{shown_decimals}f}"
    if spread <= 0 and "." in text:
        return text.rstrip("0").rstrip(".")
    return text


def _meaningful_decimals(value: float, spread: float) -> int:
    """Return how many decimals show two digits of the spread, but from two to eight digits of the value.

    Without a spread, they show four digits of the value. A negative number rounds whole digits: −1 rounds to tens.
    """
    for_four_digits = 3 - math.floor(math.log10(abs(value) or spread))
    if not spread > 0:
        return for_four_digits
    for_spread = 1 - math.floor(math.log10(spread))
    return max(min(for_spread, for_four_digits + 4), for_four_digits - 2)


def round_step(span: float, most: int) -> float:
    """Return the least 1, 2 or 5 × 10ᵏ that cuts the span into no more than `most` intervals."""
    power = 10.0 ** math.floor(math.log10(span / most))
    return next(power * digit for digit in (1, 2, 5, 10) if power * digit * most >= span)


def percent(share: float) -> str:
    """Spell a share as a whole percentage, rounded down so that 79.6% never reads as the 80% that it misses."""
    if 0 < share < 0.01:
        return "under 1%"
    return f"{math.floor(100 * share + _SHARE_ROUNDING)}%"
