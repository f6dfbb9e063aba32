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
from setpoint._support.names import did_you_mean, match, quote
from setpoint.errors import FormulaError
from setpoint.spec.formulas.functions import CONSTANTS, FUNCTIONS
from setpoint.spec.formulas.syntax import read_syntax

Columns = Mapping[str, Vector]
"""The values that a formula may name, each with an entry for each row."""

Step = Callable[[Columns], Any]
"""A compiled part of a formula. It gives an array, or one number if it names no column."""

_ROUNDING = 1e-12
"""The relative difference that counts as none, so that `0.1 + 0.2 <= 0.3` holds."""

_ARITHMETIC: dict[type, Callable[[Vector, Vector], Vector]] = {
    ast.Add: lambda a, b: _difference(a, np.negative(b)),
    ast.Sub: lambda a, b: _difference(a, b),
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Pow: np.power,
}
"""What each operator computes."""

_COMPARISONS: dict[type, Callable[[Vector], Vector]] = {
    ast.LtE: lambda gap: np.maximum(gap, 0),
    ast.GtE: lambda gap: np.maximum(np.negative(gap), 0),
    ast.Lt: lambda gap: np.where(np.less(gap, 0), 0, np.add(gap, _ROUNDING)),
    ast.Gt: lambda gap: np.where(np.greater(gap, 0), 0, np.subtract(_ROUNDING, gap)),
    ast.Eq: np.abs,
    ast.NotEq: lambda gap: 1 - np.abs(np.sign(gap)),
}
"""For each comparison, its shortfall from the gap by which the left side exceeds the right."""


@dataclass(frozen=True)
class Formula:
    """A compiled formula or condition, which is called with the columns.

    Attributes:
        text: What the user typed.
        names: The columns that it uses.
        step: Computes its value, or a condition's shortfall.
        gap: Computes the left side less the right, if it has exactly one comparison and that is of numbers.
    """

    text: str
    names: frozenset[str]
    step: Step = field(repr=False, compare=False)
    gap: Step | None = field(default=None, repr=False, compare=False)

    def __call__(self, columns: Columns) -> Vector:
        """Return the value, or a condition's shortfall, in each row. It is NaN where it is undefined."""
        rows = len(next(iter(columns.values())))
        with np.errstate(all="ignore"):
            values = np.broadcast_to(self.step(columns), rows)
        return np.where(np.isfinite(values), values, np.nan)


def compile_formula(
    text: str, known: Iterable[str], levels: Mapping[str, Sequence[str]] | None = None, *, condition: bool = False
) -> Formula:
    """Compile a formula, or raise a `FormulaError` that quotes it.

    Args:
        text: What the user typed.
        known: The columns that it may name.
        levels: The levels of those that are categories.
        condition: Whether it must be a condition, rather than a number.
    """
    try:
        syntax = read_syntax(text)
        compiler = _Compiler(syntax.names, list(known), levels or {})
        step = compiler.condition(syntax.tree) if condition else compiler.number(syntax.tree)
    except FormulaError as error:
        raise FormulaError(f"Formula {quote(text)}: ", error.message) from None
    gap = compiler.gaps[0] if len(compiler.gaps) == 1 else None
    return Formula(text, frozenset(compiler.used), step, gap)


def _difference(left: Vector, right: Vector) -> Vector:
    """Subtract, and give exactly zero where only binary rounding is left."""
    gap = np.subtract(left, right)
    return np.where(np.abs(gap) < _ROUNDING * np.abs(left), 0, gap)


def _relative_gap(left: Vector, right: Vector) -> Vector:
    """Return the difference as a share of the smaller side, usually the limit, so that rules in any units add up."""
    size = np.minimum(np.abs(left), np.abs(right))
    return _difference(left, right) / np.where(size > 0, size, 1)


def _apply(function: Callable[..., Any], steps: Sequence[Step]) -> Step:
    """Return the step that calls the function on the results of these steps."""
    return lambda columns: function(*(step(columns) for step in steps))


def _choose(shortfall: Vector, if_true: Vector, if_false: Vector) -> Vector:
    """Compute `a if condition else b` from the condition's shortfall. It is NaN where the condition is undefined."""
    return np.where(shortfall == 0, if_true, np.where(shortfall > 0, if_false, np.nan))


