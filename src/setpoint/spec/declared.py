"""The study as the user declares it: frozen records that check themselves when built.

The names of these classes and of their fields are stored, in model files and in the identity of a campaign.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, with_config

from setpoint._support.names import listing, plain
from setpoint.spec.checks import NO_OTHER_KEYS, Amount, Number, require, without_percent
from setpoint.spec.methods import Count, Materials, Optimiser, Pipeline

MOST_FACTORS = 200
"""The most factors of one study."""

MOST_RESPONSES = 50
"""The most responses of one study."""

MOST_FORMULAS = 200
"""The most constraints and derived columns of one study, taken together."""


def _goal_as_we_spell_it(goal: Any) -> Any:
    if not isinstance(goal, str):
        return goal
    word = goal.strip().lower().replace("ise", "ize")
    return {"max": "maximize", "min": "minimize"}.get(word, word)


def _method_as_table(optimiser: Any) -> Any:
    return {"method": optimiser} if isinstance(optimiser, str) else optimiser


Goal = Annotated[Literal["maximize", "minimize", "target"], BeforeValidator(_goal_as_we_spell_it)]
"""What is wanted of a response. A study file may also say `Maximise` or `max`."""

OptimiserOrName = Annotated[Optimiser, BeforeValidator(_method_as_table)]
"""An optimiser, which a study file may give by its method's name alone."""


def _read_percents(record: object, *keys: str) -> None:
    """Accept `"4.5%"` in a record that is built directly, as in one that is read from a file."""
    for key in keys:
        object.__setattr__(record, key, without_percent(getattr(record, key)))


def _require_in_order(record: object, lower: str, upper: str) -> None:
    low = getattr(record, lower)
    high = getattr(record, upper)
    if low is not None and high is not None:
        require(low <= high, f"{lower} = {plain(low)} is above {upper} = {plain(high)}. Correct one of them.")


@with_config(NO_OTHER_KEYS)
@dataclass(frozen=True)
class Factor:
    """An input of the process. What is left out is taken from the runs.

    A factor has a range (`low`, `high`, `step`), or `levels`, or is `given`, or is `noise`. Every value is in the unit
    of the factor's column, and `"4.5%"` is 4.5.

    Attributes:
        low: The lowest setting that may be recommended. By default, the lowest that was tested. Runs outside the
            bounds still train the model.
        high: The highest setting that may be recommended. By default, the highest that was tested.
        step: The machine's step, counted from `low`. Without it, a factor with both bounds is continuous unless it
            counts something, and any other gets a round step that divides the tested values.
        levels: The only values that can be set. Text makes the factor a category.
        category: Whether its numbers are only labels, as those of cavities are. A column of text is a category anyway.
        current: Today's setting. If every factor that can move has one, the recommendation is compared with it.
        given: The value of a condition that is modelled but never moved, such as the material of the next job.
        noise: Whether it cannot be set at all. Predictions then average over its tested values.
        tolerance: How far it drifts either way from its setting, taken as three standard deviations.
        hard_to_change: Whether it keeps one value within each batch of next runs.
        scale: `"log"` where ratios matter, as in a dose from 0.001 to 10. Every value must then be above 0.

    Raises:
        SpecError: If these contradict each other.
    """

    low: Amount | None = None
    high: Amount | None = None
    step: Amount | None = None
    levels: tuple[Number | str, ...] | None = None
    category: bool = False
    current: Number | str | None = None
    given: Number | str | None = None
    noise: bool = False
    tolerance: Amount | None = None
    hard_to_change: bool = False
    scale: Literal["linear", "log"] = "linear"

    def __post_init__(self) -> None:
        _read_percents(self, "low", "high", "step", "tolerance")
        has_range = any(value is not None for value in (self.low, self.high, self.step))
        is_stated = {
            "low, high or step": has_range,
            "levels": self.levels is not None,
            "given": self.given is not None,
            "noise": self.noise,
        }
        kinds = [kind for kind in is_stated if is_stated[kind]]
        require(len(kinds) < 2, f"{' and '.join(kinds)} do not go together. Keep one.")
        require(not (has_range and self.category), "a category has no low, high or step. List its levels.")
        require(self.current is None or not self.noise, "a noise factor has no current setting. Remove one.")
        require(self.step is None or self.step > 0, f"step = {plain(self.step)} must be above 0.")
        require(self.tolerance is None or self.tolerance >= 0, "tolerance is a distance, so it cannot be negative.")
        require(not (self.tolerance and self.noise), "a noise factor is averaged over, and takes no tolerance.")
        if self.noise or self.given is not None:
            require(not self.hard_to_change, "a given or noise factor is never changed. Remove hard_to_change.")
        _require_in_order(self, "low", "high")
        if self.levels is not None:
            _check_levels(self.levels)
        if self.scale == "log":
            self._check_logarithms()

    def _check_logarithms(self) -> None:
        levels = self.levels or ()
        has_labels = any(isinstance(level, str) for level in levels)
        require(not (self.category or has_labels), 'a category has no scale. Remove scale = "log".')
        stated = [("low", self.low), ("high", self.high), ("given", self.given), ("current", self.current)]
        stated += [("the level", level) for level in levels]
        for key, typed in stated:
            value = without_percent(typed)
            require(
                not isinstance(value, int | float) or value > 0,
                f"a log scale needs values above 0, but {key} is {plain(value)}. Raise it, or use a linear scale.",
            )


