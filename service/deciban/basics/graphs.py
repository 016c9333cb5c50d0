"""Walks over a graph, whatever its nodes are."""

from collections import defaultdict
from collections.abc import Callable, Container, Hashable, Iterable
from typing import Generic, Protocol, TypeVar

Member = TypeVar("Member", bound=Hashable)


def reachable(
    starts: Iterable[Member], steps: Callable[[Member], Iterable[Member]], avoiding: Container[Member] = ()
) -> set[Member]:
    """The starts and all that they lead to. If `steps` gives a node's parents, these are the starts' ancestors."""
    reached: set[Member] = set()
    waiting = list(starts)
    while waiting:
        member = waiting.pop()
        if member not in reached and member not in avoiding:
            reached.add(member)
            waiting.extend(steps(member))
    return reached


class Child(Protocol):
    """A node that names its parents."""

    @property
    def id(self) -> str: ...

    @property
    def parents(self) -> Iterable[str]: ...


def with_descendants(names: Iterable[str], nodes: Iterable[Child]) -> set[str]:
    """The names, and those of all the nodes that depend on them."""
    children = defaultdict(list)
    for node in nodes:
        for parent in node.parents:
            children[parent].append(node.id)
    return reachable(names, children.__getitem__)


def has_parents_first(nodes: Iterable[Child]) -> bool:
    """Whether every node comes after all of its parents."""
    earlier: set[str] = set()
    for node in nodes:
        if not earlier.issuperset(node.parents):
            return False
        earlier.add(node.id)
    return True


def has_cycle(nodes: Iterable[Child]) -> bool:
    """Several times quicker than `graphlib`, which can then say where. A parent that is no node is passed over."""
    unplaced = {node.id: node.parents for node in nodes}
    while unplaced:
        name, parents = unplaced.popitem()
        path = {name: iter(parents)}  # from a node up to one of its ancestors, each with the parents not yet visited
        while path:
            for parent in next(reversed(path.values())):
                if parent in path:
                    return True
                if parent in unplaced:
                    path[parent] = iter(unplaced.pop(parent))
                    break
            else:
                path.popitem()
    return False


class Partition(Generic[Member]):
    """Groups that only ever merge (union-find). A member that was never joined is a group of its own."""

    def __init__(self) -> None:
        self._leaders: dict[Member, Member] = {}

    def leader(self, member: Member) -> Member:
        """The one member that stands for its whole group."""
        leaders = self._leaders
        while (above := leaders.get(member, member)) != member:
            leaders[member] = leaders.get(above, above)  # halves the path for next time
            member = leaders[member]
        return member

    def join(self, members: Iterable[Member]) -> None:
        """Merge their groups, under the leader of the first."""
        leaders = [self.leader(member) for member in members]
        for other in leaders[1:]:
            self._leaders[other] = leaders[0]
