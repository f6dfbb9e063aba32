"""From a table of cuts and their recordings to a table of features."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from setpoint._numerics.arrays import Indices, Matrix, Vector
from setpoint._support.arguments import as_dictionaries, suggests_keywords, worker_count
from setpoint._support.jobs.cluster import on_cluster
from setpoint._support.names import quote
from setpoint._support.store.writing import write_files
from setpoint.data.sheets.formats import sheet_bytes
from setpoint.data.signal_columns import FAULT, RECIPE, WINDOW, signal_columns
from setpoint.data.tables.table import Table
from setpoint.errors import TableError
from setpoint.messages import Message, Note, Option
from setpoint.reporting.document import Document
from setpoint.reporting.html import as_page
from setpoint.reporting.records import json_ready
from setpoint.reporting.result import BaseResult
from setpoint.reporting.saving import write_page
from setpoint.signals.batch import CutSignals, fault_cell, read_all, with_commonest_rate, with_usual_channels
from setpoint.signals.chatter_check import hammer_test_frequencies, spindle_rpm
from setpoint.signals.cut_table import CutsSource, CutTable, open_cuts, recipe_for
from setpoint.signals.document import signals_document
from setpoint.signals.extraction import cut_means
from setpoint.signals.feature_table import chatter_columns, check_feature_file, window_starts
from setpoint.signals.notes import fault_notes, rate_notes, unused_channel_notes
from setpoint.signals.recipe import Recipe
from setpoint.signals.recordings.files import find_file_column, path_of
from setpoint.spec.building import build_record


@dataclass(frozen=True)
class BatchOptions:
    """The options beside the recipe, as `extract_signals` describes them.

    A natural frequency, stated or from a hammer test, turns on the chatter check.
    """

    file_column: str | None = None
    natural_frequency: tuple[float, ...] = ()
    hammer: Path | None = None
    spindle: float | str | None = None


@dataclass(frozen=True, repr=False, eq=False)
class Signals(BaseResult):
    """The features of a batch of recordings. It prints what was read, with each fault.

    Attributes:
        source: The table of cuts.
        paths: Each cut's recording, or None if it names none.
        recipe: How the features were made, with the channels and rates that the recordings had.
        natural_frequencies: The frequencies near which chatter was sought, in Hz.
        spindles: Each cut's spindle speed in Hz, or NaN if it is unknown.
        cuts: The features, faults and chatter checks of each cut's recording.
        notes: What to know about the table and the recordings.
        inputs: The files that were read, which `save` will not replace.
    """

    source: Table
    paths: list[Path | None]
    recipe: Recipe
    natural_frequencies: tuple[float, ...]
    spindles: Vector
    cuts: list[CutSignals]
    notes: tuple[Note, ...]
    inputs: tuple[Path, ...]

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row for each cut or window: your own columns, the features, any chatter, the faults and the recipe."""
        own = self.source.to_frame().drop(columns=signal_columns(self.source))
        cut_of_row = self._cut_of_row()
        about: dict[str, object] = {}
        if self.recipe.window:
            about[WINDOW] = window_starts(self.cuts)
        if self.natural_frequencies:
            about |= chatter_columns(self.cuts, list(own.columns))
        about[FAULT] = [fault_cell(self.cuts[cut].faults) for cut in cut_of_row]
        about[RECIPE] = self.recipe.text()
        added = pd.concat([self.features, pd.DataFrame(about)], axis=1)
        # Other commands know these columns by their names, so they cannot be renamed to avoid the user's.
        for name in own.columns:
            if name in added:
                raise TableError(f"{self.source.name} has a column {quote(name)}, as the features do. Rename it.")
        return pd.concat([own.iloc[cut_of_row].reset_index(drop=True), added], axis=1)

    @property
    def features(self) -> pd.DataFrame:
        """The columns of `table` that are features."""
        missing = np.full((1, len(self.recipe.names)), np.nan)
        rows = [cut.extracted.features if cut.extracted else missing for cut in self.cuts]
        return pd.DataFrame(np.vstack(rows), columns=self.recipe.names)

    @property
    def features_by_cut(self) -> Matrix:
        """The features with a row for each cut, in which its windows are averaged."""
        _, first_rows = np.unique(self._cut_of_row(), return_index=True)
        return cut_means(self.features.to_numpy(), first_rows)

    @property
    def warnings(self) -> list[Note]:
        """Everything to know about the table and the recordings, such as each fault."""
        return list(self.notes)

    def document(self, cuts: Sequence[str] = ()) -> Document:
        """Return what was read, and for a page the spectra and wavelet bands of some recordings.

        Args:
            cuts: The names of the recordings to plot. By default the first, the last and the worst.
        """
        return signals_document(self, cuts)

    def to_dict(self) -> dict[str, Any]:
        """Return the recipe, the natural frequencies, the rows of `table` and the warnings, as JSON can hold them."""
        record = {
            "recipe": asdict(self.recipe),
            "natural_frequencies": [float(frequency) for frequency in self.natural_frequencies],
            "table": self.table.to_dict("records"),
            "warnings": self.warnings,
        }
        return json_ready(record)

    def save(self, path: str | PathLike[str]) -> Path:
        """Write the table of features. An earlier one is replaced only if nothing that you typed into it is lost.

        Args:
            path: A file that ends in `.csv` or `.xlsx`.

        Returns:
            Its path.
        """
        path = Path(path)
        check_feature_file(path, self.inputs, self.table)
        write_files({path: sheet_bytes(self.table, path)})
        return path

    def save_report(self, target: str | PathLike[str], *cuts: str) -> Path:
        """Write a page with the spectra and wavelet bands of some recordings.

        Args:
            target: An `.html` file, or a folder for `signals.html`.
            *cuts: The names of the recordings to plot. By default the first, the last and the worst.

        Returns:
            The page's path.
        """
        return write_page(lambda: as_page(self.document(cuts)), Path(target), "signals.html", self.inputs)

    def _cut_of_row(self) -> Indices:
        return np.repeat(np.arange(len(self.cuts)), [cut.row_count for cut in self.cuts])

    def _repr_html_(self) -> str:
        return super()._repr_html_() + self.table.to_html(max_rows=20, max_cols=20)


