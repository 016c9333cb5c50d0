"""A case's decisions and utilities as an influence diagram (Howard and Matheson 1984; Shachter 1986).

Whatever is known at one decision is remembered at the later ones. Decisions have uniform stand-in tables,
so one propagation gives the probability of every combination of states under every option.
"""

import graphlib
import math
import string
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from deciban.basics.arrays import Floats
from deciban.basics.diagnostics import CaseError, listed
from deciban.basics.limits import limits, past
from deciban.engine import Network
from deciban.inference.averaging import Averager, NoAverage
from deciban.inference.backward_induction import WeightedUtility, roll_back
from deciban.inference.dependence import TrialPriors, refuse_unweighted
from deciban.inference.structure import is_decision, observed
from deciban.model.exact import TableEngine
from deciban.model.model import Model
from deciban.model.parts import Values, Variable
from deciban.model.query import Query

TIE = 1e-12  # options this close, as a share of what is at stake in them, are equal
LARGEST_UTILITY = 1e300
MOST_STEERING = 16  # of the sums that are averaged, those that are held to the sampler's tolerance
MOST_AXES = 30  # numpy allows few more
MOST_INTEGRATED = 1024  # combinations of states, in a case with numeric nodes


class Prospects(NamedTuple):
    """Both have an axis for each variable of a diagram's sequence."""

    probabilities: Floats
    utility: WeightedUtility  # the probability times the utility to be expected


class _Sums(NamedTuple):
    """By row of a query. The last three are given its findings, and have an axis for each variable of the sequence."""

    log_evidence: Floats
    probabilities: Floats
    gains: Floats  # the probability times the positive utility to be expected
    losses: Floats  # likewise, the size of the negative


