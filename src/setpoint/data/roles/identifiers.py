"""Columns that are neither settings nor outcomes."""

import re

import numpy as np

from setpoint._support.names import name_key, plain, without_number
from setpoint.data.roles.bookkeeping import block_column, order_merit, status_column
from setpoint.data.roles.profiles import ColumnProfile, count_settings
from setpoint.data.tables import vocabulary
from setpoint.data.tables.headers import UNNAMED
from setpoint.data.tables.table import Table

_PREDICTION = re.compile(r"(?P<response>.+)_(?:predicted|low|high)", re.IGNORECASE)
"""The header of one of our own predictions, or of an end of its interval."""

_THINGS = vocabulary.RUNS | vocabulary.PIECES
"""Things of which each run has its own, so that their number identifies it."""

_EQUIPMENT = frozenset({"tool", "insert", "machine", "operator", "fixture", "electrode", "die", "mould", "mold"})
"""Things that a plan may compare a few of. The numbers of many are identifiers."""

_MAY_BE_MATERIALS = (["workpiece"], ["plate"], ["probe"])
"""Headers under which a few recurring words are kinds of a thing, and not the names of single ones."""

_MOST_NUMBERED_LEVELS = 6
"""The most numbered things that a plan is taken to compare."""

_ROWS_TRIED = 50
"""How many different codes are taken apart to see whether they spell out other columns."""


def reason_to_leave_out(table: Table, column: str) -> str | None:
    """Return what `reason_to_ignore` says of the column with this header."""
    return reason_to_ignore(ColumnProfile(table, column))


def reason_to_ignore(column: ColumnProfile) -> str | None:
    """Return why the column cannot be a factor, judged on its own, or None if it can."""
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
    if reason := _numbering_reason(column):
        return reason
    return None if column.is_number else _text_reason(column)


def _has_worded_level(column: ColumnProfile) -> bool:
    """Return whether a word such as `off` stands beside the column's only number in a fair share of the rows."""
    if not column.is_number:
        return False
    labels = column.table.labels(column.name)[np.isnan(column.values)]
    return sum(label is not None for label in labels) >= max(2, 0.2 * len(column.table))


def reason_among(column: ColumnProfile, others: list[ColumnProfile]) -> str | None:
    """Return why the column cannot be a factor, judged beside the other candidates, or None if it can."""
    if not others:
        return None
    if _counts_rows(column, others):
        return "run order"
    if not column.is_number and _spells_out(column, others):
        return "identifier"
    return None


def _run_sheet_reason(column: ColumnProfile) -> str | None:
    """Recognise the columns that our own run sheets and predictions have."""
    name = name_key(column.name)
    table = column.table
    if name == "run":
        return "run order"
    if name.startswith("block") and column.name == block_column(table):
        return "run-sheet column"
    if name == "status" and column.name == status_column(table):
        return "run-sheet column"
    if name_key(without_number(column.name)) in ("extrapolates", "why") or _is_prediction(column):
        return "prediction"
    return None


def _is_prediction(column: ColumnProfile) -> bool:
    header = _PREDICTION.fullmatch(without_number(column.name))
    if not header:
        return False
    columns = column.table.columns
    # Our column is numbered only because the user has one of its name.
    is_users = f"{column.name} (2)" in columns and not column.name.endswith("_predicted")
    return not is_users and name_key(f"{header['response']}_predicted") in map(name_key, columns)


def _numbering_reason(column: ColumnProfile) -> str | None:
    """Recognise a column that numbers or names something, such as `Sample no.` or `Replicate`."""
    words = [word for word in column.words if word != "s"]  # as in `S. No.`
    if not words or column.unit or (column.is_number and not column.is_whole):
        return None
    subject = set(words) - vocabulary.NUMBERING
    if subject and subject <= vocabulary.REPEATS and (not column.is_number or column.is_counted):
        return "repeat number"
    if subject <= _THINGS or words[-1] in ("id", "uuid", "doi"):
        is_category = not column.is_number and column.has_few_levels and words in _MAY_BE_MATERIALS
        return None if is_category else "identifier"
    if _is_thing_and_number(words[0]):
        return "identifier"
    if subject <= _EQUIPMENT and words[-1] in vocabulary.NUMBERING and column.distinct > _MOST_NUMBERED_LEVELS:
        return "identifier"
    is_numbered = words[-1] in vocabulary.NUMBERING - {"index", "order"} or words[0] in ("id", "serial")
    seldom_recurs = column.distinct > max(0.6 * column.filled, _MOST_NUMBERED_LEVELS)
    if is_numbered and seldom_recurs and not column.named_as_setting:
        return "identifier"
    return None


def _is_thing_and_number(word: str) -> bool:
    """Return whether this is two words run together, as `sampleno` is."""
    return any(word.endswith(end) and word.removesuffix(end) in _THINGS for end in ("number", "no", "nr", "id"))


def _text_reason(column: ColumnProfile) -> str | None:
    # `Heat source` or `Reference gas` may be a factor, so those words count only on their own.
    if set(column.words) <= vocabulary.REMARKS or column.says(vocabulary.REMARKS - {"source", "reference", "file"}):
        return "free text"
    if {label.casefold() for label in column.labels} <= vocabulary.SPLITS:
        return "identifier"
    if column.distinct > max(0.7 * column.filled, 5) or column.distinct > 200:
        phrases = sum(" " in label for label in column.labels)
        return "free text" if phrases > column.distinct / 2 else "identifier"
    is_sparse = column.filled < 0.3 * len(column.table)
    return "free text" if is_sparse and column.counts.min() == 1 else None


def _counts_rows(column: ColumnProfile, others: list[ColumnProfile]) -> bool:
    """Recognise consecutive whole numbers, each used once and few left out, under a name that promises no setting."""
    if not column.is_whole or column.distinct < max(len(column.table), 6):
        return False
    if column.levels[-1] - column.levels[0] >= 1.2 * column.distinct:
        return False
    if column.unit or column.named_as_setting or column.says(vocabulary.OUTCOMES):
        return False
    is_symbol = column.starts_with_one_letter and column.name.isascii()
    if (np.diff(column.values) > 0).all() and column.position == 0:
        return not is_symbol or column.distinct > 30
    in_hypercube = any(other.is_number and other.distinct == column.distinct for other in others)
    return not (is_symbol or in_hypercube)


def _spells_out(column: ColumnProfile, others: list[ColumnProfile]) -> bool:
    """Recognise a code such as `PLA-0.2-5-180`, made of the values of two other columns or more."""
    _, first_rows = np.unique(column.codes, return_index=True)
    rows = first_rows[:_ROWS_TRIED]
    labels = column.table.labels(column.name)[rows]
    numbers_in_codes = [set(re.findall(r"\d+(?:\.\d+)?", label or "")) for label in labels]

    def is_spelt_out(other: ColumnProfile) -> bool:
        pairs = zip(other.values[rows], numbers_in_codes, strict=True)
        if not all(plain(abs(value)) in numbers for value, numbers in pairs):
            return False
        # Small numbers can match by chance in the rows tried, so each code must also stand for one value of the column.
        return count_settings([column, other]) == column.distinct

    return sum(is_spelt_out(other) for other in others if other.is_number) > 1
