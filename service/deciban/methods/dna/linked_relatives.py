"""Linked loci in a trace that may come from a relative, for the methods that weigh each locus by itself.

Given how many alleles the two relatives share by descent at each locus, the loci are independent. Linkage changes only
the joint chances of those two numbers.
"""

import functools
from collections.abc import Callable, Sequence

import numpy as np

from deciban.basics.arrays import Floats
from deciban.methods.dna.inputs import DnaInputs
from deciban.methods.dna.kinship import linkage
from deciban.methods.dna.lineup import Lineup
from deciban.methods.dna.panel import Panel
from deciban.methods.dna.sharing import RELATIVES, Sharing, WrittenSharing

EACH_SHARING = (Sharing(1, 0, 0), Sharing(0, 1, 0), Sharing(0, 0, 1))
# From a state and the positions of some markers, to natural log likelihoods as any rows by those by `EACH_SHARING`.
BySharing = Callable[[int, Sequence[int]], Floats]


def _half_siblings(recombination: float) -> float:
    """The parent's two transmissions both recombine, or neither does."""
    return (recombination**2 + (1 - recombination) ** 2) / 2


def _grandparents(recombination: float) -> float:
    return (1 - recombination) / 2


def _uncles(recombination: float) -> float:
    return (1 - recombination) * _half_siblings(recombination) + recombination / 4


def _cousins(recombination: float) -> float:
    return (1 - recombination) ** 2 * _half_siblings(recombination) / 2 + recombination**2 / 8


# The chance of sharing an allele at both loci, for those who are related through one parent.
_AT_BOTH = {
    "half_sibling": _half_siblings,
    "cousin": _cousins,
    **dict.fromkeys(("grandparent", "grandchild"), _grandparents),
    **dict.fromkeys(("uncle", "aunt", "nephew", "niece"), _uncles),
}
_SIBLING = "sibling"


@functools.lru_cache(maxsize=256)
def _joint_sharing(kind: str, recombination: float) -> Floats:
    """The chances of sharing 0, 1 and 2 alleles at one locus, by those at the other."""
    joint = np.zeros((3, 3))
    if kind == _SIBLING:  # who are half siblings through each parent
        through_one = _joint_sharing("half_sibling", recombination)[:2, :2]
        for (first, second), chance in np.ndenumerate(through_one):
            joint[first : first + 2, second : second + 2] += chance * through_one
        return joint
    both = _AT_BOTH[kind](recombination)
    only_one = RELATIVES[kind].sharing.one - both
    joint[:2, :2] = [[1 - both - 2 * only_one, only_one], [only_one, both]]
    return joint


class LinkedRelatives:
    """What linkage adds to a finding's log likelihoods. Raises `CaseError` if the stated pairs are faulty."""

    def __init__(self, panel: Panel, inputs: DnaInputs, relatives: Sequence[WrittenSharing | None]) -> None:
        """`relatives` are by state. A parent or a child shares one allele everywhere, so linkage changes nothing."""
        finding = panel.finding
        self._states = len(relatives)
        self._stated = linkage.read_pairs(finding, inputs)
        self._kinds = {
            state: kind
            for state, kind in enumerate(relatives)
            if isinstance(kind, str) and (kind == _SIBLING or kind in _AT_BOTH)
        }
        self._names = {marker.key: marker.name for marker in panel.markers}
        self._pairs = linkage.pairs_among(self._stated, self._names) if self._kinds else []
        if self._kinds:
            typed = {key for sample in panel.samples for key in sample.alleles}
            linkage.check_stated_loci(finding, inputs, self._names, typed)
            if inputs.linkage is None:
                linkage.remark_on_default(finding, self._pairs, (), self._names)
        # Three chances do not say by what line the two are related. That matters only if the sharing is uncertain.
        has_unnamed = any(max(kind) < 1 for kind in relatives if not isinstance(kind, str | None))
        if has_unnamed and self._stated:
            linkage.warn_of_unmodelled(panel)
        if (has_unnamed or self._kinds) and inputs.linkage is None:
            linkage.check_dense_panel(finding, len(self._names))

    def assumption(self) -> str:
        return linkage.assumption(self._pairs, self._names) if self._pairs else "The loci are independent."

    def by_locus(self, by_sharing: BySharing) -> Floats | float:
        """To add to any rows by loci by states. The second locus of a pair is then weighed given the first."""
        if not self._pairs:
            return 0.0
        keys = list(self._names)
        firsts = [keys.index(pair.first) for pair in self._pairs]
        seconds = [keys.index(pair.second) for pair in self._pairs]
        by_state = {state: by_sharing(state, firsts + seconds) for state in self._kinds}
        rows = next(iter(by_state.values())).shape[:-2]
        added = np.zeros((*rows, len(keys), self._states))
        for state, logs in by_state.items():
            for index, pair in enumerate(self._pairs):
                joint = _joint_sharing(self._kinds[state], pair.recombination)
                first = logs[..., index, :]
                second = logs[..., len(firsts) + index, :]
                added[..., seconds[index], state] = _log_factor(joint, first, second)
        return added

    def by_profile(self, lineup: Lineup, by_sharing: BySharing) -> Floats:
        """To add to a search's profiles by states. The markers of `by_sharing` are the lineup's, and it has no rows."""
        added = np.zeros((len(lineup.loci), self._states))
        for pair in linkage.pairs_among(self._stated, set(lineup.keys)):
            for state, kind in self._kinds.items():
                first, second = (_of_profiles(lineup, key, state, by_sharing) for key in (pair.first, pair.second))
                added[:, state] += _log_factor(_joint_sharing(kind, pair.recombination), first, second)
        return added


def _of_profiles(lineup: Lineup, key: str, state: int, by_sharing: BySharing) -> Floats:
    """Profiles by `EACH_SHARING`, at one locus."""
    variants = [variant for variant, own_key in enumerate(lineup.keys) if own_key == key]
    logs = np.zeros((len(lineup.keys) + 1, len(EACH_SHARING)))  # a locus that is not weighed picks the last row
    logs[variants] = by_sharing(state, variants)
    return logs.take(lineup.variants[key], axis=0)


def _log_factor(joint: Floats, first_logs: Floats, second_logs: Floats) -> Floats:
    """The pair's likelihood over the product of its loci's. Each locus is any rows by `EACH_SHARING`."""
    sharing = joint.sum(axis=0)
    first = _in_proportion(first_logs, sharing)
    second = _in_proportion(second_logs, sharing)
    with np.errstate(divide="ignore"):
        log_factor: Floats = np.log(((first @ joint) * second).sum(axis=-1))
    return log_factor


def _in_proportion(logs: Floats, sharing: Floats) -> Floats:
    """The likelihoods over their mean under that sharing. A locus that cannot occur gets ones, and changes nothing."""
    with np.errstate(divide="ignore", invalid="ignore"):
        log_mean = np.logaddexp.reduce(logs + np.log(sharing), axis=-1, keepdims=True)
        return np.exp(np.where((log_mean > -np.inf) & (sharing > 0), logs - log_mean, 0.0))
