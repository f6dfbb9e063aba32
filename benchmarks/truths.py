"""Generated processes whose truth is known, and the designs by which they are studied.

A truth is a function on the unit cube, drawn at random from a family. Larger is better.
"""

import itertools
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.linalg import circulant
from scipy.optimize import minimize
from scipy.stats import qmc

Truth = Callable[[np.ndarray], np.ndarray]


def _mixing(size: int, rng: np.random.Generator) -> np.ndarray:
    """Return a matrix that stretches each factor and couples the factors a little."""
    return np.diag(rng.uniform(0.6, 1.4, size)) + rng.normal(0, 0.35 / np.sqrt(size), (size, size))


def _signs(size: int, rng: np.random.Generator) -> np.ndarray:
    return rng.choice([-1.0, 1.0], size)


def plane(size: int, rng: np.random.Generator) -> Truth:
    slopes, twists = rng.normal(0, 1, size), np.triu(rng.normal(0, 0.8, (size, size)), 1)
    return lambda x: (x - 0.5) @ slopes + (((x - 0.5) @ twists) * (x - 0.5)).sum(axis=1)


def dome(size: int, rng: np.random.Generator) -> Truth:
    top, mixing = rng.uniform(0.15, 0.85, size), _mixing(size, rng)
    return lambda x: -(((x - top) @ mixing) ** 2).sum(axis=1)


def hill(size: int, rng: np.random.Generator) -> Truth:
    bowl, width = dome(size, rng), rng.uniform(0.18, 0.35) * np.sqrt(size)
    return lambda x: np.exp(bowl(x) / (2 * width**2))


def power_law(size: int, rng: np.random.Generator) -> Truth:
    """To be made large, as a removal rate is, or small, as a roughness is."""
    powers, ratios = rng.uniform(0.2, 1.5, size) * _signs(size, rng), rng.uniform(1.5, 4, size)
    sign = rng.choice([-1, 1])
    return lambda x: sign * np.prod((1 + (ratios - 1) * x) ** powers, axis=1)


def reaction_yield(size: int, rng: np.random.Generator) -> Truth:
    """The middle product of A → B → C. The first factor is the time, and the others speed up both steps."""
    forming, decaying = rng.uniform(0.5, 2.5, (2, size - 1)) / np.sqrt(size - 1)
    decaying = decaying * 1.6 * rng.choice([-0.5, 1, 1], size - 1)
    first_rate, second_rate = rng.uniform(1.5, 4), rng.uniform(0.4, 1.2)

    def truth(x: np.ndarray) -> np.ndarray:
        time, others = 0.2 + 1.6 * x[:, 0], x[:, 1:] - 0.5
        first, second = first_rate * np.exp(others @ forming), second_rate * np.exp(others @ decaying)
        return first * (np.exp(-first * time) - np.exp(-second * time)) / (second - first)

    return truth


def cliff(size: int, rng: np.random.Generator) -> Truth:
    """A slope that collapses past an edge, as a weld does when it expels."""
    slopes = rng.uniform(0.3, 1, size) * _signs(size, rng)
    across = slopes + rng.normal(0, 0.25, size)
    sample = rng.random((2000, size)) - 0.5
    edge = np.quantile(sample @ across, rng.uniform(0.7, 0.9))
    drop = rng.uniform(3, 5) * (sample @ slopes).std()
    return lambda x: (x - 0.5) @ slopes - drop * (1 + np.tanh(((x - 0.5) @ across - edge) / 0.02)) / 2


def ridge(size: int, rng: np.random.Generator) -> Truth:
    """A curved crest that rises gently along its length."""
    along, across = np.linalg.qr(rng.normal(size=(size, size)))[0].T[:2]
    bend, rise, offset = rng.uniform(-0.8, 0.8), rng.uniform(0.1, 0.3), rng.uniform(-0.15, 0.15)

    def truth(x: np.ndarray) -> np.ndarray:
        length = (x - 0.5) @ along
        return rise * length - np.hypot((x - 0.5) @ across - offset - bend * length**2, 0.25)

    return truth


def saturation(size: int, rng: np.random.Generator) -> Truth:
    """Each factor helps less and less, and has a small cost."""
    rates, costs, flipped = rng.uniform(2, 6, size), rng.uniform(0, 0.25, size), rng.random(size) < 0.5

    def truth(x: np.ndarray) -> np.ndarray:
        amounts = np.where(flipped, 1 - x, x)
        return np.prod(1 - 0.7 * np.exp(-rates * amounts), axis=1) - amounts @ costs

    return truth


