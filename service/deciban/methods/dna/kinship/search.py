"""Many profiles in one person's place. Each distinct genotype is weighed once, or each distinct two at linked loci."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from deciban.basics.arrays import Bools, Floats, Ints
from deciban.methods.dna.kinship import drop_out
from deciban.methods.dna.kinship.batch import NO_LINKS, Links
from deciban.methods.dna.kinship.likelihood import Kinship, Loci, genotypes_of
from deciban.methods.dna.kinship.linkage import Pair
from deciban.methods.dna.kinship.mutation import STATE_A_MODEL
from deciban.methods.dna.kinship.parentage import ALWAYS_EXPLAINED, FULL_PROFILE
from deciban.methods.dna.lineup import NOT_WEIGHED, Lineup
from deciban.methods.searching import Candidates, Genotype, Places

SEARCH_WORK = 3  # times the limit on work: a search is many cases in one
_BATCH_CELLS = 4_000_000  # of one sex's mutation matrices, in one batch


def as_weighed(kinship: Kinship, places: Places) -> Places:
    """With the profiles read as that person's own would be."""
    return {name: _with_drop_out(many) if name in kinship.drop_outs else many for name, many in places.items()}


def _with_drop_out(candidates: Candidates) -> Candidates:
    loci = {
        key: column._replace(genotypes=[Genotype(drop_out.doubled(genotype.alleles)) for genotype in column.genotypes])
        for key, column in candidates.loci.items()
    }
    return Candidates(candidates.count, loci)


def weigh(kinship: Kinship, values: Floats, lineup: Lineup, is_mutation_stated: bool) -> Floats:
    """Natural log likelihoods, as profiles by hypotheses."""
    variants = _Variants(kinship, values, lineup)
    alone = variants.alone()
    if not is_mutation_stated:
        _refuse_exclusion_by_default(kinship, lineup, alone)
    unlinked = dict(lineup.variants)
    logs = np.zeros((len(lineup.loci), len(kinship.hypotheses)))
    for pair, is_linked in _linked_profiles(kinship, lineup):
        first = unlinked[pair.first][is_linked]
        second = unlinked[pair.second][is_linked]
        logs[is_linked] += variants.together(first, second, pair.recombination)
        for key in (pair.first, pair.second):
            unlinked[key] = np.where(is_linked, NOT_WEIGHED, unlinked[key])
    return logs + replace(lineup, variants=unlinked).summed(alone)


class _Variants:
    """Their natural log likelihoods, by hypothesis. All the batches of one call share the limit on work."""

    def __init__(self, kinship: Kinship, values: Floats, lineup: Lineup) -> None:
        self._kinship = kinship
        self._values = values[None]
        self._loci = Loci(kinship, lineup.panel.markers, lineup.keys, genotypes_of(lineup.panel))
        self._count = len(lineup.keys)
        self._most_rows = max(2, _BATCH_CELLS // self._loci.cells)

    def alone(self) -> Floats:
        logs = []
        for start in range(0, self._count, self._most_rows):
            rows = np.arange(start, min(start + self._most_rows, self._count))
            batch = self._loci.batch(self._values, rows)
            share = SEARCH_WORK * len(rows) / self._count
            sums = self._kinship.summed(self._kinship.hypotheses, batch, NO_LINKS, times=share)
            logs.append(np.stack([of_state.alone for of_state in sums], axis=1))
        return np.concatenate(logs)

    def together(self, first: Ints, second: Ints, recombination: float) -> Floats:
        """For each profile, from its variants at two linked loci."""
        codes, of_profile = np.unique(second * self._count + first, return_inverse=True)
        both = np.stack(np.divmod(codes, self._count))
        step = len(codes) if len(np.unique(both)) <= self._most_rows else self._most_rows // 2
        logs = []
        for start in range(0, len(codes), step):
            rows, places = np.unique(both[:, start : start + step], return_inverse=True)
            seconds, firsts = places.reshape(2, -1)
            links = Links(firsts, seconds, np.full(len(firsts), recombination))
            batch = self._loci.batch(self._values, rows)
            share = SEARCH_WORK * len(firsts) / len(codes)
            sums = self._kinship.summed(self._kinship.hypotheses, batch, links, times=share)
            logs.append(np.stack([of_state.together for of_state in sums], axis=1))
        return np.concatenate(logs).take(of_profile, axis=0)


def _linked_profiles(kinship: Kinship, lineup: Lineup) -> Iterator[tuple[Pair, Bools]]:
    """Each pair of loci, with the profiles in which it is weighed as linked. That depends on which loci they have."""
    if not kinship.may_feel_linkage():
        return
    is_weighed = {key: variants != NOT_WEIGHED for key, variants in lineup.variants.items()}
    for pair in kinship.pairs:  # as `pairs_among` chooses for one profile
        if pair.first in is_weighed and pair.second in is_weighed:
            is_linked = is_weighed[pair.first] & is_weighed[pair.second]
            is_weighed[pair.first] &= ~is_linked
            is_weighed[pair.second] &= ~is_linked
            if is_linked.any():
                yield pair, is_linked


def _refuse_exclusion_by_default(kinship: Kinship, lineup: Lineup, alone: Floats) -> None:
    """No default may decide whether one or two inconsistent loci rule someone out of a search."""
    if alone.min() > -np.inf:
        return
    inconsistent = lineup.summed((alone == -np.inf).astype(float))[lineup.loci >= FULL_PROFILE]
    if ((inconsistent > 0) & (inconsistent <= ALWAYS_EXPLAINED)).any():
        problem = "The search would rule people out for one or two inconsistent loci, which mutation could explain."
        advice = STATE_A_MODEL
        raise kinship.finding.refusal("missing-field", ("inputs",), f"{problem} {advice}")
