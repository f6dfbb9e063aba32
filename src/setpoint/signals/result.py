"""Features of a folder of recordings."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from setpoint._support.arguments import as_dictionaries, check_options, worker_count
from setpoint._support.jobs.cluster import on_cluster
from setpoint._support.jobs.threads import single_threaded
from setpoint._support.store.writing import check_targets, write_files
from setpoint.data.sheets.formats import sheet_bytes
from setpoint.data.signal_columns import RECIPE, signal_columns
from setpoint.data.tables.frames import table_from_frame
from setpoint.data.tables.reading import read_table, sheet_names
from setpoint.data.tables.table import Table
from setpoint.errors import OutputError, SetpointError
from setpoint.monitor.opening import READING, CutsSource, open_cuts, recipe_of
from setpoint.reporting.saving import write_page
from setpoint.signals.page import signals_html, signals_text
from setpoint.signals.recipe import Recipe
from setpoint.signals.recordings.files import file_column
from setpoint.signals.tabulating import Options, Tabulated, tabulate
from setpoint.spec.building import build_record


@dataclass(frozen=True, repr=False, eq=False)
class Signals:
    """Prints what was read, with each fault. It displays as its table in a notebook."""

    found: Tabulated
    inputs: tuple[Path, ...]

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row for each cut, or window: the columns of the table of cuts, and then the features."""
        return self.found.frame()

    def save(self, path: str | PathLike[str]) -> None:
        """Write the table as CSV or xlsx."""
        check_feature_file(path := Path(path), self.inputs, self.table)
        write_files({path: sheet_bytes(self.table, path)})

    def report(self, *cuts: str) -> str:
        """Spectra and wavelet bands of the recordings with these names; by default of the first, last and worst."""
        with single_threaded():
            return signals_html(self.found, cuts)

    def save_report(self, target: str | PathLike[str], *cuts: str) -> Path:
        return write_page(lambda: self.report(*cuts), Path(target), "signals.html", self.inputs)

    def __repr__(self) -> str:
        return signals_text(self.found)

    def _repr_html_(self) -> str:
        return self.table.to_html(max_rows=20, max_cols=20)


def check_feature_file(path: Path, inputs: tuple[Path, ...], new: pd.DataFrame) -> None:
    """Only an earlier table of features is replaced, and only if all that was typed into it is in the new one too."""
    check_targets([path], inputs=inputs)
    if not path.exists():
        return
    with suppress(SetpointError):
        earlier = read_table(path)
        if (
            RECIPE in earlier.columns
            and len(sheet_names(path)) < 2
            and _typed(earlier) <= _typed(table_from_frame(new))
        ):
            return
    raise OutputError(
        f"{path} is not a table of features, or holds values that the new one would not, and is left as it is. "
        "Delete it, or write to another file."
    )


def _typed(table: Table) -> set[tuple[str | None, str, str]]:
    """Each filled cell of the user's own columns, with its recording."""
    names = table.spellings(column) if (column := file_column(table, None)) else [None] * len(table)
    own = set(table.columns) - {*signal_columns(table), column}
    return {(name, c, label) for c in own for name, label in zip(names, table.labels(c), strict=True) if label}


def extract_signals(
    cuts: CutsSource, *, jobs: int | None = None, scheduler: str | None = None, **options: Any
) -> Signals:
    """`cuts` is a table with a column of file names, or a folder of recordings.

    `options` are `channels`, `rate`, `trim`, `window`, `wavelet`, `level` and `band_energies`; `natural_frequency`,
    `hammer` and `spindle`; and `file_column`, `folder`, `sheet`, `encoding` and `decimal`.
    """
    check_options("signals", [Recipe, Options], options, *READING)
    table, folder, inputs = open_cuts(cuts, options)
    recipe = recipe_of(options, table)
    natural = options.pop("natural_frequency", None) or ()
    options["natural_frequency"] = [natural] if isinstance(natural, int | float) else natural
    stated = build_record(Options, as_dictionaries(options), "The options")
    with on_cluster(scheduler):
        found = tabulate(table, folder, recipe, stated, worker_count(0, jobs))
    return Signals(found, (*inputs, *filter(None, [stated.hammer, *found.paths])))
