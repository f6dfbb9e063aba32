"""The answer's tables as rows of text, header first. One with nothing to show is empty."""

from typing import TYPE_CHECKING

from setpoint._support.names import plain, rounded
from setpoint.objectives.candidates import Candidate
from setpoint.recommendation.best_run import BestRun
from setpoint.reporting.document import Grid
from setpoint.reporting.wording import expected_text, interval_text, name_with_unit, shorter_half_width

if TYPE_CHECKING:
    from setpoint.recommendation.result import Result

# The report states a range for the mean of this many confirmation runs.
CONFIRMATION_RUNS = 3


def factors_grid(result: "Result") -> Grid:
    """Return the factors' values at the recommendation, today and at the best run."""
    columns: dict[str, Candidate] = {}
    if result.recommendation:
        columns["Use"] = result.recommendation
    if result.today:
        columns["Today"] = result.today
    if result.best_run:
        columns[_best_run_title(result.best_run)] = result.best_run.candidate
    if not columns:
        return []

    grid = [["Factor", *columns]]
    for axis in result.model.space.axes:
        if axis.role == "noise":
            continue
        title = name_with_unit(axis.name, axis.unit)
        if axis.role == "given":
            title += " (given)"
        values = [candidate.settings[axis.name] for candidate in columns.values()]
        grid.append([title, *("empty" if value is None else plain(value) for value in values)])
    return grid


def _best_run_title(best_run: BestRun) -> str:
    rows = best_run.rows
    where = f"row {rows[0]}" if len(rows) == 1 else f"{len(rows)} repeats"
    if best_run.all_allowed:
        return f"Best run ({where})"
    if best_run.allowed:
        return f"Best allowed run ({where})"
    return f"Best run, not allowed ({where})"


def outcomes_grid(result: "Result") -> Grid:
    """Return each response at the recommendation, today and at the best run, and how far it can be trusted."""
    model = result.model
    names = list(model.responses)
    columns: dict[str, list[str]] = {}
    if chosen := result.recommendation:
        columns["Expect"] = [expected_text(chosen.predictions[name]) for name in names]
        columns["95% of runs"] = [interval_text(chosen.predictions[name]) for name in names]
    if today := result.today:
        columns["Today"] = [expected_text(today.predictions[name]) for name in names]
    if best_run := result.best_run:
        columns["Best run measured"] = [_measured_text(best_run, name) for name in names]
    if not columns:
        return []

    grid = [["Response", *columns, "Trust"]]
    for row, name in enumerate(names):
        grid.append(
            [name_with_unit(name, model.units[name]), *(cells[row] for cells in columns.values()), model.verdict(name)]
        )
    return grid


def _measured_text(best_run: BestRun, response: str) -> str:
    if response not in best_run.measured:
        return "empty"
    return rounded(best_run.measured[response], shorter_half_width(best_run.candidate.predictions[response]))


def alternatives_grid(result: "Result") -> Grid:
    """Return the alternatives, with a column for each so that many factors still fit."""
    model = result.model
    alternatives = result.alternatives
    if not alternatives:
        return []
    grid = [["Alternative", *map(str, range(1, len(alternatives) + 1))]]
    for column in model.space.where("set"):
        axis = model.space.axes[column]
        grid.append(
            [name_with_unit(axis.name, axis.unit), *(plain(other.settings[axis.name]) for other in alternatives)]
        )
    for name in filter(model.trusted, model.responses):
        title = f"expect {name_with_unit(name, model.units[name])}"
        grid.append([title, *(expected_text(other.predictions[name]) for other in alternatives)])
    return grid


def confirmation_grid(result: "Result") -> Grid:
    """Return what confirmation runs at the recommended setting should show."""
    if result.recommendation is None or not result.confirmation_ranges:
        return []
    grid = [["Response", "Expect", "One run", f"Mean of {CONFIRMATION_RUNS} runs"]]
    for name, of_mean in result.confirmation_ranges.items():
        of_one = result.recommendation.predictions[name]
        grid.append(
            [
                name_with_unit(name, result.model.units[name]),
                expected_text(of_one),
                interval_text(of_one),
                interval_text(of_mean),
            ]
        )
    return grid
