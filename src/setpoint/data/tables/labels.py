"""The levels of a category: one spelling for each, and None where a cell stands for no value."""

import re
import unicodedata
from collections import Counter, defaultdict
from dataclasses import dataclass
from statistics import median

from setpoint._support.names import label_key
from setpoint.data.tables.cells import DASHES, is_missing

_WHOLE_WITH_POINT = re.compile(r"-?\d+\.0+")
"""A whole number as a program may have saved it, such as `304.0`."""

_CODE = re.compile(r"[A-Z]{2,5}")
"""An abbreviation in capitals, such as `EU`."""

_FAIR_SHARE = 0.75
"""A spelling is a level of its own if it has about as many runs as the other levels.

It needs at least this share of their median count, and at most their largest count divided by this share.
"""


@dataclass(frozen=True)
class Levels:
    """How the distinct texts of a column became its labels.

    Attributes:
        labels: The label of each text, or None where the text stands for no value.
        merged: For each label that has several spellings, the number of rows with each.
        kept_apart: The groups of labels that differ only in case, and are levels of their own.
    """

    labels: list[str | None]
    merged: dict[str, Counter[str]]
    kept_apart: list[list[str]]


def levels_of(texts: list[str], counts: list[int]) -> Levels:
    """Give each text the commonest of the spellings that mean the same.

    Spellings that differ in case, such as `CO` and `Co`, stay apart if each has its own share of the runs.
    """
    texts = [text.split(".")[0] if _WHOLE_WITH_POINT.fullmatch(text) else text for text in texts]
    groups = _alike_spellings(texts, counts)
    label_of: dict[str, str] = {}
    merged = {}
    kept_apart = []
    undisputed_counts = [group.total() for group in groups if len(group) == 1]
    for group in groups:
        if len(group) == 1:
            (only_spelling,) = group
            label_of[only_spelling] = only_spelling
            continue
        cases = _by_case(group)
        if len(cases) > 1 and _have_own_shares(cases, undisputed_counts, is_alone=len(groups) == 1):
            kept_apart.append([_commonest(spellings) for spellings in cases])
            levels = cases
        else:
            levels = [group]
        for spellings in levels:
            label = _commonest(spellings)
            label_of |= dict.fromkeys(spellings, label)
            if len(spellings) > 1:
                merged[label] = spellings
    return Levels([label_of.get(text) for text in texts], merged, kept_apart)


def _alike_spellings(texts: list[str], counts: list[int]) -> list[Counter[str]]:
    """Group the texts that differ only in case, spacing or a final full stop, each with its number of rows."""
    absent = _absent(set(texts))
    keys = {label_key(text) for text in texts}
    groups: dict[str, Counter[str]] = defaultdict(Counter)
    for text, count in zip(texts, counts, strict=True):
        if text in absent:
            continue
        key = label_key(text)
        if key.endswith(".") and key[:-1] in keys:
            key = key[:-1]
        groups[key][text] += count
    return list(groups.values())


def _by_case(group: Counter[str]) -> list[Counter[str]]:
    """Split a group of alike spellings by case and spacing. A final full stop does not split them."""
    cases: dict[str, Counter[str]] = defaultdict(Counter)
    for text, count in group.items():
        cases[unicodedata.normalize("NFKC", text).removesuffix(".")][text] = count
    return list(cases.values())


def _have_own_shares(cases: list[Counter[str]], others: list[int], *, is_alone: bool) -> bool:
    """Return whether even the rarest way of spelling a label has about as many runs as a level should.

    Args:
        cases: The spellings of the label, split by `_by_case`.
        others: The number of runs at each level that has only one spelling.
        is_alone: Whether the column has no other label. The cases are then compared with each other.
    """
    shares = [spellings.total() for spellings in cases]
    rarest = min(shares)
    if rarest < 2:
        return False
    if is_alone:
        return rarest >= _FAIR_SHARE * max(shares)
    return bool(others) and _FAIR_SHARE * median(others) <= rarest <= max(others) / _FAIR_SHARE


def _commonest(spellings: Counter[str]) -> str:
    """Return the spelling with most rows. In a tie, one without a full stop and in ordinary characters wins."""

    def merit(text: str) -> tuple[int, bool, bool]:
        return spellings[text], not text.endswith("."), unicodedata.is_normalized("NFKC", text)

    return max(spellings, key=merit)


def _absent(texts: set[str]) -> set[str]:
    """Return the texts that mean no value here. `-` is a level beside `+`, `NA` beside `EU`, and `Na` is sodium."""
    absent = {text for text in texts if is_missing(text)} - {"Na"}
    levels = texts - absent
    if not levels or levels & {"+", "++"}:
        absent -= DASHES
    if all(_CODE.fullmatch(level) for level in levels):
        absent.discard("NA")
    return absent
