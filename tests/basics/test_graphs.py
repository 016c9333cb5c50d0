"""The quick test for a cycle is held to Python's own sorter."""

import graphlib
import random
from types import SimpleNamespace

from deciban.basics.graphs import has_cycle


def cannot_be_sorted(parents):
    try:
        graphlib.TopologicalSorter(parents).prepare()
    except graphlib.CycleError:
        return True
    return False


def test_a_cycle_is_found_wherever_there_is_one():
    rng = random.Random(1)
    verdicts = set()
    for _ in range(2000):
        count = rng.randint(1, 9)
        parents = {node: rng.sample(range(count + 4), rng.randint(0, 2)) for node in range(count)}
        verdict = has_cycle(SimpleNamespace(id=node, parents=its) for node, its in parents.items())
        assert verdict == cannot_be_sorted(parents), parents
        verdicts.add(verdict)
    assert verdicts == {True, False}
