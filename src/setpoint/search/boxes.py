"""The widest box in which a margin is nowhere negative.

A box is a row of whole numbers: the position of each coordinate's lower end among its values, then of each upper end.
A probe is a place within any box, from 0 at the lower ends to 1 at the upper. The box climbs while a few probes keep
their margin, and the worst place then found in it joins those probes, until there is none below zero.
"""

import itertools
from collections.abc import Callable, Sequence

import numpy as np

from setpoint._numerics.arrays import Indices, Matrix, Vector
from setpoint.search.climbing import climb

Margin = Callable[[Matrix], Vector]

_ROUNDS, _ADDED, _CHECKED, _REFINED = 8, 4, 8, 2
_ALL_CORNERS, _RANDOM_PROBES = 7, 128
_ZOOM = 1, 1 / 2, 1 / 8, 1 / 64  # how far the worst probe is moved along each coordinate
_TRADES = (1, 1), (2, 1), (1, 2), (3, 2), (2, 3), (4, 1), (1, 4), (6, 4), (4, 6)  # steps out at one end, in at another
_THINNEST = 0.02  # of a coordinate's range: a width counts as this much more, so that none at all is possible
_LARGEST_CORRECTION = 2.0


class Boxes:
    """`rough` is a quick likeness of `margin`, or that same function. Only `margin` decides what holds.

    `hazards` are points at which the margin is known to dip, perhaps too narrowly for a probe to find.
    """

    def __init__(
        self,
        margin: Margin,
        rough: Margin,
        values: Sequence[Vector],
        rng: np.random.Generator,
        hazards: Matrix | None = None,
    ) -> None:
        self.margin, self.rough, self.values, self.rng = margin, rough, values, rng
        self.hazards = np.empty((0, len(values))) if hazards is None else hazards
        size = len(values)
        corners = itertools.product([0.0, 1.0], repeat=size) if size <= _ALL_CORNERS else []
        faces = 0.5 + np.vstack([np.eye(size), -np.eye(size), np.zeros(size)]) / 2
        scattered = rng.uniform(-1, 2, (_RANDOM_PROBES, size)).clip(0, 1)
        self.probes = np.unique(np.vstack([*corners, faces, scattered]), axis=0)
        self.spans = np.array([np.ptp(some) or 1.0 for some in values])

    def widest(self, anchor: Indices, *, holding: bool) -> Indices:
        """From an anchor that has a margin. With `holding`, it stays inside the box."""
        point = np.tile(anchor, 2)
        whole = np.array([0] * len(anchor) + [len(some) - 1 for some in self.values])
        best = box = self._largest_holding(point, whole, self.rough)
        best = best if self.worst(best)[1][0] >= 0 else self._largest_holding(point, best, self.margin)
        active, kept = self.worst(box)[0][: 2 * _ADDED], anchor if holding else None
        bad = np.empty((0, len(anchor)))
        for _ in range(_ROUNDS):
            box = self._climbed(box, active, bad, kept)
            probes, margins = self.worst(box)
            if margins[0] >= 0:
                return max(best, box, key=self.width)
            failing = probes[:_ADDED][margins[:_ADDED] < 0]
            active, bad = np.unique(np.vstack([active, failing]), axis=0), np.vstack([bad, self.points(box, failing)])
        for end in range(len(best)):  # the climb did not settle, so each end goes as far as it can by itself
            best = self._largest_holding(best, np.where(np.arange(len(best)) == end, whole, best), self.margin)
        return best

    def ends(self, boxes: Indices | Matrix) -> tuple[Matrix, Matrix]:
        positions = np.sort(boxes.astype(int).reshape(-1, 2, len(self.values)), axis=1)
        ends = np.stack([some[positions[:, :, j]] for j, some in enumerate(self.values)], axis=2)
        return ends[:, 0], ends[:, 1]

    def width(self, box: Indices) -> float:
        return float(self._widths(box)[0])

    def points(self, boxes: Indices | Matrix, probes: Matrix) -> Matrix:
        low, high = (end[:, None] for end in self.ends(boxes))
        return np.where(probes == 1, high, low + probes * (high - low)).reshape(-1, len(self.values))

    def worst(self, box: Indices, margin: Margin | None = None) -> tuple[Matrix, Vector]:
        """Some probes and their margins, the least first. The worst of the fixed ones are moved to be worse still."""
        low, high = self.ends(box)
        nearest_to_hazards = ((self.hazards - low) / (high - low).clip(1e-300)).clip(0, 1)
        probes, size = np.vstack([self.probes, nearest_to_hazards]), len(self.values)
        probes = probes[np.argsort(self.rough(self.points(box, probes)), kind="stable")[:_CHECKED]]
        leaders = probes[:_REFINED]
        for reach in _ZOOM:
            moved = (leaders[:, None] + np.kron(np.eye(size), np.linspace(-reach, reach, 17)[:, None])).clip(0, 1)
            rough = self.rough(self.points(box, moved.reshape(-1, size))).reshape(len(leaders), -1)
            leaders = moved[np.arange(len(leaders)), rough.argmin(axis=1)]
        probes = np.unique(np.vstack([leaders, probes]), axis=0)
        margins = (margin or self.margin)(self.points(box, probes))
        return probes[np.argsort(margins, kind="stable")], np.sort(margins)

    def _widths(self, boxes: Indices | Matrix) -> Vector:
        low, high = self.ends(boxes)
        return np.log((high - low) / self.spans + _THINNEST).sum(axis=1)

    def _largest_holding(self, inner: Indices, outer: Indices, margin: Margin) -> Indices:
        """Every end moves out from the inner box at one pace, as far as the outer. Found by bisection."""
        sizes, low, high = np.tile([len(some) for some in self.values], 2), 0.0, 1.0

        def at(share: float) -> Indices:
            reach = (share * sizes).astype(int)
            return inner + (outer - inner).clip(-reach, reach)

        if self.worst(outer, margin)[1][0] >= 0:
            return outer
        for _ in range(7):
            middle = (low + high) / 2
            low, high = (middle, high) if self.worst(at(middle), margin)[1][0] >= 0 else (low, middle)
        return at(low)

    def _climbed(self, box: Indices, probes: Matrix, bad: Matrix, kept: Indices | None) -> Indices:
        """The rough margin is corrected by its error at these probes of the first box. `bad` points stay out."""
        start, size = self.points(box, probes), len(self.values)
        correction = self.margin(start) - self.rough(start) - 0.02 * (self.rough is not self.margin)
        correction = correction.clip(-_LARGEST_CORRECTION, _LARGEST_CORRECTION)

        def objective(boxes: Matrix) -> tuple[Matrix, Vector]:
            points, at = np.unique(self.points(boxes, probes), axis=0, return_inverse=True)
            shortfall = -(self.rough(points)[at].reshape(len(boxes), -1) + correction).min(axis=1).clip(max=0)
            low, high = (end[:, None] for end in self.ends(boxes))
            depths = (np.minimum(bad - low, high - bad) / self.spans).min(axis=2)
            shortfall += (100 * depths + 1e-6).clip(0).sum(axis=1)
            lower, upper = boxes[:, :size], boxes[:, size:]
            apart = (lower - upper).clip(0) if kept is None else (lower - kept).clip(0) + (kept - upper).clip(0)
            return -self._widths(boxes)[:, None], shortfall + 1e6 * apart.sum(axis=1)

        outward = np.diag(np.repeat([-1.0, 1.0], size))
        trades = [grow * a - shrink * b for a, b in itertools.permutations(outward, 2) for grow, shrink in _TRADES]
        return climb(objective, [len(some) for some in self.values] * 2, box, self.rng, moves=np.array(trades))
