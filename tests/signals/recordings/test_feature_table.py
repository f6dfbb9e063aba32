import json
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from setpoint import SetpointError, extract_signals
from setpoint.signals import signal_features

RATE = 2000


def cut(seed, length=4000):
    t = np.arange(length) / RATE
    return 10 + np.sin(2 * np.pi * 40 * t)[:, None] + np.random.default_rng(seed).normal(0, 0.2, (length, 2))


def save(path, samples):
    np.savez(path, x=samples[:, 0], y=samples[:, 1], fs=RATE)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "cuts").mkdir()
    for k in (1, 2, 10):
        save(tmp_path / "cuts" / f"cut{k}.npz", cut(k, 4000 + k))
    return tmp_path / "cuts"


def test_a_cuts_features_are_the_same_alone_or_in_a_batch(folder):
    table = extract_signals(folder, jobs=2).table
    assert table["file"].tolist() == ["cut1.npz", "cut2.npz", "cut10.npz"]
    alone = extract_signals(pd.DataFrame({"file": ["cut10.npz"]}), folder=folder, jobs=1).table
    assert alone.iloc[0].equals(table.iloc[2].rename(0))
    assert (
        table.filter(like="y_").filter(regex="^y_").iloc[2].tolist()
        == signal_features(cut(10, 4010)[:, 1], RATE).tolist()
    )


def test_bad_recordings_are_named_and_the_rest_go_on(folder):
    (folder / "empty.csv").touch()
    (folder / "broken.npz").write_bytes((folder / "cut1.npz").read_bytes()[:900])
    save(folder / "flat.npz", cut(3) * [1, 0])
    save(folder / "clipped.npz", cut(4).clip(max=10.8))
    save(folder / "absurd.npz", cut(5) * [1e34, 1])
    found = extract_signals(folder)
    table = found.table.set_index("file")
    for name, fault in {"empty.csv": "empty", "broken.npz": "corrupt", "flat.npz": "y is flat"}.items():
        assert fault in table.loc[name, "signal_fault"] and name in str(found)
    assert "x is clipped" in table.loc["clipped.npz", "signal_fault"]
    assert table.loc["absurd.npz"].isna()[["x_mean", "y_mean"]].tolist() == [True, False]
    assert table["x_mean"].dropna().index.tolist() == ["clipped.npz", "cut1.npz", "cut2.npz", "cut10.npz", "flat.npz"]


def test_windows_are_rows_that_keep_their_cuts_columns(folder):
    cuts = pd.DataFrame({"file": ["cut1.npz", "cut2.npz"], "wear": [0.1, 0.2]})
    table = extract_signals(cuts, folder=folder, window=0.5, trim="0.25s").table
    assert table["wear"].tolist() == [0.1] * 3 + [0.2] * 3
    assert table["window_start [s]"].tolist() == [0.25, 0.75, 1.25] * 2
    assert table["x_mean"][1] == pytest.approx(cut(1, 4001)[1500:2500, 0].mean())


def test_memory_follows_one_recording(folder):
    save(folder / "long.npz", cut(0, 100_000))

    def peak(count):
        tracemalloc.start()
        extract_signals(pd.DataFrame({"file": ["long.npz"] * count}), folder=folder, jobs=1)
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    peak(1)
    assert peak(30) < 1.3 * peak(3)


def test_the_table_serves_other_commands(command, folder):
    rng = np.random.default_rng(0)
    feeds = rng.permutation(np.linspace(1, 3, 16)).round(2)
    for k, feed in enumerate(feeds):
        save(folder / f"{k}.npz", cut(k) * feed)
    runs = pd.DataFrame({"File": [f"cuts\\{k}.npz" for k in range(16)], "feed": feeds, "Ra": (feeds**2).round(2)})
    runs.to_csv("cuts.csv", sep=";", decimal=",", index=False)
    assert command("signals", "cuts.csv", "--out", "features.xlsx", "--channels", "x").status == 0
    done = command("run", "features.xlsx", "--minimize", "Ra")
    assert done.status == 0 and "good" in done.text


