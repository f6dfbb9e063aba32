"""Filling sheets from a simulator, with every finished run kept in a folder of its own."""

import time
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import pandas as pd

from setpoint._support.jobs.ledger import Ledger
from setpoint._support.jobs.processes import CRASH_MESSAGE, as_ready
from setpoint._support.names import count
from setpoint._support.store.locks import retry_while_locked
from setpoint._support.store.writing import check_targets, write_files
from setpoint.data.sheets.formats import sheet_bytes
from setpoint.data.tables.table import Table
from setpoint.errors import OutputError, SpecError
from setpoint.messages import Option
from setpoint.simulation.command import Command
from setpoint.simulation.dispatch import Dispatcher, EndedRun
from setpoint.simulation.filling import filled_sheet, unfilled_responses
from setpoint.simulation.folders import fingerprint_in, folders_by_key, inputs_text, run_key
from setpoint.simulation.outcomes import LOG, OUTCOME, UNREADABLE, RunOutcome, Value, read_outcome, write_outcome
from setpoint.simulation.pending import PendingRows, pending_rows
from setpoint.simulation.running import Run
from setpoint.simulation.simulators import Simulator, digest

_SAVE_EVERY = 5.0
"""The least time, in seconds, between two saves of the sheet while runs are ending."""


@dataclass
class Tally:
    """How many runs have ended, whether or not they failed.

    Attributes:
        made: The runs that this call made.
        kept: The runs that had ended before a restart, and were not made again.
    """

    made: int = 0
    kept: int = 0

    @property
    def total(self) -> int:
        """The runs of both kinds."""
        return self.made + self.kept


