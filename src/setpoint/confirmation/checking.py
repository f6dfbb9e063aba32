"""Whether new runs came out as a model predicted."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from setpoint._numerics.arrays import Indices, Mask, Matrix, Vector
from setpoint._numerics.validation.calibration import LEVEL
from setpoint._numerics.validation.folds import identify
from setpoint._numerics.validation.scores import means_by
from setpoint._support.names import count, listing, quote
from setpoint.data.queries import columns_like, measured_column, settings_from, spare_columns, with_new_grades
from setpoint.data.roles.bookkeeping import order_column, statuses
from setpoint.data.tables.table import Table
from setpoint.data.tables.units import same_unit
from setpoint.errors import TableError
from setpoint.fitting.model import Model
from setpoint.models.forecast import Forecast
from setpoint.objectives.candidates import Estimate
from setpoint.objectives.goals import within

Outcome = Literal["confirmed", "not confirmed", "inconclusive"]

_TOO_MANY = 0.025  # the chance of so many single runs outside, below which they are no accident
_GROSS = 0.2  # of the share outside an interval: the chance of any run so far out, below which one is too many


@dataclass(frozen=True)
class Band:
    """Measured values, each beside the range in which it was expected."""

    measured: Vector
    predicted: Vector
    low: Vector
    high: Vector

    @classmethod
    def of(cls, measured: Vector, forecast: Forecast, level: float) -> "Band":
        return cls(measured, forecast.mean, *forecast.interval(level))

    @property
    def inside(self) -> Mask:
        slack = 1e-12 * np.abs(self.measured)
        return (self.low - slack <= self.measured) & (self.measured <= self.high + slack)


@dataclass(frozen=True)
class Checked:
    """One response."""

    outcome: Outcome
    rows: Indices  # of the table
    runs: Band
    setting: Indices  # of each run, counted from 0
    means: Band  # of each setting
    biased: Mask  # the means that are off by more than chance allows among so many
    scattered: bool  # too many single runs are outside
    gross: Mask  # the runs that are too far outside for chance, even among so many
    extrapolates: Mask  # of each run
    in_spec: Mask | None  # if it has limits


@dataclass(frozen=True)
class Confirmed:
    model: Model
    table: Table
    settings: Matrix  # of each row
    responses: dict[str, Checked]
    failed: Indices  # rows
    level: float
    notes: tuple[str, ...]
    warnings: tuple[str, ...]  # on what could change the outcome

    @property
    def outcome(self) -> Outcome:
        """A response that cannot be predicted does not stand in the way, unless it is the only kind."""
        outcomes = {checked.outcome for checked in self.responses.values()}
        if "not confirmed" in outcomes or len(self.failed):
            return "not confirmed"
        return "confirmed" if "confirmed" in outcomes else "inconclusive"


def of_mean(model: Model, settings: Matrix, repeats: Indices, name: str, averaged: list[int] | None = None) -> Forecast:
    """The mean of repeated runs: their noise averages out, but not the model's error or a condition that they share."""
    forecast, scatter = (
        model.forecasts(settings, averaged, [name])[name],
        model.scatters(settings, averaged, [name])[name],
    )
    total = scatter.model + scatter.noise + scatter.conditions
    return replace(forecast, variance=forecast.variance * (1 - scatter.noise / total.clip(1e-300) * (1 - 1 / repeats)))


def expected_means(model: Model, setting: Vector, repeats: int) -> dict[str, Estimate]:
    forecasts = {name: of_mean(model, setting[None], np.array([repeats]), name) for name in model.fitted}
    return {name: Estimate(*(float(v[0]) for v in (f.mean, *f.interval(LEVEL)))) for name, f in forecasts.items()}


