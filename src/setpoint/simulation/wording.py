"""What a campaign of simulations did, in sentences."""

from itertools import islice

from setpoint._support.names import count, listing
from setpoint.messages import Note, Option
from setpoint.simulation.campaign import Campaign, Tally

_MOST_FAILURES = 10
"""How many failed runs get a note of their own."""

_RETRY = Option("retry", True)


def headline(tally: Tally, n_failed: int) -> str:
    """Return the sentence that counts the runs."""
    if not tally.total:
        return "No run is waiting for a result. To have a row made, empty its result and its status."
    runs = count(tally.total, "run")
    if tally.kept:
        runs += f", {tally.kept:,} of them before a restart"
    return f"Simulated {runs}: {tally.total - n_failed:,} done, {n_failed:,} failed."


def campaign_notes(campaign: Campaign) -> list[Note]:
    """Return what there is to know about the runs and the sheet's columns."""
    notes = []
    if campaign.long_numbers:
        notes.append(
            Note(
                f"{count(len(campaign.long_numbers), 'earlier run')} had a number of more than 20 characters in an "
                f"input file, as in {campaign.long_numbers[0]}. CalculiX and other solvers misread those. "
                "To make such runs again, add ",
                _RETRY,
                ".",
                code="long-numbers",
                severity="caution",
                folders=[str(folder) for folder in campaign.long_numbers],
            )
        )
    for log, reason in islice(campaign.failures.items(), _MOST_FAILURES):
        notes.append(Note(f"{reason} See {log}", code="simulation-failed", log=str(log)))
    if campaign.failures:
        notes.append(Note("To make failed runs again, add ", _RETRY, ".", code="retry-failed-runs"))
    if campaign.unused:
        sentence = f"The simulator does not take {listing(campaign.unused, 'or')}."
        notes.append(Note(sentence, code="inputs-not-taken", columns=campaign.unused))
    if campaign.unfilled:
        notes.append(
            Note(
                f"The simulator does not give {listing(campaign.unfilled, 'or')}. "
                "Name its result as the column is named. A column that is no result needs ",
                Option("ignore"),
                ", or its gaps choose the rows.",
                code="responses-not-given",
                columns=campaign.unfilled,
            )
        )
    return notes
