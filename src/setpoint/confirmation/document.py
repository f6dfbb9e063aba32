"""What a confirmation says."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from setpoint._support.names import count, join, plain, rounded, split_unit
from setpoint.confirmation.checking import ConfirmationVerdict, MeasuredBand, ResponseCheck
from setpoint.reporting.document import (
    Block,
    BriefOnly,
    Bullets,
    CheckFirst,
    Document,
    Grid,
    Group,
    Headline,
    PageOnly,
    Paragraph,
    Plot,
    Section,
    TableBlock,
)
from setpoint.reporting.plotting import BLUE, INK, ORANGE, Figure, axis, figure, numbers, points, thinned
from setpoint.reporting.wording import expected_text, interval_text, name_with_unit, with_unit

if TYPE_CHECKING:
    from setpoint.confirmation.result import Confirmation

# The table shows at most this many rows for each response.
_MOST_ROWS = 12
# From this many runs on, the intervals are drawn thinner.
_MANY_RUNS = 30


class _Line(NamedTuple):
    """A line of the table: one run or one mean, by its title and its position in a band."""

    title: str
    band: MeasuredBand
    position: int
    is_inside: bool


def confirmation_document(confirmation: Confirmation) -> Document:
    """Return the verdict, each run beside its interval, and what to do next."""
    warnings = confirmation.new_runs.warnings
    blocks: list[Block] = [
        BriefOnly([Group([Paragraph("Warning: " + warning) for warning in warnings])]),
        PageOnly(lambda: [CheckFirst(warnings)]),
        Headline(_headline(confirmation)),
        TableBlock(_runs_grid(confirmation)),
        Bullets(_explanations(confirmation)),
        Bullets(confirmation.new_runs.notes, "Notes:"),
        PageOnly(lambda: _plots(confirmation)),
    ]
    name = confirmation.table.name
    return Document(name, [Section("confirmation", "", blocks)], source=name)


def _headline(confirmation: Confirmation) -> str:
    def responses_with(outcome: ConfirmationVerdict) -> str:
        return join(split_unit(name)[0] for name, check in confirmation.checks.items() if check.outcome == outcome)

    failed = confirmation.new_runs.failed
    if len(failed):
        return f"Not confirmed: the run failed in {confirmation.table.rows_text(failed)}."
    if confirmation.verdict == "not confirmed":
        return f"Not confirmed: {responses_with('not confirmed')} did not come out as predicted."
    unpredictable = responses_with("inconclusive")
    if confirmation.verdict == "inconclusive":
        return f"Inconclusive: the model cannot predict {unpredictable}, so there is nothing to confirm."
    headline = f"Confirmed: {responses_with('confirmed')} came out as predicted."
    if unpredictable:
        headline += f" The model cannot predict {unpredictable}."
    return headline


def _finding(confirmation: Confirmation, name: str) -> str:
    """Return how many of a response's runs were inside their intervals, and what follows from that."""
    check = confirmation.checks[name]
    table = confirmation.table
    runs = count(len(check.rows), "run")
    inside = f"{check.runs.inside.sum():,} of {runs} inside the {100 * confirmation.level:g}% interval"
    if check.biased.any():
        gaps = np.where(check.biased, check.means.measured - check.means.predicted, 0)
        worst = int(np.abs(gaps).argmax())
        size = with_unit(rounded(abs(gaps[worst]), abs(gaps[worst])), confirmation.model.units[name])
        direction = "higher" if gaps[worst] > 0 else "lower"
        where = table.rows_text(check.rows_by_setting[worst])
        return f"{inside}. In {where} it is {size} {direction} than predicted, beyond chance."
    if check.scattered:
        return f"{inside}: too many are outside, so the runs scatter more than expected."
    if check.gross.any():
        return f"{inside}. In {table.rows_text(check.rows[check.gross])} it is further outside than chance allows."
    if check.outcome == "inconclusive":
        return f"{inside}, but that is only the range of the earlier runs: its verdict is none."
    if check.runs.inside.all():
        return f"{inside}."
    return f"{inside}, as chance allows."


