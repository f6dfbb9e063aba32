"""An external solver: its commands, and how one run of them is made."""

import json
import os
import re
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from setpoint._command_lines import is_batch_file, process_arguments, split_line
from setpoint._support.jobs.cluster import connected
from setpoint._support.names import quote
from setpoint._support.store.locks import retry_while_locked
from setpoint.errors import SpecError
from setpoint.simulation.outcomes import LOG, RunError, Value
from setpoint.simulation.placeholders import PLACEHOLDER, filled, names_in, shortened_numbers
from setpoint.simulation.results import Reading, announced_results, solver_text
from setpoint.simulation.simulators import digest
from setpoint.simulation.templates import Template, read_templates

_SCRIPTS = (".py", ".sh", ".m", ".jl", ".r", ".pl", ".js", ".ps1", ".bat", ".cmd", ".vbs")

_LARGEST_SCRIPT = 1_000_000
"""The size in bytes up to which a program or a script counts in the fingerprint by its content, and not its path."""

_COPIED = 1_000_000_000
"""The time given to a template's copy, which tells it from what the solver writes an instant later."""


@dataclass(frozen=True)
class Command:
    """A simulator that is one or more programs."""

    steps: tuple[tuple[str, ...], ...]
    templates: dict[str, Template]  # by their paths in a run's folder
    readings: dict[str, Reading]
    fingerprint: str
    former_fingerprint: str

    @classmethod
    def of(
        cls, commands: Sequence[str | Sequence[str]], templates: Sequence[Path], read: Mapping[str, str]
    ) -> "Command":
        files = read_templates(templates)
        steps = tuple(_words(command, files) for command in commands)
        readings = {name: Reading.of(name, how) for name, how in read.items()}
        fingerprint = former = _fingerprint(steps, files, read)
        with suppress(SpecError):  # then release 0.2.0, which counted Thumbs.db and the like, could not have run either
            former = _fingerprint(steps, read_templates(templates, with_litter=True), read)
        return cls(steps, files, readings, fingerprint, former)

    @property
    def outputs(self) -> Mapping[str, str | None]:
        return dict.fromkeys(self.readings)

    @property
    def shares_a_file(self) -> bool:
        """Whether runs at the same time would overwrite each other's results."""
        return any(reading.is_shared for reading in self.readings.values())

    @property
    def _texts(self) -> list[tuple[str, str]]:
        """Each text that may have placeholders, after its name for messages."""
        words = [("The command", word) for step in self.steps for word in step]
        return words + list(self._decks.items())

    @cached_property
    def _decks(self) -> dict[str, str]:
        texts = {name: template.text for name, template in self.templates.items()}
        return {name: text for name, text in texts.items() if text and "{{" in text}

    def inputs(self, names: Sequence[str]) -> dict[str, str]:
        used = {name for place, text in self._texts for name in names_in(text, place, names)}
        return {name: name for name in names if name in used}

    def check(self, values: Mapping[str, Value]) -> None:
        """Windows hands the words of a batch file to its shell, and a line break could add a card to an input file."""
        batch = any(is_batch_file(step[0]) for step in self.steps)
        for name, value in values.items():
            if isinstance(value, str) and re.search(r'[\x00-\x1f&|<>^%!"()]' if batch else r"[\x00-\x1f]", value):
                raise SpecError(f"{name} is {quote(value)}, which has a character that cannot be passed on safely.")
        for found in {found[0] for _, text in self._texts for found in PLACEHOLDER.finditer(text)}:
            filled(found, values)

    def had_long_number(self, folder: Path, values: Mapping[str, Value]) -> bool:
        """Return whether a finished run's input files hold a number of over 20 characters, as 0.2.0 wrote some."""
        for name, text in self._decks.items():
            for number in shortened_numbers(text, values):
                with suppress(OSError):
                    if number.encode() in (folder / name).read_bytes():
                        return True
        return False

    def __call__(self, values: Mapping[str, Value]) -> Any:
        for name, template in self.templates.items():
            template.write(Path(name), values)
        files = [reading.file for reading in self.readings.values() if reading.file]
        for file in files:
            if Path(file).as_posix() in self.templates:
                os.utime(file, (_COPIED, _COPIED))
        before = {file: _time_written(file) for file in files}
        printed = "".join(_run([filled(word, values) for word in step]) for step in self.steps)
        for file in files:
            if _time_written(file) in (None, before[file]):
                raise RunError(f"It did not write {file}.")
        if not self.readings:
            return announced_results(printed)
        return {name: reading.value(name, printed) for name, reading in self.readings.items()}


