"""From a request to the runs, with their replicates, centre points and blocks, in the order to make them."""

from collections.abc import Callable
from dataclasses import dataclass
from math import gcd

import numpy as np

from setpoint._numerics.arrays import Indices, Matrix
from setpoint._support.names import count, did_you_mean, listing, match, quote
from setpoint.design import classical, space_filling
from setpoint.design.blocking import blocks_by_swapping
from setpoint.design.centres import centres_of_box, centres_of_feasible_region, centres_of_screening_design
from setpoint.design.optimal import optimal
from setpoint.design.problem import BaseDesign, DesignProblem
from setpoint.design.request import MOST_RUNS, DesignRequest, use_kind
from setpoint.design.two_level import fractional
from setpoint.errors import DesignError
from setpoint.messages import Message, Option
from setpoint.spec.space import Space

KINDS: dict[str, Callable[[DesignProblem], BaseDesign]] = {
    "box-behnken": classical.box_behnken,
    "central-composite": classical.central_composite,
    "definitive-screening": classical.definitive_screening,
    "factorial": classical.factorial,
    "fractional": fractional,
    "latin-hypercube": space_filling.latin_hypercube,
    "optimal": optimal,
    "uniform": space_filling.uniform,
}
"""Every kind of design, by the name that users type."""

_SEARCHED_KINDS = ("optimal", "uniform", "latin-hypercube")
"""The kinds that fit any region and any number of runs. The others are fixed patterns."""

_SCREENING_KINDS = ("definitive-screening", "fractional")
"""The kinds that do not run every combination of the categories."""

_KINDS_BY_OPTION = {
    "levels": ("factorial", "uniform"),
    "resolution": ("fractional",),
    "alpha": ("central-composite",),
    "criterion": ("optimal",),
}
"""The options that only some kinds take."""


@dataclass(frozen=True)
class Schedule:
    """The new runs in the order to make them: block by block, and at random within a block.

    Attributes:
        settings: A row for each run.
        blocks: The block of each run, counted from 0.
        replicates: How often the base design is run.
        centre_points: How many of the runs were added at a centre.
    """

    settings: Matrix
    blocks: Indices
    replicates: int
    centre_points: int


def checked_kind(problem: DesignProblem, request: DesignRequest) -> str:
    """Return the name in `KINDS` that the request means. Refuse a kind that does not suit the options or factors."""
    asked = request.kind or ""
    kind = match(asked, KINDS)
    if kind is None:
        raise DesignError(f"There is no kind of design {quote(request.kind)}. {did_you_mean(asked, KINDS)}")
    for option, kinds in _KINDS_BY_OPTION.items():
        if getattr(request, option) is not None and kind not in kinds:
            raise DesignError(
                Option(option), f" is for {listing(kinds, 'or')} designs, not {quote(kind)}. Leave it out."
            )
    if kind not in _SEARCHED_KINDS and (problem.space.mixture or len(problem.existing)):
        need = "keep a mixture's total" if problem.space.mixture else "add to earlier runs"
        raise DesignError(f"A {kind} design is a fixed pattern, and cannot {need}. ", use_kind("optimal", "uniform"))
    return kind


def schedule_runs(problem: DesignProblem, kind: str, base: BaseDesign) -> Schedule:
    """Replicate the base design, add its centre points, deal the runs into blocks and shuffle each block."""
    centres = _centres(problem, kind)
    replicates, centre_points = _replicates_and_centre_points(problem.request, kind, base, len(centres))
    size = replicates * len(base.settings) + centre_points
    if size > MOST_RUNS:
        raise DesignError(f"That makes {size:,} runs, and the limit is {MOST_RUNS:,}. Ask for fewer.")

    replicated = np.tile(base.settings, (replicates, 1))
    centres_in_turn = np.resize(centres, (centre_points, len(problem.space.axes)))
    settings = np.vstack([replicated, centres_in_turn])
    _check_feasible(problem.space, settings, kind)

    blocks = np.append(
        _blocks_of_replicates(problem, base, replicates),
        _blocks_of_centre_points(centre_points, len(centres), problem.request.blocks),
    )
    order = np.lexsort((problem.rng.permutation(size), blocks))
    return Schedule(settings[order], blocks[order], replicates, centre_points)


def _centres(problem: DesignProblem, kind: str) -> Matrix:
    """Return the different centres. Categories have no middle, so with them there are several."""
    if not problem.with_middle:
        # No factor has a middle, so the matrix of centres has no rows.
        return problem.existing[:0]
    if kind in _SEARCHED_KINDS:
        return centres_of_feasible_region(problem)
    if kind in _SCREENING_KINDS and problem.without_middle:
        return centres_of_screening_design(problem)
    return centres_of_box(problem)


