"""Columns that may be measured outcomes rather than settings."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from setpoint._numerics.terms.rough import RoughFit, additive_terms
from setpoint._support.names import name_key, quote
from setpoint.data.roles.logs import machine_readings
from setpoint.data.roles.profiles import Profile, settings_of
from setpoint.data.tables import vocabulary

_TWIN_CORRELATION = 0.995
_CLOSE_CORRELATION = 0.85
_FOLLOWS_SETTINGS = 0.7  # of its variance


@dataclass(frozen=True)
class Evidence:
    """The columns that could be factors, and the responses to compare them with."""

    candidates: list[Profile]
    responses: list[Profile]

    def doubt(self, column: Profile) -> str | None:
        """Why the column may be an outcome, or None if it passes for a setting."""
        if not column.is_number:
            return self._doubt_of_text(column)
        if column.says(vocabulary.INTENDED):
            return None
        if column in self._readings:
            return "changes from each row of the log to the next, as a reading does"
        return self._by_name(column) or self._by_position(column) or self._by_values(column)

    def suspicion(self, column: Profile) -> str | None:
        """Why a column that passes for a setting may still be an outcome. The evidence is too thin to stop for."""
        if not column.is_scattered or column.is_round or column.says(vocabulary.INTENDED):
            return None
        others = [other for other in self.candidates if other is not column and other.is_number]
        if not others or column.is_planned_spread:
            return None
        is_last = all(other.position < column.position or self._follows_response(other) for other in others)
        if not is_last and column.decimals <= max(other.decimals for other in others):
            return None
        for response in self.responses:
            if _correlation(column, response) > _CLOSE_CORRELATION:
                return f"it follows {quote(response.name)} closely"
        if is_last and _share_explained(column, others) > _FOLLOWS_SETTINGS:
            return "it follows the other factors"
        return None

    @cached_property
    def _readings(self) -> list[Profile]:
        return machine_readings(self.candidates)

    @cached_property
    def _planned(self) -> list[Profile]:
        return [c for c in self.candidates if c.is_number and c.has_few_levels and not self._follows_response(c)]

    @cached_property
    def _scattered(self) -> list[Profile]:
        return [c for c in self.candidates if c.is_scattered and not (self._by_name(c) or self._follows_response(c))]

    @cached_property
    def _first_response(self) -> int | None:
        """Where the responses start, unless they lead the table, when position says nothing."""
        start = min((c.position for c in self.candidates if not named_as_outcome(c)), default=0)
        return min((r.position for r in self.responses if r.position > start), default=None)

    def _follows_response(self, column: Profile) -> bool:
        return self._first_response is not None and column.position > self._first_response

    def _doubt_of_text(self, column: Profile) -> str | None:
        if len({label.casefold() for label in column.labels} & vocabulary.VERDICTS) > 1:
            return "holds verdicts on the parts"
        if column.is_balanced and not self._follows_response(column):
            return None
        if named_as_outcome(column) or name_key(column.name) == "status":
            return "named like an outcome"
        return None

    def _by_name(self, column: Profile) -> str | None:
        most_levels = max([3, *(other.distinct for other in self._planned if other is not column)])
        if column.is_balanced and column.distinct <= most_levels and not self._follows_response(column):
            return None
        if named_as_outcome(column):
            return "named like an outcome"
        if column.distinct > most_levels and any(_stem(other) != _stem(column) for other in self.candidates):
            for response in self.responses:
                if _stem(column) and _stem(column) == _stem(response) and not column.is_planned_spread:
                    return f"named like the response {quote(response.name)}"
        return None

    def _by_position(self, column: Profile) -> str | None:
        if not self._follows_response(column) or column.is_balanced:
            return None
        if column.named_as_setting and (column.has_few_levels or column.is_planned_spread):
            return None
        return "stands among or after the responses"

    def _by_values(self, column: Profile) -> str | None:
        if column.distinct < 5 or column.is_planned_spread or len(self.candidates) < 2:
            return None
        if not column.is_scattered:
            return "varies between repeats of the other settings" if self._is_coarse_reading(column) else None
        for response in self.responses:
            if not column.named_as_setting and _correlation(column, response) > _TWIN_CORRELATION:
                return f"moves in step with the response {quote(response.name)}"
        return self._beside_plan(column)

    def _is_last_beside_plan(self, column: Profile) -> bool:
        """Whether it follows two or more planned columns, nothing else, and does not sound like a setting."""
        before = [other for other in self.candidates if other.position < column.position]
        after = [other for other in self.candidates if other.position > column.position]
        return (
            len(before) > 1
            and not column.named_as_setting
            and all(other.has_few_levels or (other.is_number and other.is_planned_spread) for other in before)
            and all(other.is_scattered or self._follows_response(other) for other in after)
        )

    def _is_coarse_reading(self, column: Profile) -> bool:
        """Few values, such as counts, that have rare extremes and differ among the repeats of most settings."""
        if column.counts.min() > column.counts.max() / 3 or column.is_round or not self._is_last_beside_plan(column):
            return False
        plan = [other for other in self.candidates if other.position < column.position]
        if column.distinct <= max(other.distinct for other in plan):
            return False
        settings = settings_of(plan)
        pairs = np.unique(settings * (column.distinct + 1) + column.codes + 1) // (column.distinct + 1)
        repeated = np.bincount(settings) > 1
        return bool(repeated.mean() > 0.5 and (np.bincount(pairs)[repeated] > 1).mean() > 0.5)

    def _beside_plan(self, column: Profile) -> str | None:
        """Scattered values in a table whose other columns keep to a few levels."""
        planned, scattered = len(self._planned), len(self._scattered)
        is_hinted = column.says(vocabulary.OFTEN_MEASURED) or any(
            column.unit and name_key(column.unit) == name_key(response.unit) for response in self.responses
        )
        if is_hinted:
            stands_out = planned >= min(scattered, 3) and planned > 0
        else:
            stands_out = planned > scattered and column.distinct > 0.5 * column.filled
        if not (stands_out or self._is_last_beside_plan(column)) or column.is_round:
            return None
        if not self._planned:
            return "is spread unevenly, while the columns before it follow a plan"
        if settings_of(self._planned).max() + 1 < column.distinct:
            return "varies between repeats of the other settings"
        return "has a new value in most runs, while the other columns keep to a few levels"


def named_as_outcome(column: Profile) -> bool:
    """`Hardness` or `Ra2`, but not `Target hardness` or `Fatigue load`."""
    if column.says(vocabulary.INTENDED) or not column.words:
        return False
    head = column.words[-1]
    if head in ("speed", "load", "pressure", "temperature", "power", "feed", "voltage", "current", "frequency"):
        return column.words[0] == "measured"
    return column.says(vocabulary.OUTCOMES) or column.words[0] == "y" == "".join(filter(str.isalpha, column.words))


def _stem(column: Profile) -> set[str]:
    """The name without numbers and filler words, so that `T1` and `T2` share one."""
    return {word for word in column.words if not word.isdigit()} - vocabulary.FILLERS


def _share_explained(column: Profile, others: list[Profile]) -> float:
    """The adjusted R² of the column on the others. It is 0 if they explain all of it, as the parts of a mixture do."""
    filled = ~np.isnan(column.values)
    x, y = np.column_stack([other.values[filled] for other in others]), column.values[filled]
    fit = RoughFit.of(additive_terms(x, np.zeros(len(others), dtype=bool)), y)
    if fit.degrees < 5:
        return 0.0
    share = 1 - fit.variance / y.var(ddof=1)
    return 0.0 if share > 0.999 else float(share)


def _correlation(column: Profile, response: Profile) -> float:
    both = ~np.isnan(column.values) & ~np.isnan(response.values)
    if both.sum() < 6:
        return 0.0
    with np.errstate(all="ignore"):
        return float(abs(np.corrcoef(column.values[both], response.values[both])[0, 1]))
