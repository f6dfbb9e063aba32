"""The region that the runs cover, outside which a prediction extrapolates.

For a designed experiment it is the box of the tested ranges: how far a setting lies from the runs shows in the width of
its interval. Where factors moved together, the region is also bounded across the directions in which the runs hardly
moved. Where the runs bunch around a usual setting, as in a production log, it is bounded in every direction.

The runs `x` are (runs, columns). Such bounds make an ellipsoid, the cloud. A setting lies inside it if

    leverage = |(x − centre) @ whitening|² ≤ reach

where `whitening` is (numeric columns, bounded directions), and scales the runs' spread along each direction to 1.
"""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from setpoint._numerics.arrays import Indices, Mask, Matrix, Vector

_RIDGE = 1e-5
"""A floor for a direction's variance, as a share of a factor's. Any step where the runs never moved is then far out."""

_SLACK = 1e-9
"""Values that differ by this share of their size differ only by rounding."""

_FEWEST_REPEATS = 2
"""Two columns' levels count as paired only if each pair was run this often, on average."""

_FEWEST_FOR_PAIRS = 4
"""With fewer runs than this, no two columns are said to move together."""

_MOST_RUNS_FOR_PAIRS = 2000
"""A longer table is thinned to at most this many runs before pairs are looked for."""

_FEW_LEVELS = 4
"""Two numeric columns with up to this many paired levels are locked together, in whatever order the levels pair up."""

_LINE_CORRELATION = 0.999
"""Two numeric columns lie along a line if their correlation is stronger than this."""

_USUAL_TOTALS = (0.1, 0.9)
"""A mixture's usual total lies between these quantiles of the runs' totals."""

_TOTAL_ALLOWANCE = (0.99, 1.01)
"""The lowest and highest usual total are multiplied by these, which widens their range a little."""

_THIN_SHARE = 0.5
"""A direction is thin if its variance is below this share of the least that independent factors would show."""

_TOGETHER_CORRELATION = 0.7
"""Two factors moved together only if their correlation is this strong."""

_TOGETHER_Z = 3.5
"""Their correlation must also lie this many standard errors from zero, by Fisher's z."""

_BUNCHED_SPREAD = 0.25
"""A standard deviation, as a share of the range, below which values bunch. Evenly spread ones have 0.29 or more."""

_MANY_VALUES = 10
"""A factor with fewer values than this was set to levels, as in a design, and did not wander."""

_MANY_SETTINGS = 40
"""With fewer settings than this, bunching cannot be seen."""


