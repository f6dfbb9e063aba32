"""A single split into training and test runs, with the statistics that published studies often report for one."""

from dataclasses import dataclass

from setpoint._numerics.arrays import Indices
from setpoint._numerics.validation.folds import Fold
from setpoint._numerics.validation.metrics import summary_statistics
from setpoint.data.dataset import Dataset


@dataclass(frozen=True)
class SplitDescription:
    """How alike a response is in the training and the test runs of a split.

    Attributes:
        test_rows: The runs that were held out.
        statistics: The descriptive statistics of the `training` runs, the `test` runs and `all`.
        ks_statistic: The two-sample Kolmogorov-Smirnov statistic.
        ks_p: Its p-value.
    """

    test_rows: Indices
    statistics: dict[str, dict[str, float]]
    ks_statistic: float
    ks_p: float


def describe_split(data: Dataset, response: str, split: Fold) -> SplitDescription:
    """Compare a response's values in the training runs with those in the test runs."""
    from scipy.stats import ks_2samp

    y = data.y[response]
    sets = {"training": split.train, "test": split.test, "all": data.rows(response)}
    statistics = {name: summary_statistics(y[rows]) for name, rows in sets.items()}
    test = ks_2samp(y[split.train], y[split.test])
    return SplitDescription(split.test, statistics, float(test.statistic), float(test.pvalue))
