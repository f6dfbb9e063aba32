"""The study as the user declares it: frozen records that check themselves when built."""

from dataclasses import dataclass, field
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator

from setpoint._support.names import listing, plain
from setpoint.spec.checks import Amount, Number, require, without_percent
from setpoint.spec.methods import Count, Materials, Optimiser, Pipeline

MOST_FACTORS = 200
MOST_RESPONSES = 50
MOST_FORMULAS = 200


def _spelling(goal: Any) -> Any:
    if not isinstance(goal, str):
        return goal
    word = goal.strip().lower().replace("ise", "ize")
    return {"max": "maximize", "min": "minimize"}.get(word, word)


Goal = Annotated[Literal["maximize", "minimize", "target"], BeforeValidator(_spelling)]
Searcher = Annotated[Optimiser, BeforeValidator(lambda entry: {"method": entry} if isinstance(entry, str) else entry)]


def _read_percents(record: object, *keys: str) -> None:
    """Accept `"4.5%"` in a record that is built directly, as in one that is read from a file."""
    for key in keys:
        object.__setattr__(record, key, without_percent(getattr(record, key)))


def _in_order(record: object, lower: str, upper: str) -> None:
    low, high = getattr(record, lower), getattr(record, upper)
    if low is not None and high is not None:
        require(low <= high, f"{lower} = {plain(low)} is above {upper} = {plain(high)}. Correct one of them.")


@dataclass(frozen=True)
class Factor:
    """An input of the process. What is left out is taken from the runs."""

    low: Amount | None = None
    high: Amount | None = None
    step: Amount | None = None
    levels: tuple[Number | str, ...] | None = None
    category: bool = False
    current: Number | str | None = None
    given: Number | str | None = None
    noise: bool = False
    tolerance: Amount | None = None  # it drifts within ± this: three standard deviations
    hard_to_change: bool = False
    scale: Literal["linear", "log"] = "linear"  # "log" where ratios matter, as from 0.001 to 10

    def __post_init__(self) -> None:
        _read_percents(self, "low", "high", "step", "tolerance")
        ranged = any(value is not None for value in (self.low, self.high, self.step))
        kinds = {"low, high or step": ranged, "levels": self.levels is not None}
        kinds |= {"given": self.given is not None, "noise": self.noise}
        chosen = [kind for kind, present in kinds.items() if present]
        require(len(chosen) < 2, f"{' and '.join(chosen)} do not go together. Keep one.")
        require(not (ranged and self.category), "a category has no low, high or step. List its levels.")
        require(self.current is None or not self.noise, "a noise factor has no current setting. Remove one.")
        require(self.step is None or self.step > 0, f"step = {plain(self.step)} must be above 0.")
        require(self.tolerance is None or self.tolerance >= 0, "tolerance is a distance, so it cannot be negative.")
        require(not (self.tolerance and self.noise), "a noise factor is averaged over, and takes no tolerance.")
        require(
            not self.hard_to_change or not (self.noise or self.given is not None),
            "a given or noise factor is never changed. Remove hard_to_change.",
        )
        _in_order(self, "low", "high")
        if self.levels is not None:
            require(self.levels, "levels is empty. List at least one.")
            require(len({isinstance(v, str) for v in self.levels}) == 1, "levels mixes numbers and text. Quote all.")
            require(len(set(self.levels)) == len(self.levels), "levels lists a value twice. Remove one.")
        if self.scale == "log":
            self._check_logarithms()

    def _check_logarithms(self) -> None:
        has_labels = any(isinstance(level, str) for level in self.levels or ())
        require(not (self.category or has_labels), 'a category has no scale. Remove scale = "log".')
        stated = [("low", self.low), ("high", self.high), ("given", self.given), ("current", self.current)]
        stated += [("the level", level) for level in self.levels or ()]
        for key, typed in stated:
            value = without_percent(typed)
            require(
                not isinstance(value, int | float) or value > 0,
                f"a log scale needs values above 0, but {key} is {plain(value)}. Raise it, or use a linear scale.",
            )


@dataclass(frozen=True)
class Response:
    """An outcome: measured, or computed by `formula`. Without a goal it is only predicted."""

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
        _in_order(self, "at_least", "at_most")
        if self.goal == "target":
            require(self.best is None, "the target is the best value. Remove best.")
            _in_order(self, "at_least", "target")
            _in_order(self, "target", "at_most")
        else:
            _in_order(self, *(("worst", "best") if self.goal == "maximize" else ("best", "worst")))

    @property
    def limited(self) -> bool:
        return self.at_least is not None or self.at_most is not None

    @property
    def limits_text(self) -> str:
        limits = {"at least": self.at_least, "at most": self.at_most}
        return ", ".join(f"{words} {plain(value)}" for words, value in limits.items() if value is not None)


@dataclass(frozen=True)
class Mixture:
    """Factors that add up to a total."""

    factors: tuple[str, ...]
    total: Amount

    def __post_init__(self) -> None:
        _read_percents(self, "total")
        require(len(set(self.factors)) == len(self.factors) > 1, "list two or more different factors.")
        require(self.total > 0, f"total = {plain(self.total)} must be above 0.")


@dataclass(frozen=True)
class Spec:
    """A whole study. With `other_factors`, or no factors at all, the table's remaining columns are factors too."""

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
    optimiser: Searcher | None = None
    materials: Materials | None = None
    ignore: tuple[str, ...] = ()
    other_factors: bool = False
    constraints: tuple[str, ...] = ()
    mixture: Mixture | Literal[False] | None = None
    factors: dict[str, Factor] = field(default_factory=dict)
    derived: dict[str, str] = field(default_factory=dict)
    responses: dict[str, Response] = field(default_factory=dict)
    pipelines: dict[str, Pipeline] = field(default_factory=dict)
    units: dict[str, str] = field(default_factory=dict)  # in which the values for each factor and response were typed

    def __post_init__(self) -> None:
        require(self.folds != 1, "folds must be 2 or more.")
        for noun, size, limit in (
            ("factors", len(self.factors), MOST_FACTORS),
            ("responses", len(self.responses), MOST_RESPONSES),
            ("constraints and derived columns", len(self.constraints) + len(self.derived), MOST_FORMULAS),
        ):
            require(size <= limit, f"there are {size:,} {noun}, and the limit is {limit}. Keep those that matter.")
        names = [*self.factors, *self.derived, *self.responses]
        twice = sorted({name for name in names if names.count(name) > 1})
        require(not twice, f"{listing(twice)} has two roles among factors, derived and responses. Keep one.")

    @property
    def states_ranges(self) -> bool:
        """Whether the factors are complete without any runs."""
        stated = [
            f.noise or f.levels or f.given is not None or None not in (f.low, f.high) for f in self.factors.values()
        ]
        return bool(stated) and all(stated) and not self.other_factors
