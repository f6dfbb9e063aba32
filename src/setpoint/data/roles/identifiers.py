"""Columns that are neither settings nor outcomes."""

import re

import numpy as np

from setpoint._support.names import name_key, plain, without_number
from setpoint.data.roles.bookkeeping import block_column, run_order_score, status_column
from setpoint.data.roles.profiles import MOSTLY_DISTINCT, ColumnProfile, count_settings
from setpoint.data.tables import vocabulary
from setpoint.data.tables.headers import UNNAMED
from setpoint.data.tables.table import Table

_PREDICTION = re.compile(r"(?P<response>.+)_(?:predicted|low|high)", re.IGNORECASE)
"""The header of one of setpoint's own predictions, or of an end of its interval."""

_PER_RUN_WORDS = vocabulary.RUNS | vocabulary.PIECES
"""Words for things of which each run has its own, such as `sample`. The number of such a thing identifies the run."""

_EQUIPMENT = frozenset({"tool", "insert", "machine", "operator", "fixture", "electrode", "die", "mould", "mold"})
"""Words for equipment. A plan may compare a few numbered tools, but a column of many tool numbers is an identifier."""

_MAY_BE_MATERIALS = (["workpiece"], ["plate"], ["probe"])
"""Headers, as lists of words, under which a few recurring labels are kinds of material and not identifiers."""

_MOST_NUMBERED_LEVELS = 6
"""The most numbered things that a plan is taken to compare."""

_CODES_TRIED = 50
"""How many different codes are taken apart to see whether they spell out other columns."""

_WORDED_LEVEL_SHARE = 0.2
"""A word among numbers, such as `off`, is a level if it fills this share of the rows, and at least two."""

_MOSTLY_DISTINCT_TEXTS = 0.7
"""Text with more than this many distinct labels per filled row is not a category."""

_FEW_LABELS = 5
"""This many labels may be a category, even if none of them recurs."""

_MOST_LABELS = 200
"""More labels than this are not a category, however often they recur."""

_SPARSE_SHARE = 0.3
"""Text that fills less than this share of the rows is taken for remarks, unless every label recurs."""

_SHORTEST_COUNT = 6
"""Fewer whole numbers than this do not show that a column counts the rows."""

_WIDEST_COUNT = 1.2
"""Row numbers span less than this many times their count, which allows for a few deleted rows."""

_LONGEST_SWEEP = 30
"""A rising first column with a name like `x` may be a swept factor if it has no more values than this."""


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
    if column.distinct_count < 2 and not _has_worded_level(column):
        return "constant" if column.distinct_count else "empty"
    if run_order_score(column.table, column.name):
        return "run order"
    if UNNAMED.fullmatch(column.name):
        return "no header"
    if column.name_has(vocabulary.DATES):
        return "date"
    if reason := _numbering_reason(column):
        return reason
    return None if column.is_number else _text_reason(column)


def _has_worded_level(column: ColumnProfile) -> bool:
    """Return whether a word such as `off` stands beside the column's only number in a fair share of the rows."""
    if not column.is_number:
        return False
    labels = column.table.labels(column.name)[np.isnan(column.values)]
    return sum(label is not None for label in labels) >= max(2, _WORDED_LEVEL_SHARE * len(column.table))


def reason_among(column: ColumnProfile, others: list[ColumnProfile]) -> str | None:
    """Return why the column cannot be a factor, judged beside the other candidates, or None if it can."""
    if not others:
        return None
    if _counts_rows(column, others):
        return "run order"
    if not column.is_number and _is_code_of_other_columns(column, others):
        return "identifier"
    return None


def _run_sheet_reason(column: ColumnProfile) -> str | None:
    """Return a reason if this is a column that setpoint itself writes in run sheets or predictions; else None."""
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
    """Return whether setpoint wrote this column, as it does `hardness_predicted` and `hardness_low` beside it."""
    header = _PREDICTION.fullmatch(without_number(column.name))
    if not header:
        return False
    columns = column.table.columns
    # If `hardness_low (2)` exists, setpoint numbered its own column because `hardness_low` is the user's.
    is_users = f"{column.name} (2)" in columns and not column.name.endswith("_predicted")
    return not is_users and name_key(f"{header['response']}_predicted") in map(name_key, columns)


