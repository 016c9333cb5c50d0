"""The probability of each state of each node, given all the findings.

A case that asks for them has them from the pass that answers its questions, in `operations/answering.py`.
"""

from collections.abc import Sequence

from deciban.basics.arrays import Floats
from deciban.basics.audience import Audience
from deciban.basics.figures import probability_figures
from deciban.basics.graphs import with_descendants
from deciban.basics.records import Record
from deciban.case.nodes import NodeKind
from deciban.inference.analysis import CaseAnalysis
from deciban.inference.beliefs import posteriors
from deciban.inference.dependence import refuse_unweighted, trial_beliefs, varies
from deciban.inference.numeric_marginals import numeric_marginals
from deciban.inference.result import Marginals, MixedMarginals
from deciban.integration.posterior import Detail
from deciban.model.model import Model
from deciban.model.parts import Variable


class MarginalsOptions(Record):
    nodes: Sequence[str] | None = None  # by default, all


class _ForReport(MarginalsOptions):
    """No case can ask for these, so no result holds them."""


def marginals(model: Model, options: MarginalsOptions) -> Marginals:
    nodes = watched_nodes(model, options)
    model.diagnostics.raise_errors()
    discrete = [node for node in nodes if not node.is_numeric]
    (of_discrete,) = discrete_marginals(discrete, posteriors(model, [model.findings], discrete).logs)
    return completed(model, nodes, of_discrete, Detail.SKETCH if isinstance(options, _ForReport) else Detail.FULL)


def watched_nodes(model: Model, options: MarginalsOptions) -> list[Variable]:
    """The nodes that the options name. An unknown name is left out, and recorded as an error."""
    if options.nodes is None:
        return list(model.scope.nodes.values())
    named = [
        model.scope.node(name, f"/analyses/marginals/nodes/{index}", model.diagnostics)
        for index, name in enumerate(options.nodes)
    ]
    return [node for node in named if node]


def discrete_marginals(nodes: Sequence[Variable], log_probabilities: Floats) -> list[Marginals]:
    """The marginals of each row, from log probabilities by row and state of the nodes."""
    by_row = []
    for probabilities in probability_figures(log_probabilities).tolist():
        # Making the dictionaries costs more than the inference, and these loops are quicker than `zip`.
        by_node: Marginals = {}
        column = 0
        for node in nodes:
            by_state = {}
            for state in node.states:
                by_state[state] = probabilities[column]
                column += 1
            by_node[node.id] = by_state
        by_row.append(by_node)
    return by_row


def completed(
    model: Model, nodes: Sequence[Variable], of_discrete: Marginals, detail: Detail = Detail.FULL
) -> Marginals:
    """The marginals of all `nodes`, in their order. An error is recorded if any needs a missing prior."""
    if model.unweighted:
        _check_priors(model, nodes)
    if model.traits.has_every_table:
        return of_discrete
    model.diagnostics.raise_errors()
    of_numeric = numeric_marginals(model, [node for node in nodes if node.is_numeric], detail)
    of_all = of_discrete | of_numeric
    return MixedMarginals({node.id: of_all[node.id] for node in nodes})


def _check_priors(model: Model, nodes: Sequence[Variable]) -> None:
    """Refuse marginals that would come from a stand-in table."""
    watched = model.discrete_causes(nodes)
    culprits = [root for root in model.unweighted if varies(trial_beliefs(model, model.findings, [root], watched))]
    refuse_unweighted(model, "A marginal", culprits)


def _for_report(model: Model, audience: Audience) -> MarginalsOptions | None:
    """A court's diagram has bars, but not on what follows from a decision that is still open."""
    if audience is not Audience.COURT:
        return None
    open_decisions = [root.id for root in model.unweighted if root.node and root.node.kind is NodeKind.DECISION]
    if not open_decisions:
        return _ForReport()
    undecided = with_descendants(open_decisions, model.case.nodes)
    return _ForReport(nodes=[name for name in model.scope.nodes if name not in undecided])


MARGINALS = CaseAnalysis(
    name="marginals",
    title="The bars of the network\u2019s diagram",
    options=MarginalsOptions,
    part=Marginals,
    run=marginals,
    for_report=_for_report,
)
