"""A numeric node as HUGIN's continuous node: a normal distribution for each combination of its discrete parents.

Its mean is linear in its continuous parents, and its variance is fixed.
"""

from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import NamedTuple

from deciban.formats.shared.plain_formulas import PICK, Unwritable, applied
from deciban.language.arithmetic import exact_decimal
from deciban.language.families import FAMILIES
from deciban.language.syntax import Call, Expression, Name, Number, constant

_NOT_LINEAR = "a formula that is not linear in its numeric parents and normal draws"


class Gaussian(NamedTuple):
    intercept: Decimal = Decimal()
    slopes: Mapping[str, Decimal] = {}  # by continuous parent
    variance: Decimal = Decimal()

    @property
    def is_constant(self) -> bool:
        return not self.slopes and not self.variance

    def times(self, factor: Decimal) -> "Gaussian":
        slopes = {parent: slope * factor for parent, slope in self.slopes.items()}
        return Gaussian(self.intercept * factor, slopes, self.variance * factor**2)

    def text(self) -> str:
        terms = [
            f" {'-' if slope < 0 else '+'} {_digits(abs(slope))} * {parent}" for parent, slope in self.slopes.items()
        ]
        return f"normal({_digits(self.intercept)}{''.join(terms)}, {_digits(self.variance)})"


def gaussian(formula: Expression, positions: Mapping[str, int]) -> Gaussian:
    """With each discrete parent in the state at its position. Raises `Unwritable`."""
    if isinstance(formula, Number):
        return Gaussian(formula.value)
    if isinstance(formula, Name):
        return Gaussian(slopes={formula.name: Decimal(1)})
    assert isinstance(formula, Call)
    function = formula.function
    first, *others = formula.arguments
    if function == PICK:
        assert isinstance(first, Name)
        return gaussian(others[positions[first.name]], positions)
    if function == "if":
        then, otherwise = others
        return gaussian(then if _constant(gaussian(first, positions)) else otherwise, positions)
    if function in ("and", "or"):  # an operand after the one that decides it need have no value
        truths = (_constant(gaussian(argument, positions)) for argument in formula.arguments)
        return Gaussian(Decimal(all(truths) if function == "and" else any(truths)))
    if function == "noisy_or" or (function in FAMILIES and function != "normal"):
        raise Unwritable(f'the distribution "{function}"')
    return _operation(function, [gaussian(argument, positions) for argument in formula.arguments])


def _operation(function: str, operands: Sequence[Gaussian]) -> Gaussian:
    if function == "normal":
        mean, sd = operands
        if not sd.is_constant:
            raise Unwritable("a standard deviation that is not fixed")
        return _sum([mean, Gaussian(variance=sd.intercept**2)])
    unknowns = [operand for operand in operands if not operand.is_constant]
    if not unknowns:
        return Gaussian(exact_decimal(applied(function, *(constant(operand.intercept) for operand in operands)), {}))
    if function == "+":
        return _sum(operands)
    if function == "negate":
        return operands[0].times(Decimal(-1))
    is_scaled = function == "*" or (function == "/" and not operands[0].is_constant)
    if not is_scaled or len(unknowns) > 1:
        raise Unwritable(_NOT_LINEAR)
    factors = [operand if operand.is_constant else Gaussian(Decimal(1)) for operand in operands]
    return unknowns[0].times(_operation(function, factors).intercept)


def _constant(operand: Gaussian) -> Decimal:
    if not operand.is_constant:
        raise Unwritable(_NOT_LINEAR)
    return operand.intercept


def _sum(terms: Sequence[Gaussian]) -> Gaussian:
    """Each draw is independent of the others, so their variances add."""
    slopes: dict[str, Decimal] = {}
    for term in terms:
        for parent, slope in term.slopes.items():
            slopes[parent] = slopes.get(parent, Decimal()) + slope
    intercept = sum((term.intercept for term in terms), Decimal())
    return Gaussian(intercept, slopes, sum((term.variance for term in terms), Decimal()))


def _digits(value: Decimal) -> str:
    nearest = float(value)
    if value and not 0 < abs(nearest) < float("inf"):
        raise Unwritable(f"the number {value:.3g}, which is beyond a double")
    return repr(nearest)
