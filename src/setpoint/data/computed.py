"""Responses that have a formula."""

from collections.abc import Mapping
from typing import NamedTuple

from setpoint._numerics.arrays import Matrix, Vector
from setpoint.spec.declared import Response
from setpoint.spec.formulas.formula import Formula
from setpoint.spec.space import Space


class ResponseFormulas(NamedTuple):
    """The compiled formulas of a study's responses, by name.

    Attributes:
        exact: Those that a setting alone gives.
        modelled: Those that need a measurement, and so are modelled as measurements are.
    """

    exact: dict[str, Formula]
    modelled: dict[str, Formula]


def compile_responses(space: Space, responses: Mapping[str, Response]) -> ResponseFormulas:
    """Compile the formula of each response that has one.

    A formula may name the factors, the derived columns, the measured responses, and the computed ones before it.
    """
    measured = [name for name, response in responses.items() if response.formula is None]
    exact: dict[str, Formula] = {}
    modelled: dict[str, Formula] = {}
    for name, response in responses.items():
        if response.formula is None:
            continue
        formula = space.formula(response.formula, [*space.derived, *exact, *measured, *modelled])
        if formula.names & {*measured, *modelled}:
            modelled[name] = formula
        else:
            exact[name] = formula
    return ResponseFormulas(exact, modelled)


def computed_values(space: Space, formulas: Mapping[str, Formula], settings: Matrix) -> dict[str, Vector]:
    """Evaluate the exact formulas at these settings, in order, since each may name those before it."""
    if not formulas:
        return {}
    columns = space.columns(settings)
    for name, formula in formulas.items():
        columns[name] = formula(columns)
    return {name: columns[name] for name in formulas}
