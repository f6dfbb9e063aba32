"""The names of the columns that `setpoint signals` writes. Other commands recognise a table of features by them."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

from setpoint._support.names import distinct_name, quote
from setpoint.data.tables.table import Table
from setpoint.errors import SpecError, TableError
from setpoint.messages import Phrase
from setpoint.spec.building import build_record

Record = TypeVar("Record")

WINDOW = "window_start [s]"
"""The column of the time at which each row's window starts."""

CHATTER = "chatter"
"""The column of the chatter check's outcome, `yes` or `no`."""

CHATTER_BESIDE_OWN = distinct_name(CHATTER, [CHATTER])
"""The name that replaces `CHATTER` in a table where the user has a column `chatter` already."""

CHATTER_SHARE = "chatter_share"
"""The column of the share of the vibration energy that may be chatter."""

CHATTER_FREQUENCY = "chatter_frequency [Hz]"
"""The column of the frequency of any chatter."""

FAULT = "signal_fault"
"""The column that says what is wrong with each recording."""

RECIPE = "signal_recipe"
"""The column that holds, as JSON, the options with which the features were made."""

ABOUT_SIGNALS = (WINDOW, CHATTER, CHATTER_BESIDE_OWN, CHATTER_SHARE, CHATTER_FREQUENCY, FAULT, RECIPE)
"""The columns that may be written beside the features."""

DEFAULT_LEVEL = 4
"""The depth of the wavelet packets, unless another is stated."""

MOST_LEVELS_FOR_BANDS = 8
"""The deepest level at which every band may have a column for its energy."""

# The statistics of a signal in time, and of its power spectrum, in the order in which they are computed.
# As in the milling paper, `max`, `min` and `peak_to_peak` in time are those of |x|, and not of x.
# Saved monitors rely on the number and order of the features.
_IN_TIME = ("mean", "max", "min", "peak_to_peak", "variance", "skewness", "kurtosis", "energy")
_OF_POWER = ("max", "mean", "variance", "bandwidth", "energy", "mean_square_frequency")


@dataclass(frozen=True)
class _Naming:
    """The part of `signals.Recipe` that the features' names depend on. This package may not import that class."""

    channels: tuple[str, ...] = ()
    level: int = DEFAULT_LEVEL
    band_energies: bool = False

    def __post_init__(self) -> None:
        if self.band_energies and not 1 <= self.level <= MOST_LEVELS_FOR_BANDS:
            raise SpecError(f"Level {self.level} cannot have band energies. Make the features again.")


def feature_names(level: int, band_energies: bool) -> list[str]:
    """Return the names of one channel's features. The lowest band is band 1, and its energy is `low_energy`."""
    names = list(_IN_TIME)
    names += [f"power_{name}" for name in _OF_POWER]
    names += [f"low_{name}" for name in _IN_TIME]
    if band_energies:
        names += [f"band{band}_energy" for band in range(2, 2**level + 1)]
    return names


def feature_columns(channels: Sequence[str], level: int, band_energies: bool) -> list[str]:
    """Return the columns of all channels' features, such as `Fx_mean`."""
    names = feature_names(level, band_energies)
    columns = []
    for channel in channels:
        columns += [f"{channel}_{name}" for name in names]
    return columns


def parse_recipe(kind: type[Record], text: str, place: str) -> Record:
    """Read a recipe's JSON as a record of that kind. `place` says in a message where the text stands."""
    try:
        values = json.loads(text)
    except (ValueError, RecursionError):
        writer = Phrase(python="`extract_signals`", command="`setpoint signals`")
        raise SpecError(f"{place} is not as ", writer, " wrote it. Make the features again.") from None
    return build_record(kind, values, place)


def stored_recipe(kind: type[Record], table: Table) -> Record | None:
    """Return the recipe of a table of features as a record of that kind, or None for any other table."""
    if RECIPE not in table.columns:
        return None
    texts = set(table.spellings(RECIPE)) - {None}
    if not texts:
        return None
    if len(texts) > 1:
        raise TableError(
            f"{table.name} holds features made in different ways: see {quote(RECIPE)}. Make them again together."
        )
    return parse_recipe(kind, texts.pop(), f"{table.name}, {RECIPE}")


def signal_columns(table: Table) -> list[str]:
    """Return the columns that `setpoint signals` added to the table: the features, and those about the signals."""
    naming = stored_recipe(_Naming, table)
    if naming is None:
        return []
    added = {*feature_columns(naming.channels, naming.level, naming.band_energies), WINDOW, FAULT, RECIPE}
    # Without a chatter check, a column `chatter` holds the user's own observations.
    if CHATTER_SHARE in table.columns or CHATTER_FREQUENCY in table.columns:
        chatter_column = CHATTER_BESIDE_OWN if CHATTER_BESIDE_OWN in table.columns else CHATTER
        added |= {chatter_column, CHATTER_SHARE, CHATTER_FREQUENCY}
    return [column for column in table.columns if column in added]
