"""The last run of an adaptive campaign, which puts its recommendation to the test."""

import math
from dataclasses import dataclass
from typing import Any

from setpoint._support.names import rounded
from setpoint.objectives.candidates import Candidate
from setpoint.recommendation.result import Result
from setpoint.recommendation.tables import factors_grid
from setpoint.recommendation.wording import answer_sentence
from setpoint.reporting.document import Block, Cautions, Document, Grid, Group, Paragraph, TableBlock
from setpoint.reporting.text import as_text

_STEPS_IN_INTERVAL = 20
"""A response is shown with enough digits to tell apart this many steps of its prediction interval."""


@dataclass(frozen=True, repr=False, eq=False)
class Check:
    """The recommended setting, and what the simulator gave there.

    Attributes:
        result: The study of the runs before the check, with its recommendation.
        simulated: Each response at that setting. It is empty if the run failed, or if nothing is recommended.
    """

    result: Result
    simulated: dict[str, float]

    def blocks(self) -> list[Block]:
        """Return the recommendation beside what was simulated, as part of a Document."""
        opening = Group([Paragraph(answer_sentence(self.result), "lead"), Cautions(self.result.cautions)])
        recommendation = self.result.recommendation
        if recommendation is None:
            return [opening]
        comparison = TableBlock(self._grid(recommendation)) if self.simulated else Paragraph("That run failed.")
        return [opening, TableBlock(factors_grid(self.result)), comparison]

    def to_dict(self) -> dict[str, Any]:
        """Return the recommendation as `result.json` has it, and what was simulated."""
        return {"recommendation": self.result.to_dict()["recommendation"], "simulated": dict(self.simulated)}

    def __repr__(self) -> str:
        return as_text(Document("check", self.blocks()))

    def _grid(self, recommendation: Candidate) -> Grid:
        best_run = self.result.best_run
        best_before = best_run.measured if best_run else {}
        grid = [["Response", "Predicted", "95% interval", "Simulated", "", "Best run before"]]
        for name, value in self.simulated.items():
            estimate = recommendation.predictions[name]
            spread = (estimate.high - estimate.low) / _STEPS_IN_INTERVAL
            grid.append(
                [
                    name,
                    rounded(estimate.mean, spread),
                    f"{rounded(estimate.low, spread)} to {rounded(estimate.high, spread)}",
                    rounded(value, spread),
                    "inside" if estimate.low <= value <= estimate.high else "outside",
                    rounded(best_before.get(name, math.nan), spread),
                ]
            )
        return grid
