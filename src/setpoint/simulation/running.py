"""Making one run, inside a worker process.

The worker records each outcome itself, and holds the run's lock until then. So if the campaign is killed, a run under
way is still finished and kept, and a restart waits for it.
"""

import faulthandler
import io
import os
import pickle
import shutil
import sys
import threading
import traceback
from collections.abc import Iterator, Sequence
from contextlib import chdir, contextmanager
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from locket import lock_file

from setpoint._support.jobs.stopping import end_group
from setpoint._support.names import plain
from setpoint._support.store.locks import retry_while_locked
from setpoint.messages import Option
from setpoint.simulation.outcomes import LOCK, LOG, RunError, RunOutcome, Value, read_outcome, values_of, write_outcome

_HARD_LIMIT_AFTER = 5
"""The process exits this many seconds past the time limit, in case the simulator keeps the timer from running."""

_LONGEST_REASON = 200
"""How many characters of an exception's message go into the sheet. The log has all of it."""


class Run(NamedTuple):
    """One call of the simulator.

    Attributes:
        folder: Where it is made and recorded, as an absolute path.
        values: The inputs, by the simulator's own names.
        timeout: The time limit in seconds, if there is one.
    """

    folder: Path
    values: dict[str, Value]
    timeout: float | None


def make_run(run: Run, pickled_simulator: bytes, import_paths: Sequence[str]) -> None:
    """Make the run and record its outcome, unless another process has done so.

    It takes over the standard streams and may end the process, so call it only in a worker.

    Args:
        run: What to simulate, and where.
        pickled_simulator: The simulator. It is unpickled for each run, so that no run can change it for the next.
        import_paths: The campaign's `sys.path`, on which the simulator's own modules are found.
    """
    _prepare_streams()
    sys.path += [path for path in import_paths if path not in sys.path]
    run.folder.mkdir(parents=True, exist_ok=True)
    with lock_file(run.folder / LOCK):
        if read_outcome(run.folder):
            return
        with _printing_to(run.folder / LOG), _time_limit(run) as recording:
            outcome = _simulate(run, pickled_simulator)
            with recording:
                write_outcome(run.folder, run.values, outcome)


def _simulate(run: Run, pickled_simulator: bytes) -> RunOutcome:
    try:
        _clear_earlier_attempt(run.folder)
        simulator = pickle.loads(pickled_simulator)
        with chdir(run.folder):
            return RunOutcome(values_of(simulator(run.values)))
    except RunError as error:
        reason = error.spelled("command")  # Stored messages name options as the command line does.
        print(reason)
        return RunOutcome.failed(reason)
    except (Exception, SystemExit) as error:  # the user's code
        traceback.print_exc()
        one_line = " ".join(f"{type(error).__name__}: {error}".split())
        return RunOutcome.failed(one_line[:_LONGEST_REASON].rstrip(".:") + ".")


def _clear_earlier_attempt(folder: Path) -> None:
    for path in folder.iterdir():
        if path.name in (LOCK, LOG):
            continue
        is_folder = path.is_dir() and not path.is_symlink()
        try:
            retry_while_locked(partial(shutil.rmtree, path) if is_folder else path.unlink)
        except PermissionError:
            raise RunError(
                f"{path.name}, from an earlier attempt, is locked. Close it, and add ", Option("retry", True), "."
            ) from None


@cache
def _prepare_streams() -> None:
    """Replace Python's own streams, once. They may be bound to a console, or to a code page that has no σ."""
    sys.stdout = _utf8_stream(1)
    sys.stderr = _utf8_stream(2)
    faulthandler.enable()


def _utf8_stream(descriptor: int) -> io.TextIOWrapper:
    file = io.FileIO(descriptor, "w", closefd=False)
    return io.TextIOWrapper(file, encoding="utf-8", errors="backslashreplace", write_through=True)


@contextmanager
def _printing_to(path: Path) -> Iterator[None]:
    """Append to this file whatever the process, or any that it starts, prints from now on."""
    with retry_while_locked(partial(path.open, "ab")) as log:
        for descriptor in (1, 2):
            os.dup2(log.fileno(), descriptor)
    try:
        yield
    finally:
        sys.stdout.flush()


@contextmanager
def _time_limit(run: Run) -> Iterator[threading.Lock]:
    """Past the run's time limit, record it as failed, and end this process with all that it started.

    The block is given a lock to hold while it records the outcome, so that a time-out cannot be recorded as well.
    """
    recording = threading.Lock()

    def give_up() -> None:
        with recording:
            if not read_outcome(run.folder):
                write_outcome(run.folder, run.values, RunOutcome.failed(f"It took longer than {plain(run.timeout)} s."))
                end_group(os.getpid())

    timer = threading.Timer(run.timeout or 0, give_up)
    if run.timeout:
        timer.start()
        faulthandler.dump_traceback_later(run.timeout + _HARD_LIMIT_AFTER, exit=True)
    try:
        yield recording
    finally:
        timer.cancel()
        faulthandler.cancel_dump_traceback_later()
