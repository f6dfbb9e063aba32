"""The flags that give a table's columns their roles, and the study that they amount to.

In the help, `C` stands for a column's name and `V` for a value.
"""

import functools
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from setpoint._command_lines import shell_line
from setpoint._support.names import match, quote
from setpoint.cli.options import (
    Command,
    DecimalMark,
    Encoding,
    Many,
    Sheet,
    named_numbers,
    named_values,
    option,
    with_options,
)
from setpoint.errors import SpecError, UnclearRolesError

if TYPE_CHECKING:
    from setpoint.spec.declared import Spec
    from setpoint.study import Study

_PLAIN_KEYS = ("group", "unit", "time", "block", "model", "sheet", "encoding", "decimal")
"""The flags whose name and value are a key of a study file as they stand."""

Entries = dict[str, dict[str, Any]]
"""A study file's section of factors or responses: the keys of each name."""


@dataclass(frozen=True)
class StudyFlags:
    """What the flags say about the columns. By themselves they are a study, and over a study file they override it."""

    maximize: Annotated[Many, option("C", "A response to make large.", "--maximize", "--maximise")] = None
    minimize: Annotated[Many, option("C", "A response to make small.", "--minimize", "--minimise")] = None
    target: Annotated[Many, option("C=V", "A response to bring to a value.")] = None
    at_least: Annotated[Many, option("C=V", "A lower limit on a response.")] = None
    at_most: Annotated[Many, option("C=V", "An upper limit on a response.")] = None
    response: Annotated[Many, option("C", "A response to predict, with no goal.")] = None
    factor: Annotated[Many, option("C", "A factor to set. Without any, the remaining columns.")] = None
    given: Annotated[Many, option("C=V", "A factor that is modelled but stays at a value.")] = None
    noise: Annotated[Many, option("C", "A factor that cannot be set, and is averaged over.")] = None
    category: Annotated[Many, option("C", "A factor whose numbers are only labels, such as cavity 1 to 4.")] = None
    log: Annotated[Many, option("C", "A factor on a log scale, such as a dose from 0.001 to 10.")] = None
    tolerance: Annotated[Many, option("C=V", "A factor that drifts within ± V.")] = None
    hard_to_change: Annotated[Many, option("C", "A factor that keeps one value in a batch of next runs.")] = None
    ignore: Annotated[Many, option("C", "A column to leave out.")] = None
    constraint: Annotated[Many, option("FORMULA", 'A rule such as "speed * feed >= 10".')] = None
    group: Annotated[str | None, option("C", "Runs of one group (tool, batch) are held out together.")] = None
    unit: Annotated[str | None, option("C", "Readings of one physical run are averaged.")] = None
    time: Annotated[str | None, option("C", "Validate forward in this column, as for a log.")] = None
    block: Annotated[str | None, option("C", "Runs made together, whose level may have shifted.")] = None
    model: Annotated[str | None, option("NAME", "auto, the default; quadratic; or another model, such as svr.")] = None
    sheet: Sheet = None
    encoding: Encoding = None
    decimal: DecimalMark = None

    def spec(self) -> "Spec":
        """Return the spec that the flags amount to by themselves."""
        from setpoint.spec.building import build_spec

        return build_spec({"other_factors": True} | self._as_keys(), "The flags")

    def study(self, source: Path) -> "Study":
        """Return the study for a table and these flags, or for a study file with these flags laid over it."""
        from setpoint.spec.overrides import override
        from setpoint.study import Study

        if source.suffix.lower() != ".toml":
            return Study.from_spec(self.spec(), source)
        study = Study.from_file(source)
        if self != StudyFlags():
            self.spec()  # This raises if the flags contradict each other, so that the file is not blamed.
            study.spec = override(study.spec, self._as_keys(), f"{source.name} with the flags")
        return study

    def _as_keys(self) -> dict[str, Any]:
        """Return what the flags say, in the keys of a study file."""
        keys = {key: getattr(self, key) for key in _PLAIN_KEYS if getattr(self, key)}
        keys["ignore"] = self.ignore or ()
        keys["constraints"] = self.constraint or ()
        keys["factors"] = self._factors()
        keys["responses"] = self._responses()
        if self.factor:
            keys["other_factors"] = False
        return keys

    def _factors(self) -> Entries:
        factors: Entries = {}
        for name in self.factor or ():
            _add(factors, name)
        for name in self.noise or ():
            _add(factors, name, noise=True)
        for name, value in named_values("given", self.given):
            _add(factors, name, given=value)

        # These describe a factor, which another flag may have named in another spelling.
        for name in self.category or ():
            _add(factors, _as_known(name, factors), category=True)
        for name in self.log or ():
            _add(factors, _as_known(name, factors), scale="log")
        for name, tolerance in named_numbers("tolerance", self.tolerance):
            _add(factors, _as_known(name, factors), tolerance=tolerance)
        for name in self.hard_to_change or ():
            _add(factors, _as_known(name, factors), hard_to_change=True)

        # --factor also overrides a study file in which the factor is given or noise.
        for name in self.factor or ():
            factors[name] = {"given": None, "noise": False} | factors[name]
        return factors

    def _responses(self) -> Entries:
        responses: Entries = {}
        for name in self.maximize or ():
            _add(responses, name, goal="maximize")
        for name in self.minimize or ():
            _add(responses, name, goal="minimize")
        for name, target in named_numbers("target", self.target):
            _add(responses, name, goal="target", target=target)
        for name, limit in named_numbers("at-least", self.at_least):
            _add(responses, _as_known(name, responses), at_least=limit)
        for name, limit in named_numbers("at-most", self.at_most):
            _add(responses, _as_known(name, responses), at_most=limit)
        for name in self.response or ():
            responses.setdefault(_as_known(name, responses), {}).setdefault("goal", None)
        return responses


def with_study_flags(command: Command) -> Command:
    """Give a command a flag for each field of `StudyFlags`, such as `--maximize`, `--factor` and `--sheet`.

    The command gets them together, as its parameter `flags`. If it finds columns whose roles are unclear, the error
    shows the whole command line that settles them.
    """

    @functools.wraps(command)
    def wrapper(flags: StudyFlags, **arguments: Any) -> None:
        try:
            command(flags=flags, **arguments)
        except UnclearRolesError as error:
            if flags == StudyFlags():  # the roles come from a study file, and the error says what to write there
                raise
            raise _with_settling_command(error) from None

    return with_options(StudyFlags)(wrapper)


def _with_settling_command(error: UnclearRolesError) -> SpecError:
    words = ["setpoint", *sys.argv[1:]]
    for column in error.columns:
        words += ["--ignore", column]
    return SpecError(
        error.problem,
        f"\nIf they are outcomes, run:\n  {shell_line(words)}\n",
        "For a condition that you cannot set, use --given C=V or --noise C instead. If you do set one, "
        "name every factor with --factor.",
    )


def _as_known(name: str, entries: Entries) -> str:
    """Return the name as an earlier flag spelt it, or else as it is."""
    return match(name, entries) or name


def _add(entries: Entries, name: str, /, **keys: Any) -> None:
    """Add keys to a name's entry, and refuse any that contradicts an earlier flag."""
    entry = entries.setdefault(name, {})
    for key, value in keys.items():
        if key in entry and entry[key] != value:
            raise SpecError(f"The flags say two different things about {quote(name)}. Keep one.")
        entry[key] = value
