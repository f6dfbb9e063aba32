"""One column, parsed on first use and once: its kind, and its cells as numbers, labels or times."""

import math
import re
from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple, Protocol

import numpy as np

from setpoint._numerics.arrays import Indices, Labels, Mask, Vector
from setpoint._support.names import name_key, plain, split_unit, unit_in
from setpoint.data.tables import dates
from setpoint.data.tables.cells import (
    SIGNS,
    UNSAVED_FORMULA,
    CellError,
    Cells,
    NumberWithUnit,
    PercentCell,
    is_missing,
    spell_duration,
    text_of,
    words_of,
)
from setpoint.data.tables.durations import (
    SECONDS_IN,
    Durations,
    are_times_of_day,
    is_duration,
    is_time_unit,
    read_durations,
)
from setpoint.data.tables.faults import Fault, find_faults
from setpoint.data.tables.labels import Levels, levels_of
from setpoint.data.tables.numerals import NumberReadings, distinct_cells, is_numeral, read_numerals
from setpoint.data.tables.units import says_percent
from setpoint.data.tables.vocabulary import DATES

Kind = Literal["number", "text", "date", "empty"]
"""What a column mostly holds. Durations are numbers, and times of day are dates."""

_GRADE = re.compile(r"(?=.*\d)(?=.*[A-Za-z])[\w\-/. ]+")
"""A name of letters and digits, such as `316L`, which may stand among names of digits alone."""

_CENSORED = re.compile(r"[<>≤≥~≈]=? ?[-\d.,]+")
"""A result that is known only roughly or on one side, such as `<0.002`."""

_CODE_OF_DIGITS = re.compile(r"0\d+|\d{16,}")
"""Digits that a float would not keep: those with a leading zero, and very many."""

_RATIO = re.compile(r"\d+(?:[.,]\d+)?:\d+(?:[.,]\d+)?")
"""Two numbers with a colon, such as `1:2.5`."""

_SAMPLE_SIZE = 200
"""The most cells that are looked at to tell dates, durations and ratios."""

_MOST_OF_SAMPLE = 0.7
"""A column is of one kind if more than this share of its sample is."""

_UNLIKE_TIMES = 0.1
"""Cells with a colon are ratios if this share of them, and at least two, cannot be times, as `1:5` cannot."""

_RECURRING_GRADES = 0.1
"""Names such as `316L` make a column a category if they fill this share of it, and one of them recurs."""

_MANY_GRADES = 0.3
"""Such names make a column a category if they fill more than this share of it, even if none recurs."""


class TableContext(Protocol):
    """What a column may ask of the rest of its table."""

    @property
    def has_dates(self) -> bool:
        """Whether some column holds calendar dates."""

    @property
    def has_decimal_commas(self) -> bool:
        """Whether the table as a whole is written with decimal commas."""

    def guess_decimal_mark(self, column: "Column") -> str | None:
        """Return the decimal mark for a column that does not show its own."""


class DistinctTexts(NamedTuple):
    """A column's different texts, and for each row the position of its text among them."""

    codes: Indices
    texts: list[str]


