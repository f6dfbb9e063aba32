"""A planned experiment."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from setpoint._support.jobs.threads import single_threaded
from setpoint.data.sheets.run_sheet import RunSheet, joined, new_runs
from setpoint.data.sheets.start import Start, design_start, spelt_like
from setpoint.data.source import StudySource
from setpoint.data.tables.table import Table
from setpoint.design.evaluation import Evaluation
from setpoint.design.planning import Plan, plan_design
from setpoint.design.request import Request
from setpoint.design.wording import design_html, design_text
from setpoint.errors import TableError
from setpoint.reporting.text import blocks, warning_lines


@dataclass(frozen=True, repr=False, eq=False)
class Design(RunSheet):
    """Prints what the design can estimate."""

    plan: Plan

    @property
    def evaluation(self) -> Evaluation:
        return self.plan.evaluation

    def summary(self) -> str:
        """What it prints, as HTML."""
        return design_html(self.plan)

    def __repr__(self) -> str:
        return blocks(warning_lines(self.start.warnings), design_text(self.plan).splitlines())


def design_of(plan: Plan, start: Start, earlier: Table | None, inputs: tuple[Path, ...]) -> Design:
    """Earlier runs come first; the new ones follow as further blocks."""
    before, new, planned = new_runs(start.space, plan.settings, plan.blocks, start, earlier)
    return Design(joined(before, new, earlier) if earlier else new, planned, inputs, start, plan)


def design_study(source: StudySource, request: Request, *, augment: bool, seed: int) -> Design:
    """Plan the runs that `Study.design` asks for."""
    table = source.table if augment or (source.has_table and not source.spec.states_ranges) else None
    start = design_start(source.spec, table, source.grades)
    if table is None and source.has_table:
        with suppress(TableError):  # the plan does not depend on this table
            start = spelt_like(start, source.spec, source.table)
    with single_threaded():
        existing = start.existing if augment else start.existing[:0]
        plan = plan_design(start.space, request, existing, np.random.default_rng(seed))
    inputs = tuple(path.resolve() for path in source.inputs if table or path != source.runs)
    return design_of(plan, start, table if augment else None, inputs)
