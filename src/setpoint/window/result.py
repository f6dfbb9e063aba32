"""The process window of a fitted study."""

from collections.abc import Mapping
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from setpoint._numerics.arrays import Vector
from setpoint._support.jobs.bars import progress
from setpoint._support.jobs.threads import single_threaded
from setpoint._support.names import hint, listing, match, quote
from setpoint.data.queries import setting_from
from setpoint.errors import SpecError
from setpoint.fitting.fit import Fit
from setpoint.recommendation.recommend import Advice
from setpoint.reporting.records import json_bytes
from setpoint.reporting.saving import write_folder
from setpoint.spec.declared import Response
from setpoint.spec.space import Space
from setpoint.window.analysis import CHOSEN, RECOMMENDED, Toleranced, tolerance
from setpoint.window.wording import window_html, window_record, window_text


@dataclass(frozen=True, repr=False, eq=False)
class Window:
    """Prints as the command's answer, and displays as tables in a notebook."""

    found: Toleranced
    inputs: tuple[Path, ...]

    @property
    def ranges(self) -> pd.DataFrame | None:
        """`low` and `high` of each factor that is set, or None if there is no window."""
        window = self.to_dict()["window"]
        return pd.DataFrame.from_dict(window["ranges"], "index", columns=["low", "high"]) if window else None

    @property
    def check_runs(self) -> pd.DataFrame:
        """The runs that would check the window's corners, the least assured first."""
        return pd.DataFrame(self.to_dict()["check_runs"])

    @property
    def bad_parts(self) -> pd.DataFrame:
        """For each setting that was assessed: its factors, its `bad_share`, and the `dominant` source."""
        rows = {
            k: at["settings"] | {key: at[key] for key in ("bad_share", "dominant")}
            for k, at in self.to_dict()["at"].items()
        }
        return pd.DataFrame.from_dict(rows, "index")

    def to_dict(self) -> dict[str, Any]:
        """The content of `window.json`."""
        return window_record(self.found)

    def report(self) -> str:
        """The content of `window.html`."""
        with single_threaded():
            return window_html(self.found)

    def files(self) -> dict[str, bytes]:
        """The content of both files, by name."""
        with progress("Writing the report"):
            return {"window.html": self.report().encode(), "window.json": json_bytes(self.to_dict())}

    def save(self, folder: str | PathLike[str]) -> list[Path]:
        return write_folder(self.files(), folder, self.inputs)

    def __repr__(self) -> str:
        return window_text(self.found)

    def _repr_html_(self) -> str:
        return window_html(self.found, plots=False)


def check_limits(responses: Mapping[str, Response]) -> None:
    if not any(response.limited for response in responses.values()):
        raise SpecError(
            "A window needs a limit. Give a response at_least or at_most in the study file, or use --at-least C=V or "
            "--at-most C=V with a table."
        )


def chosen_setting(space: Space, at: Mapping[str, object]) -> Vector:
    """A factor that is left out stays at today's setting, or at its given value."""
    names, values = [axis.name for axis in space.axes if axis.role != "noise"], {}
    for name, value in at.items():
        if (found := match(name, names)) is None:
            raise SpecError(
                f"The setting names {quote(name)}, which is not a factor that is set or given. {hint(name, names)}"
            )
        values[found] = value
    known = {
        a.name: a.show(a.ends[0] if a.current is None else a.current)
        for a in space.axes
        if a.name in names and a.name not in space.without_current
    }
    if missing := [name for name in space.without_current if name not in values]:
        raise SpecError(
            f"The setting needs a value for {quote(missing[0])}. State it, or give the factor a current setting."
        )
    setting = setting_from(known | values, space)[0][0]
    for axis, value in zip(space.axes, setting, strict=True):
        if np.isnan(value) or (axis.labels and value < 0):
            advice = hint(str(values[axis.name]), axis.labels) if axis.labels else "Write a number."
            raise SpecError(f"{quote(values[axis.name])} is not a value of {quote(axis.name)}. {advice}")
    if broken := space.broken(setting):
        raise SpecError(f"The setting breaks {listing(broken)}. Correct it.")
    return setting


def window_of(
    fit: Fit, advice: Advice, probability: float, at: Vector | None, seed: int, inputs: tuple[Path, ...]
) -> Window:
    candidates = {RECOMMENDED: advice.recommendation, "today's setting": advice.today}
    settings = ({} if at is None else {CHOSEN: at}) | {name: found.coded for name, found in candidates.items() if found}
    with single_threaded():
        return Window(tolerance(fit, probability, settings, np.random.default_rng(seed)), inputs)
