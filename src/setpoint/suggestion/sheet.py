"""The run sheet of a suggestion: the new runs, each with its predictions and the reason for it."""

from collections.abc import Collection
from typing import TYPE_CHECKING, Any, NamedTuple

import pandas as pd

from setpoint._numerics.validation.calibration import LEVEL
from setpoint._support.names import distinct_name
from setpoint.data.sheets.run_sheet import RunSheet, after_earlier_runs, new_runs
from setpoint.data.sheets.start import design_start
from setpoint.fitting.prediction_columns import names_beside
from setpoint.suggestion.wording import reasons

if TYPE_CHECKING:
    from setpoint.suggestion.result import Suggestion

# A prediction on the sheet has this many significant digits.
_DIGITS = 6


class LaidOut(NamedTuple):
    """A suggestion in the columns of the user's table.

    Attributes:
        run_sheet: The sheet to save, which may have the table's own runs first.
        new_runs: The rows of the new runs alone.
        run_numbers: The numbers of the new runs.
        prediction_columns: The names of the predictions' columns, even if the sheet lacks them for want of a model.
    """

    run_sheet: RunSheet
    new_runs: pd.DataFrame
    run_numbers: list[int]
    prediction_columns: list[str]


def lay_out(suggestion: "Suggestion") -> LaidOut:
    """Put the new runs in the columns of the study's table, numbered after its own runs."""
    source = suggestion.source
    table = suggestion.table
    start = suggestion.start or design_start(source.spec, table, source.grades)
    earlier, new, planned = new_runs(suggestion.space, suggestion.settings, None, start, table)
    run_column = planned[0]
    run_numbers = new[run_column].tolist()

    if suggestion.data:
        binding = suggestion.data.binding
        for column in (binding.group, binding.unit, binding.time):
            if column and column not in new:
                new[column] = float("nan")

    # New runs join the table sooner or later, so its other columns keep their names even where the sheet lacks them.
    responses = suggestion.data.responses if suggestion.data else ()
    predictions = names_beside([*earlier.columns, *new.columns], responses, suggestion.space.names)
    names = predictions | {"why": reason_column(list(new.columns))}
    new = pd.concat([new, _remarks(suggestion).rename(columns=names)], axis=1)
    sheet = after_earlier_runs(earlier, new, table) if suggestion.augment and table else new

    # An earlier sheet may hold predictions that this one lacks. They count as planned too, and not as results.
    planned += names.values()
    run_sheet = RunSheet(sheet, planned, source.resolved_inputs, start)
    return LaidOut(run_sheet, new, run_numbers, list(predictions.values()))


def reason_column(study_columns: Collection[str]) -> str:
    """Return the header of the column that says why each run was chosen, beside those that the study uses."""
    return distinct_name("why", study_columns)


def _remarks(suggestion: "Suggestion") -> pd.DataFrame:
    """Return the predictions for each run, if there is a model, and then why it was chosen."""
    columns: dict[str, Any] = {}
    if suggestion.model:
        columns.update(suggestion.model.columns(suggestion.settings, LEVEL))
    columns["why"] = reasons(suggestion)
    return pd.DataFrame(columns).map(_shortened)


def _shortened(value: Any) -> Any:
    return float(f"{value:.{_DIGITS}g}") if isinstance(value, float) else value
