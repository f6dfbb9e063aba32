"""Doing the same work on many items in processes, for work that would keep threads waiting on Python.

The processes are joblib's, or a cluster's if one is connected. In each function `work` is called with one item at a
time, `jobs` is the number of workers on this machine, and `label` names the progress bar.
"""

import os
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures.process import BrokenProcessPool
from functools import partial
from typing import NoReturn, TypeVar

from setpoint._support.jobs.bars import progress
from setpoint._support.jobs.cluster import connected, remotely
from setpoint._support.jobs.stopping import end_with_parent
from setpoint._support.jobs.threads import as_threads_end, map_in_threads, single_threaded
from setpoint.errors import FitError
from setpoint.messages import Option

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

CRASH_MESSAGE = "The worker crashed, or ran out of memory."
"""What the user is told of a process that ended without an answer."""

_UNDER_WAY_PER_WORKER = 2
"""How many items joblib hands out for each worker at a time. Any of them may have caused a crash."""


def map_in_processes(work: Callable[[Item], Outcome], items: Sequence[Item], jobs: int, label: str) -> list[Outcome]:
    """Return each item's outcome, in order, from processes.

    Raises:
        FitError: If an item crashes its process.
    """
    outcomes = dict(as_processes_end(work, items, jobs, label, _give_up))
    return [outcomes[position] for position in range(len(items))]


def map_in_threads_or_cluster(
    work: Callable[[Item], Outcome], items: Sequence[Item], jobs: int, label: str
) -> list[Outcome]:
    """Return each item's outcome, in order, from the cluster if one is connected, and else from threads."""
    if connected():
        return map_in_processes(work, items, jobs, label)
    return list(map_in_threads(work, items, jobs, label))


def as_ready(
    work: Callable[[Item], Outcome], items: Sequence[Item], jobs: int, label: str, crashed: Callable[[Item], Outcome]
) -> Iterator[tuple[int, Outcome]]:
    """Yield each item's position and outcome as it ends, from the cluster if one is connected, and else from threads.

    `crashed` gives the outcome of an item that keeps killing the cluster's workers.
    """
    with progress(label, len(items)) as advance:
        ending = remotely(work, items, crashed) if connected() else as_threads_end(work, items, jobs)
        for position, outcome in ending:
            advance()
            yield position, outcome


def as_processes_end(
    work: Callable[[Item], Outcome], items: Sequence[Item], jobs: int, label: str, crashed: Callable[[Item], Outcome]
) -> Iterator[tuple[int, Outcome]]:
    """Yield each item's position and outcome as it ends, from processes.

    A crash breaks the whole pool. The items that were under way are then tried one at a time, to find the one at fault,
    and `crashed` gives its outcome.
    """
    if connected():
        yield from as_ready(work, items, jobs, label, crashed)
        return
    waiting = dict(enumerate(items))
    n_suspects = 0  # how many of the first waiting items are still to be tried alone
    with progress(label, len(items)) as advance:
        while waiting:
            batch = list(waiting.items())
            if n_suspects:
                batch = batch[:1]
            try:
                for position, outcome in _in_processes(partial(_with_position, work), batch, min(jobs, len(items))):
                    del waiting[position]
                    advance()
                    yield position, outcome
                n_suspects = max(n_suspects - 1, 0)
            except BrokenProcessPool:
                if n_suspects:  # The item was alone, so it is the one at fault.
                    [(position, item)] = batch
                    del waiting[position]
                    yield position, crashed(item)
                    n_suspects = 0
                else:
                    n_suspects = _UNDER_WAY_PER_WORKER * jobs


def _give_up(_item: object) -> NoReturn:
    raise FitError(f"{CRASH_MESSAGE} Try a smaller model, or ", Option("jobs", 1), ".")


def _with_position(work: Callable[[Item], Outcome], placed_item: tuple[int, Item]) -> tuple[int, Outcome]:
    position, item = placed_item
    with single_threaded():
        return position, work(item)


def _in_processes(work: Callable[[Item], Outcome], items: Sequence[Item], jobs: int) -> Iterator[Outcome]:
    from joblib import Parallel, delayed, parallel_config

    backend = parallel_config("loky", inner_max_num_threads=1, initializer=end_with_parent, initargs=(os.getpid(),))
    with backend, warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="joblib")  # of the tasks that an interruption drops
        yield from Parallel(jobs, return_as="generator_unordered", batch_size=1)(map(delayed(work), items))
