"""The answer in sentences, shared by the terminal and the page."""

from setpoint._support.names import count, join, rounded, split_unit
from setpoint.fitting.fit import Fit
from setpoint.fitting.model import Model
from setpoint.objectives.candidates import Candidate, Estimate
from setpoint.recommendation.recommend import Advice
from setpoint.reporting.wording import amount, chance_text, limits_on, outcome_text, setting_text, spread


def headline(fit: Fit, advice: Advice) -> str:
    if not fit.model.space.where("set"):
        return "Every factor is given or noise, so there is nothing to set."
    if advice.recommendation:
        return f"Use {setting_text(fit.model, advice.recommendation)}."
    if advice.best_run is None:
        return "No setting is recommended, since no response has a goal."
    return "No setting is recommended, since no goal can be predicted from these runs."


def explanations(fit: Fit, advice: Advice) -> list[str]:
    """How the recommendation compares, what it ignores, and what to do next."""
    model, chosen = fit.model, advice.recommendation
    if not model.space.where("set"):
        return []
    if chosen is None:
        return [*_best_guess(model, advice), next_step(fit, advice)]
    lines = []
    if chosen.limit_chance is not None and any(name in model.fitted for name in chosen.limit_chances):
        chance = chance_text(chosen.limit_chance)
        lines.append(f"A part made at this setting has {chance} of meeting {limits_on(chosen.limit_chances)}.")
    if drifting := [split_unit(axis.name)[0] for axis in model.space.axes if axis.tolerance]:
        lines.append(f"The choice allows for the drift of {join(drifting)}. The predictions are for the exact setting.")
    if advice.best_run and not advice.best_run.set_aside:
        lines.append(_comparison(model, advice, advice.best_run.again, "your best run"))
    if advice.today and advice.goals:
        lines.append(_comparison(model, advice, advice.today, "today's setting"))
    if ignored := [name for name, response in model.responses.items() if response.goal and name not in advice.goals]:
        they = "they" if len(ignored) > 1 else "it"
        lines.append(f"The choice ignores the goal for {join(ignored)}: {they} cannot be predicted from these runs.")
    if advice.trial:
        lines.append(
            f"Worth a trial, outside the tested region: {setting_text(model, advice.trial)}, where the models "
            f"extrapolate to {outcome_text(model, advice.trial, advice.goals)}."
        )
    return [*lines, next_step(fit, advice)]


def _best_guess(model: Model, advice: Advice) -> list[str]:
    if advice.best_guess is None:
        return []
    return [
        f"Best guess, unproven: {setting_text(model, advice.best_guess)}. The runs lean that way, but no more than "
        "luck could make them."
    ]


def next_step(fit: Fit, advice: Advice) -> str:
    if (best := advice.best_run) and best.set_aside and best.allowed:
        return f"Next: repeat your best run, at {setting_text(fit.model, best.again)}, and run the study again."
    if advice.recommendation:
        return "Next: confirm the setting with a run or two, add them to the table, and run the study again."
    if advice.best_run is None:
        return "Next: give a response a goal, or use the saved model with `setpoint predict`."
    more = max(8, 2 * len(fit.model.space.where("set")))
    first = "keep to the best run so far. Repeat it" if advice.best_run.allowed else "repeat an allowed setting"
    return (
        f"Next: {first} to see how much is noise, then add about {count(more, 'run')} "
        "over wider ranges, and record anything else that varies between runs."
    )


def _comparison(model: Model, advice: Advice, other: Candidate, name: str) -> str:
    """Prediction against prediction, since a run that measured best was partly lucky."""
    chosen = advice.recommendation
    assert chosen
    if chosen.settings == other.settings:
        return f"That is {name}{', apart from what is given' if model.space.where('given') else ''}."
    changes = [_change(model, goal, chosen.predictions[goal], other.predictions[goal]) for goal in advice.goals]
    if not any(changes):
        return f"Expect much the same as at {name}."
    return f"Expect {join(filter(None, changes))} than at {name}."


def _change(model: Model, goal: str, new: Estimate, old: Estimate) -> str:
    """Return `12 HV more hardness (better)`, or nothing if there is no change to speak of."""
    response, name, change = model.responses[goal], split_unit(goal)[0], new.mean - old.mean
    size = rounded(abs(change), spread(new))
    if size == "undefined" or not float(size):
        return ""
    if response.target is None:
        is_better = (change > 0) == (response.goal == "maximize")
    else:
        is_better = abs(new.mean - response.target) < abs(old.mean - response.target)
    judgement = "better" if is_better else "worse"
    if goal in model.fitted and abs(change) < spread(new):
        judgement += ", within the scatter of one run"
    return f"{amount(size, model.units[goal])} {'more' if change > 0 else 'less'} {name} ({judgement})"
