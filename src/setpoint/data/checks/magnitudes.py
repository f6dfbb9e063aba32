"""Limits, targets and bounds that seem to be in another unit than the runs.

A *typed* value is one that the user states in the study, as opposed to one in the table.
"""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from setpoint._numerics.arrays import Vector
from setpoint._support.names import did_you_mean, match, plain, quote, split_unit
from setpoint.data.factors import is_category
from setpoint.data.roles.binding import ColumnRoles
from setpoint.data.tables.table import Table
from setpoint.data.tables.units import same_unit
from setpoint.errors import SpecError
from setpoint.messages import Note
from setpoint.spec.declared import Factor, Response, Spec

_FAR = 10.0
"""The factor by which a typed value must differ from every run to be doubted."""

_NEARLY_ALL = 0.9
"""A percentage may have been typed as a fraction if at least this share of the positive results exceed it."""


def magnitude_warnings(spec: Spec, table: Table, binding: ColumnRoles, y: Mapping[str, Vector]) -> Iterator[Note]:
    """Warn of each typed value that lies a factor of ten from all the runs, or was typed in another unit.

    `y` has the values of each response, by its name.
    """
    for name, values in y.items():
        column = binding.columns.get(name)
        unit = table.unit(column) if column else ""
        typed = _typed_for_response(spec.responses[name])
        yield from _typed_value_warnings(spec, name, unit, typed, values)
    for name, factor in binding.factors.items():
        column = binding.columns[name]
        if not is_category(table, column, factor):
            unit = table.unit(column)
            typed = _typed_for_factor(factor)
            yield from _typed_value_warnings(spec, name, unit, typed, table.numbers(column))


def check_unit_names(spec: Spec, columns: Sequence[str]) -> None:
    """Refuse a name under `units` that is neither in the study nor a column, since its unit would go unchecked."""
    stated = [*spec.factors, *spec.derived, *spec.responses, *spec.ignore]
    for name in spec.units:
        if not any(match(name, [known]) or match(known, [name]) for known in [*stated, *columns]):
            raise SpecError(
                f"{quote(name)} stands under units, but is no factor, response or column. "
                f"{did_you_mean(name, stated or columns)} Correct it, or delete it."
            )


def typed_unit(spec: Spec, name: str) -> str:
    """Return the unit that the study has for a factor or response: the one in its name, else the one under `units`."""
    return split_unit(name)[1] or spec.units.get(match(name, spec.units) or name, "")


def _typed_for_response(response: Response) -> dict[str, float]:
    """Return the response's typed values, by what a message calls them."""
    typed = {"lower limit": response.at_least, "upper limit": response.at_most, "target": response.target}
    typed |= {"worst value": response.worst, "best value": response.best}
    return {what: value for what, value in typed.items() if value is not None}


def _typed_for_factor(factor: Factor) -> dict[str, float]:
    """Return the values that should lie among the runs. A lower bound may well lie far below them."""
    typed = {"given value": factor.given, "current value": factor.current, "upper bound": factor.high}
    if factor.levels:
        typed["highest level"] = max(factor.levels)
    return {what: value for what, value in typed.items() if isinstance(value, int | float)}


def _typed_value_warnings(spec: Spec, name: str, unit: str, typed: dict[str, float], values: Vector) -> Iterator[Note]:
    """Yield one warning if the column is no longer in the typed values' unit, or else one for each far value."""
    study_unit = typed_unit(spec, name)
    if typed and study_unit and unit and not same_unit(study_unit, unit):
        what, value = next(iter(typed.items()))
        text = (
            f"The study has {quote(name)} in {study_unit}, but the column is now in {unit}. Nothing is converted, "
            f"so its {what} is taken as {plain(value)} {unit}. Type its values in {unit}, and correct the unit in the "
            "study."
        )
        yield Note(text, code="unit-changed", severity="check", column=name, unit=unit, study_unit=study_unit)
    else:
        yield from _far_value_warnings(name, unit, typed, values)


def _far_value_warnings(name: str, unit: str, typed: dict[str, float], values: Vector) -> Iterator[Note]:
    values = values[~np.isnan(values)]
    if not len(values):
        return
    runs = f"the runs, which go from {plain(float(values.min()))} to {plain(float(values.max()))} {unit}".strip()
    for what, value in typed.items():
        if unit == "%" and _is_percent_as_fraction(value, values):
            text = (
                f"The {what} for {quote(name)} is {plain(value)}%, far below {runs}. "
                f"If you mean {plain(value * 100)}%, write {plain(value * 100)}."
            )
            yield Note(text, code="percent-typed-as-fraction", severity="check", column=name, value=value)
        elif _is_far(value, values):
            text = (
                f"The {what} for {quote(name)}, {plain(value)}, lies a factor of ten or more from all {runs}. "
                "Check its unit and its decimal point."
            )
            yield Note(text, code="typed-value-far-from-runs", severity="check", column=name, value=value)


def _is_far(value: float, values: Vector) -> bool:
    """Return whether the value is ten times the size of every run, or a tenth. Zero is the same in every unit."""
    sizes = np.abs(values[values != 0])
    if value == 0 or not len(sizes):
        return False
    if values.min() < 0 < values.max() and abs(value) <= sizes.max():
        return False  # runs on both sides of zero pass through every smaller size
    return bool(abs(value) >= _FAR * sizes.max() or _FAR * abs(value) <= sizes.min())


def _is_percent_as_fraction(value: float, values: Vector) -> bool:
    """Return whether the value lies below nearly all the runs, and a hundred times it would lie among them."""
    sizes = values[values > 0]
    if not 0 < value <= 1 or not len(sizes):
        return False
    is_below = np.mean(sizes > value) >= _NEARLY_ALL and _FAR * value <= np.median(sizes)
    return bool(is_below and sizes.min() / _FAR < 100 * value < _FAR * sizes.max())
