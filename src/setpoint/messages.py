"""Sentences for the user that know which options they name, and warnings that programs can filter.

One option is `runs=12` in Python, `--runs 12` on the command line and a field in the app. So a sentence keeps the
options that it names as data, and each front end spells them in its own way:

    Message("The design is too small. Ask for more with ", Option("runs", 12), ".")

A `Message` is also a `str`, which holds the spelling for Python. Join messages with `Message(...)`, `+` or
`Message.joined`. An f-string or `str.join` would keep only that one spelling.
"""

from collections.abc import Iterable, Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal, Self

from setpoint._command_lines import shell_line

FrontEnd = Literal["python", "command", "app"]
"""Who is being spoken to: a caller in Python, a user of the command line, or a user of the browser app."""

Severity = Literal["check", "caution", "info"]
"""`check` could change the answer and stands before it, `caution` stands beside it, and `info` follows it."""


@dataclass(frozen=True)
class Option:
    """An option that a message names, perhaps with the value to give it.

    Attributes:
        name: The Python keyword, such as `centre_points`.
        value: The value to suggest, if any. True is a switch, and a list is a flag that is repeated.
        flag: The command's flag without its dashes, where that is not simply the name with hyphens.
        label: What the app calls it, where that is not simply the flag with a capital.
    """

    name: str
    value: object = None
    _: KW_ONLY
    flag: str | None = None
    label: str | None = None

    def spelled(self, front_end: FrontEnd) -> str:
        """Return the option as that front end's user would type or see it."""
        if front_end == "python":
            return self.name if self.value is None else f"{self.name}={self.value!r}"
        flag = self.flag or self.name.replace("_", "-")
        values = self._values()
        if front_end == "app":
            label = self.label or flag.replace("-", " ").capitalize()
            return f"“{label}” {', '.join(values)}".rstrip()
        if not values:
            return f"--{flag}"
        return " ".join(f"--{flag} {shell_line([value])}" for value in values)

    def _values(self) -> list[str]:
        if self.value is None or self.value is True:
            return []
        if isinstance(self.value, Mapping):
            return [f"{key}={value}" for key, value in self.value.items()]
        if isinstance(self.value, list | tuple):
            return [str(value) for value in self.value]
        return [str(self.value)]


@dataclass(frozen=True, kw_only=True)
class Phrase:
    """Words that differ between front ends by more than an option's name. The app's default is the command's."""

    python: str
    command: str
    app: str | None = None

    def spelled(self, front_end: FrontEnd) -> str:
        """Return the words for that front end."""
        if front_end == "python":
            return self.python
        if front_end == "app" and self.app is not None:
            return self.app
        return self.command


Part = str | Option | Phrase
"""A piece of a `Message`."""


class Message(str):
    """A sentence made of text and options. As a `str`, it is spelled for a caller in Python.

    Attributes:
        parts: The pieces of text, the options and the phrases, in order.
    """

    parts: tuple[Part, ...]

    def __new__(cls, *parts: Part) -> Self:
        """Join the parts. A part that is itself a message contributes its own parts."""
        flat: list[Part] = []
        for part in parts:
            flat.extend(part.parts if isinstance(part, Message) else [part])
        message = super().__new__(cls, _joined(flat, "python"))
        message.parts = tuple(flat)
        return message

    @staticmethod
    def joined(separator: str, parts: Iterable[Part]) -> "Message":
        """Return the parts with the separator between them, as `str.join` would."""
        separated: list[Part] = []
        for part in parts:
            separated += [separator, part]
        return Message(*separated[1:])

    @property
    def options(self) -> tuple[Option, ...]:
        """The options that the sentence names."""
        return tuple(part for part in self.parts if isinstance(part, Option))

    def __add__(self, other: Part) -> "Message":
        """Append text or an option."""
        return Message(self, other)

    def __radd__(self, other: Part) -> "Message":
        """Prepend text or an option."""
        return Message(other, self)

    def __getnewargs_ex__(self) -> tuple[tuple[Part, ...], dict[str, Any]]:
        """Let a message be copied, and sent to a worker process."""
        return self.parts, {}


class Note(Message):
    """A warning about the data or the answer. It is a sentence, with a code by which a program can pick it out.

    Attributes:
        code: What kind of warning it is, such as `hidden-rows`. The wording may change, but a code does not.
        severity: `check` if it could change the answer, `caution` if it limits the answer, and otherwise `info`.
        data: What it is about, such as a `column` and its `rows`.
    """

    code: str
    severity: Severity
    data: dict[str, Any]

    def __new__(cls, *parts: Part, code: str, severity: Severity = "info", **data: Any) -> Self:
        """Make a note of these parts. Further keywords become its `data`."""
        note = super().__new__(cls, *parts)
        note.code = code
        note.severity = severity
        note.data = data
        return note

    def __getnewargs_ex__(self) -> tuple[tuple[Part, ...], dict[str, Any]]:
        """Let a note be copied, and sent to a worker process."""
        # These only satisfy `__new__`. The severity and the data come back with the other attributes.
        return self.parts, {"code": self.code}


def spelled(text: str, front_end: FrontEnd) -> str:
    """Return any text as plain text, with the options of a `Message` spelled for that front end."""
    return _joined(text.parts, front_end) if isinstance(text, Message) else text


def _joined(parts: Iterable[Part], front_end: FrontEnd) -> str:
    return "".join(part if isinstance(part, str) else part.spelled(front_end) for part in parts)
