"""The `Simulator` protocol, the built-in spray-cooling simulator, and the wrapper for a user's Python function."""

import hashlib
import importlib
import importlib.util
import inspect
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import chdir, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any, Protocol

from setpoint._support.extras import check_installed
from setpoint._support.names import did_you_mean, match, name_key, quote, split_unit
from setpoint.errors import SpecError
from setpoint.messages import Option
from setpoint.simulation.outcomes import Value

_TRUTHS = {"true": True, "false": False}
"""The cells that reach a function as booleans."""

SPRAY_COOLING_VERSION = "a6a218175ff6447e5640c76c4895134a56ae75af5ccf45732e1e8b3605c1b3b3"
"""The built-in simulator's fingerprint, by which a campaign recognises its finished runs.

It looks like a SHA-256 because release 0.2.0 digested the source files, but it is now only a fixed name. Change it, to
any other text, when a change to `cooling/` changes the results. Finished runs are then made again.
"""

_FORMER_VERSIONS = {
    "a6a218175ff6447e5640c76c4895134a56ae75af5ccf45732e1e8b3605c1b3b3": (
        "8d30472f6c1329b2030e0c274b812051bde2be36a7b273893ceb66bb6bccf7c4"
    )
}
"""The second fingerprint that release 0.2.0 gave for a version, where Git had written the source with CRLF."""


class Simulator(Protocol):
    """What turns one row's inputs into results. It must be possible to pickle it."""

    @property
    def outputs(self) -> Mapping[str, str | None]:
        """The unit of each result that is known before any run. An unknown unit is None."""

    @property
    def fingerprint(self) -> str:
        """Text that changes with anything that a result depends on, besides the inputs."""

    @property
    def former_fingerprint(self) -> str:
        """The fingerprint under which release 0.2.0 may have kept the same simulator's runs."""

    def inputs(self, names: Sequence[str]) -> dict[str, str]:
        """Return the simulator's own name for each of these columns or fixed inputs that it takes.

        Raises:
            SpecError: If an input that it needs is not among the names.
        """

    def check(self, values: Mapping[str, Value]) -> None:
        """Refuse inputs that cannot work, before any run starts."""

    def __call__(self, values: Mapping[str, Value]) -> Any:
        """Return a number, or a mapping of results. It is called in the run's own folder, in a worker process."""


def digest(*parts: bytes) -> str:
    """Return a digest of the parts, which also depends on where one ends and the next begins."""
    return hashlib.sha256(b"".join(hashlib.sha256(part).digest() for part in parts)).hexdigest()


@dataclass(frozen=True)
class SprayCooling:
    """The built-in `Simulator`. It imports `cooling/` on first use, so that other simulators' workers do not wait."""

    @property
    def outputs(self) -> Mapping[str, str | None]:
        """The unit of each output."""
        from setpoint.cooling.outputs import OUTPUTS

        return OUTPUTS

    @property
    def fingerprint(self) -> str:
        """The version of its results."""
        return SPRAY_COOLING_VERSION

    @property
    def former_fingerprint(self) -> str:
        """The other name that release 0.2.0 had for this version, if it had one."""
        return _FORMER_VERSIONS.get(self.fingerprint, self.fingerprint)

    def inputs(self, names: Sequence[str]) -> dict[str, str]:
        """Return the input that each name means, leaving out other names. No input is required: all have defaults."""
        from setpoint.cooling.setup import INPUTS, input_named

        check_installed("skfem")
        return {name: input_named(name) for name in names if match(split_unit(name)[0], INPUTS)}

    def check(self, values: Mapping[str, Value]) -> None:
        """Refuse an input that is out of its range."""
        from setpoint.cooling.setup import Setup

        Setup.of(values)

    def __call__(self, values: Mapping[str, Value]) -> Any:
        """Simulate one setting, and return its outputs."""
        from setpoint._support.jobs.threads import single_threaded
        from setpoint.cooling.coupled import simulate_cooling
        from setpoint.cooling.outputs import output_values
        from setpoint.cooling.setup import Setup

        with single_threaded():
            return output_values(simulate_cooling(Setup.of(values)))


_BUILT_IN: dict[str, Simulator] = {"spray-cooling": SprayCooling()}
"""The simulators that need only be named."""


