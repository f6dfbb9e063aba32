"""One column, parsed on first use and once: its kind, and its cells as numbers, labels or times."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, Protocol

import numpy as np
import pandas as pd

from setpoint._numerics.arrays import Indices, Labels, Mask, Vector
from setpoint._support.names import name_key, plain, quote, split_unit
from setpoint.data.tables import dates, durations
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
from setpoint.data.tables.durations import Durations
from setpoint.data.tables.labels import Levels, levels_of
from setpoint.data.tables.numerals import Readings, is_numeral, read_numerals
from setpoint.data.tables.units import is_unit, same_unit, says_percent

Kind = Literal["number", "text", "date", "empty"]

DATE_WORDS = frozenset({"date", "datum", "fecha", "timestamp", "datetime", "日期", "日付"})
_GRADE = re.compile(r"(?=.*\d)(?=.*[A-Za-z])[\w\-/. ]+")
_CENSORED = re.compile(r"[<>≤≥~≈]=? ?[-\d.,]+")
_CODE_OF_DIGITS = re.compile(r"0\d+|\d{16,}")
_RATIO = re.compile(r"\d+(?:[.,]\d+)?:\d+(?:[.,]\d+)?")
_SAMPLE = 200
_NOT_A_NUMBER = "is not a number. Correct the cell, or empty it if there is no value."
_EITHER_MARK = (
    "could have a decimal mark or a thousands separator. "
    'Name the decimal mark with --decimal "." or --decimal "," (decimal = "," in a study file).'
)
_UNSAVED = (
    "has no saved value. Open the workbook in Excel or LibreOffice and save it, so that its formulas are calculated."
)
_SHARE_OR_PERCENT = "stands among percentages, and could be one or a fraction of 1. Write it with a % sign."
_BARE_AMONG_DURATIONS = "stands among durations, and could be in any unit. Write it like 0:01:30."

_NEAR = 3
"""A bare number within this factor of the cells that have a unit is in that unit."""


class Neighbours(Protocol):
    """What a column may ask of the rest of its table."""

    @property
    def has_dates(self) -> bool:
        """Whether some column holds calendar dates."""

    @property
    def has_decimal_commas(self) -> bool:
        """Whether the table as a whole is written with decimal commas."""

    def guess(self, column: "Column") -> str | None:
        """Return the decimal mark for a column that does not show its own."""


@dataclass(frozen=True, eq=False)
class Column:
    """The cells under one header.

    Attributes:
        decimal: The user's word on the decimal mark.
        percent_as_fraction: Whether `12%` is 0.12, as models of formats 1 and 2 learned it.
    """

    name: str
    cells: Cells
    decimal: str | None
    neighbours: Neighbours
    percent_as_fraction: bool = False

    @cached_property
    def readings(self) -> Readings:
        if self.durations is None:
            return read_numerals(self.cells)
        timed = ~np.isnan(self.durations.seconds)
        readings = read_numerals(np.where(timed, "0", self.cells))
        values = self.durations.seconds / durations.SECONDS_IN.get(name_key(self.header_unit), 1)
        return Readings(
            point=np.where(timed, values, readings.point),
            comma=np.where(timed, values, readings.comma),
            missing=readings.missing,
            units=np.where(timed, self._time_unit, readings.units),
        )

    @cached_property
    def durations(self) -> Durations | None:
        """The cells that are spelt like `1:30`, if the column consists of those and perhaps of numbers."""
        timed = sum(map(durations.is_duration, self._sample))
        if not timed or timed + sum(map(is_numeral, self._sample)) <= 0.7 * len(self._sample) or self._holds_ratios:
            return None
        codes, texts = self.distinct
        read = durations.read_durations(texts, self.header_unit)
        return replace(read, seconds=read.seconds[codes], on_clock=read.on_clock[codes])

    @cached_property
    def holds_times_of_day(self) -> bool:
        if self.durations is None:
            return False
        on_clock = self.durations.on_clock[~np.isnan(self.durations.on_clock)]
        return durations.are_times_of_day(on_clock, self.name, beside_dates=self.neighbours.has_dates)

    @property
    def holds_durations(self) -> bool:
        return self.durations is not None and not self.holds_times_of_day

    @cached_property
    def holds_days(self) -> bool:
        """Whether most cells name a day of the calendar."""
        days = [text for text in self._sample if dates.is_date(text) and not dates.is_clock(text)]
        return len(days) > 0.7 * len(self._sample)

    @cached_property
    def distinct(self) -> tuple[Indices, list[str]]:
        """Each row's index into the column's distinct texts, and those texts."""
        seen: dict[str | float, int] = {}
        cells = self.cells.tolist() if self.cells.dtype == object else [text_of(cell) for cell in self.cells.tolist()]
        codes = np.array([seen.setdefault(cell, len(seen)) for cell in cells], dtype=int)
        return codes, [text_of(cell) for cell in seen]

    @cached_property
    def kind(self) -> Kind:
        sample = self._sample
        if self.durations is not None:
            return "date" if self.holds_times_of_day else "number"
        if self._holds_ratios or ("+" in sample and set(sample) <= SIGNS):
            return "text"
        if sum(map(dates.is_date, sample)) > 0.7 * len(sample):
            return "date"
        if len(sample) > _SAMPLE / 2 and not any(map(is_numeral, sample)):
            return "text"
        if self.readings.missing.all():
            return "empty"
        if not self._mostly_numbers():
            return "text"
        return "date" if self._serials is not None else "number"

    @cached_property
    def mark(self) -> str | None:
        """The decimal mark for cells such as `1,286`: the column's own, else the user's, else the file's."""
        marks = self.readings.marks
        if len(marks) == 1:
            return next(iter(marks))
        return self.decimal or (None if marks else self.neighbours.guess(self))

    @property
    def header_unit(self) -> str:
        name, unit = split_unit(self.name)
        return split_unit(name)[1] if unit.startswith("in column ") else unit

    @cached_property
    def cell_unit(self) -> str:
        """The unit typed beside every number. Percentages and durations may have bare numbers among them."""
        if self.durations is not None:
            return self._time_unit
        units = set(self.readings.units[self.readings.numeric].tolist())
        if units == {"%", ""}:
            bare = (self.readings.units == "") & (np.abs(self.values) > 0)
            if says_percent(self.name) or bare.sum() <= (self.readings.units == "%").sum():
                return "%"
        return units.pop() if len(units) == 1 else ""

    @cached_property
    def format_unit(self) -> str:
        """The unit that the cells' number formats print most often. It holds for bare numbers among them too."""
        return Counter(self._format_units.values()).most_common(1)[0][0] if self._format_units else ""

    @cached_property
    def _format_units(self) -> dict[int, str]:
        cells = self.cells.tolist() if self.cells.dtype == object else []
        return {row: cell.unit for row, cell in enumerate(cells) if type(cell) is NumberWithUnit}

    @property
    def unit(self) -> str:
        """The unit of `values`."""
        if self.durations is not None:
            return self._time_unit
        if self.kind != "number" or self.percent_as_fraction:
            return self.header_unit
        if self.cell_unit == "%" and not says_percent(self.header_unit):
            return "%"
        return self.header_unit or self.cell_unit or self.format_unit

    def with_percent_as_fraction(self) -> "Column":
        """Return the column with `12%` as 0.12, except where that is text under a header in percent."""
        if self.cells.dtype != object or not (self.readings.units == "%").any():
            return self
        cells = [cell.fraction if isinstance(cell, PercentCell) else cell for cell in self.cells.tolist()]
        return replace(self, cells=np.array(cells, dtype=object), percent_as_fraction=not says_percent(self.name))

    @cached_property
    def values(self) -> Vector:
        """The best reading of each cell, NaN where there is none. `faults` says where it cannot be trusted."""
        readings = self.readings
        first, second = readings.point, readings.comma
        if readings.ambiguous.any() and self.mark == ",":
            first, second = second, first
        values = np.where(np.isnan(first), second, first)
        if self.percent_as_fraction:
            percent = readings.units == "%"
            values[percent] = [float(plain(value / 100)) for value in values[percent].tolist()]
        return values

    @cached_property
    def unsaved(self) -> Mask:
        """The rows whose formula has no value in the workbook."""
        if self.cells.dtype != object:
            return np.zeros(len(self.cells), dtype=bool)
        return self.cells == UNSAVED_FORMULA

    @cached_property
    def faults(self) -> list[tuple[Mask, str]]:
        """The rows that cannot be read as numbers, by cause."""
        readings = self.readings
        faults = [
            (~readings.numeric & ~readings.missing, _NOT_A_NUMBER),
            self._stray_units(),
            *self._stray_formats(),
            *self._unclear_bare_numbers(),
        ]
        faults.append((self.unsaved, _UNSAVED))
        if readings.ambiguous.any() and self.mark is None:
            faults.append((readings.ambiguous, _EITHER_MARK))
        return [(rows, complaint) for rows, complaint in faults if rows.any()]

    @cached_property
    def levels(self) -> Levels:
        codes, texts = self.distinct
        if self.kind == "number":
            texts = self._spelt_plainly(codes, texts)
        return levels_of(texts, np.bincount(codes, minlength=len(texts)).tolist())

    @cached_property
    def labels(self) -> Labels:
        return np.array(self.levels.labels, dtype=object)[self.distinct[0]]

    @cached_property
    def spellings(self) -> Labels:
        """Each cell's text, respelt where it would be read otherwise in another table. None for an empty cell."""
        codes, texts = self.distinct
        if self.kind == "number" and self.cells.dtype == object and not self.faults:
            rows = np.unique(codes, return_index=True)[1].tolist()
            texts = [self._portable(text, row) for text, row in zip(texts, rows, strict=True)]
        return np.array([text or None for text in texts], dtype=object)[codes]

    @cached_property
    def times(self) -> Vector:
        if self._serials is not None:
            return self._serials
        codes, texts = self.distinct
        try:
            return dates.seconds_of_texts(["" if is_missing(text) else text for text in texts])[codes]
        except CellError as error:
            raise CellError(int(np.argmax(codes == error.row)), str(error)) from None

    @cached_property
    def holds_codes(self) -> bool:
        """Whether reading as numbers would lose digits, as of `007`."""
        return self.cells.dtype == object and any(
            isinstance(cell, str) and cell.isdigit() and _CODE_OF_DIGITS.fullmatch(cell) for cell in self.cells.tolist()
        )

    @cached_property
    def _sample(self) -> list[str]:
        """The texts of some filled cells from all over the column."""
        spread = self.cells[:: 1 + len(self.cells) // _SAMPLE]
        if self.cells.dtype == object and (spread == "").mean() > 0.5:
            spread = self.cells[self.cells != ""][:_SAMPLE]
        return [text for text in map(text_of, spread) if not is_missing(text)]

    @cached_property
    def _holds_ratios(self) -> bool:
        """Whether `1:20` is a ratio, as it is beside `1:5` or under a header that says so."""
        ratios = [text for text in self._sample if _RATIO.fullmatch(text)]
        if len(ratios) <= 0.7 * len(self._sample):
            return False
        untimely = [text for text in ratios if not durations.is_duration(text)]
        return "ratio" in words_of(self.name) or len(untimely) >= max(2, 0.1 * len(ratios))

    @property
    def _time_unit(self) -> str:
        return self.header_unit if name_key(self.header_unit) in durations.SECONDS_IN else "s"

    def _portable(self, text: str, row: int) -> str:
        value = float(self.values[row])
        if np.isnan(value):
            return text
        if self.durations is not None:
            return spell_duration(value * durations.SECONDS_IN[name_key(self._time_unit)])
        if "," not in text and value == self.readings.point[row]:
            return text
        unit = self.readings.units[row]
        return f"{plain(value)}{unit}" if unit in ("", "%") else f"{plain(value)} {unit}"

    @cached_property
    def _serials(self) -> Vector | None:
        if DATE_WORDS.isdisjoint(words_of(self.name)) or self.faults:
            return None
        return dates.seconds_of_serials(self.values)

    def _mostly_numbers(self) -> bool:
        numeric = self.readings.numeric
        bad = ~numeric & ~self.readings.missing
        if not bad.any() or not numeric.any():
            return bool(numeric.any())
        others = pd.Series([text_of(cell) for cell in self.cells[bad]], dtype=object).value_counts().to_dict()
        whole = (np.fmin(self.readings.point, self.readings.comma)[numeric] % 1 == 0).all()
        grades = sum(count for text, count in others.items() if _GRADE.fullmatch(str(text)))
        repeated = max(others.values()) > 1 and grades >= 0.1 * len(self.cells)
        if whole and grades == bad.sum() and (repeated or grades > 0.3 * len(self.cells)):
            return False
        censored = sum(count for text, count in others.items() if _CENSORED.fullmatch(str(text)))
        return bool(numeric.sum() + censored >= bad.sum() - censored)

    def _stray_units(self) -> tuple[Mask, str]:
        """Numbers with a unit that is not the header's or, where the header has none, not every other cell's."""
        units = self.readings.units
        header = self.header_unit if self.durations is None else self._time_unit
        typed = self.readings.numeric & (units != "")
        strays = [
            unit
            for unit in set(units[typed].tolist())
            if not same_unit(unit, header or self.cell_unit or self.format_unit)
        ]
        if self.cell_unit == "%":
            strays = []
        remedy = f"Write it in {quote(header)} without the unit" if header else "Keep the unit in the header only"
        rows = typed & np.isin(units, strays) if strays else np.zeros(len(units), dtype=bool)
        return rows, f"is not a number. {remedy}, or empty the cell if there is no value."

    def _stray_formats(self) -> list[tuple[Mask, str]]:
        """Find the numbers whose format prints another unit than the column has."""
        unit = self.header_unit if is_unit(self.header_unit) else self.cell_unit or self.format_unit
        short_unit = re.sub(r"(?<=°)[CF]$|(?<=HV)[\d.]+$", "", unit)
        faults = []
        for shown in dict.fromkeys(self._format_units.values()):
            if not same_unit(shown, unit) and shown != short_unit:
                rows = np.array([self._format_units.get(row) == shown for row in range(len(self.cells))])
                complaint = f"is formatted as {shown}, but the column is in {unit}. Convert it, or change its format."
                faults.append((rows, complaint))
        return faults

    def _unclear_bare_numbers(self) -> list[tuple[Mask, str]]:
        """Find the bare numbers among percentages or durations whose size does not show that they are the same."""
        if self.cell_unit != "%" and self.durations is None:
            return []
        sizes = np.abs(self.values)
        bare = (self.readings.units == "") & (sizes > 0)
        typed = sizes[(self.readings.units != "") & (sizes > 0)]
        low = typed.min(initial=np.inf) / _NEAR
        high = typed.max(initial=0) * _NEAR
        fits = (low <= sizes) & (sizes <= high)
        if self.durations is not None:
            is_stated = name_key(self.header_unit) in durations.SECONDS_IN
            return [] if is_stated else [(bare & ~fits, _BARE_AMONG_DURATIONS)]
        fits_as_fraction = (low <= 100 * sizes) & (100 * sizes <= high)
        if says_percent(self.name):
            return [(bare & fits_as_fraction & ~fits, _SHARE_OR_PERCENT)]
        could_be_fraction = fits_as_fraction | ((sizes <= 1) & ~fits)
        return [(bare & could_be_fraction, _SHARE_OR_PERCENT)]

    def _spelt_plainly(self, codes: Indices, texts: list[str]) -> list[str]:
        values = self.values.copy()
        values[self.readings.units != ""] = np.nan
        for rows, _ in self.faults:
            values[rows] = np.nan
        of_text = np.empty(len(texts))
        of_text[codes] = values
        return [
            text if value != value or _CODE_OF_DIGITS.fullmatch(text) else plain(value)
            for text, value in zip(texts, of_text.tolist(), strict=True)
        ]
