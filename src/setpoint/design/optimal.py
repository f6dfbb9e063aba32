"""D- and I-optimal designs by exchange: each run in turn takes the feasible move that helps most.

X has a row for each run, and M = XᵀX is the information matrix. The terms are whitened, so that their moments over
the feasible region are the identity. Then the search minimises

    D:  −ln |M|                             for precise effects
    I:  the trace of M⁻¹ over the terms     the average variance of a prediction

Replacing the row a by the row b changes M by bbᵀ − aaᵀ. With d(a, b) = aᵀM⁻¹b, the determinant grows by the ratio

    (1 + d(b, b)) (1 − d(a, a)) + d(a, b)²

and the change in M⁻¹ follows from the same numbers, so one matrix product scores every candidate b.
"""

from math import gcd
from typing import NamedTuple

import numpy as np

from setpoint._numerics.arrays import Indices, Matrix, Vector
from setpoint._numerics.terms.least_squares import triangle
from setpoint._numerics.terms.polynomial import Polynomial, term_name
from setpoint._support.jobs.bars import progress
from setpoint._support.names import count, listing, quote
from setpoint.design.levels import spaced_levels
from setpoint.design.problem import BaseDesign, DesignProblem
from setpoint.design.request import MOST_SEARCHED
from setpoint.errors import DesignError
from setpoint.messages import Message, Option

SPARE_RUNS = 5
"""The runs beyond the model's coefficients, if the user states no budget."""

_LEVELS_TRIED = 9
"""How many values of each numeric factor a run may move to."""

_POOL_SIZE = 300
"""How many random feasible settings a run may also jump to."""

_SMALL_STEPS_PER_FACTOR = 20
"""How many small random steps a run tries for each factor, where there are constraints to slide along."""

_MOST_PASSES = 12
"""The most times that one start goes through the runs."""

_WORK = 4e9
"""The operations that the search may take, which decides the number of starts."""

_MOST_STARTS = 12
"""The most random starts, however small the design."""

_RIDGE = 1e-7
"""What is added to the diagonal of M, so that a random start that cannot estimate the model can still be improved."""

_LEAST_GAIN = 1e-5
"""A run moves only for a relative gain above this."""

_SINGULAR_RATIO = 1e-6
"""A move that shrinks the determinant to this share would leave the model impossible to estimate."""

_WORK_SCALE = 200
"""One start is reckoned to take this × runs × factors × (coefficients + `_OVERHEAD_COLUMNS`)² operations."""

_OVERHEAD_COLUMNS = 60
"""The fixed cost of scoring a move, as a number of further coefficients."""

_LOG_STEP_LENGTHS = (-2, -0.3)
"""The range of log10 of a small step's length, as a share of the factor's range: from 1% to about 50%."""


def estimable_model(problem: DesignProblem, terms: str) -> Polynomial:
    """Return the polynomial of these terms. Raise DesignError if no number of feasible runs could estimate it."""
    variables = problem.space.variables(noise=False)
    estimable = variables.estimable(terms, problem.space.inputs(problem.sample))
    if estimable.lost:
        lost = listing(term_name(term, variables.names) for term in estimable.lost)
        raise DesignError(
            f"No feasible runs can estimate {lost}. Loosen the constraints, or list fewer ", Option("terms"), "."
        )
    return estimable.kept


def fewest_runs(problem: DesignProblem, model: Polynomial) -> int:
    """Return how many new runs it takes to estimate the model and a shift for each new block."""
    already_known = 0
    if len(problem.existing):
        earlier_matrix = model.matrix(problem.space.inputs(problem.existing))
        # The earlier runs form a block of their own, whose shift takes one of their degrees of freedom.
        already_known = int(np.linalg.matrix_rank(earlier_matrix)) - 1
    blocks = problem.request.blocks
    unknowns = len(model.owners) - already_known + blocks - 1
    return int(max(unknowns, 2 * blocks))  # a run alone in its block tells nothing


def optimal(problem: DesignProblem) -> BaseDesign:
    """Search for the feasible runs that estimate the model best, given the blocks and any earlier runs."""
    request = problem.request
    terms = request.terms or "quadratic"
    model = estimable_model(problem, terms)
    criterion = _criterion(problem, model)
    size = _size(problem, model)
    blocks_per_replicate = request.blocks // gcd(request.blocks, request.replicates or 1)
    blocks = np.arange(size) % blocks_per_replicate

    exchange = _Exchange(problem, model, criterion, blocks)
    work_per_start = size * len(problem.movable) * (len(model.owners) + _OVERHEAD_COLUMNS) ** 2 * _WORK_SCALE
    starts = int(np.clip(_WORK / work_per_start, 1, _MOST_STARTS))
    optima = []
    with progress("Choosing the runs", starts) as advance:
        for _ in range(starts):
            optima.append(exchange.from_random_start())
            advance()
    best = min(optima, key=lambda optimum: optimum.loss)
    return BaseDesign(best.settings, terms, f"{criterion}-optimal", blocking=lambda _: blocks)


