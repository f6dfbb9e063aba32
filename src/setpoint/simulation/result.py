"""Filling a run sheet from a simulator, or alternating a simulator with `suggest`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral, Real
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from setpoint._support.arguments import check_options, worker_count
from setpoint._support.jobs.cluster import on_cluster
from setpoint._support.names import listed, quote
from setpoint.data.tables.frames import table_from_frame
from setpoint.data.tables.reading import read_table
from setpoint.errors import SpecError
from setpoint.simulation.adaptive import Check, adapt
from setpoint.simulation.campaign import Campaign, Tally
from setpoint.simulation.command import Command
from setpoint.simulation.simulators import Simulator, simulator_of
from setpoint.simulation.wording import campaign_text
from setpoint.study import Study

Words = str | Sequence[str]


@dataclass(frozen=True, repr=False, eq=False)
class Simulation:
    """Prints as the command's answer, and displays as its sheet in a notebook."""

    sheet: pd.DataFrame
    tally: "Tally"
    check: Check | None
    out: Path

    @property
    def failures(self) -> dict[Path, str]:
        """Each failed run's log, and the reason."""
        return dict(self.tally.failed)

    def __repr__(self) -> str:
        checked = f"\n\n{self.check}" if self.check else ""
        return campaign_text(self.tally) + checked

    def _repr_html_(self) -> str:
        return self.sheet.to_html(index=False, na_rep="", max_rows=40)


def simulate(
    source: Study | pd.DataFrame | str | PathLike[str],
    simulator: str | Callable[..., Any] | None = None,
    *,
    command: str | Sequence[Words] = (),
    templates: str | PathLike[str] | Sequence[str | PathLike[str]] = (),
    read: Mapping[str, str] | None = None,
    inputs: Mapping[str, float | str] | None = None,
    ignore: Words = (),
    out: str | PathLike[str] | None = None,
    timeout: float | None = None,
    retry: bool = False,
    budget: int | None = None,
    batch: int = 2,
    seed: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
    **reading: str | None,
) -> Simulation:
    """`source` is a run sheet, or a study; `budget` needs a study. `command` is one command, or a list of steps.

    It writes the filled sheet to `out`, and each run to a folder beside it, from which a repeated call goes on.
    """
    check_options("simulate", [], reading, "sheet", "encoding", "decimal")
    _check_numbers(timeout, budget, batch)
    if not isinstance(source, Study | pd.DataFrame | str | PathLike):
        raise SpecError(f"Give a run sheet's path, a DataFrame or a Study, not a {type(source).__name__}.")
    jobs, path = worker_count(seed, jobs), None if isinstance(source, Study | pd.DataFrame) else Path(source)
    study = (
        source
        if isinstance(source, Study)
        else Study.from_file(path)
        if path and path.suffix.lower() == ".toml"
        else None
    )
    if budget and study is None:
        raise SpecError("A budget needs a study file, with the factors' ranges and the goals, in place of the sheet.")
    if study and not budget and not study.has_table:
        raise SpecError("The study has no runs to fill. Let them be chosen with --budget N, or plan them with design.")
    suffix = ".xlsx" if path and path.suffix.lower() in (".xlsx", ".xls", ".ods") else ".csv"
    target = Path(out or (path.with_name(f"{path.stem}-simulated{suffix}") if path else "simulated.csv"))
    files = [Path(templates)] if isinstance(templates, str | PathLike) else list(map(Path, templates))
    with on_cluster(scheduler):
        solver = _solver(simulator, [command] if isinstance(command, str) else command, files, read or {}, target)
        responses = [name for name, r in study.spec.responses.items() if not r.formula] if study else []
        work = Campaign(solver, inputs or {}, listed(ignore), target, timeout, retry, jobs, responses)
        with work.opened([*(study.inputs if study else filter(None, [path])), *files]):
            if study and budget:
                sheet, check = adapt(study, work, budget, batch, seed)
                return Simulation(sheet, work.tally, check, target)
            table = study.table if study else read_table(path, **reading) if path else table_from_frame(source)  # type: ignore[arg-type]
            return Simulation(work.fill(table), work.tally, None, target)


def _solver(
    simulator: str | Callable[..., Any] | None,
    steps: Sequence[Words],
    templates: list[Path],
    read: Mapping[str, str],
    out: Path,
) -> "Simulator":
    if (simulator is None) == (not steps):
        raise SpecError("Name either a simulator, as in --simulator spray-cooling, or a solver with --command.")
    if simulator is not None and (templates or read):
        raise SpecError("--template and --read belong to a solver that is named with --command.")
    for folder in (path for path in templates if path.resolve() in out.resolve().parents):
        raise SpecError(f"{out} would lie inside the template {folder}, and be copied into each run. Write elsewhere.")
    return Command.of(steps, templates, read) if simulator is None else simulator_of(simulator)


def _check_numbers(timeout: float | None, budget: int | None, batch: int) -> None:
    if timeout is not None and not (isinstance(timeout, Real) and 0 < timeout < 1e9):
        raise SpecError(f"The time limit is {quote(timeout)}, but must be a number of seconds above 0.")
    for name, value in (("budget", 1 if budget is None else budget), ("batch", batch)):
        if not isinstance(value, Integral) or value < 1:
            raise SpecError(f"The {name} is {quote(value)}, but must be a whole number, 1 or more.")
