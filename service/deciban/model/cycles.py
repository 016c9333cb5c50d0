"""Check that no node depends on itself."""

import graphlib

from deciban.basics.diagnostics import Diagnostics, shown
from deciban.basics.graphs import has_cycle, has_parents_first
from deciban.model.scope import Scope

_MOST_CYCLES = 10  # that are reported
_MOST_NAMED = 30  # nodes of one cycle


def check_cycles(scope: Scope, diagnostics: Diagnostics) -> None:
    nodes = scope.case.nodes
    if has_parents_first(nodes) or not has_cycle(nodes):  # most cases pass the first test, which is the quicker
        return
    parents = {name: list(variable.node.parents) for name, variable in scope.nodes.items() if variable.node}
    for _ in range(_MOST_CYCLES):
        cycle = _a_cycle(parents)
        if not cycle:
            return
        path = " -> ".join(shown(name) for name in cycle[:_MOST_NAMED])
        if len(cycle) > _MOST_NAMED:
            path += " -> …"
        parent, child = cycle[:2]
        message = f"The arcs form a cycle: {path}. Remove or reverse one of them."
        diagnostics.error("cycle", f"{scope.nodes[child].pointer}/parents", message, nodes=cycle[:-1])
        parents[child].remove(parent)  # so that the next search finds another


def _a_cycle(parents: dict[str, list[str]]) -> list[str]:
    """Its nodes from parent to child, with the first again at the end. Empty if there is none."""
    try:
        graphlib.TopologicalSorter(parents).prepare()
    except graphlib.CycleError as error:
        cycle: list[str] = error.args[1]
        return cycle
    return []
