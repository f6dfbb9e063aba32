"""Bounds, steps and mixtures for what the user leaves unsaid, taken from the tested values."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from decimal import Decimal

import numpy as np

from setpoint._numerics.arrays import Labels, Vector
from setpoint._support.names import hint, label_key, listing, plain, quote
from setpoint.errors import SpecError
from setpoint.spec.axis import Axis, exact
from setpoint.spec.checks import without_percent
from setpoint.spec.declared import Factor, Mixture
from setpoint.spec.digits import rank_of, value_at
from setpoint.spec.levels import LevelIndex
from setpoint.spec.numbering import is_code, is_count

MOST_LEVELS = 1000
MOST_STEPS = 10**12

_NARROWEST = 1e-100
_FEWEST_INTERVALS = 20
_CONTINUOUS_INTERVALS = 1000
_FINEST_INTERVALS = 100_000  # values that need a finer step were computed, not dialled in
_LOG_INTERVALS = 200  # at least, for a continuous factor on a log scale
_FEWEST_DIGITS = 3
_MOST_TYPED_DIGITS = 4  # a bound with more was computed, and is rounded inward
_MOST_DIGITS = 12
_MIXTURE_TOLERANCE = 0.005
_TYPED_TOLERANCE = 0.02  # at most, for rounding such as 0.33 + 0.33 + 0.33
_ONE_SLIP_IN = 10  # runs


def complete_axis(name: str, unit: str, factor: Factor, tested: Vector | Labels, *, graded: bool = False) -> Axis:
    """The axis for a declared factor. `tested` holds its filled cells: numbers, or labels for a category.

    The levels of a `graded` factor are known by their properties, so they need no runs.
    """
    axis = Axis(name, unit, "noise" if factor.noise else "set" if factor.given is None else "given")
    axis = replace(axis, tolerance=float(factor.tolerance or 0), hard_to_change=factor.hard_to_change)
    if tested.dtype == object:
        if axis.tolerance:
            raise SpecError(f"Factor {quote(name)} is a category, so it cannot drift. Remove its tolerance.")
        return _category(axis, factor, list(dict.fromkeys(tested)), graded)
    factor = replace(factor, given=without_percent(factor.given), current=without_percent(factor.current))
    for key, value in (("given", factor.given), ("current", factor.current)):
        if isinstance(value, str):
            raise SpecError(f"Factor {quote(name)} is a number, but {key} is {quote(value)}. Write a number.")
    axis = replace(axis, current=None if factor.current is None else float(factor.current), scale=factor.scale)
    values = np.unique(tested.astype(float))
    axis.check_positive(values)
    placeholder = 1.0 if axis.is_log else 0.0
    listed = (placeholder,) if factor.noise else (factor.given,) if factor.given is not None else factor.levels
    if listed is not None:
        return replace(axis, levels=tuple(sorted(map(float, listed))))
    if (factor.low, factor.high, factor.step) == (None, None, None) and _has_nothing_between(axis, values):
        return replace(axis, levels=tuple(float(exact(value)) for value in values), assumed=("levels",))
    return _ranged(axis, factor, values)


def _has_nothing_between(axis: Axis, tested: Vector) -> bool:
    return len(tested) < 2 or (len(tested) == 2 and not axis.is_log and is_code(axis.name, axis.unit, tested))


def _category(axis: Axis, factor: Factor, tested: list[str], graded: bool) -> Axis:
    listed = [plain(level) for level in (factor.levels or ([] if factor.given is None else [factor.given]))]
    respelt = _listed_spellings(axis.name, listed, tested)
    labels = sorted({*listed, *(respelt.get(label, label) for label in tested)}, key=lambda s: (label_key(s), s))
    if len(labels) > MOST_LEVELS:
        raise SpecError(
            f"Factor {quote(axis.name)} has {len(labels):,} levels, and the limit is {MOST_LEVELS:,}. Ignore it."
        )
    if listed and tested and not graded and not respelt:
        raise SpecError(f"No run has {quote(axis.name)} at {quote(listed[0])}. {hint(listed[0], tested)}")
    axis = replace(axis, labels=tuple(labels))
    if factor.current is not None:
        current = plain(factor.current)
        level = LevelIndex(labels).find(current)
        if level is None:
            raise SpecError(
                f"Factor {quote(axis.name)}: current = {quote(current)} is not a level. {hint(current, tested)}"
            )
        axis = replace(axis, current=float(labels.index(level)))
    if factor.noise:
        return replace(axis, levels=(0.0,))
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


def _ranged(axis: Axis, factor: Factor, tested: Vector) -> Axis:
    low = float(exact(tested[0])) if factor.low is None else factor.low
    high = float(exact(tested[-1])) if factor.high is None else factor.high
    if low > high:
        raise SpecError(
            f"Factor {quote(axis.name)} would run from {plain(low)} down to {plain(high)}, since the runs cover "
            f"{plain(float(tested[0]))} to {plain(float(tested[-1]))}. State both low and high."
        )
    if high - low < _NARROWEST:
        return replace(axis, levels=(low,))
    assumed = tuple(key for key in ("low", "high") if getattr(factor, key) is None)
    axis = replace(axis, low=low, high=high, assumed=assumed)
    step = factor.step
    if step is None and axis.is_log:
        return _on_log_scale(axis, tested)
    if step is None and (step := _step_from_evidence(axis, tested)) is not None:
        axis = replace(axis, assumed=(*assumed, "step"))
    if step is None:
        axis = replace(axis, continuous=True)
        step = _continuous_step(axis)
    if (high - low) / step > MOST_STEPS:
        raise SpecError(f"Factor {quote(axis.name)} has more than {MOST_STEPS:.0e} steps. Leave step out, or raise it.")
    from_low = factor.step is not None and (factor.low is not None or _divides(step, tested - tested[0]))
    return replace(axis, step=step) if from_low else _on_multiples(axis, step)


def _on_log_scale(axis: Axis, tested: Vector) -> Axis:
    """Give the axis every value with so many significant digits. A count gets whole numbers if those are coarser."""
    bounds = np.array([axis.low, axis.high])
    finest_ratio = math.log1p((axis.high - axis.low) / axis.low) / _LOG_INTERVALS
    needed = 1 + math.ceil(-math.log10(finest_ratio))
    typed = [len(exact(bound).as_tuple().digits) for bound in bounds]
    digits = min(max(_FEWEST_DIGITS, needed, *(n for n in typed if n <= _MOST_TYPED_DIGITS)), _MOST_DIGITS)
    if axis.low < 10 ** (digits - 1) and axis.high <= MOST_STEPS and is_count(axis.name, axis.unit, bounds, tested):
        return replace(axis, step=1.0, assumed=(*axis.assumed, "step"))
    ranks = rank_of(bounds, digits)
    nearest = value_at(ranks, digits)
    ranks += [int(nearest[0] < axis.low), -int(nearest[1] > axis.high)]
    if ranks[0] >= ranks[1]:
        return replace(axis, levels=(axis.low,))
    low, high = value_at(ranks, digits).tolist()
    return replace(axis, low=low, high=high, digits=digits, continuous=True)


def _continuous_step(axis: Axis) -> float:
    return float(Decimal(10) ** math.floor(math.log10((axis.high - axis.low) / _CONTINUOUS_INTERVALS)))


def _step_from_evidence(axis: Axis, tested: Vector) -> float | None:
    """Return the step of a factor for which the user states none, or None if it is continuous."""
    counts = is_count(axis.name, axis.unit, np.array([axis.low, axis.high]), tested)
    if not axis.assumed:
        return max(_continuous_step(axis), 1.0) if counts else None
    # Two values say nothing about the dial's steps, and neither do coded ones such as -1, 0 and 1.
    is_coded = tested[0] == -tested[-1]
    shows_steps = len(tested) != 2 and not is_coded
    return assumed_step(tested, keep_whole=counts or shows_steps)


def _on_multiples(axis: Axis, step: float) -> Axis:
    low = float(math.ceil(exact(axis.low) / exact(step)) * exact(step))
    return replace(axis, step=step, low=low if low <= axis.high else axis.low)


def assumed_step(tested: Vector, *, keep_whole: bool) -> float | None:
    """Return the largest 1, 2 or 5 × 10ᵏ that divides every value and gives 20 or more intervals.

    With `keep_whole`, whole numbers get no step below 1.
    """
    span = float(np.ptp(tested))
    if keep_whole and _divides(1.0, tested) and span <= _FEWEST_INTERVALS:
        return 1.0
    steps = _round_numbers(span / _FEWEST_INTERVALS, span / _FINEST_INTERVALS) if span else ()
    return next((step for step in steps if _divides(step, tested)), 1.0 if _divides(1.0, tested) else None)


def _round_numbers(largest: float, smallest: float) -> Iterator[float]:
    for power in range(math.floor(math.log10(largest)) + 1, math.floor(math.log10(smallest)) - 1, -1):
        for digit in (5, 2, 1):
            if smallest <= (step := float(f"{digit}e{power}")) <= largest * (1 + 1e-9):
                yield step


def _divides(step: float, values: Vector) -> bool:
    whole = np.rint(values / step)
    return bool(np.all(np.abs(values - whole * step) <= 1e-9 * np.abs(values).max()))


def find_mixture(columns: Mapping[str, Vector]) -> Mixture | None:
    """The factors whose total is constant within 0.5% or their rounding, a few slips aside.

    Regressing a constant on the factors gives each part of a mixture the coefficient 1 / total, and the rest zero.
    """
    names = [name for name, values in columns.items() if np.nanmin(values) >= 0 and np.nanstd(values) > 0]
    if len(names) < 2:
        return None
    values = np.column_stack([columns[name] for name in names])
    values = np.unique(values[~np.isnan(values).any(axis=1)][:2000], axis=0)
    if len(values) <= len(names):
        return None
    coefficients = np.linalg.lstsq(values, np.ones(len(values)))[0]
    parts = coefficients > coefficients.max() / 2
    chosen = [name for name, part in zip(names, parts, strict=True) if part]
    if len(chosen) < 2:
        return None
    totals = np.sum([columns[name] for name in chosen], axis=0)
    totals = totals[~np.isnan(totals)]
    if np.ptp(np.quantile(totals, [0.1, 0.9])) >= np.ptp(values[:, parts], axis=0).max() / 10:
        return None
    digit = next((10.0**-k for k in range(4) if _divides(10.0**-k, values[:, parts])), 0)
    for digits in range(1, 7):
        total = float(f"{np.median(totals):.{digits}g}")
        tolerance = np.clip(len(chosen) * digit / 2, _MIXTURE_TOLERANCE * total, _TYPED_TOLERANCE * total)
        if np.sum(np.abs(totals - total) > tolerance * (1 + 1e-9)) <= len(totals) // _ONE_SLIP_IN:
            return Mixture(tuple(chosen), total)
    return None


def share_step(parts: Sequence[Axis], total: float) -> list[Axis]:
    """A mixture's parts with every step that the user left open made the same, and a divisor of the total."""
    free = [axis for axis in parts if not axis.levels and (axis.continuous or "step" in axis.assumed)]
    if not free:
        return list(parts)
    fixed = [v for axis in parts if axis not in free for v in (axis.levels or (axis.low, axis.step))]
    finest = min(axis.step for axis in free)
    amounts = np.array([total, *fixed, *(axis.step for axis in free)])
    step = next((step for step in _round_numbers(finest, finest / 1e4) if _divides(step, amounts)), finest)
    return [_on_multiples(axis, step) if axis in free else axis for axis in parts]


def opened(axis: Axis, reach: int) -> Axis:
    """With bounds that were only assumed moved out by `reach` ranges, though not past zero."""
    if axis.labels or axis.size < 2 or "levels" in axis.assumed:
        return axis
    if axis.is_log:
        return _opened_by_ratio(axis, reach)
    room = float(reach * (axis.size - 1) * exact(axis.step))
    low = axis.low - room * ("low" in axis.assumed)
    low = axis.low % axis.step if low < 0 <= axis.low else low
    return replace(axis, low=round(low, 12), high=axis.high + room * ("high" in axis.assumed))


def _opened_by_ratio(axis: Axis, reach: int) -> Axis:
    ratio = min(axis.high / axis.low, 1000.0) ** reach
    low = axis.low / ratio if "low" in axis.assumed else axis.low
    high = axis.high * ratio if "high" in axis.assumed else axis.high
    if not axis.digits:
        steps_down = math.floor((axis.low - low) / axis.step)
        low = float(exact(axis.low) - steps_down * exact(axis.step))
    return replace(axis, low=low, high=high)
