"""The validators and number types that the records in `declared.py` and `methods.py` share."""

from contextlib import suppress
from typing import Annotated, Any

from pydantic import BeforeValidator, ConfigDict, Field

from setpoint._support.numerals import read_number
from setpoint.errors import SpecError

NO_OTHER_KEYS = ConfigDict(extra="forbid")
"""The configuration of a record for which an unknown key is a mistake."""

Number = Annotated[float, Field(strict=True, allow_inf_nan=False, ge=-1e100, le=1e100)]
"""A finite number, not in quotes, and small enough to be squared."""


def without_percent(value: Any) -> Any:
    """Return text such as `4.5%` as the number 4.5, which is how a percent cell is read. Anything else is unchanged."""
    if isinstance(value, str) and value.strip().endswith("%"):
        with suppress(SpecError):
            return read_number(value, percent=True)
    return value


Amount = Annotated[Number, BeforeValidator(without_percent)]
"""A number in the unit of a column, which may be written with a percent sign."""


def require(holds: object, problem: str) -> None:
    """Raise a `SpecError` with this problem unless the condition holds. `building.py` adds the file and the key."""
    if not holds:
        raise SpecError(problem)
