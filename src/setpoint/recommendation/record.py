"""The content of `result.json`."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from setpoint.fitting.model import Model
from setpoint.objectives.candidates import Candidate
from setpoint.recommendation.best_run import BestRun
from setpoint.recommendation.optimiser import Optimised
from setpoint.recommendation.wording import next_step
from setpoint.reporting.records import json_ready
from setpoint.reporting.wording import pipelines
from setpoint.spec.axis import Axis
from setpoint.spec.space import Space

if TYPE_CHECKING:
    from setpoint.recommendation.result import Result


def result_record(result: "Result") -> dict[str, Any]:
    """Return the result as plain values that JSON can hold."""
    model = result.model
    space = model.space
    record = {
        "responses": scores_by_response(model),
        "recommendation": _candidate(result.recommendation),
        "warnings": result.warnings,
        "next_step": next_step(result),
        "goals": result.goals,
        "best_run": _best_run(result.best_run),
        "today": _candidate(result.today),
        "alternatives": [_candidate(alternative) for alternative in result.alternatives],
        "trial": _candidate(result.trial),
        "best_guess": _candidate(result.best_guess),
        "factors": {axis.name: _factor(axis) for axis in space.axes},
        "mixture": asdict(space.mixture) if space.mixture else None,
        "unused": result.fit.data.binding.unused,
        "search": {
            "settings": result.searched,
            "exhaustive": result.exhaustive,
            "pareto": len(result.pareto_set),
            "pareto_columns": list(result.pareto.columns),
        },
        "pipelines": {
            name: {"summary": fitted.summary, "features": fitted.preparation.names, "tuned": fitted.tuned}
            for name, fitted in pipelines(model).items()
        },
        "optimiser": _optimiser(result.optimised, space),
        "seed": result.seed,
    }
    return json_ready(record)


def scores_by_response(model: Model) -> dict[str, dict[str, Any]]:
    """Return the verdict and the held-out scores of each measured response."""
    scores = {}
    for name, fitted in model.fitted.items():
        scores[name] = asdict(fitted.assessment) | {"coverage": fitted.assessment.coverage}
    return scores


def _candidate(candidate: Candidate | None) -> dict[str, Any] | None:
    if candidate is None:
        return None
    record = asdict(candidate)
    del record["coded"]
    return record


def _best_run(best_run: BestRun | None) -> dict[str, Any] | None:
    if best_run is None:
        return None
    return {
        "rows": best_run.rows,
        "measured": best_run.measured,
        "meets_limits": best_run.meets_limits,
        "allowed": best_run.allowed,
        **(_candidate(best_run.candidate) or {}),
    }


def _factor(axis: Axis) -> dict[str, Any]:
    record: dict[str, Any] = {"role": axis.role, "unit": axis.unit}
    if not axis.levels:
        record["low"] = axis.low
        record["high"] = axis.high
        record["step"] = None if axis.continuous else axis.step
    elif axis.role != "noise":
        record["levels"] = [axis.show(level) for level in axis.levels]
    if axis.is_log:
        record["scale"] = axis.scale
    record["assumed"] = axis.assumed
    return record


def _optimiser(optimised: Optimised | None, space: Space) -> dict[str, Any] | None:
    if optimised is None:
        return None
    return asdict(optimised.repeats.declared) | {"recurrence": optimised.to_frame(space).to_dict("records")}
