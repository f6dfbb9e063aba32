"""A Document as plain text."""

import textwrap
from collections.abc import Iterable, Iterator

from rich.cells import cell_len

from setpoint._support.names import printable
from setpoint.messages import FrontEnd, spelled
from setpoint.reporting.document import (
    Block,
    Bullets,
    Cautions,
    CheckFirst,
    Code,
    Document,
    Equation,
    Group,
    Heading,
    Headline,
    Paragraph,
    Section,
    TableBlock,
)

# Text is wrapped at this many characters.
_WIDTH = 100
# A page indents a cell with this character. In text it becomes two spaces.
_EM_SPACE = "\u2003"


def as_text(document: Document, front_end: FrontEnd = "python") -> str:
    """Return the brief form of the document, with a blank line between its blocks."""
    return printable("\n\n".join(_paragraphs(document.shown(page=False), front_end)))


def _paragraphs(blocks: Iterable[Block], front_end: FrontEnd) -> Iterator[str]:
    for block in blocks:
        match block:
            case Group(inner, "stack" | "card"):
                yield "\n".join(_paragraphs(inner, front_end))
            case Group(inner) | Section(blocks=inner):
                yield from _paragraphs(inner, front_end)
            case _:
                yield "\n".join(_lines(block, front_end))


def _lines(block: Block, front_end: FrontEnd) -> list[str]:
    def marked(mark: str, sentences: Iterable[str]) -> list[str]:
        return [_wrapped(spelled(sentence, front_end), mark) for sentence in sentences]

    match block:
        case Headline(text) | Heading(text) | Paragraph(text):
            return marked("", [text])
        case CheckFirst(warnings):
            return ["Check first:", *marked("! ", warnings)]
        case Cautions(cautions):
            return marked("! ", cautions)
        case Bullets(lines, title):
            return [title, *marked("- ", lines)] if title else marked("- ", lines)
        case Equation(text):
            return marked("  ", [text])
        case Code(text):
            return [spelled(text, front_end)]
        case TableBlock():
            return _aligned(block, front_end)
    raise TypeError(f"{type(block).__name__} has no form in text.")


def _wrapped(text: str, mark: str) -> str:
    return textwrap.fill(
        text,
        _WIDTH,
        initial_indent=mark,
        subsequent_indent=" " * len(mark),
        break_long_words=False,
        break_on_hyphens=False,
    )


def _aligned(table: TableBlock, front_end: FrontEnd) -> list[str]:
    rows = [[_one_line(spelled(cell, front_end)) for cell in row] for row in table.grid]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    lines = []
    for row in rows:
        cells = []
        for position, cell in enumerate(row):
            padding = " " * (widths[position] - cell_len(cell))
            cells.append(padding + cell if table.right and position > 0 else cell + padding)
        lines.append(("  " + "  ".join(cells)).rstrip())
    return lines


def _one_line(cell: str) -> str:
    return printable(cell.replace("\n", " ").replace(_EM_SPACE, "  "))
