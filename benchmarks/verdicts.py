"""How often the verdict is `none` on generated data, where the factors do nothing and where they do something.

    python benchmarks/verdicts.py [TRIALS] [designs | scattered]

It uses only what the manual shows, so that PYTHONPATH can point at another release.
"""

import itertools
import sys
from collections.abc import Callable
from multiprocessing.pool import Pool

import numpy as np
from scipy.linalg import circulant, hadamard
from tasks import frame_of

from setpoint import Study
from setpoint._numerics.validation.scores import noise_q2

TRIALS = int(sys.argv[1]) if len(sys.argv) > 1 else 200
PARTS = sys.argv[2:] or ["designs", "scattered"]

SIGNALS: dict[str, tuple[int, Callable[[np.ndarray], np.ndarray]]] = {
    "plane, 4 factors": (4, lambda x: x @ [1.0, -0.7, 0.5, 0.3]),
    "plane, 2 of 6 factors": (6, lambda x: x[:, 0] - 0.6 * x[:, 1]),
    "dome, 3 factors": (3, lambda x: -((x - 0.2) ** 2).sum(axis=1)),
    "interaction, 3 factors": (3, lambda x: x[:, 0] + 1.5 * x[:, 1] * x[:, 2]),
    "wave, 4 factors": (4, lambda x: np.sin(2.5 * x[:, 0]) + x[:, 1] ** 2 + 0.5 * x[:, 2]),
    "power law, 5 factors": (5, lambda x: np.prod((x + 2) ** [1.0, -0.8, 0.5, 0.2, 0], axis=1)),
}


def factorial(size: int, levels: tuple[float, ...] = (-1.0, 1.0)) -> np.ndarray:
    return np.array(list(itertools.product(levels, repeat=size)))


def with_centre(runs: np.ndarray, count: int) -> np.ndarray:
    return np.vstack([runs, np.zeros((count, runs.shape[1]))])


def l9() -> np.ndarray:
    a, b = np.indices((3, 3)).reshape(2, -1)
    return np.column_stack([a, b, (a + b) % 3, (2 * a + b) % 3]) - 1.0


def plackett_burman() -> np.ndarray:
    return np.vstack([circulant([1.0, 1, -1, 1, 1, 1, -1, -1, -1, 1, -1]), -np.ones(11)])


def definitive_screening() -> np.ndarray:
    conference = np.ones((6, 6)) - np.eye(6)
    conference[1:, 1:] = circulant([0, 1, -1, -1, 1])
    return with_centre(np.vstack([conference, -conference]), 1)


def box_behnken() -> np.ndarray:
    return with_centre(np.array([run for run in factorial(3, (-1.0, 0, 1)) if np.count_nonzero(run) == 2]), 3)


DESIGNS = {
    "L9, 3 factors": l9()[:, :3],
    "L9, 4 factors": l9(),
    "2^3": factorial(3),
    "2^(7-4)": hadamard(8)[:, 1:],
    "Plackett-Burman, 11 factors": plackett_burman(),
    "definitive screening, 6": definitive_screening(),
    "2^3, 3 centre points": with_centre(factorial(3), 3),
    "Box-Behnken, 15 runs": box_behnken(),
    "2^4": factorial(4),
    "2^3, twice": np.repeat(factorial(3), 2, axis=0),
    "L9, 3 factors, thrice": np.repeat(l9()[:, :3], 3, axis=0),
    "2^4, thrice": np.repeat(factorial(4), 3, axis=0),
    "2^(7-3), thrice": np.repeat(hadamard(16)[:, [1, 2, 4, 8, 7, 11, 13]], 3, axis=0),
}


def assess(x: np.ndarray, y: np.ndarray) -> tuple[bool, float]:
    frame = frame_of(x, y)
    assessment = Study(frame, list(frame.columns[:-1]), ["y"]).fit(jobs=1).fitted["y"].assessment
    return assessment.verdict == "none", assessment.q2


def real_effects(x: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Return slopes, interactions and a dome, scaled to a spread of 1. Of over four factors, only three are active."""
    active = x if x.shape[1] <= 4 else x[:, rng.permutation(x.shape[1])[:3]]
    size = active.shape[1]
    interactions = np.triu(rng.normal(0, 0.4, (size, size)), 1)
    bends = rng.uniform(0.5, 2, size) * rng.integers(2)
    y = active @ rng.normal(0, 1, size) + np.sum(active @ interactions * active, axis=1) - active**2 @ bends
    return (y - y.mean()) / y.std()


def designed(name: str, truth: str, seed: int) -> bool:
    """Return whether the verdict is `none`. Offsets are shared by the repeats of a setting, and thrice their noise."""
    rng = np.random.default_rng([seed, 3])
    x = DESIGNS[name].astype(float)
    y = rng.normal(100, 1, len(x))
    if truth == "offsets":
        settings = np.unique(x, axis=0, return_inverse=True)[1]
        y += rng.normal(0, 3, len(x))[settings]
    if truth == "effects":
        y += rng.uniform(2, 10) * real_effects(x, rng)
    return assess(x + 2, y)[0]


def noise(shape: tuple[int, int], seed: int) -> tuple[bool, float]:
    rng = np.random.default_rng([seed, 1])
    x = rng.uniform(1, 3, shape)
    return assess(x, rng.normal(10, 1, len(x)))


def signal(name: str, seed: int) -> tuple[bool, float]:
    rng, (size, function) = np.random.default_rng([seed, 2]), SIGNALS[name]
    x, spread = rng.uniform(-1, 1, (20, size)), function(rng.uniform(-1, 1, (20_000, size))).std()
    return assess(x + 2, 10 + function(x) + rng.normal(0, spread / 2, 20))


def report_designs(pool: Pool) -> None:
    for name, x in DESIGNS.items():
        repeated = len(x) >= 2 * len(np.unique(x, axis=0))
        shares = []
        for truth in ("noise", "effects", "offsets") if repeated else ("noise", "effects"):
            none = pool.starmap(designed, [(name, truth, seed) for seed in range(TRIALS)])
            shares.append(f"{truth} {np.mean(none):.0%}")
        print(f"{name}: none on {', '.join(shares)}", flush=True)


def report_scattered(pool: Pool) -> None:
    for shape in [(6, 2), (10, 2), (10, 5), (15, 3), (20, 2), (20, 4), (24, 8), (40, 4), (100, 5)]:
        none, q2 = np.array(pool.starmap(noise, [(shape, seed) for seed in range(TRIALS)])).T
        print(
            f"noise, {shape}: none {none.mean():.0%}; 95% Q² {np.quantile(q2, 0.95):.2f}; bar {noise_q2(shape[0]):.2f}"
        )
    for name in SIGNALS:
        none, q2 = np.array(pool.starmap(signal, [(name, seed) for seed in range(TRIALS)])).T
        print(f"signal, {name}: none {none.mean():.0%}; median Q² {np.median(q2):.2f}")


def main() -> None:
    with Pool() as pool:
        if "designs" in PARTS:
            report_designs(pool)
        if "scattered" in PARTS:
            report_scattered(pool)


if __name__ == "__main__":
    main()
