"""`setpoint confirm`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from setpoint.cli.options import DecimalMark, Encoding, Sheet, option
from setpoint.cli.output import say_json, say_result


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
    from setpoint.confirmation.result import confirm as confirm_runs

    result = confirm_runs(model, table, level, sheet=sheet, encoding=encoding, decimal=decimal)
    last_line = f"Wrote {result.save(out)}" if out else ""
    if as_json:
        say_json(result)
    else:
        say_result(result, last_line)
