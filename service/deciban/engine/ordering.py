"""Choose the order in which variables are summed out: greedy triangulation (Kjaerulff 1990)."""

import math

import numpy as np

from deciban.basics.arrays import Floats, Ints
from deciban.engine.heap import drop_least, push
from deciban.engine.jit import inlined, subroutine, zeros

HOPELESS = 2.0**44  # a table this large ends the search: no machine could work through it
MOST_NEIGHBOURS = 44  # each has two states or more, so any more make a hopeless table
MODULUS = 2**31 - 1
WEIGHTED_FILL, FILL, WEIGHT = 0, 1, 2

EFFORT = 4.0  # roughly, the nanoseconds in a unit of the effort that a trial counts
SEARCH_PER_WORK = 0.01  # nanoseconds of further trials for each multiplication that the best order so far needs

# Columns of the per-variable state, and of the edge lists.
HEAD, DEGREE, GONE = 0, 1, 2
TARGET, NEXT = 0, 1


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
    order, work, widest, effort = _greedy_order(sizes, first, members, WEIGHTED_FILL, noise)
    spent, seed = effort, 1
    for trial in range(1, 200):
        if (spent + effort) * EFFORT > min(SEARCH_PER_WORK * work * runs, patience):
            break
        if trial > WEIGHT:
            for variable in range(len(sizes)):
                seed = next_random(seed)
                noise[variable] = 1 + seed / MODULUS
        other = _greedy_order(sizes, first, members, trial % 3, noise)
        spent += other[3]
        if other[1] < work and (other[1] < HOPELESS or work < HOPELESS):
            order, work, widest, _ = other
    return order, work, widest


@inlined
def next_random(seed: int) -> int:
    """Park and Miller's generator (1988), so that a query has the same plan everywhere."""
    return seed * 48271 % MODULUS


