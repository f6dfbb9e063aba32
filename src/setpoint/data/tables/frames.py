"""A pandas DataFrame as a table."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from setpoint.data.tables.cells import TOO_LONG_FOR_A_FLOAT, Cells, as_cell, text_of
from setpoint.data.tables.headers import check_distinct, unnamed
from setpoint.data.tables.limits import check_shape
from setpoint.data.tables.table import Table, build_table
from setpoint.errors import TableError


def table_from_frame(
    frame: pd.DataFrame, name: str = "the table", rows: Sequence[int] | None = None, *, decimal: str | None = None
) -> Table:
    """Return a copy of the frame under the same cell rules as a file.

    Args:
        frame: A row for each run.
        name: What messages call the table.
        rows: The number of each row, if the frame stands for a file. They then take the place of its index in
            `Table.index_labels`. By default, messages number the rows from 1.
        decimal: The decimal mark of numbers that are held as text.
    """
    if not isinstance(frame, pd.DataFrame):
        raise TableError(f"The table must be a pandas DataFrame, not {type(frame).__name__}.")
    check_shape(name, *frame.shape)
    if frame.empty:
        raise TableError("The table is empty. Give one row for each run and one column for each factor and response.")
    names = [_header(label) or unnamed(index) for index, label in enumerate(frame.columns)]
    check_distinct(name, names)
    cells = {header: _cells(series) for header, (_, series) in zip(names, frame.items(), strict=True)}
    if rows is not None:
        return build_table(name, cells, np.array(rows), decimal=decimal)
    return build_table(name, cells, np.arange(1, len(frame) + 1), decimal=decimal, frame_index=frame.index)


def _header(label: object) -> str:
    """Return a column's label as text. The levels of a MultiIndex are joined with spaces."""
    parts = label if isinstance(label, tuple) else (label,)
    return text_of(" ".join(str(part) for part in parts if part is not None))


def _cells(series: "pd.Series[Any]") -> Cells:
    dtype = series.dtype
    if dtype.kind == "f" and getattr(dtype, "itemsize", 8) < 8:
        # Convert by way of text, so that a float32 0.1 becomes 0.1 and not 0.10000000149.
        return series.to_numpy(dtype=np.float32, na_value=np.nan).astype(str).astype(float)
    if dtype.kind in "fiu":
        values = series.to_numpy(dtype=float, na_value=np.nan, copy=True)
        if dtype.kind == "f" or not (np.abs(values) >= TOO_LONG_FOR_A_FLOAT).any():
            return values
    pairs = zip(series.tolist(), series.isna().tolist(), strict=True)
    return np.array(["" if absent else as_cell(value) for value, absent in pairs], dtype=object)
