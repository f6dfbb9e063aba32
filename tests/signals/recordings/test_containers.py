"""One recording in HDF5, MATLAB 7.3, Parquet and xlsx files."""

import subprocess
import sys

import h5py
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from setpoint import SetpointError, extract_signals
from setpoint._support import extras
from setpoint.signals.recordings.reading import is_locked, read_recording
from setpoint.signals.recordings.recording import RecordingError

X = np.random.default_rng(0).normal(0, 0.2, (2, 400)).round(4)
T = np.arange(400) / 500
TABLE = pd.DataFrame({"Fx [N]": X[0], "Fy [N]": X[1]})
STAMPS = pd.Timestamp("2026-05-01 10:00") + pd.to_timedelta(T, unit="s")


def datasets(file):
    for name, samples in zip(("Fx", "Fy"), X, strict=True):
        dataset = file.create_dataset(f"run/force/{name}", data=samples, compression="gzip")
        dataset.attrs.update({"sample_rate": 500, "units": "N"})


def groups(file):
    group = file.create_group("cut")
    group.update({"Fx": X[0], "Fy": X[1]})
    group.attrs.update({"unit": np.bytes_("N"), "rate": 25})
    file.attrs["SamplingRate"] = np.array([500.0])


def times(file):
    file.update({"Fx": X[0], "Fy": X[1], "time": T * 1000})
    file.attrs["unit"] = "N"
    file["time"].attrs["unit"] = "ms"


def matrix(file):
    file["data"] = X.T
    file["data"].attrs.update({"channel_names": ["Fx", "Fy"], "units": ["N", "N"], "dt": 0.002})


def described_apart(file):
    file["data"] = X
    file["meta/channels"] = np.array([b"Fx", b"Fy"])
    file["meta/units"] = ["N", "N"]
    file["meta/fs"] = 0.5
    file["meta/fs"].attrs["units"] = "kHz"


def compound(file):
    file["samples"] = np.rec.fromarrays([T, *X], names=["time", "Fx", "Fy"])
    file["samples"].attrs["units"] = ["s", "N", "N"]


def packed(file):
    for name, samples in zip(("Fx", "Fy"), X, strict=True):
        file[name] = np.rint((samples - 1) * 10_000).astype(np.int16)
        file[name].attrs.update({"scale_factor": 1e-4, "add_offset": 1.0, "unit": "N", "fs": "500 Hz"})


def second_names(file):
    datasets(file)
    file["run/loop"] = file["run"]
    file["shortcut"] = h5py.SoftLink("/run/force/Fx")


def hdf5(fill):
    def write(path):
        with h5py.File(path, "w") as file:
            fill(file)

    return write


def matlab(path):
    """As MATLAB saves a structure with -v7.3: transposed, with texts as UTF-16 codes and cells as references."""
    with h5py.File(path, "w", userblock_size=512) as file:

        def add(name, data, kind):
            file[name] = data
            file[name].attrs["MATLAB_class"] = np.bytes_(kind)
            return file[name].ref

        def text(name, words):
            return add(name, np.array([[ord(letter)] for letter in words], dtype=np.uint16), "char")

        add("cut/data", X, "double")
        add("cut/Fs", [[500.0]], "double")
        text("cut/unit", "N")
        text("cut/comment", "dry " * 200)
        add("cut/names", np.array([[text("#refs#/a", "Fx")], [text("#refs#/b", "Fy")]], h5py.ref_dtype), "cell")
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM")


def parquet_with_metadata(path):
    fields = [pa.field(name, pa.float64(), metadata={"unit": "N"}) for name in ("Fx", "Fy")]
    pq.write_table(pa.table(list(X), schema=pa.schema(fields, metadata={"sample_rate_hz": "500"})), path)


def parquet_with_attrs(path):
    table = pd.DataFrame({"Fx": X[0], "Fy": X[1], "state": "cutting"})
    table.attrs = {"fs": 500, "units": {"Fx": "N", "Fy": "N"}}
    table.to_parquet(path)


def workbook_with_a_sheet_about_it(path):
    with pd.ExcelWriter(path) as book:
        about = pd.DataFrame([["Operator", "B"], ["Sampling rate [Hz]", 500]])
        about.to_excel(book, sheet_name="About", header=False, index=False)
        TABLE.to_excel(book, sheet_name="Data", index=False, startrow=2, startcol=1)


