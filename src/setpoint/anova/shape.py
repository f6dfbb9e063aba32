"""The shape of a fitted surface in words: its stationary point, and the way toward better settings."""

import math
from collections.abc import Iterator

from setpoint._numerics.regression.analysis import Analysis
from setpoint._numerics.terms.polynomial import term_name
from setpoint._support.names import join, quote, rounded
from setpoint.anova.checks import note_on
from setpoint.anova.findings import Finding
from setpoint.anova.wording import number
from setpoint.messages import Message, Note, Phrase

_AUGMENTING = Phrase(
    python="`design(augment=True)`", command="`setpoint design --augment`", app="further runs, planned under Design"
)
"""The name, in each front end, of the option that adds runs to separate aliased terms."""

_LARGEST_EXPONENT = 300
"""A cap on a log-scale factor's log10, since a nearly flat surface's stationary point could overflow a float."""


def shape_remarks(finding: Finding) -> list[str]:
    """Return sentences on the stationary point and on the path. A sentence that warns of something is a `Note`."""
    remarks = [*_about_stationary_point(finding), *_about_path(finding)]
    if finding.analysis.stationary or len(finding.path.settings):
        remarks += _about_averaged_categories(finding)
    return remarks


def _about_stationary_point(finding: Finding) -> Iterator[str]:
    analysis = finding.analysis
    stationary = analysis.stationary
    if stationary is None or analysis.quadric is None:
        return
    nature = f"a {stationary.nature}"
    if stationary.ridge:
        nature += ", on a ridge that is nearly flat one way"
    place = join(_coordinate(analysis, column, stationary.point[column]) for column in analysis.quadric.moving)
    eigenvalues = join(map(number, stationary.eigenvalues))
    yield f"The stationary point is {nature}, at {place}. Eigenvalues, coded: {eigenvalues}."

    if not finding.stationary_inside:
        text = "It lies outside the tested region, so it is no setting to use."
        yield note_on(finding, text, "stationary-point-outside")
        return
    wanted_nature = "maximum" if finding.sign > 0 else "minimum"
    if stationary.nature != wanted_nature:
        text = "It is not the best setting, which lies toward the edge of the tested region."
        yield note_on(finding, text, "stationary-point-not-best", "info")
        return
    predicted = analysis.predict(stationary.point[None])[0]
    low, high = finding.possible
    if low <= predicted <= high:
        yield f"The model predicts {number(predicted)} there."
    else:
        text = "The model predicts an impossible value there, so it fits badly near its best. Measure that setting."
        yield note_on(finding, text, "stationary-point-impossible")


def _coordinate(analysis: Analysis, column: int, value: float) -> str:
    """Name a factor's value in its own unit, to about a hundredth of its range."""
    precision = analysis.model.half[column] / 100
    if column in analysis.variables.logs:
        value = 10.0 ** min(value, _LARGEST_EXPONENT)
        # The slope of 10ˣ converts the precision from the log scale.
        precision *= value * math.log(10)
    return f"{analysis.variables.names[column]} {rounded(value, precision)}"


def _about_path(finding: Finding) -> Iterator[str]:
    analysis = finding.analysis
    quadric = analysis.quadric
    if quadric is None:
        return
    if not analysis.shows_a_direction:
        text = "No path toward better settings is given, since no factor that can be set has a significant effect."
        yield note_on(finding, text, "no-path", "info")

    has_path = len(finding.path.settings) > 0
    if has_path:
        steps = quadric.moving_steps(finding.sign * quadric.ascent)
        direction = join(f"{analysis.variables.names[column]} {step:+.3f}" for column, step in steps.items())
        yield f"Steepest {'ascent' if finding.sign > 0 else 'descent'} from the centre, coded: {direction}."
        if quadric.model.terms != analysis.model.terms:
            advice = Message(
                "The path and its predictions use the main effects alone. If an aliased sum is significant they are a "
                "rough guide: separate its terms with ",
                _AUGMENTING,
                ".",
            )
            yield note_on(finding, advice, "path-of-main-effects")

    if finding.path.shortened:
        outcome = "The path stops short: farther on," if has_path else "No path is given: from its start,"
        text = f"{outcome} the model would predict impossible values of {finding.response}."
        yield note_on(finding, text, "path-shortened", "info")


def _about_averaged_categories(finding: Finding) -> Iterator[Note]:
    """Warn of each category that was averaged over, although it is in a significant interaction."""
    analysis = finding.analysis
    names = analysis.variables.names
    significant = {row.term for row in analysis.significant}
    interacting: set[int] = set()
    for term in analysis.model.terms:
        if len(term) > 1 and term_name(term, names) in significant:
            interacting.update(term)
    for column in sorted(interacting):
        if analysis.averages_over(column):
            name = names[column]
            advice = Message(
                f"The surface differs between the levels of {name}. What is said above holds for their average, and "
                "perhaps for none of them: analyse each with ",
                Phrase(python=f"split={name!r}", command=f"--split {quote(name)}"),
                ".",
            )
            yield note_on(finding, advice, "surface-differs-by-level", column=name)
