"""Whether the advice is right, on generated studies whose truth is known. Every study runs with default settings.

    python benchmarks/decisions.py [PART ...] [--seeds N] [--first-seed N] [--tuning]

The parts are gain, width, chance, window and failure. With --tuning, the families that are set aside are left out.
"""

import argparse
import itertools
import os
from collections.abc import Callable
from multiprocessing import Pool

import numpy as np
import pandas as pd
from scipy.special import ndtr
from truths import DESIGNS, FAMILIES, SET_ASIDE, Case, highest, textbook_surface

from setpoint import Study

Scores = dict[str, float]
FOR_QUADRATICS = ("three-level", "Box-Behnken", "face-centred", "rotatable", "scattered")


def true_chance(case: Case, points: np.ndarray) -> np.ndarray:
    return ndtr((case.truth(points) - case.limit) / case.noise)


def gain(case: Case) -> Scores:
    """The share of the gain that each way of choosing leaves. Without a recommendation we keep the best run."""
    chosen = Study(case.frame(), responses={"y": "maximize"}).run(jobs=1).recommendation
    best_run = case.runs[case.y.argmax()]
    return {
        "ours": case.gain_left(case.on_cube(chosen.settings) if chosen else best_run),
        "textbook": case.gain_left(highest(textbook_surface(case), case.sample)),
        "best run": case.gain_left(best_run),
        "recommends": chosen is not None,
    }


def width(case: Case) -> Scores:
    """The width of our intervals on an exact quadratic, over that of the quadratic model's."""
    if case.design not in FOR_QUADRATICS or len(case.runs) < (case.size + 1) * (case.size + 2) / 2 + 3:
        return {}
    points = pd.DataFrame(case.low + 100 * case.sample[:200], columns=case.names)
    widths = []
    for model in ("quadratic", "auto"):
        predicted = Study(case.frame(), responses={"y": "maximize"}, model=model).fit(jobs=1).predict(points)
        widths.append((predicted["y_high"] - predicted["y_low"]).mean())
    truth = case.truth(case.sample[:200])
    inside = ndtr((predicted["y_high"] - truth) / case.noise) - ndtr((predicted["y_low"] - truth) / case.noise)
    return {"ratio": widths[1] / widths[0], "coverage": inside.mean()}


def chance(case: Case) -> Scores:
    """The stated and the true chance of meeting a limit at the recommendation, when a goal pushes against it."""
    rate = 20 + case.runs @ case.push + case.rng(7).normal(0, 0.02, len(case.runs))
    responses = {"rate": "maximize", "y": {"at_least": case.limit}}
    chosen = Study(case.frame().assign(rate=rate.round(3)), responses=responses).run(jobs=1).recommendation
    if chosen is None or chosen.limit_chance is None:
        return {"states one": 0}
    true = true_chance(case, case.on_cube(chosen.settings)[None])[0]
    return {"states one": 1, "stated": chosen.limit_chance, "true": true, "excess": chosen.limit_chance - true}


def window(case: Case) -> Scores:
    """The volume of the 95% window, where 40% of the box is in spec, and the true chance at its worst place."""
    ranges = Study(case.frame(), responses={"y": {"at_least": case.limit}}).window(jobs=1).ranges
    if ranges is None:
        return {"found": 0, "volume": 0}
    low, high = (case.on_cube(ranges[end].to_dict()) for end in ("low", "high"))
    places = low + (3 * case.sample - 1).clip(0, 1) * (high - low)
    return {"found": 1, "volume": np.prod(high - low), "under 80%": true_chance(case, places).min() < 0.8}


def failure(case: Case) -> Scores:
    """Whether the fastest run is recommended although its porosity was measured far out of spec."""
    rng, frame = case.rng(8), case.frame().drop(columns="y")
    speed = case.runs @ np.abs(case.push)
    porosity = 0.8 + 0.5 * speed / speed.max() + rng.normal(0, 0.05, len(speed))
    is_fastest = (case.runs == case.runs[speed.argmax()]).all(axis=1)
    porosity[is_fastest] = rng.uniform(5, 12, is_fastest.sum())
    frame = frame.assign(rate=(20 + speed + rng.normal(0, 0.02, len(speed))).round(3), porosity=porosity.round(2))
    chosen = Study(frame, responses={"rate": "maximize", "porosity": {"at_most": 2}}).run(jobs=1).recommendation
    if chosen is None:
        return {"recommends": 0, "that run": 0, "beside or beyond it": 0}
    offset = case.on_cube(chosen.settings) - case.runs[speed.argmax()]
    return {"recommends": 1, "that run": np.abs(offset).max() < 1e-6, "beside or beyond it": offset.min() > -0.1}


PARTS: dict[str, tuple[Callable[[Case], Scores], tuple[str, ...]]] = {
    "gain": (gain, tuple(FAMILIES)),
    "width": (width, ("dome", "plane")),
    "chance": (chance, tuple(FAMILIES)),
    "window": (window, tuple(FAMILIES)),
    "failure": (failure, ("plane", "dome")),
}


def summary(scores: pd.DataFrame) -> pd.DataFrame:
    families = scores.index.get_level_values("family")
    totals = {"all": scores, "smooth": scores[families != "cliff"], "set aside": scores[families.isin(SET_ASIDE)]}
    totals["for quadratics"] = scores[scores.index.get_level_values("design").isin(FOR_QUADRATICS)]
    groups = [*scores.groupby("family", sort=False), *scores.groupby("design", sort=False), *totals.items()]
    table = pd.DataFrame({name: group.mean() for name, group in groups}).T
    table["studies"] = [len(group) for _, group in groups]
    if "textbook" in table:
        table["ratio"] = table["ours"] / table["textbook"]
    if "excess" in table:
        table["standard error"] = [group["excess"].sem() for _, group in groups]
    return table[table["studies"] > 0]


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("parts", nargs="*", default=list(PARTS))
    parser.add_argument("--seeds", type=int, default=6)
    parser.add_argument("--first-seed", type=int, default=1000, help="The seeds below 1000 were used in tuning.")
    parser.add_argument("--tuning", action="store_true")
    parser.add_argument("--save", help="A prefix for CSV files with the scores of every study.")
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed + options.seeds)
    with Pool(int(os.environ.get("JOBS", os.cpu_count()))) as workers:
        for part in options.parts:
            score, families = PARTS[part]
            families = [family for family in families if not (options.tuning and family in SET_ASIDE)]
            keys = pd.MultiIndex.from_product([families, DESIGNS, seeds], names=["family", "design", "seed"])
            scores = pd.DataFrame(workers.map(score, itertools.starmap(Case, keys), 1), keys, dtype=float)
            if options.save:
                scores.to_csv(f"{options.save}{part}.csv")
            print(f"{part}\n{summary(scores.dropna(how='all')).round(3).to_string()}\n", flush=True)


if __name__ == "__main__":
    main()
