"""Study files to start from: a shipped example, or one written for the user's table."""

import os
from dataclasses import replace
from pathlib import Path

from setpoint._support.names import did_you_mean, match, quote, split_unit
from setpoint._support.store.writing import write_files
from setpoint.data.source import StudySource
from setpoint.data.tables.table import Table
from setpoint.errors import SpecError
from setpoint.messages import Note
from setpoint.spec.declared import Spec, measured_names
from setpoint.spec.file import read_spec, spec_text
from setpoint.starting.milling_example import milling_files
from setpoint.starting.starter import starter_spec

EXAMPLES = Path(__file__).parents[1] / "examples"
"""The folder that holds a folder for each shipped example."""


def example_files(name: str) -> dict[str, bytes]:
    """Return the content of each of an example's files, by its path within the example's folder."""
    known = sorted(path.name for path in EXAMPLES.iterdir())
    example = match(name, known)
    if example is None:
        raise SpecError(f"There is no example {quote(name)}. {did_you_mean(name, known)}")
    files = {path.name: path.read_bytes() for path in sorted((EXAMPLES / example).iterdir())}
    if example == "milling-monitoring":
        files |= milling_files()  # its recordings are too large to ship
    return files


def copy_example(name: str, folder: Path) -> Path:
    """Write an example into a folder. Return its study file or, if it has no runs, its README.

    A file that is there already is left alone if it has the example's content. Any other is refused, not replaced.
    """
    files = {folder / file: content for file, content in example_files(name).items()}
    missing = {path: content for path, content in files.items() if not _has_content(path, content)}
    write_files(missing, replace=False)
    study = folder / "study.toml"
    if study in files and read_spec(study).data:
        return study
    return folder / "README.txt"


def write_starter(spec: Spec, table: Path, target: Path) -> tuple[Spec, list[Note]]:
    """Write a commented study file for the table. Return its spec, and warnings about what to check in it.

    An existing file is refused, not replaced.
    """
    if target.suffix.lower() != ".toml":
        raise SpecError(f"A study file's name ends in .toml, so write {target.stem}.toml rather than {target.name}.")
    runs = StudySource(spec, table).table
    starter = starter_spec(spec, runs)
    written_out = replace(starter.spec, units=_units_of(starter.spec, runs))
    data = _path_from(target.resolve().parent, table.resolve())
    text = spec_text(replace(written_out, data=data.as_posix()), starter.comments)
    write_files({target: text.encode()}, inputs=[table], replace=False)
    return written_out, starter.warnings


def _has_content(path: Path, content: bytes) -> bool:
    return path.is_file() and path.read_bytes() == content


def _path_from(folder: Path, file: Path) -> Path:
    try:
        return Path(os.path.relpath(file, folder))
    except ValueError:  # on another drive
        return file


def _units_of(spec: Spec, table: Table) -> dict[str, str]:
    """Return the unit of each factor and measured response whose name does not show it."""
    units = {}
    for name in [*spec.factors, *measured_names(spec.responses)]:
        _, unit_in_name = split_unit(name)
        if table.kind(name) in ("number", "empty") and table.unit(name) and not unit_in_name:
            units[name] = table.unit(name)
    return units
