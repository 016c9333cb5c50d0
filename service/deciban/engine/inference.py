"""The engine's entry points: choose how to run a query, or refuse it from its plan."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from deciban.basics.arrays import Floats, Ints
from deciban.engine.arithmetic import LANES, Arena, Best, Lanes, Plain, Wide
from deciban.engine.jit import kernel
from deciban.engine.network import Network, table_size
from deciban.engine.ordering import HOPELESS
from deciban.engine.planning import Plan, make_plan
from deciban.engine.propagation import run, trace_back
from deciban.engine.pruning import MESSAGE, SLOPE

# Rough prices in nanoseconds. They choose between routes to one answer, and never decide a refusal.
CALL = 20_000.0  # of planning and running one row alone, however small
PLANNED_STEP = 400  # of planning each step, with no search
STEP = 100  # of starting each step
UNCACHED_BYTE = 0.15  # of each pass over a byte that the processor's cache cannot hold
LANES_FACTOR = 1.8  # how much longer a block of eight rows takes than one row
LONGEST_SEARCH = 8e7  # for a cheaper plan

HOPE = 1.5  # how much more a search may gain for the rows together than for the rows apart
SMALL_SHARE = 0.1  # of the price of a route: what may be spent on choosing it
CACHE_BYTES = 16 << 20
MOST_LANES_BYTES = 1 << 30  # rows that need more than this together are run apart
FEWEST_SAMPLED, MOST_SAMPLED = 2, 8  # rows planned alone, to price them all

_BYTES_PER_DOUBLE = 8
_BYTES_PER_TERM = 24  # of a sum: its offset in each of a step's three tensors


class Budget(NamedTuple):
    """What one row of a query may cost."""

    work: float = 2e10  # multiplications
    memory: float = 4e9  # bytes


class Cost(NamedTuple):
    """What one row of a query takes, as its plan foretells."""

    work: float  # multiplications
    memory: float  # the most that a run needs, whatever the numbers in its tables
    widest: list[int]  # the variables that the largest step spans
    is_lower_bound: bool  # planning stopped because the work was already hopeless


class OverBudgetError(Exception):
    def __init__(self, cost: Cost) -> None:
        super().__init__(cost)
        self.cost = cost


class Overrides(NamedTuple):
    """Table cells that differ from row to row."""

    cells: Ints  # cells by two: the variable, and the position in its table
    values: Floats  # rows by cells


@dataclass(slots=True)
class Propagation:
    """Natural logarithms, with a row per row of the query. Columns follow the order asked for."""

    log_evidence: Floats  # by row: P(evidence)
    log_beliefs: Floats  # rows by states: P(state, evidence)
    log_messages: Floats  # rows by states: P(state, evidence on the other variables)
    log_slopes: Floats  # rows by cells: the derivative of P(evidence) in the cell, taken as a probability
    cost: Cost  # of the dearest plan that ran
    errors: Floats  # for each row, of any of its logarithms: zero here, and estimated by those who approximate
    sampled_rows: frozenset[int] = frozenset()  # those whose figures come from random points: none here


class _Query(NamedTuple):
    """The last arguments of `run`, in its order."""

    log_likelihood: Floats  # rows by the network's states
    changed: Ints  # as `Overrides.cells`
    values: Floats  # as `Overrides.values`
    wanted: Ints  # for each output, its kind times the number of variables, plus its variable
    out: Floats  # rows by columns, to be filled: the evidence, and then each output's states or cells

    @property
    def blocks(self) -> int:
        """How many runs the rows take together."""
        return math.ceil(len(self.out) / LANES)

    def row(self, row: int) -> "_Query":
        """The query of that row alone. It writes to the same `out`."""
        only = slice(row, row + 1)
        return _Query(self.log_likelihood[only], self.changed, self.values[only], self.wanted, self.out[only])


_UNCHANGED = np.empty((0, 2), np.int64)


def propagate(
    network: Network,
    log_likelihood: Floats,
    *,
    beliefs: Sequence[int] = (),
    messages: Sequence[int] = (),
    slopes: Sequence[int] = (),
    overrides: Overrides | None = None,
    budget: Budget = Budget(),  # noqa: B008 (immutable)
) -> Propagation:
    """Answer one query for each row of `log_likelihood`, which has a column per state of the network.

    Zero says nothing about a state and minus infinity rules it out. A row whose evidence is impossible
    gives minus infinity, and nothing gives NaN. Raises `OverBudgetError` before allocating any table.
    """
    rows = len(log_likelihood)
    if log_likelihood.shape != (rows, network.first_state[-1]):
        raise ValueError("log_likelihood needs a column for each state of the network")
    if overrides is None:
        changed = _UNCHANGED
        values = np.empty((rows, 0))
    elif overrides.values.shape == (rows, len(overrides.cells)):
        changed = np.array(overrides.cells, np.int64, order="C").reshape(-1, 2)
        values = _dense(overrides.values)
    else:
        raise ValueError("overrides need a row for each row of the query and a column for each cell")

    # Number the outputs as `_Query.wanted` does, and make room for them.
    variable_count = len(network.sizes)
    message_codes = [MESSAGE * variable_count + variable for variable in messages]
    slope_codes = [SLOPE * variable_count + variable for variable in slopes]
    wanted = np.array([*beliefs, *message_codes, *slope_codes], np.int64)
    first_message, first_slope, columns = _columns(network, wanted)
    out = np.empty((rows, columns))

    cost = _answer(network, _Query(_dense(log_likelihood), changed, values, wanted, out), budget)
    return Propagation(
        log_evidence=out[:, 0],
        log_beliefs=out[:, 1:first_message],
        log_messages=out[:, first_message:first_slope],
        log_slopes=out[:, first_slope:],
        cost=cost,
        errors=np.zeros(rows),
    )


def most_probable(
    network: Network,
    log_likelihood: Floats,
    budget: Budget = Budget(),  # noqa: B008 (immutable)
) -> tuple[float, Ints]:
    """The most probable state of every variable at once, given one row of evidence.

    Returns the log of the configuration's probability times its likelihood, and the states.
    """
    logs = _dense(log_likelihood.reshape(1, -1))
    # With every input's gradient wanted, no variable is pruned and no product is overwritten.
    variables = np.arange(len(network.sizes))
    every_input = np.concatenate([variables, SLOPE * len(variables) + variables])
    plan = make_plan(network, logs, _UNCHANGED, every_input, 1.0, LONGEST_SEARCH)
    _afford(plan, budget)

    # The forward pass finds the maximum, and leaves in the arena what is needed to trace the states that gave it.
    forward_pass = plan._replace(steps=plan.steps[: plan.forward_steps])
    arena = np.empty(plan.cells, Best.dtype)
    query = _Query(logs, _UNCHANGED, values=np.empty((1, 0)), wanted=np.empty(0, np.int64), out=np.empty((1, 1)))
    run(arena, network, forward_pass, *query)
    log_maximum = float(query.out[0, 0])
    return log_maximum, trace_back(arena, network.sizes, plan)


def _dense(array: Floats) -> Floats:
    """The one layout that the kernels are compiled for."""
    if array.flags.carray and array.dtype == np.float64:
        return array
    return np.array(array, np.float64, order="C")


@kernel
def _columns(network: Network, wanted: Ints) -> tuple[int, int, int]:
    """Where the messages and the slopes begin in a row of outputs, and where the row ends."""
    beliefs = messages = slopes = 0
    for output in wanted:
        kind, variable = divmod(output, len(network.sizes))
        if kind == SLOPE:
            slopes += table_size(network, variable)
        elif kind == MESSAGE:
            messages += network.sizes[variable]
        else:
            beliefs += network.sizes[variable]
    return 1 + beliefs, 1 + beliefs + messages, 1 + beliefs + messages + slopes


def _answer(network: Network, query: _Query, budget: Budget) -> Cost:
    """Run the rows together, eight at a time, or apart, each pruned to its own evidence."""
    rows = len(query.out)
    if rows == 1:
        return _run_alone(network, _plan(network, query, LONGEST_SEARCH), query, budget)
    plan = _plan_together(network, query, budget)
    if plan is None:
        return max(_answer(network, query.row(row), budget) for row in range(rows))
    return _run_together(network, plan, query)


def _plan(network: Network, query: _Query, patience: float) -> Plan:
    runs = float(max(query.blocks, 1))
    return make_plan(network, query.log_likelihood, query.changed, query.wanted, runs, patience)


def _plan_together(network: Network, query: _Query, budget: Budget) -> Plan | None:
    """One plan for all the rows, unless they would be quicker apart or do not fit the budget together."""
    price_apart = CALL * len(query.out)  # at the least
    plan = _plan(network, query, min(SMALL_SHARE * price_apart, LONGEST_SEARCH))
    price = _price_together(plan, query.blocks)
    if price > price_apart:
        price_of_planning = CALL + PLANNED_STEP * len(plan.steps)
        affordable_plans = SMALL_SHARE * price / price_of_planning
        samples = int(min(max(affordable_plans, FEWEST_SAMPLED), MOST_SAMPLED))
        price_apart = _price_apart(network, query, samples)
        if affordable_plans >= 1 and price <= HOPE * price_apart:
            plan = _plan(network, query, LONGEST_SEARCH)
            price = _price_together(plan, query.blocks)
    memory = plan.cells * Lanes.dtype.itemsize
    fits = plan.work <= min(budget.work, HOPELESS / 2) and memory <= min(budget.memory / 2, MOST_LANES_BYTES)
    return plan if fits and price <= price_apart else None


def _run_alone(network: Network, plan: Plan, query: _Query, budget: Budget) -> Cost:
    """Run one row in doubles, and again with exponents if a number left their safe range."""
    cost = _afford(plan, budget)
    rows_out_of_range = run(np.empty(plan.cells, Plain.dtype), network, plan, *query)
    if len(rows_out_of_range):
        run(np.empty(plan.cells, Wide.dtype), network, plan, *query)
    return cost


def _run_together(network: Network, plan: Plan, query: _Query) -> Cost:
    """Run the rows in blocks, and again with exponents each row in which a number left the safe range."""
    rows_out_of_range = run(_aligned_arena(plan.cells), network, plan, *query)
    for row in rows_out_of_range:
        run(np.empty(plan.cells, Wide.dtype), network, plan, *query.row(row))
    return _cost(plan, Lanes.dtype.itemsize + Wide.dtype.itemsize)


def _price_together(plan: Plan, blocks: int) -> float:
    """Nanoseconds to run so many blocks of rows on one plan."""
    memory = (plan.cells - plan.shared_cells) * Lanes.dtype.itemsize
    uncached_bytes = max(memory - CACHE_BYTES, 0)
    price_of_memory = uncached_bytes * UNCACHED_BYTE * (blocks + 1)
    return blocks * (LANES_FACTOR * plan.price + STEP * len(plan.steps)) + price_of_memory


def _price_apart(network: Network, query: _Query, samples: int) -> float:
    """Nanoseconds to run each row on a plan of its own, judged from quick plans for a few evenly spaced rows."""
    rows = len(query.out)
    samples = min(samples, rows)
    total = 0.0
    for sample in range(samples):
        row = (2 * sample + 1) * rows // (2 * samples)
        plan = _plan(network, query.row(row), patience=0.0)
        total += CALL + (PLANNED_STEP + STEP) * len(plan.steps) + plan.price
    return rows * total / samples


def _aligned_arena(cells: int) -> Arena:
    """Lanes that straddle two cache lines take twice as long to read."""
    cell_bytes = Lanes.dtype.itemsize
    buffer = np.empty((cells + 1) * cell_bytes, np.uint8)
    address = buffer.__array_interface__["data"][0]
    bytes_to_boundary = -address % cell_bytes
    return np.ndarray(cells, Lanes.dtype, buffer, bytes_to_boundary)


def _cost(plan: Plan, bytes_per_cell: int) -> Cost:
    is_hopeless = plan.cells == 0
    if is_hopeless:  # no arena was laid out, so the memory is guessed from the work
        memory = plan.work * _BYTES_PER_DOUBLE
    else:
        memory = plan.cells * bytes_per_cell + plan.longest_sum * _BYTES_PER_TERM
    return Cost(plan.work, memory, plan.widest.tolist(), is_hopeless)


def _afford(plan: Plan, budget: Budget) -> Cost:
    """The cost of one row, should it need exponents. Raises `OverBudgetError` if that is too much."""
    cost = _cost(plan, Wide.dtype.itemsize)
    if cost.is_lower_bound or cost.work > budget.work or cost.memory > budget.memory:
        raise OverBudgetError(cost)
    return cost
