"""Filling a run sheet from a simulator, or alternating a simulator with `suggest`."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral, Real
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from setpoint._support.arguments import suggests_keywords, worker_count
from setpoint._support.jobs.cluster import on_cluster
from setpoint._support.names import names_in, plain, quote
from setpoint._support.store.writing import write_files
from setpoint.data.sheets.formats import sheet_bytes
from setpoint.data.tables.frames import table_from_frame
from setpoint.data.tables.reading import read_table
from setpoint.errors import SpecError
from setpoint.messages import Note, Option, Phrase
from setpoint.reporting.document import Block, Bullets, Cautions, Document, Headline, PageOnly, Section, TableBlock
from setpoint.reporting.records import json_ready
from setpoint.reporting.result import BaseResult
from setpoint.simulation.adaptive import run_adaptively
from setpoint.simulation.campaign import Campaign, Tally
from setpoint.simulation.check import Check
from setpoint.simulation.command import Command
from setpoint.simulation.simulators import Simulator, simulator_of
from setpoint.simulation.wording import campaign_notes, headline
from setpoint.study import Study

_WORKBOOK_SUFFIXES = (".xlsx", ".xls", ".ods")
"""A sheet of one of these kinds is filled into a workbook by default, and any other into a CSV file."""

_LONGEST_TIMEOUT = 1e9
"""The longest time limit, in seconds."""

_ROWS_IN_NOTEBOOK = 40
"""The most rows of the sheet that a notebook shows."""


@dataclass(frozen=True, repr=False, eq=False)
class Simulation(BaseResult):
    """A run sheet that a simulator has filled. A notebook shows the sheet below the answer.

    Attributes:
        sheet: The filled sheet.
        out: The file to which it was written.
        tally: How many runs were `made` by this call, and how many were `kept` from before a restart.
        failures: The log of each run that failed, and the reason.
        notes: What there is to know about the runs and the sheet's columns.
        check: With a budget, the recommended setting and what the simulator gave there.
    """

    sheet: pd.DataFrame
    out: Path
    tally: Tally
    failures: dict[Path, str]
    notes: tuple[Note, ...]
    check: Check | None

    @property
    def all_failed(self) -> bool:
        """Whether there were runs, and none of them gave a result."""
        return bool(self.failures) and len(self.failures) == self.tally.total

    @property
    def warnings(self) -> list[Note]:
        """The notes on the runs and, with a budget, the warnings about the recommendation."""
        if self.check is None:
            return list(self.notes)
        return [*self.notes, *self.check.result.warnings]

    def document(self) -> Document:
        """Return the count of the runs, the notes and the check. A page adds the sheet."""
        answer: list[Block] = [
            Cautions([note for note in self.notes if note.severity != "info"]),
            Headline(headline(self.tally, len(self.failures))),
            Bullets([note for note in self.notes if note.severity == "info"]),
        ]
        sections: list[Block] = [Section("answer", "", answer)]
        if self.check:
            sections.append(Section("check", "The recommended setting", self.check.blocks()))
        sections.append(PageOnly(self._sheet_section))
        return Document(self.out.name, sections, source=f"{self.out.name}, simulated")

    def to_dict(self) -> dict[str, Any]:
        """Return the counts, the failures, the sheet's rows and the check, as plain values that JSON can hold."""
        cells = self.sheet.astype(object).where(self.sheet.notna(), None)
        rows = [{name: _json_cell(cell) for name, cell in row.items()} for row in cells.to_dict("records")]
        record = {
            "out": str(self.out),
            "made": self.tally.made,
            "kept": self.tally.kept,
            "failures": {str(log): reason for log, reason in self.failures.items()},
            "sheet": rows,
            "check": self.check.to_dict() if self.check else None,
            "warnings": self.warnings,
        }
        return json_ready(record)

    def save(self, path: str | PathLike[str]) -> Path:
        """Write a copy of the filled sheet, which is in `out` already, and return its path.

        Args:
            path: An `.xlsx` or `.csv` file. One that is there and holds anything else is not replaced.
        """
        path = Path(path)
        content = sheet_bytes(self.sheet, path)
        if not (path.is_file() and path.read_bytes() == content):
            write_files({path: content}, replace=False)
        return path

    def _sheet_section(self) -> Iterator[Block]:
        grid = [[str(name) for name in self.sheet.columns]]
        for row in self.sheet.itertuples(index=False):
            grid.append(["" if pd.isna(cell) else plain(cell) for cell in row])
        yield Section("data", "The sheet", [TableBlock(grid, "compact")])

    def _repr_html_(self) -> str:
        return super()._repr_html_() + self.sheet.to_html(index=False, na_rep="", max_rows=_ROWS_IN_NOTEBOOK)


