"""`setpoint init`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from setpoint._command_lines import shell_line
from setpoint._support.names import join
from setpoint.cli.output import say
from setpoint.cli.study_flags import StudyFlags, with_study_flags


@with_study_flags
def init(
    flags: StudyFlags,  # The decorator adds --maximize, --factor and the other role flags, and gathers them here.
    table: Annotated[Path, Argument(help="A CSV, TSV, xlsx, xls, ods or Parquet file.")],
    out: Annotated[Path, Option(metavar="FILE", help="The study file to write.")] = Path("study.toml"),
) -> None:
    """Write a commented study file for a table. It takes the role flags of `run`."""
    from setpoint.reporting.document import CheckFirst, Document
    from setpoint.reporting.text import as_text
    from setpoint.starting.files import write_starter

    spec, warnings = write_starter(flags.spec(), table, out)
    say(f"Wrote {out}", f"  Factors: {join(spec.factors) or 'none'}", f"  Responses: {join(spec.responses) or 'none'}")
    if warnings:
        say(as_text(Document(out.name, [CheckFirst(warnings)]), "command"))
    next_command = shell_line(["setpoint", "run", str(out)])
    say("Check the ranges and give the responses their goals. Then:", f"  {next_command}")
