"""Reading a solver's results from its files, or from what it printed."""

import json
import re
from pathlib import Path
from typing import Any, NamedTuple

from setpoint import _command_lines as command_lines
from setpoint._support.names import printable, quote
from setpoint._support.store.locks import retry_while_locked
from setpoint.errors import SpecError
from setpoint.simulation.outcomes import RunError

RESULT_FILES = ("results.json", "results.txt")

_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
_DRIVE = re.compile(r"[A-Za-z]:[\\/](?=.*:)")
# Also what stands in a number's place and is none, so that an earlier or a partial one is never taken instead.
_VALUE = (
    r"[-+]?(?:(?:\d+\.\d*|\.\d+)[-+]\d{3}\b|(?:\d+\.\d*|\.\d+|\d+(?:,\d+)?)(?:[eEdD][-+]?\d+)?"
    r"|(?i:nan|inf(?:inity)?)\b)"
)
_OVERFLOW = r"\*{3,}"
_UNIT = r"[(\[][^()\[\]]*[)\]] *[=:]"
_NEXT = re.compile(rf"{_UNIT}|(?<![\w.^])({_VALUE}|{_OVERFLOW})")
_LINE = re.compile(
    rf"^[ \t]*([^\W\d][^=\n]*?)[ \t]*=[ \t]*({_VALUE}|{_OVERFLOW})(?:[ \t]+\[?([^\d\s=\[][^\s=\]]*)\]?)?[ \t\r]*$",
    re.MULTILINE,
)


class Reading(NamedTuple):
    """Where to find one result. No file means what the solver printed."""

    file: str
    pattern: re.Pattern[str]

    @classmethod
    def of(cls, name: str, how: str) -> "Reading":
        """Parse `FILE:PATTERN`. On Windows, the colon of a drive belongs to the file."""
        drive = _DRIVE.match(how) if command_lines.WINDOWS else None
        colon = how.find(":", drive.end() if drive else 0)
        file, pattern = how[:colon], how[colon + 1 :]
        if colon < 0 or not name or not pattern:
            raise SpecError(f"Write --read as NAME=FILE:PATTERN, such as {quote('force=job.dat:Total force')}.")
        try:
            return cls(file, re.compile(pattern, re.MULTILINE))
        except re.error as error:
            raise SpecError(f"The pattern for {name} cannot be read: {error}.") from None

    @property
    def is_shared(self) -> bool:
        """Whether the file lies outside the run's folder, so that every run writes the same one."""
        path = Path(self.file)
        return bool(path.anchor) or ".." in path.parts

    def value(self, name: str, printed: str) -> float:
        """Return the pattern's group at its last match, or else the number that follows that match."""
        text = _read_text(self.file) if self.file else printed
        for found in reversed(list(self.pattern.finditer(text))):
            value = (found[1] or "") if self.pattern.groups else _following(found)
            if value is not None:
                return _number(name, value)
        raise RunError(f"{self.file or 'What it printed'} has nothing that matches the pattern for {name}.")


def announced_results(printed: str) -> Any:
    """Return what is in results.json, or else the lines `name = number` of results.txt or of what was printed."""
    as_json, as_lines = RESULT_FILES
    if Path(as_json).is_file():
        text = _read_text(as_json)
        try:
            return json.loads(text)
        except ValueError as error:
            raise RunError(f"{as_json} cannot be read: {error}.") from None
    text = _read_text(as_lines) if Path(as_lines).is_file() else printed
    last = {name: (f"{name} [{unit}]" if unit else name, value) for name, value, unit in _LINE.findall(text)}
    if not last:
        raise RunError(f"It wrote no {as_json} or {as_lines}, and printed no line NAME = NUMBER. See --read.")
    return {name: _number(name, value) for name, value in last.values()}


def solver_text(content: bytes) -> str:
    """Decode a solver's output, and end each line with a line feed alone."""
    import chardet

    encoding = chardet.detect(content, include_encodings=_ENCODINGS, max_bytes=len(content) + 1)["encoding"]
    text = content.decode(encoding or "utf-8", errors="replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _read_text(file: str) -> str:
    try:
        return solver_text(retry_while_locked(Path(file).read_bytes))
    except OSError as error:
        raise RunError(f"{file} cannot be read: {error.strerror}. Close it if it is open.") from None


def _following(found: re.Match[str]) -> str | None:
    """The next value on the line, past labels such as `x1` and `[1/s] =`. A banner's stars are no overflow."""
    text, end = found.string, found.string.find("\n", found.end())
    banner = "*" in text[text.rfind("\n", 0, found.start()) + 1 : found.start()]
    values = _NEXT.findall(text[found.end() : end if end >= 0 else None])
    return next((value for value in values if value and not (banner and "*" in value)), None)


def _number(name: str, text: str) -> float:
    """Fortran writes exponents with D, and those of three digits with no letter."""
    try:
        return float(re.sub(r"(?<=[\d.])(?:[dD]|(?=[-+]\d{3}$))", "e", text.strip()))
    except ValueError:
        raise RunError(f"It gave {quote(printable(text))} for {name}, which is not a number.") from None
