"""What is known at each cut while its tool is in service. Nothing here looks at a later cut, or at any label."""

from dataclasses import dataclass, fields

import numpy as np

from setpoint._numerics.arrays import Floats, Indices, Matrix, Vector


@dataclass(frozen=True)
class Service:
    """A row for each cut, each tool's in cutting order."""

    tool: Indices
    count: Vector  # from 1
    age: Vector  # the cutting time so far, or else the count
    parameters: Matrix
    features: Matrix  # where one is missing, its last reading; NaN until there is one
    first: Matrix  # each feature's first reading on this tool
    smoothed: Matrix  # half its latest reading, a quarter the one before, and so on

    @classmethod
    def of(cls, tool: Indices, time: Vector | None, parameters: Matrix, features: Matrix) -> "Service":
        count, known = np.empty(len(tool)), np.empty((3, *features.shape))
        for rows in tool_rows(tool):
            count[rows] = np.arange(1, len(rows) + 1)
            known[:, rows] = remembered(features[rows], np.full((3, features.shape[1]), np.nan))
        return cls(tool, count, count if time is None else time, parameters, *known)

    def take(self, rows: Indices) -> "Service":
        return Service(*(getattr(self, field.name)[rows] for field in fields(self)))

    def never_falling(self, values: Vector) -> Vector:
        """Each estimate raised to the highest of its tool so far."""
        values = values.copy()
        for rows in tool_rows(self.tool):
            values[rows] = np.maximum.accumulate(values[rows])
        return values


def tool_rows(tool: Indices) -> list[Indices]:
    order = np.argsort(tool, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(tool[order])) + 1)


def remembered(features: Matrix, memory: Matrix) -> Floats:
    """The latest, first and smoothed readings after each of one tool's cuts, from those three before them.

    Positive readings are smoothed as logarithms.
    """
    known = np.empty((3, *features.shape))
    for i, read in enumerate(features):
        latest = np.where(np.isnan(read), memory[0], read)
        first, before = np.where(np.isnan(memory[1:]), latest, memory[1:])
        geometric = np.sqrt(np.abs(before)) * np.sqrt(np.abs(latest))
        known[:, i] = latest, first, np.where((before > 0) & (latest > 0), geometric, (before + latest) / 2)
        memory = known[:, i]
    return known


def only_grows(service: Service, y: Vector) -> bool:
    """Whether the labels rise along each tool, but for small slips of the gauge."""
    steps = np.concatenate([np.diff(y[rows][~np.isnan(y[rows])]) for rows in tool_rows(service.tool)])
    return bool(len(steps) >= 5 and -steps[steps < 0].sum() < 0.15 * steps[steps > 0].sum())
