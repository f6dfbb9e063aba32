"""Five-fold error on whole real tables, against default CatBoost on the same folds of whole settings."""

import time

import numpy as np
from catboost import CatBoostRegressor
from sklearn.model_selection import GroupKFold
from tasks import index, runs

from setpoint.models import AutoRegressor

TABLES = ("concrete_strength", "steel_fatigue_nims", "steel_tempering", "lpbf_density")


def main() -> None:
    for table in TABLES:
        x, y = runs(table, index().loc[table, "benchmark_responses"])
        text = list(x.select_dtypes(exclude="number"))
        catboost = CatBoostRegressor(verbose=0, thread_count=1, allow_writing_files=False, cat_features=text)
        errors, seconds = np.zeros(2), np.zeros(2)
        for seed in range(3):
            folds = GroupKFold(5, shuffle=True, random_state=seed).split(x, groups=x.groupby(list(x)).ngroup())
            for train, test in folds:
                for k, model in enumerate([AutoRegressor(), catboost]):
                    start = time.process_time()
                    predicted = model.fit(x.iloc[train], y.iloc[train]).predict(x.iloc[test])
                    seconds[k] += (time.process_time() - start) / 15
                    errors[k] += np.sum((predicted - y.iloc[test]) ** 2) / (3 * len(y))
        ours, peer = np.sqrt(errors)
        print(f"{table}, {len(y)} rows: RMSE {ours:.3f} against {peer:.3f}, ratio {ours / peer:.3f}; ", end="")
        print("{:.2f} against {:.2f} CPU s a fit".format(*seconds))


if __name__ == "__main__":
    main()
