"""Files on disk: the zip container of JSON and arrays, and writes that never leave half a result."""

from setpoint.store.container import FORMAT, pack, unpack
from setpoint.store.locks import retry_while_locked
from setpoint.store.records import from_state, to_state
from setpoint.store.stored import Stored, opened
from setpoint.store.writing import check_targets, write_files

__all__ = [
    "FORMAT",
    "Stored",
    "check_targets",
    "from_state",
    "opened",
    "pack",
    "retry_while_locked",
    "to_state",
    "unpack",
    "write_files",
]
