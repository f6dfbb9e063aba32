"""One simulation of spray cooling: the public call, and what it returns.

The outputs describe the *study area*, a patch on the roll's side that the inputs `study_start`, `study_end` and
`study_arc` set. `docs/papers/roll-cooling.md` cites the paper that the model follows.
"""

import inspect
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from os import PathLike
from pathlib import Path
from typing import Any, ParamSpec

from setpoint._support.jobs.bars import progress
from setpoint._support.jobs.threads import single_threaded
from setpoint._support.names import percent, plain, rounded
from setpoint.cooling.coupled import Fields, simulate_cooling
from setpoint.cooling.figures import cooling_plots
from setpoint.cooling.inputs_table import inputs_table
from setpoint.cooling.outputs import OUTPUTS, balances, histogram, output_values, zone_shares
from setpoint.cooling.setup import MM, Setup
from setpoint.cooling.vtk import vtk_bytes
from setpoint.messages import Note
from setpoint.reporting.document import (
    Block,
    BriefOnly,
    Bullets,
    Document,
    Group,
    Headline,
    PageOnly,
    Paragraph,
    Section,
    TableBlock,
)
from setpoint.reporting.records import json_bytes
from setpoint.reporting.result import BaseResult
from setpoint.reporting.saving import write_folder

Inputs = ParamSpec("Inputs")

_NOT_VALIDATED = Note(
    "This is a simulation. Inputs marked as assumed are not the paper's or yours, and its two constants were fitted "
    "to four measurements of one ring. It misses a fifth by 52 K, so calibrate it before you rely on it.",
    code="simulator-not-validated",
)
"""The warning that every result carries. The two fitted constants are `oil_film` and `run_on_length`."""


@dataclass(frozen=True, repr=False, eq=False)
class Cooling(BaseResult):
    """How one setting of the spray ring cools the roll.

    Attributes:
        outputs: `mean_temperature`, `heat_transfer_coefficient` and the other outputs, by name. They describe the study
            area, which is a patch on the roll's side.
        zones: The share of the study area in each cooling zone, at the end.
        balances: Two checks of conservation, which should be near 1. `mass` is the coolant that left the roll over the
            coolant that landed, and `energy` is the heat that the coolant took over the heat that the roll lost.
        fields: The simulated physical fields, such as `temperatures` and `flux`, and the inputs as `setup`.
    """

    outputs: dict[str, float]
    zones: dict[str, float]
    balances: dict[str, float]
    fields: Fields

    @property
    def warnings(self) -> list[Note]:
        """How far to trust the simulator."""
        return [_NOT_VALIDATED]

    def document(self) -> Document:
        """Return the outputs and some remarks. A page adds maps of the roll's side, and the inputs."""
        history = self.fields.history
        duration = plain(self.fields.setup.duration)
        rows = [[name, rounded(value), OUTPUTS[name]] for name, value in self.outputs.items()]
        headline = Headline(f"In {duration} s the study area cools from {history[0]:.0f} K to {history[-1]:.0f} K.")
        answer: list[Block] = [
            PageOnly(lambda: [headline, TableBlock([["Output", "Value", "Unit"], *rows], "compact")]),
            # In brief the table has an empty header, which in text is the blank line below the headline.
            BriefOnly([Group([headline, TableBlock([["", "", ""], *rows], "compact")])]),
            Bullets([self._zones_remark(), self._spray_remark(), *self.warnings]),
        ]
        blocks: list[Block] = [Section("answer", "", answer), PageOnly(self._details)]
        return Document("spray cooling", blocks, source="Spray cooling of a roll, simulated")

    def to_dict(self) -> dict[str, Any]:
        """Return the content of `cooling.json`."""
        shares, edges = histogram(self.fields)
        return {
            **self.outputs,
            "histogram": {"shares": shares.tolist(), "edges": edges.tolist()},
            "history": self.fields.history.tolist(),
            "zones": dict(self.zones),
            "balances": dict(self.balances),
            "inputs": asdict(self.fields.setup),
        }

    def files(self) -> dict[str, bytes]:
        """Return the content of the three files that `save` writes, by name."""
        return {
            "cooling.html": self.report().encode(),
            "cooling.json": json_bytes(self.to_dict()),
            "cooling.vtu": vtk_bytes(self.fields),
        }

    def save(self, folder: str | PathLike[str]) -> list[Path]:
        """Write `cooling.html`, `cooling.json` and, for ParaView, `cooling.vtu`. Return their paths.

        Args:
            folder: Where to write them. A file there that you have changed is not replaced.
        """
        return write_folder(self.files(), folder)

    def _zones_remark(self) -> str:
        shares = [f"{zone} {percent(share)}" for zone, share in reversed(self.zones.items()) if share]
        return f"The study area at the end: {', '.join(shares)}."

    def _spray_remark(self) -> str:
        landed = self.fields.wall.spray_flow.sum()
        landed_share = landed / (landed + self.fields.spray.missed)
        imbalance = max(abs(ratio - 1) for ratio in self.balances.values())
        return (
            f"Of the ring's flow, {percent(landed_share)} lands on this roll, in droplets of "
            f"{self.fields.ring.droplet_size / MM:.2f} mm. Mass and energy balance within {imbalance:.1%}."
        )

    def _details(self) -> Iterator[Block]:
        how_to_read = Paragraph("Each map is the side, cut open at the back. The box is the study area.", "aside")
        yield Section("fields", "The roll's side", [how_to_read, Group(cooling_plots(self.fields), "pair")])
        yield Section("data", "Inputs", [inputs_table(self.fields.setup)])


def _with_keywords_of(record: Callable[Inputs, Setup]) -> Callable[[Callable[..., Cooling]], Callable[Inputs, Cooling]]:
    """Show a dataclass's attributes as a function's keywords, to editors, type checkers and `help`."""
    parameters = inspect.signature(record).parameters.values()
    keywords = [parameter.replace(kind=inspect.Parameter.KEYWORD_ONLY) for parameter in parameters]

    def decorate(function: Callable[..., Cooling]) -> Callable[Inputs, Cooling]:
        function.__signature__ = inspect.Signature(keywords, return_annotation=Cooling)  # type: ignore[attr-defined]
        return function

    return decorate


@_with_keywords_of(Setup)
def spray_cooling(**inputs: float) -> Cooling:
    """Simulate the spray cooling of a roll at one setting. It needs the extra `cooling`.

    Args:
        **inputs: Any attribute of `setpoint.cooling.setup.Setup`, which gives the meaning and the unit of each,
            such as `hole_diameter=2`. What is not stated keeps its default. A name may also be spelt as a sheet's
            header would be, as in `"Spray angle [deg]"`.

    Returns:
        The outputs for the study area, and the physical fields behind them.

    Raises:
        SpecError: If an input is unknown, in another unit, or out of its range.
    """
    with single_threaded(), progress("Simulating"):
        fields = simulate_cooling(Setup.of(inputs))
    return Cooling(output_values(fields), zone_shares(fields), balances(fields), fields)
