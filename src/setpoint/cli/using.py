"""Commands that use a saved model, and the browser app."""

import json
import sys
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from setpoint._support.names import printable
from setpoint.cli.flags import DecimalMark, Encoding, Many, Sheet, option
from setpoint.cli.output import print_csv, say


def predict(
    model: Annotated[Path, Argument(help="The model.setpoint that `run` wrote.")],
    table: Annotated[Path, Argument(help="A table with a column for each factor.")],
    level: Annotated[float, Option(help="The share of runs that an interval holds.")] = 0.95,
    sheet: Sheet = None,
    encoding: Encoding = None,
    decimal: DecimalMark = None,
) -> None:
    """Print the table as CSV, with predictions and intervals."""
    from setpoint._support.jobs.bars import progress
    from setpoint.data.queries import read_settings
    from setpoint.fitting.model import load_model

    loaded = load_model(model)
    rows = read_settings(table, loaded.space, sheet=sheet, encoding=encoding, decimal=decimal)
    predictions = loaded.predict(rows, level)
    for warning in loaded.warnings_on(rows):
        print(printable(f"Warning: {warning}"), file=sys.stderr)
    for note in [*loaded.as_learned(rows).notes, *loaded.cautions()]:
        print(printable(f"Note: {note}"), file=sys.stderr)
    with progress("Writing") if not sys.stdout.isatty() else nullcontext():
        print_csv(predictions)


def confirm(
    model: Annotated[Path, Argument(help="The model.setpoint that `run` wrote.")],
    table: Annotated[Path, Argument(help="The confirmation runs: their settings, and what was measured.")],
    level: Annotated[float, Option(help="The share of runs that an interval holds.")] = 0.95,
    as_json: Annotated[bool, Option("--json", help="Print JSON.")] = False,
    out: Annotated[Path | None, option("PATH", "Also write a report, to this folder or .html file.")] = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    decimal: DecimalMark = None,
) -> None:
    """Say whether new runs came out as the model predicted."""
    from setpoint.confirmation.result import confirm

    found = confirm(model, table, level, sheet=sheet, encoding=encoding, decimal=decimal)
    wrote = f"\n\nWrote {found.save(out)}" if out else ""
    say(json.dumps(found.to_dict(), indent=2) if as_json else f"{found}{wrote}")


def serve(
    model: Annotated[Path | None, Argument(help="A model.setpoint, to answer POST /predict with.")] = None,
    port: Annotated[int, Option(metavar="N", help="0 takes any that is free.")] = 8765,
    host: Annotated[str, Option(metavar="ADDRESS", help="0.0.0.0 is every address.")] = "127.0.0.1",
    token: Annotated[str | None, Option(metavar="TEXT", envvar="SETPOINT_TOKEN", help="By default, made up.")] = None,
    allow_host: Annotated[Many, option("NAME", "A further name by which this machine is reached.")] = None,
    folder: Annotated[Path, Option(metavar="DIR", help="Where the studies are kept.")] = Path("setpoint-studies"),
    browser: Annotated[bool, Option(help="Open the app, if this is a terminal and no model is served.")] = True,
) -> None:
    """Open the browser app."""
    from setpoint.web.serving import serve

    browser = browser and model is None and sys.stdout.isatty()
    serve(model, host=host, port=port, token=token, allow_hosts=allow_host or (), folder=folder, browser=browser)
