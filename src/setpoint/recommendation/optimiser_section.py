"""What the study's own optimiser found: a sentence, the table of recurring settings, and convergence plots."""

from typing import TYPE_CHECKING

from setpoint._support.names import count, percent, plain, rounded
from setpoint.fitting.model import Model
from setpoint.recommendation.optimiser import Convergence, Optimised
from setpoint.reporting.document import Block, Grid, Group, Paragraph, Plot, Section, TableBlock
from setpoint.reporting.plotting import PALETTE, axis, figure, line, numbers, thinned
from setpoint.reporting.wording import name_with_unit

if TYPE_CHECKING:
    from setpoint.recommendation.result import Result

# The table shows at most this many settings, side by side.
_MOST_SHOWN = 8
# More iterations than this are drawn on a log scale.
_MANY_ITERATIONS = 200


def optimiser_in_brief(result: "Result") -> list[Block]:
    """Return a summary and the table of recurring settings, if the study names an optimiser."""
    optimised = result.optimised
    if optimised is None:
        return []
    return [Group([Paragraph(_summary(result, optimised)), TableBlock(_recurrence_grid(result, optimised))])]


def optimiser_section(result: "Result") -> list[Block]:
    """Return the page's section on the study's optimiser, if it names one: the summary, the plots and the table."""
    optimised = result.optimised
    if optimised is None:
        return []
    legend = f"{_summary(result, optimised)} Each line is one repeat. The table has the settings that recur most."
    plots = [_convergence_plot(result.model, curves) for curves in optimised.repeats.convergence]
    blocks: list[Block] = [
        Paragraph(legend, "aside"),
        Group(plots, "cards"),
        TableBlock(_recurrence_grid(result, optimised)),
    ]
    return [Section("optimiser", "The optimiser", blocks)]


def _summary(result: "Result", optimised: Optimised) -> str:
    declared = optimised.repeats.declared
    text = (
        f"{declared.method} ran {count(declared.repeats, 'time')}, with a population of {declared.population} for "
        f"{count(declared.iterations, 'iteration')}, and ended on {count(len(optimised.ends), 'setting')}."
    )
    if result.goals:
        pareto_set = "exact Pareto set" if result.exhaustive else "Pareto set found"
        text += (
            f" It came upon {optimised.pareto_tried:,} of the {len(result.pareto_set):,} settings in the {pareto_set}."
        )
    return text


def _recurrence_grid(result: "Result", optimised: Optimised) -> Grid:
    model = result.model
    ends = optimised.ends
    shown = slice(_MOST_SHOWN)
    grid = [["Share of last fronts", *(f"{100 * share:.1f}%" for share in optimised.repeats.shares[shown])]]
    for column in model.space.where("set"):
        factor = model.space.axes[column]
        values = factor.column(ends.settings[:, column])[shown]
        grid.append([name_with_unit(factor.name, factor.unit), *map(plain, values.tolist())])
    for name, response in model.responses.items():
        if name in result.goals or response.has_limits:
            grid.append(
                [f"expect {name_with_unit(name, model.units[name])}", *map(rounded, ends.mean[name][shown].tolist())]
            )
    if ends.limit_chance is not None:
        grid.append(["meets the limits", *map(percent, ends.limit_chance[shown].tolist())])
    grid.append(["tested region", *("outside" if is_outside else "inside" for is_outside in ends.extrapolates[shown])])
    if result.goals:
        grid.append(["Pareto set", *("in" if is_in else "not in" for is_in in optimised.in_pareto_set[shown])])
    return grid


def _convergence_plot(model: Model, curves: Convergence) -> Plot:
    shown = thinned(len(curves.iterations))
    traces = []
    for number, (values, colour) in enumerate(zip(curves.values, PALETTE, strict=False), start=1):
        traces.append(line(curves.iterations[shown].tolist(), numbers(values[shown]), f"repeat {number}", colour))
    scale = {"type": "log", "dtick": 1} if curves.iterations[-1] > _MANY_ITERATIONS else {}
    title = name_with_unit(f"best {curves.name}", model.units[curves.name]) if curves.is_response else curves.name
    return Plot(f"convergence of {curves.name}", figure(traces, axis("iteration", **scale), axis(title), height=270))
