"""Guessing which columns are factors when the user names only the responses."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from setpoint.data.roles.identifiers import reason_among, reason_to_ignore
from setpoint.data.roles.outcomes import Evidence, named_as_outcome
from setpoint.data.roles.profiles import Profile
from setpoint.data.roles.restatements import inseparable, restatements
from setpoint.data.tables.cells import words_of
from setpoint.data.tables.table import Table

OTHER_RESULT = "another result, with its own prediction"
_PREDICTIONS = frozenset({"predicted", "prediction", "pred", "fitted"})


@dataclass(frozen=True)
class Roles:
    """Each column without a role yet is in exactly one of these. The dictionaries give a short reason."""

    factors: tuple[str, ...]
    ignored: dict[str, str]
    doubtful: dict[str, str]
    suspect: dict[str, str]  # those of the factors that may yet be outcomes


def infer_roles(table: Table, responses: Sequence[str], taken: Sequence[str]) -> Roles:
    """Sort the columns that are neither responses nor taken. Without responses, likely outcomes are doubtful."""
    free = [Profile(table, name) for name in table.columns if name not in (*responses, *taken)]
    reasons = {column: reason_to_ignore(column) for column in free}
    kept = [column for column in free if not reasons[column]]
    for column in kept:
        reasons[column] = reason_among(column, [other for other in kept if other is not column])
    ignored = {column.name: reason for column, reason in reasons.items() if reason}
    candidates = [column for column in free if column.name not in ignored]
    measured = [Profile(table, name) for name in responses if name in table.columns]
    # A computed outcome restates nothing, so only what stands apart from the likely outcomes is tested.
    outcomes = {} if responses else _likely_outcomes(candidates)
    ignored |= restatements([column for column in candidates if column.name not in outcomes])
    candidates = [column for column in candidates if column.name not in ignored]
    doubts = _doubts(candidates, measured) if responses else _likely_outcomes(candidates)
    factors = [column for column in candidates if column.name not in doubts]
    return Roles(
        factors=tuple(column.name for column in factors),
        ignored=ignored,
        doubtful={column.name: doubts[column.name] for column in candidates if column.name in doubts},
        suspect=_suspicions(factors, measured),
    )


def suspect_factors(table: Table, factors: Sequence[str], responses: Sequence[str]) -> dict[str, str]:
    """Return those of the factors' columns that may yet be measured outcomes, each with a short reason."""
    return _suspicions([Profile(table, name) for name in factors], [Profile(table, name) for name in responses])


def inseparable_factors(table: Table, factors: Sequence[str]) -> list[list[str]]:
    """Return the groups among the factors' columns that always change together."""
    return inseparable([Profile(table, name) for name in factors])


def predicted_columns(table: Table, responses: Sequence[str]) -> dict[str, str]:
    """Return the predictions that another program put after each result, and those results, each with a reason.

    Such a table shows which columns are results, so nobody needs to be asked. It is known by its responses, each of
    which is followed by its prediction.
    """
    pairs = {name: after for name, after in pairwise(table.columns) if _PREDICTIONS & set(words_of(after))}
    if not all(name in pairs for name in responses):
        return {}
    return dict.fromkeys(pairs, OTHER_RESULT) | dict.fromkeys(pairs.values(), "prediction")


def _suspicions(factors: list[Profile], responses: list[Profile]) -> dict[str, str]:
    evidence = Evidence(factors, responses)
    return {column.name: reason for column in factors if (reason := evidence.suspicion(column))}


def _doubts(candidates: list[Profile], responses: list[Profile]) -> dict[str, str]:
    evidence = Evidence(candidates, responses)
    return {column.name: reason for column in candidates if (reason := evidence.doubt(column))}


def _likely_outcomes(candidates: list[Profile]) -> dict[str, str]:
    """Stand-ins for the responses, by name or else the last numeric column, and whatever is doubtful beside them."""
    numeric = [column for column in candidates if column.is_number]
    outcomes = {c: "named like an outcome" for c in numeric if named_as_outcome(c) and not c.is_balanced}
    if not outcomes and len(candidates) > 1 and numeric and not numeric[-1].is_balanced:
        outcomes = {numeric[-1]: "is the last column of numbers"}
    anchors = [column for column in outcomes if "initial" not in column.words]
    rest = [column for column in candidates if column not in outcomes]
    return _doubts(rest, anchors) | {column.name: reason for column, reason in outcomes.items()}
