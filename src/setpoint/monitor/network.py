"""The network's settings as the paper's Table 1 names them, and the architecture that they amount to."""

from collections.abc import Mapping, Sequence
from typing import Any

from setpoint._support.names import one_of, quote
from setpoint.errors import SpecError
from setpoint.models.multitask import ACTIVATIONS, Architecture
from setpoint.monitor.roles import is_wear
from setpoint.signals.wavelets import PAPER_WAVELETS

_LAYERS = ((50, 60, 40), (30, 40, 20), (10, 20, 5))

GRID: dict[str, tuple[Any, ...]] = {
    "optimiser": ("adam", "sgd", "rmsprop"),
    "batch_size": (16, 8, 32),
    "epochs": (500, 300, 400, 600, 700, 800),
    "denoising_activation": ("selu", *(name for name in ACTIVATIONS if name != "selu")),
    "contractive_activation": ("relu", *(name for name in ACTIVATIONS if name != "relu")),
    **{f"{kind}_{k + 1}": sizes for kind in ("denoising", "contractive") for k, sizes in enumerate(_LAYERS)},
    "head_1": (20, 10),
    "head_2": (10, 5),
    "wear_head_1": (10, 20),
    "wear_head_2": (5, 10),
    "parameter_nodes": (5, 10),
    "wavelet": ("db3", *(name for name in PAPER_WAVELETS if name != "db3")),
}
"""The values that the paper tried. Its choice comes first."""

_PLAIN = ("optimiser", "batch_size", "epochs", "denoising_activation", "contractive_activation", "parameter_nodes")


def value_of(name: str, value: object) -> tuple[str, Any]:
    """A setting's name as the grid spells it, and its value, which may come as text."""
    name = one_of(name, GRID, "setting of the network")
    if isinstance(GRID[name][0], str):
        return name, str(value) if name == "wavelet" else one_of(str(value), GRID[name], name.replace("_", " "))
    if not str(value).isdecimal() or not 1 <= int(str(value)) <= 10_000:
        raise SpecError(f"{name} is {quote(value)}, but must be a whole number from 1 to 10,000.")
    return name, int(str(value))


def settings_of(stated: Mapping[str, object]) -> dict[str, Any]:
    settings = dict(value_of(name, value) for name, value in stated.items())
    if "wavelet" in settings:
        raise SpecError("The wavelet belongs to the features. Name it with --wavelet.")
    return {name: values[0] for name, values in GRID.items() if name != "wavelet"} | settings


def architecture(settings: Mapping[str, Any], responses: Sequence[str]) -> Architecture:
    """Wear gets the paper's smaller head."""
    heads = ["wear_head" if is_wear(name) else "head" for name in responses]
    return Architecture(
        denoising=tuple(settings[f"denoising_{k}"] for k in (1, 2, 3)),
        contractive=tuple(settings[f"contractive_{k}"] for k in (1, 2, 3)),
        heads=tuple((settings[f"{head}_1"], settings[f"{head}_2"]) for head in heads),
        **{name: settings[name] for name in _PLAIN},
    )
