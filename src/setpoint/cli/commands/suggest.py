"""`setpoint suggest`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from setpoint.cli.options import Jobs, Seed, Source
from setpoint.cli.output import say_result, wrote_sheet
from setpoint.cli.study_flags import StudyFlags, with_study_flags


@with_study_flags
def suggest(
    flags: StudyFlags,  # The decorator adds --maximize, --factor and the other role flags, and gathers them here.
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
        say_result(suggestion, "No sheet was written.")
        return
    written = suggestion.save(out)
    last_step = "name it as the study's data" if augment else "add them to your table"
    say_result(suggestion, f"{wrote_sheet(written)} Make the runs, fill in the results, and {last_step}.")
