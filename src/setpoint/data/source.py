"""A study's spec together with the tables that it is about."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from setpoint._support.jobs.bars import progress
from setpoint._support.jobs.threads import single_threaded
from setpoint.data.dataset import Dataset, build_dataset
from setpoint.data.grade_tables import grades_of
from setpoint.data.tables.reading import read_table
from setpoint.data.tables.table import Table
from setpoint.errors import SpecError
from setpoint.messages import Phrase
from setpoint.spec.declared import Spec, measured_names
from setpoint.spec.grades import Grades


@dataclass(frozen=True, eq=False)
class StudySource:
    """What every capability starts from. Each table is read once, on first use.

    Attributes:
        spec: What the user declared.
        runs: The table of runs or its file, which may not exist yet. A study that is being planned has none.
        grades_table: The table of material grades or its file, if the spec names one.
        inputs: The files that the study came from, which no result may overwrite.
    """

    spec: Spec
    runs: Table | Path | None = None
    grades_table: Table | Path | None = None
    inputs: tuple[Path, ...] = ()

    @property
    def has_table(self) -> bool:
        """Whether there is a table of runs to read."""
        return self.runs.exists() if isinstance(self.runs, Path) else self.runs is not None

    @property
    def resolved_inputs(self) -> tuple[Path, ...]:
        """The inputs as absolute paths, which stay right if the working folder changes."""
        return tuple(path.resolve() for path in self.inputs)

    @cached_property
    def table(self) -> Table:
        """The table of runs."""
        if isinstance(self.runs, Table):
            return self.runs
        if self.runs is None:
            place = self.inputs[0].name if self.inputs else "The study"
            in_a_file = f'{place} names no table. Add a line such as data = "runs.xlsx" above the first section.'
            in_the_app = "There are no runs yet. Drop a table under Data, or plan them under Design."
            raise SpecError(Phrase(python=in_a_file, command=in_a_file, app=in_the_app))
        spec = self.spec
        with progress("Reading the table"):
            return read_table(
                self.runs,
                sheet=spec.sheet,
                encoding=spec.encoding,
                decimal=spec.decimal,
                wanted=[*spec.factors, *measured_names(spec.responses)],
            )

    @cached_property
    def grades(self) -> Grades | None:
        """The properties of each material grade, if the study has a table of them."""
        declared = self.spec.materials
        table = self.grades_table
        if declared is None or table is None:
            return None
        if isinstance(table, Path):
            wanted = [declared.key] if declared.key else []
            wanted += declared.properties or ()
            table = read_table(
                table, sheet=declared.sheet, encoding=declared.encoding, decimal=declared.decimal, wanted=wanted
            )
        return grades_of(table, declared)

    @cached_property
    def dataset(self) -> Dataset:
        """The finished runs as plain arrays, after every check on the table."""
        # Read the tables first, since reading shows a progress bar of its own.
        table = self.table
        grades = self.grades
        with single_threaded(), progress("Checking the runs"):
            return build_dataset(self.spec, table, grades)
