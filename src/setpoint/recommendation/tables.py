"""The answer's tables as rows of text, header first, shared by the terminal and the page."""

from setpoint._support.names import plain, rounded
from setpoint.confirmation.checking import expected_means
from setpoint.fitting.fit import Fit
from setpoint.fitting.model import Model
from setpoint.objectives.candidates import Candidate
from setpoint.recommendation.best_run import BestRun
from setpoint.recommendation.recommend import Advice
from setpoint.reporting.document import Grid
from setpoint.reporting.wording import expected, interval, label, spread

_REPEATS = 3  # confirmation runs


def _best_header(best: BestRun) -> str:
    where = f"row {best.rows[0]}" if len(best.rows) == 1 else f"{len(best.rows)} repeats"
    kind = "Best run" if best.all_allowed else "Best allowed run" if best.allowed else "Best run, not allowed"
    return f"{kind} ({where})"


def settings_grid(fit: Fit, advice: Advice) -> Grid:
    best = advice.best_run
    candidates = {"Use": advice.recommendation, "Today": advice.today}
    candidates |= {_best_header(best): best.candidate} if best else {}
    columns = {title: candidate.settings for title, candidate in candidates.items() if candidate}
    grid = [["Factor", *columns]]
    for axis in fit.model.space.axes:
        if axis.role != "noise":
            values = ["empty" if c[axis.name] is None else plain(c[axis.name]) for c in columns.values()]
            grid.append([label(axis.name, axis.unit) + " (given)" * (axis.role == "given"), *values])
    return grid if columns else []


def outcomes_grid(fit: Fit, advice: Advice) -> Grid:
    model, chosen, today, best = fit.model, advice.recommendation, advice.today, advice.best_run
    grid = [["Response"]]
    grid[0] += ["Expect", "95% of runs"] * bool(chosen) + ["Today"] * bool(today) + ["Best run measured"] * bool(best)
    for name in model.responses:
        row = [label(name, model.units[name])]
        if chosen:
            row += [expected(chosen.predictions[name]), interval(chosen.predictions[name])]
        if today:
            row.append(expected(today.predictions[name]))
        if best:
            digits = spread(best.candidate.predictions[name])
            row.append(rounded(best.measured[name], digits) if name in best.measured else "empty")
        grid.append([*row, model.verdict(name)])
    grid[0].append("Trust")
    return grid if chosen or today or best else []


def alternatives_grid(fit: Fit, advice: Advice) -> Grid:
    """A column for each setting, so that many factors still fit."""
    model, others = fit.model, advice.alternatives
    if not others:
        return []
    grid = [["Alternative", *(str(number) for number in range(1, len(others) + 1))]]
    for j in model.space.where("set"):
        axis = model.space.axes[j]
        grid.append([label(axis.name, axis.unit), *(plain(other.settings[axis.name]) for other in others)])
    for name in filter(model.trusted, model.responses):
        grid.append([f"expect {label(name, model.units[name])}", *(expected(o.predictions[name]) for o in others)])
    return grid


def expectations_grid(model: Model, chosen: Candidate) -> Grid:
    """What confirmation runs at the recommended setting should show."""
    grid = [["Response", "Expect", "One run", f"Mean of {_REPEATS} runs"]]
    for name, mean in expected_means(model, chosen.coded, _REPEATS).items():
        if model.trusted(name):
            single = chosen.predictions[name]
            grid.append([label(name, model.units[name]), expected(single), interval(single), interval(mean)])
    return grid if len(grid) > 1 else []
