"""The levels of a category: one spelling for each, and None where a cell stands for no value."""

import re
import unicodedata
from collections.abc import Iterable

from setpoint.names import fold_label
from setpoint.tables.cells import DASHES, is_missing

_WHOLE_WITH_POINT = re.compile(r"-?\d+\.0+")
_CODE = re.compile(r"[A-Z]{2,5}")


def canonical_labels(texts: list[str], counts: Iterable[int]) -> list[str | None]:
    """The label of each distinct text: the commonest of the spellings that mean the same."""
    texts = [text.split(".")[0] if _WHOLE_WITH_POINT.fullmatch(text) else text for text in texts]
    absent = _absent(set(texts))
    keys = [fold_label(text) for text in texts]
    known = set(keys)
    keys = [key[:-1] if key.endswith(".") and key[:-1] in known else key for key in keys]
    best: dict[str, tuple[tuple[int, bool, bool], str]] = {}
    for key, text, count in zip(keys, texts, counts, strict=True):
        merit = (count, not text.endswith("."), unicodedata.is_normalized("NFKC", text))
        if text not in absent and (key not in best or merit > best[key][0]):
            best[key] = (merit, text)
    return [None if text in absent else best[key][1] for key, text in zip(keys, texts, strict=True)]


def _absent(texts: set[str]) -> set[str]:
    """The texts that mean no value here. `-` is a level beside `+`, `NA` beside `EU`, and `Na` is sodium."""
    absent = {text for text in texts if is_missing(text)} - {"Na"}
    levels = texts - absent
    if not levels or levels & {"+", "++"}:
        absent -= DASHES
    if all(_CODE.fullmatch(level) for level in levels):
        absent.discard("NA")
    return absent
