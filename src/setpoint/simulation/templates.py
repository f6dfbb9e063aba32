"""A solver's input files, which are copied into each run's folder with their placeholders filled in."""

import codecs
import re
import stat
from collections.abc import Mapping, Sequence
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from setpoint._support.store.locks import retry_while_locked
from setpoint.errors import SpecError
from setpoint.simulation.outcomes import LOCK, LOG, OUTCOME, Value
from setpoint.simulation.placeholders import fill_placeholders
from setpoint.simulation.readings import RESULT_FILES

_UTF_16 = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
"""The encoding that each byte-order mark announces."""

_STRAY_FILE = re.compile(
    r"(eh)?thumbs\.db|desktop\.ini|\.ds_store|\._.+|\.directory|~\$.+|\.~lock\..+#|\..+\.swp|__pycache__", re.IGNORECASE
)
"""The names of files that file managers, editors and Python leave in a folder unasked."""


class Template(NamedTuple):
    """A file, which is kept byte for byte but for its placeholders."""

    content: bytes
    mode: int  # its permissions, so that a script stays one that can be run

    @property
    def text(self) -> str | None:
        """The text in which to look for placeholders, or None if the file is binary."""
        try:
            text = self.content.decode(self._encoding, errors="surrogateescape")
        except UnicodeDecodeError:
            return None
        return None if "\0" in text else text

    @property
    def identity(self) -> tuple[str, bool, int]:
        """The content, whether it is free of NUL bytes, and the permissions, for a fingerprint to digest.

        Keep this tuple as it is, or users' campaigns will make every finished run again.
        """
        return self.content.decode(errors="surrogateescape"), b"\0" not in self.content, self.mode

    @property
    def _encoding(self) -> str:
        # Any encoding that extends ASCII passes through UTF-8 unchanged, as surrogates.
        return _UTF_16.get(self.content[:2], "utf-8")

    def write(self, path: Path, values: Mapping[str, Value]) -> None:
        """Write the file for a run with these inputs."""
        content = self.content
        text = self.text
        if text is not None and "{{" in text:
            content = fill_placeholders(text, values).encode(self._encoding, errors="surrogateescape")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        path.chmod(self.mode | stat.S_IRUSR | stat.S_IWUSR)


def read_templates(paths: Sequence[Path], *, with_stray_files: bool = False) -> dict[str, Template]:
    """Read files, and the contents of folders, by the paths that they will have in a run's folder.

    A file with the name of a result file, or of one of setpoint's own in that folder, is left out.
    """
    templates: dict[str, Template] = {}
    for path in paths:
        for name, file in _files(path, with_stray_files).items():
            if name in (*RESULT_FILES, LOCK, LOG, OUTCOME):
                continue
            template = _read(file)
            if templates.setdefault(name, template) != template:
                raise SpecError(f"Two templates would both be {name} in a run's folder. Name a folder that holds both.")
    return templates


def _files(path: Path, with_stray_files: bool) -> dict[str, Path]:
    if not path.exists():
        raise SpecError(f"The template {path} does not exist.")
    if not path.is_dir():
        return {path.name: path}
    files = {file.relative_to(path).as_posix(): file for file in sorted(path.rglob("*")) if file.is_file()}
    return {name: file for name, file in files.items() if with_stray_files or not _is_stray(name)}


def _is_stray(name: str) -> bool:
    return any(_STRAY_FILE.fullmatch(part) for part in PurePosixPath(name).parts)


def _read(file: Path) -> Template:
    try:
        return Template(retry_while_locked(file.read_bytes), file.stat().st_mode & 0o777)
    except OSError as error:
        raise SpecError(f"The template {file} cannot be read: {error.strerror}. Close it if it is open.") from None
