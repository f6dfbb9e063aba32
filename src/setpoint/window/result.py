"""The process window of a fitted study, and the steps that find it."""

from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from setpoint._numerics.arrays import Vector
from setpoint._support.jobs.bars import progress
from setpoint._support.jobs.threads import single_threaded
from setpoint._support.names import distinct_name
from setpoint.fitting.fit import Fit
from setpoint.messages import Note
from setpoint.objectives.candidates import Candidate
from setpoint.objectives.cautions import surprise_cautions, unassured_limits
from setpoint.objectives.feasible import feasible_sample
from setpoint.objectives.objective import Objective, objective_of
from setpoint.reporting.document import Document
from setpoint.reporting.records import json_bytes, json_ready
from setpoint.reporting.result import BaseResult
from setpoint.reporting.saving import write_folder
from setpoint.window.check_runs import best_within, unchecked_corners
from setpoint.window.document import window_document
from setpoint.window.in_spec import InSpec
from setpoint.window.ranges import Ranges, widest_ranges
from setpoint.window.risk import BEST_WITHIN, CENTRE, LIKELIEST, OWN_SETTING, RECOMMENDED, TODAY, Risk, risk_at
from setpoint.window.wording import conflicts

# The search chooses its starts among this many feasible settings.
_SAMPLE = 2048


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Window(BaseResult):
    """The widest ranges of the factors within which parts stay in spec, and the share of bad parts to expect.

    Attributes:
        fit: The validated models.
        objective: The study's goals and limits, from which every chance is computed.
        probability: The chance that one part meets every limit, which holds anywhere in the window.
        box: The ranges as coded settings, or None if there is no window. `ranges` has them as a table.
        risks: The risk at each place, which is a named setting such as `recommendation`. The first is the window's
            centre, or else the likeliest setting. There are none if no limit can be predicted.
        check_settings: The coded settings of `check_runs`.
        unassured: A caution for each limit that cannot be predicted.
        surprises: A caution for each run that the window keeps away from.
        inputs: The files that the study came from, which `save` does not overwrite.
    """

    fit: Fit
    objective: Objective
    probability: float
    box: Ranges | None = None
    risks: dict[str, Risk] = field(default_factory=dict)
    check_settings: tuple[Vector, ...] = ()
    unassured: tuple[Note, ...] = ()
    surprises: tuple[Note, ...] = ()
    inputs: tuple[Path, ...] = ()

    @property
    def ranges(self) -> pd.DataFrame | None:
        """The `low` and `high` of each factor that is set, or None if there is no window."""
        if self.box is None:
            return None
        return pd.DataFrame.from_dict(self._ends_by_factor(self.box), "index", columns=["low", "high"])

    @property
    def check_runs(self) -> pd.DataFrame:
        """The runs that would check the window's corners, the least assured first."""
        return pd.DataFrame(self._check_runs())

    @property
    def bad_parts(self) -> pd.DataFrame:
        """For each place that was assessed: its factors, its `bad_share`, and the `dominant` source of variation.

        If a factor has one of those two names, it keeps it, and the other column is named as in `dominant (2)`.
        """
        rows = {}
        for place, risk in self.risks.items():
            settings = risk.candidate.settings
            rows[place] = settings | {
                distinct_name("bad_share", settings): risk.bad_share,
                distinct_name("dominant", settings): risk.dominant,
            }
        return pd.DataFrame.from_dict(rows, "index")

    @property
    def cautions(self) -> list[Note]:
        """What to know before relying on the window."""
        return [*self.unassured, *self.surprises, *conflicts(self)]

    @property
    def warnings(self) -> list[Note]:
        """Everything to know about the data and the window. Each is a sentence with a `code` and a `severity`."""
        return [*self.fit.warnings, *self.cautions, *self.fit.notes]

    def holds(self, place: str) -> bool:
        """Return whether the window contains a place that was assessed.

        Args:
            place: Its name in `bad_parts`, such as `recommendation`.
        """
        if self.box is None:
            return False
        return self.box.holds(self.risks[place].candidate.coded, self.fit.model.space.where("set"))

    def document(self) -> Document:
        """Return what the window says, from which its text, its page and its figures are made."""
        return window_document(self)

    def to_dict(self) -> dict[str, Any]:
        """Return the content of `window.json`."""
        box = None
        if self.box:
            box = {
                "ranges": self._ends_by_factor(self.box),
                "least_chance": self.box.least_chance,
                "extrapolates": self.box.extrapolates,
            }
        record = {
            "probability": self.probability,
            "window": box,
            "at": {place: _risk_record(risk) for place, risk in self.risks.items()},
            "check_runs": self._check_runs(),
            "warnings": self.warnings,
        }
        return json_ready(record)

    def files(self) -> dict[str, bytes]:
        """Return the content of `window.html` and `window.json`, by name."""
        with progress("Writing the report"):
            return {"window.html": self.report().encode(), "window.json": json_bytes(self.to_dict())}

    def save(self, folder: str | PathLike[str]) -> list[Path]:
        """Write `window.html` and `window.json`. A file that you have changed is not replaced.

        Args:
            folder: Where to write them. It is made if need be.

        Returns:
            Their paths.
        """
        return write_folder(self.files(), folder, self.inputs)

    def _ends_by_factor(self, box: Ranges) -> dict[str, list[Any]]:
        space = self.fit.model.space
        low = space.show(box.low, "set")
        high = space.show(box.high, "set")
        return {name: [low[name], high[name]] for name in low}

    def _check_runs(self) -> list[dict[str, Any]]:
        return [self.fit.model.space.show(setting, "set", "given") for setting in self.check_settings]


