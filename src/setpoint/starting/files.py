"""Study files to start from: a shipped example, or one written for the user's table."""

import os
from dataclasses import replace
from pathlib import Path

from setpoint._support.names import hint, match, quote, split_unit
from setpoint._support.store.writing import write_files
from setpoint.data.tables.table import Table
from setpoint.errors import SpecError
from setpoint.spec.declared import Spec
from setpoint.spec.file import read_spec, spec_text
from setpoint.starting.milling_example import milling_files
from setpoint.starting.starter import starter_spec
from setpoint.study import Study

EXAMPLES = Path(__file__).parents[1] / "examples"


def example_files(name: str) -> dict[str, bytes]:
    known = sorted(path.name for path in EXAMPLES.iterdir())
    if (found := match(name, known)) is None:
        raise SpecError(f"There is no example {quote(name)}. {hint(name, known)}")
    files = {path.name: path.read_bytes() for path in sorted((EXAMPLES / found).iterdir())}
    return files | milling_files() if found == "milling-monitoring" else files  # its recordings are too large to ship


def copy_example(name: str, folder: Path) -> Path:
    """Returns its study file or, without runs, its README. A file that is there already must be the example's own."""
    files = {folder / file: content for file, content in example_files(name).items()}
    write_files({p: data for p, data in files.items() if not (p.is_file() and p.read_bytes() == data)}, replace=False)
    study = folder / "study.toml"
    return study if study in files and read_spec(study).data else folder / "README.txt"


def write_starter(spec: Spec, table: Path, target: Path) -> tuple[Spec, list[str]]:
    """Write a commented study file for the table, unless one is there. Return its spec, and what to check in it."""
    if target.suffix.lower() != ".toml":
        raise SpecError(f"A study file's name ends in .toml, so write {target.stem}.toml rather than {target.name}.")
    runs = Study.from_spec(spec, table).table
    starter, comments, warnings = starter_spec(spec, runs)
    starter = replace(starter, units=_units_of(starter, runs))
    try:
        data = Path(os.path.relpath(table.resolve(), target.resolve().parent))
    except ValueError:  # on another drive
        data = table.resolve()
    text = spec_text(replace(starter, data=data.as_posix()), comments)
    write_files({target: text.encode()}, inputs=[table], replace=False)
    return starter, warnings


def _units_of(spec: Spec, table: Table) -> dict[str, str]:
    """Return the unit of each factor and measured response whose name does not show it."""
    measured = [name for name, response in spec.responses.items() if response.formula is None]
    units = {name: table.unit(name) for name in [*spec.factors, *measured] if table.kind(name) in ("number", "empty")}
    return {name: unit for name, unit in units.items() if unit and not split_unit(name)[1]}
