"""`setpoint cooling`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from setpoint.cli.options import Many, ResultsFolder, named_numbers, option
from setpoint.cli.output import say, say_result, wrote


def cooling(
    stated: Annotated[Many, option("NAME=V", "An input, such as hole_diameter=2.", "--set")] = None,
    inputs: Annotated[bool, Option("--inputs", help="List the inputs and their defaults, and stop.")] = False,
    out: ResultsFolder = Path("results"),
) -> None:
    """Simulate the spray cooling of a roll at one setting, with plots and a VTK file."""
    from setpoint.cooling.inputs_table import cooling_inputs_text
    from setpoint.cooling.result import spray_cooling

    if inputs:
        say(cooling_inputs_text())
        return
    result = spray_cooling(**dict(named_numbers("set", stated)))
    say_result(result, wrote(result.save(out), out))
