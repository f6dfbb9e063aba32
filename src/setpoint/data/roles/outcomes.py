"""Columns that may be measured outcomes rather than settings.

There are two grades of evidence. A *doubt* is strong enough to stop the study and ask the user. A *suspicion* only
gives a warning. `profiles` defines *scattered*, *balanced* and *round*.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from setpoint._numerics.terms.rough_fit import RoughFit, additive_terms
from setpoint._support.names import name_key, quote
from setpoint.data.roles.logs import machine_readings
from setpoint.data.roles.profiles import ColumnProfile, count_settings, setting_ids
from setpoint.data.tables import vocabulary

_SAME_RESULT_CORRELATION = 0.995
"""A column that correlates with a response more than this is likely the same result in another form."""

_CLOSE_CORRELATION = 0.85
"""A scattered column that correlates with a response more than this is worth a warning."""

_FOLLOWS_SETTINGS = 0.7
"""A scattered column is also worth a warning if the other factors explain more than this share of its variance."""

_SETTING_ENDINGS = ("speed", "load", "pressure", "temperature", "power", "feed", "voltage", "current", "frequency")
"""A name that ends in one of these is a setting, whatever precedes it, unless it starts with `measured`."""

_USUAL_LEVELS = 3
"""A balanced column may have this many levels and pass for a factor, even if the other factors have fewer."""

_FEWEST_VALUES = 5
"""A column with fewer distinct values than this is not judged by its values."""

_RARE_RATIO = 3
"""A value is rare if the commonest value has at least this many times its rows."""

_CLEAR_PLAN = 3
"""This many columns with few levels show a plan, however many scattered columns stand beside them."""

_FEWEST_DEGREES = 5
"""With fewer residual degrees of freedom than this, an adjusted R² is not trusted."""

_EXACT_FIT = 0.999
"""An adjusted R² above this shows a formula, such as the sum of a mixture, and not a measurement."""

_FEWEST_PAIRS = 6
"""A correlation on fewer rows than this is not trusted."""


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
        if column.name_has(vocabulary.INTENDED):
            return None
        if column in self._readings:
            return "changes from each row of the log to the next, as a reading does"
        return self._doubt_by_name(column) or self._doubt_by_position(column) or self._doubt_by_values(column)

    def suspicion(self, column: ColumnProfile) -> str | None:
        """Return why a column that passes for a setting may still be an outcome, on evidence too thin to stop for."""
        if not column.is_scattered or column.is_round or column.name_has(vocabulary.INTENDED):
            return None
        others = [other for other in self.candidates if other is not column and other.is_number]
        if not others or column.is_planned_spread:
            return None
        # A measured column usually comes after the factors, or has more decimals than any of them.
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
        """The numeric columns before the responses that keep to a few levels, and so look like a plan."""
        return [column for column in self._before_responses if column.is_number and column.has_few_levels]

    @cached_property
    def _scattered(self) -> list[ColumnProfile]:
        """The numeric columns whose values seldom recur, and that neither name nor position marks as outcomes."""
        return [column for column in self._before_responses if column.is_scattered and not self._doubt_by_name(column)]

    @cached_property
    def _first_response_position(self) -> int | None:
        """The position of the first response to the right of a likely setting, or None if there is no such response.

        Responses that lead the table say nothing about the columns that follow them.
        """
        first_setting = min((column.position for column in self.candidates if not named_as_outcome(column)), default=0)
        later = [response.position for response in self.responses if response.position > first_setting]
        return min(later, default=None)

    def _stands_after_response(self, column: ColumnProfile) -> bool:
        return self._first_response_position is not None and column.position > self._first_response_position

    def _doubt_of_text(self, column: ColumnProfile) -> str | None:
        if len({label.casefold() for label in column.labels} & vocabulary.VERDICTS) > 1:
            return "holds verdicts on the parts"
        if column.is_balanced and not self._stands_after_response(column):
            return None
        if named_as_outcome(column) or name_key(column.name) == "status":
            return "named like an outcome"
        return None

    def _doubt_by_name(self, column: ColumnProfile) -> str | None:
        # A balanced column with no more levels than the plan has is a factor, whatever its name.
        most_levels = max([_USUAL_LEVELS, *(other.distinct_count for other in self._planned if other is not column)])
        if column.is_balanced and column.distinct_count <= most_levels and not self._stands_after_response(column):
            return None
        if named_as_outcome(column):
            return "named like an outcome"
        stem = _stem(column)
        # Where every column has one stem, as x1, x2 and x3 do, sharing it with a response says nothing.
        is_stem_distinctive = bool(stem) and any(_stem(other) != stem for other in self.candidates)
        if column.distinct_count > most_levels and is_stem_distinctive:
            for response in self.responses:
                if stem == _stem(response) and not column.is_planned_spread:
                    return f"named like the response {quote(response.name)}"
        return None

    def _doubt_by_position(self, column: ColumnProfile) -> str | None:
        if not self._stands_after_response(column) or column.is_balanced:
            return None
        if column.named_as_setting and (column.has_few_levels or column.is_planned_spread):
            return None
        return "stands among or after the responses"

    def _doubt_by_values(self, column: ColumnProfile) -> str | None:
        if column.distinct_count < _FEWEST_VALUES or column.is_planned_spread or len(self.candidates) < 2:
            return None
        if not column.is_scattered:
            return "varies between repeats of the other settings" if self._is_coarse_reading(column) else None
        for response in self.responses:
            if not column.named_as_setting and _correlation(column, response) > _SAME_RESULT_CORRELATION:
                return f"moves in step with the response {quote(response.name)}"
        return self._doubt_beside_plan(column)

    def _is_last_beside_plan(self, column: ColumnProfile) -> bool:
        """Return whether the column stands where a result would, and is not named like a setting.

        Two or more columns must come before it, all of them planned. Any column after it must look measured too.
        """
        before = [other for other in self.candidates if other.position < column.position]
        after = [other for other in self.candidates if other.position > column.position]
        return (
            len(before) > 1
            and not column.named_as_setting
            and all(other.has_few_levels or (other.is_number and other.is_planned_spread) for other in before)
            and all(other.is_scattered or self._stands_after_response(other) for other in after)
        )

    def _is_coarse_reading(self, column: ColumnProfile) -> bool:
        """Return whether a column of few values, such as a count of defects, was measured.

        It must have a rare value, come right after the plan, have more values than any factor, and differ between the
        repeats of most settings.
        """
        if (
            column.counts.min() > column.counts.max() / _RARE_RATIO
            or column.is_round
            or not self._is_last_beside_plan(column)
        ):
            return False
        plan = [other for other in self.candidates if other.position < column.position]
        if column.distinct_count <= max(other.distinct_count for other in plan):
            return False
        settings = setting_ids(plan)
        _, one_row_per_value = np.unique(setting_ids([*plan, column]), return_index=True)
        values_per_setting = np.bincount(settings[one_row_per_value])
        is_repeated = np.bincount(settings) > 1
        return bool(is_repeated.mean() > 0.5 and (values_per_setting[is_repeated] > 1).mean() > 0.5)

    def _doubt_beside_plan(self, column: ColumnProfile) -> str | None:
        """Return why a scattered column is likely an outcome, given that the other columns follow a plan; else None."""
        planned_count = len(self._planned)
        scattered_count = len(self._scattered)
        has_unit_of_response = bool(column.unit) and any(
            name_key(column.unit) == name_key(response.unit) for response in self.responses
        )
        # Less of a plan is needed if the unit or the name already hints at a measurement.
        if has_unit_of_response or column.name_has(vocabulary.OFTEN_MEASURED):
            stands_out = planned_count >= min(scattered_count, _CLEAR_PLAN) and planned_count > 0
        else:
            stands_out = planned_count > scattered_count and column.distinct_count > 0.5 * column.filled_count
        if not (stands_out or self._is_last_beside_plan(column)) or column.is_round:
            return None
        if not self._planned:
            return "is spread unevenly, while the columns before it follow a plan"
        if count_settings(self._planned) < column.distinct_count:
            return "varies between repeats of the other settings"
        return "has a new value in most runs, while the other columns keep to a few levels"


def named_as_outcome(column: ColumnProfile) -> bool:
    """Return True for `Hardness`, `Ra2` or `y1`, but not for `Target hardness` or `Fatigue load`."""
    if column.name_has(vocabulary.INTENDED) or not column.words:
        return False
    if column.words[-1] in _SETTING_ENDINGS:
        return column.words[0] == "measured"
    first, *rest = column.words
    is_y = first == "y" and not any(word.isalpha() for word in rest)
    return is_y or column.name_has(vocabulary.OUTCOMES)


def _stem(column: ColumnProfile) -> set[str]:
    """Return the name without numbers and filler words, so that `T1` and `T2` share one."""
    return {word for word in column.words if not word.isdigit()} - vocabulary.FILLERS


def _share_explained(column: ColumnProfile, others: list[ColumnProfile]) -> float:
    """Return the adjusted R² of the column on the others, or 0 if the rows are too few or the fit is exact."""
    filled = ~np.isnan(column.values)
    x = np.column_stack([other.values[filled] for other in others])
    y = column.values[filled]
    categorical = np.zeros(len(others), dtype=bool)
    fit = RoughFit.of(additive_terms(x, categorical), y)
    if fit.degrees < _FEWEST_DEGREES:
        return 0.0
    share = 1 - fit.variance / y.var(ddof=1)
    return 0.0 if share > _EXACT_FIT else float(share)


def _correlation(column: ColumnProfile, response: ColumnProfile) -> float:
    """Return the absolute correlation of the column with the response, or 0 if too few rows have both."""
    both = ~np.isnan(column.values) & ~np.isnan(response.values)
    if both.sum() < _FEWEST_PAIRS:
        return 0.0
    with np.errstate(all="ignore"):
        return float(abs(np.corrcoef(column.values[both], response.values[both])[0, 1]))
