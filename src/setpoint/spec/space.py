"""Which settings can be dialled in. Every search and design asks this one class.

A batch of settings is a matrix with a row for each setting and a column for each axis.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from setpoint._numerics.arrays import Indices, Mask, Matrix, Vector
from setpoint._numerics.terms.variables import Variables
from setpoint._support.names import listing, plain, quote, rounded, split_unit
from setpoint.errors import InfeasibleError, SpecError
from setpoint.spec.axis import Axis
from setpoint.spec.declared import Mixture
from setpoint.spec.formulas.formula import Formula, parse
from setpoint.spec.grades import Fused, MaterialColumn

_ROUNDING = 1e-12


@dataclass(frozen=True)
class Space:
    axes: tuple[Axis, ...]
    derived: dict[str, str] = field(default_factory=dict)
    constraints: tuple[str, ...] = ()
    mixture: Mixture | None = None
    block: str | None = None  # the noise factor that only shifts the level
    materials: Fused | None = None

    def __post_init__(self) -> None:
        noisy = {axis.name for axis in self.axes if axis.role == "noise"}
        noisy |= {name for name, column in self.material_columns.items() if self.names[column.axis] in noisy}
        for name, formula in self._derived.items():
            noisy |= {name} if formula.names & noisy else set()
        for formula in self._constraints:
            if unset := sorted(formula.names & noisy):
                raise SpecError(f"Constraint {quote(formula.text)} depends on noise, {listing(unset)}. Leave that out.")
        if unfit := [self.names[j] for j in self.parts if self.axes[j].labels or self.names[j] in noisy]:
            raise SpecError(f"A mixture is made of amounts that are set or given, so remove {listing(unfit)} from it.")
        if logs := [self.names[j] for j in self.parts if self.axes[j].is_log]:
            raise SpecError(
                f"The parts of a mixture add up to a total, so {listing(logs)} cannot be on a log scale. "
                "Use a linear scale, or write mixture = false in a study file."
            )

    @cached_property
    def names(self) -> list[str]:
        return [axis.name for axis in self.axes]

    def where(self, *roles: str) -> list[int]:
        return [j for j, axis in enumerate(self.axes) if axis.role in roles]

    @cached_property
    def parts(self) -> list[int]:
        """The mixture's columns, coarsest first. The last one takes up what the others leave."""
        columns = [self.names.index(name) for name in self.mixture.factors] if self.mixture else []
        axes = self.axes
        return sorted(columns, key=lambda j: (not axes[j].levels, -axes[j].step, axes[j].size, axes[j].name))

    @property
    def without_current(self) -> list[str]:
        """The factors that can move, and whose setting today is not stated."""
        return [axis.name for axis in self.axes if axis.size > 1 and axis.current is None]

    def formula(self, text: str, also: list[str], *, condition: bool = False) -> Formula:
        """A formula over the factors and the names in `also`."""
        return parse(text, [*self.names, *self.material_columns, *also], self.labels, condition=condition)

    @cached_property
    def material_columns(self) -> dict[str, MaterialColumn]:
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
        return {name: self.formula(self.derived[name], names[:i]) for i, name in enumerate(names)}

    @cached_property
    def _constraints(self) -> list[Formula]:
        return [self.formula(text, list(self.derived), condition=True) for text in self.constraints]

    def columns(self, settings: Matrix) -> dict[str, Vector]:
        """The factors, what their grades bring, and the derived columns, by name."""
        columns = dict(zip(self.names, settings.T, strict=True))
        columns |= {name: column(settings) for name, column in self.material_columns.items()}
        for name, formula in self._derived.items():
            columns[name] = formula(columns)
        return columns

    def inputs(self, settings: Matrix, *, materials: bool = False) -> Matrix:
        """Return what a model sees: the factors on their scales, the derived columns, and on request what grades bring.

        Formulas see each factor in its own unit, whatever its scale.
        """
        for j in self.logs:
            self.axes[j].check_positive(settings[:, j])
        scaled = self.to_scale(settings)
        further = [*self.derived, *(self.material_columns if materials else ())]
        columns = self.columns(settings) if further else {}
        return np.column_stack([scaled, *(columns[name] for name in further)]) if further else scaled

    @cached_property
    def logs(self) -> list[int]:
        """The factors on a log scale."""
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
        return np.array([bool(axis.labels) for axis in self.axes])

    @property
    def categorical_inputs(self) -> Mask:
        return np.append(self.categorical, np.zeros(len(self.derived), dtype=bool))

    def variables(self, *, noise: bool = True) -> Variables:
        """The inputs as a polynomial sees them, named without their units where that keeps them apart."""
        names = [*self.names, *self.derived]
        bare = [split_unit(name)[0] for name in names]
        blocks = [self.names.index(self.block)] if self.block else []
        lowest = self.to_scale(np.array([axis.ends[0] for axis in self.axes]))
        return Variables(
            names=bare if len(set(bare)) == len(bare) else names,
            categorical=self.categorical_inputs,
            factors=[j for j in self.where("set", "given", *["noise"] * noise) if j not in blocks],
            blocks=blocks * noise,
            parts=self.parts,
            fixed={j: float(lowest[j]) if self.axes[j].role == "given" else None for j in self.where("given", "noise")},
            logs=self.logs,
        )

    def shortfalls(self, settings: Matrix) -> dict[str, Vector]:
        """How far each setting is from meeting each rule: zero where it does."""
        columns = self.columns(settings) if self.constraints else {}
        found = {formula.text: np.nan_to_num(formula(columns), nan=1e6) for formula in self._constraints}
        if self.mixture:
            gap = np.abs(settings[:, self.parts].sum(axis=1) / self.mixture.total - 1)
            found[f"{' + '.join(self.mixture.factors)} = {plain(self.mixture.total)}"] = gap * (gap > _ROUNDING)
        return found

    def broken(self, setting: Vector) -> list[str]:
        """The rules that one setting breaks."""
        return [rule for rule, shortfall in self.shortfalls(setting[None]).items() if shortfall[0] > 0]

    def shortfall(self, settings: Matrix) -> Vector:
        return sum(self.shortfalls(settings).values(), np.zeros(len(settings)))

    def feasible(self, settings: Matrix) -> Mask:
        """Exactly on the steps, inside the bounds, and within the constraints and the mixture's total."""
        allowed = self.shortfall(settings) == 0
        for j in self.where("set", "given"):
            allowed &= self.axes[j].snap(settings[:, j]) == settings[:, j]
        return allowed

    def within_rules(self, runs: Matrix) -> Mask:
        """Whether past runs keep to today's bounds, levels and constraints. They need not be on the steps."""
        allowed = np.ones(len(runs), dtype=bool)
        for formula in self._constraints:
            allowed &= ~(formula(self.columns(runs)) > 0)
        for axis, values in zip(self.axes, runs.T, strict=True):
            if axis.labels and axis.role != "noise":
                allowed &= np.isin(values, axis.levels)
            elif axis.role == "set":
                low, high = axis.ends if axis.levels else (axis.low, axis.high)
                allowed &= ~(
                    (values < low) & ("low" not in axis.assumed) | (values > high) & ("high" not in axis.assumed)
                )
        return allowed

    def as_given(self, runs: Matrix) -> Matrix:
        """The same dials, with the given factors as they are now. A mixture stays as it was made."""
        runs = runs.copy()
        for j in set(self.where("given")) - set(self.parts):
            runs[:, j] = self.axes[j].levels[0]
        return runs

    def under(self, settings: Matrix, columns: Sequence[int], conditions: Matrix) -> Matrix:
        """Each setting once for each row of `conditions`, the values of these columns."""
        if not len(columns):
            return settings
        rows = np.repeat(settings, len(conditions), axis=0)
        rows[:, columns] = np.tile(conditions, (len(settings), 1))
        return rows

    @property
    def sliding(self) -> list[int]:
        """The numbers that can each be moved by itself, a mixture's last part taking up the rest if it can."""
        bound = self.parts if self.parts and self.axes[self.parts[-1]].levels else self.parts[-1:]
        return [j for j in self.where("set") if not self.axes[j].labels and self.axes[j].size > 1 and j not in bound]

    def with_values(self, setting: Vector, columns: list[int], values: Matrix) -> Matrix:
        """The setting once for each row of values of some `sliding` factors, which need not be on the steps."""
        settings = np.tile(setting, (len(values), 1))
        settings[:, columns] = values
        if self.mixture and set(columns) & set(self.parts):
            settings[:, self.parts[-1]] = (self.mixture.total - settings[:, self.parts[:-1]].sum(axis=1)).round(12)
        return settings

    def holding(self, columns: list[int], setting: Vector) -> "Space":
        """With these factors fixed as in the setting."""
        axes = (replace(a, levels=(float(setting[j]),)) if j in columns else a for j, a in enumerate(self.axes))
        return replace(self, axes=tuple(axes))

    def infeasible(self, tried: Matrix) -> InfeasibleError:
        """The error for a search in which none of the `tried` settings was feasible."""
        shortfalls = self.shortfalls(tried)
        never = [text for text, shortfall in shortfalls.items() if shortfall.min() > 0]
        rules = listing(never, "or") if never else f"{listing(shortfalls)} together"
        nearest = tried[[np.argmin(self.shortfall(tried))]]
        closest = ", ".join(f"{name} = {plain(value)}" for name, value in self.show(nearest[0], "set", "given").items())
        with np.errstate(all="ignore"):
            gaps = {f.text: np.ravel(f.gap(self.columns(nearest)))[0] for f in self._constraints if f.gap}
        if self.mixture:
            gaps[list(shortfalls)[-1]] = nearest[0, self.parts].sum() - self.mixture.total
        broken = [text for text in self.broken(nearest[0]) if gaps.get(text)]
        misses = "".join(f" {quote(text)} misses by {rounded(abs(float(gaps[text])))} there." for text in broken)
        return InfeasibleError(
            f"No setting within the factors' bounds and steps was found to meet {rules}. The closest is {closest}."
            f"{misses} Loosen it{' by that much' * bool(broken)}, or widen the bounds."
        )

    def show(self, setting: Vector, *roles: str) -> dict[str, float | int | str | None]:
        return {self.names[j]: self.axes[j].show(setting[j]) for j in self.where(*roles)}

    @cached_property
    def sizes(self) -> list[int]:
        """The number of free choices on each axis."""
        return [1 if j in self.parts[-1:] else axis.size for j, axis in enumerate(self.axes)]

    @property
    def grid_size(self) -> int:
        return math.prod(self.sizes)

    def grid(self, start: int, stop: int) -> Matrix:
        """A stretch of the whole grid. It includes settings that break a constraint."""
        flat = np.arange(start, min(stop, self.grid_size))
        positions = np.empty((len(flat), len(self.axes)), dtype=np.int64, order="F")
        for j in reversed(range(len(self.axes))):
            flat, positions[:, j] = np.divmod(flat, self.sizes[j])
        return self.completed(positions)

    def at(self, positions: Indices | Matrix) -> Matrix:
        """The settings at these positions on the axes, a mixture's parts moved to add up."""
        whole = positions.astype(np.int64, copy=False)
        return self.snap(np.column_stack([axis.values(whole[:, j]) for j, axis in enumerate(self.axes)]))

    def evened(self, positions: Indices) -> Indices:
        """Turn positions that are spread evenly over the steps into ones that are spread evenly over each scale."""
        evened = positions.copy()
        for j, axis in enumerate(self.axes):
            if axis.is_log_range and axis.size > 1:
                evened[:, j] = axis.positions(axis.at_shares(positions[:, j] / (axis.size - 1)))
        return evened

    def completed(self, positions: Indices) -> Matrix:
        """The settings at these positions, the last part of a mixture taking up what it can of the rest."""
        settings = np.column_stack([axis.values(positions[:, j]) for j, axis in enumerate(self.axes)])
        return self._top_up(settings, self.parts[-1:])

    def positions(self, settings: Matrix) -> Indices:
        return np.column_stack([axis.positions(settings[:, j]) for j, axis in enumerate(self.axes)])

    def snap(self, settings: Matrix) -> Matrix:
        """The nearest settings on the steps, a mixture's parts moved to add up."""
        settings = np.array(settings, dtype=float)
        if self.mixture:
            settings[:, self.parts] = self._balance(settings[:, self.parts], self.mixture.total)
        snapped = np.column_stack([axis.snap(settings[:, j]) for j, axis in enumerate(self.axes)])
        return self._top_up(snapped, self.parts[::-1])

    def _balance(self, amounts: Matrix, total: float) -> Matrix:
        """Scale what lies above the lower bounds, so that an absent part stays absent; then spread any remainder."""
        low, high = np.array([self.axes[j].ends for j in self.parts]).T
        extra = np.nan_to_num(amounts).clip(low, high) - low
        amounts = (low + extra * (total - low.sum()) / extra.sum(axis=1, keepdims=True).clip(1e-300)).clip(low, high)
        room = high - amounts
        missing = (total - amounts.sum(axis=1, keepdims=True)).clip(0)
        return amounts + room * (missing / room.sum(axis=1, keepdims=True).clip(1e-300)).clip(max=1)

    def _top_up(self, settings: Matrix, columns: list[int]) -> Matrix:
        for j in columns if self.mixture else ():
            assert self.mixture
            others = settings[:, [k for k in self.parts if k != j]].sum(axis=1)
            settings[:, j] = self.axes[j].snap(self.mixture.total - others)
        return settings
