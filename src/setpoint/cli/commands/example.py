"""`setpoint example`."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from setpoint._command_lines import shell_line
from setpoint.cli.output import say

_EXAMPLES = "calculix-beam, laser-hardening, milling-monitoring, roll-cooling, spot-welding or ultrasonic-rolling."


def example(
    name: Annotated[str, Argument(help=_EXAMPLES)],
    folder: Annotated[Path | None, Argument(help="Where to put it. By default, a folder of that name.")] = None,
) -> None:
    """Copy a shipped example."""
    from setpoint.starting.files import copy_example

    start = copy_example(name, folder or Path(name))
    if start.suffix == ".toml":
        next_command = shell_line(["setpoint", "run", str(start), "--out", str(start.parent / "results")])
        say("Run it with:", f"  {next_command}")
    else:
        say(f"Wrote {start.parent}. Its {start.name} says:", "", start.read_text(encoding="utf-8"))
