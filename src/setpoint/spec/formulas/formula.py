"""A syntax tree compiled to NumPy calls.

A condition compiles to its shortfall: zero where it holds, and otherwise a number that grows with the distance from
holding, which leads an optimiser back to feasible settings. A category's column holds the position of its level.
"""

import ast
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import reduce
from itertools import pairwise
from typing import Any

import numpy as np

from setpoint._numerics.arrays import Vector
from setpoint._support.names import hint, match, quote
from setpoint.errors import FormulaError
from setpoint.spec.formulas.functions import CONSTANTS, FUNCTIONS
from setpoint.spec.formulas.syntax import read

Columns = Mapping[str, Vector]
Step = Callable[[Columns], Any]

_ROUNDING = 1e-12  # relative: 0.1 + 0.2 <= 0.3 holds
_ARITHMETIC: dict[type, Callable[[Vector, Vector], Vector]] = {
    ast.Add: lambda a, b: _difference(a, np.negative(b)),
    ast.Sub: lambda a, b: _difference(a, b),
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Pow: np.power,
}
_COMPARISONS: dict[type, Callable[[Vector], Vector]] = {
    ast.LtE: lambda gap: np.maximum(gap, 0),
    ast.GtE: lambda gap: np.maximum(np.negative(gap), 0),
    ast.Lt: lambda gap: np.where(np.less(gap, 0), 0, np.add(gap, _ROUNDING)),
    ast.Gt: lambda gap: np.where(np.greater(gap, 0), 0, np.subtract(_ROUNDING, gap)),
    ast.Eq: np.abs,
    ast.NotEq: lambda gap: 1 - np.abs(np.sign(gap)),
}


@dataclass(frozen=True)
class Formula:
    text: str
    names: frozenset[str]
    step: Step = field(repr=False, compare=False)
    gap: Step | None = field(default=None, repr=False, compare=False)  # between the sides of a plain comparison

    def __call__(self, columns: Columns) -> Vector:
        """The value, or a condition's shortfall, in each row. NaN where it is undefined."""
        with np.errstate(all="ignore"):
            values = np.broadcast_to(self.step(columns), len(next(iter(columns.values()))))
        return np.where(np.isfinite(values), values, np.nan)


def parse(
    text: str, known: Iterable[str], levels: Mapping[str, Sequence[str]] | None = None, *, condition: bool = False
) -> Formula:
    """Compile a formula over the `known` columns; `levels` lists those that are categories."""
    try:
        syntax = read(text)
        compiler = _Compiler(syntax.names, list(known), levels or {})
        step = compiler.condition(syntax.tree) if condition else compiler.number(syntax.tree)
    except FormulaError as error:
        raise FormulaError(f"Formula {quote(text)}: {error}") from None
    return Formula(text, frozenset(compiler.used), step, compiler.gaps[0] if len(compiler.gaps) == 1 else None)


def _difference(left: Vector, right: Vector) -> Vector:
    """Exactly zero where only binary rounding is left."""
    gap = np.subtract(left, right)
    return np.where(np.abs(gap) < _ROUNDING * np.abs(left), 0, gap)


def _relative_gap(left: Vector, right: Vector) -> Vector:
    """As a share of the smaller side, usually the limit, so that constraints in different units can be added."""
    size = np.minimum(np.abs(left), np.abs(right))
    return _difference(left, right) / np.where(size > 0, size, 1)


def _apply(function: Callable[..., Any], steps: Sequence[Step]) -> Step:
    return lambda columns: function(*(step(columns) for step in steps))


