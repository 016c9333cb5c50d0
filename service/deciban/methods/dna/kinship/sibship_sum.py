"""The likelihood of one couple's children, as a sum over the couple's genotypes (Elston and Stewart 1971).

Given those, the children are independent, so the work grows only in proportion to their number. One more typed person,
who is no relative, may stand beside the family: that is the usual alternative to their being one of the children.
"""

import math
from typing import NamedTuple

import numpy as np

from deciban.basics.arrays import Bools, Floats, Ints
from deciban.methods.dna.kinship.batch import Links, LocusBatch, calls_of
from deciban.methods.dna.kinship.family import UNTYPED
from deciban.methods.dna.kinship.lineages import Shape
from deciban.methods.dna.kinship.relationships import Sex

_NEGLIGIBLE = 1e-12  # at linked loci, the terms that are not summed are proved to be less than this share of the sum
FEWEST_CHILDREN = 6  # at linked loci. With fewer, too many genotypes of untyped parents remain plausible.
_MOST_COUPLES = 4_000_000  # pairs of genotypes at one locus
_FAINT = 1e-70  # the square of a child's likelihood has the fourth power of a chance of mutation
_FIRST_COUPLES = 32  # the likeliest at each of two linked loci, whose sum is a floor under the whole
_BLOCK_CELLS = 100_000

# Rough prices, in multiplications.
_STEP = 2e4  # of one person at one locus, however few the couples
_COUPLE = 5  # of one person with one couple
_LINK = 2e6  # of one person at a pair of linked loci

# A child's four inheritances, from the father's first or second allele and the mother's first or second, as they are
# renamed when the father's two alleles change places, or the mother's, or both.
_PHASES = np.array([[0, 1, 2, 3], [2, 3, 0, 1], [1, 0, 3, 2], [3, 2, 1, 0]])


class TooManyCouplesError(Exception):
    """At two linked loci, too many genotypes of the parents remain plausible."""


class Sibship(NamedTuple):
    """Places among the typed people."""

    parents: tuple[int | None, int | None]  # by `Sex`; None if not typed
    children: list[int]
    stranger: int | None


def sibship_of(shape: Shape) -> Sibship | None:
    """None if the family is of any other shape."""
    members = shape.members
    couples = {member.parents for member in members if member.parents}
    strangers = [member.person for member in members if not member.parents and not member.children]
    if len(couples) != 1 or len(strangers) > 1:
        return None
    [(father, mother)] = couples
    return Sibship(
        parents=(members[father].person, members[mother].person),
        children=[member.person for member in members if member.parents and member.person is not None],
        stranger=strangers[0] if strangers else None,
    )


def work(sibship: Sibship, batch: LocusBatch, links: Links) -> float:
    """Infinite if this sum cannot serve."""
    couples = np.ones(len(batch.sizes))
    for parent in sibship.parents:
        genotypes = batch.sizes * (batch.sizes + 1) / 2
        if parent is not None:  # at most one allele is then hidden
            genotypes = np.where(batch.genotypes[:, parent, 0] == UNTYPED, genotypes, batch.sizes)
        couples *= genotypes
    if couples.max() > _MOST_COUPLES:
        return math.inf
    are_few = (batch.genotypes[:, sibship.children, 0] != UNTYPED).sum(axis=1) < FEWEST_CHILDREN
    is_open = (are_few[links.first] | are_few[links.second]) & (couples[links.first] * couples[links.second] > _LINK)
    if is_open.any():
        return math.inf
    of_rows = _STEP + _COUPLE * couples
    of_links = _LINK + 2 * (of_rows[links.first] + of_rows[links.second])
    return float((len(sibship.children) + 3) * (of_rows.sum() + of_links.sum()))


def may_have_underflowed(batch: LocusBatch, logs: Floats) -> Bools:
    """A couple is lost if it needs two mutations of a tiny chance in one child. That matters only to a tiny sum."""
    has_tiny_chance = bool(batch.mutation.min(where=batch.mutation > 0, initial=1) < _FAINT)
    return (logs < math.log(_FAINT**2 / _NEGLIGIBLE)) & has_tiny_chance


