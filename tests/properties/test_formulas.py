"""Generated formulas against Python's own arithmetic."""

import math
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from setpoint._numerics.terms.parsing import parse_terms
from setpoint.errors import FormulaError, SpecError
from setpoint.spec.formulas.formula import compile_formula
from setpoint.spec.formulas.functions import FUNCTIONS

SMOOTH = ["sqrt", "exp", "log", "log10", "sin", "cos", "atan", "radians", "degrees"]
PYTHON = {name: getattr(math, name) for name in [*SMOOTH, "pi"]}
ROWS = st.fixed_dictionaries(dict.fromkeys("ab", st.integers(-40, 40).map(lambda n: n / 8)))


def joined(*parts):
    return st.tuples(*(st.sampled_from(part) if isinstance(part, list) else part for part in parts)).map(" ".join)


def grown(inner):
    """Mostly without brackets, so that precedence is tested."""
    return (
        joined(inner, ["+", "-", "*", "/"], inner)
        | joined(["-", "+"], inner)
        | joined(["("], inner, [")", ") ^ 2", ") ** -1", ") ^ 2 ^ 2"])
        | joined([*SMOOTH, "abs"], ["("], inner, [")"])
        | joined(["min (", "max ("], inner, [","], inner, [")"])
    )


NUMBERS = st.recursive(st.sampled_from(["a", "b", "pi", "2.", ".5", "1e-1", "3.25"]), grown, max_leaves=8)
EXACT = st.sampled_from(["a", "b", "0", "a + b", "a * b", "-a", "2 * b", "1.5"])
SIGNS = ["<", "<=", ">", ">=", "==", "!="]
CONDITIONS = st.recursive(
    joined(EXACT, SIGNS, EXACT) | joined(EXACT, SIGNS, EXACT, SIGNS, EXACT),
    lambda inner: joined(inner, ["and", "or"], inner) | joined(["not (", "("], inner, [")"]),
    max_leaves=4,
)


def value(text, row, **options):
    return compile_formula(text, row, **options)({name: np.array([number]) for name, number in row.items()})[0]


@settings(max_examples=300)
@given(NUMBERS, ROWS)
def test_arithmetic_agrees_with_python(text, row):
    expected = math.nan
    with suppress(ArithmeticError, ValueError):
        expected = eval(text.replace("^", "**"), PYTHON | row)
    assume(abs(expected) < 1e9)
    assert value(text, row) == pytest.approx(expected, rel=1e-8, abs=1e-9)


@given(CONDITIONS, ROWS)
def test_conditions_agree_with_python(text, row):
    holds, shortfall = eval(text, dict(row)), value(text, row, condition=True)
    assert shortfall == 0 if holds else shortfall > 0
    assert value(f"a if {text} else b", row) == row["a" if holds else "b"]


@given(st.integers(-(2**53), 2**53).map(float) | st.floats(-1e308, 1e308))
def test_floor_and_ceil_agree_with_python_beyond_binary_rounding(number):
    assume(not 0 < abs(number - round(number)) < 1e-9)
    assert (value("floor(a)", {"a": number}), value("ceil(a)", {"a": number})) == (
        math.floor(number),
        math.ceil(number),
    )


@given(st.text(st.characters(exclude_characters="`"), min_size=1))
def test_any_name_can_stand_between_backticks(name):
    assert value(f"2 * `{name}`", {name: 3.0}) == 6


PIECES = [
    *FUNCTIONS,
    *"ab()+-*/^,<>=`'\"1.e ²",
    "**",
    "gas",
    "'argon'",
    " if ",
    " else ",
    " not ",
    " or ",
    "1e308",
    "00",
]
SOUP = st.text() | st.lists(st.sampled_from(PIECES), max_size=12).map("".join)


@settings(max_examples=300)
@given(SOUP, st.booleans())
def test_any_text_is_a_formula_or_refused(text, condition):
    columns = dict.fromkeys(["a", "b", "gas"], np.array([0.0, 1.0]))
    with suppress(FormulaError):
        assert compile_formula(text, columns, {"gas": ["argon", "helium"]}, condition=condition)(columns).shape == (2,)


@given(SOUP)
def test_any_text_is_a_list_of_terms_or_refused(text):
    with suppress(SpecError):
        assert all(0 <= j < 3 for term in parse_terms(text, ["a", "b", "gas"], [2]) for j in term)


@given(st.data(), st.lists(st.text("ab+*^,:-1² ", min_size=1, max_size=5), min_size=1, max_size=3, unique=True))
def test_written_terms_read_back(data, names):
    powers = st.dictionaries(st.integers(0, len(names) - 1), st.integers(1, 3), min_size=1)
    terms, sign = data.draw(st.lists(powers, min_size=1, max_size=4)), data.draw(st.sampled_from(["^", "**", " ^ "]))
    text = " + ".join("*".join(f"`{names[j]}`{sign}{power}" for j, power in term.items()) for term in terms)
    expected = [tuple(j for j in sorted(term) for _ in range(term[j])) for term in terms]
    assert parse_terms(text, names, []) == list(dict.fromkeys([(), *expected]))