@dataclass(frozen=True)
class Region:
    """The ranges and levels of some columns, and the cloud that the numeric ones form. Saved models hold these fields.

    Attributes:
        columns: The columns that the region bounds.
        low: The lowest tested value of each.
        high: The highest tested value of each.
        gaps: For each of the columns, whether some run left it empty.
        combinations: A table for each category, and for each pair of columns that move together. Its first row holds
            the columns' numbers, and the further rows are the values that were tested.
        cloud: The numeric columns that form the cloud.
        centre: The mean of each of the cloud's columns.
        whitening: A column for each direction in which the cloud is bounded.
        reach: The leverage beyond which a setting lies outside the cloud.
        parts: The columns of a mixture.
        totals: The lowest and highest usual total of the mixture's parts.
    """

    columns: Indices
    low: Matrix
    high: Matrix
    gaps: Mask
    combinations: tuple[Matrix, ...]
    cloud: Indices
    centre: Matrix
    whitening: Matrix
    reach: float
    parts: Indices
    totals: Matrix

    @classmethod
    def of(cls, x: Matrix, columns: list[int], categorical: Mask, parts: list[int]) -> "Region":
        """Find the region that these runs cover.

        Args:
            x: The inputs of the runs, with NaN for an empty cell.
            columns: The columns to bound.
            categorical: Whether each column of `x` is a category.
            parts: The columns of a mixture, which counts only if all of them are among the `columns`.
        """
        if not set(parts) <= set(columns):
            parts = []
        columns = [column for column in columns if not np.isnan(x[:, column]).all()]
        numeric = [column for column in columns if not categorical[column] and _varies(x[:, column])]
        cloud = [column for column in numeric if column not in parts[-1:]]  # the last part follows from the others
        centre = np.nanmean(x[:, cloud], axis=0)
        whitening = _bounded_directions(x[:, cloud], centre)
        return cls(
            columns=np.array(columns, dtype=int),
            low=np.nanmin(x[:, columns], axis=0),
            high=np.nanmax(x[:, columns], axis=0),
            gaps=np.isnan(x[:, columns]).sum(axis=0) > 0,
            combinations=_tested_combinations(x, columns, categorical),
            cloud=np.array(cloud, dtype=int),
            centre=centre,
            whitening=whitening,
            reach=_reach(x[:, cloud], centre, whitening),
            parts=np.array(parts, dtype=int),
            totals=np.nanquantile(x[:, parts].sum(axis=1), _USUAL_TOTALS) * _TOTAL_ALLOWANCE,
        )

    def beyond_cloud(self, x: Matrix) -> Vector:
        """Return by how much each setting's leverage exceeds the reach, which is 0 inside the cloud."""
        return (_leverage(x[:, self.cloud], self.centre, self.whitening) - self.reach * (1 + _SLACK)).clip(0)

    def outside(self, x: Matrix) -> Mask:
        """Return which settings lie outside the region in any way."""
        is_outside = (self.beyond_cloud(x) > 0) | self._beyond_ranges(x)
        if len(self.parts):
            lowest_total, highest_total = self.totals
            totals = x[:, self.parts].sum(axis=1)
            is_outside |= (totals < lowest_total) | (totals > highest_total)
        for table in self.combinations:
            columns = table[0].astype(int)
            tested = table[1:]
            values = x[:, columns]
            is_filled = ~np.isnan(values).any(axis=1)
            is_outside |= is_filled & ~np.isin(_as_keys(values), _as_keys(tested))
        return is_outside

    def _beyond_ranges(self, x: Matrix) -> Mask:
        """Return which settings pass a column's tested range, or leave empty one that every run filled."""
        values = x[:, self.columns]
        slack = _SLACK * np.maximum(np.abs(self.low), np.abs(self.high))
        is_beyond = (values < self.low - slack) | (values > self.high + slack)
        is_new_gap = np.isnan(values) & ~self.gaps
        return np.asarray((is_beyond | is_new_gap).any(axis=1))


def _tested_combinations(x: Matrix, columns: list[int], categorical: Mask) -> tuple[Matrix, ...]:
    """Return the tables of `Region.combinations`. A pair along a line needs none, since the cloud bounds it."""
    groups = [[column] for column in columns if categorical[column]]
    groups += [list(pair) for pair in locked_pairs(x, columns, categorical) if not _in_line(x, pair, categorical)]
    return tuple(np.vstack([group, np.unique(_complete_rows(x[:, group]), axis=0)]) for group in groups)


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
        is_thin = variances < max(_THIN_SHARE * least_by_chance, _RIDGE)
        directions = np.hstack([directions[:, is_thin], _across_pairs(correlations, settings)])
    spreads = np.sqrt(np.mean((standard @ directions) ** 2, axis=0) + _RIDGE)
    return directions / spreads / sds[:, None]


def _reach(x: Matrix, centre: Vector, whitening: Matrix) -> float:
    """Return the leverage that one more run like these could have: their largest, with an allowance.

    The bounded directions were chosen to suit these very runs, so a new run tends to lie farther out along them.
    """
    settings = len(np.unique(x, axis=0))
    allowance = (settings / max(settings - x.shape[1] - 1, 1)) ** 2
    return float(_leverage(x, centre, whitening).max()) * allowance


