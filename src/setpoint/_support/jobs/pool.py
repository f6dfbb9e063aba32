"""Workers that are used for one job after another, so that each pays for its imports only once."""

import threading
from collections.abc import Callable

from setpoint._support.jobs.worker import Worker


class WorkerPool:
    """Lends workers to any number of threads. It starts one whenever none is idle.

    Args:
        start_worker: Returns a new worker.
        one_spare: Whether one worker waits whenever none is busy, having been started ahead of need. Otherwise every
            worker that is given back is kept.
    """

    def __init__(self, start_worker: Callable[[], Worker], *, one_spare: bool = False) -> None:
        self._start_worker = start_worker
        self._one_spare = one_spare
        self._lock = threading.Lock()
        self._busy: set[Worker] = set()
        self._idle: list[Worker] = [start_worker()] if one_spare else []
        self.is_closed = False

    def take(self) -> Worker:
        """Return a worker that is the caller's alone, until it is given back.

        Raises:
            InterruptedError: If the pool has been closed.
        """
        with self._lock:
            if self.is_closed:
                raise InterruptedError("The workers have been ended.")
            while self._idle and not self._idle[-1].alive:
                self._idle.pop().end()
            worker = self._idle.pop() if self._idle else self._start_worker()
            self._busy.add(worker)
        return worker

    def give_back(self, worker: Worker) -> None:
        """Take a worker back, whether or not it is still alive."""
        with self._lock:
            self._busy.discard(worker)
            has_room = not self.is_closed and not (self._one_spare and self._idle)
            if has_room and worker.alive:
                self._idle.append(worker)
                return
            if has_room and self._one_spare:
                self._idle.append(self._start_worker())
        worker.end()

    def end_idle(self) -> None:
        """End the workers that have no job."""
        with self._lock:
            idle = self._idle
            self._idle = []
        _end_together(idle)

    def close(self) -> None:
        """End every worker, which cuts short the jobs under way, and lend no more."""
        with self._lock:
            self.is_closed = True
            workers = [*self._busy, *self._idle]
            self._idle = []
        _end_together(workers)


def _end_together(workers: list[Worker]) -> None:
    # All are asked first, so that their times of grace pass together.
    for worker in workers:
        worker.ask_to_end()
    for worker in workers:
        worker.end()
