"""`simulate`: running a simulator for the rows of a run sheet.

`result` has the public call. A `campaign` finds the `pending` rows, has each run made by a worker (`dispatch` on this
side, `running` on the worker's), and writes the `outcomes` into the sheet (`filling`). `adaptive` alternates that with
`suggest`. A simulator is Python (`simulators`), or a solver's `command` with its `templates` and `readings`.
"""
