"""Fitting a monitor."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from setpoint._support.arguments import worker_count
from setpoint._support.jobs.bars import progress
from setpoint._support.jobs.threads import single_threaded
from setpoint._support.names import listed, name_key, one_of
from setpoint.errors import SpecError
from setpoint.monitor.in_service import Monitor
from setpoint.monitor.learners import LEARNERS, PAPER_MODELS
from setpoint.monitor.model import limits_of
from setpoint.monitor.network import settings_of
from setpoint.monitor.opening import CutsReader, CutsSource
from setpoint.monitor.page import monitor_html, monitor_record, monitor_text
from setpoint.monitor.tables import held_out_cuts, monitor_leaderboard
from setpoint.monitor.validating import Validated, validate_monitor
from setpoint.reporting.records import json_bytes
from setpoint.reporting.saving import write_folder


@dataclass(frozen=True, repr=False, eq=False)
class MonitorResult:
    """Prints as the command's answer."""

    found: Validated
    seed: int
    inputs: tuple[Path, ...]

    @property
    def monitor(self) -> Monitor:
        return Monitor(self.found.monitor)

    @property
    def responses(self) -> pd.DataFrame:
        return pd.DataFrame.from_dict(self.to_dict()["responses"], orient="index")

    @property
    def leaderboard(self) -> pd.DataFrame:
        return monitor_leaderboard(self.found)

    @property
    def held_out(self) -> pd.DataFrame:
        """Each cut's estimates by a model that never saw its tool."""
        return held_out_cuts(self.found)

    def to_dict(self) -> dict[str, Any]:
        """The content of `result.json`."""
        return monitor_record(self.found, self.seed)

    def report(self) -> str:
        return monitor_html(self.found)

    def files(self) -> dict[str, bytes]:
        """The content of the three files, by name."""
        with progress("Writing the report"):
            return {
                "report.html": self.report().encode(),
                "model.setpoint": self.found.monitor.to_bytes(),
                "result.json": json_bytes(self.to_dict()),
            }

    def save(self, folder: str | PathLike[str]) -> list[Path]:
        """Write the three files: all of them or, on any failure, none."""
        check_not_a_run(Path(folder))
        return write_folder(self.files(), folder, self.inputs)

    def __repr__(self) -> str:
        return monitor_text(self.found)

    def _repr_html_(self) -> str:
        return monitor_html(self.found, plots=False)


def check_not_a_run(folder: Path) -> None:
    if (folder / "pareto.csv").exists():
        raise SpecError(
            f"{folder} holds the results of `setpoint run`, which would be overwritten. Write to another folder."
        )


def fit_monitor(
    cuts: CutsSource,
    responses: str | Sequence[str],
    group: str | None = None,
    *,
    model: str = "default",
    compare: str | Sequence[str] = (),
    network: Mapping[str, object] | None = None,
    limits: Mapping[str, float] | None = None,
    seed: int = 0,
    jobs: int | None = None,
    **options: Any,
) -> MonitorResult:
    """`group` names each cut's tool. `compare` adds models to the leaderboard; `paper` stands for the paper's six.

    `options` are `time`, `parameters`, `features` and `ignore`, and those of `extract_signals` but for chatter.
    """
    jobs, chosen, settings = worker_count(seed, jobs), one_of(model, LEARNERS, "model"), settings_of(network or {})
    others = [
        name
        for stated in listed(compare)
        for name in (PAPER_MODELS if name_key(stated) == "paper" else [one_of(stated, LEARNERS, "model")])
    ]
    reader = CutsReader(cuts, responses, group, jobs, options)
    stated = limits_of(limits or {}, reader.roles.responses)
    with single_threaded():
        return MonitorResult(
            validate_monitor(reader(None), chosen, others, settings, stated, seed, jobs), seed, reader.inputs
        )
