"""Choose the order in which variables are summed out: greedy triangulation (Kjaerulff 1990)."""

from typing import NamedTuple

import numpy as np

from deciban.basics.arrays import Floats, Ints
from deciban.engine.graph import (
    BIT,
    CHANGES,
    EFFORT,
    FILL,
    IS_GONE,
    LOG_TABLE,
    Graph,
    empty_graph,
    has_room,
    join_all,
    list_neighbours,
    remove,
    take_changed,
    with_room,
)
from deciban.engine.heap import drop_least, push
from deciban.engine.jit import inlined, subroutine, zeros

HOPELESS_BITS = 44
HOPELESS = 2.0**HOPELESS_BITS  # a table this large ends the search: no machine could work through it
MODULUS = 2**31 - 1
LEAST_WEIGHTED_FILL, LEAST_FILL, LEAST_TABLE = 0, 1, 2  # the rules for choosing the next variable

PRICE_OF_EFFORT = 4.0  # roughly, the nanoseconds in a unit of the effort that a graph counts
SEARCH_PER_WORK = 0.01  # nanoseconds of further trials for each multiplication that the best order so far needs


class _Queue(NamedTuple):
    """A heap. A variable is queued again whenever its key changes, and its earlier entries are then passed over."""

    keys: Floats
    variables: Ints
    length: Ints  # one number


@subroutine
def best_order(sizes: Ints, first: Ints, members: Ints, runs: float, patience: float) -> tuple[Ints, float, Ints]:
    """Order the variables of the graph in which each run of `members` is a clique.

    Tries further rules and seeded perturbations for as long as that is cheap beside `runs`
    propagations, and for at most `patience` nanoseconds. Returns the order, its work and its largest
    clique. The order is unfinished when the work is hopeless.
    """
    noise = np.empty(len(sizes))
    for variable in range(len(sizes)):
        noise[variable] = 1.0
    order, work, widest, effort = _greedy_order(sizes, first, members, LEAST_WEIGHTED_FILL, noise)
    spent = effort
    seed = 1
    for trial in range(1, 200):
        if (spent + effort) * PRICE_OF_EFFORT > min(SEARCH_PER_WORK * work * runs, patience):
            break
        if trial > LEAST_TABLE:
            for variable in range(len(sizes)):
                seed = next_random(seed)
                noise[variable] = 1 + seed / MODULUS
        trial_order, trial_work, trial_widest, trial_effort = _greedy_order(sizes, first, members, trial % 3, noise)
        spent += trial_effort
        if trial_work < min(work, HOPELESS):
            order = trial_order
            work = trial_work
            widest = trial_widest
    return order, work, widest


@inlined
def next_random(seed: int) -> int:
    """Park and Miller's generator (1988), so that a query has the same plan everywhere."""
    return seed * 48271 % MODULUS


@subroutine
def _greedy_order(sizes: Ints, first: Ints, members: Ints, rule: int, noise: Floats) -> tuple[Ints, float, Ints, int]:
    """Returns an order, its work, its largest clique and the effort of finding it."""
    count = len(sizes)
    scratch = np.empty(count, np.int64)
    links = 0
    for clique in range(len(first) - 1):
        links += (first[clique + 1] - first[clique]) ** 2
    graph = with_room(empty_graph(sizes, rule != LEAST_FILL), links)
    for clique in range(len(first) - 1):
        join_all(graph, members[first[clique] : first[clique + 1]], scratch)

    queue = _Queue(np.empty(4 * count), np.empty(4 * count, np.int64), zeros(1))
    order = zeros(count)
    around = np.empty(count, np.int64)
    widest = np.empty(count, np.int64)
    widest_count = 0
    work = largest = 0.0
    for turn in range(count):
        variable = order[turn] = _choose(graph, queue, rule, noise)
        degree = list_neighbours(graph, variable, around)
        around[degree] = variable
        cells = 1.0
        for at in range(degree + 1):
            cells = min(cells * sizes[around[at]], HOPELESS)
        if cells > largest:
            largest = cells
            widest_count = degree + 1
            for at in range(widest_count):
                widest[at] = around[at]
        work += cells
        if work >= HOPELESS:
            break
        if graph.variables[variable, FILL]:
            if not has_room(graph, degree * degree):
                graph = with_room(graph, degree * degree)
            join_all(graph, around[:degree], scratch)
        remove(graph, variable, around[:degree])
    return order, work, widest[:widest_count], graph.counts[EFFORT]


@inlined
def _choose(graph: Graph, queue: _Queue, rule: int, noise: Floats) -> int:
    """A variable whose neighbours are a clique, since taking it does no harm, or else the best by the rule."""
    while graph.counts[CHANGES]:
        variable = take_changed(graph)
        if graph.variables[variable, IS_GONE]:
            continue
        if graph.variables[variable, FILL] == 0:
            return variable
        if queue.length[0] < len(queue.keys):
            _enqueue(graph, queue, rule, noise, variable)
            continue
        queue.length[0] = 0  # a full queue is made anew, with no stale entry
        for other in range(len(noise)):
            if not graph.variables[other, IS_GONE]:
                _enqueue(graph, queue, rule, noise, other)
    while True:
        key = queue.keys[0]
        variable = int(queue.variables[0])
        queue.length[0] = drop_least(queue.keys, queue.variables, queue.length[0])
        if not graph.variables[variable, IS_GONE] and key == _key(graph, rule, noise, variable):
            return variable


@inlined
def _enqueue(graph: Graph, queue: _Queue, rule: int, noise: Floats, variable: int) -> None:
    queue.length[0] = push(queue.keys, queue.variables, queue.length[0], _key(graph, rule, noise, variable), variable)


@inlined
def _key(graph: Graph, rule: int, noise: Floats, variable: int) -> float:
    bits: float = graph.variables[variable, LOG_TABLE] / BIT + (noise[variable] - 1)
    if bits >= HOPELESS_BITS:  # a hub waits until its neighbours have gone
        return HOPELESS * bits
    if rule == LEAST_TABLE:
        return bits
    fill: float = graph.variables[variable, FILL] * noise[variable]
    return fill + bits / 64  # the smaller table breaks a tie
