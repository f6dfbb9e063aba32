import numpy as np
import pytest

from setpoint.errors import FormulaError
from setpoint.spec.formulas.formula import compile_formula

COLUMNS = {"a": np.array([0.1, 2.0]), "Feed Rate [mm/r]": np.array([0.2, 3.0]), "yield": np.array([4.0, 9.0])}
COLUMNS["tool"] = np.array([0.0, 1.0])


def value(text, **options):
    return compile_formula(text, COLUMNS, {"tool": ("new", "worn")}, **options)(COLUMNS)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a * feed_rate", [0.02, 6]),
        ("`Feed Rate [mm/r]` / a", [2, 1.5]),
        ("2 * a^2 + 1", [1.02, 9]),
        ("-a ** 2", [-0.01, -4]),
        ("SQRT(yield) + max(a, 1, 0)", [3, 5]),
        ("cos(pi)", [-1, -1]),
        ('10 if tool == "Worn" else a', [0.1, 10]),
        ("floor(0.3 / a)", [3, 0]),
        ("ln(a - 2)", [np.nan, np.nan]),
        ("9 ** 9 ** 9 ** 9", [np.nan, np.nan]),
        ("1 / 0", [np.nan, np.nan]),
    ],
)
def test_values(text, expected):
    np.testing.assert_allclose(value(text), expected)


@pytest.mark.parametrize(
    ("text", "holds"),
    [
        ("a + feed_rate <= 0.3", [True, False]),
        ("a + feed_rate < 0.3", [False, False]),
        ("a + feed_rate = 0.3", [True, False]),
        ("a + feed_rate - 0.3 <= 0", [True, False]),
        ("0.3 - a - feed_rate >= 0", [True, False]),
        ("1 <= a <= 2", [False, True]),
        ("a > 1 or yield < 5", [True, True]),
        ("a > 1 and yield < 5", [False, False]),
        ('not tool == "new"', [False, True]),
        ("a != 2", [True, False]),
        ("a ≥ 2", [False, True]),
        ("sqrt(a - 1) >= 0", [False, True]),
    ],
)
def test_conditions_allow_for_binary_rounding(text, holds):
    assert (value(text, condition=True) == 0).tolist() == holds


@pytest.mark.parametrize("limit", [100, 0, -5])
def test_shortfall_grows_with_distance(limit):
    shortfall = compile_formula(f"a <= {limit}", ["a"], condition=True)({"a": limit + np.array([1.0, 2, 10, 1000])})
    assert np.all(np.diff(shortfall) > 0)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("__import__('os').system('echo')", "cannot be read"),
        ("open('f')", "not a function"),
        ("a.__class__", "cannot be read"),
        ("[a for a in a]", "cannot be read"),
        ("lambda: 1", "cannot be read"),
        ("'a' * 1000000000", "only numbers"),
        ("sqrt(*a)", "only numbers"),
        ("(a, a)", "only numbers"),
        ("(" * 500 + "a" + ")" * 500, "cannot be read|nests"),
        ("-" * 1500 + "a", "nests"),
        ("a+" * 5000 + "a", "limit is 2,000"),
        ("1e999", "too large"),
        ("", "at its end"),
        ("a +", "at its end"),
        ("feed_rat", 'Did you mean "Feed Rate'),
        ("sqrt(a, a)", "takes 1"),
        ("tool * 2", "is a category"),
        ('1 if tool == "wron" else 0', 'Did you mean "worn"'),
        ("a > 1", "not a number"),
    ],
    ids=lambda text: text[:20],
)
def test_hostile_or_mistaken_formulas_are_refused(text, message):
    with pytest.raises(FormulaError, match=message):
        value(text)


def test_a_constraint_needs_a_comparison():
    with pytest.raises(FormulaError, match="needs a comparison"):
        value("a * 2", condition=True)


@pytest.mark.parametrize("number", [1799701073970255.0, 1e305])
def test_floor_and_ceil_leave_large_whole_numbers_alone(number):
    assert value(f"floor({number})")[0] == value(f"ceil({number})")[0] == number
