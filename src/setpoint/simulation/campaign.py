"""Filling sheets from a simulator, with every finished run kept in a folder of its own."""

import secrets
import time
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import pandas as pd

from setpoint._support.jobs.ledger import Ledger
from setpoint._support.jobs.processes import CRASH, as_ready
from setpoint._support.names import count
from setpoint._support.store.locks import retry_while_locked
from setpoint._support.store.writing import check_targets, write_files
from setpoint.data.sheets.formats import sheet_bytes
from setpoint.data.tables.table import Table
from setpoint.errors import OutputError, SpecError
from setpoint.simulation.command import Command
from setpoint.simulation.folders import fingerprint_in, folders_by_key, inputs_text, run_key
from setpoint.simulation.helper import Run
from setpoint.simulation.helpers import Crew
from setpoint.simulation.outcomes import LOG, OUTCOME, UNREADABLE, Outcome, Value, read_outcome, write_outcome
from setpoint.simulation.sheet import filled_sheet, unfilled_of, wanted_of
from setpoint.simulation.simulators import Simulator, digest

_SAVE_EVERY = 5.0  # seconds


@dataclass
class Tally:
    made: int = 0
    kept: int = 0  # from before a restart
    failed: dict[Path, str] = field(default_factory=dict)  # each log, and the reason
    unused: list[str] = field(default_factory=list)
    unfilled: list[str] = field(default_factory=list)
    long_numbers: list[Path] = field(default_factory=list)  # kept runs whose solver may have misread an input


@dataclass
class Campaign:
    """The runs of one simulator that fill one output sheet."""

    simulator: Simulator
    stated: Mapping[str, Value]
    ignore: Sequence[str]
    out: Path
    timeout: float | None
    retry: bool
    jobs: int
    responses: Sequence[str] = ()  # a study's
    tally: Tally = field(default_factory=Tally)
    repeats: Counter[str] = field(default_factory=Counter)
    _unsaved: pd.DataFrame | None = None  # the latest sheet, if it could not be written

    @property
    def folder(self) -> Path:
        return self.out.with_name(f"{self.out.stem}-runs")

    @cached_property
    def fingerprint(self) -> str:
        """The name by which this campaign knows its simulator."""
        return fingerprint_in(self.folder, self.simulator)

    @property
    def _written(self) -> Ledger:
        """Read afresh, since the same command may be running twice."""
        return Ledger(self.folder / "sheets.jsonl")

    @contextmanager
    def opened(self, inputs: Sequence[Path]) -> Iterator[None]:
        """Allow runs within the block. A sheet that could not be saved along the way is an error only at its end."""
        import cloudpickle

        sheet_bytes(pd.DataFrame(), self.out)
        check_targets([self.out], inputs=inputs)
        with suppress(PermissionError):  # each save checks again
            self._check_ours()
        self._crew = Crew(secrets.token_hex(8), cloudpickle.dumps(self.simulator))
        try:
            yield
        finally:
            self._crew.dismiss()
        if self._unsaved is not None:
            self._save(self._unsaved)

    def fill(self, table: Table, most: int | None = None) -> pd.DataFrame:
        """The sheet is saved as runs end, and on any interruption."""
        retry = self.retry and not self.repeats
        wanted = wanted_of(table, self.simulator, self.stated, self.ignore, self.responses, retry=retry)
        if most is not None and len(wanted.rows) > most:
            raise SpecError(
                f"{table.name} has {count(len(wanted.rows), 'run')} without a result, and the check takes one more. "
                f"Raise the budget to at least {len(wanted.rows) + 1}, or simulate them first without one."
            )
        runs = self._runs(wanted.rows)
        outcomes = {row: outcome for row, run in runs.items() if (outcome := self._earlier_outcome(run))}
        self.tally.kept += len(outcomes)
        rows = [row for row in runs if row not in outcomes]
        jobs = 1 if isinstance(self.simulator, Command) and self.simulator.shares_a_file else self.jobs
        saved = time.monotonic()
        try:
            for i, (outcome, log) in as_ready(self._crew.make, [runs[r] for r in rows], jobs, "Simulating", _lost):
                outcomes[rows[i]] = _kept(runs[rows[i]], outcome, log)
                self.tally.made += 1
                if time.monotonic() - saved > _SAVE_EVERY:
                    self._try_to_save(filled_sheet(wanted, outcomes))
                    saved = time.monotonic()
        finally:
            sheet = filled_sheet(wanted, outcomes)
            self._try_to_save(sheet)
        self.tally.failed |= {runs[r].folder / LOG: failure for r in runs if (failure := outcomes[r].failure)}
        self.tally.unused = wanted.unused or self.tally.unused
        self.tally.unfilled = unfilled_of(wanted, outcomes) or self.tally.unfilled
        return sheet

    def _earlier_outcome(self, run: Run) -> Outcome | None:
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
            self.tally.long_numbers.append(run.folder)
        return outcome

    def _try_to_save(self, sheet: pd.DataFrame) -> None:
        """Save the sheet, or hold it for later if it is open in a spreadsheet program."""
        self._unsaved = sheet
        with suppress(OutputError):
            self._save(sheet)

    def _save(self, sheet: pd.DataFrame) -> None:
        try:
            self._check_ours()
        except PermissionError:
            raise OutputError(
                f"{self.out} is locked by another program. Close it and repeat the command: "
                "no finished run is made again."
            ) from None
        content = sheet_bytes(sheet, self.out)
        self._written.add(digest(content), True)
        try:
            write_files({self.out: content})
        except OutputError as error:
            raise OutputError(f"{error} Finished runs are kept: with the same --out, none is made again.") from None
        self._unsaved = None

    def _check_ours(self) -> None:
        if self.out.exists() and digest(retry_while_locked(self.out.read_bytes)) not in self._written.done:
            raise OutputError(
                f"{self.out} was changed, or is not from this campaign, and is left as it is. Rename it and repeat the "
                "command: no finished run is made again."
            )

    def _runs(self, rows: Mapping[int, dict[str, Value]]) -> dict[int, Run]:
        earlier = folders_by_key(self.folder)
        runs = {}
        for row, values in rows.items():
            inputs = inputs_text(values)
            self.repeats[inputs] += 1
            key = run_key(self.fingerprint, self.repeats[inputs], inputs)
            runs[row] = Run(earlier.get(key, self.folder.absolute() / f"{row + 1:04}-{key}"), values, self.timeout)
        return runs


def _lost(run: Run) -> tuple[Outcome, bytes]:
    return Outcome({}, CRASH), b""


def _kept(run: Run, outcome: Outcome, log: bytes) -> Outcome:
    """A cluster may not share this machine's disk."""
    if read_outcome(run.folder) is None:
        write_files({run.folder / LOG: log} if log and not (run.folder / LOG).exists() else {})
        write_outcome(run.folder, run.values, outcome)
    return outcome
