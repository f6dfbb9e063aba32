"""The default model."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from setpoint.arrays import Indices, Matrix, Vector
from setpoint.models.ensemble import Ensemble, fit_ensembles
from setpoint.models.forecast import Forecast, Shape
from setpoint.models.runs import Runs

_CHUNK = 2048
_REACH = 1.0  # of the observed range: how far beyond it a prediction can go
_INFLATION = 6.0


@dataclass(frozen=True)
class Blend:
    ensemble: Ensemble
    low: float
    high: float
    shape: Shape
    inflation: float
    outliers: Indices

    def forecast(self, x: Matrix) -> Forecast:
        mean, variance = np.empty((2, len(x)))
        for start in range(0, len(x), _CHUNK):
            rows = slice(start, start + _CHUNK)
            mean[rows], variance[rows] = self.ensemble.predict(x[rows])
        inside, reach = mean.clip(self.low, self.high), _REACH * (self.high - self.low) + 1e-300
        mean = self.shape.clip(inside + reach * np.tanh((mean - inside) / reach))
        return Forecast(mean, np.minimum(variance * self.inflation, 4 * (self.high - self.low) ** 2), self.shape)

    def mean(self, x: Matrix) -> Vector:
        return self.forecast(x).mean


def fit_blends(sets: Sequence[Runs], seed: int) -> list[Blend]:
    return [_blend(runs, ensemble) for runs, ensemble in zip(sets, fit_ensembles(sets), strict=True)]


def _blend(runs: Runs, ensemble: Ensemble) -> Blend:
    low, high = float(runs.y.min()), float(runs.y.max())
    bend = float(ensemble.weights @ ensemble.bends[:, 0]) or 1e-140
    shape = Shape(ensemble.centre, bend, low / 10 if low >= 0 else None, high / 10 if high < 0 else None)
    return Blend(ensemble, low, high, shape, 1 + _INFLATION / ensemble.processes.y.shape[1], np.arange(0))
