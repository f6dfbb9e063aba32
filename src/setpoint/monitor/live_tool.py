"""Using a monitor one cut at a time."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from setpoint._numerics.arrays import Matrix
from setpoint._support.jobs.threads import single_threaded
from setpoint._support.names import match
from setpoint.data.signal_columns import FAULT
from setpoint.errors import SpecError
from setpoint.monitor.inputs import check_cut_time, coded_parameters, fitted_recipe
from setpoint.monitor.model import Monitor as FittedMonitor
from setpoint.monitor.tool import ToolTracker
from setpoint.signals.extraction import cut_means, extract
from setpoint.signals.recipe import Recipe
from setpoint.signals.recordings.assembling import recording_of
from setpoint.signals.recordings.frames import frame_recording
from setpoint.signals.recordings.reading import read_recording
from setpoint.signals.recordings.recording import Recording, RecordingError


class Tool:
    """One tool in service."""

    def __init__(self, fitted: FittedMonitor, parameters: Mapping[str, object]) -> None:
        self._fitted, self._wearing, self._time = fitted, ToolTracker(fitted), 0.0
        self._stated, self._parameters = dict(parameters), coded_parameters(fitted, parameters, None)[0]

    def cut(
        self,
        signals: "Matrix | pd.DataFrame | str | PathLike[str]",
        parameters: Mapping[str, object] | None = None,
        *,
        cut_time: float | None = None,
    ) -> dict[str, Any]:
        """The estimates after one more cut: a file, a DataFrame, or an array with a column for each channel.

        `parameters` that have changed hold from this cut on. A recording that cannot be used still counts as a cut.
        """
        recipe = fitted_recipe(self._fitted)
        check_cut_time(self._fitted, cut_time)
        if parameters:
            names = [axis.name for axis in self._fitted.parameters]
            self._stated = {
                match(name, names) or name: value for name, value in [*self._stated.items(), *parameters.items()]
            }
            self._parameters = coded_parameters(self._fitted, self._stated, None)[0]
        with single_threaded():
            try:
                extracted = extract(_recording(signals, recipe), recipe, same_rate=True)
                windows, faults = extracted.features, extracted.faults
            except RecordingError as error:
                windows, faults = np.full((1, len(recipe.names)), np.nan), (str(error),)
            self._time += cut_time or 0
            times = np.array([self._time]) if self._fitted.time else None
            (found,) = self._wearing.after(cut_means(windows, np.zeros(1, np.intp)), self._parameters[None], times)
        return found | {FAULT: "; ".join(faults) or None}


def _recording(signals: Any, recipe: Recipe) -> Recording:
    if isinstance(signals, str | PathLike):
        return read_recording(Path(signals))
    if isinstance(signals, pd.DataFrame):
        return frame_recording(signals)
    if len(recipe.channels) not in (np.shape(signals) if np.ndim(signals) > 1 else (1,)):
        raise SpecError(
            f"The array has the shape {np.shape(signals)}, and needs a column for each of "
            f"{len(recipe.channels)} channels."
        )
    return recording_of(signals, recipe.channels)
