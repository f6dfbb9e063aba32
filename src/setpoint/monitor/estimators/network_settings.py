"""The network's settings as the paper's Table 1 names them, and the architecture that they amount to.

A setting is here one hyperparameter of the network, and not a setting of the machine.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from setpoint._support.names import one_of, quote
from setpoint.errors import SpecError
from setpoint.messages import Option
from setpoint.models.multitask import ACTIVATIONS, Architecture
from setpoint.monitor.roles import is_wear
from setpoint.signals.wavelets import PAPER_WAVELETS

# No layer size, batch size or number of epochs may be larger than this.
_LARGEST = 10_000


def _starting_with(first: str, values: Iterable[str]) -> tuple[str, ...]:
    return (first, *(value for value in values if value != first))


PAPER_GRID: dict[str, tuple[Any, ...]] = {
    "optimiser": ("adam", "sgd", "rmsprop"),
    "batch_size": (16, 8, 32),
    "epochs": (500, 300, 400, 600, 700, 800),
    "denoising_activation": _starting_with("selu", ACTIVATIONS),
    "contractive_activation": _starting_with("relu", ACTIVATIONS),
    "denoising_1": (50, 60, 40),
    "denoising_2": (30, 40, 20),
    "denoising_3": (10, 20, 5),
    "contractive_1": (50, 60, 40),
    "contractive_2": (30, 40, 20),
    "contractive_3": (10, 20, 5),
    "head_1": (20, 10),
    "head_2": (10, 5),
    "wear_head_1": (10, 20),
    "wear_head_2": (5, 10),
    "parameter_nodes": (5, 10),
    "wavelet": _starting_with("db3", PAPER_WAVELETS),
}
"""The values that the paper tried for each setting. Its choice comes first. A numbered setting is a layer's size."""


def setting_name(name: str) -> str:
    """Return a setting's name as the grid spells it. Refuse an unknown one."""
    return one_of(name, PAPER_GRID, "setting of the network")


def setting_value(name: str, value: object) -> str | int:
    """Check and convert a value, which may come as text. A number need not be one that the paper tried."""
    text = str(value)
    if name == "wavelet":  # the recipe checks it
        return text
    if isinstance(PAPER_GRID[name][0], str):
        return one_of(text, PAPER_GRID[name], name.replace("_", " "))
    if not text.isdecimal() or not 1 <= int(text) <= _LARGEST:
        raise SpecError(f"{name} is {quote(value)}, but must be a whole number from 1 to {_LARGEST:,}.")
    return int(text)


def complete_settings(stated: Mapping[str, object]) -> dict[str, Any]:
    """Return every setting of the network: those that the user states, and the paper's choice of the others."""
    settings = {name: values[0] for name, values in PAPER_GRID.items() if name != "wavelet"}
    for spelling, value in stated.items():
        name = setting_name(spelling)
        if name == "wavelet":
            raise SpecError("The wavelet belongs to the features. Name it with ", Option("wavelet"), ".")
        settings[name] = setting_value(name, value)
    return settings


def architecture(settings: Mapping[str, Any], responses: Sequence[str]) -> Architecture:
    """Return the network of these settings, with a head for each response. Wear gets the paper's smaller head."""
    heads = ["wear_head" if is_wear(name) else "head" for name in responses]
    return Architecture(
        denoising=tuple(settings[f"denoising_{layer}"] for layer in (1, 2, 3)),
        contractive=tuple(settings[f"contractive_{layer}"] for layer in (1, 2, 3)),
        heads=tuple((settings[f"{head}_1"], settings[f"{head}_2"]) for head in heads),
        optimiser=settings["optimiser"],
        batch_size=settings["batch_size"],
        epochs=settings["epochs"],
        denoising_activation=settings["denoising_activation"],
        contractive_activation=settings["contractive_activation"],
        parameter_nodes=settings["parameter_nodes"],
    )
