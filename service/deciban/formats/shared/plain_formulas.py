"""A node's expression with nothing left in it but numbers, for a format that has formulas of its own.

A parameter becomes its value, and a state becomes a number. A parent with states appears only as the first argument
of `PICK`, whose other arguments are what it comes to in each of its states.
"""

import math
from collections.abc import Mapping, Sequence
from decimal import Decimal
from itertools import pairwise

from deciban.case.nodes import Node, NodeKind
from deciban.language.syntax import Call, Expression, Name, Number, Text, constant

PICK = "pick"


class Unwritable(Exception):
    """Its text is the part that a format has no place for, such as 'the function "floor"'."""


def applied(function: str, *arguments: Expression) -> Call:
    return Call(function, arguments, 0)


def renamed(formula: Expression, new_ids: Mapping[str, str]) -> Expression:
    if isinstance(formula, Name):
        return formula._replace(name=new_ids[formula.name])
    if isinstance(formula, Call):
        return applied(formula.function, *(renamed(argument, new_ids) for argument in formula.arguments))
    return formula


class PlainFormulas:
    """Of the expression of one node, which has passed the model's checks."""

    def __init__(self, parents: Mapping[str, Node], parameters: Mapping[str, float]) -> None:
        self._parents = parents
        self._parameters = parameters

    def value(self, expression: Expression) -> Expression:
        """A truth counts as 1 or 0."""
        if isinstance(expression, Number):
            return expression
        if isinstance(expression, Text) or self._is_state(expression):
            raise Unwritable("a state in place of a number")
        if isinstance(expression, Name):
            parent = self._parents.get(expression.name)
            if parent is None:
                return constant(self._parameters[expression.name])
            return expression if parent.kind is NodeKind.NUMERIC else _pick(expression, _numbers_of(parent))
        if expression.function in ("true", "false"):
            return constant(int(expression.function == "true"))
        if expression.function in ("==", "!=") and any(map(self._is_state, expression.arguments)):
            return self._comparison_of_states(expression)
        if expression.function in ("categorical", "noisy_max"):
            raise Unwritable(f'the function "{expression.function}"')
        return applied(expression.function, *map(self.value, expression.arguments))

    def position(self, expression: Expression, states: Sequence[str]) -> Expression:
        """Of the state that the expression gives, among `states` and from 0. It is -1 for any other."""

        def position_of(state: str) -> int:
            return states.index(state) if state in states else -1

        if isinstance(expression, Text):
            return constant(position_of(expression.value))
        if isinstance(expression, Name) and expression.name in self._parents:
            return _pick(expression, [position_of(state) for state in self._parents[expression.name].states])
        if isinstance(expression, Call) and expression.function == "if":
            condition, *branches = expression.arguments
            return applied("if", self.value(condition), *(self.position(branch, states) for branch in branches))
        return applied("if", self.value(expression), constant(position_of("true")), constant(position_of("false")))

    def _is_state(self, expression: Expression) -> bool:
        if isinstance(expression, Call):
            return expression.function == "if" and any(map(self._is_state, expression.arguments[1:]))
        if isinstance(expression, Name) and (parent := self._parents.get(expression.name)):
            return not parent.is_number and set(parent.states) != {"true", "false"}
        return isinstance(expression, Text)

    def _comparison_of_states(self, comparison: Call) -> Expression:
        for side, other_side in (comparison.arguments, comparison.arguments[::-1]):
            if isinstance(side, Name):
                states = self._parents[side.name].states
                if isinstance(other_side, Text):
                    wants_same = comparison.function == "=="
                    return _pick(side, [int((state == other_side.value) == wants_same) for state in states])
                return applied(comparison.function, self.position(side, states), self.position(other_side, states))
        raise Unwritable("a comparison of states that names no parent")


def _pick(parent: Name, values: Sequence[float | Decimal]) -> Call:
    return applied(PICK, parent, *map(constant, values))


def _numbers_of(parent: Node) -> Sequence[float | Decimal]:
    if parent.values:
        return parent.values
    if parent.edges:
        return [_point_within(low, high) for low, high in pairwise(parent.edges)]
    return [int(state == "true") for state in parent.states]


def _point_within(low: float, high: float) -> float | Decimal:
    """The middle. An interval with no end is only ever compared with an edge, for which any of its points serves."""
    if math.isinf(low):
        return 0 if math.isinf(high) else high - 1 - abs(high)
    if math.isinf(high):
        return low + 1 + abs(low)
    return (Decimal(str(low)) + Decimal(str(high))) / 2
