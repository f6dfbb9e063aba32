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
from itertools import chain
from pathlib import Path
from typing import Any

from setpoint._command_lines import is_batch_file, process_arguments, split_line
from setpoint._support.jobs.cluster import connected
from setpoint._support.names import quote
from setpoint._support.store.locks import retry_while_locked
from setpoint.errors import SpecError
from setpoint.messages import Option, Phrase
from setpoint.simulation.outcomes import LOG, RunError, Value
from setpoint.simulation.placeholders import PLACEHOLDER, fill_placeholders, names_in, shortened_numbers
from setpoint.simulation.readings import Reading, announced_results, solver_text
from setpoint.simulation.simulators import digest
from setpoint.simulation.templates import Template, read_templates

_SCRIPT_SUFFIXES = (".py", ".sh", ".m", ".jl", ".r", ".pl", ".js", ".ps1", ".bat", ".cmd", ".vbs")
"""The suffixes of the words in a command that may be the user's scripts."""

_SHELL_WORDS = ("|", "&&", "||", ";", ">", ">>", "<", "2>&1")
"""Words that only a shell would understand."""

_UNSAFE = re.compile(r"[\x00-\x1f]")
"""Control characters. A line break in a value could add an instruction to a solver's input file."""

_UNSAFE_IN_BATCH_FILE = re.compile(r'[\x00-\x1f&|<>^%!"()]')
"""Control characters, and the characters that Windows' shell would obey in the words of a batch file."""

_LARGEST_SCRIPT = 1_000_000
"""The size in bytes up to which a program or a script counts in the fingerprint by its content, and not its path."""

_TIME_OF_COPY = 1_000_000_000
"""The modification time, in Unix seconds, given to a template that is also a result file.

It lies far in the past, so the time changes even if the solver rewrites the file an instant after it was copied.
"""


@dataclass(frozen=True)
class Command:
    """A simulator that is one or more programs. It has the methods of a `Simulator`.

    Attributes:
        steps: The words of each program's command line.
        templates: The input files, by their paths in a run's folder.
        readings: Where to find each result. Without any, `announced_results` looks in the usual places.
        fingerprint: A digest of the steps, templates and readings, and of the scripts that the steps name.
        former_fingerprint: The fingerprint that release 0.2.0 gave, which also counted stray files such as Thumbs.db.
    """

    steps: tuple[tuple[str, ...], ...]
    templates: dict[str, Template]
    readings: dict[str, Reading]
    fingerprint: str
    former_fingerprint: str

    @classmethod
    def of(
        cls, commands: Sequence[str | Sequence[str]], templates: Sequence[Path], read: Mapping[str, str]
    ) -> "Command":
        """Read the templates, find the programs, and parse each result's `FILE:PATTERN`."""
        files = read_templates(templates)
        steps = tuple(_step_of(command, files) for command in commands)
        readings = {name: Reading.of(name, how) for name, how in read.items()}
        fingerprint = former = _fingerprint(steps, files, read)
        # If a stray file cannot be read, release 0.2.0 could not have made any run, so there is none to find.
        with suppress(SpecError):
            former = _fingerprint(steps, read_templates(templates, with_stray_files=True), read)
        return cls(steps, files, readings, fingerprint, former)

    @property
    def outputs(self) -> Mapping[str, str | None]:
        """The results that are read by a pattern, whose units are not known."""
        return dict.fromkeys(self.readings)

    @property
    def shares_a_file(self) -> bool:
        """Whether runs at the same time would overwrite each other's results."""
        return any(reading.is_shared for reading in self.readings.values())

    @property
    def _texts(self) -> list[tuple[str, str]]:
        """Pairs of a name for messages and a text that may have placeholders: the command's words, and templates."""
        words = [("The command", word) for word in chain.from_iterable(self.steps)]
        return words + list(self._template_texts.items())

    @cached_property
    def _template_texts(self) -> dict[str, str]:
        """The text of each template that has placeholders."""
        texts = {name: template.text for name, template in self.templates.items()}
        return {name: text for name, text in texts.items() if text and "{{" in text}

    def inputs(self, names: Sequence[str]) -> dict[str, str]:
        """Return the names that some placeholder uses, each mapped to itself."""
        used: set[str] = set()
        for place, text in self._texts:
            used |= names_in(text, place, names)
        return {name: name for name in names if name in used}

    def check(self, values: Mapping[str, Value]) -> None:
        """Refuse text that cannot be passed on safely, and values with which a placeholder cannot be filled in."""
        has_batch_file = any(is_batch_file(program) for program, *_ in self.steps)
        unsafe = _UNSAFE_IN_BATCH_FILE if has_batch_file else _UNSAFE
        for name, value in values.items():
            if isinstance(value, str) and unsafe.search(value):
                raise SpecError(f"{name} is {quote(value)}, which has a character that cannot be passed on safely.")
        placeholders: list[str] = []
        for _, text in self._texts:
            placeholders += [placeholder[0] for placeholder in PLACEHOLDER.finditer(text)]
        for placeholder in dict.fromkeys(placeholders):
            fill_placeholders(placeholder, values)

    def had_long_number(self, folder: Path, values: Mapping[str, Value]) -> bool:
        """Return whether a finished run's input files hold a number of over 20 characters, as 0.2.0 wrote some."""
        for name, text in self._template_texts.items():
            for number in shortened_numbers(text, values):
                with suppress(OSError):
                    if number.encode() in (folder / name).read_bytes():
                        return True
        return False

    def __call__(self, values: Mapping[str, Value]) -> Any:
        """Write the input files in the current folder, run the steps there, and return the results."""
        for name, template in self.templates.items():
            template.write(Path(name), values)
        files = [reading.file for reading in self.readings.values() if reading.file]
        for file in files:
            if Path(file).as_posix() in self.templates:
                os.utime(file, (_TIME_OF_COPY, _TIME_OF_COPY))
        times_before = {file: _time_written(file) for file in files}
        printed = ""
        for step in self.steps:
            printed += _run_step([fill_placeholders(word, values) for word in step])
        for file in files:
            if _time_written(file) in (None, times_before[file]):
                raise RunError(f"It did not write {file}.")
        if not self.readings:
            return announced_results(printed)
        return {name: reading.value(name, printed) for name, reading in self.readings.items()}


