"""One recording, as different instruments and people save it."""

import struct

import nptdms
import numpy as np
import pytest
from scipy import io
from scipy.io import wavfile

from setpoint.errors import SpecError
from setpoint.signals.recipe import Recipe
from setpoint.signals.recordings.reading import read_recording
from setpoint.signals.recordings.recording import RecordingError

X = np.random.default_rng(0).normal(0, 0.2, (3, 400)).round(4)
T = np.arange(400) / 5000
NAMES = ("Fx", "Fy", "Fz")


def rows(separator, decimal=".", times=T):
    columns = [*([] if times is None else [times]), *X]
    return [
        separator.join(f"{v:.4f}".replace(".", decimal) if isinstance(v, float) else v for v in row)
        for row in zip(*columns, strict=True)
    ]


DYNOWARE = [
    "DynoWare,Version 3.2",
    "Filename:,cut 1.dwd",
    "Sampling rate [Hz]:,5000",
    "Samples per channel:,400",
    "Cycles:,1",
]
TEXTS = {
    "plain": (["time,Fx,Fy,Fz", *rows(",")], "\n", "utf-8"),
    "dynamometer": ([*DYNOWARE, "Time,Fx,Fy,Fz", "s,N,N,N", *rows(",")], "\r\n", "cp1252"),
    "german": (
        ["Messung: Fräser ø20", "", "Zeit [ms];Fx [N];Fy [N];Fz [N];", *(r + ";" for r in rows(";", ",", T * 1000))],
        "\r\n",
        "cp1252",
    ),
    "tabs": (["Sample rate:\t5 kHz", "Fx\tFy\tFz", "[N]\t[N]\t[N]", *rows("\t", ",", None)], "\r\n", "utf-16"),
    "spaces": (["# fs = 5000", "# " + "Fx Fy Fz".lstrip(), *("  " + r for r in rows("   ", ".", None))], "\n", "utf-8"),
    "labview": (
        ["LabVIEW Measurement", "Delta_X\t0.0002\t0.0002", "X_Value\tFx\tFy\tFz\tComment", *rows("\t")],
        "\r\n",
        "utf-8",
    ),
    "stamps": (["stamp,Fx,Fy,Fz", *rows(",", ".", [f"2026-05-01 10:00:0{t:.4f}" for t in T])], "\n", "utf-8-sig"),
    "words and a footer": (["time,Fx,Fy,Fz,state", *(r + ",cutting" for r in rows(",")), "End of data"], "\n", "utf-8"),
    "a remark on the first row": (["time,Fx,Fy,Fz", rows(",")[0] + ",start", *rows(",")[1:]], "\n", "utf-8"),
    "a lone quote": (['"Cut 1', "time,Fx,Fy,Fz", *rows(",")], "\n", "utf-8"),
    "a remark of two lines": (['Remark:,"dry', 'and slow"', "time,Fx,Fy,Fz", *rows(",")], "\n", "utf-8"),
    "carriage returns": (["Cut 1", "", "time,Fx,Fy,Fz", *rows(",")], "\r", "utf-8"),
    "a long preamble": (["1" * 9000 + "x", "sampl" * 3000, *["-"] * 9000, "time,Fx,Fy,Fz", *rows(",")], "\n", "utf-8"),
    "an odd unit": (["Time,Fx,Fy,Fz", "s,N,N,kgf", *rows(",")], "\n", "utf-8"),
    "a rate with thousands": (
        ["Sample rate: 5,000 Hz", "Elapsed Time (msec)\tFx\tFy\tFz", *rows("\t", ".", T * 1000)],
        "\n",
        "utf-8",
    ),
    "a rounded interval": (["Delta_X\t0.00021", "Time in s\tFx\tFy\tFz", *rows("\t")], "\n", "utf-8"),
    "other numbers above": (
        ["Range: 500 N FS, 16 bit", "Sampling time: 10 s", "Sampling rate: 5 kSa/s", "Fx,Fy,Fz", *rows(",", ".", None)],
        "\n",
        "utf-8",
    ),
    "milliseconds without a unit": (
        ["Abtastintervall: 0,0002 s", "t;Fx;Fy;Fz", *rows(";", ",", T * 1000)],
        "\n",
        "utf-8",
    ),
    "quoted commas": (["t,Fx,Fy,Fz", *(f'"{row}"' for row in rows('","', ","))], "\n", "utf-8"),
    "units twice": (["time [s],Fx [N],Fy [N],Fz [N]", "s,N,N,N", *rows(",")], "\n", "utf-8"),
    "gaps and a cut-off end": (
        ['"t","Fx","Fy","Fz"', "", *rows(",")[:9], ",,,", *rows(",")[9:], "0.08,0.1"],
        "\n",
        "utf-8",
    ),
}


