"""A Document as a page that needs no network, or as a piece of HTML for a notebook or the app."""

from setpoint.messages import FrontEnd
from setpoint.reporting.document import Document
from setpoint.reporting.rendering import plotly_script, render


def as_page(document: Document, front_end: FrontEnd = "command") -> str:
    """Return the whole document with its figures, as one file."""
    blocks = document.shown(page=True)
    return render("page.html", document=document, blocks=blocks, front_end=front_end, plotly=plotly_script())


def as_fragment(document: Document, front_end: FrontEnd = "python") -> str:
    """Return the brief form of the document, to stand inside another page."""
    return render("brief.html", blocks=document.shown(page=False), front_end=front_end)
