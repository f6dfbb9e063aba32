"""Tables as people save them: reading files and frames, guessing the roles of columns, writing CSV."""

from setpoint.tables.bookkeeping import block_column, date_column, order_column, status_column, statuses
from setpoint.tables.cells import words_of
from setpoint.tables.copying import NumberStyle, copy_cells, decimal_mark, number_style
from setpoint.tables.delimited import decoded
from setpoint.tables.durations import is_time_pattern
from setpoint.tables.frames import table_from_frame
from setpoint.tables.grades import check_grades, grades_of
from setpoint.tables.identifiers import reason_to_leave_out
from setpoint.tables.reading import read_table, sheet_names
from setpoint.tables.roles import (
    OTHER_RESULT,
    Roles,
    infer_roles,
    inseparable_factors,
    predicted_columns,
    suspect_factors,
)
from setpoint.tables.sheets import is_as_written, sheet_bytes
from setpoint.tables.table import Table
from setpoint.tables.units import is_unit, same_unit, split_quantity
from setpoint.tables.writing import csv_pieces, csv_text

__all__ = [
    "OTHER_RESULT",
    "NumberStyle",
    "Roles",
    "Table",
    "block_column",
    "check_grades",
    "copy_cells",
    "csv_pieces",
    "csv_text",
    "date_column",
    "decimal_mark",
    "decoded",
    "grades_of",
    "infer_roles",
    "inseparable_factors",
    "is_as_written",
    "is_time_pattern",
    "is_unit",
    "number_style",
    "order_column",
    "predicted_columns",
    "read_table",
    "reason_to_leave_out",
    "same_unit",
    "sheet_bytes",
    "sheet_names",
    "split_quantity",
    "status_column",
    "statuses",
    "suspect_factors",
    "table_from_frame",
    "words_of",
]
