"""What to do with fitted models: the Pareto set, the recommendation, and what each factor does."""

from setpoint.advice.advise import Advice, advise
from setpoint.advice.appraisal import judge_of
from setpoint.advice.best_run import BestRun
from setpoint.advice.candidates import Candidate, Estimate
from setpoint.advice.effects import Sweep, importances, sweep
from setpoint.advice.feasible import feasible_sample
from setpoint.advice.goals import ASSURED

__all__ = [
    "ASSURED",
    "Advice",
    "BestRun",
    "Candidate",
    "Estimate",
    "Sweep",
    "advise",
    "feasible_sample",
    "importances",
    "judge_of",
    "sweep",
]
