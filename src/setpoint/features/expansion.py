"""Expansion of columns by x, √x, x², x³ and ln(1 + x), and by the products of any two of those."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from setpoint._numerics.arrays import Indices, Matrix, Vector
from setpoint.errors import FitError

MOST_CELLS = 100_000_000

_POWERS = (1.0, 0.5, 2.0, 3.0)  # the logarithm follows them
_FORMS = len(_POWERS) + 1
_ONE = -1  # in place of a second part
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


@dataclass(frozen=True)
class Products:
    """Each feature is a product of two parts. Part 5 j + k is form k of column j, and part −1 is 1."""

    first: Indices
    second: Indices
    floors: Vector  # of each column: below this its root and logarithm stay level, rather than having no value

    @classmethod
    def learn(cls, x: Matrix, expanded: Sequence[int]) -> "Products":
        """Every column as it is, then the new features of the `expanded` ones.

        A form is skipped where a run lies outside its domain, and a feature where it is constant or, but for scale
        and offset, repeats a simpler one.
        """
        least = x.min(axis=0)
        defined = np.ones((x.shape[1], _FORMS), dtype=bool)
        defined[:, 1], defined[:, -1] = least >= 0, least > -1
        parts = np.array([_FORMS * j + k for k in range(_FORMS) for j in expanded if defined[j, k]], dtype=np.intp)
        singles = np.append(_FORMS * np.arange(x.shape[1]), parts[parts % _FORMS > 0])
        left, right = np.triu_indices(len(parts))
        if (len(singles) + len(left)) * len(x) > MOST_CELLS and len(parts):
            raise FitError(
                f"Expanding {len(expanded)} columns of {len(x):,} runs gives {len(singles) + len(left):,} features, "
                "too many to hold. Use fewer factors, or leave the expansion out."
            )
        first, second = np.append(singles, parts[left]), np.append(np.full(len(singles), _ONE), parts[right])
        everything = cls(first, second, np.minimum(least, 0))
        return everything.take(np.union1d(np.arange(x.shape[1]), distinct_columns(everything(x))))

    def take(self, features: Indices) -> "Products":
        return Products(self.first[features], self.second[features], self.floors)

    def __call__(self, x: Matrix) -> Matrix:
        if (self.second == _ONE).all() and not (self.first % _FORMS).any():
            return x[:, self.first // _FORMS]
        floored = np.maximum(x, self.floors)
        with np.errstate(all="ignore"):
            forms = np.stack([x, np.sqrt(floored), x**2, x**3, np.log1p(floored)], axis=2)
            parts = np.column_stack([forms.reshape(len(x), x.shape[1] * _FORMS), np.ones(len(x))])
            return parts[:, self.first] * parts[:, self.second]

    def names(self, columns: Sequence[str]) -> list[str]:
        """Such as `pressure³·√feed`."""
        return [_name([part for part in pair if part != _ONE], columns) for pair in np.c_[self.first, self.second]]


def distinct_columns(x: Matrix) -> Indices:
    """The first of each set of columns that are equal once standardised. Constant and overflowing ones are left out."""
    with np.errstate(all="ignore"):
        spread = x.std(axis=0)
        usable = np.flatnonzero(np.isfinite(spread) & (spread > 1e-12 * np.abs(x).max(axis=0)))
    probes = np.sin(np.outer([1.0, 2.0], np.arange(1.0, len(x) + 1) ** 2)) / np.sqrt(len(x))
    prints = probes @ ((x[:, usable] - x[:, usable].mean(axis=0)) / spread[usable])
    return usable[np.sort(np.unique(prints.T.round(7) + 0.0, axis=0, return_index=True)[1])]


def _name(parts: list[int], columns: Sequence[str]) -> str:
    powers: Counter[str] = Counter()
    for column, form in sorted(divmod(int(part), _FORMS) for part in parts):
        if form == len(_POWERS):
            powers[f"ln(1 + {columns[column]})"] += 2
        else:
            powers[columns[column]] += int(2 * _POWERS[form])
    return "·".join(_raised(base, halves) for base, halves in powers.items())


def _raised(base: str, halves: int) -> str:
    if halves == 2:
        return base
    base = f"({base})" if " " in base and not base.startswith("ln(") else base
    if halves % 2:
        return f"√{base}" if halves == 1 else f"{base}^{halves / 2}"
    return base + str(halves // 2).translate(_RAISED)