def _numbering_reason(column: ColumnProfile) -> str | None:
    """Return a reason if the header says that the column numbers something, as `Sample no.` does; else None."""
    words = [word for word in column.words if word != "s"]  # as in `S. No.`
    if not words or column.unit or (column.is_number and not column.is_whole):
        return None
    # The subject is what is being numbered: `sample` in `Sample no.`. It is empty for a bare `No.`.
    subject = set(words) - vocabulary.NUMBERING
    if subject and subject <= vocabulary.REPEATS and (not column.is_number or column.is_consecutive):
        return "repeat number"
    if subject <= _PER_RUN_WORDS or words[-1] in ("id", "uuid", "doi"):
        is_category = not column.is_number and column.has_few_levels and words in _MAY_BE_MATERIALS
        return None if is_category else "identifier"
    if _is_thing_and_number(words[0]):
        return "identifier"
    if subject <= _EQUIPMENT and words[-1] in vocabulary.NUMBERING and column.distinct_count > _MOST_NUMBERED_LEVELS:
        return "identifier"
    # Any other name that speaks of a number counts only if the values seldom recur.
    is_numbered = words[-1] in vocabulary.NUMBERING - {"index", "order"} or words[0] in ("id", "serial")
    seldom_recurs = column.distinct_count > max(MOSTLY_DISTINCT * column.filled_count, _MOST_NUMBERED_LEVELS)
    if is_numbered and seldom_recurs and not column.named_as_setting:
        return "identifier"
    return None


def _is_thing_and_number(word: str) -> bool:
    """Return whether this is two words run together, as `sampleno` is."""
    return any(word.endswith(end) and word.removesuffix(end) in _PER_RUN_WORDS for end in ("number", "no", "nr", "id"))


def _text_reason(column: ColumnProfile) -> str | None:
    """Return why a column of text is not a category, or None if it could be one."""
    # `Heat source` or `Reference gas` may be a factor, so those words count only on their own.
    if set(column.words) <= vocabulary.REMARKS or column.name_has(vocabulary.REMARKS - {"source", "reference", "file"}):
        return "free text"
    if {label.casefold() for label in column.labels} <= vocabulary.SPLITS:
        return "identifier"
    seldom_recurs = column.distinct_count > max(_MOSTLY_DISTINCT_TEXTS * column.filled_count, _FEW_LABELS)
    if seldom_recurs or column.distinct_count > _MOST_LABELS:
        phrases = sum(" " in label for label in column.labels)
        return "free text" if phrases > column.distinct_count / 2 else "identifier"
    is_sparse = column.filled_count < _SPARSE_SHARE * len(column.table)
    return "free text" if is_sparse and column.counts.min() == 1 else None


def _counts_rows(column: ColumnProfile, others: list[ColumnProfile]) -> bool:
    """Return whether the column numbers the rows: nearly consecutive whole numbers, each used once.

    A name that suggests a setting or an outcome rules this out.
    """
    if not column.is_whole or column.distinct_count < max(len(column.table), _SHORTEST_COUNT):
        return False
    if column.levels[-1] - column.levels[0] >= _WIDEST_COUNT * column.distinct_count:
        return False
    if column.unit or column.named_as_setting or column.name_has(vocabulary.OUTCOMES):
        return False
    # A name such as `x` or `A` suggests a factor.
    is_symbol = column.starts_with_one_letter and column.name.isascii()
    if (np.diff(column.values) > 0).all() and column.position == 0:
        return not is_symbol or column.distinct_count > _LONGEST_SWEEP
    # In a Latin hypercube, every factor has each of its values once.
    in_hypercube = any(other.is_number and other.distinct_count == column.distinct_count for other in others)
    return not (is_symbol or in_hypercube)


def _is_code_of_other_columns(column: ColumnProfile, others: list[ColumnProfile]) -> bool:
    """Recognise a code such as `PLA-0.2-5-180`, made of the values of two other columns or more."""
    _, first_rows = np.unique(column.codes, return_index=True)
    rows = first_rows[:_CODES_TRIED]
    labels = column.table.labels(column.name)[rows]
    numbers_in_codes = [set(re.findall(r"\d+(?:\.\d+)?", label or "")) for label in labels]

    def is_spelt_out(other: ColumnProfile) -> bool:
        pairs = zip(other.values[rows], numbers_in_codes, strict=True)
        if not all(plain(abs(value)) in numbers for value, numbers in pairs):
            return False
        # Small numbers can match by chance in the rows tried, so each code must also stand for one value of the column.
        return count_settings([column, other]) == column.distinct_count

    return sum(is_spelt_out(other) for other in others if other.is_number) > 1