def _are_bunched(x: Matrix) -> bool:
    """Return whether the factors wander around usual values, and were not spread over their ranges on purpose."""
    wandering = [column for column in x.T if len(np.unique(column)) >= _MANY_VALUES]
    if len(x) < _MANY_SETTINGS or len(wandering) < 2:
        return False
    return bool(np.median([column.std() / np.ptp(column) for column in wandering]) < _BUNCHED_SPREAD)


def _across_pairs(correlations: Matrix, settings: int) -> Matrix:
    """Return a column for each pair of factors that moved together: the direction in which they would differ."""
    least_correlation = max(_TOGETHER_CORRELATION, np.tanh(_TOGETHER_Z / np.sqrt(max(settings - 3, 1))))
    first, second = np.nonzero(np.triu(np.abs(correlations) > least_correlation, k=1))
    axes = np.eye(len(correlations))
    return (axes[:, first] - np.sign(correlations[first, second]) * axes[:, second]) / np.sqrt(2)


def _varies(values: Vector) -> bool:
    """Return whether the values differ by more than rounding. A standard deviation above 0 would not show that."""
    return bool(np.nanmax(values) - np.nanmin(values) > _SLACK * np.nanmax(np.abs(values)))


def _leverage(x: Matrix, centre: Matrix, whitening: Matrix) -> Matrix:
    """Return each setting's leverage. An empty cell counts as lying at the centre."""
    offsets = x - centre
    whitened = np.where(np.isnan(offsets), 0, offsets) @ whitening
    return np.einsum("ij,ij->i", whitened, whitened)


def _as_keys(values: Matrix) -> Matrix:
    """Return one number for each row of one or two columns. Two make a complex number, which is quick to look up."""
    return values[:, 0] if values.shape[1] == 1 else values[:, 0] + 1j * values[:, 1]


def _complete_rows(x: Matrix) -> Matrix:
    return x[~np.isnan(x).any(axis=1)]


def locked_pairs(x: Matrix, columns: list[int], categorical: Mask) -> list[tuple[int, int]]:
    """Return the pairs of columns that always move together: along a line, or level by level."""
    x = x[:: len(x) // _MOST_RUNS_FOR_PAIRS + 1]
    level_counts = {column: len(np.unique(_complete_rows(x[:, [column]]))) for column in columns}
    varying = [column for column in columns if level_counts[column] > 1]
    pairs = []
    for pair in combinations(varying, 2):
        values = _complete_rows(x[:, pair])
        if len(values) < _FEWEST_FOR_PAIRS:
            continue
        first, second = pair
        levels = level_counts[first]
        has_category = bool(categorical[first] or categorical[second])
        is_paired = levels == level_counts[second] and _are_paired_by_level(values, levels, has_category)
        if is_paired or _in_line(x, pair, categorical):
            pairs.append(pair)
    return pairs


def _are_paired_by_level(values: Matrix, levels: int, has_category: bool) -> bool:
    """Return whether each level of one column goes with one level of the other, and not by chance."""
    if len(values) < _FEWEST_REPEATS * levels or len(np.unique(_as_keys(values))) != levels:
        return False
    if has_category or levels <= _FEW_LEVELS:
        return True
    # A repeated space-filling design also pairs its many levels one to one, but in no order.
    return _rise_or_fall_together(values)


def _rise_or_fall_together(values: Matrix) -> bool:
    steps = np.diff(np.unique(values, axis=0)[:, 1])
    return bool((steps > 0).all() or (steps < 0).all())


def _in_line(x: Matrix, pair: tuple[int, int], categorical: Mask) -> bool:
    """Return whether both columns are numeric, and lie along a straight line."""
    values = _complete_rows(x[:, pair])
    if categorical[list(pair)].any() or not np.ptp(values, axis=0).all():
        return False
    first, second = (values - values.mean(axis=0)).T
    return bool(abs(first @ second) > _LINE_CORRELATION * np.linalg.norm(first) * np.linalg.norm(second))
