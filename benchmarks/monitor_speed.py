"""CPU time of signal features, the network and the monitor, on generated signals. The arguments name the parts to run.

PyTorch runs under TORCH_PYTHON and tsfresh under TSFRESH_PYTHON, if those are set.
"""

import compileall
import os
import subprocess
import sys
import tempfile
import time
import timeit
from pathlib import Path

import numpy as np
import pandas as pd
from speed import SETPOINT, process, show

import setpoint
from setpoint._support.jobs.threads import single_threaded
from setpoint.signals.extraction import extract_features
from setpoint.signals.recipe import Recipe
from setpoint.signals.recordings.channels import recording_of

HERE = Path(__file__).parent
TEN_FITS = """
import sys, numpy as np
from setpoint.models.multitask import Architecture, TrainingSet, train_networks
sets = np.load(sys.argv[1])
training = [TrainingSet(*some) for some in zip(*sets.values(), range(10))]
train_networks(Architecture(heads=((20, 10), (10, 5))), training, 3)
"""


def features(folder: Path) -> None:
    """Ours includes the checks for flat, clipped and corrupt channels."""
    for length in (200_000, 200_003, 131_101, 9_001):
        np.save(folder / "x.npy", channels := np.random.default_rng(0).normal(5, 1, (30, length)))
        with single_threaded():
            recording = recording_of(channels)
            ours = min(
                timeit.repeat(lambda r=recording: extract_features(r, Recipe()), timer=time.process_time, number=1)
            )
        print(f"30 channels of {length:,}: {ours:.3f} s", end="")
        for peer in ("plain", "tsfresh"):
            words = os.environ.get("TSFRESH_PYTHON", sys.executable), HERE / "peer_features.py", peer, folder / "x.npy"
            theirs = float(subprocess.check_output(words, env=os.environ | {"OPENBLAS_NUM_THREADS": "1"}))
            print(f"; {peer} {theirs:.3f} s, {theirs / ours:.1f} times", end="")
        print(flush=True)


def network(folder: Path) -> None:
    """The paper's size: 91 cuts of 66 features and 3 parameters, and two tasks. Imports and compilation count."""
    x = np.random.default_rng(0).random((10, 91, 69))
    np.savez(sets := folder / "sets.npz", x=x, y=np.stack([x[..., :9].mean(axis=2), x[..., 0] * x[..., 68]], axis=2))
    show("Ten networks", ours := process(sys.executable, "-c", TEN_FITS, sets))
    peer = process(os.environ.get("TORCH_PYTHON", sys.executable), HERE / "peer_network.py", sets)
    show(f"Eager PyTorch, {peer[0] / ours[0]:.1f} times our CPU", peer)


def example(folder: Path) -> None:
    process(*SETPOINT, "example", "milling-monitoring", folder := folder / "example")
    words = folder / "generated-cuts.csv", "--trim", "auto", "--out", folder / "f.csv"
    show("setpoint signals, the example", process(*SETPOINT, "signals", *words))
    show("with the chatter check", process(*SETPOINT, "signals", *words, "--hammer", folder / "hammer.csv"))
    words = folder / "f.csv", "--response", "wear", "--response", "roughness", "--group", "tool", "--out", folder
    show("setpoint monitor fit", process(*SETPOINT, "monitor", "fit", *words, "--at-most", "wear=150"))
    given = {"spindle": 1114, "feed": 0.08, "depth": 0.3}
    words = folder / "model.setpoint", folder / "new-tool", *(f"--given={name}={v}" for name, v in given.items())
    show("setpoint monitor predict, 12 cuts", process(*SETPOINT, "monitor", "predict", *words, repeats=3))
    lines = (folder / "new-tool" / "cut-05.csv").read_text().splitlines(keepends=True)
    (path := folder / "second.csv").write_text("".join(lines[:5004]))
    tool, array = (
        setpoint.load_monitor(folder / "model.setpoint").new_tool(given),
        np.loadtxt(lines[4:5004], delimiter=","),
    )
    for label, cut in (("an array", array), ("a CSV file", path)):
        seconds = timeit.repeat(lambda cut=cut: tool.cut(cut), number=1, repeat=200)
        print(f"One second of three channels at 5 kHz, from {label}: {1000 * np.median(seconds):.1f} ms")


def large(folder: Path) -> None:
    rng = np.random.default_rng(0)
    for count in (20, 200):
        (recordings := folder / str(count)).mkdir()
        for k in range(count):
            np.save(recordings / f"{k}.npy", rng.standard_normal((500_000, 3), dtype=np.float32))
        words = "signals", recordings, "--out", folder / f"{count}.csv"
        show(f"setpoint signals, {count} recordings of 3 channels of 500,000", process(*SETPOINT, *words))
    for tools, cuts in ((20, 50), (50, 200)):
        wear = rng.gamma(2, rng.lognormal(0, 0.3, (tools, 1)), (tools, cuts)).cumsum(axis=1).ravel()
        frame = pd.DataFrame(rng.normal(1e3 + np.outer(wear, rng.normal(0, 0.2, 132)), 20).round(2)).add_prefix("f")
        frame.assign(tool=np.repeat(range(tools), cuts), wear=wear.round(1)).to_csv(folder / "f.csv", index=False)
        words = folder / "f.csv", "--response", "wear", "--group", "tool", "--out", folder
        show(f"setpoint monitor fit, {tools} tools of {cuts} cuts", process(*SETPOINT, "monitor", "fit", *words))
        words = folder / "model.setpoint", folder / "f.csv"
        show("setpoint monitor predict, the same", process(*SETPOINT, "monitor", "predict", *words))


if __name__ == "__main__":
    compileall.compile_dir(Path(setpoint.__file__).parent, quiet=1)
    parts = {part.__name__: part for part in (features, network, example, large)}
    with tempfile.TemporaryDirectory() as scratch:
        for name in sys.argv[1:] or parts:
            parts[name](Path(scratch))
