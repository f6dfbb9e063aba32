"""Alternating a simulator with `suggest`, and then simulating the recommended setting."""

import hashlib
import json
from typing import NamedTuple

import numpy as np
import pandas as pd

from setpoint._support.jobs.ledger import Ledger
from setpoint.data.sheets.run_sheet import after_earlier_runs, new_runs
from setpoint.data.sheets.start import design_start
from setpoint.data.tables.frames import table_from_frame
from setpoint.data.tables.table import Table
from setpoint.data.tables.writing import csv_text
from setpoint.errors import FitError, SpecError
from setpoint.fitting.fit import FEWEST_SETTINGS
from setpoint.simulation.campaign import Campaign
from setpoint.simulation.check import Check
from setpoint.simulation.identity import lasting_repr
from setpoint.study import Study
from setpoint.suggestion.batch import MOST_RUNS
from setpoint.suggestion.sheet import reason_column

_FIRST_DATA_ROW = 2
"""The number that a spreadsheet shows for the first row below the header."""


class AdaptedSheet(NamedTuple):
    """The sheet of an adaptive campaign, and the check of its recommendation."""

    sheet: pd.DataFrame
    check: Check


class _PlannedSheets:
    """A record on disk of the sheet that was planned after each number of runs.

    A restart, a retry or a larger budget repeats these choices, and so reuses the runs that were already made.
    """

    def __init__(self, study: Study, campaign: Campaign, batch: int, seed: int) -> None:
        first_runs = csv_text(study.table.to_frame()) if study.has_table else ""
        # Keep this tuple as it is, or campaigns of earlier releases will choose their runs afresh.
        identity = study.spec, first_runs, campaign.fingerprint, sorted(campaign.fixed_inputs.items()), batch, seed
        self._name = hashlib.sha256(lasting_repr(identity).encode()).hexdigest()
        self._tally = campaign.tally
        self._ledger = Ledger(campaign.folder / "choices.jsonl")

    @property
    def _key(self) -> str:
        return f"{self._name} {self._tally.total}"

    def keep(self, sheet: pd.DataFrame) -> None:
        """Record the sheet that is to be filled next, unless one was planned at this point before."""
        if self._key not in self._ledger.done:
            columns = sheet.astype(object).where(sheet.notna(), None).to_dict("list")
            self._ledger.add(self._key, json.dumps(columns, default=str))

    def recall(self, study: Study, most_runs: int) -> pd.DataFrame | None:
        """Return the study's table followed by up to `most_runs` of the runs that were planned at this point.

        Return None if no sheet was planned at this point before.
        """
        if self._key not in self._ledger.done:
            return None
        current = study.table.to_frame() if study.has_table else pd.DataFrame()
        n_current = len(current)
        planned = pd.DataFrame(json.loads(self._ledger.done[self._key]))[: n_current + most_runs]
        columns = {}
        for name, cells in planned.items():
            earlier_cells = current.get(name, cells[:n_current])
            columns[name] = [*earlier_cells, *cells[n_current:]]
        added_since = current.drop(columns=list(columns), errors="ignore")
        return pd.DataFrame(columns).join(added_since)


def run_adaptively(study: Study, campaign: Campaign, budget: int, batch: int, seed: int) -> AdaptedSheet:
    """Let `suggest` choose all but one of the budget's runs, and spend the last on the recommended setting.

    A restart retraces the choices that were made, and goes on from there.
    """
    _check_can_search(study, budget)
    search_budget = budget - 1
    planned_sheets = _PlannedSheets(study, campaign, batch, seed)
    study = study.with_runs(_fill(campaign, study.table, search_budget) if study.has_table else None)
    while campaign.tally.total < search_budget:
        runs_left = search_budget - campaign.tally.total
        sheet = planned_sheets.recall(study, runs_left)
        if sheet is None:
            sheet = _suggested_sheet(study, batch, most_runs=runs_left, seed=seed + runs_left, jobs=campaign.jobs)
            if sheet is None:  # `suggest` has no further run to offer.
                break
            planned_sheets.keep(sheet)
        study = study.with_runs(_fill(campaign, table_from_frame(sheet)))
        _check_runs_are_of_use(campaign)
    is_spent = campaign.tally.total == search_budget
    return _check_recommendation(study, campaign, seed, planned_sheets if is_spent else None)


