"""A process that does one job at a time, so that a job can be cancelled at any moment, and a crash ends only it.

The app's jobs and a simulator's runs are both done by these workers. Pebble, loky and `concurrent.futures` do not fit:

- They start processes through `multiprocessing`. On Windows and macOS, all but loky thereby run the user's main script
  again in each worker, which breaks a script without a `__main__` guard. A worker here is a fresh interpreter, and
  gets the user's functions through cloudpickle.
- They cannot start a process in a group, or on a hidden console, of its own. So Ctrl-C would reach the solvers
  directly, and a solver's own children would outlive a cancelled job.
- Their time limits are kept by the parent. A simulator's run must keep to its limit after the parent was killed.

Jobs go to the worker's standard input, and replies come from its standard output. Each is one pickled `bytes` object.
"""

import importlib
import os
import pickle
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import nullcontext, suppress
from typing import IO, Any, NamedTuple, TypeVar

from setpoint._support.jobs.bars import Watcher, watched
from setpoint._support.jobs.processes import CRASH_MESSAGE
from setpoint._support.jobs.stopping import apart, end_group, end_with_parent, group_lives
from setpoint.errors import FitError, SetpointError
from setpoint.messages import Message

Outcome = TypeVar("Outcome")

_REPORT_EVERY = 0.05
"""The least time, in seconds, between two reports of a job's progress."""

_EXIT_WAIT = 1.0
"""The seconds that a worker may take to exit once its pipes have closed."""

_POLL_EVERY = 0.005
"""The seconds between looks at a worker that has been asked to end."""


class WorkerDiedError(FitError):
    """The worker's process ended before it had finished its job.

    Attributes:
        status: Its exit status, or minus the number of the signal that ended it.
    """

    status: int


class JobError(RuntimeError):
    """A job raised an error that is not the user's to mend. The message is its traceback."""


class _Order(NamedTuple):
    """A job, as the parent sends it to the worker."""

    pickled_job: bytes  # unpickled apart, so that a failure to do so counts as the job's
    wants_progress: bool


class _Progress(NamedTuple):
    """The reply that says what the job is doing, and the share done if that is known."""

    label: str
    share: float | None


class _Done(NamedTuple):
    """The reply that holds what the job returned."""

    outcome: Any


class _Refused(NamedTuple):
    """The reply for a job that raised a `SetpointError`, which is the user's to mend."""

    message: Message


class _Failed(NamedTuple):
    """The reply for a job that raised anything else."""

    traceback: str


