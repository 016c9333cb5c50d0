"""What must hold of a mixture's data before any hypothesis is weighed against another."""

import itertools
from collections.abc import Iterable

import numpy as np

from deciban.basics.arrays import Floats
from deciban.basics.diagnostics import listed, shown
from deciban.methods.dna.lone_alleles import check_homozygotes
from deciban.methods.dna.mixture.inputs import MixtureInputs
from deciban.methods.dna.mixture.likelihood import Mixture
from deciban.methods.dna.panel import Marker, Panel
from deciban.methods.dna.profiles import TypedSample, load_samples
from deciban.methods.dna.tails import BEYOND_CHANCE, chance_of_at_least
from deciban.methods.files.nomenclature import Alleles
from deciban.methods.finding import LabFinding, LogLikelihoods
from deciban.methods.inputs import SampleReference

_SAME_PERSON = 1e-9  # the match probability below which two equal profiles are one person's
_DOUBTFUL = 1e-3
_ALLOWING = 0.5  # a drop-out or drop-in under which whatever it can explain is possible
_Peaks = tuple[Marker, Alleles]  # what one replicate shows at one locus


def point_to_heights(finding: LabFinding, replicates: list[TypedSample]) -> None:
    """Warn if a replicate's file has peak heights, which this method passes over."""
    for replicate in replicates:
        if replicate.origin and load_samples(finding, replicate.path, replicate.origin.data).has_heights:
            problem = f"{shown(replicate.origin.data)} has peak heights, which this method does not weigh."
            advice = 'The method "dna_peaks" does, and needs no chance of drop-out.'
            finding.warning("heights-unused", ("inputs", "replicates"), f"{problem} {advice}")


def check_profiles(panel: Panel) -> None:
    """Refuse a sample that is used twice, two people with one profile, and a person with no usable genotypes."""
    finding = panel.finding
    origins: set[SampleReference] = set()
    for sample in panel.samples:
        origin = sample.origin
        if origin is None:
            continue
        if origin in origins:
            used = f"The sample {shown(origin.sample)} of {shown(origin.data)}"
            problem = f"{used} is used twice among the replicates and people."
            advice = 'List each replicate once, as {"data": ..., "sample": ...}, and no reference among them.'
            finding.error("repeated-profile", sample.path, f"{problem} {advice}")
        origins.add(origin)
    finding.raise_errors()
    for person in panel.people:
        awaits_search = not person.alleles and person.name in finding.open_places
        if not awaits_search and not any(person.alleles.get(marker.key) for marker in panel.markers):
            finding.error("no-loci", person.path, f"{shown(person.name)} is typed at none of the loci used.")
        check_homozygotes(panel, person, f"Check that no column of {shown(person.name)} was lost.")
    for first, second in itertools.combinations(panel.people, 2):
        if _match_probability(panel, first, second) < _SAME_PERSON:
            problem = f"{shown(first.name)} and {shown(second.name)} have the same profile."
            advice = "Check the samples. If they are identical twins, name only one: alleles cannot tell them apart."
            finding.error("repeated-profile", second.path, f"{problem} {advice}")
    finding.raise_errors()


def _match_probability(panel: Panel, first: TypedSample, second: TypedSample) -> float:
    """Of the genotypes that both have, for unrelated people; or 1 if they differ anywhere."""
    probability = 1.0
    for marker in panel.markers:
        genotype = first.alleles.get(marker.key)
        other_genotype = second.alleles.get(marker.key)
        if not genotype or not other_genotype:
            continue
        if set(genotype) != set(other_genotype):
            return 1.0
        orders = len(set(genotype))
        probability *= orders * marker.seen[genotype[0]] * marker.seen[genotype[-1]]
    return probability


def refuse_exclusion_by_default(
    inputs: MixtureInputs, panel: Panel, log_likelihoods: LogLikelihoods, values: Floats, logs: Floats
) -> None:
    """A default of 0 never rules out a hypothesis: the laboratory must say that it means it."""
    unstated = _unstated(inputs)
    if not unstated or logs.min() > -np.inf:
        return
    allowing = values.copy()
    allowing[[column for column, scalar in enumerate(panel.finding.scalars) if scalar.name in unstated]] = _ALLOWING
    [allowing_logs] = log_likelihoods(allowing[None])
    is_excluded_by_default = (logs.min(axis=0) == -np.inf) & (allowing_logs.min(axis=0) > -np.inf)
    sentences = panel.exclusions(np.where(is_excluded_by_default, logs, 0))
    if sentences:
        advice = f"That rests on a default. State {listed(unstated)}: 0 if you mean it."
        raise panel.finding.refusal("missing-field", ("inputs",), " ".join([*sentences, advice]))


