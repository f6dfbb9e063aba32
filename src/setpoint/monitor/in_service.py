"""Using a monitor: on a table of new cuts, or on a folder as they arrive."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from setpoint._numerics.arrays import Matrix
from setpoint._support.arguments import check_options, worker_count
from setpoint._support.jobs.threads import single_threaded
from setpoint._support.names import join
from setpoint.data.signal_columns import FAULT, RECIPE, WINDOW, stated_recipe
from setpoint.data.tables.table import Table
from setpoint.errors import SpecError, TableError
from setpoint.monitor.cuts import features_of, tool_codes, whole_cuts
from setpoint.monitor.following import arrivals
from setpoint.monitor.inputs import check_cut_time, coded_parameters, cut_times, fitted_recipe, tool_column
from setpoint.monitor.live_tool import Tool
from setpoint.monitor.model import Monitor as FittedMonitor
from setpoint.monitor.model import read_monitor
from setpoint.monitor.opening import READING, CutsSource, open_cuts
from setpoint.monitor.order import check_order, check_starts
from setpoint.monitor.service import tool_rows
from setpoint.monitor.tool import ToolTracker
from setpoint.signals.recordings.files import file_column
from setpoint.signals.tabulating import Options, tabulate

_DECISIVE = ("rate", "trim", "window", "wavelet", "level")
_BLOCK = 500  # cuts that are estimated together


@dataclass(frozen=True, repr=False, eq=False)
class Monitor:
    """Estimates need each tool's cuts from its first, in order. `limits` replace those that it was fitted with."""

    fitted: FittedMonitor

    def new_tool(
        self, parameters: Mapping[str, object] | None = None, limits: Mapping[str, float] | None = None
    ) -> Tool:
        return Tool(self.fitted.with_limits(limits or {}), parameters or {})

    def predict(
        self,
        cuts: CutsSource,
        parameters: Mapping[str, object] | None = None,
        limits: Mapping[str, float] | None = None,
        *,
        group: str | None = None,
        cut_time: float | None = None,
        jobs: int | None = None,
        **options: Any,
    ) -> pd.DataFrame:
        """The table or folder of cuts, then the estimates. `parameters` and `cut_time` stand in for missing columns."""
        check_options("predict", [], options, "file_column", *READING)
        fitted, (table, folder, _) = self.fitted.with_limits(limits or {}), open_cuts(cuts, options)
        table = fitted.as_learned(table)
        table, features, faults = self._features(table, folder, options.get("file_column"), worker_count(0, jobs))
        tool, _ = tool_codes(table, table.find(group) if group else tool_column(fitted, table))
        check_order(table, tool, fitted.ignored)
        check_starts(table, tool, fitted.starts)
        stated, times = coded_parameters(fitted, parameters or {}, table), cut_times(fitted, table, tool, cut_time)
        estimated: dict[int, dict[str, Any]] = {}
        with single_threaded():
            for some in tool_rows(tool):
                wearing = ToolTracker(fitted)
                for block in np.array_split(some, -(-len(some) // _BLOCK)):
                    after = wearing.after(features[block], stated[block], None if times is None else times[block])
                    estimated.update(zip(block.tolist(), after, strict=True))
        rows = [estimated[i] for i in range(len(table))]
        found, own = pd.DataFrame(rows).assign(**faults), table.to_frame()
        found = found.astype({"cuts_left": "Int64"}) if "cuts_left" in found else found
        return pd.concat(
            [
                own.drop(columns=[name for name in own if name in found or name in (*fitted.features, WINDOW, RECIPE)]),
                found,
            ],
            axis=1,
        )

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
        """The estimates for each recording in one tool's folder, and then for each new one."""
        if not Path(folder).is_dir():
            raise SpecError(
                f"{folder} is not a folder. To follow, name the folder that one tool's recordings arrive in."
            )
        tool = self.new_tool(parameters, limits)
        fitted_recipe(self.fitted)
        check_cut_time(self.fitted, cut_time)
        return (
            {"file": path.name} | tool.cut(path, cut_time=cut_time) for path in arrivals(Path(folder), settle, idle)
        )

    def save(self, path: str | PathLike[str]) -> None:
        self.fitted.save(path)

    def _features(
        self, table: Table, folder: Path, column: str | None, jobs: int
    ) -> tuple[Table, Matrix, dict[str, Any]]:
        """The table with a row for each cut, their features, and any faults of their recordings."""
        made, recipe = stated_recipe(table), self.fitted.recipe
        differ = [name for name in _DECISIVE if made and recipe and getattr(made, name) != getattr(recipe, name)]
        if not differ and (recipe is None or self.fitted.features[0] in table.columns):
            whole, starts = whole_cuts(table)
            return whole, features_of(table, self.fitted.features, starts), {}
        if differ:
            raise TableError(
                f"The features in {table.name} differ from the monitor's in {join(differ)}. Give it the table of cuts."
            )
        if file_column(table, column) is None:
            raise TableError(
                f'{table.name} has neither recordings nor the features that the monitor knows. Add a column "file".'
            )
        found = tabulate(table, folder, fitted_recipe(self.fitted), Options(column), jobs, alike=True)
        return table, found.by_cut, {FAULT: ["; ".join(cut.faults) or None for cut in found.cuts]}

    def __repr__(self) -> str:
        return repr(self.fitted)


def load_monitor(path: str | PathLike[str]) -> Monitor:
    """Open the model file that `monitor fit` wrote. Opening one runs no code."""
    return Monitor(read_monitor(path))
