"""The list of commands, in the order in which the help shows them."""

from typing import Annotated

from typer import Exit, Option, Typer

from setpoint.cli.commands import (
    anova,
    compare,
    confirm,
    cooling,
    design,
    example,
    init,
    monitor,
    predict,
    run,
    serve,
    signals,
    simulate,
    suggest,
    window,
)
from setpoint.cli.output import say

app = Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)


def _print_version(is_wanted: bool) -> None:
    if is_wanted:
        from importlib.metadata import version

        say(f"setpoint {version('setpoint')}")
        raise Exit


@app.callback()
def setpoint(
    version: Annotated[
        bool, Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """From a spreadsheet of trials to the machine setting to run next."""


app.command()(serve.serve)
app.command()(run.run)
app.command()(init.init)
app.command()(design.design)
app.command()(suggest.suggest)
app.command()(anova.anova)
app.command()(compare.compare)
app.command()(window.window)
app.command()(predict.predict)
app.command()(confirm.confirm)
app.command()(simulate.simulate)
app.command()(cooling.cooling)
app.command()(signals.signals)
app.command()(example.example)

monitor_app = Typer(no_args_is_help=True, help="Estimate tool wear and roughness from sensor signals.")
monitor_app.command()(monitor.fit)
monitor_app.command()(monitor.predict)
monitor_app.command()(monitor.search)
app.add_typer(monitor_app, name="monitor")