def refuse_search_by_default(inputs: MixtureInputs, panel: Panel, logs: Floats) -> None:
    """Nor does a default rule anyone out of a search. `logs` are profiles by states."""
    unstated = _unstated(inputs)
    if unstated and logs.min() == -np.inf:
        message = f"The search would rule people out by a default. State {listed(unstated)}: 0 if you mean it."
        raise panel.finding.refusal("missing-field", ("inputs",), message)


def _unstated(inputs: MixtureInputs) -> list[str]:
    settings = {"drop_out": inputs.drop_out, "drop_in": inputs.drop_in}
    return [name for name, setting in settings.items() if setting is None]


def check_fit(mixture: Mixture, panel: Panel, values: Floats) -> None:
    """A ratio between hypotheses that are all wrong means nothing."""
    doubts = _misfits(mixture, panel, values, _DOUBTFUL)
    if len(doubts) < len(mixture.hypotheses):
        return
    finding = panel.finding
    advice = "Check the samples and remove stutter, or state more contributors, or a drop_out or drop_in that fits."
    misfits = _misfits(mixture, panel, values, BEYOND_CHANCE)
    if len(misfits) == len(mixture.hypotheses):
        message = " ".join(["No hypothesis fits the trace.", *misfits, advice])
        raise finding.refusal("mixture-misfit", ("hypotheses",), message)
    message = " ".join(["No hypothesis fits the trace well.", *doubts, advice])
    finding.warning("doubtful-fit", ("hypotheses",), message)


def _misfits(mixture: Mixture, panel: Panel, values: Floats, least_chance: float) -> list[str]:
    """A sentence for each hypothesis that needs drop-ins or drop-outs with less than that chance."""
    peaks = [
        (marker, replicate.alleles[marker.key])
        for marker in panel.markers
        for replicate in panel.replicates
        if marker.key in replicate.alleles
    ]
    sentences = []
    people = dict(zip(mixture.names, panel.people, strict=True))
    drop_in = values[mixture.drop_in_column]
    for hypothesis, columns in zip(mixture.hypotheses, mixture.drop_outs, strict=True):
        contributors = [people[name] for name in columns.known]
        drop_outs = [values[column] for column in columns.known.values()]
        reason = _too_many_alleles(peaks, contributors, hypothesis.unknowns, drop_in, least_chance)
        if reason is None:
            reason = _too_many_missing(peaks, contributors, drop_outs, least_chance)
        if reason is not None:
            sentences.append(f"Under {shown(hypothesis.state)}, {reason}.")
    return sentences


def _too_many_alleles(
    peaks: list[_Peaks], contributors: list[TypedSample], unknowns: int, drop_in: float, least_chance: float
) -> str | None:
    """Why drop-in cannot explain the alleles that the contributors leave over; or None if it can.

    The count is the least that any genotypes of the unknowns would need, so a true hypothesis is seldom doubted.
    """
    crowded = []  # a locus for each replicate that needs a drop-in there
    for marker, alleles in peaks:
        if len(alleles) > 2 * unknowns:
            left_over = set(alleles)
            untyped = unknowns
            for person in contributors:
                genotype = person.alleles.get(marker.key)
                if genotype:
                    left_over.difference_update(genotype)
                else:
                    untyped += 1
            if len(left_over) > 2 * untyped:
                crowded.append(marker.name)
    if chance_of_at_least(len(crowded), len(peaks), len(peaks) * drop_in) >= least_chance:
        return None
    loci = listed(dict.fromkeys(crowded))
    return f"its contributors cannot give all the alleles at {loci}, which is too many for a drop-in of {drop_in:g}"


def _too_many_missing(
    peaks: list[_Peaks], contributors: list[TypedSample], drop_outs: Iterable[float], least_chance: float
) -> str | None:
    """Why drop-out cannot explain the alleles of a known contributor that the trace lacks; or None if it can."""
    for person, drop_out in zip(contributors, drop_outs, strict=True):
        shows = [allele in alleles for marker, alleles in peaks for allele in set(person.alleles.get(marker.key, ()))]
        missing = shows.count(False)
        if chance_of_at_least(missing, len(shows), len(shows) * drop_out) < least_chance:
            problem = f"an allele of {shown(person.name)} is missing {missing} of {len(shows)} times"
            return f"{problem}, which is too often for a drop-out of {drop_out:g}"
    return None
