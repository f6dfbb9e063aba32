"""Alternating a simulator with `suggest`, and then simulating the recommended setting."""

import hashlib
import json
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from setpoint._support.jobs.ledger import Ledger
from setpoint._support.names import match
from setpoint.data.sheets.run_sheet import joined, new_runs
from setpoint.data.sheets.start import design_start
from setpoint.data.tables.frames import table_from_frame
from setpoint.data.tables.table import Table
from setpoint.data.tables.writing import csv_text
from setpoint.errors import FitError, SpecError
from setpoint.fitting.fit import FEWEST_SETTINGS
from setpoint.recommendation.result import Result
from setpoint.simulation.identity import lasting_repr
from setpoint.simulation.wording import check_text
from setpoint.study import Study
from setpoint.suggestion.next_runs import MOST_RUNS

if TYPE_CHECKING:
    from setpoint.simulation.campaign import Campaign


@dataclass(frozen=True, repr=False, eq=False)
class Check:
    result: Result  # of the runs before the check
    simulated: dict[str, float]  # each response at its recommendation; empty if that run failed, or there is none

    def __repr__(self) -> str:
        return check_text(self.result.fit, self.result.advice, self.simulated)


class _Choices:
    """The sheet that was planned after each number of runs, so that a larger budget or a retry keeps the runs made."""

    def __init__(self, study: Study, campaign: "Campaign", batch: int, seed: int) -> None:
        start = csv_text(study.table.to_frame()) if study.has_table else ""
        terms = study.spec, start, campaign.fingerprint, sorted(campaign.stated.items()), batch, seed
        self._name = hashlib.sha256(lasting_repr(terms).encode()).hexdigest()
        self._tally = campaign.tally
        self._ledger = Ledger(campaign.folder / "choices.jsonl")

    @property
    def _key(self) -> str:
        return f"{self._name} {self._tally.made + self._tally.kept}"

    def keep(self, sheet: pd.DataFrame) -> pd.DataFrame:
        if self._key not in self._ledger.done:
            columns = sheet.astype(object).where(sheet.notna(), None).to_dict("list")
            self._ledger.add(self._key, json.dumps(columns, default=str))
        return sheet

    def recall(self, study: Study, most: int) -> pd.DataFrame | None:
        """The study's table as it is now, and at most so many of the runs that followed it."""
        if self._key not in self._ledger.done:
            return None
        now = study.table.to_frame() if study.has_table else pd.DataFrame()
        then = pd.DataFrame(json.loads(self._ledger.done[self._key]))[: len(now) + most]
        columns = {name: [*now.get(name, cells[: len(now)]), *cells[len(now) :]] for name, cells in then.items()}
        return pd.DataFrame(columns).join(now.drop(columns=list(columns), errors="ignore"))


def adapt(study: Study, campaign: "Campaign", budget: int, batch: int, seed: int) -> tuple[pd.DataFrame, Check]:
    """A restart retraces the choices that were made, and goes on from there."""
    if not any(r.goal or r.limited for r in study.spec.responses.values()):
        raise SpecError("The study has no goal or limit, so there is nothing to search for. Give a response one.")
    if budget < (least := FEWEST_SETTINGS + 1 - (len(study.table) if study.has_table else 0)):
        raise SpecError(
            f"The budget is {budget}, but a model needs runs at {FEWEST_SETTINGS} settings, and the check takes one "
            f"more. Raise it to at least {least}."
        )
    tally, choices = campaign.tally, _Choices(study, campaign, batch, seed)
    study = study.with_runs(_filled(campaign, study.table, budget - 1) if study.has_table else None)
    while (left := budget - 1 - tally.made - tally.kept) > 0:
        if (sheet := choices.recall(study, left)) is None:
            if (sheet := _suggested(study, batch, left, seed + left, campaign.jobs)) is None:
                break
            choices.keep(sheet)
        study = study.with_runs(_filled(campaign, table_from_frame(sheet)))
        if tally.unfilled or len(tally.failed) == tally.made + tally.kept > 1:
            reason = (
                f"It gives no {tally.unfilled[0]}."
                if tally.unfilled
                else "{1} See {0}".format(*next(iter(tally.failed.items())))
            )
            raise FitError(f"The simulator's runs are of no use to the study. {reason}")
    return _checked(study, campaign, seed, None if left else choices)


def _suggested(study: Study, batch: int, most: int, seed: int, jobs: int) -> pd.DataFrame | None:
    fewest = 2 * len(study.spec.factors) + 2 - (len(study.table) if study.has_table else 0)
    suggestion = study.suggest(min(max(batch, fewest), most, MOST_RUNS), augment=True, seed=seed, jobs=jobs)
    remarks = [c for c in suggestion.planned if c.endswith(("_predicted", "_low", "_high")) or c == "extrapolates"]
    remarks = [column for column in remarks if not match(column, study.spec.factors)]
    return suggestion.sheet.drop(columns=remarks, errors="ignore") if len(suggestion.runs) else None


def _filled(campaign: "Campaign", table: Table, most: int | None = None) -> Table:
    """Named and numbered as the sheet that the campaign writes."""
    sheet = campaign.fill(table, most)
    return table_from_frame(sheet, campaign.out.name, range(2, len(sheet) + 2))


def _checked(study: Study, campaign: "Campaign", seed: int, choices: _Choices | None) -> tuple[pd.DataFrame, Check]:
    """A setting that was simulated already is not made again."""
    result, table = study.run(seed, campaign.jobs), study.table
    if result.recommendation is None:
        return table.to_frame(), Check(result, {})
    start, space = design_start(study.spec, table, study.source.grades), result.model.space
    setting = result.recommendation.coded[None]
    before, new, planned = new_runs(space, setting, None, start, table)
    dials = planned[3:]
    same = np.flatnonzero(
        (before[dials].astype(str) == pd.concat([before, new])[dials].astype(str).iloc[-1]).all(axis=1)
    )
    if not len(same):
        sheet = joined(before, new.assign(why="the recommended setting"), table)
        table = _filled(campaign, table_from_frame(choices.keep(sheet) if choices else sheet))
    row, runs = int(same[0]) if len(same) else len(table) - 1, study.with_runs(table).dataset
    places = np.flatnonzero(np.array(runs.table.row_numbers(np.arange(len(runs.table)))) == table.row_number(row))
    found = {name: float(y[k]) for name, y in runs.y.items() for k in places if not np.isnan(y[k])}
    return table.to_frame(), Check(result, found)
