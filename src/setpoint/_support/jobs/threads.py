"""Workers as threads, for work that NumPy does."""

import os
import queue
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, nullcontext, suppress
from functools import cache
from typing import TYPE_CHECKING, TypeVar

from setpoint._support.jobs.bars import progress

if TYPE_CHECKING:
    from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

_WAKE_EVERY = 0.1
"""The longest wait, in seconds. On Windows, Ctrl-C does not wake a wait, and is noticed only when it ends."""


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
                yield _outcome_of(waiting.popleft())
        while waiting:
            yield _outcome_of(waiting.popleft())
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _outcome_of(future: Future[Outcome]) -> Outcome:
    while not future.done():
        wait([future], _WAKE_EVERY)
    return future.result()


def as_threads_end(work: Callable[[Item], Outcome], items: Sequence[Item], jobs: int) -> Iterator[tuple[int, Outcome]]:
    """Yield each item's position and outcome, in the order in which they end."""
    pool = ThreadPoolExecutor(jobs)
    ended: queue.SimpleQueue[Future[Outcome]] = queue.SimpleQueue()
    try:
        places = {pool.submit(work, item): i for i, item in enumerate(items)}
        for future in places:
            future.add_done_callback(ended.put)
        for _ in items:
            future = _next_of(ended)
            yield places[future], future.result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _next_of(waiting: queue.SimpleQueue[Item]) -> Item:
    while True:
        with suppress(queue.Empty):
            return waiting.get(timeout=_WAKE_EVERY)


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
