"""Writing a set of files so that a failure or an interruption leaves the earlier ones whole."""

import os
import shutil
import signal
import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from setpoint._support.names import join
from setpoint._support.store.drafts import clear_stale_drafts, draft_for
from setpoint._support.store.locks import retry_while_locked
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
    """Write all of the files, or none.

    Each is written beside its target first, and only then are they moved into place. If a target stays locked by
    another program, those that were moved before it are put back.

    Args:
        files: The content of each target.
        inputs: Files that must not be overwritten.
        replace: Whether a target may exist.

    Raises:
        OutputError: It names the file that cannot be written.
    """
    check_targets(files, inputs=inputs, replace=replace)
    for folder in {target.parent for target in files}:
        clear_stale_drafts(folder)
    drafts = {target: draft_for(target) for target in files}
    existing = [target for target in files if os.path.exists(target)]  # noqa: PTH110
    # A single file is replaced in one step, so it never has to be put back.
    backups = {target: draft_for(target) for target in existing} if len(files) > 1 else {}
    try:
        for target, draft in drafts.items():
            with _naming_failure(target):
                if target in existing:
                    # This fails now, before anything has changed, if a spreadsheet program holds the file.
                    retry_while_locked(partial(target.open, "ab")).close()
                if target in backups:
                    retry_while_locked(partial(shutil.copy2, target, backups[target]))
                _write_draft(draft, files[target])
        with _uninterrupted():
            _move_into_place(drafts, backups)
    finally:
        for draft in [*drafts.values(), *backups.values()]:
            with suppress(OSError):
                draft.unlink()


def _write_draft(draft: Path, content: bytes) -> None:
    draft.parent.mkdir(parents=True, exist_ok=True)
    with draft.open("xb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def _move_into_place(drafts: Mapping[Path, Path], backups: Mapping[Path, Path]) -> None:
    moved: list[Path] = []
    try:
        for target, draft in drafts.items():
            with _naming_failure(target):
                retry_while_locked(partial(draft.replace, target))
            moved.append(target)
    except OutputError as error:
        stuck = [target.name for target in moved if not _put_back(target, backups.get(target))]
        if stuck:
            consequence = f" Until then {join(stuck)} will be newer than the other files."
            raise OutputError(error.message, consequence) from None
        raise


def _put_back(target: Path, backup: Path | None) -> bool:
    """Undo the move of a draft, and return whether that worked."""
    try:
        retry_while_locked(partial(backup.replace, target) if backup else target.unlink)
    except OSError:
        return False
    return True


@contextmanager
def _naming_failure(target: Path) -> Iterator[None]:
    """Turn an `OSError` in the block into an `OutputError` that names the target."""
    try:
        yield
    except OSError as error:
        reason = f"{target.parent} is not a folder" if isinstance(error, FileExistsError) else error.strerror
        raise OutputError(
            f"{target} cannot be written: {reason}. Close it if it is open, or write elsewhere."
        ) from None


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Put off Ctrl-C and termination until the block ends."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    caught: list[int] = []

    def put_off(number: int, _frame: object) -> None:
        caught.append(number)

    earlier_handlers = {kind: signal.signal(kind, put_off) for kind in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        for kind, handler in earlier_handlers.items():
            signal.signal(kind, handler)
        for number in caught:
            signal.raise_signal(number)
