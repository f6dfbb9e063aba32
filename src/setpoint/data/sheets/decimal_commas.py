"""Run sheets for a table with decimal commas, which its author's spreadsheet program expects in every cell."""

import re
from collections.abc import Collection
from functools import partial

import pandas as pd

from setpoint.data.tables.durations import is_duration
from setpoint.data.tables.frames import table_from_frame
from setpoint.data.tables.typed_cells import typed_cell
from setpoint.data.tables.units import split_quantity

_DECIMAL = re.compile(r"[-+]?\d*\.\d+")
"""A number with a decimal point."""


def with_commas_in_texts(frame: pd.DataFrame, labelled: Collection[str], *, is_workbook: bool) -> pd.DataFrame:
    """Return the frame with `2,5 mm` for `2.5 mm` in its columns of numbers, except those that hold labels."""
    table = table_from_frame(frame)
    respelt = frame.copy()
    for name in frame.columns:
        if name in table.columns and name not in labelled and table.kind(name) == "number":
            respelt[name] = frame[name].map(partial(_with_comma, is_workbook=is_workbook))
    return respelt


def _with_comma(cell: object, *, is_workbook: bool) -> object:
    """Return text such as `2.5 mm` with a decimal comma.

    Durations stay as they are. So does text that a workbook stores as a formatted number, such as `3.4%`.
    """
    if not isinstance(cell, str) or is_duration(cell) or (is_workbook and typed_cell(cell)):
        return cell
    number, _ = split_quantity(cell)
    if not _DECIMAL.fullmatch(number):
        return cell
    return cell.replace(number, number.replace(".", ","), 1)