WRITERS = {
    "datasets.h5": hdf5(datasets),
    "groups.hdf5": hdf5(groups),
    "times.h5": hdf5(times),
    "matrix.h5": hdf5(matrix),
    "described-apart.h5": hdf5(described_apart),
    "compound.h5": hdf5(compound),
    "packed.h5": hdf5(packed),
    "second-names.h5": hdf5(second_names),
    "structure.mat": matlab,
    "times.parquet": lambda path: TABLE.assign(time=T).to_parquet(path),
    "stamps.parquet": lambda path: TABLE.set_index(STAMPS.tz_localize("UTC")).to_parquet(path),
    "durations.parquet": lambda path: TABLE.assign(elapsed=STAMPS - STAMPS[0]).to_parquet(path),
    "rate-column.parquet": lambda path: TABLE.assign(fs=500).to_parquet(path),
    "metadata.parquet": parquet_with_metadata,
    "attrs.parquet": parquet_with_attrs,
    "lists.parquet": lambda path: pd.DataFrame({"Fx [N]": [X[0]], "Fy [N]": [X[1]], "fs": 500}).to_parquet(path),
    "times.xlsx": lambda path: TABLE.set_index(pd.Index(T, name="Zeit [s]")).to_excel(path),
    "stamps.xlsx": lambda path: TABLE.set_index(STAMPS.rename("stamp")).to_excel(path),
    "about.xlsx": workbook_with_a_sheet_about_it,
}


@pytest.mark.parametrize("name", WRITERS)
def test_they_all_read_alike(tmp_path, name):
    WRITERS[name](tmp_path / name)
    recording = read_recording(tmp_path / name)
    assert recording.channels == ("Fx", "Fy")
    assert recording.units == ("N", "N")
    assert recording.rate == 500
    np.testing.assert_allclose(recording.samples, X, atol=1e-9)


@pytest.mark.parametrize("name", ["datasets.h5", "structure.mat", "times.parquet", "times.xlsx"])
def test_a_folder_of_them_is_read_and_a_cut_off_file_is_named(tmp_path, name):
    WRITERS[name](tmp_path / f"1-{name}")
    (tmp_path / f"2-{name}").write_bytes((tmp_path / f"1-{name}").read_bytes()[:700])
    table = extract_signals(tmp_path, jobs=1).table
    assert table["Fx_mean"][0] == pytest.approx(X[0].mean())
    assert table["signal_fault"][1].startswith("is corrupt")


def test_groups_with_their_own_rates_keep_them(tmp_path):
    with h5py.File(tmp_path / "cut.h5", "w") as file:
        file.update({"sound/data": X[0], "force/data": X[1, :200]})
        file["sound"].attrs["fs"] = 500
        file["force"].attrs["fs"] = 250
    recording = read_recording(tmp_path / "cut.h5")
    assert dict(zip(recording.channels, recording.rates, strict=True)) == {"sound data": 500, "force data": 250}


def test_nothing_outside_the_file_is_read(tmp_path):
    hdf5(times)(other := tmp_path / "other.h5")
    X[0].tofile(tmp_path / "raw.bin")
    layout = h5py.VirtualLayout((400,), float)
    layout[:] = h5py.VirtualSource(other, "Fx", shape=(400,))
    with h5py.File(tmp_path / "cut.h5", "w") as file:
        file["own"] = X[0]
        file["linked"] = h5py.ExternalLink(other, "/")
        file["through"] = h5py.SoftLink("/linked/Fx")
        file.create_virtual_dataset("virtual", layout)
        file.create_dataset("raw", (400,), float, external=[(str(tmp_path / "raw.bin"), 0, 3200)])
    recording = read_recording(tmp_path / "cut.h5")
    assert recording.channels == ("own",)
    assert [remark.split('"')[1] for remark in recording.remarks] == ["linked", "raw", "virtual"]


def test_an_array_beyond_any_memory_is_refused_unread(tmp_path):
    with h5py.File(tmp_path / "cut.h5", "w") as file:
        file.create_dataset("x", (10**12,), float, chunks=(1000,))
    with pytest.raises(RecordingError, match="over 4 GB"):
        read_recording(tmp_path / "cut.h5")


def test_a_file_that_a_recorder_is_writing_is_locked_and_not_corrupt(tmp_path, held):
    program = "import h5py, sys; file = h5py.File(sys.argv[1], 'w'); file.flush(); print(flush=True); input()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", program, tmp_path / "cut.h5"], **pipes) as recorder:
        recorder.stdout.readline()
        assert is_locked(tmp_path / "cut.h5")
        with pytest.raises(RecordingError, match="held open"):
            read_recording(tmp_path / "cut.h5")
        recorder.communicate(b"\n")
    assert not is_locked(tmp_path / "cut.h5")


@pytest.mark.parametrize(
    ("name", "extra"), [("datasets.h5", "hdf5"), ("structure.mat", "hdf5"), ("times.parquet", "parquet")]
)
def test_a_missing_library_is_named_with_its_extra(tmp_path, monkeypatch, name, extra):
    WRITERS[name](tmp_path / name)
    monkeypatch.setattr(extras, "find_spec", lambda library: None)
    with pytest.raises(SetpointError, match=rf"setpoint\[{extra}\]"):
        extract_signals(tmp_path, jobs=1)
