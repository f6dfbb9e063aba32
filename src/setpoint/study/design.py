"""A planned experiment."""

from dataclasses import dataclass
from pathlib import Path

from setpoint.design import Evaluation, Plan
from setpoint.fitting import Start
from setpoint.report import design_html, design_text
from setpoint.report.terminal import blocks, warning_lines
from setpoint.study.sheets import RunSheet, joined, new_runs
from setpoint.tables import Table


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
