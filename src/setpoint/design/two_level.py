"""Two-level fractions of least aberration, and their blocks.

A column is a word: a bit mask of the base factors whose product it is. The product of two columns is their XOR.
"""

from collections.abc import Sequence
from functools import cache, partial
from math import comb

import numpy as np

from setpoint._numerics.arrays import Indices, Matrix
from setpoint._support.names import listing
from setpoint.design.levels import decode
from setpoint.design.request import Context, Core
from setpoint.errors import DesignError

_LARGEST = 512  # runs
_LARGEST_PLACKETT_BURMAN = 48
_BEAM = 24
_LONGEST_WORD = 8
ROMAN = {3: "III", 4: "IV", 5: "V", 6: "VI", 7: "VII", 8: "VIII"}


def fractional(context: Context) -> Core:
    """Without a budget, the smallest of resolution IV. Plackett-Burman fills the gaps between powers of two."""
    if many := [context.space.names[j] for j in context.switches if context.space.axes[j].size > 2]:
        raise DesignError(
            f"{listing(many)} has more than two levels, which a fraction cannot have. Use --kind optimal."
        )
    size, budget, wanted = len(context.dials), context.budget, context.request.resolution
    words, runs = fraction_of_resolution(size, wanted or (4 if budget is None else 3))
    if budget is not None and budget >= runs:
        runs = min(1 << budget.bit_length() - 1, 2**size, max(_LARGEST, runs))
        words = least_aberration(size, runs)
    coded, blocking = signs(words, runs), partial(block_by_words, words, runs)
    reached = resolution(coded)
    if reached == 3 >= (wanted or 3) and (other := _plackett_burman_runs(size, budget, runs)):
        import pydoe

        coded = pydoe.pbdesign(other - 1)[:, :size]
        return Core(decode(context.space, context.dials, coded), "linear", "Plackett-Burman, resolution III")
    name = f"2^({size}-{size - runs.bit_length() + 1}) fraction, resolution {ROMAN.get(reached or 0, reached)}"
    terms = "interaction" if reached is None or reached > 4 else "linear"
    return Core(
        decode(context.space, context.dials, coded), terms, name if reached else "full factorial", blocking=blocking
    )


def _plackett_burman_runs(size: int, budget: int | None, regular: int) -> int | None:
    """A multiple of four that uses the budget better than the `regular` fraction, or comes nearer to it."""
    if budget is None:
        return None
    runs = min(4 * max(budget // 4, size // 4 + 1), _LARGEST_PLACKETT_BURMAN)
    better = runs < regular if budget < regular else runs > regular
    return runs if better and runs > size and runs.bit_count() > 1 else None


def signs(words: Sequence[int], runs: int) -> Matrix:
    """The design in standard order."""
    return 1.0 - 2 * (np.bitwise_count((runs - 1 - np.arange(runs))[:, None] & np.array(words)) & 1)


def resolution(coded: Matrix) -> int | None:
    """The fewest columns whose product does not average zero; None for a full factorial."""
    size = coded.shape[1]
    distances = np.rint((size - coded @ coded.T) / 2).astype(int)
    pattern = np.bincount(distances.ravel(), minlength=size + 1).astype(object) @ _krawtchouk(size, size)
    return next((length for length, total in enumerate(pattern, start=1) if total), None)


@cache
def _krawtchouk(size: int, longest: int) -> Matrix:
    """Row w: the sum, over all sets of 1 to `longest` columns, of their product in a run with w low values."""
    rows = [
        [
            sum((-1) ** i * comb(w, i) * comb(size - w, length - i) for i in range(length + 1))
            for length in range(1, longest + 1)
        ]
        for w in range(size + 1)
    ]
    return np.array(rows, dtype=object)


def fraction_of_resolution(size: int, wanted: int) -> tuple[tuple[int, ...], int]:
    """The words and the run count of the smallest fraction found that reaches it."""
    runs = min(1 << size.bit_length(), 2**size)
    while runs <= _LARGEST:
        words = least_aberration(size, runs)
        if (reached := resolution(signs(words, runs)) or wanted) >= wanted:
            return words, runs
        runs *= 2
    raise DesignError(
        f"Resolution {wanted} for {size} factors needs over {_LARGEST} runs. Ask for --resolution {reached}."
    )


@cache
def least_aberration(size: int, runs: int) -> tuple[int, ...]:
    """Beam search on the counts of short words. Words of odd weight alone always give resolution IV, so they get a
    search of their own.
    """
    every = np.arange(1, runs)
    pools = [every, every[np.bitwise_count(every) % 2 == 1]]
    return min(_beam(size, runs, pool) for pool in pools if len(pool) >= size)[1]


def _beam(size: int, runs: int, pool: Indices) -> tuple[tuple[float, ...], tuple[int, ...]]:
    lows = np.bitwise_count(np.arange(runs)[:, None] & np.arange(runs)) & 1  # by word and run
    beam: dict[tuple[float, ...], tuple[int, ...]] = {(): tuple(1 << i for i in range(runs.bit_length() - 1))}
    for width in range(runs.bit_length(), size + 1):
        table = _krawtchouk(width, min(width, _LONGEST_WORD)).astype(float)
        found: dict[tuple[float, ...], tuple[int, ...]] = {}
        for words in beam.values():
            options = np.setdiff1d(pool, words)
            weights = lows[list(words)].sum(axis=0, dtype=int) + lows[options]
            cells = weights + (width + 1) * np.arange(len(options))[:, None]
            counts = np.bincount(cells.ravel(), minlength=len(options) * (width + 1)).reshape(len(options), -1)
            for word, pattern in zip(options.tolist(), np.rint(counts @ table / runs).tolist(), strict=True):
                found.setdefault(tuple(pattern), (*words, word))
        beam = dict(sorted(found.items())[:_BEAM])
    return min(beam.items())


def block_by_words(words: Sequence[int], runs: int, blocks: int) -> Indices | None:
    """Blocks confounded with as few two-factor interactions as found, and with no main effect; else None."""
    if blocks & blocks - 1 or blocks >= runs:
        return None
    columns = np.array(words)
    pairs = np.bincount((columns[:, None] ^ columns).ravel(), minlength=runs)
    triples = sum(pairs[np.arange(runs) ^ word] for word in words)
    cost = pairs + 1e-4 * triples
    cost[[0, *words]] = np.inf
    beam: list[tuple[float, tuple[int, ...], tuple[int, ...]]] = [(0.0, (), (0,))]  # cost, generators, their products
    for _ in range(blocks.bit_length() - 1):
        found = {}
        for total, generators, span in beam:
            added = cost[np.arange(runs)[:, None] ^ np.array(span)].sum(axis=1)
            for word in np.argsort(added, kind="stable")[: 4 * _BEAM].tolist():
                wider = tuple(sorted([*span, *(word ^ old for old in span)]))
                found[wider] = (total + added[word], (*generators, word), wider)
        beam = sorted(found.values())[: 4 * _BEAM]
    if np.isinf(beam[0][0]):
        return None
    generators = beam[0][1]
    return (
        (signs(generators, runs) > 0) @ (1 << np.arange(len(generators))) if generators else np.zeros(runs, dtype=int)
    )
