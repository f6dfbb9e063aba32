"""Phrases that several results share: names with units, estimates, chances and settings."""

from collections.abc import Collection

from setpoint._support.names import count, join, percent, plain, rounded, split_unit
from setpoint.data.dataset import Dataset
from setpoint.fitting.model import Model
from setpoint.fitting.pipelines.fitted import FittedPipeline
from setpoint.objectives.candidates import Candidate, Estimate
from setpoint.spec.declared import Response

# What each verdict means.
MEANINGS = {
    "good": "Predictions can be relied on.",
    "weak": "The signal is real, but rough.",
    "none": "These runs cannot predict it.",
}
# No prediction is certain, so no higher chance than this is stated.
MOST_CHANCE = 0.99
# Nor is anything impossible. A chance is raised to this, so that it does not read as 0%.
LEAST_CHANCE = 1e-9
# A "unit" of letters and spaces alone that is longer than this is taken for a remark.
_LONGEST_UNIT_WORD = 7


def name_with_unit(name: str, unit: str) -> str:
    """Return a name with its unit, such as `pressure [N]`."""
    return f"{split_unit(name)[0]} [{unit}]" if unit else name


def with_unit(text: str, unit: str) -> str:
    """Return a number with its unit. What only looks like a unit, as in `Ra (Experimental)`, is left off."""
    is_remark = len(unit) > _LONGEST_UNIT_WORD and unit.replace(" ", "").isalpha()
    if unit in ("", "-") or is_remark:
        return text
    return f"{text} {unit}"


def size_text(data: Dataset) -> str:
    """Return the size of the study, such as `24 runs at 20 settings`."""
    return f"{count(len(data.x), 'run')} at {count(data.structure.setting_count, 'setting')}"


def shorter_half_width(estimate: Estimate) -> float:
    """Return the distance from the mean to the nearer end of its interval, which decides the digits to show."""
    return min(estimate.mean - estimate.low, estimate.high - estimate.mean)


def expected_text(estimate: Estimate) -> str:
    """Return the expected value, with no more digits than its interval supports."""
    return rounded(estimate.mean, shorter_half_width(estimate))


def interval_text(estimate: Estimate) -> str:
    """Return `4.1 to 5.3`, or `exact` for a computed response."""
    if not estimate.low < estimate.high:
        return "exact"
    return " to ".join(
        rounded(end, min(shorter_half_width(estimate), abs(end))) for end in (estimate.low, estimate.high)
    )


def aim_text(response: Response) -> str:
    """Return a response's goal and limits, such as `minimize, at most 0.4`."""
    goal = f"target {plain(response.target)}" if response.goal == "target" else response.goal
    return ", ".join(filter(None, [goal, response.limits_text])) or "predicted only"


def limits_on(responses: Collection[str]) -> str:
    """Return `the limit on cost`, or `the limits on cost and porosity`."""
    return f"the {'limits' if len(responses) > 1 else 'limit'} on {join(responses)}"


def chance_text(chance: float) -> str:
    """Return a phrase such as `an 82% chance`, with at most `MOST_CHANCE`."""
    text = percent(min(chance, MOST_CHANCE))
    if not text[0].isdigit():
        return f"a chance of {text}"
    starts_with_vowel = text.startswith(("8", "11%", "18%"))  # eight, eighty, eleven and eighteen
    return f"{'an' if starts_with_vowel else 'a'} {text} chance"


def setting_text(model: Model, candidate: Candidate) -> str:
    """Return the values of the set factors, such as `pressure 900 N, speed 75 rpm and passes 1`."""
    dials = [axis for axis in model.space.axes if axis.role == "set"]
    return join(
        f"{split_unit(dial.name)[0]} {with_unit(plain(candidate.settings[dial.name]), dial.unit)}" for dial in dials
    )


def outcome_text(model: Model, candidate: Candidate, names: tuple[str, ...]) -> str:
    """Return `hardness 940 HV and cost 12` for the named responses or, without names, for all."""
    return join(
        f"{split_unit(name)[0]} {with_unit(expected_text(candidate.predictions[name]), model.units[name])}"
        for name in names or model.responses
    )


def pipelines(model: Model) -> dict[str, FittedPipeline]:
    """Return the fitted pipeline of each response that has one in place of a built-in model."""
    return {
        name: fitted.predictor for name, fitted in model.fitted.items() if isinstance(fitted.predictor, FittedPipeline)
    }


def pipeline_lines(model: Model) -> list[str]:
    """Return a sentence on what each pipeline selected and tuned when it was fitted to all the runs."""
    lines = []
    for name, fitted in pipelines(model).items():
        if not (fitted.selection or fitted.tuned):
            continue
        line = f"{name}: {fitted.summary}."
        if fitted.selection:
            features = fitted.preparation.names
            line += f" It keeps {len(features)} of {count(fitted.offered, 'feature')}: {join(features)}."
        if fitted.tuned:
            line += f" It is tuned to {join(f'{key} = {value}' for key, value in fitted.tuned.items())}."
        lines.append(line)
    return lines
