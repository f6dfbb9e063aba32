"""Guessing which columns are factors when the user names only the responses."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import pairwise

from setpoint.data.roles.identifiers import reason_among, reason_to_ignore
from setpoint.data.roles.outcomes import OutcomeEvidence, named_as_outcome
from setpoint.data.roles.profiles import ColumnProfile
from setpoint.data.roles.restatements import inseparable, restatements
from setpoint.data.tables.cells import words_of
from setpoint.data.tables.table import Table

OTHER_RESULT = "another result, with its own prediction"
"""The reason for not using a result that the table marks as one, and that the study does not ask about."""

_PREDICTIONS = frozenset({"predicted", "prediction", "pred", "fitted"})
"""Words in the header of another program's prediction."""


@dataclass(frozen=True)
class Roles:
    """The guessed roles. Each column that had none is in exactly one of `factors`, `ignored` and `doubtful`.

    Attributes:
        factors: The columns that pass for settings.
        ignored: The columns that are neither settings nor outcomes, each with a short reason.
        doubtful: The columns that are likely outcomes, each with a short reason. The user must be asked about them.
        suspect: The factors that show weaker signs of being outcomes, each with a short reason. They get a warning.
    """

    factors: tuple[str, ...]
    ignored: dict[str, str]
    doubtful: dict[str, str]
    suspect: dict[str, str]


def infer_roles(table: Table, responses: Sequence[str], taken: Sequence[str]) -> Roles:
    """Guess the role of each column that has none yet.

    Args:
        table: The runs.
        responses: The columns of the responses. If there are none, the columns that look like responses are returned
            as `doubtful`.
        taken: Other columns that already have a role.
    """
    free = [ColumnProfile(table, name) for name in table.columns if name not in (*responses, *taken)]
    measured = [ColumnProfile(table, name) for name in responses if name in table.columns]
    ignored = _reasons_to_ignore(free)
    candidates = _except_named(free, ignored)

    # An outcome may follow a formula of the factors too. So that it is not dropped as a restatement of the design,
    # the likely outcomes are left out of that test.
    outcomes = {} if responses else _likely_outcomes(candidates)
    ignored |= restatements(_except_named(candidates, outcomes))
    candidates = _except_named(candidates, ignored)

    doubts = _doubts(candidates, measured) if responses else _likely_outcomes(candidates)
    factors = _except_named(candidates, doubts)
    return Roles(
        factors=tuple(column.name for column in factors),
        ignored=ignored,
        doubtful={column.name: doubts[column.name] for column in candidates if column.name in doubts},
        suspect=_suspicions(factors, measured),
    )


def suspect_factors(table: Table, factors: Sequence[str], responses: Sequence[str]) -> dict[str, str]:
    """Return the factors' columns that show weak signs of being measured outcomes, each with a short reason."""
    return _suspicions(
        [ColumnProfile(table, name) for name in factors], [ColumnProfile(table, name) for name in responses]
    )


def inseparable_factors(table: Table, factors: Sequence[str]) -> list[list[str]]:
    """Return the groups among the factors' columns that always change together."""
    return inseparable([ColumnProfile(table, name) for name in factors])


def predicted_columns(table: Table, responses: Sequence[str]) -> dict[str, str]:
    """Return the columns of results and of another program's predictions of them, each with a reason not to use it.

    In some tables each result is followed by its prediction. That shows which columns are results, so nobody needs to
    be asked. Unless every response is followed by a prediction, the answer is empty.
    """
    prediction_of = {name: after for name, after in pairwise(table.columns) if _PREDICTIONS & set(words_of(after))}
    if not all(name in prediction_of for name in responses):
        return {}
    return dict.fromkeys(prediction_of, OTHER_RESULT) | dict.fromkeys(prediction_of.values(), "prediction")


def _except_named(columns: list[ColumnProfile], names: Collection[str]) -> list[ColumnProfile]:
    return [column for column in columns if column.name not in names]


def _with_a_reason(reasons: dict[str, str | None]) -> dict[str, str]:
    """Return the entries that have a reason."""
    return {name: reason for name, reason in reasons.items() if reason}


def _reasons_to_ignore(columns: list[ColumnProfile]) -> dict[str, str]:
    """Return the reason for each column that cannot be a factor, judged first alone and then beside the others."""
    reasons = {column.name: reason_to_ignore(column) for column in columns}
    left = _except_named(columns, _with_a_reason(reasons))
    for column in left:
        reasons[column.name] = reason_among(column, [other for other in left if other is not column])
    return _with_a_reason(reasons)


def _suspicions(factors: list[ColumnProfile], responses: list[ColumnProfile]) -> dict[str, str]:
    evidence = OutcomeEvidence(factors, responses)
    return _with_a_reason({column.name: evidence.suspicion(column) for column in factors})


def _doubts(candidates: list[ColumnProfile], responses: list[ColumnProfile]) -> dict[str, str]:
    evidence = OutcomeEvidence(candidates, responses)
    return _with_a_reason({column.name: evidence.doubt(column) for column in candidates})


def _likely_outcomes(candidates: list[ColumnProfile]) -> dict[str, str]:
    """Return the columns that look like outcomes, each with a reason, when no response is named.

    The columns that are named like outcomes, or else the last column of numbers, are taken for the responses. The other
    columns are then judged against those.
    """
    numeric = [column for column in candidates if column.is_number]
    outcomes = [column for column in numeric if named_as_outcome(column) and not column.is_balanced]
    reason = "named like an outcome"
    if not outcomes and len(candidates) > 1 and numeric and not numeric[-1].is_balanced:
        outcomes = [numeric[-1]]
        reason = "is the last column of numbers"
    reasons = {column.name: reason for column in outcomes}
    # An initial value is measured before the run, so it does not show where the results start.
    responses = [column for column in outcomes if "initial" not in column.words]
    return _doubts(_except_named(candidates, reasons), responses) | reasons
