"""Checking confirmation runs against a model."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from setpoint._numerics.validation.calibration import LEVEL, check_level
from setpoint._support.jobs.threads import single_threaded
from setpoint.confirmation.checking import Confirmed
from setpoint.confirmation.checking import confirm as the_confirm
from setpoint.confirmation.wording import confirmation_frames, confirmation_html, confirmation_record, confirmation_text
from setpoint.data.queries import Rows, table_of
from setpoint.fitting.model import Model, load_model
from setpoint.reporting.saving import write_page


@dataclass(frozen=True, repr=False, eq=False)
class Confirmation:
    """Prints as the command's answer, and displays as a table in a notebook."""

    found: Confirmed
    inputs: tuple[Path, ...]

    @property
    def verdict(self) -> str:
        """`confirmed`, `not confirmed` or `inconclusive`."""
        return self.found.outcome

    @property
    def runs(self) -> pd.DataFrame:
        """Each run of each response beside its interval."""
        return confirmation_frames(self.found)[0]

    @property
    def means(self) -> pd.DataFrame:
        """The mean at each setting beside the interval for the mean of so many runs."""
        return confirmation_frames(self.found)[1]

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        return confirmation_record(self.found)

    def report(self) -> str:
        return confirmation_html(self.found)

    def save(self, target: str | PathLike[str]) -> Path:
        """Write the report to an `.html` file, or as `confirm.html` in a folder."""
        return write_page(self.report, Path(target), "confirm.html", self.inputs)

    def __repr__(self) -> str:
        return confirmation_text(self.found)

    def _repr_html_(self) -> str:
        return confirmation_html(self.found, plots=False)


def confirm(
    model: Model | str | PathLike[str], rows: Rows, level: float = LEVEL, **reading: str | None
) -> Confirmation:
    """`model` is a model or its file. `rows` holds the factors and what was measured, in any form that `predict` takes.

    A file is read with the options `sheet`, `encoding` and `decimal`.
    """
    check_level(level)
    loaded = model if isinstance(model, Model) else load_model(model)
    inputs = tuple(Path(source).resolve() for source in (model, rows) if isinstance(source, str | PathLike))
    with single_threaded():
        return Confirmation(the_confirm(loaded, table_of(rows, loaded.space, **reading), level), inputs)
