"""Files of named arrays, perhaps in groups: NumPy, MATLAB, HDF5 and TDMS.

Every value has a key path, such as `("cut1", "force")`. An attribute's path goes on from that of its array, as in
`("cut1", "force", "unit")`. Attributes, texts and short arrays are the metadata, and an entry is the path of one.

So one rule finds a channel's rate, unit and times in all of these formats: take the nearest value that can be meant for
it. The more keys two paths share at the start, the nearer they are. Nearest of all is an entry that is paired with the
array by its name, as `fs_force` is with `force`.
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
from setpoint.signals.recordings.recording import MOST_NON_SIGNAL_VALUES, Recording, RecordingError

KeyPath = tuple[str, ...]
"""The names of the groups that hold a value, and then its own."""

# The names of the values that list the channels' names, and their units.
_NAME_LISTS = ("channels", "channelnames", "names", "columns", "columnnames", "labels")
_UNIT_NAMES = ("unit", "units", "unitstring", "yunit", "yunits", "engineeringunits", "niunitdescription")


@dataclass(frozen=True)
class _Series:
    """A column of an array, with the key path of that array."""

    key_path: KeyPath
    column: ChannelColumn

    def __len__(self) -> int:
        return len(self.column.values)


def flattened(value: Any, key_path: KeyPath = ()) -> Iterator[tuple[KeyPath, Any]]:
    """Yield each array within structures, cells and records, with its key path."""
    if isinstance(value, Mapping):
        for name, item in value.items():
            if not str(name).startswith("__"):
                yield from flattened(item, (*key_path, str(name)))
    elif isinstance(value, np.ndarray | np.void) and value.dtype.names:
        for name in value.dtype.names:
            yield from flattened(value[name], (*key_path, name))
    elif isinstance(value, list) or (isinstance(value, np.ndarray) and value.dtype.kind == "O"):
        items = value if isinstance(value, list) else value.ravel().tolist()
        if all(isinstance(item, str | bytes) for item in items):
            yield key_path, np.array([_text(item) for item in items], dtype=str)
        else:
            for number, item in enumerate(items, start=1):
                yield from flattened(item, (*key_path[:-1], f"{''.join(key_path[-1:])} {number}"))
    else:
        yield key_path, value


def recording_from_arrays(arrays: Mapping[KeyPath, Any], attributes: Mapping[KeyPath, Any] | None = None) -> Recording:
    """Make a recording of a file's values.

    Args:
        arrays: Values by their key paths. The long arrays of numbers among them are channels or times.
        attributes: Further values, which only describe the arrays.
    """
    values = {key_path: np.squeeze(np.asarray(value)) for key_path, value in arrays.items()}
    numeric = {key_path: array for key_path, array in values.items() if array.dtype.kind in "iufmM" and array.size > 1}
    metadata = {key_path: np.squeeze(np.asarray(value)) for key_path, value in (attributes or {}).items()}
    metadata |= {
        key_path: array
        for key_path, array in values.items()
        if array.dtype.kind in "SU" or array.size <= MOST_NON_SIGNAL_VALUES
    }
    if not numeric:
        raise RecordingError("is empty")
    remarks = [
        f"{key_path[-1]} is not an array of real numbers, and is left out"
        for key_path, array in values.items()
        if array.dtype.kind in "bc" and array.size > MOST_NON_SIGNAL_VALUES  # booleans or complex numbers
    ]
    series, shape_remarks = _split_into_series(numeric, metadata)
    return _recording_of_series(series, metadata).with_remarks(*remarks, *shape_remarks)


def _split_into_series(
    arrays: Mapping[KeyPath, Any], metadata: Mapping[KeyPath, Any]
) -> tuple[list[_Series], list[str]]:
    """Return the columns of the arrays that may hold samples, and a remark on each large array of another shape."""
    longest = max(max(array.shape) for array in arrays.values())
    names = _names(list(arrays))
    series: list[_Series] = []
    remarks = []
    for key_path, array in arrays.items():
        is_long = max(array.shape) >= NEARLY_ALL * longest
        is_narrow_table = array.ndim == 2 and min(array.shape) <= MOST_NON_SIGNAL_VALUES < max(array.shape)
        if is_long or array.ndim == 1 or is_narrow_table:
            series += _columns(key_path, names[key_path], array, metadata, is_long=is_long)
        elif max(array.shape) > MOST_NON_SIGNAL_VALUES:
            remarks.append(f"{names[key_path]} has the shape {array.shape}, and is left out")
    return series, remarks


def _recording_of_series(series: list[_Series], metadata: Mapping[KeyPath, Any]) -> Recording:
    """Tell the times from the signals, and give each signal its rate."""
    are_clocks = [len(series) > 1 and is_clock(one.column.header, one.column.values) for one in series]
    times = list(compress(series, are_clocks))
    signals = [one for one, is_time in zip(series, are_clocks, strict=True) if not is_time]
    clocks = [(one, read_clock(one.column.header, one.column.values)) for one in times]
    statements = {entry: _statement(entry[-1], entry, metadata) for entry in metadata}
    channels = []
    for signal in signals:
        rate = _stated_rate(signal, signals, metadata, statements)
        channels.append(channel_of(replace(signal.column, rate=rate), _clock_of(signal, clocks)))
    return assemble(channels, [channel_of(one.column, clock=None) for one in times])


def _text(value: object) -> str:
    return (value.decode(errors="replace") if isinstance(value, bytes) else str(value)).strip()


def _names(key_paths: list[KeyPath]) -> dict[KeyPath, str]:
    """Name each array. It keeps its own name, unless two would be alike; then their groups' names go in front."""
    names = {key_path: key_path[-1] for key_path in key_paths}
    for depth in range(max(map(len, key_paths)) - 2, -1, -1):
        uses = Counter((key_path[:depth], name) for key_path, name in names.items())
        for key_path, name in list(names.items()):
            if depth < len(key_path) - 1 and uses[key_path[:depth], name] > 1 and key_path[depth] != name:
                names[key_path] = f"{key_path[depth]} {name}"
    return names


