"""Commands that run simulators."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from setpoint.cli.flags import DecimalMark, Encoding, Jobs, Many, Scheduler, Seed, Sheet, option, pairs
from setpoint.cli.output import say, wrote

Inputs = Annotated[Many, option("NAME=V", "An input that is the same in every run.", "--set")]


@contextmanager
def _resumable() -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        say("Stopped. Finished runs are kept: repeat the command to go on.")
        raise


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
    from setpoint.simulation.result import simulate

    with _resumable():
        found = simulate(
            source,
            simulator,
            command=command or (),
            templates=template or (),
            read={name.strip(): how for name, _, how in (text.partition("=") for text in read or ())},
            inputs=dict(pairs("set", inputs, numeric=False)),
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
    say(f"{found}\n\nWrote {found.out}")
    if found.failures and len(found.failures) == found.tally.made + found.tally.kept:
        raise Exit(1)


def cooling(
    stated: Annotated[Many, option("NAME=V", "An input, such as hole_diameter=2.", "--set")] = None,
    inputs: Annotated[bool, Option("--inputs", help="List the inputs and their defaults, and stop.")] = False,
    out: Annotated[Path, Option(metavar="DIR", help="The folder for the results.")] = Path("results"),
) -> None:
    """Simulate the spray cooling of a roll at one setting, with plots and a VTK file."""
    from setpoint.cooling.page import cooling_inputs_text
    from setpoint.cooling.result import spray_cooling

    if inputs:
        say(cooling_inputs_text())
        return
    found = spray_cooling(**{name: float(value) for name, value in pairs("set", stated)})
    say(f"{found}\n\n{wrote(found.save(out), out)}")
