"""How often pipelines get a verdict on pure noise, and how often one is said to beat the default there.

The tables are generated: 24 runs of 4 factors. The argument is their number.
"""

import sys

import numpy as np
import pandas as pd

from setpoint import Study
from setpoint.features.selection import SELECTORS
from setpoint.models import MODELS

TABLES, AT_ONCE = int(sys.argv[1]) if len(sys.argv) > 1 else 40, 20
pipelines = {
    f"svr-{name}": {"model": "svr", "features": "expanded", "selector": name, "inner_folds": 3} for name in SELECTORS
}
pipelines["svr-tuned"] = {"model": "svr", "tuner": "bayesian", "trials": 10, "inner_folds": 3}
boards = []
for seed in range(TABLES // AT_ONCE):
    rng = np.random.default_rng(seed)
    x = pd.DataFrame(rng.uniform(1, 10, (24, 4)), columns=list("abcd"))
    y = pd.DataFrame(rng.normal(size=(24, AT_ONCE))).add_prefix(f"y{seed}_")
    study = Study(x.join(y), list(x), list(y), pipelines=pipelines)
    boards.append(study.compare(models=[*MODELS, *pipelines], folds=6).leaderboard.query("model != 'mean'"))
board = pd.concat(boards)
print((board["verdict"] != "none").groupby(board["pipeline"]).mean().round(3).to_string())
print(f"Above none: {(board['verdict'] != 'none').mean():.1%}; good: {(board['verdict'] == 'good').mean():.1%}")
winners = ((board["against_default"] == "better") & (board["verdict"] != "none")).groupby(board["response"]).any()
print(f"Tables on which some pipeline is named as beating the default: {winners.sum()} of {len(winners)}")
