"""The engine against numpy's full joint table, on networks dear enough to be regrouped and summed in tiles."""

from itertools import accumulate

import numpy as np
import pytest

from deciban.engine import Network, Overrides, most_probable, propagate
from deciban.engine.planning import make_plan

VARIABLES = 8
EVERY_AXIS = list(range(VARIABLES))


class Dense:
    """Each variable has three to six states, and up to four of the earlier ones as parents."""

    def __init__(self, seed):
        self.rng = np.random.default_rng(seed)
        self.sizes = self.rng.integers(3, 7, VARIABLES).tolist()
        self.parents = [self.rng.permutation(node)[: self.rng.integers(2, 5)].tolist() for node in EVERY_AXIS]
        self.tables = [self.random_table(node) for node in EVERY_AXIS]
        first_cells = list(accumulate((table.size for table in self.tables[:-1]), initial=0))
        cells = np.concatenate([table.ravel() for table in self.tables])
        self.network = Network.of(self.sizes, self.parents, first_cells, cells)

    def random_table(self, node):
        return self.rng.dirichlet(np.ones(self.sizes[node]), [self.sizes[parent] for parent in self.parents[node]])

    def random_likelihood(self, observed):
        likelihood = [np.ones(size) for size in self.sizes]
        for node in observed:
            likelihood[node] = self.rng.random(self.sizes[node]) + 0.01
        return likelihood

    def family(self, node):
        return [*self.parents[node], node]

    def joint(self, tables, likelihood):
        joint = np.ones(())
        for node in EVERY_AXIS:
            weighted = tables[node] * likelihood[node]
            joint = np.einsum(joint, EVERY_AXIS[:node], weighted, self.family(node), EVERY_AXIS[: node + 1])
        return joint


def logs(likelihoods):
    return np.log([np.concatenate(likelihood) for likelihood in likelihoods])


def close(expected):
    return pytest.approx(np.log(expected).ravel(), abs=1e-11, rel=0)


@pytest.mark.parametrize("rows", [1, 11])
@pytest.mark.parametrize("wanted", [[0], [5], EVERY_AXIS], ids=str)
@pytest.mark.parametrize("seed", range(4))
def test_beliefs(seed, wanted, rows):
    dense = Dense(seed)
    likelihoods = [dense.random_likelihood([6, 7]) for _ in range(rows)]
    found = propagate(dense.network, logs(likelihoods), beliefs=wanted)
    for row in (0, rows - 1):
        joint = dense.joint(dense.tables, likelihoods[row])
        assert found.log_evidence[[row]] == close(joint.sum())
        assert found.log_beliefs[row] == close(np.concatenate([np.einsum(joint, EVERY_AXIS, [n]) for n in wanted]))


@pytest.mark.parametrize("seed", range(8))
def test_the_slopes_of_one_table_while_another_differs_by_row(seed):
    dense = Dense(seed)
    node, varied = dense.rng.choice(VARIABLES, 2, replace=False).tolist()
    likelihood = dense.random_likelihood([7])
    versions = np.array([dense.random_table(varied) for _ in range(9)])
    overrides = Overrides(np.array([(varied, cell) for cell in range(versions[0].size)]), versions.reshape(9, -1))
    found = propagate(dense.network, logs([likelihood] * 9), slopes=[node], overrides=overrides)
    for row in (0, 8):
        tables = list(dense.tables)
        tables[varied] = versions[row]
        tables[node] = np.ones_like(tables[node])
        assert found.log_slopes[row] == close(
            np.einsum(dense.joint(tables, likelihood), EVERY_AXIS, dense.family(node))
        )


@pytest.mark.parametrize("seed", range(8))
def test_most_probable_configuration(seed):
    dense = Dense(seed)
    likelihood = dense.random_likelihood([2, 7])
    joint = dense.joint(dense.tables, likelihood)
    highest, states = most_probable(dense.network, logs([likelihood])[0])
    assert [highest] == close(joint.max())
    assert tuple(states) == np.unravel_index(joint.argmax(), joint.shape)


def test_an_underflow_in_what_all_rows_share_is_mended_in_every_block():
    """A chain in which only the unlikely state, 1e-100 each time, leads on to the last variable's first state."""
    link = [1e-100, 1.0, 0.0, 1.0]
    network = Network.of([2] * 5, [[], [0], [1], [2], [3]], [0, 2, 2, 2, 2], np.array([1e-100, 1.0, *link]))
    rows = np.zeros((20, 10))
    rows[:, 8] = -np.arange(20)
    rows[:, 9] = -np.inf
    assert propagate(network, rows).log_evidence == pytest.approx(5 * np.log(1e-100) - np.arange(20), abs=1e-10)


def test_a_search_makes_these_plans_cheaper():
    """Otherwise the tests above would say nothing of regrouping."""
    cheaper = 0
    for seed in range(4):
        dense = Dense(seed)
        rows = logs([dense.random_likelihood([6, 7]) for _ in range(11)])
        query = dense.network, rows, np.empty((0, 2), np.int64), np.array(EVERY_AXIS), 2.0
        cheaper += make_plan(*query, 1e8).price < make_plan(*query, 0.0).price
    assert cheaper >= 2
