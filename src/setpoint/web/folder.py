"""A study's folder, which the command line can run too: `study.toml`, its tables, and those that they replaced."""

import hashlib
import os
import re
import secrets
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path, PureWindowsPath

from setpoint.errors import OutputError
from setpoint.spec.declared import Spec
from setpoint.spec.file import spec_text
from setpoint.web.privacy import write_privately

STUDY = "study.toml"
"""The name of the study file."""

TABLES_TO_COMPARE = "replaced"
"""The subfolder for replaced tables that a newer one is still compared with."""

LONGEST_SUFFIX = 8
"""The most characters of a file's suffix that are kept in a name that we make up."""

_BACKUPS = "earlier"
"""The subfolder for copies of files that were replaced."""

_CONFIRMATION = "confirmation"
"""The subfolder for tables of confirmation runs."""

_LONGEST_NAME = 200
"""The most bytes of a file's name that are kept."""

_LONGEST_PATH = 259
"""The most characters that a path may have on Windows."""

_DRAFT_ROOM = 24
"""The characters by which a file's name is longer while it is being written."""

_SHORTEST_NAME = 20
"""The characters that a name may keep, however deep its folder lies."""

_RESERVED = re.compile(
    rf"(con|prn|aux|nul|com\d|lpt\d)(\..*)?|{_BACKUPS}|{_CONFIRMATION}|{TABLES_TO_COMPARE}|study\.toml|", re.IGNORECASE
)
"""Names that Windows keeps for devices, names that the folder uses itself, and the empty name."""


def bare_name(stated: str) -> str:
    """Return a name that came through a browser as the safe name of a file in the study's folder."""
    name = re.sub(r'[\x00-\x1f\x7f<>:"|?*]', "_", PureWindowsPath(stated).name)
    name = name.encode(errors="replace")[-_LONGEST_NAME:].decode(errors="ignore").strip(". ")
    return f"table-{name}" if _RESERVED.fullmatch(name) else name


def short_path(folder: Path, name: str) -> Path:
    """Return the path for a new file, with its name cut short if Windows could not open it otherwise.

    A digest stands for what is cut, so that two long names stay apart and one name always gives the same path.
    """
    folder_length = _windows_length(os.path.join(folder.absolute(), ""))  # noqa: PTH118  (with its last separator)
    room = max(_LONGEST_PATH - _DRAFT_ROOM - folder_length, _SHORTEST_NAME)
    if _windows_length(name) <= room:
        return folder / name
    ending = f"~{hashlib.sha256(name.encode()).hexdigest()[:6]}{Path(name).suffix[:LONGEST_SUFFIX]}"
    while _windows_length(name + ending) > room and name:
        name = name[:-1]
    return folder / (name + ending)


def _windows_length(text: str) -> int:
    """Count as Windows does, to which an emoji is two characters."""
    return len(text.encode("utf-16-le", errors="replace")) // 2


@dataclass(frozen=True)
class StudyFolder:
    """The files of one study. Whatever is replaced is first copied to `earlier`."""

    path: Path

    @property
    def study_file(self) -> Path:
        """The path of the study file."""
        return self.path / STUDY

    def table(self, name: str) -> Path:
        """Return where the table of this name is kept. One that is here already keeps its name, however long."""
        whole = self.path / bare_name(name)
        return whole if os.path.isfile(whole) else short_path(self.path, whole.name)  # noqa: PTH113  (never raises)

    def confined(self, spec: Spec) -> Spec:
        """Return the spec with its tables named as they are kept here, so that it names no file elsewhere."""
        if spec.data:
            spec = replace(spec, data=self.table(spec.data).name)
        if spec.materials:
            spec = replace(spec, materials=replace(spec.materials, table=self.table(spec.materials.table).name))
        return spec

    def keep_tables(self, tables: Mapping[str, bytes]) -> None:
        """Write tables by their names."""
        for name, content in tables.items():
            self._keep(self.table(name), content)

    def keep_confirmation(self, name: str, content: bytes) -> Path:
        """Write a table of confirmation runs, and return its path."""
        path = short_path(self.path / _CONFIRMATION, bare_name(name))
        self._keep(path, content)
        return path

    def keep_study(self, spec: Spec, saved: str) -> str:
        """Write the study file, and return its text.

        A file that is not as it was last `saved` was edited outside the app, and is set aside first.
        """
        text = spec_text(self.confined(spec), {})
        with self._locally():
            on_disk = self.study_file.read_bytes() if self.study_file.is_file() else None
        if on_disk not in (text.encode(), saved.encode()):
            self.set_aside(self.study_file)
        if on_disk != text.encode():
            self.write(self.study_file, text.encode())
        return text

    def set_aside(self, path: Path) -> None:
        """Copy a file that is about to be replaced."""
        stamp = f"{time.strftime('%Y-%m-%d-%H%M%S')}-{secrets.token_hex(2)}"
        with self._locally():
            if path.is_file():
                write_privately({short_path(self.path / _BACKUPS, f"{stamp}-{path.name}"): path.read_bytes()})

    def read(self, path: Path) -> bytes:
        """Return a file's content."""
        with self._locally():
            return path.read_bytes()

    def write(self, path: Path, content: bytes) -> None:
        """Write a file that only its owner can read."""
        with self._locally():
            write_privately({path: content})

    def local(self, message: str) -> str:
        """Return a message without the server's path to the folder."""
        return message.replace(f"{self.path}{os.sep}", "").replace(str(self.path), self.path.name)

    def _keep(self, path: Path, content: bytes) -> None:
        self.set_aside(path)
        self.write(path, content)

    @contextmanager
    def _locally(self) -> Iterator[None]:
        """Report a failure in the block as an `OutputError` that does not show the server's path."""
        try:
            yield
        except OSError as error:
            raise OutputError(f"The study's folder cannot be read: {error.strerror}.") from None
        except OutputError as error:
            raise OutputError(self.local(error.spelled("app"))) from None
