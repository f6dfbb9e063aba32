"""Next runs in sentences and rows of text, shared by the terminal, the run sheet and the page."""

from setpoint._numerics.validation.calibration import LEVEL
from setpoint._support.names import count, join, listing, percent, plain, split_unit
from setpoint.data.dataset import Dataset
from setpoint.objectives.candidates import Estimate
from setpoint.reporting.document import Grid
from setpoint.reporting.rendering import render
from setpoint.reporting.text import aligned, blocks, note_lines, warning_lines, wrapped
from setpoint.reporting.wording import expected, label, limits_on
from setpoint.spec.methods import Pipeline
from setpoint.suggestion.acquisition import Outlook
from setpoint.suggestion.next_runs import NextRuns

_MOST_ACROSS = 8  # runs in the terminal
_UNLIKELY = 0.05


def reasons(found: NextRuns) -> list[str]:
    """A few words on why each run was chosen."""
    if not found.outlooks or found.fit is None:
        return ["Fills a gap between the runs so far"] * len(found.settings)
    responses, outside = found.fit.model.responses, found.fit.model.extrapolates(found.settings)
    goals = any(response.goal for response in responses.values())
    limited = [split_unit(name)[0] for name in found.limits]
    lines = []
    for run, outlook in enumerate(found.outlooks):
        chance = None if found.limit_chances is None else float(found.limit_chances[run])
        gain = percent(min(max(outlook.chance, 1e-9), 0.99))
        line = f"{_aim(outlook, goals, chance)}: {gain} chance of a gain"
        if chance is not None:
            line += f"; {percent(min(chance, 0.99))} chance of meeting {limits_on(limited)}"
        if outside[run]:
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
    return "Predicted to beat the best so far" if has_goals else "Predicted to lie deeper inside the limits"


def headline(found: NextRuns) -> str:
    runs = "this run" if len(found.settings) == 1 else f"these {len(found.settings)} runs"
    if not len(found.settings):
        return "No run is left to make: every allowed setting is done, pending or failed."
    if found.spent and found.gain is not None:
        return (
            f"Further runs are unlikely to pay. The next few are expected to add {percent(max(found.gain, 1e-9))} to "
            f"what the best runs have gained over a middling setting. If you go on, make {runs}."
        )
    return f"Make {runs} next." if found.outlooks else f"There is no usable model yet. Make {runs}, to fill the space."


def notes(found: NextRuns, data: Dataset | None) -> list[str]:
    """`data` is the whole study's, if any run is finished."""
    lines = []
    if hard := [axis.name for axis in found.space.axes if axis.hard_to_change]:
        lines.append(f"Hard to change, and so the same in every run: {join(hard)}.")
    if 0 < len(found.settings) < found.wanted:
        lines.append(
            f"Only {len(found.settings)} of the {found.wanted} runs asked for are left: every other "
            f"allowed setting{' at that value' * bool(hard)} is done, pending or failed."
        )
    if data is None:
        return lines
    aimed = [name for name in data.y if data.responses[name].goal or data.responses[name].limited]
    if lacking := [name for name in aimed if found.fit is None or name not in found.fit.model.fitted]:
        lines.append(f"The choice ignores {listing(lacking)}, with too few different results to learn from.")
    elif aimed and not found.outlooks and len(found.settings):
        lines.append(f"So far {listing(aimed)} cannot be told from noise. Wider ranges or further factors may help.")
    if found.ignored:
        lines.append(f"The choice ignores the goal for {join(found.ignored)}, which so far cannot be told from noise.")
    if not aimed:
        lines.append("No measured response has a goal or a limit, so there is nothing for runs to improve.")
    if found.outlooks and any(data.pipeline(name) != Pipeline() for name in aimed):
        lines.append("The runs are chosen with the default model, since that knows where it is unsure.")
    return lines


def runs_grid(found: NextRuns, numbers: list[int]) -> Grid:
    """A column for each run, so that many factors still fit."""
    settings, space = found.settings[:_MOST_ACROSS], found.space
    grid = [["Run", *map(str, numbers[:_MOST_ACROSS])]]
    for j in space.where("set", "given"):
        axis = space.axes[j]
        grid.append(
            [
                label(axis.name, axis.unit) + " (given)" * (axis.role == "given"),
                *(plain(axis.show(v)) for v in settings[:, j]),
            ]
        )
    for name, forecast in found.fit.model.forecasts(settings).items() if found.fit else ():
        assert found.fit
        estimates = zip(forecast.mean.tolist(), *(end.tolist() for end in forecast.interval(LEVEL)), strict=True)
        grid.append(
            [f"expect {label(name, found.fit.model.units[name])}", *(expected(Estimate(*e)) for e in estimates)]
        )
    return grid if len(settings) else []


def reason_lines(found: NextRuns, numbers: list[int]) -> list[str]:
    lines = [f"Run {number}. {reason}." for number, reason in zip(numbers, reasons(found), strict=True)]
    more = len(lines) - _MOST_ACROSS
    return lines[:_MOST_ACROSS] * bool(found.outlooks) + [f"The sheet has {count(more, 'more run')}."] * (more > 0)


def suggestion_text(found: NextRuns, data: Dataset | None, numbers: list[int]) -> str:
    remarks = [*notes(found, data), *(data.notes if data else ())]
    return blocks(
        warning_lines(data.warnings if data else ()),
        [wrapped(headline(found)), *(wrapped(caution, "! ") for caution in found.cautions)],
        [aligned(runs_grid(found, numbers))],
        [wrapped(line, "- ") for line in reason_lines(found, numbers)],
        note_lines(remarks),
    )


def suggestion_html(found: NextRuns, data: Dataset | None, numbers: list[int]) -> str:
    lines = [*reason_lines(found, numbers), *notes(found, data), *(data.notes if data else ())]
    grid = runs_grid(found, numbers)
    cautions = [*(data.warnings if data else ()), *found.cautions]
    return render("summary.html", lead=[headline(found)], cautions=cautions, grid=grid, lines=lines)
