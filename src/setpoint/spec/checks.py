"""What the declared records check themselves with."""

from contextlib import suppress
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from setpoint.errors import SpecError

Number = Annotated[float, Field(strict=True, allow_inf_nan=False, ge=-1e100, le=1e100)]


def without_percent(value: Any) -> Any:
    """Return text such as `4.5%` as the number 4.5, which is how a percent cell is read. Anything else is unchanged."""
    if isinstance(value, str) and value.strip().endswith("%"):
        with suppress(ValueError):
            return float(value.strip().removesuffix("%"))
    return value


Amount = Annotated[Number, BeforeValidator(without_percent)]
"""A number in the unit of a column, which may be written with a percent sign."""


def require(holds: object, problem: str) -> None:
    if not holds:
        raise SpecError(problem)
