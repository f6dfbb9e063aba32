"""Reading a solver's results from its files, or from what it printed."""

import json
import re
from pathlib import Path
from typing import Any, NamedTuple

from setpoint import _command_lines as command_lines
from setpoint._support.names import printable, quote
from setpoint._support.store.locks import retry_while_locked
from setpoint.errors import SpecError
from setpoint.messages import Option, Phrase
from setpoint.simulation.outcomes import RunError

RESULT_FILES = ("results.json", "results.txt")
"""The files in which results are looked for when the user gives no `read` patterns."""

_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
"""The encodings in which a solver may write."""

_DRIVE = re.compile(r"[A-Za-z]:[\\/](?=.*:)")
"""A Windows drive at the start of `FILE:PATTERN`."""

_VALUE = (
    r"[-+]?(?:(?:\d+\.\d*|\.\d+)[-+]\d{3}\b|(?:\d+\.\d*|\.\d+|\d+(?:,\d+)?)(?:[eEdD][-+]?\d+)?"
    r"|(?i:nan|inf(?:inity)?)\b)"
)
"""A number, as C or Fortran writes it.

It also matches `NaN` and `3,75`. They are refused later, whereas passing over them here would silently take an earlier
or a partial number instead.
"""

_OVERFLOW = r"\*{3,}"
"""What Fortran writes for a number that does not fit its field."""

_UNIT = r"[(\[][^()\[\]]*[)\]] *[=:]"
"""A unit in brackets before an equals sign or a colon, whose digits are no value."""

_UNIT_OR_VALUE = re.compile(rf"{_UNIT}|(?<![\w.^])({_VALUE}|{_OVERFLOW})")
"""The next unit to pass over, or else the next value, which is its only group."""

_RESULT_LINE = re.compile(
    rf"^[ \t]*([^\W\d][^=\n]*?)[ \t]*=[ \t]*({_VALUE}|{_OVERFLOW})(?:[ \t]+\[?([^\d\s=\[][^\s=\]]*)\]?)?[ \t\r]*$",
    re.MULTILINE,
)
"""A line `name = number`, perhaps with a unit. Its groups are the name, the number and the unit."""

_FORTRAN_EXPONENT = re.compile(r"(?<=[\d.])(?:[dD]|(?=[-+]\d{3}$))")
"""The place of the `e` in Fortran's exponents, which have a D, or no letter if they have three digits."""


_FORM_OF_READ = Phrase(
    python='{NAME: "FILE:PATTERN"}, such as {"force": "job.dat:Total force"}',
    command='NAME=FILE:PATTERN, such as "force=job.dat:Total force"',
)
"""How to say where a result is found."""


class Reading(NamedTuple):
    """Where to find one result: a pattern in a file or, if `file` is empty, in what the solver printed."""

    file: str
    pattern: re.Pattern[str]

    @classmethod
    def of(cls, name: str, how: str) -> "Reading":
        """Parse `FILE:PATTERN`. On Windows, the colon of a drive belongs to the file."""
        drive = _DRIVE.match(how) if command_lines.WINDOWS else None
        colon = how.find(":", drive.end() if drive else 0)
        file = how[:colon]
        pattern = how[colon + 1 :]
        if colon < 0 or not name or not pattern:
            raise SpecError("Write ", Option("read"), " as ", _FORM_OF_READ, ".")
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
        for hit in reversed(list(self.pattern.finditer(text))):
            value = (hit[1] or "") if self.pattern.groups else _value_after(hit)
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
    last_lines = {name: (value, unit) for name, value, unit in _RESULT_LINE.findall(text)}
    if not last_lines:
        raise RunError(
            f"It wrote no {as_json} or {as_lines}, and printed no line NAME = NUMBER. See ", Option("read"), "."
        )
    results = {}
    for name, (value, unit) in last_lines.items():
        header = f"{name} [{unit}]" if unit else name
        results[header] = _number(header, value)
    return results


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


def _value_after(hit: re.Match[str]) -> str | None:
    """Return the next value on the line, past names and units such as `x1` and `[1/s] =`."""
    text = hit.string
    line_start = text.rfind("\n", 0, hit.start()) + 1
    line_end = text.find("\n", hit.end())
    if line_end < 0:
        line_end = len(text)
    # In a line such as `*** Total force *** 12.5`, the stars are decoration and not an overflow.
    is_banner = "*" in text[line_start : hit.start()]
    for value in _UNIT_OR_VALUE.findall(text[hit.end() : line_end]):
        if value and not (is_banner and "*" in value):
            return value
    return None


def _number(name: str, text: str) -> float:
    try:
        return float(_FORTRAN_EXPONENT.sub("e", text.strip()))
    except ValueError:
        raise RunError(f"It gave {quote(printable(text))} for {name}, which is not a number.") from None