def _shared_depth(first: KeyPath, second: KeyPath) -> int:
    """Return how many keys two paths have in common at the start."""
    depth = 0
    while depth < min(len(first), len(second)) and first[depth] == second[depth]:
        depth += 1
    return depth


def _clock_of(signal: _Series, clocks: list[tuple[_Series, Clock | None]]) -> Clock | None:
    """Return the clock that is as long as the signal and nearest to it. Of equals, the last in the file wins."""
    by_nearness = {_nearness(times, signal): clock for times, clock in clocks if clock and _are_as_long(times, signal)}
    return by_nearness[max(by_nearness)] if by_nearness else None


def _are_as_long(first: _Series, second: _Series) -> bool:
    return min(len(first), len(second)) >= NEARLY_ALL * max(len(first), len(second))


def _nearness(clock: _Series, signal: _Series) -> tuple[int, int]:
    """Rank a clock for a signal: times belong to the arrays of their own group, and `t_force` to `force`."""
    shared_words = set(words_in(clock.key_path[-1])) & set(words_in(signal.key_path[-1]))
    return _shared_depth(clock.key_path, signal.key_path), len(shared_words)


def _paired_key(entry: KeyPath, key_path: KeyPath) -> str | None:
    """Return `fs` for a value `fs_force` or `force_fs` beside the array `force`, and None for any other value."""
    own = words_in(key_path[-1])
    words = words_in(entry[-1])
    if entry[:-1] != key_path[:-1] or not own or len(words) <= len(own):
        return None
    if words[: len(own)] == own:
        return "_".join(words[len(own) :])
    if words[-len(own) :] == own:
        return "_".join(words[: -len(own)])
    return None


