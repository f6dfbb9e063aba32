"""One simulation of spray cooling, with its fields."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from setpoint._support.jobs.bars import progress
from setpoint._support.jobs.threads import single_threaded
from setpoint.cooling.coupled import Cooled, simulate
from setpoint.cooling.outputs import figures, vtk_bytes
from setpoint.cooling.page import cooling_html, cooling_record, cooling_text
from setpoint.cooling.setup import Setup
from setpoint.reporting.records import json_bytes
from setpoint.reporting.saving import write_folder


@dataclass(frozen=True, repr=False, eq=False)
class Cooling:
    """Prints as the command's answer."""

    fields: Cooled

    @property
    def outputs(self) -> dict[str, float]:
        return figures(self.fields)

    def to_dict(self) -> dict[str, Any]:
        """The content of `cooling.json`."""
        return cooling_record(self.fields)

    def report(self) -> str:
        return cooling_html(self.fields)

    def files(self) -> dict[str, bytes]:
        """The content of the three files, by name."""
        return {
            "cooling.html": self.report().encode(),
            "cooling.json": json_bytes(self.to_dict()),
            "cooling.vtu": vtk_bytes(self.fields),
        }

    def save(self, folder: str | PathLike[str]) -> list[Path]:
        return write_folder(self.files(), folder)

    def __repr__(self) -> str:
        return cooling_text(self.fields)


def spray_cooling(**inputs: float) -> Cooling:
    """Simulate one setting. What is not stated keeps its default."""
    with single_threaded(), progress("Simulating"):
        return Cooling(simulate(Setup.of(inputs)))
