"""Handing runs to worker processes, from the threads of this machine or of a cluster's worker."""

import secrets
import signal
import sys
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import NamedTuple

from setpoint._support.jobs.pool import WorkerPool
from setpoint._support.jobs.worker import JobError, Worker, WorkerDiedError
from setpoint.errors import SetpointError
from setpoint.simulation.outcomes import LOG, RunOutcome, read_outcome, write_outcome
from setpoint.simulation.running import Run, make_run

_KILLED_FROM_OUTSIDE = (-signal.SIGTERM, -9)
"""The exit statuses after SIGTERM and SIGKILL. The latter is written as 9, since Windows has no name for it."""

_SOLVER_GRACE = 1.0
"""The seconds that a solver is given to end when it is asked to."""

_LOG_KEPT = 100_000
"""How many bytes from the end of a failed run's log are sent back, since the run may be on another machine."""

_POOLS: dict[str, WorkerPool] = {}
"""This process's workers, by campaign. A `Dispatcher` cannot hold them, since it is sent to a cluster's workers."""

_POOLS_LOCK = threading.Lock()


class EndedRun(NamedTuple):
    """How a run ended, and the end of its log if it failed."""

    outcome: RunOutcome
    log: bytes = b""


class _Breakdown(NamedTuple):
    """Why a worker did not come to the end of a run."""

    reason: str
    is_from_outside: bool = False


def _import_paths() -> list[str]:
    return [str(Path(path).absolute()) for path in sys.path]


@dataclass(frozen=True)
class Dispatcher:
    """Hands one campaign's runs to worker processes, which start as needed on the machine that calls `submit`.

    Attributes:
        pickled_simulator: The simulator, as cloudpickle wrote it.
        campaign_id: The key of this campaign's workers in `_POOLS`.
        import_paths: The campaign's `sys.path`, on which a worker finds the simulator's own modules.
    """

    pickled_simulator: bytes
    campaign_id: str = field(default_factory=lambda: secrets.token_hex(8))
    import_paths: list[str] = field(default_factory=_import_paths)

    def submit(self, run: Run) -> EndedRun:
        """Make the run in a worker, and wait for it. A run that was killed from outside is tried once more.

        Raises:
            InterruptedError: If the dispatcher was closed first.
        """
        breakdown = self._attempt(run)
        if breakdown and breakdown.is_from_outside:
            breakdown = self._attempt(run)
        if breakdown:
            write_outcome(run.folder, run.values, RunOutcome.failed(breakdown.reason))
        outcome = read_outcome(run.folder) or RunOutcome.failed("Its outcome cannot be read.")
        if outcome.failure:
            with suppress(OSError):
                return EndedRun(outcome, (run.folder / LOG).read_bytes()[-_LOG_KEPT:])
        return EndedRun(outcome)

    def close(self) -> None:
        """End this process's workers. A run that this cuts short is left unfinished, and not marked as failed."""
        self._pool().close()

    def _attempt(self, run: Run) -> _Breakdown | None:
        """Hand the run to a worker. Return None if its outcome was recorded, even if the worker then died."""
        self._end_idle_workers_of_others()
        pool = self._pool()
        worker = pool.take()
        try:
            worker.do(partial(make_run, run, self.pickled_simulator, self.import_paths))
            return None
        except WorkerDiedError as error:
            how = f"signal {-error.status}" if error.status < 0 else f"status {error.status}"
            breakdown = _Breakdown(
                f"Its process ended with {how}.", is_from_outside=error.status in _KILLED_FROM_OUTSIDE
            )
        except (SetpointError, JobError) as error:  # from the work around the simulator, such as opening the log
            worker.end()
            breakdown = _Breakdown(str(error).splitlines()[-1])
        finally:
            pool.give_back(worker)
        if pool.is_closed:
            raise InterruptedError
        return None if read_outcome(run.folder) else breakdown

    def _pool(self) -> WorkerPool:
        start_worker = partial(Worker, make_run.__module__, finishes_job=True, grace=_SOLVER_GRACE)
        with _POOLS_LOCK:
            return _POOLS.setdefault(self.campaign_id, WorkerPool(start_worker))

    def _end_idle_workers_of_others(self) -> None:
        """Clear up after earlier campaigns. A cluster's worker outlives them, and is not told when one is closed."""
        with _POOLS_LOCK:
            others = [pool for campaign_id, pool in _POOLS.items() if campaign_id != self.campaign_id]
        for pool in others:
            pool.end_idle()
