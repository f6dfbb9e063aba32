"""The library's messages, for those who have no command line."""

import re

_ON_A_PAGE = {
    r" \([^()]* in a study file\)": "",
    r"^The study, (factors|responses)\.": "",
    r"with --ignore\b": "with the role “No role”",
    r"with --category\b": "with the role “Factor: a category”",
    r"^count is ": "--runs is ",
    r"does not exist\. Check the name and the folder\.": "is not here. Drop it under Data.",
    r"^study\.toml names no table\..*": "There are no runs yet. Drop a table under Data, or plan them under Design.",
}


def for_page(message: str) -> str:
    """A flag reads as the label of its field."""
    for pattern, wording in _ON_A_PAGE.items():
        message = re.sub(pattern, wording, message)
    return re.sub(r"(?<!\S)--([a-z][a-z-]*)", lambda flag: f"“{flag[1].replace('-', ' ').capitalize()}”", message)


def for_program(message: str) -> str:
    """It ends before any advice about a flag or a cell. JSON can hold half a character, which UTF-8 cannot."""
    message = re.sub(r"(?<=\.) ([A-Z][^.]* --[a-z]|Correct the cell).*", "", message)
    return message.encode(errors="backslashreplace").decode()
