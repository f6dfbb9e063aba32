"""HDF5 files, and so MAT files of version 7.3. Nothing outside the file is read."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from setpoint._support.extras import import_optional
from setpoint._support.names import quote
from setpoint.signals.recordings.recording import Recording, RecordingError
from setpoint.signals.recordings.variables import KeyPath, flattened, recording_from_arrays

MOST_BYTES = 4_000_000_000
"""A small file can declare arrays of any size, so their sum is checked before they are read."""

# MATLAB keeps the contents of cells and objects in these groups.
_MATLAB_STORES = ("#refs#", "#subsystem#")

# Cells within cells are read to this depth.
_DEEPEST_CELL = 8

# HDF5 says in these words that a file is locked.
_LOCKED = ("unable to lock file", "already open for write")


def open_hdf5(path: Path) -> Any:
    """Open the file for reading.

    Raises:
        PermissionError: If a recorder still has it open for writing.
    """
    try:
        return import_optional("h5py").File(path, "r")
    except OSError as error:
        if any(words in str(error).lower() for words in _LOCKED):
            raise PermissionError(str(error)) from None
        raise


def read_hdf5(path: Path) -> Recording:
    """Read every array in the file, with the attributes of the arrays and their groups."""
    with open_hdf5(path) as file:
        contents = _Contents(file)
        contents.add(file, ())
    if contents.remarks and not any(np.size(array) > 1 for array in contents.arrays.values()):
        raise RecordingError(f"has no samples of its own: {contents.remarks[0]}")
    return recording_from_arrays(contents.arrays, contents.attributes).with_remarks(*contents.remarks)


class _Contents:
    """The values of an open file, gathered by key path."""

    def __init__(self, file: Any) -> None:
        self._h5py = import_optional("h5py")
        self._file = file
        self._seen: set[Any] = set()
        self._bytes = 0
        self.arrays: dict[KeyPath, Any] = {}
        self.attributes: dict[KeyPath, Any] = {}
        self.remarks: list[str] = []

    def add(self, node: Any, key_path: KeyPath) -> None:
        """Add a group or a dataset. One that has several names is added once."""
        if node.id in self._seen:
            return
        self._seen.add(node.id)
        for name in node.attrs:
            with suppress(OSError, TypeError):  # h5py cannot read every type, but can those of rates and units
                self.attributes.update(flattened(node.attrs[name], (*key_path, name)))
        if isinstance(node, self._h5py.Group):
            self._add_members(node, key_path)
        elif isinstance(node, self._h5py.Dataset):
            self.arrays.update(flattened(self._value(node, key_path), key_path))
            self._share_out_units(node.dtype.names or (), key_path)

    def _share_out_units(self, fields: tuple[str, ...], key_path: KeyPath) -> None:
        """Give each field of a compound dataset its unit, if the dataset lists one for each."""
        units = np.ravel(self.attributes.get((*key_path, "units"), ()))
        if len(units) == len(fields):
            self.attributes |= {(*key_path, field, "unit"): unit for field, unit in zip(fields, units, strict=True)}

    def _add_members(self, group: Any, key_path: KeyPath) -> None:
        for name in group:
            link = group.get(name, getlink=True)
            if isinstance(link, self._h5py.ExternalLink):
                self._leave_out(name)
            # A soft link is a second name for something in the file, or else leads through an external one.
            elif isinstance(link, self._h5py.HardLink) and name not in _MATLAB_STORES:
                self.add(group[name], (*key_path, name))

    def _leave_out(self, name: str) -> None:
        self.remarks.append(f"{quote(name)} lies in another file, and is not read")

    def _value(self, dataset: Any, key_path: KeyPath, depth: int = 0) -> Any:
        """Return what a dataset holds, or an empty text if it is empty or is not to be read."""
        if dataset.is_virtual or dataset.external:
            self._leave_out(key_path[-1])
            return ""
        if dataset.shape is None or dataset.attrs.get("MATLAB_empty"):
            return ""
        self._bytes += dataset.nbytes
        if self._bytes > MOST_BYTES:
            raise RecordingError(f"holds over {MOST_BYTES / 1e9:.0f} GB of samples. Save each cut as a file of its own")
        values = dataset[()]
        matlab_class = dataset.attrs.get("MATLAB_class", b"")
        if matlab_class in (b"char", "char"):  # a column of UTF-16 codes for each line
            return [line.astype("<u2").tobytes().decode("utf-16-le", "replace") for line in np.atleast_2d(values).T]
        if self._h5py.check_ref_dtype(dataset.dtype) is self._h5py.Reference:
            return [self._cell(reference, key_path, depth) for reference in np.ravel(values)]
        if "MATLAB_object_decode" in dataset.attrs:
            self.remarks.append(f"{quote(key_path[-1])} is a MATLAB object such as a table, and is not read")
            return ""
        if "scale_factor" in dataset.attrs or "add_offset" in dataset.attrs:  # as netCDF packs samples
            return values.astype(float) * dataset.attrs.get("scale_factor", 1) + dataset.attrs.get("add_offset", 0)
        return values

    def _cell(self, reference: Any, key_path: KeyPath, depth: int) -> Any:
        """Return what a cell holds, which MATLAB keeps elsewhere in the file."""
        if not reference or depth > _DEEPEST_CELL:
            return ""
        node = self._file[reference]
        if not isinstance(node, self._h5py.Dataset):
            self.add(node, (*key_path, node.name.rpartition("/")[2]))
            return ""
        value = self._value(node, key_path, depth + 1)
        return value[0] if isinstance(value, list) and len(value) == 1 else value
