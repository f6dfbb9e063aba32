"""Writing a set of files so that a failure or an interruption leaves the earlier ones whole."""

import os
import secrets
import signal
import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from setpoint.errors import OutputError


def check_targets(targets: Iterable[Path], *, inputs: Iterable[Path] = (), replace: bool = True) -> None:
    """Refuse a target that is an input, a folder, or (without `replace`) there already."""
    inputs = [path for path in inputs if path.exists()]
    for target in targets:
        if not os.path.exists(target):  # noqa: PTH110  (Path.exists raises on some bad paths)
            continue
        if any(target.samefile(path) for path in inputs):
            raise OutputError(f"{target} is an input, and would be overwritten. Write somewhere else.")
        if target.is_dir():
            raise OutputError(f"{target} is a folder, so the file cannot be written. Write somewhere else.")
        if not replace:
            raise OutputError(f"{target} exists, and is left as it is. Remove it, or write somewhere else.")


def write_files(files: Mapping[Path, bytes], *, inputs: Iterable[Path] = (), replace: bool = True) -> None:
    """Write every file beside its target first; only then move them all into place."""
    check_targets(files, inputs=inputs, replace=replace)
    drafts = {target: target.with_name(f".{target.name}.{secrets.token_hex(4)}.part") for target in files}
    try:
        for target, draft in drafts.items():
            target.parent.mkdir(parents=True, exist_ok=True)
            if target.exists():
                target.open("ab").close()  # fails now if a spreadsheet program holds the file
            with draft.open("xb") as file:
                file.write(files[target])
                file.flush()
                os.fsync(file.fileno())
        with _uninterrupted():
            for target, draft in drafts.items():
                draft.replace(target)
    except OSError as error:
        reason = f"{target.parent} is not a folder" if isinstance(error, FileExistsError) else error.strerror
        raise OutputError(
            f"{target} cannot be written: {reason}. Close it if it is open, or write elsewhere."
        ) from None
    finally:
        for draft in drafts.values():
            if os.path.exists(draft):  # noqa: PTH110
                draft.unlink()


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Put off Ctrl-C and termination until the block ends."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    caught: list[int] = []
    before = {kind: signal.signal(kind, lambda n, _: caught.append(n)) for kind in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        for kind, handler in before.items():
            signal.signal(kind, handler)
        for number in caught:
            signal.raise_signal(number)
