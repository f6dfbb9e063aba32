"""The options that turn a recording into features. Tables of features and monitors store them."""

import json
import re
from dataclasses import asdict, dataclass, field

from setpoint._support.names import plain, quote
from setpoint.errors import SpecError
from setpoint.signals.recordings.rates import LARGEST
from setpoint.signals.statistics import feature_names
from setpoint.signals.wavelets import check_wavelet
from setpoint.spec.building import build_record

_TRIM = re.compile(r"(\d{1,15}(?:\.\d*)?|\.\d+)\s*(s|%)")
_MOST_FOR_BANDS = 8


@dataclass(frozen=True)
class Recipe:
    """All that a cut's features depend on, besides its samples."""

    channels: tuple[str, ...] = ()  # by default, those of the first readable recording
    rate: float | None = None  # of the main channel; unless it is given, one that a recording states must agree
    trim: str | None = None
    window: float | None = None  # seconds
    wavelet: str = "db3"
    level: int = 4
    band_energies: bool = False
    units: tuple[str, ...] = ()  # of the channels, as the recordings state them
    rates: tuple[float, ...] = ()  # of the channels, with 0 for an unknown one
    rate_is_given: bool = field(default=False, compare=False)  # by the user, so that it overrules the recordings

    def __post_init__(self) -> None:
        object.__setattr__(self, "wavelet", check_wavelet(self.wavelet, self.level))
        for name, value in (("rate", self.rate), ("window", self.window)):
            if value is not None and not 1 / LARGEST < value < LARGEST:
                raise SpecError(
                    f"The {name} is {plain(value)}, but must be above 0, from {1 / LARGEST:g} to {LARGEST:g}."
                )
        if not all(0 <= rate < LARGEST for rate in self.rates):
            raise SpecError(f"The rates of the channels must lie from 0 to {LARGEST:g}. Make the features again.")
        if self.trim not in (None, "auto") and not (len(self._ends) == 2 and all(map(_TRIM.fullmatch, self._ends))):
            raise SpecError(
                f"trim is {quote(self.trim)}. Write auto, or what to cut off each end, as in 10% or 0.5s:2s."
            )
        if self.band_energies and self.level > _MOST_FOR_BANDS:
            raise SpecError(
                f"Level {self.level} has {2**self.level:,} bands. For their energies use at most {_MOST_FOR_BANDS}."
            )

    @property
    def _ends(self) -> list[str]:
        ends = [end.strip() for end in (self.trim or "").split(":")]
        return ends * 2 if len(ends) == 1 else ends

    @property
    def is_from_0_2(self) -> bool:
        """Whether release 0.2.0 made it. A monitor of then needs its files read as they were when it learned."""
        return bool(self.units) and not self.rates

    @property
    def names(self) -> list[str]:
        return [f"{c}_{name}" for c in self.channels for name in feature_names(self.level, self.band_energies)]

    def text(self) -> str:
        return json.dumps({key: value for key, value in asdict(self).items() if value}, ensure_ascii=False)

    @classmethod
    def from_text(cls, text: str, place: str) -> "Recipe":
        try:
            values = json.loads(text)
        except (ValueError, RecursionError):
            raise SpecError(f"{place} is not as `setpoint signals` wrote it. Make the features again.") from None
        return build_record(cls, values, place)

    @property
    def trimmed_ends(self) -> list[tuple[float, str]]:
        """How much to cut off the start and the end, each with its unit, `s` or `%`."""
        amounts = [_TRIM.findall(end)[0] for end in self._ends]
        return [(float(size), unit) for size, unit in amounts]
