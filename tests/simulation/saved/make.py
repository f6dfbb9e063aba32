"""Campaigns for later releases to take up. With release 0.2.0 on the path, `python make.py` writes 0.2.0.json."""

import contextlib
import json
import tempfile
from pathlib import Path

from setpoint import simulate

SOLVER = {"command": "./solve.sh", "templates": "case", "jobs": 1}
SOLVER_FILES = {
    "plan.csv": "a,y\n1,\n2,\n",
    "case/solve.sh": "#!/bin/sh\ncat job.inp\n",
    "case/job.inp": "y = {{a}}\n",
}
MODEL = {"model.py": "def simulate(a):\n    return {'y': -((a - 6) ** 2)}\n"}
STUDY = "[factors]\na = { low = 0, high = 10, step = 0.5 }\n[responses]\ny = { goal = 'maximize' }\n"

CAMPAIGNS = {
    "function": (MODEL | {"plan.csv": "a,y\n1,\n1,\n2.5,\n"}, {"source": "plan.csv", "simulator": "model.py:simulate"}),
    "adaptive": (
        MODEL | {"study.toml": STUDY},
        {"source": "study.toml", "simulator": "model.py:simulate", "budget": 9},
    ),
    "built-in": (
        {"plan.csv": "hole_diameter,mean_temperature\n2.5,\n"},
        {"source": "plan.csv", "simulator": "spray-cooling", "inputs": {"resolution": 0.5}},
    ),
    "solver": (SOLVER_FILES, {"source": "plan.csv", **SOLVER}),
    "littered": (SOLVER_FILES | {"case/Thumbs.db": "\0old"}, {"source": "plan.csv", **SOLVER}),
    "long number": (SOLVER_FILES | {"case/job.inp": "y = {{-a / 30000 * a}}\n"}, {"source": "plan.csv", **SOLVER}),
}
"""Each campaign's own files, and the arguments of `simulate`."""


def lay_out(files):
    for name, text in files.items():
        path = Path(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())
        path.chmod(0o755)


def made_by(name):
    files, arguments = CAMPAIGNS[name]
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        lay_out(files)
        simulate(**arguments)
        made = [*Path().glob("*-simulated.csv"), *Path().glob("*-runs/*.jsonl"), *Path().glob("*-runs/*/*.[ji][sn]*")]
        return {path.as_posix(): path.read_bytes().decode() for path in sorted(made)}


if __name__ == "__main__":
    record = json.dumps({name: made_by(name) for name in CAMPAIGNS}, indent=1)
    Path(__file__).with_name("0.2.0.json").write_text(record + "\n")