class InfluenceDiagram:
    """Refuses a case in which a finding depends on a decision that is still open."""

    def __init__(
        self,
        model: Model,
        told: Sequence[Variable] = (),
        hidden: Sequence[Variable] = (),
        averager: Averager | None = None,
    ) -> None:
        """Whatever the arcs say, `told` is known before any decision, and `hidden` is never known.

        With an `averager`, the uncertain numbers are averaged out.
        """
        self.model = model
        self._averager = averager
        self.query = model.query([model.findings])
        self.error = 0.0  # the largest so far, as a share of a probability, where numeric nodes were integrated
        self.sampling_error = 0.0  # likewise, where uncertain numbers were sampled
        self.sequence = [variable for variable in _sequence(model, told) if variable not in hidden]
        self.is_decided = [is_decision(variable) for variable in self.sequence]
        self.decisions = [variable for variable in self.sequence if is_decision(variable)]

        above_findings = model.ancestors([evidence.variable for evidence in model.findings])
        already_taken = [decision for decision in self.decisions if decision.index in above_findings]
        refuse_unweighted(model, "A finding", already_taken)
        model.diagnostics.raise_errors()
        if sum(float(np.abs(utility.values).max()) for utility in model.utilities) > LARGEST_UTILITY:
            message = "The utilities are too large to add up. Give them in a larger unit."
            raise model.diagnostics.refusal("bad-value", model.utilities[0].pointer, message)
        roots = [root for root in model.unweighted if not is_decision(root)]
        self.trials = TrialPriors(model, roots, "The expected utility")

    def prospects_under(self, log_likelihoods: Floats) -> Prospects:
        """Given the findings and each of these rows, which are each array's first axis."""
        sums = self._averaged(self._averager, log_likelihoods) if self._averager else None
        if sums is None:
            sums = self._sums(self.query.under_each(log_likelihoods), {})
        stakes = sums.gains + sums.losses
        return Prospects(sums.probabilities, WeightedUtility(sums.gains - sums.losses, stakes * max(TIE, self.error)))

    def _sums(self, query: Query, values: Values) -> _Sums:
        """`values` are the parameters that differ from the case's, for each row."""
        model = self.model
        sequence = [variable.index for variable in self.sequence]
        probabilities, log_evidence = self._joint(query, sequence)
        gains = np.zeros_like(probabilities)
        losses = np.zeros_like(probabilities)
        for utility in model.utilities:
            # Weigh each of its values by its probability, and sum over the parents that are never known.
            family = list(dict.fromkeys([*sequence, *utility.parents]))
            joint, _ = self._joint(query, family)
            amounts = model.compute(utility.formula, values) if utility.formula and values else utility.values
            amounts = amounts.reshape(-1, *(len(model.variables[parent].states) for parent in utility.parents))
            axes = [0, *(1 + family.index(parent) for parent in utility.parents)]
            gains += _weighted_sum(joint, np.maximum(amounts, 0), axes, probabilities.ndim)
            losses += _weighted_sum(joint, np.maximum(-amounts, 0), axes, probabilities.ndim)
        return _Sums(log_evidence, probabilities, gains, losses)

    def _averaged(self, averager: Averager, log_likelihoods: Floats) -> _Sums | None:
        """Each sum is averaged jointly with the findings, and then divided by their mean probability."""
        row_count = len(log_likelihoods)

        def joint_logs(query: Query, values: Values) -> Floats:
            tiled = {name: np.tile(column, row_count) for name, column in values.items()}
            log_evidence, *given_findings = self._sums(query.under_each(log_likelihoods), tiled)
            shares = [np.ones((len(log_evidence), 1)), *(part.reshape(len(part), -1) for part in given_findings)]
            with np.errstate(divide="ignore"):
                logs = np.log(np.hstack(shares)) + log_evidence[:, None]
            return logs.reshape(row_count, len(query), -1).transpose(1, 2, 0).reshape(len(query), -1)

        shape = [len(variable.states) for variable in self.sequence]
        steering = min(row_count * (1 + 3 * math.prod(shape)), MOST_STEERING)
        nodes = [*(variable.id for variable in self.sequence), *(utility.node.id for utility in self.model.utilities)]
        means = averager.mean_logs(self.model, nodes, joint_logs, steering)
        if isinstance(means, NoAverage):
            message = f"The expected utilities hold at the stated values only. They were not averaged: {means.reason}."
            self.model.diagnostics.warning("not-integrated", "/analyses/decision", message)
            self._averager = None
            return None
        self.sampling_error = max(self.sampling_error, means.error)
        logs = means.logs.reshape(-1, row_count).T
        parts = _shares(logs[:, 1:], logs[:, 0]).reshape(row_count, 3, *shape)
        return _Sums(logs[:, 0], *parts.swapaxes(0, 1))

    def prospects(self) -> Prospects:
        """Given the case's findings, with the utility as one part. Refuses if they need a prior that the case lacks."""
        probabilities, utility = self.prospects_under(self.trials.log_priors)
        # The trials are compared in units of the largest utility or, where gains and losses cancel, of the stakes.
        least_unit = 1e-3 * utility.error.max() / max(TIE, self.error)
        unit = max(np.abs(utility.value).max(), least_unit) or 1.0
        self.trials.prior_free(utility.value / unit)
        return Prospects(self.trials.prior_free(probabilities), utility.map(lambda trials: trials[0, ..., None]))

    def best_expected_utility(self) -> WeightedUtility:
        """Of the best policy, in arrays of length one."""
        return roll_back(self.prospects().utility, self.is_decided, np.ones(1)).expected_utility

    def _joint(self, query: Query, family: list[int]) -> tuple[Floats, Floats]:
        """P(family | findings), with an axis for the rows and one for each member; and log P(findings) by row."""
        model = self.model
        sizes = [len(model.variables[index].states) for index in family]
        cells = math.prod(sizes)
        if cells * len(query) > limits().cells or len(family) > MOST_AXES:
            raise _too_wide(model, family, cells, past("cells"))
        if model.traits.gives_slopes:
            log_joint, log_total = _joint_from_slopes(model, query, family, cells)
        elif cells <= MOST_INTEGRATED:
            log_joint, log_total = self._joint_from_queries(query, family, sizes)
        else:
            raise _too_wide(model, family, cells, f"With numeric nodes the limit is {MOST_INTEGRATED:,}.")
        return _shares(log_joint, log_total).reshape(len(query), *sizes), log_total

    def _joint_from_queries(self, query: Query, family: list[int], sizes: list[int]) -> tuple[Floats, Floats]:
        """As `_joint_from_slopes`, but each combination of states is a query of its own."""
        model = self.model
        masks = np.zeros((math.prod(sizes), model.state_count))
        for mask, states in zip(masks, np.ndindex(*sizes), strict=True):
            for index, size, state in zip(family, sizes, states, strict=True):
                mask[model.columns(model.variables[index])] = np.where(np.arange(size) == state, 0.0, -np.inf)
        propagation = model.propagate(query.under_each(masks))
        self.error = max(self.error, 2 * float(propagation.errors.max()))
        log_joint = propagation.log_evidence.reshape(-1, len(query)).T
        return log_joint, np.logaddexp.reduce(log_joint, axis=1)


