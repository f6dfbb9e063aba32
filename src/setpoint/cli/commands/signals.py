"""`setpoint signals`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from setpoint._support.names import join
from setpoint.cli.options import Jobs, Many, Scheduler, option, with_options
from setpoint.cli.output import say_result
from setpoint.cli.recording_flags import ExtractionFlags


@with_options(ExtractionFlags)
def signals(
    flags: ExtractionFlags,
    cuts: Annotated[Path, Argument(help="A table of cuts with a column of file names, or a folder of recordings.")],
    out: Annotated[Path, Option(metavar="FILE", help="The table of features, .csv or .xlsx.")] = Path("features.csv"),
    natural_frequency: Annotated[list[float] | None, option("HZ", "Check for chatter near this.")] = None,
    hammer: Annotated[Path | None, option("FILE", "Check for chatter near the resonances of this hammer test.")] = None,
    spindle: Annotated[str | None, option("C|RPM", "The spindle speed, or its column.")] = None,
    report: Annotated[Path | None, option("PATH", "Also plot some cuts, to this folder or .html file.")] = None,
    plot: Annotated[Many, option("FILE", "A recording to plot. By default the first, the last and the worst.")] = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """Turn recordings into a table of features, with a row for each cut."""
    from setpoint.signals.result import extract_signals

    result = extract_signals(
        cuts,
        natural_frequency=natural_frequency,
        hammer=hammer,
        spindle=_speed_or_column(spindle),
        jobs=jobs,
        scheduler=scheduler,
        **flags.keywords(),
    )
    result.save(out)
    written = [out]
    if report or plot:
        written.append(result.save_report(report or out.parent, *(plot or ())))
    say_result(result, f"Wrote {join(map(str, written))}")


def _speed_or_column(spindle: str | None) -> float | str | None:
    if not spindle:
        return spindle
    try:
        return float(spindle)
    except ValueError:
        return spindle
