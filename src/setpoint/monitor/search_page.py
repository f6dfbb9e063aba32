"""A search of the network's settings, as text and as a page."""

import pandas as pd

from setpoint._support.names import count, rounded
from setpoint.monitor.searching import Searched
from setpoint.reporting.document import Grid
from setpoint.reporting.plotting import BLUE, GREY, LEGEND, Figure, axis, figure, numbers, text
from setpoint.reporting.rendering import plotly_script, render
from setpoint.reporting.text import aligned, blocks, wrapped
from setpoint.reporting.wording import label

_CAUTION = (
    "The least of these errors is partly luck, since the same tools choose it and score it. A difference within the "
    "scatter over seeds means nothing. To use a setting: setpoint monitor fit --model network --set NAME=VALUE"
)
_MOST_ROWS = 40


def _checked(found: Searched) -> str:
    return (
        f"{count(len(found.trials), 'setting')} of the network, checked by {found.method} with "
        f"{count(found.repeats, 'seed')}."
    )


def _grid(found: Searched) -> Grid:
    """The combinations of a grid come best first, by their errors as shares of each response's least."""
    trials, responses = found.trials, found.cuts.responses
    errors = trials[[f"{name}_mae" for name in responses]]
    trials = (
        trials.loc[(errors / errors.min()).mean(axis=1).sort_values(kind="stable").index[:_MOST_ROWS]]
        if found.grid
        else trials
    )
    grid = [
        [
            *(found.varied if found.grid else ["Setting", "Value"]),
            *(f"MAE of {label(n, found.cuts.unit(n))}" for n in responses),
        ]
    ]
    for row in trials.to_dict("records"):
        names = [row[name] for name in found.varied] if found.grid else [row["varied"], row[row["varied"]]]
        pairs = [(row[f"{name}_mae"], row[f"{name}_mae_sd"]) for name in responses]
        grid.append(
            [
                *map(str, names),
                *(rounded(mae, mae / 10) + f" ± {rounded(sd, mae / 10)}" * (found.repeats > 1) for mae, sd in pairs),
            ]
        )
    return grid


def search_text(found: Searched) -> str:
    return blocks([wrapped(_checked(found))], [aligned(_grid(found))], [wrapped(_CAUTION, "- ")])


def _bars(found: Searched, setting: str, response: str) -> Figure:
    """Of a grid, the mean over the other settings."""
    trials: pd.DataFrame = found.trials if found.grid else found.trials[found.trials["varied"] == setting]
    means = trials.groupby(setting)[[f"{response}_{part}" for part in ("mae", "rmse", "mae_sd")]].mean()
    names, (mae, rmse, sd) = [text(value) for value in means.index], means.to_numpy().T
    scatter = {"array": numbers(sd), "color": "#1c2530", "thickness": 1, "width": 2}
    traces = [
        {"type": "bar", "x": names, "y": numbers(mae), "name": "MAE", "marker": {"color": BLUE}, "error_y": scatter},
        {"type": "bar", "x": names, "y": numbers(rmse), "name": "RMSE", "marker": {"color": GREY}},
    ]
    return figure(
        traces,
        axis(setting.replace("_", " "), type="category"),
        axis(label(response, found.cuts.unit(response))),
        290,
        **LEGEND,
    )


def search_html(found: Searched) -> str:
    plots = [_bars(found, setting, response) for setting in found.varied for response in found.cuts.responses]
    parts = {"checked": _checked(found), "caution": _CAUTION, "grid": _grid(found), "plots": plots}
    return render("search.html", name=found.cuts.table.name, plotly=plotly_script(), **parts)
