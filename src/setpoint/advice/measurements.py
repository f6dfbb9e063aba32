"""What was measured, where the advice must respect it whatever the models say."""

from dataclasses import dataclass

import numpy as np

from setpoint.arrays import Matrix, Vector
from setpoint.fitting import Fit, blend_of
from setpoint.validation import filled_means_by

_SAME = 1e-9  # of a factor's range


def standing_values(fit: Fit, name: str) -> Vector:
    """Return a measured response in every run. An outlier is emptied only if a repeat has contradicted it."""
    data, values = fit.data, fit.data.y[name].copy()
    outliers = fit.outliers(name)
    ordinary = np.setdiff1d(data.rows(name), outliers)
    values[outliers[np.isin(data.settings[outliers], data.settings[ordinary])]] = np.nan
    return values


@dataclass(frozen=True)
class Measurements:
    """The mean result at each tested setting.

    A smooth model misses part of what is peculiar to one setting. Where the process is rough, another run at a tested
    setting is therefore expected to lie between the prediction and what was measured there.
    """

    projection: Vector  # turns a setting into one number, by which it is looked up
    keys: Vector  # sorted
    means: dict[str, Vector]
    real_shares: dict[str, float]

    @classmethod
    def of(cls, fit: Fit, names: list[str]) -> "Measurements":
        data, space = fit.data, fit.data.space
        spans = np.nanmax(data.x, axis=0) - np.nanmin(data.x, axis=0)
        projection = np.random.default_rng(0).uniform(1, 2, len(spans)) / np.where(spans > 0, spans, 1)
        keys = filled_means_by(data.settings, data.x @ projection)
        order = np.argsort(keys)
        # A run was made at one value of each noise factor and with no drift, and says little about their average.
        is_exact = not space.where("noise") and not any(axis.tolerance for axis in space.axes)
        means, real_shares = {}, {}
        for name in names:
            if is_exact and name in fit.model.fitted and (blend := blend_of(fit.model.fitted[name].predictor)):
                values = data.y[name].copy()
                values[fit.outliers(name)] = np.nan
                means[name] = filled_means_by(data.settings, values)[order]
                real_shares[name] = blend.real_share
        return cls(projection, keys[order], means, real_shares)

    def corrected(self, name: str, settings: Matrix, outcomes: Matrix) -> Matrix:
        """Return the predicted outcomes, with those of tested settings drawn toward what was measured."""
        if not self.real_shares.get(name):
            return outcomes
        keys = settings @ self.projection
        at = np.searchsorted(self.keys, keys - _SAME).clip(max=len(self.keys) - 1)
        measured = np.where(np.abs(self.keys[at] - keys) <= _SAME, self.means[name][at], np.nan)
        return outcomes + self.real_shares[name] * np.nan_to_num(measured - outcomes)
