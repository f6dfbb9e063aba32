"""From a request to the runs, in the order to make them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from math import gcd

import numpy as np

from setpoint._numerics.arrays import Indices, Matrix
from setpoint._numerics.validation.folds import identify
from setpoint._support.names import count, hint, listing, match, quote
from setpoint.design import classical, filling
from setpoint.design.blocking import by_swapping
from setpoint.design.choice import choose
from setpoint.design.evaluation import Evaluation, evaluate
from setpoint.design.levels import decode, over_switches
from setpoint.design.optimal import optimal
from setpoint.design.request import MOST_RUNS, Context, Core, Request
from setpoint.design.two_level import fractional
from setpoint.errors import DesignError
from setpoint.spec.space import Space

KINDS: dict[str, Callable[[Context], Core]] = {
    "box-behnken": classical.box_behnken,
    "central-composite": classical.central_composite,
    "definitive-screening": classical.definitive_screening,
    "factorial": classical.factorial,
    "fractional": fractional,
    "latin-hypercube": filling.latin_hypercube,
    "optimal": optimal,
    "uniform": filling.uniform,
}
_SEARCHED = ("optimal", "uniform", "latin-hypercube")  # these fit any region and any number of runs
_MOST_CENTRES = 100  # different ones
_OPTIONS = {
    "levels": ("factorial", "uniform"),
    "resolution": ("fractional",),
    "alpha": ("central-composite",),
    "criterion": ("optimal",),
}


@dataclass(frozen=True)
class Plan:
    kind: str
    description: str
    reason: str | None  # for the kind, where it was chosen
    settings: Matrix  # the new runs
    blocks: Indices  # from 0
    centre_points: int
    replicates: int
    evaluation: Evaluation  # of the new runs together with any earlier ones
    notes: tuple[str, ...]


def plan_design(space: Space, request: Request, existing: Matrix, rng: np.random.Generator) -> Plan:
    context, reason = Context(space, request, existing, rng), None
    if not context.dials:
        raise DesignError("No factor can move, so there is nothing to plan. Give one a range or several levels.")
    if request.kind is None:
        request, reason = choose(context)
    kind = _checked_kind(context, request)
    context = replace(context, request=request)
    core = KINDS[kind](context)
    centre = _centre(context, kind)
    replicates, centres = _sizes(context, kind, core, len(centre))
    settings = np.vstack([np.tile(core.settings, (replicates, 1)), np.resize(centre, (centres, len(space.axes)))])
    _check_feasible(space, settings, kind)
    blocks = _blocks(context, core, replicates, centres, len(centre))
    order = np.lexsort((rng.permutation(len(settings)), blocks))
    settings, blocks = settings[order], blocks[order]
    every = np.vstack([existing, settings]), np.append(np.full(len(existing), request.blocks), blocks)
    evaluation = evaluate(context, *every, request.terms or core.terms)
    notes = _notes(context, len(settings))
    return Plan(kind, core.description, reason, settings, blocks, centres, replicates, evaluation, notes)


def _checked_kind(context: Context, request: Request) -> str:
    if (kind := match(request.kind or "", KINDS)) is None:
        raise DesignError(f"There is no kind of design {quote(request.kind)}. {hint(request.kind or '', KINDS)}")
    for option, kinds in _OPTIONS.items():
        if getattr(request, option) is not None and kind not in kinds:
            raise DesignError(f"--{option} is for {listing(kinds, 'or')} designs, not {quote(kind)}. Leave it out.")
    if kind not in _SEARCHED and (context.space.mixture or len(context.existing)):
        cannot = "keep a mixture's total" if context.space.mixture else "add to earlier runs"
        raise DesignError(f"A {kind} design is a fixed pattern, and cannot {cannot}. Use --kind optimal or uniform.")
    return kind


def _centre(context: Context, kind: str) -> Matrix:
    """The centre, for each combination of the categories; of a screening design, for their lows and their highs."""
    if not context.curved:
        return context.existing[:0]
    space, columns = context.space, context.curved
    if kind in _SEARCHED:
        return _feasible_centres(context)
    if context.switches and kind in ("definitive-screening", "fractional"):
        coded = np.hstack([np.zeros((2, len(columns))), np.outer([-1, 1], np.ones(len(context.switches)))])
        return decode(space, [*columns, *context.switches], coded)
    return over_switches(context, decode(space, columns, np.zeros((1, len(columns)))))


def _feasible_centres(context: Context) -> Matrix:
    """For each feasible combination of the categories, the setting nearest the middle of its region."""
    space, columns, centres = context.space, context.curved, []
    labels = identify(context.sample[:, context.switches])
    for label in context.rng.permutation(labels.max() + 1)[:_MOST_CENTRES]:
        region = context.sample[labels == label]
        middle = region[:1].copy()
        middle[:, columns] = decode(space, columns, np.zeros((1, len(columns))))[:, columns]
        if space.mixture or not space.feasible(middle)[0]:
            middle[0, columns] = space.from_scale(space.to_scale(region).mean(axis=0))[columns]
        options = np.vstack([space.snap(middle), region])
        scaled = space.to_scale(options)
        distances = np.abs((scaled - space.to_scale(middle)) / np.ptp(scaled, axis=0).clip(1e-300)).sum(axis=1)
        centres.append(options[np.where(space.feasible(options), distances, np.inf).argmin()])
    return np.array(centres)


def _sizes(context: Context, kind: str, core: Core, kinds_of_centre: int) -> tuple[int, int]:
    """Replicates and centre points. What a budget leaves over goes to whichever of them is not stated."""
    request, size = context.request, len(core.settings)
    if request.centre_points and not kinds_of_centre:
        raise DesignError("No factor has a middle value, so there is no centre. Leave out --centre-points.")
    fewest = kinds_of_centre * core.needs_centre
    if request.centre_points is not None and request.centre_points < fewest:
        raise DesignError(
            f"A {kind} design cannot estimate curvature without its centre. Use --centre-points {fewest}."
        )
    replicates, centres = request.replicates or 1, request.centre_points
    if request.runs is None:
        usual = core.centre_points * kinds_of_centre
        centres = usual + -usual % request.blocks if centres is None else centres
    else:
        if (needed := replicates * size + (centres or fewest)) > request.runs:
            other = "" if kind in _SEARCHED else ", or use --kind optimal"
            raise DesignError(f"This {kind} design needs {count(needed, 'run')}. Ask for --runs {needed}{other}.")
        replicates = request.replicates or (request.runs - (centres or fewest)) // size
        if centres is None:
            centres = (request.runs - replicates * size) * (kinds_of_centre > 0 and kind not in _SEARCHED)
    if replicates * size + centres > MOST_RUNS:
        raise DesignError(
            f"That makes {replicates * size + centres:,} runs, and the limit is {MOST_RUNS:,}. Ask for fewer."
        )
    return replicates, centres


def _check_feasible(space: Space, settings: Matrix, kind: str) -> None:
    if broken := int((~space.feasible(settings)).sum()):
        rules = listing(text for text, shortfall in space.shortfalls(settings).items() if shortfall.any())
        raise DesignError(
            f"{count(broken, 'run')} of the {kind} design would break {rules}. Use --kind optimal, or "
            "narrow the bounds."
        )


def _blocks(context: Context, core: Core, replicates: int, centres: int, kinds_of_centre: int) -> Indices:
    """Whole replicates make blocks as far as they can; each is then split. Centre points are dealt round."""
    blocks, size = context.request.blocks, len(core.settings)
    between = gcd(blocks, replicates)
    within = blocks // between
    if within > max(size // 2, 1):
        raise DesignError(
            f"{count(size, 'run')} cannot fill {blocks} blocks. Ask for --blocks {max(size // 2, 1)}, or "
            f"--replicates {blocks}."
        )
    inner = np.zeros(size, dtype=int) if within == 1 else core.blocking and core.blocking(within)
    if inner is None:
        variables, x = context.space.variables(noise=False), context.space.inputs(core.settings)
        terms = context.request.terms or core.terms or variables.richest(x, spare=blocks)
        inner = by_swapping(variables.polynomial(terms, x), x, within, context.rng)
    outer = np.repeat(np.arange(replicates) % between, size)
    turns = np.arange(centres)
    turns = turns // kinds_of_centre if centres >= blocks * kinds_of_centre > 0 else turns
    return np.append(outer * within + np.tile(inner, replicates), turns % blocks)


def _notes(context: Context, size: int) -> tuple[str, ...]:
    notes = []
    if context.request.runs and size < context.request.runs:
        notes.append(f"This design uses {size} of the {context.request.runs} runs.")
    if noise := [context.space.names[j] for j in context.space.where("noise")]:
        notes.append(f"Write down {listing(noise)} for each run too.")
    return tuple(notes)
