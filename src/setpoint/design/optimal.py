"""D- and I-optimal designs by exchange: each run in turn takes the feasible move that helps most."""

from math import gcd

import numpy as np

from setpoint._numerics.arrays import Indices, Matrix, Vector
from setpoint._numerics.terms.least_squares import triangle
from setpoint._numerics.terms.polynomial import Polynomial, term_name
from setpoint._support.jobs.bars import progress
from setpoint._support.names import count, listing, quote
from setpoint.design.levels import spaced
from setpoint.design.request import MOST_SEARCHED, Context, Core
from setpoint.errors import DesignError

SPARE_RUNS = 5  # runs beyond the coefficients, by default
_VALUES = 9  # of each factor, tried in every move
_POOL = 300
_MOST_PASSES = 12
_WORK = 4e9
_FEWEST_STARTS, _MOST_STARTS = 1, 12
_RIDGE = 1e-7


def model_for(context: Context, terms: str) -> Polynomial:
    """Its terms, checked against what any number of feasible runs could estimate."""
    variables = context.space.variables(noise=False)
    found = variables.estimable(terms, context.space.inputs(context.sample))
    if found.lost:
        lost = listing(term_name(term, variables.names) for term in found.lost)
        raise DesignError(f"No feasible runs can estimate {lost}. Loosen the constraints, or list fewer --terms.")
    return found.kept


def fewest_runs(context: Context, model: Polynomial) -> int:
    """New runs that estimate the model and a level for each new block. A run alone in its block tells nothing."""
    old = model.matrix(context.space.inputs(context.existing))
    known = np.linalg.matrix_rank(old) - 1 if len(old) else 0
    blocks = context.request.blocks
    return max(int(len(model.owners) - known + blocks - 1), 2 * blocks)


