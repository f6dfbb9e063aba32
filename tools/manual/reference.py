"""The command reference, made from the help that Typer prints."""

import re
from collections.abc import Iterator
from typing import Any

import typer
import typer.main

from setpoint.cli.app import app

STUDY_COMMANDS = ("run", "init", "suggest", "anova", "compare", "window")
"""The commands that take a table with role flags. The flags that they all share are listed once."""

GUIDES = {"serve": "app.md", "init": "run.md", "example": "examples.md", "cooling": "spray-cooling.md"}
"""The guide to each command whose guide is not named after it."""


def command_reference() -> str:
    """Return a section for each command, with its usage and a table of its arguments and options."""
    commands = dict(_commands(typer.main.get_command(app)))
    rows = {name: _rows(command) for name, command in commands.items()}
    role_rows = [row for row in rows["run"] if all(row in rows[name] for name in STUDY_COMMANDS)]
    sections = []
    for name, command in commands.items():
        first_word = name.split()[0]
        guide = GUIDES.get(first_word, f"{first_word}.md")
        arguments = [_usage(parameter) for parameter in command.params if parameter.param_type_name == "argument"]
        sections += [
            f"## setpoint {name}",
            f"{_escaped(command.help)} See [the guide]({guide}).",
            f"```text\n{' '.join(['setpoint', name, *arguments])} [OPTIONS]\n```",
        ]
        if name in STUDY_COMMANDS:
            sections.append(_table([row for row in rows[name] if row not in role_rows]))
            sections.append("It also takes the [role flags](#role-flags).")
        else:
            sections.append(_table(rows[name]))
    sections += ["## Role flags", "These say how to read a table, and what each column is.", _table(role_rows)]
    return "\n\n".join(sections) + "\n"


def _commands(group: Any, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from _commands(command, f"{prefix}{name} ")
        else:
            yield prefix + name, command


def _usage(argument: Any) -> str:
    return argument.name.upper() if argument.required else f"[{argument.name.upper()}]"


def _rows(command: Any) -> list[str]:
    context = typer.Context(command)
    rows = []
    for parameter in command.params:
        record = parameter.get_help_record(context)
        if record is None:  # it is hidden
            continue
        spelling, meaning = record
        if parameter.param_type_name == "argument":
            spelling = parameter.name.upper()
        spelling = spelling.replace("|", " or ")
        rows.append(f"| `{spelling}` | {_escaped(meaning)} |")
    return rows


def _table(rows: list[str]) -> str:
    return "\n".join(["| Argument or option | Meaning |", "|---|---|", *rows])


def _escaped(text: str) -> str:
    """Return help text as one line of Markdown, with the flags that it names as code."""
    text = " ".join(text.split()).replace("<", "&lt;").replace("|", "&#124;")
    text = re.sub(r"([*\[\]])", r"\\\1", text)
    return re.sub(r"(?<![\w`])--[a-z][a-z-]*", r"`\g<0>`", text)
