"""Responses that have a formula, which are called computed responses.

There are two sorts. An *exact* one follows from the setting alone, as a cycle time does from the speed. A *modelled*
one uses a measured response, so it is computed for each run and then modelled like a measurement. A *derived* column
also has a formula, but it is an input of the models and not a response: see `Space.derived`.
"""

from collections.abc import Mapping
from typing import NamedTuple

from setpoint._numerics.arrays import Matrix, Vector
from setpoint.spec.declared import Response, measured_names
from setpoint.spec.formulas.formula import Formula
from setpoint.spec.space import Space


class ResponseFormulas(NamedTuple):
    """The compiled formulas of a study's responses, by name.

    Attributes:
        exact: Formulas that use no measured response, so they need no model.
        modelled: Formulas that use a measured response, directly or through another formula.
    """

    exact: dict[str, Formula]
    modelled: dict[str, Formula]


def compile_responses(space: Space, responses: Mapping[str, Response]) -> ResponseFormulas:
    """Compile the formula of each response that has one.

    A formula may name the factors, the derived columns, the measured responses, and the computed ones before it.
    """
    measured = measured_names(responses)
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
