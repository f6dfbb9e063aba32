"""One simulation: ring, air, droplets, film and roll together.

The spray and the film are steady, and are worked out once. Then each time step finds the heat flux that suits both the
coolant's boiling curve and the conduction in the roll.

The roll keeps its own frame, and the coolant the mill's. A step's flux is spread over the angle that the roll turns.
"""

from dataclasses import dataclass

import numpy as np

from setpoint._numerics.arrays import Floats, Matrix, Vector
from setpoint.cooling.conduction import Conduction, CrossSection, cross_section
from setpoint.cooling.droplets import Spray, spray_on
from setpoint.cooling.film import steady_film
from setpoint.cooling.hydraulics import Ring, ring_flow
from setpoint.cooling.roll import Roll, gravity
from setpoint.cooling.setup import MM, Setup
from setpoint.cooling.wall import Wall

_LAYERS = 14
"""The layers of elements between the side and the bore, at a resolution of 1."""

_STEPS = 80
"""The time steps at a resolution of 1, for up to the usual duration."""

_USUAL_DURATION = 10
"""The seconds beyond which a longer simulation takes more steps, and its surface layer gets no thicker."""

_SKIN_SHARE = 0.07
"""The scale of the thinnest layer, as a share of the depth to which heat diffuses."""


@dataclass(frozen=True, kw_only=True)
class Fields:
    """The state at the end of a simulation, as seen from the mill, however far the roll has turned. Units are SI.

    A field on the roll's side is an array of angles by places along the side.

    Attributes:
        setup: The inputs.
        roll: The roll's shape, and the grid on its side.
        nodes: The grid inside the roll.
        ring: What leaves the spray ring.
        spray: What arrives at the side.
        wall: The coolant on the side.
        temperatures: The roll's temperatures, by angle, place along the side, and depth.
        flux: The heat flux from the side, as its mean over the time.
        patch: The area that each node of the side has in the study area, the patch that the outputs describe.
        history: The study area's mean temperature at the start, and after each step.
        heat_lost: The heat that the roll has lost.
        heat_taken: The heat that the vapour and the drained liquid have taken away.
        evaporated: The mass that has evaporated.
        drained: The mass that has run off the roll.
    """

    setup: Setup
    roll: Roll
    nodes: CrossSection
    ring: Ring
    spray: Spray
    wall: Wall
    temperatures: Floats
    flux: Matrix
    patch: Matrix
    history: Vector
    heat_lost: float
    heat_taken: float
    evaporated: float
    drained: float

    @property
    def surface_temperatures(self) -> Matrix:
        """The temperatures of the side."""
        return self.temperatures[..., 0]


def simulate_cooling(setup: Setup) -> Fields:
    """Spray the roll for the setup's duration, and return its state at the end."""
    roll = Roll.of(setup)
    ring = ring_flow(setup)
    spray = spray_on(roll, setup, ring)
    angular_speed = setup.roll_speed * np.pi / 30  # from rpm to radians a second
    film = steady_film(
        roll,
        spray.flux,
        spray.push,
        spray.pressure,
        gravity=gravity(setup),
        angular_speed=angular_speed,
        density=setup.coolant_density,
        viscosity=setup.coolant_viscosity,
    )
    wall = Wall(setup, roll, spray, film, ring.droplet_size)

    n_steps = round(_STEPS * setup.resolution * max(setup.duration / _USUAL_DURATION, 1))
    step = setup.duration / n_steps
    capacity = setup.roll_density * setup.roll_specific_heat
    skin = _SKIN_SHARE * np.sqrt(setup.roll_conductivity / capacity * min(setup.duration, _USUAL_DURATION))
    nodes = cross_section(roll, setup.bore_radius * MM, round(_LAYERS * setup.resolution), skin)
    conduction = Conduction(
        roll, nodes, setup.roll_conductivity, capacity, step, np.array(float(setup.initial_temperature))
    )
    heat_at_start = conduction.heat

    patch = roll.patch(setup.study_start * MM, setup.study_end * MM, np.radians(setup.study_arc))
    rows_per_step = angular_speed * step / roll.angle_step
    flux_on_roll: Matrix = np.zeros(patch.shape)
    history = [setup.initial_temperature]
    fluxes = []
    outflows = []
    for number in range(1, n_steps + 1):
        rows_turned = number * rows_per_step
        # The side's temperatures without cooling, as the wall needs them. A trial with the last step's flux gives that
        # flux's effect exactly, so only the change in flux relies on `resistance`, which ignores sideways conduction.
        uncooled = conduction.trial(flux_on_roll) + conduction.resistance * flux_on_roll
        flux_in_mill, outflow = wall.cool(_turned(uncooled, rows_turned), conduction.resistance)
        flux_on_roll = _turned(flux_in_mill, -(number - 0.5) * rows_per_step, spread=rows_per_step)
        surface = _turned(conduction.trial(flux_on_roll), rows_turned)
        conduction.accept()
        history.append(float(np.average(surface, weights=patch)))
        fluxes.append(flux_in_mill)
        outflows.append(outflow)

    evaporated, drained, heat_taken = step * np.sum(outflows, axis=0)
    return Fields(
        setup=setup,
        roll=roll,
        nodes=nodes,
        ring=ring,
        spray=spray,
        wall=wall,
        temperatures=_turned(conduction.temperatures, n_steps * rows_per_step),
        flux=np.mean(fluxes, axis=0),
        patch=patch,
        history=np.array(history),
        heat_lost=heat_at_start - conduction.heat,
        heat_taken=heat_taken,
        evaporated=evaporated,
        drained=drained,
    )


def _turned(field: Floats, rows: float, spread: float = 0.0) -> Floats:
    """Return the field rotated about the roll's axis by this many rows of the grid, which need not be whole.

    With `spread`, it is averaged over rotations that span so many rows around that one.
    """
    if not rows and not spread:
        return field
    n_rows = len(field)
    n_samples = 4 * int(abs(spread)) + 1
    shifts = (rows + spread * (np.arange(n_samples) + 0.5 - n_samples / 2) / n_samples) % n_rows
    # Each shift is shared between the whole shifts on either side of it. Together they make a circular convolution.
    below = shifts.astype(int)
    fractions = shifts % 1
    kernel = np.bincount(np.append(below, below + 1) % n_rows, np.append(1 - fractions, fractions), n_rows)
    other_axes = [1] * (field.ndim - 1)
    spectrum = np.fft.rfft(kernel / n_samples).reshape(-1, *other_axes)
    return np.fft.irfft(np.fft.rfft(field, axis=0) * spectrum, n_rows, axis=0)
