"""All that the app knows of one study. Pages only show it and change it, so a reload loses nothing."""

import logging
import threading
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from setpoint._support.names import listing
from setpoint.errors import SetpointError, SpecError, TableError
from setpoint.recommendation.result import Result
from setpoint.spec.declared import Spec
from setpoint.spec.file import parse_spec, spec_text
from setpoint.starting.starter import guess_roles
from setpoint.study import Study
from setpoint.web import checking
from setpoint.web.checking import Check, Reading
from setpoint.web.edits import Edits, Field
from setpoint.web.entry import Entry
from setpoint.web.folder import STUDY, Folder
from setpoint.web.form import READING, Form
from setpoint.web.replaced import Loss, Replaced, ReplacedTables
from setpoint.web.tasks import FAULT, Task, Workers
from setpoint.web.work import Made

_UNAPPLIED = "The study file under Roles and goals has changes that are not applied. Apply or discard them."


@dataclass(frozen=True, eq=False)
class Outcome:
    made: Made
    basis: tuple[str, int]
    choices: dict[str, Any] = field(default_factory=dict)  # of the page that explores it


@dataclass
class Draft:
    """The text in the editor of the study file, and what it started as."""

    text: str = ""
    origin: str = ""

    @property
    def pending(self) -> bool:
        return self.text != self.origin

    def reset(self, text: str) -> None:
        self.text = self.origin = text


