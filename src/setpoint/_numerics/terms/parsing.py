"""Terms as users list them: `speed + feed + speed*feed^2`, or by letter, `A + B + A·B²`.

A name that contains a sign such as `+` or `*` is written between backticks.
"""

import re
from collections.abc import Sequence
from itertools import pairwise
from string import ascii_uppercase

from setpoint._numerics.terms.polynomial import MODELS, Term
from setpoint._support.names import did_you_mean, match, quote
from setpoint.errors import SpecError

HIGHEST_ORDER = 10
"""The most that the powers in one term may add up to."""

_MOST_CHARACTERS = 20_000
"""The longest list of terms that is read."""

_BETWEEN_TERMS = "+,"
"""The signs that separate terms."""

_BETWEEN_FACTORS = "*·×:"
"""The signs that multiply factors."""

_NAME_AND_POWER = re.compile(r"(?P<name>.*?\S)\s*(?:\^\s*(?P<power>[0-9]{1,3}))?", re.DOTALL)
"""A factor such as `feed` or `feed ^ 2`."""

_QUOTED = re.compile(r"`[^`]*`")
"""A name between backticks."""

_QUOTED_OR_DOUBLE_STAR = re.compile(rf"(?P<quoted>{_QUOTED.pattern})|\*\*")
"""Python's `**` for a power. A quoted name matches too, so that a `**` inside it is left alone."""

_NO_INTERCEPT = re.compile(r"(?:^|\s)-\s*1\s*$")
"""The ending `- 1`."""


def parse_terms(text: str, names: Sequence[str], categories: Sequence[int]) -> list[Term]:
    """Return the listed terms, each of them once. The intercept comes first, unless the list ends in `- 1`.

    Args:
        text: The list as the user typed it.
        names: The name of each column.
        categories: The columns that are categories, and so have no powers.
    """
    if len(text) > _MOST_CHARACTERS:
        raise SpecError(
            f"The terms have {len(text):,} characters, and the limit is {_MOST_CHARACTERS:,}. "
            "Name a model, or use fewer terms."
        )
    terms: list[Term] = [] if _NO_INTERCEPT.search(text) else [()]
    text = _NO_INTERCEPT.sub("", text)
    text = _QUOTED_OR_DOUBLE_STAR.sub(lambda sign: sign["quoted"] or "^", text)
    terms += [_parse_term(piece, names, categories) for piece in _split(text, _BETWEEN_TERMS)]
    return list(dict.fromkeys(terms))


def _parse_term(text: str, names: Sequence[str], categories: Sequence[int]) -> Term:
    columns = []
    for factor in _split(text, _BETWEEN_FACTORS):
        columns += _parse_factor(factor, names)
    if len(columns) > HIGHEST_ORDER:
        raise SpecError(f"Term {quote(text)} is of order {len(columns)}, and the limit is {HIGHEST_ORDER}. Lower it.")
    for category in categories:
        if columns.count(category) > 1:
            raise SpecError(f"Term {quote(text)}: {quote(names[category])} is a category, and has no powers.")
    return tuple(sorted(columns))


def _split(text: str, signs: str) -> list[str]:
    """Split the text at any of the signs, except between backticks."""
    masked = _QUOTED.sub(lambda quoted: "`" * len(quoted.group()), text)
    cuts = [position for position, character in enumerate(masked) if character in signs]
    return [text[start + 1 : stop].strip() for start, stop in pairwise([-1, *cuts, len(text)])]


def _parse_factor(text: str, names: Sequence[str]) -> list[int]:
    """Return the columns of `feed^2` or of `AB²`, with one entry for each power."""
    whole_name = match(text, names)  # a name may itself end in what looks like a power
    if whole_name is not None:
        return [names.index(whole_name)]

    name, power = _name_and_power(text)
    known_name = match(name, names)
    if known_name is not None:
        return [names.index(known_name)] * power

    columns = []
    # The text is not a name, so read it as letters. A power belongs to the last letter only.
    for letter in name:
        column = _column_of_letter(letter, names)
        if column is None:
            raise SpecError(
                f"The terms name {quote(name)}, which is not a factor. {did_you_mean(name, [*names, *MODELS])}"
            )
        columns.append(column)
    *others, last = columns
    return others + [last] * power


def _name_and_power(text: str) -> tuple[str, int]:
    text = re.sub(r"³$", "^3", text)
    text = re.sub(r"²$", "^2", text)
    factor = _NAME_AND_POWER.fullmatch(text)
    if factor is not None:
        name = factor["name"].strip("`")
        power = int(factor["power"] or 1)
        if name and power:
            return name, power
    raise SpecError("A term is empty. Write terms as in `speed + feed + speed*feed + feed^2`.")


def _column_of_letter(letter: str, names: Sequence[str]) -> int | None:
    """Return the column that a letter stands for, or None if it stands for none.

    A factor may have the letter as its name. Otherwise A is the first column, B the second, and so on. That rule is off
    if any factor is named by a single capital, since the letters would be ambiguous.
    """
    if letter in names:
        return names.index(letter)
    if not set(names).isdisjoint(ascii_uppercase) or letter not in ascii_uppercase[: len(names)]:
        return None
    return ascii_uppercase.index(letter)
