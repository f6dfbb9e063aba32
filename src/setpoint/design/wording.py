"""A design, and what it can estimate, in words."""

import math

from setpoint._numerics.terms.polynomial import MODELS
from setpoint._support.names import count, join, percent, plain
from setpoint.design.evaluation import EFFECTS, Evaluation
from setpoint.design.planning import Plan
from setpoint.design.two_level import ROMAN
from setpoint.reporting.document import Grid
from setpoint.reporting.rendering import render
from setpoint.reporting.text import aligned, blocks, wrapped

_MOST_ALIASES = 4


def design_text(plan: Plan) -> str:
    *lead, title = _lead(plan)
    return blocks(
        [wrapped(line) for line in lead],
        [title, aligned(power_grid(plan.evaluation))],
        [wrapped(line, "- ") for line in [*_measures(plan.evaluation), *plan.notes]],
    )


def design_html(plan: Plan) -> str:
    lines = [*_measures(plan.evaluation), *plan.notes]
    return render("summary.html", lead=_lead(plan), cautions=(), grid=power_grid(plan.evaluation), lines=lines)


def _lead(plan: Plan) -> list[str]:
    found, size = plan.evaluation, int(plan.blocks.max()) + 1
    extras = [count(plan.centre_points, "centre point")] * bool(plan.centre_points)
    extras += [count(plan.replicates, "replicate")] * (plan.replicates > 1) + [count(size, "block")] * (size > 1)
    head = f"{count(len(plan.settings), 'run')}: {plan.description}" + (f", with {join(extras)}." if extras else ".")
    model = f"the {found.model} model" if found.model in MODELS else "the listed terms"
    return [head, *[f"Chosen because {plan.reason}."] * bool(plan.reason), f"What it can estimate of {model}:"]


def power_grid(found: Evaluation) -> Grid:
    grid = [["Term", "VIF", *(f"Power, {plain(effect)}σ" for effect in EFFECTS), "Aliased with"]]
    for term in found.terms:
        aliases = [name if abs(weight) == 1 else f"{weight:+.2f} {name}" for name, weight in term.aliases]
        aliases += [name for name, partners in found.lost.items() if term.term in partners and name not in aliases]
        more = [f"{len(aliases) - _MOST_ALIASES} more"] * (len(aliases) > _MOST_ALIASES)
        powers = ["" if math.isnan(power) else percent(power) for power in term.power]
        grid.append([term.term, f"{term.vif:.2f}", *powers, ", ".join([*aliases[:_MOST_ALIASES], *more])])
    return grid if any(row[-1] for row in grid[1:]) else [row[:-1] for row in grid]


def _measures(found: Evaluation) -> list[str]:
    lines = [
        f"{name} cannot be estimated: it is aliased with {join(others) or 'nothing'}."
        for name, others in found.lost.items()
    ][:12]
    if found.chains:
        lines.append(f"These interactions cannot be told apart: {join(' = '.join(chain) for chain in found.chains)}.")
    if found.residual_df:
        lines.append(
            "Power is the chance of detecting, at 5%, a term that moves the response by that many standard deviations "
            f"of the noise. The error has {count(found.residual_df, 'degree')} of freedom, "
            f"{found.pure_error_df} from repeats."
        )
    else:
        lines.append("No degrees of freedom are left for the error, so the analysis will use Lenth's method.")
    determinant = "" if found.d_efficiency is None else f"D-efficiency {found.d_efficiency:.1f}%, "
    lines.append(
        f"{determinant}G-efficiency {found.g_efficiency:.1f}%. A prediction's variance "
        f"averages {found.mean_variance:.3g} times that of one run."
    )
    if found.resolution and found.resolution in ROMAN:
        lines.append(f"Its corner runs have resolution {ROMAN[found.resolution]}.")
    if found.discrepancy is not None:
        lines.append(f"Squared centred L2 discrepancy, on the levels used: {found.discrepancy:.5g}.")
    return lines
