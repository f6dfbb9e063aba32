"""No sample, channel or file is dropped or misread without a word."""

import numpy as np
import pandas as pd
import pytest

from setpoint import extract_signals
from setpoint.signals.recordings.files import list_folder
from setpoint.signals.recordings.reading import read_recording
from setpoint.signals.recordings.recording import RecordingError

X = np.random.default_rng(0).normal(50, 2, (900, 2)).round(3)
ROWS = [f"{k / 1000},{x},{y}" for k, (x, y) in enumerate(X)]


def read_lines(tmp_path, lines):
    (tmp_path / "cut.csv").write_text("\n".join(lines))
    return read_recording(tmp_path / "cut.csv")


def save(path, **more):
    np.savez(path, Fx=X[:, 0], Fy=X[:, 1], fs=1000, **more)


def test_labviews_segments_are_joined(command, cases):
    done = command("signals", cases / "recordings" / "segments")
    assert "Fx [N] and Fy [N] at 1000 Hz" in done.text
    assert pd.read_csv("features.csv")["Fx_mean"][0] == pytest.approx(150, abs=0.1)


@pytest.mark.parametrize(
    "header",
    [["t,Fx,Fy"], ["t,Fx,Fy", "s,N,N"], ["Block,7,", "Samples,300,300", "", "t,Fx,Fy"], ["# Part 1", "t,Fx,Fy"]],
    ids=str,
)
def test_a_repeated_header_is_left_out(tmp_path, header):
    recording = read_lines(tmp_path, [*header, *ROWS[:300], *header, *ROWS[300:600], *header, *ROWS[600:]])
    np.testing.assert_allclose(recording.samples, X.T)
    assert recording.rate == 1000
    assert "without samples" in recording.remarks[0]


@pytest.mark.parametrize("line", ["--- paused ---", "NaN,NaN,NaN", "Trigger,armed,", "Segment,2,300"])
def test_a_line_without_samples_is_left_out_and_quoted(tmp_path, line):
    recording = read_lines(tmp_path, ["t,Fx,Fy", *ROWS[:300], line, *ROWS[300:]])
    np.testing.assert_allclose(recording.samples, X.T)
    assert line.split(",")[0] in recording.remarks[0]


def test_a_remark_among_the_first_samples_loses_neither_them_nor_the_names(tmp_path):
    recording = read_lines(tmp_path, ["t,Fx,Fy", *ROWS[:2], "paused", *ROWS[2:]])
    assert recording.channels == ("Fx", "Fy")
    np.testing.assert_allclose(recording.samples, X.T)


def test_an_overload_of_every_channel_is_a_gap(tmp_path):
    recording = read_lines(tmp_path, ["t,Fx,Fy", *ROWS[:300], "0.3,OVER,OVER", *ROWS[301:]])
    assert np.isnan(recording.samples[:, 300]).all()


@pytest.mark.parametrize(
    ("first", "later"),
    [
        (["t,Fx,Fy"], ["t,Fy,Fx"]),
        (["t,Fx,Fy", "s,N,N"], ["t,Fx,Fy", "s,kN,kN"]),
        (["Sample rate,1000", "t,Fx,Fy"], ["Sample rate,500", "t,Fx,Fy"]),
    ],
)
def test_segments_that_differ_are_not_joined(tmp_path, first, later):
    with pytest.raises(RecordingError, match="part way"):
        read_lines(tmp_path, [*first, *ROWS[:300], *later, *ROWS[300:]])


def test_a_header_of_column_numbers_is_no_sample(tmp_path):
    pd.DataFrame(X).to_csv(tmp_path / "cut.csv", index=False)
    np.testing.assert_allclose(read_recording(tmp_path / "cut.csv").samples, X.T)


def test_a_channel_that_ends_in_words_is_still_a_channel(tmp_path):
    overloaded = [row.rpartition(",")[0] + ",OVER" for row in ROWS[800:]]
    recording = read_lines(tmp_path, ["t,Fx,Fy", *ROWS[:800], *overloaded])
    assert recording.channels == ("Fx", "Fy")
    assert recording.samples.shape == (2, 900)


def test_rows_that_take_turns_between_sensors_are_refused(tmp_path):
    lines = [f"{k / 1000},{name},{x}" for k, pair in enumerate(X) for name, x in zip(("Fx", "Fy"), pair, strict=True)]
    with pytest.raises(RecordingError, match='take turns between "Fx" and "Fy"'):
        read_lines(tmp_path, ["t,sensor,value", *lines])


def test_a_table_without_any_feature_is_not_written(command, tmp_path):
    np.savez(tmp_path / "cut.npz", Fx=np.zeros(900), Fy=np.append(X[1:, 0], np.nan))
    done = command("signals", tmp_path)
    assert done.status == 2
    assert "Fx is flat; Fy has gaps" in done.text
    assert not (tmp_path / "features.csv").exists()


def test_a_channel_that_only_a_later_recording_has_is_named(tmp_path):
    save(tmp_path / "1.npz")
    save(tmp_path / "2.npz")
    save(tmp_path / "3.npz", Fz=X[:, 0])
    assert 'Left out of 3.npz: "Fz"' in str(extract_signals(tmp_path, jobs=1))
    assert "Fz" not in str(extract_signals(tmp_path, channels=["Fx"], jobs=1))


def test_what_systems_and_excel_leave_in_a_folder_is_harmless(tmp_path):
    save(tmp_path / "1.npz")
    clean = str(extract_signals(tmp_path))
    for name in ("Thumbs.db", "desktop.ini", ".DS_Store", "._1.npz", "~$cuts.xlsx", ".~lock.cuts.xlsx#"):
        (tmp_path / name).write_bytes(b"\0\1\2")
    assert str(extract_signals(tmp_path)) == clean


@pytest.mark.parametrize("cuts", [3, 300])
def test_a_table_of_cuts_or_a_conversion_is_no_further_cut(tmp_path, cuts):
    save(tmp_path / "1.npz")
    pd.DataFrame(X).to_parquet(tmp_path / "1.parquet")
    pd.DataFrame(X, columns=["Fx", "Fy"]).to_excel(tmp_path / "2.xlsx", index=False)
    save(tmp_path / "3.npz")
    pd.DataFrame({"file": [f"{k}.npz" for k in range(cuts)], "wear": 0.1}).to_excel(tmp_path / "wear.xlsx")
    assert [path.name for path in list_folder(tmp_path)] == ["1.npz", "2.xlsx", "3.npz"]
    assert "Not taken as cuts: 1.parquet and wear.xlsx" in str(extract_signals(tmp_path, jobs=1))


def test_a_file_that_is_held_for_a_moment_is_read(tmp_path, held):
    save(tmp_path / "1.npz")
    held["1.npz"] = 2
    assert read_recording(tmp_path / "1.npz").channels == ("Fx", "Fy")


@pytest.mark.parametrize("suffix", [".csv", ".mat", ".h5", ".parquet", ".xlsx", ".tdms", ".wav"])
def test_a_file_that_stays_held_is_named_and_the_rest_go_on(tmp_path, held, suffix):
    save(tmp_path / "1.npz")
    (tmp_path / f"2{suffix}").write_bytes(b"half written")
    held[f"2{suffix}"] = 1000
    table = extract_signals(tmp_path, jobs=1).table
    assert table["Fx_mean"].notna().tolist() == [True, False]
    assert table["signal_fault"][1].startswith("is held open by another program")
