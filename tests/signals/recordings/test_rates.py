"""No sampling rate is misread in silence, and the user's always wins."""

import nptdms
import numpy as np
import pandas as pd
import pytest
from scipy import io

from setpoint import SetpointError, extract_signals
from setpoint.signals.recordings.reading import read_recording

NOISE = np.random.default_rng(0).normal(0, 1, 6000)
EVEN = np.arange(6000) / 2000


def tone(hertz, rate, seconds=1.0):
    return np.sin(2 * np.pi * hertz * np.arange(round(rate * seconds)) / rate)


def frequency(table, channel):
    return np.sqrt(table[f"{channel}_power_mean_square_frequency"].to_numpy())


def with_times(tmp_path, times, header="time [s]", preamble=""):
    text = pd.DataFrame({header: times, "Fx": NOISE[: len(times)]}).to_csv(index=False)
    (tmp_path / "cut.csv").write_text(preamble + text, encoding="utf-8", newline="")
    return read_recording(tmp_path / "cut.csv")


def test_a_shafts_rate_is_not_the_sampling_rate(command, cases):
    done = command("signals", cases / "recordings" / "two-rates-named")
    assert "gs at 10000 Hz" in done.text
    assert 'not "rate"' in done.text


def test_a_pause_leaves_the_rate_as_it_is(command, cases):
    done = command("signals", cases / "recordings" / "pause")
    assert "Fx at 2000 Hz" in done.text
    assert "1 pause, 4 s in all" in done.text


@pytest.mark.parametrize("case", ["two-rates-named", "pause", "segments", "slower-channel"])
def test_a_given_rate_wins(cases, case):
    own = extract_signals(cases / "recordings" / case)
    given = extract_signals(cases / "recordings" / case, rate=3 * own.recipe.rate)
    for channel in own.recipe.channels:
        assert frequency(given.table, channel) == pytest.approx(3 * frequency(own.features, channel))
    assert "--rate overrules" in given.text("command")
    assert "--rate" not in str(given)


@pytest.mark.parametrize(
    ("variables", "rate"),
    [
        ({"rate": 25, "Fs": 8000}, 8000),
        ({"SamplingRate": 8000, "rate": 25}, 8000),
        ({"shaft": {"rate": 25}, "daq": {"sample_rate": 8000}}, 8000),
        ({"fs_kHz": 8}, 8000),
        ({"dt": 0.000125}, 8000),
        ({"dt_ms": 0.125}, 8000),
        ({"fs": "8 kHz"}, 8000),
        ({"fs": 8000, "feed_rate": 300, "spindle_freq": 20}, 8000),
        ({"fs": 25, "sr": 8000, "t": np.arange(6000) / 8000}, 8000),
        ({"feed_rate": 300}, None),
    ],
)
def test_named_values_give_the_rate(tmp_path, variables, rate):
    io.savemat(tmp_path / "cut.mat", {"x": NOISE} | variables)
    assert read_recording(tmp_path / "cut.mat").rate == rate


@pytest.mark.parametrize("variables", [{"fs": 25, "sr": 8000}, {"fs": 25, "rate": 8000}])
def test_rates_that_are_equally_likely_stop_until_the_user_says(tmp_path, variables):
    np.savez(tmp_path / "cut.npz", x=tone(100, 8000), **variables)
    with pytest.raises(SetpointError, match=r"25 or 8000 Hz\. Say which with rate"):
        extract_signals(tmp_path)
    assert frequency(extract_signals(tmp_path, rate=8000).table, "x") == pytest.approx(100)


@pytest.mark.parametrize(
    ("preamble", "rate"),
    [
        ("Sample rate (ch1): 2000 Hz", 2000),
        ("Sampling rate: 0.5 ms", 2000),
        ("Sampling period: 3 s\nSampling rate: 2 kHz", 2000),
        ("dt = 500 \N{MICRO SIGN}s", 2000),
        ("Sample rate: 2000\nScan rate: 500", None),
    ],
)
def test_a_preamble_gives_the_rate(tmp_path, preamble, rate):
    lines = [preamble, "Fx,Fy", *(f"{x:.4f},{-x:.4f}" for x in NOISE[:200])]
    (tmp_path / "cut.csv").write_text("\n".join(lines), encoding="utf-8")
    assert read_recording(tmp_path / "cut.csv").rate == rate