def _criterion(problem: DesignProblem, model: Polynomial) -> str:
    """Return `D` or `I`: the one asked for, or else I for a curved model and D for any other."""
    asked = problem.request.criterion
    if not asked:
        is_curved = bool(problem.with_middle) and any(len(term) > 1 for term in model.terms)
        return "I" if is_curved else "D"
    if asked.upper() not in ("D", "I"):
        raise DesignError(
            Option("criterion"), f" is {quote(asked)}. Write D for precise effects, or I for precise predictions."
        )
    return asked.upper()


def _size(problem: DesignProblem, model: Polynomial) -> int:
    """Return how many runs to search for. Raise DesignError if the budget is too small or too large."""
    needed = fewest_runs(problem, model)
    size = needed + SPARE_RUNS if problem.budget is None else problem.budget
    if size < needed:
        remedy = Message("Ask for ", Option("runs", problem.runs_for(needed)))
        if fewest_runs(problem, estimable_model(problem, "linear")) <= size:
            remedy = Message(remedy, ", or ", Option("terms", "linear"))
        raise DesignError(f"Too few runs for a model of {count(len(model.owners), 'coefficient')}. ", remedy, ".")
    if size > MOST_SEARCHED:
        raise DesignError(
            f"An optimal design has at most {MOST_SEARCHED} different runs. Use ",
            Option("replicates"),
            ", or fewer ",
            Option("terms"),
            ".",
        )
    return size


class _LocalOptimum(NamedTuple):
    settings: Matrix
    loss: float


