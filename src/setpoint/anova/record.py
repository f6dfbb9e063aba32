"""The analysis of one response as plain values, which the command prints as JSON. docs/anova.md lists the keys."""

from typing import Any

from setpoint._numerics.arrays import Vector
from setpoint._numerics.regression.anova_table import AnovaRow
from setpoint._numerics.regression.canonical import Quadric
from setpoint._numerics.regression.diagnostics import BoxCox
from setpoint.anova import wording
from setpoint.anova.checks import check_first, checks
from setpoint.anova.findings import Finding
from setpoint.anova.shape import shape_remarks
from setpoint.data.dataset import Dataset
from setpoint.spec.space import Space


def finding_record(data: Dataset, finding: Finding) -> dict[str, Any]:
    """Return all that is known of one response. What is absent is None or NaN."""
    analysis = finding.analysis
    quadric = analysis.quadric
    notes = [
        *check_first(data, [finding]),
        *checks(data, finding),
        *shape_remarks(finding),
        wording.METHOD,
        *data.notes,
    ]
    return {
        "rows": len(analysis.y),
        "terms": [_row(row) for row in analysis.terms],
        "model": _row(analysis.overall),
        "residual": _row(analysis.residual),
        "lack_of_fit": _row(analysis.lack_of_fit),
        "pure_error": _row(analysis.pure_error),
        "total": _row(analysis.total),
        "removed": analysis.removed,
        "r2": analysis.r2,
        "adjusted_r2": analysis.adjusted_r2,
        "predicted_r2": analysis.predicted_r2,
        "power": analysis.power,
        "coded": _equation(data, finding, real=False),
        "real": _equation(data, finding, real=True),
        "stationary_point": _stationary_point(data.space, finding),
        "stationary": _canonical_analysis(data.space, finding),
        "steepest_ascent": _by_factor(data.space, quadric, quadric.ascent) if quadric else None,
        "path": _path(data.space, finding),
        "box_cox": _box_cox(analysis.box_cox),
        "normality_p": analysis.diagnostics.normality_p,
        "durbin_watson": analysis.diagnostics.durbin_watson,
        "notes": notes,
    }


def _row(row: AnovaRow | None) -> dict[str, Any] | None:
    if row is None:
        return None
    return {
        "term": row.term,
        "df": row.df,
        "sum_sq": row.sum_sq,
        "f": row.f,
        "p": row.p,
        "vif": row.vif,
        "aliases": row.aliases,
        "mean_sq": row.mean_sq,
    }


def _equation(data: Dataset, finding: Finding, *, real: bool) -> dict[str, Any]:
    values = {}
    standard_errors = {}
    for coefficient in finding.analysis.equation(real=real):
        name = wording.monomial_name(data, finding.analysis, coefficient.monomial, real=real) or "Intercept"
        values[name] = coefficient.value
        standard_errors[name] = coefficient.standard_error
    return {
        "equation": wording.equation(data, finding, real=real),
        "coefficients": values,
        "standard_errors": standard_errors,
    }


def _input_names(space: Space) -> list[str]:
    return [*space.names, *space.derived]


def _stationary_point(space: Space, finding: Finding) -> dict[str, float] | None:
    stationary = finding.analysis.stationary
    quadric = finding.analysis.quadric
    if stationary is None or quadric is None:
        return None
    names = _input_names(space)
    setting = space.from_scale(stationary.point)
    return {names[column]: float(setting[column]) for column in quadric.moving}


def _canonical_analysis(space: Space, finding: Finding) -> dict[str, Any] | None:
    analysis = finding.analysis
    stationary = analysis.stationary
    if stationary is None or analysis.quadric is None:
        return None
    return {
        "nature": stationary.nature,
        "ridge": stationary.ridge,
        "inside": finding.stationary_inside,
        "eigenvalues": stationary.eigenvalues.tolist(),
        "eigenvectors": [_by_factor(space, analysis.quadric, vector) for vector in stationary.eigenvectors.T],
        "predicted": float(analysis.predict(stationary.point[None])[0]),
    }


def _by_factor(space: Space, quadric: Quadric, direction: Vector) -> dict[str, float]:
    """Return a direction's coded step in each factor that can move, by the factor's name."""
    names = _input_names(space)
    return {names[column]: step for column, step in quadric.moving_steps(direction).items()}


def _path(space: Space, finding: Finding) -> list[dict[str, Any]]:
    quadric = finding.analysis.quadric
    if quadric is None:
        return []
    return [
        {space.names[column]: space.axes[column].show(setting[column]) for column in quadric.moving}
        for setting in finding.path.settings
    ]


def _box_cox(box_cox: BoxCox | None) -> dict[str, float] | None:
    if box_cox is None:
        return None
    return {"best": box_cox.best, "low": box_cox.low, "high": box_cox.high, "advised": box_cox.advised}
