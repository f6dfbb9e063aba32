"""From a formula's text to a syntax tree whose names may be any column name."""

import ast
import re
import warnings
from dataclasses import dataclass

from setpoint._support.names import quote
from setpoint.errors import FormulaError

LONGEST = 2000
"""The most characters of a formula."""

DEEPEST = 100
"""The most operations that may be nested in a formula."""

_TOKEN = re.compile(
    r"""(?P<space>\s+)
      | (?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?)
      | (?P<word>[^\W\d]\w*)
      | `(?P<column>[^`]+)`
      | (?P<text>"[^"]*"|'[^']*')
      | (?P<sign>\*\*|<=|>=|==|!=|<>|[-+*/^(),<>=×·−≤≥≠])""",
    re.VERBOSE,
)
"""The pieces that a formula may be made of. Nothing else reaches Python's parser."""

_KEYWORDS = ("and", "or", "not", "if", "else")
"""The words that are not names."""

_SIGNS = {"^": "**", "=": "==", "<>": "!=", "≠": "!=", "×": "*", "·": "*", "−": "-", "≤": "<=", "≥": ">="}
"""Python's spelling of the signs that spreadsheets and papers use."""

_QUOTED_CHARACTERS = 20
"""How much of a formula a message quotes, from the place where it cannot be read."""


@dataclass(frozen=True)
class Syntax:
    """A parsed formula. Its names are placeholders, so that `yield` or `Ra [µm]` can be one.

    Attributes:
        tree: The formula as a Python expression, which is never run.
        names: What the user typed for each placeholder.
    """

    tree: ast.expr
    names: dict[str, str]


def read_syntax(text: str) -> Syntax:
    """Parse a formula, or raise a `FormulaError` that says where it cannot be read."""
    if len(text) > LONGEST:
        raise FormulaError(f"it has {len(text):,} characters, and the limit is {LONGEST:,}. Split it under [derived].")
    names: dict[str, str] = {}
    source = ""
    starts: list[int] = []  # for each character of the source, where its token starts in the text
    position = 0
    while position < len(text):
        token = _TOKEN.match(text, position)
        if token is None:
            raise _unreadable(text, position)
        piece = _translate(token, names)
        source += piece
        starts += [position] * len(piece)
        position = token.end()
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source, mode="eval").body
    except SyntaxError as error:
        offset = error.offset or 0
        position = starts[offset - 1] if 0 < offset < len(starts) else len(text)
        raise _unreadable(text, position) from None
    except (RecursionError, MemoryError):
        raise _too_deep() from None
    _check_depth(tree, 0)
    return Syntax(tree, names)


def _translate(token: re.Match[str], names: dict[str, str]) -> str:
    """Return the token in Python. A name becomes a placeholder, and is added to `names`."""
    kind = token.lastgroup
    assert kind is not None
    value = token[kind]
    if kind == "space":
        return ""
    if kind == "number":
        if float(value) == float("inf"):
            raise FormulaError(f"the number {quote(value)} is too large.")
        return f"{float(value)!r} "
    if kind == "text":
        return f"{value[1:-1]!r} "
    if kind == "sign":
        return f"{_SIGNS.get(value, value)} "
    if kind == "word" and value.lower() in _KEYWORDS:
        return f"{value.lower()} "
    placeholder = f"n{len(names)}"
    names[placeholder] = value
    return f"{placeholder} "


def _check_depth(node: ast.AST, depth: int) -> None:
    if depth > DEEPEST:
        raise _too_deep()
    for child in ast.iter_child_nodes(node):
        _check_depth(child, depth + 1)


def _too_deep() -> FormulaError:
    return FormulaError(f"it nests more than {DEEPEST} operations. Split it under [derived].")


def _unreadable(text: str, position: int) -> FormulaError:
    place = f"at {quote(text[position : position + _QUOTED_CHARACTERS])}" if text[position:].strip() else "at its end"
    return FormulaError(
        f"it cannot be read {place}. Use numbers, names, + - * / ^, brackets and comparisons, "
        "and put a name with spaces between backticks."
    )
