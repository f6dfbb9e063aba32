"""Searching the settings of a monitor's network."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from setpoint._support.arguments import suggests_keywords, worker_count
from setpoint._support.jobs.threads import single_threaded
from setpoint.data.tables.writing import csv_text
from setpoint.errors import SpecError
from setpoint.messages import Note
from setpoint.monitor.cuts import Cuts, read_cuts, stated_roles
from setpoint.monitor.estimators.network_settings import complete_settings
from setpoint.monitor.search_document import search_document
from setpoint.monitor.search_trials import Trial, planned_changes, run_trials, values_to_try
from setpoint.monitor.validation import plan_tool_folds
from setpoint.reporting.document import Document
from setpoint.reporting.records import json_ready
from setpoint.reporting.result import BaseResult
from setpoint.reporting.saving import write_folder
from setpoint.signals.cut_table import CutsSource, open_cuts, recipe_for

# A search has at most this many folds of whole tools. That is fewer than a fit has, since every trial trains on each.
_MOST_FOLDS = 5


@dataclass(frozen=True, repr=False, eq=False)
class NetworkSearch(BaseResult):
    """The held-out error of the paper's network with each setting that was tried.

    Attributes:
        cuts: The cuts that it learned from, with the role of each column.
        method: How each setting was checked, such as `5 folds of whole tools`.
        varied: The names of the settings that were varied.
        grid: Whether every combination was tried, and not one setting at a time.
        repeats: The number of seeds with which each was trained.
        tried: The settings and errors of each trial.
        inputs: The table's file, if it has one, which `save` will not replace.
    """

    cuts: Cuts
    method: str
    varied: list[str]
    grid: bool
    repeats: int
    tried: list[Trial]
    inputs: tuple[Path, ...]

    @property
    def trials(self) -> pd.DataFrame:
        """A row for each trial: which setting was `varied`, the settings, and each response's errors.

        For a response R those are `R_mae`, `R_rmse`, and `R_mae_sd`, the standard deviation of the MAE over the seeds.
        """
        return pd.DataFrame(self._rows())

    @property
    def warnings(self) -> list[Note]:
        """Everything to know about the table and the recordings."""
        return list(self.cuts.notes)

    def document(self) -> Document:
        """Return the table of errors, and for a page a bar chart of each setting and response."""
        return search_document(self)

    def to_dict(self) -> dict[str, Any]:
        """Return how the search was made, the rows of `trials` and the warnings, as JSON can hold them."""
        record = {
            "method": self.method,
            "varied": self.varied,
            "grid": self.grid,
            "repeats": self.repeats,
            "trials": self._rows(),
            "warnings": self.warnings,
        }
        return json_ready(record)

    def files(self) -> dict[str, bytes]:
        """Return the content of the files that `save` writes, by name."""
        return {"search.html": self.report().encode(), "search.csv": csv_text(self.trials).encode()}

    def save(self, folder: str | PathLike[str]) -> list[Path]:
        """Write `search.html` and `search.csv`: both or, on any failure, neither.

        Args:
            folder: Where to write them. A file there that you have changed is not replaced.

        Returns:
            Their paths.
        """
        return write_folder(self.files(), folder, self.inputs)

    def _rows(self) -> list[dict[str, Any]]:
        rows = []
        for trial in self.tried:
            row: dict[str, Any] = {"varied": "" if self.grid else trial.changed[0]}
            row |= {name: trial.settings[name] for name in self.varied}
            for response, errors in trial.errors.items():
                row |= {f"{response}_{statistic}": value for statistic, value in errors._asdict().items()}
            rows.append(row)
        return rows


@suggests_keywords
def search_monitor(
    cuts: CutsSource,
    responses: str | Sequence[str],
    group: str | None = None,
    *,
    vary: Mapping[str, Sequence[object]] | Sequence[str] = (),
    grid: bool = False,
    repeats: int = 2,
    network: Mapping[str, object] | None = None,
    time: str | None = None,
    parameters: str | Sequence[str] | None = None,
    features: str | Sequence[str] | None = None,
    ignore: str | Sequence[str] | None = None,
    channels: Sequence[str] | None = None,
    rate: float | None = None,
    trim: str | None = None,
    window: float | None = None,
    wavelet: str | None = None,
    level: int | None = None,
    band_energies: bool | None = None,
    file_column: str | None = None,
    folder: str | PathLike[str] | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
    seed: int = 0,
    jobs: int | None = None,
) -> NetworkSearch:
    """Measure the error of the paper's network on tools left out, by activation, wavelet or any other setting.

    Args:
        cuts: A table of cuts, as for `fit_monitor`. To vary the wavelet, it must list their recordings.
        responses: The columns to estimate.
        group: The column that names each cut's tool. Without it all cuts are one tool's.
        vary: The settings to vary, with their values as in `{"epochs": [300, 500]}`, or by name alone for the values
            that the paper tried. By default, the two activations.
        grid: Whether to try every combination, and not one setting at a time.
        repeats: The number of seeds with which to train each.
        network: Settings that stay fixed, such as `{"epochs": 300}`. The command calls it `--set`.
        time: The column of the tool's cutting time so far. By default one that is so named.
        parameters: The columns of cutting parameters. By default they are recognised. The command calls it `--factor`.
        features: The columns of features of your own. By default they are recognised.
        ignore: The columns to leave out, such as any that is not known while a tool is in service.
        channels: The channels of the recordings to use. By default, all.
        rate: The samples a second. It overrules what the recordings state.
        trim: `"auto"`, or what to cut off each end of a recording, as in `"10%"` or `"0.5s:2s"`.
        window: Average each cut's features over windows of this many seconds.
        wavelet: The wavelet where it is not varied, as PyWavelets names it. By default `"db3"`.
        level: The depth of the wavelet packets. By default 4.
        band_energies: Whether to add the energy of every band above the lowest.
        file_column: The column of file names. By default it is recognised.
        folder: Where those files are. By default beside the table, or for a DataFrame in the current folder.
        sheet: The sheet, if the table is in a workbook.
        encoding: The encoding, if the table is a text file, such as `"cp1252"`.
        decimal: The table's decimal mark, `"."` or `","`, where it is ambiguous.
        seed: The seed of the random draws.
        jobs: The number of workers that read recordings. By default, one for each core.

    Returns:
        The errors of each setting, in `trials`.
    """
    workers = worker_count(seed, jobs)
    source = open_cuts(cuts, folder=folder, sheet=sheet, encoding=encoding, decimal=decimal)
    recipe = recipe_for(
        source.table,
        channels=channels,
        rate=rate,
        trim=trim,
        window=window,
        wavelet=wavelet,
        level=level,
        band_energies=band_energies,
    )
    roles = stated_roles(
        responses,
        group=group,
        time=time,
        parameters=parameters,
        features=features,
        ignore=ignore,
        file_column=file_column,
    )
    fixed = complete_settings(network or {})
    values = values_to_try(vary)
    changes = planned_changes(values, grid=grid, repeats=repeats)

    with single_threaded():
        training = read_cuts(source, roles, recipe, workers)
        if "wavelet" in values and training.recipe is None:
            raise SpecError("The wavelet can only be varied if the table lists its recordings.")

        @cache
        def cuts_for(other_wavelet: str) -> Cuts:
            if training.recipe is None or other_wavelet == training.recipe.wavelet:
                return training
            return read_cuts(source, roles, replace(training.recipe, wavelet=other_wavelet), workers)

        base = fixed | {"wavelet": training.recipe.wavelet if training.recipe else None}
        plan = plan_tool_folds(training, np.random.default_rng(seed), _MOST_FOLDS)
        tried = run_trials(cuts_for, plan, base, changes, repeats=repeats, seed=seed)
    return NetworkSearch(training, plan.method, list(values), grid, repeats, tried, source.inputs)
