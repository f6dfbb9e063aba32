"""Bounds, steps and mixtures for what the user leaves unsaid, taken from the tested values."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from decimal import Decimal

import numpy as np

from setpoint._numerics.arrays import Labels, Matrix, Vector
from setpoint._support.names import did_you_mean, label_key, listing, plain, quote
from setpoint.errors import SpecError
from setpoint.spec.axis import MOST_DIGITS, Axis, Role, exact
from setpoint.spec.checks import without_percent
from setpoint.spec.counts_and_codes import is_code, is_count
from setpoint.spec.declared import Factor, Mixture
from setpoint.spec.levels import LevelIndex
from setpoint.spec.significant_digits import rank_of, value_at
from setpoint.spec.steps import CLEAN_DECIMALS, FLOAT_SLACK, assumed_step, divides, largest_round_divisor

MOST_LEVELS = 1000
"""The most levels of a category."""

MOST_STEPS = 10**12
"""The most steps between a factor's bounds."""

_NARROWEST_RANGE = 1e-100
"""A narrower range than this is a single value."""

_CONTINUOUS_INTERVALS = 1000
"""A continuous factor has at least this many steps."""

_LOG_INTERVALS = 200
"""A continuous factor on a log scale has at least this many steps."""

_FEWEST_DIGITS = 3
"""The fewest significant digits of a setting on a log scale."""

_MOST_TYPED_DIGITS = 4
"""A bound with more significant digits than this was computed, and is rounded inward."""

_MOST_WIDENING_RATIO = 1000.0
"""On a log scale, `widen_assumed_bounds` moves a bound by at most this ratio for each unit of `reach`."""

_MOST_ROWS = 2000
"""The most runs from which the parts of a mixture are picked out."""

_LEAST_TOLERANCE = 0.005
"""A mixture's total may always be off by this share."""

_MOST_TOLERANCE = 0.02
"""A mixture's total may be off by up to this share where rounding explains it, as in 0.33 + 0.33 + 0.33."""

_ONE_SLIP_IN = 10
"""One run in this many may miss a mixture's total by more than the tolerance, as a typing mistake would."""

_USUAL_TOTALS = (0.1, 0.9)
"""The quantiles between which the spread of a mixture's totals is measured, so that a few mistakes do not count."""

_STEADIER_BY = 10
"""The spread of a mixture's totals must be this many times smaller than the range of its widest part."""

_MOST_ROUNDED_DECIMALS = 3
"""Amounts with more decimals than this are taken as not rounded."""

_MOST_TOTAL_DIGITS = 6
"""The most significant digits of a mixture's total that is found from the runs."""

_MOST_REFINEMENT = 1e4
"""The step that a mixture's parts share may be up to this many times finer than the finest of their own."""


def complete_axis(name: str, unit: str, factor: Factor, tested: Vector | Labels, *, graded: bool = False) -> Axis:
    """Return the axis of a declared factor, with whatever the user left out taken from the runs.

    Args:
        name: The factor's name.
        unit: The unit of its column.
        factor: What the user declared.
        tested: Its filled cells: numbers, or labels for a category.
        graded: Whether its levels are material grades. Those are known by their properties, so they need no runs.
    """
    axis = Axis(
        name, unit, _role_of(factor), tolerance=float(factor.tolerance or 0), hard_to_change=factor.hard_to_change
    )
    if tested.dtype == object:
        return _category_axis(axis, factor, list(dict.fromkeys(tested)), graded)
    return _numeric_axis(axis, factor, np.unique(tested.astype(float)))


def _role_of(factor: Factor) -> Role:
    if factor.noise:
        return "noise"
    return "set" if factor.given is None else "given"


def _numeric_axis(axis: Axis, factor: Factor, tested: Vector) -> Axis:
    given = _as_number(axis.name, "given", factor.given)
    current = _as_number(axis.name, "current", factor.current)
    axis = replace(axis, current=current, scale=factor.scale)
    axis.check_positive(tested)
    if factor.noise:
        placeholder = 1.0 if axis.is_log else 0.0
        return replace(axis, levels=(placeholder,))
    if given is not None:
        return replace(axis, levels=(given,))
    if factor.levels is not None:
        return replace(axis, levels=tuple(sorted(map(float, factor.levels))))
    states_no_range = factor.low is None and factor.high is None and factor.step is None
    if states_no_range and _has_nothing_between(axis, tested):
        return replace(axis, levels=tuple(float(exact(value)) for value in tested), assumed=("levels",))
    return _range_axis(axis, factor, tested)


