"""The gamma model of a mixture's peak heights, with each hypothesis at its most likely fit."""

from collections.abc import Sequence

import numpy as np

from deciban.basics.arrays import Floats
from deciban.basics.diagnostics import in_series
from deciban.methods.dna import given_trace
from deciban.methods.dna.coancestry import BELOW_ONE
from deciban.methods.dna.lineup import Lineup, searching
from deciban.methods.dna.linked_relatives import LinkedRelatives
from deciban.methods.dna.loci import panel_of
from deciban.methods.dna.mixture.checks import check_profiles
from deciban.methods.dna.mixture.hypotheses import Hypothesis, named_people, relatedness, resolve, warn_of_unlike
from deciban.methods.dna.mixture.inputs import MixtureHypothesis
from deciban.methods.dna.mixture.left_out_loci import check_left_out_loci
from deciban.methods.dna.panel import Panel
from deciban.methods.dna.peaks import cautions, checks, describing, screening
from deciban.methods.dna.peaks.contributors import check_count
from deciban.methods.dna.peaks.inputs import PeaksInputs, Stutter
from deciban.methods.dna.peaks.likelihood import Likelihood, Rates
from deciban.methods.dna.peaks.mixture import Mixture
from deciban.methods.dna.peaks.one_more import with_one_more
from deciban.methods.dna.peaks.peak_check import Checked
from deciban.methods.dna.peaks.trace_data import TraceData
from deciban.methods.dna.peaks.working import HypothesisFit, PeaksWorking
from deciban.methods.finding import Assessment, LabFinding, Scalar
from deciban.methods.searching import Places, Simulation
from deciban.methods.working import Working

_GAMMA = (
    "A peak's height varies as a gamma distribution about a mean in proportion to the DNA that gives it. That mean, "
    "its variation and each contributor's share are the same at every locus and in every replicate."
)
_FITTED = (
    "Those quantities are set, under each hypothesis, to the values that make the peaks most probable. The ratio makes "
    "no allowance for their uncertainty."
)
_UNEQUAL = "The hypotheses differ in their number of contributors. The ratio makes no allowance for the extra shares."
_STUTTER = {
    Stutter.NONE: "No peak is stutter.",
    Stutter.BACK: "Every allele loses the same share of its height to stutter, one repeat shorter.",
    Stutter.BOTH: "Every allele loses the same shares of its height to stutter, one repeat shorter and one longer.",
}
_DEGRADED = "Heights change by one factor for every 100 bases of a fragment's size."
_UNDEGRADED = "Heights do not depend on a fragment's size."
_LEAST_DROP_IN_RATE = 1e-6


def assess(finding: LabFinding) -> Assessment:
    inputs = PeaksInputs.read(finding.inputs)
    data = TraceData(finding, inputs)  # first, since a trace without heights shows that files were swapped
    written = {state: MixtureHypothesis.read(hypothesis) for state, hypothesis in finding.hypotheses.items()}
    people = named_people(finding, inputs.references, written).typed
    hypotheses = [resolve(finding, state, written[state], people, has_theta=bool(inputs.theta)) for state in written]
    for hypothesis in hypotheses:
        check_count(finding, hypothesis)
    _declare_settings(finding, inputs)
    defaults = _note_defaults(finding, inputs)

    panel = panel_of(finding, inputs, list(people.values()), data.samples, ignores_off_ladder=inputs.ignore_off_ladder)
    check_profiles(panel)
    linked = LinkedRelatives(panel, inputs, [hypothesis.kind_of_relative for hypothesis in hypotheses])
    data.check(panel)
    mixture = Mixture(panel, data.trace(panel), list(people), hypotheses, linked)

    def explain(values: Floats, logs: Floats, common: Working) -> PeaksWorking:
        return _explain(mixture, data, Rates(*values.tolist()), logs, common)

    def weigh(values: Floats, lineup: Lineup) -> Floats:
        return screening.screen(mixture, Rates(*values.tolist()), lineup)

    def simulate(values: Floats, simulation: Simulation) -> Places:
        rates = Rates(*values.tolist())
        return given_trace.simulate(
            panel, inputs, simulation, rates.theta, lambda lineup: screening.weigh_variants(mixture, rates, lineup)
        )

    return Assessment(
        mixture.log_likelihoods,
        explain,
        [*_assumptions(inputs, hypotheses, linked), *defaults],
        panel.observations,
        searching(panel, inputs, weigh, simulate, screens=True),
    )


def _declare_settings(finding: LabFinding, inputs: PeaksInputs) -> None:
    """The scalars are in the order of `Rates`."""
    finding.proportion("theta", inputs.theta, BELOW_ONE)
    finding.proportion("drop_in", inputs.drop_in, BELOW_ONE)
    finding.scalar(Scalar("drop_in_rate", inputs.drop_in_rate, ("inputs", "drop_in_rate"), low=_LEAST_DROP_IN_RATE))
    finding.settings["stutter"] = inputs.stutter.value
    finding.settings["degradation"] = "fitted" if inputs.degradation else "none"
    finding.record_confirmed()


def _note_defaults(finding: LabFinding, inputs: PeaksInputs) -> list[str]:
    """The same sentence stands among the assumptions, so that a report has it."""
    in_words = {
        "drop_in": f"drop_in is {inputs.drop_in}",
        "drop_in_rate": f"drop_in_rate is {inputs.drop_in_rate}",
        "stutter": "back and forward stutter are fitted",
        "degradation": "degradation is fitted",
    }
    unstated = [words for name, words in in_words.items() if name not in finding.inputs]
    if not unstated:
        return []
    sentence = f"These settings are defaults, and not the laboratory's own: {in_series(unstated)}."
    finding.note("default-used", ("inputs",), sentence)
    return [sentence]


def _assumptions(inputs: PeaksInputs, hypotheses: Sequence[Hypothesis], linked: LinkedRelatives) -> list[str]:
    assumptions = [_GAMMA, _STUTTER[inputs.stutter], _DEGRADED if inputs.degradation else _UNDEGRADED, _FITTED]
    if len({hypothesis.contributor_count for hypothesis in hypotheses}) > 1:
        assumptions.append(_UNEQUAL)
    return [*assumptions, relatedness(hypotheses, linked)]


def _explain(mixture: Mixture, data: TraceData, rates: Rates, logs: Floats, common: Working) -> PeaksWorking:
    panel = mixture.panel
    finding = panel.finding
    panel.report_exclusions(logs, "drop-in")
    fits = mixture.fitted(rates)
    possible = [fitted for fitted in fits if fitted.is_possible]
    checked = {fitted.hypothesis.state: Checked(fitted) for fitted in possible}
    one_more = with_one_more(mixture, possible)
    checks.check_fit(finding, list(checked.values()), one_more)
    cautions.warn_of_misleading(mixture, list(checked.values()), one_more)
    warn_of_unlike(finding, mixture.hypotheses)

    def weigh_roughly(rough: Panel) -> Floats:
        trace = data.trace(rough)
        by_state = [
            Likelihood(trace, mixture.people(hypothesis, rough), rates).by_locus(maximum.sketch.fit)
            for hypothesis, _, maximum in fits
        ]
        return np.stack(by_state, axis=1)

    check_left_out_loci(panel, weigh_roughly, logs)
    described: dict[str, HypothesisFit | None] = dict.fromkeys(finding.states)
    for state, of_state in checked.items():
        log_likelihood = float(logs[:, finding.states.index(state)].sum())
        described[state] = describing.described(of_state, log_likelihood, one_more.get(state))
    return PeaksWorking(**panel.working(common, logs).fields(), fits=described)
