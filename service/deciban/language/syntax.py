"""The syntax of expressions: text to a tree, by precedence climbing. The grammar is in the standard."""

import functools
import operator
import re
from collections.abc import Callable, Iterator
from decimal import Decimal
from typing import NamedTuple, TypeVar

from deciban.basics.diagnostics import shown
from deciban.basics.limits import limits, past


class Number(NamedTuple):
    value: Decimal
    at: int  # where it starts in the text, counted from zero


class Text(NamedTuple):
    """A state's name, in quotes."""

    value: str
    at: int


class Name(NamedTuple):
    name: str
    at: int


class Call(NamedTuple):
    """A function or an operator. `a - b + c` is one "+" of a, negate(b) and c, so long chains stay flat."""

    function: str
    arguments: tuple["Expression", ...]
    at: int


Expression = Number | Text | Name | Call
Operand = TypeVar("Operand")

COMPARISONS = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


def constant(value: float | Decimal) -> Number:
    """A number that no text holds, as when a formula is rewritten."""
    return Number(Decimal(str(value)), 0)


def chained(step: Callable[[Operand, Operand], Operand]) -> Callable[..., Operand]:
    """A step on two operands, as the function of a flat `Call` with any number."""
    return lambda *operands: functools.reduce(step, operands)


class ExpressionError(Exception):
    def __init__(self, problem: str, at: int, code: str = "bad-expression") -> None:
        super().__init__(problem)
        self.problem = problem
        self.at = at
        self.code = code

    def describe(self, text: str) -> str:
        """The message for a diagnostic, which quotes the text, or the part of it around the fault."""
        if not text.strip():
            return "This is empty. Give a number or an expression."
        excerpt = text if len(text) <= 60 else "…" + text[max(0, self.at - 20) : self.at + 30] + "…"
        return f"At character {self.at + 1} of {shown(excerpt)}: {self.problem}"


class _Token(NamedTuple):
    kind: str  # the name of its group in `_TOKENS`, or "end"
    text: str
    at: int


_TOKENS = re.compile(
    r"""(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)
      | (?P<operator>\*\*|[<>=!]=|[-+*/^<>(),]|(?:and|or|not)(?![\w.]))
      | (?P<name>[^\W\d][\w.]*)
      | (?P<quoted>`(?:[^`]|``)+`)
      | (?P<text>'(?:[^']|'')*'|"(?:[^"]|"")*")
      | (?P<stray>\S)""",
    re.VERBOSE,
)
# From the loosest binding to the tightest.
_OR, _AND, _NOT, _COMPARISON, _SUM, _PRODUCT, _SIGN, _POWER = range(8)
_PRECEDENCE = {
    "or": _OR,
    "and": _AND,
    **dict.fromkeys(COMPARISONS, _COMPARISON),
    **dict.fromkeys("+-", _SUM),
    **dict.fromkeys("*/", _PRODUCT),
    "^": _POWER,
    "**": _POWER,
}
_FUNCTION_OF_OPERATOR = {"-": "+", "**": "^"}  # any other is its own
_LONGEST_NUMBER = 400  # characters
_LONGEST_EXPONENT = 4  # digits
_HINTS = {
    ",": " Write decimals with a point, and large numbers without separators.",
    "%": " Write 5% as 0.05.",
    "=": " Compare with ==.",
    "&": " Write and.",
    "|": " Write or.",
    "!": " Write not.",
}


def parse(text: str) -> Expression:
    """Raises `ExpressionError` at the first place that does not follow the grammar."""
    parser = _Parser(text)
    expression = parser.expression(_OR, 0)
    parser.expect("", "an operator or the end")
    return expression


def walk(expression: Expression) -> Iterator[Expression]:
    """The expression and every part of it, each before its arguments."""
    yield expression
    if isinstance(expression, Call):
        for argument in expression.arguments:
            yield from walk(argument)


def names_in(expression: Expression) -> frozenset[str]:
    """Of the parameters and nodes that it uses."""
    return frozenset(part.name for part in walk(expression) if isinstance(part, Name))


