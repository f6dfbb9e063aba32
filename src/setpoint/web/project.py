"""All that the app knows of one study. Pages only show it and change it, so a reload loses nothing."""

import logging
import threading
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple

from setpoint._support.names import listing
from setpoint.errors import SetpointError, SpecError, TableError
from setpoint.recommendation.result import Result
from setpoint.spec.declared import Spec
from setpoint.spec.file import parse_spec, spec_text
from setpoint.starting.starter import guess_roles
from setpoint.study import Study
from setpoint.web import checking
from setpoint.web.checking import StudyCheck, TableReading
from setpoint.web.edits import Edits, Field
from setpoint.web.entry import FormEntry
from setpoint.web.folder import STUDY, StudyFolder
from setpoint.web.form import READING, Form
from setpoint.web.profiler.state import ProfilerState
from setpoint.web.replaced import Loss, Replaced, ReplacedTables
from setpoint.web.tasks import FAULT, Task, Workers
from setpoint.web.work import JobOutput

_UNAPPLIED = "The study file under Roles and goals has changes that are not applied. Apply or discard them."
"""Why no job starts while the editor of the study file has a draft."""


class Version(NamedTuple):
    """The state of a study that an answer depends on: its study file, and how many tables have been dropped."""

    text: str
    uploads: int


@dataclass(frozen=True, eq=False)
class JobOutcome:
    """What a job made, and of which version of the study.

    Attributes:
        made: The files and the summary.
        version: The study as it was when the job started.
        profiler_state: Where the user has moved the profiler of this answer, on the tab Explore.
    """

    made: JobOutput
    version: Version
    profiler_state: ProfilerState = field(default_factory=ProfilerState)


@dataclass
class Draft:
    """The text in the editor of the study file, and what it started as."""

    text: str = ""
    origin: str = ""

    @property
    def pending(self) -> bool:
        """Whether the text has changes that are not applied."""
        return self.text != self.origin

    def reset(self, text: str) -> None:
        """Start again from this text."""
        self.text = text
        self.origin = text


