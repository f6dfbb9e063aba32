"""Workers of a Dask cluster."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

from setpoint._support.extras import need
from setpoint._support.jobs.threads import single_threaded
from setpoint._support.names import quote
from setpoint.errors import SpecError

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

_PATIENCE = 10  # seconds to connect
_CLIENT: ContextVar[Any] = ContextVar("client", default=None)


@contextmanager
def on_cluster(scheduler: str | None) -> Iterator[None]:
    """Within it, work that can go to a cluster goes to that scheduler's, if one is named."""
    if scheduler is None:
        yield
        return
    dask = need("distributed")
    try:
        client = dask.Client(scheduler, timeout=_PATIENCE, set_as_default=False)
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
    return _CLIENT.get() is not None


def remotely(
    work: Callable[[Item], Outcome], items: Sequence[Item], crashed: Callable[[Item], Outcome]
) -> Iterator[tuple[int, Outcome]]:
    """Each item's position and outcome, as they end. Dask hands the work of a worker that dies to another."""
    dask, client = need("distributed"), _CLIENT.get()
    places = {client.submit(_call, work, _Whole(item), pure=False): i for i, item in enumerate(items)}
    for future in dask.as_completed(list(places), loop=client.loop):
        i = places.pop(future)
        try:
            yield i, future.result()
        except dask.KilledWorker:
            yield i, crashed(items[i])
        except (dask.CancelledError, dask.comm.CommClosedError):
            raise SpecError("The Dask scheduler has gone. Start it again, and repeat this command.") from None


class _Whole:
    """Dask looks into tuples and dictionaries for tasks of its own. It leaves this alone."""

    def __init__(self, item: Any) -> None:
        self.item = item


def _call(work: Callable[[Any], Outcome], whole: _Whole) -> Outcome:
    with single_threaded():
        return work(whole.item)
