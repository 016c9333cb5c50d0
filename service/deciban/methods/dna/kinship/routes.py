"""The three ways to sum a pedigree's likelihood, and the choice between them. All are priced before any starts.

The engine's work grows with the number of alleles and with loops, and under theta it is repeated for each pattern of
copying. The sum over lineages minds none of these much, but its work doubles with each transmission. The sum over a
couple's genotypes serves only their own children, but any number of them.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from deciban.basics.arrays import Bools, Floats, Ints
from deciban.methods.dna.kinship import lineage_sum, network_sum, sibship_sum
from deciban.methods.dna.kinship.batch import NO_LINKS, Links, LocusBatch, calls_of, chances_of_showing
from deciban.methods.dna.kinship.family import UNTYPED
from deciban.methods.dna.kinship.lineages import lineages_of, shape_of
from deciban.methods.dna.kinship.network_sum import CALL_WORK, Loci
from deciban.methods.dna.kinship.relationships import Pedigree

# The largest sum over lineages.
MOST_MEMBERS = 40
MOST_CHOICES = 21
MOST_OPEN = 14  # founders' alleles in doubt, under theta
_MOST_KEPT = 1 << 26  # likelihoods, one for each row and inheritance vector
_FEW_ALLELES = 6  # of founders: so few are not worth counting more closely

# Rough prices, in multiplications.
_LISTING = 500  # of one combination of choices, for all loci
_FOREST = 15  # of one forest at one locus, without theta
_QUICK = 5e6  # a sum that costs less is not worth pricing on the engine
_FEW_ROWS = 100  # nor is a sibship's with so few, since the pricing takes about as long as the sum

_PADDING_CELLS = 2_500  # padding a locus's tables by more than this costs more than a call to the engine
_QUERY_CELLS = 2_000_000  # the most in one call to the engine
_FAINT = 1e-200  # a likelihood below this may have lost terms to underflow


class TooMuchWorkError(Exception):
    """A sum met work that could not be priced, such as a likelihood too small for the sum over lineages."""


class Logs(NamedTuple):
    """Natural log likelihoods."""

    alone: Floats  # by row
    together: Floats  # by link


class _Block(NamedTuple):
    """Rows that go to the engine together."""

    places: Ints  # among the rows, or among the links
    are_links: bool


class PedigreeSum:
    """One pedigree's likelihood in each row of a batch, and in each pair of linked rows."""

    def __init__(
        self, pedigree: Pedigree, people: Sequence[str], batch: LocusBatch, links: Links, most_work: float
    ) -> None:
        """Its `work` is then known, or is infinite if it is plainly above `most_work`."""
        self._pedigree = pedigree
        self._people = people
        self._batch = batch
        self._links = links
        self._most_work = most_work
        self._shape = shape_of(pedigree, people)
        self._open_alleles = self._count_open_alleles()
        self._row_blocks: list[_Block] = []  # those that the engine sums
        self._link_blocks: list[_Block] = []
        self.work = self._work_by_lineages(len(batch.sizes))
        self.work_if_unlinked = self.work
        self._sibship: sibship_sum.Sibship | None = None  # if that sum is the cheaper of those two
        if self.work > min(_QUICK, most_work):
            self._consider_sibship()
            if not (self._sibship and len(batch.sizes) <= _FEW_ROWS and self.work <= most_work):
                self._consider_engine(most_work)

    def logs(self) -> Logs:
        """Raises `TooMuchWorkError`, `TooManyCouplesError` or `engine.OverBudgetError` at work that was not priced."""
        if self._sibship and not self._row_blocks:
            try:
                return self._by_sibship(self._sibship)
            except sibship_sum.TooManyCouplesError:  # the other two sums may yet serve
                self.work = self._work_by_lineages(len(self._batch.sizes))
                self._consider_engine(self._most_work)
                if self.work > self._most_work:
                    raise
        if not self._row_blocks:
            return self._by_lineages(self._batch, self._links)
        links = self._links
        alone = self._by_engine(self._row_blocks, len(self._batch.sizes))
        if not len(links.first) or not self._shape.transmission_choices:
            return Logs(alone, alone[links.first] + alone[links.second])
        if self._link_blocks:
            return Logs(alone, self._by_engine(self._link_blocks, len(links.first)))
        rows, places = np.unique([links.first, links.second], return_inverse=True)
        first, second = places.reshape(2, -1)
        return Logs(
            alone, self._by_lineages(self._batch.rows(rows), Links(first, second, links.recombination)).together
        )

    def _consider_sibship(self) -> None:
        sibship = sibship_sum.sibship_of(self._shape)
        if sibship and (work := sibship_sum.work(sibship, self._batch, self._links)) < self.work:
            self._sibship = sibship
            self.work = work
            self.work_if_unlinked = sibship_sum.work(sibship, self._batch, NO_LINKS)

    def _by_sibship(self, sibship: sibship_sum.Sibship) -> Logs:
        logs = Logs(*sibship_sum.log_likelihoods(sibship, self._batch, self._links, self._most_work))
        is_faint = [sibship_sum.may_have_underflowed(self._batch, each) for each in logs]
        if is_faint[0].any() or is_faint[1].any():
            self._redo_on_engine(self._batch, self._links, is_faint, logs)
        return logs

    def _consider_engine(self, most_work: float) -> None:
        links = self._links
        row_blocks = self._blocks_of_rows(self._batch)
        work_of_rows = self._work_by_engine(row_blocks, min(self.work, most_work))
        if work_of_rows >= self.work:
            return
        self.work_if_unlinked = min(self.work_if_unlinked, work_of_rows)
        link_blocks = []
        work_of_links = 0.0
        if len(links.first) and self._shape.transmission_choices:
            by_lineages = self._work_by_lineages(len(np.union1d(links.first, links.second)))
            blocks = self._blocks_of_links(self._batch, links)
            by_engine = self._work_by_engine(blocks, min(by_lineages, most_work))
            work_of_links = min(by_lineages, by_engine)
            if by_engine < by_lineages:
                link_blocks = blocks
        if work_of_rows + work_of_links <= self.work:
            self.work = work_of_rows + work_of_links
            self._row_blocks = row_blocks
            self._link_blocks = link_blocks

    # The sum over lineages

    def _count_open_alleles(self) -> int:
        """The most alleles of founders that any row leaves in doubt, if theta ties them together."""
        batch = self._batch
        if not np.count_nonzero(batch.theta):
            return 0
        founders = [member for member in self._shape.members if member.parents is None]
        if 2 * len(founders) <= _FEW_ALLELES:
            return 2 * len(founders)
        of_untyped = sum(min(founder.children, 2) for founder in founders if founder.person is None)
        typed = [founder.person for founder in founders if founder.person is not None]
        genotypes = batch.genotypes[:, typed]
        may_hide_one = (genotypes[..., 0] == genotypes[..., 1]) & (batch.has_silent | (batch.drop_out[:, typed] > 0))
        of_typed = np.where(genotypes[..., 0] == UNTYPED, 2, may_hide_one)
        return of_untyped + int(of_typed.sum(axis=1).max())

    def _work_by_lineages(self, rows: int) -> float:
        shape = self._shape
        if len(shape.members) > MOST_MEMBERS or shape.choices > MOST_CHOICES or self._open_alleles > MOST_OPEN:
            return math.inf
        if rows << shape.transmission_choices > _MOST_KEPT:
            return math.inf
        per_forest = float(_FOREST)
        if self._open_alleles:
            usual = self._open_alleles - 2  # most forests leave some founders' alleles out, or settle them
            per_forest += 2**usual * sum(self._batch.sizes.tolist()) / len(self._batch.sizes) + 3**usual / 2
        of_links = len(self._links.first) << shape.transmission_choices
        return (1 << shape.choices) * (_LISTING + rows * per_forest) + of_links

    def _by_lineages(self, batch: LocusBatch, links: Links) -> Logs:
        lineages = lineages_of(self._shape)
        alone, together = lineage_sum.likelihoods(lineages, batch, links, self._open_alleles)
        logs = Logs(np.log(alone), np.log(together))
        if min(alone.tolist() + together.tolist()) < _FAINT:
            possible = lineage_sum.likelihoods(lineages, *_with_even_chances(batch, links), 0)
            is_faint = [(found < _FAINT) & (even > 0) for found, even in zip((alone, together), possible, strict=True)]
            if is_faint[0].any() or is_faint[1].any():
                self._redo_on_engine(batch, links, is_faint, logs)
        return logs

    def _redo_on_engine(self, batch: LocusBatch, links: Links, is_faint: list[Bools], logs: Logs) -> None:
        """Its numbers carry their own exponents. `is_faint` says which of each of the two `logs` to replace."""
        for block in [*self._blocks_of_rows(batch), *self._blocks_of_links(batch, links)]:
            faint = block._replace(places=block.places[is_faint[block.are_links][block.places]])
            if not len(faint.places):
                continue
            loci = _loci_of(faint, batch, links)
            work, _ = network_sum.work_of_one_row(self._pedigree, self._people, loci, self._most_work)
            if work * len(faint.places) > self._most_work:
                raise TooMuchWorkError
            logs[block.are_links][faint.places] = network_sum.log_likelihoods(self._pedigree, self._people, loci)

    # The engine

    def _blocks_of_rows(self, batch: LocusBatch) -> list[_Block]:
        """From the row with most alleles down. One joins a block unless padding it would cost more than a call."""
        blocks = []
        for rows in _alike(batch.genotypes[:, :, 0] != UNTYPED):
            rows = rows[np.argsort(-batch.sizes[rows], kind="stable")]
            cells = batch.sizes[rows] ** self._axes()
            while len(rows):
                count = min(int((cells[0] - cells <= _PADDING_CELLS).sum()), self._most_rows(int(cells[0])))
                blocks.append(_Block(rows[:count], are_links=False))
                rows = rows[count:]
                cells = cells[count:]
        return blocks

    def _blocks_of_links(self, batch: LocusBatch, links: Links) -> list[_Block]:
        traits = np.column_stack([batch.genotypes[:, :, 0] != UNTYPED, batch.sizes])
        blocks = []
        for places in _alike(np.hstack([traits[links.first], traits[links.second]])):
            alleles = max(batch.sizes[links.first[places[0]]], batch.sizes[links.second[places[0]]])
            step = self._most_rows(4 * int(alleles) ** self._axes())
            blocks += [_Block(places[start : start + step], are_links=True) for start in range(0, len(places), step)]
        return blocks

    def _axes(self) -> int:
        """The largest table has an axis for each allele of a parent, and a third where the child is not typed."""
        return 3 if any(member.parents and member.person is None for member in self._shape.members) else 2

    def _most_rows(self, cells: int) -> int:
        return max(1, _QUERY_CELLS // (len(self._shape.members) * cells))

    def _work_by_engine(self, blocks: list[_Block], ceiling: float) -> float:
        total = 0.0
        for block in blocks:
            loci = _loci_of(block, self._batch, self._links)
            work, calls = network_sum.work_of_one_row(self._pedigree, self._people, loci, ceiling - total)
            total += work * len(block.places) + calls * CALL_WORK
            if total > ceiling:
                return math.inf
        return total

    def _by_engine(self, blocks: list[_Block], count: int) -> Floats:
        logs = np.empty(count)
        for block in blocks:
            loci = _loci_of(block, self._batch, self._links)
            logs[block.places] = network_sum.log_likelihoods(self._pedigree, self._people, loci)
        return logs


def _with_even_chances(batch: LocusBatch, links: Links) -> tuple[LocusBatch, Links]:
    """The same genotypes are possible with these, but no sum can underflow."""
    even = batch._replace(
        frequencies=np.sign(batch.frequencies),
        mutation=np.sign(batch.mutation),
        drop_out=np.sign(batch.drop_out) / 2,
        theta=np.zeros(len(batch.theta)),
    )
    return even, links._replace(recombination=np.sign(links.recombination) / 2)


def _loci_of(block: _Block, batch: LocusBatch, links: Links) -> Loci:
    if not block.are_links:
        return Loci((batch.rows(block.places),))
    first = batch.rows(links.first[block.places])
    second = batch.rows(links.second[block.places])
    return Loci((first, second), links.recombination[block.places])


def _alike(traits: Ints) -> Iterator[Ints]:
    """The places of the rows of `traits`, gathered where they are equal."""
    places: dict[bytes, list[int]] = {}
    for place, row in enumerate(traits):
        places.setdefault(row.tobytes(), []).append(place)
    return (np.array(group) for group in places.values())


def warm_up() -> None:
    batch = LocusBatch(
        sizes=np.ones(1, np.int64),
        frequencies=np.ones((1, 1)),
        mutation=np.ones((2, 1, 1, 1)),
        matrix_of=np.zeros(1, np.int64),
        genotypes=np.zeros((1, 1, 2), np.int64),
        drop_out=np.full((1, 1), 0.5),
        theta=np.zeros(1),
        has_silent=False,
    )
    PedigreeSum({"anyone": None}, ["anyone"], batch, NO_LINKS, math.inf).logs()
    chances_of_showing(batch, 0)
    calls_of(batch, 0)
