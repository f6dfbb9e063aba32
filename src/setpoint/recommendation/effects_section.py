"""The sections of the report that show which factors matter, and what each of them does."""

from functools import cache
from itertools import combinations
from typing import TYPE_CHECKING

import numpy as np

from setpoint._numerics.arrays import Vector
from setpoint.fitting.fit import Fit
from setpoint.objectives.candidates import Candidate
from setpoint.recommendation.figures import importance_bars
from setpoint.reporting.document import Block, Group, Heading, Paragraph, Plot, Section
from setpoint.reporting.effects import Sweep, sweep
from setpoint.reporting.sweeps import contour, effect_curves
from setpoint.reporting.wording import name_with_unit

if TYPE_CHECKING:
    from setpoint.recommendation.result import Result

# At most this many factors get a curve for each response.
_MOST_CURVES = 30
# Each response gets a contour map for every pair among this many of its most important factors.
_CONTOUR_FACTORS = 3


def importance_section(result: "Result") -> list[Block]:
    """Return the section with a bar chart of the factors' importances for each response that can be predicted.

    The importances are `result.typical_effects`. Without them the list is empty.
    """
    if not result.typical_effects:
        return []
    cards = []
    for response, importances in result.typical_effects.items():
        heading = Heading(name_with_unit(response, result.model.units[response]))
        plot = Plot(f"importance for {response}", importance_bars(result.fit, response, importances))
        cards.append(Group([heading, plot], "card"))
    legend = (
        "How much each response varies because of each factor, over the runs made. Grey factors cannot be set. A "
        "response that cannot be predicted is left out."
    )
    return [Section("importance", "Which factors matter", [Paragraph(legend, "aside"), Group(cards, "cards")])]


def effects_section(result: "Result") -> list[Block]:
    """Return the section that shows what each factor does to each response that can be predicted.

    It has a curve for each factor, and contour maps of those that matter most. The list is empty if there are no
    importances, or no setting to draw the curves through.
    """
    through = _starred_setting(result)
    if through is None or not result.typical_effects:
        return []
    fit = result.fit
    names = fit.model.space.names
    varying = _varying_factors(fit)
    # Every response shows the same factors: those with the highest relative importance for any response.
    relative = [importances / importances.max(initial=1e-300) for importances in result.typical_effects.values()]
    drawn = _most_important(varying, np.max(relative, axis=0), _MOST_CURVES)

    @cache  # one sweep predicts every response
    def swept(*columns: int) -> Sweep:
        return sweep(fit, through.coded, columns)

    blocks: list[Block] = [Paragraph(_effects_legend(result), "aside")]
    for response, importances in result.typical_effects.items():
        blocks.append(Heading(name_with_unit(response, fit.model.units[response])))
        curves = effect_curves(fit, [swept(column) for column in drawn], response, through) if drawn else []
        titles = [f"effect of {names[column]} on {response}" for column in drawn]
        blocks.append(Group(list(map(Plot, titles, curves)), "curves"))
        if len(drawn) < len(varying):
            blocks.append(
                Paragraph(f"The {len(varying) - len(drawn)} factors that matter least are not drawn.", "aside")
            )

        maps = []
        mapped = _most_important(_settable_numbers(fit, varying), importances, _CONTOUR_FACTORS)
        for across, up in combinations(mapped, 2):
            title = f"contours of {response} over {names[across]} and {names[up]}"
            maps.append(Plot(title, contour(fit, swept(across, up), response, through)))
        blocks.append(Group(maps, "cards"))
    return [Section("effects", "What each factor does", blocks)]


def _starred_setting(result: "Result") -> Candidate | None:
    if result.recommendation:
        return result.recommendation
    if result.best_run:
        return result.best_run.candidate
    return result.today


def _effects_legend(result: "Result") -> str:
    if result.recommendation:
        start = "the recommended setting"
    elif result.best_run:
        start = "the best run so far"
    else:
        start = "today's setting"
    return (
        f"Factors move away from {start}, the star, while the others stay; in a mixture the other parts keep their "
        "proportions. The blue band holds 95% of runs. Grey is untested. On the contour maps darker is higher, dots "
        "are runs, and blank areas are not allowed."
    )


def _varying_factors(fit: Fit) -> list[int]:
    """Return the columns of the factors that can move, or that did in the runs."""
    columns = []
    for column, axis in enumerate(fit.model.space.axes):
        tested = fit.data.x[:, column]
        if axis.size > 1 or np.nanmax(tested) > np.nanmin(tested):
            columns.append(column)
    return columns


def _settable_numbers(fit: Fit, columns: list[int]) -> list[int]:
    """Return the columns, among these, of the numeric factors that the user can set."""
    axes = fit.model.space.axes
    return [column for column in columns if axes[column].role == "set" and not axes[column].labels]


def _most_important(columns: list[int], importances: Vector, most: int) -> list[int]:
    """Return the most important of these columns, in their own order."""
    ranked = sorted(columns, key=lambda column: -importances[column])
    return sorted(ranked[:most])
