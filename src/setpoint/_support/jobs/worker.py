"""A process that does one job at a time, so that the job can be cancelled at any moment, and a crash ends only it."""

import importlib
import os
import pickle
import queue
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from typing import IO, Any, TypeVar

from setpoint._support.jobs.bars import Watcher, watched
from setpoint._support.jobs.processes import CRASH
from setpoint._support.jobs.stopping import apart, end_group
from setpoint.errors import FitError, SetpointError

Outcome = TypeVar("Outcome")

_START = "import sys; from setpoint._support.jobs.worker import main; main(sys.argv[1])"
_TELL_EVERY = 0.05  # seconds


class Worker:
    """It imports `module` while it waits for its first job. Jobs and outcomes go by pickle, over its own pipes."""

    def __init__(self, module: str) -> None:
        words = [sys.executable, "-P", "-c", _START, module]
        self._process = subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, **apart())

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def do(self, job: Callable[[], Outcome], watcher: Watcher) -> Outcome:
        import cloudpickle

        orders, replies = self._process.stdin, self._process.stdout
        assert orders and replies
        try:
            pickle.dump(cloudpickle.dumps(job), orders)
            orders.flush()
            while (reply := pickle.load(replies))[0] == "progress":
                watcher(*reply[1])
        except (OSError, EOFError, ValueError, pickle.UnpicklingError):
            self.end()
            raise FitError(CRASH) from None
        if reply[0] == "done":
            return reply[1]
        raise (SetpointError if reply[0] == "refused" else RuntimeError)(reply[1])

    def end(self) -> None:
        if self.alive:
            end_group(self._process.pid, forced=True)
        with suppress(OSError), self._process:  # closes the pipes, and waits
            pass


def main(module: str) -> None:
    import cloudpickle

    replies, told = os.fdopen(os.dup(1), "wb"), [0.0]
    os.dup2(2, 1)  # what a library prints must not get among the replies
    orders, jobs = os.fdopen(os.dup(0), "rb"), queue.SimpleQueue[bytes]()
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)  # on Windows, loading a library waits for any read of the input
    threading.Thread(target=_listen, args=(orders, jobs), daemon=True).start()
    importlib.import_module(module)

    def reply(kind: str, content: Any) -> None:
        replies.write(cloudpickle.dumps((kind, content)))
        replies.flush()

    def tell(label: str, share: float | None) -> None:
        if not share or time.monotonic() - told[0] > _TELL_EVERY:
            told[0] = time.monotonic()
            reply("progress", (label, share))

    with suppress(BrokenPipeError), watched(tell):
        while True:
            job = jobs.get()
            try:
                reply("done", pickle.loads(job)())
            except SetpointError as error:
                reply("refused", str(error))
            except BrokenPipeError:
                raise
            except Exception:
                reply("failed", traceback.format_exc())


def _listen(orders: IO[bytes], jobs: queue.SimpleQueue[bytes]) -> None:
    """The pipe closes however the parent ends, and then so does this process, with any that it started."""
    try:
        while True:
            jobs.put(pickle.load(orders))
    except (EOFError, OSError, pickle.UnpicklingError):
        end_group(os.getpid(), forced=True)
