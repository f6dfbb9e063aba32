"""The answer in sentences."""

from typing import TYPE_CHECKING

from setpoint._support.names import count, join, rounded, split_unit
from setpoint.fitting.model import Model
from setpoint.messages import Message, Phrase
from setpoint.objectives.candidates import Candidate, Estimate
from setpoint.objectives.goals import goal_shortfall
from setpoint.recommendation.best_run import BestRun
from setpoint.reporting.wording import chance_text, limits_on, outcome_text, setting_text, shorter_half_width, with_unit
from setpoint.spec.declared import Response

if TYPE_CHECKING:
    from setpoint.recommendation.result import Result

# If no goal can be predicted, the advice is to add two runs for each set factor, and at least this many.
_FEWEST_FURTHER_RUNS = 8


def answer_sentence(result: "Result") -> str:
    """Return the setting to use, or why none is recommended."""
    if not result.model.space.where("set"):
        return "Every factor is given or noise, so there is nothing to set."
    if result.recommendation:
        return f"Use {setting_text(result.model, result.recommendation)}."
    if result.best_run is None:
        return "No setting is recommended, since no response has a goal."
    return "No setting is recommended, since no goal can be predicted from these runs."


def explanations(result: "Result") -> list[str]:
    """Return how the recommendation compares, what it ignores, and what to do next."""
    if not result.model.space.where("set"):
        return []
    lines = []
    if result.recommendation:
        lines += _about_recommendation(result, result.recommendation)
    elif result.best_guess:
        lines.append(
            f"Best guess, unproven: {setting_text(result.model, result.best_guess)}. The runs lean that way, but no "
            "more than luck could make them."
        )
    return [*lines, next_step(result)]


def _about_recommendation(result: "Result", chosen: Candidate) -> list[str]:
    model = result.model
    lines = []
    has_measured_limit = any(name in model.fitted for name in chosen.limit_chances)
    if chosen.limit_chance is not None and has_measured_limit:
        chance = chance_text(chosen.limit_chance)
        lines.append(f"A part made at this setting has {chance} of meeting {limits_on(chosen.limit_chances)}.")
    drifting = [split_unit(axis.name)[0] for axis in model.space.axes if axis.tolerance]
    if drifting:
        lines.append(f"The choice allows for the drift of {join(drifting)}. The predictions are for the exact setting.")
    if result.best_run and not result.best_run.set_aside:
        line = _comparison(result, chosen, result.best_run.again, "your best run")
        if _measured_better(result, chosen, result.best_run):
            line += " That run measured better, but partly by luck: this compares with what a repeat should give."
        lines.append(line)
    if result.today and result.goals:
        lines.append(_comparison(result, chosen, result.today, "today's setting"))
    ignored = [name for name, response in model.responses.items() if response.goal and name not in result.goals]
    if ignored:
        they = "they" if len(ignored) > 1 else "it"
        lines.append(f"The choice ignores the goal for {join(ignored)}: {they} cannot be predicted from these runs.")
    if result.trial:
        lines.append(
            f"Worth a trial, outside the tested region: {setting_text(model, result.trial)}, where the models "
            f"extrapolate to {outcome_text(model, result.trial, result.goals)}."
        )
    return lines


def next_step(result: "Result") -> str:
    """Return the one thing to do next."""
    best_run = result.best_run
    if best_run and best_run.set_aside and best_run.allowed:
        return f"Next: repeat your best run, at {setting_text(result.model, best_run.again)}, and run the study again."
    if result.recommendation:
        return "Next: confirm the setting with a run or two, add them to the table, and run the study again."
    if best_run is None:
        use_the_model = Phrase(
            python="use the model with `result.model.predict`",
            command="use the saved model with `setpoint predict`",
            app="try settings under Explore",
        )
        return Message("Next: give a response a goal, or ", use_the_model, ".")
    further_runs = max(_FEWEST_FURTHER_RUNS, 2 * len(result.model.space.where("set")))
    first = "keep to the best run so far. Repeat it" if best_run.allowed else "repeat an allowed setting"
    return (
        f"Next: {first} to see how much is noise, then add about {count(further_runs, 'run')} "
        "over wider ranges, and record anything else that varies between runs."
    )


def _comparison(result: "Result", chosen: Candidate, other: Candidate, other_name: str) -> str:
    """Return a sentence on how the chosen setting differs from another in each goal.

    It compares prediction with prediction, since a run that measured best was partly lucky.
    """
    model = result.model
    if chosen.settings == other.settings:
        if model.space.where("given"):
            return f"That is {other_name}, apart from what is given."
        return f"That is {other_name}."
    changes = [_change(model, goal, chosen.predictions[goal], other.predictions[goal]) for goal in result.goals]
    changes = [change for change in changes if change]
    if not changes:
        return f"Expect much the same as at {other_name}."
    return f"Expect {join(changes)} than at {other_name}."


def _measured_better(result: "Result", chosen: Candidate, best_run: BestRun) -> bool:
    """Return whether the best run's measurement seems to contradict a gain that is expected over it."""
    for goal in result.goals:
        response = result.model.responses[goal]
        expected = chosen.predictions[goal].mean
        is_gain = _is_better(response, expected, best_run.again.predictions[goal].mean)
        if is_gain and goal in best_run.measured and _is_better(response, best_run.measured[goal], expected):
            return True
    return False


def _is_better(response: Response, new: float, old: float) -> bool:
    return bool(goal_shortfall(response, new) < goal_shortfall(response, old))


def _change(model: Model, goal: str, new: Estimate, old: Estimate) -> str:
    """Return `12 HV more hardness (better)`, or nothing if there is no change to speak of."""
    response = model.responses[goal]
    change = new.mean - old.mean
    size = rounded(abs(change), shorter_half_width(new))
    if size == "undefined" or float(size) == 0:
        return ""
    judgement = "better" if _is_better(response, new.mean, old.mean) else "worse"
    if goal in model.fitted and abs(change) < shorter_half_width(new):
        judgement += ", within the scatter of one run"
    direction = "more" if change > 0 else "less"
    name, _ = split_unit(goal)
    return f"{with_unit(size, model.units[goal])} {direction} {name} ({judgement})"


def search_sentences(result: "Result") -> str:
    """Return how many settings were searched, and what `pareto.csv` holds."""
    if not result.goals:
        return ""
    if result.exhaustive:
        searched = f"All {result.searched:,} allowed settings were predicted."
    else:
        searched = f"The settings are too many to list; {result.searched:,} were predicted."
    goals = join(split_unit(goal)[0] for goal in result.goals)
    if len(result.goals) == 1:
        return (
            f"{searched} Only {goals} steers the choice, so there is no trade-off. pareto.csv has its best prediction."
        )
    return (
        f"{searched} At {len(result.pareto_set):,} of them, the Pareto set, none of {goals} can improve unless another "
        "gets worse. They are listed in pareto.csv, without those that differ by far less than the noise."
    )
