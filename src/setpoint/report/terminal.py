"""The answer as plain text."""

import textwrap
from collections.abc import Sequence

from rich.cells import cell_len

from setpoint.advice import Advice
from setpoint.fitting import Dataset, Fit
from setpoint.names import join, printable
from setpoint.report import grids
from setpoint.report.optimiser import optimiser_text, recurrence_grid
from setpoint.report.wording import explanations, headline, pipeline_lines, size_text

_WIDTH = 100


def roles_text(data: Dataset) -> str:
    return blocks([f"{data.table.name}: {size_text(data)}", aligned(grids.roles(data)[1:])])


def answer_text(fit: Fit, advice: Advice) -> str:
    methods = join(dict.fromkeys(fitted.assessment.method for fitted in fit.model.fitted.values()))
    return blocks(
        warning_lines(fit.warnings),
        [wrapped(headline(fit, advice)), *(wrapped(caution, "! ") for caution in advice.cautions)],
        [aligned(grids.settings(fit, advice))],
        [aligned(grids.outcomes(fit, advice))],
        [wrapped(line, "- ") for line in explanations(fit, advice)],
        [aligned(grids.alternatives(fit, advice))],
        [wrapped(optimiser_text(advice)), aligned(recurrence_grid(fit, advice))],
        [f"Checked by {methods}:", *trust_lines(grids.trust(fit))],
        [wrapped(line, "- ") for line in pipeline_lines(fit.model)],
        note_lines(fit.notes),
    )


def trust_lines(grid: grids.Grid) -> list[str]:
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
    indents = {"initial_indent": mark, "subsequent_indent": " " * len(mark)}
    return textwrap.fill(text, _WIDTH, break_long_words=False, break_on_hyphens=False, **indents)  # type: ignore[arg-type]


def aligned(grid: grids.Grid, *, right: bool = False) -> str:
    """With `right`, every column but the first is of figures."""
    grid = [[printable(cell.replace("\n", " ").replace("\u2003", "  ")) for cell in row] for row in grid]
    widths = [max(map(cell_len, column)) for column in zip(*grid, strict=True)]

    def padded(j: int, cell: str) -> str:
        gap = " " * (widths[j] - cell_len(cell))
        return gap + cell if right and j else cell + gap

    return "\n".join(("  " + "  ".join(padded(j, cell) for j, cell in enumerate(row))).rstrip() for row in grid)
