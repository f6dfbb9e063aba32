"""The model file: a zip of `model.json` and the `.npy` arrays that it points to. Reading one runs no code."""

import io
import json
import math
import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from setpoint.errors import ModelFileError

FORMAT = 3
"""The version of the format that is written. Files of every earlier version are read too."""

LARGEST = 1_000_000_000
"""The most bytes that a file may hold, packed or unpacked."""

LARGEST_INDEX = 20_000_000
"""The most bytes that its `model.json` may hold."""

MOST_MEMBERS = 20_000
"""The most files that the zip may hold."""

_INDEX = "model.json"
"""The member that holds everything but the arrays."""

_ARRAY = "$array"
"""The only key of a JSON object that stands for an array. Its value names the array's member."""

_COMPRESSIONS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
"""The kinds of compression that are read."""

_NUMERIC_KINDS = "biuf"
"""NumPy's letters for the kinds of array that are read: booleans, signed and unsigned integers, and floats."""


def pack(state: Any) -> bytes:
    """Return the content of a file that holds these plain values and arrays. The same state gives the same bytes."""
    members: dict[str, bytes] = {}

    def keep(array: np.ndarray) -> dict[str, str]:
        buffer = io.BytesIO()
        np.save(buffer, array, allow_pickle=False)
        name = f"{len(members)}.npy"
        members[name] = buffer.getvalue()
        return {_ARRAY: name}

    index = json.dumps({"format": FORMAT, "model": state}, default=keep, indent=1, allow_nan=False)
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in {_INDEX: index.encode(), **members}.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED, compresslevel=1)
    return packed.getvalue()


def unpack(path: Path) -> Any:
    """Return the state that `pack` was given.

    Raises:
        ModelFileError: If the file is missing, damaged, too large or from a newer release.
    """
    try:
        _check_size(path, path.stat().st_size, LARGEST)
        file = path.open("rb")
    except OSError as error:
        raise ModelFileError(f"{path} cannot be opened: {error.strerror}. Name the file model.setpoint.") from None
    try:
        with file, zipfile.ZipFile(file) as archive:
            return _read(path, archive)
    except ModelFileError:
        raise
    except Exception:  # zip, zlib, JSON and the parser of an array's header each have their own kinds
        raise damaged(path) from None


def damaged(path: Path) -> ModelFileError:
    """Return the error for a file that holds no model that can be used."""
    return ModelFileError(
        f"{path} is not a setpoint model, or is cut short or damaged. Copy it again, or make it with `setpoint run`."
    )


def _read(path: Path, archive: zipfile.ZipFile) -> Any:
    members = archive.infolist()
    if len(members) > MOST_MEMBERS or any(member.compress_type not in _COMPRESSIONS for member in members):
        raise damaged(path)
    _check_size(path, sum(member.file_size for member in members), LARGEST)
    _check_size(path, archive.getinfo(_INDEX).file_size, LARGEST_INDEX)
    unread = {member.filename: member for member in members}

    def take(name: str) -> bytes:
        member = unread.pop(name)  # each is read once, so the limit on their sum holds
        with archive.open(member) as file:
            return file.read(member.file_size)

    def with_array(entry: dict[str, Any]) -> Any:
        if set(entry) == {_ARRAY}:
            return _array(take(entry[_ARRAY]))
        return entry

    index = take(_INDEX)
    version = json.loads(index)["format"]
    if version > FORMAT:
        raise ModelFileError(
            f"{path} has format {version}, from a newer setpoint; this one reads up to {FORMAT}. Upgrade setpoint."
        )
    return json.loads(index, object_hook=with_array)["model"]


def _array(content: bytes) -> np.ndarray:
    """Read an array of numbers only, and no more of them than the bytes hold, whatever the header claims."""
    file = io.BytesIO(content)
    if np.lib.format.read_magic(file) != (1, 0):
        raise ValueError("not the header that `pack` writes")
    shape, _, dtype = np.lib.format.read_array_header_1_0(file)
    if dtype.kind not in _NUMERIC_KINDS or math.prod(shape) * dtype.itemsize != len(content) - file.tell():
        raise ValueError("not an array of numbers")
    return np.load(io.BytesIO(content), allow_pickle=False)


def _check_size(path: Path, size: int, limit: int) -> None:
    if size > limit:
        raise ModelFileError(
            f"{path} holds {size / 1e6:,.0f} MB, and the limit is {limit / 1e6:,.0f} MB. "
            "No model is that large: make it again with `setpoint run`."
        )