def _as_number(name: str, key: str, typed: float | str | None) -> float | None:
    value = without_percent(typed)
    if isinstance(value, str):
        raise SpecError(f"Factor {quote(name)} is a number, but {key} is {quote(value)}. Write a number.")
    return None if value is None else float(value)


def _has_nothing_between(axis: Axis, tested: Vector) -> bool:
    """Return whether there is only one tested value, or two that are the names of two things."""
    return len(tested) < 2 or (len(tested) == 2 and not axis.is_log and is_code(axis.name, axis.unit, tested))


def _category_axis(axis: Axis, factor: Factor, tested: list[str], graded: bool) -> Axis:
    """Label the axis with every level, tested or listed. Only the listed ones can be set, if any are listed."""
    if axis.tolerance:
        raise SpecError(f"Factor {quote(axis.name)} is a category, so it cannot drift. Remove its tolerance.")
    listed = [plain(level) for level in factor.levels or ()]
    if factor.given is not None:
        listed = [plain(factor.given)]
    as_listed = _listed_spellings(axis.name, listed, tested)
    respelt = [as_listed.get(label, label) for label in tested]
    labels = sorted({*listed, *respelt}, key=lambda label: (label_key(label), label))
    if len(labels) > MOST_LEVELS:
        raise SpecError(
            f"Factor {quote(axis.name)} has {len(labels):,} levels, and the limit is {MOST_LEVELS:,}. Ignore it."
        )
    no_listed_level_was_tested = bool(listed and tested) and not as_listed
    if no_listed_level_was_tested and not graded:
        raise SpecError(f"No run has {quote(axis.name)} at {quote(listed[0])}. {did_you_mean(listed[0], tested)}")
    axis = replace(axis, labels=tuple(labels))
    if factor.current is not None:
        current = plain(factor.current)
        level = LevelIndex(labels).find(current)
        if level is None:
            raise SpecError(
                f"Factor {quote(axis.name)}: current = {quote(current)} is not a level. {did_you_mean(current, tested)}"
            )
        axis = replace(axis, current=float(labels.index(level)))
    if factor.noise:
        return replace(axis, levels=(0.0,))  # a placeholder, since a noise factor is never set
    levels = sorted({float(labels.index(label)) for label in listed or tested})
    return replace(axis, levels=tuple(levels), assumed=() if listed else ("levels",))


def _listed_spellings(name: str, listed: list[str], tested: list[str]) -> dict[str, str]:
    """Return, for each tested level that the user listed, the way in which they spelt it."""
    index = LevelIndex(tested)
    spellings = {label: label for label in listed if label in tested}
    for label in listed:
        candidates = index.candidates(label)
        if len(candidates) > 1:
            raise SpecError(
                f"Factor {quote(name)}: {quote(label)} could mean {listing(candidates, 'or')}. Write it as the runs do."
            )
        if candidates:
            spellings.setdefault(candidates[0], label)
    return spellings


def _range_axis(axis: Axis, factor: Factor, tested: Vector) -> Axis:
    """Return the axis with its bounds and step. A bound that is not stated is the lowest or highest tested value."""
    low = float(exact(tested[0])) if factor.low is None else factor.low
    high = float(exact(tested[-1])) if factor.high is None else factor.high
    if low > high:
        raise SpecError(
            f"Factor {quote(axis.name)} would run from {plain(low)} down to {plain(high)}, since the runs cover "
            f"{plain(float(tested[0]))} to {plain(float(tested[-1]))}. State both low and high."
        )
    if high - low < _NARROWEST_RANGE:
        return replace(axis, levels=(low,))
    assumed = tuple(key for key in ("low", "high") if getattr(factor, key) is None)
    axis = replace(axis, low=low, high=high, assumed=assumed)
    if factor.step is not None:
        return _with_stated_step(axis, factor.step, tested)
    if axis.is_log:
        return _on_log_scale(axis, tested)
    step = _step_from_evidence(axis, tested)
    if step is None:
        axis = replace(axis, continuous=True)
        step = _continuous_step(axis)
    else:
        axis = replace(axis, assumed=(*assumed, "step"))
    _check_step_count(axis, step)
    return _on_multiples(axis, step)


