"""Next runs in sentences and rows of text, for the suggestion itself, its run sheet and the report of a run."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from setpoint._numerics.validation.calibration import LEVEL
from setpoint._support.names import count, join, listing, percent, plain, split_unit
from setpoint.data.dataset import Dataset
from setpoint.fitting.pipelines.recipes import pipeline_of
from setpoint.messages import Note
from setpoint.objectives.candidates import Estimate
from setpoint.reporting.document import Grid
from setpoint.reporting.wording import LEAST_CHANCE, MOST_CHANCE, expected_text, limits_on, name_with_unit
from setpoint.spec.methods import Pipeline
from setpoint.suggestion.acquisition import Outlook

if TYPE_CHECKING:
    from setpoint.suggestion.result import Suggestion

# The table shows at most this many runs, side by side.
_MOST_SHOWN = 8
# A run with less than this chance of meeting the limits is not said to promise a gain.
_UNLIKELY = 0.05


def headline(suggestion: "Suggestion") -> str:
    """Return what to do next, in a sentence or two."""
    size = len(suggestion.settings)
    if not size:
        return "No run is left to make: every allowed setting is done, pending or failed."
    runs = "this run" if size == 1 else f"these {size} runs"
    if suggestion.spent and suggestion.gain is not None:
        gain = percent(max(suggestion.gain, LEAST_CHANCE))
        return (
            f"Further runs are unlikely to pay. The next few are expected to add {gain} to "
            f"what the best runs have gained over a middling setting. If you go on, make {runs}."
        )
    if suggestion.outlooks:
        return f"Make {runs} next."
    return f"There is no usable model yet. Make {runs}, to fill the space."


def reasons(suggestion: "Suggestion") -> list[str]:
    """Return a few words on why each run was chosen."""
    model = suggestion.model
    if not suggestion.outlooks or model is None:
        return ["Fills a gap between the runs so far"] * len(suggestion.settings)
    is_outside = model.extrapolates(suggestion.settings)
    has_goals = any(response.goal for response in model.responses.values())
    limited = [split_unit(name)[0] for name in suggestion.limits]
    lines = []
    for run, outlook in enumerate(suggestion.outlooks):
        limit_chance = None if suggestion.limit_chances is None else float(suggestion.limit_chances[run])
        gain_chance = min(max(outlook.chance, LEAST_CHANCE), MOST_CHANCE)
        line = f"{_aim(outlook, has_goals, limit_chance)}: {percent(gain_chance)} chance of a gain"
        if limit_chance is not None:
            line += f"; {percent(min(limit_chance, MOST_CHANCE))} chance of meeting {limits_on(limited)}"
        if is_outside[run]:
            line += "; outside the tested region"
        lines.append(line)
    return lines


def _aim(outlook: Outlook, has_goals: bool, limit_chance: float | None) -> str:
    if limit_chance is not None and limit_chance < _UNLIKELY:
        return "Comes nearest to the limits"
    if not outlook.predicted_gain:
        return "Explores where the model is unsure"
    if outlook.favours:
        return f"Predicted to extend the trade-off, toward {split_unit(outlook.favours)[0]}"
    if has_goals:
        return "Predicted to beat the best so far"
    return "Predicted to lie deeper inside the limits"


def reason_lines(suggestion: "Suggestion", run_numbers: Sequence[int]) -> list[str]:
    """Return a line for each run that is shown, unless they only fill the space, and one for those not shown."""
    lines = []
    if suggestion.outlooks:
        numbered = zip(run_numbers, reasons(suggestion), strict=True)
        lines = [f"Run {number}. {reason}." for number, reason in numbered][:_MOST_SHOWN]
    not_shown = len(run_numbers) - _MOST_SHOWN
    if not_shown > 0:
        lines.append(f"The sheet has {count(not_shown, 'more run')}.")
    return lines


def runs_grid(suggestion: "Suggestion", run_numbers: Sequence[int]) -> Grid:
    """Return the first runs and their predictions, with a column for each run so that many factors still fit."""
    settings = suggestion.settings[:_MOST_SHOWN]
    if not len(settings):
        return []
    grid = [["Run", *map(str, run_numbers[:_MOST_SHOWN])]]
    for column in suggestion.space.where("set", "given"):
        axis = suggestion.space.axes[column]
        title = name_with_unit(axis.name, axis.unit)
        if axis.role == "given":
            title += " (given)"
        grid.append([title, *(plain(axis.show(value)) for value in settings[:, column])])
    if model := suggestion.model:
        for name, forecast in model.forecasts(settings).items():
            low, high = forecast.interval(LEVEL)
            estimates = map(Estimate, forecast.mean.tolist(), low.tolist(), high.tolist())
            grid.append([f"expect {name_with_unit(name, model.units[name])}", *map(expected_text, estimates)])
    return grid


def choice_notes(suggestion: "Suggestion") -> list[Note]:
    """Return what limited the choice of runs, and what it ignored."""
    notes = []
    hard = [axis.name for axis in suggestion.space.axes if axis.hard_to_change]
    if hard:
        text = f"Hard to change, and so the same in every run: {join(hard)}."
        notes.append(Note(text, code="hard-to-change", columns=hard))
    left = len(suggestion.settings)
    if 0 < left < suggestion.wanted:
        others = "allowed setting at that value" if hard else "allowed setting"
        text = (
            f"Only {left} of the {suggestion.wanted} runs asked for are left: every other "
            f"{others} is done, pending or failed."
        )
        notes.append(Note(text, code="few-settings-left", left=left, wanted=suggestion.wanted))
    if suggestion.data:
        notes += _response_notes(suggestion, suggestion.data)
    return notes


def _response_notes(suggestion: "Suggestion", data: Dataset) -> list[Note]:
    notes = []
    aimed_at = [name for name in data.y if data.responses[name].goal or data.responses[name].has_limits]
    modelled = suggestion.model.fitted if suggestion.model else {}
    unmodelled = [name for name in aimed_at if name not in modelled]
    if unmodelled:
        text = f"The choice ignores {listing(unmodelled)}, with too few different results to learn from."
        notes.append(Note(text, code="too-few-results", columns=unmodelled))
    elif aimed_at and not suggestion.outlooks and len(suggestion.settings):
        text = f"So far {listing(aimed_at)} cannot be told from noise. Wider ranges or further factors may help."
        notes.append(Note(text, code="only-noise", columns=aimed_at))
    if ignored := list(suggestion.ignored_goals):
        text = f"The choice ignores the goal for {join(ignored)}: so far, any signal is too faint to guide new runs."
        notes.append(Note(text, code="goal-ignored", columns=ignored))
    if not aimed_at:
        text = "No measured response has a goal or a limit, so there is nothing for runs to improve."
        notes.append(Note(text, code="nothing-to-improve"))
    if suggestion.outlooks and any(pipeline_of(data, name) != Pipeline() for name in aimed_at):
        # An empty `Pipeline()` stands for the default model.
        text = "The runs are chosen with the default model, since that knows where it is unsure."
        notes.append(Note(text, code="chosen-with-default-model"))
    return notes
