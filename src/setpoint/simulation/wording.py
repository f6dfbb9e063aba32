"""What a campaign of simulations did, as text."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from setpoint._support.names import count, listing, rounded
from setpoint.fitting.fit import Fit
from setpoint.recommendation.recommend import Advice
from setpoint.recommendation.tables import settings_grid
from setpoint.recommendation.wording import headline
from setpoint.reporting.text import aligned, blocks, wrapped

if TYPE_CHECKING:
    from setpoint.simulation.campaign import Tally

_MOST_FAILURES = 10
_GAPS = (
    "Name its result as the column is named. A column that is no result needs --ignore, or its gaps choose the rows."
)
_IDLE = "No run is waiting for a result. To have a row made, empty its result and its status."


def campaign_text(tally: "Tally") -> str:
    total, failed = tally.made + tally.kept, len(tally.failed)
    earlier = f", {tally.kept:,} of them before a restart" * bool(tally.kept)
    first = f"Simulated {count(total, 'run')}{earlier}: {total - failed:,} done, {failed:,} failed."
    notes = [f"{reason} See {log}" for log, reason in list(tally.failed.items())[:_MOST_FAILURES]]
    notes += ["To make failed runs again, add --retry."] * bool(failed)
    notes += [f"The simulator does not take {listing(tally.unused, 'or')}."] if tally.unused else []
    notes += [f"The simulator does not give {listing(tally.unfilled, 'or')}. {_GAPS}"] if tally.unfilled else []
    return blocks(_long_number_warning(tally), [first if total else _IDLE], [wrapped(note, "- ") for note in notes])


def _long_number_warning(tally: "Tally") -> list[str]:
    if not tally.long_numbers:
        return []
    warning = (
        f"{count(len(tally.long_numbers), 'earlier run')} had a number of more than 20 characters in an input file, as "
        f"in {tally.long_numbers[0]}. CalculiX and other solvers misread those. To make such runs again, add --retry."
    )
    return [wrapped(warning, "! ")]


def check_text(fit: Fit, advice: Advice, simulated: Mapping[str, float]) -> str:
    """The recommendation, with what the simulator gave there."""
    opening = [wrapped(headline(fit, advice)), *(wrapped(caution, "! ") for caution in advice.cautions)]
    if advice.recommendation is None:
        return blocks(opening)
    grid, best = [["Response", "Predicted", "95% interval", "Simulated", "", "Best run before"]], advice.best_run
    for name, value in simulated.items():
        mean, low, high = ((p := advice.recommendation.predictions[name]).mean, p.low, p.high)
        figures = [
            rounded(v, (high - low) / 20)
            for v in (mean, low, high, value, best.measured.get(name, float("nan")) if best else float("nan"))
        ]
        inside = "inside" if low <= value <= high else "outside"
        grid.append([name, figures[0], f"{figures[1]} to {figures[2]}", figures[3], inside, figures[4]])
    return blocks(opening, [aligned(settings_grid(fit, advice))], [aligned(grid) if simulated else "That run failed."])