def _explanations(confirmation: Confirmation) -> list[str]:
    checks = confirmation.checks
    lines = [
        f"{split_unit(name)[0]}: {check.outcome}. {_finding(confirmation, name)}" for name, check in checks.items()
    ]
    extrapolated: set[int] = set()
    for name, check in checks.items():
        extrapolated.update(check.rows[check.extrapolates].tolist())
        if check.in_spec is not None:
            limits = confirmation.model.responses[name].limits_text
            runs = count(len(check.rows), "run")
            lines.append(f"{check.in_spec.sum():,} of {runs} met the limit on {name} ({limits}).")
    if extrapolated:
        where = confirmation.table.rows_text(np.array(sorted(extrapolated)))
        lines.append(
            f"The model extrapolates in {where}. Its intervals are wide there, so being inside them shows less."
        )
    if confirmation.verdict == "not confirmed":
        lines.append("Next: check the setup and the gauge, then add these runs to the table and run the study again.")
    else:
        lines.append("Next: add these runs to the table and run the study again.")
    return lines


def _runs_grid(confirmation: Confirmation) -> Grid:
    """Return each response's runs, and the means of its repeats. If there are many, those outside come first."""
    if not confirmation.checks:
        return []
    grid = [["Response", "Row", "Measured", "Predicted", f"{100 * confirmation.level:g}% interval", ""]]
    for name, check in confirmation.checks.items():
        lines = list(_lines(confirmation, check))
        shown = lines
        if len(lines) > _MOST_ROWS:
            shown = sorted(lines, key=lambda line: line.is_inside)[:_MOST_ROWS]
        title = name_with_unit(name, confirmation.model.units[name])
        for line in shown:
            estimate = line.band.estimate(line.position)
            measured = plain(float(f"{line.band.measured[line.position]:.6g}"))
            side = "inside" if line.is_inside else "OUTSIDE"
            grid.append([title, line.title, measured, expected_text(estimate), interval_text(estimate), side])
            title = ""
        if len(lines) > len(shown):
            grid.append(["", f"and {len(lines) - len(shown):,} more", "", "", "", ""])
    return grid


def _lines(confirmation: Confirmation, check: ResponseCheck) -> Iterator[_Line]:
    table = confirmation.table
    is_inside = check.runs.inside
    for position, number in enumerate(table.row_numbers(check.rows)):
        yield _Line(str(number), check.runs, position, is_inside[position])
    is_inside = check.means.inside
    for position, rows in enumerate(check.rows_by_setting):
        if len(rows) > 1:
            yield _Line(
                f"mean of {join(map(str, table.row_numbers(rows)))}", check.means, position, is_inside[position]
            )


def _plots(confirmation: Confirmation) -> list[Block]:
    return [
        Paragraph("Diamonds are measured, and orange where they fall outside the blue interval.", "aside"),
        Group([Plot(f"runs of {name}", _figure(confirmation, name)) for name in confirmation.checks], "cards"),
    ]


def _figure(confirmation: Confirmation, name: str) -> Figure:
    check = confirmation.checks[name]
    band = check.runs
    shown = thinned(10 * len(check.rows))  # a tenth of the usual number of points, since each has a bar
    x = [str(number) for number in confirmation.table.row_numbers(check.rows[shown])]
    bars = {
        "array": numbers((band.high - band.predicted)[shown]),
        "arrayminus": numbers((band.predicted - band.low)[shown]),
        "color": "rgba(31,111,178,0.35)",
        "width": 0,
        "thickness": 8 if len(x) < _MANY_RUNS else 2,
    }
    dash = {"color": BLUE, "symbol": "line-ew-open", "size": 16}
    diamond = {"color": np.where(band.inside[shown], INK, ORANGE).tolist(), "symbol": "diamond", "size": 9}
    traces = [
        points(x, numbers(band.predicted[shown]), "predicted", dash, error_y=bars),
        points(x, numbers(band.measured[shown]), "measured", diamond),
    ]
    x_axis = axis("row of the table", type="category", showgrid=False)
    return figure(traces, x_axis, axis(name_with_unit(name, confirmation.model.units[name])), height=270)
