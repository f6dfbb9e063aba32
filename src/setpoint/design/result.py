"""A planned experiment, and the steps by which `Study.design` makes one."""

from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from setpoint._numerics.arrays import Indices, Matrix
from setpoint._support.jobs.threads import single_threaded
from setpoint._support.names import listing
from setpoint.data.sheets.run_sheet import RunSheet, after_earlier_runs, new_runs
from setpoint.data.sheets.start import DesignStart, design_start, spelt_like
from setpoint.data.source import StudySource
from setpoint.data.tables.table import Table
from setpoint.design.choice import choose_kind
from setpoint.design.document import design_document, estimation_warnings
from setpoint.design.evaluation import EFFECTS, Evaluation, evaluate
from setpoint.design.planning import KINDS, checked_kind, schedule_runs
from setpoint.design.problem import DesignProblem
from setpoint.design.request import DesignRequest
from setpoint.errors import DesignError, TableError
from setpoint.messages import Note
from setpoint.reporting.document import Document
from setpoint.reporting.records import json_ready
from setpoint.reporting.result import BaseResult


@dataclass(frozen=True, repr=False, eq=False)
class Design(RunSheet, BaseResult):
    """A planned experiment: the run sheet, and what its runs will be able to estimate.

    Attributes:
        sheet: The run sheet, in the order to make the runs. With `augment`, the earlier runs come first.
        kind: The kind of design, such as `central-composite`.
        description: The design in words, such as `full factorial, 2 × 3 levels`.
        reason: Why that kind was chosen, or None if it was asked for.
        settings: The new runs as numbers, with a column for each factor. `runs` has them as the sheet shows them.
        blocks: The block of each new run, counted from 0.
        centre_points: How many runs were added at a centre.
        replicates: How often each run other than a centre point is made.
        evaluation: The power, aliases and efficiency of the new runs together with any earlier ones.
        notes: What else to know when making the runs.
    """

    kind: str
    description: str
    reason: str | None
    settings: Matrix
    blocks: Indices
    centre_points: int
    replicates: int
    evaluation: Evaluation
    notes: tuple[Note, ...]

    @property
    def runs(self) -> pd.DataFrame:
        """The rows of `sheet` that are new."""
        return self.sheet.tail(len(self.settings))

    @property
    def warnings(self) -> list[Note]:
        """Doubts about the earlier runs, what the design cannot estimate, and the notes."""
        return [*self.start.warnings, *estimation_warnings(self.evaluation), *self.notes]

    def document(self) -> Document:
        """Return what the design can estimate. Its page also lists and draws the new runs."""
        return design_document(self)

    def to_dict(self) -> dict[str, Any]:
        """Return the kind of design, its new runs and its evaluation as plain values that JSON can hold.

        Each term's `power` has a value for each of the evaluation's `effects`, in standard deviations of the noise.
        """
        record = {
            "kind": self.kind,
            "description": self.description,
            "reason": self.reason,
            "centre_points": int(self.centre_points),
            "replicates": int(self.replicates),
            "blocks": int(self.blocks.max()) + 1,
            "runs": self._run_records(),
            "evaluation": {"effects": EFFECTS, **asdict(self.evaluation)},
            "warnings": self.warnings,
        }
        return json_ready(record)

    def _repr_html_(self) -> str:
        return BaseResult._repr_html_(self) + RunSheet._repr_html_(self)

    def _run_records(self) -> list[dict[str, Any]]:
        run_column, block_column, *_ = self.planned
        axes = self.start.space.axes
        records = []
        for run, block, setting in zip(self.runs[run_column], self.runs[block_column], self.settings, strict=True):
            values = {
                axis.name: axis.show(value) for axis, value in zip(axes, setting, strict=True) if axis.role != "noise"
            }
            records.append({"run": int(run), "block": int(block), "settings": values})
        return records


def design_study(source: StudySource, request: DesignRequest, *, augment: bool, seed: int) -> Design:
    """Plan the runs that `Study.design` asks for."""
    needs_table = augment or (source.has_table and not source.spec.states_ranges)
    table = source.table if needs_table else None
    start = _start(source, table)
    existing = start.existing if augment else start.existing[:0]
    problem = DesignProblem(start.space, request, existing, np.random.default_rng(seed))
    if not problem.movable:
        raise DesignError("No factor can move, so there is nothing to plan. Give one a range or several levels.")

    with single_threaded():
        reason = None
        if request.kind is None:
            request, reason = choose_kind(problem)
        kind = checked_kind(problem, request)
        problem = replace(problem, request=request)
        base = KINDS[kind](problem)
        schedule = schedule_runs(problem, kind, base)
        evaluation = evaluate(problem, schedule.settings, schedule.blocks, request.terms or base.terms)

    earlier = table if augment else None
    earlier_rows, new_rows, planned = new_runs(start.space, schedule.settings, schedule.blocks, start, earlier)
    return Design(
        sheet=after_earlier_runs(earlier_rows, new_rows, earlier) if earlier else new_rows,
        planned=planned,
        # A table that the plan does not depend on may be an earlier sheet, which this one is to replace.
        inputs=tuple(path.resolve() for path in source.inputs if table or path != source.runs),
        start=start,
        kind=kind,
        description=base.description,
        reason=reason,
        settings=schedule.settings,
        blocks=schedule.blocks,
        centre_points=schedule.centre_points,
        replicates=schedule.replicates,
        evaluation=evaluation,
        notes=_notes(problem, len(schedule.settings)),
    )


def _start(source: StudySource, table: Table | None) -> DesignStart:
    """Return the factors to plan for.

    If the study has a table that the plan does not need, the new sheet still copies its headers and its spelling.
    """
    start = design_start(source.spec, table, source.grades)
    if table is None and source.has_table:
        with suppress(TableError):
            start = spelt_like(start, source.spec, source.table)
    return start


def _notes(problem: DesignProblem, size: int) -> tuple[Note, ...]:
    notes = []
    asked = problem.request.runs
    if asked and size < asked:
        notes.append(Note(f"This design uses {size} of the {asked} runs.", code="unused-budget", runs=size))
    noise_factors = [problem.space.names[column] for column in problem.space.where("noise")]
    if noise_factors:
        text = f"Write down {listing(noise_factors)} for each run too."
        notes.append(Note(text, code="record-noise-factors", columns=noise_factors))
    return tuple(notes)
