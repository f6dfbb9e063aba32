"""`setpoint monitor fit`, `search` and `predict`."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from setpoint._support.names import names_in
from setpoint.cli.options import (
    Jobs,
    Many,
    ResultsFolder,
    Seed,
    named_numbers,
    named_texts,
    named_values,
    option,
    with_options,
)
from setpoint.cli.output import print_csv, say_result, warn, wrote
from setpoint.cli.recording_flags import MonitorFlags, ReadingFlags

Cuts = Annotated[Path, Argument(help="A table of cuts in cutting order, with their recordings' names or features.")]
Responses = Annotated[list[str], option("C", "A column to estimate, such as wear.")]
Group = Annotated[str | None, option("C", "The column that names each cut's tool.")]
Settings = Annotated[Many, option("NAME=V", "A setting of the network, such as epochs=300.", "--set")]
Limits = Annotated[Many, option("C=V", "A limit at which to change the tool.", "--at-most")]


@with_options(MonitorFlags)
def fit(
    flags: MonitorFlags,
    cuts: Cuts,
    response: Responses,
    group: Group = None,
    out: ResultsFolder = Path("results"),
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
    result = fit_monitor(
        cuts,
        response,
        group,
        model=model,
        compare=compare or (),
        network=_network_options(settings),
        limits=dict(named_numbers("at-most", limits)),
        seed=seed,
        jobs=jobs,
        **flags.keywords(),
    )
    say_result(result, wrote(result.save(out), out))


@with_options(MonitorFlags)
def search(
    flags: MonitorFlags,
    cuts: Cuts,
    response: Responses,
    group: Group = None,
    out: ResultsFolder = Path("results"),
    vary: Annotated[Many, option("NAME[=V,V]", "A setting to vary. By default, the two activations.")] = None,
    grid: Annotated[bool, Option("--grid", help="Try every combination, not one setting at a time.")] = False,
    repeats: Annotated[int, Option(metavar="N", help="Seeds for each setting.")] = 2,
    settings: Settings = None,
    seed: Seed = 0,
    jobs: Jobs = None,
) -> None:
    """The network's error by activation, wavelet or any other of its settings."""
    from setpoint.monitor.search import search_monitor

    result = search_monitor(
        cuts,
        response,
        group,
        vary={name: names_in(values) for name, values in named_texts(vary).items()},
        grid=grid,
        repeats=repeats,
        network=_network_options(settings),
        seed=seed,
        jobs=jobs,
        **flags.keywords(),
    )
    say_result(result, wrote(result.save(out), out))


@with_options(ReadingFlags)
def predict(
    flags: ReadingFlags,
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

    from setpoint.monitor.in_service import load_monitor

    monitor = load_monitor(model)
    parameters = dict(named_values("given", given))
    wear_limits = dict(named_numbers("at-most", limits))
    for name, response in monitor.fitted.responses.items():
        if response.assessment.verdict == "none":
            warn("Note", f"{name} has the verdict none: its estimates are no better than its average.")
    if follow:
        rows = monitor.follow(cuts, parameters, wear_limits, cut_time=cut_time, settle=settle, idle=idle)
        with suppress(KeyboardInterrupt):
            for position, row in enumerate(rows):
                print_csv(pd.DataFrame([row]), header=position == 0)
    else:
        print_csv(
            monitor.predict(
                cuts, parameters, wear_limits, group=group, cut_time=cut_time, jobs=jobs, **flags.keywords()
            )
        )


def _network_options(settings: Many) -> dict[str, object]:
    return {name: value.strip() for name, value in named_texts(settings).items()}
