"""The region that the runs cover, outside which a prediction extrapolates.

For a designed experiment it is the box of the tested ranges: how far a setting lies from the runs shows in the width of
its interval. Where factors moved together, the region is also bounded across the directions in which the runs hardly
moved. Where the runs bunch around a usual setting, as in a production log, it is bounded in every direction.
"""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from setpoint._numerics.arrays import Indices, Mask, Matrix, Vector

_RIDGE = 1e-5  # of a factor's variance: a direction in which the runs never moved is very far at once
_SLACK = 1e-9
_FEWEST_REPEATS = 2
_FEW_LEVELS = 4  # so few settings cannot separate two effects, however they lie

_THIN = 0.5
"""A direction is thin if its variance is below this share of the least that independent factors would show."""

_TOGETHER, _TOGETHER_Z = 0.7, 3.5
"""Two factors moved together if their correlation is this strong, and this many standard errors from zero."""

_BUNCHED = 0.25
"""A standard deviation, as a share of the range, below which values bunch. Evenly spread ones have 0.29 or more."""

_MANY_VALUES, _MANY_SETTINGS = 10, 40
"""A design has few levels of each factor, and with few settings bunching cannot be seen."""


@dataclass(frozen=True)
class Region:
    """Ranges and levels of some columns, and the cloud that the numeric ones form.

    Leverage is |(x − centre) @ whitening|². `whitening` has a column for each direction in which the cloud is bounded,
    and a setting whose leverage exceeds `reach` lies outside.
    """

    columns: Indices
    low: Matrix
    high: Matrix
    gaps: Mask  # whether a run left the column empty
    combinations: tuple[Matrix, ...]  # first row: one category or two locked columns; further rows: the tested values
    cloud: Indices
    centre: Matrix
    whitening: Matrix
    reach: float
    parts: Indices  # of a mixture, and the range of their usual total
    totals: Matrix

    @classmethod
    def of(cls, x: Matrix, columns: list[int], categorical: Mask, parts: list[int]) -> "Region":
        """The last of a mixture's `parts` follows from the others, so it is no part of the cloud.

        The mixture counts only if all its parts are among the `columns`.
        """
        parts = parts if set(parts) <= set(columns) else []
        columns = [j for j in columns if not np.isnan(x[:, j]).all()]
        cloud = [j for j in columns if not categorical[j] and j not in parts[-1:] and _varies(x[:, j])]
        centre = np.nanmean(x[:, cloud], axis=0)
        whitening = _bounded_directions(x[:, cloud], centre)
        tied = [[j] for j in columns if categorical[j]]
        tied += [list(pair) for pair in locked_pairs(x, columns, categorical) if not _in_line(x, pair, categorical)]
        return cls(
            columns=np.array(columns, dtype=int),
            low=np.nanmin(x[:, columns], axis=0),
            high=np.nanmax(x[:, columns], axis=0),
            gaps=np.isnan(x[:, columns]).sum(axis=0) > 0,
            combinations=tuple(np.vstack([js, np.unique(_filled(x[:, js]), axis=0)]) for js in tied),
            cloud=np.array(cloud, dtype=int),
            centre=centre,
            whitening=whitening,
            reach=_reach(x[:, cloud], centre, whitening),
            parts=np.array(parts, dtype=int),
            totals=np.nanquantile(x[:, parts].sum(axis=1), [0.1, 0.9]) * [0.99, 1.01],
        )

    def beyond_cloud(self, x: Matrix) -> Vector:
        """Return by how much each setting's leverage exceeds the reach, which is 0 inside the cloud."""
        return (_leverage(x[:, self.cloud], self.centre, self.whitening) - self.reach * (1 + _SLACK)).clip(0)

    def outside(self, x: Matrix) -> Mask:
        far = self.beyond_cloud(x) > 0
        values = x[:, self.columns]
        slack = _SLACK * np.maximum(np.abs(self.low), np.abs(self.high))
        far |= ((values < self.low - slack) | (values > self.high + slack) | (np.isnan(values) & ~self.gaps)).any(
            axis=1
        )
        if len(self.parts):
            totals = x[:, self.parts].sum(axis=1)
            far |= (totals < self.totals[0]) | (totals > self.totals[1])
        for table in self.combinations:
            values = x[:, table[0].astype(int)]
            far |= ~np.isin(_as_keys(values), _as_keys(table[1:])) & ~np.isnan(values).any(axis=1)
        return far


