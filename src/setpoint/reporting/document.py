"""The Document: what a result says, in blocks that can be rendered as text, as a page or in a notebook.

A result builds one Document. `reporting.text` and `reporting.html` render it, and know nothing of any result. The text
and the notebook give the brief form. A page adds the figures and whatever stands in `PageOnly`.

Building a Document may evaluate a fitted model on a grid, in order to draw it. It never fits, searches or draws random
numbers: a result has done all of that by the time that it exists.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal

Grid = list[list[str]]
"""A table as rows of text, header first. An empty one is left out."""


@dataclass(frozen=True)
class Headline:
    """The answer in one sentence, or the title of a page."""

    text: str


@dataclass(frozen=True)
class Heading:
    """The title of a part of a section, perhaps with a verdict beside it."""

    text: str
    verdict: str | None = None


@dataclass(frozen=True)
class Paragraph:
    """Some sentences. On a page a `lead` is larger, and an `aside` is smaller and grey. An empty one is left out."""

    text: str
    style: Literal["plain", "lead", "aside"] = "plain"


@dataclass(frozen=True)
class CheckFirst:
    """Warnings that could change the answer, and so stand before it."""

    warnings: Sequence[str]


@dataclass(frozen=True)
class Cautions:
    """Warnings that limit the answer, and so stand beside it."""

    cautions: Sequence[str]


@dataclass(frozen=True)
class Bullets:
    """A list of sentences. Its `title` is shown in text only, since on a page its section has one."""

    lines: Sequence[str]
    title: str = ""


@dataclass(frozen=True)
class Links:
    """A list of links to sections of the page. Each is (the section's anchor, its words, the text after it)."""

    links: Sequence[tuple[str, str, str]]


@dataclass(frozen=True)
class TableBlock:
    """A table. Cells of a column headed `Trust` are verdicts.

    Attributes:
        grid: The rows, header first.
        style: The CSS classes for a page, such as `figures compact`.
        right: Whether, in text, the columns after the first are aligned to the right.
        has_header: Whether the first row is a header.
    """

    grid: Grid
    style: str = "figures"
    _: KW_ONLY
    right: bool = False
    has_header: bool = True


@dataclass(frozen=True)
class Code:
    """Text to copy as it stands, such as lines for a study file. With a `summary`, a page shows it folded."""

    text: str
    summary: str = ""


@dataclass(frozen=True)
class Equation:
    """An equation, which may be broken only at its spaces."""

    text: str


@dataclass(frozen=True)
class Plot:
    """A figure. Only a page shows it.

    Attributes:
        name: Its key in a result's `figures()`, such as `effect of speed on hardness`.
        figure: The Plotly figure, as a plain dictionary.
        caption: A sentence below it.
    """

    name: str
    figure: dict[str, Any]
    caption: str = ""


@dataclass(frozen=True)
class Group:
    """Blocks that belong together.

    Attributes:
        blocks: The blocks.
        layout: `stack` is one below the other, and in text without a blank line between them. `card` is the same, kept
            in one piece on a page. The others put the blocks side by side on a page, and apart in text: `pair` in two
            columns, `cards` in three, `curves` in five, `curves wide` in four, and `beside` is a table with its figure.
    """

    blocks: Sequence["Block"]
    layout: Literal["stack", "card", "pair", "cards", "curves", "curves wide", "beside"] = "stack"


@dataclass(frozen=True)
class Section:
    """A part of a page. Text shows its blocks without the title. A section with nothing to show is left out."""

    anchor: str
    title: str
    blocks: Sequence["Block"]
    verdict: str | None = None


@dataclass(frozen=True)
class PageOnly:
    """Blocks that only a page shows. They are built on demand, so that printing a result does not wait for figures."""

    build: Callable[[], Iterable["Block"]]


@dataclass(frozen=True)
class BriefOnly:
    """Blocks that only text and notebooks show, in place of something that a page shows at length."""

    blocks: Sequence["Block"]


Block = (
    Headline
    | Heading
    | Paragraph
    | CheckFirst
    | Cautions
    | Bullets
    | Links
    | TableBlock
    | Code
    | Equation
    | Plot
    | Group
    | Section
    | PageOnly
    | BriefOnly
)


@dataclass(frozen=True)
class Document:
    """All that a result says.

    Attributes:
        name: What it is about, such as the table's file name. It titles the page.
        blocks: The content, in order.
        source: A line above the answer on a page, such as `runs.csv, 24 runs at 24 settings`.
    """

    name: str
    blocks: Sequence[Block]
    source: str = ""

    def shown(self, *, page: bool) -> list[Block]:
        """Return the blocks of the page or of the brief form, without `PageOnly`, `BriefOnly` or any that is empty."""
        return list(_shown(self.blocks, page))

    def plots(self) -> Iterator[Plot]:
        """Yield the figures of the page, in order."""
        return _plots(self.shown(page=True))


def _shown(blocks: Iterable[Block], page: bool) -> Iterator[Block]:
    for block in blocks:
        match block:
            case PageOnly(build):
                if page:
                    yield from _shown(build(), page)
            case BriefOnly(inner):
                if not page:
                    yield from _shown(inner, page)
            case Plot() | Links():
                if page:
                    yield block
            case Group(inner, layout):
                kept = list(_shown(inner, page))
                if kept:
                    yield Group(kept, layout)
            case Section(anchor, title, inner, verdict):
                kept = list(_shown(inner, page))
                if kept:
                    yield Section(anchor, title, kept, verdict)
            case Paragraph(content) | CheckFirst(content) | Cautions(content) | Bullets(content) | TableBlock(content):
                if content:
                    yield block
            case _:
                yield block


def _plots(blocks: Iterable[Block]) -> Iterator[Plot]:
    for block in blocks:
        if isinstance(block, Plot):
            yield block
        elif isinstance(block, Group | Section):
            yield from _plots(block.blocks)
