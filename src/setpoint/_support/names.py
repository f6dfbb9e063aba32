"""Matching the names users type to the names in their files, and spelling names and numbers in messages."""

import difflib
import math
import re
import unicodedata
from collections.abc import Collection, Iterable
from functools import lru_cache

from setpoint.errors import SetpointError, SpecError

_TRAILING_UNIT = re.compile(r"(?<=\S)\s*(?:\[([^\[\]]*)\]|\(([^()]*)\))\s*$")
_LONGEST_QUOTE = 80
_LONGEST_LIST = 20


@lru_cache(4096)
def split_unit(name: str) -> tuple[str, str]:
    """`Roughness [µm]` as `("Roughness", "µm")`; the unit is empty where there is none."""
    found = _TRAILING_UNIT.search(name)
    if not found:
        return name.strip(), ""
    return name[: found.start()].strip(), (found[1] or found[2] or "").strip()


@lru_cache(4096)
def name_key(name: str) -> str:
    """The name without case, spaces, underscores or hyphens."""
    return re.sub(r"[\s_-]+", "", unicodedata.normalize("NFKC", name).casefold())


def match(name: str, known: Iterable[str], error: type[SetpointError] = SpecError) -> str | None:
    """The one of `known` that `name` means, or None. The closest spelling wins, so `THT` and `THt` stay apart.

    Two different units never match: `speed [rpm]` is not `speed [m/min]`.
    """
    known = list(known)
    if name in known:
        return name
    bare, unit = split_unit(name)
    parts = {other: split_unit(other) for other in known}
    comparable = [other for other in known if not unit or name_key(parts[other][1]) in ("", name_key(unit))]
    for found in (
        [other for other in comparable if parts[other][0] == bare],
        [other for other in known if name_key(other) == name_key(name)],
        [other for other in known if name_key(parts[other][0]) == name_key(name)],
        [other for other in comparable if name_key(parts[other][0]) == name_key(bare)],
        [other for other in known if name_key(split_unit(parts[other][0])[0]) == name_key(name)],
    ):
        if len(found) > 1:
            raise error(f"{quote(name)} could mean {listing(found, 'or')}. Write it in full.")
        if found:
            return found[0]
    return None


def has_name(names: Iterable[str], name: str) -> bool:
    """Return whether `name` is among these, whatever its case, spacing and unit."""
    forms = {name_key(name), name_key(split_unit(name)[0])}
    return any(name_key(other) in forms or name_key(split_unit(other)[0]) in forms for other in names)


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


def nearest(name: str, known: Iterable[str], likeness: float = 0.6) -> str | None:
    spellings = {name_key(form): other for other in known for form in (other, split_unit(other)[0])}
    near = difflib.get_close_matches(name_key(name[:_LONGEST_QUOTE]), spellings, n=1, cutoff=likeness)
    return spellings[near[0]] if near else None


def hint(name: str, known: Iterable[str]) -> str:
    """A sentence offering the nearest valid name, or all of them when none is near."""
    known = list(known)
    if near := nearest(name, known):
        return f"Did you mean {quote(near)}?"
    return f"Choose from {listing(known, 'or')}." if known else "There is none to choose from."


def one_of(name: str, known: Iterable[str], noun: str, *, by_column: bool = False) -> str:
    """The name of a method as its catalogue spells it; or, `by_column`, as `match` finds it."""
    known = list(known)
    found = (
        match(name, known)
        if by_column
        else name
        if name in known
        else {name_key(k): k for k in known}.get(name_key(name))
    )
    if found is None:
        raise SpecError(f"There is no {noun} {quote(name)}. {hint(name, known)}")
    return found


def listed(value: object) -> list[str]:
    """Names may come as a list, or as one text with commas."""
    texts = value if isinstance(value, Iterable) and not isinstance(value, str) else [] if value is None else [value]
    return [name.strip() for text in texts for name in str(text).split(",") if name.strip()]


def printable(text: str) -> str:
    """The text with control characters, which a terminal would obey, made visible. Line breaks stay."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]", lambda c: ascii(c[0])[1:-1], text)


def quote(text: object) -> str:
    """A user's text for a message: in double quotes, on one line, and cut when long."""
    line = " ".join(str(text).split())
    return f'"{line if len(line) <= _LONGEST_QUOTE else line[:_LONGEST_QUOTE] + "…"}"'


def join(words: Iterable[str], last: str = "and") -> str:
    """`a, b and c`, cut when long."""
    words = list(words)
    if len(words) > _LONGEST_LIST:
        words = [*words[: _LONGEST_LIST - 1], f"{len(words) - _LONGEST_LIST + 1} more"]
    return f"{', '.join(words[:-1])} {last} {words[-1]}" if len(words) > 1 else "".join(words)


def listing(names: Iterable[object], last: str = "and") -> str:
    """`"a", "b" and "c"`."""
    return join(map(quote, names), last)


def plain(value: object) -> str:
    """A setting as a user would type it: `900`, never `900.0` or `0.30000000000000004`."""
    return f"{value + 0.0:.15g}" if isinstance(value, float) else str(value)


def count(number: int, noun: str) -> str:
    """`1 run`, `1,200 runs`."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def label_key(label: str) -> str:
    """A level of a category without case or stray spaces. Signs stay, so `A-` is not `A`."""
    return " ".join(unicodedata.normalize("NFKC", label).casefold().split())


def rounded(value: float, spread: float = 0.0) -> str:
    """An estimate with the digits that `spread`, its uncertainty, leaves meaningful; otherwise with four."""
    if not math.isfinite(value):
        return "undefined"
    if value == 0 == spread:
        return "0"
    decimals = 3 - math.floor(math.log10(abs(value) or spread))
    if spread > 0:
        decimals = max(min(1 - math.floor(math.log10(spread)), decimals + 4), decimals - 2)
    if not -12 < decimals < 9:
        return f"{value:.3g}"
    text = f"{round(value, max(decimals, 0) if abs(value) < 1e4 else decimals) + 0.0:.{max(decimals, 0)}f}"
    return text.rstrip("0").rstrip(".") if spread <= 0 and "." in text else text


def round_step(span: float, most: int) -> float:
    """The least 1, 2 or 5 × 10ᵏ that cuts the span into no more than `most` intervals."""
    power = 10.0 ** math.floor(math.log10(span / most))
    return next(power * k for k in (1, 2, 5, 10) if power * k * most >= span)


def percent(share: float) -> str:
    """Rounded down, so that 79.6% never reads as the 80% that it misses."""
    return "under 1%" if 0 < share < 0.01 else f"{math.floor(100 * share + 1e-9)}%"
