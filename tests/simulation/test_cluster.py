"""A real Dask scheduler and two workers, on loopback."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from distributed import Client

from setpoint import SetpointError, Study, extract_signals, simulate


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    folder, dask = tmp_path_factory.mktemp("dask"), [sys.executable, "-m", "dask"]
    shared = (
        "--host",
        "127.0.0.1",
        "--scheduler-file",
        folder / "s.json",
        "--no-dashboard",
        "--dashboard-address",
        "127.0.0.1:0",
    )
    commands = [["scheduler", "--port", "0"], *[["worker", "--no-nanny", "--nthreads", "1"]] * 2]
    processes = [
        subprocess.Popen([*dask, *words, *shared], cwd=folder, stderr=subprocess.DEVNULL) for words in commands
    ]
    with Client(scheduler_file=folder / "s.json", timeout=120, set_as_default=False) as client:
        client.wait_for_workers(2, timeout=120)
        yield json.loads((folder / "s.json").read_text())["address"], processes[1:], client
    for process in processes:
        process.kill()
        process.wait()


def tasks_done(client):
    return sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values())


def test_signals_and_compare_give_what_they_do_here(cluster, trials, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for k in range(5):
        np.save(f"{k}.npy", np.random.default_rng(k).normal(size=(3000, 2)))
    address, _, client = cluster
    assert extract_signals(".", scheduler=address).table.equals(extract_signals(".").table)
    assert tasks_done(client) == 5
    study, options = Study(trials, ["a", "b"], ["strength"]), {"models": "svr,knn", "folds": 3}
    assert study.compare(scheduler=address, **options).leaderboard.equals(study.compare(jobs=1, **options).leaderboard)
    assert tasks_done(client) > 5


def test_a_campaign_survives_a_worker_being_killed(cluster, model, until):
    sheet, (address, workers, _) = pd.DataFrame({"a": [100, 101, 102, 103, -1, 104], "y": None}), cluster
    with ThreadPoolExecutor() as pool:
        campaign = pool.submit(simulate, sheet, "model.py:simulate", scheduler=address)
        until(lambda: sum(a >= 100 for a in model()) == 2)
        workers[0].kill()
        Path("go").touch()
        simulation = campaign.result()
    assert model() == sorted(sheet["a"])
    assert simulation.sheet.equals(simulate(sheet, "model.py:simulate", out="here.csv").sheet)


def test_an_address_that_is_none(model):
    with pytest.raises(SetpointError, match="No Dask scheduler"):
        simulate(pd.DataFrame({"a": [1]}), "model.py:simulate", scheduler="nonsense://")
