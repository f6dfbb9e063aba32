"""The answer as plain text."""

import textwrap

from rich.cells import cell_len

from setpoint.advice import Advice
from setpoint.fitting import Dataset, Fit
from setpoint.names import count, join, printable
from setpoint.report import grids
from setpoint.report.wording import explanations, headline

_WIDTH = 100


def roles_text(data: Dataset) -> str:
    size = f"{count(len(data.x), 'run')} at {count(int(data.settings.max()) + 1, 'setting')}"
    return _blocks([f"{data.table.name}: {size}", _aligned(grids.roles(data)[1:])])


def answer_text(fit: Fit, advice: Advice) -> str:
    methods = join(dict.fromkeys(fitted.assessment.method for fitted in fit.model.fitted.values()))
    return _blocks(
        [_wrapped(headline(fit, advice)), *(_wrapped(caution, "! ") for caution in advice.cautions)],
        [_aligned(grids.settings(fit, advice))],
        [_aligned(grids.outcomes(fit, advice))],
        [_wrapped(line, "- ") for line in explanations(fit, advice)],
        [_aligned(grids.alternatives(fit, advice))],
        [f"Checked by {methods}:", _aligned(grids.trust(fit))],
        ["Notes:"] * bool(fit.warnings) + [_wrapped(warning, "- ") for warning in fit.warnings],
    )


def _blocks(*blocks: list[str]) -> str:
    return printable("\n\n".join("\n".join(block) for block in blocks if any(block)))


def _wrapped(text: str, mark: str = "") -> str:
    indents = {"initial_indent": mark, "subsequent_indent": " " * len(mark)}
    return textwrap.fill(text, _WIDTH, break_long_words=False, break_on_hyphens=False, **indents)  # type: ignore[arg-type]


def _aligned(grid: grids.Grid) -> str:
    grid = [[printable(" ".join(cell.split())) for cell in row] for row in grid]
    widths = [max(map(cell_len, column)) for column in zip(*grid, strict=True)]
    padded = ([cell + " " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)] for row in grid)
    return "\n".join(("  " + "  ".join(row)).rstrip() for row in padded)
