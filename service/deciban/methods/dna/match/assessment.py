"""A single-source trace, compared with one person."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from deciban.basics.arrays import Bools, Floats
from deciban.methods.dna import given_trace, profiles
from deciban.methods.dna.coancestry import BELOW_ONE
from deciban.methods.dna.lineup import Lineup, searching
from deciban.methods.dna.linked_relatives import EACH_SHARING, LinkedRelatives
from deciban.methods.dna.loci import panel_of
from deciban.methods.dna.lone_alleles import check_homozygotes
from deciban.methods.dna.match import checks
from deciban.methods.dna.match.inputs import PERSON, MatchInputs
from deciban.methods.dna.match.likelihood import likelihood_function
from deciban.methods.dna.panel import Marker, Panel
from deciban.methods.dna.profiles import TypedSample
from deciban.methods.dna.sharing import Sharing, read_sharing
from deciban.methods.dna.working import DnaWorking
from deciban.methods.finding import Assessment, LabFinding, LogLikelihoods
from deciban.methods.searching import Fault, Places, Simulation
from deciban.methods.working import Working

_COMPLETE = "The trace is from one person, shows both alleles at every locus used, and was typed without error."
_PARTIAL = (
    "The trace is from one person and was typed without error. A lone allele of a partial profile may have any partner."
)
_TWO_P = "The 2p rule was used."
_TWO_P_OF_ONE = "The 2p rule was used. If the person has a second allele there, it overstates the match."
_NO_MUTATION = "No allele mutates between relatives."


def assess(finding: LabFinding) -> Assessment:
    inputs = MatchInputs.read(finding.inputs)
    sharing = [read_sharing(finding, ("hypotheses", state), written) for state, written in finding.hypotheses.items()]
    panel = panel_of(finding, inputs, _profiles(finding, inputs), weighs_partial=True)
    trace = panel.people[0]
    is_compared = len(panel.people) > 1
    check_homozygotes(panel, trace, 'If alleles dropped out, state "partial": true, or use dna_mixture.')
    linked = LinkedRelatives(panel, inputs, list(finding.hypotheses.values()))
    has_partial = checks.warn_of_partial(panel, trace, _TWO_P if is_compared else _TWO_P_OF_ONE)
    if is_compared:
        checks.check_compared(panel)
        has_partial |= checks.warn_of_partial(panel, panel.people[1], "Every partner is allowed for.")
    theta_column = finding.proportion("theta", inputs.theta, BELOW_ONE)
    if inputs.partial is not None:
        finding.settings["partial"] = "true" if inputs.partial else "false"
    finding.record_confirmed()

    def likelihood_of(weighed: Panel, markers: Sequence[Marker], sharings: Sequence[Sharing]) -> LogLikelihoods:
        shown = weighed.people[0]
        # With one profile for both, the person is given a lone allele twice, which makes the match count least.
        person = weighed.people[1] if is_compared else shown._replace(partial=())
        return likelihood_function(markers, shown, person, sharings, theta_column)

    def by_sharing(weighed: Panel, values: Floats, loci: Sequence[int]) -> Floats:
        return likelihood_of(weighed, [weighed.markers[locus] for locus in loci], EACH_SHARING)(values)

    unlinked = likelihood_of(panel, panel.markers, sharing)

    def log_likelihoods(values: Floats) -> Floats:
        return unlinked(values) + linked.by_locus(lambda _, loci: by_sharing(panel, values, loci))

    def weigh_variants(values: Floats, lineup: Lineup) -> Floats:
        logs: Floats = likelihood_of(lineup.panel, lineup.panel.markers, sharing)(values[None])[0]
        return logs

    def exclusions_in_doubt(
        weighed: Panel, values: Floats, logs: Floats, summed: Callable[[Floats], Floats]
    ) -> Iterator[tuple[Fault, Bools]]:
        """Those that only a lone allele rules out. `summed` makes `logs`, profiles by states, from the loci's."""
        if inputs.partial is False or not (logs == -np.inf).any():
            return

        def logs_with(trace: TypedSample, person: TypedSample) -> Floats:
            return summed(likelihood_function(weighed.markers, trace, person, sharing, theta_column)(values[None])[0])

        partial_trace = _as_partial(weighed.people[0])
        person = weighed.people[1] if is_compared else partial_trace._replace(partial=())
        if inputs.partial is None:
            yield checks.EXCLUDED_BY_DEFAULT, checks.is_excluded_by_default(logs, logs_with(partial_trace, person))
        # Among relatives, one allele in common is no sign that the person's profile is partial.
        same = [state for state, chances in enumerate(sharing) if chances.two == 1]
        if same and is_compared:
            logs_if_partial = logs_with(partial_trace, _as_partial(person))
            yield checks.EXCLUDED_BY_LONE_ALLELE, checks.is_excluded_by_default(logs[:, same], logs_if_partial[:, same])

    def explain(values: Floats, logs: Floats, common: Working) -> DnaWorking:
        totals = logs.sum(axis=0)
        for fault, is_in_doubt in exclusions_in_doubt(panel, values, totals[None], _as_one_profile):
            if is_in_doubt.any():
                raise finding.refusal(fault.code, ("inputs",), " ".join([*panel.exclusions(logs), fault.message]))
        panel.report_exclusions(logs, "drop-out and drop-in with dna_mixture")
        if is_compared:
            checks.check_drop_outs(panel, sharing, totals[None], _as_one_profile)
            checks.check_left_out_loci(panel, sharing, totals)
            checks.warn_of_same_profile(panel, sharing, totals)
        return panel.working(common, logs)

    def weigh(values: Floats, lineup: Lineup) -> Floats:
        logs = lineup.summed(weigh_variants(values, lineup))
        for fault, is_in_doubt in exclusions_in_doubt(lineup.panel, values, logs, lineup.summed):
            for profile in np.flatnonzero(is_in_doubt).tolist():
                lineup.faults.setdefault(profile, fault)
        checks.check_drop_outs(lineup.panel, sharing, logs, lineup.summed)
        return logs + linked.by_profile(lineup, lambda _, loci: by_sharing(lineup.panel, values[None], loci)[0])

    def simulate(values: Floats, simulation: Simulation) -> Places:
        return given_trace.simulate(
            panel, inputs, simulation, values[theta_column], lambda lineup: weigh_variants(values, lineup)
        )

    assumptions = [_PARTIAL if has_partial else _COMPLETE, linked.assumption()]
    if is_compared and any(chances.one for chances in sharing):
        assumptions.append(_NO_MUTATION)
    search = searching(panel, inputs, weigh, simulate)
    return Assessment(log_likelihoods, explain, assumptions, panel.observations, search)


