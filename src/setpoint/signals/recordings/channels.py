"""From the columns that a reader found to a recording: which are times, and which rate each of the others has."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from setpoint._numerics.arrays import Matrix, Vector
from setpoint._support.names import count, name_key, split_unit
from setpoint.signals.recordings.clocks import Clock, is_clock, read_clock
from setpoint.signals.recordings.rates import Rate
from setpoint.signals.recordings.recording import MOST_NON_SIGNAL_VALUES, Channel, Recording, RecordingError

MOST_CHANNELS = 256
"""One recording may have at most this many channels."""

# An array with at least this share of another's length was recorded with it, and only stopped a little earlier.
NEARLY_ALL = 0.99

# A column may be a slower channel only if at least this share of its cells is empty.
_SLOWER_CHANNEL_GAPS = 0.4


@dataclass(frozen=True)
class ChannelColumn:
    """A column of numbers or times as a file holds it.

    Attributes:
        header: Its name, perhaps with a unit in brackets, or an empty text.
        values: The numbers or times.
        rate: The sampling rate that the file states in words.
        has_own_rate: Whether that rate is stated for this column, and not for the whole table.
        number: The column's number, if its header is one as in `0,1,2`.
    """

    header: str
    values: Vector
    rate: Rate = field(default_factory=Rate)
    has_own_rate: bool = False
    number: int | None = None


def with_unit(name: str, unit: str) -> str:
    """Return the header of a column whose unit the file states apart from its name."""
    unit = unit.strip().strip("[]")
    if not unit or split_unit(name)[1]:
        return name
    return f"{name} [{unit}]"


def recording_of(array: Matrix, names: Sequence[str] | None = None, rate: float | None = None) -> Recording:
    """Make a recording of one array, in which time runs along the longer side."""
    rows = rows_of(np.asarray(array), len(names or ()))
    headers = names if names and len(names) == len(rows) else [""] * len(rows)
    columns = [ChannelColumn(header, row, Rate(rate)) for header, row in zip(headers, rows, strict=True)]
    return assemble(*table_channels(columns))


def rows_of(array: Matrix, name_count: int = 0) -> Matrix:
    """Turn an array so that it has a row for each channel. `name_count` is how many channels have names, if any."""
    if array.dtype.kind not in "iufmM" or array.ndim > 2:
        raise RecordingError("is not one cut's samples, as a table of numbers with a column for each channel")
    array = np.atleast_2d(array)
    if array.shape[0] > array.shape[1] and name_count != len(array):
        array = array.T
    if array.shape[1] < 2:
        raise RecordingError("is empty")
    _check_count(len(array))
    return array


def table_channels(columns: Sequence[ChannelColumn]) -> tuple[list[Channel], list[Channel]]:
    """Sort the columns of one table into channels and clocks. Times hold for the columns to their right."""
    are_clocks = [len(columns) > 1 and is_clock(column.header, column.values) for column in columns]
    clocks = {
        position: read_clock(column.header, column.values)
        for position, column in enumerate(columns)
        if are_clocks[position]
    }
    usable_clocks = [position for position, clock in clocks.items() if clock]
    channels = []
    for position, column in enumerate(columns):
        if are_clocks[position]:
            continue
        if not usable_clocks:
            channels.append(channel_of(column, None))
            continue
        nearest = max((earlier for earlier in usable_clocks if earlier < position), default=usable_clocks[0])
        end = _filled_length(columns[nearest].values)
        if _filled_length(column.values) <= end:  # it ends with its own times, before the table does
            column = replace(column, values=column.values[:end])
        channels.append(channel_of(column, clocks[nearest]))
    return channels, [channel_of(columns[position], None) for position in clocks]


def channel_of(column: ChannelColumn, clock: Clock | None) -> Channel:
    """Make a channel of a column, at the rate that its times or the file's words give."""
    name, unit = _name_and_unit(column.header)
    if column.has_own_rate:
        return Channel(name, column.values[: _filled_length(column.values)], column.rate, unit)
    rate = clock.rate(column.rate) if clock else column.rate
    remarks = clock.remarks if clock else ()
    stride = _stride(column.values)
    if stride > 1:
        samples = column.values[~np.isnan(column.values)]
        return Channel(name, samples, rate.times(1 / stride), unit, remarks, is_signal=True)
    return Channel(name, column.values, rate, unit, remarks, number=column.number)


