"""Handing runs to helper processes, from the threads of this machine or of a cluster's worker."""

import pickle
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from setpoint._support.jobs.stopping import apart, end_group, group_lives
from setpoint.simulation.helper import Run
from setpoint.simulation.outcomes import LOG, Outcome, read_outcome, write_outcome

_START = "from setpoint.simulation.helper import main; main()"
_FROM_OUTSIDE = (-signal.SIGTERM, -9)
_PATIENCE = 1.0  # seconds, for a solver to end when asked
_LOG_KEPT = 100_000  # bytes, of a run that failed on another machine


class _Helper:
    def __init__(self, crew: "Crew") -> None:
        words = [sys.executable, "-P", "-u", "-c", _START]
        self.process: Any = subprocess.Popen(words, bufsize=0, stdin=subprocess.PIPE, stdout=subprocess.PIPE, **apart())
        self.crew, self.busy, self.introduced = crew.name, True, False

    def make(self, crew: "Crew", run: Run) -> bool:
        """Whether it lived to say so."""
        with suppress(OSError, ValueError):
            orders = [tuple(run)] if self.introduced else [(crew.paths, crew.simulator), tuple(run)]
            self.introduced, unsent = True, memoryview(b"".join(map(pickle.dumps, orders)))
            while unsent:
                unsent = unsent[self.process.stdin.write(unsent) :]
            return bool(self.process.stdout.read(1))
        return False

    def end(self) -> int:
        end_group(self.process.pid)
        deadline = time.monotonic() + _PATIENCE
        while (self.process.poll() is None or group_lives(self.process.pid)) and time.monotonic() < deadline:
            time.sleep(0.005)
        end_group(self.process.pid, forced=True)
        self.process.stdin.close(), self.process.stdout.close()
        return self.process.wait()


_LOCK = threading.Lock()
_HELPERS: list[_Helper] = []
_DISMISSED: set[str] = set()


@dataclass(frozen=True)
class Crew:
    """The helpers of one campaign. They start when they are needed, wherever `make` is called."""

    name: str
    simulator: bytes
    paths: list[str] = field(default_factory=lambda: [str(Path(path).absolute()) for path in sys.path])

    def make(self, run: Run) -> tuple[Outcome, bytes]:
        """The outcome, and the end of its log if it failed. One that was killed from outside is tried once more."""
        for last in (False, True):
            if (helper := self._idle()).make(self, run):
                helper.busy = False
                break
            with suppress(subprocess.TimeoutExpired):
                helper.process.wait(_PATIENCE)
            status = _release(helper)
            if self.name in _DISMISSED:
                raise InterruptedError
            if read_outcome(run.folder):
                break
            if last or status not in _FROM_OUTSIDE:
                how = f"signal {-status}" if status < 0 else f"status {status}"
                write_outcome(run.folder, run.values, Outcome({}, f"Its process ended with {how}."))
                break
        outcome = read_outcome(run.folder) or Outcome({}, "Its outcome cannot be read.")
        if outcome.failure:
            with suppress(OSError):
                return outcome, (run.folder / LOG).read_bytes()[-_LOG_KEPT:]
        return outcome, b""

    def dismiss(self) -> None:
        """A run that this cuts short is left unfinished, and not marked as failed."""
        with _LOCK:
            _DISMISSED.add(self.name)
            own = [helper for helper in _HELPERS if helper.crew == self.name]
        for helper in own:
            end_group(helper.process.pid)
        for helper in own:
            _release(helper)

    def _idle(self) -> _Helper:
        """A cluster's worker outlives campaigns, so the idle helpers of others go."""
        with _LOCK:
            if self.name in _DISMISSED:
                raise InterruptedError
            idle = [helper for helper in _HELPERS if not helper.busy]
            if (found := next((helper for helper in idle if helper.crew == self.name), None)) is None:
                _HELPERS.append(found := _Helper(self))
            others = [helper for helper in idle if helper.crew != self.name]
            for helper in (found, *others):
                helper.busy = True
        for helper in others:
            _release(helper)
        return found


def _release(helper: _Helper) -> int:
    with _LOCK, suppress(ValueError):
        _HELPERS.remove(helper)
    return helper.end()