def test_it_never_writes_over_the_users_table(command, folder):
    Path("cuts.csv").write_text(text := "file,wear\ncuts/cut1.npz,1\ncuts/cut2.npz,2\n")
    Path("mine.csv").write_text(text)
    for target in ("cuts.csv", "mine.csv"):
        assert command("signals", "cuts.csv", "--out", target).status == 2
        assert Path(target).read_text() == text
    assert [command("signals", "cuts.csv").status for _ in range(2)] == [0, 0]
    written = pd.read_csv("features.csv")
    for typed in ({"roughness": [0.4, 0.5]}, {"wear": [1, 3]}):
        written.assign(**typed).to_csv("features.csv", index=False)
        assert "left as it is" in command("signals", "cuts.csv").text
    written.assign(wear=[1, None]).to_csv("features.csv", index=False)
    assert command("signals", "cuts.csv").status == 0


def test_further_options_keep_a_tables_recipe(folder):
    table = extract_signals(folder, trim="10%").table
    again = extract_signals(table, folder=folder, wavelet="db4").table
    assert again["x_mean"].equals(table["x_mean"]) and not again["x_low_max"].equals(table["x_low_max"])


def test_the_users_own_chatter_column_is_kept(folder):
    cuts = pd.DataFrame({"file": ["cut1.npz", "cut2.npz"], "chatter": ["heard", "quiet"]})
    checked = extract_signals(cuts, folder=folder, natural_frequency=500, spindle=2400).table
    assert checked["chatter"].tolist() == ["heard", "quiet"]
    assert checked["chatter (2)"].tolist() == ["no", "no"]
    for earlier in (checked, extract_signals(cuts, folder=folder).table):
        again = extract_signals(earlier, folder=folder, wavelet="db4").table
        assert again["chatter"].tolist() == ["heard", "quiet"]
        assert "chatter (2)" not in again


def test_faults_are_notes_with_codes_and_files(folder):
    (folder / "empty.csv").touch()
    save(folder / "flat.npz", cut(3) * [1, 0])
    signals = extract_signals(folder)
    assert [(note.code, note.data["files"]) for note in signals.warnings] == [
        ("unusable-recording", ["empty.csv"]),
        ("signal-fault", ["flat.npz"]),
    ]
    record = json.loads(json.dumps(signals.to_dict(), allow_nan=False))
    assert record["table"][3]["signal_fault"] == "is empty"


def test_figures_and_the_page_of_a_chosen_recording(folder, tmp_path):
    signals = extract_signals(folder)
    assert {"signal of x in cut1.npz", "band 4 of y in cut10.npz"} <= set(signals.figures())
    page = signals.save_report(tmp_path, "cut2").read_text(encoding="utf-8")
    assert "<h2>cut2.npz</h2>" in page
    assert "<h2>cut1.npz</h2>" not in page


def test_a_channel_in_another_unit_is_a_fault(tmp_path):
    for name, unit in (("a", "N"), ("b", "N"), ("c", "kN")):
        pd.DataFrame(cut(0), columns=[f"x [{unit}]", "y [N]"]).to_csv(tmp_path / f"{name}.csv", index=False)
    (tmp_path / "README.txt").write_text("Three cuts")
    table = extract_signals(tmp_path).table
    assert table["x_mean"].isna().tolist() == [False, False, True] and "kN" in table["signal_fault"][2]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"wavelet": "db33x"}, "db33"),
        ({"wavlet": "db3"}, "wavelet"),
        ({"trim": "half"}, "10%"),
        ({"channels": ["z"]}, "no channel"),
        ({"level": 12}, "too short"),
        ({"natural_frequency": 600}, "spindle"),
        ({"natural_frequency": 6000, "spindle": 1200}, "cannot be seen"),
    ],
)
def test_bad_options_are_explained(folder, options, words):
    with pytest.raises(SetpointError, match=words):
        extract_signals(folder, **options)