def optimal(context: Context) -> Core:
    request, terms = context.request, context.request.terms or "quadratic"
    model = model_for(context, terms)
    criterion = (request.criterion or ("I" if max(map(len, model.terms)) > 1 and context.curved else "D")).upper()
    if criterion not in ("D", "I"):
        raise DesignError(
            f"--criterion is {quote(request.criterion)}. Write D for precise effects, or I for precise predictions."
        )
    needed = fewest_runs(context, model)
    size = needed + SPARE_RUNS if context.budget is None else context.budget
    if size < needed:
        linear = fewest_runs(context, model_for(context, "linear"))
        other = ", or --terms linear" if linear <= size else ""
        raise DesignError(
            f"Too few runs for a model of {count(len(model.owners), 'coefficient')}. Ask for --runs "
            f"{context.needing(needed)}{other}."
        )
    if size > MOST_SEARCHED:
        raise DesignError(
            f"An optimal design has at most {MOST_SEARCHED} different runs. Use --replicates, or fewer --terms."
        )
    blocks = np.arange(size) % (request.blocks // gcd(request.blocks, request.replicates or 1))
    exchange, found = _Exchange(context, model, criterion, blocks), []
    starts = int(
        np.clip(_WORK / (size * len(context.dials) * (len(model.owners) + 60) ** 2 * 200), _FEWEST_STARTS, _MOST_STARTS)
    )
    with progress("Choosing the runs", starts) as advance:
        for _ in range(starts):
            found.append(exchange.improve())
            advance()
    return Core(min(found, key=lambda pair: pair[0])[1], terms, f"{criterion}-optimal", blocking=lambda _: blocks)


class _Exchange:
    """A run's row is its terms, whitened so that their moments are the identity, and then its block's contrasts."""

    def __init__(self, context: Context, model: Polynomial, criterion: str, blocks: Indices) -> None:
        self.context, self.space, self.model = context, context.space, model
        sample = model.matrix(self.space.inputs(context.sample))
        self.whitening = np.linalg.inv(triangle(sample / np.sqrt(len(sample))))
        old = len(context.existing)  # earlier runs are a block of their own
        members = np.eye(blocks.max() + 1 + bool(old))[np.append(np.full(old, -1), blocks)]
        contrasts = (members - members.mean(axis=0))[:, 1:]
        self.contrasts, fixed = contrasts[old:], np.hstack([self.rows(context.existing), contrasts[:old]])
        self.known = fixed.T @ fixed + _RIDGE * np.eye(fixed.shape[1])
        self.weights = None if criterion == "D" else 1.0 * (np.arange(fixed.shape[1]) < sample.shape[1])
        axes = self.space.axes
        self.values = {j: spaced(axes[j], axes[j].size if axes[j].labels else _VALUES) for j in context.dials}

    def rows(self, settings: Matrix) -> Matrix:
        return self.model.matrix(self.space.inputs(settings)) @ self.whitening

    def improve(self) -> tuple[float, Matrix]:
        """From a random start; smaller is better."""
        rng, sample, width = self.context.rng, self.context.sample, len(self.whitening)
        design, pool = (sample[rng.choice(len(sample), size)] for size in (len(self.contrasts), _POOL))
        rows, pool_rows = np.hstack([self.rows(design), self.contrasts]), self.rows(pool)
        for _ in range(_MOST_PASSES):
            moves, owners = self._moves(design)
            move_rows, moved = self.rows(moves), False
            for i, contrasts in enumerate(self.contrasts):
                options = np.vstack([moves[owners == i], pool, design])
                terms = np.vstack([move_rows[owners == i], pool_rows, rows[:, :width]])
                option_rows = np.hstack([terms, np.tile(contrasts, (len(terms), 1))])
                gains = self._gains(np.linalg.inv(self.known + rows.T @ rows), rows[i], option_rows)
                if gains.max() > 1e-5:
                    design[i], rows[i], moved = options[gains.argmax()], option_rows[gains.argmax()], True
            if not moved:
                break
        information = self.known + rows.T @ rows
        if self.weights is None:
            return -float(np.linalg.slogdet(information)[1]), design
        return float(np.linalg.inv(information).diagonal() @ self.weights), design

    def _gains(self, inverse: Matrix, old: Vector, new: Matrix) -> Vector:
        """The relative gain from replacing the old row by each new one, by the rank-two update of the inverse."""
        solved, old_solved = new @ inverse, inverse @ old
        own, cross, spare = 1 + np.einsum("ij,ij->i", solved, new), solved @ old, 1 - old @ old_solved
        ratio = own * spare + cross**2
        if self.weights is None:
            return ratio - 1
        weighted = old_solved * self.weights
        fall = spare * (solved**2 @ self.weights) + 2 * cross * (solved @ weighted) - own * (old_solved @ weighted)
        return np.where(ratio > 1e-6, fall / ratio.clip(1e-6), -1) / (inverse.diagonal() @ self.weights)

    def _moves(self, design: Matrix) -> tuple[Matrix, Indices]:
        """For every run: each factor at each of its values, and small steps that slide along a constraint."""
        space, rng = self.space, self.context.rng
        moves = []
        for j, values in self.values.items():
            moves.append(np.repeat(design[:, None], len(values), axis=1))
            moves[-1][:, :, j] = values
        if space.constraints or space.mixture:
            spans = np.where(space.categorical, 0, space.spans)
            shape = len(design), 20 * len(self.values), len(spans)
            steps = rng.normal(size=shape) * (rng.random(shape) < max(0.5, 2 / len(self.values)))
            offsets = spans * steps * 10 ** rng.uniform(-2, -0.3, (*shape[:2], 1))
            moves.append(space.from_scale(space.to_scale(design)[:, None] + offsets))
        stacked = np.concatenate(moves, axis=1)
        settings = space.snap(stacked.reshape(-1, len(space.axes)))
        feasible = space.feasible(settings)
        return settings[feasible], np.repeat(np.arange(len(design)), stacked.shape[1])[feasible]
