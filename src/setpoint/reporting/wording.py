"""Phrases that several results share: labels with units, estimates, chances and settings."""

from collections.abc import Collection

from setpoint._support.names import count, join, percent, plain, rounded, split_unit
from setpoint.data.dataset import Dataset
from setpoint.fitting.model import Model
from setpoint.fitting.pipelines.fitted import Assembled
from setpoint.objectives.candidates import Candidate, Estimate
from setpoint.spec.declared import Response

MEANINGS = {
    "good": "Predictions can be relied on.",
    "weak": "The signal is real, but rough.",
    "none": "These runs cannot predict it.",
}


def label(name: str, unit: str) -> str:
    """`pressure [N]`."""
    return f"{split_unit(name)[0]} [{unit}]" if unit else name


def amount(text: str, unit: str) -> str:
    remark = unit in ("", "-") or (len(unit) > 7 and unit.replace(" ", "").isalpha())  # as in "Ra (Experimental)"
    return text if remark else f"{text} {unit}"


def size_text(data: Dataset) -> str:
    return f"{count(len(data.x), 'run')} at {count(int(data.settings.max()) + 1, 'setting')}"


def spread(estimate: Estimate) -> float:
    return min(estimate.mean - estimate.low, estimate.high - estimate.mean)


def expected(estimate: Estimate) -> str:
    return rounded(estimate.mean, spread(estimate))


def interval(estimate: Estimate) -> str:
    if not estimate.low < estimate.high:
        return "exact"
    return " to ".join(rounded(end, min(spread(estimate), abs(end))) for end in (estimate.low, estimate.high))


def aim(response: Response) -> str:
    goal = f"target {plain(response.target)}" if response.goal == "target" else response.goal
    return ", ".join(filter(None, [goal, response.limits_text])) or "predicted only"


def limits_on(responses: Collection[str]) -> str:
    """Return `the limit on cost`, or `the limits on cost and porosity`."""
    return f"the {'limits' if len(responses) > 1 else 'limit'} on {join(responses)}"


def chance_text(chance: float) -> str:
    """Return `an 82% chance`. A prediction is never certain, so 99% is the most that is said."""
    text = percent(min(chance, 0.99))
    if not text[0].isdigit():
        return f"a chance of {text}"
    return f"{'an' if text.startswith(('8', '11%', '18%')) else 'a'} {text} chance"


def setting_text(model: Model, candidate: Candidate) -> str:
    """`pressure 900 N, speed 75 rpm and passes 1`."""
    axes = [axis for axis in model.space.axes if axis.role == "set"]
    return join(f"{split_unit(a.name)[0]} {amount(plain(candidate.settings[a.name]), a.unit)}" for a in axes)


def outcome_text(model: Model, candidate: Candidate, names: tuple[str, ...]) -> str:
    return join(
        f"{split_unit(name)[0]} {amount(expected(candidate.predictions[name]), model.units[name])}"
        for name in names or model.responses
    )


def pipelines(model: Model) -> dict[str, Assembled]:
    return {name: fitted.predictor for name, fitted in model.fitted.items() if isinstance(fitted.predictor, Assembled)}


def pipeline_lines(model: Model) -> list[str]:
    """What each pipeline chose when fitted to all the runs."""
    lines = []
    for name, fitted in pipelines(model).items():
        features = fitted.preparation.names
        kept = f" It keeps {len(features)} of {count(fitted.offered, 'feature')}: {join(features)}."
        tuned = f" It is tuned to {join(f'{key} = {value}' for key, value in fitted.tuned.items())}."
        if fitted.selection or fitted.tuned:
            lines.append(f"{name}: {fitted.summary}.{kept * bool(fitted.selection)}{tuned * bool(fitted.tuned)}")
    return lines