@pytest.mark.parametrize("kind", TEXTS)
def test_text_exports_all_read_alike(tmp_path, kind):
    lines, ending, encoding = TEXTS[kind]
    (tmp_path / "cut.txt").write_bytes(ending.join(lines).encode(encoding))
    found = read_recording(tmp_path / "cut.txt")
    assert (found.channels, found.rate) == (NAMES, 5000)
    np.testing.assert_allclose(found.samples, X)


def test_columns_without_names_are_numbered_and_even_steps_are_times(tmp_path):
    (tmp_path / "a.csv").write_text("\n".join(rows(",")))
    (tmp_path / "b.csv").write_text("\n".join(["force", *(f"{v:.4f}".replace(".", ",") for v in X[0])]))
    first, second = read_recording(tmp_path / "a.csv"), read_recording(tmp_path / "b.csv")
    assert (first.channels, first.rate, second.channels) == (("ch1", "ch2", "ch3"), 5000, ("force",))
    np.testing.assert_allclose(second.samples, X[:1])


@pytest.mark.parametrize("row", [0, 2, 200])
def test_a_cell_that_is_no_number_is_a_gap_in_its_channel_alone(tmp_path, row):
    lines = rows(";", ",")
    lines[row] = lines[row].rpartition(";")[0] + ";OVER"
    (tmp_path / "a.csv").write_text("\n".join(["t;Fx;Fy;Fz", *lines]))
    found, expected = read_recording(tmp_path / "a.csv"), X.copy()
    expected[2, row] = np.nan
    assert (found.channels, found.rate) == (NAMES, 5000)
    np.testing.assert_allclose(found.samples, expected)


def test_a_rate_that_may_be_a_thousand_times_more_is_not_taken(tmp_path):
    (tmp_path / "a.csv").write_text("\n".join(["Abtastrate: 5.000 Hz", "Fx;Fy;Fz", *rows(";", ",", None)]))
    assert read_recording(tmp_path / "a.csv").rate is None


def test_one_nameless_column_with_decimal_commas(tmp_path):
    (tmp_path / "a.csv").write_text("\n".join(f"{v:.4f}".replace(".", ",") for v in X[0]))
    np.testing.assert_allclose(read_recording(tmp_path / "a.csv").samples, X[:1])


def test_no_channel_is_lost_without_a_word(tmp_path):
    io.savemat(tmp_path / "a.mat", {"Fx": {"values": X[0]}, "Fy": {"values": X[1, :-1]}, "slow": X[2, ::2]})
    found = read_recording(tmp_path / "a.mat")
    assert found.channels == ("Fx values", "Fy values") and "slow" in found.remarks[0]
    np.testing.assert_allclose(found.samples, X[:2, :-1])


def tdms(path):
    with nptdms.TdmsWriter(path) as writer:
        channels = zip(NAMES, X, strict=True)
        writer.write_segment([nptdms.ChannelObject("cut", name, x, {"wf_increment": 2e-4}) for name, x in channels])


