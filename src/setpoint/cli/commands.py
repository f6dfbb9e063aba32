"""Each command is one call into the library. Imports wait until a command runs, so that help is instant."""

import sys
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option, Typer

from setpoint.cli.flags import DecimalMark, Encoding, Flags, Sheet, shell_line, with_flags
from setpoint.names import join, printable

app = Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)


def _say(text: str) -> None:
    print(printable(text), flush=True)


def _version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        _say(f"setpoint {version('setpoint')}")
        raise Exit


@app.callback()
def setpoint(
    version: Annotated[bool, Option("--version", callback=_version, is_eager=True, help="Show the version.")] = False,
) -> None:
    """From a spreadsheet of trials to the machine setting to run next."""


@app.command()
@with_flags
def run(
    flags: Flags,
    source: Annotated[Path, Argument(help="A study file, or a table with role flags.")],
    out: Annotated[Path, Option(metavar="DIR", help="The folder for the results.")] = Path("results"),
    seed: Annotated[int, Option(metavar="N", help="The same seed gives the same result.")] = 0,
    jobs: Annotated[int | None, Option(metavar="N", help="Workers. By default, one for each core.")] = None,
) -> None:
    """Validate a model for each response, and recommend a setting.

    Role flags can be repeated. C is a column's name, without regard to case, spaces or unit; V is a value.
    """
    from setpoint.study import check_folder

    study = flags.study(source)
    check_folder(out, study.inputs)
    _say(study.roles() + "\n")
    result = study.run(seed, jobs)
    written = result.save(out)
    _say(f"{result}\n\nWrote {join(path.name for path in written)} in {out}")


@app.command()
@with_flags
def init(
    flags: Flags,
    table: Annotated[Path, Argument(help="A CSV, TSV, xlsx, xls or ods file.")],
    out: Annotated[Path, Option(metavar="FILE", help="The study file to write.")] = Path("study.toml"),
) -> None:
    """Write a commented study file for a table. It takes the role flags of `run`."""
    from setpoint.study import write_starter

    spec = write_starter(flags.spec(), table, out)
    _say(f"Wrote {out}\n  Factors: {join(spec.factors) or 'none'}\n  Responses: {join(spec.responses) or 'none'}")
    _say(f"Check the ranges and give the responses their goals. Then:\n  {shell_line(['setpoint', 'run', str(out)])}")


@app.command()
def example(
    name: Annotated[str, Argument(help="Such as ultrasonic-rolling.")],
    folder: Annotated[Path | None, Argument(help="Where to put it. By default, a folder of that name.")] = None,
) -> None:
    """Copy a shipped example."""
    from setpoint.study import copy_example

    study = copy_example(name, folder or Path(name))
    _say(f"Run it with:\n  {shell_line(['setpoint', 'run', str(study), '--out', str(study.parent / 'results')])}")


@app.command()
def predict(
    model: Annotated[Path, Argument(help="The model.setpoint that `run` wrote.")],
    table: Annotated[Path, Argument(help="A table with a column for each factor.")],
    level: Annotated[float, Option(help="The share of runs that an interval holds.")] = 0.95,
    sheet: Sheet = None,
    encoding: Encoding = None,
    decimal: DecimalMark = None,
) -> None:
    """Print the table as CSV, with predictions and intervals."""
    from setpoint.fitting import load_model, read_settings
    from setpoint.jobs import progress
    from setpoint.tables import csv_pieces

    loaded = load_model(model)
    rows = read_settings(table, loaded.space, sheet=sheet, encoding=encoding, decimal=decimal)
    predictions = loaded.predict(rows, level)
    for note in [*rows.notes, *loaded.cautions()]:
        print(printable(f"Note: {note}"), file=sys.stderr)
    with progress("Writing") if not sys.stdout.isatty() else nullcontext():
        sys.stdout.writelines(csv_pieces(predictions))