class _Exchange:
    """The exchange search. A run's row of X holds its whitened terms, and then its block's contrasts."""

    def __init__(self, problem: DesignProblem, model: Polynomial, criterion: str, blocks: Indices) -> None:
        self.problem = problem
        self.space = problem.space
        self.model = model
        self.criterion = criterion

        sample_matrix = model.matrix(self.space.inputs(problem.sample))
        self.whitening = np.linalg.inv(triangle(sample_matrix / np.sqrt(len(sample_matrix))))

        earlier_runs = len(problem.existing)
        contrasts = _block_contrasts(blocks, earlier_runs)
        self.block_contrasts = contrasts[earlier_runs:]
        earlier_rows = np.hstack([self._whitened_terms(problem.existing), contrasts[:earlier_runs]])
        width = earlier_rows.shape[1]
        self.prior_information = earlier_rows.T @ earlier_rows + _RIDGE * np.eye(width)
        # 1 for a term and 0 for a block's contrast, whose variance is no part of a prediction's.
        self.trace_weights = (np.arange(width) < len(self.whitening)).astype(float)

        self.levels = {}
        for column in problem.movable:
            axis = self.space.axes[column]
            self.levels[column] = spaced_levels(axis, axis.size if axis.labels else _LEVELS_TRIED)

    def from_random_start(self) -> _LocalOptimum:
        """Draw a design from the feasible sample, and improve it until no run can move to advantage."""
        settings = self._random_settings(len(self.block_contrasts))
        pool = self._random_settings(_POOL_SIZE)
        rows = np.hstack([self._whitened_terms(settings), self.block_contrasts])
        pool_terms = self._whitened_terms(pool)
        for _ in range(_MOST_PASSES):
            has_moved = self._move_each_run(settings, rows, pool, pool_terms)
            if not has_moved:
                break
        return _LocalOptimum(settings, self._loss(rows))

    def _random_settings(self, size: int) -> Matrix:
        sample = self.problem.sample
        return sample[self.problem.rng.choice(len(sample), size)]

    def _whitened_terms(self, settings: Matrix) -> Matrix:
        return self.model.matrix(self.space.inputs(settings)) @ self.whitening

    def _information(self, rows: Matrix) -> Matrix:
        return self.prior_information + rows.T @ rows

    def _loss(self, rows: Matrix) -> float:
        information = self._information(rows)
        if self.criterion == "D":
            return -float(np.linalg.slogdet(information).logabsdet)
        return float(np.linalg.inv(information).diagonal() @ self.trace_weights)

    def _move_each_run(self, settings: Matrix, rows: Matrix, pool: Matrix, pool_terms: Matrix) -> bool:
        """Give each run in turn its best move, changing `settings` and `rows` in place. Return whether any moved.

        A run may go to one of its neighbours, to a setting of the pool, or to where another run is.
        """
        neighbours, neighbour_of = self._neighbours(settings)
        neighbour_terms = self._whitened_terms(neighbours)
        has_moved = False
        for run, contrasts in enumerate(self.block_contrasts):
            is_own = neighbour_of == run
            candidates = np.vstack([neighbours[is_own], pool, settings])
            terms = np.vstack([neighbour_terms[is_own], pool_terms, rows[:, : len(self.whitening)]])
            candidate_rows = np.hstack([terms, np.tile(contrasts, (len(terms), 1))])
            gains = self._gains(np.linalg.inv(self._information(rows)), rows[run], candidate_rows)
            best = gains.argmax()
            if gains[best] > _LEAST_GAIN:
                settings[run] = candidates[best]
                rows[run] = candidate_rows[best]
                has_moved = True
        return has_moved

    def _gains(self, inverse: Matrix, old: Vector, new: Matrix) -> Vector:
        """Return the relative gain from replacing the old row by each new one, by the rank-two update of M⁻¹."""
        new_solved = new @ inverse
        old_solved = inverse @ old
        # In the module's notation, `added` is 1 + d(b, b), `removed` is 1 − d(a, a), and `cross` is d(a, b).
        added = 1 + np.einsum("ij,ij->i", new_solved, new)
        removed = 1 - old @ old_solved
        cross = new_solved @ old
        determinant_ratio = added * removed + cross**2
        if self.criterion == "D":
            return determinant_ratio - 1

        # The trace of M⁻¹ falls by `scaled_fall / determinant_ratio`. A move that makes M singular counts as a loss.
        old_weighted = old_solved * self.trace_weights
        scaled_fall = (
            removed * (new_solved**2 @ self.trace_weights)
            + 2 * cross * (new_solved @ old_weighted)
            - added * (old_solved @ old_weighted)
        )
        fall = np.where(determinant_ratio > _SINGULAR_RATIO, scaled_fall / determinant_ratio.clip(_SINGULAR_RATIO), -1)
        return fall / (inverse.diagonal() @ self.trace_weights)

    def _neighbours(self, settings: Matrix) -> tuple[Matrix, Indices]:
        """Return the feasible neighbours of all the runs, and the run that each belongs to.

        A neighbour has one factor at another of its levels, or lies a small step away.
        """
        groups = []  # each of (runs, neighbours, factors)
        for column, levels in self.levels.items():
            moved = np.repeat(settings[:, None], len(levels), axis=1)
            moved[:, :, column] = levels
            groups.append(moved)
        if self.space.constraints or self.space.mixture:
            groups.append(self._small_steps(settings))
        by_run = np.concatenate(groups, axis=1)
        neighbours = self.space.snap(by_run.reshape(-1, len(self.space.axes)))
        neighbour_of = np.repeat(np.arange(len(settings)), by_run.shape[1])
        is_feasible = self.space.feasible(neighbours)
        return neighbours[is_feasible], neighbour_of[is_feasible]

    def _small_steps(self, settings: Matrix) -> Matrix:
        """Move several numeric factors at once, by 1% to 50% of their ranges, which can slide along a constraint."""
        space = self.space
        rng = self.problem.rng
        runs, factors = settings.shape
        steps = _SMALL_STEPS_PER_FACTOR * len(self.levels)
        directions = rng.normal(size=(runs, steps, factors))
        # A step moves about half of the factors, but on average at least two.
        is_moved = rng.random((runs, steps, factors)) < max(0.5, 2 / len(self.levels))
        lengths = 10 ** rng.uniform(*_LOG_STEP_LENGTHS, size=(runs, steps, 1))
        spans = np.where(space.categorical, 0, space.spans)
        offsets = spans * (directions * is_moved) * lengths
        return space.from_scale(space.to_scale(settings)[:, None] + offsets)


def _block_contrasts(blocks: Indices, earlier_runs: int) -> Matrix:
    """Return centred indicators of every block but the first. The earlier runs come first, as one further block."""
    block_of_run = np.append(np.full(earlier_runs, blocks.max() + 1), blocks)
    membership = np.eye(block_of_run.max() + 1)[block_of_run]
    return (membership - membership.mean(axis=0))[:, 1:]
