"""From a spec and a table to validated models, each with its verdict."""

from setpoint.fitting.computed import compile_responses, computed_values
from setpoint.fitting.dataset import Dataset, prepare
from setpoint.fitting.factors import code
from setpoint.fitting.fit import FEWEST_SETTINGS, Fit, fit_study, plan_for, regions
from setpoint.fitting.learners import Learner, learner, runs_of
from setpoint.fitting.model import Model, Scatter, load_model
from setpoint.fitting.notes import data_notes
from setpoint.fitting.planning import Start, design_start, spelt_like
from setpoint.fitting.problems import Problem, problem_cells
from setpoint.fitting.queries import (
    Rows,
    columns_like,
    measured_column,
    read_settings,
    setting_from,
    settings_from,
    spare_columns,
    table_of,
    with_new_grades,
)
from setpoint.fitting.quick import blend_of, fit_quickly
from setpoint.fitting.review import possible_outcomes
from setpoint.fitting.starter import guess_roles, starter_spec
from setpoint.fitting.unused import UnusedColumns
from setpoint.fitting.verdicts import Assessment, Verdict, by_q2, judge

__all__ = [
    "FEWEST_SETTINGS",
    "Assessment",
    "Dataset",
    "Fit",
    "Learner",
    "Model",
    "Problem",
    "Rows",
    "Scatter",
    "Start",
    "UnusedColumns",
    "Verdict",
    "blend_of",
    "by_q2",
    "code",
    "columns_like",
    "compile_responses",
    "computed_values",
    "data_notes",
    "design_start",
    "fit_quickly",
    "fit_study",
    "guess_roles",
    "judge",
    "learner",
    "load_model",
    "measured_column",
    "plan_for",
    "possible_outcomes",
    "prepare",
    "problem_cells",
    "read_settings",
    "regions",
    "runs_of",
    "setting_from",
    "settings_from",
    "spare_columns",
    "spelt_like",
    "starter_spec",
    "table_of",
    "with_new_grades",
]
