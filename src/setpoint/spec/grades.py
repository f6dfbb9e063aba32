"""Material grades: from a designation such as `DP590-1.4-GI` to chemistry, properties, thickness and coating."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from setpoint._numerics.arrays import Matrix, Vector
from setpoint._support.names import hint, label_key, name_key, quote, split_unit
from setpoint.errors import SpecError, TableError
from setpoint.spec.axis import Axis

_PLACEHOLDER = re.compile(r"\{(\w+)\}")
_NUMBER = r"\d+(?:[.,]\d+)?"
_ABSENT = "none"
_MOST_PARTS, _LONGEST = 5, 80


@dataclass(frozen=True, eq=False)
class Grades:
    """The user's table of grades. A pattern's parts other than the grade are numbers, unless they have `levels`."""

    source: str
    names: tuple[str, ...]
    properties: tuple[str, ...]
    values: Matrix  # a row for each grade
    pattern: str | None = None
    unused: tuple[str, ...] = ()  # columns of text
    levels: dict[str, tuple[str, ...]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        found = _PLACEHOLDER.findall(self.pattern or "{grade}")
        if "grade" not in found or not len(set(filter(str.isidentifier, found))) == len(found) <= _MOST_PARTS:
            raise SpecError(
                f"The pattern {quote(self.pattern)} must hold {{grade}} and at most {_MOST_PARTS - 1} other named "
                'parts, each once, as in "{grade}-{thickness}-{coating}".'
            )
        for name in self.properties:
            if name_key(split_unit(name)[0]) in map(name_key, self.parts):
                raise SpecError(
                    f"{quote(name)} is both a column of {self.source} and a part of the pattern. Rename the part, or "
                    "list the other columns under properties."
                )

    @cached_property
    def parts(self) -> list[str]:
        return [part for part in _PLACEHOLDER.findall(self.pattern or "") if part != "grade"]

    @property
    def columns(self) -> list[str]:
        """What `describe` gives."""
        return [*self.parts, *self.properties]

    def with_levels(self, designations: Iterable[str]) -> "Grades":
        """Knowing which parts are categories, and their levels, from these designations."""
        split = [self.split(designation) for designation in designations]
        seen = {part: {found[part] for found in split} for part in self.parts}
        texts = [part for part in self.parts if not all(re.fullmatch(_NUMBER, v) for v in seen[part] if v)]
        return replace(self, levels={part: tuple(sorted({v or _ABSENT for v in seen[part]})) for part in texts})

    def describe(self, designation: str | None) -> Vector:
        """A part's level is its position, or −1 if it is new. All is NaN for an empty cell."""
        if designation is None:
            return np.full(len(self.columns), np.nan)
        found = self.split(designation)
        parts = [self._coded(part, found[part], designation) for part in self.parts]
        return np.append(parts, self.values[self._positions[_plain(found["grade"])]])

    def meaning(self, designation: str) -> tuple[str | None, ...]:
        """The same for every spelling of one designation."""
        return tuple(text and _plain(text) for text in self.split(designation).values())

    def aliases(self, designations: Iterable[str]) -> dict[str, str]:
        """For each designation, the first that means the same."""
        first: dict[object, str] = {}
        return {text: first.setdefault(self.meaning(text), text) for text in designations}

    def _coded(self, part: str, text: str | None, designation: str) -> float:
        if levels := self.levels.get(part):
            return levels.index(text or _ABSENT) if (text or _ABSENT) in levels else -1
        if text and not re.fullmatch(_NUMBER, text):
            raise TableError(f"{quote(designation)} has the {part} {quote(text)}, which is not a number. Correct it.")
        return float(text.replace(",", ".")) if text else np.nan

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {_plain(label_key(name)): i for i, name in enumerate(self.names)}

    def split(self, designation: str) -> dict[str, str]:
        """Known grades are matched whole, so a grade's own name may hold a separator."""
        text = label_key(designation)
        if len(text) <= _LONGEST and (found := self._known.fullmatch(text)):
            return found.groupdict()
        if len(text) <= _LONGEST and (found := self._expression(".+?").fullmatch(text)):
            start, stop = found.span("grade")
            grade = designation[start:stop] if len(designation) == len(text) else found["grade"]
            within = f" in {quote(designation)}" if self.pattern else ""
            raise TableError(
                f"The grade {quote(grade)}{within} is not in {self.source}. Add its properties there, or correct it. "
                + hint(grade, self.names)
            )
        raise TableError(f"{quote(designation)} does not fit the pattern {quote(self.pattern)}. Correct one of them.")

    @cached_property
    def _known(self) -> re.Pattern[str]:
        names = sorted(self._positions, key=len, reverse=True)
        spelt = (
            name.replace(".", "[.,]") + "0*" if re.fullmatch(r"\d+\.\d+", name) else re.escape(name) for name in names
        )
        return self._expression("|".join(spelt))

    def _expression(self, grade: str) -> re.Pattern[str]:
        """Spaces may surround a separator. A last part other than the thickness may be absent, as a coating can."""
        pieces = _PLACEHOLDER.split(self.pattern or "{grade}")
        gaps = [r"\s+" if gap.isspace() else rf"\s*{re.escape(label_key(gap))}\s*" for gap in pieces[::2]]
        known = {"grade": grade, "thickness": _NUMBER}
        steps = [f"{gap}(?P<{part}>{known.get(part, '.+?')})" for gap, part in zip(gaps, pieces[1::2], strict=False)]
        last = steps.pop() + gaps[-1]
        return re.compile("".join(steps) + (last if pieces[-2] in known else f"(?:{last})?"))


def _plain(text: str) -> str:
    """A decimal number without its trailing zeros, which a spreadsheet drops from a name such as 1.4310 too."""
    return text.replace(",", ".").rstrip("0").rstrip(".") if re.fullmatch(r"\d+[.,]\d+", text) else text


@dataclass(frozen=True, eq=False)
class Fused:
    """The grades, and the factors that name them."""

    grades: Grades
    factors: tuple[str, ...]

    def columns(self, axes: Sequence[Axis]) -> dict[str, "MaterialColumn"]:
        """Named as `sheet_1 thickness`."""
        found = {}
        for j, axis in enumerate(axes):
            if axis.name in self.factors:
                table = np.array([self.grades.describe(label) for label in (*axis.labels, None)])
                for k, name in enumerate(self.grades.columns):
                    column = MaterialColumn(
                        j, table[:, k], self.grades.levels.get(name, ()), k >= len(self.grades.parts)
                    )
                    found[f"{split_unit(axis.name)[0]} {name}"] = column
        return found


@dataclass(frozen=True, eq=False)
class MaterialColumn:
    axis: int
    values: Vector  # at each level of the axis, and last for an empty cell
    labels: tuple[str, ...]
    is_property: bool  # rather than a part of the designation

    def __call__(self, settings: Matrix) -> Vector:
        return self.values[np.nan_to_num(settings[:, self.axis], nan=-1).astype(np.intp)]
