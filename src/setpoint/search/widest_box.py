"""The widest box in which a margin is nowhere negative.

A box is a row of whole numbers: the position of each coordinate's lower end among its values, then of each upper end.
A probe is a place within any box, from 0 at the lower ends to 1 at the upper. A box holds if no margin in it
is negative.

A local search (a climb) widens the box, checking the margin at only a few probes. The widened box is then searched for
its worst places. Any that fail join those probes and the box climbs again, until it holds.
"""

import itertools
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from setpoint._numerics.arrays import TINY, Indices, Matrix, Vector
from setpoint.search.climbing import climb

Margin = Callable[[Matrix], Vector]
"""From points to their margins. A point is acceptable where its margin is 0 or more."""

_ROUNDS = 8
"""The most times that the box climbs."""

_ADDED = 4
"""The most failing probes that are added after each climb. The first climb starts with twice as many."""

_CHECKED = 8
"""How many of the probes that are worst by the rough margin are checked by the true one."""

_REFINED = 2
"""How many of the worst probes are also moved about, in search of a lower margin still."""

_ZOOMS = (1, 1 / 2, 1 / 8, 1 / 64)
"""How far such a probe may move along one coordinate, in each of its moves."""

_ZOOM_POINTS = 17
"""The places that are tried along each coordinate, in one move."""

_MOST_FOR_CORNERS = 7
"""With up to this many coordinates, every corner is a probe."""

_RANDOM_PROBES = 128
"""The number of random probes."""

_BISECTIONS = 7
"""How many times the interval is halved, in the search for how far a box can grow."""

_TRADES = ((1, 1), (2, 1), (1, 2), (3, 2), (2, 3), (4, 1), (1, 4), (6, 4), (4, 6))
"""The moves offered to the climb, as (steps outward at one end, steps inward at another)."""

_THINNEST = 0.02
"""Added to each width's share of its range, so that a width of zero still has a logarithm."""

_ROUGH_ALLOWANCE = 0.02
"""The margin that a climb keeps in hand when it goes by the rough margin and not the true one."""

_LARGEST_CORRECTION = 2.0
"""The most by which the rough margin is corrected towards the true one."""

_OUT_OF_ORDER_PENALTY = 1e6
"""The shortfall for each step by which a box's ends have crossed. It outweighs any other shortfall."""

_COVERING_PENALTY = 100
"""The shortfall for a known bad point inside the box, for each whole range of its depth."""

_ON_FACE_PENALTY = 1e-6
"""The shortfall for a known bad point that lies exactly on a face of the box."""


class Probed(NamedTuple):
    """Some probes of one box and their margins, the least first."""

    probes: Matrix
    margins: Vector

    @property
    def holds(self) -> bool:
        """Whether no margin is negative."""
        return bool(self.margins[0] >= 0)