def _check_levels(levels: tuple[float | str, ...]) -> None:
    require(levels, "levels is empty. List at least one.")
    is_text = [isinstance(level, str) for level in levels]
    require(all(is_text) or not any(is_text), "levels mixes numbers and text. Quote all.")
    require(len(set(levels)) == len(levels), "levels lists a value twice. Remove one.")


@with_config(NO_OTHER_KEYS)
@dataclass(frozen=True)
class Response:
    """An outcome of the process: measured, or computed by a formula.

    Without a goal or a limit it is only predicted. Every value is in the response's unit, and `"4.5%"` is 4.5.

    Attributes:
        goal: `"maximize"`, `"minimize"`, or `"target"` together with `target`.
        target: The value to come closest to.
        at_least: A lower limit that each part should meet.
        at_most: An upper limit that each part should meet.
        weight: Its importance among the goals.
        worst: The value at which its desirability is 0. For a target, this gives the distance on both sides.
        best: The value at which its desirability is 1. State it if nothing is gained beyond it.
        formula: How it is computed from factors, derived columns and other responses. If one of those is measured, it
            is computed for each run and then modelled.
        model: The name of its own model or pipeline, in place of the study's.
        terms: Its terms for the analysis of variance and the quadratic model, such as `"speed + feed + speed*feed"`.

    Raises:
        SpecError: If these contradict each other.
    """

    goal: Goal | None = None
    target: Amount | None = None
    at_least: Amount | None = None
    at_most: Amount | None = None
    weight: Number = 1.0
    worst: Amount | None = None
    best: Amount | None = None
    formula: str | None = None
    model: str | None = None
    terms: str | None = None

    def __post_init__(self) -> None:
        _read_percents(self, "target", "at_least", "at_most", "worst", "best")
        require(self.goal != "target" or self.target is not None, 'goal = "target" needs a value: add target = ...')
        require(self.goal == "target" or self.target is None, 'a target needs goal = "target".')
        require(self.weight > 0, f"weight = {plain(self.weight)} must be above 0. To only predict, remove the goal.")
        require(self.goal or (self.worst is None and self.best is None), "worst and best need a goal.")
        require(self.worst is None or self.worst not in (self.best, self.target), "worst equals the best value.")
        require(not (self.formula and (self.model or self.terms)), "a formula needs no model or terms. Keep one.")
        _require_in_order(self, "at_least", "at_most")
        if self.goal == "target":
            require(self.best is None, "the target is the best value. Remove best.")
            _require_in_order(self, "at_least", "target")
            _require_in_order(self, "target", "at_most")
        elif self.goal == "maximize":
            _require_in_order(self, "worst", "best")
        else:
            _require_in_order(self, "best", "worst")

    @property
    def has_limits(self) -> bool:
        """Whether it has a lower or an upper limit."""
        return self.at_least is not None or self.at_most is not None

    @property
    def limits_text(self) -> str:
        """Its limits in words, such as `at least 950, at most 1100`."""
        limits = {"at least": self.at_least, "at most": self.at_most}
        return ", ".join(f"{words} {plain(value)}" for words, value in limits.items() if value is not None)


