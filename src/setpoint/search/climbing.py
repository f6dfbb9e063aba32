"""Local search over whole-number positions, to finish what evolution leaves a few steps short."""

import numpy as np

from setpoint._numerics.arrays import Indices, Matrix
from setpoint.search.optimising import Objective

_MOST_ROUNDS, _ROUGH_ROUNDS = 40, 8
_PATIENCE = 3
_RANDOM_MOVES = 128


def climb(
    objective: Objective,
    sizes: list[int],
    start: Indices,
    rng: np.random.Generator,
    *,
    rough: bool = False,
    moves: Matrix | None = None,
) -> Indices:
    """Take the best feasible move until none helps. Moves of several factors at once slide along constraints.

    They are random, or drawn from `moves` where the caller knows better. A `rough` climb gives up at the first round
    without a gain, and after a few in any case.
    """
    last = np.array(sizes) - 1
    strides = [sign * 3**power for power in range(int(np.log(max(sizes)) / np.log(3)) + 2) for sign in (-1, 1)]
    along_axes = [
        stride * unit
        for unit, size in zip(np.eye(len(sizes)), sizes, strict=True)
        for stride in strides
        if abs(stride) < 3 * (size - 1)
    ]
    best, stale = start, 0
    for _ in range(_ROUGH_ROUNDS if rough else _MOST_ROUNDS):
        reach = (last * 10 ** rng.uniform(-3, -0.5, (_RANDOM_MOVES, 1))).clip(0.5)
        mixed = np.rint(rng.normal(size=reach.shape) * reach * (rng.random(reach.shape) < max(0.3, 2.5 / len(sizes))))
        mixed = (
            mixed if moves is None else np.vstack([mixed[: _RANDOM_MOVES // 4], rng.permutation(moves)[:_RANDOM_MOVES]])
        )
        tried = (best + np.vstack([np.zeros(len(sizes)), *along_axes, mixed])).clip(0, last)
        losses, shortfalls = objective(tried)
        winner = np.lexsort((losses[:, 0], shortfalls))[0]
        best, stale = tried[winner].astype(np.int64), 0 if winner else stale + 1
        if stale == (1 if rough else _PATIENCE):
            break
    return best
