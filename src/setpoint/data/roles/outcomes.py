"""Columns that may be measured outcomes rather than settings."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from setpoint._numerics.terms.rough_fit import RoughFit, additive_terms
from setpoint._support.names import name_key, quote
from setpoint.data.roles.logs import machine_readings
from setpoint.data.roles.profiles import ColumnProfile, count_settings, settings_of
from setpoint.data.tables import vocabulary

_TWIN_CORRELATION = 0.995
"""A column that correlates with a response more than this is likely the same result in another form."""

_CLOSE_CORRELATION = 0.85
"""A scattered column that correlates with a response more than this is worth a warning."""

_FOLLOWS_SETTINGS = 0.7
"""So is one of whose variance the other factors explain more than this share."""

_SET_UNLESS_SAID = ("speed", "load", "pressure", "temperature", "power", "feed", "voltage", "current", "frequency")
"""A name that ends in one of these is a setting, whatever precedes it, unless it starts with `measured`."""


@dataclass(frozen=True)
class OutcomeEvidence:
    """What a table shows about whether one of its columns was measured.

    Attributes:
        candidates: The columns that could be factors.
        responses: The responses to compare them with.
    """

    candidates: list[ColumnProfile]
    responses: list[ColumnProfile]

    def doubt(self, column: ColumnProfile) -> str | None:
        """Return why the column may be an outcome, or None if it passes for a setting."""
        if not column.is_number:
            return self._doubt_of_text(column)
        if column.says(vocabulary.INTENDED):
            return None
        if column in self._readings:
            return "changes from each row of the log to the next, as a reading does"
        return self._by_name(column) or self._by_position(column) or self._by_values(column)

    def suspicion(self, column: ColumnProfile) -> str | None:
        """Return why a column that passes for a setting may still be an outcome, on evidence too thin to stop for."""
        if not column.is_scattered or column.is_round or column.says(vocabulary.INTENDED):
            return None
        others = [other for other in self.candidates if other is not column and other.is_number]
        if not others or column.is_planned_spread:
            return None
        is_last = all(other.position < column.position or self._stands_after_response(other) for other in others)
        if not is_last and column.decimals <= max(other.decimals for other in others):
            return None
        for response in self.responses:
            if _correlation(column, response) > _CLOSE_CORRELATION:
                return f"it follows {quote(response.name)} closely"
        if is_last and _share_explained(column, others) > _FOLLOWS_SETTINGS:
            return "it follows the other factors"
        return None

    @cached_property
    def _readings(self) -> list[ColumnProfile]:
        return machine_readings(self.candidates)

    @cached_property
    def _before_responses(self) -> list[ColumnProfile]:
        return [column for column in self.candidates if not self._stands_after_response(column)]

    @cached_property
    def _planned(self) -> list[ColumnProfile]:
        """The numbers that keep to a few levels, and so look like a plan."""
        return [column for column in self._before_responses if column.is_number and column.has_few_levels]

    @cached_property
    def _scattered(self) -> list[ColumnProfile]:
        """The numbers that seldom recur, and that neither name nor position marks as outcomes."""
        return [column for column in self._before_responses if column.is_scattered and not self._by_name(column)]

    @cached_property
    def _first_response(self) -> int | None:
        """Where the responses start, unless they lead the table, when position says nothing."""
        first_setting = min((column.position for column in self.candidates if not named_as_outcome(column)), default=0)
        later = [response.position for response in self.responses if response.position > first_setting]
        return min(later, default=None)

    def _stands_after_response(self, column: ColumnProfile) -> bool:
        return self._first_response is not None and column.position > self._first_response

    def _doubt_of_text(self, column: ColumnProfile) -> str | None:
        if len({label.casefold() for label in column.labels} & vocabulary.VERDICTS) > 1:
            return "holds verdicts on the parts"
        if column.is_balanced and not self._stands_after_response(column):
            return None
        if named_as_outcome(column) or name_key(column.name) == "status":
            return "named like an outcome"
        return None

    def _by_name(self, column: ColumnProfile) -> str | None:
        most_levels = max([3, *(other.distinct for other in self._planned if other is not column)])
        if column.is_balanced and column.distinct <= most_levels and not self._stands_after_response(column):
            return None
        if named_as_outcome(column):
            return "named like an outcome"
        stem = _stem(column)
        # Where every column has one stem, as x1, x2 and x3 do, sharing it with a response says nothing.
        is_stem_telling = bool(stem) and any(_stem(other) != stem for other in self.candidates)
        if column.distinct > most_levels and is_stem_telling:
            for response in self.responses:
                if stem == _stem(response) and not column.is_planned_spread:
                    return f"named like the response {quote(response.name)}"
        return None

    def _by_position(self, column: ColumnProfile) -> str | None:
        if not self._stands_after_response(column) or column.is_balanced:
            return None
        if column.named_as_setting and (column.has_few_levels or column.is_planned_spread):
            return None
        return "stands among or after the responses"

    def _by_values(self, column: ColumnProfile) -> str | None:
        if column.distinct < 5 or column.is_planned_spread or len(self.candidates) < 2:
            return None
        if not column.is_scattered:
            return "varies between repeats of the other settings" if self._is_coarse_reading(column) else None
        for response in self.responses:
            if not column.named_as_setting and _correlation(column, response) > _TWIN_CORRELATION:
                return f"moves in step with the response {quote(response.name)}"
        return self._beside_plan(column)

    def _is_last_beside_plan(self, column: ColumnProfile) -> bool:
        """Return whether it follows two or more planned columns, nothing else, and does not sound like a setting."""
        before = [other for other in self.candidates if other.position < column.position]
        after = [other for other in self.candidates if other.position > column.position]
        return (
            len(before) > 1
            and not column.named_as_setting
            and all(other.has_few_levels or (other.is_number and other.is_planned_spread) for other in before)
            and all(other.is_scattered or self._stands_after_response(other) for other in after)
        )

    def _is_coarse_reading(self, column: ColumnProfile) -> bool:
        """Recognise few values, such as counts, with rare extremes, that differ among the repeats of most settings."""
        if column.counts.min() > column.counts.max() / 3 or column.is_round or not self._is_last_beside_plan(column):
            return False
        plan = [other for other in self.candidates if other.position < column.position]
        if column.distinct <= max(other.distinct for other in plan):
            return False
        settings = settings_of(plan)
        _, one_row_per_value = np.unique(settings_of([*plan, column]), return_index=True)
        values_per_setting = np.bincount(settings[one_row_per_value])
        is_repeated = np.bincount(settings) > 1
        return bool(is_repeated.mean() > 0.5 and (values_per_setting[is_repeated] > 1).mean() > 0.5)

    def _beside_plan(self, column: ColumnProfile) -> str | None:
        """Judge scattered values in a table whose other columns keep to a few levels."""
        planned = len(self._planned)
        scattered = len(self._scattered)
        has_unit_of_response = bool(column.unit) and any(
            name_key(column.unit) == name_key(response.unit) for response in self.responses
        )
        if has_unit_of_response or column.says(vocabulary.OFTEN_MEASURED):
            stands_out = planned >= min(scattered, 3) and planned > 0
        else:
            stands_out = planned > scattered and column.distinct > 0.5 * column.filled
        if not (stands_out or self._is_last_beside_plan(column)) or column.is_round:
            return None
        if not self._planned:
            return "is spread unevenly, while the columns before it follow a plan"
        if count_settings(self._planned) < column.distinct:
            return "varies between repeats of the other settings"
        return "has a new value in most runs, while the other columns keep to a few levels"


def named_as_outcome(column: ColumnProfile) -> bool:
    """Return True for `Hardness`, `Ra2` or `y1`, but not for `Target hardness` or `Fatigue load`."""
    if column.says(vocabulary.INTENDED) or not column.words:
        return False
    if column.words[-1] in _SET_UNLESS_SAID:
        return column.words[0] == "measured"
    first, *rest = column.words
    is_y = first == "y" and not any(word.isalpha() for word in rest)
    return is_y or column.says(vocabulary.OUTCOMES)


def _stem(column: ColumnProfile) -> set[str]:
    """Return the name without numbers and filler words, so that `T1` and `T2` share one."""
    return {word for word in column.words if not word.isdigit()} - vocabulary.FILLERS


def _share_explained(column: ColumnProfile, others: list[ColumnProfile]) -> float:
    """Return the adjusted R² of the column on the others, or 0 if they explain all of it, as in a mixture."""
    filled = ~np.isnan(column.values)
    x = np.column_stack([other.values[filled] for other in others])
    y = column.values[filled]
    fit = RoughFit.of(additive_terms(x, np.zeros(len(others), dtype=bool)), y)
    if fit.degrees < 5:
        return 0.0
    share = 1 - fit.variance / y.var(ddof=1)
    return 0.0 if share > 0.999 else float(share)


def _correlation(column: ColumnProfile, response: ColumnProfile) -> float:
    """Return the size of their correlation, or 0 if too few rows have both."""
    both = ~np.isnan(column.values) & ~np.isnan(response.values)
    if both.sum() < 6:
        return 0.0
    with np.errstate(all="ignore"):
        return float(abs(np.corrcoef(column.values[both], response.values[both])[0, 1]))
