"""Parquet files: a column for each channel, with any rate and units in the metadata.

Metadata is held by key path, such as `("fs",)` for the whole table or `("Fx", "unit")` for a column.
"""

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Any

import pandas as pd

from setpoint._support.extras import import_optional
from setpoint._support.names import name_key
from setpoint.signals.recordings.channels import ChannelColumn, assemble, table_channels, with_unit
from setpoint.signals.recordings.frames import frame_columns
from setpoint.signals.recordings.rates import StatedRate, resolve_rate, statement_of
from setpoint.signals.recordings.recording import Recording
from setpoint.signals.recordings.variables import KeyPath, flattened, recording_from_arrays


def read_parquet(path: Path) -> Recording:
    """Read a table with a row for each sample, or with lists of samples in its cells."""
    arrow = import_optional("pyarrow")
    with path.open("rb") as file:
        table = import_module("pyarrow.parquet").ParquetFile(file).read(use_threads=False).flatten()
    metadata = _all_metadata(table.schema)
    list_columns = [field.name for field in table.schema if arrow.types.is_nested(field.type)]
    if list_columns:
        arrays: dict[KeyPath, Any] = {
            (name,): _column_values(table[name], is_list=name in list_columns) for name in table.column_names
        }
        return recording_from_arrays(arrays, metadata)
    columns = _with_rates_and_units(_sample_columns(table), metadata, table.column_names)
    return assemble(*table_channels(columns))


def _all_metadata(schema: Any) -> dict[KeyPath, Any]:
    """Return the table's metadata, and each column's under key paths that start with the column's name."""
    metadata = _metadata_values(schema.metadata)
    for field in schema:
        for key_path, value in _metadata_values(field.metadata).items():
            metadata[(field.name, *key_path)] = value
    return metadata


def _sample_columns(table: Any) -> list[ChannelColumn]:
    """Return the columns of numbers and times in an Arrow table that has a row for each sample."""
    # pandas stores an unnamed index under a made-up name. One of times is kept, and one of row numbers dropped.
    names = ["" if name.startswith("__index_level_") else name for name in table.column_names]
    frame = pd.concat([column.to_pandas() for column in table.columns], axis=1, ignore_index=True)
    columns = frame_columns(frame.set_axis(names, axis=1))
    return [column for column in columns if column.header or column.values.dtype.kind not in "iu"]


def _with_rates_and_units(
    columns: list[ChannelColumn], metadata: Mapping[KeyPath, Any], column_names: list[str]
) -> list[ChannelColumn]:
    """Give each column its unit, and its own rate or else the table's. A column that only holds the rate is dropped."""
    table_rates = _stated_rates(metadata, column_names, column=None)
    signals = []
    for column in columns:
        statement = _constant_rate(column)
        if statement:
            table_rates.append(statement)
        else:
            signals.append(column)

    described = []
    for column in signals:
        own_rates = _stated_rates(metadata, column_names, column=column.header)
        header = with_unit(column.header, _unit(metadata, column.header))
        described.append(replace(column, header=header, rate=resolve_rate(own_rates or table_rates)))
    return described


def _column_values(column: Any, *, is_list: bool) -> Any:
    cells = column.combine_chunks()
    return (cells.flatten() if is_list else cells).to_numpy(zero_copy_only=False)


def _metadata_values(metadata: Mapping[bytes, bytes] | None) -> dict[KeyPath, Any]:
    """Decode Arrow's metadata, by key path. A value may be JSON, as are the `attrs` that pandas stores."""
    values: dict[str, Any] = {}
    for key, text in (metadata or {}).items():
        value: Any = text.decode(errors="replace")
        with suppress(ValueError):
            value = json.loads(value)
        if key == b"pandas":
            value = value.get("attributes", {})
        if key in (b"pandas", b"PANDAS_ATTRS"):
            values |= value
        else:
            values[key.decode(errors="replace")] = value
    return dict(flattened(values))


def _stated_rates(metadata: Mapping[KeyPath, Any], column_names: list[str], *, column: str | None) -> list[StatedRate]:
    """Return the rates that the metadata states for one column, or for the whole table if `column` is None."""
    statements = []
    for (*groups, key), value in metadata.items():
        owner = next((name for name in groups if name in column_names), None)
        if owner == column and isinstance(value, str | int | float):
            statements.append(statement_of(key, value))
    return [statement for statement in statements if statement]


def _constant_rate(column: ChannelColumn) -> StatedRate | None:
    """Read a column that is filled with the rate, since a table has no place for single values."""
    values = column.values
    if values.dtype.kind not in "iuf" or not len(values) or (values != values[0]).any():
        return None
    return statement_of(column.header, float(values[0]))


def _unit(metadata: Mapping[KeyPath, Any], column: str) -> str:
    """Return a column's unit, from a key path that ends as `("Fx", "unit")` or `("units", "Fx")` does."""
    for key_path, value in metadata.items():
        last_two_keys = key_path[-2:]
        is_unit = any(name_key(key) in ("unit", "units") for key in last_two_keys)
        if column in last_two_keys and is_unit and isinstance(value, str):
            return value
    return ""
