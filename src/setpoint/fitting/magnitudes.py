"""Limits, targets and bounds that seem to be in another unit than the runs."""

from collections.abc import Iterator, Mapping

import numpy as np

from setpoint.arrays import Vector
from setpoint.fitting.binding import Binding
from setpoint.fitting.factors import is_category
from setpoint.names import fold, plain, quote, split_unit
from setpoint.spec import Factor, Response
from setpoint.tables import Table

_FAR = 10.0


def magnitude_warnings(
    table: Table, binding: Binding, responses: Mapping[str, Response], y: Mapping[str, Vector]
) -> Iterator[str]:
    """Name each typed value that lies a factor of ten from all the runs, or was typed in another unit."""
    for name, values in y.items():
        column = binding.columns.get(name)
        unit = table.unit(column) if column else ""
        yield from _check(name, unit, _typed_for_response(responses[name]), values, None)
    for name, factor in binding.factors.items():
        column = binding.columns[name]
        if not is_category(table, column, factor):
            yield from _check(name, table.unit(column), _typed_for_factor(factor), table.numbers(column), None)


def _typed_for_response(response: Response) -> dict[str, float]:
    typed = {"lower limit": response.at_least, "upper limit": response.at_most, "target": response.target}
    typed |= {"worst value": response.worst, "best value": response.best}
    return {what: value for what, value in typed.items() if value is not None}


def _typed_for_factor(factor: Factor) -> dict[str, float]:
    """Return the values that should lie among the runs. A lower bound may well lie far below them."""
    typed = {"given value": factor.given, "current value": factor.current, "upper bound": factor.high}
    if factor.levels:
        typed["highest level"] = max(factor.levels)
    return {what: value for what, value in typed.items() if isinstance(value, int | float)}


def _check(name: str, unit: str, typed: dict[str, float], values: Vector, typed_unit: str | None) -> Iterator[str]:
    values = values[~np.isnan(values)]
    if not typed or not len(values):
        return
    typed_unit = split_unit(name)[1] if typed_unit is None else typed_unit
    what, value = next(iter(typed.items()))
    if typed_unit and unit and fold(typed_unit) != fold(unit):
        yield (
            f"The {what} for {quote(name)}, {plain(value)}, was typed in {typed_unit}, but the column is now in "
            f"{unit}. Nothing is converted. Type it again in {unit}, and correct the unit in the study."
        )
        return
    runs = f"the runs, which go from {plain(float(values.min()))} to {plain(float(values.max()))} {unit}".strip()
    for what, value in typed.items():
        if unit == "%" and _is_percent_as_fraction(value, values):
            yield (
                f"The {what} for {quote(name)} is {plain(value)}%, far below {runs}. "
                f"If you mean {plain(value * 100)}%, write {plain(value * 100)}."
            )
        elif _is_far(value, values):
            yield (
                f"The {what} for {quote(name)}, {plain(value)}, lies a factor of ten or more from all {runs}. "
                "Check its unit and its decimal point."
            )


def _is_far(value: float, values: Vector) -> bool:
    """Return whether the value is ten times the size of every run, or a tenth. Zero is the same in every unit."""
    sizes = np.abs(values[values != 0])
    if value == 0 or not len(sizes) or (values.min() < 0 < values.max() and abs(value) <= sizes.max()):
        return False
    return bool(abs(value) >= _FAR * sizes.max() or _FAR * abs(value) <= sizes.min())


def _is_percent_as_fraction(value: float, values: Vector) -> bool:
    """Return whether the value lies below nearly all the runs, and a hundred times it would lie among them."""
    sizes = values[values > 0]
    if not 0 < value <= 1 or not len(sizes):
        return False
    is_below = np.mean(sizes > value) >= 0.9 and _FAR * value <= np.median(sizes)
    return bool(is_below and sizes.min() / _FAR < 100 * value < _FAR * sizes.max())
