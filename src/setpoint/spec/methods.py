"""The methods that a study can ask for, as declared. Names of models, selectors and the like are checked on use."""

from dataclasses import dataclass, field
from typing import Annotated, Literal

from pydantic import Field, with_config

from setpoint.spec.checks import NO_OTHER_KEYS, Number, require

Count = Annotated[int, Field(strict=True, ge=1, le=1_000_000)]
"""A positive whole number."""

Value = bool | int | float | str | tuple[int, ...]
"""The value of a model's parameter. A list gives the sizes of a network's layers."""

Strategy = Literal["original", "expanded", "physics", "expanded+physics"]
"""Which features a model sees, where that is not all of them."""

Fusion = Literal["none", "category", "raw", "pca"]
"""What a material grade brings to a model: nothing, its name, its properties, or their principal components."""

_MOST_TRIED_SETTINGS = 2_000_000
"""The most settings that an optimiser may be asked to try."""

_SMALLEST_POPULATION = 4
"""The fewest settings that an optimiser may hold at a time."""


@with_config(NO_OTHER_KEYS)
@dataclass(frozen=True)
class Range:
    """The values of a hyperparameter that a tuner searches. They are whole numbers if both ends are.

    Attributes:
        low: The lowest value.
        high: The highest value, which must be above `low`.
        log: Whether it is searched by ratios, as suits a range of several decades. `low` must then be above 0.

    Raises:
        SpecError: If `low` is not below `high`, or a logarithmic range does not start above 0.
    """

    low: int | Number
    high: int | Number
    log: bool = False

    def __post_init__(self) -> None:
        require(self.low < self.high, "low must be below high.")
        require(self.low > 0 or not self.log, "a logarithmic range must start above 0.")


@with_config(NO_OTHER_KEYS)
@dataclass(frozen=True)
class Pipeline:
    """How a response is modelled, in place of the default. Every step is learned inside the folds.

    The steps run in this order: materials, features, scaling, selection, tuning, and the model.

    Attributes:
        model: The model's name, such as `"svr"` or `"random-forest"`. `"auto"` is the default model.
        parameters: Parameters of the model that stay as they are, by the names that its library gives them.
        features: What the model sees. `"all"` is the factors and every derived column, and `"original"` only the
            factors. `"physics"` adds the physical columns to the factors. `"expanded"` is the roots, powers,
            logarithms and products of the factors and the other derived columns, and `"expanded+physics"` is both.
        materials: What material grades bring: `"none"`, their name as a `"category"`, their `"raw"` properties, or the
            `"pca"` of those. By default, the study's `fusion`.
        scale: How features are scaled. By default `"z-score"`, and `"none"` for the model `"auto"`.
        selector: How features are selected: `"shap"`, `"mic"`, `"mrmr"`, `"boruta"`, `"rfe"` or `"genetic"`. By
            default all are kept.
        most_features: The most features that the selector may keep.
        exhaustive: Whether every prefix of the selector's ranking is scored, and not only the promising ones.
        tuner: How the model's parameters are tuned, such as `"bayesian"` or `"grid"`. By default they are not.
        search: What the tuner searches: a `Range` or a list of values for each parameter. By default, the model's own
            space.
        trials: How many sets of parameters the tuner may try.
        score: What the selector and the tuner optimise: the mean absolute error `"mae"`, or `"r2"`.
        inner_folds: The number of folds on which the selector and the tuner measure that score.

    Raises:
        SpecError: If these contradict each other.
    """

    model: str = "auto"
    parameters: dict[str, Value] = field(default_factory=dict)
    features: Literal["all", Strategy] = "all"
    materials: Fusion | None = None
    scale: Literal["z-score", "min-max", "none"] | None = None
    selector: str | None = None
    most_features: Count | None = None
    exhaustive: bool = False
    tuner: str | None = None
    search: dict[str, tuple[Value, ...] | Range] = field(default_factory=dict)
    trials: Count = 25
    score: Literal["mae", "r2"] = "mae"
    inner_folds: Count = 5

    def __post_init__(self) -> None:
        has_selector_options = self.most_features or self.exhaustive
        require(
            self.selector or not has_selector_options, 'most_features and exhaustive need a selector, such as "shap".'
        )
        require(self.tuner or not self.search, 'search needs a tuner, such as tuner = "bayesian".')
        require(all(self.search.values()), "a list under search is empty. List at least one value.")
        require(not set(self.search) & set(self.parameters), "a name stands in both parameters and search. Keep one.")
        require(self.inner_folds > 1, "inner_folds must be 2 or more.")


@with_config(NO_OTHER_KEYS)
@dataclass(frozen=True)
class Materials:
    """A table of grades, and the columns of the runs that name them.

    Attributes:
        table: The table of grades, relative to the study file.
        columns: The columns of the runs that name a grade.
        sheet: The worksheet of that table.
        encoding: Its encoding, if that is not recognised.
        decimal: Its decimal mark, if that is not clear.
        key: Its column of names. By default, one named as in the runs or `grade`, or else the first.
        properties: Its columns to use. By default, all those of numbers.
        pattern: How a designation is made up, such as `"{grade}-{thickness}-{coating}"`.
        fusion: What a grade brings to a model, unless a pipeline says otherwise.
    """

    table: str
    columns: tuple[str, ...]
    sheet: str | None = None
    encoding: str | None = None
    decimal: Literal[".", ","] | None = None
    key: str | None = None
    properties: tuple[str, ...] | None = None
    pattern: str | None = None
    fusion: Fusion = "raw"

    def __post_init__(self) -> None:
        require(self.columns, "columns is empty. List the columns of the runs that name a grade.")
        require(len(set(self.columns)) == len(self.columns), "columns lists a name twice. Remove one.")


@with_config(NO_OTHER_KEYS)
@dataclass(frozen=True)
class Optimiser:
    """A population-based search for the best settings, in place of the default search.

    Attributes:
        method: The optimiser's name, such as `"nsga2"`.
        population: How many settings it holds at a time.
        iterations: How many times it renews that population.
        repeats: How many times the whole search is made, from different starts.
    """

    method: str
    population: Count = 30
    iterations: Count = 50
    repeats: Count = 5

    def __post_init__(self) -> None:
        require(self.population >= _SMALLEST_POPULATION, f"population must be {_SMALLEST_POPULATION} or more.")
        tried = self.population * self.iterations * self.repeats
        require(
            tried <= _MOST_TRIED_SETTINGS,
            f"it would try {tried:,} settings, and the limit is {_MOST_TRIED_SETTINGS:,}. Use fewer.",
        )
