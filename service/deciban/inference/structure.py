"""What can be read from a model's arcs and tables, with no propagation."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from deciban.basics.arrays import Floats
from deciban.basics.graphs import Partition, reachable
from deciban.case.nodes import NodeKind
from deciban.language.syntax import COMPARISONS, Call, Expression, names_in, walk
from deciban.model.model import Model
from deciban.model.parts import ALTERNATIVE, PROPOSITION, Evidence, Question, Variable


def relevant_variables(model: Model, question: Question, findings: Iterable[Evidence]) -> set[int]:
    """The indices of the variables whose tables enter the joint probability of a side and these findings."""
    return model.ancestors([question.variable, *(evidence.variable for evidence in findings)])


def pinned(question: Question) -> set[int]:
    """The indices of the variables that each side puts in a single state. Their priors cancel from the ratio."""
    if question.variable.node is not None:  # the question is about that one node
        is_single = question.sides.count(PROPOSITION) == question.sides.count(ALTERNATIVE) == 1
        return {question.variable.index} if is_single else set()
    if len(question.allowed) < 2:
        return set()
    proposition, alternative = question.allowed
    return {index for index in proposition if sum(proposition[index]) == sum(alternative.get(index, ())) == 1}


def with_ancestors(model: Model, names: Iterable[str]) -> set[str]:
    """The ids of these nodes and of all that they depend on, by the arcs of the case."""
    return reachable(names, lambda name: _parents_of(model, name))


def nodes_in_ratio(model: Model, question: Question, findings: Sequence[Evidence]) -> set[str]:
    """The ids of the nodes whose tables or expressions may enter the ratio. Any other cancels from it.

    A chain of arcs links each to a finding that is weighed, without passing through a node that the question pins.
    """
    pinned_indices = pinned(question)
    known = {name for name in question.written.nodes if model.scope.nodes[name].index in pinned_indices}
    observed_nodes = [evidence.variable.id for evidence in findings]
    # A table links a node with its parents. A pinned node's table still links those with each other.
    neighbours: dict[str, list[str]] = defaultdict(list)
    for name in with_ancestors(model, [*question.written.nodes, *observed_nodes]):
        for parent in _parents_of(model, name):
            if parent not in known:
                neighbours[name].append(parent)
                neighbours[parent].append(name)
    unpinned = sorted(question.written.nodes - known)  # which the question itself links
    for name in unpinned:
        neighbours[name] += unpinned
    weighed = [evidence.variable.id for evidence in findings if not evidence.background]
    return reachable([name for name in weighed if name not in known], neighbours.__getitem__)


def _parents_of(model: Model, name: str) -> Sequence[str]:
    variable = model.scope.nodes.get(name)
    if variable is None:  # a utility, which is no variable of the network
        return next(utility.node.parents for utility in model.utilities if utility.node.id == name)
    return variable.node.parents if variable.node else ()


def is_certain(evidence: Evidence) -> bool:
    """Whether a finding rules out every state but one."""
    return evidence.log_likelihood.count(-math.inf) == len(evidence.log_likelihood) - 1


def observed(findings: Iterable[Evidence]) -> set[int]:
    """The indices of the variables that a finding puts in a single state."""
    return {evidence.variable.index for evidence in findings if is_certain(evidence)}


def may_be_a_mixture(
    model: Model, question: Question | None, findings: Sequence[Evidence], moving: Collection[str]
) -> bool:
    """Whether, given a side, the findings' density may be a sum of unlike densities that these parameters move.

    A narrow one among them can then hide under a broad one.
    """
    nodes = [model.scope.nodes[name] for name in with_ancestors(model, [one.variable.id for one in findings])]
    numeric = [variable.node for variable in nodes if variable.is_numeric and variable.node]
    if not any(name in moving for node in numeric for name in model.scope.parameters.used_by(node)):
        return False
    known = observed(one for one in findings if not one.variable.is_numeric)
    if question:
        known |= pinned(question)
    unknown = {variable.id for variable in nodes if variable.index not in known}
    for node in numeric:
        if any(name in unknown and not model.scope.nodes[name].is_numeric for name in node.parents):
            return True
        for part in walk(node.expression.tree) if node.expression else ():
            if isinstance(part, Call) and part.function == "if" and not _is_known(part.arguments[0], unknown, moving):
                return True
    return False


def _is_known(condition: Expression, unknown: Collection[str], moving: Collection[str]) -> bool:
    """Whether it only compares known nodes and fixed numbers, and so draws nothing."""
    parts = list(walk(condition))
    operators = {part.function for part in parts if isinstance(part, Call)}
    names = names_in(condition)
    return operators <= {"and", "or", "not", *COMPARISONS} and names.isdisjoint(unknown) and names.isdisjoint(moving)


class TableOf(NamedTuple):
    """A variable's table. It links the variable's parents even where the variable's own state is known."""

    variable: int


Member = int | TableOf | Evidence | str  # a variable's index, a table, a finding, or a parameter's id


def independent_parts(model: Model, question: Question) -> Partition[Member]:
    """The parts into which the relevant tables and findings fall, once the side of the question is known.

    Two members are in one part if a chain of tables links them without passing through a variable that the
    question pins. Different parts are then independent, given the side (Lauritzen and others 1990).
    """
    known = pinned(question)
    parts = Partition[Member]()
    for index in relevant_variables(model, question, model.findings):
        family = {index, *model.variables[index].parents}
        parts.join([TableOf(index), *(family - known)])
    for evidence in model.findings:
        if evidence.variable.index not in known:
            parts.join([evidence, evidence.variable.index])
    return parts


def is_decision(variable: Variable) -> bool:
    return variable.node is not None and variable.node.kind is NodeKind.DECISION


def has_table(variable: Variable) -> bool:
    """Whether its author wrote its table."""
    return variable.node is not None and variable.node.table is not None


def cells_of(model: Model, variable: Variable) -> Floats:
    """Its table as the engine holds it: flat, row after row."""
    size = len(variable.states)
    for parent in variable.parents:
        size *= len(model.variables[parent].states)
    return model.network.cells[variable.first_cell : variable.first_cell + size]


def is_definition(model: Model, variable: Variable) -> bool:
    """Whether its parents leave it no choice of state, so that its zeros are logic and not estimates."""
    if not variable.parents or variable.is_numeric:
        return False
    impossible, certain = (-math.inf, 0) if model.network.logarithmic[variable.index] else (0, 1)
    cells = cells_of(model, variable)
    return bool(((cells == impossible) | (cells == certain)).all())


class CellName(NamedTuple):
    """P(node = state | given)."""

    node: str
    given: dict[str, str]  # the state of each parent
    state: str


def cell_name(model: Model, variable: Variable, cell: int) -> CellName:
    """`cell` is a position in `cells_of`."""
    row, column = divmod(cell, len(variable.states))
    given = []
    for index in reversed(variable.parents):  # the last parent changes fastest
        parent = model.variables[index]
        row, state = divmod(row, len(parent.states))
        given.append((parent.id, parent.states[state]))
    return CellName(variable.id, dict(reversed(given)), variable.states[column])