def _run(words: list[str]) -> str:
    """Run one step, and return what it printed. Each step may have an encoding of its own."""
    program = Path(words[0]).name
    # On Windows a solver that is a Python script could otherwise print only what the local code page has.
    environment = {"PYTHONIOENCODING": "utf-8", **os.environ}
    with Path(LOG).open("rb") as log:
        log.seek(0, os.SEEK_END)
        try:
            # The helper's own streams go to the log. Windows passes them on only if they are named.
            done = subprocess.run(process_arguments(words), stdin=0, stdout=1, stderr=2, env=environment, check=False)
        except OSError as error:
            raise RunError(f"{program} cannot be started: {error.strerror}.") from None
        if done.returncode:
            how = "signal" if done.returncode < 0 else "status"
            raise RunError(f"{program} ended with {how} {abs(done.returncode)}.")
        return solver_text(log.read())


def _time_written(file: str) -> int | None:
    path = Path(file)
    return path.stat().st_mtime_ns if path.is_file() else None


def _fingerprint(steps: Sequence[Sequence[str]], files: Mapping[str, Template], read: Mapping[str, str]) -> str:
    words = [[_movable(word) for word in step] for step in steps]
    templates = {name: template.identity for name, template in files.items()}
    return digest(json.dumps([words, templates, dict(read)]).encode())


def _movable(word: str) -> str:
    """Put a script's content in place of its path, so that the project's folder can be moved."""
    path = Path(word)
    if not (path.is_absolute() and os.path.isfile(word) and path.stat().st_size < _LARGEST_SCRIPT):  # noqa: PTH113
        return word
    try:
        return digest(retry_while_locked(path.read_bytes))
    except OSError as error:
        raise SpecError(f"{path} cannot be read: {error.strerror}. Close it if it is open.") from None


def _words(command: str | Sequence[str], files: Mapping[str, Template]) -> tuple[str, ...]:
    """The program and any script are found from here, unless a template brings them."""
    if isinstance(command, str):
        guarded = PLACEHOLDER.sub(lambda found: found[0].replace(" ", "\0"), command)
        try:
            command = [word.replace("\0", " ") for word in split_line(guarded)]
        except ValueError as error:
            raise SpecError(f"The command {quote(guarded)} cannot be split into words: {error}.") from None
    if not (words := list(map(str, command))) or PLACEHOLDER.search(words[0]):
        raise SpecError("Each command starts with the name of its program, which cannot come from the sheet.")
    if shell := [word for word in words if word in ("|", "&&", "||", ";", ">", ">>", "<", "2>&1")]:
        raise SpecError(
            f"No shell runs the command, so {quote(shell[0])} means nothing. Repeat --command for each step."
        )
    if Path(words[0]).as_posix() in files:
        words[0] = f".{os.sep}{Path(words[0])}"
    elif program := shutil.which(words[0]):
        words[0] = str(Path(program).absolute())
    elif not connected():
        raise SpecError(f"The program {quote(words[0])} is not found, or may not be run. Quote a path with spaces.")
    scripts = [
        w for w in words[1:] if w.lower().endswith(_SCRIPTS) and Path(w).as_posix() not in files and Path(w).is_file()
    ]
    return tuple(str(Path(word).absolute()) if word in scripts else word for word in words)
