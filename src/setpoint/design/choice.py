"""Choosing a kind of design for the factors and the budget."""

from dataclasses import replace
from math import prod

from setpoint.design.classical import screening_runs
from setpoint.design.optimal import SPARE_RUNS, fewest_runs, model_for
from setpoint.design.request import MOST_SEARCHED, Context, Request
from setpoint.errors import SpecError

_MOST_FOR_SURFACE = 5  # factors; beyond that, screen first
_BOX_BEHNKEN_RUNS = {3: 12, 4: 24, 5: 40}
_COMPOSITE_RUNS = {2: 8, 3: 14, 4: 24, 5: 26}
_MOST_CENTRES = 6


def choose(context: Context) -> tuple[Request, str]:
    """The request with its kind settled, and the reason."""
    request = context.request
    for option, kind in (("resolution", "fractional"), ("alpha", "central-composite"), ("criterion", "optimal")):
        if getattr(request, option) is not None:
            return replace(request, kind=kind), f"--{option} belongs to this kind"
    if request.terms:
        return replace(request, kind="optimal"), "it is built for the terms that you list"
    if request.levels:
        kind = "factorial" if request.runs is None else "uniform"
        return replace(request, kind=kind), f"it tries each factor at {request.levels} levels"
    irregular = {
        "it can add to the runs made so far": len(context.existing),
        "the parts of a mixture cannot move separately": context.space.mixture,
        "a fixed pattern would break the constraints": context.space.constraints,
    }
    if reason := next((reason for reason, holds in irregular.items() if holds), None):
        return _optimal(context, reason)
    return _with_curvature(context) if context.curved else _without_curvature(context)


def _optimal(context: Context, reason: str) -> tuple[Request, str]:
    """For the fullest model that the budget covers."""
    models = ("quadratic", "squares", "linear")[len(context.dials) > 8 and context.budget is None :]
    most = context.budget or MOST_SEARCHED - SPARE_RUNS
    terms = next((terms for terms in models if _needed(context, terms) <= most), "linear")
    return replace(context.request, kind="optimal", terms=terms), reason


def _needed(context: Context, terms: str) -> float:
    try:
        return fewest_runs(context, model_for(context, terms))
    except SpecError:
        return float("inf")


def _without_curvature(context: Context) -> tuple[Request, str]:
    sizes, budget = [context.space.axes[j].size for j in context.dials], context.budget
    if prod(sizes) <= (budget or 32):
        return replace(context.request, kind="factorial"), "every combination of the levels can be run"
    if max(sizes) == 2:
        return replace(context.request, kind="fractional"), "the factors have two levels, and too many combinations"
    return _optimal(context, "the categories have too many combinations to run them all")


def _with_curvature(context: Context) -> tuple[Request, str]:
    request, size, budget = context.request, len(context.curved), context.budget
    quadratic = float("inf") if budget is None else _needed(context, "quadratic")  # matters only against a budget
    two_level = all(context.space.axes[j].size == 2 for j in context.switches)
    if budget is not None and budget >= 3 * quadratic and size > 1:
        return replace(request, kind="uniform"), "there are runs enough to learn more than a quadratic surface"
    for kind, runs, reason in (
        ("box-behnken", _BOX_BEHNKEN_RUNS, "it fits a quadratic surface in few runs, none of them in a corner"),
        ("central-composite", _COMPOSITE_RUNS, "it fits a quadratic surface evenly in every direction"),
    ):
        spare = (budget or 0) - runs.get(size, 0) + (request.centre_points or 0)
        if size in runs and not context.switches and (1 <= spare <= _MOST_CENTRES if budget else runs[size] < 30):
            return replace(request, kind=kind), reason
    if (budget is None and len(context.dials) <= _MOST_FOR_SURFACE) or (budget or 0) >= quadratic + 2:
        return _optimal(context, "no fixed pattern fits a quadratic surface in these factors and runs as well")
    if two_level and len(context.dials) > 3 and (budget is None or budget >= screening_runs(context)):
        reason = "it finds which of many factors matter, and whether they curve, in about two runs for each"
        # Four runs more than the factors need give an estimate of the error.
        with_spare = 2 * (len(context.dials) + len(context.dials) % 2) + 1 + bool(context.switches) + 4
        wanted = request.runs or context.needing(max(with_spare, screening_runs(context)))
        return replace(request, kind="definitive-screening", runs=wanted), reason
    return _optimal(context, "the runs are too few for a whole quadratic surface with some to spare")
