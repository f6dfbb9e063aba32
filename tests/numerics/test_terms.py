import itertools

import numpy as np
import pytest
from scipy import stats

from setpoint._numerics.terms.design_significance import design_test
from setpoint._numerics.terms.parsing import parse_terms
from setpoint._numerics.terms.region import Region, locked_pairs
from setpoint._numerics.terms.variables import Variables
from setpoint._numerics.validation.folds import number_distinct_rows
from setpoint.errors import SpecError


def region(x, categorical=()):
    return Region.of(x, list(range(x.shape[1])), np.isin(np.arange(x.shape[1]), categorical), [])


def test_for_a_design_the_region_is_the_box_of_the_tested_ranges():
    edges = [run for run in itertools.product([-1.0, 0, 1], repeat=3) if np.count_nonzero(run) in (0, 2)]
    scattered = np.random.default_rng(0).uniform(-1, 1, (20, 3))
    for x in (np.array(edges), scattered):
        corners = np.array(list(itertools.product(*zip(x.min(axis=0), x.max(axis=0), strict=True))))
        assert not region(x).outside(corners).any()
        assert region(x).outside(corners * 1.01).all()


def test_factors_that_moved_together_stay_in_their_cloud():
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 10, (25, 4))
    x[:, 1] = x[:, 0] + rng.normal(0, 0.8, 25)
    assert region(x).outside(np.array([[2, 2, 9, 1], [8, 8, 1, 9], [2, 8, 5, 5]])).tolist() == [False, False, True]
    assert not region(x).outside(x).any()


def test_the_runs_of_a_log_bound_the_region_in_every_direction():
    x = np.random.default_rng(0).normal(size=(300, 5))
    assert region(x).outside(np.array([[1.0] * 5, [2.3] * 5])).tolist() == [False, True]


def test_an_unseen_level_or_a_new_kind_of_gap_is_outside():
    x = np.array([[0, 0.0], [2, 1], [0, 2], [2, 3]])
    assert region(x, [0]).outside(np.array([[2, 1], [1, 1], [-1, 1], [0, np.nan]])).tolist() == [
        False,
        True,
        True,
        True,
    ]


@pytest.mark.parametrize("partner", [[10, 20, 30], [10, 50, 20]])
def test_factors_that_move_together_cannot_be_separated(partner):
    x = np.array([[a, partner[a], c] for a in range(3) for c in range(4)], dtype=float)
    assert locked_pairs(x, [0, 1, 2], np.zeros(3, dtype=bool)) == [(0, 1)]
    assert region(x).outside(np.array([[1, partner[1], 1.5], [1, partner[2], 1]])).tolist() == [False, True]


def numbers(size):
    return Variables(list("abc"[:size]), np.zeros(size, dtype=bool), list(range(size)), [], [])


@pytest.mark.parametrize("slope", [0.1, 0.4, 0.8])
def test_where_a_design_allows_one_test_its_p_is_students(slope):
    x = np.repeat([[-1.0], [1]], 6, axis=0)
    y = slope * x[:, 0] + np.random.default_rng(0).normal(size=12)
    expected = stats.ttest_ind(y[:6], y[6:]).pvalue
    assert design_test(x, y, numbers(1), number_distinct_rows(x)).p == pytest.approx(expected, abs=0.02)


def test_the_design_test_allows_for_its_several_tests_and_copies_change_nothing():
    x = np.array(list(itertools.product([-1.0, 0, 1], repeat=2)) + [(0, 0)] * 2)
    y = x[:, 0] ** 2 - x[:, 1] ** 2 + 1.5 * x.prod(axis=1) + x.sum(axis=1) + np.random.default_rng(0).normal(0, 0.8, 11)
    test = design_test(x, y, numbers(2), number_distinct_rows(x))
    terms = np.column_stack([np.ones(11), x, x**2, x.prod(axis=1)])
    residual = np.linalg.lstsq(terms, y)[1][0]
    alone = stats.f.sf((11 * y.var() - residual) / residual, 5, 5)
    assert test.method == "F test of the quadratic model"
    assert alone < test.p < 6 * alone  # Bonferroni's bound
    rows = np.tile(x, (3, 1))
    assert design_test(rows, np.tile(y, 3), numbers(2), number_distinct_rows(rows)) == test


def test_the_design_test_passes_one_table_of_noise_in_twenty():
    x = np.array(list(itertools.product([-1.0, 1], repeat=3)))
    tables = np.random.default_rng(1).normal(size=(400, 8))
    passed = [design_test(x, y, numbers(3), number_distinct_rows(x)).p < 0.05 for y in tables]
    assert np.mean(passed) == pytest.approx(0.05, abs=0.025)


def test_scattered_runs_are_no_design():
    x = np.random.default_rng(0).random((20, 2))
    assert design_test(x, x[:, 0], numbers(2), np.arange(20)) is None


@pytest.mark.parametrize("text", ["a^00", "a + ``", "a" + " " * 19_000 + "b"], ids=len)
def test_a_term_without_a_factor_is_refused(text):
    with pytest.raises(SpecError):
        parse_terms(text, ["a"], [])


def test_signs_between_backticks_are_part_of_the_name():
    assert parse_terms("`m**2`**2 + `a+b`", ["m**2", "a+b"], []) == [(), (0, 0), (1,)]
