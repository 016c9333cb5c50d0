"""What every plan has: a value at any points, and the landmarks that an integral around it must know."""

import abc
import functools
from collections.abc import Iterable, Iterator, Mapping

from deciban.basics.arrays import Bools, Floats, Ints
from deciban.integration.estimates import Estimate
from deciban.integration.landmarks.edges import Edge
from deciban.integration.landmarks.peaks import Peak
from deciban.language.symbols import Symbol
from deciban.language.terms import Term, parts, symbols

Points = Mapping[Symbol, Floats]  # equally long arrays of the values of symbols
BLOCK = 200_000  # numbers to work on at once


class Plan(abc.ABC):
    """A function that is nowhere negative."""

    symbols: frozenset[Symbol]  # that it depends on
    depth = 0  # of nested quadratures
    may_be_multimodal = False  # it may have peaks that cannot be seen from afar

    @abc.abstractmethod
    def __call__(self, points: Points, count: int) -> Estimate:
        """Its value at each of `count` points. Call it with numpy's warnings off."""

    @functools.cached_property
    def edges(self) -> list[Edge]:
        return []

    @functools.cached_property
    def peaks(self) -> list[Peak]:
        return []

    def chosen(self, points: Points, which: Ints | Bools | slice) -> dict[Symbol, Floats]:
        """Some of the points, with only the symbols that this plan needs."""
        return {symbol: points[symbol][which] for symbol in self.symbols}

    def blocks(self, points: Points, count: int, block_size: int) -> Iterator[tuple[Points, int]]:
        """The points, so many at a time, each block with its count."""
        for start in range(0, count, block_size):
            end = min(start + block_size, count)
            yield self.chosen(points, slice(start, end)), end - start


def may_turn(terms: Iterable[Term]) -> bool:
    """Whether a term may rise and then fall with one symbol: it has a power, or a symbol in two places."""
    for term in terms:
        for part in parts(term):
            mentions = sum(len(symbols(argument)) for argument in part.arguments)
            if part.function == "^" or mentions > len(part.symbols):
                return True
    return False