@suggests_keywords
def simulate(
    source: Study | pd.DataFrame | str | PathLike[str],
    simulator: str | Callable[..., Any] | None = None,
    *,
    command: str | Sequence[str | Sequence[str]] = (),
    templates: str | PathLike[str] | Sequence[str | PathLike[str]] = (),
    read: Mapping[str, str] | None = None,
    inputs: Mapping[str, float | str] | None = None,
    ignore: str | Sequence[str] = (),
    out: str | PathLike[str] | None = None,
    timeout: float | None = None,
    retry: bool = False,
    budget: int | None = None,
    batch: int = 2,
    seed: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
) -> Simulation:
    """Fill the empty responses of a run sheet from a simulator, or let `suggest` choose the runs to simulate.

    It writes the filled sheet to `out`, and each run to a folder beside it. A repeated call goes on from there, and
    makes no finished run again. Name either a `simulator` or a `command`.

    Args:
        source: A run sheet, as a DataFrame or a path; or a study, as a `Study` or the path of a `.toml` file.
        simulator: A function whose parameters are named as the columns are, and that returns a number or a dictionary
            of results. It can also be named as `"model.py:simulate"`, and `"spray-cooling"` is built in.
        command: A solver's command line, or a list of steps, each a line or a list of words. No shell runs it.
        templates: Input files or folders, which are copied for each run. In them and in the command, `{{name}}`
            becomes that column's value.
        read: Where to find each of the solver's results, as `"FILE:PATTERN"`. By default they are those in
            `results.json`, or else the lines `name = number` of `results.txt` or of what was printed.
        inputs: Inputs that are the same in every run.
        ignore: Columns that are neither inputs nor responses.
        out: The `.csv` or `.xlsx` file to write. By default, `plan-simulated.csv` for `plan.csv`, and `simulated.csv`
            for a source that is no path.
        timeout: The time limit of each run, in seconds.
        retry: Whether to make failed runs again.
        budget: Let `suggest` choose this many runs, of which the last checks the recommendation. It needs a study.
        batch: With a budget, how many runs are chosen at a time.
        seed: The seed of those choices.
        jobs: How many runs to make at a time. By default, one for each core.
        scheduler: The address of a Dask scheduler to make the runs on.
        sheet: The worksheet to read, if the source is a run sheet's path.
        encoding: The encoding of that file, if it is not recognised.
        decimal: The decimal mark of that file, if it is not clear.

    Returns:
        The filled sheet, and the reason for each run that failed.
    """
    _check_numbers(timeout, budget, batch)
    if not isinstance(source, Study | pd.DataFrame | str | PathLike):
        raise SpecError(f"Give a run sheet's path, a DataFrame or a Study, not a {type(source).__name__}.")
    workers = worker_count(seed, jobs)
    path = None if isinstance(source, Study | pd.DataFrame) else Path(source)
    if path and path.suffix.lower() == ".toml":
        source = Study.from_file(path)
    study = source if isinstance(source, Study) else None
    _check_source_suits(study, budget)
    target = Path(out) if out else _default_target(path)
    steps = [command] if isinstance(command, str) else command
    template_paths = [Path(templates)] if isinstance(templates, str | PathLike) else list(map(Path, templates))
    protected = list(template_paths)
    if study:
        protected += study.inputs
    elif path:
        protected.append(path)

    with on_cluster(scheduler):
        campaign = Campaign(
            simulator=_choose_simulator(simulator, steps, template_paths, read or {}, target),
            fixed_inputs=inputs or {},
            ignore=names_in(ignore),
            out=target,
            timeout=timeout,
            retry=retry,
            jobs=workers,
            responses=_measured_responses(study) if study else [],
        )
        check = None
        with campaign.opened(protected):
            if study and budget:
                filled, check = run_adaptively(study, campaign, budget, batch, seed)
            elif isinstance(source, Study):
                filled = campaign.fill(source.table)
            elif isinstance(source, pd.DataFrame):
                filled = campaign.fill(table_from_frame(source))
            else:
                filled = campaign.fill(read_table(Path(source), sheet=sheet, encoding=encoding, decimal=decimal))
    return Simulation(filled, target, campaign.tally, campaign.failures, tuple(campaign_notes(campaign)), check)


def _check_numbers(timeout: float | None, budget: int | None, batch: int) -> None:
    if timeout is not None and not (isinstance(timeout, Real) and 0 < timeout < _LONGEST_TIMEOUT):
        raise SpecError(f"The time limit is {quote(timeout)}, but must be a number of seconds above 0.")
    if budget is not None:
        _check_count("budget", budget)
    _check_count("batch", batch)


def _check_count(name: str, value: int) -> None:
    if not isinstance(value, Integral) or value < 1:
        raise SpecError(f"The {name} is {quote(value)}, but must be a whole number, 1 or more.")


def _check_source_suits(study: Study | None, budget: int | None) -> None:
    if budget and study is None:
        raise SpecError(
            "A budget needs a ",
            Phrase(python="Study or a study file", command="study file"),
            ", with the factors' ranges and the goals, in place of the sheet.",
        )
    if study and not budget and not study.has_table:
        raise SpecError(
            "The study has no runs to fill. Let them be chosen with ",
            Option("budget"),
            Phrase(python="=N", command=" N"),
            ", or plan them with design.",
        )


def _default_target(source: Path | None) -> Path:
    if source is None:
        return Path("simulated.csv")
    suffix = ".xlsx" if source.suffix.lower() in _WORKBOOK_SUFFIXES else ".csv"
    return source.with_name(f"{source.stem}-simulated{suffix}")


def _measured_responses(study: Study) -> list[str]:
    return [name for name, response in study.spec.responses.items() if not response.formula]


def _choose_simulator(
    simulator: str | Callable[..., Any] | None,
    steps: Sequence[str | Sequence[str]],
    templates: list[Path],
    read: Mapping[str, str],
    out: Path,
) -> Simulator:
    if (simulator is not None) == bool(steps):  # both, or neither
        raise SpecError(
            "Name either a simulator, as in ",
            Option("simulator", "spray-cooling"),
            ", or a solver with ",
            Option("command"),
            ".",
        )
    if simulator is not None:
        if templates or read:
            raise SpecError(
                Option("templates", flag="template"),
                " and ",
                Option("read"),
                " belong to a solver that is named with ",
                Option("command"),
                ".",
            )
        return simulator_of(simulator)
    for template in templates:
        if template.resolve() in out.resolve().parents:
            raise SpecError(
                f"{out} would lie inside the template {template}, and be copied into each run. Write elsewhere."
            )
    return Command.of(steps, templates, read)


def _json_cell(cell: object) -> object:
    """Return a cell as it is, or as text if it is something like a date."""
    return cell if isinstance(cell, str | int | float | None) else str(cell)
