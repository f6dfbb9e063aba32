"""Study files: reading one, and writing one with comments."""

import io
import re
import textwrap
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import ParseError, TOMLKitError

from setpoint._support.names import printable, quote
from setpoint.errors import SpecError
from setpoint.spec.building import build_spec
from setpoint.spec.declared import Spec
from setpoint.spec.methods import Pipeline

LARGEST = 1_000_000  # bytes

_EXACT = ("parameters", "search")
_ESCAPES = {
    "\t": ("t", "a tab"),
    "\n": ("n", "a line break"),
    "\r": ("r", "a carriage return"),
    "\b": ("b", "a backspace"),
    "\f": ("f", "a form feed"),
    "\x1b": ("e", "an escape character"),
}
_PATH_REMEDY = r"""Write the path with /, as in "data/trials.csv", or in single quotes, as in 'data\trials.csv'."""
_QUOTED_BACKSLASH = re.compile(r'=\s*"[^"]*\\[^"]')
_GUIDE = {
    "": """\
# Run this study with: setpoint run <this file> --out results
# Also possible here:
#   constraints = ["speed * feed >= 10"]
#   mixture = { factors = ["a", "b", "c"], total = 100 }
#   group = "batch"   # runs of one batch are validated together
#   unit = "part"     # readings of one part are averaged
#   units = { speed = "rpm" }   # of the values below; you are told if a column's unit changes""",
    "factors": """\
# { low = 300, high = 1000, step = 25 }   on the machine's steps; without step, continuous
# { levels = [0.06, 0.12] }               these values only; text makes a category
# { given = 0.35 }                        modelled, never moved
# { noise = true }                        cannot be set: averaged over
# Add current = ... to every factor that you set, to compare with today's setting.
# Also: tolerance = 10 if it drifts within ± 10; hard_to_change = true to keep it fixed within a batch;
#   scale = "log" if it spans decades; category = true if its numbers are only labels.""",
    "derived": '''# Further inputs for the model, such as: coverage = "speed * feed"''',
    "responses": """\
# { goal = "maximize" }, { goal = "minimize" } or { goal = "target", target = 0.3 }; {} is only predicted
# Limits: at_least, at_most. Trade-offs: weight, worst, best. Computed, not measured: formula = "110 / speed".""",
}


def read_spec(path: Path) -> Spec:
    try:
        with path.open("rb") as file:
            return parse_spec(file.read(LARGEST + 1), path.name)
    except OSError as error:
        raise SpecError(f"{path} cannot be opened: {error.strerror}. Check the name.") from None


def parse_spec(content: bytes, name: str) -> Spec:
    if len(content) > LARGEST:
        raise SpecError(f"{name} is larger than {LARGEST // 10**6} MB, so it is not a study file. Check the name.")
    try:
        text = io.TextIOWrapper(io.BytesIO(content), "utf-8-sig").read()
    except UnicodeDecodeError:
        raise SpecError(f"{name} is not UTF-8 text. Save it as UTF-8.") from None
    try:
        values = tomlkit.parse(text).unwrap()
        repr(values)  # fails here, and not in a message, for a hexadecimal number of thousands of digits
    except (TOMLKitError, RecursionError, ValueError) as error:
        raise _syntax_error(error, text, name) from None
    spec = build_spec(values, name)
    _check_path(spec.data, f"{name}, data")
    if spec.materials:
        _check_path(spec.materials.table, f"{name}, materials.table")
    return spec


def _syntax_error(error: Exception, text: str, name: str) -> SpecError:
    if isinstance(error, ParseError):
        line = "".join(text.splitlines()[error.line - 1 : error.line])
        if _QUOTED_BACKSLASH.search(line):
            return SpecError(
                f"{name}, line {error.line}: between double quotes, a backslash starts a special character, so "
                f"{printable(line.strip()[:120])} is not valid TOML. {_PATH_REMEDY}"
            )
    return SpecError(
        f"{name} is not valid TOML: {error}. Put text, and names with spaces, in straight quotes; "
        "write decimals with a point, and paths with /."
    )


def _check_path(path: str | None, place: str) -> None:
    """Refuse a Windows path in which TOML has taken a backslash and the next letter for a special character."""
    for character in path or "":
        if character in _ESCAPES:
            letter, meaning = _ESCAPES[character]
            raise SpecError(
                f"{place}: the path holds {meaning}, since that is what \\{letter} means between double quotes. "
                f"{_PATH_REMEDY}"
            )


def spec_text(spec: Spec, comments: Mapping[str, str]) -> str:
    """A study file for the spec. `comments` annotate entries by name; the one named "" lists unused columns."""
    values = _stated(spec)
    lines = [_GUIDE[""], "", *(_line(key, value, "") for key, value in values.items() if key not in _GUIDE)]
    if comments.get(""):
        lines += textwrap.wrap(printable(comments[""]), 118, initial_indent="# Unused: ", subsequent_indent="#   ")
    for section in ("factors", "derived", "responses"):
        lines += ["", f"[{section}]", _GUIDE[section]]
        lines += [_line(name, entry, comments.get(name, "")) for name, entry in values.get(section, {}).items()]
    return "\n".join(lines) + "\n"


def pipeline_text(response: str, name: str, pipeline: Pipeline | None) -> str:
    """What a study file needs for the response to use a model, or a pipeline that it does not have yet."""
    lines = [printable(f"# Under [responses], add to {quote(response)}: {_line('model', name, '')}")]
    if pipeline is not None:
        lines += [f"[pipelines.{tomlkit.key(name).as_string()}]"]
        lines += [_line(key, value, "") for key, value in _stated(pipeline).items()]
    return "\n".join(lines)


def _stated(record: Any) -> dict[str, Any]:
    return {f.name: getattr(record, f.name) for f in fields(record) if getattr(record, f.name) not in (f.default, {})}


def _line(key: str, value: Any, comment: str) -> str:
    note = f"  # {printable(' '.join(comment.split()))}" if comment else ""
    return f"{tomlkit.key(key).as_string()} = {_value(value, key in _EXACT)}{note}"


def _value(value: Any, exact: bool) -> str:
    """Unless `exact`, 900.0 is written 900. To a library's parameter they can mean different things."""
    if is_dataclass(value) or isinstance(value, dict):
        stated = value if isinstance(value, dict) else _stated(value)
        entries = ", ".join(
            f"{tomlkit.key(key).as_string()} = {_value(item, exact or key in _EXACT)}" for key, item in stated.items()
        )
        return f"{{ {entries} }}" if entries else "{}"
    if isinstance(value, tuple):
        return f"[{', '.join(_value(item, exact) for item in value)}]"
    whole = not exact and isinstance(value, float) and value.is_integer() and abs(value) < 1e15
    return tomlkit.item(int(value) if whole else value).as_string()
