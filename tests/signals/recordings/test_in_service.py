"""A monitor reads new recordings as it read those that it learned from."""

import shutil
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest
from scipy import io

from setpoint import fit_monitor, load_monitor
from setpoint.monitor import folder_watch

SAVED = Path(__file__).parents[2] / "store" / "saved"
CUTS = pd.read_csv(SAVED / "cuts" / "cuts.csv")


def record(path, wear, force_rate=500):
    rng = np.random.default_rng(round(100 * wear))
    with h5py.File(path, "w") as file:
        file["vib"] = rng.normal(0, 1 + wear, 1000)
        file["vib"].attrs["fs"] = 2000
        file["force"] = rng.normal(100 + 10 * wear, 1, 250)
        file["force"].attrs["fs"] = force_rate


@pytest.fixture(scope="module")
def training(tmp_path_factory):
    folder = tmp_path_factory.mktemp("training")
    cuts = pd.DataFrame({"file": [f"{k}.h5" for k in range(18)], "tool": np.repeat([1, 2, 3], 6)})
    cuts["wear"] = np.tile(np.arange(1, 7), 3) * (1 + cuts["tool"] / 10)
    for name, wear in zip(cuts["file"], cuts["wear"], strict=True):
        record(folder / name, wear)
    cuts.to_csv(folder / "cuts.csv", index=False)
    return folder / "cuts.csv"


@pytest.fixture(scope="module")
def monitor(training):
    return fit_monitor(training, "wear", "tool", level=2, jobs=1).monitor


@pytest.fixture
def tool(tmp_path):
    (tmp_path / "tool").mkdir()
    for k in (1, 2, 3):
        record(tmp_path / "tool" / f"{k}.h5", 1.2 * k)
    return tmp_path / "tool"


def test_channels_at_two_rates_serve_a_monitor(monitor, tool):
    estimates = monitor.predict(tool, jobs=1)
    assert estimates["wear_predicted"].tolist() == pytest.approx([1.2, 2.4, 3.6], abs=0.3)
    assert estimates["signal_fault"].isna().all()


def test_a_channel_at_another_rate_than_in_training_is_a_fault(monitor, tool):
    record(tool / "3.h5", 3.6, force_rate=250)
    assert monitor.predict(tool, jobs=1)["signal_fault"][2] == "force is sampled at 250 Hz, and not at 500"


def test_a_given_rate_also_wins_in_service(training, tool, tmp_path):
    fit_monitor(training, "wear", "tool", level=2, rate=4000, jobs=1).monitor.save(tmp_path / "model.setpoint")
    estimates = load_monitor(tmp_path / "model.setpoint").predict(tool, jobs=1)
    assert estimates["wear_predicted"].tolist() == pytest.approx([1.2, 2.4, 3.6], abs=0.3)
    assert "--rate overrules the 2000 Hz" in estimates["signal_fault"][0]


def test_following_waits_for_a_held_file_and_keeps_the_order(monitor, tool, held, caplog):
    held["2.h5"] = 6
    arriving = monitor.follow(tool, settle=0)
    rows = pd.DataFrame([next(arriving) for _ in range(3)])
    assert rows["file"].tolist() == ["1.h5", "2.h5", "3.h5"]
    assert rows["signal_fault"].isna().all()
    assert caplog.messages == ["Waiting for 2.h5, which another program holds open."]


def test_a_file_that_stays_held_is_named_and_does_not_stop_later_ones(monitor, tool, held, monkeypatch):
    monkeypatch.setattr(folder_watch, "PATIENCE", 0)
    held["2.h5"] = 1000
    arriving = monitor.follow(tool, settle=0)
    rows = pd.DataFrame([next(arriving) for _ in range(3)])
    assert rows["signal_fault"][1].startswith("is held open")
    assert rows["wear_predicted"].notna().tolist() == [True, False, True]


def with_a_shafts_rate(path, samples):
    io.savemat(path.with_suffix(".mat"), {"rate": 100, "sr": 8000, "ch1": samples})
    return path.with_suffix(".mat").name


def with_a_pause(path, samples):
    """Its mean rate is 100 Hz."""
    times = np.arange(200) / 200 + 0.995 * (np.arange(200) >= 100)
    pd.DataFrame({"time": times, "ch1": samples.astype(float)}).to_csv(path.with_suffix(".csv"), index=False)
    return path.with_suffix(".csv").name


@pytest.mark.parametrize("write", [with_a_shafts_rate, with_a_pause])
def test_a_monitor_of_0_2_keeps_the_rate_that_it_learned_at(tmp_path, write):
    names = [write(tmp_path / name, np.load(SAVED / "cuts" / name)) for name in CUTS["file"]]
    monitor = load_monitor(SAVED / "format-2" / "monitor-default.setpoint")
    estimates = monitor.predict(CUTS.assign(file=names), folder=tmp_path, jobs=1)
    expected = pd.read_csv(SAVED / "format-2" / "monitor-default.csv")
    np.testing.assert_allclose(estimates["wear_predicted"], expected["wear_predicted"], rtol=1e-6)
    assert "but taken at 100" in estimates["signal_fault"][0]


def test_a_workbook_of_cuts_in_a_tools_folder_does_not_age_the_tool(tmp_path):
    for name in CUTS["file"]:
        shutil.copy(SAVED / "cuts" / name, tmp_path)
    CUTS.to_excel(tmp_path / "0-cuts.xlsx")
    monitor = load_monitor(SAVED / "format-2" / "monitor-default.setpoint")
    estimates = monitor.predict(tmp_path, {"feed": 0.2, "coolant": "wet"}, cut_time=2.5, jobs=1)
    assert estimates["file"].tolist() == CUTS["file"].tolist()
