"""What is known at each cut while its tool is in service. Nothing here looks at a later cut."""

from dataclasses import dataclass, fields
from typing import NamedTuple

import numpy as np

from setpoint._numerics.arrays import Floats, Indices, Matrix, Vector

# It takes this many steps from one measurement to the next to tell that a response only grows.
_FEWEST_STEPS = 5

# A response still only grows if its falls add up to less than this share of its rises, since gauges err.
_GAUGE_SLIP = 0.15


class RememberedFeatures(NamedTuple):
    """What is remembered of a tool's features. Each field has the shape (features,), or for several cuts a row each.

    Attributes:
        latest: Each feature's last reading that was not missing, or NaN until there is one.
        first: Its first reading on this tool.
        smoothed: Half its latest reading, a quarter the one before, and so on. Positive readings are smoothed as
            logarithms.
    """

    latest: Floats
    first: Floats
    smoothed: Floats

    @classmethod
    def missing(cls, shape: int | tuple[int, ...]) -> "RememberedFeatures":
        """Return readings of this shape that are all NaN, as they are before a tool's first cut."""
        return cls(np.full(shape, np.nan), np.full(shape, np.nan), np.full(shape, np.nan))

    def last(self) -> "RememberedFeatures":
        """Return the readings after the last of several cuts."""
        return RememberedFeatures(self.latest[-1], self.first[-1], self.smoothed[-1])

    def followed_by(self, features: Matrix) -> "RememberedFeatures":
        """Return the readings after each further cut of the tool, given a row of features for each."""
        after = RememberedFeatures.missing(features.shape)
        latest, first, smoothed = self
        for row, measured in enumerate(features):
            latest = np.where(np.isnan(measured), latest, measured)
            first = np.where(np.isnan(first), latest, first)
            before = np.where(np.isnan(smoothed), latest, smoothed)
            geometric_mean = np.sqrt(np.abs(before)) * np.sqrt(np.abs(latest))
            smoothed = np.where((before > 0) & (latest > 0), geometric_mean, (before + latest) / 2)
            after.latest[row] = latest
            after.first[row] = first
            after.smoothed[row] = smoothed
        return after


@dataclass(frozen=True)
class CutHistory:
    """All that an estimator may use. Each array has a row for each cut, and each tool's are in cutting order.

    Attributes:
        tool: The number of the cut's tool.
        count: The cuts that the tool has made, with this one.
        age: The tool's cutting time so far, or else the count.
        parameters: The cutting parameters, with a category as the number of its label.
        features: The latest readings, as `RememberedFeatures` describes them.
        first: The first readings.
        smoothed: The smoothed readings.
    """

    tool: Indices
    count: Vector
    age: Vector
    parameters: Matrix
    features: Matrix
    first: Matrix
    smoothed: Matrix

    @classmethod
    def of(cls, tool: Indices, time: Vector | None, parameters: Matrix, features: Matrix) -> "CutHistory":
        """Build the history of a table's cuts, by following each tool from its first cut."""
        readings = RememberedFeatures.missing(features.shape)
        for rows in tool_rows(tool):
            of_tool = RememberedFeatures.missing(features.shape[1]).followed_by(features[rows])
            for whole, part in zip(readings, of_tool, strict=True):
                whole[rows] = part
        count = cut_counts(tool)
        age = count if time is None else time
        return cls(tool, count, age, parameters, readings.latest, readings.first, readings.smoothed)

    def take(self, rows: Indices) -> "CutHistory":
        """Return these cuts only. Each keeps what it knows of the cuts before it."""
        return CutHistory(*(getattr(self, field.name)[rows] for field in fields(self)))

    def never_falling(self, estimates: Vector) -> Vector:
        """Return each estimate raised to the highest of its tool so far."""
        raised = estimates.copy()
        for rows in tool_rows(self.tool):
            raised[rows] = np.maximum.accumulate(raised[rows])
        return raised


def tool_rows(tool: Indices) -> list[Indices]:
    """Return the rows of each tool, in the table's order. Tools may take turns in a table."""
    order = np.argsort(tool, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(tool[order])) + 1)


def cut_counts(tool: Indices) -> Vector:
    """Return the number of each cut among those of its tool, from 1."""
    counts = np.empty(len(tool))
    for rows in tool_rows(tool):
        counts[rows] = np.arange(1, len(rows) + 1)
    return counts


def values_by_tool(values: Vector, tool: Indices) -> list[Vector]:
    """Return each tool's values in order, without the missing ones."""
    return [values[rows][~np.isnan(values[rows])] for rows in tool_rows(tool)]


def steps_within_tools(values: Vector, tool: Indices) -> Vector:
    """Return the changes from each value to the next one of the same tool."""
    return np.concatenate([np.diff(of_tool) for of_tool in values_by_tool(values, tool)])


def only_grows(history: CutHistory, y: Vector) -> bool:
    """Return whether the measured values rise along each tool, apart from small errors of measurement."""
    steps = steps_within_tools(y, history.tool)
    falls = -steps[steps < 0].sum()
    rises = steps[steps > 0].sum()
    return bool(len(steps) >= _FEWEST_STEPS and falls < _GAUGE_SLIP * rises)
