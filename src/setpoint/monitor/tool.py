"""Using a monitor one cut at a time, as a control loop does."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from setpoint._numerics.arrays import Matrix
from setpoint._support.arguments import suggests_keywords
from setpoint._support.jobs.threads import single_threaded
from setpoint._support.names import match
from setpoint.data.signal_columns import FAULT
from setpoint.errors import SpecError
from setpoint.monitor.model import FittedMonitor
from setpoint.monitor.new_cuts import check_cut_time, coded_parameters, required_recipe
from setpoint.monitor.tracking import ToolTracker
from setpoint.signals.batch import fault_cell
from setpoint.signals.extraction import cut_means, extract_features
from setpoint.signals.recipe import Recipe
from setpoint.signals.recordings.channels import recording_of
from setpoint.signals.recordings.frames import frame_recording
from setpoint.signals.recordings.reading import read_recording
from setpoint.signals.recordings.recording import Recording, RecordingError


class Tool:
    """One tool in service, which is told of each cut as it is made. `Monitor.new_tool` starts one."""

    def __init__(self, fitted: FittedMonitor, parameters: Mapping[str, object]) -> None:
        self._fitted = fitted
        self._tracker = ToolTracker(fitted)
        self._cutting_time = 0.0
        self._parameters = dict(parameters)
        self._coded_parameters = coded_parameters(fitted, parameters)

    @suggests_keywords
    def cut(
        self,
        signals: "Matrix | pd.DataFrame | str | PathLike[str]",
        parameters: Mapping[str, object] | None = None,
        *,
        cut_time: float | None = None,
    ) -> dict[str, Any]:
        """Estimate the responses after one more cut. A recording that cannot be used still counts as a cut.

        Args:
            signals: The cut's recording: a file, a DataFrame, or an array with a column for each channel.
            parameters: The cutting parameters that have changed. They hold from this cut on.
            cut_time: The cutting time that this cut adds, if the monitor was fitted with a column of times.

        Returns:
            What `Monitor.predict` adds to a row, by the names of its columns.
        """
        recipe = required_recipe(self._fitted)
        check_cut_time(self._fitted, cut_time)
        if parameters:
            self._change_parameters(parameters)
        with single_threaded():
            try:
                extracted = extract_features(_as_recording(signals, recipe), recipe, same_rate=True)
                by_window = extracted.features
                faults = extracted.faults
            except RecordingError as error:
                by_window = np.full((1, len(recipe.names)), np.nan)
                faults = (error.message,)
            features = cut_means(by_window, starts=np.zeros(1, np.intp))
            self._cutting_time += cut_time or 0
            times = np.array([self._cutting_time]) if self._fitted.time else None
            (row,) = self._tracker.advance(features, self._coded_parameters, times)
        return row | {FAULT: fault_cell(faults)}

    def _change_parameters(self, changes: Mapping[str, object]) -> None:
        """Replace some parameters. If one of them is refused, all stay as they were."""
        names = [axis.name for axis in self._fitted.parameters]
        parameters = {}
        for name, value in [*self._parameters.items(), *changes.items()]:
            parameters[match(name, names) or name] = value
        self._coded_parameters = coded_parameters(self._fitted, parameters)
        self._parameters = parameters


def _as_recording(signals: "Matrix | pd.DataFrame | str | PathLike[str]", recipe: Recipe) -> Recording:
    if isinstance(signals, str | PathLike):
        return read_recording(Path(signals))
    if isinstance(signals, pd.DataFrame):
        return frame_recording(signals)
    shape = np.shape(signals)
    possible_channel_counts = shape if len(shape) > 1 else (1,)
    if len(recipe.channels) not in possible_channel_counts:
        raise SpecError(
            f"The array has the shape {shape}, and needs a column for each of {len(recipe.channels)} channels."
        )
    return recording_of(signals, recipe.channels)
