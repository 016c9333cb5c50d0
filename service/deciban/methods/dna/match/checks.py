"""What must hold of a trace and a person before a match between them is weighed."""

import itertools
import math
from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np

from deciban.basics.arrays import Bools, Floats
from deciban.basics.diagnostics import listed, shown
from deciban.methods.dna.match.inputs import TWO_P
from deciban.methods.dna.match.likelihood import is_partial
from deciban.methods.dna.panel import Panel, Reason
from deciban.methods.dna.profiles import TypedSample
from deciban.methods.dna.sharing import Sharing
from deciban.methods.files.nomenclature import UNCALLED
from deciban.methods.searching import Fault

_FAR_WORSE = math.log(1e-3)  # than the likelihood of 1 that the person has
EXCLUDED_BY_DEFAULT = Fault(
    "missing-field",
    "A hypothesis is ruled out only because a lone allele of the trace is read as a homozygote. "
    'State "partial": true if its partner may have dropped out, or false if not.',
)
EXCLUDED_BY_LONE_ALLELE = Fault(
    "incomplete-profile",
    "The person is ruled out only because a lone allele of theirs is read as a homozygote. If it is one, write it "
    'twice. If its partner may have dropped out, write INC beside it in the file, or list its locus under "partial" in '
    "the data set.",
)


def is_excluded_by_default(logs: Floats, logs_if_partial: Floats) -> Bools:
    """By profile, from log likelihoods as profiles by states."""
    flags: Bools = ((logs == -np.inf) & (logs_if_partial > -np.inf)).any(axis=1)
    return flags


def warn_of_partial(panel: Panel, profile: TypedSample, treatment: str) -> bool:
    """Returns whether it has any lone allele that may have lost its partner."""
    if not profile.partial:
        return False
    loci = [marker.name for marker in panel.markers if is_partial(profile, marker.key)]
    if loci:
        problem = f"{shown(profile.name)} is partial, so the lone allele at {listed(loci, 30)} may be one of two."
        panel.finding.warning("lone-allele", profile.path, f"{problem} {treatment}")
    return bool(loci)


def check_drop_outs(panel: Panel, sharing: Sequence[Sharing], logs: Floats, summed: Callable[[Floats], Floats]) -> None:
    """Refuse the 2p rule where the person has an allele that the trace lacks.

    With a drop-out d, a person ab has the ratio 1 / (2p + p² (1 - d) / d) for a lone a. That is below 1 / 2p whatever d
    is. `logs` are profiles by states, and `summed` adds up the markers for each profile.
    """
    trace, person = panel.people
    if not trace.partial:
        return
    lacks = [
        is_partial(trace, marker.key) and not set(person.alleles.get(marker.key, ())) <= set(trace.alleles[marker.key])
        for marker in panel.markers
    ]
    related = [state for state, chances in enumerate(sharing) if chances.none < 1]
    needs_drop_out = summed(np.array(lacks, np.float64)[:, None])[:, 0] > 0
    is_possible = logs > -np.inf
    is_contested = is_possible.sum(axis=1) > 1  # otherwise the answer is an exclusion, whatever the rule
    if (needs_drop_out & is_contested & is_possible[:, related].any(axis=1)).any():
        loci = dict.fromkeys(marker.name for marker in itertools.compress(panel.markers, lacks))
        problem = (
            f"At {listed(loci, 30)}, the trace shows one allele and lacks another that the person has. The 2p rule "
            "can then overstate the ratio, by more the rarer drop-out is."
        )
        advice = 'Use "dna_mixture" with one contributor and a drop_out, which may be "maximum likelihood".'
        panel.finding.misfit("incomplete-profile", ("inputs",), problem, advice, TWO_P)
        panel.finding.raise_errors()


def check_compared(panel: Panel) -> None:
    """Refuse one sample in both places, and two profiles that have no locus in common."""
    trace, person = panel.people
    if trace.origin and trace.origin == person.origin:
        problem = f"The sample {shown(trace.name)} stands as both the trace and the person."
        raise panel.finding.refusal("repeated-profile", person.path, f"{problem} Name each one's own sample.")
    if not person.alleles and panel.finding.open_places:
        return
    if not any(trace.alleles.get(marker.key) and person.alleles.get(marker.key) for marker in panel.markers):
        message = "There is no locus that can be used at which both the trace and the person have alleles."
        raise panel.finding.refusal("no-loci", ("inputs",), message)


def warn_of_same_profile(panel: Panel, sharing: Sequence[Sharing], logs: Floats) -> None:
    """Where only relatives are weighed, a full match means that the person is a far better account than any of them.

    `logs` are the natural log likelihoods of the hypotheses.
    """
    trace, person = panel.people
    if logs.max() > _FAR_WORSE or any(chances.two == 1 for chances in sharing):
        return
    keys = [marker.key for marker in panel.markers if trace.alleles.get(marker.key)]
    if all(set(trace.alleles[key]) == set(person.alleles.get(key, ())) for key in keys):
        problem = f"The trace and {shown(person.name)} have the same alleles at all {len(keys)} loci."
        advice = 'That fits the person, or an identical twin, far better than any hypothesis here. Weigh "same" too.'
        panel.finding.warning("repeated-profile", person.path, f"{problem} {advice}")


def check_left_out_loci(panel: Panel, sharing: Sequence[Sharing], logs: Floats) -> None:
    """Refuse if a locus that cannot be used rules out a hypothesis that the others allow. Warn if one left out does.

    `logs` are the natural log likelihoods of the hypotheses, from the loci that were used.
    """
    finding = panel.finding
    trace, person = panel.people
    most_shared = {locus: _most_shared(trace, person, locus.key) for locus in panel.left_out}
    for state, chances, log in zip(finding.states, sharing, logs, strict=True):
        against = [locus for locus, most in most_shared.items() if not any(chances[: most + 1])]
        if chances.two < 1:  # a relative may be of the other sex
            against = [locus for locus in against if locus.reason is not Reason.SEX_MARKER]
        if log == -np.inf or not against:
            continue
        problem = f"Under {shown(state)} the alleles at {listed([locus.name for locus in against], 30)} cannot occur"
        if any(locus.has_unused_alleles for locus in against):
            advice = "Supply their frequencies or sizes, or name them in exclude_loci to go on without them."
            finding.error("telling-locus", ("inputs",), f"{problem}, and the answer would not count them. {advice}")
        else:
            finding.warning("telling-locus", ("inputs",), f"{problem}. The finding leaves them out of the answer.")
    finding.raise_errors()


def _most_shared(trace: TypedSample, person: TypedSample, key: str) -> int:
    """How many alleles the two could have in common at a locus. One that is missing or not sized could be any."""
    known = []
    for sample in (trace, person):
        calls = sample.alleles.get(key, ())
        is_homozygous = len(calls) == 1 and key not in sample.partial
        known.append(Counter(call for call in calls * (2 if is_homozygous else 1) if call not in UNCALLED))
    if any(alleles.total() > 2 for alleles in known):
        return 2  # it is no genotype, and may be a column of something else
    return min(2, 4 - (known[0] | known[1]).total())
