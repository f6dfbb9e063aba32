"""What was measured, where the advice must respect it whatever the models say."""

from dataclasses import dataclass

import numpy as np

from setpoint._numerics.arrays import Matrix, Vector
from setpoint._numerics.validation.folds import number_distinct_rows
from setpoint._numerics.validation.scores import filled_means_by
from setpoint.fitting.fit import Fit
from setpoint.fitting.quick import blend_of
from setpoint.objectives.goals import meets_limits

# Two settings are the same if their keys differ by no more than this. A factor's range adds 1 to 2 to a key.
_SAME = 1e-9
# It takes this many earlier repeats to contradict an outlier.
_REPEATS_TO_OUTVOTE = 3
# A result this many times larger or smaller than predicted is likelier to be mistyped than true.
_TYPO_RATIO = 5


def standing_values(fit: Fit, name: str) -> Vector:
    """Return a response's result in every run, with NaN for each outlier that repeats have contradicted.

    That takes one later repeat, or several earlier ones, all of them ordinary and within the limits. A run at another
    value of a noise factor is no repeat, but one in another block is.
    """
    data = fit.data
    values = data.y[name].copy()
    outliers = fit.outliers(name)
    ordinary = np.setdiff1d(data.rows(name), outliers)
    all_but_block = [j for j, factor in enumerate(data.space.names) if factor != data.space.block]
    repeat_ids = number_distinct_rows(data.x[:, all_but_block])
    for row in outliers:
        repeats = ordinary[repeat_ids[ordinary] == repeat_ids[row]]
        are_enough = (data.structure.order[repeats] > data.structure.order[row]).any() or len(
            repeats
        ) >= _REPEATS_TO_OUTVOTE
        if are_enough and meets_limits(data.responses[name], values[repeats]).all():
            values[row] = np.nan
    return values


@dataclass(frozen=True)
class Measurements:
    """The mean result at each tested setting.

    A smooth model misses part of what is peculiar to one setting. Where the process is rough, another run at a tested
    setting is therefore expected to lie between the prediction and what was measured there. A peak that the model has
    set aside as an outlier counts in full.

    Attributes:
        projection: Random weights whose dot product with a setting is its key, by which it is looked up.
        keys: The key of each tested setting, in rising order.
        means: For each response, the mean result at each of those settings.
        real_shares: For each of those means, the share of its gap from the prediction that another run would show too.
    """

    projection: Vector
    keys: Vector
    means: dict[str, Vector]
    real_shares: dict[str, Vector]

    @classmethod
    def of(cls, fit: Fit, names: list[str]) -> "Measurements":
        """Collect the results of each named response that has the default model.

        None are collected if the study has noise factors or tolerances.
        """
        data = fit.data
        spans = np.nanmax(data.x, axis=0) - np.nanmin(data.x, axis=0)
        projection = np.random.default_rng(0).uniform(1, 2, len(spans)) / np.where(spans > 0, spans, 1)
        keys = filled_means_by(data.setting_ids, data.x @ projection)
        order = np.argsort(keys)
        # A run was made at one value of each noise factor and with no drift, and says little about their average.
        if data.space.where("noise") or any(axis.tolerance for axis in data.space.axes):
            return cls(projection, keys[order], {}, {})

        means = {}
        real_shares = {}
        for name in names:
            blend = blend_of(fit.model.fitted[name].predictor) if name in fit.model.fitted else None
            if blend is None:
                continue
            measured = filled_means_by(data.setting_ids, standing_values(fit, name))
            shares = np.full(len(measured), blend.real_share)
            for row in fit.outliers(name):
                stands_alone = measured[data.setting_ids[row]] == data.y[name][row]
                if stands_alone:
                    shares[data.setting_ids[row]] = _is_a_peak(fit, name, row)
            means[name] = measured[order]
            real_shares[name] = shares[order]
        return cls(projection, keys[order], means, real_shares)

    def corrected(self, name: str, settings: Matrix, outcomes: Matrix) -> Matrix:
        """Return the predicted outcomes, with those of tested settings drawn toward what was measured."""
        if name not in self.means:
            return outcomes
        keys = settings @ self.projection
        nearest = np.searchsorted(self.keys, keys - _SAME).clip(max=len(self.keys) - 1)
        was_tested = np.abs(self.keys[nearest] - keys) <= _SAME
        measured = np.where(was_tested, self.means[name][nearest], np.nan)
        return outcomes + self.real_shares[name][nearest] * np.nan_to_num(measured - outcomes)


def _is_a_peak(fit: Fit, name: str, row: int) -> bool:
    """Return whether an outlier goes the way that the runs around it lean, and is no slip of a decimal point."""
    rows = fit.data.rows(name)
    measured = fit.data.y[name][row]
    typical = np.median(fit.data.y[name][rows])
    predicted = fit.model.forecasts(fit.data.x[[row]], only=[name])[name].mean[0]
    is_typo = measured * predicted > 0 and not 1 / _TYPO_RATIO < measured / predicted < _TYPO_RATIO
    return bool((measured - predicted) * (predicted - typical) > 0) and not is_typo
