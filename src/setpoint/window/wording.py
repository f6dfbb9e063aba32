"""The process window as text, as JSON and as part of a page."""

from typing import Any

from setpoint._support.names import join, percent, plain, rounded, split_unit
from setpoint.reporting.document import Grid
from setpoint.reporting.records import json_ready
from setpoint.reporting.rendering import plotly_script, render
from setpoint.reporting.tables import roles_grid, trust_grid
from setpoint.reporting.text import aligned, blocks, note_lines, warning_lines, wrapped
from setpoint.reporting.wording import amount, chance_text, expected, label, limits_on, setting_text, size_text
from setpoint.window.analysis import BEST_WITHIN, CHOSEN, RECOMMENDED, Toleranced, slices
from setpoint.window.figures import overlay
from setpoint.window.risk import Risk

_SOURCES = {
    "model": ("model uncertainty", "More runs near that setting would lower it."),
    "noise": ("noise between runs", "More runs will not lower it; a steadier process or gauge will."),
    "conditions": ("noise factors and blocks", "Controlling those would lower it."),
    "drift": ("the factors' drift", "Tighter tolerances, or a flatter setting, would lower it."),
}


def share_text(share: float) -> str:
    """Far tails are not known to many digits."""
    return "0" if share == 0 else "under 0.01%" if share < 1e-4 else f"{float(f'{100 * share:.2g}'):g}%"


def headline(found: Toleranced) -> str:
    wanted, space, ranges = f"{100 * found.probability:g}%", found.fit.model.space, found.ranges
    if not found.risks:
        return "There is no window, since no response with a limit can be predicted from these runs."
    if ranges is None:
        chance = percent(max(1 - next(iter(found.risks.values())).bad_share, 1e-9))
        return (
            f"There is no window: no setting in the tested ranges gives a part a chance of {wanted} of meeting "
            f"{_limits(found)}. "
            f"The likeliest reaches {chance}."
        )
    kept = [f"{split_unit(space.axes[j].name)[0]} {_range_text(found, j, unit=True)}" for j in space.where("set")]
    where = f"anywhere within {join(kept)}" if kept else "at the given setting"
    return f"A part has a chance of at least {wanted} of meeting {_limits(found)} {where}."


def _limits(found: Toleranced) -> str:
    """By name, where some cannot be predicted."""
    names = list(next(iter(found.risks.values())).bad_shares)
    return limits_on(names) if found.unassured else "the limits"


def _range_text(found: Toleranced, j: int, *, unit: bool = False) -> str:
    assert found.ranges
    space, axis = found.fit.model.space, found.fit.model.space.axes[j]
    text = " to ".join(dict.fromkeys(plain(axis.show(end[j])) for end in (found.ranges.low, found.ranges.high)))
    text = amount(text, axis.unit) if unit else text
    return text + " (the rest)" * (j in space.parts[-1:] and j not in space.sliding and " to " in text)


def ranges_grid(found: Toleranced) -> Grid:
    if (ranges := found.ranges) is None:
        return []
    space = found.fit.model.space
    grid = [["Factor", "Set within", "Lower end", "Upper end"]]
    for j in space.where("set"):
        stops = [
            "end of range" if stop is None else stop or "constraint, failed run or untested"
            for stop in ranges.stops.get(j, ())
        ]
        grid.append([label(space.axes[j].name, space.axes[j].unit), _range_text(found, j), *(stops or ["", ""])])
    return grid


def risks_grid(found: Toleranced) -> Grid:
    if not found.risks:
        return []
    model, risks = found.fit.model, list(found.risks.values())
    grid = [["At", *found.risks]]
    for axis in (model.space.axes[j] for j in model.space.where("set", "given")):
        drift = f" ± {plain(axis.tolerance)}" * bool(axis.tolerance)
        grid.append(
            [label(axis.name, axis.unit) + drift, *(plain(risk.candidate.settings[axis.name]) for risk in risks)]
        )
    for name in risks[0].bad_shares:
        grid.append(
            [f"expect {label(name, model.units[name])}", *(expected(r.candidate.predictions[name]) for r in risks)]
        )
    for name in risks[0].bad_shares if len(risks[0].bad_shares) > 1 else ():
        grid.append([f"bad in {split_unit(name)[0]}", *(share_text(risk.bad_shares[name]) for risk in risks)])
    return [
        *grid,
        ["bad parts by these" if found.unassured else "bad parts", *(share_text(risk.bad_share) for risk in risks)],
    ]


def checks_grid(found: Toleranced) -> Grid:
    if not len(found.checks):
        return []
    space = found.fit.model.space
    grid = [["Check run", *(str(number + 1) for number in range(len(found.checks)))]]
    for j in space.where("set"):
        axis = space.axes[j]
        grid.append([label(axis.name, axis.unit), *(plain(axis.show(value)) for value in found.checks[:, j])])
    return grid


def _grids(found: Toleranced) -> list[Grid]:
    return [ranges_grid(found), risks_grid(found), sources_grid(found), checks_grid(found)]


def conflicts(found: Toleranced) -> list[str]:
    """Return why the window does not contain the recommended setting, if it does not."""
    if found.ranges is None or RECOMMENDED not in found.risks or found.holds(RECOMMENDED):
        return []
    model, risk = found.fit.model, found.risks[RECOMMENDED]
    text = f"The recommended setting, {setting_text(model, risk.candidate)}, lies outside this window"
    if CHOSEN in found.risks and found.holds(CHOSEN):
        text += ", which is built around your own setting."
    elif 1 - risk.bad_share < found.probability:
        text += f", since a part made there has only {chance_text(1 - risk.bad_share)} of meeting {_limits(found)}."
    else:
        text += ", since it has no margin to spare."
    if BEST_WITHIN in found.risks:
        text += f" To stay inside it, use {setting_text(model, found.risks[BEST_WITHIN].candidate)}."
    return [text]


