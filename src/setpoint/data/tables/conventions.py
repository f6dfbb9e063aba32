"""What the columns of one table share: above all the decimal mark, for a column that does not show its own."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from setpoint.data.tables.column import Column


@dataclass
class Convention:
    """What a column can learn from the rest of its table. This implements `column.TableContext`.

    Attributes:
        delimiter: The separator of the file, or None if that is no text file.
        columns: All the table's columns.
    """

    delimiter: str | None
    columns: list[Column] = field(default_factory=list)

    @cached_property
    def marks(self) -> set[str]:
        """The decimal marks that the columns of numbers prove to be in use."""
        marks: set[str] = set()
        for column in self.columns:
            if not _holds_mostly_words(column):
                marks |= column.readings.marks
        return marks

    @property
    def has_decimal_commas(self) -> bool:
        """Whether the table as a whole is written with decimal commas."""
        return self.marks == {","} or ("," in self.marks and self.delimiter == ";")

    @cached_property
    def has_dates(self) -> bool:
        """Whether some column holds calendar dates."""
        return any(column.holds_days for column in self.columns)

    def guess_decimal_mark(self, column: Column) -> str | None:
        """Return the decimal mark of a column of cells like `1,286` or `2.450`; None where the file does not tell."""
        readings = column.readings
        # A mark read as a decimal mark gives the smaller number, which shows which mark the cell has.
        typed_with_point = np.abs(readings.point) < np.abs(readings.comma)
        typed_with_comma = readings.ambiguous & ~typed_with_point
        usually_has_points = self.delimiter in (None, ",")
        if self.marks == {","} and usually_has_points and typed_with_point.any():
            # Here a decimal comma elsewhere may be a slip of the hand, which must not turn 1.286 into 1286.
            return None
        if len(self.marks) == 1:
            return next(iter(self.marks))
        # Anything that hints at decimal commas leaves the question open.
        if "," in self.marks or self.delimiter == ";" or typed_with_comma.any():
            return None
        if usually_has_points:
            return "."
        # Tabs say nothing of the locale. `950` beside `1.286`, or `1.200` beside `1.500`, could well be thousands.
        has_bare_neighbours = (readings.numeric & ~typed_with_point).any()
        all_end_in_zero = (readings.comma[typed_with_point] % 10 == 0).all()
        return None if has_bare_neighbours or all_end_in_zero else "."


def _holds_mostly_words(column: Column) -> bool:
    filled = ~column.readings.missing
    return bool(column.readings.numeric.sum() < 0.5 * filled.sum())
