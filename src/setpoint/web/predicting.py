"""`POST /predict`: a JSON list of rows in, the rows of `predict` out."""

import json
from collections import Counter, defaultdict
from typing import Any, NoReturn

import pandas as pd

from setpoint._support.names import quote
from setpoint.data.tables.frames import table_from_frame
from setpoint.errors import TableError
from setpoint.fitting.model import Model

Row = dict[str, Any]

MOST_ROWS = 100_000


class NotJsonError(TableError):
    """The body cannot be parsed."""


def answer(model: Model, body: bytes, level: float) -> bytes:
    """Rows with the same keys are one table, so that a key which is left out never reads as an empty cell."""
    rows, alike = _rows(body), defaultdict(list)
    for i, row in enumerate(rows):
        alike[tuple(row)].append(i)
    for keys, places in alike.items():
        name = "The request" if len(alike) == 1 else f"Row {places[0] + 1}"
        cells = {key: [rows[i][key] for i in places] for key in keys}
        table = table_from_frame(pd.DataFrame(cells, dtype=object), name, [i + 1 for i in places])
        for column, values in model.predictions(table, level, gaps=False).items():
            for i, value in zip(places, values.tolist(), strict=True):
                rows[i][column] = value if value - value == 0 else None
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
    return value if (value := float(text)) - value == 0 else _not_finite(text)


def _distinct(pairs: list[tuple[str, Any]]) -> Row:
    if len(row := dict(pairs)) < len(pairs):
        raise ValueError(f"a row has {quote(Counter(key for key, _ in pairs).most_common(1)[0][0])} twice")
    return row
