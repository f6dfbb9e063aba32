"""Terms as users list them: `speed + feed + speed*feed^2`, or by letter, `A + B + A·B²`."""

import re
from collections.abc import Sequence
from itertools import pairwise
from string import ascii_uppercase

from setpoint._numerics.terms.polynomial import MODELS, Term
from setpoint._support.names import hint, match, quote
from setpoint.errors import SpecError

HIGHEST_ORDER = 10
_LONGEST = 20_000  # characters

_POWER = re.compile(r"(.*?\S)\s*(?:\^\s*([0-9]{1,3}))?", re.DOTALL)
_QUOTED = re.compile(r"`[^`]*`")
_NO_INTERCEPT = re.compile(r"(?:^|\s)-\s*1\s*$")


def parse_terms(text: str, names: Sequence[str], categories: Sequence[int]) -> list[Term]:
    """The intercept comes first, unless the list ends in `- 1`."""
    if len(text) > _LONGEST:
        raise SpecError(
            f"The terms have {len(text):,} characters, and the limit is {_LONGEST:,}. Name a model, or use fewer terms."
        )
    terms: list[Term] = [] if _NO_INTERCEPT.search(text) else [()]
    text = re.sub(rf"({_QUOTED.pattern})|\*\*", lambda found: found[1] or "^", _NO_INTERCEPT.sub("", text))
    for piece in _split(text, "+,"):
        term = tuple(sorted(j for part in _split(piece, "*·×:") for j in _factor(part, names)))
        if len(term) > HIGHEST_ORDER:
            raise SpecError(f"Term {quote(piece)} is of order {len(term)}, and the limit is {HIGHEST_ORDER}. Lower it.")
        if powered := [j for j in categories if term.count(j) > 1]:
            raise SpecError(f"Term {quote(piece)}: {quote(names[powered[0]])} is a category, and has no powers.")
        terms.append(term)
    return list(dict.fromkeys(terms))


def _split(text: str, marks: str) -> list[str]:
    """At the marks outside backticks."""
    masked = _QUOTED.sub(lambda found: "`" * len(found[0]), text)
    cuts = [-1, *(i for i, character in enumerate(masked) if character in marks), len(text)]
    return [text[start + 1 : stop].strip() for start, stop in pairwise(cuts)]


def _factor(text: str, names: Sequence[str]) -> list[int]:
    if (whole := match(text, names)) is not None:
        return [names.index(whole)]
    found = _POWER.fullmatch(re.sub(r"²$", "^2", re.sub(r"³$", "^3", text)))
    if found is None or not found[1].strip("`") or not int(found[2] or 1):
        raise SpecError("A term is empty. Write terms as in `speed + feed + speed*feed + feed^2`.")
    name, power = found[1].strip("`"), int(found[2] or 1)
    if (known := match(name, names)) is not None:
        return [names.index(known)] * power
    letters = [names.index(letter) if letter in names else _by_position(letter, names) for letter in name]
    if all(0 <= j < len(names) for j in letters):
        return letters[:-1] + letters[-1:] * power
    raise SpecError(f"The terms name {quote(name)}, which is not a factor. {hint(name, [*names, *MODELS])}")


def _by_position(letter: str, names: Sequence[str]) -> int:
    """Not where some factor is itself named by a letter, which would be ambiguous."""
    return -1 if any(name in tuple(ascii_uppercase) for name in names) else ascii_uppercase.find(letter)