def measured_names(responses: Mapping[str, Response]) -> list[str]:
    """Return the names of the responses that have no formula, and so are read from a column of the table."""
    return [name for name, response in responses.items() if response.formula is None]


@with_config(NO_OTHER_KEYS)
@dataclass(frozen=True)
class Mixture:
    """Factors that add up to a fixed total, as the ingredients of a recipe do.

    Attributes:
        factors: The names of two or more factors. They cannot be categories, noise, or on a log scale.
        total: What they add up to in every setting, such as 100 or 1.

    Raises:
        SpecError: If there are fewer than two different factors, or the total is not above 0.
    """

    factors: tuple[str, ...]
    total: Amount

    def __post_init__(self) -> None:
        _read_percents(self, "total")
        are_different = len(set(self.factors)) == len(self.factors)
        require(are_different and len(self.factors) > 1, "list two or more different factors.")
        require(self.total > 0, f"total = {plain(self.total)} must be above 0.")


@with_config(NO_OTHER_KEYS)
@dataclass(frozen=True)
class Spec:
    """A whole study, as a study file states it.

    Attributes:
        data: The table of runs, relative to the study file.
        sheet: The worksheet to read.
        encoding: The encoding of a text file, if it is not recognised.
        decimal: The decimal mark, if that is not clear.
        group: A column such as a lot. Runs that share its value are held out together.
        unit: A column that names the part on which each row was measured. A part's readings are averaged.
        time: The column that orders a log. None lets it be found, and False says that there is none.
        block: The column of a design's blocks. None lets it be found, and False says that there is none.
        model: The model or pipeline of every response that names none.
        folds: The number of folds for validation, in place of a number that suits the size of the table.
        physics: The derived columns that pipelines take for physical features. None means all of them.
        optimiser: The optimiser to search with, in place of the default search.
        materials: The table of material grades, and the columns that name one.
        ignore: Columns that are neither factors nor responses.
        other_factors: Whether the table's remaining columns are factors too. They always are if no factor is named.
        constraints: Conditions that every setting must meet.
        mixture: The factors that add up to a total. None lets them be found, and False says that there are none.
        factors: What was varied, by name.
        derived: Further inputs of the models, as a formula for each name.
        responses: What was measured or is computed, by name.
        pipelines: The user's own ways of modelling, by name.
        units: The unit in which the values for each factor and response were typed.
    """

    data: str | None = None
    sheet: str | None = None
    encoding: str | None = None
    decimal: Literal[".", ","] | None = None
    group: str | None = None
    unit: str | None = None
    time: str | Literal[False] | None = None
    block: str | Literal[False] | None = None
    model: str = "auto"
    folds: Count | None = None
    physics: tuple[str, ...] | None = None
    optimiser: OptimiserOrName | None = None
    materials: Materials | None = None
    ignore: tuple[str, ...] = ()
    other_factors: bool = False
    constraints: tuple[str, ...] = ()
    mixture: Mixture | Literal[False] | None = None
    factors: dict[str, Factor] = field(default_factory=dict)
    derived: dict[str, str] = field(default_factory=dict)
    responses: dict[str, Response] = field(default_factory=dict)
    pipelines: dict[str, Pipeline] = field(default_factory=dict)
    units: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        require(self.folds != 1, "folds must be 2 or more.")
        _require_at_most(len(self.factors), MOST_FACTORS, "factors")
        _require_at_most(len(self.responses), MOST_RESPONSES, "responses")
        _require_at_most(len(self.constraints) + len(self.derived), MOST_FORMULAS, "constraints and derived columns")
        names = [*self.factors, *self.derived, *self.responses]
        twice = sorted({name for name in names if names.count(name) > 1})
        require(not twice, f"{listing(twice)} has two roles among factors, derived and responses. Keep one.")

    @property
    def states_ranges(self) -> bool:
        """Whether every factor is named and has its range or values stated, so that no runs are needed to plan."""
        if self.other_factors or not self.factors:
            return False
        return all(map(_needs_no_runs, self.factors.values()))


def _require_at_most(size: int, limit: int, noun: str) -> None:
    require(size <= limit, f"there are {size:,} {noun}, and the limit is {limit}. Keep those that matter.")


def _needs_no_runs(factor: Factor) -> bool:
    has_bounds = factor.low is not None and factor.high is not None
    return has_bounds or bool(factor.levels) or factor.given is not None or factor.noise