def confirm(model: Model, table: Table, level: float) -> Confirmed:
    """Rows that the model learned from are left out: they would confirm anything."""
    table = model.as_learned(table)
    model = replace(model, space=with_new_grades(model.space, table))
    columns = {name: column for name in model.fitted if (column := measured_column(name, model.units[name], table))}
    passed_over = _check_passed_over(model, table, columns)
    if not columns:
        raise TableError(f"{table.name} has no column for {listing(model.fitted, 'or')}. Add what the runs measured.")
    (settings, absent), status = settings_from(table, model.space), statuses(table)
    made = np.flatnonzero(status != "failed")
    y = {name: np.full(len(table), np.nan) for name in model.fitted}
    for name, column in columns.items():
        y[name][made] = table.take(made).numbers(column)
    values = np.array(list(y.values()))
    known = model.seen.rows(model.space, settings, y, status == "failed")
    new = ~known & ~np.isnan(values).all(axis=0)
    failed = np.flatnonzero((status == "failed") & ~known)
    if not new.any() and not len(failed):
        why = (
            "The model learned from all its finished runs"
            if known.any()
            else f"{quote(next(iter(columns.values())))} is empty"
        )
        raise TableError(
            f"{table.name} has no new result to check. {why}: add the confirmation runs and their results."
        )
    _check_settings_filled(model, table, settings, new)
    rows = {name: np.flatnonzero(new & ~np.isnan(y[name])) for name in columns}
    checked = {
        name: _check(model, name, some, settings[some], y[name][some], absent, level)
        for name, some in rows.items()
        if len(some)
    }
    notes = list(table.notes)
    if known.any():
        notes.append(f"Left out, since the model learned from them: {count(int(known.sum()), 'run')}.")
    notes += [f"{quote(name)} was not measured, so it is not checked." for name in model.fitted if name not in checked]
    warnings = (*model.warnings_on(table.take(np.flatnonzero(new))), *passed_over)
    return Confirmed(model, table, settings, checked, failed, level, tuple(notes), warnings)


def _check_settings_filled(model: Model, table: Table, settings: Matrix, new: Mask) -> None:
    """Refuse a run without its setting, since the interval for an unknown setting is no test of it."""
    dials = model.space.where("set")
    empty = np.isnan(settings[:, dials]) & new[:, None]
    if empty.any():
        row, position = np.argwhere(empty)[0]
        raise TableError(
            f"{table.where(row)}: {quote(model.space.names[dials[position]])} is empty, so the run cannot be checked. "
            "Write the setting in every row, also where it repeats."
        )


def _check_passed_over(model: Model, table: Table, columns: dict[str, str]) -> list[str]:
    """Refuse a spare column that is named or measured like a response which the table lacks, and warn of others."""
    absent = [name for name in model.fitted if name not in columns]
    used = (*columns.values(), order_column(table), *model.responses)
    spare = [column for column in spare_columns(table, model.space) if column not in used]
    spare = [column for column in spare if table.kind(column) == "number"]
    for name in absent:
        unit = model.units[name]
        alike = columns_like(name, spare) or [c for c in spare if unit and same_unit(table.unit(c), unit)]
        if alike:
            raise TableError(
                f"{table.name} has no column {quote(name)}, but has {listing(alike)}. If that is the response, name "
                f"it {quote(name)}. If the response was not measured, add an empty column of that name."
            )
    warnings = [
        f"Only {quote(column)} is checked, and not {listing(alike)}. If that holds further results, give each a row."
        for name, column in columns.items()
        if (alike := columns_like(name, spare))
    ]
    if absent and spare:
        warnings.append(
            f"{table.name} has no column {listing(absent, 'or')}, and nothing is checked against {listing(spare)}. "
            "If a column holds a response, give it the response's name."
        )
    return warnings


def _check(model: Model, name: str, rows: Indices, x: Matrix, y: Vector, absent: list[int], level: float) -> Checked:
    from scipy.special import bdtrc

    _, first, setting, repeats = np.unique(identify(x), return_index=True, return_inverse=True, return_counts=True)
    forecast = model.forecasts(x, absent, [name])[name]
    runs = Band.of(y, forecast, level)
    gross = ~Band.of(y, forecast, (1 - _GROSS * (1 - level)) ** (1 / len(y))).inside
    mean = of_mean(model, x[first], repeats, name, absent)
    means = Band.of(means_by(setting, y), mean, level)
    biased = ~Band.of(means.measured, mean, level ** (1 / len(first))).inside
    scattered = bool(len(y) > 1 and bdtrc((~runs.inside).sum() - 1, len(y), 1 - level) < _TOO_MANY)
    outcome: Outcome = "confirmed" if model.trusted(name) else "inconclusive"
    if biased.any() or scattered or gross.any():
        outcome = "not confirmed"
    response = model.responses[name]
    in_spec = within(response, y) if response.limited else None
    return Checked(outcome, rows, runs, setting, means, biased, scattered, gross, model.extrapolates(x), in_spec)
