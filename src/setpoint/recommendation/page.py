"""`report.html`: one file that needs no network."""

from itertools import combinations
from typing import Any

import numpy as np

from setpoint._numerics.arrays import Vector
from setpoint._support.names import count, join, rounded, split_unit
from setpoint.fitting.fit import Fit
from setpoint.objectives.candidates import Candidate
from setpoint.recommendation import figures
from setpoint.recommendation import optimiser_section as optimiser
from setpoint.recommendation.recommend import Advice
from setpoint.recommendation.tables import alternatives_grid, expectations_grid, outcomes_grid, settings_grid
from setpoint.recommendation.wording import explanations, headline
from setpoint.reporting import sweeps
from setpoint.reporting.effects import importances, sweep
from setpoint.reporting.rendering import plotly_script, render
from setpoint.reporting.tables import roles_grid, trust_grid
from setpoint.reporting.wording import MEANINGS, amount, label, outcome_text, pipeline_lines, size_text
from setpoint.suggestion import wording as next_runs
from setpoint.suggestion.next_runs import NextRuns
from setpoint.window.analysis import Toleranced
from setpoint.window.wording import conflicts, window_parts

_MOST_CURVES = 30
_MOST_TRADE_OFFS = 10
_CONTOUR_FACTORS = 3


def report_html(
    fit: Fit, advice: Advice, suggested: NextRuns | None, window: Toleranced | None, rng: np.random.Generator
) -> str:
    model = fit.model
    trusted = [name for name in model.responses if model.trusted(name)]
    sizes = importances(fit, rng) if trusted else {}
    through = advice.recommendation or (advice.best_run.candidate if advice.best_run else advice.today)
    pairs = list(combinations(advice.goals, 2))[:_MOST_TRADE_OFFS]
    return render(
        "report.html",
        **_answer(fit, advice),
        name=fit.data.table.name,
        size=size_text(fit.data),
        verdicts=[_verdict(fit, name) for name in model.fitted],
        importance={_title(fit, name): figures.importance_bars(fit, name, sizes[name]) for name in trusted},
        effects=_effects(fit, through, {name: sizes[name] for name in trusted}) if through else {},
        through="the recommended setting" if advice.recommendation else "the best run so far",
        trade_offs=[figures.trade_off(fit, advice, *pair) for pair in pairs],
        search=_search(advice),
        pipelines=pipeline_lines(model),
        optimiser=optimiser.optimiser_text(advice),
        recurrence=optimiser.recurrence_grid(fit, advice),
        convergence=optimiser.convergence_plots(fit, advice),
        expectations=expectations_grid(model, advice.recommendation) if advice.recommendation else [],
        suggested=suggested and _suggested(fit, suggested),
        window=window and window_parts(window) | {"cautions": conflicts(window)},
        roles=roles_grid(fit.data),
        plotly=plotly_script(),
    )


def fragment_html(fit: Fit, advice: Advice) -> str:
    """The answer without plots, for a notebook."""
    return render("fragment.html", **_answer(fit, advice), trust=trust_grid(fit))


def _answer(fit: Fit, advice: Advice) -> dict[str, Any]:
    chosen = advice.recommendation
    return {
        "headline": headline(fit, advice),
        "expect": f"Expect {outcome_text(fit.model, chosen, advice.goals)}." if chosen else "",
        "cautions": advice.cautions,
        "settings": settings_grid(fit, advice),
        "outcomes": outcomes_grid(fit, advice),
        "explanations": explanations(fit, advice),
        "alternatives": alternatives_grid(fit, advice),
        "notes": fit.notes,
        "warnings": fit.warnings,
    }


def _suggested(fit: Fit, found: NextRuns) -> dict[str, Any]:
    numbers = list(range(1, len(found.settings) + 1))
    lines = [*next_runs.reason_lines(found, numbers), *next_runs.notes(found, fit.data)]
    return {"headline": next_runs.headline(found), "grid": next_runs.runs_grid(found, numbers), "lines": lines}


def _title(fit: Fit, name: str) -> str:
    return label(name, fit.model.units[name])


def _verdict(fit: Fit, name: str) -> dict[str, Any]:
    a = fit.model.fitted[name].assessment
    error = amount(rounded(a.rmse, a.rmse), fit.model.units[name])
    return {
        "title": _title(fit, name),
        "verdict": a.verdict,
        "meaning": MEANINGS[a.verdict],
        "evidence": f"Checked on {count(a.checked, 'run')} by {a.method}: {a.evidence}. The typical error (RMSE) is "
        f"{error}, and {a.inside:,} of {a.checked:,} runs fall inside their 95% interval.",
        "figure": figures.predicted_against_measured(fit, name),
    }


def _effects(fit: Fit, through: Candidate, sizes: dict[str, Vector]) -> dict[str, dict[str, Any]]:
    """For each response, a curve for each factor and contours of the factors that matter most."""
    if not sizes:
        return {}
    space, x = fit.model.space, fit.data.x
    moving = [j for j, axis in enumerate(space.axes) if axis.size > 1 or np.nanmax(x[:, j]) > np.nanmin(x[:, j])]
    overall = np.max([size / size.max(initial=1e-300) for size in sizes.values()], axis=0)
    shown = sorted(sorted(moving, key=lambda j: -overall[j])[:_MOST_CURVES])
    curves = [sweep(fit, through.coded, (j,)) for j in shown]
    dials = [j for j in moving if space.axes[j].role == "set" and not space.axes[j].labels]
    pairs = {
        name: list(combinations(sorted(sorted(dials, key=lambda j: -size[j])[:_CONTOUR_FACTORS]), 2))
        for name, size in sizes.items()
    }
    maps = {pair: sweep(fit, through.coded, pair) for pair in {pair for some in pairs.values() for pair in some}}
    return {
        _title(fit, name): {
            "curves": sweeps.effect_curves(fit, curves, name, through) if curves else [],
            "contours": [sweeps.contour(fit, maps[pair], name, through) for pair in pairs[name]],
            "left_out": len(moving) - len(shown),
        }
        for name in sizes
    }


def _search(advice: Advice) -> str:
    if not advice.goals:
        return ""
    how = "All {:,} allowed settings were" if advice.exhaustive else "The settings are too many to list; {:,} were"
    searched = f"{how.format(advice.searched)} predicted."
    goals = join(split_unit(goal)[0] for goal in advice.goals)
    if len(advice.goals) == 1:
        return (
            f"{searched} Only {goals} steers the choice, so there is no trade-off. pareto.csv has its best prediction."
        )
    return (
        f"{searched} At {len(advice.pareto):,} of them, the Pareto set, none of {goals} can improve unless another "
        "gets worse. They are listed in pareto.csv, without those that differ by far less than the noise."
    )
