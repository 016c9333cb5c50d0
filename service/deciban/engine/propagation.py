"""Run a plan: load the inputs, contract, and read the outputs."""

import math

import numpy as np

from deciban.basics.arrays import Floats, Ints
from deciban.engine.arithmetic import Arena, lanes, logarithm, put, put_shared, store, zero
from deciban.engine.contraction import contract, make_loops
from deciban.engine.jit import inlined, kernel
from deciban.engine.network import Network
from deciban.engine.planning import RESULT, START, TENSOR, Plan
from deciban.engine.pruning import BELIEF, FIXED, LIKELIHOOD, OBSERVED, SLOPE, TABLE, UNPLANNED
from deciban.engine.tree import BLOCK, EXTENT, GRADIENT, HAS_GRADIENT, LEFT, ONE, RANK, RIGHT


@kernel
def run(
    arena: Arena,
    network: Network,
    plan: Plan,
    log_likelihood: Floats,
    changed: Ints,
    values: Floats,
    wanted: Ints,
    out: Floats,
) -> Ints:
    """Fill `out`, a row to each lane, with the log of the evidence and then each wanted output.

    `changed` has a (variable, cell of its table) for each column of `values`. Returns the rows whose
    numbers left the arena's safe range, and whose outputs are therefore void.
    """
    rows = len(log_likelihood)
    width = lanes(arena)
    variables = plan.variables
    tensors = plan.tensors
    loops = make_loops(network.sizes, plan)
    scale = np.zeros((width, len(variables)))
    void = np.empty(rows, np.int64)
    voided = 0
    every_lane = (1 << width) - 1
    always = _load_constants(arena, network, plan)
    for block in range(0, rows, width):
        unsafe = always
        for lane in range(width):
            row = min(block + lane, rows - 1)  # spare lanes repeat the last row
            unsafe |= _load_likelihoods(arena, lane, network, plan, log_likelihood[row], scale[lane])
            for column in range(len(changed)):
                variable = changed[column, 0]
                if variables[variable, TABLE] != UNPLANNED:
                    cell = tensors[variables[variable, TABLE], BLOCK] + changed[column, 1]
                    unsafe |= put(arena, cell, lane, values[row, column], network.logarithmic[variable])
        for step in range(len(plan.steps)):
            is_shared = plan.steps[step, RESULT, START] < plan.shared_cells
            is_needed = block == 0 if is_shared else unsafe != every_lane
            if is_needed:
                out_of_range = contract(arena, network.sizes, plan, step, loops)
                unsafe |= out_of_range
                always |= out_of_range if is_shared else 0
        for lane in range(min(width, rows - block)):
            row = block + lane
            if unsafe >> lane & 1:
                void[voided] = row
                voided += 1
            else:
                _read(arena, lane, network, plan, log_likelihood[row], scale[lane], wanted, out[row])
    return void[:voided]


@inlined
def _load_constants(arena: Arena, network: Network, plan: Plan) -> int:
    tensors = plan.tensors
    unsafe = _spread(arena, plan, tensors[ONE, BLOCK], 1.0, 0)
    for variable in range(len(plan.variables)):
        for column in (TABLE, LIKELIHOOD):
            tensor = plan.variables[variable, column]
            if tensor == UNPLANNED:
                continue
            block = tensors[tensor, BLOCK]
            extent = tensors[tensor, EXTENT]
            table = network.cells[network.first_cell[variable] :]
            if column == LIKELIHOOD:
                for cell in range(extent):
                    _spread(arena, plan, block + cell, 1.0, 0)
            elif network.logarithmic[variable]:  # a loop of its own, or the compiler would take `exp` of every table
                for cell in range(extent):
                    unsafe |= _spread(arena, plan, block + cell, table[cell], 1)
            else:
                for cell in range(extent):
                    unsafe |= _spread(arena, plan, block + cell, table[cell], 0)
            if tensors[tensor, HAS_GRADIENT]:  # no step writes the cells that fixed variables rule out
                for cell in range(extent):
                    store(arena, np.uint64(tensors[tensor, GRADIENT] + cell), zero(arena))
    return unsafe


@inlined
def _spread(arena: Arena, plan: Plan, cell: int, value: float, is_log: int) -> int:
    """Put one number in every lane."""
    if cell < plan.shared_cells:
        return int(put_shared(arena, np.uint64(cell), value, is_log))
    unsafe = 0
    for lane in range(lanes(arena)):
        unsafe |= put(arena, np.uint64(cell), lane, value, is_log)
    return unsafe


@inlined
def _load_likelihoods(arena: Arena, lane: int, network: Network, plan: Plan, logs: Floats, scale: Floats) -> int:
    """Load each likelihood with its largest entry as one, and note the logarithm taken out."""
    unsafe = 0
    for variable in range(len(plan.variables)):
        if not plan.variables[variable, OBSERVED]:
            continue
        first, largest = network.first_state[variable], -math.inf
        for state in range(network.sizes[variable]):
            largest = max(largest, logs[first + state])
        scale[variable] = largest if largest > -math.inf else 0.0
        block = plan.tensors[plan.variables[variable, LIKELIHOOD], BLOCK]
        for state in range(network.sizes[variable]):
            unsafe |= put(arena, block + state, lane, logs[first + state] - scale[variable], 1)
    return unsafe


@inlined
def _read(
    arena: Arena, lane: int, network: Network, plan: Plan, logs: Floats, scale: Floats, wanted: Ints, out: Floats
) -> None:
    tensors = plan.tensors
    scales = 0.0
    for variable in range(len(scale)):
        scales += scale[variable]
    out[0] = logarithm(arena, tensors[plan.root, BLOCK], lane) + scales
    column = 1
    for output in wanted:
        kind, variable = divmod(output, len(scale))
        tensor = plan.variables[variable, TABLE if kind == SLOPE else LIKELIHOOD]
        for cell in range(tensors[tensor, EXTENT]):
            own = 0.0 if kind == SLOPE else -scale[variable]
            if kind == BELIEF:
                own += logs[network.first_state[variable] + cell]
            out[column] = logarithm(arena, tensors[tensor, GRADIENT] + cell, lane) + own + scales
            column += 1


@kernel
def trace_back(arena: Arena, sizes: Ints, plan: Plan) -> Ints:
    """After a run in `Best`, the state of each variable in a most probable configuration."""
    states = plan.variables[:, FIXED].copy()
    tensors, axes = plan.tensors, plan.axes
    for step in range(plan.forward_steps - 1, -1, -1):
        unknown, span = [0][:0], 1
        for role in (LEFT, RIGHT):
            tensor = plan.steps[step, role, TENSOR]
            for variable in axes[tensor, : tensors[tensor, RANK]]:
                if states[variable] == UNPLANNED and variable not in unknown:
                    unknown.append(variable)
                    span *= sizes[variable]
        best, highest = 0, -math.inf
        for attempt in range(span + 1):  # the last round leaves the best choice in place
            choice = attempt if attempt < span else best
            for variable in unknown:
                choice, states[variable] = divmod(choice, sizes[variable])
            value = 0.0
            for role in (LEFT, RIGHT):
                tensor = plan.steps[step, role, TENSOR]
                cell = plan.steps[step, role, START]
                for axis in range(tensors[tensor, RANK]):
                    cell += plan.strides[tensor, axis] * states[axes[tensor, axis]]
                value += logarithm(arena, cell, 0)
            if value > highest:
                best, highest = attempt, value
    return states
