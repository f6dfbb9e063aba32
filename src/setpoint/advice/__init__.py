"""What to do with fitted models: the recommendation, next runs, the process window, and confirmation."""

from setpoint.advice.advise import Advice, advise, today
from setpoint.advice.allowed import Allowed
from setpoint.advice.appraisal import judge_of
from setpoint.advice.best_run import BestRun
from setpoint.advice.candidates import Candidate, Estimate
from setpoint.advice.confirmation import Checked, Confirmed, confirm, expected_means
from setpoint.advice.effects import Sweep, importances, moved, sweep
from setpoint.advice.next_runs import MOST_RUNS, NextRuns, choose_among, fill_space, next_runs
from setpoint.advice.optimiser import method_of
from setpoint.advice.profile import Curves, Profile, Profiler, round_log_values, round_values
from setpoint.advice.prospects import Outlook
from setpoint.advice.risk import Risk
from setpoint.advice.surfaces import Finding, analyse_responses
from setpoint.advice.tolerancing import BEST_WITHIN, CHOSEN, RECOMMENDED, Toleranced, slices, tolerance
from setpoint.advice.window import PROBABILITY, Ranges

__all__ = [
    "BEST_WITHIN",
    "CHOSEN",
    "MOST_RUNS",
    "PROBABILITY",
    "RECOMMENDED",
    "Advice",
    "Allowed",
    "BestRun",
    "Candidate",
    "Checked",
    "Confirmed",
    "Curves",
    "Estimate",
    "Finding",
    "NextRuns",
    "Outlook",
    "Profile",
    "Profiler",
    "Ranges",
    "Risk",
    "Sweep",
    "Toleranced",
    "advise",
    "analyse_responses",
    "choose_among",
    "confirm",
    "expected_means",
    "fill_space",
    "importances",
    "judge_of",
    "method_of",
    "moved",
    "next_runs",
    "round_log_values",
    "round_values",
    "slices",
    "sweep",
    "today",
    "tolerance",
]
