"""Searching the settings of a monitor's network."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from setpoint._support.arguments import worker_count
from setpoint._support.jobs.threads import single_threaded
from setpoint._support.names import listed
from setpoint.data.tables.writing import csv_text
from setpoint.monitor.network import settings_of
from setpoint.monitor.opening import CutsReader, CutsSource
from setpoint.monitor.search_page import search_html, search_text
from setpoint.monitor.searching import Searched, search_network
from setpoint.reporting.saving import write_folder


@dataclass(frozen=True, repr=False, eq=False)
class NetworkSearch:
    """Prints the error of each setting."""

    found: Searched
    inputs: tuple[Path, ...]

    @property
    def trials(self) -> pd.DataFrame:
        return self.found.trials.copy()

    def files(self) -> dict[str, bytes]:
        """The content of both files, by name."""
        return {"search.html": search_html(self.found).encode(), "search.csv": csv_text(self.found.trials).encode()}

    def save(self, folder: str | PathLike[str]) -> list[Path]:
        return write_folder(self.files(), folder, self.inputs)

    def __repr__(self) -> str:
        return search_text(self.found)


def search_monitor(
    cuts: CutsSource,
    responses: str | Sequence[str],
    group: str | None = None,
    *,
    vary: Mapping[str, Sequence[object]] | Sequence[str] = (),
    grid: bool = False,
    repeats: int = 2,
    network: Mapping[str, object] | None = None,
    seed: int = 0,
    jobs: int | None = None,
    **options: Any,
) -> NetworkSearch:
    """`vary` names settings, alone or with their values; by default the two activations. `network` fixes others."""
    reader = CutsReader(cuts, responses, group, worker_count(seed, jobs), options)
    varied = vary if isinstance(vary, Mapping) else dict.fromkeys(listed(vary), ())
    varied = varied or dict.fromkeys(["denoising_activation", "contractive_activation"], ())
    with single_threaded():
        return NetworkSearch(
            search_network(reader, varied, settings_of(network or {}), grid=grid, repeats=repeats, seed=seed),
            reader.inputs,
        )
