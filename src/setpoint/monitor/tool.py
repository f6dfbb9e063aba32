"""One tool in service: its estimates cut by cut, and when to change it."""

import math
from typing import Any

import numpy as np

from setpoint._numerics.arrays import Matrix, Vector
from setpoint._numerics.validation.calibration import LEVEL
from setpoint.monitor.model import Estimating, Monitor
from setpoint.monitor.service import Service, remembered

RISK = 0.2  # of being past a limit, at which the tool is to be changed

_FEW = 0.05  # of the features, that may be missing
_RECENT = 6  # cuts, whose trend is carried forward


class ToolTracker:
    """It remembers only what the next cut needs, so a cut costs the same however many came before."""

    def __init__(self, monitor: Monitor) -> None:
        self.monitor, self.count = monitor, 0
        self.memory = np.full((3, len(monitor.features)), np.nan)
        self.recent = np.empty((0, len(monitor.responses)))
        self.alarms = {name: _alarm(r, r.limit) for name, r in monitor.responses.items() if r.limit is not None}

    def after(self, features: Matrix, parameters: Matrix, times: Vector | None) -> list[dict[str, Any]]:
        """A row for each of its next cuts."""
        known, counts = remembered(features, self.memory), self.count + 1.0 + np.arange(len(features))
        service = Service(
            np.zeros(len(counts), np.intp), counts, counts if times is None else times, parameters, *known
        )
        history, responses = np.vstack([self.recent, self.monitor.estimates(service)]), self.monitor.responses
        history = np.where([r.grows for r in responses.values()], np.maximum.accumulate(history), history)
        start, chances = len(self.recent), {}
        columns: dict[str, Any] = {}
        self.memory, self.count, self.recent = known[:, -1], self.count + len(counts), history[-_RECENT:]
        for (name, response), estimates in zip(responses.items(), history[start:].T, strict=True):
            forecast = response.spread.forecast(estimates)
            low, high = forecast.interval(LEVEL)
            columns |= {f"{name}_predicted": estimates, f"{name}_low": low, f"{name}_high": high}
            if name in self.alarms and response.assessment.verdict != "none":
                chances[f"{name}_over_limit"] = np.exp(forecast.log_chance(response.limit, None))
        unread = self.monitor.unread(features)
        columns = {name: np.where(unread < 1, values, np.nan) for name, values in columns.items()}
        columns |= {"extrapolates": self.monitor.extrapolates(service) | (unread > _FEW), **chances}
        rows = [
            dict(zip(columns, row, strict=True)) for row in zip(*(c.tolist() for c in columns.values()), strict=True)
        ]
        return [
            row | self._advice(row, history[: start + i + 1][-_RECENT:], blind=unread[i] > _FEW)
            for i, row in enumerate(rows)
        ]

    def _advice(self, row: dict[str, Any], recent: Matrix, *, blind: bool) -> dict[str, Any]:
        """A sensor that has stopped shows no further wear, so the tool cannot be cleared on it."""
        if not self.alarms:
            return {}
        judged = [name for name in self.alarms if f"{name}_over_limit" in row]
        past = [name for name in judged if row[f"{name}_over_limit"] >= RISK]
        trends = dict(zip(self.monitor.responses, recent.T, strict=True))
        left = [cuts for name in judged if (cuts := _cuts_left(trends[name], self.alarms[name]))]
        cuts = 0 if past else None if blind else min(left, default=None)
        soon = "change the tool after the next cut" if cuts == 1 else "check the sensors" if blind else "keep cutting"
        said = [f"change the tool: {', '.join(past)}" if past else soon] * bool(judged)
        said += [f"{name} cannot be estimated" for name in self.alarms if name not in judged]
        unsure = {f"{name}_over_limit": np.nan for name in judged if blind and name not in past}
        return unsure | {"cuts_left": cuts, "advice": "; ".join(said)}


def _alarm(response: Estimating, limit: float) -> float:
    """The estimate at which the chance of being past the limit reaches the risk."""
    levels = np.linspace(min(response.spread.least, limit - response.spread.sd), limit, 1000)
    risky = response.spread.forecast(levels).log_chance(limit, None) >= math.log(RISK)
    return float(levels[risky.argmax() if risky.any() else -1])


def _cuts_left(recent: Vector, alarm: float) -> int | None:
    """If the recent trend goes on. Three cuts make a trend, and one that takes a million cuts is none."""
    if len(recent) < 3:
        return None
    steps, gap = np.arange(len(recent)) - (len(recent) - 1) / 2, max(alarm - recent[-1], 0)
    slope = steps @ recent / (steps @ steps)
    return max(math.ceil(gap / slope), 1) if slope > 1e-6 * gap else None
