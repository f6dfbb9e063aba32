"""`setpoint design`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from setpoint.cli.options import Terms, option
from setpoint.cli.output import say_result, wrote_sheet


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

    planned = Study.from_file(study).design(
        kind,
        runs,
        augment=augment,
        centre_points=centre_points,
        replicates=replicates,
        blocks=blocks,
        terms=terms,
        levels=levels,
        resolution=resolution,
        alpha=alpha,
        criterion=criterion,
        seed=seed,
    )
    written = planned.save(out)
    next_step = "Make the runs in its order, fill in the results, and name it as the study's data."
    say_result(planned, f"{wrote_sheet(written)} {next_step}")
