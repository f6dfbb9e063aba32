"""The inputs of a spray-cooling simulation, in the units of a drawing.

"The paper" is the study that the model follows, which `docs/papers/roll-cooling.md` cites.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from numbers import Real
from typing import Any, Literal, NamedTuple

from setpoint._support.names import did_you_mean, match, name_key, plain, quote, split_unit
from setpoint.errors import SpecError

GRAVITY = 9.80665
"""The standard acceleration of gravity, in m/s²."""

MM = 1e-3
"""A millimetre, in metres."""

TINY = 1e-300
"""Stands for zero in a divisor."""

Origin = Literal["paper", "assumed", "calibrated"]
"""Where a default comes from."""


class Input(NamedTuple):
    """What is declared of one input, with the range in which the simulator accepts it."""

    default: float
    unit: str
    origin: Origin  # of the default
    low: float
    high: float


def _input(default: float, unit: str, origin: Origin, low: float, high: float) -> Any:
    return field(default=default, metadata={"input": Input(default, unit, origin, low, high)})


@dataclass(frozen=True)
class Setup:
    """The inputs of the spray-cooling simulator, which are the keywords of `spray_cooling`.

    The defaults describe the plant's ring in the paper. Where the paper gives no value, one is assumed or calibrated.
    The study area is the patch on the roll's side that the outputs describe.
    """

    hole_diameter: float = _input(2.5, "mm", "paper", 0.3, 10)
    """The diameter of each nozzle's hole, in mm."""
    spray_angle: float = _input(18, "°", "paper", -45, 60)
    """The tilt of each nozzle, outward from the tube's direction, in degrees."""
    axial_position: float = _input(60, "mm", "paper", 5, 500)
    """The distance along the tube from the ring to the roll's small end, in mm."""
    nozzles: float = _input(12, "", "paper", 1, 120)
    """The number of holes, which are evenly spaced around the ring."""
    orifice_diameter: float = _input(2, "mm", "paper", 0.3, 50)
    """The diameter of each orifice between the ring's two chambers, in mm."""
    orifices: float = _input(8, "", "assumed", 1, 500)
    """The number of those orifices."""
    supply_pressure: float = _input(0.4, "MPa", "assumed", 0.01, 10)
    """The coolant's pressure before the ring, above the room's, in MPa."""
    wall_thickness: float = _input(5, "mm", "assumed", 0.1, 50)
    """The thickness of the ring's wall, through which the holes go, in mm."""
    ring_radius: float = _input(100, "mm", "assumed", 5, 2000)
    """The distance of the holes from the tube's axis, in mm."""
    nozzle_offset: float = _input(0, "°", "assumed", -180, 180)
    """The angle around the tube from the roll to the first hole, in degrees."""
    cone_angle: float = _input(60, "°", "assumed", 5, 120)
    """The full angle of each nozzle's cone of spray, in degrees."""

    small_radius: float = _input(35, "mm", "assumed", 5, 1000)
    """The roll's radius at its small end, in mm."""
    large_radius: float = _input(120, "mm", "assumed", 5, 1000)
    """The roll's radius at its large end, in mm."""
    roll_length: float = _input(101, "mm", "assumed", 10, 2000)
    """The roll's length along its axis, in mm."""
    bore_radius: float = _input(10, "mm", "assumed", 0.01, 900)
    """The radius of the roll's bore, which is insulated, in mm."""
    nose_radius: float = _input(69, "mm", "assumed", 0, 2000)
    """The distance from the tube's axis to the edge of the small end that faces the ring, in mm."""
    inclination: float = _input(50, "°", "assumed", 0, 90)
    """The angle by which the roll's axis leans away from the tube's, in degrees."""
    deflection: float = _input(8, "°", "assumed", -45, 45)
    """The angle by which the roll's axis is turned sideways, in degrees."""
    roll_position: float = _input(0, "°", "assumed", -180, 180)
    """Where the roll is around the tube, 0 being above it, in degrees."""
    roll_speed: float = _input(0, "rpm", "assumed", -1000, 1000)
    """The speed at which the roll turns about its own axis, in rpm."""

    roll_density: float = _input(7800, "kg/m3", "paper", 500, 25_000)
    """The density of the roll's steel, in kg/m3."""
    roll_specific_heat: float = _input(460, "J/(kg K)", "paper", 50, 5000)
    """The specific heat of the roll's steel, in J/(kg K)."""
    roll_conductivity: float = _input(26.14, "W/(m K)", "paper", 0.5, 500)
    """The thermal conductivity of the roll's steel, in W/(m K)."""
    coolant_density: float = _input(989.65, "kg/m3", "paper", 700, 1500)
    """The coolant's density, in kg/m3."""
    coolant_specific_heat: float = _input(4089.6, "J/(kg K)", "paper", 1500, 5000)
    """The coolant's specific heat, in J/(kg K)."""
    coolant_conductivity: float = _input(0.5765, "W/(m K)", "paper", 0.1, 1)
    """The coolant's thermal conductivity, in W/(m K)."""
    coolant_viscosity: float = _input(0.00113, "Pa s", "paper", 1e-4, 0.05)
    """The coolant's dynamic viscosity, in Pa s."""
    surface_tension: float = _input(0.06, "N/m", "assumed", 0.01, 0.1)
    """The coolant's surface tension, in N/m."""
    latent_heat: float = _input(2.257e6, "J/kg", "assumed", 1e5, 3e6)
    """The heat that evaporates the coolant, in J/kg."""
    boiling_temperature: float = _input(373.15, "K", "paper", 350, 400)
    """The coolant's boiling point, in K."""
    coolant_temperature: float = _input(300, "K", "paper", 274, 370)
    """The coolant's temperature as it is supplied, in K."""
    air_temperature: float = _input(300, "K", "paper", 250, 370)
    """The temperature of the room's air, in K."""
    initial_temperature: float = _input(760, "K", "assumed", 300, 1500)
    """The temperature of the whole roll at the start, in K."""
    duration: float = _input(10, "s", "paper", 0.1, 120)
    """How long the roll is sprayed, in s."""

    study_start: float = _input(30, "mm", "assumed", 0, 3000)
    """Where the study area begins, along the side from the small end, in mm."""
    study_end: float = _input(70, "mm", "assumed", 1, 3000)
    """Where the study area ends, in mm."""
    study_arc: float = _input(60, "°", "assumed", 5, 360)
    """The angle that the study area spans around the roll, in degrees."""
    study_depth: float = _input(5.458, "mm", "assumed", 0.01, 1000)
    """The volume over the area, V/A, of the paper's Eq. 13 for the heat transfer coefficient, in mm."""

    oil_film: float = _input(7.3, "µm", "calibrated", 0, 1000)
    """The thickness of a layer on the roll that resists heat, in µm."""
    run_on_length: float = _input(5, "mm", "calibrated", 0.5, 10_000)
    """The distance over which a flowing film wets the wall as a spray of the same flow would, in mm."""
    resolution: float = _input(1, "", "assumed", 0.25, 3)
    """The fineness of the grids and the time steps: 2 halves their spacing."""

    def __post_init__(self) -> None:
        for name in INPUTS:
            _check_range(name, getattr(self, name))
        for lower, upper in _ORDERED:
            # Equal radii make a cylinder, which is allowed.
            slack = 1e-9 if lower == "small_radius" else 0
            if getattr(self, lower) >= getattr(self, upper) + slack:
                raise SpecError(f"{lower} is {plain(getattr(self, lower))}, but must be below {upper}.")
        side_length = math.hypot(self.roll_length, self.large_radius - self.small_radius)
        if self.study_end > side_length:
            raise SpecError(
                f"study_end is {plain(self.study_end)} mm, but the roll's side is only {side_length:.0f} mm long."
            )

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> "Setup":
        """Return the setup with these inputs, whose names may be spelt as a sheet's headers are."""
        return cls(**{input_named(name): value for name, value in values.items()})


