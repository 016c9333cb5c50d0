"""A finding's ratio, read as the quotient of two likelihoods.

The mean of 1 / p is not 1 over the mean of p, and only the second is a ratio of probabilities. So before a ratio is
averaged, what it divides by becomes the likelihood of its node's second state.
"""

from collections.abc import Collection, Iterable, Sequence
from decimal import Decimal
from typing import NamedTuple

from deciban.basics.diagnostics import Diagnostics
from deciban.case.cells import Written
from deciban.case.findings import Finding, Likelihoods, Ratio
from deciban.language.arithmetic import exact
from deciban.language.syntax import Call, Expression, ExpressionError, Number, constant, names_in, walk
from deciban.model.findings import read_evidence
from deciban.model.parts import Evidence
from deciban.model.scope import Scope

MOST_TERMS = 16  # of a sum that is put over a common denominator

Factors = dict[Expression, Decimal]  # each base, with its positive power


class Quotient(NamedTuple):
    numerator: Factors
    denominator: Factors

    def to_the(self, power: Decimal) -> "Quotient":
        above, below = ({base: own * abs(power) for base, own in factors.items()} for factors in self)
        return Quotient(above, below) if power >= 0 else Quotient(below, above)


def as_likelihoods(scope: Scope, evidence: Evidence, uncertain: Collection[str]) -> Evidence:
    """The same finding with a likelihood for each state, if it is a ratio that divides by an uncertain number."""
    quotient = _quotient_of(evidence)
    if quotient is None or not _uses(quotient.denominator, uncertain):
        return evidence
    assert isinstance(evidence.written, Ratio)
    assert isinstance(evidence.written.cell, Written)
    sides = [_product(quotient.numerator), _product(quotient.denominator)]
    try:
        if exact(sides[1], scope.parameters.values) < 0:
            sides = [_call("negate", side) for side in sides]
    except ExpressionError:
        return evidence
    # A cell's value is remembered by its text, so each needs one of its own.
    text = f"{'log10_lr' if evidence.written.is_log10 else 'lr'} {evidence.written.cell.text}"
    cells = [Written(f"side {number} of {text}", side, names_in(side)) for number, side in enumerate(sides, 1)]
    likelihoods = Likelihoods(dict(zip(evidence.variable.states, cells, strict=True)))
    finding = Finding(evidence.id, evidence.variable.id, likelihoods, evidence.background)
    faults = Diagnostics()
    read = read_evidence(scope, [finding], faults)
    return evidence if faults.errors else read[0]


def is_bare_ratio(evidence: Evidence, uncertain: Collection[str]) -> bool:
    """Whether it is an uncertain ratio that does not show whose likelihood is uncertain."""
    quotient = _quotient_of(evidence)
    if quotient is None:
        return False
    if not quotient.denominator:
        return _uses(quotient.numerator, uncertain)
    parts = [part for factors in quotient for base in factors for part in walk(base) if isinstance(part, Call)]
    return any(part.function == "/" and _uses(part.arguments[1:], uncertain) for part in parts)


def _uses(expressions: Iterable[Expression], names: Collection[str]) -> bool:
    return any(name in names for expression in expressions for name in names_in(expression))


def _quotient_of(evidence: Evidence) -> Quotient | None:
    """None unless the finding is a ratio with parameters."""
    ratio = evidence.written
    if not (isinstance(ratio, Ratio) and isinstance(ratio.cell, Written) and evidence.formula):
        return None
    tree = _without_places(ratio.cell.tree)
    return _power_of_ten(tree) if ratio.is_log10 else _split(tree)


def _without_places(expression: Expression) -> Expression:
    """So that equal parts compare as equal, wherever they stand in the text."""
    if isinstance(expression, Call):
        return _call(expression.function, *map(_without_places, expression.arguments))
    return expression._replace(at=0)


def _split(expression: Expression, *, is_in_sum: bool = False) -> Quotient:
    """Nothing is cancelled. A sum within a sum stays whole, since the parts could grow without bound."""

    def split(part: Expression) -> Quotient:
        return _split(part, is_in_sum=is_in_sum)

    match expression:
        case Call("*", factors):
            return _times(map(split, factors))
        case Call("/", (dividend, *divisors)):
            return _times([split(dividend), *(split(divisor).to_the(Decimal(-1)) for divisor in divisors)])
        case Call("negate", (operand,)):
            return _times([_whole(constant(-1)), split(operand)])
        case Call("sqrt", (operand,)):
            return split(operand).to_the(Decimal("0.5"))
        case Call("^", (base, exponent)) if (power := _value_of(exponent)) is not None:
            return split(base).to_the(power)
        case Call("^", (Number(base), exponent)) if base == 10:
            return _power_of_ten(exponent)
        case Call("^", (base, Call("negate", (exponent,)))):
            return _whole(_call("^", base, exponent)).to_the(Decimal(-1))
        case Call("^", (base, exponent)):
            return Quotient(*(_raised(factors, exponent) for factors in split(base)))
        case Call("+", terms) if not is_in_sum and len(terms) <= MOST_TERMS:
            return _sum([_split(term, is_in_sum=True) for term in terms])
    return _whole(expression)


def _power_of_ten(exponent: Expression) -> Quotient:
    match exponent:
        case Call("log10", (operand,)):
            return _split(operand)
        case Call("+", terms):
            return _times(map(_power_of_ten, terms))
        case Call("negate", (operand,)):
            return _power_of_ten(operand).to_the(Decimal(-1))
        case Call("*", (first, second)):
            for multiplier, term in ((first, second), (second, first)):
                if (power := _value_of(multiplier)) is not None:
                    return _power_of_ten(term).to_the(power)
    return _whole(_call("^", constant(10), exponent))


def _times(quotients: Iterable[Quotient]) -> Quotient:
    product = Quotient({}, {})
    for quotient in quotients:
        for total, factors in zip(product, quotient, strict=True):
            for base, power in factors.items():
                total[base] = total.get(base, 0) + power
    return product


def _sum(terms: Sequence[Quotient]) -> Quotient:
    """Over their least common denominator."""
    common: Factors = {}
    for term in terms:
        for base, power in term.denominator.items():
            common[base] = max(power, common.get(base, power))
    numerators = []
    for term in terms:
        lacking = {base: power - term.denominator.get(base, 0) for base, power in common.items()}
        numerators.append(_call("*", _product(term.numerator), _product(lacking)))
    return Quotient({_call("+", *numerators): Decimal(1)}, common)


def _product(factors: Factors) -> Expression:
    powers = [base if power == 1 else _call("^", base, constant(power)) for base, power in factors.items() if power]
    return _call("*", constant(1), *powers) if powers else constant(1)


def _raised(factors: Factors, exponent: Expression) -> Factors:
    return {_call("^", _product(factors), exponent): Decimal(1)} if factors else {}


def _value_of(expression: Expression) -> Decimal | None:
    return None if names_in(expression) else Decimal(repr(exact(expression, {})))


def _whole(expression: Expression) -> Quotient:
    return Quotient({expression: Decimal(1)}, {})


def _call(function: str, *arguments: Expression) -> Call:
    return Call(function, arguments, 0)
