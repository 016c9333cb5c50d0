"""Turn a node's expression into a term, checking the kind of value in each place.

A parent becomes a symbol for the position of its state, or for its value if it is numeric. Each part that
uses only parameters is computed exactly, and becomes a symbol of its own.
"""

import contextlib
import math
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import pairwise
from typing import NamedTuple

from deciban.basics.diagnostics import counted, shown, suggestion
from deciban.case.nodes import NodeKind
from deciban.language.arithmetic import exact, exact_decimal
from deciban.language.constants import constant
from deciban.language.families import FAMILIES, family_of
from deciban.language.functions import LOGIC, function_of
from deciban.language.symbols import quantity_symbol
from deciban.language.syntax import COMPARISONS, Call, Expression, ExpressionError, Number, Text, names_in, walk
from deciban.language.terms import Term, call, fold
from deciban.model.builder import Builder
from deciban.model.expressions.names import RANDOM_FUNCTIONS, Kind, Names, has_draws
from deciban.model.expressions.narrowing import MOST_ROWS
from deciban.model.parameters import Quantity
from deciban.model.parts import Variable
from deciban.model.states import cuts_through

_MOST_FACTORS = 20  # of a product whose complement is written out factor by factor


class Lowered(NamedTuple):
    term: Term
    is_state: bool  # it gives the position of one of the node's states, not a number


def lower(builder: Builder, variable: Variable, parents: Sequence[Variable], expression: Expression) -> Lowered:
    """Raises `ExpressionError`. It adds the quantities in the term to the builder's."""
    node = variable.node
    assert node
    names = Names(builder.scope, variable, parents)
    names.check(expression)
    kind = names.kind(expression)
    lowering = _Lowering(builder, variable, names)
    has_no_states = node.kind in (NodeKind.NUMERIC, NodeKind.UTILITY)
    if has_no_states or (node.is_numbered and kind is not Kind.STATE):
        return Lowered(lowering.number(expression), is_state=False)
    if kind is Kind.TRUTH and not {"true", "false"} <= set(variable.states):
        advice = f"Choose among its states, as in if(…, '{variable.states[0]}', '{variable.states[-1]}')."
        raise ExpressionError(f"this is true or false, and those are not states of {shown(variable.id)}. {advice}", 0)
    return Lowered(lowering.state(expression, variable.states), is_state=True)


