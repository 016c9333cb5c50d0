"""The semi-continuous model of a mixture, as in LRmix (Haned, Slooten and Gill 2012)."""

from deciban.basics.arrays import Floats
from deciban.methods.dna import given_trace, profiles
from deciban.methods.dna.coancestry import BELOW_ONE
from deciban.methods.dna.lineup import Lineup, searching
from deciban.methods.dna.linked_relatives import LinkedRelatives
from deciban.methods.dna.loci import panel_of
from deciban.methods.dna.mixture import checks, genotype_sum
from deciban.methods.dna.mixture.drop_outs import TRIALS, DropOuts, with_estimates
from deciban.methods.dna.mixture.hypotheses import named_people, relatedness, resolve, warn_of_unlike
from deciban.methods.dna.mixture.inputs import MixtureHypothesis, MixtureInputs
from deciban.methods.dna.mixture.left_out_loci import check_left_out_loci
from deciban.methods.dna.mixture.likelihood import Mixture, by_sharing, likelihood_function
from deciban.methods.dna.working import DnaWorking
from deciban.methods.finding import Assessment, LabFinding
from deciban.methods.searching import Places, Simulation
from deciban.methods.working import Working

_PRESENCE = "Only the presence of alleles is used: peak heights, stutter and degradation are not modelled."
_DROP_OUT = "Each copy of an allele drops out independently, with one chance at all loci and in all replicates."
_NO_DROP_OUT = "No allele drops out."
_ESTIMATED = (
    "The estimated drop-out is the one that makes the trace likeliest, found under each hypothesis in turn. "
    "The ratio makes no allowance for the uncertainty of those estimates."
)
_REPLICATES = ("inputs", "replicates")


def assess(finding: LabFinding) -> Assessment:
    inputs = MixtureInputs.read(finding.inputs)
    written = {state: MixtureHypothesis.read(hypothesis) for state, hypothesis in finding.hypotheses.items()}
    people = named_people(finding, inputs.references, written)
    drop_outs = DropOuts(finding, inputs, people)
    replicates = profiles.replicates(finding, _REPLICATES, inputs.replicates)
    checks.point_to_heights(finding, replicates)

    hypotheses = [
        resolve(finding, state, written[state], people.typed, has_theta=bool(inputs.theta)) for state in written
    ]
    mixture = Mixture(
        names=list(people.typed),
        hypotheses=hypotheses,
        theta_column=finding.proportion("theta", inputs.theta, BELOW_ONE),
        drop_in_column=finding.proportion("drop_in", 0 if inputs.drop_in is None else inputs.drop_in),
        drop_outs=[drop_outs.columns(one, written[one.state].unknown_drop_out) for one in hypotheses],
    )
    drop_outs.warn_of_unused()

    typed = list(people.typed.values())
    panel = panel_of(finding, inputs, typed, replicates, ignores_off_ladder=inputs.ignore_off_ladder)
    checks.check_profiles(panel)
    linked = LinkedRelatives(panel, inputs, [hypothesis.kind_of_relative for hypothesis in hypotheses])
    unlinked = likelihood_function(mixture, panel, times=TRIALS if drop_outs.estimated else 1)

    def at_drop_outs(rows: Floats) -> Floats:
        return unlinked(rows) + linked.by_locus(lambda state, loci: by_sharing(mixture, panel, state, loci)(rows))

    def completed(values: Floats) -> Floats:
        """Rows of the scalars' values, with any estimates after them."""
        return with_estimates(at_drop_outs, values, len(hypotheses)) if drop_outs.estimated else values

    def explain(values: Floats, logs: Floats, common: Working) -> DnaWorking:
        [row] = completed(values[None])
        checks.refuse_exclusion_by_default(inputs, panel, at_drop_outs, row, logs)
        panel.report_exclusions(logs, "drop-out and drop-in")
        checks.check_fit(mixture, panel, row)
        warn_of_unlike(finding, hypotheses)
        check_left_out_loci(panel, lambda rough: likelihood_function(mixture, rough)(row[None])[0], logs)
        for state, estimate in zip(finding.states, row[len(values) :].tolist(), strict=False):
            if state in drop_outs.estimated:
                common.settings[f"estimated drop_out under {state}"] = estimate
        return panel.working(common, logs)

    def weigh_variants(values: Floats, lineup: Lineup) -> Floats:
        logs: Floats = likelihood_function(mixture, lineup.panel)(completed(values[None]))[0]
        return logs

    def weigh(values: Floats, lineup: Lineup) -> Floats:
        logs = lineup.summed(weigh_variants(values, lineup))
        checks.refuse_search_by_default(inputs, panel, logs)
        rows = completed(values[None])
        return logs + linked.by_profile(
            lineup, lambda state, loci: by_sharing(mixture, lineup.panel, state, loci)(rows)[0]
        )

    def simulate(values: Floats, simulation: Simulation) -> Places:
        theta = values[mixture.theta_column]
        return given_trace.simulate(panel, inputs, simulation, theta, lambda lineup: weigh_variants(values, lineup))

    assumptions = [_PRESENCE, _DROP_OUT if drop_outs.is_any_stated else _NO_DROP_OUT]
    if drop_outs.estimated:
        assumptions.append(_ESTIMATED)
    assumptions.append(relatedness(hypotheses, linked))
    return Assessment(
        lambda values: at_drop_outs(completed(values)),
        explain,
        assumptions,
        panel.observations,
        searching(panel, inputs, weigh, simulate, screens=bool(drop_outs.estimated)),
    )


def warm_up() -> None:
    genotype_sum.warm_up()
