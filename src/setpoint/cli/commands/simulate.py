"""`setpoint simulate`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from setpoint.cli.options import (
    DecimalMark,
    Encoding,
    Jobs,
    Many,
    Scheduler,
    Seed,
    Sheet,
    named_texts,
    named_values,
    option,
)
from setpoint.cli.output import say, say_result

Inputs = Annotated[Many, option("NAME=V", "An input that is the same in every run.", "--set")]


def simulate(
    source: Annotated[Path, Argument(help="A run sheet; or a study file, which --budget needs.")],
    simulator: Annotated[str | None, option("NAME", "spray-cooling, or a function as in model.py:simulate.")] = None,
    command: Annotated[Many, option("WORDS", 'A solver, as in "ccx job". Repeat it for further steps.')] = None,
    template: Annotated[list[Path] | None, option("PATH", "An input file or folder, with {{name}} to fill in.")] = None,
    read: Annotated[Many, option("NAME=FILE:PATTERN", "A result: the number after the pattern's last match.")] = None,
    inputs: Inputs = None,
    ignore: Annotated[Many, option("C", "A column that is no input.")] = None,
    out: Annotated[Path | None, option("FILE", "The filled sheet, .csv or .xlsx.")] = None,
    timeout: Annotated[float | None, option("SECONDS", "The time limit of each run.")] = None,
    retry: Annotated[bool, Option("--retry", help="Make failed runs again.")] = False,
    budget: Annotated[int | None, option("N", "Choose this many runs with suggest; the last is a check.")] = None,
    batch: Annotated[int, Option(metavar="N", help="Runs chosen at a time.")] = 2,
    seed: Seed = 0,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    decimal: DecimalMark = None,
) -> None:
    """Fill the empty responses of a run sheet from a simulator.

    If it is interrupted, the same command goes on from where it stopped.
    """
    from setpoint.simulation.result import simulate as run_campaign

    try:
        result = run_campaign(
            source,
            simulator,
            command=command or (),
            templates=template or (),
            read=named_texts(read),
            inputs=dict(named_values("set", inputs)),
            ignore=ignore or (),
            out=out,
            timeout=timeout,
            retry=retry,
            budget=budget,
            batch=batch,
            seed=seed,
            jobs=jobs,
            scheduler=scheduler,
            sheet=sheet,
            encoding=encoding,
            decimal=decimal,
        )
    except KeyboardInterrupt:
        say("Stopped. Finished runs are kept: repeat the command to go on.")
        raise
    say_result(result, f"Wrote {result.out}")
    if result.all_failed:
        raise Exit(1)
