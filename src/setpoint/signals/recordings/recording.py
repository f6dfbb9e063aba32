"""One recording, whatever its file."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from setpoint._numerics.arrays import Matrix, Vector
from setpoint._support.names import did_you_mean, match, quote
from setpoint.errors import SetpointError
from setpoint.signals.recordings.rates import Rate

MOST_NON_SIGNAL_VALUES = 100
"""An array of at most this many numbers, beside longer ones, is metadata and not a signal."""


class RecordingError(SetpointError):
    """A recording cannot be used. The message completes a sentence that starts with its name."""


@dataclass(frozen=True)
class Channel:
    """The samples of one sensor.

    Attributes:
        name: Its name, without the unit.
        samples: The samples, in the file's own number type.
        rate: What is known of its sampling rate.
        unit: Its unit, or an empty text.
        remarks: What the user should know about the samples, such as a pause between them.
        is_signal: Whether the file shows it to be a signal, even if it is shorter than the rest and has no rate.
        number: The column's number, if its header is one as in `0,1,2`.
    """

    name: str
    samples: Vector
    rate: Rate
    unit: str = ""
    remarks: tuple[str, ...] = ()
    is_signal: bool = False
    number: int | None = None


@dataclass(frozen=True)
class Recording:
    """The channels of one file. Each has its own sampling rate and length.

    Attributes:
        contents: The channels. The property `channels` has only their names.
        spare: Arrays that may not be signals, and are used only if the user names them.
        clocks: The columns of times, which the user can name as channels too.
        file_remarks: What the user should know about the file as a whole.
    """

    contents: tuple[Channel, ...]
    spare: tuple[Channel, ...] = ()
    clocks: tuple[Channel, ...] = ()
    file_remarks: tuple[str, ...] = ()

    @property
    def channels(self) -> tuple[str, ...]:
        """The names of the channels."""
        return tuple(channel.name for channel in self.contents)

    @property
    def units(self) -> tuple[str, ...]:
        """The unit of each channel, or an empty text."""
        return tuple(channel.unit for channel in self.contents)

    @property
    def main(self) -> Channel:
        """The channel with the most samples. Trimming and windows are laid out on it."""
        return max(self.contents, key=lambda channel: len(channel.samples))

    @property
    def rate(self) -> float | None:
        """The samples a second of the main channel."""
        return self.main.rate.hertz

    @property
    def rates(self) -> tuple[float, ...]:
        """The samples a second of each channel, with 0 for an unknown rate."""
        return tuple(channel.rate.hertz or 0.0 for channel in self.contents)

    @property
    def in_step(self) -> tuple[Channel, ...]:
        """The channels that have a sample for each sample of the main one."""
        main = self.main
        return tuple(
            channel
            for channel in self.contents
            if len(channel.samples) == len(main.samples) and channel.rate.hertz == main.rate.hertz
        )

    @property
    def samples(self) -> Matrix:
        """A copy of the channels that are in step, with a row for each."""
        return np.vstack([channel.samples for channel in self.in_step])

    @property
    def left_out(self) -> tuple[str, ...]:
        """The names of the spare arrays that may well be signals, being long or having a rate."""
        return tuple(
            channel.name
            for channel in self.spare
            if len(channel.samples) > MOST_NON_SIGNAL_VALUES or channel.rate.is_stated
        )

    @property
    def remarks(self) -> tuple[str, ...]:
        """All that the user should know about how the file was read."""
        remarks = [f"{name} is shorter than the rest, and is left out" for name in self.left_out]
        remarks += self.file_remarks
        for channel in self.contents:
            remarks += [*channel.remarks, channel.rate.remark]
        return tuple(dict.fromkeys(filter(None, remarks)))

    def only(self, wanted: Sequence[str]) -> "Recording":
        """Return the recording with just these channels, in this order and under these spellings."""
        available = {channel.name: channel for channel in (*self.clocks, *self.spare, *self.contents)}
        chosen = []
        for name in wanted:
            own_name = match(name, self.channels, RecordingError) or match(name, available, RecordingError)
            if own_name is None:
                suggestion = did_you_mean(name, [*self.channels, *self.left_out])
                raise RecordingError(f"has no channel {quote(name)}. {suggestion}".rstrip("."))
            chosen.append(replace(available[own_name], name=name))
        return Recording(tuple(chosen), file_remarks=self.file_remarks)

    def with_remarks(self, *remarks: str) -> "Recording":
        """Return the recording with further remarks on its file."""
        return replace(self, file_remarks=(*self.file_remarks, *remarks))
