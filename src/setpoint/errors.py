"""Every error that bad input can cause. The command prints the message and exits with status 2."""

from setpoint.messages import FrontEnd, Message, Option, Part, spelled


class SetpointError(ValueError):
    """Something the user can mend. The message names the place, the bad value and the remedy.

    It is raised with the parts of a `Message`, as in `DesignError("Ask for more with ", Option("runs", 12), ".")`.

    Attributes:
        message: The sentence, which is also what `str(error)` gives.
    """

    def __init__(self, *parts: Part) -> None:
        """Make the error's message of these parts."""
        self.message = Message(*parts)
        super().__init__(self.message)

    @property
    def options(self) -> tuple[Option, ...]:
        """The options that the message names."""
        return self.message.options

    def spelled(self, front_end: FrontEnd) -> str:
        """Return the message with its options as that front end's user knows them."""
        return spelled(self.message, front_end)


class TableError(SetpointError):
    """A table cannot be read, or lacks what the study needs."""


class SpecError(SetpointError):
    """The study file, flags or arguments contradict themselves or the data."""


class FormulaError(SpecError):
    """A formula cannot be parsed or evaluated."""


class FitError(SetpointError):
    """The runs are too few or too alike to learn from."""


class NoRunsError(FitError):
    """No run has a result yet."""


class InfeasibleError(SetpointError):
    """No setting meets the bounds, constraints and mixture total together."""


class ModelFileError(SetpointError):
    """A model file is damaged, too large or from a newer release."""


class OutputError(SetpointError):
    """A result cannot be written, or would overwrite something of the user's."""


class UnclearRolesError(SpecError):
    """Some columns may be measured outcomes rather than settings, and only the user knows.

    Attributes:
        problem: The question, without the remedy.
        remedy: How to answer it.
        columns: The columns that the question is about.
    """

    def __init__(self, problem: str, remedy: str, columns: list[str]) -> None:
        """Put the remedy on a line below the problem."""
        super().__init__(problem, "\n", remedy)
        self.problem = problem
        self.remedy = remedy
        self.columns = columns

    def __reduce__(self) -> tuple[type, tuple[str, str, list[str]]]:
        """Let the error come back from a worker process."""
        return type(self), (self.problem, self.remedy, self.columns)


class UnknownKeywordError(SpecError, TypeError):
    """A call was given a keyword that it does not have."""


class DesignError(SpecError):
    """No design fits the request. The message names the smallest change that would work."""


class MissingExtraError(SetpointError):
    """A method needs a library that is not installed. The message names the install command."""
