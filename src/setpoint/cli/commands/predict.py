"""`setpoint predict`."""

import sys
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from setpoint.cli.options import DecimalMark, Encoding, Sheet
from setpoint.cli.output import print_csv, warn


def predict(
    model: Annotated[Path, Argument(help="The model.setpoint that `run` wrote.")],
    table: Annotated[Path, Argument(help="A table with a column for each factor.")],
    level: Annotated[float, Option(help="The share of runs that an interval holds.")] = 0.95,
    sheet: Sheet = None,
    encoding: Encoding = None,
    decimal: DecimalMark = None,
) -> None:
    """Print the table as CSV, with predictions and intervals."""
    from setpoint._support.jobs.bars import progress
    from setpoint.data.prediction_inputs import read_settings
    from setpoint.fitting.model import load_model

    loaded = load_model(model)
    rows = read_settings(table, loaded.space, sheet=sheet, encoding=encoding, decimal=decimal)
    predictions = loaded.predict(rows, level)
    for warning in loaded.warnings_on(rows):
        warn("Warning", warning)
    for note in [*loaded.as_learned(rows).notes, *loaded.cautions()]:
        warn("Note", note)
    # In a terminal, the rows that scroll by show the progress.
    with nullcontext() if sys.stdout.isatty() else progress("Writing"):
        print_csv(predictions)
