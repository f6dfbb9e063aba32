"""One column, parsed on first use and once: its kind, and its cells as numbers, labels or times."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd

from setpoint.arrays import Indices, Labels, Mask, Vector
from setpoint.names import fold, plain, quote, split_unit
from setpoint.tables import dates
from setpoint.tables.cells import CellError, Cells, is_missing, text_of, words_of
from setpoint.tables.labels import canonical_labels
from setpoint.tables.numerals import Readings, is_numeral, read_numerals

Kind = Literal["number", "text", "date", "empty"]

DATE_WORDS = frozenset({"date", "datum", "fecha", "timestamp", "datetime", "日期", "日付"})
_GRADE = re.compile(r"(?=.*\d)(?=.*[A-Za-z])[\w\-/. ]+")
_CENSORED = re.compile(r"[<>≤≥~≈]=? ?[-\d.,]+")
_CODE_OF_DIGITS = re.compile(r"0\d+|\d{16,}")
_IN_PERCENT = re.compile(r"%|percent|pct", re.IGNORECASE)
_SAMPLE = 200
_NOT_A_NUMBER = "is not a number. Correct the cell, or empty it if there is no value."
_EITHER_MARK = (
    "could have a decimal mark or a thousands separator. "
    'Name the decimal mark with --decimal "." or --decimal "," (decimal = "," in a study file).'
)


@dataclass(frozen=True, eq=False)
class Column:
    """`decimal` is the user's word on the decimal mark; `guess` asks the rest of the file."""

    name: str
    cells: Cells
    decimal: str | None
    guess: Callable[["Column"], str | None]

    @cached_property
    def readings(self) -> Readings:
        return read_numerals(self.cells)

    @cached_property
    def distinct(self) -> tuple[Indices, list[str]]:
        """Each row's index into the column's distinct texts, and those texts."""
        seen: dict[str | float, int] = {}
        cells = self.cells.tolist() if self.cells.dtype == object else [text_of(cell) for cell in self.cells.tolist()]
        codes = np.array([seen.setdefault(cell, len(seen)) for cell in cells], dtype=int)
        return codes, [text_of(cell) for cell in seen]

    @cached_property
    def kind(self) -> Kind:
        spread = self.cells[:: 1 + len(self.cells) // _SAMPLE]
        if self.cells.dtype == object and (spread == "").mean() > 0.5:
            spread = self.cells[self.cells != ""][:_SAMPLE]
        sample = [text for text in map(text_of, spread) if not is_missing(text)]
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
        return self.decimal or (None if marks else self.guess(self))

    @cached_property
    def unit(self) -> str:
        """The unit typed beside every number, if there is one."""
        units = set(self.readings.units[self.readings.numeric].tolist())
        return units.pop() if len(units) == 1 else ""

    @property
    def is_fraction(self) -> bool:
        """Whether `12%` is read as 0.12, as a spreadsheet holds it. Under a header in percent it is 12."""
        return self.unit == "%" and not _IN_PERCENT.search(self.name)

    @cached_property
    def values(self) -> Vector:
        """The best reading of each cell, NaN where there is none. `faults` says where it cannot be trusted."""
        readings = self.readings
        first, second = readings.point, readings.comma
        if readings.ambiguous.any() and self.mark == ",":
            first, second = second, first
        values = np.where(np.isnan(first), second, first)
        return np.array([float(plain(v / 100)) for v in values.tolist()]) if self.is_fraction else values

    @cached_property
    def faults(self) -> list[tuple[Mask, str]]:
        """The rows that cannot be read as numbers, by cause."""
        readings = self.readings
        faults = [(~readings.numeric & ~readings.missing, _NOT_A_NUMBER), self._stray_units()]
        if readings.ambiguous.any() and self.mark is None:
            faults.append((readings.ambiguous, _EITHER_MARK))
        return [(rows, complaint) for rows, complaint in faults if rows.any()]

    @cached_property
    def labels(self) -> Labels:
        codes, texts = self.distinct
        if self.kind == "number":
            texts = self._spelt_plainly(codes, texts)
        counts = np.bincount(codes, minlength=len(texts)).tolist()
        return np.array(canonical_labels(texts, counts), dtype=object)[codes]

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
        units, header = self.readings.units, split_unit(self.name)[1]
        typed = self.readings.numeric & (units != "")
        expected = fold(header or self.unit)
        strays = [unit for unit in set(units[typed].tolist()) if fold(unit) != expected]
        if self.unit == "%" or (strays == ["%"] and _IN_PERCENT.search(self.name)):
            strays = []
        remedy = f"Write it in {quote(header)} without the unit" if header else "Keep the unit in the header only"
        rows = typed & np.isin(units, strays) if strays else np.zeros(len(units), dtype=bool)
        return rows, f"is not a number. {remedy}, or empty the cell if there is no value."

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
