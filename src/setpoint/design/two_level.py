"""Two-level fractions of least aberration, and their blocks.

A fraction of 2ᵏ runs is the full factorial of k base factors, with further factors set to products of those. A column
is therefore a word: a bit mask of the base factors whose product it is. The product of two columns is their XOR.

The word-length pattern counts, for each length, the sets of that many columns whose product is constant. The first
length with any is the resolution, and the smallest pattern, compared from the short end, has least aberration. The
pattern follows from how many columns are low in each run, through the Krawtchouk polynomials, so no sets are listed.
"""

from collections.abc import Sequence
from functools import cache, partial
from math import comb
from typing import NamedTuple

import numpy as np

from setpoint._numerics.arrays import Indices, Matrix, Vector
from setpoint._support.names import listing
from setpoint.design.levels import decode
from setpoint.design.problem import BaseDesign, DesignProblem
from setpoint.design.request import use_kind
from setpoint.errors import DesignError
from setpoint.messages import Option

Words = tuple[int, ...]
"""The columns of a fraction, each as a bit mask of the base factors whose product it is."""

WordLengthPattern = tuple[float, ...]
"""How many sets of 1, 2, 3 and more columns have a constant product."""

ROMAN_NUMERALS = {3: "III", 4: "IV", 5: "V", 6: "VI", 7: "VII", 8: "VIII"}
"""Resolutions as they are customarily written."""

_MOST_FRACTION_RUNS = 512
"""The largest fraction that is searched for."""

_MOST_PLACKETT_BURMAN_RUNS = 48
"""The largest Plackett-Burman design that is offered."""

_FRACTION_BEAM = 24
"""How many fractions the search keeps each time that it adds a column."""

_BLOCKING_BEAM = 96
"""How many blocking schemes the search keeps each time that it doubles the blocks."""

_LONGEST_COUNTED = 8
"""The search compares word-length patterns up to this length."""

_TRIPLE_COST = 1e-4
"""The cost of confounding blocks with a three-factor interaction. A two-factor one costs 1, so it only breaks ties."""


def fractional(problem: DesignProblem) -> BaseDesign:
    """Build the largest fraction within the budget or, without a budget, the smallest of resolution IV.

    Plackett-Burman designs fill the gaps between the powers of two.
    """
    if problem.many_level_categories:
        raise DesignError(
            f"{listing(problem.many_level_categories)} has more than two levels, which a fraction cannot have. ",
            use_kind("optimal"),
        )
    factors = len(problem.movable)
    budget = problem.budget
    wanted = problem.request.resolution or (4 if budget is None else 3)
    words, runs = fraction_of_resolution(factors, wanted)
    if budget is not None and budget >= runs:
        power_of_two_within_budget = 1 << (budget.bit_length() - 1)
        runs = min(power_of_two_within_budget, 2**factors, max(_MOST_FRACTION_RUNS, runs))
        words = _least_aberration(factors, runs)
    coded = coded_fraction(words, runs)
    reached = resolution(coded)

    # A Plackett-Burman design also has resolution III, and its size may suit the budget better.
    if budget is not None and reached == 3 and wanted == 3:
        plackett_burman_runs = _plackett_burman_runs(factors, budget, runs)
        if plackett_burman_runs is not None:
            return _plackett_burman(problem, plackett_burman_runs)

    if reached is None:
        description = "full factorial"
    else:
        generated_factors = factors - (runs.bit_length() - 1)
        description = f"2^({factors}-{generated_factors}) fraction, resolution {ROMAN_NUMERALS.get(reached, reached)}"
    # From resolution V on, no two-factor interaction is aliased with another or with a main effect.
    terms = "interaction" if reached is None or reached > 4 else "linear"
    settings = decode(problem.space, problem.movable, coded)
    return BaseDesign(settings, terms, description, blocking=partial(blocks_by_confounding, words, runs))


def _plackett_burman(problem: DesignProblem, runs: int) -> BaseDesign:
    import pydoe

    coded = pydoe.pbdesign(runs - 1)[:, : len(problem.movable)]
    return BaseDesign(decode(problem.space, problem.movable, coded), "linear", "Plackett-Burman, resolution III")


