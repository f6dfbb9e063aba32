"""The process that makes runs, one after another, as they come on its standard input.

It records each outcome itself, and holds the run's lock until then. So if the campaign is killed, a run under way is
still finished and kept, and a restart waits for it.
"""

import faulthandler
import io
import os
import pickle
import shutil
import sys
import threading
import traceback
from collections.abc import Iterator
from contextlib import chdir, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from locket import lock_file

from setpoint._support.jobs.stopping import end_group
from setpoint._support.names import plain
from setpoint._support.store.locks import retry_while_locked
from setpoint.simulation.outcomes import LOCK, LOG, Outcome, RunError, Value, read_outcome, values_of, write_outcome

_GRACE = 5  # seconds past the time limit, for code that never lets another thread run


class Run(NamedTuple):
    folder: Path
    values: dict[str, Value]
    timeout: float | None


def make(run: Run, simulator: bytes) -> None:
    run.folder.mkdir(parents=True, exist_ok=True)
    with lock_file(run.folder / LOCK):
        if read_outcome(run.folder):
            return
        with _logged(run.folder / LOG), _limited(run) as ending:
            outcome = _outcome(run, simulator)
            with ending:
                write_outcome(run.folder, run.values, outcome)


def _clear(folder: Path) -> None:
    """Remove the files of an unfinished attempt."""
    for path in folder.iterdir():
        if path.name in (LOCK, LOG):
            continue
        is_folder = path.is_dir() and not path.is_symlink()
        try:
            retry_while_locked(partial(shutil.rmtree, path) if is_folder else path.unlink)
        except PermissionError:
            raise RunError(f"{path.name}, from an earlier attempt, is locked. Close it, and add --retry.") from None


def _outcome(run: Run, simulator: bytes) -> Outcome:
    try:
        _clear(run.folder)
        simulate = pickle.loads(simulator)
        with chdir(run.folder):
            return Outcome(values_of(simulate(run.values)))
    except RunError as error:
        print(error)
        return Outcome({}, str(error))
    except (Exception, SystemExit) as error:  # the user's code
        traceback.print_exc()
        return Outcome({}, " ".join(f"{type(error).__name__}: {error}".split())[:200].rstrip(".:") + ".")


@contextmanager
def _logged(path: Path) -> Iterator[None]:
    with retry_while_locked(partial(path.open, "ab")) as log:
        for stream in (1, 2):
            os.dup2(log.fileno(), stream)
    try:
        yield
    finally:
        sys.stdout.flush()


@contextmanager
def _limited(run: Run) -> Iterator[threading.Lock]:
    """Past its time limit the run is recorded as failed, and this process ends with all that it started."""
    ending = threading.Lock()

    def give_up() -> None:
        with ending:
            if not read_outcome(run.folder):
                write_outcome(run.folder, run.values, Outcome({}, f"It took longer than {plain(run.timeout)} s."))
                end_group(os.getpid())

    timer = threading.Timer(run.timeout or 0, give_up)
    if run.timeout:
        timer.start()
        faulthandler.dump_traceback_later(run.timeout + _GRACE, exit=True)
    try:
        yield ending
    finally:
        timer.cancel()
        faulthandler.cancel_dump_traceback_later()


def _log_stream(descriptor: int) -> io.TextIOWrapper:
    """Open a stream for the run's log. Python's own may be bound to a console, or to a code page that has no σ."""
    file = io.FileIO(descriptor, "w", closefd=False)
    return io.TextIOWrapper(file, encoding="utf-8", errors="backslashreplace", write_through=True)


def main() -> None:
    """Make runs until the campaign has gone. Then end, with whatever a simulator has left running."""
    orders = os.fdopen(os.dup(0), "rb")
    replies = os.dup(1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    sys.stdout = _log_stream(1)
    sys.stderr = _log_stream(2)
    faulthandler.enable()
    with suppress(EOFError, pickle.UnpicklingError):
        paths, simulator = pickle.load(orders)
        sys.path += [path for path in paths if path not in sys.path]
        while True:
            make(Run(*pickle.load(orders)), simulator)
            try:
                os.write(replies, b".")
            except OSError:
                break
    end_group(os.getpid(), forced=True)