BINARY = {
    "columns.npy": (lambda p: np.save(p, X.T), False, None),
    "rows.npy": (lambda p: np.save(p, X), False, None),
    "each.npz": (lambda p: np.savez(p, **dict(zip(NAMES, X, strict=True)), fs=5000, depth=0.4), True, 5000),
    "matrix.npz": (lambda p: np.savez(p, signals=X.T, channels=NAMES, time=T), True, 5000),
    "struct.mat": (lambda p: io.savemat(p, {"cut": dict(zip(NAMES, X, strict=True)) | {"Fs": 5000.0}}), True, 5000),
    "matrix.mat": (lambda p: io.savemat(p, {"data": X.T}), False, None),
    "float.wav": (lambda p: wavfile.write(p, 5000, X.T.astype(np.float32)), False, 5000),
    "whole.WAV": (lambda p: wavfile.write(p, 5000, np.rint(X.T * 32768).astype(np.int16)), False, 5000),
    "cut.tdms": (tdms, True, 5000),
}


@pytest.mark.parametrize("name", BINARY)
def test_binary_formats_all_read_alike_and_a_cut_off_file_is_named(tmp_path, name):
    write, named, rate = BINARY[name]
    write(path := tmp_path / name)
    found = read_recording(path)
    assert (found.channels, found.rate) == (NAMES if named else ("ch1", "ch2", "ch3"), rate)
    np.testing.assert_allclose(found.samples, X, atol=2e-5)
    path.write_bytes(path.read_bytes()[:30])
    with pytest.raises(RecordingError):
        read_recording(path)


@pytest.mark.parametrize(
    ("name", "write", "message"),
    [
        ("a.csv", lambda p: p.write_text(""), "is empty"),
        ("a.csv", lambda p: p.write_text("time,Fx\n"), "is empty"),
        ("a.csv", lambda path: path.write_text("a;b\n" + "1.234,5;2\n" * 20), "1.234,5"),
        ("a.csv", lambda p: p.write_bytes(np.random.default_rng(0).bytes(5000)), "not text|no rows of numbers"),
        ("a.npy", lambda p: np.save(p, np.array([{"code": 1}] * 9)), "corrupt"),
        ("a.npy", lambda p: np.save(p, np.zeros((4, 100, 3))), "not one cut's samples"),
        ("a.mat", lambda p: None, "does not exist"),
    ],
)
def test_what_cannot_be_read_says_why(tmp_path, name, write, message):
    write(tmp_path / name)
    with pytest.raises(RecordingError, match=message):
        read_recording(tmp_path / name)


def test_a_long_utf16_file_needs_no_byte_order_mark(tmp_path):
    (tmp_path / "a.csv").write_text("\n".join(["Fx,Fy,Fz", *rows(",", ".", None) * 10]), encoding="utf-16-le")
    assert read_recording(tmp_path / "a.csv").samples.shape == (3, 4000)


def big_endian_wav(path):
    data = np.arange(400, dtype=">i2").tobytes()
    fields = b"RIFX", 36 + len(data), b"WAVEfmt ", 16, 1, 1, 8000, 16000, 2, 16, b"data", len(data)
    path.write_bytes(struct.pack(">4sI8sIHHIIHH4sI", *fields) + data)


@pytest.mark.parametrize(("name", "write"), [("a.wav", big_endian_wav), ("a.tdms", tdms)])
def test_a_file_that_lacks_its_last_samples_says_so(tmp_path, name, write):
    write(path := tmp_path / name)
    assert read_recording(path).remarks == ()
    path.write_bytes(path.read_bytes()[:-16])
    assert read_recording(path).remarks[0] == "the file is cut short"


def test_an_impossible_rate_is_no_rate(tmp_path):
    np.savez(tmp_path / "a.npz", x=X[0], fs=np.inf)
    assert read_recording(tmp_path / "a.npz").rate is None


@pytest.mark.parametrize(
    "text",
    [
        '""',
        "[" * 9999,
        '{"window": 1e308}',
        '{"rate": 1e-320}',
        r'{"trim": "\ud800"}',
        '{"trim": "' + "9" * 400 + 's"}',
    ],
    ids=len,
)
def test_an_altered_recipe_is_refused(text):
    with pytest.raises(SpecError):
        Recipe.from_text(text, "features.csv")
