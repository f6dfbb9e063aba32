"""The Pareto set as it is shown: without points that the runs cannot tell apart, and with the recommendation marked."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from setpoint._numerics.arrays import Mask, Matrix, Vector
from setpoint._numerics.validation.calibration import LEVEL
from setpoint._support.names import distinct_name
from setpoint.fitting.fit import Fit
from setpoint.fitting.prediction_columns import EXTRAPOLATES, columns_of_response
from setpoint.objectives.goals import held_out_error
from setpoint.objectives.objective import Appraisal, Objective
from setpoint.search.front import nondominated, thin_front
from setpoint.spec.space import Space

_LEAST_SHARE_OF_ERROR = 0.1
"""A gain of less than this share of a response's typical error is not worth another row."""

_LEAST_SHARE_OF_RAMP = 0.002
"""Nor is a gain of less than this share of a goal's ramp. That matters for a computed response, which has no error."""


@dataclass(frozen=True, eq=False)
class PredictedSettings:
    """Some settings, with what the models predict at each.

    Attributes:
        settings: A coded row for each.
        mean: The expected values, by response.
        low: The lower ends of the 95% intervals, by response.
        high: Their upper ends.
        extrapolates: Whether each setting lies outside the tested region.
        limit_chance: The chance of meeting the limits, if any can be predicted.
        near_failure: Whether each is near a run that failed or was a bad surprise. None if there is no such run.
    """

    settings: Matrix
    mean: dict[str, Vector]
    low: dict[str, Vector]
    high: dict[str, Vector]
    extrapolates: Mask
    limit_chance: Vector | None
    near_failure: Mask | None

    @classmethod
    def at(cls, objective: Objective, settings: Matrix) -> Self:
        """Predict these settings."""
        columns = objective.model.columns(settings, LEVEL)
        mean: dict[str, Vector] = {}
        low: dict[str, Vector] = {}
        high: dict[str, Vector] = {}
        for name in objective.model.responses:
            mean[name], low[name], high[name] = (columns[column] for column in columns_of_response(name))
        has_failures = objective.failures or objective.surprises.found
        return cls(
            settings=settings,
            mean=mean,
            low=low,
            high=high,
            extrapolates=columns[EXTRAPOLATES],
            limit_chance=np.exp(objective.stated_log_chance(settings)) if objective.limits else None,
            near_failure=objective.near_failure(settings) if has_failures else None,
        )

    def __len__(self) -> int:
        return len(self.settings)

    def to_frame(self, space: Space, extra_columns: Mapping[str, NDArray[Any]]) -> pd.DataFrame:
        """Return the factors, the predictions and the extra columns.

        A factor always keeps its name. Another column that would have the same is numbered, as in `temp_high (2)`.
        """
        added: dict[str, NDArray[Any]] = {}
        for name in self.mean:
            added.update(
                zip(columns_of_response(name), (self.mean[name], self.low[name], self.high[name]), strict=True)
            )
        added[EXTRAPOLATES] = self.extrapolates
        if self.limit_chance is not None:
            added["limit_chance"] = self.limit_chance
        if self.near_failure is not None:
            added["near_failure"] = self.near_failure
        added.update(extra_columns)

        columns: dict[str, NDArray[Any]] = {}
        for column in space.where("set", "given"):
            columns[space.names[column]] = space.axes[column].column(self.settings[:, column])
        for name, values in added.items():
            columns[distinct_name(name, columns)] = values
        return pd.DataFrame(columns)


@dataclass(frozen=True, eq=False)
class ParetoSet:
    """The settings at which no goal can improve unless another gets worse.

    Attributes:
        points: The settings and their predictions, in order of the first goal. There are none if no goal steers.
        nearest: The position of the one that is nearest to the recommendation.
        has_recommendation: Whether that one is the recommendation itself.
    """

    points: PredictedSettings
    nearest: int | None = None
    has_recommendation: bool = False

    def __len__(self) -> int:
        return len(self.points)

    def to_frame(self, space: Space) -> pd.DataFrame:
        """Return the content of `pareto.csv`."""
        if self.nearest is None:
            return self.points.to_frame(space, {})
        marks = np.full(len(self), "no", dtype=object)
        marks[self.nearest] = "yes" if self.has_recommendation else "nearest"
        return self.points.to_frame(space, {"recommended": marks})


def find_pareto_set(fit: Fit, objective: Objective, appraisal: Appraisal, recommended: Vector) -> ParetoSet:
    """Return the front of these settings, without those that differ from another by far less than the noise."""
    front = appraisal.take(nondominated(appraisal.losses))
    ramps = np.array([abs(goal.best - goal.worst) for goal in objective.goals])
    errors = np.array([held_out_error(fit, goal.response) for goal in objective.goals])
    distances = np.linalg.norm((front.losses - objective(recommended[None]).losses) / ramps, axis=1)
    is_recommended = (front.settings == recommended).all(axis=1)
    nearest = np.lexsort((~is_recommended, distances))[0]

    # Of points that are alike, the first is kept: the nearest, then the best for each goal, then by merit.
    order = pd.unique(np.concatenate([[nearest], front.losses.argmin(axis=0), front.ranking()]))
    resolution = np.maximum(_LEAST_SHARE_OF_ERROR * errors, _LEAST_SHARE_OF_RAMP * ramps)
    kept = order[thin_front(front.losses[order], resolution)]

    sort_keys = np.column_stack([front.losses[kept], front.settings[kept]])
    kept = kept[np.lexsort(sort_keys.T[::-1])]  # reversed, since lexsort sorts by its last key first
    return ParetoSet(
        points=PredictedSettings.at(objective, front.settings[kept]),
        nearest=int(np.flatnonzero(kept == nearest)[0]),
        has_recommendation=bool(is_recommended[nearest]),
    )
