"""Loci as arrays, ready for a pedigree's likelihood to be summed. Each row is one locus at one choice of settings."""

from typing import NamedTuple

import numpy as np

from deciban.basics.arrays import Floats, Ints
from deciban.engine.jit import inlined, kernel
from deciban.methods.dna.kinship.family import UNTYPED


class LocusBatch(NamedTuple):
    sizes: Ints  # by row: how many alleles it has. Zeros fill the rest of the row.
    frequencies: Floats  # rows by alleles
    mutation: Floats  # by the parent's `Sex`, by matrices, by allele passed, by allele received
    matrix_of: Ints  # by row
    genotypes: Ints  # rows by people by two alleles, or `UNTYPED` twice
    drop_out: Floats  # rows by people
    theta: Floats  # by row
    has_silent: bool  # it is then the last of each row's own alleles

    def rows(self, rows: Ints) -> "LocusBatch":
        """Those rows alone, no wider than they need, and each with its own matrices."""
        sizes = self.sizes[rows]
        width = sizes.max()
        return LocusBatch(
            sizes=sizes,
            frequencies=np.ascontiguousarray(self.frequencies[rows, :width]),
            mutation=np.ascontiguousarray(self.mutation[:, self.matrix_of[rows], :width, :width]),
            matrix_of=np.arange(len(rows)),
            genotypes=self.genotypes[rows],
            drop_out=self.drop_out[rows],
            theta=self.theta[rows],
            has_silent=self.has_silent,
        )


class Links(NamedTuple):
    """Pairs of a batch's rows that are linked loci."""

    first: Ints
    second: Ints
    recombination: Floats


NO_LINKS = Links(np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0))


@inlined
def fill_calls(batch: LocusBatch, row: int, person: int, first: Floats, second: Floats) -> None:
    """Fill two functions of an allele, such that a person who carries a and b shows their genotype with the chance

        first[a] * second[b] + first[b] * second[a].

    Each copy of an allele drops out independently (Dørum, Kling and others 2015), and a silent one never shows.
    """
    size = batch.sizes[row]
    shown = batch.genotypes[row, person, 0]
    other = batch.genotypes[row, person, 1]
    drop_out = batch.drop_out[row, person]
    shows = 1 - drop_out
    for allele in range(size):
        first[allele] = 1.0 if shown in (allele, UNTYPED) else 0.0
        if shown == UNTYPED:
            second[allele] = 0.5
        elif shown != other:
            second[allele] = shows * shows if allele == other else 0.0
        elif allele == shown:
            second[allele] = (1 - drop_out * drop_out) / 2
        elif batch.has_silent and allele == size - 1:
            second[allele] = shows
        else:
            second[allele] = shows * drop_out


@kernel
def calls_of(batch: LocusBatch, row: int) -> Floats:
    """People by alleles by the two functions of `fill_calls`."""
    people = batch.genotypes.shape[1]
    calls = np.zeros((people, batch.frequencies.shape[1], 2))
    for person in range(people):
        fill_calls(batch, row, person, calls[person, :, 0], calls[person, :, 1])
    return calls


@kernel
def chances_of_showing(batch: LocusBatch, person: int) -> Floats:
    """Rows by the two alleles that the person carries: the chance of the genotype that they show."""
    rows, width = batch.frequencies.shape
    chances = np.zeros((rows, width, width))
    first = np.empty(width)
    second = np.empty(width)
    for row in range(rows):
        fill_calls(batch, row, person, first, second)
        for one in range(batch.sizes[row]):
            for other in range(batch.sizes[row]):
                chances[row, one, other] = first[one] * second[other] + first[other] * second[one]
    return chances
