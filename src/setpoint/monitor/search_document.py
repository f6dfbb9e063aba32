"""What `monitor search` says: a table of errors, and on a page a bar chart of each setting and response."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from setpoint._support.names import count, rounded
from setpoint.messages import Message, Phrase
from setpoint.monitor.figures import response_title
from setpoint.monitor.search_trials import Trial, TrialErrors
from setpoint.reporting.document import (
    Block,
    BriefOnly,
    Bullets,
    Cautions,
    Document,
    Grid,
    Group,
    Headline,
    PageOnly,
    Plot,
    Section,
    TableBlock,
)
from setpoint.reporting.plotting import BLUE, GREY, INK, LEGEND, Figure, axis, figure, numbers, text

if TYPE_CHECKING:
    from setpoint.monitor.search import NetworkSearch

_CAUTION = Message(
    "The least of these errors is partly luck, since the same tools choose it and score it. A difference within the "
    "scatter over seeds means nothing. To use a setting: ",
    Phrase(
        python="fit_monitor(..., model='network', network={NAME: VALUE})",
        command="setpoint monitor fit --model network --set NAME=VALUE",
    ),
)

# At most this many of a grid's combinations are shown.
_MOST_ROWS = 40


def search_document(search: "NetworkSearch") -> Document:
    """Return the document of a search."""
    headline = (
        f"{count(len(search.tried), 'setting')} of the network, checked by {search.method} with "
        f"{count(search.repeats, 'seed')}."
    )
    blocks: list[Block] = [
        Headline(headline),
        PageOnly(lambda: [Cautions([_CAUTION]), Group(_plots(search), "pair")]),
        TableBlock(_errors_grid(search), "figures compact"),
        BriefOnly([Bullets([_CAUTION])]),
    ]
    name = search.cuts.table.name
    return Document(name, [Section("search", "", blocks)], source=name)


def _errors_grid(search: "NetworkSearch") -> Grid:
    responses = search.cuts.responses
    setting_headers = search.varied if search.grid else ["Setting", "Value"]
    grid = [[*setting_headers, *(f"MAE of {response_title(search.cuts, name)}" for name in responses)]]
    trials = _best_first(search.tried)[:_MOST_ROWS] if search.grid else search.tried
    for trial in trials:
        row = [] if search.grid else list(trial.changed)
        row += [str(trial.settings[name]) for name in trial.changed]
        row += [_mae_text(trial.errors[name], search.repeats) for name in responses]
        grid.append(row)
    return grid


def _best_first(trials: list[Trial]) -> list[Trial]:
    """Sort trials by their errors as multiples of each response's least, so that the responses count alike."""
    mae = pd.DataFrame([[errors.mae for errors in trial.errors.values()] for trial in trials])
    relative = (mae / mae.min()).mean(axis=1)
    return [trials[position] for position in relative.sort_values(kind="stable").index]


def _mae_text(errors: TrialErrors, repeats: int) -> str:
    precision = errors.mae / 10
    if repeats == 1:
        return rounded(errors.mae, precision)
    return f"{rounded(errors.mae, precision)} ± {rounded(errors.mae_sd, precision)}"


def _plots(search: "NetworkSearch") -> list[Block]:
    plots: list[Block] = []
    for setting in search.varied:
        for response in search.cuts.responses:
            plots.append(Plot(f"error of {response} by {setting}", _bar_chart(search, setting, response)))
    return plots


def _bar_chart(search: "NetworkSearch", setting: str, response: str) -> Figure:
    """Draw a response's errors at each value of a setting. Of a grid, they are the means over the other settings."""
    by_value: dict[Any, list[TrialErrors]] = {}
    for trial in search.tried:
        if setting in trial.changed:
            by_value.setdefault(trial.settings[setting], []).append(trial.errors[response])
    values = sorted(by_value)
    mae, rmse, mae_sd = np.array([np.mean(by_value[value], axis=0) for value in values]).T
    names = [text(value) for value in values]
    scatter = {"array": numbers(mae_sd), "color": INK, "thickness": 1, "width": 2}
    traces = [
        {"type": "bar", "x": names, "y": numbers(mae), "name": "MAE", "marker": {"color": BLUE}, "error_y": scatter},
        {"type": "bar", "x": names, "y": numbers(rmse), "name": "RMSE", "marker": {"color": GREY}},
    ]
    x_axis = axis(setting.replace("_", " "), type="category")
    return figure(traces, x_axis, axis(response_title(search.cuts, response)), height=290, **LEGEND)