class Project:
    """Its methods may take seconds on a large table, so pages call them in a thread. They take turns."""

    def __init__(self, folder: Folder, workers: Workers, spec: Spec, *, guess: bool) -> None:
        self.folder, self._workers, self._lock = folder, workers, threading.RLock()
        self.edits = Edits(Form.of(folder.confined(spec)))
        self.reading = Reading()
        self.check = Check()
        self.unfinished: list[Field] = []  # not saved, because they are still being typed
        self.refused: list[Field] = []  # not saved, because they make no study
        self.losses: list[Loss] = []  # what the table lacks of those that it replaced
        self._replaced = ReplacedTables(folder)
        self.text, self._uploads, self._checked = "", 0, object()
        self.draft, self._saved, self._job = Draft(), "", ""
        self._guessed: str | None = "" if guess else None  # the study as it was guessed, while that may be done again
        self.outcomes: dict[str, Outcome] = {}
        self.refusals: dict[str, str] = {}
        self.task: Task | None = None
        self.choices: defaultdict[str, dict[str, Any]] = defaultdict(dict)  # what each page's own fields hold

    @property
    def key(self) -> str:
        return self.folder.path.name

    @property
    def form(self) -> Form:
        return self.edits.form

    @property
    def warnings(self) -> list[str]:
        """What was chosen or doubted in reading the runs, and could change the answer."""
        of_table = self.reading.table.warnings if self.reading.table else ()
        of_runs = () if self.check.problem else self.check.warnings
        return list(dict.fromkeys([*of_table, *of_runs, *self.doubts]))

    @property
    def doubts(self) -> tuple[str, ...]:
        """Those of the warnings that are about guessed roles. An answer does not repeat them by itself."""
        return () if self.check.problem else self.check.doubts

    @property
    def busy(self) -> bool:
        return bool(self.task and self.task.running)

    @property
    def problem(self) -> str:
        """What keeps a job from starting on the study, if anything does."""
        return _UNAPPLIED if self.draft.pending else self.check.problem

    @property
    def result(self) -> Result | None:
        return self.outcomes["run"].made.result if "run" in self.outcomes else None

    def is_current(self, job: str) -> bool:
        """Whether its outcome is of the study and the table as they are now."""
        return job in self.outcomes and self.outcomes[job].basis == (self.text, self._uploads)

    def receive(self, files: Mapping[str, bytes]) -> None:
        """A table, a study file, a study's table of grades, or one of each."""
        studies = [parse_spec(content, name) for name, content in files.items() if name.lower().endswith(".toml")]
        tables = {
            self.folder.table(name).name: content
            for name, content in files.items()
            if not name.lower().endswith(".toml")
        }
        with self._lock:
            base = self.folder.confined(studies[0]) if studies else self.form.base
            runs = [name for name in tables if not base.materials or name != base.materials.table]
            if len(runs) > 1 or len(studies) > 1:
                raise TableError(f"{listing(files)} came together. Drop one table of runs, with its study file if any.")
            self._interrupt("the study got a new file")
            if runs and self.reading.table:
                self._replaced.add(self.form.options, self.reading.table)
            self.folder.keep_tables(tables)
            self._uploads += bool(tables)
            if studies:
                self._adopt(base)
            elif runs and runs[0] != self.form.options["data"]:
                self.form.options |= dict.fromkeys(READING, "")
            self.form.options["data"] = runs[0] if runs else self.form.options["data"]
            self.read()
            if studies:
                self.draft.reset(self.text or self.draft.text)

    def _adopt(self, spec: Spec) -> None:
        """The table stays, unless the study file names another that is here."""
        self.folder.set_aside(self.folder.study)
        earlier = self.form.options["data"]
        self.edits = Edits(Form.of(spec))
        self._guessed = None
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

    def accept_unit(self, entry: Entry) -> None:
        """Take an entry's amounts to be in the unit that its column has now."""
        with self._lock:
            entry.accept_unit()
            self.revise()

    def guess_again(self) -> None:
        """Forget the roles and goals, as for a table of another process."""
        with self._lock:
            self.folder.set_aside(self.folder.study)
            self._guessed = self.text
            self.read()

    def read(self) -> None:
        """Roles that were guessed are guessed again, unless someone has changed them."""
        with self._lock, self._checking():
            form, again = self.form, self._guessed == self.text
            how = {key: form.options[key] or None for key in ("data", *READING)}
            wanted = [] if again else [e.name for e in form.entries if e.role not in ("unused", "computed")]
            reading, base = checking.read(self.folder, wanted, **how), Spec() if again else form.base
            if reading.table:
                with suppress(SetpointError):
                    if base.other_factors or not base.factors:
                        form = Form.of(guess_roles(base, reading.table).spec)
                        form.options |= {key: value or "" for key, value in how.items()}
                form.match(reading.table)
            if form is not self.form:
                self.edits = Edits(form)
            self.reading = reading
            self.revise()
            self._guessed = self.text if again else self._guessed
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
                if refusal := self.reading.refusal or checking.missing_grades(self.folder, self.form.base):
                    raise SpecError(refusal)
                self.form.check_units()
                self.check = checking.check(self.folder, spec, self.reading.table)
                self._checked = self.text, self.reading

    def _save(self) -> Spec:
        """Save what can be saved, and return the study that the fields show, or say why they show none."""
        for entry in self.form.entries:
            entry.note_unit()
        review = self.edits.review(self.reading.table)
        if review.spec:
            self._saved = self.folder.keep_study(review.spec, self._saved)
            self.edits.saved = review.to_save
        self.unfinished = review.unfinished
        self.refused = review.refused
        if review.typed is None:
            raise SpecError(review.problem)
        return review.typed

    @contextmanager
    def _checking(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            if not isinstance(error, SetpointError):
                logging.getLogger(__name__).exception("A check failed")
            problem = self.folder.local(str(error)) if isinstance(error, SetpointError) else FAULT
            self.check, self._checked = replace(self.check, problem=problem), None

    def start(self, job: str, work: Callable[..., Made], source: object = None, **options: Any) -> None:
        """The work gets the `source`, which is part of the latest answer, or else the study as its file has it."""
        with self._lock:
            self.edits.finish()
            self.revise()
            if source is None and self.problem:
                raise SpecError(self.problem)
            self._interrupt("another job was started")
            self.refusals.pop(job, None)
            todo = partial(work, Study.from_file(self.folder.study) if source is None else source, **options)
            basis = (self.text, self._uploads) if source is None else self.outcomes["run"].basis
            self.task, self._job = Task(self._workers, todo, partial(self._finish, job, basis)), job

    def cancel(self) -> None:
        if self.task:
            self.task.cancel()

    def _interrupt(self, reason: str) -> None:
        if self.task and self.task.cancel():
            self.refusals[self._job] = f"This was cancelled, because {reason}. Start it again."

    def _finish(self, job: str, basis: tuple[str, int], made: Made | str) -> None:
        if isinstance(made, str):
            self.refusals[job] = self.folder.local(made)
        else:
            study = {STUDY: basis[0].encode()} if made.result else {}
            self.outcomes[job] = Outcome(replace(made, files=made.files | study), basis)