INPUTS: dict[str, Input] = {each.name: each.metadata["input"] for each in fields(Setup)}
"""What is declared of each input, by its name."""

_COUNTS = ("nozzles", "orifices")
"""The inputs that are whole numbers."""

_ORDERED = (
    ("bore_radius", "small_radius"),
    ("small_radius", "large_radius"),
    ("coolant_temperature", "boiling_temperature"),
    ("air_temperature", "boiling_temperature"),
    ("coolant_temperature", "initial_temperature"),
    ("study_start", "study_end"),
)
"""Pairs of inputs, of which the first must be below the second."""

_UNIT_SPELLINGS = {"deg": "°", "degree": "°", "degrees": "°", "º": "°", "o": "°", "1/min": "rpm", "sec": "s"}
"""Other ways to write the inputs' units."""

_WITHOUT_PUNCTUATION = str.maketrans("", "", "()^*·∙./")
"""Removes the marks in which `W/(m2 K)` and `W/m^2.K` differ."""


def check_unit(header: str, unit: str) -> None:
    """Refuse a header that states any other unit than this one, since units are not converted."""
    _, stated = split_unit(header)
    if stated and _unit_key(stated) != _unit_key(unit):
        wanted = f"in {unit}" if unit else "without a unit"
        raise SpecError(f"{quote(header)} must be {wanted}. Convert it.")


def input_named(header: str) -> str:
    """Return the input that a header means, such as `spray_angle` for `Spray angle [deg]`.

    Raises:
        SpecError: If there is none, or if the header states another unit.
    """
    bare_name, _ = split_unit(header)
    name = match(bare_name, INPUTS)
    if name is None:
        raise SpecError(f"The spray-cooling simulator has no input {quote(header)}. {did_you_mean(header, INPUTS)}")
    check_unit(header, INPUTS[name].unit)
    return name


def _check_range(name: str, value: object) -> None:
    declared = INPUTS[name]
    is_count = name in _COUNTS
    if isinstance(value, Real) and declared.low <= float(value) <= declared.high:
        is_whole = value % 1 == 0
        if is_whole or not is_count:
            return
    kind = "whole number" if is_count else "number"
    bounds = f"{plain(declared.low)} to {plain(declared.high)} {declared.unit}".rstrip()
    raise SpecError(f"{name} is {plain(value)}, but must be a {kind} from {bounds}.")


def _unit_key(unit: str) -> str:
    key = name_key(unit)
    return _UNIT_SPELLINGS.get(key, key).translate(_WITHOUT_PUNCTUATION)
