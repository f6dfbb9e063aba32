"""`setpoint window`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from setpoint.cli.options import Jobs, Many, Seed, Source, named_values, option
from setpoint.cli.output import say, say_json, say_result, wrote
from setpoint.cli.study_flags import StudyFlags, with_study_flags


@with_study_flags
def window(
    flags: StudyFlags,  # The decorator adds --maximize, --factor and the other role flags, and gathers them here.
    source: Source,
    probability: Annotated[
        float, Option(help="The chance that a part meets the limits, anywhere in the window.")
    ] = 0.95,
    at: Annotated[Many, option("C=V", "A setting of your own to assess, one factor at a time.")] = None,
    as_json: Annotated[bool, Option("--json", help="Print JSON, and write the files only with --out.")] = False,
    out: Annotated[Path | None, option("DIR", "The folder for the results. By default, results.")] = None,
    seed: Seed = 0,
    jobs: Jobs = None,
) -> None:
    """The widest ranges of the factors that stay in spec, and the share of bad parts."""
    study = flags.study(source)
    result = study.window(probability, dict(named_values("at", at)), seed=seed, jobs=jobs)
    if as_json:
        if out:
            result.save(out)
        say_json(result)
        return
    folder = out or Path("results")
    written = result.save(folder)
    say(study.roles(), "")
    say_result(result, wrote(written, folder))
