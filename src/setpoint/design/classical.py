"""Designs of a fixed pattern: factorial, Box-Behnken, central composite and definitive screening."""

from functools import partial

import numpy as np

from setpoint._numerics.arrays import Indices, Matrix
from setpoint._support.names import count, listing, quote
from setpoint.design.levels import crossed, decode, first_setting, repeated_for_each_level, spaced_levels
from setpoint.design.problem import BaseDesign, DesignProblem
from setpoint.design.request import MOST_RUNS, use_kind
from setpoint.design.two_level import blocks_by_confounding, coded_fraction, fraction_of_resolution
from setpoint.errors import DesignError
from setpoint.messages import Option
from setpoint.spec.axis import Axis

_MOST_SURFACE_FACTORS = 12
"""The most numeric factors of a Box-Behnken or central composite design."""

_MOST_ROTATABLE_FACTORS = 3
"""With more factors than this, a central composite design is face-centred unless the user says otherwise."""

_MOST_SCREENING_COLUMNS = 100
"""Spare runs enlarge a definitive screening design up to the one for this many factors."""

_USUAL_SCREENING_COLUMNS = 6
"""Without a budget, a definitive screening design is built for at least this many factors."""

_FEWEST_SCREENING_COLUMNS = 4
"""With a budget, it is built for at least this many factors."""

_LARGEST_ALPHA = 10
"""The farthest that the user may put the star points, where the cube lies at 1."""

_FINE_STEPS = 9
"""A factor with this many values or more can come close to the five levels of a rotatable design."""


def factorial(problem: DesignProblem) -> BaseDesign:
    """Build every combination of the listed levels. A range gives its ends, or as many levels as are asked for."""
    axes = problem.space.axes
    # In reverse, so that the first factor changes fastest, as it does in the standard order.
    levels = {
        column: spaced_levels(axes[column], _level_count(axes[column], problem.request.levels))
        for column in reversed(problem.movable)
    }
    settings = crossed(first_setting(problem.space), levels)
    level_counts = [len(levels[column]) for column in problem.movable]
    blocking = None
    if max(level_counts) == 2:
        # Each factor of a full factorial is a base factor. `two_level` explains words.
        words = [1 << position for position in range(len(level_counts))]
        blocking = partial(blocks_by_confounding, words, len(settings))
    shows_curvature = any(len(levels[column]) > 2 for column in problem.with_middle)
    terms = "quadratic" if shows_curvature else "interaction"
    description = f"full factorial, {' × '.join(map(str, level_counts))} levels"
    return BaseDesign(settings, terms, description, blocking=blocking)


def _level_count(axis: Axis, asked: int | None) -> int:
    """Return how many levels of the factor a full factorial runs. A category always gets all of its levels."""
    if axis.labels:
        return axis.size
    if asked:
        return asked
    return axis.size if axis.levels else 2


def box_behnken(problem: DesignProblem) -> BaseDesign:
    """Build the design that takes each pair of factors to their four corners, with the others at their middle."""
    import pydoe

    factors = len(problem.with_middle)
    instead = "central-composite" if factors == 2 else "optimal"
    _check_factor_count(problem, "box-behnken", fewest=3, most=_MOST_SURFACE_FACTORS, instead=instead)
    settings = decode(problem.space, problem.with_middle, pydoe.bbdesign(factors, center=0))
    settings = repeated_for_each_level(problem, settings)
    description = "Box-Behnken" + _repetition_text(problem)
    return BaseDesign(settings, "quadratic", description, usual_centre_points=3, needs_centre=True)


def central_composite(problem: DesignProblem) -> BaseDesign:
    """Build a cube of resolution V and two star points for each factor. The stars lie on the bounds."""
    _check_factor_count(problem, "central-composite", fewest=2, most=_MOST_SURFACE_FACTORS, instead="optimal")
    factors = len(problem.with_middle)
    words, cube_runs = fraction_of_resolution(factors, wanted=5)
    alpha = _alpha(problem, cube_runs)
    is_face_centred = alpha == 1
    cube = coded_fraction(words, cube_runs) / alpha
    stars = np.kron(np.eye(factors), [[-1], [1]])
    settings = decode(problem.space, problem.with_middle, np.vstack([cube, stars]))
    settings = repeated_for_each_level(problem, settings)

    levels_needed = 3 if is_face_centred else 5
    if any(len(np.unique(settings[:, column])) < levels_needed for column in problem.with_middle):
        raise DesignError("The steps are too coarse for five levels of each factor. Use ", Option("alpha", "face"), ".")

    def blocking(blocks: int) -> Indices | None:
        """Give the star points the last block, and split the cube among the others."""
        cube_blocks = blocks_by_confounding(words, cube_runs, blocks - 1)
        if cube_blocks is None:
            return None
        return np.resize(np.append(cube_blocks, np.full(len(stars), blocks - 1)), len(settings))

    shape = "face-centred" if is_face_centred else f"α = {alpha:.3g}, with the star points on the bounds"
    return BaseDesign(
        settings,
        "quadratic",
        f"central composite, {shape}{_repetition_text(problem)}",
        usual_centre_points=3 if is_face_centred else 5,
        needs_centre=not is_face_centred,
        blocking=blocking,
    )


