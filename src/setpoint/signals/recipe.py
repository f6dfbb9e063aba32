"""The options that turn a recording into features. Tables of features and monitors store them."""

import json
import re
from dataclasses import asdict, dataclass, field

from setpoint._support.names import plain, quote
from setpoint.data.signal_columns import DEFAULT_LEVEL, MOST_LEVELS_FOR_BANDS, feature_columns, parse_recipe
from setpoint.errors import SpecError
from setpoint.signals.recordings.rates import LARGEST
from setpoint.signals.wavelets import check_wavelet

_TRIMMED_END = re.compile(r"(\d{1,15}(?:\.\d*)?|\.\d+)\s*(s|%)")  # such as 0.5s or 10%


@dataclass(frozen=True)
class Recipe:
    """All that a cut's features depend on, besides its samples.

    Attributes:
        channels: The channels to use. By default, those of the first readable recordings.
        rate: The main channel's samples a second. A file's own rate must agree with it, unless `rate_is_given`.
        trim: `auto`, or what to cut off each end, as in `10%` or `0.5s:2s`.
        window: The length in seconds of the windows into which each recording is split.
        wavelet: The wavelet, as PyWavelets names it.
        level: The depth of the wavelet packets.
        band_energies: Whether the energy of every band above the lowest is a feature too.
        units: The unit of each channel, as the recordings state it.
        rates: The rate of each channel, with 0 for an unknown one.
        rate_is_given: Whether the user gave the rate, so that it overrules the recordings.
    """

    channels: tuple[str, ...] = ()
    rate: float | None = None
    trim: str | None = None
    window: float | None = None
    wavelet: str = "db3"
    level: int = DEFAULT_LEVEL
    band_energies: bool = False
    units: tuple[str, ...] = ()
    rates: tuple[float, ...] = ()
    rate_is_given: bool = field(default=False, compare=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "wavelet", check_wavelet(self.wavelet, self.level))
        for name, value in (("rate", self.rate), ("window", self.window)):
            if value is not None and not 1 / LARGEST < value < LARGEST:
                raise SpecError(
                    f"The {name} is {plain(value)}, but must be above 0, from {1 / LARGEST:g} to {LARGEST:g}."
                )
        if not all(0 <= rate < LARGEST for rate in self.rates):
            raise SpecError(f"The rates of the channels must lie from 0 to {LARGEST:g}. Make the features again.")
        if self.trim not in (None, "auto"):
            ends = self._end_texts()
            if len(ends) != 2 or not all(_TRIMMED_END.fullmatch(end) for end in ends):
                raise SpecError(
                    f"trim is {quote(self.trim)}. Write auto, or what to cut off each end, as in 10% or 0.5s:2s."
                )
        if self.band_energies and self.level > MOST_LEVELS_FOR_BANDS:
            raise SpecError(
                f"Level {self.level} has {2**self.level:,} bands. "
                f"For their energies use at most {MOST_LEVELS_FOR_BANDS}."
            )

    @classmethod
    def from_text(cls, text: str, place: str) -> "Recipe":
        """Read the JSON that the method `text` returns. `place` says in a message where the text stands."""
        return parse_recipe(cls, text, place)

    def text(self) -> str:
        """Return the recipe as one line of JSON, without the options that are not set."""
        return json.dumps({key: value for key, value in asdict(self).items() if value}, ensure_ascii=False)

    @property
    def is_from_0_2(self) -> bool:
        """Whether release 0.2.0 made it, which stored units but no rates. Files are then read as they were by 0.2.0."""
        return bool(self.units) and not self.rates

    @property
    def names(self) -> list[str]:
        """The columns of the features, channel by channel."""
        return feature_columns(self.channels, self.level, self.band_energies)

    @property
    def trimmed_ends(self) -> list[tuple[float, str]]:
        """How much to cut off the start and the end, each with its unit, `s` or `%`."""
        amounts = [_TRIMMED_END.findall(end)[0] for end in self._end_texts()]
        return [(float(size), unit) for size, unit in amounts]

    def _end_texts(self) -> list[str]:
        """Split `trim` at its colon. One amount holds for both ends."""
        ends = [end.strip() for end in (self.trim or "").split(":")]
        if len(ends) == 1:
            return [ends[0], ends[0]]
        return ends
