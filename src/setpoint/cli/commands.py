"""Each command is one call into the library. Imports wait until a command runs, so that help is instant."""

from typing import Annotated

from typer import Exit, Option, Typer

from setpoint.cli import analysing, monitoring, simulating, starting, using
from setpoint.cli.output import say

app = Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)


def _version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        say(f"setpoint {version('setpoint')}")
        raise Exit


@app.callback()
def setpoint(
    version: Annotated[bool, Option("--version", callback=_version, is_eager=True, help="Show the version.")] = False,
) -> None:
    """From a spreadsheet of trials to the machine setting to run next."""


for command in (
    using.serve,
    analysing.run,
    starting.init,
    starting.design,
    starting.suggest,
    analysing.anova,
    analysing.compare,
    analysing.window,
    using.predict,
    using.confirm,
    simulating.simulate,
    simulating.cooling,
    monitoring.signals,
    starting.example,
):
    app.command()(command)

monitor = Typer(no_args_is_help=True, help="Estimate tool wear and roughness from sensor signals.")
for command in (monitoring.fit, monitoring.predict, monitoring.search):
    monitor.command()(command)
app.add_typer(monitor, name="monitor")