def _alpha(problem: DesignProblem, cube_runs: int) -> float:
    """Return how far out the star points lie, where the cube lies at 1."""
    asked = problem.request.alpha
    factors = len(problem.with_middle)
    rotatable = cube_runs**0.25
    if asked is None:
        if factors <= _MOST_ROTATABLE_FACTORS and _allows_five_levels(problem, rotatable):
            return rotatable
        return 1.0
    named = {"face": 1.0, "rotatable": rotatable, "spherical": factors**0.5}
    try:
        alpha = named.get(str(asked).lower()) or float(asked)
    except ValueError:
        alpha = np.nan
    if not 1 <= alpha <= _LARGEST_ALPHA:
        raise DesignError(
            Option("alpha"),
            f" is {quote(asked)}. Write {listing(named, 'or')}, or a number from 1 to {_LARGEST_ALPHA}.",
        )
    return alpha


def _allows_five_levels(problem: DesignProblem, alpha: float) -> bool:
    """Return whether each factor has exactly five values, or steps fine enough to place five different ones well."""
    columns = problem.with_middle
    sizes = [problem.space.axes[column].size for column in columns]
    if not all(size == 5 or size >= _FINE_STEPS for size in sizes):
        return False
    coded = np.outer([-1, -1 / alpha, 0, 1 / alpha, 1], np.ones(len(columns)))
    levels = decode(problem.space, columns, coded)[:, columns]
    return bool(np.all(np.diff(levels, axis=0) > 0))


def definitive_screening(problem: DesignProblem) -> BaseDesign:
    """Build pairs of mirrored runs, in each of which one factor is at its middle and the others are at an end."""
    _check_factor_count(problem, "definitive-screening", fewest=1, most=MOST_RUNS, instead="fractional")
    if problem.many_level_categories:
        raise DesignError(
            f"{listing(problem.many_level_categories)} has over two levels, which a definitive screening design "
            "lacks. ",
            use_kind("optimal"),
        )
    columns = [*problem.with_middle, *problem.without_middle]
    pattern = _screening_pattern(problem)
    is_centre = ~pattern.any(axis=1)
    coded = pattern[~is_centre, : len(columns)]
    # A two-level factor has no middle, so its two zeros in the pattern become one low and one high.
    for two_level_column in coded.T[len(problem.with_middle) :]:
        two_level_column[two_level_column == 0] = [-1, 1]
    has_squares = len(problem.with_middle) > 1 or not problem.without_middle
    return BaseDesign(
        decode(problem.space, columns, coded),
        "squares" if has_squares else "linear",
        "definitive screening",
        usual_centre_points=1,
        needs_centre=True,
        blocking=partial(_blocks_by_mirror_pairs, coded),
    )


def _screening_pattern(problem: DesignProblem) -> Matrix:
    """Return the largest coded design that fits the budget, or else the smallest. It includes one centre point.

    Spare runs are used by building the design for more factors than there are.
    """
    import pydoe

    request = problem.request
    fewest_columns = max(
        len(problem.movable), _USUAL_SCREENING_COLUMNS if request.runs is None else _FEWEST_SCREENING_COLUMNS
    )
    # Stated centre points have already been taken off the budget.
    centre_points = 0 if request.centre_points else screening_centre_count(problem)
    most_columns = min(((problem.budget or 0) - centre_points) // 2, _MOST_SCREENING_COLUMNS)
    for columns in range(most_columns, fewest_columns, -1):
        pattern = pydoe.definitive_screening_design(columns).astype(float)
        runs_off_centre = len(pattern) - 1
        if runs_off_centre + centre_points <= (problem.budget or MOST_RUNS):
            return pattern
    return pydoe.definitive_screening_design(fewest_columns).astype(float)


def smallest_screening_design(problem: DesignProblem) -> int:
    """Return the runs of the smallest definitive screening design for the factors, with its centre points.

    For some numbers of factors no design exists, and a larger one is used.
    """
    import pydoe

    runs_off_centre = len(pydoe.definitive_screening_design(len(problem.movable))) - 1
    return runs_off_centre + screening_centre_count(problem)


def screening_centre_count(problem: DesignProblem) -> int:
    """Return a screening design's number of centres. With two-level factors there are two: all low, and all high."""
    return 2 if problem.without_middle else 1


def _blocks_by_mirror_pairs(coded: Matrix, blocks: int) -> Indices:
    """Put a run and its mirror image in one block, which keeps blocks clear of the main effects."""
    # With halving weights, a run's sum has the sign of its first entry that is not zero.
    leading_signs = np.sign(coded @ 0.5 ** np.arange(coded.shape[1]))
    _, pairs = np.unique(coded * leading_signs[:, None], axis=0, return_inverse=True)
    return pairs % blocks


def _check_factor_count(problem: DesignProblem, kind: str, *, fewest: int, most: int, instead: str) -> None:
    """Refuse a study with too few or too many numeric factors for the kind, and advise the kind `instead`."""
    factors = len(problem.with_middle)
    if fewest <= factors <= most:
        return
    wanted = f"at least {count(fewest, 'numeric factor')}" if factors < fewest else f"at most {most} numeric factors"
    raise DesignError(
        f"A {kind} design takes {wanted} with a middle value, and the study has {factors}. ", use_kind(instead)
    )


def _repetition_text(problem: DesignProblem) -> str:
    if not problem.without_middle:
        return ""
    return f", repeated for each {listing(problem.space.names[column] for column in problem.without_middle)}"