@dataclass(frozen=True)
class PythonFunction:
    """A `Simulator` that is the user's Python function, whose parameters are matched to columns by name.

    Attributes:
        function: The function, or a reference by which each process imports it.
        fingerprint: A digest of the function and of its file.
        is_required: For each named parameter of the function, whether it lacks a default.
        takes_all: Whether it has `**keywords`, which get every other column.
    """

    function: Callable[..., Any]
    fingerprint: str
    is_required: dict[str, bool]
    takes_all: bool

    @classmethod
    def of(cls, function: Callable[..., Any], reference: "_FunctionReference | None" = None) -> "PythonFunction":
        """Inspect a function. If the user named it, `reference` is what it was loaded from."""
        fingerprint = _fingerprint(function, reference)
        try:
            parameters = inspect.signature(function).parameters.values()
        except ValueError:
            raise SpecError("The simulator's parameters have no names. Call it from a function of your own.") from None
        is_required = {
            parameter.name: parameter.default is parameter.empty
            for parameter in parameters
            if parameter.kind in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY)
        }
        takes_all = any(parameter.kind == parameter.VAR_KEYWORD for parameter in parameters)
        return cls(reference or function, fingerprint, is_required, takes_all)

    @property
    def outputs(self) -> Mapping[str, str | None]:
        """An empty mapping, since only a call shows what a function returns."""
        return {}

    @property
    def former_fingerprint(self) -> str:
        """The same as its fingerprint, which has not changed since release 0.2.0."""
        return self.fingerprint

    def inputs(self, names: Sequence[str]) -> dict[str, str]:
        """Return the function's keyword for each of these columns or fixed inputs that it takes."""
        parameter_for = {}
        for parameter, is_required in self.is_required.items():
            name = match(parameter, names)
            if name is not None:
                parameter_for[name] = parameter
            elif is_required:
                raise SpecError(
                    f"The simulator needs {quote(parameter)}. Add that column, or state it with ",
                    Option("inputs", flag="set"),
                    f". {did_you_mean(parameter, names)}",
                )
        taken = names if self.takes_all else [name for name in names if name in parameter_for]
        return {name: parameter_for.get(name, split_unit(name)[0]) for name in taken}

    def check(self, values: Mapping[str, Value]) -> None:
        """Refuse nothing, since only the function knows what can work."""

    def __call__(self, values: Mapping[str, Value]) -> Any:
        """Call the function, with TRUE and FALSE as booleans."""
        return self.function(**{name: _TRUTHS.get(str(value).lower(), value) for name, value in values.items()})


@dataclass(frozen=True)
class _FunctionReference:
    """A function that each process imports for itself, from the folder in which the campaign was started."""

    module: str  # a module's name, or the path of a `.py` file
    name: str
    start_folder: Path

    def load(self) -> Callable[..., Any]:
        """Import the function. A file is read afresh each time."""
        path = self.start_folder / self.module
        is_file = path.suffix == ".py"
        sys.path.insert(0, str(path.parent if is_file else self.start_folder))
        with chdir(self.start_folder):
            module = _import_file(path) if is_file else importlib.import_module(self.module)
            return getattr(module, self.name)

    def sources(self) -> list[bytes]:
        """Return the function's name and its module's text, for a fingerprint. Call `load` first.

        The module's path is left out, so that the project can be moved.
        """
        file = self.start_folder / self.module if self.module.endswith(".py") else sys.modules[self.module].__file__
        return [self.name.encode(), Path(file).read_bytes() if file else b""]

    def __call__(self, **values: Value) -> Any:
        return _load_once(self)(**values)


@cache
def _load_once(reference: _FunctionReference) -> Callable[..., Any]:
    return reference.load()


def _import_file(path: Path) -> ModuleType:
    name = f"simulator_{path.stem}"
    module_spec = importlib.util.spec_from_file_location(name, path)
    assert module_spec and module_spec.loader
    module = sys.modules.setdefault(name, importlib.util.module_from_spec(module_spec))
    module_spec.loader.exec_module(module)
    return module


def _fingerprint(function: Callable[..., Any], reference: _FunctionReference | None) -> str:
    """Digest a function and the file that defines it.

    Keep the recipe as it is: with another digest, users' campaigns would make every finished run again.
    """
    import cloudpickle

    try:
        parts = reference.sources() if reference else [cloudpickle.dumps(function)]
    except Exception as error:  # pickling raises whatever the object does
        raise SpecError(
            f"The simulator cannot be sent to another process: {error}. Put it in a file of its own."
        ) from None
    with suppress(OSError, TypeError):
        bare_function = inspect.unwrap(getattr(function, "func", function))  # inside any partial or decorator
        file = Path(inspect.getfile(bare_function))
        # A function of the main script is pickled whole, and the rest of that script may change.
        if reference or function.__module__ != "__main__":
            parts.append(file.read_bytes())
    return digest(*parts)


def simulator_of(stated: str | Callable[..., Any]) -> Simulator:
    """Return the simulator for a built-in one's name, `file.py:function`, `module:function`, or a function."""
    if callable(stated):
        return PythonFunction.of(stated)
    for name, built_in in _BUILT_IN.items():
        if name_key(name) == name_key(str(stated)):
            return built_in
    module, _, name = str(stated).rpartition(":")
    if not module or not name.isidentifier():
        raise SpecError(
            f"There is no simulator {quote(stated)}. Name {' or '.join(_BUILT_IN)}, or a function: model.py:simulate."
        )
    reference = _FunctionReference(module, name, Path.cwd())
    try:
        return PythonFunction.of(reference.load(), reference)
    except (Exception, SystemExit) as error:  # importing runs the user's code
        raise SpecError(f"The simulator {stated} cannot be loaded: {type(error).__name__}: {error}") from None
