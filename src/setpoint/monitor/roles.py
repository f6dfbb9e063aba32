"""Which columns of a table of cuts may be inputs. What is not known while a tool is in service must not be one.

`data/roles` recognises identifiers, dates and free text. The other columns are judged here, since a monitor differs
from a study in two ways. A measured force is an outcome in a study, but an input here. And the rows follow a tool's
life, so a column can reveal how old the tool is, or how old it will get.

A column's levels are its distinct values.
"""

import re
from dataclasses import dataclass

import numpy as np

from setpoint._numerics.arrays import Indices, Vector
from setpoint._support.names import listing, name_key, split_unit
from setpoint.data.roles.identifiers import reason_to_leave_out
from setpoint.data.signal_columns import ABOUT_SIGNALS, signal_columns
from setpoint.data.tables.cells import words_of
from setpoint.data.tables.table import Table
from setpoint.errors import SpecError
from setpoint.messages import Option
from setpoint.monitor.history import cut_counts, steps_within_tools, tool_rows, values_by_tool
from setpoint.signals.recipe import Recipe
from setpoint.signals.recordings.files import find_file_column

IGNORED = "ignored"
"""The reason that is given for a column which the user left out."""

PARAMETERS_OPTION = Option("parameters", flag="factor")
"""The option that names the cutting parameters."""

# The two roles that a column can be recognised in. Any other answer is the reason why it has neither.
_PARAMETER = "parameter"
_FEATURE = "feature"

_TIME_NAME = re.compile(r"(cut|cutting|machining|elapsed|total|tool)?(time|minutes|elapsed|age)(sofar)?(s|sec|min|h)?")
_OUTCOME_WORD = re.compile(  # what is measured on the tool or the part, or is known only at the end of the tool's life
    r"\w*(wear|rough|verschlei)\w*|vb(max|b)?|k[bt]|r[azq]|s[az]|worn|\w*life\w*|standzeit|rul|remaining|left|fail\w*"
)
_PARAMETER_WORDS = frozenset({"speed", "feed", "feedrate", "depth", "width", "rpm", "vc", "fz", "ap", "ae", "doc"})

# A cutting parameter that changes from cut to cut has at most this many distinct values.
_MOST_LEVELS = 8

# The table also has at least this many rows for each of those values.
_ROWS_PER_LEVEL = 3

# A column is measured along with a response if the two have over this share of their empty cells in common.
_SHARED_GAPS = 0.7

# Two measurements are not expected to reach this correlation, so a column that does is computed from the age.
_ON_A_LINE = 0.9995

# Over this share of a counter's steps are 1. Not all need be, since a cut may be missing here and there.
_STEPS_OF_ONE = 0.8


@dataclass(frozen=True)
class StatedRoles:
    """The roles that the user names, as `fit_monitor` describes them. Other parameters and features are recognised."""

    responses: tuple[str, ...]
    group: str | None = None
    time: str | None = None
    parameters: tuple[str, ...] = ()
    features: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    file_column: str | None = None


@dataclass(frozen=True)
class Columns:
    """The role of each column of a table of cuts. The names of the fields are keys of `result.json`.

    Attributes:
        responses: The column of each response, by the name that the user gave.
        group: The column that names each cut's tool, if any.
        time: The column of the tool's cutting time so far, if any.
        parameters: The cutting parameters.
        features: The features of the signals.
        unused: The other columns, each with the reason.
    """

    responses: dict[str, str]
    group: str | None
    time: str | None
    parameters: tuple[str, ...]
    features: tuple[str, ...]
    unused: dict[str, str]


def is_wear(name: str) -> bool:
    """Return whether a response is named like tool wear."""
    return any("wear" in word or word in ("vb", "vbmax") for word in words_of(name))


def assign_roles(table: Table, stated: StatedRoles, tool: Indices, recipe: Recipe | None) -> Columns:
    """Give each column its role. With a `recipe`, the features are those of the recordings."""
    if not stated.responses:
        raise SpecError(
            "No response is named. Say which column to estimate with ",
            Option("responses", flag="response"),
            f". They are {listing(table.columns)}.",
        )
    if recipe and stated.features:
        raise SpecError(
            "The features come from the recordings. Name a further input with ", PARAMETERS_OPTION, " instead."
        )
    responses = {name: table.find(name) for name in stated.responses}
    parameters = [table.find(name) for name in stated.parameters]
    features = [table.find(name) for name in stated.features]
    ignored = [table.find(name) for name in stated.ignore]
    group = table.find(stated.group) if stated.group else None
    time = table.find(stated.time) if stated.time else None
    named = [*responses.values(), *parameters, *features, *ignored, *filter(None, [group, time])]
    named_twice = sorted({column for column in named if named.count(column) > 1})
    if named_twice:
        raise SpecError(f"{table.name}: column {listing(named_twice)} is given two roles. Keep one.")

    taken = {*named, *ABOUT_SIGNALS, *signal_columns(table), find_file_column(table, stated.file_column)}
    if recipe:
        features = recipe.names
        taken.update(features)
    unassigned = [column for column in table.columns if column not in taken]
    if time is None:
        time = next((column for column in unassigned if _is_cutting_time(table, column, tool)), None)
    unused = dict.fromkeys(ignored, IGNORED)
    for column in unassigned:
        if column == time:
            continue
        role = _recognise(table, column, tool, list(responses.values()), time)
        if role == _PARAMETER and not stated.parameters:
            parameters.append(column)
        elif role == _FEATURE and not stated.features and not recipe:
            features.append(column)
        elif role in (_PARAMETER, _FEATURE):
            unused[column] = "not named"
        else:
            unused[column] = role
    if not features:
        raise SpecError(
            f'{table.name} has neither recordings nor features. Add a column "file", or name features with ',
            Option("features", flag="feature"),
            ".",
        )
    return Columns(responses, group, time, tuple(parameters), tuple(features), unused)


