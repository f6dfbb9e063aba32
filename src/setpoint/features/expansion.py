"""Expansion of columns by x, √x, x², x³ and ln(1 + x), and by the products of any two of those.

Those are a column's five forms, in that order. A part is one form of one column, numbered 5 × column + form, and a
feature is the product of two parts.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from setpoint._numerics.arrays import Indices, Matrix, Vector
from setpoint.errors import FitError

MOST_CELLS = 100_000_000
"""The most runs × features that an expansion may hold."""

_POWERS = (1.0, 0.5, 2.0, 3.0)
"""The exponents of the first four forms: x, √x, x² and x³."""

_PLAIN = 0
"""The form x."""

_ROOT = 1
"""The form √x."""

_LOGARITHM = 4
"""The form ln(1 + x)."""

_FORMS = 5
"""The number of forms of a column."""

_ONE = -1
"""The part that is the constant 1. It stands in for the second part of a feature that has only one."""

_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
"""Raises the digits of a power."""

_LEAST_SPREAD = 1e-12
"""A feature is constant if its standard deviation is at most this share of its largest absolute value."""

_FINGERPRINT_DECIMALS = 7
"""Two standardised features are the same if their fingerprints agree to this many decimals."""


@dataclass(frozen=True)
class Products:
    """Features that are each the product of two parts.

    Attributes:
        first: The first part of each feature.
        second: Its second part, or −1 for none.
        floors: For each column, the value to which lower ones are raised, so that its root and logarithm exist.
    """

    first: Indices
    second: Indices
    floors: Vector

    @classmethod
    def learn(cls, x: Matrix, expanded: Sequence[int]) -> "Products":
        """Return every column as it is, and then the new features of the `expanded` ones.

        A form is skipped where a run lies outside its domain, and a feature where it is constant or, but for scale
        and offset, repeats a simpler one.
        """
        least = x.min(axis=0)
        parts = _defined_parts(least, expanded)
        columns = np.arange(x.shape[1])
        singles = np.append(_FORMS * columns, parts[parts % _FORMS != _PLAIN])
        left, right = np.triu_indices(len(parts))
        count = len(singles) + len(left)
        if count * len(x) > MOST_CELLS and len(parts):
            raise FitError(
                f"Expanding {len(expanded)} columns of {len(x):,} runs gives {count:,} features, "
                "too many to hold. Use fewer factors, or leave the expansion out."
            )
        everything = cls(
            first=np.append(singles, parts[left]),
            second=np.append(np.full(len(singles), _ONE), parts[right]),
            floors=np.minimum(least, 0),
        )
        return everything.take(np.union1d(columns, _distinct_columns(everything(x))))

    def take(self, features: Indices) -> "Products":
        """Return only these features."""
        return Products(self.first[features], self.second[features], self.floors)

    def __call__(self, x: Matrix) -> Matrix:
        """Return a column for each feature."""
        if (self.second == _ONE).all() and (self.first % _FORMS == _PLAIN).all():
            return x[:, self.first // _FORMS]
        floored = np.maximum(x, self.floors)
        with np.errstate(all="ignore"):
            forms = np.stack([x, np.sqrt(floored), x**2, x**3, np.log1p(floored)], axis=2)
            parts = np.column_stack([forms.reshape(len(x), x.shape[1] * _FORMS), np.ones(len(x))])
            return parts[:, self.first] * parts[:, self.second]

    def names(self, columns: Sequence[str]) -> list[str]:
        """Return each feature's name, such as `pressure³·√feed`, given the name of each column."""
        return [_name(parts, columns) for parts in zip(self.first.tolist(), self.second.tolist(), strict=True)]


def _defined_parts(least: Vector, columns: Sequence[int]) -> Indices:
    """Return the parts of these columns that have a value in every run, the simplest forms first."""
    is_defined = np.ones((len(least), _FORMS), dtype=bool)
    is_defined[:, _ROOT] = least >= 0
    is_defined[:, _LOGARITHM] = least > -1
    parts = []
    for form in range(_FORMS):
        parts += [_FORMS * column + form for column in columns if is_defined[column, form]]
    return np.array(parts, dtype=np.intp)


def _distinct_columns(x: Matrix) -> Indices:
    """Return the first of each set of columns that are equal once standardised.

    Columns that are constant, or that overflow, are left out.
    """
    with np.errstate(all="ignore"):
        spread = x.std(axis=0)
        usable = np.flatnonzero(np.isfinite(spread) & (spread > _LEAST_SPREAD * np.abs(x).max(axis=0)))
    standard = (x[:, usable] - x[:, usable].mean(axis=0)) / spread[usable]
    # A column's products with two fixed, irregular vectors are its fingerprint. Adding 0.0 turns −0.0 into 0.0.
    probes = np.sin(np.outer([1.0, 2.0], np.arange(1.0, len(x) + 1) ** 2)) / np.sqrt(len(x))
    fingerprints = (probes @ standard).T.round(_FINGERPRINT_DECIMALS) + 0.0
    _, firsts = np.unique(fingerprints, axis=0, return_index=True)
    return usable[np.sort(firsts)]


def _name(parts: Sequence[int], columns: Sequence[str]) -> str:
    # Powers of one base add up, and are counted in halves to keep them whole.
    halves_of: Counter[str] = Counter()
    for part in sorted(parts):
        if part == _ONE:
            continue
        column, form = divmod(part, _FORMS)
        if form == _LOGARITHM:
            halves_of[f"ln(1 + {columns[column]})"] += 2
        else:
            halves_of[columns[column]] += int(2 * _POWERS[form])
    return "·".join(_raised(base, halves) for base, halves in halves_of.items())


def _raised(base: str, halves: int) -> str:
    """Write the base to the power of `halves` / 2, such as `√feed`, `feed^1.5` or `feed²`."""
    if halves == 2:
        return base
    if " " in base and not base.startswith("ln("):
        base = f"({base})"
    if halves == 1:
        return f"√{base}"
    if halves % 2:
        return f"{base}^{halves / 2}"
    return base + str(halves // 2).translate(_SUPERSCRIPTS)
