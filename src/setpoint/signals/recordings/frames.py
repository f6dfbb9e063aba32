"""Converting the columns of a DataFrame to arrays of numbers and times."""

from typing import Any

import numpy as np
import pandas as pd

from setpoint._numerics.arrays import Vector
from setpoint._support.names import listing, quote
from setpoint.signals.recordings.channels import ChannelColumn, assemble, table_channels
from setpoint.signals.recordings.clocks import stamps_in
from setpoint.signals.recordings.recording import Recording, RecordingError

# A column is judged by at most this many of its cells.
_HEAD_ROWS = 1000

# A column is a channel if more than this share of its filled cells are numbers.
_LEAST_NUMBERS = 0.1

# Rows take turns between sensors only if the sensors' names come round more than this many times.
_FEWEST_ROUNDS = 4


def frame_recording(frame: pd.DataFrame) -> Recording:
    """Make a recording of a DataFrame that has a column for each channel."""
    return assemble(*table_channels(frame_columns(frame)))


def frame_columns(frame: pd.DataFrame) -> list[ChannelColumn]:
    """Return the columns that hold numbers or times. Columns of words are skipped."""
    columns = []
    for name, cells in frame.items():
        values: Vector | None = None
        if cells.dtype.kind == "M":  # dates and times
            values = cells.dt.tz_localize(None).to_numpy()
        elif cells.dtype.kind == "m":  # durations
            values = cells.to_numpy()
        elif holds_numbers(cells, "."):
            is_plain = isinstance(cells.dtype, np.dtype) and cells.dtype.kind in "iuf"
            values = cells.to_numpy() if is_plain else as_numbers(cells, ".")
        else:
            values = stamps_in(cells)
        if values is None:
            check_not_interleaved(str(name), cells)
        else:
            columns.append(ChannelColumn(str(name), values))
    return columns


def as_numbers(cells: "pd.Series[Any]", decimal: str) -> Vector:
    """Return the cells as floats. A cell that is no number is a gap."""
    if cells.dtype.kind not in "iuf":
        cells = pd.to_numeric(cells.astype(str).str.replace(decimal, "."), errors="coerce")
    return cells.to_numpy(dtype=float, na_value=np.nan)


def holds_numbers(cells: "pd.Series[Any]", decimal: str) -> bool:
    """Return whether a column is a channel, even one with gaps or without any sample, and not a column of words."""
    if cells.dtype.kind in "iuf":
        return True
    filled = cells.dropna()
    sampled_cells = filled.iloc[:: len(filled) // _HEAD_ROWS + 1]
    return filled.empty or bool(np.isfinite(as_numbers(sampled_cells, decimal)).mean() > _LEAST_NUMBERS)


def check_not_interleaved(name: str, words: "pd.Series[Any]") -> None:
    """Refuse a table whose rows take turns between sensors, since its column of values is no one signal."""
    head = words.head(_HEAD_ROWS).astype(str).to_numpy()
    labels = list(dict.fromkeys(head))
    period = len(labels)
    has_few_labels = 1 < period < len(head) / _FEWEST_ROUNDS
    if has_few_labels and words.head(_HEAD_ROWS).notna().all() and (head[period:] == head[:-period]).all():
        raise RecordingError(
            f"has rows that take turns between {listing(labels)} in the column {quote(name)}. "
            "Save it with a column for each channel"
        )
