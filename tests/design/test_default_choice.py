"""`design` with no options never refuses the kind that it chose."""

import numpy as np
import pytest

from setpoint import Study
from setpoint.data.sheets.start import design_start
from setpoint.design.choice import choose_kind
from setpoint.design.classical import definitive_screening
from setpoint.design.problem import DesignProblem
from setpoint.design.request import DesignRequest
from setpoint.spec import Factor
from setpoint.spec.declared import MOST_FACTORS, Spec

RANGE = {"low": 0, "high": 10}


def problem_of(factors):
    spec = Spec(factors={f"x{i}": Factor(**factor) for i, factor in enumerate(factors)})
    start = design_start(spec, None, None)
    return DesignProblem(start.space, DesignRequest(), start.existing, np.random.default_rng(0))


@pytest.mark.parametrize("last", [RANGE, {"levels": ("dry", "wet")}])
def test_the_runs_chosen_hold_a_screening_design_of_any_size(last):
    for size in range(6, MOST_FACTORS + 1):
        problem = problem_of([RANGE] * (size - 1) + [last])
        request, _ = choose_kind(problem)
        base = definitive_screening(DesignProblem(problem.space, request, problem.existing, problem.rng))
        assert request.kind == "definitive-screening"
        assert len(base.settings) + 1 + len(problem.without_middle) <= request.runs, size


@pytest.mark.parametrize("size", [1, 2, 3, 4, 5, 33, 34, 49, 50, 55, 56])
def test_every_factor_is_tried_at_both_ends(size):
    names = [f"x{i}" for i in range(size)]
    sheet = Study(factors=dict.fromkeys(names, RANGE), responses=["y"]).design().sheet
    assert (sheet[names].max() - sheet[names].min()).eq(10).all()


def test_a_budget_just_below_the_screening_design_gets_another_kind():
    problem = problem_of([RANGE] * 33)
    assert (
        choose_kind(DesignProblem(problem.space, DesignRequest(runs=72), problem.existing, problem.rng))[0].kind
        == "optimal"
    )


def test_many_levels_get_a_model_that_a_search_can_plan():
    request, _ = choose_kind(problem_of([{"levels": tuple("abcdef")}] * 8))
    assert request.terms == "squares"


def test_few_steps_on_a_log_scale_get_a_face_centred_design():
    factors = {name: {"low": 1, "high": 9, "step": 1, "scale": "log"} for name in "ab"}
    assert set(Study(factors=factors, responses=["y"]).design().sheet["a"]) == {1, 3, 9}
