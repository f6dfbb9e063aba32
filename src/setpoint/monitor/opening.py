"""Opening a table or folder of cuts, for signal features and for monitors."""

from collections.abc import Sequence
from dataclasses import asdict, fields, replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from setpoint._support.arguments import as_dictionaries, check_options
from setpoint.data.signal_columns import stated_recipe
from setpoint.data.tables.frames import table_from_frame
from setpoint.data.tables.reading import read_table
from setpoint.data.tables.table import Table
from setpoint.errors import SpecError
from setpoint.monitor.cuts import Cuts, read_cuts
from setpoint.monitor.roles import Roles
from setpoint.signals.recipe import Recipe
from setpoint.signals.recordings.files import folder_table
from setpoint.spec.building import build_record

CutsSource = pd.DataFrame | str | PathLike[str]

READING = ("folder", "sheet", "encoding", "decimal")  # the options that `open_cuts` takes


def open_cuts(cuts: CutsSource, options: dict[str, Any]) -> tuple[Table, Path, tuple[Path, ...]]:
    """The table, the folder that its file names start from, and the input. It takes its own keys from `options`."""
    reading = {key: options.pop(key, None) for key in READING}
    folder = reading.pop("folder")
    if isinstance(cuts, pd.DataFrame):
        return table_from_frame(cuts), Path(folder or "."), ()
    path = Path(cuts)
    if path.is_dir():
        return folder_table(path), path, ()
    return read_table(path, **reading), Path(folder or path.parent), (path.resolve(),)


def recipe_of(options: dict[str, Any], table: Table) -> Recipe:
    """It takes its own keys from `options`. What they leave open stays as in a table that already has features."""
    stated = {field.name: value for field in fields(Recipe) if (value := options.pop(field.name, None)) is not None}
    made = stated_recipe(table)
    earlier = asdict(made) if made else {}
    if made and "channels" in stated:
        earlier |= {"units": (), "rates": ()}
        if len(set(made.rates)) > 1:  # the rate may have been another channel's
            earlier |= {"rate": None, "rate_is_given": False}
    if "rate" in stated:
        stated["rate_is_given"] = True
        if made and stated["rate"] != made.rate:
            earlier |= {"units": (), "rates": ()}
    return build_record(Recipe, as_dictionaries({k: v for k, v in earlier.items() if v} | stated), "The options")


class CutsReader:
    """The cuts, for the user's recipe or with another wavelet."""

    def __init__(
        self, cuts: CutsSource, responses: str | Sequence[str], group: str | None, jobs: int, options: dict[str, Any]
    ) -> None:
        check_options("A monitor", [Recipe, Roles], options, *READING)
        self.table, self.folder, self.inputs = open_cuts(cuts, options)
        self.recipe, self.jobs = recipe_of(options, self.table), jobs
        stated = {
            key: [v] if isinstance(v, str) and key not in ("time", "file_column", "group") else v
            for key, v in (options | {"responses": responses, "group": group}).items()
            if v is not None
        }
        self.roles = build_record(Roles, as_dictionaries(stated), "The options")

    @cached_property
    def _as_stated(self) -> Cuts:
        return read_cuts(self.table, self.folder, self.roles, self.recipe, self.jobs)

    def __call__(self, wavelet: str | None) -> Cuts:
        cuts = self._as_stated
        if wavelet is None:
            return cuts
        if cuts.recipe is None:
            raise SpecError("The wavelet can only be varied if the table lists its recordings.")
        return read_cuts(self.table, self.folder, self.roles, replace(cuts.recipe, wavelet=wavelet), self.jobs)