def _is_cutting_time(table: Table, column: str, tool: Indices) -> bool:
    """Return whether a column is named like a time and varies like one. A few values in any order are a parameter."""
    if table.kind(column) != "number" or not _TIME_NAME.fullmatch(name_key(split_unit(column)[0])):
        return False
    values = table.readable_numbers(column)
    level_count = max(_level_counts_by_tool(values, tool))
    if _moves_one_way(values, tool):
        return level_count > 1
    return level_count > _MOST_LEVELS


def _recognise(table: Table, column: str, tool: Indices, responses: list[str], time: str | None) -> str:
    """Return `parameter`, `feature`, or the reason why the column is neither."""
    words = words_of(split_unit(column)[0])
    if _is_named_like_an_outcome(words, responses):
        return "named like an outcome"
    is_number = table.kind(column) == "number"
    if not is_number:
        reason = reason_to_leave_out(table, column)
        if reason:
            return reason
    values = table.readable_numbers(column) if is_number else _label_codes(table, column)
    level_count = len(np.unique(values[~np.isnan(values)]))
    if level_count < 2:
        return "constant"
    if any(_share_their_gaps(values, table.readable_numbers(response)) for response in responses):
        return "measured only along with a response"

    ages = [cut_counts(tool)]
    if time:
        ages.append(table.readable_numbers(time))
    has_few_levels = level_count <= min(_MOST_LEVELS, len(table) / _ROWS_PER_LEVEL)
    varies_by_tool = [count > 1 for count in _level_counts_by_tool(values, tool)]
    if not any(varies_by_tool):
        # The column has one value for each tool.
        # Any two levels can lie on a line, so it takes three to show one.
        if is_number and ("total" in words or (level_count > 2 and _follows_whole_life(values, tool, ages))):
            return "follows the tool's whole life"
        return reason_to_leave_out(table, column) or (_PARAMETER if has_few_levels or is_number else "text")

    # The column changes during some tool's life.
    if has_few_levels and _PARAMETER_WORDS & set(words):
        return _PARAMETER
    if _counts_by_ones(values, tool) or any(_follows_age(values, tool, age) for age in ages):
        return "follows the tool's age"
    if not has_few_levels:
        return _FEATURE if is_number else "text"
    varies_on_most_tools = len(varies_by_tool) > 1 and np.mean(varies_by_tool) >= 0.5
    if varies_on_most_tools and _moves_one_way(values, tool):
        return "changes one way as the tool ages"
    return _PARAMETER


def _is_named_like_an_outcome(words: list[str], responses: list[str]) -> bool:
    """Return whether a name has a word for an outcome, or starts with the name of a response that has none."""
    if any(_OUTCOME_WORD.fullmatch(word) for word in words):
        return True
    for response in responses:
        response_words = words_of(response)
        has_outcome_word = any(_OUTCOME_WORD.fullmatch(word) for word in response_words)
        if not has_outcome_word and words[: len(response_words)] == response_words:
            return True
    return False


def _label_codes(table: Table, column: str) -> Vector:
    """Return a column of text as numbers, in the order in which its labels first appear. An empty cell is NaN."""
    labels = table.labels(column)
    codes = {label: float(code) for code, label in enumerate(dict.fromkeys(labels)) if label}
    return np.array([codes.get(label, np.nan) for label in labels])


def _level_counts_by_tool(values: Vector, tool: Indices) -> list[int]:
    return [len(np.unique(of_tool)) for of_tool in values_by_tool(values, tool)]


def _share_their_gaps(first: Vector, second: Vector) -> bool:
    in_both = np.isnan(first) & np.isnan(second)
    in_either = np.isnan(first) | np.isnan(second)
    return bool(in_both.sum() > _SHARED_GAPS * in_either.sum())


def _follows_whole_life(values: Vector, tool: Indices, ages: list[Vector]) -> bool:
    """Return whether the values rise in line with the age that each tool reaches at its last cut."""
    for age in ages:
        lives = np.array([np.fmax.reduce(age[rows]) for rows in tool_rows(tool)])
        if _correlation(values, lives[tool]) > _ON_A_LINE:
            return True
    return False


def _follows_age(values: Vector, tool: Indices, age: Vector) -> bool:
    """Return whether the values rise or fall in line with the age, on every tool that has three cuts or more."""
    long_lived = [rows for rows in tool_rows(tool) if len(rows) > 2]
    if not long_lived:
        return False
    return all(abs(_correlation(values[rows], age[rows])) > _ON_A_LINE for rows in long_lived)


def _correlation(first: Vector, second: Vector) -> float:
    """Return Pearson's coefficient of the rows that both have, or 0 if they are too few or constant."""
    in_both = ~np.isnan(first + second)
    first, second = first[in_both], second[in_both]
    if len(first) < 3 or not np.ptp(first) or not np.ptp(second):
        return 0.0
    return float(np.corrcoef(first, second)[0, 1])


def _moves_one_way(values: Vector, tool: Indices) -> bool:
    steps = steps_within_tools(values, tool)
    return bool((steps >= 0).all() or (steps <= 0).all())


def _counts_by_ones(values: Vector, tool: Indices) -> bool:
    steps = steps_within_tools(values, tool)
    return bool(max(np.mean(steps == 1), np.mean(steps == -1)) > _STEPS_OF_ONE)
