"""What the study's own optimiser found: a sentence, the table of recurring settings, and convergence plots."""

from setpoint._support.names import count, percent, plain, rounded
from setpoint.fitting.fit import Fit
from setpoint.recommendation.recommend import Advice
from setpoint.reporting.document import Grid
from setpoint.reporting.plotting import PALETTE, Figure, axis, figure, line, numbers, thinned
from setpoint.reporting.wording import label

_MOST_SHOWN = 8
_MANY_ITERATIONS = 200


def optimiser_text(advice: Advice) -> str:
    if (found := advice.optimised) is None:
        return ""
    declared = found.repeats.declared
    ran = (
        f"{declared.method} ran {count(declared.repeats, 'time')}, with a population of {declared.population} for "
        f"{count(declared.iterations, 'iteration')}, and ended on {count(len(found.recurrence), 'setting')}."
    )
    whose = "exact Pareto set" if advice.exhaustive else "Pareto set found"
    met = f" It came upon {found.pareto_tried:,} of the {len(advice.pareto):,} settings in the {whose}."
    return ran + met * bool(advice.goals)


def recurrence_grid(fit: Fit, advice: Advice) -> Grid:
    if advice.optimised is None:
        return []
    model, table = fit.model, advice.optimised.recurrence[:_MOST_SHOWN]
    axes = [model.space.axes[j] for j in model.space.where("set")]
    shares, outside, on_front = (table[name] for name in ("share_of_fronts", "extrapolates", "in_pareto_set"))
    grid = [["Share of last fronts", *(f"{100 * share:.1f}%" for share in shares)]]
    grid += [[label(a.name, a.unit), *map(plain, table[a.name].tolist())] for a in axes]
    for name in (name for name, r in model.responses.items() if name in advice.goals or r.limited):
        grid.append([f"expect {label(name, model.units[name])}", *map(rounded, table[f"{name}_predicted"])])
    grid += [["meets the limits", *map(percent, table["limit_chance"])]] if "limit_chance" in table else []
    grid.append(["tested region", *("outside" if far else "inside" for far in outside)])
    return grid + [["Pareto set", *("in" if on else "not in" for on in on_front)]] * bool(advice.goals)


def convergence_plots(fit: Fit, advice: Advice) -> list[Figure]:
    plots = []
    for name, (when, curves) in advice.optimised.repeats.curves.items() if advice.optimised else ():
        shown, unit = thinned(len(when)), fit.model.units.get(name)
        traces = [
            line(when[shown].tolist(), numbers(curve[shown]), f"repeat {k + 1}", colour)
            for k, (curve, colour) in enumerate(zip(curves, PALETTE, strict=False))
        ]
        x = axis("iteration", **({"type": "log", "dtick": 1} if when[-1] > _MANY_ITERATIONS else {}))
        plots.append(figure(traces, x, axis(name if unit is None else label(f"best {name}", unit)), 270))
    return plots