def _focus(found: Toleranced) -> tuple[str, Risk]:
    return (CHOSEN, found.risks[CHOSEN]) if CHOSEN in found.risks else next(iter(found.risks.items()))


def sources_grid(found: Toleranced) -> Grid:
    if not found.risks:
        return []
    place, risk = _focus(found)
    varying = {name: shares for name, shares in risk.sources.items() if any(shares.values())}
    used = [source for source in _SOURCES if any(shares[source] > 1e-9 for shares in varying.values())]
    grid = [[f"Variance at {_named(place)}", *varying]]
    grid += [[_SOURCES[source][0], *(f"{shares[source]:.0%}" for shares in varying.values())] for source in used]
    return grid if used else []


def _named(place: str) -> str:
    return place if place == CHOSEN or place.startswith("today") else f"the {place}"


def explanations(found: Toleranced) -> list[str]:
    if not found.risks:
        return ["Add runs with `setpoint suggest`, or over wider ranges."]
    (place, risk), model, lines = _focus(found), found.fit.model, []
    lead = f"At {_named(place)} expect {share_text(risk.bad_share).replace('0', 'no', risk.bad_share == 0)} bad parts"
    lead += f", counting only {_limits(found)}." if found.unassured else "."
    if risk.dominant == "setting":
        lines.append(f"{lead} The setting itself is at fault: {risk.worst} is expected to be out of spec there.")
    elif risk.dominant:
        source, remedy = _SOURCES[risk.dominant]
        lines.append(f"{lead} The largest source of variation in {risk.worst} is {source}. {remedy}")
    else:
        lines.append(lead)
    if unsplit := [name for name, shares in risk.sources.items() if name in model.fitted and not shares["noise"]]:
        lines.append(
            f"The model of {join(unsplit)} cannot tell noise from its own error, so both count as the model's."
        )
    if found.ranges and place == CHOSEN and not found.holds(CHOSEN):
        lines.append("Your setting is outside the window.")
    if risk.candidate.extrapolates:
        lines.append(f"The models extrapolate at {_named(place)}.")
    if risk.dominant == "noise" and model.responses[risk.worst].model == "quadratic":
        lines.append("That noise includes the quadratic model's lack of fit. Check it with `setpoint anova`.")
    if found.ranges and found.ranges.extrapolates:
        lines.append("Part of the window lies outside the tested region.")
    if len(found.checks):
        lines.append(
            "The chances hold if the process is smooth between the runs. No run lies near some of the window's "
            "corners, where a sudden failure would show first. Make the check runs before you rely on the whole window."
        )
    if not any(axis.tolerance for axis in model.space.axes):
        lines.append("No factor has a tolerance, so each is taken to stay exactly where it is set.")
    elif found.ranges:
        lines.append("The ranges are for the values that you set; the drift around them is already counted.")
    return lines


def window_text(found: Toleranced) -> str:
    return blocks(
        warning_lines(found.fit.warnings),
        [wrapped(headline(found)), *(wrapped(caution, "! ") for caution in (*found.cautions, *conflicts(found)))],
        *([aligned(grid)] for grid in _grids(found)),
        [wrapped(line, "- ") for line in explanations(found)],
        note_lines(found.fit.notes),
    )


def window_record(found: Toleranced) -> dict[str, Any]:
    space, ranges = found.fit.model.space, found.ranges
    record = {
        "probability": found.probability,
        "window": ranges
        and {
            "ranges": {
                a.name: [a.show(ranges.low[j]), a.show(ranges.high[j])]
                for j, a in enumerate(space.axes)
                if a.role == "set"
            },
            "least_chance": ranges.least_chance,
            "extrapolates": ranges.extrapolates,
        },
        "at": {
            place: {
                "settings": risk.candidate.settings,
                "bad_share": risk.bad_share,
                "bad_shares": risk.bad_shares,
                "sources": risk.sources,
                "dominant": risk.dominant,
                "extrapolates": risk.candidate.extrapolates,
            }
            for place, risk in found.risks.items()
        },
        "check_runs": [space.show(setting, "set", "given") for setting in found.checks],
        "warnings": [*found.fit.warnings, *found.cautions, *conflicts(found), *found.fit.notes],
    }
    return json_ready(record)


def window_parts(found: Toleranced, *, plots: bool = True) -> dict[str, Any]:
    return {
        "headline": headline(found),
        "cautions": [*found.cautions, *conflicts(found)],
        "grids": _grids(found),
        "explanations": explanations(found),
        "overlays": [overlay(found, *drawn) for drawn in slices(found)] if plots else [],
        "probability": rounded(100 * found.probability),
    }


def window_html(found: Toleranced, *, plots: bool = True) -> str:
    data, parts = found.fit.data, window_parts(found, plots=plots)
    if not plots:
        return render("tables_fragment.html", warnings=found.fit.warnings, **parts)
    page = {"name": data.table.name, "size": size_text(data), "notes": found.fit.notes, "roles": roles_grid(data)}
    page["warnings"] = found.fit.warnings
    return render("window.html", window=parts, trust=trust_grid(found.fit), plotly=plotly_script(), **page)
