"""The inputs of a simulation, in the units of a drawing."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from numbers import Real
from typing import Any, Literal, NamedTuple

from setpoint._support.names import hint, match, name_key, plain, quote, split_unit
from setpoint.errors import SpecError

GRAVITY = 9.80665
MM = 1e-3

Origin = Literal["paper", "assumed", "calibrated"]


class Input(NamedTuple):
    default: float
    unit: str
    origin: Origin  # of the default
    low: float
    high: float


def _input(default: float, unit: str, origin: Origin, low: float, high: float) -> Any:
    return field(default=default, metadata={"input": Input(default, unit, origin, low, high)})


@dataclass(frozen=True)
class Setup:
    """The defaults are the plant's ring of the paper, and our assumptions where it gives none."""

    hole_diameter: float = _input(2.5, "mm", "paper", 0.3, 10)
    spray_angle: float = _input(18, "°", "paper", -45, 60)
    axial_position: float = _input(60, "mm", "paper", 5, 500)
    nozzles: float = _input(12, "", "paper", 1, 120)
    orifice_diameter: float = _input(2, "mm", "paper", 0.3, 50)
    orifices: float = _input(8, "", "assumed", 1, 500)
    supply_pressure: float = _input(0.4, "MPa", "assumed", 0.01, 10)
    wall_thickness: float = _input(5, "mm", "assumed", 0.1, 50)
    ring_radius: float = _input(100, "mm", "assumed", 5, 2000)
    nozzle_offset: float = _input(0, "°", "assumed", -180, 180)
    cone_angle: float = _input(60, "°", "assumed", 5, 120)

    small_radius: float = _input(35, "mm", "assumed", 5, 1000)
    large_radius: float = _input(120, "mm", "assumed", 5, 1000)
    roll_length: float = _input(101, "mm", "assumed", 10, 2000)
    bore_radius: float = _input(10, "mm", "assumed", 0.01, 900)
    nose_radius: float = _input(69, "mm", "assumed", 0, 2000)
    inclination: float = _input(50, "°", "assumed", 0, 90)
    deflection: float = _input(8, "°", "assumed", -45, 45)
    roll_position: float = _input(0, "°", "assumed", -180, 180)
    roll_speed: float = _input(0, "rpm", "assumed", -1000, 1000)

    roll_density: float = _input(7800, "kg/m3", "paper", 500, 25_000)
    roll_specific_heat: float = _input(460, "J/(kg K)", "paper", 50, 5000)
    roll_conductivity: float = _input(26.14, "W/(m K)", "paper", 0.5, 500)
    coolant_density: float = _input(989.65, "kg/m3", "paper", 700, 1500)
    coolant_specific_heat: float = _input(4089.6, "J/(kg K)", "paper", 1500, 5000)
    coolant_conductivity: float = _input(0.5765, "W/(m K)", "paper", 0.1, 1)
    coolant_viscosity: float = _input(0.00113, "Pa s", "paper", 1e-4, 0.05)
    surface_tension: float = _input(0.06, "N/m", "assumed", 0.01, 0.1)
    latent_heat: float = _input(2.257e6, "J/kg", "assumed", 1e5, 3e6)
    boiling_temperature: float = _input(373.15, "K", "paper", 350, 400)
    coolant_temperature: float = _input(300, "K", "paper", 274, 370)
    air_temperature: float = _input(300, "K", "paper", 250, 370)
    initial_temperature: float = _input(760, "K", "assumed", 300, 1500)
    duration: float = _input(10, "s", "paper", 0.1, 120)

    study_start: float = _input(30, "mm", "assumed", 0, 3000)
    study_end: float = _input(70, "mm", "assumed", 1, 3000)
    study_arc: float = _input(60, "°", "assumed", 5, 360)
    study_depth: float = _input(5.458, "mm", "assumed", 0.01, 1000)

    oil_film: float = _input(7.3, "µm", "calibrated", 0, 1000)
    run_on_length: float = _input(5, "mm", "calibrated", 0.5, 10_000)
    resolution: float = _input(1, "", "assumed", 0.25, 3)

    def __post_init__(self) -> None:
        for name, stated in INPUTS.items():
            value, whole = getattr(self, name), name in ("nozzles", "orifices")
            if not isinstance(value, Real) or not stated.low <= float(value) <= stated.high or (whole and value % 1):
                raise SpecError(
                    f"{name} is {plain(value)}, but must be a {'whole ' * whole}number from {plain(stated.low)} to "
                    f"{plain(stated.high)} {stated.unit}".rstrip()
                    + "."
                )
        for lower, upper in _ORDERED:
            if getattr(self, lower) >= getattr(self, upper) + 1e-9 * (lower == "small_radius"):
                raise SpecError(f"{lower} is {plain(getattr(self, lower))}, but must be below {upper}.")
        if self.study_end > (slant := math.hypot(self.roll_length, self.large_radius - self.small_radius)):
            raise SpecError(
                f"study_end is {plain(self.study_end)} mm, but the roll's side is only {slant:.0f} mm long."
            )

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> "Setup":
        return cls(**{input_named(name): value for name, value in values.items()})


INPUTS: dict[str, Input] = {each.name: each.metadata["input"] for each in fields(Setup)}

_ORDERED = (
    ("bore_radius", "small_radius"),
    ("small_radius", "large_radius"),
    ("coolant_temperature", "boiling_temperature"),
    ("air_temperature", "boiling_temperature"),
    ("coolant_temperature", "initial_temperature"),
    ("study_start", "study_end"),
)
_SPELLINGS = {"deg": "°", "degree": "°", "degrees": "°", "º": "°", "o": "°", "1/min": "rpm", "sec": "s"}


def check_unit(header: str, unit: str) -> None:
    """Units are not converted, so a header may state only the right one."""

    def bare(text: str) -> str:
        return _SPELLINGS.get(name_key(text), name_key(text)).translate(str.maketrans("", "", "()^*·∙./"))

    if (stated := split_unit(header)[1]) and bare(stated) != bare(unit):
        raise SpecError(f"{quote(header)} must be {f'in {unit}' if unit else 'without a unit'}. Convert it.")


def input_named(header: str) -> str:
    if (name := match(split_unit(header)[0], INPUTS)) is None:
        raise SpecError(f"The spray-cooling simulator has no input {quote(header)}. {hint(header, INPUTS)}")
    check_unit(header, INPUTS[name].unit)
    return name