def cost_curve(size: int, rng: np.random.Generator) -> Truth:
    """Minus a cost with one part that falls and one that rises in each factor, as machining time and tool wear do."""
    cheapest, powers, weights = rng.uniform(1.3, 3.7, size), rng.uniform(1, 2.5, size), rng.uniform(0.5, 1.5, size)

    def truth(x: np.ndarray) -> np.ndarray:
        relative = (1 + 3 * x) / cheapest
        return -np.prod((1 / relative + relative**powers / powers) ** weights, axis=1)

    return truth


FAMILIES = {
    "plane": plane,
    "dome": dome,
    "hill": hill,
    "power law": power_law,
    "reaction yield": reaction_yield,
    "cliff": cliff,
    "ridge": ridge,
    "saturation": saturation,
    "cost curve": cost_curve,
}
SET_ASIDE = ("ridge", "saturation", "cost curve")
"""Leave these families out while trying ideas."""


def two_level(size: int, rng: np.random.Generator) -> np.ndarray:
    """The full factorial, made twice for two factors; 16 runs for five or six."""
    runs = np.array(list(itertools.product([-1.0, 1.0], repeat=min(size, 4))))
    generators = {5: [[0, 1, 2, 3]], 6: [[0, 1, 2], [1, 2, 3]]}.get(size, [])
    runs = np.column_stack([runs, *(runs[:, columns].prod(axis=1) for columns in generators)])
    return np.vstack([runs, runs]) if size == 2 else runs


def _with_centre(runs: np.ndarray, count: int) -> np.ndarray:
    return np.vstack([runs, np.zeros((count, runs.shape[1]))])


def l9(size: int, rng: np.random.Generator) -> np.ndarray:
    a, b = np.indices((3, 3)).reshape(2, -1)
    return np.column_stack([a, b, (a + b) % 3, (2 * a + b) % 3])[:, :size] - 1.0


def l18(size: int, rng: np.random.Generator) -> np.ndarray:
    differences = ["000000", "001122", "010212", "022110", "012021", "021201"]
    rows = [[(int(digit) + shift) % 3 for digit in row] for row in differences for shift in range(3)]
    return np.array(rows)[:, :size] - 1.0


def box_behnken(size: int, rng: np.random.Generator) -> np.ndarray:
    edges = [run for run in itertools.product([-1.0, 0.0, 1.0], repeat=size) if np.count_nonzero(run) == 2]
    return _with_centre(np.array(edges), 3)


def _composite(size: int, star: float) -> np.ndarray:
    cube = np.array(list(itertools.product([-1.0, 1.0], repeat=size)))
    return _with_centre(np.vstack([cube / star, np.eye(size), -np.eye(size)]), 4)


def definitive_screening(size: int, rng: np.random.Generator) -> np.ndarray:
    conference = np.ones((6, 6)) - np.eye(6)
    conference[1:, 1:] = circulant([0, 1, -1, -1, 1])
    return _with_centre(np.vstack([conference, -conference])[:, :size], 1)


def scattered(size: int, rng: np.random.Generator) -> np.ndarray:
    runs = rng.random((20, size))
    return (2 * (runs - runs.min(axis=0)) / np.ptp(runs, axis=0) - 1).round(1)


DESIGNS = {  # the numbers of factors, and the runs from -1 to 1
    "two-level": ((2, 3, 4, 5, 6), two_level),
    "two-level with centre": ((2, 3, 4, 5, 6), lambda size, rng: _with_centre(two_level(size, rng), 3)),
    "L9": ((3, 3, 4), l9),
    "L18": ((4, 5, 6), l18),
    "three-level": ((3, 3, 2), lambda size, rng: np.array(list(itertools.product([-1.0, 0, 1], repeat=size)))),
    "Box-Behnken": ((3, 3, 4), box_behnken),
    "face-centred": ((2, 3, 4), lambda size, rng: _composite(size, 1)),
    "rotatable": ((2, 3, 4), lambda size, rng: _composite(size, 2 ** (size / 4)).round(1)),
    "definitive screening": ((4, 5, 6), definitive_screening),
    "scattered": ((2, 3, 3, 4, 5, 6), scattered),
}


