"""Plain text for a terminal."""

import textwrap
from collections.abc import Sequence

from rich.cells import cell_len

from setpoint._support.names import printable
from setpoint.data.dataset import Dataset
from setpoint.messages import spelled
from setpoint.reporting.document import Grid
from setpoint.reporting.tables import roles_grid
from setpoint.reporting.wording import size_text

_WIDTH = 100


def roles_text(data: Dataset) -> str:
    return blocks([f"{data.table.name}: {size_text(data)}", aligned(roles_grid(data)[1:])])


def trust_lines(grid: Grid) -> list[str]:
    """Return the table of verdicts. Its last column, the evidence, is too long for a table and goes below it."""
    evidence = [wrapped(f"{row[0]}: {row[-1]}.", "- ") for row in grid[1:]]
    return [aligned([row[:-1] for row in grid]), *evidence]


def warning_lines(warnings: Sequence[str]) -> list[str]:
    """Return the block that comes before an answer, or nothing."""
    return ["Check first:", *(wrapped(warning, "! ") for warning in warnings)] if warnings else []


def note_lines(notes: Sequence[str]) -> list[str]:
    return ["Notes:", *(wrapped(note, "- ") for note in notes)] if notes else []


def blocks(*parts: list[str]) -> str:
    return printable("\n\n".join("\n".join(block) for block in parts if any(block)))


def wrapped(text: str, mark: str = "") -> str:
    text = spelled(text, "command")
    indents = {"initial_indent": mark, "subsequent_indent": " " * len(mark)}
    return textwrap.fill(text, _WIDTH, break_long_words=False, break_on_hyphens=False, **indents)  # type: ignore[arg-type]


def aligned(grid: Grid, *, right: bool = False) -> str:
    """With `right`, every column but the first is of figures."""
    grid = [[printable(cell.replace("\n", " ").replace("\u2003", "  ")) for cell in row] for row in grid]
    widths = [max(map(cell_len, column)) for column in zip(*grid, strict=True)]

    def padded(j: int, cell: str) -> str:
        gap = " " * (widths[j] - cell_len(cell))
        return gap + cell if right and j else cell + gap

    return "\n".join(("  " + "  ".join(padded(j, cell) for j, cell in enumerate(row))).rstrip() for row in grid)
