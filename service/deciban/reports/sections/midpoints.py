"""Where a quantity is cut into intervals and then used in arithmetic, which can move a ratio by any amount."""

from collections import Counter
from collections.abc import Iterator, Mapping

from deciban.case.nodes import Node
from deciban.language.families import FAMILIES
from deciban.language.syntax import COMPARISONS, Call, Expression, Name, names_in, walk
from deciban.reports.issue import Issue
from deciban.reports.subject import Subject
from deciban.reports.text import joined, quoted
from deciban.reports.wording import label

MOST_NAMED = 4


def resting_on_midpoints(subject: Subject, issue: Issue) -> Iterator[str]:
    """A line for the first box, since it holds for every question."""
    if issue is not subject.issues[0]:
        return
    nodes = subject.nodes
    rounded = {parent for name in subject.relevant_nodes for parent in _taken_at_midpoints(nodes[name], nodes)}
    if rounded:
        names = joined((quoted(label(node)) for name, node in nodes.items() if name in rounded), most=MOST_NAMED)
        yield (
            f"The model cuts {names} into intervals, and calculates as if each value lay in the middle of its "
            "interval. Narrower intervals could give a very different ratio."
        )


def _taken_at_midpoints(node: Node, nodes: Mapping[str, Node]) -> list[str]:
    """Its parents with intervals, but for those that it only compares with fixed limits, which is exact."""
    cut_parents = [name for name in node.parents if nodes[name].edges]
    if node.expression is None or not cut_parents:
        return []
    parts = list(walk(node.expression.tree))
    uses = Counter(part.name for part in parts if isinstance(part, Name))
    exact_uses = Counter(name for part in parts for name in _compared_with_a_limit(part, node))
    return [name for name in cut_parents if uses[name] > exact_uses[name]]


def _compared_with_a_limit(part: Expression, node: Node) -> Iterator[str]:
    if isinstance(part, Call) and part.function in COMPARISONS:
        left, right = part.arguments
        for side, other_side in ((left, right), (right, left)):
            if isinstance(side, Name) and _is_fixed(other_side, node):
                yield side.name


def _is_fixed(limit: Expression, node: Node) -> bool:
    is_drawn = any(isinstance(part, Call) and part.function in FAMILIES for part in walk(limit))
    return not is_drawn and names_in(limit).isdisjoint(node.parents)