def quoted(name: str) -> str:
    """A node's or parameter's id as an expression must spell it."""
    token = _TOKENS.fullmatch(name)
    is_plain = token and token.lastgroup == "name" and name not in ("true", "false")
    return name if is_plain else "`" + name.replace("`", "``") + "`"


class _Parser:
    def __init__(self, text: str) -> None:
        self.rest = (_Token(str(match.lastgroup), match.group(), match.start()) for match in _TOKENS.finditer(text))
        self.end = _Token("end", "", len(text))
        self.token = next(self.rest, self.end)

    def advance(self) -> _Token:
        """Move on to the next token, and return the one that was passed."""
        passed = self.token
        self.token = next(self.rest, self.end)
        return passed

    def expect(self, text: str, wanted: str) -> None:
        if self.token.text != text:
            raise _unexpected(self.token, wanted)
        self.advance()

    def expression(self, weakest: int, depth: int) -> Expression:
        """Read on for as long as operators bind at least as tightly as `weakest`."""
        left = self.operand(depth + 1)
        while _PRECEDENCE.get(self.token.text, -1) >= weakest:
            depth += 1
            at = self.token.at
            function = self.function()
            precedence = _PRECEDENCE[function]
            weakest_on_right = _SIGN if precedence == _POWER else precedence + 1  # 2^-1 and 2^3^2 need no brackets
            arguments = [left]
            while self.function() == function:
                sign = self.advance()
                right = self.expression(weakest_on_right, depth)
                arguments.append(Call("negate", (right,), sign.at) if sign.text == "-" else right)
                if precedence == _COMPARISON and _PRECEDENCE.get(self.token.text) == _COMPARISON:
                    raise ExpressionError("comparisons do not chain. Join them with and.", self.token.at)
            left = Call(function, tuple(arguments), at)
        return left

    def function(self) -> str:
        """Of the `Call` that the present token belongs to, if that is an operator."""
        return _FUNCTION_OF_OPERATOR.get(self.token.text, self.token.text)

    def operand(self, depth: int) -> Expression:
        token = self.advance()
        kind, text, at = token
        if depth > limits().expression_depth:
            raise ExpressionError(f"it is nested too deeply. {past('expression_depth')}", at, "too-large")
        if kind == "number":
            return _number(token)
        if kind == "quoted":
            return Name(_unquoted(text), at)
        if kind == "text":
            return Text(_unquoted(text), at)
        if kind == "name" and self.token.text == "(":
            return Call(text, self.arguments(depth), at)
        if kind == "name":
            return Call(text, (), at) if text in ("true", "false") else Name(text, at)
        if text == "not":
            return Call("not", (self.expression(_NOT, depth),), at)
        if text in ("-", "+"):
            signed = self.expression(_SIGN, depth)
            return Call("negate", (signed,), at) if text == "-" else signed
        if text == "(":
            inner = self.expression(_OR, depth)
            self.expect(")", "a closing bracket")
            return inner
        raise _unexpected(token, "a number, a name or a bracket")

    def arguments(self, depth: int) -> tuple[Expression, ...]:
        self.advance()  # past the opening bracket
        arguments = [self.expression(_OR, depth)]
        while self.token.text == ",":
            self.advance()
            arguments.append(self.expression(_OR, depth))
        self.expect(")", "a comma or a closing bracket")
        return tuple(arguments)


def _number(token: _Token) -> Number:
    _, _, exponent = token.text.lower().partition("e")
    if len(token.text) > _LONGEST_NUMBER or len(exponent.lstrip("+-0")) > _LONGEST_EXPONENT:
        raise ExpressionError("this number is too long, large or small.", token.at)
    return Number(Decimal(token.text), token.at)


def _unquoted(text: str) -> str:
    """Between its quotes, a quote of the same sort is written twice."""
    quote = text[0]
    return text[1:-1].replace(quote + quote, quote)


def _unexpected(token: _Token, wanted: str) -> ExpressionError:
    problem = "it ends" if token.kind == "end" else f"found {shown(token.text)}"
    hint = " Put a name that holds spaces between backticks." if token.kind == "name" else ""
    return ExpressionError(f"{problem}, where {wanted} belongs.{_HINTS.get(token.text, hint)}", token.at)
