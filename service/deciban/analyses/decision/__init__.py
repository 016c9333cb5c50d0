"""What to decide: from the cost of each wrong verdict, or from decision and utility nodes.

Both choose whatever has the best expected consequences, given the findings (Lindley 1985).
"""

from deciban.analyses.decision.policies import Flip, Policy, Situation, best_policies
from deciban.analyses.decision.verdicts import Costs, ExpectedCosts, Verdict, verdict
from deciban.basics.audience import Audience
from deciban.basics.figures import error_figure
from deciban.basics.records import ABSENT, Absent, Figure, Record, StatedError
from deciban.inference.analysis import CaseAnalysis
from deciban.inference.averaging import Averager
from deciban.inference.influence import InfluenceDiagram
from deciban.inference.options import warn_unused
from deciban.inference.structure import is_decision
from deciban.model.model import Model

__all__ = ["DECISION", "Costs", "Decision", "ExpectedCosts", "Flip", "Policy", "Situation", "Verdict"]

POINTER = "/analyses/decision"
EQUAL_COSTS = Costs(wrongly_for=1, wrongly_against=1)


class DecisionOptions(Record):
    costs: Costs | None = None


class Decision(Record):
    """The first two fields are for verdicts on the questions, and the rest for a case with utility nodes."""

    costs: Costs | Absent = ABSENT
    verdicts: list[Verdict] | Absent = ABSENT
    expected_utility: Figure | Absent = ABSENT
    numerical_error: StatedError | Absent = ABSENT
    decisions: list[Policy] | Absent = ABSENT


def decision(model: Model, options: DecisionOptions) -> Decision:
    has_decisions = any(is_decision(root) for root in model.unweighted)
    if has_decisions and not model.utilities and options.costs is None:
        message = "The decisions have nothing to go by. Add a utility node, or give the cost of each wrong verdict."
        raise model.diagnostics.refusal("missing-field", POINTER, message)

    result = Decision()
    if options.costs is not None or not model.utilities:
        result.costs = options.costs or EQUAL_COSTS
        result.verdicts = [verdict(model, question, result.costs) for question in model.questions]
        if options.costs is None:
            _withhold_verdicts(model, result.verdicts)
    if not model.questions:
        warn_unused(model, "decision", options, ["costs"], "the case asks no question to give a verdict on")

    if model.utilities:
        diagram = InfluenceDiagram(model, averager=Averager.of(model))
        result.expected_utility, result.decisions = best_policies(diagram)
        if model.traits.states_error or diagram.sampling_error:
            result.numerical_error = error_figure(diagram.error + diagram.sampling_error)
    return result


def _withhold_verdicts(model: Model, verdicts: list[Verdict]) -> None:
    """Equal costs are the civil standard of proof, which no one should be judged by unasked."""
    for on_equal_costs in verdicts:
        on_equal_costs.best = None
    if verdicts:
        message = "No costs of a wrong verdict were given, so no verdict is named. Give the option costs."
        model.diagnostics.warning("costs-needed", POINTER, message)


def _for_report(model: Model, audience: Audience) -> DecisionOptions | None:
    return DecisionOptions() if audience is Audience.COURT and model.utilities else None


DECISION = CaseAnalysis(
    name="decision",
    title="The best decision",
    options=DecisionOptions,
    part=Decision,
    run=decision,
    for_report=_for_report,
)
