"""Work that goes on while pages come and go, shows its progress, and can be cancelled."""

import logging
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING

from setpoint._support.jobs.worker import Worker
from setpoint.errors import SetpointError

if TYPE_CHECKING:
    from setpoint.web.work import Made

FAULT = "Something went wrong inside setpoint. The window that started the app shows what."

_MODULE = "setpoint.web.work"


class Workers:
    """One is kept waiting with its imports done, so that a job starts at once."""

    def __init__(self) -> None:
        self._lock, self._busy = threading.Lock(), set[Worker]()
        self._spare: Worker | None = Worker(_MODULE)
        self._closed = False

    def take(self) -> Worker:
        with self._lock:
            worker, self._spare = self._spare if self._spare and self._spare.alive else Worker(_MODULE), None
            self._busy.add(worker)
        return worker

    def give_back(self, worker: Worker) -> None:
        with self._lock:
            self._busy.discard(worker)
            if self._spare or self._closed or not worker.alive:
                worker.end()
            if not (self._spare or self._closed):
                self._spare = worker if worker.alive else Worker(_MODULE)

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for worker in (*self._busy, *filter(None, [self._spare])):
                worker.end()


class Task:
    """`finish` gets what was made, or the reason why nothing was. After a cancel it is not called."""

    def __init__(self, workers: Workers, job: Callable[[], "Made"], finish: Callable[["Made | str"], None]) -> None:
        self.progress: tuple[str, float | None] = "Starting", None
        self.running, self._lock = True, threading.Lock()
        self._worker = workers.take()
        threading.Thread(target=self._do, args=(workers, job, finish), daemon=True).start()

    def cancel(self) -> bool:
        """Returns whether it was still running."""
        with self._lock:
            if was_running := self.running:
                self._worker.end()
            self.running = False
        return was_running

    def _do(self, workers: Workers, job: Callable[[], "Made"], finish: Callable[["Made | str"], None]) -> None:
        try:
            outcome: Made | str = self._worker.do(job, self._note)
        except SetpointError as error:
            outcome = str(error)
        except Exception:
            logging.getLogger(__name__).exception("A job failed")
            outcome = FAULT
        with self._lock:
            if self.running:
                finish(outcome)
            self.running = False
        workers.give_back(self._worker)

    def _note(self, label: str, share: float | None) -> None:
        self.progress = label, share
