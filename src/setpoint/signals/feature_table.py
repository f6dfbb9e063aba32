"""The table of features: the columns that it has beside the user's own, and when an earlier one may be replaced."""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from setpoint._numerics.arrays import Vector
from setpoint._support.store.writing import check_targets
from setpoint.data.signal_columns import (
    CHATTER,
    CHATTER_BESIDE_OWN,
    CHATTER_FREQUENCY,
    CHATTER_SHARE,
    RECIPE,
    signal_columns,
)
from setpoint.data.tables.frames import table_from_frame
from setpoint.data.tables.reading import read_table, sheet_names
from setpoint.data.tables.table import Table
from setpoint.errors import OutputError, SetpointError
from setpoint.signals.batch import CutSignals
from setpoint.signals.recordings.files import find_file_column


class _TypedCell(NamedTuple):
    """A filled cell in one of the user's own columns."""

    recording: str | None
    column: str
    text: str


def window_starts(cuts: list[CutSignals]) -> Vector:
    """Return the second at which each row's window starts, or NaN for a recording that could not be used."""
    starts = []
    for cut in cuts:
        if cut.extracted:
            starts.append(np.divide(cut.extracted.starts, cut.extracted.rate or 1))
        else:
            starts.append(np.array([np.nan]))
    return np.concatenate(starts)


def chatter_columns(cuts: list[CutSignals], own_columns: list[str]) -> dict[str, object]:
    """Return the columns of the chatter check. They are empty in the rows that were not checked."""
    answers: list[str | None] = []
    shares = []
    frequencies = []
    for cut in cuts:
        if not cut.chatter:
            answers += [None] * cut.row_count
            shares += [np.nan] * cut.row_count
            frequencies += [np.nan] * cut.row_count
        for check in cut.chatter:
            answers.append("yes" if check.is_chatter else "no")
            shares.append(check.share)
            frequencies.append(check.frequency if check.is_chatter else np.nan)
    is_name_taken = CHATTER in own_columns or CHATTER_BESIDE_OWN in own_columns
    answer_column = CHATTER_BESIDE_OWN if is_name_taken else CHATTER
    return {answer_column: answers, CHATTER_SHARE: shares, CHATTER_FREQUENCY: frequencies}


def check_feature_file(path: Path, inputs: tuple[Path, ...], new: pd.DataFrame) -> None:
    """Refuse to replace a file, unless it is a table of features and all that was typed into it is in the new one."""
    check_targets([path], inputs=inputs)
    if not path.exists():
        return
    with suppress(SetpointError):  # a file that cannot be read is not replaced either
        earlier = read_table(path)
        is_feature_table = RECIPE in earlier.columns and len(sheet_names(path)) < 2
        if is_feature_table and _typed_cells(earlier) <= _typed_cells(table_from_frame(new)):
            return
    raise OutputError(
        f"{path} is not a table of features, or holds values that the new one would not, and is left as it is. "
        "Delete it, or write to another file."
    )


def _typed_cells(table: Table) -> set[_TypedCell]:
    file_column = find_file_column(table)
    recordings = table.spellings(file_column) if file_column else [None] * len(table)
    cells = set()
    for column in set(table.columns) - {*signal_columns(table), file_column}:
        for recording, text in zip(recordings, table.labels(column), strict=True):
            if text:
                cells.add(_TypedCell(recording, column, text))
    return cells
