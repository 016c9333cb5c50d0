"""The chance of some people's genotypes under each of several pedigrees, loops included."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from deciban.basics.arrays import Floats
from deciban.basics.diagnostics import listed
from deciban.basics.records import ABSENT
from deciban.methods.dna.coancestry import BELOW_ONE
from deciban.methods.dna.kinship import drop_out, linkage, mutation, routes, search, simulation
from deciban.methods.dna.kinship.by_locus import read_by_locus
from deciban.methods.dna.kinship.family import Family
from deciban.methods.dna.kinship.fit import Fit
from deciban.methods.dna.kinship.inputs import KinshipInputs, MutationModel
from deciban.methods.dna.kinship.interpolation import interpolated
from deciban.methods.dna.kinship.left_out_loci import check_left_out_loci
from deciban.methods.dna.kinship.likelihood import Kinship, PedigreeLikelihood
from deciban.methods.dna.kinship.linkage import Pair
from deciban.methods.dna.kinship.parentage import ALWAYS_EXPLAINED, FULL_PROFILE
from deciban.methods.dna.kinship.pedigrees import read_hypotheses
from deciban.methods.dna.kinship.people import typed_people
from deciban.methods.dna.kinship.working import KinshipWorking, LinkedPair
from deciban.methods.dna.lineup import searching
from deciban.methods.dna.loci import panel_of
from deciban.methods.dna.panel import Panel, Reason
from deciban.methods.finding import Assessment, LabFinding
from deciban.methods.searching import Searching
from deciban.methods.working import Working, ratios

_MUTATION = "An allele may mutate in every transmission of a pedigree, from untyped founders too, as in forrel."
_NO_MUTATION = "No allele mutates."
_SILENT = "silent_allele_frequency"
# As means over a profile. These are several times those of the worst common locus.
_HIGHEST_MUTATION_RATE = 0.03
_HIGHEST_SILENT_FREQUENCY = 0.08


def assess(finding: LabFinding) -> Assessment:
    inputs = KinshipInputs.read(finding.inputs)
    hypotheses = read_hypotheses(finding, inputs.roles)
    people = typed_people(finding, inputs, hypotheses)
    kinship = Kinship(
        finding=finding,
        names=list(people),
        hypotheses=hypotheses,
        theta_column=finding.proportion("theta", inputs.theta, BELOW_ONE),
        silent=read_by_locus(finding, _SILENT, inputs.silent_allele_frequency, ("inputs", _SILENT), BELOW_ONE),
        mutation=mutation.read_mutation(finding, inputs.mutation),
        drop_outs=drop_out.read_drop_outs(finding, inputs, people),
        pairs=linkage.read_pairs(finding, inputs),
    )
    samples = [drop_out.as_weighed(sample) if name in kinship.drop_outs else sample for name, sample in people.items()]
    panel = panel_of(finding, inputs, samples)
    finding.record_confirmed()
    locus_names = {marker.key: marker.name for marker in panel.markers}
    linkage.check_stated_loci(finding, inputs, locus_names, [locus.key for locus in panel.left_out])
    pairs = linkage.pairs_among(kinship.pairs, locus_names)
    if inputs.linkage is None and kinship.may_feel_linkage():
        linkage.check_dense_panel(finding, len(locus_names))
    likelihood = PedigreeLikelihood(kinship, panel, pairs)
    affordable = likelihood.affordable_pairs() if inputs.linkage is None and pairs else pairs
    too_costly = [pair for pair in pairs if pair not in affordable]
    if too_costly:
        inputs = linkage.leave_out_one_of_each(too_costly, panel, inputs)
        locus_names = {marker.key: marker.name for marker in panel.markers}
        pairs = affordable
        kinship = replace(kinship, pairs=pairs)
        likelihood = PedigreeLikelihood(kinship, panel, pairs)
    _name_unused_figures(kinship, locus_names)

    def explain(values: Floats, logs: Floats, common: Working) -> Working:
        by_state = logs.sum(axis=0)
        fit = Fit(finding, likelihood.family(values), hypotheses, inputs.roles)
        fit.check(by_state)
        if inputs.mutation is None:
            _refuse_exclusion_by_default(panel, logs)
        panel.report_exclusions(logs, "mutation")
        check_left_out_loci(kinship, panel, by_state)
        fit.warn_of_inconsistencies()
        _warn_of_percentages(finding, fit.family)
        if inputs.linkage is None and (pairs or too_costly) and kinship.may_feel_linkage():
            dropped = [locus.name for locus in panel.left_out if locus.reason is Reason.LINKED]
            linkage.remark_on_default(finding, pairs, dropped, locus_names)
        if finding.is_brief:
            return common
        return KinshipWorking(
            **panel.working(common, logs).fields(),
            genotypes=_genotypes(kinship, panel),
            linkage=_linked_pairs(likelihood, values, pairs, locus_names),
            pedigrees={hypothesis.state: hypothesis.members() for hypothesis in hypotheses},
            parentage=[parentage.working() for parentage in fit.parentages],
            neighbours=fit.neighbourhood.working() if fit.neighbourhood else ABSENT,
        )

    assumptions = [
        linkage.assumption(pairs, locus_names),
        drop_out.assumption(list(kinship.drop_outs)),
        _NO_MUTATION if kinship.mutation.model is MutationModel.NONE else _MUTATION,
        *(f"{listed(group)} have one genotype, which counts once." for group in inputs.identical),
    ]
    log_likelihoods = interpolated(likelihood.log_likelihoods)
    for_search = _searching(kinship, inputs, panel, pairs)
    return Assessment(log_likelihoods, explain, assumptions, panel.observations, for_search, as_weighed=panel)


def warm_up() -> None:
    mutation.warm_up()
    routes.warm_up()


def _searching(kinship: Kinship, inputs: KinshipInputs, panel: Panel, pairs: list[Pair]) -> Searching:
    offer = searching(
        panel,
        inputs,
        lambda values, lineup: search.weigh(kinship, values, lineup, is_mutation_stated=inputs.mutation is not None),
        lambda values, request: simulation.simulate(kinship, panel, pairs, values, request),
    )
    if not kinship.drop_outs:
        return offer
    return offer._replace(weigh=lambda values, places: offer.weigh(values, search.as_weighed(kinship, places)))


def _name_unused_figures(kinship: Kinship, keys: Collection[str]) -> None:
    unused = {setting.path: setting.unused(keys) for setting in kinship.settings() if setting.names}
    for path, names in unused.items():
        if names:
            kinship.finding.note("passed-over", path, f"The answer does not use the loci {listed(names)}.")


def _warn_of_percentages(finding: LabFinding, family: Family) -> None:
    """Published rates are often percentages. Typed as proportions, they would explain away an exclusion."""
    settings = [
        ("mutation", "mutation rate", family.mutation_rate, _HIGHEST_MUTATION_RATE),
        (_SILENT, "frequency of silent alleles", family.silent_frequency, _HIGHEST_SILENT_FREQUENCY),
    ]
    for field, words, mean, highest in settings:
        if mean > highest and len(family.loci) >= FULL_PROFILE:
            problem = f"The {words} averages {mean:.3g}, or {100 * mean:.3g}%, which is far more than is usual."
            advice = f"That can hide an exclusion. If {mean:.3g}% is meant, write {mean / 100:.3g}."
            finding.warning("unusual-setting", ("inputs", field), f"{problem} {advice}")


def _refuse_exclusion_by_default(panel: Panel, logs: Floats) -> None:
    """No default may decide whether one or two inconsistent loci of a full profile exclude."""
    if len(panel.markers) < FULL_PROFILE or logs.min() > -np.inf:
        return
    inconsistent_loci = (logs == -np.inf).sum(axis=0)  # by state
    sentences = panel.exclusions(np.where(inconsistent_loci <= ALWAYS_EXPLAINED, logs, 0))
    if sentences:
        advice = f"Mutation could explain so few. {mutation.STATE_A_MODEL}"
        raise panel.finding.refusal("missing-field", ("inputs",), " ".join([*sentences, advice]))


def _genotypes(kinship: Kinship, panel: Panel) -> dict[str, dict[str, list[str]]]:
    """As they are weighed. A homozygote has its allele twice, but someone whose alleles may drop out has it once."""
    genotypes = {}
    for name, person in zip(kinship.names, panel.people, strict=True):
        calls = [(marker.name, person.alleles.get(marker.key)) for marker in panel.markers]
        if name in kinship.drop_outs:
            genotypes[name] = {locus: list(dict.fromkeys(alleles)) for locus, alleles in calls if alleles}
        else:
            genotypes[name] = {locus: [alleles[0], alleles[-1]] for locus, alleles in calls if alleles}
    return genotypes


def _linked_pairs(
    likelihood: PedigreeLikelihood, values: Floats, pairs: list[Pair], locus_names: dict[str, str]
) -> list[LinkedPair]:
    if not pairs:
        return []
    [alone], [together] = likelihood.weighing(values[None])
    unlinked = alone.take(likelihood.first, axis=0) + alone.take(likelihood.second, axis=0)
    both = ratios(np.concatenate([together, unlinked]))
    return [
        LinkedPair(
            loci=[locus_names[pair.first], locus_names[pair.second]],
            recombination=pair.recombination,
            log10_lr=linked.log10_lr,
            log10_likelihoods=linked.log10_likelihoods,
            log10_lr_unlinked=apart.log10_lr,
        )
        for pair, linked, apart in zip(pairs, both, both[len(pairs) :], strict=False)
    ]
