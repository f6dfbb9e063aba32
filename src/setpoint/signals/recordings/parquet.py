"""Parquet files: a column for each channel, with any rate and units in the metadata."""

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
from setpoint.signals.recordings.variables import Place, flattened, recording_from_arrays


def read_parquet(path: Path) -> Recording:
    """Read a table with a row for each sample, or with lists of samples in its cells."""
    arrow = import_optional("pyarrow")
    with path.open("rb") as file:
        table = import_module("pyarrow.parquet").ParquetFile(file).read(use_threads=False).flatten()
    facts = _metadata_values(table.schema.metadata)
    for field in table.schema:
        facts |= {(field.name, *place): value for place, value in _metadata_values(field.metadata).items()}
    lists = [field.name for field in table.schema if arrow.types.is_nested(field.type)]
    if lists:
        arrays: dict[Place, Any] = {
            (name,): _column_values(table[name], is_list=name in lists) for name in table.column_names
        }
        return recording_from_arrays(arrays, facts)
    # pandas stores its index last and without a name, and its times hold for all the columns.
    names = ["" if name.startswith("__index_level_") else name for name in table.column_names]
    frame = pd.concat([column.to_pandas() for column in table.columns], axis=1, ignore_index=True)
    columns = frame_columns(frame.set_axis(names, axis=1))
    columns = [column for column in columns if column.header or column.values.dtype.kind not in "iu"]
    shared = _statements(facts, None, table.column_names)
    signals = []
    for column in columns:
        statement = _constant_rate(column)
        if statement:
            shared.append(statement)
        else:
            signals.append(column)
    described = []
    for column in signals:
        own = _statements(facts, column.header, table.column_names)
        header = with_unit(column.header, _unit(facts, column.header))
        described.append(replace(column, header=header, rate=resolve_rate(own or shared)))
    return assemble(*table_channels(described))


def _column_values(column: Any, *, is_list: bool) -> Any:
    cells = column.combine_chunks()
    return (cells.flatten() if is_list else cells).to_numpy(zero_copy_only=False)


def _metadata_values(metadata: Mapping[bytes, bytes] | None) -> dict[Place, Any]:
    """Return the metadata by place. A value may be JSON, as are the `attrs` that pandas stores."""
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


def _statements(facts: Mapping[Place, Any], column: str | None, columns: list[str]) -> list[StatedRate]:
    """Return what is stated about the rate of one column, or with None of the whole table."""
    statements = []
    for place, value in facts.items():
        owner = next((name for name in place[:-1] if name in columns), None)
        if owner == column and isinstance(value, str | int | float):
            statements.append(statement_of(place[-1], value))
    return [statement for statement in statements if statement]


def _constant_rate(column: ChannelColumn) -> StatedRate | None:
    """Read a column that is filled with the rate, since a table has no place for single values."""
    values = column.values
    if values.dtype.kind not in "iuf" or not len(values) or (values != values[0]).any():
        return None
    return statement_of(column.header, float(values[0]))


def _unit(facts: Mapping[Place, Any], column: str) -> str:
    for place, value in facts.items():
        if column in place[-2:] and isinstance(value, str) and {"unit", "units"} & set(map(name_key, place[-2:])):
            return value
    return ""