def _nearest_texts(keys: tuple[str, ...], key_path: KeyPath, size: int, metadata: Mapping[KeyPath, Any]) -> list[str]:
    """Return the nearest list under one of these keys that has `size` texts, one for each of an array's columns."""
    by_nearness: dict[int, list[str]] = {}
    for entry, value in metadata.items():
        if value.dtype.kind not in "SUO":
            continue
        is_paired = name_key(_paired_key(entry, key_path) or "") in keys
        is_in_enclosing_group = key_path[: len(entry) - 1] == entry[:-1]
        if not is_paired and not (name_key(entry[-1]) in keys and (is_in_enclosing_group or size > 1)):
            continue
        texts = [_text(item) for item in value.ravel()]
        if len(texts) == 1 and size > 1:
            texts = names_in(texts)
        if len(texts) == size:
            nearness = len(key_path) + 1 if is_paired else _shared_depth(entry, key_path)
            by_nearness.setdefault(nearness, texts)
    return by_nearness[max(by_nearness)] if by_nearness else []


def _columns(
    key_path: KeyPath, name: str, array: Any, metadata: Mapping[KeyPath, Any], *, is_long: bool
) -> list[_Series]:
    """Split an array into columns, each with its name and unit. `is_long` marks the file's longest arrays."""
    rows = rows_of(array)
    names = [name]
    units: list[str] = []
    if array.ndim > 1:
        numbered = [""] * len(rows) if is_long else [f"{name} {row + 1}" for row in range(len(rows))]
        names = _nearest_texts(_NAME_LISTS, key_path, len(rows), metadata) or numbered
        units = _nearest_texts(_UNIT_NAMES, key_path, len(rows), metadata)
    if not units:
        (shared_unit,) = _nearest_texts(_UNIT_NAMES, key_path, 1, metadata) or [""]
        units = [shared_unit for _ in rows]
    series = []
    for header, unit, row in zip(names, units, rows, strict=True):
        # A unit that is stated for a whole group is that of its signals, and not of their times.
        is_signals_unit_on_clock = bool(unit) and name_key(unit) not in SECONDS and is_clock(header, row)
        has_own_unit = array.ndim == 1 and any((*key_path, key) in metadata for key in ("unit", "units", "unit_string"))
        if has_own_unit or not is_signals_unit_on_clock:
            header = with_unit(header, unit)
        series.append(_Series(key_path, ChannelColumn(header, row)))
    return series


def _statement(name: str, entry: KeyPath, metadata: Mapping[KeyPath, Any]) -> StatedRate | None:
    """Read an entry as a rate of this name. Return None unless it is one value, or one value repeated."""
    value = metadata[entry]
    if value.dtype.kind not in "iufSU" or not value.size or len(np.unique(value)) > 1:
        return None
    first = value.flat[0]
    unit = next((_text(metadata[(*entry, key)]) for key in ("unit", "units") if (*entry, key) in metadata), "")
    return statement_of(name, float(first) if value.dtype.kind in "iuf" else _text(first), unit)


def _stated_rate(
    signal: _Series,
    signals: list[_Series],
    metadata: Mapping[KeyPath, Any],
    statements: Mapping[KeyPath, StatedRate | None],
) -> Rate:
    """Gather the statements about a channel from the nearest outwards, until one is clear.

    A statement in a group that also holds longer arrays is about those. One in another channel's group is not about
    this one at all.
    """
    key_path = signal.key_path
    longer = [other.key_path for other in signals if len(other) * NEARLY_ALL > len(signal)]
    by_nearness: dict[int, list[StatedRate]] = {}
    for entry in metadata:
        paired_key = _paired_key(entry, key_path)
        statement = _statement(paired_key, entry, metadata) if paired_key else statements[entry]
        if statement is None:
            continue
        if paired_key and not statement.is_clear and not longer:
            continue  # a vague name such as `feed_rate` beside `feed` counts only for a slower channel
        depth = _shared_depth(entry[:-1], key_path)
        is_about_another = any(_shared_depth(entry[:-1], other.key_path) > depth for other in signals)
        is_about_longer = any(_shared_depth(entry[:-1], other) >= depth for other in longer)
        if paired_key:
            by_nearness.setdefault(len(key_path) + 1, []).append(statement._replace(name=entry[-1]))
        elif not is_about_another and not is_about_longer:
            by_nearness.setdefault(depth, []).append(statement)
    gathered: list[StatedRate] = []
    for depth in sorted(by_nearness, reverse=True):
        gathered += by_nearness[depth]
        if any(statement.is_clear for statement in gathered):
            break
    return resolve_rate(gathered)