def _with_stated_step(axis: Axis, step: float, tested: Vector) -> Axis:
    """Give the axis the user's step, counted from `low`.

    If `low` is only the lowest run, and the other runs are not whole steps above it, multiples of the step are used.
    """
    _check_step_count(axis, step)
    if "low" not in axis.assumed or divides(step, tested - tested[0]):
        return replace(axis, step=step)
    return _on_multiples(axis, step)


def _check_step_count(axis: Axis, step: float) -> None:
    if (axis.high - axis.low) / step > MOST_STEPS:
        raise SpecError(f"Factor {quote(axis.name)} has more than {MOST_STEPS:.0e} steps. Leave step out, or raise it.")


def _on_log_scale(axis: Axis, tested: Vector) -> Axis:
    """Give a log axis, as its settings, every value that has a certain number of significant digits.

    A count gets whole numbers instead, if those are coarser.
    """
    bounds = np.array([axis.low, axis.high])
    digits = _significant_digits(axis)
    whole_numbers_are_coarser = axis.low < 10 ** (digits - 1)
    if whole_numbers_are_coarser and axis.high <= MOST_STEPS and is_count(axis.name, axis.unit, bounds, tested):
        return replace(axis, step=1.0, assumed=(*axis.assumed, "step"))
    # Round each bound inward to that many digits.
    low_rank, high_rank = rank_of(bounds, digits)
    nearest_low, nearest_high = value_at(np.array([low_rank, high_rank]), digits)
    if nearest_low < axis.low:
        low_rank += 1
    if nearest_high > axis.high:
        high_rank -= 1
    if low_rank >= high_rank:
        return replace(axis, levels=(axis.low,))
    low, high = value_at(np.array([low_rank, high_rank]), digits).tolist()
    return replace(axis, low=low, high=high, digits=digits, continuous=True)


def _significant_digits(axis: Axis) -> int:
    """Return the digits that give a log scale enough settings, and that keep the bounds which the user typed."""
    finest_ratio = math.log1p((axis.high - axis.low) / axis.low) / _LOG_INTERVALS
    needed = 1 + math.ceil(-math.log10(finest_ratio))
    of_bounds = [len(exact(bound).as_tuple().digits) for bound in (axis.low, axis.high)]
    typed = [digits for digits in of_bounds if digits <= _MOST_TYPED_DIGITS]
    return min(max(_FEWEST_DIGITS, needed, *typed), MOST_DIGITS)


def _continuous_step(axis: Axis) -> float:
    """Return the largest power of ten that cuts the range into at least `_CONTINUOUS_INTERVALS` steps."""
    power = math.floor(math.log10((axis.high - axis.low) / _CONTINUOUS_INTERVALS))
    return float(Decimal(10) ** power)


def _step_from_evidence(axis: Axis, tested: Vector) -> float | None:
    """Return the step of a factor for which the user states none, or None if it is continuous."""
    is_counted = is_count(axis.name, axis.unit, np.array([axis.low, axis.high]), tested)
    has_stated_bounds = not axis.assumed
    if has_stated_bounds:
        return max(_continuous_step(axis), 1.0) if is_counted else None
    # Two values say nothing about the dial's steps, and neither do coded ones such as -1, 0 and 1.
    is_coded = tested[0] == -tested[-1]
    shows_steps = len(tested) != 2 and not is_coded
    return assumed_step(tested, keep_whole=is_counted or shows_steps)


def _on_multiples(axis: Axis, step: float) -> Axis:
    """Give the axis this step, and raise its low bound to a multiple of it if the range holds one."""
    low = float(math.ceil(exact(axis.low) / exact(step)) * exact(step))
    return replace(axis, step=step, low=low if low <= axis.high else axis.low)


