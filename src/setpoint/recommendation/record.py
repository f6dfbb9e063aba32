"""The content of `result.json`."""

from dataclasses import asdict
from typing import Any

from setpoint.fitting.fit import Fit
from setpoint.objectives.candidates import Candidate
from setpoint.recommendation.recommend import Advice
from setpoint.recommendation.wording import next_step
from setpoint.reporting.records import json_ready
from setpoint.reporting.wording import pipelines
from setpoint.spec.axis import Axis


def result_record(fit: Fit, advice: Advice, seed: int) -> dict[str, Any]:
    model, best = fit.model, advice.best_run
    mixture = model.space.mixture
    record = {
        "responses": {
            name: {**asdict(f.assessment), "coverage": f.assessment.coverage} for name, f in model.fitted.items()
        },
        "recommendation": _candidate(advice.recommendation),
        "warnings": [*fit.warnings, *advice.cautions, *fit.notes],
        "next_step": next_step(fit, advice),
        "goals": advice.goals,
        "best_run": best
        and {"rows": best.rows, "measured": best.measured, "meets_limits": best.meets_limits, "allowed": best.allowed}
        | (_candidate(best.candidate) or {}),
        "today": _candidate(advice.today),
        "alternatives": [_candidate(other) for other in advice.alternatives],
        "trial": _candidate(advice.trial),
        "best_guess": _candidate(advice.best_guess),
        "factors": {axis.name: _axis(axis) for axis in model.space.axes},
        "mixture": mixture and asdict(mixture),
        "unused": fit.data.binding.unused,
        "search": {
            "settings": advice.searched,
            "exhaustive": advice.exhaustive,
            "pareto": len(advice.pareto),
            "pareto_columns": list(advice.pareto),
        },
        "pipelines": {
            name: {"summary": fitted.summary, "features": fitted.preparation.names, "tuned": fitted.tuned}
            for name, fitted in pipelines(model).items()
        },
        "optimiser": advice.optimised
        and asdict(advice.optimised.repeats.declared) | {"recurrence": advice.optimised.recurrence.to_dict("records")},
        "seed": seed,
    }
    return json_ready(record)


def _candidate(candidate: Candidate | None) -> dict[str, Any] | None:
    return {key: value for key, value in asdict(candidate).items() if key != "coded"} if candidate else None


def _axis(axis: Axis) -> dict[str, Any]:
    values: dict[str, Any] = {"low": axis.low, "high": axis.high, "step": None if axis.continuous else axis.step}
    if axis.levels:
        values = {} if axis.role == "noise" else {"levels": [axis.show(level) for level in axis.levels]}
    if axis.is_log:
        values["scale"] = axis.scale
    return {"role": axis.role, "unit": axis.unit, **values, "assumed": axis.assumed}