def assemble(channels: Sequence[Channel], clocks: Sequence[Channel] = ()) -> Recording:
    """Make a recording of all that a file holds.

    The longest arrays are channels, and are cut to one length. A shorter array is a channel if it is not tiny, and has
    a rate of its own or is known to be a signal. The rest are spare, and are used only if the user names them.
    """
    if not channels:
        raise RecordingError("has nothing but times" if clocks else "is empty")
    longest = max(len(channel.samples) for channel in channels)
    if longest < 2:
        raise RecordingError("is empty")
    long_channels = [channel for channel in channels if len(channel.samples) >= NEARLY_ALL * longest]
    rate = next((channel.rate for channel in long_channels if channel.rate.is_stated), Rate())
    common_length = min(len(channel.samples) for channel in long_channels)
    used = []
    spare = []
    for channel in channels:
        size = len(channel.samples)
        if size >= NEARLY_ALL * longest:
            used.append(_cut_to(common_length, channel if channel.rate.is_stated else replace(channel, rate=rate)))
        elif size > MOST_NON_SIGNAL_VALUES and (channel.rate.is_stated or channel.is_signal):
            used.append(channel)
        elif channel.rate.is_stated or not rate.hertz or size <= MOST_NON_SIGNAL_VALUES:
            spare.append(channel)
        else:
            guess = f"{channel.name} states no rate of its own, and is taken to last as long as the longest channel"
            spare.append(replace(channel, rate=replace(rate.times(size / longest), remark=guess)))
    _check_count(len(used))
    used = [replace(channel, name=channel.name or f"ch{number}") for number, channel in enumerate(used, start=1)]
    if len({name_key(channel.name) for channel in used}) < len(used):
        raise RecordingError("has two channels of one name")
    named_clocks = [clock for clock in clocks if clock.name and clock.samples.dtype.kind in "iuf"]
    return Recording(
        tuple(used),
        tuple(channel for channel in spare if channel.name),
        tuple(_cut_to(common_length, clock) for clock in named_clocks),
    )


def _name_and_unit(header: str) -> tuple[str, str]:
    """Split a header. A column without a name may still have a unit."""
    if header.startswith(" ["):
        return "", header.strip(" []")
    return split_unit(header)


def _check_count(channels: int) -> None:
    if channels > MOST_CHANNELS:
        raise RecordingError(f"has {channels:,} channels, and the limit is {MOST_CHANNELS}")


def _cut_to(length: int, channel: Channel) -> Channel:
    extra = len(channel.samples) - length
    if extra <= 0:
        return channel
    remark = f"{channel.name or 'a channel'} outlasts another channel, and is cut by {count(extra, 'sample')}"
    return replace(channel, samples=channel.samples[:length], remarks=(*channel.remarks, remark))


def _filled_length(values: Vector) -> int:
    """Return the length without the empty cells at the end."""
    return len(values) - int(np.isfinite(values)[::-1].argmax())


def _stride(values: Vector) -> float:
    """Return the rows from one sample to the next. A slower channel in a table fills only every nth row."""
    empty = np.isnan(values)
    if empty.mean() < _SLOWER_CHANNEL_GAPS:
        return 1
    rows = np.flatnonzero(~empty)
    if len(rows) < 3 or np.ptp(np.diff(rows)) > 1:  # the filled rows show no even spacing
        return 1
    stride = float(rows[-1] - rows[0]) / (len(rows) - 1)
    spans_the_table = rows[0] <= stride and len(values) - rows[-1] <= stride + 1
    return stride if spans_the_table else 1
