"""A graph from which variables are eliminated, and which always knows what eliminating each would cost.

The costs are brought up to date edge by edge (Kask, Gelfand, Otten and Dechter 2011), and never measured afresh.
They are whole numbers, so no rounding gathers in them.
"""

import math
from typing import NamedTuple

import numpy as np

from deciban.basics.arrays import Ints
from deciban.engine.jit import inlined, subroutine, zeros

# The columns of `Graph.variables`.
WEIGHT = 0  # an edge weighs the product of the weights of its ends
LOG_SIZE = 1  # of its number of states, in units of 1 / BIT bits
LOG_TABLE = 2  # likewise, of the cells in a table over it and its neighbours
FILL = 3  # the weight of the edges that its neighbours lack among themselves
AROUND = 4  # the sum of its neighbours' weights
DEGREE = 5
FIRST_LINK = 6
IS_GONE = 7
IS_CHANGED = 8  # 1 while it is in `Graph.changed`
COLUMNS = 9

TARGET, NEXT = 0, 1  # the columns of `Graph.links`
LINKS_USED, CHANGES, EFFORT = 0, 1, 2  # the entries of `Graph.counts`
BIT = 1 << 20
NO_LINK = -1


class Graph(NamedTuple):
    variables: Ints  # by variable, the columns above
    links: Ints  # each variable's neighbours, as a linked list
    pairs: Ints  # the edges, as an open-addressed hash set whose length is a power of two
    changed: Ints  # a stack of the variables whose costs have changed
    counts: Ints


@subroutine
def empty_graph(sizes: Ints, is_weighted: bool) -> Graph:
    """With no edges, and no room for any."""
    variables = np.empty((len(sizes), COLUMNS), np.int64)
    graph = Graph(variables, np.empty((0, 2), np.int64), zeros(0), zeros(len(sizes)), zeros(3))
    for variable in range(len(sizes)):
        for column in range(COLUMNS):
            variables[variable, column] = 0
        variables[variable, WEIGHT] = sizes[variable] if is_weighted else 1
        variables[variable, LOG_SIZE] = variables[variable, LOG_TABLE] = int(BIT * math.log2(sizes[variable]))
        variables[variable, FIRST_LINK] = NO_LINK
        _note_change(graph, variable)
    return graph


@inlined
def has_room(graph: Graph, more_links: int) -> bool:
    return bool(graph.counts[LINKS_USED] + more_links <= len(graph.links))


@subroutine
def with_room(graph: Graph, more_links: int) -> Graph:
    """The same graph, with room for at least so many more links. An edge takes two."""
    size = 64
    while size < 2 * (graph.counts[LINKS_USED] + more_links):
        size *= 2
    links = np.empty((size, 2), np.int64)
    for link in range(graph.counts[LINKS_USED]):
        links[link, TARGET] = graph.links[link, TARGET]
        links[link, NEXT] = graph.links[link, NEXT]
    pairs = zeros(size)
    for pair in graph.pairs:
        if pair:
            pairs[_slot(pairs, pair)] = pair
    return Graph(graph.variables, links, pairs, graph.changed, graph.counts)


@inlined
def join_all(graph: Graph, members: Ints, scratch: Ints) -> None:
    """Make the members a clique."""
    for i in range(len(members)):
        for j in range(i):
            if not _are_joined(graph, members[i], members[j]):
                _join(graph, members[i], members[j], scratch)
        graph.counts[EFFORT] += i


@inlined
def _join(graph: Graph, a: int, b: int, scratch: Ints) -> None:
    variables = graph.variables
    few, many = (a, b) if variables[a, DEGREE] < variables[b, DEGREE] else (b, a)
    in_common = 0  # the weight of the neighbours of both, for each of which this edge is one fewer to fill in
    for at in range(list_neighbours(graph, few, scratch)):
        neighbour = scratch[at]
        if _are_joined(graph, neighbour, many):
            in_common += variables[neighbour, WEIGHT]
            variables[neighbour, FILL] -= variables[a, WEIGHT] * variables[b, WEIGHT]
            _note_change(graph, neighbour)
    graph.pairs[_slot(graph.pairs, _pair(a, b))] = _pair(a, b)
    for source, target in ((a, b), (b, a)):
        link = graph.counts[LINKS_USED]
        graph.counts[LINKS_USED] += 1
        graph.links[link, TARGET] = target
        graph.links[link, NEXT] = variables[source, FIRST_LINK]
        variables[source, FIRST_LINK] = link
        variables[source, FILL] += variables[target, WEIGHT] * (variables[source, AROUND] - in_common)
        _count_neighbour(graph, source, target, 1)


@inlined
def remove(graph: Graph, variable: int, neighbours: Ints) -> None:
    """Take out a variable whose neighbours are a clique."""
    variables = graph.variables
    variables[variable, IS_GONE] = 1
    for neighbour in neighbours:
        _count_neighbour(graph, neighbour, variable, -1)
        in_common = variables[variable, AROUND] - variables[neighbour, WEIGHT]
        variables[neighbour, FILL] -= variables[variable, WEIGHT] * (variables[neighbour, AROUND] - in_common)


@inlined
def _count_neighbour(graph: Graph, variable: int, neighbour: int, sign: int) -> None:
    variables = graph.variables
    variables[variable, DEGREE] += sign
    variables[variable, AROUND] += sign * variables[neighbour, WEIGHT]
    variables[variable, LOG_TABLE] += sign * variables[neighbour, LOG_SIZE]
    _note_change(graph, variable)


@inlined
def _note_change(graph: Graph, variable: int) -> None:
    if not graph.variables[variable, IS_CHANGED]:
        graph.variables[variable, IS_CHANGED] = 1
        graph.changed[graph.counts[CHANGES]] = variable
        graph.counts[CHANGES] += 1


@inlined
def take_changed(graph: Graph) -> int:
    graph.counts[CHANGES] -= 1
    variable: int = graph.changed[graph.counts[CHANGES]]
    graph.variables[variable, IS_CHANGED] = 0
    return variable


@inlined
def list_neighbours(graph: Graph, variable: int, neighbours: Ints) -> int:
    """List those that remain, unlink those that have gone, and return the count."""
    links = graph.links
    count = 0
    last = NO_LINK
    link = graph.variables[variable, FIRST_LINK]
    while link != NO_LINK:
        if not graph.variables[links[link, TARGET], IS_GONE]:
            neighbours[count] = links[link, TARGET]
            count += 1
            last = link
        elif last == NO_LINK:
            graph.variables[variable, FIRST_LINK] = links[link, NEXT]
        else:
            links[last, NEXT] = links[link, NEXT]
        link = links[link, NEXT]
    graph.counts[EFFORT] += 10 + count
    return count


@inlined
def _are_joined(graph: Graph, a: int, b: int) -> bool:
    return bool(graph.pairs[_slot(graph.pairs, _pair(a, b))] != 0)


@inlined
def _pair(a: int, b: int) -> int:
    return max(a, b) << 24 | min(a, b)


@inlined
def _slot(pairs: Ints, pair: int) -> int:
    """Where a pair is in the hash set, or would go."""
    at = (pair * 0x2545F4914F6CDD1D >> 32) & (len(pairs) - 1)
    while pairs[at] != 0 and pairs[at] != pair:
        at = (at + 1) & (len(pairs) - 1)
    return at
