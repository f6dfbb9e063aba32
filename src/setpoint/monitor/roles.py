"""Which columns of a table of cuts may be inputs. What is not known while a tool is in service must not be one."""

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
from setpoint.monitor.service import tool_rows
from setpoint.signals.recipe import Recipe
from setpoint.signals.recordings.files import file_column

_TIME = re.compile(r"(cut|cutting|machining|elapsed|total|tool)?(time|minutes|elapsed|age)(sofar)?(s|sec|min|h)?")
_OUTCOME = re.compile(
    r"\w*(wear|rough|verschlei)\w*|vb(max|b)?|k[bt]|r[azq]|s[az]|worn|\w*life\w*|standzeit|rul|remaining|left|fail\w*"
)
_SETTINGS = frozenset({"speed", "feed", "feedrate", "depth", "width", "rpm", "vc", "fz", "ap", "ae", "doc"})
_MOST_LEVELS = 8  # of a cutting parameter that changes from cut to cut


@dataclass(frozen=True)
class Roles:
    """As the user names them. Parameters and features that are not named are recognised."""

    responses: tuple[str, ...]
    group: str | None = None
    time: str | None = None
    parameters: tuple[str, ...] = ()
    features: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    file_column: str | None = None


@dataclass(frozen=True)
class Columns:
    responses: dict[str, str]
    group: str | None
    time: str | None
    parameters: tuple[str, ...]
    features: tuple[str, ...]
    unused: dict[str, str]  # column to reason


def is_wear(name: str) -> bool:
    return any("wear" in word or word in ("vb", "vbmax") for word in words_of(name))


def sort_columns(table: Table, roles: Roles, tool: Indices, recipe: Recipe | None) -> Columns:
    if not roles.responses:
        raise SpecError(
            f"No response is named. Say which column to estimate with --response. They are {listing(table.columns)}."
        )
    if recipe and roles.features:
        raise SpecError("The features come from the recordings. Name a further input with --factor instead.")
    responses = {name: table.find(name) for name in roles.responses}
    parameters, features, ignored = (
        [table.find(name) for name in names] for names in (roles.parameters, roles.features, roles.ignore)
    )
    group, time = (table.find(name) if name else None for name in (roles.group, roles.time))
    named = [*responses.values(), *parameters, *features, *ignored, *filter(None, [group, time])]
    if twice := sorted({column for column in named if named.count(column) > 1}):
        raise SpecError(f"{table.name}: column {listing(twice)} is given two roles. Keep one.")
    unused, skipped = (
        dict.fromkeys(ignored, "ignored"),
        {
            *named,
            *ABOUT_SIGNALS,
            *(recipe.names if recipe else ()),
            *signal_columns(table),
            file_column(table, roles.file_column),
        },
    )
    rest = [column for column in table.columns if column not in skipped]
    time = time or next((column for column in rest if _is_time(table, column, tool)), None)
    for column in (column for column in rest if column != time):
        role = _role(table, column, tool, list(responses.values()), time)
        if role == "parameter" and not roles.parameters:
            parameters.append(column)
        elif role == "feature" and not roles.features and not recipe:
            features.append(column)
        else:
            unused[column] = "not named" if role in ("parameter", "feature") else role
    if not (features := recipe.names if recipe else features):
        raise SpecError(
            f'{table.name} has neither recordings nor features. Add a column "file", or name features with --feature.'
        )
    return Columns(responses, group, time, tuple(parameters), tuple(features), unused)


def _by_tool(values: Vector, tool: Indices) -> list[Vector]:
    return [values[rows][~np.isnan(values[rows])] for rows in tool_rows(tool)]


def _is_time(table: Table, column: str, tool: Indices) -> bool:
    if table.kind(column) != "number" or not _TIME.fullmatch(name_key(split_unit(column)[0])):
        return False
    by_tool = _by_tool(table.readable_numbers(column), tool)
    return max(len(np.unique(some)) for some in by_tool) > (1 if _one_way(by_tool) else _MOST_LEVELS)


def _role(table: Table, column: str, tool: Indices, responses: list[str], time: str | None) -> str:
    """`parameter`, `feature`, or why it is neither."""
    words, kind = words_of(split_unit(column)[0]), table.kind(column)
    others = [some for some in map(words_of, responses) if not any(map(_OUTCOME.fullmatch, some))]
    if any(map(_OUTCOME.fullmatch, words)) or any(words[: len(some)] == some for some in others):
        return "named like an outcome"
    if kind == "number":
        values = table.readable_numbers(column)
    elif reason := reason_to_leave_out(table, column):
        return reason
    else:
        codes = {label: float(k) for k, label in enumerate(dict.fromkeys(table.labels(column))) if label}
        values = np.array([codes.get(label, np.nan) for label in table.labels(column)])
    gaps, by_tool = np.isnan(values), _by_tool(values, tool)
    if (levels := len(np.unique(values[~gaps]))) < 2:
        return "constant"
    for unmeasured in (np.isnan(table.readable_numbers(response)) for response in responses):
        if (gaps & unmeasured).sum() > 0.7 * (gaps | unmeasured).sum():
            return "measured only along with a response"
    ages = [np.arange(len(tool), dtype=float), *([table.readable_numbers(time)] if time else [])]
    for rows in tool_rows(tool):
        ages[0][rows] = np.arange(len(rows))
    few = levels <= min(_MOST_LEVELS, len(table) / 3)
    if all(len(np.unique(some)) <= 1 for some in by_tool):
        lives = [np.array([np.fmax.reduce(age[rows]) for rows in tool_rows(tool)])[tool] for age in ages]
        if kind == "number" and ("total" in words or (levels > 2 and any(_slope(values, life) > 0 for life in lives))):
            return "follows the tool's whole life"
        return reason_to_leave_out(table, column) or ("parameter" if few or kind == "number" else "text")
    if few and _SETTINGS & set(words):
        return "parameter"
    long = [rows for rows in tool_rows(tool) if len(rows) > 2]
    if _counts(by_tool) or (long and any(all(_slope(values[r], age[r]) for r in long) for age in ages)):
        return "follows the tool's age"
    if few and len(by_tool) > 1 and _one_way(by_tool) and np.mean([len(set(some)) > 1 for some in by_tool]) >= 0.5:
        return "changes one way as the tool ages"
    return "parameter" if few else "feature" if kind == "number" else "text"


def _slope(values: Vector, other: Vector) -> int:
    """1 or −1 if they lie on a line, as no two measurements do; otherwise 0."""
    a, b = (part[~np.isnan(values + other)] for part in (values, other))
    correlation = np.corrcoef(a, b)[0, 1] if len(a) > 2 and np.ptp(a) and np.ptp(b) else 0
    return int(np.sign(correlation)) * (abs(correlation) > 0.9995)


def _one_way(by_tool: list[Vector]) -> bool:
    steps = np.concatenate([np.diff(some) for some in by_tool])
    return bool((steps >= 0).all() or (steps <= 0).all())


def _counts(by_tool: list[Vector]) -> bool:
    """Up or down, by ones, with a cut missing here and there."""
    steps = np.concatenate([np.diff(some) for some in by_tool])
    return bool(max(np.mean(steps == 1), np.mean(steps == -1)) > 0.8)