def _bounded_directions(x: Matrix, centre: Vector) -> Matrix:
    """Return a column for each direction in which the runs' cloud is bounded, divided by their spread along it."""
    offsets = np.nan_to_num(np.unique(x, axis=0) - centre)
    settings, factors = offsets.shape
    sds = np.sqrt(np.mean(offsets**2, axis=0))
    standard = offsets / sds
    correlations = standard.T @ standard / settings
    variances, directions = np.linalg.eigh(correlations)
    if not _are_bunched(offsets):
        # The Marchenko-Pastur law gives the least eigenvalue of the correlations of independent factors.
        least_by_chance = max(1 - np.sqrt(factors / settings), 0) ** 2
        is_thin = variances < max(_THIN * least_by_chance, _RIDGE)
        directions = np.hstack([directions[:, is_thin], _across_pairs(correlations, settings)])
    spreads = np.sqrt(np.mean((standard @ directions) ** 2, axis=0) + _RIDGE)
    return directions / spreads / sds[:, None]


def _reach(x: Matrix, centre: Vector, whitening: Matrix) -> float:
    """Return the leverage that one more run like these could have.

    The thin directions were chosen to suit these very runs, so a new run lies farther out along them.
    """
    settings = len(np.unique(x, axis=0))
    allowance = (settings / max(settings - x.shape[1] - 1, 1)) ** 2
    return float(_leverage(x, centre, whitening).max()) * allowance


def _are_bunched(x: Matrix) -> bool:
    """Return whether the factors wander around usual values, and were not spread over their ranges on purpose."""
    wandering = [column for column in x.T if len(np.unique(column)) >= _MANY_VALUES]
    if len(x) < _MANY_SETTINGS or len(wandering) < 2:
        return False
    return bool(np.median([column.std() / np.ptp(column) for column in wandering]) < _BUNCHED)


def _across_pairs(correlations: Matrix, settings: int) -> Matrix:
    """Return a column for each pair of factors that moved together: the direction that parts them."""
    least = max(_TOGETHER, np.tanh(_TOGETHER_Z / np.sqrt(max(settings - 3, 1))))
    first, second = np.nonzero(np.triu(np.abs(correlations) > least, 1))
    axes = np.eye(len(correlations))
    return (axes[:, first] - np.sign(correlations[first, second]) * axes[:, second]) / np.sqrt(2)


def _varies(values: Vector) -> bool:
    """Return whether the values differ by more than rounding, which gives even a constant a standard deviation."""
    return bool(np.nanmax(values) - np.nanmin(values) > _SLACK * np.nanmax(np.abs(values)))


def _leverage(x: Matrix, centre: Matrix, whitening: Matrix) -> Matrix:
    offsets = x - centre
    white = np.where(np.isnan(offsets), 0, offsets) @ whitening
    return np.einsum("ij,ij->i", white, white)


def _as_keys(values: Matrix) -> Matrix:
    return values[:, 0] if values.shape[1] == 1 else values[:, 0] + 1j * values[:, 1]


def _filled(x: Matrix) -> Matrix:
    return x[~np.isnan(x).any(axis=1)]


def _in_line(x: Matrix, pair: tuple[int, int], categorical: Mask) -> bool:
    values = _filled(x[:, pair])
    if categorical[list(pair)].any() or not np.ptp(values, axis=0).all():
        return False
    a, b = (values - values.mean(axis=0)).T
    return bool(abs(a @ b) > 0.999 * np.linalg.norm(a) * np.linalg.norm(b))


def locked_pairs(x: Matrix, columns: list[int], categorical: Mask) -> list[tuple[int, int]]:
    """Pairs of columns that always move together: along a line, or each level of one with one level of the other."""
    x = x[:: len(x) // 2000 + 1]
    counts = {j: len(np.unique(_filled(x[:, [j]]))) for j in columns}
    pairs = []
    for pair in combinations([j for j in columns if counts[j] > 1], 2):
        values = _filled(x[:, pair])
        if len(values) < 4:
            continue
        levels = counts[pair[0]]
        paired = levels == counts[pair[1]] <= len(values) / _FEWEST_REPEATS
        paired = paired and len(np.unique(_as_keys(values))) == levels
        if paired and levels > _FEW_LEVELS and not categorical[list(pair)].any():
            paired = _rise_or_fall_together(values)  # a scattered plan pairs its levels too, once it is repeated
        if paired or _in_line(x, pair, categorical):
            pairs.append(pair)
    return pairs


def _rise_or_fall_together(values: Matrix) -> bool:
    steps = np.diff(np.unique(values, axis=0)[:, 1])
    return bool((steps > 0).all() or (steps < 0).all())
