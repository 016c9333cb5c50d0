"""The costs that a graph keeps up to date, against their definitions. Its functions are run uncompiled."""

import math
import random
from itertools import combinations

import numpy as np
import pytest

from deciban.engine.graph import BIT, FILL, LOG_TABLE, empty_graph, join_all, list_neighbours, remove, with_room

COUNT = 14


@pytest.mark.parametrize("seed", range(10))
@np.errstate(over="ignore")  # the hash is meant to wrap round
def test_the_costs_are_right_after_every_elimination(seed):
    rng = random.Random(seed)
    sizes = [rng.randint(2, 9) for _ in range(COUNT)]
    graph = empty_graph(np.array(sizes), is_weighted=True)
    scratch = np.empty(COUNT, np.int64)
    neighbours = {variable: set() for variable in range(COUNT)}

    def join(members):
        nonlocal graph
        graph = with_room(graph, len(members) ** 2)
        join_all(graph, members, scratch)
        for member in members:
            neighbours[member] |= set(members) - {member}

    for _ in range(10):
        join(rng.sample(range(COUNT), rng.randint(1, 3)))
    for eliminated in rng.sample(range(COUNT), COUNT):
        for variable, around in neighbours.items():
            assert set(scratch[: list_neighbours(graph, variable, scratch)]) == around
            fill = sum(sizes[a] * sizes[b] for a, b in combinations(around, 2) if a not in neighbours[b])
            assert graph.variables[variable, FILL] == fill
            cells = math.prod(sizes[member] for member in around | {variable})
            assert graph.variables[variable, LOG_TABLE] / BIT == pytest.approx(math.log2(cells), abs=COUNT / BIT)
        clique = sorted(neighbours.pop(eliminated))
        join(clique)
        remove(graph, eliminated, clique)
        for member in clique:
            neighbours[member].remove(eliminated)
