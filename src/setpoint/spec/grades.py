"""Material grades: from a designation such as `DP590-1.4-GI` to chemistry, properties, thickness and coating.

A *designation* is what a cell in the runs holds. The study's *pattern*, such as `{grade}-{thickness}-{coating}`, cuts
it into *parts*. One part is the *grade*, which names a row of *properties* in the user's table of grades.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from setpoint._numerics.arrays import Matrix, Vector
from setpoint._support.names import did_you_mean, label_key, name_key, quote, without_unit
from setpoint.errors import SpecError, TableError
from setpoint.spec.axis import Axis

_PLACEHOLDER = re.compile(r"\{(\w+)\}")
"""A named part of a pattern, such as `{thickness}`."""

_NUMBER = r"\d+(?:[.,]\d+)?"
"""A number within a designation. Either mark is a decimal mark there."""

_ABSENT = "none"
"""The level of a part that a designation leaves out, as an uncoated sheet does its coating."""

_MOST_PARTS = 5
"""The most parts of a pattern, the grade included."""

_LONGEST_DESIGNATION = 80
"""A longer designation is refused unread, since matching it could take very long."""


@dataclass(frozen=True, eq=False)
class Grades:
    """The user's table of grades, and how a designation in the runs names one. The fields are stored in model files.

    Attributes:
        source: What messages call the table.
        names: The name of each grade.
        properties: The name of each property.
        values: A row for each grade, and a column for each property.
        pattern: How a designation is made up, such as `{grade}-{thickness}`. Without one, it is the grade alone.
        unused: The table's columns that were left out because they hold text.
        levels: The levels of each part of the pattern that is a category. The other parts are numbers.
    """

    source: str
    names: tuple[str, ...]
    properties: tuple[str, ...]
    values: Matrix
    pattern: str | None = None
    unused: tuple[str, ...] = ()
    levels: dict[str, tuple[str, ...]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        parts = _PLACEHOLDER.findall(self.pattern or "{grade}")
        are_distinct_names = len(set(parts)) == len(parts) and all(part.isidentifier() for part in parts)
        if "grade" not in parts or not are_distinct_names or len(parts) > _MOST_PARTS:
            raise SpecError(
                f"The pattern {quote(self.pattern)} must hold {{grade}} and at most {_MOST_PARTS - 1} other named "
                'parts, each once, as in "{grade}-{thickness}-{coating}".'
            )
        for name in self.properties:
            if name_key(without_unit(name)) in map(name_key, self.parts):
                raise SpecError(
                    f"{quote(name)} is both a column of {self.source} and a part of the pattern. Rename the part, or "
                    "list the other columns under properties."
                )

    @cached_property
    def parts(self) -> list[str]:
        """The parts of the pattern other than the grade."""
        return [part for part in _PLACEHOLDER.findall(self.pattern or "") if part != "grade"]

    @property
    def columns(self) -> list[str]:
        """The names of the numbers that `describe` gives."""
        return [*self.parts, *self.properties]

    def with_levels(self, designations: Iterable[str]) -> "Grades":
        """Return a copy with `levels` filled in. A part is a category if any of these designations has text there."""
        splits = [self.split(designation) for designation in designations]
        levels = {}
        for part in self.parts:
            texts = {split[part] for split in splits}
            if not all(re.fullmatch(_NUMBER, text) for text in texts if text):
                levels[part] = tuple(sorted({text or _ABSENT for text in texts}))
        return replace(self, levels=levels)

    def describe(self, designation: str | None) -> Vector:
        """Return a designation's parts and its grade's properties, or all NaN for an empty cell.

        A part that is a category gives the position of its level, or −1 if that is new.
        """
        if designation is None:
            return np.full(len(self.columns), np.nan)
        split = self.split(designation)
        parts = [self._coded(part, split[part], designation) for part in self.parts]
        row = self._row_of_grade[_without_trailing_zeros(split["grade"])]
        return np.append(parts, self.values[row])

    def aliases(self, designations: Iterable[str]) -> dict[str, str]:
        """Return, for each designation, the first one that means the same."""
        first_with_meaning: dict[object, str] = {}
        return {text: first_with_meaning.setdefault(self._meaning(text), text) for text in designations}

    def split(self, designation: str) -> dict[str, str]:
        """Return the text of each part of the pattern, in lower case, or raise `TableError`.

        Known grades are matched whole, so a grade's own name may hold a separator.
        """
        text = label_key(designation)
        if len(text) <= _LONGEST_DESIGNATION:
            if parts := self._with_known_grade.fullmatch(text):
                return parts.groupdict()
            if parts := self._expression(grade=".+?").fullmatch(text):
                raise self._unknown_grade(designation, parts)
        raise TableError(f"{quote(designation)} does not fit the pattern {quote(self.pattern)}. Correct one of them.")

    def _unknown_grade(self, designation: str, parts: re.Match[str]) -> TableError:
        start, stop = parts.span("grade")
        # Quote the user's own capitals, unless tidying the text has moved its characters.
        grade = designation[start:stop] if len(designation) == len(parts.string) else parts["grade"]
        within = f" in {quote(designation)}" if self.pattern else ""
        return TableError(
            f"The grade {quote(grade)}{within} is not in {self.source}. Add its properties there, or correct it. "
            + did_you_mean(grade, self.names)
        )

    def _meaning(self, designation: str) -> tuple[str, ...]:
        """Return what is the same for every spelling of one designation."""
        return tuple(_without_trailing_zeros(text or "") for text in self.split(designation).values())

    def _coded(self, part: str, text: str | None, designation: str) -> float:
        if levels := self.levels.get(part):
            level = text or _ABSENT
            return levels.index(level) if level in levels else -1
        if not text:
            return np.nan
        if not re.fullmatch(_NUMBER, text):
            raise TableError(f"{quote(designation)} has the {part} {quote(text)}, which is not a number. Correct it.")
        return float(text.replace(",", "."))

    @cached_property
    def _row_of_grade(self) -> dict[str, int]:
        return {_without_trailing_zeros(label_key(name)): row for row, name in enumerate(self.names)}

    @cached_property
    def _with_known_grade(self) -> re.Pattern[str]:
        longest_first = sorted(self._row_of_grade, key=len, reverse=True)
        return self._expression(grade="|".join(map(_any_spelling_of, longest_first)))

    def _expression(self, grade: str) -> re.Pattern[str]:
        """Compile the pattern, with this regular expression for the grade. Spaces may surround a separator."""
        pieces = _PLACEHOLDER.split(self.pattern or "{grade}")
        parts = pieces[1::2]  # splitting alternates between literal text and the name of a part
        *separators, ending = [
            r"\s+" if between.isspace() else rf"\s*{re.escape(label_key(between))}\s*" for between in pieces[::2]
        ]
        required = {"grade": grade, "thickness": _NUMBER}
        *groups, last_group = [
            f"{separator}(?P<{part}>{required.get(part, '.+?')})"
            for separator, part in zip(separators, parts, strict=True)
        ]
        last_group += ending
        if parts[-1] not in required:  # any other last part may be left out, as a coating can
            last_group = f"(?:{last_group})?"
        return re.compile("".join(groups) + last_group)


def _without_trailing_zeros(text: str) -> str:
    """Drop the zeros that end a decimal number, as a spreadsheet does even from a name such as 1.4310."""
    if not re.fullmatch(r"\d+[.,]\d+", text):
        return text
    return text.replace(",", ".").rstrip("0").rstrip(".")


def _any_spelling_of(name: str) -> str:
    """Return a regular expression for a grade's name. One like 1.431 may have a comma, and further zeros."""
    if re.fullmatch(r"\d+\.\d+", name):
        return name.replace(".", "[.,]") + "0*"
    return re.escape(name)


