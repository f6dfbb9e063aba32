"""Reading tables as people save them, and writing CSV.

`reading.read_table` and `frames.table_from_frame` are the ways in, and both give a `table.Table`. A file goes through
three stages:

1. Bytes become a `Grid` of cells: `delimited` for text, and `workbook` with `appearance` for spreadsheets.
2. `layout` finds the runs in the grid, with `headers` and `summaries`.
3. Each `Column` is parsed on first use, with `numerals`, `dates`, `durations`, `labels` and `units`. `faults` says
   which cells are refused, and `remarks` what the user is told about the rest.
"""
