"""The ring, the air, the droplets and the film, each against what is known of it."""

import numpy as np
import pytest

from setpoint.cooling import air
from setpoint.cooling.boiling import BoilingCurve
from setpoint.cooling.droplets import fly, jet_stations, size_classes, spray_on
from setpoint.cooling.film import steady_film
from setpoint.cooling.hydraulics import ring_flow
from setpoint.cooling.jet import Parcels, Station, march, turbulent_air
from setpoint.cooling.roll import Roll
from setpoint.cooling.setup import Setup

DOWN = np.array([0, 0, -9.80665])


def test_the_ring_shares_its_pressure_between_orifices_and_holes():
    ring = ring_flow(Setup())
    through_orifices = 0.61 * 8 * np.pi * 1e-6 * np.sqrt(2 * (0.4e6 - ring.chamber_pressure) / 989.65)
    assert ring.flow == pytest.approx(through_orifices) == pytest.approx(12 * ring.jet_speed * np.pi * 0.00125**2)
    assert 1.6 < ring.chamber_pressure / (989.65 * ring.jet_speed**2 / 2) < 1.8
    assert ring_flow(Setup(hole_diameter=2)).jet_speed > ring.jet_speed > ring_flow(Setup(spray_angle=24)).jet_speed


@pytest.mark.parametrize(
    ("size", "speed", "within"),
    [(2e-5, 1000 * 9.80665 * 4e-10 / 18 / 1.85e-5, 0.02), (5e-4, 2.06, 0.04), (1e-3, 4.03, 0.04)],
)
def test_terminal_speeds_are_those_of_stokes_and_of_gunn_and_kinzers_raindrops(size, speed, within):
    velocity = np.array([[5.0], [0], [3]])
    for _ in range(500):
        _, velocity = fly(velocity, np.zeros((3, 1)), np.array([size]), 1000, DOWN, np.array([0.01]))
    assert velocity[:, 0] == pytest.approx([0, 0, -speed], rel=within, abs=1e-4)


def test_size_classes_have_the_sauter_mean():
    assert 1 / np.mean(1 / size_classes(6e-4)) == pytest.approx(6e-4)


@pytest.fixture(scope="module")
def free_jet():
    room, none = turbulent_air(np.array(0.01), np.array(300.0), 0.01), Parcels(*np.empty((6, 0)))
    start = Station(0.0, 0.015, room, none)
    inside = start.centres < 0.005
    start = start._replace(air=turbulent_air(np.where(inside, 50, 0.01), np.where(inside, 350.0, 300), 7e-4))
    return list(march(start, room, 0.4, 1.0))


def test_a_free_jet_keeps_its_momentum_and_heat(free_jet):
    for excess in (lambda s: s.air.speed - 0.01, lambda s: s.air.temperature - 300):
        carried = np.array([station.flows @ excess(station) for station in free_jet])
        assert np.abs(carried / carried[0] - 1).max() < 0.01


def test_a_free_jet_spreads_self_similarly(free_jet):
    """Standard k-ε gives a round jet a rate of 0.12, which is known to be a quarter above the measured one."""
    far = [station for station in free_jet if station.distance > 0.4]
    x, peaks = np.array([(s.distance, s.air.speed[0]) for s in far]).T
    halves = np.array([np.interp(-0.5, -s.air.speed / s.air.speed[0], s.centres) for s in far])
    assert np.polyfit(x, halves, 1)[0] == pytest.approx(0.12, abs=0.01)
    assert np.corrcoef(x, 1 / peaks)[0, 1] > 0.9999
    first, last = (np.interp([0.5, 1.5, 2], far[k].centres / halves[k], far[k].air.speed / peaks[k]) for k in (0, -1))
    assert first == pytest.approx(last, abs=0.01)


def test_air_gains_the_momentum_and_heat_that_droplets_lose():
    setup = Setup(air_temperature=350, supply_pressure=1.5)
    first, *_, last = jet_stations(setup, ring_flow(setup), 0.3)
    slowed, warmed = (
        first.parcels.flow @ (getattr(last.parcels, n) - getattr(first.parcels, n))
        for n in ("axial_speed", "temperature")
    )
    assert last.flows @ (last.air.speed - first.air.speed[0]) == pytest.approx(-slowed, rel=0.01)
    assert air.SPECIFIC_HEAT * last.flows @ (last.air.temperature - 350) == pytest.approx(-4089.6 * warmed, rel=0.01)
    assert -slowed > 0.1 * first.parcels.flow @ first.parcels.axial_speed


