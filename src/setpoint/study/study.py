"""A table of runs together with what the user wants from it."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd

from setpoint.advice import MOST_RUNS, PROBABILITY, Allowed, advise, analyse_responses, fill_space, method_of, next_runs
from setpoint.design import Request, feasible_sample, plan_design
from setpoint.errors import NoRunsError, SpecError, TableError
from setpoint.fitting import Dataset, Fit, Model, design_start, fit_quickly, fit_study, prepare, spelt_like
from setpoint.jobs import Ledger, on_cluster, progress, single_threaded
from setpoint.report import roles_text
from setpoint.spec import Factor, Grades, Response, Spec, build_record, build_spec, read_spec
from setpoint.study.anova import Anova
from setpoint.study.arguments import as_dictionaries, check_options, workers
from setpoint.study.design import Design, design_of
from setpoint.study.result import BATCH, Result
from setpoint.study.suggestion import Suggestion, suggestion_of
from setpoint.study.window import Window, check_limits, chosen_setting, window_of
from setpoint.tables import Table, grades_of, read_table, table_from_frame
from setpoint.validation import check_level

if TYPE_CHECKING:
    from setpoint.study.comparison import Comparison


class Study:
    """`data` is a DataFrame or a table's path; a study that is only being planned has none. The other arguments
    are the keys of a study file.

    `factors` and `responses` map names to dictionaries or to `Factor` and `Response`. A list of names will do for
    either, and a goal's name for a response: `Study(frame, responses={"hardness": "maximize"})`.
    The `table` under `materials` may be a DataFrame too.
    """

    def __init__(
        self,
        data: pd.DataFrame | Table | str | PathLike[str] | None = None,
        factors: Mapping[str, Factor | Mapping[str, Any]] | Sequence[str] = (),
        responses: Mapping[str, Response | Mapping[str, Any] | str] | Sequence[str] = (),
        **options: Any,
    ) -> None:
        goals = {name: {"goal": e} if isinstance(e, str) else e for name, e in _by_name(responses).items()}
        materials, self._grades = as_dictionaries(options.get("materials")), None
        if isinstance(materials, dict) and isinstance(materials.get("table"), pd.DataFrame | PathLike | str):
            self._grades = _source_of(materials["table"], "the table of grades")
            options = options | {"materials": materials | {"table": self._grades.name}}
        self.spec = build_spec(as_dictionaries({"factors": _by_name(factors), "responses": goals, **options}), "Study")
        self._source = None if data is None else _source_of(data, "the table")
        self.inputs: tuple[Path, ...] = tuple(s for s in (self._source, self._grades) if isinstance(s, Path))

    @classmethod
    def from_file(cls, path: str | PathLike[str]) -> Self:
        """The study that a study file describes."""
        spec = read_spec(path := Path(path))
        study = cls.from_spec(spec, None if spec.data is None else path.parent / spec.data, path)
        if spec.materials:
            study._grades = path.parent / spec.materials.table
            study.inputs += (study._grades,)
        return study

    @classmethod
    def from_spec(cls, spec: Spec, table: Path | None, *other_inputs: Path) -> Self:
        study = cls(table)
        study.spec, study.inputs = spec, (*study.inputs, *other_inputs)
        return study

    def with_runs(self, runs: pd.DataFrame | Table | None) -> Self:
        """The same study of other runs, or of none."""
        study = type(self)(runs)
        study.spec, study._grades, study.inputs = self.spec, self._grades, self.inputs
        return study

    @cached_property
    def table(self) -> Table:
        if isinstance(self._source, Table):
            return self._source
        if self._source is None:
            place = self.inputs[0].name if self.inputs else "The study"
            raise SpecError(f'{place} names no table. Add a line such as data = "runs.xlsx" above the first section.')
        spec = self.spec
        wanted = [*spec.factors, *(name for name, response in spec.responses.items() if response.formula is None)]
        with progress("Reading the table"):
            return read_table(
                self._source, sheet=spec.sheet, encoding=spec.encoding, decimal=spec.decimal, wanted=wanted
            )

    @cached_property
    def grades(self) -> Grades | None:
        declared, source = self.spec.materials, self._grades
        if declared is None or source is None:
            return None
        if isinstance(source, Path):
            wanted = [*filter(None, [declared.key]), *(declared.properties or ())]
            source = read_table(
                source, sheet=declared.sheet, encoding=declared.encoding, decimal=declared.decimal, wanted=wanted
            )
        return grades_of(source, declared)

    @cached_property
    def dataset(self) -> Dataset:
        table, grades = self.table, self.grades
        with single_threaded(), progress("Checking the runs"):
            return prepare(self.spec, table, grades)

    def roles(self) -> str:
        """Each column's role, and what was assumed about it."""
        return roles_text(self.dataset)

    def design(
        self, kind: str | None = None, runs: int | None = None, *, augment: bool = False, seed: int = 0, **options: Any
    ) -> Design:
        """Plan runs. `options` are `centre_points`, `replicates`, `blocks`, `terms`, `levels`, `resolution`, `alpha`
        and `criterion`. With `augment`, the runs add to those of the table.
        """
        workers(seed, 1)
        check_options("A design", [Request], options)
        table = self.table if augment or (self.has_table and not self.spec.states_ranges) else None
        start = design_start(self.spec, table, self.grades)
        if table is None and self.has_table:
            with suppress(TableError):  # the plan does not depend on this table
                start = spelt_like(start, self.spec, self.table)
        with single_threaded():
            existing = start.existing if augment else start.existing[:0]
            plan = plan_design(start.space, Request(kind, runs, **options), existing, np.random.default_rng(seed))
        inputs = tuple(path.resolve() for path in self.inputs if table or path != self._source)
        return design_of(plan, start, table if augment else None, inputs)

    def anova(
        self,
        terms: str | None = None,
        *,
        reduce: bool = False,
        alpha: float = 0.1,
        split: str | None = None,
        power: float = 1,
    ) -> Anova:
        """Fit a polynomial to each response: a model's name, listed terms, or the richest that the runs support."""
        data = self.dataset
        with single_threaded(), progress("Analysing"):
            findings = analyse_responses(data, terms, alpha if reduce else None, split, power)
        return Anova(data, findings, self._resolved_inputs)

    def compare(
        self,
        *,
        seed: int = 0,
        jobs: int | None = None,
        scheduler: str | None = None,
        resume: str | PathLike[str] | None = None,
        **options: Any,
    ) -> "Comparison":
        """Score pipelines on shared folds. `options` are `models`, `features`, `materials`, `selectors`, `tuner`,
        `most_features`, `exhaustive`, `folds`, `by`, `split` and `test_rows`.

        `resume` names a file that records each fit as it ends, so that an interrupted comparison goes on from there.
        """
        from setpoint.comparison import Choices, compare
        from setpoint.study.comparison import Comparison

        jobs = workers(seed, jobs)
        check_options("A comparison", [Choices], options)
        choices, ledger = build_record(Choices, as_dictionaries(options), "compare"), Ledger(resume)
        with single_threaded(), on_cluster(scheduler):
            return Comparison(compare(self.dataset, choices, seed, jobs, ledger), self._resolved_inputs)

    def suggest(
        self, count: int = BATCH, *, augment: bool = False, seed: int = 0, jobs: int | None = None
    ) -> Suggestion:
        """The next runs. With `augment`, the sheet has the table's own runs before them."""
        jobs, rng = workers(seed, jobs), np.random.default_rng(seed)
        if not isinstance(count, Integral) or not 1 <= count <= MOST_RUNS:
            raise SpecError(f"count is {count}, but must be a whole number from 1 to {MOST_RUNS}.")
        table, data = None if self._source is None else self.table, None
        start = design_start(self.spec, table, self.grades)
        with suppress(NoRunsError):
            data = self.dataset if table else None
        with single_threaded():
            if data:
                found = next_runs(fit_quickly(data, seed, jobs), count, rng)
            else:
                found = fill_space(
                    Allowed(start.space, self.spec.responses, start.existing[:0], start.existing, start.failed, rng),
                    count,
                )
            return suggestion_of(found, data, start, table, augment, self._resolved_inputs)

    def window(
        self,
        probability: float = PROBABILITY,
        at: Mapping[str, object] | None = None,
        *,
        seed: int = 0,
        jobs: int | None = None,
    ) -> Window:
        """Find the widest ranges that stay in spec, as `Result.window` does."""
        check_limits(self.spec.responses)
        check_level(probability, "probability")
        chosen = chosen_setting(self.dataset.space, at) if at else None
        result = self.run(seed, jobs)
        return window_of(result.fit, result.advice, probability, chosen, seed, self._resolved_inputs)

    @property
    def has_table(self) -> bool:
        return isinstance(self._source, Table) or (self._source is not None and self._source.exists())

    @property
    def _resolved_inputs(self) -> tuple[Path, ...]:
        return tuple(path.resolve() for path in self.inputs)

    def validate(self, seed: int = 0, jobs: int | None = None) -> Fit:
        """The models together with their held-out predictions and the notes on the data."""
        jobs, data = workers(seed, jobs), self.dataset
        with single_threaded():
            return fit_study(data, seed, jobs)

    def fit(self, seed: int = 0, jobs: int | None = None) -> Model:
        """A validated model of each response, without searching."""
        return self.validate(seed, jobs).model

    def run(self, seed: int = 0, jobs: int | None = None) -> Result:
        """Fit, search and recommend. The result depends on the seed, never on the number of workers."""
        jobs = workers(seed, jobs)
        rng, optimiser = np.random.default_rng(seed), self.spec.optimiser
        optimiser = optimiser and replace(optimiser, method=method_of(optimiser))
        seeds = feasible_sample(self.dataset.space, self.dataset.x, rng)
        fit = self.validate(seed, jobs)
        return Result(fit, advise(fit, seeds, rng, jobs, optimiser), seed, self._resolved_inputs)


def _source_of(data: pd.DataFrame | Table | str | PathLike[str], name: str) -> Table | Path:
    if isinstance(data, Table):
        return data
    return table_from_frame(data, name) if isinstance(data, pd.DataFrame) else Path(data)


def _by_name(entries: Mapping[str, Any] | Sequence[str]) -> dict[str, Any]:
    if isinstance(entries, Mapping):
        return dict(entries)
    return {name: {} for name in ([entries] if isinstance(entries, str) else () if entries is None else entries)}
