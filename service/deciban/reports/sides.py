"""The sides of a question, as a report names them."""

from decimal import Decimal
from enum import Enum

from deciban.basics.display import chance, percentage

LEAST_REST = 0.0001  # beside less than this, a chance is only said to be over 99.99%


class Side(Enum):
    PROPOSITION = "proposition"
    ALTERNATIVE = "alternative"
    NEITHER = "neither"

    def __str__(self) -> str:
        return self.value


Chances = dict[Side, float]  # empty where they are not known


def favoured(log10_lr: float) -> tuple[Side, Side]:
    """The side under which the findings are more probable, and the other."""
    if log10_lr >= 0:
        return Side.PROPOSITION, Side.ALTERNATIVE
    return Side.ALTERNATIVE, Side.PROPOSITION


def chance_of(side: Side, chances: Chances) -> str:
    """In words. The other sides' chances are added up, so that a tiny doubt is not lost in a subtraction."""
    rest = sum(probability for other, probability in chances.items() if other is not side)
    if len(chances) == 2 and LEAST_REST <= rest < chances[side]:
        return _complement(rest)
    return chance(chances[side], rest)


def _complement(rest: float) -> str:
    """What the smaller of two chances leaves once it is rounded, so that the pair sums to 100%: 98.8% beside 1.2%."""
    shown = Decimal(percentage(rest).removesuffix("%"))
    return f"{100 - shown}%"