@dataclass
class _Compiler:
    """Turns the nodes of one syntax tree into steps.

    Attributes:
        typed: What the user typed for each placeholder in the tree.
        known: The columns that may be named.
        levels: The levels of those that are categories.
        used: The columns that have been named so far.
        gaps: For each comparison so far, the difference of its sides; None where it compares a category.
    """

    typed: dict[str, str]
    known: list[str]
    levels: Mapping[str, Sequence[str]]
    used: set[str] = field(default_factory=set)
    gaps: list[Step | None] = field(default_factory=list)

    def number(self, node: ast.expr) -> Step:
        """Compile a node that gives a number."""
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
                return _apply(_choose, steps)
            case ast.Compare() | ast.BoolOp():
                raise FormulaError("a comparison is not a number. Write `1 if a > b else 0`.")
        raise FormulaError("only numbers, names, + - * / ^ and functions such as sqrt(x) can be computed.")

    def condition(self, node: ast.expr) -> Step:
        """Compile a node to its shortfall. `and` adds the shortfalls of its sides, and `or` takes the smaller."""
        match node:
            case ast.Compare(left=first, ops=ops, comparators=rest):
                parts = [self.compare(op, *sides) for op, sides in zip(ops, pairwise([first, *rest]), strict=True)]
                return _apply(lambda *shortfalls: sum(shortfalls), parts)
            case ast.BoolOp(op=op, values=values):
                combine = np.add if isinstance(op, ast.And) else np.fmin
                parts = [self.condition(value) for value in values]
                return _apply(lambda *shortfalls: reduce(combine, shortfalls), parts)
            case ast.UnaryOp(op=ast.Not(), operand=operand):
                return _apply(lambda shortfall: 1 - np.sign(shortfall), [self.condition(operand)])
        self.number(node)  # a fault within it is the more useful thing to report
        raise FormulaError("it needs a comparison, as in `speed * feed >= 10`.")

    def compare(self, op: ast.cmpop, left: ast.expr, right: ast.expr) -> Step:
        """Compile one comparison, of two numbers or of a category with a level in quotes, to its shortfall."""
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
        """Return the known column that a typed name means, and record that it is used."""
        column = match(name, self.known, FormulaError)
        if column is None:
            raise FormulaError(f"{quote(name)} is not a factor or an earlier formula. {did_you_mean(name, self.known)}")
        self.used.add(column)
        return column

    def name(self, name: str) -> Step:
        """Compile a name: a numeric column, or else a constant such as `pi`."""
        if name.lower() in CONSTANTS and match(name, self.known, FormulaError) is None:
            return lambda _: CONSTANTS[name.lower()]
        column = self.column(name)
        if column in self.levels:
            example = f"{name} == {quote(self.levels[column][0])}"
            raise FormulaError(f"{quote(name)} is a category, so it can only be compared, as in `{example}`.")
        return lambda columns: columns[column]

    def level(self, name: str, level: str) -> list[Step]:
        """Return the two sides of a comparison of a category with one of its levels."""
        column = self.column(name)
        if column not in self.levels:
            raise FormulaError(f"{quote(name)} is a number, so compare it without quotes.")
        label = match(level, self.levels[column], FormulaError)
        if label is None:
            raise FormulaError(
                f"{quote(level)} is not a level of {quote(name)}. {did_you_mean(level, self.levels[column])}"
            )
        code = float(self.levels[column].index(label))
        return [lambda columns: columns[column], lambda _: code]

    def call(self, name: str, arguments: list[ast.expr]) -> Step:
        """Compile a call of one of the `FUNCTIONS`."""
        function = FUNCTIONS.get(name.lower())
        if function is None:
            raise FormulaError(f"{quote(name)} is not a function. {did_you_mean(name, FUNCTIONS)}")
        if not function.fewest <= len(arguments) <= function.most:
            wanted = function.fewest if function.fewest == function.most else f"{function.fewest} to {function.most}"
            raise FormulaError(f"{name}() is given {len(arguments)} values, and takes {wanted}.")
        return _apply(function.apply, [self.number(argument) for argument in arguments])
