"""Workers as processes, joblib's or a cluster's, for work that would keep threads waiting on Python."""

import os
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures.process import BrokenProcessPool
from functools import partial
from typing import NoReturn, TypeVar

from setpoint._support.jobs.bars import progress
from setpoint._support.jobs.cluster import connected, remotely
from setpoint._support.jobs.stopping import end_with_parent
from setpoint._support.jobs.threads import as_threads_end, each, single_threaded
from setpoint.errors import FitError

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

CRASH = "The worker crashed, or ran out of memory."


def _give_up(_: object) -> NoReturn:
    raise FitError(f"{CRASH} Try a smaller model, or --jobs 1.")


def each_apart(work: Callable[[Item], Outcome], items: Sequence[Item], jobs: int, label: str) -> list[Outcome]:
    """As `each`."""
    found = dict(as_finished(work, items, jobs, label, _give_up))
    return [found[i] for i in range(len(items))]


def each_anywhere(work: Callable[[Item], Outcome], items: Sequence[Item], jobs: int, label: str) -> list[Outcome]:
    """As `each`, but on the cluster if one is connected."""
    return each_apart(work, items, jobs, label) if connected() else list(each(work, items, jobs, label))


def as_ready(
    work: Callable[[Item], Outcome], items: Sequence[Item], jobs: int, label: str, crashed: Callable[[Item], Outcome]
) -> Iterator[tuple[int, Outcome]]:
    """Each item's position and outcome, from the cluster if one is connected, and else from threads."""
    with progress(label, len(items)) as advance:
        for found in remotely(work, items, crashed) if connected() else as_threads_end(work, items, jobs):
            advance()
            yield found


def as_finished(
    work: Callable[[Item], Outcome], items: Sequence[Item], jobs: int, label: str, crashed: Callable[[Item], Outcome]
) -> Iterator[tuple[int, Outcome]]:
    """Each item's position and outcome. After a crash the items under way are tried alone, to find the one at fault."""
    waiting, suspects = dict(enumerate(items)), 0
    if connected():
        yield from as_ready(work, items, jobs, label, crashed)
        return
    with progress(label, len(items)) as advance:
        while waiting:
            batch = list(waiting.items())[: 1 if suspects else None]
            try:
                for i, outcome in _pooled(partial(_numbered, work), batch, min(jobs, len(items))):
                    del waiting[i]
                    advance()
                    yield i, outcome
                suspects = max(suspects - 1, 0)
            except BrokenProcessPool:
                if suspects:
                    yield batch[0][0], crashed(waiting.pop(batch[0][0]))
                suspects = 0 if suspects else 2 * jobs


def _numbered(work: Callable[[Item], Outcome], item: tuple[int, Item]) -> tuple[int, Outcome]:
    with single_threaded():
        return item[0], work(item[1])


def _pooled(work: Callable[[Item], Outcome], items: Sequence[Item], jobs: int) -> Iterator[Outcome]:
    from joblib import Parallel, delayed, parallel_config

    backend = parallel_config("loky", inner_max_num_threads=1, initializer=end_with_parent, initargs=(os.getpid(),))
    with backend, warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="joblib")  # of the tasks that an interruption drops
        yield from Parallel(jobs, return_as="generator_unordered", batch_size=1)(map(delayed(work), items))
