"""The flags that give a table's columns their roles, and the spec that they amount to."""

import functools
import inspect
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from setpoint._support.names import match, quote
from setpoint.cli.output import shell_line
from setpoint.errors import SpecError, UnclearRolesError

if TYPE_CHECKING:
    from setpoint.spec.declared import Spec
    from setpoint.study import Study


def option(metavar: str, words: str, *names: str) -> Any:
    return Option(*names, metavar=metavar, help=words, show_default=False)


_SINGLE_VALUES = ("group", "unit", "time", "block", "model", "sheet", "encoding", "decimal")

Many = list[str] | None
Seed = Annotated[int, Option(metavar="N", help="The same seed gives the same result.")]
Jobs = Annotated[int | None, Option(metavar="N", help="Workers. By default, one for each core.")]
Scheduler = Annotated[str | None, option("ADDRESS", "A Dask scheduler to do the work, such as tcp://HOST:8786.")]
Source = Annotated[Path, Argument(help="A table with role flags, or a study file, which they override.")]
Terms = Annotated[str | None, option("TERMS", 'linear, interaction, squares, quadratic, or a list: "A + B + A*B^2".')]
Sheet = Annotated[str | None, option("NAME", "The workbook's sheet.")]
Encoding = Annotated[str | None, option("NAME", "A text file's encoding, such as cp1252.")]
DecimalMark = Annotated[str | None, option("MARK", "The decimal mark, . or , where it is ambiguous.")]


@dataclass(frozen=True)
class Flags:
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
        """Return the study that the flags amount to by themselves."""
        from setpoint.spec.building import build_spec

        return build_spec({"other_factors": True} | self._stated(), "The flags")

    def _stated(self) -> dict[str, Any]:
        """Return what the flags say, in the keys of a study file."""
        values = {key: getattr(self, key) for key in _SINGLE_VALUES if getattr(self, key)}
        values |= {"ignore": self.ignore or (), "constraints": self.constraint or ()}
        values |= {"factors": self._factors(), "responses": self._responses()}
        if self.factor:
            values["other_factors"] = False
        return values

    def _factors(self) -> dict[str, Any]:
        roles: list[tuple[str, dict[str, Any]]] = [(name, {}) for name in self.factor or ()]
        roles += [(name, {"noise": True}) for name in self.noise or ()]
        roles += [(name, {"given": value}) for name, value in pairs("given", self.given, numeric=False)]
        traits: list[tuple[str, dict[str, Any]]] = [(name, {"category": True}) for name in self.category or ()]
        traits += [(name, {"scale": "log"}) for name in self.log or ()]
        traits += [(name, {"tolerance": value}) for name, value in pairs("tolerance", self.tolerance)]
        traits += [(name, {"hard_to_change": True}) for name in self.hard_to_change or ()]
        factors: dict[str, Any] = {}
        for name, keys in roles:
            _add(factors, name, keys)
        for name, keys in traits:
            _add(factors, match(name, factors) or name, keys)
        for name in self.factor or ():
            factors[name] = {"given": None, "noise": False} | factors[name]
        return factors

    def _responses(self) -> dict[str, Any]:
        stated: list[tuple[str, dict[str, Any]]] = [(name, {"goal": "maximize"}) for name in self.maximize or ()]
        stated += [(name, {"goal": "minimize"}) for name in self.minimize or ()]
        stated += [(name, {"goal": "target", "target": value}) for name, value in pairs("target", self.target)]
        stated += [(name, {"at_least": value}) for name, value in pairs("at-least", self.at_least)]
        stated += [(name, {"at_most": value}) for name, value in pairs("at-most", self.at_most)]
        responses: dict[str, Any] = {}
        for name, keys in stated:
            _add(responses, name if "goal" in keys else match(name, responses) or name, keys)
        for name in self.response or ():
            responses.setdefault(match(name, responses) or name, {}).setdefault("goal", None)
        return responses

    def study(self, source: Path) -> "Study":
        """Return the study for a table and these flags, or for a study file with these flags laid over it."""
        from setpoint.spec.overrides import override
        from setpoint.study import Study

        if source.suffix.lower() != ".toml":
            return Study.from_spec(self.spec(), source)
        study = Study.from_file(source)
        if self != Flags():
            self.spec()  # flags that contradict each other are refused as such
            study.spec = override(study.spec, self._stated(), f"{source.name} with the flags")
        return study


Command = Callable[..., None]


def with_options(record: type) -> Callable[[Command], Command]:
    """Give a command that takes `flags` an option for each field of that record."""
    shared = inspect.signature(record).parameters

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def wrapper(**arguments: Any) -> None:
            flags = record(**{name: arguments.pop(name) for name in shared})
            try:
                command(flags=flags, **arguments)
            except UnclearRolesError as error:
                raise (error if flags == record() else _settling_command(error)) from None

        parameters = [
            *(p for p in inspect.signature(command).parameters.values() if p.name != "flags"),
            *shared.values(),
        ]
        wrapper.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        wrapper.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return wrapper

    return decorate


with_flags = with_options(Flags)


def _settling_command(error: UnclearRolesError) -> SpecError:
    words = ["setpoint", *sys.argv[1:], *(word for column in error.columns for word in ("--ignore", column))]
    return SpecError(
        f"{error.problem}\nIf they are outcomes, run:\n  {shell_line(words)}\n"
        "For a condition that you cannot set, use --given C=V or --noise C instead. If you do set one, "
        "name every factor with --factor."
    )


def _add(entries: dict[str, Any], name: str, keys: dict[str, Any]) -> None:
    entry = entries.setdefault(name, {})
    if any(entry[key] != value for key, value in keys.items() if key in entry):
        raise SpecError(f"The flags say two different things about {quote(name)}. Keep one.")
    entry |= keys


def pairs(flag: str, texts: Many, *, numeric: bool = True) -> list[tuple[str, float | str]]:
    """Split each `C=V`. Unless `numeric`, a value may be text, and `5%` stays text since it may be a label."""
    found: list[tuple[str, float | str]] = []
    for text in texts or ():
        name, _, value = (part.strip() for part in text.rpartition("="))
        if not name or not value:
            raise SpecError(f"--{flag} {quote(text)} needs a column and a value, as in --{flag} roughness=0.3.")
        try:
            found.append((name, float(value.removesuffix("%") if numeric else value)))
        except ValueError:
            if numeric:
                raise SpecError(
                    f"--{flag} {quote(text)}: {quote(value)} is not a number. Write one, as in 0.3."
                ) from None
            found.append((name, value))
    return found
