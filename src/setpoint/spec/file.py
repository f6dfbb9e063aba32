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
from setpoint.spec.axis import LARGEST_EXACT_WHOLE
from setpoint.spec.building import build_spec
from setpoint.spec.declared import Spec
from setpoint.spec.methods import Pipeline

MOST_BYTES = 1_000_000
"""The size of the largest study file."""

_SECTIONS = ("factors", "derived", "responses")
"""The keys that are written as sections, with a line for each name."""

_KEEP_FLOATS_UNDER = ("parameters", "search")
"""The keys under which 900.0 is not written 900. To a library's parameter those can mean different things."""

_ESCAPES = {
    "\t": ("t", "a tab"),
    "\n": ("n", "a line break"),
    "\r": ("r", "a carriage return"),
    "\b": ("b", "a backspace"),
    "\f": ("f", "a form feed"),
    "\x1b": ("e", "an escape character"),
}
"""For each character that TOML makes of a backslash and a letter: that letter, and what messages call it."""

_PATH_REMEDY = r"""Write the path with /, as in "data/trials.csv", or in single quotes, as in 'data\trials.csv'."""
"""What to do about a Windows path between double quotes."""

_QUOTED_BACKSLASH = re.compile(r'=\s*"[^"]*\\[^"]')
"""A value with a backslash between double quotes."""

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
"""The comment that heads each section of a written study file. The one under "" heads the whole file."""

_LONGEST_QUOTED_LINE = 120
"""The most characters of a faulty line that a message quotes."""

_COMMENT_WIDTH = 118
"""The width at which the list of unused columns is wrapped."""


def read_spec(path: Path) -> Spec:
    """Read a study file, or raise a `SpecError` that says where it is wrong."""
    try:
        with path.open("rb") as file:
            return parse_spec(file.read(MOST_BYTES + 1), path.name)
    except OSError as error:
        raise SpecError(f"{path} cannot be opened: {error.strerror}. Check the name.") from None


def parse_spec(content: bytes, name: str) -> Spec:
    """Read the content of a study file, which messages call `name`."""
    if len(content) > MOST_BYTES:
        raise SpecError(f"{name} is larger than {MOST_BYTES // 10**6} MB, so it is not a study file. Check the name.")
    try:
        text = io.TextIOWrapper(io.BytesIO(content), "utf-8-sig").read()
    except UnicodeDecodeError:
        raise SpecError(f"{name} is not UTF-8 text. Save it as UTF-8.") from None
    try:
        values = tomlkit.parse(text).unwrap()
        # Python refuses to print a number of thousands of digits. Find that out here, and not while wording a message.
        repr(values)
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
                f"{printable(line.strip()[:_LONGEST_QUOTED_LINE])} is not valid TOML. {_PATH_REMEDY}"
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
    """Return a study file for the spec. `comments` annotate entries by name; the one named "" lists unused columns."""
    values = _stated(spec)
    lines = [_GUIDE[""], ""]
    lines += [_line(key, value) for key, value in values.items() if key not in _SECTIONS]
    if unused := comments.get(""):
        lines += textwrap.wrap(printable(unused), _COMMENT_WIDTH, initial_indent="# Unused: ", subsequent_indent="#   ")
    for section in _SECTIONS:
        lines += ["", f"[{section}]", _GUIDE[section]]
        lines += [_line(name, entry, comments.get(name, "")) for name, entry in values.get(section, {}).items()]
    return "\n".join(lines) + "\n"


def pipeline_text(response: str, name: str, pipeline: Pipeline | None) -> str:
    """Return the lines to add to a study file so that the response uses the model `name`.

    Pass the `pipeline` if the file does not declare it yet, and its section is included.
    """
    lines = [printable(f"# Under [responses], add to {quote(response)}: {_line('model', name)}")]
    if pipeline is not None:
        lines.append(f"[pipelines.{tomlkit.key(name).as_string()}]")
        lines += [_line(key, value) for key, value in _stated(pipeline).items()]
    return "\n".join(lines)


def _stated(record: Any) -> dict[str, Any]:
    """Return the fields of a record that are not at their defaults."""
    stated = {}
    for field in fields(record):
        value = getattr(record, field.name)
        if value not in (field.default, {}):
            stated[field.name] = value
    return stated


def _line(key: str, value: Any, comment: str = "") -> str:
    assignment = _assignment(key, value, keep_floats=False)
    if not comment:
        return assignment
    return f"{assignment}  # {printable(' '.join(comment.split()))}"


def _assignment(key: str, value: Any, *, keep_floats: bool) -> str:
    keep_floats = keep_floats or key in _KEEP_FLOATS_UNDER
    return f"{tomlkit.key(key).as_string()} = {_toml(value, keep_floats=keep_floats)}"


def _toml(value: Any, *, keep_floats: bool) -> str:
    if is_dataclass(value):
        value = _stated(value)
    if isinstance(value, dict):
        entries = ", ".join(_assignment(key, item, keep_floats=keep_floats) for key, item in value.items())
        return f"{{ {entries} }}" if entries else "{}"
    if isinstance(value, tuple):
        items = ", ".join(_toml(item, keep_floats=keep_floats) for item in value)
        return f"[{items}]"
    is_whole_float = isinstance(value, float) and value.is_integer() and abs(value) < LARGEST_EXACT_WHOLE
    if is_whole_float and not keep_floats:
        value = int(value)
    return tomlkit.item(value).as_string()
