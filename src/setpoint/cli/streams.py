"""Standard streams that may be full, closed, or a pipe whose reader has gone."""

import errno
import io
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from typing import Any, TextIO

READER_GONE = 141
"""The exit status that a shell gives any program whose reader stops early, as `head` does."""

_ERROR_STATUS = 2
"""The exit status after any other failure of standard output, which is the same as for bad input."""


class OutputLostError(Exception):
    """Standard output has failed. It is no OSError, so that it is not taken for the failure of some file."""


class _GuardedStream:
    """A text stream that remembers its first failure, and discards what it is given from then on.

    If it `is_needed`, every write from that failure on also raises `OutputLostError`.
    """

    def __init__(self, stream: TextIO, *, is_needed: bool) -> None:
        self.failure: OSError | None = None
        self._stream = stream
        self._is_needed = is_needed
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        with self._guarded():
            self._stream.write(text)
        return len(text)

    def writelines(self, lines: Iterable[str]) -> None:
        for line in lines:
            self.write(line)

    def flush(self) -> None:
        with self._guarded():
            self._stream.flush()

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            # Python flushes the stream again as it exits, and would report the same failure.
            with suppress(OSError), open(os.devnull, "wb") as nowhere:  # noqa: PTH123
                os.dup2(nowhere.fileno(), self._stream.fileno())
            self.failure = self.failure or error
        if self.failure and self._is_needed:
            raise OutputLostError


@contextmanager
def guarded_streams() -> Iterator[None]:
    """Run a command with UTF-8 streams, and exit with its status, which is not 0 if standard output has failed.

    If standard error fails there is nowhere to say so, and the command goes on.
    """
    _reserve_descriptors()
    output = _GuardedStream(sys.stdout or _stream_on(1), is_needed=True)
    messages = _GuardedStream(sys.stderr or _stream_on(2), is_needed=False)
    status: int | str | None = 0
    with redirect_stdout(output), redirect_stderr(messages):
        try:
            with suppress(OutputLostError):
                yield
        except SystemExit as stop:
            status = stop.code
        with suppress(OutputLostError):
            output.flush()
        if output.failure and not status:
            status = _report(output.failure)
        messages.flush()
    sys.exit(status)


def _reserve_descriptors() -> None:
    """Occupy each standard descriptor that is closed, lest a file or a worker's pipe gets its number.

    It is opened for reading only, so that writing to it still fails.
    """
    for descriptor in (0, 1, 2):
        try:
            os.fstat(descriptor)
        except OSError:
            os.set_inheritable(os.open(os.devnull, os.O_RDONLY), True)


def _stream_on(descriptor: int) -> TextIO:
    return open(descriptor, "w", encoding="utf-8", closefd=False)


def _report(error: OSError) -> int:
    """Say why standard output failed, unless its reader just wanted no more. Return the exit status."""
    # Windows reports a pipe without a reader as an invalid argument.
    if error.errno in (errno.EPIPE, errno.EINVAL):
        return READER_GONE
    reason = "It is closed" if error.errno == errno.EBADF else error.strerror
    print(f"Error: Standard output cannot be written. {reason}. Send it somewhere else.", file=sys.stderr)
    return _ERROR_STATUS
