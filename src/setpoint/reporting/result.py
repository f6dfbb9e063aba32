"""The methods that every result has."""

from abc import ABC, abstractmethod
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from setpoint.messages import FrontEnd, Note
from setpoint.reporting.document import Document
from setpoint.reporting.html import as_fragment, as_page
from setpoint.reporting.text import as_text

if TYPE_CHECKING:
    from plotly.graph_objects import Figure


class BaseResult(ABC):
    """What every result offers. It prints as its command does, and displays as tables in a notebook."""

    @abstractmethod
    def document(self) -> Document:
        """Return what the result says, from which its text, its page and its figures are made."""

    @abstractmethod
    def to_dict(self) -> dict[str, Any]:
        """Return the result as plain values that JSON can hold."""

    @abstractmethod
    def save(self, target: str | PathLike[str], /) -> Path | list[Path]:
        """Write the result's files, and return where they are. A file that you have changed is not replaced."""

    @property
    @abstractmethod
    def warnings(self) -> list[Note]:
        """Everything to know about the data and the answer. Each is a sentence with a `code` and a `severity`."""

    def text(self, front_end: FrontEnd = "python") -> str:
        """Return the result as plain text.

        Args:
            front_end: How to spell the options that it names. With `command`, this is what the command prints.
        """
        return as_text(self.document(), front_end)

    def report(self, front_end: FrontEnd = "command") -> str:
        """Return the result as an HTML page with its figures, which needs no network.

        Args:
            front_end: How to spell the options that it names. A saved page spells them as the command does.
        """
        return as_page(self.document(), front_end)

    def figures(self) -> dict[str, "Figure"]:
        """Return the figures of the report as Plotly figures, by name."""
        from plotly.graph_objects import Figure

        return {plot.name: Figure(plot.figure) for plot in self.document().plots()}

    def __repr__(self) -> str:
        """Return the result as plain text."""
        return self.text()

    def _repr_html_(self) -> str:
        return as_fragment(self.document())
