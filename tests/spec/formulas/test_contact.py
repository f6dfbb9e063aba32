import numpy as np
import pytest

from setpoint.spec.formulas.contact import hertz_stress, ultrasonic_force
from setpoint.spec.formulas.formula import compile_formula


def test_hertz_stress_is_one_and_a_half_times_the_mean_pressure_on_the_contact_circle():
    force, radius, modulus = np.array([100.0, 900.0]), 1 / (1 / 7 + 1 / 5), 1 / (0.9516 / 600e3 + 0.91 / 210e3)
    circle = (3 * force * radius / (4 * modulus)) ** (1 / 3)
    found = compile_formula("hertz_stress(load, 7, 5, 600e3, 0.22, 210e3, 0.3)", ["load"])({"load": force})
    np.testing.assert_allclose(found, 1.5 * force / (np.pi * circle**2))


def test_a_pull_or_a_ball_too_large_for_its_socket_has_no_stress():
    assert np.isnan(hertz_stress(np.array([-1.0, 1.0]), 7, np.array([5, -5]), 2e5, 0.3, 2e5, 0.3)).all()


@pytest.mark.parametrize("static", [0, 300, 4000, 5000])
def test_the_equivalent_force_is_the_mean_of_the_clipped_cycle(static):
    dynamic = 0.021 * 7e-6 * (2 * np.pi * 28e3) ** 2
    cycle = np.maximum(static - dynamic * np.sin(np.linspace(0, 2 * np.pi, 100_000, endpoint=False)), 0)
    assert ultrasonic_force(static, 0.021, 7e-6, 28e3) == pytest.approx(cycle.mean())
    assert (cycle.mean() == pytest.approx(static)) == (static > dynamic)
