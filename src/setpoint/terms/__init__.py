"""Coding of factors, polynomial terms and least squares on plain arrays."""

from setpoint.terms.aliasing import Estimability, inflation_factors
from setpoint.terms.least_squares import LeastSquares, f_test, triangle
from setpoint.terms.parsing import parse_terms
from setpoint.terms.polynomial import MODELS, Monomial, Polynomial, Term, contains, term_name
from setpoint.terms.region import Region, locked_pairs
from setpoint.terms.rough import RoughFit, additive_terms, adds_to_factors, indicators
from setpoint.terms.significance import DesignTest, design_test
from setpoint.terms.variables import Variables

__all__ = [
    "MODELS",
    "DesignTest",
    "Estimability",
    "LeastSquares",
    "Monomial",
    "Polynomial",
    "Region",
    "RoughFit",
    "Term",
    "Variables",
    "additive_terms",
    "adds_to_factors",
    "contains",
    "design_test",
    "f_test",
    "indicators",
    "inflation_factors",
    "locked_pairs",
    "parse_terms",
    "term_name",
    "triangle",
]