@suggests_keywords
def extract_signals(
    cuts: CutsSource,
    *,
    channels: Sequence[str] | None = None,
    rate: float | None = None,
    trim: str | None = None,
    window: float | None = None,
    wavelet: str | None = None,
    level: int | None = None,
    band_energies: bool | None = None,
    natural_frequency: float | Sequence[float] | None = None,
    hammer: str | PathLike[str] | None = None,
    spindle: float | str | None = None,
    file_column: str | None = None,
    folder: str | PathLike[str] | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Signals:
    """Turn recordings into a table of features, with a row for each cut.

    A recording that cannot be used is named, and the rest go on. If the table has features already, the options from
    `channels` to `band_energies` that you leave out stay as they were.

    Args:
        cuts: A table of cuts with a column of file names, as a DataFrame or a file; or a folder of recordings.
        channels: The channels to use. By default, all.
        rate: The samples a second. It overrules what the recordings state.
        trim: `"auto"` to keep the part in which the tool is fully in the cut, or what to cut off each end, as in
            `"10%"` or `"0.5s:2s"`.
        window: Make a row of each window of this many seconds.
        wavelet: The wavelet, as PyWavelets names it. By default `"db3"`.
        level: The depth of the wavelet packets. By default 4.
        band_energies: Whether to add the energy of every band above the lowest.
        natural_frequency: Check for chatter near this frequency in Hz, or near each of several.
        hammer: Check for chatter near the resonances in this recording of a hammer test.
        spindle: The spindle speed in rpm, or its column. By default, the column that is named like it.
        file_column: The column of file names. By default it is recognised.
        folder: Where those files are. By default beside the table, or for a DataFrame in the current folder.
        sheet: The sheet, if the table is in a workbook.
        encoding: The encoding, if the table is a text file, such as `"cp1252"`.
        decimal: The table's decimal mark, `"."` or `","`, where it is ambiguous.
        jobs: The number of workers. By default, one for each core.
        scheduler: The address of a Dask scheduler to do the work.

    Returns:
        The features in `table`, and each fault in `warnings`.
    """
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
    frequencies = as_dictionaries(natural_frequency) or []
    if isinstance(frequencies, int | float):
        frequencies = [frequencies]
    stated = {"file_column": file_column, "natural_frequency": frequencies, "hammer": hammer, "spindle": spindle}
    options = build_record(BatchOptions, as_dictionaries(stated), "The options")
    with on_cluster(scheduler):
        return read_signals(source, recipe, options, worker_count(seed=0, jobs=jobs))


def read_signals(
    source: CutTable, recipe: Recipe, options: BatchOptions, jobs: int, *, must_compare: bool = False
) -> Signals:
    """Extract the features of the recordings that a table lists.

    With `must_compare`, as for a monitor, a recording that is sampled at another rate than the rest is not used.
    """
    table = source.table
    paths = _recording_paths(source, options.file_column)
    has_chosen_channels = bool(recipe.channels)
    is_from_earlier_recordings = bool(recipe.units)  # only reading recordings fills in the units
    same_rate = must_compare and is_from_earlier_recordings
    if not is_from_earlier_recordings:
        recipe = with_usual_channels(recipe, paths, must_compare=must_compare)

    natural_hz = options.natural_frequency
    if options.hammer:
        natural_hz = (*natural_hz, *hammer_test_frequencies(options.hammer, recipe))
    rpm = spindle_rpm(table, options.spindle, needed=bool(natural_hz))
    spindles_hz = rpm / 60
    cuts = read_all(paths, spindles_hz, recipe, natural_hz, jobs, same_rate=same_rate)

    names = [path.name if path else table.where(row) for row, path in enumerate(paths)]
    extracted = [cut.extracted for cut in cuts if cut.extracted]
    has_features = any(np.isfinite(recording.features).any() for recording in extracted)
    # A monitor in service goes on without features, so that it can advise checking the sensors.
    can_go_on = has_features or (same_rate and bool(extracted))
    if not can_go_on:
        separator = ":" if cuts[0].extracted else ","
        faults = Message.joined("; ", cuts[0].faults)
        raise TableError(f"{table.name}: no recording can be used. The first, {names[0]}{separator} ", faults, ".")

    notes = [*table.warnings, *table.notes]
    notes += rate_notes(extracted)
    if not has_chosen_channels:
        notes += unused_channel_notes(names, cuts)
    notes += fault_notes(names, cuts)
    if not recipe.rate and not same_rate:
        recipe = with_commonest_rate(recipe, extracted)
    inputs = (*source.inputs, *filter(None, [options.hammer, *paths]))
    return Signals(table, paths, recipe, natural_hz, spindles_hz, cuts, tuple(notes), inputs)


def _recording_paths(source: CutTable, stated_column: str | None) -> list[Path | None]:
    table = source.table
    column = find_file_column(table, stated_column)
    if column is None:
        raise TableError(
            f'{table.name} lists no recordings. Add a column "file", or name yours with ', Option("file_column"), "."
        )
    if WINDOW in signal_columns(table):
        raise TableError(
            f"{table.name} has a row for each window. To read the recordings again, use the table of cuts."
        )
    return [path_of(source.folder, name) if name else None for name in table.spellings(column)]
