"""Local search over whole-number positions, to finish what a genetic search leaves a few steps short."""

import numpy as np

from setpoint._numerics.arrays import Indices, Matrix, Vector
from setpoint.search.optimising import Objective

_MOST_ROUNDS = 40
"""The most moves of one climb."""

_ROUGH_ROUNDS = 8
"""The most moves of a rough climb."""

_PATIENCE = 3
"""A climb ends after this many rounds in a row without a gain."""

_RANDOM_MOVES = 128
"""How many moves of several coordinates are tried in each round."""

_STRIDE_RATIO = 3
"""Each move along an axis is this many times as long as the one before."""

_LOG_REACHES = (-3, -0.5)
"""The range of log₁₀ of a random move's typical length, as a share of a coordinate's range."""

_LEAST_REACH = 0.5
"""The least typical length of a random move, in steps."""

_MOVED_COORDINATES = 2.5
"""How many coordinates a random move changes on average, unless `_LEAST_MOVED_SHARE` of them is more."""

_LEAST_MOVED_SHARE = 0.3
"""The least chance that a random move changes any one coordinate."""


def climb(
    objective: Objective,
    sizes: list[int],
    start: Indices,
    rng: np.random.Generator,
    *,
    rough: bool = False,
    moves: Matrix | None = None,
) -> Indices:
    """Take the best feasible move until none helps, and return the positions reached.

    Each round tries moves along every axis, and moves of several coordinates at once, which slide along constraints.

    Args:
        objective: The losses and shortfalls of rows of positions. Only the first goal counts.
        sizes: The number of positions of each coordinate.
        start: The positions to start from.
        rng: The source of the moves of several coordinates.
        rough: Whether to give up at the first round without a gain, and after a few in any case.
        moves: Moves to draw from in place of most of the random ones, where the caller knows better.
    """
    last = np.array(sizes) - 1
    along_axes = _moves_along_axes(sizes)
    staying = np.zeros(len(sizes))
    patience = 1 if rough else _PATIENCE
    best = start
    rounds_without_gain = 0
    for _ in range(_ROUGH_ROUNDS if rough else _MOST_ROUNDS):
        mixed = _random_moves(last, rng)
        if moves is not None:
            mixed = np.vstack([mixed[: _RANDOM_MOVES // 4], rng.permutation(moves)[:_RANDOM_MOVES]])
        tried = (best + np.vstack([staying, *along_axes, mixed])).clip(0, last)
        losses, shortfalls = objective(tried)
        winner = np.lexsort((losses[:, 0], shortfalls))[0]  # staying is first, so it wins a tie
        best = tried[winner].astype(np.int64)
        rounds_without_gain = rounds_without_gain + 1 if winner == 0 else 0
        if rounds_without_gain == patience:
            break
    return best


def _moves_along_axes(sizes: list[int]) -> list[Vector]:
    """Return moves of 1, 3, 9 and more steps either way along each axis, up to the first that spans it."""
    moves: list[Vector] = []
    for axis, size in zip(np.eye(len(sizes)), sizes, strict=True):
        stride = 1
        while stride < _STRIDE_RATIO * (size - 1):
            moves += [-stride * axis, stride * axis]
            stride *= _STRIDE_RATIO
    return moves


def _random_moves(last: Indices, rng: np.random.Generator) -> Matrix:
    """Return moves of a few coordinates each, of sizes from a thousandth to a third of their ranges."""
    reach = (last * 10 ** rng.uniform(*_LOG_REACHES, (_RANDOM_MOVES, 1))).clip(_LEAST_REACH)
    steps = rng.normal(size=reach.shape) * reach
    is_moved = rng.random(reach.shape) < max(_LEAST_MOVED_SHARE, _MOVED_COORDINATES / len(last))
    return np.rint(steps * is_moved)
