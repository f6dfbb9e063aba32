"""`POST /predict`: a JSON list of rows in, the rows of `predict` out."""

import json
import math
from collections import Counter, defaultdict
from typing import Any, NoReturn

import pandas as pd

from setpoint._support.names import quote
from setpoint.data.tables.frames import table_from_frame
from setpoint.errors import TableError
from setpoint.fitting.model import Model

Row = dict[str, Any]

MOST_ROWS = 100_000
"""The most rows that one request may have."""


class NotJsonError(TableError):
    """The body cannot be parsed."""


def answer(model: Model, body: bytes, level: float) -> bytes:
    """Return the rows of a request with their predictions, as JSON.

    Rows with the same keys are predicted as one table, so that a key which is left out never reads as an empty cell.
    """
    rows = _rows(body)
    positions_by_keys = defaultdict(list)
    for position, row in enumerate(rows):
        positions_by_keys[tuple(row)].append(position)
    for keys, positions in positions_by_keys.items():
        name = "The request" if len(positions_by_keys) == 1 else f"Row {positions[0] + 1}"
        cells = {key: [rows[position][key] for position in positions] for key in keys}
        table = table_from_frame(pd.DataFrame(cells, dtype=object), name, [position + 1 for position in positions])
        for column, values in model.predictions(table, level, gaps=False).items():
            for position, value in zip(positions, values.tolist(), strict=True):
                rows[position][column] = value if math.isfinite(value) else None
    return json.dumps(rows, separators=(",", ":")).encode()


def _rows(body: bytes) -> list[Row]:
    try:
        rows = json.loads(body, parse_constant=_not_finite, parse_float=_finite, object_pairs_hook=_distinct)
    except (ValueError, RecursionError) as error:
        raise NotJsonError(f"The body is not valid JSON: {error}") from None
    if not isinstance(rows, list):
        raise TableError('The body must be a list of rows, as in [{"speed": 100}], even for one row.')
    if len(rows) > MOST_ROWS:
        raise TableError(f"The request has {len(rows):,} rows, and the limit is {MOST_ROWS:,}. Send fewer at a time.")
    for number, row in enumerate(rows, start=1):
        if not isinstance(row, dict) or not row:
            raise TableError(f'Row {number} must be an object that names the factors, as in {{"speed": 100}}.')
        if nested := [key for key, value in row.items() if isinstance(value, list | dict)]:
            raise TableError(f"Row {number}: {quote(nested[0])} must be one number or text.")
    return rows


def _not_finite(text: str) -> NoReturn:
    raise ValueError(f"{quote(text)} is not a finite number")


def _finite(text: str) -> float:
    value = float(text)
    if not math.isfinite(value):
        _not_finite(text)
    return value


def _distinct(pairs: list[tuple[str, Any]]) -> Row:
    """Return a JSON object's pairs as a row, and refuse a key that comes twice."""
    row = dict(pairs)
    if len(row) < len(pairs):
        repeated, _ = Counter(key for key, _ in pairs).most_common(1)[0]
        raise ValueError(f"a row has {quote(repeated)} twice")
    return row