@dataclass(kw_only=True)
class Campaign:
    """The runs of one simulator that fill one output sheet.

    Attributes:
        simulator: What makes a run.
        fixed_inputs: The inputs that are the same in every run.
        ignore: Columns that are neither inputs nor responses.
        out: The sheet to write.
        timeout: The time limit of each run, in seconds.
        retry: Whether to make failed runs again.
        jobs: How many runs to make at a time.
        responses: The study's measured responses, if there is a study.
        tally: How many runs have ended so far.
        failures: The log of each run that failed, and the reason.
        unused: Columns that look like inputs, and that the simulator does not take.
        unfilled: Responses that a finished run has left empty.
        long_numbers: The folders of kept runs whose input files hold a number too long for some solvers to read.
    """

    simulator: Simulator
    fixed_inputs: Mapping[str, Value]
    ignore: Sequence[str]
    out: Path
    timeout: float | None
    retry: bool
    jobs: int
    responses: Sequence[str]

    tally: Tally = field(init=False, default_factory=Tally)
    failures: dict[Path, str] = field(init=False, default_factory=dict)
    unused: list[str] = field(init=False, default_factory=list)
    unfilled: list[str] = field(init=False, default_factory=list)
    long_numbers: list[Path] = field(init=False, default_factory=list)

    _repeats: Counter[str] = field(init=False, default_factory=Counter)  # how often each set of inputs has come up
    _unsaved: pd.DataFrame | None = field(init=False, default=None)  # the latest sheet, if it could not be written

    @property
    def folder(self) -> Path:
        """The folder beside the sheet that holds a folder for each run."""
        return self.out.with_name(f"{self.out.stem}-runs")

    @cached_property
    def fingerprint(self) -> str:
        """The name by which this campaign knows its simulator."""
        return fingerprint_in(self.folder, self.simulator)

    @contextmanager
    def opened(self, inputs: Sequence[Path]) -> Iterator[None]:
        """Allow runs within the block. A sheet that could not be saved along the way is an error only at its end.

        Args:
            inputs: The files that the sheet must not overwrite.
        """
        import cloudpickle

        sheet_bytes(pd.DataFrame(), self.out)  # refuses an unknown suffix before any run is made
        check_targets([self.out], inputs=inputs)
        with suppress(PermissionError):  # each save checks again
            self._check_sheet_is_ours()
        self._dispatcher = Dispatcher(cloudpickle.dumps(self.simulator))
        try:
            yield
        finally:
            self._dispatcher.close()
        if self._unsaved is not None:
            self._save(self._unsaved)

    def fill(self, table: Table, most_runs: int | None = None) -> pd.DataFrame:
        """Simulate the rows that wait for a result, and return the filled sheet.

        The sheet is saved as runs end, and on any interruption.

        Args:
            table: The run sheet.
            most_runs: What a budget leaves for these rows, if there is one.
        """
        # An adaptive campaign fills one sheet after another. A row that fails in one is not retried in the next.
        is_first_sheet = not self._repeats
        retry = self.retry and is_first_sheet
        pending = pending_rows(table, self.simulator, self.fixed_inputs, self.ignore, self.responses, retry=retry)
        if most_runs is not None and len(pending.inputs) > most_runs:
            raise SpecError(
                f"{table.name} has {count(len(pending.inputs), 'run')} without a result, and the check takes one more. "
                f"Raise the budget to at least {len(pending.inputs) + 1}, or simulate them first without one."
            )
        runs = self._runs_of(pending)
        outcomes = self._earlier_outcomes(runs)
        self.tally.kept += len(outcomes)
        last_saved = time.monotonic()
        try:
            for row, outcome in self._make({row: run for row, run in runs.items() if row not in outcomes}):
                outcomes[row] = outcome
                self.tally.made += 1
                if time.monotonic() - last_saved > _SAVE_EVERY:
                    self._try_to_save(filled_sheet(pending, outcomes))
                    last_saved = time.monotonic()
        finally:
            sheet = filled_sheet(pending, outcomes)
            self._try_to_save(sheet)
        for row, run in runs.items():
            if reason := outcomes[row].failure:
                self.failures[run.folder / LOG] = reason
        self.unused = pending.unused or self.unused
        self.unfilled = unfilled_responses(pending, outcomes) or self.unfilled
        return sheet

    def _runs_of(self, pending: PendingRows) -> dict[int, Run]:
        """Return each row's run. One that was begun before a restart keeps its folder, even if its row has moved."""
        earlier_folders = folders_by_key(self.folder)
        runs = {}
        for row, values in pending.inputs.items():
            inputs = inputs_text(values)
            self._repeats[inputs] += 1
            key = run_key(self.fingerprint, self._repeats[inputs], inputs)
            new_folder = self.folder.absolute() / f"{row + 1:04}-{key}"
            runs[row] = Run(earlier_folders.get(key, new_folder), values, self.timeout)
        return runs

    def _earlier_outcomes(self, runs: Mapping[int, Run]) -> dict[int, RunOutcome]:
        outcomes = {row: self._earlier_outcome(run) for row, run in runs.items()}
        return {row: outcome for row, outcome in outcomes.items() if outcome is not None}

    def _earlier_outcome(self, run: Run) -> RunOutcome | None:
        """Return the outcome to keep from before a restart, or None if the run is to be made."""
        outcome = read_outcome(run.folder)
        if outcome is None or outcome is UNREADABLE:
            return outcome
        is_doubtful = isinstance(self.simulator, Command) and self.simulator.had_long_number(run.folder, run.values)
        if self.retry and (outcome.failure or is_doubtful):
            try:
                retry_while_locked((run.folder / OUTCOME).unlink)
            except PermissionError:
                return UNREADABLE
            return None
        if is_doubtful:
            self.long_numbers.append(run.folder)
        return outcome

    def _make(self, runs: Mapping[int, Run]) -> Iterator[tuple[int, RunOutcome]]:
        """Make the runs, and yield each one's row and outcome as it ends."""
        rows = list(runs)
        must_take_turns = isinstance(self.simulator, Command) and self.simulator.shares_a_file
        jobs = 1 if must_take_turns else self.jobs
        for position, ended in as_ready(self._dispatcher.submit, list(runs.values()), jobs, "Simulating", _crashed):
            row = rows[position]
            _record_here(runs[row], ended)
            yield row, ended.outcome

    def _try_to_save(self, sheet: pd.DataFrame) -> None:
        """Save the sheet, or hold it for later if it is open in a spreadsheet program."""
        self._unsaved = sheet
        with suppress(OutputError):
            self._save(sheet)

    def _save(self, sheet: pd.DataFrame) -> None:
        try:
            self._check_sheet_is_ours()
        except PermissionError:
            raise OutputError(
                f"{self.out} is locked by another program. Close it and repeat the command: "
                "no finished run is made again."
            ) from None
        content = sheet_bytes(sheet, self.out)
        self._written_sheets().add(digest(content), True)
        try:
            write_files({self.out: content})
        except OutputError as error:
            raise OutputError(
                error.message, " Finished runs are kept: with the same ", Option("out"), ", none is made again."
            ) from None
        self._unsaved = None

    def _check_sheet_is_ours(self) -> None:
        if self.out.exists() and digest(retry_while_locked(self.out.read_bytes)) not in self._written_sheets().done:
            raise OutputError(
                f"{self.out} was changed, or is not from this campaign, and is left as it is. Rename it and repeat the "
                "command: no finished run is made again."
            )

    def _written_sheets(self) -> Ledger:
        """Return the digests of the sheets written so far, read afresh since the command may be running twice."""
        return Ledger(self.folder / "sheets.jsonl")


def _crashed(_run: Run) -> EndedRun:
    return EndedRun(RunOutcome.failed(CRASH_MESSAGE))


def _record_here(run: Run, ended: EndedRun) -> None:
    """Record a run that was made on a cluster which does not share this machine's disk."""
    if read_outcome(run.folder) is not None:
        return
    if ended.log and not (run.folder / LOG).exists():
        write_files({run.folder / LOG: ended.log})
    write_outcome(run.folder, run.values, ended.outcome)