@subroutine
def _greedy_order(sizes: Ints, first: Ints, members: Ints, rule: int, noise: Floats) -> tuple[Ints, float, Ints, float]:
    count = len(sizes)
    state = np.empty((count, 3), np.int64)
    order = np.empty(count, np.int64)
    cost = np.empty(count)
    fill = np.empty(count)
    for variable in range(count):
        state[variable, HEAD] = -1
        state[variable, DEGREE] = state[variable, GONE] = order[variable] = 0
        cost[variable] = 1 if rule == FILL else sizes[variable]
        fill[variable] = 0.0
    pairs = 1024
    for clique in range(len(first) - 1):
        pairs += (first[clique + 1] - first[clique]) ** 2
    edges, slots = _room(np.empty((0, 2), np.int64), np.empty(0, np.int64), pairs // 2 + count)
    used = 0
    for clique in range(len(first) - 1):
        for i in range(first[clique], first[clique + 1]):
            for j in range(first[clique], i):
                if not _joined(slots, members[i], members[j]):
                    used = _join(state, edges, slots, used, members[i], members[j])

    weight = np.empty(count)
    key = np.empty(count)
    around = np.empty(count, np.int64)
    others = np.empty(count, np.int64)
    scratch = np.empty(count, np.int64)
    # A variable is queued again whenever its key changes, and its earlier entries are then passed over.
    keys = np.empty(4 * count)
    queue = np.empty(4 * count, np.int64)
    queued = 0
    effort = 0.0
    for variable in range(count):
        effort += _measure(state, edges, slots, sizes, cost, variable, scratch, fill, weight)
        key[variable] = _key(rule, fill[variable], weight[variable], noise[variable])
        queued = _enqueue(keys, queue, queued, state, key, variable)

    widest = np.empty(count, np.int64)
    widest_count = done = 0
    work = largest = 0.0
    while done < count and work < HOPELESS:
        score = keys[0]
        variable = queue[0]
        queued = drop_least(keys, queue, queued)
        if state[variable, GONE] or score != key[variable]:
            continue
        degree = _neighbours(state, edges, variable, around)
        work += weight[variable]
        if weight[variable] > largest:
            largest = weight[variable]
            around[degree] = variable
            widest_count = degree + 1
            for i in range(widest_count):
                widest[i] = around[i]
        order[done], state[variable, GONE] = variable, 1
        done += 1
        if work >= HOPELESS:
            break
        if used + degree * degree > len(edges):
            edges, slots = _room(edges, slots, used + degree * degree)
        for i in range(degree):
            a = around[i]
            state[a, DEGREE] -= 1
            for j in range(i):
                b = around[j]
                if _joined(slots, a, b):
                    continue
                # The new edge is one fewer for each common neighbour to fill in.
                few, many = (a, b) if state[a, DEGREE] < state[b, DEGREE] else (b, a)
                for k in range(_neighbours(state, edges, few, others)):
                    common = others[k]
                    effort += 1
                    if rule != WEIGHT and _joined(slots, common, many) and not _joined(slots, common, variable):
                        fill[common] -= cost[a] * cost[b]
                        key[common] = _key(rule, fill[common], weight[common], noise[common])
                        queued = _enqueue(keys, queue, queued, state, key, common)
                used = _join(state, edges, slots, used, a, b)
        for i in range(degree):
            a = around[i]
            effort += _measure(state, edges, slots, sizes, cost, a, scratch, fill, weight)
            score = _key(rule, fill[a], weight[a], noise[a])
            if score != key[a]:
                key[a] = score
                queued = _enqueue(keys, queue, queued, state, key, a)
    return order, work, widest[:widest_count], effort


@inlined
def _enqueue(keys: Floats, queue: Ints, queued: int, state: Ints, key: Floats, variable: int) -> int:
    """Queue a variable under its key, and return the queue's length. A full queue is made anew, with no stale entry."""
    if queued < len(queue):
        return push(keys, queue, queued, key[variable], variable)
    remaining = 0
    for other in range(len(key)):
        if not state[other, GONE]:
            remaining = push(keys, queue, remaining, key[other], other)
    return remaining


@inlined
def _key(rule: int, fill: float, weight: float, noise: float) -> float:
    if rule == WEIGHT or weight >= HOPELESS:
        return weight * noise
    return fill * noise + math.log(weight * noise) / 64  # the smaller table breaks a tie


@inlined
def _measure(
    state: Ints,
    edges: Ints,
    slots: Ints,
    sizes: Ints,
    cost: Floats,
    variable: int,
    around: Ints,
    fill: Floats,
    weight: Floats,
) -> int:
    """Note the edges that summing `variable` out would add and the table it would span; return the effort."""
    if state[variable, DEGREE] > MOST_NEIGHBOURS:  # a hub waits until its neighbours have gone
        weight[variable] = HOPELESS
        return 10
    degree = _neighbours(state, edges, variable, around)
    missing, size = 0.0, float(sizes[variable])
    for i in range(degree):
        size *= sizes[around[i]]
        for j in range(i):
            if not _joined(slots, around[i], around[j]):
                missing += cost[around[i]] * cost[around[j]]
    fill[variable], weight[variable] = missing, size
    return 10 + degree * degree // 2


@inlined
def _neighbours(state: Ints, edges: Ints, variable: int, found: Ints) -> int:
    """List the remaining neighbours, and unlink those that have gone."""
    count, last, edge = 0, -1, state[variable, HEAD]
    while edge >= 0:
        if not state[edges[edge, TARGET], GONE]:
            found[count], last = edges[edge, TARGET], edge
            count += 1
        elif last < 0:
            state[variable, HEAD] = edges[edge, NEXT]
        else:
            edges[last, NEXT] = edges[edge, NEXT]
        edge = edges[edge, NEXT]
    return count


@inlined
def _slot(slots: Ints, pair: int) -> int:
    """Where a pair is, or would go, in an open-addressed hash set whose length is a power of two."""
    at = (pair * 0x2545F4914F6CDD1D >> 32) & (len(slots) - 1)
    while slots[at] != 0 and slots[at] != pair:
        at = (at + 1) & (len(slots) - 1)
    return at


@inlined
def _pair(a: int, b: int) -> int:
    return max(a, b) << 24 | min(a, b)


@inlined
def _joined(slots: Ints, a: int, b: int) -> bool:
    return bool(slots[_slot(slots, _pair(a, b))] != 0)


@inlined
def _join(state: Ints, edges: Ints, slots: Ints, used: int, a: int, b: int) -> int:
    slots[_slot(slots, _pair(a, b))] = _pair(a, b)
    for source, target in ((a, b), (b, a)):
        edges[used, TARGET], edges[used, NEXT] = target, state[source, HEAD]
        state[source, HEAD] = used
        state[source, DEGREE] += 1
        used += 1
    return used


@subroutine
def _room(edges: Ints, slots: Ints, needed: int) -> tuple[Ints, Ints]:
    """Edge lists and a hash set with room for twice `needed` half-edges."""
    size = 64
    while size < 2 * needed:
        size *= 2
    more_edges = np.empty((size, 2), np.int64)
    more_slots = zeros(size)
    for edge in range(len(edges)):
        more_edges[edge, TARGET], more_edges[edge, NEXT] = edges[edge, TARGET], edges[edge, NEXT]
    for pair in slots:
        if pair:
            more_slots[_slot(more_slots, pair)] = pair
    return more_edges, more_slots
