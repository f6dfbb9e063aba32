"""The roll's conduction against closed forms."""

import numpy as np
import pytest
from scipy import optimize, special

from setpoint.cooling.conduction import Conduction, cross_section
from setpoint.cooling.roll import Roll
from setpoint.cooling.setup import Setup

K, CAPACITY = 26.14, 7800 * 460.0
DIFFUSIVITY = K / CAPACITY
INNER, OUTER, LENGTH = 0.02, 0.05, 0.08


def cylinder(size):
    roll = Roll(OUTER, OUTER, LENGTH, 4 * size, size + 1, np.eye(3), np.zeros(3))
    return roll, cross_section(roll, INNER, size, 0.05)


def mode(roll, nodes):
    """An insulated hollow cylinder's mode that varies in all three directions, and its rate of decay."""

    def radial(wave, r):
        return special.jv(2, wave * r) * special.yvp(2, wave * INNER) - special.yv(2, wave * r) * special.jvp(
            2, wave * INNER
        )

    wave = optimize.brentq(lambda w: radial(w, OUTER + 1e-7) - radial(w, OUTER - 1e-7), 30, 90)
    shape = (
        np.cos(2 * roll.angles + 0.4)[:, None, None]
        * radial(wave, nodes.radii)
        * np.cos(np.pi * nodes.heights / LENGTH)
    )
    return shape / np.abs(radial(wave, OUTER)), DIFFUSIVITY * (wave**2 + (np.pi / LENGTH) ** 2)


def after(solid, steps, flux):
    for _ in range(steps):
        solid.trial(flux)
        solid.accept()
    return solid.temperatures


def test_second_order_in_space():
    errors = []
    for size in (6, 12, 24):
        roll, nodes = cylinder(size)
        start, rate = mode(roll, nodes)
        temperatures = after(Conduction(roll, nodes, K, CAPACITY, 0.1, start), 200, 0 * roll.areas)
        errors.append(np.abs(temperatures - start * np.exp(-20 * rate)).max())
    assert np.log2(np.divide(errors[:-1], errors[1:])) == pytest.approx([2, 2], abs=0.15)
    assert errors[-1] < 2e-3


def test_second_order_in_time():
    roll, nodes = cylinder(8)
    start, _ = mode(roll, nodes)
    *coarse, fine = (
        after(Conduction(roll, nodes, K, CAPACITY, 20 / n, start), n, 0 * roll.areas) for n in (20, 40, 80, 2000)
    )
    errors = [np.abs(temperatures - fine).max() for temperatures in coarse]
    assert np.log2(np.divide(errors[:-1], errors[1:])) == pytest.approx([2, 2], abs=0.15)


def test_a_wide_cone_cools_as_a_half_space_does():
    """By convection, on the mesh and steps of a simulation: T / T₀ = exp(β²) erfc β."""
    roll, coefficient = Roll.of(Setup(small_radius=915, large_radius=1000, resolution=0.25)), 8000
    solid = Conduction(roll, cross_section(roll, 0.85, 14, 6e-4), K, CAPACITY, 0.125, np.array(460.0))
    flux = 0 * roll.areas
    for _ in range(80):
        free = solid.trial(flux) + solid.resistance * flux
        side = solid.trial(flux := coefficient * free / (1 + coefficient * solid.resistance))
        solid.accept()
    assert side[0, 5] == pytest.approx(460 * special.erfcx(coefficient * np.sqrt(DIFFUSIVITY * 10) / K), rel=0.01)


def test_the_cone_holds_its_volumes_heat_and_loses_what_is_drawn():
    roll = Roll.of(Setup(resolution=0.5))
    solid = Conduction(roll, cross_section(roll, 0.01, 14, 6e-4), K, CAPACITY, 0.5, np.array(700.0))
    volume = np.pi * 0.101 * ((0.035**2 + 0.035 * 0.12 + 0.12**2) / 3 - 0.01**2)
    heat, flux = solid.heat, np.random.default_rng(0).uniform(0, 1e6, roll.areas.shape)
    after(solid, 10, flux)
    assert heat == pytest.approx(700 * CAPACITY * volume, rel=0.005)
    assert heat - solid.heat == pytest.approx(5 * (flux * roll.areas).sum(), rel=1e-9)
