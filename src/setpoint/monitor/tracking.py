"""One tool in service: its estimates cut by cut, and when to change it.

A response's alarm is the estimate at which the chance of being past its limit reaches `RISK`.
"""

import math
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from setpoint._numerics.arrays import Matrix, Vector
from setpoint._numerics.validation.calibration import LEVEL
from setpoint.monitor.history import CutHistory, RememberedFeatures
from setpoint.monitor.model import FittedMonitor, MonitoredResponse

RISK = 0.2
"""The chance of being past a limit at which the tool is to be changed."""

# The sensors are doubted if more than this share of a cut's features are missing.
_MOST_MISSING = 0.05

# The trend of this many latest cuts is carried forward.
_TREND_CUTS = 6

# A trend needs at least this many cuts.
_FEWEST_TREND_CUTS = 3

# A trend must cover more than this share of the way to the alarm with each cut. A slower one counts as none.
_LEAST_PROGRESS = 1e-6

# The alarm is sought among this many evenly spaced estimates.
_ALARM_CANDIDATES = 1000


class _Advice(NamedTuple):
    """What to do after a cut.

    Attributes:
        chances: The chance of being past its limit, for each response that has a limit and can be estimated.
            It is NaN if signals are missing, unless the tool is to be changed anyway.
        cuts_left: The cuts until the tool is to be changed, if a trend shows that.
        text: The advice in words.
    """

    chances: dict[str, float]
    cuts_left: int | None
    text: str


class ToolTracker:
    """The state of one tool. It keeps only what the next cut needs, so a cut costs the same however old the tool is."""

    def __init__(self, monitor: FittedMonitor) -> None:
        self._monitor = monitor
        self._cut_count = 0
        self._readings = RememberedFeatures.missing(len(monitor.features))
        self._recent_estimates: Matrix = np.empty((0, len(monitor.responses)))
        self._alarms = {
            name: _alarm_threshold(response, response.limit)
            for name, response in monitor.responses.items()
            if response.limit is not None
        }

    def advance(self, features: Matrix, parameters: Matrix, times: Vector | None) -> list[dict[str, Any]]:
        """Take in the tool's next cuts, and return a row of estimates and advice for each."""
        history = self._extend_history(features, parameters, times)
        earlier_count = len(self._recent_estimates)
        estimates = self._extend_estimates(history)
        missing_share = self._monitor.missing_share(features)
        lacks_signals = missing_share > _MOST_MISSING

        columns: dict[str, list[Any]] = {}
        chances: dict[str, list[float]] = {}
        for (name, response), values in zip(self._monitor.responses.items(), estimates[earlier_count:].T, strict=True):
            forecast = response.spread.forecast(values)
            low, high = forecast.interval(LEVEL)
            # A cut without any feature gets no estimate.
            for column, numbers in zip(interval_columns(name), (values, low, high), strict=True):
                columns[column] = np.where(missing_share < 1, numbers, np.nan).tolist()
            if name in self._alarms and response.assessment.verdict != "none":
                chances[name] = np.exp(forecast.log_chance(response.limit, None)).tolist()
        columns["extrapolates"] = (self._monitor.extrapolates(history) | lacks_signals).tolist()

        rows = []
        for cut in range(len(features)):
            row = {column: cells[cut] for column, cells in columns.items()}
            if self._alarms:
                recent = estimates[: earlier_count + cut + 1][-_TREND_CUTS:]
                advice = self._advise(
                    {name: chances[name][cut] for name in chances}, recent, lacks_signals=lacks_signals[cut]
                )
                row |= {f"{name}_over_limit": chance for name, chance in advice.chances.items()}
                row |= {"cuts_left": advice.cuts_left, "advice": advice.text}
            rows.append(row)
        return rows

    def _extend_history(self, features: Matrix, parameters: Matrix, times: Vector | None) -> CutHistory:
        readings = self._readings.followed_by(features)
        counts = self._cut_count + 1.0 + np.arange(len(features))
        self._readings = readings.last()
        self._cut_count += len(features)
        return CutHistory(
            tool=np.zeros(len(features), np.intp),
            count=counts,
            age=counts if times is None else times,
            parameters=parameters,
            features=readings.latest,
            first=readings.first,
            smoothed=readings.smoothed,
        )

    def _extend_estimates(self, history: CutHistory) -> Matrix:
        """Return the recent estimates and then those of the new cuts. A response that only grows never falls."""
        estimates = np.vstack([self._recent_estimates, self._monitor.estimates(history)])
        grows = [response.grows for response in self._monitor.responses.values()]
        estimates = np.where(grows, np.maximum.accumulate(estimates), estimates)
        self._recent_estimates = estimates[-_TREND_CUTS:]
        return estimates

    def _advise(self, chances: dict[str, float], recent: Matrix, *, lacks_signals: bool) -> _Advice:
        """Advise after one cut. A stopped sensor shows no further wear, so without signals it never says to go on."""
        past_limit = [name for name, chance in chances.items() if chance >= RISK]
        cuts_left: int | None
        if past_limit:
            cuts_left = 0
            action = f"change the tool: {', '.join(past_limit)}"
        elif lacks_signals:
            cuts_left = None
            action = "check the sensors"
        else:
            cuts_left = self._fewest_cuts_left(chances, recent)
            action = "change the tool after the next cut" if cuts_left == 1 else "keep cutting"
        sentences = [action] if chances else []
        sentences += [f"{name} cannot be estimated" for name in self._alarms if name not in chances]
        if lacks_signals:
            chances = {name: chance if name in past_limit else np.nan for name, chance in chances.items()}
        return _Advice(chances, cuts_left, "; ".join(sentences))

    def _fewest_cuts_left(self, names: Iterable[str], recent: Matrix) -> int | None:
        trends = dict(zip(self._monitor.responses, recent.T, strict=True))
        counts = [_cuts_to_alarm(trends[name], self._alarms[name]) for name in names]
        return min((count for count in counts if count is not None), default=None)


def interval_columns(response: str) -> tuple[str, str, str]:
    """Return the columns of a response's estimate, and of the two ends of its interval."""
    return f"{response}_predicted", f"{response}_low", f"{response}_high"


def _alarm_threshold(response: MonitoredResponse, limit: float) -> float:
    """Return the estimate at which the chance of being past the limit reaches `RISK`."""
    candidates = np.linspace(min(response.spread.least, limit - response.spread.sd), limit, _ALARM_CANDIDATES)
    is_risky = response.spread.forecast(candidates).log_chance(limit, None) >= math.log(RISK)
    return float(candidates[is_risky.argmax()] if is_risky.any() else candidates[-1])


def _cuts_to_alarm(recent: Vector, alarm: float) -> int | None:
    """Return the cuts until the estimate reaches the alarm if its recent trend goes on, or None without a trend."""
    if len(recent) < _FEWEST_TREND_CUTS:
        return None
    # The trend is the least-squares line through the recent estimates.
    centred_cuts = np.arange(len(recent)) - (len(recent) - 1) / 2
    slope = centred_cuts @ recent / (centred_cuts @ centred_cuts)
    gap = max(alarm - recent[-1], 0)
    if slope > _LEAST_PROGRESS * gap:
        return max(math.ceil(gap / slope), 1)
    return None