class Project:
    """One study in the app: its files, its form, its latest check, and the outcomes of its jobs.

    Its methods may take seconds on a large table, so pages call them in a thread. A lock makes them take turns.

    Attributes:
        folder: Its files.
        edits: Its form, and which of the form's values are saved.
        reading: The table as it was last read.
        check: What the latest check of the study found.
        text: The study file that the fields amount to. It is empty if they are no valid study.
        draft: The text in the editor of the study file.
        unfinished: The fields that are not saved because they are still being typed.
        refused: The fields that are not saved because they give no valid study.
        losses: The runs that the table lacks, of the tables that it replaced.
        outcomes: The latest outcome of each job, by the job's name.
        refusals: Why a job's latest try made nothing, by the job's name.
        task: The latest job, which may still be running.
        choices: What each tab's own fields hold, which are no part of the study.
    """

    def __init__(self, folder: StudyFolder, workers: Workers, spec: Spec, *, guess: bool) -> None:
        self.folder = folder
        self.edits = Edits(Form.of(folder.confined(spec)))
        self.reading = TableReading()
        self.check = StudyCheck()
        self.text = ""
        self.draft = Draft()
        self.unfinished: list[Field] = []
        self.refused: list[Field] = []
        self.losses: list[Loss] = []
        self.outcomes: dict[str, JobOutcome] = {}
        self.refusals: dict[str, str] = {}
        self.task: Task | None = None
        self.choices: defaultdict[str, dict[str, Any]] = defaultdict(dict)

        self._workers = workers
        self._lock = threading.RLock()
        self._replaced = ReplacedTables(folder)
        self._uploads = 0  # how often a table has been dropped
        self._checked: tuple[str, TableReading] | None = None  # the study file and the table that `check` is of
        self._saved_text = ""  # the study file as it was last written
        self._running_job = ""
        # The study file as its roles were last guessed, or None if they were stated. While `text` still equals it,
        # the user has changed nothing, so a new table has its roles guessed afresh.
        self._guessed_text: str | None = "" if guess else None

    @property
    def key(self) -> str:
        """The name of its folder, which is also its part of a page's address."""
        return self.folder.path.name

    @property
    def form(self) -> Form:
        """The study as it is typed."""
        return self.edits.form

    @property
    def warnings(self) -> list[str]:
        """What was chosen or doubted in reading the runs, and could change the answer."""
        of_table = self.reading.table.warnings if self.reading.table else ()
        of_runs = () if self.check.problem else self.check.warnings
        return list(dict.fromkeys([*of_table, *of_runs, *self.doubts]))

    @property
    def doubts(self) -> tuple[str, ...]:
        """The warnings about guessed roles. A report lacks them, since it takes the roles as stated."""
        return () if self.check.problem else self.check.doubts

    @property
    def busy(self) -> bool:
        """Whether a job is running."""
        return bool(self.task and self.task.running)

    @property
    def problem(self) -> str:
        """What keeps a job from starting on the study, if anything does."""
        return _UNAPPLIED if self.draft.pending else self.check.problem

    @property
    def result(self) -> Result | None:
        """The latest answer of `run`, which may be of an earlier version of the study."""
        return self.outcomes["run"].made.result if "run" in self.outcomes else None

    def is_current(self, job: str) -> bool:
        """Return whether a job's outcome is of the study and the table as they are now."""
        return job in self.outcomes and self.outcomes[job].version == Version(self.text, self._uploads)

    def receive(self, files: Mapping[str, bytes]) -> None:
        """Take dropped files: a table, a study file, a study's table of grades, or one of each."""
        specs = []
        tables = {}
        for name, content in files.items():
            if name.lower().endswith(".toml"):
                specs.append(parse_spec(content, name))
            else:
                tables[self.folder.table(name).name] = content
        with self._lock:
            spec = self.folder.confined(specs[0]) if specs else self.form.base
            tables_of_runs = [name for name in tables if not spec.materials or name != spec.materials.table]
            if len(tables_of_runs) > 1 or len(specs) > 1:
                raise TableError(f"{listing(files)} came together. Drop one table of runs, with its study file if any.")
            self._interrupt("the study got a new file")
            if tables_of_runs and self.reading.table:
                self._replaced.add(self.form.options, self.reading.table)
            self.folder.keep_tables(tables)
            if tables:
                self._uploads += 1
            if specs:
                self._adopt(spec)
            elif tables_of_runs and tables_of_runs[0] != self.form.options["data"]:
                self.form.options |= dict.fromkeys(READING, "")  # they were chosen for another file
            if tables_of_runs:
                self.form.options["data"] = tables_of_runs[0]
            self.read()
            if specs:
                self.draft.reset(self.text or self.draft.text)

    def _adopt(self, spec: Spec) -> None:
        """Take the form from a study file. The table stays, unless the file names another that is here."""
        self.folder.set_aside(self.folder.study_file)
        earlier = self.form.options["data"]
        self.edits = Edits(Form.of(spec))
        self._guessed_text = None
        if not (spec.data and self.folder.table(spec.data).is_file()):
            self.form.options["data"] = earlier or spec.data or ""

    def put_back(self, table: Replaced) -> None:
        """Return to a replaced table. The present one stays in the folder."""
        with self._lock:
            if all(loss.table != table for loss in self.losses):  # another page has decided already
                return
            self._interrupt("the study got a new file")
            self.folder.keep_tables({table.options["data"]: self._replaced.content(table)})
            self._replaced.forget(table)
            self._uploads += 1
            self.form.options |= table.options
            self.read()

    def accept_loss(self, table: Replaced) -> None:
        """Go on without what the present table lacks of a replaced one."""
        with self._lock:
            self._replaced.forget(table)
            self.losses = [loss for loss in self.losses if loss.table != table]

    def accept_unit(self, entry: FormEntry) -> None:
        """Take an entry's amounts to be in the unit that its column has now."""
        with self._lock:
            entry.accept_unit()
            self.revise()

    def guess_again(self) -> None:
        """Forget the roles and goals, as for a table of another process."""
        with self._lock:
            self.folder.set_aside(self.folder.study_file)
            self._guessed_text = self.text
            self.read()

    def read(self) -> None:
        """Read the table afresh. Roles that were guessed are guessed again, unless someone has changed them."""
        with self._lock, self._checking():
            form = self.form
            guesses_again = self._guessed_text == self.text
            options = {key: form.options[key] or None for key in ("data", *READING)}
            if guesses_again:
                stated = Spec()
                wanted = []
            else:
                stated = form.base
                wanted = [entry.name for entry in form.entries if entry.needs_column]
            reading = checking.read(self.folder, wanted, **options)
            if reading.table:
                with suppress(SetpointError):
                    if stated.other_factors or not stated.factors:
                        form = Form.of(guess_roles(stated, reading.table).spec)
                        form.options |= {key: value or "" for key, value in options.items()}
                form.match(reading.table)
            if form is not self.form:
                self.edits = Edits(form)
            self.reading = reading
            self.revise()
            if guesses_again:
                self._guessed_text = self.text
            self.losses = self._replaced.compare(form, reading.table)

    def revise(self) -> None:
        """Save every edit that is finished and not refused, and check the study as its fields show it."""
        with self._lock, self._checking():
            try:
                spec = self._save()
            except SetpointError:
                self.text = ""
                raise
            self.text = spec_text(spec, {})
            if self._checked != (self.text, self.reading):
                self._checked = None
                refusal = self.reading.refusal or checking.missing_grades(self.folder, self.form.base)
                if refusal:
                    raise SpecError(refusal)
                self.form.check_units()
                self.check = checking.check(self.folder, spec, self.reading.table)
                self._checked = self.text, self.reading

    def _save(self) -> Spec:
        """Save what can be saved, and return the spec that the fields show. Raise if they show no valid one."""
        for entry in self.form.entries:
            entry.note_unit()
        review = self.edits.review(self.reading.table)
        if review.saved_spec:
            self._saved_text = self.folder.keep_study(review.saved_spec, self._saved_text)
            self.edits.saved = review.to_save
        self.unfinished = review.unfinished
        self.refused = review.refused
        if review.typed_spec is None:
            raise SpecError(review.problem)
        return review.typed_spec

    @contextmanager
    def _checking(self) -> Iterator[None]:
        """Turn any error into the problem that the pages show."""
        try:
            yield
        except Exception as error:
            if isinstance(error, SetpointError):
                problem = self.folder.local(error.spelled("app"))
            else:
                logging.getLogger(__name__).exception("A check failed")
                problem = FAULT
            self.check = replace(self.check, problem=problem)
            self._checked = None

    def start(self, job: str, work: Callable[..., JobOutput], source: object = None, **options: Any) -> None:
        """Start a job in a worker, and cancel any other.

        Args:
            job: The name under which its outcome is kept, such as `run`.
            work: A function of `web.work`.
            source: What it works on, if that is part of the latest answer. By default, the study as its file has it.
            **options: Its further arguments.
        """
        with self._lock:
            self.edits.finish()
            self.revise()
            if source is None and self.problem:
                raise SpecError(self.problem)
            self._interrupt("another job was started")
            self.refusals.pop(job, None)
            if source is None:
                source = Study.from_file(self.folder.study_file)
                version = Version(self.text, self._uploads)
            else:
                version = self.outcomes["run"].version
            self.task = Task(self._workers, partial(work, source, **options), partial(self._finish, job, version))
            self._running_job = job

    def cancel(self) -> None:
        """End the job that is running, if there is one."""
        if self.task:
            self.task.cancel()

    def _interrupt(self, reason: str) -> None:
        """Cancel a running job, and leave the reason on its tab."""
        if self.task and self.task.cancel():
            self.refusals[self._running_job] = f"This was cancelled, because {reason}. Start it again."

    def _finish(self, job: str, version: Version, made: JobOutput | str) -> None:
        """Keep what a job made, or the reason why it made nothing."""
        if isinstance(made, str):
            self.refusals[job] = self.folder.local(made)
            return
        if made.result:
            made = replace(made, files=made.files | {STUDY: version.text.encode()})
        self.outcomes[job] = JobOutcome(made, version)
