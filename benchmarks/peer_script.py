"""The ultrasonic job as an engineer would script it: five scikit-learn models by leave-one-out, then NSGA-II."""

import sys

import numpy as np
import pandas as pd
from peers import best_of_five
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.core.problem import Problem
from pymoo.optimize import minimize
from sklearn.model_selection import LeaveOneOut

LOW, STEP, LAST = np.array([300, 50, 0.06, 1]), np.array([25, 25, 0.01, 1]), np.array([28, 10, 30, 5])

runs = pd.read_csv(sys.argv[1]).to_numpy()
models = [best_of_five(runs[:, 1:6], y, LeaveOneOut()) for y in runs[:, 6:].T]


class Rolling(Problem):
    def _evaluate(self, x: np.ndarray, out: dict[str, np.ndarray], *_: object, **__: object) -> None:
        settings = np.column_stack([LOW + STEP * np.rint(x), np.full(len(x), 0.35)])
        out["F"] = np.column_stack([model.predict(settings) for model in models]) * [1, -1, 1]


print(minimize(Rolling(n_var=4, n_obj=3, xl=0, xu=LAST), NSGA2(pop_size=20), ("n_gen", 900), seed=0).F)
