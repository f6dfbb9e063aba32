"""Designs of a fixed pattern: factorial, Box-Behnken, central composite and definitive screening."""

from functools import partial

import numpy as np

from setpoint._numerics.arrays import Indices, Matrix
from setpoint._support.names import count, listing, quote
from setpoint.design.levels import crossed, decode, over_switches, spaced
from setpoint.design.request import MOST_RUNS, Context, Core
from setpoint.design.two_level import block_by_words, fraction_of_resolution, signs
from setpoint.errors import DesignError

_MOST_COMPOSITE = 12
_MOST_BOX_BEHNKEN = 12


def factorial(context: Context) -> Core:
    """Every listed level; of a range, its ends or `levels` values."""
    axes, wanted = context.space.axes, context.request.levels
    counts = {
        j: axes[j].size if axes[j].labels else wanted or (axes[j].size if axes[j].levels else 2) for j in context.dials
    }
    levels = {j: spaced(axes[j], size) for j, size in reversed(counts.items())}
    settings = crossed(context.space.grid(0, 1), levels)
    sizes = [len(levels[j]) for j in context.dials]
    blocking = partial(block_by_words, [1 << i for i in range(len(sizes))], len(settings)) if max(sizes) == 2 else None
    terms = "quadratic" if any(len(levels[j]) > 2 for j in context.curved) else "interaction"
    return Core(settings, terms, f"full factorial, {' × '.join(map(str, sizes))} levels", blocking=blocking)


def box_behnken(context: Context) -> Core:
    import pydoe

    _check_curved(context, "box-behnken", 3, _MOST_BOX_BEHNKEN, "central-composite")
    settings = decode(context.space, context.curved, pydoe.bbdesign(len(context.curved), center=0))
    return Core(over_switches(context, settings), "quadratic", "Box-Behnken" + _repeated(context), 3, needs_centre=True)


def central_composite(context: Context) -> Core:
    """The star points lie on the bounds, and the cube inside them."""
    _check_curved(context, "central-composite", 2, _MOST_COMPOSITE, "optimal")
    size = len(context.curved)
    words, runs = fraction_of_resolution(size, 5)
    alpha = _alpha(context, runs)
    coded = np.vstack([signs(words, runs) / alpha, np.kron(np.eye(size), [[-1], [1]])])
    settings = over_switches(context, decode(context.space, context.curved, coded))
    if any(len(np.unique(settings[:, j])) < (3 if alpha == 1 else 5) for j in context.curved):
        raise DesignError("The steps are too coarse for five levels of each factor. Use --alpha face.")

    def blocking(blocks: int) -> Indices | None:
        cube = block_by_words(words, runs, blocks - 1)
        return None if cube is None else np.resize(np.append(cube, [blocks - 1] * 2 * size), len(settings))

    shape = "face-centred" if alpha == 1 else f"α = {alpha:.3g}, with the star points on the bounds"
    description = f"central composite, {shape}{_repeated(context)}"
    return Core(settings, "quadratic", description, 3 if alpha == 1 else 5, alpha > 1, blocking)


def _alpha(context: Context, cube: int) -> float:
    asked, rotatable = context.request.alpha, cube**0.25
    if asked is None:
        fine = all(context.space.axes[j].size > 8 or context.space.axes[j].size == 5 for j in context.curved)
        coded = np.outer([-1, -1 / rotatable, 0, 1 / rotatable, 1], np.ones(len(context.curved)))
        levels = decode(context.space, context.curved, coded)[:, context.curved]
        has_five_levels = np.all(np.diff(levels, axis=0) > 0)
        return rotatable if fine and has_five_levels and len(context.curved) <= 3 else 1.0
    named = {"face": 1.0, "rotatable": rotatable, "spherical": len(context.curved) ** 0.5}
    try:
        alpha = named.get(str(asked).lower()) or float(asked)
    except ValueError:
        alpha = 0
    if not 1 <= alpha <= 10:
        raise DesignError(f"--alpha is {quote(asked)}. Write {listing(named, 'or')}, or a number from 1 to 10.")
    return alpha


def definitive_screening(context: Context) -> Core:
    """Spare runs become columns of imaginary factors. A two-level factor takes ±1 in place of its zeros."""
    import pydoe

    _check_curved(context, "definitive-screening", 1, MOST_RUNS, "fractional")
    if many := [context.space.names[j] for j in context.switches if context.space.axes[j].size > 2]:
        raise DesignError(
            f"{listing(many)} has over two levels, which a definitive screening design lacks. Use --kind optimal."
        )
    columns = [*context.curved, *context.switches]
    smallest = max(len(columns), 6 if context.request.runs is None else 4)
    centres = 0 if context.request.centre_points else 2 ** len(context.switches[:1])
    roomy = range(min(((context.budget or 0) - centres) // 2, 100), smallest, -1)
    for size in [*roomy, smallest]:  # the largest that fits; failing that, the smallest
        coded = pydoe.definitive_screening_design(size).astype(float)
        if len(coded) - 1 + centres <= (context.budget or MOST_RUNS):
            break
    coded = coded[coded.any(axis=1), : len(columns)]
    for column in coded.T[len(context.curved) :]:
        column[column == 0] = -1, 1
    terms = "squares" if len(context.curved) > 1 or not context.switches else "linear"
    return Core(
        decode(context.space, columns, coded), terms, "definitive screening", 1, True, partial(_by_folds, coded)
    )


def screening_runs(context: Context) -> int:
    """Return the runs of the smallest definitive screening design, which for some counts is built for more factors."""
    import pydoe

    return len(pydoe.definitive_screening_design(len(context.dials))) + bool(context.switches)


def _by_folds(coded: Matrix, blocks: int) -> Indices:
    """A run and its mirror image share a block, which keeps blocks clear of the main effects."""
    return (
        np.unique(coded * np.sign(coded @ 0.5 ** np.arange(coded.shape[1]))[:, None], axis=0, return_inverse=True)[1]
        % blocks
    )


def _check_curved(context: Context, kind: str, fewest: int, most: int, instead: str) -> None:
    size = len(context.curved)
    if not fewest <= size <= most:
        wanted = f"at least {count(fewest, 'numeric factor')}" if size < fewest else f"at most {most} numeric factors"
        instead = instead if 2 <= size < fewest or kind == "definitive-screening" else "optimal"
        raise DesignError(
            f"A {kind} design takes {wanted} with a middle value, and the study has {size}. Use --kind {instead}."
        )


def _repeated(context: Context) -> str:
    return (
        f", repeated for each {listing(context.space.names[j] for j in context.switches)}" if context.switches else ""
    )
