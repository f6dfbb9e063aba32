"""What every simulator offers, and the two kinds that are Python."""

import hashlib
import importlib
import importlib.util
import inspect
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Protocol

from setpoint._support.extras import check_installed
from setpoint._support.names import hint, match, name_key, quote, split_unit
from setpoint.errors import SpecError
from setpoint.simulation.outcomes import Value

_TRUTHS = {"true": True, "false": False}

SPRAY_COOLING_VERSION = "a6a218175ff6447e5640c76c4895134a56ae75af5ccf45732e1e8b3605c1b3b3"
"""Change it, to any other text, when a change to `cooling/` changes its results. Finished runs are then made again."""

_FORMER_VERSIONS = {
    "a6a218175ff6447e5640c76c4895134a56ae75af5ccf45732e1e8b3605c1b3b3": (
        "8d30472f6c1329b2030e0c274b812051bde2be36a7b273893ceb66bb6bccf7c4"
    )
}
"""Release 0.2.0 digested the source files, which gave a second value where Git had written them with CRLF."""


class Simulator(Protocol):
    """It is called in the run's own folder, and in another process."""

    @property
    def outputs(self) -> Mapping[str, str | None]:
        """Those that are known beforehand, with their units if those are."""

    @property
    def fingerprint(self) -> str:
        """It changes with anything that a result depends on, besides the inputs."""

    @property
    def former_fingerprint(self) -> str:
        """The one under which release 0.2.0 may have kept the same simulator's runs."""

    def inputs(self, names: Sequence[str]) -> dict[str, str]:
        """Its own name for each of these that it takes. A missing input is an error."""

    def check(self, values: Mapping[str, Value]) -> None:
        """Refuse inputs that cannot work, before any run starts."""

    def __call__(self, values: Mapping[str, Value]) -> Any: ...


def digest(*parts: bytes) -> str:
    return hashlib.sha256(b"".join(hashlib.sha256(part).digest() for part in parts)).hexdigest()


@dataclass(frozen=True)
class SprayCooling:
    @property
    def outputs(self) -> Mapping[str, str | None]:
        from setpoint.cooling.outputs import OUTPUTS

        return OUTPUTS

    @property
    def fingerprint(self) -> str:
        return SPRAY_COOLING_VERSION

    @property
    def former_fingerprint(self) -> str:
        return _FORMER_VERSIONS.get(self.fingerprint, self.fingerprint)

    def inputs(self, names: Sequence[str]) -> dict[str, str]:
        from setpoint.cooling.setup import INPUTS, input_named

        check_installed("skfem")
        return {name: input_named(name) for name in names if match(split_unit(name)[0], INPUTS)}

    def check(self, values: Mapping[str, Value]) -> None:
        from setpoint.cooling.setup import Setup

        Setup.of(values)

    def __call__(self, values: Mapping[str, Value]) -> Any:
        from setpoint._support.jobs.threads import single_threaded
        from setpoint.cooling.coupled import simulate
        from setpoint.cooling.outputs import figures
        from setpoint.cooling.setup import Setup

        with single_threaded():
            return figures(simulate(Setup.of(values)))


BUILT_IN: dict[str, Simulator] = {"spray-cooling": SprayCooling()}


@dataclass(frozen=True)
class Function:
    """Its parameters are matched to columns by name. With `**keywords` it gets every column."""

    function: Callable[..., Any]
    fingerprint: str
    parameters: dict[str, bool]  # whether each is required
    takes_all: bool

    @classmethod
    def of(cls, function: Callable[..., Any], reference: "_Named | None" = None) -> "Function":
        import cloudpickle

        try:
            parts = reference.sources() if reference else [cloudpickle.dumps(function)]
        except Exception as error:  # pickling raises whatever the object does
            raise SpecError(
                f"The simulator cannot be sent to another process: {error}. Put it in a file of its own."
            ) from None
        with suppress(OSError, TypeError):
            source = Path(inspect.getfile(inspect.unwrap(getattr(function, "func", function))))
            parts += [source.read_bytes()] if reference or function.__module__ != "__main__" else []
        try:
            stated = inspect.signature(function).parameters.values()
        except ValueError:
            raise SpecError("The simulator's parameters have no names. Call it from a function of your own.") from None
        named = {p.name: p.default is p.empty for p in stated if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)}
        return cls(reference or function, digest(*parts), named, any(p.kind == p.VAR_KEYWORD for p in stated))

    @property
    def outputs(self) -> Mapping[str, str | None]:
        return {}

    @property
    def former_fingerprint(self) -> str:
        return self.fingerprint

    def inputs(self, names: Sequence[str]) -> dict[str, str]:
        found = {match(parameter, names): parameter for parameter in self.parameters}
        for parameter in (p for p, required in self.parameters.items() if required and match(p, names) is None):
            raise SpecError(
                f"The simulator needs {quote(parameter)}. Add that column, or state it with --set. "
                + hint(parameter, names)
            )
        return {name: found.get(name, split_unit(name)[0]) for name in names if name in found or self.takes_all}

    def check(self, values: Mapping[str, Value]) -> None:
        """Only the function knows."""

    def __call__(self, values: Mapping[str, Value]) -> Any:
        return self.function(**{name: _TRUTHS.get(str(value).lower(), value) for name, value in values.items()})


@dataclass(frozen=True)
class _Named:
    """A function that each process imports for itself, from the folder in which the campaign was started."""

    module: str
    name: str
    start: Path

    @cache  # noqa: B019  (a process has one or two)
    def load(self) -> Callable[..., Any]:
        from contextlib import chdir

        path = self.start / self.module
        sys.path.insert(0, str(path.parent if path.suffix == ".py" else self.start))
        with chdir(self.start):
            if path.suffix != ".py":
                return getattr(importlib.import_module(self.module), self.name)
            found = importlib.util.spec_from_file_location(name := f"simulator_{path.stem}", path)
            assert found and found.loader
            found.loader.exec_module(module := sys.modules.setdefault(name, importlib.util.module_from_spec(found)))
            return getattr(module, self.name)

    def sources(self) -> list[bytes]:
        """Once it is loaded. They leave out its place, so that the project's folder can be moved."""
        file = self.start / self.module if self.module.endswith(".py") else sys.modules[self.module].__file__
        return [self.name.encode(), Path(file).read_bytes() if file else b""]

    def __call__(self, **values: Value) -> Any:
        return self.load()(**values)


def simulator_of(stated: str | Callable[..., Any]) -> Simulator:
    """A built-in one's name, `file.py:function`, `module:function`, or the function itself."""
    if callable(stated):
        return Function.of(stated)
    if built_in := next((found for name, found in BUILT_IN.items() if name_key(name) == name_key(str(stated))), None):
        return built_in
    module, _, name = str(stated).rpartition(":")
    if not module or not name.isidentifier():
        raise SpecError(
            f"There is no simulator {quote(stated)}. Name {' or '.join(BUILT_IN)}, or a function: model.py:simulate."
        )
    try:
        return Function.of(_Named.load.__wrapped__(named := _Named(module, name, Path.cwd())), named)
    except (Exception, SystemExit) as error:  # importing runs the user's code
        raise SpecError(f"The simulator {stated} cannot be loaded: {type(error).__name__}: {error}") from None
