"""Opening a table of cuts or a folder of recordings, and settling the recipe for its features."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from setpoint._support.arguments import as_dictionaries
from setpoint.data.signal_columns import stored_recipe
from setpoint.data.tables.frames import table_from_frame
from setpoint.data.tables.reading import read_table
from setpoint.data.tables.table import Table
from setpoint.signals.recipe import Recipe
from setpoint.signals.recordings.files import folder_table
from setpoint.spec.building import build_record

CutsSource = pd.DataFrame | str | PathLike[str]
"""A table of cuts, its file, or a folder of recordings."""


@dataclass(frozen=True)
class CutTable:
    """A table of cuts, and where its recordings are.

    Attributes:
        table: A row for each cut, or for each window of one.
        folder: The folder that the table's file names start from.
        inputs: The table's own file, if it has one, which no result may replace.
    """

    table: Table
    folder: Path
    inputs: tuple[Path, ...] = ()


def open_cuts(
    cuts: CutsSource,
    *,
    folder: str | PathLike[str] | None,
    sheet: str | None,
    encoding: str | None,
    decimal: str | None,
) -> CutTable:
    """Read a table of cuts, or list a folder's recordings as one."""
    if isinstance(cuts, pd.DataFrame):
        return CutTable(table_from_frame(cuts), Path(folder or "."))
    path = Path(cuts)
    if path.is_dir():
        return CutTable(folder_table(path), path)
    table = read_table(path, sheet=sheet, encoding=encoding, decimal=decimal)
    return CutTable(table, Path(folder or path.parent), (path.resolve(),))


def recipe_for(
    table: Table,
    *,
    channels: Sequence[str] | None,
    rate: float | None,
    trim: str | None,
    window: float | None,
    wavelet: str | None,
    level: int | None,
    band_energies: bool | None,
) -> Recipe:
    """Build a recipe from the user's options.

    An option that is None keeps the value with which the table's features were made, or else takes its default.
    """
    options = {
        "channels": channels,
        "rate": rate,
        "trim": trim,
        "window": window,
        "wavelet": wavelet,
        "level": level,
        "band_energies": band_energies,
    }
    stated = {name: value for name, value in options.items() if value is not None}
    if rate is not None:
        stated["rate_is_given"] = True
    earlier = stored_recipe(Recipe, table)
    inherited = _inherited_options(earlier, channels, rate) if earlier else {}
    return build_record(Recipe, as_dictionaries(inherited | stated), "The options")


def _inherited_options(earlier: Recipe, channels: Sequence[str] | None, rate: float | None) -> dict[str, Any]:
    """Return what still holds of an earlier recipe, once the user has stated these channels and this rate."""
    outdated = set()
    if channels is not None:
        outdated |= {"units", "rates"}
        if len(set(earlier.rates)) > 1:  # the rate may have been another channel's
            outdated |= {"rate", "rate_is_given"}
    if rate is not None and rate != earlier.rate:
        outdated |= {"units", "rates"}
    return {name: value for name, value in asdict(earlier).items() if value and name not in outdated}