def test_a_narrow_fast_spray_lands_whole_where_it_is_aimed():
    setup = Setup(nozzles=1, orifices=3, cone_angle=10, deflection=0, inclination=49.9)
    roll, ring = Roll.of(setup), ring_flow(setup)
    spray = spray_on(roll, setup, ring)
    landed = spray.flux * roll.areas
    assert landed.sum() == pytest.approx(989.65 * ring.flow, rel=1e-6)
    assert np.average(roll.distances, weights=landed.sum(axis=0)) == pytest.approx(
        0.1 + 0.06 * np.tan(np.radians(18)) - 0.069, abs=1e-3
    )


def film_on(roll, flux, down, turning=0.0):
    return steady_film(
        roll, flux, 0j * flux, 0 * flux, gravity=down, angular_speed=turning, density=1000, viscosity=1e-3
    )


def test_a_film_down_a_wall_has_nusselts_thickness():
    roll = Roll(0.05, 0.05, 0.5, 16, 41, np.eye(3), np.zeros(3))
    flux = np.zeros(roll.areas.shape)
    flux[:, -1] = 0.05 * 0.05 * roll.angle_step / roll.areas[:, -1]  # 0.05 kg/s for each metre of the rim
    film = film_on(roll, flux, DOWN)
    thickness = (3 * 1e-3 * 0.05 / (1000**2 * 9.80665)) ** (1 / 3)
    assert film.thickness[:, 5] == pytest.approx(thickness, rel=0.005)
    assert film.velocity[:, 5].real == pytest.approx(-1000 * 9.80665 * thickness**2 / 3e-3, rel=0.005)


def test_a_film_around_a_level_tube_has_nusselts_thickness():
    roll = Roll(0.1, 0.1, 0.1, 128, 5, np.eye(3), np.zeros(3))
    flux = np.zeros(roll.areas.shape)
    flux[[1, -1]] = 0.01 / (0.1 * roll.angle_step)  # on each side of the top
    angles = roll.angles[16:49]
    expected = (3 * 1e-3 * 0.01 / (1000**2 * 9.80665 * np.sin(angles))) ** (1 / 3)
    assert film_on(roll, flux, np.array([-9.80665, 0, 0])).thickness[16:49, 2] == pytest.approx(expected, rel=0.02)


def test_a_spinning_cone_flings_its_film_outwards():
    """Without gravity, ω² r sin γ takes its place."""
    roll = Roll(0.04, 0.12, 0.1, 256, 21, np.eye(3), np.zeros(3))
    flux = np.zeros(roll.areas.shape)
    flux[:, 0] = 0.004 / roll.areas[:, 0].sum()
    radius = roll.radii[10]
    expected = (3 * 1e-3 * 0.004 / (2 * np.pi * radius) / (1000**2 * 20**2 * radius * roll.taper)) ** (1 / 3)
    assert film_on(roll, flux, np.zeros(3), 20.0).thickness[0, 10] == pytest.approx(expected, rel=0.05)


def test_the_boiling_curve_has_its_peak_and_its_vapour_film():
    one, wall = np.ones(700), np.linspace(301, 1000, 700)
    flows = {"direct": 5 * one, "wetting": 5 * one, "supply": 1e4 * one, "drying": 0 * one}
    curve = BoilingCurve.of(
        Setup(), speed=15 * one, size=5e-4, thickness=1e-3 * one, liquid_temperature=300 * one, **flows
    )
    flux, volume = curve.flux(wall), 5 / 989.65
    assert 390 < wall[flux.argmax()] < 430
    assert 4e6 < flux.max() < 8e6
    assert flux[wall > 450].min() == pytest.approx(3.324e6 * volume**0.544 * 15**0.324, rel=0.01)
    assert flux[-1] == pytest.approx(63.25 * (1000 - 296.15) ** 1.691 * volume**0.264 * 5e-4**-0.062, rel=1e-6)
    assert np.abs(np.diff(flux)).max() < 0.06 * flux.max()
    assert not curve.transfer(wall).evaporated[wall < 373].any()
