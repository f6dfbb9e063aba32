"""Files of named arrays, perhaps in groups: NumPy, MATLAB, HDF5 and TDMS.

Every value has a path, and an attribute is a value whose path goes on from that of its array. So one rule finds a
channel's rate, unit and times in all of these formats: the nearest value that can be meant for it.
"""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any

import numpy as np

from setpoint._support.names import name_key, names_in
from setpoint.signals.recordings.channels import NEARLY_ALL, ChannelColumn, assemble, channel_of, rows_of, with_unit
from setpoint.signals.recordings.clocks import Clock, is_clock, read_clock
from setpoint.signals.recordings.rates import SECONDS, Rate, StatedRate, resolve_rate, statement_of, words_in
from setpoint.signals.recordings.recording import FEW, Recording, RecordingError

Place = tuple[str, ...]
"""The names of the groups that hold a value, and then its own."""

# The names of the values that list the channels' names, and their units.
_NAME_LISTS = ("channels", "channelnames", "names", "columns", "columnnames", "labels")
_UNIT_NAMES = ("unit", "units", "unitstring", "yunit", "yunits", "engineeringunits", "niunitdescription")


@dataclass(frozen=True)
class _Series:
    """A column of an array, with the place of that array."""

    place: Place
    column: ChannelColumn

    def __len__(self) -> int:
        return len(self.column.values)


def flattened(value: Any, place: Place = ()) -> Iterator[tuple[Place, Any]]:
    """Yield each array within structures, cells and records, with its place."""
    if isinstance(value, Mapping):
        for name, item in value.items():
            if not str(name).startswith("__"):
                yield from flattened(item, (*place, str(name)))
    elif isinstance(value, np.ndarray | np.void) and value.dtype.names:
        for name in value.dtype.names:
            yield from flattened(value[name], (*place, name))
    elif isinstance(value, list) or (isinstance(value, np.ndarray) and value.dtype.kind == "O"):
        items = value if isinstance(value, list) else value.ravel().tolist()
        if all(isinstance(item, str | bytes) for item in items):
            yield place, np.array([_text(item) for item in items], dtype=str)
        else:
            for number, item in enumerate(items, start=1):
                yield from flattened(item, (*place[:-1], f"{''.join(place[-1:])} {number}"))
    else:
        yield place, value


def recording_from_arrays(arrays: Mapping[Place, Any], attributes: Mapping[Place, Any] | None = None) -> Recording:
    """Make a recording of a file's values.

    Args:
        arrays: Values by their places. The long arrays of numbers among them are channels or times.
        attributes: Further values, which only describe those.
    """
    values = {place: np.squeeze(np.asarray(value)) for place, value in arrays.items()}
    numeric = {place: array for place, array in values.items() if array.dtype.kind in "iufmM" and array.size > 1}
    facts = {place: np.squeeze(np.asarray(value)) for place, value in (attributes or {}).items()}
    facts |= {place: array for place, array in values.items() if array.dtype.kind in "SU" or array.size <= FEW}
    if not numeric:
        raise RecordingError("is empty")
    longest = max(max(array.shape) for array in numeric.values())
    names = _names(list(numeric))
    series: list[_Series] = []
    remarks = [
        f"{place[-1]} is not an array of real numbers, and is left out"
        for place, array in values.items()
        if array.dtype.kind in "bc" and array.size > FEW
    ]
    for place, array in numeric.items():
        is_long = max(array.shape) >= NEARLY_ALL * longest
        if is_long or array.ndim == 1 or (array.ndim == 2 and min(array.shape) <= FEW < max(array.shape)):
            series += _columns(place, names[place], array, facts, is_long=is_long)
        elif max(array.shape) > FEW:
            remarks.append(f"{names[place]} has the shape {array.shape}, and is left out")
    are_clocks = [len(series) > 1 and is_clock(one.column.header, one.column.values) for one in series]
    times = list(compress(series, are_clocks))
    signals = [one for one, is_time in zip(series, are_clocks, strict=True) if not is_time]
    clocks = [(one, read_clock(one.column.header, one.column.values)) for one in times]
    statements = {fact: _statement(fact[-1], fact, facts) for fact in facts}
    channels = []
    for signal in signals:
        rate = _stated_rate(signal, signals, facts, statements)
        channels.append(channel_of(replace(signal.column, rate=rate), _clock_of(signal, clocks)))
    return assemble(channels, [channel_of(one.column, None) for one in times]).remarking(*remarks)


def _text(value: object) -> str:
    return (value.decode(errors="replace") if isinstance(value, bytes) else str(value)).strip()


def _names(places: list[Place]) -> dict[Place, str]:
    """Name each array. It keeps its own name, unless two would be alike; then their groups' names go in front."""
    names = {place: place[-1] for place in places}
    for depth in range(max(map(len, places)) - 2, -1, -1):
        uses = Counter((place[:depth], name) for place, name in names.items())
        for place, name in list(names.items()):
            if depth < len(place) - 1 and uses[place[:depth], name] > 1 and place[depth] != name:
                names[place] = f"{place[depth]} {name}"
    return names


def _shared_depth(first: Place, second: Place) -> int:
    depth = 0
    while depth < min(len(first), len(second)) and first[depth] == second[depth]:
        depth += 1
    return depth