def _plackett_burman_runs(factors: int, budget: int, fraction_runs: int) -> int | None:
    """Return the size of a Plackett-Burman design to use in place of the fraction, or None to keep the fraction.

    The size is a multiple of four that uses more of the budget than the fraction does, or that exceeds it by less.
    """
    runs = min(4 * max(budget // 4, factors // 4 + 1), _MOST_PLACKETT_BURMAN_RUNS)
    is_better = runs < fraction_runs if budget < fraction_runs else runs > fraction_runs
    if is_better and runs > factors and not _is_power_of_two(runs):
        return runs
    return None


def _is_power_of_two(number: int) -> bool:
    return int(number).bit_count() == 1


def coded_fraction(words: Sequence[int], runs: int) -> Matrix:
    """Return the design with these columns as −1 and 1, in standard order."""
    # For each run, a bit mask of the base factors that are low. A word is low if an odd number of its factors are.
    low_base_factors = runs - 1 - np.arange(runs)
    is_low = np.bitwise_count(low_base_factors[:, None] & np.array(words)) & 1
    return 1.0 - 2 * is_low


def resolution(coded: Matrix) -> int | None:
    """Return the fewest columns whose product does not average zero, or None for a full factorial."""
    factors = coded.shape[1]
    distances = np.rint((factors - coded @ coded.T) / 2).astype(int)  # in how many factors each two runs differ
    pairs_by_distance = np.bincount(distances.ravel(), minlength=factors + 1).astype(object)
    pattern = pairs_by_distance @ _krawtchouk(factors, factors)
    return next((length for length, total in enumerate(pattern, start=1) if total), None)


@cache
def _krawtchouk(columns: int, longest: int) -> Matrix:
    """Return the Krawtchouk polynomials as exact integers, with a column for each length from 1 to `longest`.

    Row w is for a run in which w of the columns are low. For each length, it holds the sum over all sets of that many
    columns of the product of their ±1 values.
    """

    def sum_of_products(lows: int, length: int) -> int:
        return sum((-1) ** i * comb(lows, i) * comb(columns - lows, length - i) for i in range(length + 1))

    table = np.empty((columns + 1, longest), dtype=object)
    for lows in range(columns + 1):
        table[lows] = [sum_of_products(lows, length) for length in range(1, longest + 1)]
    return table


def fraction_of_resolution(factors: int, wanted: int) -> tuple[Words, int]:
    """Return the words and the number of runs of the smallest fraction found that reaches the resolution."""
    # Start at the smallest power of two above the number of factors.
    runs = min(1 << factors.bit_length(), 2**factors)
    reached = None
    while runs <= _MOST_FRACTION_RUNS:
        words = _least_aberration(factors, runs)
        reached = resolution(coded_fraction(words, runs))
        if reached is None or reached >= wanted:
            return words, runs
        runs *= 2
    raise DesignError(
        f"Resolution {wanted} for {factors} factors needs over {_MOST_FRACTION_RUNS} runs. Ask for ",
        Option("resolution", reached),
        ".",
    )


@cache
def _least_aberration(factors: int, runs: int) -> Words:
    """Return the words of the fraction of least aberration that is found.

    Words of an odd number of base factors always give at least resolution IV, so they get a search of their own.
    """
    all_words = np.arange(1, runs)
    odd_words = all_words[np.bitwise_count(all_words) % 2 == 1]
    _, words = min(_beam_search(factors, runs, pool) for pool in (all_words, odd_words) if len(pool) >= factors)
    return words


def _beam_search(factors: int, runs: int, pool: Indices) -> tuple[WordLengthPattern, Words]:
    """Add words from the pool to the base factors one at a time, keeping the fractions of least aberration."""
    is_low = np.bitwise_count(np.arange(runs)[:, None] & np.arange(runs)) & 1  # by word and run
    base_factors = runs.bit_length() - 1
    beam: dict[WordLengthPattern, Words] = {(): tuple(1 << position for position in range(base_factors))}
    for columns in range(base_factors + 1, factors + 1):
        krawtchouk = _krawtchouk(columns, min(columns, _LONGEST_COUNTED)).astype(float)
        extended: dict[WordLengthPattern, Words] = {}
        for words in beam.values():
            candidates = np.setdiff1d(pool, words)
            lows = is_low[list(words)].sum(axis=0, dtype=int) + is_low[candidates]  # by candidate and run
            patterns = np.rint(_counts_by_row(lows, columns + 1) @ krawtchouk / runs)
            for word, pattern in zip(candidates.tolist(), patterns.tolist(), strict=True):
                extended.setdefault(tuple(pattern), (*words, word))
        beam = dict(sorted(extended.items())[:_FRACTION_BEAM])
    return min(beam.items())


def _counts_by_row(values: Indices, size: int) -> Indices:
    """Return how often each row holds each whole number below `size`."""
    cells = values + size * np.arange(len(values))[:, None]
    return np.bincount(cells.ravel(), minlength=len(values) * size).reshape(len(values), -1)


class _Confounding(NamedTuple):
    """A blocking scheme.

    Attributes:
        cost: The summed cost of the interactions that are confounded with the blocks.
        generators: The words whose signs in a run decide its block.
        products: Every product of the generators. These are the words that are confounded with the blocks.
    """

    cost: float
    generators: Words
    products: Words


def blocks_by_confounding(words: Sequence[int], runs: int, blocks: int) -> Indices | None:
    """Return each run's block, confounded with as few two-factor interactions as found.

    It is None unless the number of blocks is a power of two, and every main effect can be kept clear of them.
    """
    if not _is_power_of_two(blocks) or blocks >= runs:
        return None
    if blocks == 1:
        return np.zeros(runs, dtype=int)
    costs = _confounding_costs(words, runs)
    beam = [_Confounding(cost=0.0, generators=(), products=(0,))]
    for _ in range(blocks.bit_length() - 1):
        doubled = {}
        for scheme in beam:
            added_costs = costs[np.arange(runs)[:, None] ^ np.array(scheme.products)].sum(axis=1)
            for word in np.argsort(added_costs, kind="stable")[:_BLOCKING_BEAM].tolist():
                products = tuple(sorted([*scheme.products, *(word ^ product for product in scheme.products)]))
                doubled[products] = _Confounding(scheme.cost + added_costs[word], (*scheme.generators, word), products)
        beam = sorted(doubled.values())[:_BLOCKING_BEAM]
    best = beam[0]
    if np.isinf(best.cost):
        return None
    binary_digits = coded_fraction(best.generators, runs) > 0
    return binary_digits @ (1 << np.arange(len(best.generators)))


def _confounding_costs(words: Sequence[int], runs: int) -> Vector:
    """Return, for every word, the cost of confounding it with blocks: the interactions that share its column."""
    columns = np.array(words)
    two_factor_counts = np.bincount((columns[:, None] ^ columns).ravel(), minlength=runs)
    three_factor_counts = sum(two_factor_counts[np.arange(runs) ^ word] for word in words)
    costs = two_factor_counts + _TRIPLE_COST * three_factor_counts
    costs[[0, *words]] = np.inf  # the mean and the main effects
    return costs
