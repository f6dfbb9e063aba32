"""The cells of a column that cannot be trusted as numbers, and what the user is told about each kind."""

import re
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from setpoint._numerics.arrays import Mask
from setpoint._support.names import quote
from setpoint.data.tables.durations import is_time_unit
from setpoint.data.tables.remedies import CORRECT_THE_CELL, NAME_THE_DECIMAL_MARK
from setpoint.data.tables.units import is_unit, same_unit, says_percent

if TYPE_CHECKING:
    from setpoint.data.tables.column import Column

# Each complaint ends a sentence that starts with the cell.
_NOT_A_NUMBER = f"is not a number. {CORRECT_THE_CELL}"
_EITHER_MARK = "could have a decimal mark or a thousands separator. " + NAME_THE_DECIMAL_MARK
_UNSAVED = (
    "has no saved value. Open the workbook in Excel or LibreOffice and save it, so that its formulas are calculated."
)
_SHARE_OR_PERCENT = "stands among percentages, and could be one or a fraction of 1. Write it with a % sign."
_BARE_AMONG_DURATIONS = "stands among durations, and could be in any unit. Write it like 0:01:30."

_NEAR = 3
"""A bare number is taken to be in the unit of the other cells if its size is within this factor of theirs."""

_OMISSIBLE_END_OF_UNIT = re.compile(r"(?<=°)[CF]$|(?<=HV)[\d.]+$")
"""What a number format may leave out: it can print `°` for `°C`, and `HV` for `HV0.3`."""


class Fault(NamedTuple):
    """The rows of a column that are refused for one cause, and the end of the sentence that says so."""

    rows: Mask
    complaint: str


def find_faults(column: "Column") -> list[Fault]:
    """Return the rows that cannot be read as numbers, by cause. The cause to tell the user of comes first."""
    readings = column.readings
    faults = [
        Fault(readings.is_other_text, _NOT_A_NUMBER),
        *_stray_units(column),
        *_stray_formats(column),
        *_unclear_bare_numbers(column),
        Fault(column.unsaved, _UNSAVED),
    ]
    if readings.ambiguous.any() and column.decimal_mark is None:
        faults.append(Fault(readings.ambiguous, _EITHER_MARK))
    return [fault for fault in faults if fault.rows.any()]


def _stray_units(column: "Column") -> list[Fault]:
    """Find numbers with a unit that is not the header's or, where the header has none, not every other cell's."""
    if column.cell_unit == "%":
        return []
    header_unit = column.header_unit if column.durations is None else column.time_unit
    expected = header_unit or column.cell_unit or column.format_unit
    units = column.readings.units
    has_unit = column.readings.numeric & (units != "")
    strays = [unit for unit in set(units[has_unit].tolist()) if not same_unit(unit, expected)]
    if not strays:
        return []
    remedy = f"Write it in {quote(header_unit)} without the unit" if header_unit else "Keep the unit in the header only"
    complaint = f"is not a number. {remedy}, or empty the cell if there is no value."
    return [Fault(has_unit & np.isin(units, strays), complaint)]


def _stray_formats(column: "Column") -> list[Fault]:
    """Find the numbers whose format prints another unit than the column has."""
    unit = column.header_unit if is_unit(column.header_unit) else column.cell_unit or column.format_unit
    short_unit = _OMISSIBLE_END_OF_UNIT.sub("", unit)
    faults = []
    for shown in dict.fromkeys(column.format_units.values()):
        if not same_unit(shown, unit) and shown != short_unit:
            rows = np.array([column.format_units.get(row) == shown for row in range(len(column.cells))])
            complaint = f"is formatted as {shown}, but the column is in {unit}. Convert it, or change its format."
            faults.append(Fault(rows, complaint))
    return faults


def _unclear_bare_numbers(column: "Column") -> list[Fault]:
    """Find the numbers without a unit, among percentages or durations, that may be on another scale.

    Among `12%` and `15%`, a bare 14 is plainly a percentage, but 0.14 could be a fraction of 1.
    """
    if column.cell_unit != "%" and column.durations is None:
        return []
    sizes = np.abs(column.values)
    sizes_with_unit = sizes[(column.readings.units != "") & (sizes > 0)]
    low = sizes_with_unit.min(initial=np.inf) / _NEAR
    high = sizes_with_unit.max(initial=0) * _NEAR
    fits = (low <= sizes) & (sizes <= high)
    if column.durations is not None:
        if is_time_unit(column.header_unit):
            return []
        return [Fault(column.bare_numbers & ~fits, _BARE_AMONG_DURATIONS)]
    fits_as_fraction = (low <= 100 * sizes) & (100 * sizes <= high)
    if says_percent(column.name):
        could_be_fraction = fits_as_fraction & ~fits
    else:
        could_be_fraction = fits_as_fraction | ((sizes <= 1) & ~fits)
    return [Fault(column.bare_numbers & could_be_fraction, _SHARE_OR_PERCENT)]
