"""Work that goes on while pages come and go, shows its progress, and can be cancelled."""

import logging
import threading
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from setpoint._support.jobs.pool import WorkerPool
from setpoint._support.jobs.worker import Worker
from setpoint.errors import SetpointError

if TYPE_CHECKING:
    from setpoint.web.work import JobOutput

FAULT = "Something went wrong inside setpoint. The window that started the app shows what."
"""What the user is told of an error that is not theirs to mend."""

_JOBS_MODULE = "setpoint.web.work"
"""The module of the app's jobs, which a waiting worker imports ahead of need."""


class Workers(WorkerPool):
    """The app's workers. One is kept waiting with its imports done, so that a job starts at once."""

    def __init__(self) -> None:
        super().__init__(partial(Worker, _JOBS_MODULE), one_spare=True)


class Task:
    """One job, which starts at once in a worker.

    Args:
        workers: Where to borrow the worker.
        job: The work.
        finish: It is called, in another thread, with what was made or with the reason why nothing was. After a cancel
            it is not called.

    Attributes:
        progress: What is being done, and the share done if that is known.
        running: False once it has finished or been cancelled.
    """

    def __init__(
        self, workers: Workers, job: Callable[[], "JobOutput"], finish: Callable[["JobOutput | str"], None]
    ) -> None:
        self.progress: tuple[str, float | None] = "Starting", None
        self.running = True
        self._lock = threading.Lock()
        self._worker = workers.take()
        threading.Thread(target=self._run_and_report, args=(workers, job, finish), daemon=True).start()

    def cancel(self) -> bool:
        """End the job, and return whether it was still running."""
        with self._lock:
            was_running = self.running
            if was_running:
                self._worker.end()
            self.running = False
        return was_running

    def _run_and_report(
        self, workers: Workers, job: Callable[[], "JobOutput"], finish: Callable[["JobOutput | str"], None]
    ) -> None:
        try:
            outcome: JobOutput | str = self._worker.do(job, self._note_progress)
        except SetpointError as error:
            outcome = error.spelled("app")
        except Exception:
            logging.getLogger(__name__).exception("A job failed")
            outcome = FAULT
        with self._lock:
            if self.running:
                finish(outcome)
            self.running = False
        workers.give_back(self._worker)

    def _note_progress(self, label: str, share: float | None) -> None:
        self.progress = label, share