def log_likelihoods(sibship: Sibship, batch: LocusBatch, links: Links, most_work: float) -> tuple[Floats, Floats]:
    """Of the genotypes in each row, and in each pair of linked rows. Raises `TooManyCouplesError` past `most_work`."""
    alone = [_Locus(sibship, batch, row).log_likelihood() for row in range(len(batch.sizes))]
    together = []
    for first, second, recombination in zip(*links, strict=True):
        if min(alone[first], alone[second]) == -math.inf:
            together.append(-math.inf)
            continue
        ranked = [_Ranked(_Locus(sibship, batch, row)) for row in (first, second)]
        together.append(_log_linked(ranked[0], ranked[1], recombination, most_work))
    return np.array(alone), np.array(together)


class _Parent(NamedTuple):
    """The genotypes that a parent can have at one locus."""

    alleles: Ints  # genotypes by two
    weights: Floats  # the chance of showing what the parent shows, times the two orders of a heterozygote's alleles
    gives: Floats  # children by genotypes by the allele passed on by the child's two calls, as in `fill_calls`


class _Locus:
    """Its tables are the father's genotypes by the mother's."""

    def __init__(self, sibship: Sibship, batch: LocusBatch, row: int) -> None:
        size = batch.sizes[row]
        calls = calls_of(batch, row)[:, :size]
        mutation = batch.mutation[:, batch.matrix_of[row], :size, :size]
        father, mother = [_parent(calls, sibship.parents[sex], mutation[sex] @ calls[sibship.children]) for sex in Sex]
        stranger = None if sibship.stranger is None else calls[sibship.stranger]
        drawn = _chance_of_founders(batch.frequencies[row, :size], batch.theta[row], father, mother, stranger)
        self.log_prior = np.log(drawn * father.weights[:, None] * mother.weights)
        self.from_father = father.gives
        self.from_mother = mother.gives[..., ::-1]  # she gives the call that he does not

    def log_likelihood(self) -> float:
        logs = self.log_prior.copy()
        for from_father, from_mother in zip(self.from_father.mean(axis=2), self.from_mother.mean(axis=2), strict=True):
            logs += np.log(from_father @ from_mother.T)
        highest = logs.max()
        return float(highest + np.log(np.exp(logs - highest).sum())) if highest > -math.inf else -math.inf


def _parent(calls: Floats, person: int | None, by_allele: Floats) -> _Parent:
    """`calls` are people by alleles by two, and `by_allele` is children by the allele passed on by two."""
    one, other = np.triu_indices(calls.shape[1])
    weights = np.where(one == other, 1.0, 2.0)
    if person is not None:
        first, second = calls[person].T
        weights *= first[one] * second[other] + first[other] * second[one]
    alleles = np.column_stack([one, other])[weights > 0]
    return _Parent(alleles, weights[weights > 0], by_allele[:, alleles])


def _chance_of_founders(
    frequencies: Floats, theta: float, father: _Parent, mother: _Parent, stranger: Floats | None
) -> Floats:
    """Of drawing the couple's four alleles in turn, by the rule of Balding and Nichols, and then the stranger's.

    Each allele has a weight, to which every copy that is drawn adds theta. `stranger` is alleles by two calls.
    """
    fresh = (1 - theta) * frequencies
    his_first, his_second = father.alleles.T[:, :, None]
    her_first, her_second = mother.alleles.T
    draws = [his_first, his_second, her_first, her_second]
    chances = np.ones((1, 1))
    for place, allele in enumerate(draws):
        copies = sum(earlier == allele for earlier in draws[:place])
        chances = chances * (fresh[allele] + theta * copies) / (1 + (place - 1) * theta)
    if stranger is None:
        return chances

    def weighted_sum(by_allele: Floats) -> Floats:
        total: Floats = fresh @ by_allele + theta * sum(by_allele[allele] for allele in draws)
        return total

    first, second = stranger.T
    showing = 2 * (weighted_sum(first) * weighted_sum(second) + theta * weighted_sum(first * second))
    return chances * showing / ((1 + 3 * theta) * (1 + 4 * theta))


