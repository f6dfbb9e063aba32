"""Which settings can be dialled in. Every search and design asks this one class.

A batch of settings is a matrix with a row for each setting and a column for each axis, and `j` is the position
of an axis. The rules are the constraints and the mixture's total.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from setpoint._numerics.arrays import Indices, Mask, Matrix, Vector
from setpoint._numerics.terms.variables import Variables
from setpoint._support.names import listing, plain, quote, rounded, without_unit
from setpoint.errors import InfeasibleError, SpecError
from setpoint.spec.axis import Axis
from setpoint.spec.declared import Mixture
from setpoint.spec.formulas.formula import Formula, compile_formula
from setpoint.spec.grades import GradedFactors, MaterialColumn
from setpoint.spec.steps import CLEAN_DECIMALS

_ROUNDING = 1e-12
"""The share by which binary rounding may make a mixture miss its total."""

_UNDEFINED_SHORTFALL = 1e6
"""The shortfall of a setting at which a constraint has no value."""

_TINY = 1e-300
"""Stands for zero as a divisor."""


@dataclass(frozen=True)
class Space:
    """The factors of a study with their bounds, steps and rules. The fields are stored in model files.

    Attributes:
        axes: The settings of each factor.
        derived: The formula of each further input of the models, by its name.
        constraints: The conditions that every setting meets.
        mixture: The factors that add up to a total, if any.
        block: The name of the noise factor that stands for the blocks, if any. It only shifts the results.
        materials: The grades that some factors name, if any.
    """

    axes: tuple[Axis, ...]
    derived: dict[str, str] = field(default_factory=dict)
    constraints: tuple[str, ...] = ()
    mixture: Mixture | None = None
    block: str | None = None
    materials: GradedFactors | None = None

    def __post_init__(self) -> None:
        # A column is noisy if it is a noise factor, or is computed from one.
        noisy = {axis.name for axis in self.axes if axis.role == "noise"}
        noisy |= {name for name, column in self.material_columns.items() if self.names[column.axis] in noisy}
        for name, formula in self._derived.items():
            if formula.names & noisy:
                noisy.add(name)
        for formula in self._constraints:
            if noise := sorted(formula.names & noisy):
                raise SpecError(f"Constraint {quote(formula.text)} depends on noise, {listing(noise)}. Leave that out.")
        if unfit := [self.names[j] for j in self.parts if self.axes[j].labels or self.names[j] in noisy]:
            raise SpecError(f"A mixture is made of amounts that are set or given, so remove {listing(unfit)} from it.")
        if logs := [self.names[j] for j in self.parts if self.axes[j].is_log]:
            raise SpecError(
                f"The parts of a mixture add up to a total, so {listing(logs)} cannot be on a log scale. "
                "Use a linear scale, or write mixture = false in a study file."
            )

    # The factors

    @cached_property
    def names(self) -> list[str]:
        """The name of each axis."""
        return [axis.name for axis in self.axes]

    def where(self, *roles: str) -> list[int]:
        """Return the positions of the axes that have one of these roles: `set`, `given` or `noise`."""
        return [j for j, axis in enumerate(self.axes) if axis.role in roles]

    @cached_property
    def parts(self) -> list[int]:
        """The positions of the mixture's factors, coarsest steps first. The last is set to make up the total."""
        if not self.mixture:
            return []

        def fineness(j: int) -> tuple[bool, float, int, str]:
            axis = self.axes[j]
            return not axis.levels, -axis.step, axis.size, axis.name

        return sorted(map(self.names.index, self.mixture.factors), key=fineness)

    @property
    def without_current(self) -> list[str]:
        """The factors that can move, and whose setting today is not stated."""
        return [axis.name for axis in self.axes if axis.size > 1 and axis.current is None]

    def show(self, setting: Vector, *roles: str) -> dict[str, float | int | str | None]:
        """Return the setting of each factor that has one of these roles, as the user knows it."""
        return {self.names[j]: self.axes[j].show(setting[j]) for j in self.where(*roles)}

    # What formulas and models see

    def formula(self, text: str, also: list[str], *, condition: bool = False) -> Formula:
        """Compile a formula, or a `condition`, over the factors and the names in `also`."""
        return compile_formula(text, [*self.names, *self.material_columns, *also], self.labels, condition=condition)

    @cached_property
    def material_columns(self) -> dict[str, MaterialColumn]:
        """The parts and properties of the factors' material grades, such as `sheet_1 thickness`, by name."""
        return self.materials.columns(self.axes) if self.materials else {}

    @cached_property
    def labels(self) -> dict[str, tuple[str, ...]]:
        """The levels of every column that is a category."""
        labels = {axis.name: axis.labels for axis in self.axes}
        labels |= {name: column.labels for name, column in self.material_columns.items()}
        return {name: levels for name, levels in labels.items() if levels}

    @cached_property
    def _derived(self) -> dict[str, Formula]:
        names = list(self.derived)
        return {name: self.formula(self.derived[name], also=names[:index]) for index, name in enumerate(names)}

    @cached_property
    def _constraints(self) -> list[Formula]:
        return [self.formula(text, list(self.derived), condition=True) for text in self.constraints]

    def columns(self, settings: Matrix) -> dict[str, Vector]:
        """Return the values of the factors, the `material_columns` and the derived columns, by name."""
        columns = dict(zip(self.names, settings.T, strict=True))
        columns |= {name: column(settings) for name, column in self.material_columns.items()}
        for name, formula in self._derived.items():
            columns[name] = formula(columns)
        return columns

    def inputs(self, settings: Matrix, *, materials: bool = False) -> Matrix:
        """Return a model's inputs: the factors on their scales, the derived columns, and any `materials` columns.

        Formulas see each factor in its own unit, whatever its scale.
        """
        for j in self.logs:
            self.axes[j].check_positive(settings[:, j])
        scaled = self.to_scale(settings)
        further = list(self.derived)
        if materials:
            further += self.material_columns
        if not further:
            return scaled
        columns = self.columns(settings)
        return np.column_stack([scaled, *(columns[name] for name in further)])

    @cached_property
    def logs(self) -> list[int]:
        """The positions of the factors on a log scale."""
        return [j for j, axis in enumerate(self.axes) if axis.is_log]

    def to_scale(self, settings: Matrix) -> Matrix:
        """Return the settings with the logarithm of each factor on a log scale. Distances are measured on these."""
        scaled = np.array(settings, dtype=float) if self.logs else settings
        for j in self.logs:
            scaled[..., j] = self.axes[j].to_scale(settings[..., j])
        return scaled

    def from_scale(self, scaled: Matrix) -> Matrix:
        """Return each factor in its own unit again. Further columns, such as derived ones, stay as they are."""
        settings = np.array(scaled, dtype=float) if self.logs else scaled
        for j in self.logs:
            settings[..., j] = self.axes[j].from_scale(scaled[..., j])
        return settings

    @cached_property
    def spans(self) -> Vector:
        """The width of each factor's range on its scale."""
        return np.array([np.ptp(axis.to_scale(np.array(axis.ends))) for axis in self.axes])

    def in_ranges(self, settings: Matrix) -> Matrix:
        """Return the settings in units of each factor's range, so that distances can be compared across factors."""
        return self.to_scale(settings) / np.where(self.spans > 0, self.spans, 1.0)

    @cached_property
    def categorical(self) -> Mask:
        """Which factors are categories."""
        return np.array([bool(axis.labels) for axis in self.axes])

    @property
    def categorical_inputs(self) -> Mask:
        """Which of the factors and derived columns are categories."""
        return np.append(self.categorical, np.zeros(len(self.derived), dtype=bool))

    def variables(self, *, noise: bool = True) -> Variables:
        """Return the inputs as a polynomial sees them, named without their units where that keeps them apart.

        Without `noise`, the noise factors and the block get no terms.
        """
        names = [*self.names, *self.derived]
        bare_names = [without_unit(name) for name in names]
        blocks = [self.names.index(self.block)] if self.block else []
        with_terms = self.where("set", "given", "noise") if noise else self.where("set", "given")
        lowest = self.to_scale(np.array([axis.ends[0] for axis in self.axes]))
        return Variables(
            names=bare_names if len(set(bare_names)) == len(names) else names,
            categorical=self.categorical_inputs,
            factors=[j for j in with_terms if j not in blocks],
            blocks=blocks if noise else [],
            parts=self.parts,
            # A given factor is fixed at its one value, and a noise factor at no value in particular.
            fixed={j: float(lowest[j]) if self.axes[j].role == "given" else None for j in self.where("given", "noise")},
            logs=self.logs,
        )

    # The rules

    def shortfalls(self, settings: Matrix) -> dict[str, Vector]:
        """Return how far each setting is from meeting each rule, by the rule's text: zero where it does."""
        shortfalls = {}
        if self.constraints:
            columns = self.columns(settings)
            for formula in self._constraints:
                shortfalls[formula.text] = np.nan_to_num(formula(columns), nan=_UNDEFINED_SHORTFALL)
        if self.mixture:
            gap = np.abs(settings[:, self.parts].sum(axis=1) / self.mixture.total - 1)
            shortfalls[_rule_text(self.mixture)] = np.where(gap <= _ROUNDING, 0.0, gap)
        return shortfalls

    def broken_rules(self, setting: Vector) -> list[str]:
        """Return the rules that one setting breaks."""
        return [rule for rule, shortfall in self.shortfalls(setting[None]).items() if shortfall[0] > 0]

    def total_shortfall(self, settings: Matrix) -> Vector:
        """Return the sum of each setting's `shortfalls`."""
        return sum(self.shortfalls(settings).values(), np.zeros(len(settings)))

    def feasible(self, settings: Matrix) -> Mask:
        """Return which settings are exactly on the steps, inside the bounds, and within the rules."""
        allowed = self.total_shortfall(settings) == 0
        for j in self.where("set", "given"):
            allowed &= self.axes[j].snap(settings[:, j]) == settings[:, j]
        return allowed

    def within_rules(self, runs: Matrix) -> Mask:
        """Return which past runs keep to today's stated bounds, levels and constraints, on the steps or not."""
        # Each test is written as "not broken", so that an empty number, which is NaN, passes it.
        allowed = np.ones(len(runs), dtype=bool)
        for formula in self._constraints:
            allowed &= ~(formula(self.columns(runs)) > 0)
        for axis, values in zip(self.axes, runs.T, strict=True):
            if axis.labels and axis.role != "noise":
                allowed &= np.isin(values, axis.levels)
            elif axis.role == "set":
                low, high = axis.ends if axis.levels else (axis.low, axis.high)
                if "low" not in axis.assumed:
                    allowed &= ~(values < low)
                if "high" not in axis.assumed:
                    allowed &= ~(values > high)
        return allowed

    def infeasible_error(self, tried: Matrix) -> InfeasibleError:
        """Return the error for a search in which none of the `tried` settings was feasible."""
        shortfalls = self.shortfalls(tried)
        never_met = [rule for rule, shortfall in shortfalls.items() if shortfall.min() > 0]
        rules = listing(never_met, "or") if never_met else f"{listing(shortfalls)} together"
        nearest = tried[np.argmin(self.total_shortfall(tried))]
        closest = ", ".join(f"{name} = {plain(value)}" for name, value in self.show(nearest, "set", "given").items())
        gaps = self._gaps(nearest)
        misses = [
            f" {quote(rule)} misses by {rounded(abs(gaps[rule]))} there."
            for rule in self.broken_rules(nearest)
            if gaps.get(rule)
        ]
        how_far = " by that much" if misses else ""
        return InfeasibleError(
            f"No setting within the factors' bounds and steps was found to meet {rules}. The closest is {closest}."
            f"{''.join(misses)} Loosen it{how_far}, or widen the bounds."
        )

    def _gaps(self, setting: Vector) -> dict[str, float]:
        """Return the difference between the two sides of each rule that is one comparison, in their own unit."""
        gaps = {}
        with np.errstate(all="ignore"):
            for formula in self._constraints:
                if formula.gap:
                    gaps[formula.text] = float(np.ravel(formula.gap(self.columns(setting[None])))[0])
        if self.mixture:
            gaps[_rule_text(self.mixture)] = float(setting[self.parts].sum() - self.mixture.total)
        return gaps

    # Variations of a setting

    def as_given(self, runs: Matrix) -> Matrix:
        """Return the runs with the given factors as they are now. A mixture stays as it was made."""
        runs = runs.copy()
        for j in set(self.where("given")) - set(self.parts):
            runs[:, j] = self.axes[j].levels[0]
        return runs

    def under_conditions(self, settings: Matrix, columns: Sequence[int], conditions: Matrix) -> Matrix:
        """Return each setting once for each row of `conditions`, which holds the values of these columns."""
        if not len(columns):
            return settings
        rows = np.repeat(settings, len(conditions), axis=0)
        rows[:, columns] = np.tile(conditions, (len(settings), 1))
        return rows

    @property
    def movable(self) -> list[int]:
        """The positions of the numeric, settable factors that can be moved one at a time.

        A mixture's last part is not among them, since it makes up the total when another part moves. If it has only a
        few levels it cannot do so, and then no part is movable.
        """
        last_part = self.parts[-1:]
        last_part_has_levels = any(self.axes[j].levels for j in last_part)
        tied = self.parts if last_part_has_levels else last_part
        return [j for j in self.where("set") if not self.axes[j].labels and self.axes[j].size > 1 and j not in tied]

    def with_values(self, setting: Vector, columns: list[int], values: Matrix) -> Matrix:
        """Return the setting once for each row of values of some `movable` factors, which need not be on the steps."""
        settings = np.tile(setting, (len(values), 1))
        settings[:, columns] = values
        if self.mixture and set(columns) & set(self.parts):
            *others, last = self.parts
            settings[:, last] = (self.mixture.total - settings[:, others].sum(axis=1)).round(CLEAN_DECIMALS)
        return settings

    def holding(self, columns: list[int], setting: Vector) -> "Space":
        """Return the space in which these factors are fixed as in the setting."""
        axes = list(self.axes)
        for j in columns:
            axes[j] = replace(axes[j], levels=(float(setting[j]),))
        return replace(self, axes=tuple(axes))

    # The grid of settings

    @cached_property
    def sizes(self) -> list[int]:
        """The number of free choices on each axis. A mixture's last part has none, and counts as one."""
        return [1 if j in self.parts[-1:] else axis.size for j, axis in enumerate(self.axes)]

    @property
    def grid_size(self) -> int:
        """The number of settings in the whole grid: the product of `sizes`."""
        return math.prod(self.sizes)

    def grid(self, start: int, stop: int) -> Matrix:
        """Return rows `start` to `stop` of the grid of all settings, including any that break a constraint."""
        flat = np.arange(start, min(stop, self.grid_size))
        positions = np.empty((len(flat), len(self.axes)), dtype=np.int64, order="F")
        for j in reversed(range(len(self.axes))):
            flat, positions[:, j] = np.divmod(flat, self.sizes[j])
        return self.completed(positions)

    def at(self, positions: Indices | Matrix) -> Matrix:
        """Return the settings at these positions on the axes, a mixture's parts moved to add up."""
        return self.snap(self._values(positions.astype(np.int64, copy=False)))

    def evenly_on_scale(self, positions: Indices) -> Indices:
        """Turn positions that are spread evenly over the steps into ones that are spread evenly over each scale."""
        evened = positions.copy()
        for j, axis in enumerate(self.axes):
            if axis.is_log_range and axis.size > 1:
                evened[:, j] = axis.positions(axis.at_shares(positions[:, j] / (axis.size - 1)))
        return evened

    def completed(self, positions: Indices) -> Matrix:
        """Return the settings at these positions, with only a mixture's last part moved towards the total."""
        return self._topped_up(self._values(positions), self.parts[-1:])

    def positions(self, settings: Matrix) -> Indices:
        """Return the position on each axis that is nearest to each setting."""
        return np.column_stack([axis.positions(settings[:, j]) for j, axis in enumerate(self.axes)])

    def snap(self, settings: Matrix) -> Matrix:
        """Return the nearest settings on the steps, a mixture's parts moved to add up."""
        settings = np.array(settings, dtype=float)
        if self.mixture:
            low, high = np.array([self.axes[j].ends for j in self.parts]).T
            settings[:, self.parts] = _balanced(settings[:, self.parts], low, high, self.mixture.total)
        snapped = np.column_stack([axis.snap(settings[:, j]) for j, axis in enumerate(self.axes)])
        return self._topped_up(snapped, self.parts[::-1])

    def _values(self, positions: Indices) -> Matrix:
        return np.column_stack([axis.values(positions[:, j]) for j, axis in enumerate(self.axes)])

    def _topped_up(self, settings: Matrix, columns: list[int]) -> Matrix:
        """Set each of these parts in turn to its step that brings the mixture nearest its total. Works in place."""
        if not self.mixture:
            return settings
        for j in columns:
            others = [part for part in self.parts if part != j]
            settings[:, j] = self.axes[j].snap(self.mixture.total - settings[:, others].sum(axis=1))
        return settings


def _rule_text(mixture: Mixture) -> str:
    return f"{' + '.join(mixture.factors)} = {plain(mixture.total)}"


def _balanced(amounts: Matrix, low: Vector, high: Vector, total: float) -> Matrix:
    """Return the amounts, a row for each setting, moved within their bounds so that each row adds up to the total.

    What lies above the lower bounds is scaled, so that an absent part stays absent. What the upper bounds then cut off
    is spread over the parts that have room.
    """
    above_low = np.nan_to_num(amounts).clip(low, high) - low
    scaled = low + above_low * (total - low.sum()) / above_low.sum(axis=1, keepdims=True).clip(_TINY)
    scaled = scaled.clip(low, high)
    room = high - scaled
    missing = (total - scaled.sum(axis=1, keepdims=True)).clip(0)
    share_of_room = (missing / room.sum(axis=1, keepdims=True).clip(_TINY)).clip(max=1)
    return scaled + room * share_of_room
