"""D- and I-optimal designs by exchange: each run in turn takes the feasible move that helps most."""

from collections.abc import Callable

import numpy as np

from setpoint.arrays import Indices, Matrix, Vector
from setpoint.design.levels import spaced
from setpoint.design.request import MOST_SEARCHED, Context, Core
from setpoint.errors import DesignError
from setpoint.jobs import progress
from setpoint.names import count, listing, quote
from setpoint.terms import Polynomial, term_name

_SPARE = 5  # runs beyond the coefficients, by default
_VALUES = 9  # of each factor, tried in every move
_POOL = 300
_MOST_PASSES = 12
_WORK = 4e9
_FEWEST_STARTS, _MOST_STARTS = 1, 12
_RIDGE = 1e-7


def model_for(context: Context, terms: str) -> Polynomial:
    """Its terms, checked against what any number of feasible runs could estimate."""
    variables = context.space.variables(noise=False)
    found = variables.estimable(terms, context.sample)
    if found.lost:
        lost = listing(term_name(term, variables.names) for term in found.lost)
        raise DesignError(f"No feasible runs can estimate {lost}. Loosen the constraints, or list fewer --terms.")
    return found.kept


def fewest_runs(context: Context, model: Polynomial) -> int:
    """New runs that estimate the model, and a level for each new block."""
    old = model.matrix(context.existing)
    known = np.linalg.matrix_rank(old) - 1 if len(old) else 0
    return int(len(model.owners) - known + context.request.blocks - 1)


def optimal(context: Context) -> Core:
    request, terms = context.request, context.request.terms or "quadratic"
    model = model_for(context, terms)
    criterion = (request.criterion or ("I" if max(map(len, model.terms)) > 1 and context.curved else "D")).upper()
    if criterion not in ("D", "I"):
        raise DesignError(
            f"--criterion is {quote(request.criterion)}. Write D for precise effects, or I for precise predictions."
        )
    needed = fewest_runs(context, model)
    size = needed + _SPARE if context.budget is None else context.budget
    if size < needed:
        linear = fewest_runs(context, model_for(context, "linear"))
        other = ", or --terms linear" if linear <= size else ""
        raise DesignError(
            f"That model has {count(len(model.owners), 'coefficient')}. Ask for --runs "
            f"{context.needing(needed)}{other}."
        )
    if size > MOST_SEARCHED:
        raise DesignError(
            f"An optimal design has at most {MOST_SEARCHED} different runs. Use --replicates, or fewer --terms."
        )
    exchange, found = _Exchange(context, model, criterion), []
    starts = int(
        np.clip(_WORK / (size * len(context.dials) * (len(model.owners) + 60) ** 2 * 200), _FEWEST_STARTS, _MOST_STARTS)
    )
    with progress("Choosing the runs", starts) as advance:
        for _ in range(starts):
            found.append(exchange.improve(size))
            advance()
    return Core(min(found, key=lambda pair: pair[0])[1], terms, f"{criterion}-optimal")


class _Exchange:
    def __init__(self, context: Context, model: Polynomial, criterion: str) -> None:
        self.context, self.space = context, context.space
        sample = model.matrix(context.sample)
        whitening = np.linalg.inv(np.linalg.qr(sample / np.sqrt(len(sample)))[1])  # the moments become the identity
        added = int(len(context.existing) > 0)  # new runs are a block of their own

        def rows(settings: Matrix, new: float = 1.0) -> Matrix:
            return np.hstack([model.matrix(settings) @ whitening, np.full((len(settings), added), new)])

        self.rows: Callable[[Matrix], Matrix] = rows
        fixed = rows(context.existing, 0.0)
        self.known = fixed.T @ fixed + _RIDGE * np.eye(fixed.shape[1])
        self.weights = None if criterion == "D" else np.append(np.ones(sample.shape[1]), np.zeros(added))
        self.values = {
            j: spaced(self.space.axes[j], 1000 if self.space.axes[j].labels else _VALUES) for j in context.dials
        }

    def improve(self, size: int) -> tuple[float, Matrix]:
        """From a random start; smaller is better."""
        rng, sample = self.context.rng, self.context.sample
        design, pool = sample[rng.choice(len(sample), size)], sample[rng.choice(len(sample), _POOL)]
        rows, pool_rows = self.rows(design), self.rows(pool)
        for _ in range(_MOST_PASSES):
            moves, owners = self._moves(design)
            move_rows, moved = self.rows(moves), False
            for i in range(size):
                options = np.vstack([moves[owners == i], pool, design])
                option_rows = np.vstack([move_rows[owners == i], pool_rows, rows])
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
            spans = np.array([np.ptp(axis.ends) * (not axis.labels) for axis in space.axes])
            shape = len(design), 20 * len(self.values), len(spans)
            steps = rng.normal(size=shape) * (rng.random(shape) < max(0.5, 2 / len(self.values)))
            moves.append(design[:, None] + spans * steps * 10 ** rng.uniform(-2, -0.3, (*shape[:2], 1)))
        stacked = np.concatenate(moves, axis=1)
        settings = space.snap(stacked.reshape(-1, len(space.axes)))
        feasible = space.feasible(settings)
        return settings[feasible], np.repeat(np.arange(len(design)), stacked.shape[1])[feasible]