class _Ranked:
    """The couples at one of two linked loci, in falling order of the most that each could add to the sum.

    A child's likelihood has a value for each of its four inheritances. At two loci it is a mean of products of those,
    which is at most the product of their two root mean squares, by the inequality of Cauchy and Schwarz.
    """

    def __init__(self, locus: _Locus) -> None:
        self._locus = locus
        self.children = len(locus.from_father)
        log_bounds = locus.log_prior.copy()
        for from_father, from_mother in zip(locus.from_father, locus.from_mother, strict=True):
            log_bounds += np.log(_mean_products(from_father) @ _mean_products(from_mother).T) / 2
        self.log_scale = float(log_bounds.max())
        bounds = np.exp(log_bounds - self.log_scale).ravel()
        self._order = np.argsort(-bounds)[: np.count_nonzero(bounds)]
        self.bounds = bounds[self._order]  # as shares of the first
        self.tails = self.bounds[::-1].cumsum()[::-1]  # the sum of each bound and all the later ones

    def needed(self, negligible: float) -> int:
        """The number of couples after which all the bounds sum to no more than this."""
        return len(self.tails) - int(np.searchsorted(self.tails[::-1], negligible, side="right"))

    def inheritances(self, count: int) -> Floats:
        """Children by the first couples by four: each child's likelihoods, divided by their root mean square."""
        fathers, mothers = np.divmod(self._order[:count], self._locus.log_prior.shape[1])
        by_alleles = self._locus.from_father[:, fathers] @ self._locus.from_mother[:, mothers].swapaxes(2, 3)
        likelihoods = by_alleles.reshape(len(by_alleles), -1, 4)
        scaled: Floats = likelihoods / np.sqrt(np.square(likelihoods).mean(axis=2, keepdims=True))
        return scaled


def _mean_products(gives: Floats) -> Floats:
    """By genotype: the product of each two of a child's calls, averaged over the allele that is passed on."""
    products: Floats = (gives.swapaxes(1, 2) @ gives).reshape(-1, 4) / 2
    return products


def _log_linked(first: _Ranked, second: _Ranked, recombination: float, most_work: float) -> float:
    """The sum over a couple at each locus. Nearly all pairs of them need several mutations, and are negligible."""
    one_parent = np.array([[1 - recombination, recombination], [recombination, 1 - recombination]])
    # The chance of each inheritance at one locus with each at the other.
    following = np.kron(one_parent, one_parent) / 4

    def summed(needed: list[int]) -> float:
        """`needed` has, for each couple at the first locus, how many at the second go with it. It never rises."""
        at_first = first.inheritances(len(needed)) @ following
        at_second = second.inheritances(needed[0])[:, :, _PHASES].reshape(len(at_first), -1, 4)
        weights = second.bounds[: needed[0]].repeat(len(_PHASES)) / len(_PHASES)
        total = 0.0
        start = 0
        while start < len(needed) and needed[start]:
            columns = len(_PHASES) * needed[start]
            stop = min(start + 1 + _BLOCK_CELLS // columns, 2 * start + 1, len(needed))
            terms = first.bounds[start:stop, None] * weights[:columns]
            for child_at_first, child_at_second in zip(at_first, at_second, strict=True):
                terms *= child_at_first[start:stop] @ child_at_second[:columns].T
            total += terms.sum()
            start = stop
        return total

    floor = summed([min(_FIRST_COUPLES, len(second.bounds))] * min(_FIRST_COUPLES, len(first.bounds)))
    # Half of what is negligible goes to the couples that are dropped whole, and the rest is shared among the others.
    allowance = _NEGLIGIBLE * floor / 2
    kept = first.bounds[: first.needed(allowance / second.tails[0])].tolist()
    needed = [second.needed(allowance / len(kept) / bound) for bound in kept]
    if 4 * len(_PHASES) * sum(needed) * first.children > most_work:
        raise TooManyCouplesError
    return first.log_scale + second.log_scale + float(np.log(summed(needed)))
