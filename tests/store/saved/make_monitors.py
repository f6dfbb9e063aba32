"""Save monitors of generated signals in the current format, with their estimates. Run once for each new format."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from setpoint import fit_monitor
from setpoint._support.store.container import FORMAT

here, rng = Path(__file__).parent, np.random.default_rng(0)
cuts = pd.DataFrame({"file": [f"{k}.npy" for k in range(18)], "tool": np.repeat([1, 2, 3], 6)})
cuts = cuts.assign(time=np.tile(np.arange(6) * 2.5, 3), feed=cuts["tool"] / 10, coolant=["dry"] * 6 + ["wet"] * 12)
cuts["wear"] = cuts["time"] * (1 + cuts["feed"]) + rng.random(18)
network = {f"{kind}_{k}": 4 for kind in ("denoising", "contractive") for k in (1, 2, 3)} | {"epochs": 50}
with tempfile.TemporaryDirectory() as folder:
    for name, wear in zip(cuts["file"], cuts["wear"], strict=True):
        np.save(Path(folder, name), rng.normal(20 + wear, 1 + wear / 9, 200).astype(np.float32))
    if not (here / "cuts").exists():
        (here / "cuts").mkdir()
        cuts[6:11].drop(columns="wear").to_csv(here / "cuts" / "cuts.csv", index=False)
        for name in cuts["file"][6:11]:
            np.save(here / "cuts" / name, np.load(Path(folder, name)))
    for model in ("default", "tuned-kelm", "network"):
        options = {"folder": folder, "rate": 100, "trim": "5%", "level": 2, "limits": {"wear": 12}, "network": network}
        monitor = fit_monitor(cuts, "wear", "tool", model=model, **options).monitor
        monitor.save(path := here / f"format-{FORMAT}" / f"monitor-{model}.setpoint")
        monitor.predict(here / "cuts" / "cuts.csv").iloc[:, :-1].to_csv(path.with_suffix(".csv"), index=False)
