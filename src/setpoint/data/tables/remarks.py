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

_MOST_LEVELS = 30
"""With more distinct texts than this, a column holds remarks or names, and a merged pair changes little."""
_MOST_EXAMPLES = 5
_LARGEST_CATEGORY = 2000


def reading_notes(column: Column) -> Iterator[str]:
    """Yield a sentence for each harmless choice that was made in reading the column."""
    if column.kind == "date" or column.cells.dtype != object:
        return
    subject = f"Column {quote(column.name)}"
    suspects = column.cells if column.kind == "text" else column.cells[column.readings.missing]
    errors = [cell for cell in suspects.tolist() if isinstance(cell, str) and is_error(cell)]
    errors = [error for error in errors if error != UNSAVED_FORMULA]
    if errors:
        yield f"{subject}: {count(len(errors), 'cell')} with {listing(sorted(set(errors)), 'or')} read as empty."
    if _could_be_category(column):
        slips = {label: group for label, group in column.levels.merged.items() if not _may_be_levels(column, group)}
        if slips:
            yield f"{subject}: {_mergers(slips)}."
    if column.kind == "number" and not column.faults:
        yield from _number_notes(column, subject)


def reading_warnings(column: Column) -> Iterator[str]:
    """Yield a sentence for each choice in reading the column that could change the answer, with its remedy."""
    if column.cells.dtype != object:
        return
    subject = f"Column {quote(column.name)}"
    if column.unsaved.any():
        yield (
            f"{subject} has {count(int(column.unsaved.sum()), 'formula')} without a saved value. "
            "Open the workbook in Excel or LibreOffice and save it, so that they are calculated."
        )
    yield from _time_warnings(column, subject)
    if not _could_be_category(column):
        return
    doubtful = {label: group for label, group in column.levels.merged.items() if _may_be_levels(column, group)}
    if doubtful:
        yield f"{subject}: {_mergers(doubtful)}. If they are different levels, give them names that differ in more."
    for labels in column.levels.kept_apart[:_MOST_EXAMPLES]:
        yield (
            f"{subject}: {listing(labels)} are kept apart, since each has its own share of the runs. "
            "If they are one level, spell them alike."
        )


def _could_be_category(column: Column) -> bool:
    """Return False for the serial numbers of a long log, whose levels are slow to find and never used."""
    return column.kind == "text" and len(set(column.cells.tolist())) <= _LARGEST_CATEGORY


def _number_notes(column: Column, subject: str) -> Iterator[str]:
    readings = column.readings
    if column.durations is not None:
        if not column.durations.is_guessed:
            yield f"{subject}: {_example(column, readings.units != '')} {column.unit}, and so on."
    elif column.cell_unit == "%":
        bare = (readings.units == "") & (np.abs(column.values) > 0)
        if bare.any():
            yield f"{subject} holds percentages, so {_example(column, bare)}%, and so on."
        else:
            yield f"{subject}: {_example(column, readings.numeric)}, and so on."
    elif column.cell_unit:
        yield f"{subject}: {_example(column, readings.numeric)}, and so on."
    elif (grouped := readings.ambiguous & (np.abs(column.values) >= 1000)).any():
        yield f"{subject}: {_example(column, grouped)}, and so on."


def _time_warnings(column: Column, subject: str) -> Iterator[str]:
    if column.durations is None:
        return
    timed = ~np.isnan(column.durations.seconds)
    seconds = column.durations.seconds[timed]
    if column.holds_times_of_day:
        if not column.neighbours.has_dates and not runs_like_a_clock(column.durations.on_clock[timed]):
            yield (
                f"{subject} is taken for times of day, which are no factor. "
                "If it holds durations, end its header with [min:s] or [h:min]."
            )
    elif column.durations.is_guessed:
        two_parts = timed & (column.durations.seconds != column.durations.on_clock)
        yield (
            f"{subject} is taken for minutes and seconds, so {_example(column, two_parts)} s. "
            "End its header with [min:s] to confirm that, or with [h:min] if it holds hours and minutes."
        )
    elif name_key(column.header_unit) in ("min:s", "min:sec", "mm:ss", "m:ss") and _are_hours_and_minutes(seconds):
        yield (
            f"{subject} holds hours and minutes, whatever its header says: {_example(column, timed)} s. "
            "A spreadsheet takes a typed 1:30 for an hour and a half, so type 0:01:30 for a minute and a half."
        )


def _are_hours_and_minutes(seconds: Vector) -> bool:
    return bool(np.median(seconds) >= HOUR and not (seconds % 60).any())


def _example(column: Column, rows: Mask) -> str:
    row = int(np.argmax(rows))
    return f"{quote(text_of(column.cells[row]))} is read as {plain(float(column.values[row]))}"


def _may_be_levels(column: Column, spellings: Counter[str]) -> bool:
    """Return whether a second spelling is too common to pass for a slip of the hand."""
    second = spellings.most_common(2)[1][1]
    return second >= max(2, spellings.total() / 5) and len(column.levels.labels) <= _MOST_LEVELS


def _mergers(groups: dict[str, Counter[str]]) -> str:
    phrases = [
        f"{listing([text for text in spellings if text != label], 'or')} is read as {quote(label)}"
        for label, spellings in groups.items()
    ]
    if len(phrases) > _MOST_EXAMPLES:
        phrases[_MOST_EXAMPLES:] = ["so on"]
    return join(phrases)
