"""Commands that write a file to start from: a study file, or a run sheet."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from setpoint._support.names import join
from setpoint.cli.flags import Flags, Jobs, Seed, Source, Terms, option, with_flags
from setpoint.cli.output import say, shell_line

_EXAMPLES = "calculix-beam, laser-hardening, milling-monitoring, roll-cooling, spot-welding or ultrasonic-rolling."


@with_flags
def init(
    flags: Flags,
    table: Annotated[Path, Argument(help="A CSV, TSV, xlsx, xls, ods or Parquet file.")],
    out: Annotated[Path, Option(metavar="FILE", help="The study file to write.")] = Path("study.toml"),
) -> None:
    """Write a commented study file for a table. It takes the role flags of `run`."""
    from setpoint.reporting.text import warning_lines
    from setpoint.starting.files import write_starter

    spec, warnings = write_starter(flags.spec(), table, out)
    say(f"Wrote {out}\n  Factors: {join(spec.factors) or 'none'}\n  Responses: {join(spec.responses) or 'none'}")
    for line in warning_lines(warnings):
        say(line)
    say(f"Check the ranges and give the responses their goals. Then:\n  {shell_line(['setpoint', 'run', str(out)])}")


def example(
    name: Annotated[str, Argument(help=_EXAMPLES)],
    folder: Annotated[Path | None, Argument(help="Where to put it. By default, a folder of that name.")] = None,
) -> None:
    """Copy a shipped example."""
    from setpoint.starting.files import copy_example

    study = copy_example(name, folder or Path(name))
    if study.suffix != ".toml":
        return say(f"Wrote {study.parent}. Its {study.name} says:\n\n{study.read_text(encoding='utf-8')}")
    return say(f"Run it with:\n  {shell_line(['setpoint', 'run', str(study), '--out', str(study.parent / 'results')])}")


def design(
    study: Annotated[Path, Argument(help="A study file. It needs no data.")],
    kind: Annotated[
        str | None,
        option(
            "NAME",
            "box-behnken, central-composite, definitive-screening, factorial, fractional, "
            "latin-hypercube, optimal or uniform. By default, one is chosen.",
        ),
    ] = None,
    runs: Annotated[int | None, option("N", "The number of new runs, centre points and replicates included.")] = None,
    out: Annotated[Path, Option(metavar="FILE", help="The run sheet, .xlsx or .csv.")] = Path("runs.xlsx"),
    centre_points: Annotated[
        int | None, option("N", "Runs at the centre.", "--centre-points", "--center-points")
    ] = None,
    replicates: Annotated[int | None, option("N", "Copies of the design.")] = None,
    blocks: Annotated[int, option("N", "Groups of runs, such as days or batches.")] = 1,
    augment: Annotated[bool, Option("--augment", help="Add to the runs in the study's data.")] = False,
    terms: Terms = None,
    levels: Annotated[int | None, option("N", "Of each range, in a factorial or uniform design.")] = None,
    resolution: Annotated[int | None, option("N", "The least for a fractional design: 3, 4 or 5.")] = None,
    alpha: Annotated[
        str | None, option("VALUE", "Of a central composite: face, rotatable, spherical or a number.")
    ] = None,
    criterion: Annotated[str | None, option("D|I", "Of an optimal design: precise effects, or predictions.")] = None,
    seed: Annotated[int, Option(metavar="N", help="The same seed gives the same sheet.")] = 0,
) -> None:
    """Plan an experiment, and write its run sheet."""
    from setpoint.study import Study

    options = {
        "centre_points": centre_points,
        "replicates": replicates,
        "blocks": blocks,
        "terms": terms,
        "levels": levels,
    }
    planned = Study.from_file(study).design(
        kind, runs, augment=augment, seed=seed, resolution=resolution, alpha=alpha, criterion=criterion, **options
    )
    wrote = _wrote_sheet(out, planned.save(out))
    say(f"{planned}\n\n{wrote} Make the runs in its order, fill in the results, and name it as the study's data.")


@with_flags
def suggest(
    flags: Flags,
    source: Source,
    count: Annotated[int, Option(metavar="N", help="How many runs.")] = 4,
    out: Annotated[Path, Option(metavar="FILE", help="The run sheet, .xlsx or .csv.")] = Path("next.xlsx"),
    augment: Annotated[bool, Option("--augment", help="Put the table's own runs in the sheet too.")] = False,
    seed: Seed = 0,
    jobs: Jobs = None,
) -> None:
    """Choose the next runs, and write them as a run sheet."""
    suggestion = flags.study(source).suggest(count, augment=augment, seed=seed, jobs=jobs)
    if suggestion.runs.empty:
        return say(f"{suggestion}\n\nNo sheet was written.")
    wrote = _wrote_sheet(out, suggestion.save(out))
    then = "name it as the study's data" if augment else "add them to your table"
    return say(f"{suggestion}\n\n{wrote} Make the runs, fill in the results, and {then}.")


def _wrote_sheet(out: Path, copy: Path | None) -> str:
    return f"Wrote {out}, and kept the sheet that was there as {copy}." if copy else f"Wrote {out}."
