"""`setpoint run`."""

from pathlib import Path

from setpoint.cli.options import Jobs, ResultsFolder, Seed, Source
from setpoint.cli.output import say, say_result, wrote
from setpoint.cli.study_flags import StudyFlags, with_study_flags


@with_study_flags
def run(
    flags: StudyFlags,  # The decorator adds --maximize, --factor and the other role flags, and gathers them here.
    source: Source,
    out: ResultsFolder = Path("results"),
    seed: Seed = 0,
    jobs: Jobs = None,
) -> None:
    """Validate a model for each response, and recommend a setting.

    Role flags can be repeated. C is a column's name, without regard to case, spaces or unit; V is a value.
    """
    from setpoint.recommendation.result import check_folder

    study = flags.study(source)
    check_folder(out, study.inputs)
    say(study.roles(), "")
    result = study.run(seed, jobs)
    written = result.save(out)
    say_result(result, wrote(written, out))
