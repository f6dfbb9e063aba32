"""What the user is told about cells that were not taken at face value.

A note is harmless. A warning could change the answer, and says how to settle the matter.
"""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from setpoint._numerics.arrays import Mask, Vector
from setpoint._support.names import count, join, listing, name_key, plain, quote
from setpoint.data.tables.cells import UNSAVED_FORMULA, is_error, text_of
from setpoint.data.tables.column import Column
from setpoint.data.tables.durations import HOUR, runs_like_a_clock
from setpoint.messages import Note

_MOST_LEVELS = 30
"""With more distinct texts than this, a column holds remarks or names, so merging two spellings needs no warning."""

_MOST_EXAMPLES = 5
"""The most groups of spellings that are named for one column."""

_LARGEST_CATEGORY = 2000
"""With more distinct texts than this, a column is not searched for spellings at all."""

_MINUTES_AND_SECONDS = ("min:s", "min:sec", "mm:ss", "m:ss")
"""The units by which a header says that `1:30` is a minute and a half."""

_SPELLINGS_PER_SLIP = 5
"""A spelling in at least one of this many of a label's rows is too common to be a typing slip."""


def reading_notes(column: Column) -> Iterator[Note]:
    """Yield a sentence for each harmless choice that was made in reading the column."""
    if column.kind == "date" or not column.may_hold_text:
        return
    if errors := _formula_errors(column):
        kinds = listing(sorted(set(errors)), "or")
        yield _note(column, f": {count(len(errors), 'cell')} with {kinds} read as empty.", code="error-cells")
    if _could_be_category(column):
        typos = {label: group for label, group in column.levels.merged.items() if not _may_be_levels(column, group)}
        if typos:
            yield _note(column, f": {_mergers(typos)}.", code="merged-spellings")
    if column.kind == "number" and not column.faults:
        yield from _number_notes(column)


def reading_warnings(column: Column) -> Iterator[Note]:
    """Yield a sentence for each choice in reading the column that could change the answer, with its remedy."""
    if not column.may_hold_text:
        return
    if column.unsaved.any():
        yield _warning(
            column,
            f" has {count(int(column.unsaved.sum()), 'formula')} without a saved value. "
            "Open the workbook in Excel or LibreOffice and save it, so that they are calculated.",
            code="unsaved-formulas",
        )
    yield from _time_warnings(column)
    if _could_be_category(column):
        yield from _level_warnings(column)


def _note(column: Column, rest: str, *, code: str) -> Note:
    return Note(f"Column {quote(column.name)}{rest}", code=code, column=column.name)


def _warning(column: Column, rest: str, *, code: str) -> Note:
    return Note(f"Column {quote(column.name)}{rest}", code=code, severity="check", column=column.name)


def _formula_errors(column: Column) -> list[str]:
    suspects = column.cells if column.kind == "text" else column.cells[column.readings.missing]
    return [cell for cell in suspects.tolist() if isinstance(cell, str) and is_error(cell) and cell != UNSAVED_FORMULA]


def _could_be_category(column: Column) -> bool:
    """Return whether the column holds text, and not so many different texts that finding its levels would be slow."""
    return column.kind == "text" and len(set(column.cells.tolist())) <= _LARGEST_CATEGORY


def _number_notes(column: Column) -> Iterator[Note]:
    readings = column.readings
    if column.durations is not None:
        if not column.durations.is_guessed:
            example = _example(column, readings.units != "")
            yield _note(column, f": {example} {column.unit}, and so on.", code="durations")
    elif column.cell_unit == "%" and column.bare_numbers.any():
        example = _example(column, column.bare_numbers)
        yield _note(column, f" holds percentages, so {example}%, and so on.", code="bare-percentages")
    elif column.cell_unit:
        yield _note(column, f": {_example(column, readings.numeric)}, and so on.", code="unit-in-cells")
    else:
        in_thousands = readings.ambiguous & (np.abs(column.values) >= 1000)
        if in_thousands.any():
            yield _note(column, f": {_example(column, in_thousands)}, and so on.", code="thousands-separator")


def _time_warnings(column: Column) -> Iterator[Note]:
    durations = column.durations
    if durations is None:
        return
    is_timed = durations.is_timed
    if column.holds_times_of_day:
        if not column.neighbours.has_dates and not runs_like_a_clock(durations.on_clock[is_timed]):
            yield _warning(
                column,
                " is taken for times of day, which are no factor. "
                "If it holds durations, end its header with [min:s] or [h:min].",
                code="times-of-day",
            )
    elif durations.is_guessed:
        has_two_parts = is_timed & (durations.seconds != durations.on_clock)
        yield _warning(
            column,
            f" is taken for minutes and seconds, so {_example(column, has_two_parts)} s. "
            "End its header with [min:s] to confirm that, or with [h:min] if it holds hours and minutes.",
            code="minutes-and-seconds",
        )
    elif name_key(column.header_unit) in _MINUTES_AND_SECONDS and _are_hours_and_minutes(durations.seconds[is_timed]):
        yield _warning(
            column,
            f" holds hours and minutes, whatever its header says: {_example(column, is_timed)} s. "
            "A spreadsheet takes a typed 1:30 for an hour and a half, so type 0:01:30 for a minute and a half.",
            code="hours-and-minutes",
        )


def _level_warnings(column: Column) -> Iterator[Note]:
    doubtful = {label: group for label, group in column.levels.merged.items() if _may_be_levels(column, group)}
    if doubtful:
        yield _warning(
            column,
            f": {_mergers(doubtful)}. If they are different levels, give them names that differ in more.",
            code="merged-levels",
        )
    for labels in column.levels.kept_apart[:_MOST_EXAMPLES]:
        yield _warning(
            column,
            f": {listing(labels)} are kept apart, since each has its own share of the runs. "
            "If they are one level, spell them alike.",
            code="levels-kept-apart",
        )


def _are_hours_and_minutes(seconds: Vector) -> bool:
    """Return whether the durations are mostly an hour or more, and all whole minutes."""
    return bool(np.median(seconds) >= HOUR and not (seconds % 60).any())


def _example(column: Column, rows: Mask) -> str:
    """Return `"2 mm" is read as 2`, for the first of these rows."""
    row = int(np.argmax(rows))
    return f"{quote(text_of(column.cells[row]))} is read as {plain(float(column.values[row]))}"


def _may_be_levels(column: Column, spellings: Counter[str]) -> bool:
    """Return whether a second spelling is too common to pass for a slip of the hand."""
    second_commonest = sorted(spellings.values())[-2]
    return (
        second_commonest >= max(2, spellings.total() / _SPELLINGS_PER_SLIP)
        and len(column.levels.labels) <= _MOST_LEVELS
    )


def _mergers(groups: dict[str, Counter[str]]) -> str:
    """Return a phrase such as `"steel" is read as "Steel"` for each label and its spellings."""
    phrases = []
    for label, spellings in groups.items():
        others = [text for text in spellings if text != label]
        phrases.append(f"{listing(others, 'or')} is read as {quote(label)}")
    if len(phrases) > _MOST_EXAMPLES:
        phrases = [*phrases[:_MOST_EXAMPLES], "so on"]
    return join(phrases)
