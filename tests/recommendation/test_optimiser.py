import pytest

from setpoint import SetpointError, Study
from setpoint.search import OPTIMISERS

FACTORS = {name: {"low": 0, "high": 10, "step": 0.5} for name in "ab"}
GOALS = {"strength": "maximize", "cost": "minimize"}


@pytest.mark.parametrize("method", OPTIMISERS)
def test_every_optimiser_ends_on_the_exact_optimum_within_steps_and_constraints(trials, method):
    optimiser = {"method": method, "population": 40, "iterations": 25, "repeats": 3}
    result = Study(trials, FACTORS, {"strength": "maximize"}, constraints=["a + b <= 12.2"], optimiser=optimiser).run(
        follow_up=False
    )
    table = result.recurrence
    assert table["in_pareto_set"][0]
    assert table["share_of_fronts"].sum() == pytest.approx(1)
    assert (table["a"] + table["b"] <= 12).all()
    assert not (table[["a", "b"]] % 0.5).any(axis=None)
    (convergence,) = result.optimised.repeats.convergence
    assert convergence.name == "strength"
    curves = convergence.values
    assert curves.shape == (3, 25)
    assert curves.max() == pytest.approx(result.pareto["strength_predicted"].item())
    assert "best strength" in result.report()
    assert f"{method} ran 3 times" in str(result)


def test_nsga2_comes_upon_the_exact_front_and_leaves_the_recommendation_exact(trials):
    optimiser = {"method": "NSGA2", "population": 30, "iterations": 40, "repeats": 2}
    result, plain = (
        Study(trials, FACTORS, GOALS, optimiser=choice).run(follow_up=False) for choice in (optimiser, None)
    )
    assert result.optimised.pareto_tried == len(result.pareto) > 15
    assert result.recommendation == plain.recommendation
    assert plain.recurrence is None
    assert (
        result.to_dict()["optimiser"]["recurrence"][0]["share_of_fronts"] == result.recurrence["share_of_fronts"].max()
    )
    assert "hypervolume" in result.report()


def test_a_swarm_weighs_several_goals_by_desirability(trials):
    result = Study(trials, FACTORS, GOALS, optimiser="particle swarm").run(follow_up=False)
    (convergence,) = result.optimised.repeats.convergence
    assert convergence.name == "expected desirability"
    curves = convergence.values
    assert curves[:, -1].min() >= result.recommendation.desirability - 1e-9


def test_an_unknown_optimiser_is_refused(trials):
    with pytest.raises(SetpointError, match='Did you mean "whale"'):
        Study(trials, FACTORS, GOALS, optimiser="wale").run(follow_up=False)
