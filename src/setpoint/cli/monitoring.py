"""Commands for sensor signals."""

import sys
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from setpoint._support.names import join, listed, printable
from setpoint.cli.flags import DecimalMark, Encoding, Jobs, Many, Scheduler, Seed, Sheet, option, pairs, with_options
from setpoint.cli.output import say, wrote

Cuts = Annotated[Path, Argument(help="A table of cuts in cutting order, with their recordings' names or features.")]
Responses = Annotated[list[str], option("C", "A column to estimate, such as wear.")]
Group = Annotated[str | None, option("C", "The column that names each cut's tool.")]
Settings = Annotated[Many, option("NAME=V", "A setting of the network, such as epochs=300.", "--set")]
Limits = Annotated[Many, option("C=V", "A limit at which to change the tool.", "--at-most")]
Out = Annotated[Path, Option(metavar="DIR", help="The folder for the results.")]


@dataclass(frozen=True)
class Reading:
    file_column: Annotated[str | None, option("C", "The column of file names.")] = None
    folder: Annotated[Path | None, option("DIR", "Where those files are, if not beside the table.")] = None
    sheet: Sheet = None
    encoding: Encoding = None
    decimal: DecimalMark = None

    def options(self, **further: object) -> dict[str, Any]:
        return {name: v for name, v in asdict(self).items() if v is not None and v is not False} | further


@dataclass(frozen=True)
class Extracting(Reading):
    channels: Annotated[Many, option("NAMES", "The channels to use. By default, all.")] = None
    rate: Annotated[float | None, option("HZ", "The sampling rate. It overrules the recordings' own.")] = None
    trim: Annotated[str | None, option("HOW", "auto, or what to cut off each end: 10% or 0.5s:2s.")] = None
    window: Annotated[float | None, option("SECONDS", "Make a row of each window of this length.")] = None
    wavelet: Annotated[str | None, option("NAME", "db3 by default.")] = None
    level: Annotated[int | None, option("N", "Of the wavelet packets; 4 by default.")] = None
    band_energies: Annotated[bool, Option("--band-energies", help="Add the energy of every other band.")] = False

    def options(self, **further: object) -> dict[str, Any]:
        return super().options(**further) | ({"channels": listed(self.channels)} if self.channels else {})


@dataclass(frozen=True)
class Fitting(Extracting):
    time: Annotated[str | None, option("C", "The tool's cutting time so far.")] = None
    parameters: Annotated[Many, option("C", "A cutting parameter. By default they are recognised.", "--factor")] = None
    features: Annotated[Many, option("C", "A feature of your own. By default they are recognised.", "--feature")] = None
    ignore: Annotated[Many, option("C", "A column to leave out.")] = None


def _limits(texts: Many) -> dict[str, float]:
    return {name: float(value) for name, value in pairs("at-most", texts)}


def _settings(texts: Many) -> dict[str, object]:
    return {name.strip(): value.strip() for name, _, value in (text.partition("=") for text in texts or ())}


@with_options(Extracting)
def signals(
    flags: Extracting,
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

    speed: str | float | None = spindle
    with suppress(ValueError):
        speed = spindle and float(spindle)
    chatter = {"natural_frequency": natural_frequency, "hammer": hammer, "spindle": speed}
    found = extract_signals(cuts, jobs=jobs, scheduler=scheduler, **chatter, **flags.options())
    found.save(out)
    page = [found.save_report(report or out.parent, *(plot or ()))] if report or plot else []
    say(f"{found}\n\nWrote {join(map(str, [out, *page]))}")


@with_options(Fitting)
def fit(
    flags: Fitting,
    cuts: Cuts,
    response: Responses,
    group: Group = None,
    out: Out = Path("results"),
    model: Annotated[str, Option(metavar="NAME", help="The model to keep, such as network.")] = "default",
    compare: Annotated[Many, option("NAMES", "Further models to score; `paper` for the paper's six.")] = None,
    settings: Settings = None,
    limits: Limits = None,
    seed: Seed = 0,
    jobs: Jobs = None,
) -> None:
    """Learn to estimate wear or roughness, and validate on tools left out."""
    from setpoint.monitor.result import check_not_a_run, fit_monitor

    check_not_a_run(out)
    stated = flags.options(network=_settings(settings), limits=_limits(limits), seed=seed, jobs=jobs)
    result = fit_monitor(cuts, response, group, model=model, compare=compare or (), **stated)
    say(f"{result}\n\n{wrote(result.save(out), out)}")


@with_options(Fitting)
def search(
    flags: Fitting,
    cuts: Cuts,
    response: Responses,
    group: Group = None,
    out: Out = Path("results"),
    vary: Annotated[Many, option("NAME[=V,V]", "A setting to vary. By default, the two activations.")] = None,
    grid: Annotated[bool, Option("--grid", help="Try every combination, not one setting at a time.")] = False,
    repeats: Annotated[int, Option(metavar="N", help="Seeds for each setting.")] = 2,
    settings: Settings = None,
    seed: Seed = 0,
    jobs: Jobs = None,
) -> None:
    """The network's error by activation, wavelet or any other of its settings."""
    from setpoint.monitor.search_result import search_monitor

    varied = {name: listed(str(values)) for name, values in _settings(vary).items()}
    stated = flags.options(network=_settings(settings), seed=seed, jobs=jobs)
    found = search_monitor(cuts, response, group, vary=varied, grid=grid, repeats=repeats, **stated)
    say(f"{found}\n\n{wrote(found.save(out), out)}")


@with_options(Reading)
def predict(
    flags: Reading,
    model: Annotated[Path, Argument(help="The model.setpoint that `monitor fit` wrote.")],
    cuts: Annotated[Path, Argument(help="A table of cuts, or the folder of one tool's recordings.")],
    given: Annotated[Many, option("C=V", "A cutting parameter that has no column.")] = None,
    group: Group = None,
    cut_time: Annotated[
        float | None, option("T", "The cutting time that each cut adds, if that has no column.")
    ] = None,
    limits: Limits = None,
    follow: Annotated[bool, Option("--follow", help="Go on as recordings arrive in the folder.")] = False,
    settle: Annotated[float, Option(metavar="SECONDS", help="For which a new file must not change.")] = 2.0,
    idle: Annotated[float | None, option("SECONDS", "Stop following after this long without a new file.")] = None,
    jobs: Jobs = None,
) -> None:
    """Print each cut as CSV, with estimates, intervals and when to change the tool.

    A tool's cuts must start with its first, and be in cutting order.
    """
    import pandas as pd

    from setpoint.data.tables.writing import csv_pieces
    from setpoint.monitor.in_service import load_monitor

    monitor, parameters = load_monitor(model), dict(pairs("given", given, numeric=False))
    for name in (name for name, response in monitor.fitted.responses.items() if response.assessment.verdict == "none"):
        print(
            printable(f"Note: {name} has the verdict none: its estimates are no better than its average."),
            file=sys.stderr,
        )
    if not follow:
        stated = flags.options(group=group, cut_time=cut_time, jobs=jobs)
        found = monitor.predict(cuts, parameters, _limits(limits), **stated)
        sys.stdout.writelines(csv_pieces(found))
        return
    with suppress(KeyboardInterrupt):
        for k, row in enumerate(
            monitor.follow(cuts, parameters, _limits(limits), cut_time=cut_time, settle=settle, idle=idle)
        ):
            print("".join(list(csv_pieces(pd.DataFrame([row])))[bool(k) :]), end="", flush=True)
