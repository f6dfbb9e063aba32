"""The file's decimal mark, for columns that do not show their own."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from setpoint.data.tables.column import Column


@dataclass
class Convention:
    """The columns of one table, and the separator of its file if that is a text file."""

    delimiter: str | None
    columns: list[Column] = field(default_factory=list)

    @cached_property
    def marks(self) -> set[str]:
        return {mark for column in self.columns if not _has_words(column) for mark in column.readings.marks}

    @property
    def has_decimal_commas(self) -> bool:
        return self.marks == {","} or ("," in self.marks and self.delimiter == ";")

    @cached_property
    def has_dates(self) -> bool:
        return any(column.holds_days for column in self.columns)

    def guess(self, column: Column) -> str | None:
        """The decimal mark of a column like `1,286`, `2,450`; None where the file does not tell."""
        readings = column.readings
        as_decimals = np.abs(readings.point) < np.abs(readings.comma)
        if self.marks == {","} and self.delimiter in (None, ",") and as_decimals.any():
            # Here a decimal comma elsewhere may be a slip of the hand, which must not turn 1.286 into 1286.
            return None
        if len(self.marks) == 1:
            return next(iter(self.marks))
        if "," in self.marks or self.delimiter == ";" or (readings.ambiguous & ~as_decimals).any():
            return None
        if self.delimiter in (None, ","):
            return "."
        like_thousands = (readings.numeric & ~as_decimals).any() or (readings.comma[as_decimals] % 10 == 0).all()
        return None if like_thousands else "."


def _has_words(column: Column) -> bool:
    return bool(column.readings.numeric.sum() < 0.5 * (~column.readings.missing).sum())
