"""From a command line to its words and back, by the rules of this system's shells."""

import re
import shlex
import sys
from collections.abc import Sequence

WINDOWS = sys.platform == "win32"
"""Whether Windows' rules apply. Tests set it, to try those rules on any system."""

_QUOTED = re.compile(r""""(?P<double>[^"]*)"|(?<![^\s=])'(?P<single>.*?)'(?!\S)""")
r"""A quotation. Single quotes count only around a word or a value after "=", so that C:\O'Neil keeps its apostrophe."""

_WORD = re.compile(rf"(?:{_QUOTED.pattern}|\S)+")
"""One word of a command line, which may have spaces inside quotations."""

_SAFE_UNQUOTED = re.compile(r"[\w./\\:=+*-]+")
"""A word in which neither of Windows' shells finds anything to obey."""

_EXPANDED_BY_POWERSHELL = re.compile(r"`|\$[\w({?^$:]")
"""What PowerShell obeys even between double quotes."""


def split_line(line: str) -> list[str]:
    """Split a command line into words. On Windows a backslash is an ordinary character.

    Raises:
        ValueError: If a quotation is not closed.
    """
    if not WINDOWS:
        return shlex.split(line)
    if '"' in _QUOTED.sub("", line):
        raise ValueError("No closing quotation")
    return [_QUOTED.sub(r"\g<double>\g<single>", word[0]) for word in _WORD.finditer(line)]


def shell_line(words: Sequence[str]) -> str:
    """Write a command for the user to paste: on Windows, into PowerShell or the Command Prompt."""
    if not WINDOWS:
        return shlex.join(words)
    return " ".join(map(_quoted_for_either_shell, words))


def process_arguments(words: Sequence[str]) -> Sequence[str] | str:
    r"""Return what `subprocess` needs to pass these words on unchanged.

    Windows hands a batch file's line to cmd.exe, and `subprocess` would leave the & of C:\R&D\solve.bat unquoted.
    """
    if WINDOWS and is_batch_file(words[0]):
        return " ".join(map(_quoted_for_cmd, words))
    return words


def is_batch_file(program: str) -> bool:
    """Return whether Windows would run this program through cmd.exe."""
    return program.lower().endswith((".bat", ".cmd"))


def _quoted_for_either_shell(word: str) -> str:
    if _EXPANDED_BY_POWERSHELL.search(word):
        # No spelling suits both shells, and PowerShell is the default one.
        return "'" + word.replace("'", "''") + "'"
    return _quoted_for_cmd(word)


def _quoted_for_cmd(word: str) -> str:
    if _SAFE_UNQUOTED.fullmatch(word):
        return word
    # A program reads a backslash before a quotation mark as an escape, unless it is doubled.
    escaped = re.sub(r'(\\+)(?="|$)', r"\1\1", word)
    return '"' + escaped.replace('"', '""') + '"'