STAMPS = pd.Timestamp("2026-05-01 23:59:59") + pd.to_timedelta(EVEN + 7 * (EVEN >= 2), unit="s")
BROKEN = {
    "a pause at once": (EVEN + 9 * (EVEN > 0.01), "1 pause"),
    "many pauses": (EVEN + 0.3 * (np.arange(6000) // 200), "29 pauses"),
    "bursts": (EVEN + np.arange(6000) // 30, "199 pauses"),
    "lost samples": (np.delete(EVEN, [700, 2000, 2001, 4100]), "3 pauses"),
    "a clock that starts again": (np.tile(EVEN[:500], 12), "goes back 11 times"),
    "stamps": (STAMPS.strftime("%Y-%m-%d %H:%M:%S.%f"), "1 pause, 7 s"),
    "German stamps": (STAMPS.strftime("%d.%m.%Y %H:%M:%S.%f"), "1 pause, 7 s"),
    "times of day over midnight": (STAMPS.strftime("%H:%M:%S.%f"), "1 pause, 7 s"),
    "rounded times with a pause": ((EVEN + 5 * (EVEN >= 1)).round(3), "1 pause"),
}


@pytest.mark.parametrize("kind", BROKEN)
def test_breaks_in_the_times_are_named_and_do_not_change_the_rate(tmp_path, kind):
    times, words = BROKEN[kind]
    recording = with_times(tmp_path, times)
    assert recording.channels == ("Fx",)
    assert recording.rate == pytest.approx(2000, rel=0.002)
    assert words in recording.remarks[0]
    np.testing.assert_allclose(recording.samples[0], NOISE[: len(times)])


UNBROKEN = {
    "jitter": (EVEN + np.random.default_rng(1).uniform(0, 1e-4, 6000), "time [s]", 2000),
    "rounded to a step": ((np.arange(6000) / 990).round(3), "time [s]", 990),
    "coarser than a step": ((np.arange(6000) / 25600).round(3), "time [s]", 25600),
    "whole seconds": (np.floor(np.arange(6000) / 500 + 0.4), "time [s]", 500),
    "single precision": ((EVEN + 600).astype(np.float32), "time [s]", 2000),
    "milliseconds since 1970": (1_800_000_000_000 + np.arange(6000), "timestamp", 1000),
    "another language": (EVEN * 1000, "Czas [ms]", 2000),
}


@pytest.mark.parametrize("kind", UNBROKEN)
def test_rounding_and_jitter_are_no_pauses(tmp_path, kind):
    times, header, rate = UNBROKEN[kind]
    recording = with_times(tmp_path, times, header)
    assert recording.rate == pytest.approx(rate, rel=0.005)
    assert recording.remarks == ()


@pytest.mark.parametrize(
    ("times", "header", "preamble", "words"),
    [
        (np.append(EVEN[:2000], 1 + 2 * EVEN[:4000]), "time [s]", "", "unevenly"),
        (np.append(EVEN[:4000], 2 + 2 * EVEN[:2000]), "time [s]", "", "unevenly"),
        (EVEN, "time [s]", "Sample rate: 5000\n", "though the file states 5000"),
        (EVEN * 1000, "time", "", "taken to be in seconds"),
    ],
)
def test_a_doubtful_rate_is_named(tmp_path, times, header, preamble, words):
    assert words in with_times(tmp_path, times, header, preamble).remarks[0]


def test_a_rising_temperature_is_no_clock(tmp_path):
    recording = with_times(tmp_path, 20 + EVEN, "T [°C]")
    assert recording.channels == ("T", "Fx")
    assert recording.rate is None


FAST, SLOW = tone(300, 4000) + 1e-5 * NOISE[:4000], 100 + tone(50, 1000) + 1e-5 * NOISE[:1000]


def as_tdms(folder):
    channels = [
        nptdms.ChannelObject("cut", "force", SLOW, {"wf_increment": 1e-3, "unit_string": "N"}),
        nptdms.ChannelObject("cut", "vib", FAST, {"wf_increment": 2.5e-4}),
    ]
    with nptdms.TdmsWriter(folder / "cut.tdms") as writer:
        writer.write_segment(channels)


def as_structures(folder):
    io.savemat(folder / "cut.mat", {"a": {"vib": FAST, "fs": 4000}, "b": {"force": SLOW, "fs": 1000, "unit": "N"}})


def as_paired_names(folder):
    np.savez(folder / "cut.npz", vib=FAST, force=SLOW, fs_vib=4000, force_fs=1000, force_unit="N")


def as_arrays_of_times(folder):
    times = {"t_vib": np.arange(4000) / 4000, "t_force": np.arange(1000) / 1000}
    np.savez(folder / "cut.npz", vib=FAST, **{"force [N]": SLOW}, **times)


def sparse_table():
    force = pd.Series(SLOW, index=np.arange(0, 4000, 4)).reindex(range(4000))
    return pd.DataFrame({"time": np.arange(4000) / 4000, "vib": FAST, "force [N]": force})


def as_sparse_column(folder):
    sparse_table().to_csv(folder / "cut.csv", index=False)


def as_ragged_rows(folder):
    lines = sparse_table().to_csv(index=False).splitlines()
    (folder / "cut.csv").write_text("\n".join(line.rstrip(",") for line in lines))


def as_two_columns_of_times(folder):
    fast = pd.DataFrame({"Time": np.arange(4000) / 4000, "vib": FAST})
    slow = pd.DataFrame({"Time": np.arange(1000) / 1000, "force [N]": SLOW})
    pd.concat([fast, slow], axis=1).to_csv(folder / "cut.csv", index=False)


def as_labview(folder):
    table = pd.DataFrame({"X_Value": np.nan, "vib": pd.Series(FAST), "force": pd.Series(SLOW)})
    preamble = "LabVIEW Measurement\nY_Unit_Label\tg\tN\nDelta_X\t0.00025\t0.001\n"
    (folder / "cut.lvm").write_text(preamble + table.to_csv(index=False, sep="\t"), newline="")


def as_sheets(folder):
    with pd.ExcelWriter(folder / "cut.xlsx") as book:
        pd.DataFrame({"time": np.arange(4000) / 4000, "vib": FAST}).to_excel(book, sheet_name="a", index=False)
        pd.DataFrame({"time": np.arange(1000) / 1000, "force [N]": SLOW}).to_excel(book, sheet_name="b", index=False)


@pytest.mark.parametrize(
    "write",
    [
        as_tdms,
        as_structures,
        as_paired_names,
        as_arrays_of_times,
        as_sparse_column,
        as_ragged_rows,
        as_two_columns_of_times,
        as_labview,
        as_sheets,
    ],
)
def test_each_channel_has_its_own_rate_and_unit(tmp_path, write):
    write(tmp_path)
    found = extract_signals(tmp_path)
    assert frequency(found.table, "vib") == pytest.approx(300)
    assert frequency(found.table, "force") == pytest.approx(50)
    assert "force [N] at 1000 Hz" in " ".join(str(found).split())
    assert found.table["signal_fault"].isna().all()


def test_a_slower_channel_can_be_chosen(cases):
    found = extract_signals(cases / "recordings" / "slower-channel", channels=["force"])
    assert "force at 2000 Hz" in str(found)
    assert found.table["force_mean"][0] == pytest.approx(100, abs=0.01)


def test_windows_cover_the_same_seconds_of_every_channel(tmp_path):
    np.savez(tmp_path / "cut.npz", vib=FAST, force=np.sqrt(np.arange(1000.0)), fs_vib=4000, fs_force=1000)
    found = extract_signals(tmp_path, window=0.25, trim="0.25s")
    assert found.table["force_energy"].tolist() == pytest.approx([374.5, 624.5])
    assert "force" in found.report()


def test_chatter_is_sought_in_each_channel_at_its_own_rate(tmp_path):
    noise = np.random.default_rng(0).normal(0, 0.05, 8000)
    force = tone(20, 2000) + tone(610, 2000) + noise[:2000]
    np.savez(tmp_path / "cut.npz", vib=tone(20, 8000) + noise, force=force, fs_vib=8000, fs_force=2000)
    table = extract_signals(tmp_path, natural_frequency=600, spindle=1200).table
    assert table["chatter_frequency [Hz]"][0] == pytest.approx(610, abs=1)


def test_a_shorter_array_without_a_rate_is_named_and_can_be_chosen(tmp_path):
    np.savez(tmp_path / "cut.npz", vib=FAST, force=SLOW, fs=4000)
    assert 'Left out of cut.npz: "force"' in str(extract_signals(tmp_path))
    chosen = extract_signals(tmp_path, channels=["force"]).table
    assert frequency(chosen, "force") == pytest.approx(50)
    assert "no rate of its own" in chosen["signal_fault"][0]
