"""Flags that several commands share, and the reading of those written as `NAME=VALUE`."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from setpoint._support.names import quote
from setpoint._support.numerals import read_number
from setpoint.errors import SpecError


def option(metavar: str, words: str, *names: str) -> Any:
    """Declare a flag whose help shows no default.

    Args:
        metavar: What stands for its value in the help.
        words: Its help.
        *names: Its spellings, if they are not simply the parameter's name.
    """
    return Option(*names, metavar=metavar, help=words, show_default=False)


Command = Callable[..., None]
"""The function of a command, whose parameters Typer turns into flags."""

Many = list[str] | None
"""The values of a flag that can be repeated."""

ResultsFolder = Annotated[Path, Option(metavar="DIR", help="The folder for the results.")]
Seed = Annotated[int, Option(metavar="N", help="The same seed gives the same result.")]
Jobs = Annotated[int | None, Option(metavar="N", help="Workers. By default, one for each core.")]
Scheduler = Annotated[str | None, option("ADDRESS", "A Dask scheduler to do the work, such as tcp://HOST:8786.")]
Source = Annotated[Path, Argument(help="A table with role flags, or a study file, which they override.")]
Terms = Annotated[str | None, option("TERMS", 'linear, interaction, squares, quadratic, or a list: "A + B + A*B^2".')]
Sheet = Annotated[str | None, option("NAME", "The workbook's sheet.")]
Encoding = Annotated[str | None, option("NAME", "A text file's encoding, such as cp1252.")]
DecimalMark = Annotated[str | None, option("MARK", "The decimal mark, . or , where it is ambiguous.")]


def with_options(record: type) -> Callable[[Command], Command]:
    """Give a command a flag for each field of a dataclass. The command gets them as one record, called `flags`."""
    shared = inspect.signature(record).parameters

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def wrapper(**arguments: Any) -> None:
            flags = record(**{name: arguments.pop(name) for name in shared})
            command(flags=flags, **arguments)

        # Typer reads a command's flags from its signature.
        own = [parameter for name, parameter in inspect.signature(command).parameters.items() if name != "flags"]
        parameters = [*own, *shared.values()]
        wrapper.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        wrapper.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return wrapper

    return decorate


def named_numbers(flag: str, texts: Many) -> list[tuple[str, float]]:
    """Return the name and the number of each `NAME=VALUE` given for a flag. A percent sign after it is dropped."""
    pairs = []
    for text in texts or ():
        name, value = _split(flag, text)
        pairs.append((name, read_number(value, f"--{flag} {quote(text)}", percent=True)))
    return pairs


def named_values(flag: str, texts: Many) -> list[tuple[str, float | str]]:
    """Return the name and the number or label of each `NAME=VALUE`. `5%` stays text, since it may be a label."""
    pairs: list[tuple[str, float | str]] = []
    for text in texts or ():
        name, value = _split(flag, text)
        try:
            pairs.append((name, float(value)))
        except ValueError:
            pairs.append((name, value))
    return pairs


def named_texts(texts: Many) -> dict[str, str]:
    """Return all that follows the first `=` of each `NAME=TEXT`, by name."""
    pairs = {}
    for text in texts or ():
        name, _, rest = text.partition("=")
        pairs[name.strip()] = rest
    return pairs


def _split(flag: str, text: str) -> tuple[str, str]:
    """Split at the last `=`, since a column's name may hold one."""
    name, _, value = text.rpartition("=")
    if not name.strip() or not value.strip():
        raise SpecError(f"--{flag} {quote(text)} needs a column and a value, as in --{flag} roughness=0.3.")
    return name.strip(), value.strip()