@dataclass
class _Compiler:
    typed: dict[str, str]
    known: list[str]
    levels: Mapping[str, Sequence[str]]
    used: set[str] = field(default_factory=set)
    gaps: list[Step | None] = field(default_factory=list)

    def number(self, node: ast.expr) -> Step:
        match node:
            case ast.Constant(value=float(value)):
                return lambda _: value
            case ast.Name(id=placeholder):
                return self.name(self.typed[placeholder])
            case ast.UnaryOp(op=ast.USub() | ast.UAdd() as sign, operand=operand):
                return _apply(np.negative if isinstance(sign, ast.USub) else np.positive, [self.number(operand)])
            case ast.BinOp(left=left, op=op, right=right) if type(op) in _ARITHMETIC:
                return _apply(_ARITHMETIC[type(op)], [self.number(left), self.number(right)])
            case ast.Call(func=ast.Name(id=placeholder), args=arguments, keywords=[]):
                return self.call(self.typed[placeholder], arguments)
            case ast.IfExp(test=test, body=body, orelse=orelse):
                steps = [self.condition(test), self.number(body), self.number(orelse)]
                return _apply(lambda short, a, b: np.where(short == 0, a, np.where(short > 0, b, np.nan)), steps)
            case ast.Compare() | ast.BoolOp():
                raise FormulaError("a comparison is not a number. Write `1 if a > b else 0`.")
        raise FormulaError("only numbers, names, + - * / ^ and functions such as sqrt(x) can be computed.")

    def condition(self, node: ast.expr) -> Step:
        match node:
            case ast.Compare(left=first, ops=ops, comparators=rest):
                parts = [self.compare(op, *sides) for op, sides in zip(ops, pairwise([first, *rest]), strict=True)]
                return _apply(lambda *shorts: sum(shorts), parts)
            case ast.BoolOp(op=op, values=values):
                combine = np.add if isinstance(op, ast.And) else np.fmin
                return _apply(lambda *shorts: reduce(combine, shorts), [self.condition(value) for value in values])
            case ast.UnaryOp(op=ast.Not(), operand=operand):
                return _apply(lambda short: 1 - np.sign(short), [self.condition(operand)])
        self.number(node)
        raise FormulaError("it needs a comparison, as in `speed * feed >= 10`.")

    def compare(self, op: ast.cmpop, left: ast.expr, right: ast.expr) -> Step:
        match left, op, right:
            case (ast.Name(id=name), ast.Eq() | ast.NotEq(), ast.Constant(value=str(level))) | (
                ast.Constant(value=str(level)),
                ast.Eq() | ast.NotEq(),
                ast.Name(id=name),
            ):
                sides = self.level(self.typed[name], level)
                self.gaps.append(None)
            case _:
                sides = [self.number(left), self.number(right)]
                self.gaps.append(_apply(_difference, sides))
        return _apply(_COMPARISONS[type(op)], [_apply(_relative_gap, sides)])

    def column(self, name: str) -> str:
        found = match(name, self.known, FormulaError)
        if found is None:
            raise FormulaError(f"{quote(name)} is not a factor or an earlier formula. {hint(name, self.known)}")
        self.used.add(found)
        return found

    def name(self, name: str) -> Step:
        if name.lower() in CONSTANTS and match(name, self.known, FormulaError) is None:
            return lambda _: CONSTANTS[name.lower()]
        column = self.column(name)
        if column in self.levels:
            example = f"{name} == {quote(self.levels[column][0])}"
            raise FormulaError(f"{quote(name)} is a category, so it can only be compared, as in `{example}`.")
        return lambda columns: columns[column]

    def level(self, name: str, level: str) -> list[Step]:
        column = self.column(name)
        if column not in self.levels:
            raise FormulaError(f"{quote(name)} is a number, so compare it without quotes.")
        found = match(level, self.levels[column], FormulaError)
        if found is None:
            raise FormulaError(f"{quote(level)} is not a level of {quote(name)}. {hint(level, self.levels[column])}")
        code = float(self.levels[column].index(found))
        return [lambda columns: columns[column], lambda _: code]

    def call(self, name: str, arguments: list[ast.expr]) -> Step:
        function = FUNCTIONS.get(name.lower())
        if function is None:
            raise FormulaError(f"{quote(name)} is not a function. {hint(name, FUNCTIONS)}")
        if not function.fewest <= len(arguments) <= function.most:
            wanted = function.fewest if function.fewest == function.most else f"{function.fewest} to {function.most}"
            raise FormulaError(f"{name}() is given {len(arguments)} values, and takes {wanted}.")
        return _apply(function.apply, [self.number(argument) for argument in arguments])
