"""A node with states and a numeric parent, as GeNIe can hold it: a table over the intervals of an equation.

The equation gives the position of the node's state, so no value ever lies on the edge of an interval.
"""

from collections.abc import Sequence
from itertools import count, pairwise

from deciban.case.nodes import NodeKind
from deciban.formats.shared.export import Export, PlainNode
from deciban.formats.shared.plain_formulas import applied
from deciban.language.syntax import Expression, Name, constant


def discretise(export: Export) -> None:
    """Give each such node a table, and put the new equations before it."""
    taken = {node.id for node in export.nodes}
    nodes: list[PlainNode] = []

    def add_equation(stem: str, formula: Expression, parents: Sequence[str]) -> PlainNode:
        candidates = (f"{stem}_{suffix}" if suffix > 1 else stem for suffix in count(1))
        name = next(candidate for candidate in candidates if candidate not in taken)
        taken.add(name)
        nodes.append(PlainNode(name, NodeKind.NUMERIC, (), parents, [], formula=formula))
        return nodes[-1]

    for node in export.nodes:
        if node.formula is not None and node.states:
            position = node.formula
            parents = node.parents
            if node.values or node.edges:
                value = node.formula
                if not isinstance(value, Name):  # it is compared several times, and must be drawn once
                    value = Name(add_equation(f"{node.id}_value", value, parents).id, 0)
                    parents = [value.name]
                position = _position_of(value, node)
            size = len(node.states)
            equation = add_equation(f"{node.id}_state", position, parents)
            equation.edges = [edge - 0.5 for edge in range(size + 1)]
            node.formula = None
            node.parents = [equation.id]
            node.table = [[float(row == column) for column in range(size)] for row in range(size)]
        nodes.append(node)
    export.nodes = nodes


def _position_of(value: Name, node: PlainNode) -> Expression:
    """Of the state whose interval holds the value, or whose own value is nearest."""
    if node.edges:
        return _search(value, node.edges[1:-1], range(len(node.states)))
    positions = sorted(range(len(node.values)), key=node.values.__getitem__)
    return _search(value, [low / 2 + high / 2 for low, high in pairwise(sorted(node.values))], positions)


def _search(value: Name, cuts: Sequence[float], positions: Sequence[int]) -> Expression:
    """By halves, which keeps the nesting shallow. There is a cut between each two positions."""
    if not cuts:
        return constant(positions[0])
    middle = len(cuts) // 2
    below = _search(value, cuts[:middle], positions[: middle + 1])
    above = _search(value, cuts[middle + 1 :], positions[middle + 1 :])
    return applied("if", applied("<", value, constant(cuts[middle])), below, above)