def _count_rows(study: Study) -> int:
    return len(study.table) if study.has_table else 0


def _check_can_search(study: Study, budget: int) -> None:
    if not any(response.goal or response.has_limits for response in study.spec.responses.values()):
        raise SpecError("The study has no goal or limit, so there is nothing to search for. Give a response one.")
    least_budget = FEWEST_SETTINGS + 1 - _count_rows(study)
    if budget < least_budget:
        raise SpecError(
            f"The budget is {budget}, but a model needs runs at {FEWEST_SETTINGS} settings, and the check takes one "
            f"more. Raise it to at least {least_budget}."
        )


def _check_runs_are_of_use(campaign: Campaign) -> None:
    """Stop before the budget is spent, if the simulator gives other results than the study's or always fails."""
    problem = "The simulator's runs are of no use to the study."
    if campaign.unfilled:
        raise FitError(f"{problem} It gives no {campaign.unfilled[0]}.")
    if campaign.tally.total > 1 and len(campaign.failures) == campaign.tally.total:
        log, reason = next(iter(campaign.failures.items()))
        raise FitError(f"{problem} {reason} See {log}")


def _suggested_sheet(study: Study, batch: int, most_runs: int, seed: int, jobs: int) -> pd.DataFrame | None:
    """Return the study's runs and the next ones, without predictions, or None if no further run is offered."""
    # The first batch fills the space, with two runs for each factor and two more.
    missing_for_start = 2 * len(study.spec.factors) + 2 - _count_rows(study)
    n_runs = min(max(batch, missing_for_start), most_runs, MOST_RUNS)
    suggestion = study.suggest(n_runs, augment=True, seed=seed, jobs=jobs)
    if not len(suggestion.runs):
        return None
    return suggestion.sheet.drop(columns=suggestion.prediction_columns, errors="ignore")


def _fill(campaign: Campaign, table: Table, most_runs: int | None = None) -> Table:
    """Fill the table, and return it named and numbered as the sheet that the campaign writes."""
    sheet = campaign.fill(table, most_runs)
    return table_from_frame(sheet, campaign.out.name, range(_FIRST_DATA_ROW, _FIRST_DATA_ROW + len(sheet)))


def _check_recommendation(
    study: Study, campaign: Campaign, seed: int, planned_sheets: _PlannedSheets | None
) -> AdaptedSheet:
    """Simulate the recommended setting, unless the table has it already.

    With `planned_sheets`, that run is recorded there, so that a larger budget keeps it.
    """
    result = study.run(seed, campaign.jobs, follow_up=False)
    table = study.table
    if result.recommendation is None:
        return AdaptedSheet(table.to_frame(), Check(result, {}))
    start = design_start(study.spec, table, study.source.grades)
    earlier, new, planned_columns = new_runs(result.model.space, result.recommendation.coded[None], None, start, table)
    _run, _block, _status, *factor_columns = planned_columns
    # The new run is spelt as it would be among the earlier ones, where 5 may become 5.0.
    recommended = pd.concat([earlier, new])[factor_columns].astype(str).iloc[-1]
    same_rows = np.flatnonzero((earlier[factor_columns].astype(str) == recommended).all(axis=1))
    if len(same_rows):
        row = int(same_rows[0])
    else:
        new[reason_column(list(new.columns))] = "the recommended setting"
        sheet = after_earlier_runs(earlier, new, table)
        if planned_sheets:
            planned_sheets.keep(sheet)
        table = _fill(campaign, table_from_frame(sheet))
        row = len(table) - 1
    return AdaptedSheet(table.to_frame(), Check(result, _responses_in_row(study.with_runs(table), row)))


def _responses_in_row(study: Study, row: int) -> dict[str, float]:
    """Return the responses that one row of the study's table has, with those that are formulas."""
    dataset = study.dataset
    # The dataset leaves out failed runs, so its rows are matched by their numbers in the file.
    row_numbers = np.array(dataset.table.row_numbers(np.arange(len(dataset.table))))
    responses = {}
    for position in np.flatnonzero(row_numbers == study.table.row_number(row)):
        for name, values in dataset.y.items():
            if not np.isnan(values[position]):
                responses[name] = float(values[position])
    return responses
