"""Responses that have a formula."""

from collections.abc import Mapping

from setpoint._numerics.arrays import Matrix, Vector
from setpoint.spec.declared import Response
from setpoint.spec.formulas.formula import Formula
from setpoint.spec.space import Space


def compile_responses(space: Space, responses: Mapping[str, Response]) -> tuple[dict[str, Formula], dict[str, Formula]]:
    """Those that a setting alone gives; and those that need a measurement, and so are modelled as measurements are.

    A formula may name the factors, the derived columns, the measured responses, and the computed ones before it.
    """
    measured = [name for name, response in responses.items() if response.formula is None]
    exact: dict[str, Formula] = {}
    modelled: dict[str, Formula] = {}
    for name, response in responses.items():
        if response.formula is not None:
            formula = space.formula(response.formula, [*space.derived, *exact, *measured, *modelled])
            (modelled if formula.names & {*measured, *modelled} else exact)[name] = formula
    return exact, modelled


def computed_values(space: Space, formulas: Mapping[str, Formula], settings: Matrix) -> dict[str, Vector]:
    """Of the formulas that a setting alone gives."""
    columns = space.columns(settings) if formulas else {}
    for name, formula in formulas.items():
        columns[name] = formula(columns)
    return {name: columns[name] for name in formulas}
