"""Choosing a kind of design for the factors and the budget, when the user names none.

Each rule returns the request with its kind filled in, and a reason that follows the words "Chosen because".
"""

from dataclasses import replace
from math import inf, prod

from setpoint.design.classical import screening_centre_count, smallest_screening_design
from setpoint.design.optimal import SPARE_RUNS, estimable_model, fewest_runs
from setpoint.design.problem import DesignProblem
from setpoint.design.request import MOST_SEARCHED, DesignRequest
from setpoint.errors import SpecError
from setpoint.messages import Message, Option

_KIND_BY_OPTION = {"resolution": "fractional", "alpha": "central-composite", "criterion": "optimal"}
"""The options that only one kind of design takes, so that giving the option chooses the kind."""

_BOX_BEHNKEN_RUNS = {3: 12, 4: 24, 5: 40}
"""The runs of a Box-Behnken design without its centre points, by the number of factors."""

_COMPOSITE_RUNS = {2: 8, 3: 14, 4: 24, 5: 26}
"""The runs of a central composite design without its centre points, by the number of factors."""

_MOST_CENTRE_POINTS = 6
"""A fixed pattern suits a budget if it leaves at most this many runs for the centre."""

_PATTERN_RUN_LIMIT = 30
"""Without a budget, a fixed pattern for a quadratic surface is chosen only below this many runs."""

_LARGEST_FACTORIAL = 32
"""Without a budget, the most runs of a full factorial."""

_MOST_FACTORS_UNSCREENED = 5
"""Without a budget, more factors than this are screened before a quadratic surface is fitted."""

_MOST_FACTORS_WITH_INTERACTIONS = 8
"""Without a budget, an optimal design for more factors than this leaves out the interactions."""

_SCREENING_SPARE_RUNS = 4
"""The runs beyond what the factors need, which give a screening design an estimate of the error."""

_FEWEST_FACTORS_SCREENED = 4
"""A screening design is chosen only for at least this many factors."""

_QUADRATIC_SPARE_RUNS = 2
"""A budget affords a quadratic surface if it has this many runs beyond the fewest that can estimate one."""

_AMPLE_BUDGET_RATIO = 3
"""A budget of this many times the runs that a quadratic surface needs is spent on filling the space."""


def choose_kind(problem: DesignProblem) -> tuple[DesignRequest, str]:
    """Return the request with its kind settled, and the reason for that kind."""
    request = problem.request
    for option, kind in _KIND_BY_OPTION.items():
        if getattr(request, option) is not None:
            return replace(request, kind=kind), Message(Option(option), " belongs to this kind")
    if request.terms:
        return replace(request, kind="optimal"), "it is built for the terms that you list"
    if request.levels:
        kind = "factorial" if request.runs is None else "uniform"
        return replace(request, kind=kind), f"it tries each factor at {request.levels} levels"
    if len(problem.existing):
        return _optimal_request(problem), "it can add to the runs made so far"
    if problem.space.mixture:
        return _optimal_request(problem), "the parts of a mixture cannot move separately"
    if problem.space.constraints:
        return _optimal_request(problem), "a fixed pattern would break the constraints"
    if problem.with_middle:
        return _choose_with_curvature(problem)
    return _choose_without_curvature(problem)


def _choose_without_curvature(problem: DesignProblem) -> tuple[DesignRequest, str]:
    """Choose for a study in which no factor has a middle value: all are categories, or numbers of two levels."""
    level_counts = [problem.space.axes[column].size for column in problem.movable]
    if prod(level_counts) <= (problem.budget or _LARGEST_FACTORIAL):
        return replace(problem.request, kind="factorial"), "every combination of the levels can be run"
    if max(level_counts) == 2:
        return replace(problem.request, kind="fractional"), "the factors have two levels, and too many combinations"
    return _optimal_request(problem), "the categories have too many combinations to run them all"


def _choose_with_curvature(problem: DesignProblem) -> tuple[DesignRequest, str]:
    """Choose for a study in which some numeric factor has a middle value, so that a curve can be fitted."""
    request = problem.request
    budget = problem.budget
    if budget is None:
        affords_quadratic = len(problem.movable) <= _MOST_FACTORS_UNSCREENED
    else:
        quadratic_runs = _fewest_runs_for(problem, "quadratic")
        if budget >= _AMPLE_BUDGET_RATIO * quadratic_runs and len(problem.with_middle) > 1:
            return replace(request, kind="uniform"), "there are runs enough to learn more than a quadratic surface"
        affords_quadratic = budget >= quadratic_runs + _QUADRATIC_SPARE_RUNS

    if _pattern_suits(problem, _BOX_BEHNKEN_RUNS):
        return replace(request, kind="box-behnken"), "it fits a quadratic surface in few runs, none of them in a corner"
    if _pattern_suits(problem, _COMPOSITE_RUNS):
        return replace(request, kind="central-composite"), "it fits a quadratic surface evenly in every direction"
    if affords_quadratic:
        return _optimal_request(problem), "no fixed pattern fits a quadratic surface in these factors and runs as well"
    if _screening_suits(problem):
        reason = "it finds which of many factors matter, and whether they curve, in about two runs for each"
        return _screening_request(problem), reason
    return _optimal_request(problem), "the runs are too few for a whole quadratic surface with some to spare"


def _pattern_suits(problem: DesignProblem, runs_by_factors: dict[int, int]) -> bool:
    """Return whether a fixed pattern exists for the factors, and fills the budget but for a few centre points."""
    runs = runs_by_factors.get(len(problem.with_middle))
    if runs is None or problem.without_middle:
        return False
    if not problem.budget:
        return runs < _PATTERN_RUN_LIMIT
    centre_points = problem.budget - runs + (problem.request.centre_points or 0)
    return 1 <= centre_points <= _MOST_CENTRE_POINTS


def _screening_suits(problem: DesignProblem) -> bool:
    if problem.many_level_categories or len(problem.movable) < _FEWEST_FACTORS_SCREENED:
        return False
    return problem.budget is None or problem.budget >= smallest_screening_design(problem)


def _screening_request(problem: DesignProblem) -> DesignRequest:
    """Ask for a definitive screening design. Without a budget, it gets some spare runs."""
    # The design has a mirrored pair of runs for each factor, and is built for an even number of factors.
    even_factors = len(problem.movable) + len(problem.movable) % 2
    with_spare_runs = 2 * even_factors + screening_centre_count(problem) + _SCREENING_SPARE_RUNS
    runs = problem.request.runs or problem.runs_for(max(with_spare_runs, smallest_screening_design(problem)))
    return replace(problem.request, kind="definitive-screening", runs=runs)


def _optimal_request(problem: DesignProblem) -> DesignRequest:
    """Ask for an optimal design, for the fullest model that the budget covers."""
    models = ["quadratic", "squares", "linear"]
    if problem.budget is None and len(problem.movable) > _MOST_FACTORS_WITH_INTERACTIONS:
        models.remove("quadratic")
    most_runs = problem.budget or (MOST_SEARCHED - SPARE_RUNS)
    affordable = (model for model in models if _fewest_runs_for(problem, model) <= most_runs)
    return replace(problem.request, kind="optimal", terms=next(affordable, "linear"))


def _fewest_runs_for(problem: DesignProblem, terms: str) -> float:
    """Return the runs that the model needs, or infinity if it is too large or no feasible runs can estimate it."""
    try:
        return fewest_runs(problem, estimable_model(problem, terms))
    except SpecError:
        return inf