def find_mixture(columns: Mapping[str, Vector]) -> Mixture | None:
    """Return the factors whose total is constant within 0.5% or their rounding, a few slips aside.

    Regressing a constant on the factors gives each part of a mixture the coefficient 1 / total, and the rest zero.
    """
    names = [name for name, values in columns.items() if np.nanmin(values) >= 0 and np.nanstd(values) > 0]
    if len(names) < 2:
        return None
    runs = np.column_stack([columns[name] for name in names])
    is_complete = ~np.isnan(runs).any(axis=1)
    settings = np.unique(runs[is_complete][:_MOST_ROWS], axis=0)
    if len(settings) <= len(names):
        return None  # so few settings fit a constant exactly, mixture or not
    coefficients, *_ = np.linalg.lstsq(settings, np.ones(len(settings)))
    is_part = coefficients > coefficients.max() / 2
    parts = [name for name, chosen in zip(names, is_part, strict=True) if chosen]
    if len(parts) < 2:
        return None
    totals = np.sum([columns[name] for name in parts], axis=0)
    total = _constant_total(totals[~np.isnan(totals)], settings[:, is_part])
    return None if total is None else Mixture(tuple(parts), total)


def _constant_total(totals: Vector, amounts: Matrix) -> float | None:
    """Return the roundest number that nearly all the totals equal, within rounding, or None if there is none.

    `totals` has the sum of the parts in each run, and `amounts` a row of the parts for each distinct setting.
    """
    spread_of_totals = np.ptp(np.quantile(totals, _USUAL_TOTALS))
    widest_range = np.ptp(amounts, axis=0).max()
    if spread_of_totals >= widest_range / _STEADIER_BY:
        return None  # the total varies too much to be meant as constant
    # Each amount may have been rounded by half of the last decimal place that was typed.
    decimal_places = [10.0**-decimals for decimals in range(_MOST_ROUNDED_DECIMALS + 1)]
    last_place = next((place for place in decimal_places if divides(place, amounts)), 0)
    rounding = amounts.shape[1] * last_place / 2
    for digits in range(1, _MOST_TOTAL_DIGITS + 1):
        total = float(f"{np.median(totals):.{digits}g}")
        tolerance = np.clip(rounding, _LEAST_TOLERANCE * total, _MOST_TOLERANCE * total)
        slips = np.sum(np.abs(totals - total) > tolerance * (1 + FLOAT_SLACK))
        if slips <= len(totals) // _ONE_SLIP_IN:
            return total
    return None


def with_shared_step(parts: Sequence[Axis], total: float) -> list[Axis]:
    """Return a mixture's parts, with one common step for all those whose step the user did not state.

    The step divides the total, so that the parts can add up to it exactly.
    """
    free = [axis for axis in parts if not axis.levels and (axis.continuous or "step" in axis.assumed)]
    if not free:
        return list(parts)
    # The shared step must divide each of these amounts.
    amounts = [total]
    for axis in parts:
        if axis in free:
            amounts.append(axis.step)
        elif axis.levels:
            amounts += axis.levels
        else:
            amounts += [axis.low, axis.step]
    finest = min(axis.step for axis in free)
    step = largest_round_divisor(np.array(amounts), largest=finest, smallest=finest / _MOST_REFINEMENT) or finest
    return [_on_multiples(axis, step) if axis in free else axis for axis in parts]


def widen_assumed_bounds(axis: Axis, reach: int) -> Axis:
    """Move each bound that was taken from the runs outward, by `reach` times the width of the range.

    A low bound that is zero or more does not become negative.
    """
    if axis.levels or axis.size < 2:
        return axis
    if axis.is_log:
        return _widened_by_ratio(axis, reach)
    room = float(reach * (axis.size - 1) * exact(axis.step))
    low = axis.low - room if "low" in axis.assumed else float(axis.low)
    high = axis.high + room if "high" in axis.assumed else float(axis.high)
    if low < 0 <= axis.low:
        low = axis.low % axis.step
    return replace(axis, low=round(low, CLEAN_DECIMALS), high=high)


def _widened_by_ratio(axis: Axis, reach: int) -> Axis:
    ratio = min(axis.high / axis.low, _MOST_WIDENING_RATIO) ** reach
    low = axis.low / ratio if "low" in axis.assumed else axis.low
    high = axis.high * ratio if "high" in axis.assumed else axis.high
    if not axis.digits:
        steps_down = math.floor((axis.low - low) / axis.step)
        low = float(exact(axis.low) - steps_down * exact(axis.step))
    return replace(axis, low=low, high=high)
