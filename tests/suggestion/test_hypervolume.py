import moocore
import numpy as np
import pytest

from setpoint.models.paths import SamplePaths, even_normals
from setpoint.models.runs import Runs
from setpoint.models.screening import fit_blends
from setpoint.search.improvement import expected_improvement
from setpoint.suggestion.hypervolume import Scalarisation


@pytest.mark.parametrize("goals", [2, 3, 4])
def test_the_improvement_equals_the_exact_hypervolumes(goals):
    rng, draws = np.random.default_rng(goals), 600
    front = np.abs(rng.normal(size=(6, goals)))
    front = front / np.linalg.norm(front, axis=1, keepdims=True) * np.arange(1, goals + 1)
    new = (0.6 + 0.15 * rng.normal(size=(draws, goals))) * np.arange(1, goals + 1)
    volumes = [moocore.hypervolume(np.vstack([front, point]), ref=np.zeros(goals), maximise=True) for point in new]
    scalarise = Scalarisation.hypervolume(front.max(axis=0), draws, 32, rng)
    best = scalarise(np.repeat(front.T[:, :, None], draws, axis=2)).max(axis=0)
    expected = np.mean(volumes) - moocore.hypervolume(front, ref=np.zeros(goals), maximise=True)
    assert scalarise.improvement(new.T[:, None], best).gains.mean() == pytest.approx(expected, rel=0.06)


def test_with_one_goal_it_is_expected_improvement():
    rng = np.random.default_rng(0)
    draws = 0.4 + 0.3 * even_normals(1, 2000, rng)
    found = Scalarisation.hypervolume(np.ones(1), 2000, 8, rng).improvement(draws[None], np.full((1, 2000), 0.6))[0]
    assert found.mean() == pytest.approx(expected_improvement(np.array([-0.4]), np.array([0.3]), -0.6)[0], rel=0.01)


def test_draws_have_the_blends_mean_and_are_joint_with_the_anchors():
    rng = np.random.default_rng(0)
    x = rng.random((15, 2))
    (blend,) = fit_blends([Runs(x, np.sin(4 * x[:, 0]) + x[:, 1] + rng.normal(0, 0.1, 15), np.zeros(2, bool))], 0)
    normals, shares = even_normals(5, 3000, rng), rng.random(3000)
    at = np.array([[0.3, 0.3], [0.8, 0.6], [0.301, 0.3], [0.5, 0.9]])
    draws = SamplePaths(blend, at[:2], normals, shares)(at)
    np.testing.assert_allclose(draws.mean(axis=1), blend.forecast(at).mean, atol=0.03)
    assert (draws.var(axis=1) < blend.forecast(at).variance).all()
    assert (draws.std(axis=1) > 0.04).all()
    assert np.corrcoef(draws)[0, 2] > 0.99
    assert abs(np.corrcoef(draws)[0, 1]) < 0.5
    np.testing.assert_allclose(SamplePaths(blend, at[[0, 1, 3]], normals, shares)(at[3:]), draws[3:], atol=0.02)