def _shares(logs: Floats, log_totals: Floats) -> Floats:
    """Each row of `logs` over its total. An impossible row stays all zeros."""
    return np.exp(logs - np.where(log_totals > -np.inf, log_totals, 0.0)[:, None])


def _weighted_sum(joint: Floats, values: Floats, value_axes: list[int], kept: int) -> Floats:
    """Of `joint` times `values`, which lie along these of its axes, over all but the first `kept` axes."""
    axes = (string.ascii_uppercase + string.ascii_lowercase)[: joint.ndim]
    of_values = "".join(axes[axis] for axis in value_axes)
    total: Floats = np.einsum(f"{axes},{of_values}->{axes[:kept]}", joint, values)
    return total


def _joint_from_slopes(model: Model, query: Query, family: list[int], cells: int) -> tuple[Floats, Floats]:
    """log P(family, findings) by row and combination of states, and log P(findings) by row.

    The family is given a new child with one state. The slopes in that child's table are the joint probabilities.
    """
    network = model.network
    child = Variable("the decisions", len(model.variables), ["any"], "/nodes", None)
    with_child = Network.of(
        [*network.sizes, 1],
        [*(variable.parents for variable in model.variables), family],
        [*network.first_cell, len(network.cells)],
        np.append(network.cells, np.ones(cells)),
        np.flatnonzero(network.logarithmic).tolist(),
    )
    engine = TableEngine(with_child, [*model.variables, child])
    padded = Query(np.pad(query.log_likelihood, [(0, 0), (0, 1)]), cells=query.cells)
    propagation = engine.propagate(padded, model.diagnostics, slopes=[child])
    return propagation.log_slopes, propagation.log_evidence


def _sequence(model: Model, told: Sequence[Variable]) -> list[Variable]:
    """What is learnt and decided, in order, but for the variables whose state is known already."""
    known = observed(model.findings) | {variable.index for variable in model.variables if len(variable.states) == 1}
    sequence = list(told)
    for decision in _decisions_in_order(model):
        assert decision.node
        sequence += [model.scope.nodes[name] for name in decision.node.parents]
        sequence.append(decision)
    return [variable for variable in dict.fromkeys(sequence) if variable.index not in known]


def _decisions_in_order(model: Model) -> list[Variable]:
    """As the arcs order them, and otherwise as they are written."""
    waiting = [root for root in model.unweighted if is_decision(root)]
    earlier = _decisions_above(model)
    ordered: list[Variable] = []
    while waiting:
        ready = next(decision for decision in waiting if earlier[decision.id] <= {decision, *ordered})
        waiting.remove(ready)
        ordered.append(ready)
    if any(first not in earlier[second.id] for first, second in pairwise(ordered)):
        names = [decision.id for decision in ordered]
        message = f"The arcs do not fix the order of the decisions. They were taken as written: {listed(names)}."
        model.diagnostics.note("decision-order", ordered[0].pointer, message, nodes=names)
    return ordered


def _decisions_above(model: Model) -> dict[str, set[Variable]]:
    """For each node, the decisions among itself and its ancestors. The network lacks the arcs into decisions."""
    nodes = model.scope.nodes
    parents = {name: variable.node.parents for name, variable in nodes.items() if variable.node}
    above: dict[str, set[Variable]] = {}
    for name in graphlib.TopologicalSorter(parents).static_order():
        above[name] = {decision for parent in parents[name] for decision in above[parent]}
        if is_decision(nodes[name]):
            above[name].add(nodes[name])
    return above


def _too_wide(model: Model, family: list[int], cells: int, limit: str) -> CaseError:
    names = [model.variables[index].id for index in family]
    message = f"The decisions need a table of {cells:,} cells, over {listed(names)}. {limit} Give them fewer parents."
    return model.diagnostics.refusal("too-large", "/nodes", message, nodes=names)
