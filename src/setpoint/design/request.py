"""What the user asks of a design."""

from dataclasses import dataclass
from numbers import Integral

from setpoint.errors import DesignError
from setpoint.messages import Message, Option, Phrase

MOST_RUNS = 5000
"""The most runs that a design may have."""

MOST_SEARCHED = 500
"""The most different runs of a design that is found by search."""

_LEAST_VALUES = {"runs": 1, "centre_points": 0, "replicates": 1, "blocks": 1, "levels": 2, "resolution": 3}
"""The options that are whole numbers, with the least value of each."""


@dataclass(frozen=True)
class DesignRequest:
    """The options of `Study.design`, which describes them. None leaves the choice to the design.

    `runs` counts every new run, centre points and replicates included.
    """

    kind: str | None = None
    runs: int | None = None
    centre_points: int | None = None
    replicates: int | None = None
    blocks: int = 1
    terms: str | None = None
    levels: int | None = None
    resolution: int | None = None
    alpha: str | float | None = None
    criterion: str | None = None

    def __post_init__(self) -> None:
        for name, least in _LEAST_VALUES.items():
            value = getattr(self, name)
            if value is None:
                continue
            if not isinstance(value, Integral) or not least <= int(value) <= MOST_RUNS:
                raise DesignError(Option(name), f" is {value}, but must lie from {least} to {MOST_RUNS:,}.")


def use_kind(kind: str, alternative: str | None = None) -> Message:
    """Return the sentence that advises another kind of design, or either of two."""
    advice = Message("Use ", Option("kind", kind))
    if alternative is not None:
        advice = Message(advice, " or ", Phrase(python=repr(alternative), command=alternative))
    return advice + "."
