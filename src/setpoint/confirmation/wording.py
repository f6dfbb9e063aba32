"""A confirmation as text, as tables, as JSON and as a page."""

from typing import Any

import numpy as np
import pandas as pd

from setpoint._support.names import count, join, plain, rounded, split_unit
from setpoint.confirmation.checking import Checked, Confirmed
from setpoint.objectives.candidates import Estimate
from setpoint.reporting.document import Grid
from setpoint.reporting.plotting import BLUE, INK, ORANGE, Figure, axis, figure, numbers, points, thinned
from setpoint.reporting.records import json_ready
from setpoint.reporting.rendering import plotly_script, render
from setpoint.reporting.text import aligned, blocks, wrapped
from setpoint.reporting.wording import amount, expected, interval, label

_MOST_ROWS = 12  # of each response, in a table


def headline(found: Confirmed) -> str:
    def having(outcome: str) -> str:
        return join(split_unit(name)[0] for name, checked in found.responses.items() if checked.outcome == outcome)

    if len(found.failed):
        return f"Not confirmed: the run failed in {found.table.rows_text(found.failed)}."
    if found.outcome == "not confirmed":
        return f"Not confirmed: {having('not confirmed')} did not come out as predicted."
    if found.outcome == "inconclusive":
        return f"Inconclusive: the model cannot predict {having('inconclusive')}, so there is nothing to confirm."
    unsure = having("inconclusive")
    return f"Confirmed: {having('confirmed')} came out as predicted." + f" The model cannot predict {unsure}." * bool(
        unsure
    )


def _finding(found: Confirmed, name: str, checked: Checked) -> str:
    inside = (
        f"{checked.runs.inside.sum():,} of {count(len(checked.rows), 'run')} inside the {100 * found.level:g}% interval"
    )
    if checked.biased.any():
        gaps = np.where(checked.biased, checked.means.measured - checked.means.predicted, 0)
        k = int(np.abs(gaps).argmax())
        size = amount(rounded(abs(gaps[k]), abs(gaps[k])), found.model.units[name])
        where = found.table.rows_text(checked.rows[checked.setting == k])
        return (
            f"{inside}. In {where} it is {size} {'higher' if gaps[k] > 0 else 'lower'} than predicted, beyond chance."
        )
    if checked.gross.any() and not checked.scattered:
        where = found.table.rows_text(checked.rows[checked.gross])
        return f"{inside}. In {where} it is further outside than chance allows."
    if checked.scattered:
        return f"{inside}: too many are outside, so the runs scatter more than expected."
    if checked.outcome == "inconclusive":
        return f"{inside}, but that is only the range of the earlier runs: its verdict is none."
    return f"{inside}{'' if checked.runs.inside.all() else ', as chance allows'}."


def explanations(found: Confirmed) -> list[str]:
    lines = [f"{split_unit(name)[0]}: {c.outcome}. {_finding(found, name, c)}" for name, c in found.responses.items()]
    for name, checked in found.responses.items():
        if checked.in_spec is not None:
            limits = found.model.responses[name].limits_text
            lines.append(
                f"{checked.in_spec.sum():,} of {count(len(checked.rows), 'run')} met the limit on {name} ({limits})."
            )
    outside = np.unique(np.concatenate([[], *(c.rows[c.extrapolates] for c in found.responses.values())])).astype(int)
    if len(outside):
        lines.append(
            f"The model extrapolates in {found.table.rows_text(outside)}. Its intervals are wide there, "
            "so being inside them shows less."
        )
    again = "add these runs to the table and run the study again"
    return [
        *lines,
        f"Next: check the setup and the gauge, then {again}."
        if found.outcome == "not confirmed"
        else f"Next: {again}.",
    ]


