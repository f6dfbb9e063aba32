"""An analysis of variance as text, as JSON and as a page."""

from typing import Any

from setpoint._numerics.arrays import Vector
from setpoint._numerics.regression.anova_table import Row
from setpoint._numerics.regression.canonical import Quadric
from setpoint.anova import figures as anova_figures
from setpoint.anova import wording as words
from setpoint.anova.findings import Finding
from setpoint.anova.remarks import checks, shape
from setpoint.data.dataset import Dataset
from setpoint.reporting.records import json_ready
from setpoint.reporting.rendering import plotly_script, render
from setpoint.reporting.tables import roles_grid
from setpoint.reporting.text import aligned, blocks, warning_lines, wrapped


def anova_text(data: Dataset, findings: list[Finding]) -> str:
    parts = [warning_lines(_warnings(data, findings))]
    for finding in findings:
        analysis = finding.analysis
        parts += [
            [
                words.heading(data, finding),
                wrapped(words.summary(analysis)),
                *(wrapped(line, "- ") for line in words.significant_terms(analysis)),
            ],
            [aligned(words.table(analysis), right=True), wrapped(words.scores(analysis), "  ")],
            ["In real units:", wrapped(words.equation(data, finding, real=True), "  ")],
            [
                wrapped(f"Coded, as {words.coding(analysis) or 'contrasts'}:"),
                wrapped(words.equation(data, finding, real=False), "  "),
            ],
            [wrapped(line, "- ") for line in [*checks(data, finding), *shape(finding)]],
            [aligned(words.path(data, finding))],
        ]
    return blocks(*parts, [words.METHOD, *(wrapped(note, "- ") for note in data.notes)])


def _warnings(data: Dataset, findings: list[Finding]) -> list[str]:
    return list(dict.fromkeys([*data.warnings, *(warning for finding in findings for warning in finding.warnings)]))


def anova_record(data: Dataset, findings: list[Finding]) -> dict[str, Any]:
    return json_ready({finding.title: _record(data, finding) for finding in findings})


def _row(row: Row | None) -> dict[str, Any] | None:
    if row is None:
        return None
    return {key: getattr(row, key) for key in ("term", "df", "sum_sq", "f", "p", "vif", "aliases", "mean_sq")}


def _record(data: Dataset, finding: Finding) -> dict[str, Any]:
    analysis, names = finding.analysis, [*data.space.names, *data.space.derived]
    point, quadric, box, found = analysis.stationary, analysis.quadric, analysis.box_cox, analysis.diagnostics
    moving = quadric.moving if quadric else []
    rows = {"model": analysis.overall, "residual": analysis.residual, "lack_of_fit": analysis.lack_of_fit}
    rows |= {"pure_error": analysis.pure_error, "total": analysis.total}
    return {
        "rows": len(analysis.y),
        "terms": [_row(row) for row in analysis.terms],
        **{key: _row(row) for key, row in rows.items()},
        "removed": analysis.removed,
        "r2": analysis.r2,
        "adjusted_r2": analysis.adjusted_r2,
        "predicted_r2": analysis.predicted_r2,
        "power": analysis.power,
        **{scale: _equation(data, finding, real=scale == "real") for scale in ("coded", "real")},
        "stationary_point": {names[j]: float(data.space.from_scale(point.point)[j]) for j in moving} if point else None,
        "stationary": point
        and {
            "nature": point.nature,
            "ridge": point.ridge,
            "inside": finding.stationary_inside,
            "eigenvalues": point.eigenvalues.tolist(),
            "eigenvectors": [_by_factor(names, quadric, vector) for vector in point.eigenvectors.T] if quadric else [],
            "predicted": float(analysis.predict(point.point[None])[0]),
        },
        "steepest_ascent": quadric and _by_factor(names, quadric, quadric.ascent),
        "path": [{names[j]: data.space.axes[j].show(setting[j]) for j in moving} for setting in finding.path],
        "box_cox": box and {key: getattr(box, key) for key in ("best", "low", "high", "advised")},
        "normality_p": found.normality_p,
        "durbin_watson": found.durbin_watson,
        "notes": [*_warnings(data, [finding]), *checks(data, finding), *shape(finding), words.METHOD, *data.notes],
    }


def _by_factor(names: list[str], quadric: Quadric, direction: Vector) -> dict[str, float]:
    return {names[j]: float(step) for j, step in zip(quadric.columns, direction, strict=True) if j in quadric.moving}


def _equation(data: Dataset, finding: Finding, *, real: bool) -> dict[str, Any]:
    entries = finding.analysis.equation(real=real)
    names = [
        words.monomial_name(data, finding.analysis, monomial, real=real) or "Intercept" for monomial, _, _ in entries
    ]
    return {
        "equation": words.equation(data, finding, real=real),
        "coefficients": {name: value for name, (_, value, _) in zip(names, entries, strict=True)},
        "standard_errors": {name: error for name, (_, _, error) in zip(names, entries, strict=True)},
    }


def anova_html(data: Dataset, findings: list[Finding], *, plots: bool = True) -> str:
    """Without plots, a fragment for a notebook."""
    sections = [
        {
            "heading": words.heading(data, finding),
            "summary": words.summary(finding.analysis),
            "significant": words.significant_terms(finding.analysis),
            "table": words.table(finding.analysis),
            "scores": words.scores(finding.analysis),
            "real": words.equation(data, finding, real=True),
            "coded": words.equation(data, finding, real=False),
            "coding": words.coding(finding.analysis),
            "checks": list(checks(data, finding)),
            "shape": list(shape(finding)),
            "path": words.path(data, finding),
            **(anova_figures.figures(data, finding) if plots else {}),
        }
        for finding in findings
    ]
    warnings = _warnings(data, findings)
    if not plots:
        return render("anova_fragment.html", sections=sections, method=words.METHOD, warnings=warnings)
    extras = {"name": data.table.name, "notes": data.notes, "roles": roles_grid(data), "plotly": plotly_script()}
    return render("anova.html", sections=sections, method=words.METHOD, warnings=warnings, **extras)