@dataclass(frozen=True, eq=False)
class MaterialColumn:
    """One number that a grade brings to a setting, such as the thickness of the first sheet.

    Attributes:
        axis: The position of the factor that names the grade.
        values: The number at each level of that factor, and last for an empty cell.
        labels: The column's own levels, if it is a category.
        is_property: Whether it comes from the table of grades, rather than from the designation.
    """

    axis: int
    values: Vector
    labels: tuple[str, ...]
    is_property: bool

    def __call__(self, settings: Matrix) -> Vector:
        """Return the number for each setting."""
        # An empty cell becomes -1, which picks the last of the values.
        levels = np.nan_to_num(settings[:, self.axis], nan=-1).astype(np.intp)
        return self.values[levels]


@dataclass(frozen=True, eq=False)
class GradedFactors:
    """The grades of a study, and the factors that name them. The fields are stored in model files."""

    grades: Grades
    factors: tuple[str, ...]

    def columns(self, axes: Sequence[Axis]) -> dict[str, MaterialColumn]:
        """Return a column for each part and property of each factor's grade, named like `sheet_1 thickness`."""
        grades = self.grades
        columns = {}
        for position, axis in enumerate(axes):
            if axis.name not in self.factors:
                continue
            by_level = np.array([grades.describe(label) for label in (*axis.labels, None)])
            for index, name in enumerate(grades.columns):
                columns[f"{without_unit(axis.name)} {name}"] = MaterialColumn(
                    axis=position,
                    values=by_level[:, index],
                    labels=grades.levels.get(name, ()),
                    is_property=index >= len(grades.parts),
                )
        return columns
