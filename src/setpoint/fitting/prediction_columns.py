"""The names of the columns that predictions add to a table, chosen so that none of the user's columns is lost."""

from collections.abc import Collection, Iterable

from setpoint._support.names import distinct_name, name_key, split_unit

EXTRAPOLATES = "extrapolates"
"""The column that says whether a row lies outside the tested region."""


def columns_of_response(response: str) -> list[str]:
    """Return the usual names of a response's mean, and of the low and the high end of its interval."""
    return [f"{response}_predicted", f"{response}_low", f"{response}_high"]


def names_beside(columns: Collection[str], responses: Collection[str], factors: Iterable[str]) -> dict[str, str]:
    """Map the usual name of each prediction column to the name that it gets in a table with these columns.

    Where the user has a column of the usual name, ours is numbered, as in `temp_high (2)`. Only the predictions of an
    earlier call give up their names, so that a table can be predicted again without going stale. A name that would be
    read back as a factor or a response is numbered too, however the table spells that column.
    """
    present = set(columns)
    study_name_keys = {name_key(split_unit(name)[0]) for name in [*factors, *responses]}
    usual_names = [EXTRAPOLATES]
    for response in responses:
        usual_names += columns_of_response(response)
    taken = present - _earlier_predictions(present, responses, study_name_keys)
    taken |= {name for name in usual_names if name_key(name) in study_name_keys}
    return {name: distinct_name(name, taken) for name in usual_names}


def _earlier_predictions(columns: set[str], responses: Iterable[str], study_name_keys: set[str]) -> set[str]:
    """Return the columns that an earlier call of `predict` wrote.

    A response's columns count only if all three are there, along with `extrapolates`, and none of them has the name of
    a factor or a response.
    """
    earlier: set[str] = set()
    for response in responses:
        wanted = [*columns_of_response(response), EXTRAPOLATES]
        written = {_last_numbered(name, columns) for name in wanted}
        if written <= columns and not any(name_key(name) in study_name_keys for name in written):
            earlier |= written
    return earlier


def _last_numbered(name: str, columns: set[str]) -> str:
    """Return the last of `name`, `name (2)` and so on that is among the columns, or else the name itself."""
    series = [name]
    while distinct_name(name, series) in columns:
        series.append(distinct_name(name, series))
    return series[-1]
