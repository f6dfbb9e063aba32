"""Columns that are neither settings nor outcomes."""

import re

import numpy as np

from setpoint._support.names import name_key, plain
from setpoint.data.roles.bookkeeping import block_column, order_merit, status_column
from setpoint.data.roles.profiles import Profile, settings_of
from setpoint.data.tables import vocabulary
from setpoint.data.tables.headers import UNNAMED
from setpoint.data.tables.table import Table

_PREDICTION = re.compile(r"(.+)_(predicted|low|high)", re.IGNORECASE)
_THINGS = vocabulary.RUNS | vocabulary.PIECES
_EQUIPMENT = frozenset({"tool", "insert", "machine", "operator", "fixture", "electrode", "die", "mould", "mold"})


def reason_to_ignore(column: Profile) -> str | None:
    """Why the column cannot be a factor, judged on its own."""
    kind = column.table.kind(column.name)
    if reason := _run_sheet_reason(column):
        return reason
    if kind in ("empty", "date"):
        return kind
    if column.words[-1:] == ["id"] and kind == "text":
        return "identifier"
    if column.distinct < 2 and not _has_worded_level(column):
        return "constant" if column.distinct else "empty"
    if order_merit(column.table, column.name):
        return "run order"
    if UNNAMED.fullmatch(column.name):
        return "no header"
    if column.says(vocabulary.DATES):
        return "date"
    return _numbering_reason(column) or (None if column.is_number else _text_reason(column))


def _has_worded_level(column: Profile) -> bool:
    """Return whether a word such as `off` stands beside the column's only number in a fair share of the rows."""
    if not column.is_number:
        return False
    labels = column.table.labels(column.name)[np.isnan(column.values)]
    return sum(label is not None for label in labels) >= max(2, 0.2 * len(column.table))


def reason_to_leave_out(table: Table, column: str) -> str | None:
    return reason_to_ignore(Profile(table, column))


def reason_among(column: Profile, others: list[Profile]) -> str | None:
    """Why the column cannot be a factor, judged beside the other candidates."""
    if not others:
        return None
    if _counts_rows(column, others):
        return "run order"
    if not column.is_number and _spells_out(column, others):
        return "identifier"
    return None


def _run_sheet_reason(column: Profile) -> str | None:
    name, table = name_key(column.name), column.table
    if name == "run":
        return "run order"
    if name.startswith("block") and column.name == block_column(table):
        return "run-sheet column"
    if name == "status" and column.name == status_column(table):
        return "run-sheet column"
    found = _PREDICTION.fullmatch(column.name)
    if name in ("extrapolates", "why") or (found and name_key(found[1] + "_predicted") in map(name_key, table.columns)):
        return "prediction"
    return None


def _numbering_reason(column: Profile) -> str | None:
    words = [word for word in column.words if word != "s"]
    if not words or column.unit or (column.is_number and not column.is_whole):
        return None
    rest = set(words) - vocabulary.NUMBERING
    if rest and rest <= vocabulary.REPEATS and (not column.is_number or _counts_from_one(column)):
        return "repeat number"
    if rest <= _THINGS or words[-1] in ("id", "uuid", "doi"):
        is_category = not column.is_number and column.has_few_levels and words in (["workpiece"], ["plate"], ["probe"])
        return None if is_category else "identifier"
    if any(words[0] == thing + suffix for thing in _THINGS for suffix in ("number", "no", "nr", "id")):
        return "identifier"
    if rest <= _EQUIPMENT and words[-1] in vocabulary.NUMBERING and column.distinct > 6:
        return "identifier"
    is_numbered = words[-1] in vocabulary.NUMBERING - {"index", "order"} or words[0] in ("id", "serial")
    if is_numbered and column.distinct > max(0.6 * column.filled, 6) and not column.named_as_setting:
        return "identifier"
    return None


def _counts_from_one(column: Profile) -> bool:
    return bool(column.levels[0] in (0, 1) and (np.diff(column.levels) == 1).all())


def _text_reason(column: Profile) -> str | None:
    if set(column.words) <= vocabulary.REMARKS or column.says(vocabulary.REMARKS - {"source", "reference", "file"}):
        return "free text"
    if {label.casefold() for label in column.labels} <= vocabulary.SPLITS:
        return "identifier"
    if column.distinct > max(0.7 * column.filled, 5) or column.distinct > 200:
        return "free text" if sum(" " in label for label in column.labels) > column.distinct / 2 else "identifier"
    is_sparse = column.filled < 0.3 * len(column.table)
    return "free text" if is_sparse and column.counts.min() == 1 else None


def _counts_rows(column: Profile, others: list[Profile]) -> bool:
    """Consecutive whole numbers, each used once and few left out, under a name that does not promise a setting."""
    if not column.is_whole or column.distinct < max(len(column.table), 6):
        return False
    if column.levels[-1] - column.levels[0] >= 1.2 * column.distinct:
        return False
    if column.unit or column.named_as_setting or column.says(vocabulary.OUTCOMES):
        return False
    is_symbol = len(column.words[0]) == 1 and column.name.isascii() if column.words else False
    if (np.diff(column.values) > 0).all() and column.position == 0:
        return not is_symbol or column.distinct > 30
    in_hypercube = any(other.is_number and other.distinct == column.distinct for other in others)
    return not (is_symbol or in_hypercube)


def _spells_out(column: Profile, others: list[Profile]) -> bool:
    """A code such as `PLA-0.2-5-180`, made of the values of two other columns or more."""
    rows = np.unique(column.codes, return_index=True)[1][:50]
    parts = [set(re.findall(r"\d+(?:\.\d+)?", label or "")) for label in column.table.labels(column.name)[rows]]
    spelt = [
        other
        for other in others
        if other.is_number and all(plain(abs(v)) in found for v, found in zip(other.values[rows], parts, strict=True))
    ]
    # Small numbers can match by chance in the rows tried, so each code must also stand for one value of the column.
    return sum(settings_of([column, other]).max() + 1 == column.distinct for other in spelt) > 1