@dataclass(frozen=True, eq=False)
class Column:
    """The cells under one header.

    Attributes:
        name: The header, with its unit.
        cells: A cell for each row of the file's table.
        decimal: The decimal mark that the user named, if any.
        neighbours: The rest of the table.
        percent_as_fraction: Whether `12%` is 0.12, as models of formats 1 and 2 learned it.
    """

    name: str
    cells: Cells
    decimal: str | None
    neighbours: TableContext
    percent_as_fraction: bool = False

    # What it holds

    @property
    def may_hold_text(self) -> bool:
        """Whether a cell could be text. Only a DataFrame's numeric column is known to hold none."""
        return bool(self.cells.dtype == object)

    @cached_property
    def kind(self) -> Kind:
        """What the column mostly holds."""
        sample = self._sample
        if self.durations is not None:
            return "date" if self.holds_times_of_day else "number"
        holds_signs = "+" in sample and set(sample) <= SIGNS
        if self._holds_ratios or holds_signs:
            return "text"
        if self._is_most_of_sample(sum(map(dates.is_date, sample))):
            return "date"
        # This spares reading every cell of a long column of text.
        if len(sample) > _SAMPLE_SIZE / 2 and not any(map(is_numeral, sample)):
            return "text"
        if self.readings.missing.all():
            return "empty"
        if not self._holds_mostly_numbers():
            return "text"
        return "number" if self._serial_times is None else "date"

    @cached_property
    def holds_times_of_day(self) -> bool:
        """Whether cells such as `13:30` say when a run was made."""
        if self.durations is None:
            return False
        on_clock = self.durations.on_clock[self.durations.is_timed]
        return are_times_of_day(on_clock, self.name, beside_dates=self.neighbours.has_dates)

    @property
    def holds_durations(self) -> bool:
        """Whether cells such as `1:30` say how long something took."""
        return self.durations is not None and not self.holds_times_of_day

    @cached_property
    def holds_days(self) -> bool:
        """Whether most cells name a day of the calendar."""
        days = [text for text in self._sample if dates.is_date(text) and not dates.is_clock(text)]
        return self._is_most_of_sample(len(days))

    @cached_property
    def holds_codes(self) -> bool:
        """Whether reading as numbers would lose digits, as of `007`."""
        if not self.may_hold_text:
            return False
        digits = (cell for cell in self.cells.tolist() if isinstance(cell, str) and cell.isdigit())
        return any(map(_CODE_OF_DIGITS.fullmatch, digits))

    @cached_property
    def _sample(self) -> list[str]:
        """The texts of some filled cells from all over the column."""
        stride = 1 + len(self.cells) // _SAMPLE_SIZE
        cells = self.cells[::stride]
        # In a mostly empty column, even steps would miss the few filled cells.
        if self.may_hold_text and (cells == "").mean() > 0.5:
            cells = self.cells[self.cells != ""][:_SAMPLE_SIZE]
        return [text for text in map(text_of, cells) if not is_missing(text)]

    def _is_most_of_sample(self, cell_count: int) -> bool:
        return cell_count > _MOST_OF_SAMPLE * len(self._sample)

    @cached_property
    def _holds_ratios(self) -> bool:
        """Whether `1:20` is a ratio, as it is beside `1:5` or under a header that says so."""
        ratios = [text for text in self._sample if _RATIO.fullmatch(text)]
        if not self._is_most_of_sample(len(ratios)):
            return False
        unlike_times = [text for text in ratios if not is_duration(text)]
        return "ratio" in words_of(self.name) or len(unlike_times) >= max(2, _UNLIKE_TIMES * len(ratios))

    def _holds_mostly_numbers(self) -> bool:
        readings = self.readings
        if not readings.numeric.any():
            return False
        words = Counter(text_of(cell) for cell in self.cells[readings.is_other_text])
        if not words:
            return True
        if self._holds_grades(words):
            return False
        censored = sum(count for text, count in words.items() if _CENSORED.fullmatch(text))
        # A censored result, such as `<0.002`, counts on the side of the numbers.
        return bool(readings.numeric.sum() + censored >= words.total() - censored)

    def _holds_grades(self, words: Counter[str]) -> bool:
        """Return whether the numbers are names of grades, as 304 is beside 316L.

        `words` has the number of rows for each text that is no number.
        """
        readings = self.readings
        numbers = np.fmin(readings.point, readings.comma)[readings.numeric]
        if (numbers % 1).any() or not all(map(_GRADE.fullmatch, words)):
            return False
        grades = words.total()
        is_repeated = max(words.values()) > 1 and grades >= _RECURRING_GRADES * len(self.cells)
        return is_repeated or grades > _MANY_GRADES * len(self.cells)

    # As numbers

    @cached_property
    def readings(self) -> NumberReadings:
        """Every cell as a number under either decimal mark. A duration is in `time_unit`."""
        if self.durations is None:
            return read_numerals(self.cells)
        is_timed = self.durations.is_timed
        others = read_numerals(np.where(is_timed, "0", self.cells))
        lengths = self.durations.seconds / SECONDS_IN[name_key(self.time_unit)]
        return NumberReadings(
            point=np.where(is_timed, lengths, others.point),
            comma=np.where(is_timed, lengths, others.comma),
            missing=others.missing,
            units=np.where(is_timed, self.time_unit, others.units),
        )

    @cached_property
    def durations(self) -> Durations | None:
        """The cells read as durations, or None unless the column mostly holds cells like `1:30` and numbers."""
        duration_count = sum(map(is_duration, self._sample))
        if not duration_count:
            return None
        numeral_count = sum(map(is_numeral, self._sample))
        if not self._is_most_of_sample(duration_count + numeral_count) or self._holds_ratios:
            return None
        codes, texts = self.distinct
        of_texts = read_durations(texts, self.header_unit)
        return replace(of_texts, seconds=of_texts.seconds[codes], on_clock=of_texts.on_clock[codes])

    @cached_property
    def decimal_mark(self) -> str | None:
        """The decimal mark for cells such as `1,286`, or None if it cannot be told.

        It is the one that the column's other cells prove, else the one that the user named, else the file's.
        """
        marks = self.readings.marks
        if len(marks) == 1:
            return marks.pop()
        if self.decimal:
            return self.decimal
        if marks:  # the column uses both
            return None
        return self.neighbours.guess_decimal_mark(self)

    @cached_property
    def values(self) -> Vector:
        """The best reading of each cell, NaN where there is none. `faults` says where it cannot be trusted."""
        readings = self.readings
        if readings.ambiguous.any() and self.decimal_mark == ",":
            values = np.where(np.isnan(readings.comma), readings.point, readings.comma)
        else:
            values = np.where(np.isnan(readings.point), readings.comma, readings.point)
        if self.percent_as_fraction:
            is_percent = readings.units == "%"
            values[is_percent] = [float(plain(value / 100)) for value in values[is_percent].tolist()]
        return values

    @property
    def bare_numbers(self) -> Mask:
        """For each row, whether it has a number without a unit beside it. Zero does not count: it needs no unit."""
        return (self.readings.units == "") & (np.abs(self.values) > 0)

    @cached_property
    def unsaved(self) -> Mask:
        """For each row, whether it has a formula that the workbook holds no value for."""
        if not self.may_hold_text:
            return np.zeros(len(self.cells), dtype=bool)
        return self.cells == UNSAVED_FORMULA

    @cached_property
    def faults(self) -> list[Fault]:
        """The rows that cannot be read as numbers, by cause."""
        return find_faults(self)

    def with_percent_as_fraction(self) -> "Column":
        """Return the column with `12%` as 0.12. Typed text stays 12 if the header speaks of percent."""
        if not self.may_hold_text or not (self.readings.units == "%").any():
            return self
        cells = [cell.fraction if isinstance(cell, PercentCell) else cell for cell in self.cells.tolist()]
        return replace(self, cells=np.array(cells, dtype=object), percent_as_fraction=not says_percent(self.name))

    # Its unit

    @property
    def unit(self) -> str:
        """The unit of `values`."""
        if self.durations is not None:
            return self.time_unit
        if self.kind != "number" or self.percent_as_fraction:
            return self.header_unit
        if self.cell_unit == "%" and not says_percent(self.header_unit):
            return "%"
        return self.header_unit or self.cell_unit or self.format_unit

    @property
    def header_unit(self) -> str:
        """The unit in the header's brackets. An `(in column D)`, added to tell equal headers apart, is passed over."""
        name, unit = split_unit(self.name)
        return unit_in(name) if unit.startswith("in column ") else unit

    @property
    def time_unit(self) -> str:
        """The unit that durations are read in: the header's if that is one of time, and otherwise seconds."""
        return self.header_unit if is_time_unit(self.header_unit) else "s"

    @cached_property
    def cell_unit(self) -> str:
        """The unit typed beside every number, or "". Percentages and durations may have bare numbers among them."""
        if self.durations is not None:
            return self.time_unit
        units = set(self.readings.units[self.readings.numeric].tolist())
        if units == {"%", ""}:
            percentages = (self.readings.units == "%").sum()
            if says_percent(self.name) or self.bare_numbers.sum() <= percentages:
                return "%"
        return units.pop() if len(units) == 1 else ""

    @cached_property
    def format_unit(self) -> str:
        """The unit that the cells' number formats print most often, or "". It is taken for the whole column's."""
        counts = Counter(self.format_units.values())
        return max(counts, key=counts.__getitem__, default="")

    @cached_property
    def format_units(self) -> dict[int, str]:
        """The unit that each cell's number format prints, by row, where it prints one."""
        if not self.may_hold_text:
            return {}
        return {row: cell.unit for row, cell in enumerate(self.cells.tolist()) if type(cell) is NumberWithUnit}

    # As text

    @cached_property
    def distinct(self) -> DistinctTexts:
        """The column's different texts, so that each is parsed only once."""
        cells = self.cells.tolist()
        if not self.may_hold_text:
            cells = [text_of(cell) for cell in cells]  # as floats, all NaNs would count as distinct
        codes, distinct = distinct_cells(cells)
        return DistinctTexts(codes, [text_of(cell) for cell in distinct])

    @cached_property
    def levels(self) -> Levels:
        """How the different texts become the levels of a category."""
        codes, texts = self.distinct
        if self.kind == "number":
            texts = self._plainly_spelt_texts()
        return levels_of(texts, np.bincount(codes, minlength=len(texts)).tolist())

    @cached_property
    def labels(self) -> Labels:
        """Each row's level, or None where it has none."""
        return np.array(self.levels.labels, dtype=object)[self.distinct.codes]

    @cached_property
    def spellings(self) -> Labels:
        """Each cell's text, respelt where it would be read otherwise in another table. None for an empty cell."""
        codes, texts = self.distinct
        if self.kind == "number" and self.may_hold_text and not self.faults:
            _, first_rows = np.unique(codes, return_index=True)
            texts = [self._portable_spelling(text, row) for text, row in zip(texts, first_rows.tolist(), strict=True)]
        return np.array([text or None for text in texts], dtype=object)[codes]

    def _plainly_spelt_texts(self) -> list[str]:
        """Return the different texts with each bare number in one spelling, so that `1,50` and `1.5` are one level."""
        codes, texts = self.distinct
        values = self.values.copy()
        values[self.readings.units != ""] = np.nan
        for fault in self.faults:
            values[fault.rows] = np.nan
        value_of_text = np.empty(len(texts))
        value_of_text[codes] = values
        return [
            text if math.isnan(value) or _CODE_OF_DIGITS.fullmatch(text) else plain(value)
            for text, value in zip(texts, value_of_text.tolist(), strict=True)
        ]

    def _portable_spelling(self, text: str, row: int) -> str:
        """Return the text of this row in a spelling that gives the same number under any header and in any file."""
        value = float(self.values[row])
        if math.isnan(value):
            return text
        if self.durations is not None:
            return spell_duration(value * SECONDS_IN[name_key(self.time_unit)])
        if "," not in text and value == self.readings.point[row]:
            return text
        unit = self.readings.units[row]
        return f"{plain(value)}{unit}" if unit in ("", "%") else f"{plain(value)} {unit}"

    # As times

    @cached_property
    def times(self) -> Vector:
        """Each cell as seconds since 1970, NaN where it is empty. A cell that is no date raises `CellError`."""
        if self._serial_times is not None:
            return self._serial_times
        codes, texts = self.distinct
        try:
            return dates.seconds_of_texts(["" if is_missing(text) else text for text in texts])[codes]
        except CellError as error:
            first_row = int(np.argmax(codes == error.row))
            raise CellError(first_row, str(error)) from None

    @cached_property
    def _serial_times(self) -> Vector | None:
        """The times, if the header speaks of dates and the cells are numbers such as 45352 or 20240301."""
        if DATES.isdisjoint(words_of(self.name)) or self.faults:
            return None
        return dates.seconds_of_serials(self.values)
