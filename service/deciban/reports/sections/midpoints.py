"""Where a quantity is cut into intervals and then used in arithmetic, which can move a ratio by any amount."""

from collections.abc import Iterator

from deciban.reports.issue import Issue
from deciban.reports.subject import Subject
from deciban.reports.text import MOST_NAMED, joined, quoted
from deciban.reports.wording import label


def resting_on_midpoints(subject: Subject, issue: Issue) -> Iterator[str]:
    """A line for the first box, since it holds for every question."""
    if issue is not subject.issues[0]:
        return
    nodes = subject.nodes
    at_midpoints = subject.model.scope.at_midpoints
    rounded = {parent for name in subject.relevant_nodes for parent in at_midpoints.get(name, ())}
    if rounded:
        names = joined((quoted(label(node)) for name, node in nodes.items() if name in rounded), most=MOST_NAMED)
        yield (
            f"The model cuts {names} into intervals, and calculates as if each value lay in the middle of its "
            "interval. Narrower intervals could give a very different ratio."
        )
