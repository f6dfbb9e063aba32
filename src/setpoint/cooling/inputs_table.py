"""The table of the simulator's inputs, which `setpoint cooling --inputs` prints and a report ends with."""

from setpoint._support.names import plain
from setpoint.cooling.setup import INPUTS, Setup
from setpoint.reporting.document import Document, TableBlock
from setpoint.reporting.text import as_text


def inputs_table(setup: Setup) -> TableBlock:
    """Return each input's value and unit, and where that value comes from."""
    grid = [["Input", "Value", "Unit", "From"]]
    for name, declared in INPUTS.items():
        value = getattr(setup, name)
        origin = declared.origin if value == declared.default else "you"
        grid.append([name, plain(value), declared.unit, origin])
    return TableBlock(grid, "compact")


def cooling_inputs_text() -> str:
    """Return the table of the defaults, as text."""
    return as_text(Document("inputs", [inputs_table(Setup())]))
