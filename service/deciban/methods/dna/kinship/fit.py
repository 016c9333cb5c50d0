"""Whether the profiles fit any hypothesis of a kinship finding. A ratio is silent when both its sides are wrong.

Each check sets a likelihood ratio against a threshold. If the pedigree is true, the ratio for any other account reaches
x less often than once in x (Royall 2000), so the thresholds bound the false refusals.
"""

import math
from collections.abc import Iterator, Mapping
from itertools import combinations
from typing import NamedTuple

import numpy as np

from deciban.basics.arrays import Bools, Floats, Ints
from deciban.basics.diagnostics import listed, shown
from deciban.methods.dna.kinship.family import UNTYPED, Family
from deciban.methods.dna.kinship.inputs import Check
from deciban.methods.dna.kinship.neighbours import Neighbourhood, neighbourhood
from deciban.methods.dna.kinship.parentage import parentages
from deciban.methods.dna.kinship.pedigrees import Hypothesis
from deciban.methods.dna.kinship.relationships import ALLEGED
from deciban.methods.dna.kinship.resemblance import USUAL_RELATIONSHIPS, compare_pairs, sharing_of, spoilt_chance
from deciban.methods.finding import LabFinding

# Common logarithms of likelihood ratios. Those for pairs of people rise with the number of pairs.
FAR_BETTER = 3.0
ABOUT_AS_WELL = 1.0
CLEAR_LEAD = 2.0  # with less over its rival, the favoured hypothesis claims too little to need a caution
SAME_PROFILE = 3.0
SUSPICIOUSLY_ALIKE = 1.5

MOST_SENTENCES = 8
_USUAL = np.array(list(USUAL_RELATIONSHIPS.values()))
_GENOTYPES = ("inputs", "genotypes")
_HYPOTHESES = ("hypotheses",)


class Contradiction(NamedTuple):
    states: list[str]  # of the hypotheses that it rules out
    sentence: str


def _pairs_among(people: int) -> Ints:
    """Pairs by two positions."""
    return np.array(list(combinations(range(people), 2)), np.int64).reshape(-1, 2)


def _where(is_true: Bools) -> list[int]:
    """The pairs of which something is true."""
    pairs: list[int] = is_true.nonzero()[0].tolist()
    return pairs


