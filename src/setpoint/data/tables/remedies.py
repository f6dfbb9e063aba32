"""The sentences that name an option of reading, each spelt as its front end's user knows it."""

from setpoint.messages import Message, Option, Phrase

_SET_TO = Phrase(python="=", command=" ")
"""What stands between an option and its value."""


def _in_a_study_file(line: str) -> Phrase:
    aside = f" ({line} in a study file)"
    return Phrase(python=aside, command=aside, app="")


def _decimal(mark: str) -> Message:
    return Message(Option("decimal"), _SET_TO, f'"{mark}"')


NAME_THE_DECIMAL_MARK = Message(
    "Name the decimal mark with ", _decimal("."), " or ", _decimal(","), _in_a_study_file('decimal = ","'), "."
)
"""The remedy for a number such as `1,286`, which could be read in two ways."""

NAME_THE_SHEET = Message("Choose one with ", Option("sheet"), _in_a_study_file('sheet = "..."'), ".")
"""The remedy for a workbook in which several sheets could hold the runs."""

NAME_THE_ENCODING = Message(
    'Save it as "CSV UTF-8", or name its encoding with ',
    Option("encoding"),
    _in_a_study_file('encoding = "cp1250"'),
    ".",
)
"""The remedy for a text file that cannot be decoded."""

CORRECT_THE_CELL = "Correct the cell, or empty it if there is no value."
"""The remedy for a cell that is not a number."""
