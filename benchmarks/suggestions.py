"""How few runs `suggest` needs, beside BoTorch and random search.

The first argument is the file that `peer_loops.py` wrote; further ones name the problems to run, by default all.
"""

import json
import sys
import time
from functools import partial
from pathlib import Path

import moocore
import numpy as np
from loops import BATCH, POOLS, PROBLEMS, Problem, campaign, random_replay, replay
from tasks import frame_of

from setpoint import Study
from setpoint._support.jobs.threads import single_threaded
from setpoint.fitting.quick import fit_quickly
from setpoint.suggestion.batch import choose_among


def pick(seed: int, x: np.ndarray, y: np.ndarray, candidates: np.ndarray) -> int:
    """A pool's settings are on no common steps, so this is `suggest` without its search over steps."""
    low, high = np.vstack([x, candidates]).min(axis=0), np.vstack([x, candidates]).max(axis=0)
    factors = {f"x{j}": {"low": low[j], "high": high[j]} for j in range(x.shape[1])}
    fit = fit_quickly(Study(frame_of(x, y), factors, {"y": "maximize"}, mixture=False).dataset, seed, 1)
    return choose_among(fit, candidates, np.random.default_rng([seed, len(x)]))


def batch(seed: int, x: np.ndarray, y: np.ndarray, problem: Problem) -> np.ndarray:
    factors = {f"x{j}": {"low": 0, "high": 1} for j in range(problem.factors)}
    goals = {name: {"goal": "minimize", "worst": worst} for name, worst in zip("yz", problem.reference, strict=True)}
    study = Study(frame_of(x, y[:, 0]).assign(z=y[:, 1]), factors, goals, mixture=False)
    return study.suggest(BATCH, seed=100 * seed + len(x), jobs=1).sheet[list(factors)].to_numpy()


def mean(values: object) -> str:
    return f"{np.mean(values):.4g} ± {np.std(values, ddof=1) / np.sqrt(np.size(values)):.2g}"


if __name__ == "__main__":
    peer = json.loads(Path(sys.argv[1]).read_text())
    for name in sys.argv[2:] or [*POOLS, *PROBLEMS]:
        start, seeds, theirs = time.process_time(), range(len(peer[name])), [o["outcome"] for o in peer[name]]
        with single_threaded():
            if name in POOLS:
                ours = np.array([replay(name, seed, partial(pick, seed)) for seed in seeds])
                measure, random = "runs", f"{random_replay(name):.1f}"
            else:
                volume, rng = partial(moocore.hypervolume, ref=PROBLEMS[name].reference), np.random.default_rng(0)
                ours = np.array([volume(campaign(name, seed, partial(batch, seed))) for seed in seeds])
                blind = [volume(campaign(name, s, lambda x, *_, r=rng: r.random((BATCH, x.shape[1])))) for s in seeds]
                measure, random, theirs = "hypervolume", mean(blind), [volume(values) for values in theirs]
        seconds = f"{time.process_time() - start:.0f} s against {sum(o['seconds'] for o in peer[name]):.0f}"
        print(f"{name}, {measure} over {len(seeds)} seeds: {mean(ours)}; BoTorch {mean(theirs)}; ", end="")
        print(f"difference {mean(ours - theirs)}; random {random}; {seconds}", flush=True)
