"""The sampling rate at which each channel is worked on: the user's, the file's, or that of earlier recordings."""

from dataclasses import replace

import numpy as np

from setpoint._support.names import join, plain
from setpoint.messages import Message
from setpoint.signals.recipe import Recipe
from setpoint.signals.recordings.rates import RATE_OPTION, Rate, agree, is_possible, round_significant
from setpoint.signals.recordings.recording import Channel, Recording, RecordingError


def sampled(recording: Recording, recipe: Recipe) -> Recording:
    """Return the recording with only the recipe's channels, and with each one's sampling rate settled.

    The recipe's rate is that of the main channel. The others keep their proportion to it.

    Raises:
        RecordingError: If a channel is missing, or the file's rate is unclear or not that of the other recordings.
    """
    recording = recording.only(recipe.channels or recording.channels)
    if recipe.is_from_0_2:
        recording = replace(recording, contents=tuple(map(_with_number_as_sample, recording.contents)))
    main = recording.main
    rate = _main_rate(main.rate, recipe)
    if rate.hertz is None:
        return recording
    channels = []
    for channel in recording.contents:
        # Release 0.2.0 gave one rate to all channels of one length.
        shares_the_rate = channel.rate.hertz == main.rate.hertz or recipe.is_from_0_2
        if shares_the_rate and len(channel.samples) == len(main.samples):
            channels.append(replace(channel, rate=rate))
        else:
            channels.append(replace(channel, rate=_rate_beside(channel, main, rate)))
    return replace(recording, contents=tuple(channels))


def without_rates(recording: Recording) -> Recording:
    """Return the recording as if it stated no rate, so that its frequencies are in cycles a sample."""
    return replace(
        recording,
        contents=tuple(replace(channel, rate=Rate()) for channel in recording.contents),
        spare=tuple(replace(channel, rate=Rate()) for channel in recording.spare),
    )


def _with_number_as_sample(channel: Channel) -> Channel:
    """Put back a header such as `0,1,2`, which release 0.2.0 took for the first samples."""
    if channel.number is None:
        return channel
    return replace(channel, samples=np.insert(channel.samples, 0, channel.number))


def _main_rate(stated: Rate, recipe: Recipe) -> Rate:
    """Settle the main channel's rate, from what its file states and what the recipe has."""
    # The user's rate overrules the file.
    if recipe.rate and recipe.rate_is_given:
        if stated.hertz and not agree(stated.hertz, recipe.rate):
            remark: str = Message(RATE_OPTION, f" overrules the {plain(stated.hertz)} Hz that the file gives")
            return Rate(recipe.rate, remark=remark)
        return Rate(recipe.rate)

    # With nothing else to go by, the file must be clear.
    if not recipe.rate:
        if stated.hertz is None and stated.others:
            rates = join(map(plain, stated.others), "or")
            raise RecordingError(f"may be sampled at {rates} Hz. Say which with ", RATE_OPTION)
        return stated

    # The recipe's rate is that of earlier recordings. The file must agree with it, or state none.
    if not stated.is_stated:
        return Rate(recipe.rate)
    # Release 0.2.0 may have taken another of the rates that a file can be read as stating.
    candidates = (stated.hertz,) if stated.hertz and not recipe.is_from_0_2 else stated.candidates
    expected = recipe.rate
    nearest = min(candidates, key=lambda candidate: abs(candidate - expected))
    if not agree(nearest, expected):
        raise RecordingError(f"is sampled at {plain(candidates[0])} Hz, and not at {plain(expected)}")
    if stated.hertz and not agree(nearest, stated.hertz):
        remark = f"it is sampled at {plain(stated.hertz)} Hz, but taken at {plain(nearest)} as the earlier cuts were"
        return Rate(nearest, remark=remark)
    return Rate(nearest, remark=stated.remark)


def _rate_beside(channel: Channel, main: Channel, rate: Rate) -> Rate:
    """Return another channel's rate, given the main one's. One that states none is taken to last as long."""
    if channel.rate.hertz is None:
        guess = f"{channel.name} has no clear rate of its own, and is taken to last as long as {main.name}"
        return replace(rate.times(len(channel.samples) / len(main.samples)), remark=guess)
    if main.rate.hertz is None or rate.hertz is None or rate.hertz == main.rate.hertz:
        return channel.rate
    hertz = round_significant(channel.rate.hertz * rate.hertz / main.rate.hertz)
    return replace(channel.rate, hertz=hertz) if is_possible(hertz) else channel.rate