def _clock_of(signal: _Series, clocks: list[tuple[_Series, Clock | None]]) -> Clock | None:
    """Return the clock that is as long as the signal and most akin to it. Of equals, the last in the file wins."""
    by_kinship = {_kinship(times, signal): clock for times, clock in clocks if clock and _are_as_long(times, signal)}
    return by_kinship[max(by_kinship)] if by_kinship else None


def _are_as_long(first: _Series, second: _Series) -> bool:
    return min(len(first), len(second)) >= NEARLY_ALL * max(len(first), len(second))


def _kinship(clock: _Series, signal: _Series) -> tuple[int, int]:
    """Rank a clock for a signal: times belong to the arrays of their own group, and `t_force` to `force`."""
    shared_words = set(words_in(clock.place[-1])) & set(words_in(signal.place[-1]))
    return _shared_depth(clock.place, signal.place), len(shared_words)


def _without_name(fact: Place, place: Place) -> str | None:
    """Return `fs` for a value `fs_force` or `force_fs` beside the array `force`, and None for any other value."""
    own = words_in(place[-1])
    words = words_in(fact[-1])
    if fact[:-1] != place[:-1] or not own or len(words) <= len(own):
        return None
    if words[: len(own)] == own:
        return "_".join(words[len(own) :])
    if words[-len(own) :] == own:
        return "_".join(words[: -len(own)])
    return None


def _texts(keys: tuple[str, ...], place: Place, size: int, facts: Mapping[Place, Any]) -> list[str]:
    """Return the nearest list under one of these keys that has `size` texts, one for each of an array's columns."""
    by_nearness: dict[int, list[str]] = {}
    for fact, value in facts.items():
        if value.dtype.kind not in "SUO":
            continue
        is_paired = name_key(_without_name(fact, place) or "") in keys
        is_above = place[: len(fact) - 1] == fact[:-1]
        if not is_paired and not (name_key(fact[-1]) in keys and (is_above or size > 1)):
            continue
        texts = [_text(item) for item in value.ravel()]
        if len(texts) == 1 and size > 1:
            texts = names_in(texts)
        if len(texts) == size:
            nearness = len(place) + 1 if is_paired else _shared_depth(fact, place)
            by_nearness.setdefault(nearness, texts)
    return by_nearness[max(by_nearness)] if by_nearness else []


def _columns(place: Place, name: str, array: Any, facts: Mapping[Place, Any], *, is_long: bool) -> list[_Series]:
    rows = rows_of(array)
    names = [name]
    units: list[str] = []
    if array.ndim > 1:
        numbered = [""] * len(rows) if is_long else [f"{name} {row + 1}" for row in range(len(rows))]
        names = _texts(_NAME_LISTS, place, len(rows), facts) or numbered
        units = _texts(_UNIT_NAMES, place, len(rows), facts)
    if not units:
        (shared_unit,) = _texts(_UNIT_NAMES, place, 1, facts) or [""]
        units = [shared_unit for _ in rows]
    series = []
    for header, unit, row in zip(names, units, rows, strict=True):
        # A unit that is stated for a whole group is that of its signals, and not of their times.
        is_for_others = bool(unit) and name_key(unit) not in SECONDS and is_clock(header, row)
        has_own_unit = array.ndim == 1 and any((*place, key) in facts for key in ("unit", "units", "unit_string"))
        if has_own_unit or not is_for_others:
            header = with_unit(header, unit)
        series.append(_Series(place, ChannelColumn(header, row)))
    return series


def _statement(name: str, fact: Place, facts: Mapping[Place, Any]) -> StatedRate | None:
    value = facts[fact]
    if value.dtype.kind not in "iufSU" or not value.size or len(np.unique(value)) > 1:
        return None
    first = value.flat[0]
    unit = next((_text(facts[(*fact, key)]) for key in ("unit", "units") if (*fact, key) in facts), "")
    return statement_of(name, float(first) if value.dtype.kind in "iuf" else _text(first), unit)


def _stated_rate(
    signal: _Series, signals: list[_Series], facts: Mapping[Place, Any], statements: Mapping[Place, StatedRate | None]
) -> Rate:
    """Gather the statements about a channel from the nearest outwards, until one is clear.

    A statement in a group that also holds longer arrays is about those. One in another channel's group is not about
    this one at all.
    """
    place = signal.place
    longer = [other.place for other in signals if len(other) * NEARLY_ALL > len(signal)]
    by_nearness: dict[int, list[StatedRate]] = {}
    for fact in facts:
        paired = _without_name(fact, place)
        statement = _statement(paired, fact, facts) if paired else statements[fact]
        if statement is None or (paired and not statement.is_clear and not longer):
            continue
        depth = _shared_depth(fact[:-1], place)
        is_anothers = any(_shared_depth(fact[:-1], other.place) > depth for other in signals)
        is_shared = any(_shared_depth(fact[:-1], other) >= depth for other in longer)
        if paired:
            by_nearness.setdefault(len(place) + 1, []).append(statement._replace(name=fact[-1]))
        elif not is_anothers and not is_shared:
            by_nearness.setdefault(depth, []).append(statement)
    gathered: list[StatedRate] = []
    for depth in sorted(by_nearness, reverse=True):
        gathered += by_nearness[depth]
        if any(statement.is_clear for statement in gathered):
            break
    return resolve_rate(gathered)