def _replicates_and_centre_points(
    request: DesignRequest, kind: str, base: BaseDesign, centre_count: int
) -> tuple[int, int]:
    """Return the number of replicates, and the number of centre points.

    What a budget leaves over goes to whichever of the two is not stated. `centre_count` is the number of different
    centres, each of which may be run several times.
    """
    if request.centre_points and not centre_count:
        raise DesignError(
            "No factor has a middle value, so there is no centre. Leave out ", Option("centre_points"), "."
        )
    fewest_centre_points = centre_count if base.needs_centre else 0
    if request.centre_points is not None and request.centre_points < fewest_centre_points:
        raise DesignError(
            f"A {kind} design cannot estimate curvature without its centre. Use ",
            Option("centre_points", fewest_centre_points),
            ".",
        )

    if request.runs is None:
        replicates = request.replicates or 1
        if request.centre_points is not None:
            return replicates, request.centre_points
        usual = base.usual_centre_points * centre_count
        to_even_out_blocks = -usual % request.blocks
        return replicates, usual + to_even_out_blocks

    # There is a budget. The centre points that are stated or needed are reserved, and whole replicates fill the rest.
    size = len(base.settings)
    reserved = request.centre_points or fewest_centre_points
    needed = (request.replicates or 1) * size + reserved
    if needed > request.runs:
        remedy = Message("Ask for ", Option("runs", needed))
        if kind not in _SEARCHED_KINDS:
            remedy = Message(remedy, ", or use ", Option("kind", "optimal"))
        raise DesignError(f"This {kind} design needs {count(needed, 'run')}. ", remedy, ".")
    replicates = request.replicates or (request.runs - reserved) // size
    if request.centre_points is not None:
        return replicates, request.centre_points
    # Runs that are left over become centre points, but only in a fixed pattern that has a centre.
    if not centre_count or kind in _SEARCHED_KINDS:
        return replicates, 0
    return replicates, request.runs - replicates * size


def _check_feasible(space: Space, settings: Matrix, kind: str) -> None:
    infeasible = int((~space.feasible(settings)).sum())
    if infeasible:
        rules = listing(rule for rule, shortfall in space.shortfalls(settings).items() if shortfall.any())
        raise DesignError(
            f"{count(infeasible, 'run')} of the {kind} design would break {rules}. Use ",
            Option("kind", "optimal"),
            ", or narrow the bounds.",
        )


def _blocks_of_replicates(problem: DesignProblem, base: BaseDesign, replicates: int) -> Indices:
    """Return the block of each replicated run.

    The replicates are dealt into as many equal groups as divide the blocks evenly, and each group is then split into
    its share of the blocks. So 2 replicates in 4 blocks are each split in two.
    """
    blocks = problem.request.blocks
    size = len(base.settings)
    groups_of_replicates = gcd(blocks, replicates)
    blocks_per_replicate = blocks // groups_of_replicates
    most_per_replicate = max(size // 2, 1)
    if blocks_per_replicate > most_per_replicate:
        raise DesignError(
            f"{count(size, 'run')} cannot fill {blocks} blocks. Ask for ",
            Option("blocks", most_per_replicate),
            ", or ",
            Option("replicates", int(blocks)),
            ".",
        )
    block_in_replicate = _split_replicate(problem, base, blocks_per_replicate)
    group = np.repeat(np.arange(replicates) % groups_of_replicates, size)
    return group * blocks_per_replicate + np.tile(block_in_replicate, replicates)


def _split_replicate(problem: DesignProblem, base: BaseDesign, blocks: int) -> Indices:
    """Return the block of each run of the base design: by the design's own scheme if it has one, or else by search."""
    if blocks == 1:
        return np.zeros(len(base.settings), dtype=int)
    own_blocks = base.blocking(blocks) if base.blocking else None
    if own_blocks is not None:
        return own_blocks
    variables = problem.space.variables(noise=False)
    x = problem.space.inputs(base.settings)
    terms = problem.request.terms or base.terms or variables.richest(x, spare=problem.request.blocks)
    return blocks_by_swapping(variables.polynomial(terms, x), x, blocks, problem.rng)


def _blocks_of_centre_points(centre_points: int, centre_count: int, blocks: int) -> Indices:
    """Deal the centre points round the blocks. If there are enough, each turn gives a block one of every centre."""
    turns = np.arange(centre_points)
    if centre_count and centre_points >= blocks * centre_count:
        turns = turns // centre_count
    return turns % blocks