class Worker:
    """A process that starts at once, and waits for jobs. It ends, with all that it started, when its parent does.

    Args:
        module: A module to import while it waits for its first job.
        finishes_job: Whether, if the parent is killed, the job under way goes on to its end first.
        grace: The seconds for which it and its children are asked to end before they are killed.
    """

    def __init__(self, module: str, *, finishes_job: bool = False, grace: float = 0.0) -> None:
        parent = None if finishes_job else os.getpid()
        start = f"from {__name__} import serve; serve({module!r}, {parent})"
        # -P keeps the user's files from shadowing modules. -u keeps what a job printed if it then crashes.
        words = [sys.executable, "-P", "-u", "-c", start]
        self._process = subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, **apart())
        self._grace = grace
        self._ending = threading.Lock()
        self._has_been_ended = False

    @property
    def alive(self) -> bool:
        """Whether its process is still running."""
        return self._process.poll() is None

    def do(self, job: Callable[[], Outcome], watcher: Watcher | None = None) -> Outcome:
        """Call the job in the worker, and return what it returns.

        Args:
            job: Anything that cloudpickle can send.
            watcher: It is told of the job's progress, in this thread.

        Raises:
            SetpointError: If the job raised one. It has the same message, with the same options.
            WorkerDiedError: If the process crashed, or was ended.
            JobError: If the job raised anything else.
        """
        import cloudpickle

        orders = self._process.stdin
        assert orders
        order = _Order(cloudpickle.dumps(job), wants_progress=watcher is not None)
        try:
            _send(order, orders)
        except (OSError, ValueError):
            raise self._died() from None
        while True:
            match self._next_reply():
                case _Progress(label, share) if watcher:
                    watcher(label, share)
                case _Done(outcome):
                    return outcome
                case _Refused(message):
                    raise SetpointError(message)
                case _Failed(trace):
                    raise JobError(trace)

    def ask_to_end(self) -> None:
        """Ask the worker and its children to end, without waiting."""
        if not self._has_been_ended:
            end_group(self._process.pid)

    def end(self) -> int:
        """End the worker and its children, and return its exit status. Any thread may call this, and more than once."""
        with self._ending:
            if not self._has_been_ended:
                if self._grace:
                    self.ask_to_end()
                    self._wait_out_grace()
                end_group(self._process.pid, forced=True)
                self._has_been_ended = True
                self._close_pipes()
        return self._process.wait()

    def _next_reply(self) -> object:
        replies = self._process.stdout
        assert replies
        try:
            pickled = pickle.load(replies)
        except (OSError, EOFError, ValueError, pickle.UnpicklingError):
            raise self._died() from None
        return pickle.loads(pickled)

    def _died(self) -> WorkerDiedError:
        # Wait first: killing the process at once could replace its own exit status with our signal.
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_EXIT_WAIT)
        error = WorkerDiedError(CRASH_MESSAGE)
        error.status = self.end()
        return error

    def _wait_out_grace(self) -> None:
        deadline = time.monotonic() + self._grace
        while (self.alive or group_lives(self._process.pid)) and time.monotonic() < deadline:
            time.sleep(_POLL_EVERY)

    def _close_pipes(self) -> None:
        for pipe in (self._process.stdin, self._process.stdout):
            assert pipe
            with suppress(OSError):
                pipe.close()


def serve(module: str, parent: int | None) -> None:
    """Be a worker: do jobs until the parent has gone. Then end, with whatever the jobs have left running.

    Args:
        module: A module to import first.
        parent: The id of a process whose end stops the worker at once. With None, a job under way is finished first.
    """
    orders, replies = _take_over_streams()
    if parent is not None:
        end_with_parent(parent)
    importlib.import_module(module)
    with suppress(OSError, EOFError, pickle.UnpicklingError):
        while True:
            order = pickle.loads(pickle.load(orders))
            _carry_out(order, replies)
    end_group(os.getpid(), forced=True)


def _take_over_streams() -> tuple[IO[bytes], IO[bytes]]:
    """Return the pipes for orders and replies, which then are no longer the standard input and output."""
    nothing = os.open(os.devnull, os.O_RDWR)
    orders = os.fdopen(os.dup(0), "rb")
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(nothing, 0)  # on Windows, loading a library waits for any read of the input
    os.dup2(2, 1)  # what a library prints must not get among the replies
    return orders, replies


def _carry_out(order: _Order, replies: IO[bytes]) -> None:
    watching = watched(_progress_sender(replies)) if order.wants_progress else nullcontext()
    try:
        job = pickle.loads(order.pickled_job)
        with watching:
            outcome = job()
        _send(_Done(outcome), replies)
    except SetpointError as error:
        _send(_Refused(error.message), replies)
    except Exception:
        _send(_Failed(traceback.format_exc()), replies)


def _progress_sender(replies: IO[bytes]) -> Watcher:
    last_sent = 0.0

    def send_progress(label: str, share: float | None) -> None:
        nonlocal last_sent
        is_new_stage = not share
        if is_new_stage or time.monotonic() - last_sent > _REPORT_EVERY:
            last_sent = time.monotonic()
            _send(_Progress(label, share), replies)

    return send_progress


def _send(content: object, pipe: IO[bytes]) -> None:
    import cloudpickle

    pickle.dump(cloudpickle.dumps(content), pipe)
    pipe.flush()
