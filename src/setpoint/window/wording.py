"""The process window in sentences."""

from typing import TYPE_CHECKING, NamedTuple

from setpoint._support.names import join, percent, plain, split_unit
from setpoint.messages import Message, Note, Phrase
from setpoint.reporting.wording import LEAST_CHANCE, chance_text, limits_on, setting_text, with_unit
from setpoint.spec.space import Space
from setpoint.window.ranges import Ranges
from setpoint.window.risk import BEST_WITHIN, OWN_SETTING, RECOMMENDED, TODAY

if TYPE_CHECKING:
    from setpoint.window.result import Window

# A share of bad parts below this is only said to be "under 0.01%".
_LEAST_SHARE = 1e-4


class Source(NamedTuple):
    """A source of variation, in the user's words."""

    title: str
    remedy: str


SOURCES = {
    "model": Source("model uncertainty", "More runs near that setting would lower it."),
    "noise": Source("noise between runs", "More runs will not lower it; a steadier process or gauge will."),
    "conditions": Source("noise factors and blocks", "Controlling those would lower it."),
    "drift": Source("the factors' drift", "Tighter tolerances, or a flatter setting, would lower it."),
}
"""The words for each key of a risk's `sources`."""

_WITH_SUGGEST = Phrase(python="with `study.suggest`", command="with `setpoint suggest`", app="under Next runs")
_WITH_ANOVA = Phrase(python="with `study.anova`", command="with `setpoint anova`", app="under ANOVA")


def share_text(share: float) -> str:
    """Return a share of bad parts as a percentage with two digits, since far tails are not known to more."""
    if share == 0:
        return "0"
    if share < _LEAST_SHARE:
        return "under 0.01%"
    percentage = float(f"{100 * share:.2g}")
    return f"{percentage:g}%"


def first_place(window: "Window") -> str:
    """Return the name of the window's centre or, if there is no window, of the likeliest setting."""
    return next(iter(window.risks))


def explained_place(window: "Window") -> str:
    """Return the name of the place whose risk is explained, which is the user's own setting if there is one."""
    return OWN_SETTING if OWN_SETTING in window.risks else first_place(window)


def with_article(place: str) -> str:
    """Return the name of a place as it stands in a sentence."""
    return place if place in (OWN_SETTING, TODAY) else f"the {place}"


def headline(window: "Window") -> str:
    """Return the ranges in one sentence, or why there are none."""
    if not window.risks:
        return "There is no window, since no response with a limit can be predicted from these runs."
    wanted = f"{100 * window.probability:g}%"
    if window.box is None:
        chance = max(1 - window.risks[first_place(window)].bad_share, LEAST_CHANCE)
        return (
            f"There is no window: no setting in the tested ranges gives a part a chance of {wanted} of meeting "
            f"{_limits(window)}. The likeliest reaches {percent(chance)}."
        )
    space = window.fit.model.space
    ranges = []
    for column in space.where("set"):
        name, _ = split_unit(space.axes[column].name)
        ranges.append(f"{name} {range_text(space, window.box, column, shows_unit=True)}")
    where = f"anywhere within {join(ranges)}" if ranges else "at the given setting"
    return f"A part has a chance of at least {wanted} of meeting {_limits(window)} {where}."


def range_text(space: Space, box: Ranges, column: int, *, shows_unit: bool = False) -> str:
    """Return a factor's range, such as `600 to 900`, or its one value."""
    axis = space.axes[column]
    low = plain(axis.show(box.low[column]))
    high = plain(axis.show(box.high[column]))
    text = low if low == high else f"{low} to {high}"
    if shows_unit:
        text = with_unit(text, axis.unit)
    takes_the_rest = column in space.parts[-1:] and column not in space.movable
    if takes_the_rest and low != high:
        text += " (the rest)"
    return text


def _limits(window: "Window") -> str:
    """Return `the limits`, or name those that count if some cannot be predicted."""
    if not window.unassured:
        return "the limits"
    return limits_on(window.risks[first_place(window)].bad_shares)


def conflicts(window: "Window") -> list[Note]:
    """Return why the window does not contain the recommended setting, if it does not."""
    if window.box is None or RECOMMENDED not in window.risks or window.holds(RECOMMENDED):
        return []
    model = window.fit.model
    risk = window.risks[RECOMMENDED]
    text = f"The recommended setting, {setting_text(model, risk.candidate)}, lies outside this window"
    if OWN_SETTING in window.risks and window.holds(OWN_SETTING):
        text += ", which is built around your own setting."
    elif 1 - risk.bad_share < window.probability:
        text += f", since a part made there has only {chance_text(1 - risk.bad_share)} of meeting {_limits(window)}."
    else:
        text += ", since it has no margin to spare."
    if BEST_WITHIN in window.risks:
        text += f" To stay inside it, use {setting_text(model, window.risks[BEST_WITHIN].candidate)}."
    return [Note(text, code="recommendation-outside-window", severity="caution", bad_share=risk.bad_share)]


def explanations(window: "Window") -> list[str]:
    """Return how many bad parts to expect and why, and what the chances rest on."""
    if not window.risks:
        return [Message("Add runs ", _WITH_SUGGEST, ", or over wider ranges.")]
    model = window.fit.model
    place = explained_place(window)
    risk = window.risks[place]
    lines = [_bad_parts_and_cause(window, place)]

    without_noise_estimate = [
        name for name, shares in risk.sources.items() if name in model.fitted and not shares["noise"]
    ]
    if without_noise_estimate:
        names = join(without_noise_estimate)
        lines.append(f"The model of {names} cannot tell noise from its own error, so both count as the model's.")
    if window.box and place == OWN_SETTING and not window.holds(OWN_SETTING):
        lines.append("Your setting is outside the window.")
    if risk.candidate.extrapolates:
        lines.append(f"The models extrapolate at {with_article(place)}.")
    if risk.dominant == "noise" and model.responses[risk.worst].model == "quadratic":
        lines.append(Message("That noise includes the quadratic model's lack of fit. Check it ", _WITH_ANOVA, "."))
    if window.box and window.box.extrapolates:
        lines.append("Part of the window lies outside the tested region.")
    if window.check_settings:
        lines.append(
            "The chances hold if the process is smooth between the runs. No run lies near some of the window's "
            "corners, where a sudden failure would show first. Make the check runs before you rely on the whole window."
        )
    if not any(axis.tolerance for axis in model.space.axes):
        lines.append("No factor has a tolerance, so each is taken to stay exactly where it is set.")
    elif window.box:
        lines.append("The ranges are for the values that you set; the drift around them is already counted.")
    return lines


def _bad_parts_and_cause(window: "Window", place: str) -> str:
    risk = window.risks[place]
    share = "no" if risk.bad_share == 0 else share_text(risk.bad_share)
    text = f"At {with_article(place)} expect {share} bad parts"
    text += f", counting only {_limits(window)}." if window.unassured else "."
    if risk.dominant == "setting":
        return f"{text} The setting itself is at fault: {risk.worst} is expected to be out of spec there."
    if risk.dominant:
        source = SOURCES[risk.dominant]
        return f"{text} The largest source of variation in {risk.worst} is {source.title}. {source.remedy}"
    return text