def confirmation_frames(found: Confirmed) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A row for each response and run, and one for each response and setting."""
    runs, means = [], []
    for name, checked in found.responses.items():
        numbers = np.array(found.table.row_numbers(checked.rows))
        groups = [numbers[checked.setting == k].tolist() for k in range(len(checked.biased))]
        runs.append(
            pd.DataFrame(
                {
                    "response": name,
                    "row": numbers,
                    **vars(checked.runs),
                    "inside": checked.runs.inside,
                    "extrapolates": checked.extrapolates,
                }
            )
        )
        means.append(
            pd.DataFrame({"response": name, "rows": groups, **vars(checked.means), "inside": checked.means.inside})
        )
    return pd.concat(runs or [pd.DataFrame()], ignore_index=True), pd.concat(
        means or [pd.DataFrame()], ignore_index=True
    )


def runs_grid(found: Confirmed) -> Grid:
    """Of many runs, those outside come first."""
    grid = [["Response", "Row", "Measured", "Predicted", f"{100 * found.level:g}% interval", ""]]
    runs, means = confirmation_frames(found)
    for name in found.responses:
        own, repeated = (
            runs[runs["response"] == name],
            means[(means["response"] == name) & (means["rows"].map(len) > 1)],
        )
        rows: list[Any] = own.to_dict("records")
        rows += [row | {"row": f"mean of {join(map(str, row['rows']))}"} for row in repeated.to_dict("records")]
        shown = rows if len(rows) <= _MOST_ROWS else sorted(rows, key=lambda row: row["inside"])[:_MOST_ROWS]
        for i, row in enumerate(shown):
            estimate = Estimate(row["predicted"], row["low"], row["high"])
            figures = plain(float(f"{row['measured']:.6g}")), expected(estimate), interval(estimate)
            grid.append(
                [
                    label(name, found.model.units[name]) * (not i),
                    str(row["row"]),
                    *figures,
                    "inside" if row["inside"] else "OUTSIDE",
                ]
            )
        grid += [["", f"and {len(rows) - len(shown):,} more", "", "", "", ""]] * (len(rows) > len(shown))
    return grid if found.responses else []


def confirmation_text(found: Confirmed) -> str:
    lines = [wrapped(line, "- ") for line in explanations(found)]
    notes = ["Notes:"] * bool(found.notes) + [wrapped(note, "- ") for note in found.notes]
    warnings = [wrapped(f"Warning: {warning}") for warning in found.warnings]
    return blocks(warnings, [wrapped(headline(found))], [aligned(runs_grid(found))], lines, notes)


def confirmation_record(found: Confirmed) -> dict[str, Any]:
    runs, means = confirmation_frames(found)
    responses = {
        name: {"verdict": checked.outcome}
        | {
            key: f[f["response"] == name].drop(columns="response").to_dict("records")
            for key, f in (("runs", runs), ("means", means))
        }
        for name, checked in found.responses.items()
    }
    failed = found.table.row_numbers(found.failed)
    return json_ready(
        {
            "verdict": found.outcome,
            "responses": responses,
            "failed_rows": failed,
            "level": found.level,
            "warnings": [*found.warnings, *found.notes],
        }
    )


def _plot(found: Confirmed, name: str, checked: Checked) -> Figure:
    shown, band = thinned(10 * len(checked.rows)), checked.runs
    x = [str(number) for number in found.table.row_numbers(checked.rows[shown])]
    bars = {
        "array": numbers((band.high - band.predicted)[shown]),
        "arrayminus": numbers((band.predicted - band.low)[shown]),
    }
    bars |= {"color": "rgba(31,111,178,0.35)", "width": 0, "thickness": 8 if len(x) < 30 else 2}
    predicted = points(
        x,
        numbers(band.predicted[shown]),
        "predicted",
        {"color": BLUE, "symbol": "line-ew-open", "size": 16},
        error_y=bars,
    )
    marker = {"color": np.where(band.inside[shown], INK, ORANGE).tolist(), "symbol": "diamond", "size": 9}
    traces = [predicted, points(x, numbers(band.measured[shown]), "measured", marker)]
    return figure(
        traces,
        axis("row of the table", type="category", showgrid=False),
        axis(label(name, found.model.units[name])),
        270,
    )


def confirmation_html(found: Confirmed, *, plots: bool = True) -> str:
    parts = {
        "headline": headline(found),
        "cautions": found.warnings,
        "grids": [runs_grid(found)],
        "explanations": [*explanations(found), *found.notes],
    }
    if not plots:
        return render("tables_fragment.html", **parts)
    drawn = [_plot(found, name, checked) for name, checked in found.responses.items()]
    return render("confirm.html", name=found.table.name, plots=drawn, plotly=plotly_script(), **parts)
