"""Using a monitor: on a table of new cuts, or on a folder as they arrive."""

import math
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from setpoint._numerics.arrays import Indices, Matrix, Vector
from setpoint._support.arguments import suggests_keywords, worker_count
from setpoint._support.jobs.threads import single_threaded
from setpoint._support.names import distinct_name
from setpoint.data.signal_columns import FAULT, RECIPE, WINDOW, signal_columns
from setpoint.data.tables.table import Table
from setpoint.errors import SpecError
from setpoint.monitor.cut_order import check_order, check_starts
from setpoint.monitor.cuts import read_tools
from setpoint.monitor.folder_watch import arrivals
from setpoint.monitor.history import tool_rows
from setpoint.monitor.model import FittedMonitor, read_monitor
from setpoint.monitor.new_cuts import (
    check_cut_time,
    coded_parameters,
    read_new_cuts,
    required_recipe,
    times_so_far,
    tool_column,
)
from setpoint.monitor.tool import Tool
from setpoint.monitor.tracking import ToolTracker, interval_columns
from setpoint.signals.cut_table import CutsSource, open_cuts

# At most this many cuts are estimated together, which bounds the memory.
_BLOCK_CUTS = 500


@dataclass(frozen=True, repr=False, eq=False)
class Monitor:
    """A fitted monitor, to use on new tools. It needs each tool's cuts from its first, in cutting order.

    `load_monitor` opens one, and the result of `fit_monitor` has one.

    Attributes:
        fitted: What it has learned, as its file holds it.
    """

    fitted: FittedMonitor

    @suggests_keywords
    def predict(
        self,
        cuts: CutsSource,
        parameters: Mapping[str, object] | None = None,
        limits: Mapping[str, float] | None = None,
        *,
        group: str | None = None,
        cut_time: float | None = None,
        file_column: str | None = None,
        folder: str | PathLike[str] | None = None,
        sheet: str | None = None,
        encoding: str | None = None,
        decimal: str | None = None,
        jobs: int | None = None,
    ) -> pd.DataFrame:
        """Estimate the responses at each cut, and say when to change the tool.

        Args:
            cuts: A table of cuts with file names or features, as a DataFrame or a file; or one tool's folder.
            parameters: The cutting parameters that have no column, such as `{"feed": 0.08}`.
            limits: The value of a response at which to change the tool, in place of the one it was fitted with.
            group: The column that names each cut's tool. By default the same as in training; without that column,
                all cuts are one tool's.
            cut_time: The cutting time that each cut adds, if the monitor needs the time and that has no column.
            file_column: The column of file names. By default it is recognised.
            folder: Where those files are. By default beside the table, or for a DataFrame in the current folder.
            sheet: The sheet, if the table is in a workbook.
            encoding: The encoding, if the table is a text file, such as `"cp1252"`.
            decimal: The table's decimal mark, `"."` or `","`, where it is ambiguous.
            jobs: The number of workers that read recordings. By default, one for each core.

        Returns:
            A row for each cut, with your own columns but for the features. Then for each response R come
            `R_predicted` and its 95% interval, `R_low` and `R_high`; and then `extrapolates`. A limit adds the chance
            `R_over_limit`, `cuts_left` and `advice`, and recordings add `signal_fault`. Where you have a column of
            such a name yourself, the new one is numbered, as in `advice (2)`.
        """
        fitted = self.fitted.with_limits(limits or {})
        source = open_cuts(cuts, folder=folder, sheet=sheet, encoding=encoding, decimal=decimal)
        table, features, faults = read_new_cuts(fitted, source, file_column, worker_count(seed=0, jobs=jobs))
        tool = read_tools(table, table.find(group) if group else tool_column(fitted, table)).codes
        check_order(table, tool, fitted.ignored)
        check_starts(table, tool, fitted.starts)
        coded = coded_parameters(fitted, parameters or {}, table)
        times = times_so_far(fitted, table, tool, cut_time)
        with single_threaded():
            estimates = _track_tools(fitted, tool, features, coded, times)
        if faults is not None:
            estimates[FAULT] = faults
        return _beside_own_columns(estimates, table, fitted)

    @suggests_keywords
    def new_tool(
        self, parameters: Mapping[str, object] | None = None, limits: Mapping[str, float] | None = None
    ) -> Tool:
        """Start a new tool, to be told of its cuts one at a time.

        Args:
            parameters: Its cutting parameters, such as `{"feed": 0.08}`.
            limits: The value of a response at which to change the tool, in place of the one it was fitted with.

        Returns:
            The tool, whose `cut` takes each recording.
        """
        return Tool(self.fitted.with_limits(limits or {}), parameters or {})

    @suggests_keywords
    def follow(
        self,
        folder: str | PathLike[str],
        parameters: Mapping[str, object] | None = None,
        limits: Mapping[str, float] | None = None,
        *,
        cut_time: float | None = None,
        settle: float = 2.0,
        idle: float | None = None,
    ) -> Iterator[dict[str, Any]]:
        """Estimate the responses for each recording in one tool's folder, and then for each new one as it arrives.

        Args:
            folder: Where the tool's recordings arrive. Their names give their order.
            parameters: The cutting parameters, such as `{"feed": 0.08}`.
            limits: The value of a response at which to change the tool, in place of the one it was fitted with.
            cut_time: The cutting time that each cut adds, if the monitor was fitted with a column of times.
            settle: The seconds for which a new file must not have changed, before it is read.
            idle: The seconds without a new file after which to stop. By default it goes on for ever.

        Returns:
            An iterator over the cuts. Each has the name of its `file`, and what `Tool.cut` returns.
        """
        if not Path(folder).is_dir():
            raise SpecError(
                f"{folder} is not a folder. To follow, name the folder that one tool's recordings arrive in."
            )
        tool = self.new_tool(parameters, limits)
        # Fail now, and not when the first recording arrives.
        required_recipe(self.fitted)
        check_cut_time(self.fitted, cut_time)
        paths = arrivals(Path(folder), settle, idle)
        return ({"file": path.name} | tool.cut(path, cut_time=cut_time) for path in paths)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the model file, which `load_monitor` and `setpoint monitor predict` read.

        Args:
            path: The file, such as `model.setpoint`.
        """
        self.fitted.save(path)

    def __repr__(self) -> str:
        return repr(self.fitted)


def load_monitor(path: str | PathLike[str]) -> Monitor:
    """Open a monitor's model file. Opening one runs no code.

    Args:
        path: The `model.setpoint` that `setpoint monitor fit` or a `save` wrote.

    Returns:
        The monitor.

    Raises:
        ModelFileError: If the file is damaged, from a newer release, or no monitor.
    """
    return Monitor(read_monitor(path))


def _track_tools(
    fitted: FittedMonitor, tool: Indices, features: Matrix, parameters: Matrix, times: Vector | None
) -> pd.DataFrame:
    """Follow each tool through its cuts, and return their estimates and advice in the table's order."""
    by_row: dict[int, dict[str, Any]] = {}
    for rows in tool_rows(tool):
        tracker = ToolTracker(fitted)
        for block in np.array_split(rows, math.ceil(len(rows) / _BLOCK_CUTS)):
            block_times = None if times is None else times[block]
            estimated = tracker.advance(features[block], parameters[block], block_times)
            by_row.update(zip(block.tolist(), estimated, strict=True))
    estimates = pd.DataFrame([by_row[row] for row in range(len(tool))])
    if "cuts_left" in estimates:
        estimates = estimates.astype({"cuts_left": "Int64"})
    return estimates


def _beside_own_columns(estimates: pd.DataFrame, table: Table, fitted: FittedMonitor) -> pd.DataFrame:
    """Put the estimates after the user's own columns, under names that those leave free."""
    written_by_setpoint = {*signal_columns(table), *_earlier_estimates(table, fitted.responses)}
    dropped = {*fitted.features, WINDOW, RECIPE} | (written_by_setpoint & set(estimates.columns))
    own = table.to_frame().drop(columns=[column for column in table.columns if column in dropped])
    names = {column: distinct_name(column, own.columns) for column in estimates.columns}
    return pd.concat([own, estimates.rename(columns=names)], axis=1)


def _earlier_estimates(table: Table, responses: Collection[str]) -> list[str]:
    """Return the columns that an earlier `predict` added to the table, so that new advice replaces the old."""
    columns = list(table.columns)
    intervals = interval_columns(next(iter(responses)))
    if {*intervals, "extrapolates"} <= set(columns):
        return columns[columns.index(intervals[0]) :]
    return []
