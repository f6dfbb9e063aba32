import io
import shlex
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import setpoint
from setpoint.starting.files import copy_example

GIVEN = {"spindle": 1114, "feed": 0.08, "depth": 0.3}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    copy_example("milling-monitoring", folder := tmp_path_factory.mktemp("milling"))
    return folder


@pytest.fixture(scope="module")
def monitor(folder):
    return setpoint.fit_monitor(
        folder / "generated-cuts.csv", "wear", "tool", trim="auto", limits={"wear": 150}
    ).monitor


def test_the_readmes_commands(command, folder):
    shutil.copytree(folder, ".", dirs_exist_ok=True)
    lines = [line for line in Path("README.txt").read_text().splitlines() if line.startswith("  setpoint")]
    signals, fit, predict = (command(*shlex.split(line)[1:]) for line in lines[:3])
    assert "1 of 96 cuts checked: T3-09.csv" in signals.text and "T5-04.csv: Fz is flat" in signals.text
    assert "wear [µm] good" in fit.text and "roughness [µm] good" in fit.text
    advice = pd.read_csv(io.StringIO(predict.out))["advice"]
    assert (advice.iloc[0], advice.iloc[-1]) == ("keep cutting", "change the tool: wear")
    assert "GENERATED" in Path("recordings/T1-01.csv").read_text()


def test_a_folder_files_and_arrays_give_the_same_estimates(monitor, folder):
    whole, by_file, by_array = (
        monitor.predict(folder / "new-tool", GIVEN),
        monitor.new_tool(GIVEN),
        monitor.new_tool(GIVEN),
    )
    for row in whole.to_dict("records"):
        path = folder / "new-tool" / row["file"]
        for found in (by_file.cut(path), by_array.cut(np.loadtxt(path, delimiter=",", skiprows=4))):
            assert (found["wear_high"], found["advice"]) == (pytest.approx(row["wear_high"]), row["advice"])


def test_following_waits_for_each_file_and_survives_a_bad_one(monitor, folder, tmp_path):
    shutil.copy(folder / "new-tool" / "cut-01.csv", tmp_path)
    rows = monitor.follow(tmp_path, GIVEN, settle=0.05, idle=0.3)
    first = next(rows)
    (tmp_path / "cut-02.csv").write_text("no samples")
    shutil.copy(folder / "new-tool" / "cut-03.csv", tmp_path)
    found = pd.DataFrame([first, *rows])
    assert found["signal_fault"].notna().tolist() == [False, True, False]
    assert found["advice"].tolist() == ["keep cutting", "check the sensors", "keep cutting"]
    np.testing.assert_allclose(found["wear_predicted"], monitor.predict(tmp_path, GIVEN)["wear_predicted"])


def test_a_dead_channel_does_not_clear_the_tool(monitor, folder):
    tool, forces = monitor.new_tool(GIVEN), pd.read_csv(folder / "new-tool" / "cut-01.csv", skiprows=[0, 1, 3])
    assert tool.cut(forces)["advice"] == "keep cutting"
    found = tool.cut(forces.assign(Fy=0.0))
    assert (found["advice"], found["extrapolates"], found["signal_fault"]) == ("check the sensors", True, "Fy is flat")


def test_a_refused_parameter_does_not_stay_with_the_tool(monitor, folder):
    tool = monitor.new_tool(GIVEN)
    recording = folder / "new-tool" / "cut-01.csv"
    with pytest.raises(setpoint.SetpointError, match="not a cutting parameter"):
        tool.cut(recording, {"fed": 0.1})
    assert tool.cut(recording, {"feed": 0.08})["advice"] == "keep cutting"


def test_the_windows_of_a_cut_count_as_one_cut(folder):
    cuts = pd.read_csv(folder / "generated-cuts.csv")[:36]
    windows = setpoint.extract_signals(cuts, folder=folder, window=0.5).table
    direct, stored = (
        setpoint.fit_monitor(cuts, "wear", "tool", folder=folder, window=0.5),
        setpoint.fit_monitor(windows, "wear", "tool"),
    )
    assert (len(windows), len(direct.held_out)) == (108, 36)
    np.testing.assert_allclose(direct.held_out["wear_predicted"], stored.held_out["wear_predicted"], rtol=0.05)
    from_files, from_table = direct.monitor.predict(cuts, folder=folder), direct.monitor.predict(windows)
    np.testing.assert_allclose(from_files["wear_predicted"], from_table["wear_predicted"])


def test_the_command_follows_a_folder(command, monitor, folder):
    monitor.save("m.setpoint")
    words = "monitor", "predict", "m.setpoint", folder / "new-tool", *(f"--given={k}={v}" for k, v in GIVEN.items())
    whole, followed = command(*words), command(*words, "--follow", "--settle", 0, "--idle", 0.1)
    pd.testing.assert_frame_equal(*(pd.read_csv(io.StringIO(done.out)) for done in (whole, followed)))
    assert "--given" in command(*words[:-1]).text


def test_a_recording_at_another_rate_is_not_used(monitor, folder, tmp_path):
    (tmp_path / "a.csv").write_text((folder / "new-tool" / "cut-01.csv").read_text().replace(",5000", ",10000", 1))
    assert "10000 Hz" in monitor.new_tool(GIVEN).cut(tmp_path / "a.csv")["signal_fault"]


def test_the_wavelet_search_reads_the_recordings_again(folder):
    vary, cuts = {"wavelet": ["db3", "sym8"]}, pd.read_csv(folder / "generated-cuts.csv")[:36]
    found = setpoint.search_monitor(cuts, "wear", "tool", vary=vary, repeats=1, network={"epochs": 10}, folder=folder)
    assert found.trials["wavelet"].tolist() == ["db3", "sym8"] and found.trials["wear_mae"].is_unique
