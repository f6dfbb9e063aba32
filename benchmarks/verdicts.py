"""How often the verdict is `none` on generated data: pure noise, and 20 runs of a signal with a true R² of 0.8."""

import itertools
import sys
from collections.abc import Callable
from multiprocessing import Pool

import numpy as np
from tasks import frame_of

from setpoint import Study
from setpoint.validation import noise_q2

TRIALS = int(sys.argv[1]) if len(sys.argv) > 1 else 200

SIGNALS: dict[str, tuple[int, Callable[[np.ndarray], np.ndarray]]] = {
    "plane, 4 factors": (4, lambda x: x @ [1.0, -0.7, 0.5, 0.3]),
    "plane, 2 of 6 factors": (6, lambda x: x[:, 0] - 0.6 * x[:, 1]),
    "dome, 3 factors": (3, lambda x: -((x - 0.2) ** 2).sum(axis=1)),
    "interaction, 3 factors": (3, lambda x: x[:, 0] + 1.5 * x[:, 1] * x[:, 2]),
    "wave, 4 factors": (4, lambda x: np.sin(2.5 * x[:, 0]) + x[:, 1] ** 2 + 0.5 * x[:, 2]),
    "power law, 5 factors": (5, lambda x: np.prod((x + 2) ** [1.0, -0.8, 0.5, 0.2, 0], axis=1)),
}


def box_behnken() -> np.ndarray:
    edges = [point for point in itertools.product([-1.0, 0, 1], repeat=3) if point.count(0) == 1]
    return np.array(edges + [(0, 0, 0)] * 3)


DESIGNS = {
    "Box-Behnken, 15 runs": box_behnken(),
    "factorial, 16 runs": np.array(list(itertools.product([-1.0, 1], repeat=4))),
}


def assess(x: np.ndarray, y: np.ndarray) -> tuple[bool, float]:
    frame = frame_of(x, y)
    assessment = Study(frame, list(frame.columns[:-1]), ["y"]).fit(jobs=1).fitted["y"].assessment
    return assessment.verdict == "none", assessment.q2


def noise(case: str | tuple[int, int], seed: int) -> tuple[bool, float]:
    rng = np.random.default_rng([seed, 1])
    x = DESIGNS[case] if isinstance(case, str) else rng.uniform(1, 3, case)
    return assess(x, rng.normal(10, 1, len(x)))


def signal(name: str, seed: int) -> tuple[bool, float]:
    rng, (size, function) = np.random.default_rng([seed, 2]), SIGNALS[name]
    x, spread = rng.uniform(-1, 1, (20, size)), function(rng.uniform(-1, 1, (20_000, size))).std()
    return assess(x + 2, 10 + function(x) + rng.normal(0, spread / 2, 20))


def main() -> None:
    with Pool() as pool:
        for case in [(6, 2), (10, 2), (10, 5), (15, 3), (20, 2), (20, 4), (24, 8), (40, 4), (100, 5), *DESIGNS]:
            none, q2 = np.array(pool.starmap(noise, [(case, seed) for seed in range(TRIALS)])).T
            size = len(np.unique(DESIGNS[case], axis=0)) if case in DESIGNS else case[0]
            print(
                f"noise, {case}: none {none.mean():.0%}; 95% Q² {np.quantile(q2, 0.95):.2f}; bar {noise_q2(size):.2f}"
            )
        for name in SIGNALS:
            none, q2 = np.array(pool.starmap(signal, [(name, seed) for seed in range(TRIALS)])).T
            print(f"signal, {name}: none {none.mean():.0%}; median Q² {np.median(q2):.2f}")


if __name__ == "__main__":
    main()
