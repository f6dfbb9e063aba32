"""Workers and progress bars."""

import os
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from functools import cache
from typing import TYPE_CHECKING, TypeVar

from setpoint.names import printable

if TYPE_CHECKING:
    from rich.console import RenderableType
    from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

_PATIENCE = 0.5  # seconds before a bar appears
_DRAWING = threading.Lock()  # work inside other work gets no bar of its own


def each(work: Callable[[Item], Outcome], items: Sequence[Item], jobs: int, label: str) -> Iterator[Outcome]:
    """`work` on every item, in order, on `jobs` threads. Only a few outcomes wait in memory at a time."""
    with single_threaded(), progress(label, len(items)) if len(items) > 1 else nullcontext(lambda: None) as advance:
        for outcome in map(work, items) if jobs == 1 or len(items) == 1 else _in_threads(work, items, jobs):
            advance()
            yield outcome


def _in_threads(work: Callable[[Item], Outcome], items: Sequence[Item], jobs: int) -> Iterator[Outcome]:
    pool = ThreadPoolExecutor(jobs)
    waiting: deque[Future[Outcome]] = deque()
    try:
        for item in items:
            waiting.append(pool.submit(work, item))
            if len(waiting) > 2 * jobs:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def single_threaded() -> Iterator[None]:
    """Hold BLAS to one thread: faster on small matrices, and sums round alike on any number of cores."""
    with _thread_pools().limit(limits=1):
        yield


@cache
def _thread_pools() -> "ThreadpoolController":
    import scipy.linalg  # noqa: F401  (its BLAS must be loaded to be found)
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


@contextmanager
def progress(label: str, total: int | None = None) -> Iterator[Callable[[], None]]:
    """A function to call after each step. On a terminal, work that takes a while gets a bar on standard error."""
    if _DRAWING.locked() or sys.stderr is None or not sys.stderr.isatty():
        yield lambda: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

    started = time.monotonic()

    class PatientProgress(Progress):
        def get_renderable(self) -> "RenderableType":
            return super().get_renderable() if time.monotonic() - started > _PATIENCE else ""

    columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn(), TimeElapsedColumn()
    with (
        _DRAWING,
        PatientProgress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar,
    ):
        task = bar.add_task(printable(label), total=total)
        yield lambda: bar.advance(task)