def _risk_record(risk: Risk) -> dict[str, Any]:
    return {
        "settings": risk.candidate.settings,
        "bad_share": risk.bad_share,
        "bad_shares": risk.bad_shares,
        "sources": risk.sources,
        "dominant": risk.dominant,
        "extrapolates": risk.candidate.extrapolates,
    }


def find_window(
    fit: Fit,
    probability: float,
    rng: np.random.Generator,
    *,
    own_setting: Vector | None = None,
    recommendation: Candidate | None = None,
    today: Candidate | None = None,
    inputs: tuple[Path, ...] = (),
) -> Window:
    """Find the window, and assess the risk at its centre and at each of the settings that are passed.

    Args:
        fit: The validated models.
        probability: The chance that one part meets every limit, at the worst place in the window.
        rng: The source of the search's random numbers.
        own_setting: The user's own setting. The window holds it, if it is in spec.
        recommendation: The recommended setting. The window holds it if it is in spec and `own_setting` is not.
        today: Today's setting.
        inputs: The files that the study came from.
    """
    places = {} if own_setting is None else {OWN_SETTING: own_setting}
    if recommendation:
        places[RECOMMENDED] = recommendation.coded
    wanted = list(places.values())
    if today:
        places[TODAY] = today.coded

    with single_threaded(), progress("Finding the window"):
        objective = objective_of(fit)
        unassured = tuple(unassured_limits(fit))
        window = Window(fit=fit, objective=objective, probability=probability, unassured=unassured, inputs=inputs)
        if not objective.limits:
            return window

        space = fit.model.space
        sample = feasible_sample(space, fit.data.x, rng, even=True)[:_SAMPLE]
        box, likeliest = widest_ranges(InSpec(objective, probability), fit.data.x, sample, wanted, rng)
        check_settings: tuple[Vector, ...] = ()
        if box is None:
            places = {LIKELIEST: likeliest} | places
        else:
            places = {CENTRE: box.centre} | places
            check_settings = tuple(unchecked_corners(objective, fit.data.x, box, rng))
            if recommendation and objective.goals and not box.holds(recommendation.coded, space.where("set")):
                places[BEST_WITHIN] = best_within(objective, box, rng)

        out_of_spec = [surprise for surprise in objective.surprises.found if surprise.is_out_of_spec]
        return replace(
            window,
            box=box,
            risks={place: risk_at(objective, setting) for place, setting in places.items()},
            check_settings=check_settings,
            surprises=tuple(surprise_cautions(fit, out_of_spec)),
        )
