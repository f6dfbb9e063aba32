"""Doing the same work on many items in threads, for work that NumPy does."""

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
"""The longest single wait, in seconds. On Windows, Ctrl-C is noticed only when a wait ends."""

_AHEAD_PER_THREAD = 2
"""How many items for each thread are submitted ahead of the one whose outcome is awaited."""


def map_in_threads(work: Callable[[Item], Outcome], items: Sequence[Item], jobs: int, label: str) -> Iterator[Outcome]:
    """Yield each item's outcome, in order. Only a few outcomes wait in memory at a time.

    Args:
        work: It is called with one item at a time.
        items: What to work on.
        jobs: The number of threads.
        label: The name of the progress bar.
    """
    # A lone item gets no bar, so that the work inside it can show its own.
    bar = progress(label, len(items)) if len(items) > 1 else nullcontext(lambda: None)
    is_serial = jobs == 1 or len(items) == 1
    with single_threaded(), bar as advance:
        outcomes = map(work, items) if is_serial else _in_threads(work, items, jobs)
        for outcome in outcomes:
            advance()
            yield outcome


def _in_threads(work: Callable[[Item], Outcome], items: Sequence[Item], jobs: int) -> Iterator[Outcome]:
    pool = ThreadPoolExecutor(jobs)
    waiting: deque[Future[Outcome]] = deque()
    try:
        for item in items:
            waiting.append(pool.submit(work, item))
            if len(waiting) > _AHEAD_PER_THREAD * jobs:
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
        positions = {pool.submit(work, item): position for position, item in enumerate(items)}
        for future in positions:
            future.add_done_callback(ended.put)
        for _ in items:
            future = _next_of(ended)
            yield positions[future], future.result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _next_of(waiting: queue.SimpleQueue[Item]) -> Item:
    while True:
        with suppress(queue.Empty):
            return waiting.get(timeout=_WAKE_EVERY)


def core_count() -> int:
    """Return the number of cores that this process may use."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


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
