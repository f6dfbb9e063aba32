import numpy as np
import pytest

from setpoint.search.widest_box import WidestBoxSearch

VALUES = np.linspace(0, 1, 101)


def widest(margin, anchor, rough=None, holding=False):
    boxes = WidestBoxSearch(margin, rough or margin, [VALUES] * len(anchor), np.random.default_rng(0))
    box = boxes.widest(np.array(anchor), holding=holding)
    assert margin(boxes.points(box, np.random.default_rng(1).uniform(-1, 2, (5000, len(anchor))).clip(0, 1))).min() >= 0
    return np.vstack(boxes.ends(box))


@pytest.mark.parametrize("size", [2, 3, 5])
def test_under_a_plane_each_factor_gets_an_equal_share_of_the_slack(size):
    slopes = np.linspace(1, 2, size)
    low, high = widest(lambda x: 0.3 * size + 1e-9 - x @ slopes, [5] * size)
    assert not low.any() and high.prod() > 0.93 * (0.3 / slopes).prod()


def test_in_an_ellipse_it_is_the_inscribed_rectangle():
    low, high = widest(lambda x: 1 - (((x - [0.6, 0.4]) / [0.35, 0.2]) ** 2).sum(axis=1), [45, 35])
    np.testing.assert_allclose((low + high) / 2, [0.6, 0.4], atol=0.011)
    assert 0.95 < (high - low).prod() / (2 * 0.35 * 0.2) <= 1  # the steps cost a little


def test_a_hole_in_the_middle_is_not_covered():
    low, high = widest(lambda x: np.linalg.norm(x - [0.7, 0.6], axis=1) - 0.1, [20, 20])
    assert (high - low).prod() == pytest.approx(0.6, abs=0.02)


def test_a_misleading_rough_margin_never_makes_it_too_wide_and_it_can_hold_its_anchor():
    def margin(x):
        return 1 + 1e-9 - x.sum(axis=1)

    assert widest(margin, [10, 10], lambda x: margin(x) + 0.2)[1].prod() > 0.22
    assert widest(margin, [80, 10], holding=True)[1].tolist() == pytest.approx([0.8, 0.2], abs=0.021)
