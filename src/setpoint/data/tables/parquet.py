"""A Parquet file as a table."""

import io

from setpoint._support.extras import import_optional
from setpoint.data.tables import limits
from setpoint.data.tables.frames import table_from_frame
from setpoint.data.tables.table import Table
from setpoint.errors import TableError

PARQUET_START = b"PAR1"
"""The first bytes of every Parquet file."""

_SAMPLE_BYTES = 1000
"""How many of the first bytes are searched for a NUL, which a Parquet file has and a text does not."""


def is_parquet(content: bytes) -> bool:
    """Tell a Parquet file, even a cut one, from a text table whose first column is named `PAR1`."""
    return content.startswith(PARQUET_START) and b"\x00" in content[:_SAMPLE_BYTES]


def read_parquet(name: str, content: bytes, decimal: str | None) -> Table:
    """Read the file under the same cell rules as any other. Its rows are numbered from 1."""
    arrow = import_optional("pyarrow")
    from pyarrow import parquet

    try:
        file = parquet.ParquetFile(io.BytesIO(content))
        limits.check_shape(name, file.metadata.num_rows, file.metadata.num_columns)
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        unpacked = sum(group.total_byte_size for group in groups)
        limits.check_bytes(name, unpacked, limits.MAX_UNPACKED_BYTES, "unpacks to")
        frame = file.read().to_pandas(integer_object_nulls=True)
    except TableError:
        raise
    except (arrow.ArrowException, OSError, ValueError, KeyError, TypeError):
        raise TableError(f"{name} is a damaged or cut off Parquet file. Save or copy it again.") from None
    # pandas stores a named index, such as the time of a log, as a column of the file.
    named_levels = [level for level in frame.index.names if level is not None and level not in frame.columns]
    if named_levels:
        frame = frame.reset_index(named_levels)
    if frame.empty:
        raise TableError(f"{name} has no rows. Add one row for each run.")
    return table_from_frame(frame, name, rows=range(1, len(frame) + 1), decimal=decimal)