def _profiles(finding: LabFinding, inputs: MatchInputs) -> list[TypedSample]:
    """The trace and then the person, or the one profile that both show."""
    if inputs.profile is not None and (inputs.trace is not None or inputs.person is not None):
        message = 'Give either the "profile" that both show, or the "trace" and the "person".'
        raise finding.refusal("conflicting-fields", ("inputs", "profile"), message)
    name, given = ("trace", inputs.trace) if inputs.profile is None else ("profile", inputs.profile)
    assert given is not None  # the schema asks for one of them
    trace = profiles.one_profile(finding, ("inputs", name), given, name)
    if inputs.partial:
        trace = _as_partial(trace)
    if inputs.profile is not None and PERSON not in finding.stand_ins:
        return [trace]

    path = ("inputs", PERSON)
    person = None if inputs.person is None else profiles.one_profile(finding, path, inputs.person, PERSON)
    if PERSON in finding.open_places:
        person = profiles.in_open_place(finding, path, PERSON, person)
    if person is None:
        message = 'This needs the "person" to compare with the trace. If they are known to match, call it "profile".'
        raise finding.refusal("missing-field", ("inputs",), message)
    return [trace, person]


def _as_one_profile(logs_by_locus: Floats) -> Floats:
    totals: Floats = logs_by_locus.sum(axis=0, keepdims=True)
    return totals


def _as_partial(sample: TypedSample) -> TypedSample:
    return sample._replace(partial=sample.alleles.keys())
