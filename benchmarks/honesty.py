"""Whether the error that a study reports is the error it then makes on fresh settings."""

import numpy as np
import pandas as pd
from tasks import frame_of, geometric_mean, tasks

from setpoint import Study


def main() -> None:
    rows = []
    for task in tasks():
        reported, made, inside = [], [], []
        for x, y, new, truth in task.splits():
            frame = frame_of(x, y)
            factors = {
                name: {"low": low, "high": high}
                for name, low, high in zip(frame, task.x.min(0), task.x.max(0), strict=False)
            }
            model = Study(frame, factors, ["y"], mixture=False).fit(jobs=1)
            predicted = model.predict(frame_of(new, truth))
            reported.append(model.fitted["y"].assessment.rmse ** 2)
            made.append(np.mean((predicted["y_predicted"] - truth) ** 2))
            inside.append(predicted["y"].between(predicted["y_low"], predicted["y_high"]).mean())
        rows.append((task.size, np.sqrt(np.mean(reported) / np.mean(made)), np.mean(inside)))
    table = pd.DataFrame(rows, columns=["size", "reported ÷ true", "coverage"])
    print(f"Reported ÷ true error, {len(table)} tasks: {geometric_mean(table['reported ÷ true']):.3f}")
    print(table.groupby("size").agg({"reported ÷ true": geometric_mean, "coverage": "mean"}).round(3).to_string())


if __name__ == "__main__":
    main()
