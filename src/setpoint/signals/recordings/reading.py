"""From a file to a recording, by its extension."""

import warnings
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from setpoint._support.extras import import_optional
from setpoint._support.store.locks import retry_while_locked
from setpoint.errors import MissingExtraError
from setpoint.signals.recordings.channels import recording_of
from setpoint.signals.recordings.hdf5 import open_hdf5, read_hdf5
from setpoint.signals.recordings.parquet import read_parquet
from setpoint.signals.recordings.recording import Recording, RecordingError
from setpoint.signals.recordings.text import read_text
from setpoint.signals.recordings.variables import KeyPath, flattened, recording_from_arrays
from setpoint.signals.recordings.workbooks import read_workbook

# The extensions of the formats that have several.
HDF5_SUFFIXES = (".h5", ".hdf5", ".hdf")
PARQUET_SUFFIXES = (".parquet", ".pq")
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm")

_LOCKED = "is held open by another program, or you may not read it. Close it there, and try again"
_CUT_SHORT = "the file is cut short"

# A library's error is quoted up to this many characters.
_LONGEST_REASON = 120

# A WAV header states this size if its writer did not know the true one.
_UNKNOWN_WAV_SIZE = 2**32 - 1


def read_recording(path: Path) -> Recording:
    """Read one file. Nothing in it is ever run: arrays of objects are refused.

    Raises:
        RecordingError: If it is missing, damaged, no recording, or still locked after a moment.
    """
    try:
        return retry_while_locked(lambda: _read(path))
    except (RecordingError, MissingExtraError, KeyboardInterrupt, SystemExit):
        raise
    except FileNotFoundError:
        raise RecordingError("does not exist") from None
    except PermissionError:
        raise RecordingError(_LOCKED) from None
    except MemoryError:
        raise RecordingError("does not fit in memory") from None
    except BaseException as error:  # each library has its own kinds for a damaged file, and Rust's are no Exception
        reason = " ".join(str(error).split())[:_LONGEST_REASON].rstrip(".") or type(error).__name__
        raise RecordingError(f"is corrupt: {reason}") from None


def is_locked(path: Path) -> bool:
    """Return whether another program keeps the file from being read just now."""
    with suppress(OSError):  # any other fault is named when the file is read
        try:
            _first_byte(path)
            if path.suffix.lower() in HDF5_SUFFIXES:
                open_hdf5(path).close()
        except PermissionError:
            return True
    return False


def _first_byte(path: Path) -> bytes:
    """Read the first byte, since some libraries report a locked file as they do a damaged one."""
    with path.open("rb") as file:
        return file.read(1)


def _read(path: Path) -> Recording:
    if path.is_dir():
        raise RecordingError("is a folder")
    if not _first_byte(path):
        raise RecordingError("is empty")
    return _READERS.get(path.suffix.lower(), read_text)(path)


def _read_npy(path: Path) -> Recording:
    array = np.load(path, allow_pickle=False)
    if array.dtype.names:
        return recording_from_arrays(dict(flattened(array)))
    return recording_of(array)


def _read_npz(path: Path) -> Recording:
    with path.open("rb") as file, np.load(file, allow_pickle=False) as archive:
        return recording_from_arrays(dict(flattened(dict(archive))))


def _read_mat(path: Path) -> Recording:
    from scipy.io import loadmat

    try:
        with path.open("rb") as file:
            variables = loadmat(file, simplify_cells=True)  # type: ignore[arg-type]
    except NotImplementedError:  # version 7.3 is an HDF5 file
        return read_hdf5(path)
    return recording_from_arrays(dict(flattened(variables)))


def _read_wav(path: Path) -> Recording:
    """Read a sound file. Whole numbers are scaled so that full scale is 1."""
    from scipy.io import wavfile

    with warnings.catch_warnings(action="ignore", category=wavfile.WavFileWarning):
        rate, samples = wavfile.read(path)
    if samples.dtype.kind != "f":
        full_scale = 2 ** (8 * samples.dtype.itemsize - 1)
        silence = 1 if samples.dtype.kind == "u" else 0  # unsigned samples rest half way up
        samples = samples.astype(np.float32) / full_scale - silence
    recording = recording_of(samples, rate=float(rate) or None)
    return recording.with_remarks(_CUT_SHORT) if _is_wav_cut_short(path) else recording


def _is_wav_cut_short(path: Path) -> bool:
    with path.open("rb") as file:
        head = file.read(28)
    # The header has the file's size in bytes 4 to 7, or for RF64 in bytes 20 to 27. RIFX is big-endian.
    size = head[20:] if head.startswith(b"RF64") else head[4:8]
    promised = int.from_bytes(size, "big" if head.startswith(b"RIFX") else "little")
    is_unknown = promised == _UNKNOWN_WAV_SIZE
    return not is_unknown and path.stat().st_size < promised


def _read_tdms(path: Path) -> Recording:
    """Read a LabVIEW file. If any channel names repeat, each gets its group's name in front."""
    arrays: dict[KeyPath, Any] = {}
    with import_optional("nptdms").TdmsFile.open(path) as file:
        properties: dict[KeyPath, Any] = {(name,): value for name, value in file.properties.items()}
        channels = []
        for group in file.groups():
            channels += group.channels()
            properties |= {(group.name, name): value for name, value in group.properties.items()}
        names = [channel.name for channel in channels if channel.dtype.kind in "iuf"]
        has_duplicate_names = len(set(names)) < len(names)
        for channel in channels:
            key_path = (
                channel.group_name,
                f"{channel.group_name} {channel.name}" if has_duplicate_names else channel.name,
            )
            arrays[key_path] = channel[:]
            properties |= {(*key_path, name): value for name, value in channel.properties.items()}
            step = properties.pop((*key_path, "wf_increment"), None)
            if step and step != 1:  # LabVIEW writes a step of 1 where none was set
                properties[(*key_path, "sample_rate")] = f"{step!r} s"
        is_cut_short = file.file_status.incomplete_final_segment
    recording = recording_from_arrays(arrays, properties)
    return recording.with_remarks(_CUT_SHORT) if is_cut_short else recording


_READERS: dict[str, Callable[[Path], Recording]] = {
    ".npy": _read_npy,
    ".npz": _read_npz,
    ".mat": _read_mat,
    ".wav": _read_wav,
    ".tdms": _read_tdms,
    **dict.fromkeys(HDF5_SUFFIXES, read_hdf5),
    **dict.fromkeys(PARQUET_SUFFIXES, read_parquet),
    **dict.fromkeys(WORKBOOK_SUFFIXES, read_workbook),
}
"""The reader of each format that is not text."""

SUFFIXES = (*_READERS, ".csv", ".tsv", ".txt", ".dat", ".asc", ".lvm")
"""The extensions of the files that are taken for recordings."""
