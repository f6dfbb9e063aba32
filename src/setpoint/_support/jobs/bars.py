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

_PATIENCE = 0.5  # seconds before a bar appears
_SHOWING = threading.Lock()  # work inside other work gets no bar of its own

Watcher = Callable[[str, float | None], None]  # is told what is being done, and the share done if that is known
_WATCHER: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


@contextmanager
def watched(watcher: Watcher) -> Iterator[None]:
    """Within it, progress goes to the watcher, and not to a terminal."""
    token = _WATCHER.set(watcher)
    try:
        yield
    finally:
        _WATCHER.reset(token)


@contextmanager
def progress(label: str, total: int | None = None) -> Iterator[Callable[[], None]]:
    """A function to call after each step. On a terminal, work that takes a while gets a bar on standard error."""
    watcher = _WATCHER.get()
    if _SHOWING.locked() or not (watcher or (sys.stderr and sys.stderr.isatty())):
        yield lambda: None
    elif watcher:
        with _SHOWING:
            steps = itertools.count(1)
            watcher(label, 0.0 if total else None)
            yield lambda: watcher(label, next(steps) / total if total else None)
    else:
        with _SHOWING, _bar(label, total) as advance:
            yield advance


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
