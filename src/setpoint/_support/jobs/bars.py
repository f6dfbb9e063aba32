"""Progress bars."""

import itertools
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING

from setpoint._support.names import printable

if TYPE_CHECKING:
    from rich.console import RenderableType

_PATIENCE = 0.5
"""The seconds before a bar appears."""

_SHOWING = threading.Lock()
"""Held while progress is being shown, since work inside other work gets no bar of its own."""

Watcher = Callable[[str, float | None], None]
"""A function that is called with what is being done, and with the share done if that is known."""

_WATCHER: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


@contextmanager
def watched(watcher: Watcher) -> Iterator[None]:
    """Send the progress of work within the block to the watcher, and not to a terminal."""
    token = _WATCHER.set(watcher)
    try:
        yield
    finally:
        _WATCHER.reset(token)


@contextmanager
def progress(label: str, total: int | None = None) -> Iterator[Callable[[], None]]:
    """Show the progress of the block, which is given a function to call after each step.

    On a terminal, work that takes a while gets a bar on standard error.

    Args:
        label: What is being done, such as `Fitting`.
        total: The number of steps, if it is known.
    """
    watcher = _WATCHER.get()
    if _SHOWING.locked() or not (watcher or _has_terminal()):
        yield lambda: None
    elif watcher:
        with _SHOWING:
            steps = itertools.count(1)
            watcher(label, 0.0 if total else None)
            yield lambda: watcher(label, next(steps) / total if total else None)
    else:
        with _SHOWING, _bar(label, total) as advance:
            yield advance


def _has_terminal() -> bool:
    return sys.stderr is not None and sys.stderr.isatty()


@contextmanager
def _bar(label: str, total: int | None) -> Iterator[Callable[[], None]]:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

    started = time.monotonic()

    class PatientProgress(Progress):
        def get_renderable(self) -> "RenderableType":
            return super().get_renderable() if time.monotonic() - started > _PATIENCE else ""

    columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn(), TimeElapsedColumn()
    with PatientProgress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(printable(label), total=total)
        yield lambda: bar.advance(task)
