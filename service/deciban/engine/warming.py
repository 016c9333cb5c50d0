"""Compile or load every kernel ahead of the first query."""

import contextlib
import subprocess
import sys
from collections.abc import Iterator

import numpy as np

from deciban.basics.collector import collector_paused
from deciban.engine.arithmetic import LANES, Best, Lanes, Plain, Wide
from deciban.engine.inference import most_probable, propagate
from deciban.engine.jit import is_on_disk
from deciban.engine.network import Network, rescale_rows, scatter
from deciban.engine.planning import Plan, make_plan
from deciban.engine.propagation import run
from deciban.engine.tree import COLUMNS, ONE


@collector_paused()
def warm_up() -> None:
    """Compile or load every kernel, so that no later query has to."""
    _warm_up_planning()
    for logs in ([[0.0, -1.0]], [[0.0, -1e4]] * LANES):
        propagate(_coin(), np.array(logs), beliefs=[0])
    most_probable(_coin(), np.zeros(2))


@contextlib.contextmanager
def compiling_on_two_cores() -> Iterator[None]:
    """Have another process compile the runs, while this one compiles the planner and then does the block's work.

    The other process leaves its kernels on disk. Should it fail, `warm_up` compiles them as usual.
    """
    if is_on_disk(run):
        yield
        return
    script = f"from {__name__} import warm_up_runs; warm_up_runs()"
    with subprocess.Popen([sys.executable, "-P", "-c", script], stderr=subprocess.DEVNULL):
        _warm_up_planning()
        yield


@collector_paused()
def warm_up_runs() -> None:
    """Run an empty plan in each kind of number, which needs no planner."""
    nothing = np.zeros(0, np.int64)
    no_rows = np.zeros((0, 2), np.int64)
    no_values = np.zeros((0, 0))
    plan = Plan(
        steps=np.zeros((0, 3, 2), np.int64),
        tensors=np.zeros((1, COLUMNS), np.int64),
        axes=no_rows,
        strides=no_rows,
        variables=no_rows,
        widest=nothing,
        forward_steps=0,
        root=ONE,
        shared_cells=0,
        cells=1,
        longest_sum=1,
        work=0.0,
        price=0.0,
    )
    for kind in (Lanes, Plain, Wide, Best):
        run(np.empty(1, kind.dtype), _coin(), plan, no_values, no_rows, no_values, nothing, no_values)


def _warm_up_planning() -> None:
    network = _coin()
    rescale_rows(network, 0.0, 0)
    scatter(network.first_state, network.parents, network.parents, network.cells)
    make_plan(network, np.zeros((1, 2)), np.zeros((0, 2), np.int64), np.zeros(1, np.int64), 1.0, 0.0)


def _coin() -> Network:
    return Network.of([2], [[]], [0], np.array([0.5, 0.5]))