def highest(function: Truth, sample: np.ndarray) -> np.ndarray:
    """Return the top of a function over the unit cube, climbing from the best points of the sample."""
    starts = sample[np.argsort(-function(sample))[:2]]
    climbs = [minimize(lambda x: -function(x[None])[0], start, bounds=[(0, 1)] * len(start)) for start in starts]
    return min(climbs, key=lambda climb: climb.fun).x


@dataclass(frozen=True)
class Case:
    """One generated study. Its runs, noise and units follow from its three fields."""

    family: str
    design: str
    seed: int

    def rng(self, purpose: int) -> np.random.Generator:
        return np.random.default_rng(
            [list(FAMILIES).index(self.family), list(DESIGNS).index(self.design), self.seed, purpose]
        )

    @cached_property
    def size(self) -> int:
        sizes = DESIGNS[self.design][0]
        return sizes[self.seed % len(sizes)]

    @cached_property
    def names(self) -> list[str]:
        return [f"x{j}" for j in range(self.size)]

    @cached_property
    def sample(self) -> np.ndarray:
        return qmc.Sobol(self.size, rng=0).random(2048)

    @cached_property
    def runs(self) -> np.ndarray:
        """In random order, on the unit cube."""
        rng = self.rng(0)
        return rng.permutation((DESIGNS[self.design][1](self.size, rng) + 1) / 2)

    @cached_property
    def truth(self) -> Truth:
        """Scaled so that the gain, the best value less the average one, is 10."""
        raw = FAMILIES[self.family](self.size, self.rng(1))
        average = raw(self.sample).mean()
        gain = raw(highest(raw, self.sample)[None])[0] - average
        level = 0 if self.family in ("power law", "reaction yield", "cost curve") else self.rng(2).uniform(60, 200)
        zero = 0 if level == 0 else average
        return lambda x: level + 10 * (raw(x) - zero) / gain

    @cached_property
    def best(self) -> float:
        return float(self.truth(self.sample).mean() + 10)

    @cached_property
    def noise(self) -> float:
        """From 1% to 10% of the gain."""
        return float(10 ** self.rng(3).uniform(-1, 0))

    @cached_property
    def y(self) -> np.ndarray:
        return (self.truth(self.runs) + self.rng(4).normal(0, self.noise, len(self.runs))).round(3)

    @cached_property
    def limit(self) -> float:
        """The value that the truth reaches in 40% of the box."""
        return float(np.quantile(self.truth(self.sample), 0.6).round(3))

    @cached_property
    def push(self) -> np.ndarray:
        """The slopes of a second response, a rate. It rises toward the worst of the box, or over the cliff."""
        values = self.truth(self.sample)
        target = self.sample[values.argmax()] if self.family == "cliff" else self.sample[values.argmin()]
        return np.sign(target - 0.5) * self.rng(5).uniform(0.5, 1.5, self.size)

    @cached_property
    def low(self) -> np.ndarray:
        """The lower end of each factor. Every range is 100 wide."""
        return self.rng(6).choice([25.0, 50.0, 100.0, 200.0], self.size)

    def frame(self) -> pd.DataFrame:
        return pd.DataFrame((self.low + 100 * self.runs).round(6), columns=self.names).assign(y=self.y)

    def on_cube(self, settings: dict[str, float]) -> np.ndarray:
        return (np.array([settings[name] for name in self.names]) - self.low) / 100

    def gain_left(self, point: np.ndarray) -> float:
        return max(float(self.best - self.truth(point[None])[0]) / 10, 0.0)


def textbook_surface(case: Case) -> Truth:
    """Fit the richest polynomial that leaves two degrees of freedom, by least squares."""

    def terms(x: np.ndarray, squares: bool, products: bool) -> np.ndarray:
        coded = 2 * x - 1
        pairs = [(j, j) for j in range(case.size) if squares]
        pairs += list(itertools.combinations(range(case.size), 2)) if products else []
        return np.column_stack([np.ones(len(x)), coded, *(coded[:, a] * coded[:, b] for a, b in pairs)])

    for model in ((True, True), (True, False), (False, True), (False, False)):
        matrix = terms(case.runs, *model)
        if np.linalg.matrix_rank(matrix) == matrix.shape[1] <= len(matrix) - 2:
            break
    coefficients = np.linalg.lstsq(matrix, case.y)[0]
    return lambda x: terms(x, *model) @ coefficients