class WidestBoxSearch:
    """The search for the widest box that holds.

    Args:
        margin: The true margin, which alone decides what holds.
        rough: A quick approximation of the margin, or `margin` itself.
        values: The values that each coordinate can take, in rising order.
        rng: The source of the random probes and of the climb's moves.
        hazards: Points at which the margin is known to dip, perhaps too narrowly for a probe to find.

    Attributes:
        probes: The fixed probes: the corners, the centre, the centres of the faces, and random ones.
    """

    def __init__(
        self,
        margin: Margin,
        rough: Margin,
        values: Sequence[Vector],
        rng: np.random.Generator,
        hazards: Matrix | None = None,
    ) -> None:
        self._margin = margin
        self._rough = rough
        self._values = values
        self._rng = rng
        self._dimensions = len(values)
        self._hazards = np.empty((0, self._dimensions)) if hazards is None else hazards
        self._sizes = [len(axis) for axis in values]
        self._spans = np.array([np.ptp(axis) or 1.0 for axis in values])
        self.probes = _fixed_probes(self._dimensions, rng)

    def widest(self, anchor: Indices, *, holding: bool) -> Indices:
        """Return the widest box found.

        Args:
            anchor: The positions of an acceptable point, from which the box grows.
            holding: Whether the box must contain the anchor.
        """
        point = np.tile(anchor, 2)
        whole = np.array([0] * self._dimensions + [size - 1 for size in self._sizes])
        box = self._largest_holding(point, whole, self._rough)
        safe = box if self.worst(box).holds else self._largest_holding(point, box, self._margin)

        active_probes = self.worst(box).probes[: 2 * _ADDED]
        bad_points = np.empty((0, self._dimensions))
        for _ in range(_ROUNDS):
            box = self._climb(box, active_probes, bad_points, anchor if holding else None)
            worst = self.worst(box)
            if worst.holds:
                return max(safe, box, key=self.width)
            failing = worst.probes[worst.margins < 0][:_ADDED]
            active_probes = np.unique(np.vstack([active_probes, failing]), axis=0)
            bad_points = np.vstack([bad_points, self.points(box, failing)])

        # The climb did not settle, so each end goes as far as it can by itself.
        for end in range(len(safe)):
            stretched = safe.copy()
            stretched[end] = whole[end]
            safe = self._largest_holding(safe, stretched, self._margin)
        return safe

    def ends(self, boxes: Indices | Matrix) -> tuple[Matrix, Matrix]:
        """Return the lower ends and the upper ends, as values, with a row for each box."""
        positions = np.sort(boxes.astype(int).reshape(-1, 2, self._dimensions), axis=1)
        ends = np.stack([axis[positions[:, :, column]] for column, axis in enumerate(self._values)], axis=2)
        return ends[:, 0], ends[:, 1]

    def width(self, box: Indices) -> float:
        """Return what the search makes as large as it can: the logarithm of the box's share of the whole volume."""
        return float(self._widths(box)[0])

    def points(self, boxes: Indices | Matrix, probes: Matrix) -> Matrix:
        """Return the point at each probe of the first box, then those of the second, and so on."""
        low, high = (end[:, None] for end in self.ends(boxes))
        points = np.where(probes == 1, high, low + probes * (high - low))  # an upper end is exact
        return points.reshape(-1, self._dimensions)

    def worst(self, box: Indices, margin: Margin | None = None) -> Probed:
        """Search the box for its worst places by the rough margin, and judge them by `margin`, or the true one."""
        low, high = self.ends(box)
        nearest_to_hazards = ((self._hazards - low) / (high - low).clip(TINY)).clip(0, 1)
        probes = np.vstack([self.probes, nearest_to_hazards])
        probes = probes[np.argsort(self._rough(self.points(box, probes)), kind="stable")[:_CHECKED]]
        probes = np.unique(np.vstack([self._worsened(box, probes[:_REFINED]), probes]), axis=0)
        margins = (margin or self._margin)(self.points(box, probes))
        order = np.argsort(margins, kind="stable")
        return Probed(probes[order], margins[order])

    def _worsened(self, box: Indices, probes: Matrix) -> Matrix:
        """Move each probe along one coordinate at a time, in ever shorter moves, to where the rough margin is least."""
        for reach in _ZOOMS:
            moves = np.kron(np.eye(self._dimensions), np.linspace(-reach, reach, _ZOOM_POINTS)[:, None])
            moved = (probes[:, None] + moves).clip(0, 1)
            margins = self._rough(self.points(box, moved.reshape(-1, self._dimensions))).reshape(len(probes), -1)
            probes = moved[np.arange(len(probes)), margins.argmin(axis=1)]
        return probes

    def _widths(self, boxes: Indices | Matrix) -> Vector:
        low, high = self.ends(boxes)
        return np.log((high - low) / self._spans + _THINNEST).sum(axis=1)

    def _largest_holding(self, inner: Indices, outer: Indices, margin: Margin) -> Indices:
        """Move every end out from the inner box at one pace, at most to the outer, for as long as the margin holds."""
        if self.worst(outer, margin).holds:
            return outer
        sizes = np.tile(self._sizes, 2)

        def grown_by(share: float) -> Indices:
            reach = (share * sizes).astype(int)
            return inner + (outer - inner).clip(-reach, reach)

        holding_share = 0.0
        failing_share = 1.0
        for _ in range(_BISECTIONS):
            middle = (holding_share + failing_share) / 2
            if self.worst(grown_by(middle), margin).holds:
                holding_share = middle
            else:
                failing_share = middle
        return grown_by(holding_share)

    def _climb(self, box: Indices, probes: Matrix, bad_points: Matrix, anchor: Indices | None) -> Indices:
        """Widen the box while these probes keep their margin, the bad points stay out and any anchor stays in.

        The climb goes by the rough margin, corrected by its error at these probes of the starting box.
        """
        start = self.points(box, probes)
        correction = self._margin(start) - self._rough(start)
        if self._rough is not self._margin:
            correction = correction - _ROUGH_ALLOWANCE
        correction = correction.clip(-_LARGEST_CORRECTION, _LARGEST_CORRECTION)

        def objective(boxes: Matrix) -> tuple[Matrix, Vector]:
            distinct_points, inverse = np.unique(self.points(boxes, probes), axis=0, return_inverse=True)
            margins = self._rough(distinct_points)[inverse].reshape(len(boxes), -1) + correction
            shortfall = -margins.min(axis=1).clip(max=0)
            shortfall += self._penalty_for_covering(boxes, bad_points)
            shortfall += _OUT_OF_ORDER_PENALTY * self._steps_out_of_order(boxes, anchor)
            return -self._widths(boxes)[:, None], shortfall

        return climb(objective, self._sizes * 2, box, self._rng, moves=_trades(self._dimensions))

    def _penalty_for_covering(self, boxes: Matrix, points: Matrix) -> Vector:
        """Return a shortfall that grows with how deep inside each box the points lie. A point on a face counts too."""
        low, high = (end[:, None] for end in self.ends(boxes))
        depths = (np.minimum(points - low, high - points) / self._spans).min(axis=2)
        return (_COVERING_PENALTY * depths + _ON_FACE_PENALTY).clip(0).sum(axis=1)

    def _steps_out_of_order(self, boxes: Matrix, anchor: Indices | None) -> Vector:
        """Count the steps by which each box's ends have crossed one another or, if there is one, the anchor."""
        lower = boxes[:, : self._dimensions]
        upper = boxes[:, self._dimensions :]
        if anchor is None:
            return (lower - upper).clip(0).sum(axis=1)
        return ((lower - anchor).clip(0) + (anchor - upper).clip(0)).sum(axis=1)


def _fixed_probes(dimensions: int, rng: np.random.Generator) -> Matrix:
    corners = []
    if dimensions <= _MOST_FOR_CORNERS:
        corners = list(itertools.product([0.0, 1.0], repeat=dimensions))
    centres = 0.5 + np.vstack([np.eye(dimensions), -np.eye(dimensions), np.zeros(dimensions)]) / 2
    # Clipping puts two thirds of the random coordinates on an end, where the worst place usually is.
    scattered = rng.uniform(-1, 2, (_RANDOM_PROBES, dimensions)).clip(0, 1)
    return np.unique(np.vstack([*corners, centres, scattered]), axis=0)


def _trades(dimensions: int) -> Matrix:
    """Return every move that takes one end of a box outward and another inward."""
    outward = np.diag(np.repeat([-1.0, 1.0], dimensions))
    moves = []
    for growing, shrinking in itertools.permutations(outward, 2):
        moves += [steps_out * growing - steps_in * shrinking for steps_out, steps_in in _TRADES]
    return np.array(moves)
