"""`setpoint anova`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from setpoint.cli.options import Source, Terms, option
from setpoint.cli.output import say, say_json, say_result
from setpoint.cli.study_flags import StudyFlags, with_study_flags


@with_study_flags
def anova(
    flags: StudyFlags,  # The decorator adds --maximize, --factor and the other role flags, and gathers them here.
    source: Source,
    terms: Terms = None,
    reduce: Annotated[
        bool, Option("--reduce", help="Drop terms that are not significant, keeping the hierarchy.")
    ] = False,
    alpha: Annotated[float, Option(help="With --reduce, the p-value above which a term goes.")] = 0.1,
    split: Annotated[str | None, option("C", "Analyse each level of this factor apart.")] = None,
    power: Annotated[float, Option(help="Analyse this power of the responses; 0 is the logarithm.")] = 1,
    as_json: Annotated[bool, Option("--json", help="Print JSON, and write the report only with --out.")] = False,
    out: Annotated[Path | None, option("PATH", "The report's folder or .html file. By default, results.")] = None,
) -> None:
    """Analysis of variance and response surfaces.

    Name responses with --response, or with their goals.
    """
    study = flags.study(source)
    result = study.anova(terms, reduce=reduce, alpha=alpha, split=split, power=power)
    if as_json:
        if out:
            result.save(out)
        say_json(result)
        return
    page = result.save(out or "results")
    say(study.roles(), "")
    say_result(result, f"Wrote {page}")