def _run_step(words: list[str]) -> str:
    """Run one step, and return what it printed. Each step may have an encoding of its own."""
    program = Path(words[0]).name
    # On Windows a solver that is a Python script could otherwise print only what the local code page has.
    environment = {"PYTHONIOENCODING": "utf-8", **os.environ}
    with Path(LOG).open("rb") as log:
        log.seek(0, os.SEEK_END)
        try:
            # The worker's own streams go to the log. Windows passes them on only if they are named.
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
    words = [[_content_or_word(word) for word in step] for step in steps]
    templates = {name: template.identity for name, template in files.items()}
    return digest(json.dumps([words, templates, dict(read)]).encode())


def _content_or_word(word: str) -> str:
    """Return a digest of the small file whose absolute path this word is, and any other word as it is.

    The fingerprint then follows a script's content, and the project's folder can be moved.
    """
    path = Path(word)
    if not (path.is_absolute() and os.path.isfile(word) and path.stat().st_size < _LARGEST_SCRIPT):  # noqa: PTH113
        return word
    try:
        return digest(retry_while_locked(path.read_bytes))
    except OSError as error:
        raise SpecError(f"{path} cannot be read: {error.strerror}. Close it if it is open.") from None


def _step_of(command: str | Sequence[str], templates: Mapping[str, Template]) -> tuple[str, ...]:
    """Return a command's words, as they are to be used in a run's folder.

    The program and any script are found from the current folder, unless a template brings them.
    """
    words = _split(command) if isinstance(command, str) else list(map(str, command))
    if not words or PLACEHOLDER.search(words[0]):
        raise SpecError("Each command starts with the name of its program, which cannot come from the sheet.")
    for word in words:
        if word in _SHELL_WORDS:
            raise SpecError(
                f"No shell runs the command, so {quote(word)} means nothing. ",
                Phrase(python="Give ", command="Repeat "),
                Option("command"),
                Phrase(python=" a list of the steps.", command=" for each step."),
            )
    program, *arguments = words
    return _find_program(program, templates), *(_find_script(word, templates) for word in arguments)


def _split(line: str) -> list[str]:
    """Split a command line into words, but not at the spaces inside a placeholder."""
    guarded = PLACEHOLDER.sub(lambda placeholder: placeholder[0].replace(" ", "\0"), line)
    try:
        return [word.replace("\0", " ") for word in split_line(guarded)]
    except ValueError as error:
        raise SpecError(f"The command {quote(line)} cannot be split into words: {error}.") from None


def _find_program(program: str, templates: Mapping[str, Template]) -> str:
    if Path(program).as_posix() in templates:
        return f".{os.sep}{Path(program)}"
    if path := shutil.which(program):
        return str(Path(path).absolute())
    if connected():  # the cluster's machines may have it
        return program
    raise SpecError(f"The program {quote(program)} is not found, or may not be run. Quote a path with spaces.")


def _find_script(word: str, templates: Mapping[str, Template]) -> str:
    """Return the absolute path of a script in the current folder, and any other word as it is."""
    path = Path(word)
    if word.lower().endswith(_SCRIPT_SUFFIXES) and path.as_posix() not in templates and path.is_file():
        return str(path.absolute())
    return word
