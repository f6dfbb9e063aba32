"""Sending work to the workers of a Dask cluster."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

from setpoint._support.extras import import_optional
from setpoint._support.jobs.threads import single_threaded
from setpoint._support.names import quote
from setpoint.errors import SpecError

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

_CONNECT_TIMEOUT = 10
"""The seconds to wait for a scheduler to answer."""

_CLIENT: ContextVar[Any] = ContextVar("client", default=None)


@contextmanager
def on_cluster(scheduler: str | None) -> Iterator[None]:
    """Connect to the scheduler, if one is named, so that work within the block can go to its cluster."""
    if scheduler is None:
        yield
        return
    dask = import_optional("distributed")
    try:
        client = dask.Client(scheduler, timeout=_CONNECT_TIMEOUT, set_as_default=False)
    except (OSError, ValueError, TypeError):
        raise SpecError(
            f"No Dask scheduler answers at {quote(scheduler)}. Give the address that it prints, as tcp://HOST:8786."
        ) from None
    token = _CLIENT.set(client)
    try:
        yield
    finally:
        _CLIENT.reset(token)
        client.close()


def connected() -> bool:
    """Return whether this is within `on_cluster`, with a scheduler named."""
    return _CLIENT.get() is not None


def remotely(
    work: Callable[[Item], Outcome], items: Sequence[Item], crashed: Callable[[Item], Outcome]
) -> Iterator[tuple[int, Outcome]]:
    """Yield each item's position and outcome as it ends on the cluster.

    Dask hands the work of a worker that dies to another. If it gives up on an item, `crashed` gives its outcome.
    """
    dask = import_optional("distributed")
    client = _CLIENT.get()
    positions = {client.submit(_call, work, _Opaque(item), pure=False): position for position, item in enumerate(items)}
    for future in dask.as_completed(list(positions), loop=client.loop):
        position = positions.pop(future)
        try:
            yield position, future.result()
        except dask.KilledWorker:
            yield position, crashed(items[position])
        except (dask.CancelledError, dask.comm.CommClosedError):
            raise SpecError("The Dask scheduler has gone. Start it again, and repeat this command.") from None


class _Opaque:
    """A wrapper that hides an item from Dask, which looks into tuples and dictionaries for tasks of its own."""

    def __init__(self, item: Any) -> None:
        self.item = item


def _call(work: Callable[[Any], Outcome], wrapped: _Opaque) -> Outcome:
    with single_threaded():
        return work(wrapped.item)