class Fit:
    """The checks of one family against the hypotheses."""

    def __init__(
        self, finding: LabFinding, family: Family, hypotheses: list[Hypothesis], roles: Mapping[str, str]
    ) -> None:
        self.finding = finding
        self.family = family
        self.hypotheses = hypotheses
        self.has_roles = bool(roles)
        self.states = [hypothesis.state for hypothesis in hypotheses]
        self.parentages = parentages(family, hypotheses)
        # Hypotheses by people by people by the chances of sharing 0, 1 and 2 alleles by descent.
        sharing = np.array([sharing_of(hypothesis.pedigree, family.names) for hypothesis in hypotheses])
        self.pairs = _pairs_among(len(family.names))
        self.log10_pairs = math.log10(max(1, len(self.pairs)))
        # The same, as pairs by hypotheses by 3.
        self.stated_sharing = sharing[:, self.pairs[:, 0], self.pairs[:, 1]].swapaxes(0, 1)
        self.is_ever_related = (self.stated_sharing[..., 0] != 1).any(axis=1)  # by pair
        self.neighbourhood = neighbourhood(family, hypotheses, sharing, roles.get(ALLEGED))

    def check(self, log_likelihoods: Floats) -> None:
        """Refuse profiles that no hypothesis fits. The likeliest cause is looked for first, since it hides the rest.

        `log_likelihoods` has one for each hypothesis.
        """
        sameness, usual_fits, stated_fits = self._compare_pairs()
        self._check_sameness(sameness)
        self.finding.raise_errors()
        self._check_contradictions([*self._broken_parentages(), *self._unfit_pairs(usual_fits, stated_fits)])
        self.finding.raise_errors()
        if self.neighbourhood:
            self._check_neighbours(self.neighbourhood)
        else:
            self._warn_of_closer_pairs(int(log_likelihoods.argmax()), usual_fits, stated_fits)
        self.finding.raise_errors()
        self._warn_of_relatives(usual_fits)

    def warn_of_inconsistencies(self) -> None:
        """A pair of parents is named only where it adds to what each shows alone."""
        sentences = []
        named: dict[tuple[str, str], list[str]] = {}
        for parentage in self.parentages:
            alone = {locus for parent in parentage.parents for locus in named.get((parent, parentage.child), ())}
            if not alone.issuperset(parentage.inconsistent):
                sentences.append(parentage.sentence())
            if len(parentage.parents) == 1:
                named[parentage.parents[0], parentage.child] = parentage.inconsistent
        if sentences:
            self.finding.warning("inconsistent-loci", _GENOTYPES, _joined(sentences))

    def _compare_pairs(self) -> tuple[Floats, Floats, Floats]:
        """Log10 ratios for each pair: of being one genotype, of each usual relationship, and of each hypothesis's."""
        family = self.family
        sharing = np.empty((len(self.pairs), len(_USUAL) + len(self.states), 3))
        sharing[:, : len(_USUAL)] = _USUAL
        sharing[:, len(_USUAL) :] = self.stated_sharing
        fits, sameness = compare_pairs(family.genotypes, family.frequencies, self.pairs, sharing, spoilt_chance(family))
        return sameness, fits[:, : len(_USUAL)], fits[:, len(_USUAL) :]

    def _pair(self, pair: int) -> str:
        return listed([self.family.names[person] for person in self.pairs[pair]])

    def _check_sameness(self, sameness: Floats) -> None:
        for pair in _where(sameness > SUSPICIOUSLY_ALIKE + self.log10_pairs)[:MOST_SENTENCES]:
            person, other = self.pairs[pair]
            genotypes = np.sort(self.family.genotypes[:, person])  # loci by two alleles
            other_genotypes = np.sort(self.family.genotypes[:, other])
            is_compared = (genotypes[:, 0] != UNTYPED) & (other_genotypes[:, 0] != UNTYPED)
            same = (is_compared & (genotypes == other_genotypes).all(axis=1)).sum()
            problem = f"{self._pair(pair)} have the same genotype at {same:,} of {is_compared.sum():,} loci."
            advice = "Check that one sample was not entered as two people."
            if sameness[pair] > SAME_PROFILE + self.log10_pairs:
                advice += " If they are identical twins, or one person sampled twice, list them under identical."
                self.finding.misfit("same-profile", _GENOTYPES, problem, advice, Check.DIFFERENT_PEOPLE)
            else:
                self.finding.warning("same-profile", _GENOTYPES, f"{problem} That is rare even in a family. {advice}")

    def _broken_parentages(self) -> Iterator[Contradiction]:
        for parentage in self.parentages:
            if parentage.is_contradicted:
                yield Contradiction(parentage.states, f"{parentage.sentence()} That is more than mutation explains.")

    def _unfit_pairs(self, usual_fits: Floats, stated_fits: Floats) -> Iterator[Contradiction]:
        """Two kinds of pair are judged elsewhere: parents and children, and those whom no hypothesis relates."""
        is_judged = (self.stated_sharing[..., 1] != 1) & self.is_ever_related[:, None]
        leads = usual_fits.max(axis=1, keepdims=True) - stated_fits  # NaN for the inbred, who are not judged
        is_unfit = is_judged & (leads > FAR_BETTER + self.log10_pairs)
        # In a small family, only what contradicts every hypothesis is told here.
        is_telling = is_unfit.all(axis=1) if self.neighbourhood else is_unfit.any(axis=1)
        for pair in _where(is_telling):
            states = [state for state, unfit in zip(self.states, is_unfit[pair], strict=True) if unfit]
            yield Contradiction(states, self._fits_better(pair, usual_fits, leads[pair, is_unfit[pair]].min()))

    def _check_contradictions(self, contradictions: list[Contradiction]) -> None:
        shared = [sentence for states, sentence in contradictions if states == self.states]
        contradicted = {state for contradiction in contradictions for state in contradiction.states}
        if shared:
            problem = f"Every hypothesis takes for granted a relationship that the data contradict. {_joined(shared)}"
        elif self.neighbourhood:
            return  # its check says what would fit
        elif contradicted == set(self.states):
            against = [f"Against {listed(states)}: {sentence}" for states, sentence in contradictions]
            problem = f"The data contradict every hypothesis. {_joined(against)}"
        else:
            return
        advice = "Check that no samples or roles are swapped. Then mend the pedigrees, or leave that person out."
        self.finding.misfit("contradicted-relationship", _HYPOTHESES, problem, advice, Check.RELATIONSHIPS)

    def _check_neighbours(self, neighbourhood: Neighbourhood) -> None:
        """Refuse or warn if a relationship that no hypothesis states fits better, or about as well."""
        stated = [neighbour for neighbour in neighbourhood.neighbours if neighbour.states]
        unstated = [neighbour for neighbour in neighbourhood.neighbours if not neighbour.states]
        favoured = stated[0]
        rival = unstated[0] if unstated else favoured
        lead = rival.log10_fit - favoured.log10_fit
        alleged = shown(neighbourhood.alleged)
        as_rival = f"if {alleged} is {rival.words} of {shown(neighbourhood.child)}"
        advice = "Check the samples and roles, and add that as a hypothesis if it could be true."
        if self.has_roles:
            names = listed(rival.names, last="or")
            advice = f"Check the samples and roles, and weigh the relationship {names} too if it could be true."
        if parent := neighbourhood.swapped_parent(rival):
            advice = f"It would look so if {listed([neighbourhood.child, parent])} were swapped. {advice}"
        is_clear = favoured.log10_fit - stated[-1].log10_fit > CLEAR_LEAD
        # Beside an exclusion, it is no news that a distant relative cannot be told from a stranger.
        least_lead = 0.0 if favoured.names == ("unrelated",) else -ABOUT_AS_WELL

        if lead > ABOUT_AS_WELL:
            problem = f"The profiles fit {_times(lead)} better {as_rival} than under any hypothesis."
            if self._parenthood_stands(neighbourhood):
                advice = f"That can happen with a mutation, or if the child's parents are related. {advice}"
            elif lead > FAR_BETTER:
                self.finding.misfit("closer-fit", _HYPOTHESES, problem, advice, Check.RELATIONSHIPS)
                return
            self.finding.warning("closer-fit", _HYPOTHESES, f"{problem} {advice}")
            return
        if is_clear and rival is not favoured and lead > least_lead:
            problem = f"The profiles fit about as well {as_rival} as under {listed(favoured.states, last='or')}."
            self.finding.warning("closer-fit", _HYPOTHESES, f"{problem} The ratio says nothing against that. {advice}")
        if is_clear and len(favoured.kinds) > 1:
            problem = f"Locus by locus, the profiles fit as well whichever {alleged} is: {favoured.words}."
            self.finding.warning("closer-fit", _HYPOTHESES, f"{problem} These loci can hardly tell them apart.")

    def _warn_of_closer_pairs(self, favoured: int, usual_fits: Floats, stated_fits: Floats) -> None:
        """A larger family has too many neighbours to list, so the favoured hypothesis is judged a pair at a time."""
        leads = usual_fits.max(axis=1) - stated_fits[:, favoured]  # NaN for the inbred, who are not judged
        sentences = []
        for pair in _where(self.is_ever_related & (leads > ABOUT_AS_WELL + self.log10_pairs)):
            sentences.append(self._fits_better(pair, usual_fits, leads[pair]))
        if sentences:
            problem = f"The data favour {shown(self.states[favoured])}, but do not fit it well. {_joined(sentences)}"
            advice = "Check the samples, and add a pedigree with that relationship if it could be true."
            self.finding.warning("closer-fit", _HYPOTHESES, f"{problem} {advice}")

    def _fits_better(self, pair: int, usual_fits: Floats, log10_lead: float) -> str:
        better = list(USUAL_RELATIONSHIPS)[usual_fits[pair].argmax()]
        return f"The profiles of {self._pair(pair)} fit {_times(log10_lead)} better if they are {better}."

    def _parenthood_stands(self, neighbourhood: Neighbourhood) -> bool:
        """Whether a hypothesis makes one of the two a parent of the other, and Mendel's rule allows it.

        The child of incest is so like its parents that a sibling may fit better than its true father.
        """
        pair = {neighbourhood.alleged, neighbourhood.child}
        links = [link for link in self.parentages if link.child in pair and not pair.isdisjoint(link.parents)]
        return bool(links) and not any(link.is_contradicted for link in links)

    def _warn_of_relatives(self, usual_fits: Floats) -> None:
        sentences = []
        look_related = usual_fits.max(axis=1) > FAR_BETTER + self.log10_pairs
        for pair in _where(look_related & ~self.is_ever_related):
            better = list(USUAL_RELATIONSHIPS)[usual_fits[pair].argmax()]
            lead = _times(usual_fits[pair].max())
            problem = f"{self._pair(pair)} are unrelated under every hypothesis"
            sentences.append(f"{problem}, but their profiles fit {lead} better if they are {better}.")
        if sentences:
            advice = "Check the samples. If they are related, write that in the pedigrees: it may change the ratio."
            self.finding.warning("unstated-relationship", _HYPOTHESES, f"{_joined(sentences)} {advice}")


def _times(log10_ratio: float) -> str:
    """To the power of ten below, since the checks are rough."""
    power = int(log10_ratio)
    return f"over {10**power:,} times" if power < 10 else f"over 10^{power} times"


def _joined(sentences: list[str]) -> str:
    more = len(sentences) - MOST_SENTENCES
    if more > 0:
        sentences = [*sentences[:MOST_SENTENCES], f"There are {more:,} more."]
    return " ".join(sentences)
