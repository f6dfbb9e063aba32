"""The run sheet of a suggestion: the new runs, each with its predictions and the reason for it."""

from typing import TYPE_CHECKING, Any, NamedTuple

import pandas as pd

from setpoint._numerics.validation.calibration import LEVEL
from setpoint._support.names import distinct_name
from setpoint.data.sheets.run_sheet import RunSheet, after_earlier_runs, new_runs
from setpoint.data.sheets.start import design_start
from setpoint.fitting.prediction_columns import EXTRAPOLATES, columns_of_response
from setpoint.suggestion.wording import reasons

if TYPE_CHECKING:
    from setpoint.suggestion.result import Suggestion

_DIGITS = 6  # of a prediction on the sheet


class LaidOut(NamedTuple):
    """A suggestion in the columns of the user's table."""

    run_sheet: RunSheet
    new_runs: pd.DataFrame
    run_numbers: list[int]  # of the new runs


def lay_out(suggestion: "Suggestion") -> LaidOut:
    """Put the new runs in the columns of the study's table, numbered after its own runs."""
    source = suggestion.source
    table = suggestion.table
    start = suggestion.start or design_start(source.spec, table, source.grades)
    earlier, new, planned = new_runs(suggestion.space, suggestion.settings, None, start, table)
    run_numbers = new[planned[0]].tolist()

    if suggestion.data:
        binding = suggestion.data.binding
        for column in (binding.group, binding.unit, binding.time):
            if column and column not in new:
                new[column] = float("nan")
    users_columns = set(new.columns)

    remarks = _remarks(suggestion)
    remarks.columns = pd.Index([distinct_name(name, users_columns) for name in remarks.columns])
    new = pd.concat([new, remarks], axis=1)
    sheet = after_earlier_runs(earlier, new, table) if suggestion.augment and table else new

    # An earlier sheet may hold predictions that this one lacks. Those are no results of the user's either.
    planned += [distinct_name(name, users_columns) for name in _possible_remarks(suggestion)]
    return LaidOut(RunSheet(sheet, planned, source.resolved_inputs, start), new, run_numbers)


def _remarks(suggestion: "Suggestion") -> pd.DataFrame:
    """Return the predictions for each run, if there is a model, and then why it was chosen."""
    columns: dict[str, Any] = {}
    if suggestion.model:
        columns.update(suggestion.model.columns(suggestion.settings, LEVEL))
    columns["why"] = reasons(suggestion)
    return pd.DataFrame(columns).map(_shortened)


def _shortened(value: Any) -> Any:
    return float(f"{value:.{_DIGITS}g}") if isinstance(value, float) else value


def _possible_remarks(suggestion: "Suggestion") -> list[str]:
    names = []
    if suggestion.data:
        for response in suggestion.data.responses:
            names += columns_of_response(response)
    return [*names, EXTRAPOLATES, "why"]