class _Lowering:
    """Each of `state`, `truth` and `number` gives the term for a part that stands where that kind belongs."""

    def __init__(self, builder: Builder, variable: Variable, names: Names) -> None:
        self._builder = builder
        self._parameters = builder.scope.parameters
        self._id = variable.id
        self._states = variable.states
        self._names = names
        # The number for each name of a state: its position among the node's own, and the next free one for any other.
        self._codes = {state: float(position) for position, state in enumerate(variable.states)}
        self._numbers: dict[Expression, Term] = {}  # a complement asks for the same parts again
        self._guards = 0  # how many conditions may keep the present part from being reached

    @contextlib.contextmanager
    def _guarded(self) -> Iterator[None]:
        """Within it, a constant part may lack a value: that is a fault only if the part turns out to be reached."""
        self._guards += 1
        yield
        self._guards -= 1

    # States

    def state(self, expression: Expression, allowed: Sequence[str] | None) -> Term:
        """The code of a state. One that is spelt out must be among those `allowed`."""
        if isinstance(expression, Text):
            if allowed is not None and expression.value not in allowed:
                problem = f"there is no state {shown(expression.value)}. {suggestion(expression.value, allowed)}"
                raise ExpressionError(problem, expression.at, "unknown-state")
            return self._code(expression.value)
        if parent := self._names.discrete_parent(expression):
            return call("pick", parent.symbol, *[self._code(state) for state in parent.states], at=expression.at)
        if self._names.kind(expression) is Kind.TRUTH:
            return call("if", self.number(expression), self._code("true"), self._code("false"))
        if isinstance(expression, Call) and expression.function == "if":
            function_of(expression)
            condition, *branches = expression.arguments
            with self._guarded():
                codes = [self.state(branch, allowed) for branch in branches]
            return call("if", self.truth(condition), *codes)
        if isinstance(expression, Call) and expression.function == "noisy_max":
            return call("max", *[self.state(effect, self._states) for effect in expression.arguments])
        if isinstance(expression, Call) and expression.function == "categorical":
            return self._categorical(expression)
        self.number(expression)  # a fault within it, such as a misspelt function, is the better one to report
        advice = "Use bernoulli(p) for a probability, or give the node values, intervals or the type number."
        raise ExpressionError(f"this is a number, where a state belongs. {advice}", expression.at)

    def _code(self, state: str) -> float:
        return self._codes.setdefault(state, float(len(self._codes)))

    def _categorical(self, draw: Call) -> Term:
        names_its_states = isinstance(draw.arguments[0], Text)
        probabilities = self._in_order_of_states(draw) if names_its_states else draw.arguments
        if len(probabilities) != len(self._states):
            problem = f"categorical takes a probability for each of {counted(len(self._states), 'state')}"
            raise ExpressionError(f"{problem}, and has {len(probabilities)}.", draw.at)
        return call("categorical", *[self.number(probability) for probability in probabilities], at=draw.at)

    def _in_order_of_states(self, draw: Call) -> Sequence[Expression]:
        """The probabilities of categorical('a', p, 'b', q), with zero for each state that it leaves out."""
        names = draw.arguments[::2]
        probabilities = draw.arguments[1::2]
        if len(names) != len(probabilities) or not all(isinstance(name, Text) for name in names):
            raise ExpressionError("follow each state's name with its probability.", draw.at)
        codes = [self.state(name, self._states) for name in names]
        by_code = dict(zip(codes, probabilities, strict=True))
        if len(by_code) < len(codes):
            raise ExpressionError("a state is named twice.", draw.at, "duplicate-name")
        zero = Number(Decimal(), draw.at)
        return [by_code.get(self._code(state), zero) for state in self._states]

    # Truths, which are the numbers 1 and 0

    def truth(self, expression: Expression) -> Term:
        kind = self._names.kind(expression)
        if kind is Kind.TRUTH:
            return self.number(expression)
        if kind is Kind.NUMBER:
            self.number(expression)  # a fault within it, such as a misspelt function, is the better one to report
        example = "x > 0" if kind is Kind.NUMBER else "x == 'yes'"
        problem = f"this is {kind.value}, where a truth belongs. Compare it, as in {example}."
        raise ExpressionError(problem, expression.at)

    def _comparison(self, comparison: Call) -> Term:
        left, right = comparison.arguments
        if Kind.STATE in (self._names.kind(left), self._names.kind(right)):
            if comparison.function not in ("==", "!="):
                raise ExpressionError("states have no order. Use == or !=, or give the node values.", comparison.at)
            left_term = self.state(left, self._states_of(right))
            right_term = self.state(right, self._states_of(left))
        else:
            left_term = self._against_an_edge(comparison, left, right) or self.number(left)
            right_term = self._against_an_edge(comparison, right, left) or self.number(right)
        return call(comparison.function, left_term, right_term, at=comparison.at)

    def _states_of(self, expression: Expression) -> Sequence[str] | None:
        parent = self._names.discrete_parent(expression)
        return parent.states if parent else None

    def _against_an_edge(self, comparison: Call, side: Expression, other_side: Expression) -> Term | None:
        """The term for one side, if that is a parent with intervals and the other side is a fixed limit.

        Each interval must lie wholly on one side of the limit. Any point in it then serves, even an infinite one.
        """
        parent = self._names.discrete_parent(side)
        if parent is None or parent.node is None or not parent.node.edges or not self._names.is_constant(other_side):
            return None
        self.number(other_side)  # a fault within it, such as a misspelt function, is the better one to report
        edges = parent.node.edges
        limit = exact(other_side, self._parameters.values)
        if comparison.function in ("==", "!=") or cuts_through(edges, limit):
            problem = f"this cuts through an interval of {shown(parent.id)}. Use < or >= with one of its edges."
            raise ExpressionError(problem, comparison.at, "bad-range")
        points = [low / 2 + high / 2 for low, high in pairwise(edges)]
        return call("pick", parent.symbol, *points, at=side.at)

    def _bernoulli(self, probability: Expression, at: int) -> Term:
        """A draw that is true with this probability."""
        if has_draws(probability):
            return call("bernoulli", self.number(probability), at=at)
        term = self.number(probability)
        if isinstance(probability, Call) and self._names.rows(probability) > MOST_ROWS:
            # There are too many rows for one table. With a draw in each part, the term can be taken apart.
            arguments = probability.arguments
            if subtracted := _taken_from_one(probability):
                return call("not", self._bernoulli(subtracted, at))
            if probability.function == "if":
                with self._guarded():
                    branches = [self._bernoulli(branch, at) for branch in arguments[1:]]
                return call("if", self.truth(arguments[0]), *branches)
            if probability.function == "*" and all(self._names.rows(factor) <= MOST_ROWS for factor in arguments):
                return call("and", *[self._bernoulli(factor, at) for factor in arguments])
        return call("categorical", self._complement(probability), term, at=at)

    def _noisy_or(self, arguments: Sequence[Expression]) -> Term:
        """From pairs of a cause and the probability that it has the effect, and then perhaps a leak."""
        causes = arguments[:-1:2]
        probabilities = list(arguments[1::2])
        has_leak = len(arguments) % 2 == 1
        if has_leak:
            probabilities.append(arguments[-1])
        effects = [self._bernoulli(probability, probability.at) for probability in probabilities]
        are_present = [self.truth(cause) for cause in causes]
        if has_leak:
            are_present.append(1.0)
        ways = [call("and", is_present, effect) for is_present, effect in zip(are_present, effects, strict=True)]
        return call("or", *ways)

    # Numbers

    def number(self, expression: Expression) -> Term:
        if expression not in self._numbers:
            self._numbers[expression] = self._number(expression)
        return self._numbers[expression]

    def _number(self, expression: Expression) -> Term:
        if self._names.kind(expression) is Kind.STATE:
            advice = "Compare it with a state's name, or give its node values."
            raise ExpressionError(f"this is a state, where a number belongs. {advice}", expression.at)
        if parent := self._names.parent(expression):
            if parent.node and parent.node.edges:
                self._builder.scope.at_midpoints.setdefault(self._id, set()).add(parent.id)
            return _value_of(parent, expression.at)
        if self._names.is_constant(expression):
            return self._constant(expression)

        assert isinstance(expression, Call)
        function, arguments, at = expression
        if function == "bernoulli":
            family_of(expression)
            return self._bernoulli(arguments[0], at)
        if function in FAMILIES:
            family = family_of(expression)
            return call(function, *family.completed([self.number(argument) for argument in arguments]), at=at)
        if function == "noisy_or":
            return self._noisy_or(arguments)

        function_of(expression, RANDOM_FUNCTIONS)
        if function in COMPARISONS:
            return self._comparison(expression)
        subtracted = _taken_from_one(expression)
        if subtracted and not has_draws(subtracted):
            return self._complement(subtracted)
        if function == "if":
            condition, then, otherwise = arguments
            with self._guarded():
                return call("if", self.truth(condition), self.number(then), self.number(otherwise), at=at)
        if function in LOGIC:
            with self._guarded():
                return call(function, *[self.truth(argument) for argument in arguments], at=at)
        return call(function, *[self.number(argument) for argument in arguments], at=at)

    def _constant(self, expression: Expression) -> Term:
        """The exact number, or the symbol of a new quantity if it depends on parameters."""
        for part in walk(expression):
            if isinstance(part, Call):
                function_of(part, RANDOM_FUNCTIONS)
        try:
            value = constant(exact_decimal(expression, self._parameters.values))
        except ExpressionError as error:
            if error.code != "bad-value" or not self._guards:
                raise
            value = math.nan
        parameters = names_in(expression)
        if not parameters:
            return value
        self._parameters.used |= parameters
        symbol = quantity_symbol(len(self._builder.quantities))
        self._builder.quantities[symbol] = Quantity(value, parameters, expression)
        return symbol

    def _complement(self, expression: Expression) -> Term:
        """One minus the expression, in a form that keeps a tiny result from being rounded to zero."""
        if self._names.is_constant(expression):
            return self._constant(_one_minus(expression))
        term = self.number(expression)
        if subtracted := _taken_from_one(expression):
            return self.number(subtracted)
        match expression:
            case Call("if", (condition, *branches)):
                with self._guarded():
                    complements = [self._complement(branch) for branch in branches]
                return call("if", self.truth(condition), *complements)
            case Call("logistic", (log_odds,)):
                return call("logistic", call("*", -1.0, self.number(log_odds)))
            case Call("exp", (exponent,)):
                return call("negate", call("expm1", self.number(exponent)))
            case Call("^", (base, power)) if self._names.is_constant(base) or _taken_from_one(base):
                return call("any_of", self._complement(base), self.number(power), at=expression.at)
            case Call("*", factors) if len(factors) <= _MOST_FACTORS and self._names.rows(expression) <= MOST_ROWS:
                complement: Term = 0.0
                for factor in factors:  # 1 - ab = (1 - b) + b(1 - a), in which nothing cancels
                    complement = call("+", self._complement(factor), call("*", self.number(factor), complement))
                return complement
        return call("+", 1.0, call("*", -1.0, term))  # a sum stays whole, so that both chances can share its helper


def _value_of(parent: Variable, at: int) -> Term:
    """The number that a parent stands for: its own, its state's value, the middle of its interval, or 1 for true."""
    node = parent.node
    assert node
    if parent.is_numeric:
        return parent.symbol
    if node.values:
        numbers = [float(value) for value in node.values]
    elif node.edges:
        numbers = [_middle(low, high) for low, high in pairwise(node.edges)]
    else:
        numbers = [float(state == "true") for state in parent.states]
    return call("pick", parent.symbol, *numbers, at=at)


def _middle(low: float, high: float) -> float:
    """NaN for an interval with no end."""
    return fold("/", [fold("+", [low, high]), 2.0]) if high - low < math.inf else math.nan


def _one_minus(expression: Expression) -> Expression:
    at = expression.at
    return Call("+", (Number(Decimal(1), at), Call("negate", (expression,), at)), at)


def _taken_from_one(expression: Expression) -> Expression | None:
    """x, if the expression is 1 - x."""
    match expression:
        case Call("+", (Number(1), Call("negate", (subtracted,)))):
            return subtracted
    return None
