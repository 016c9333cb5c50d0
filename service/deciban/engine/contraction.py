"""One step of a plan, as nested loops over lists of offsets into its three tensors.

Each cell of the result is a sum of products. Several sums are made at once, to keep the processor's adders busy.
Where the step is like a product of matrices, they are a tile of four rows by four columns, so that each number
that is read serves four of them.
"""

from typing import Any, NamedTuple

import numpy as np

from deciban.basics.arrays import Ints
from deciban.engine.arithmetic import Arena, is_tiled, load, load_shared, multiply_add, store, store_shared, zero
from deciban.engine.jit import inlined, subroutine
from deciban.engine.planning import RESULT, START, TENSOR, Plan
from deciban.engine.tree import LEFT, RANK, RIGHT, SIZE

INNER = 32  # an inner loop over the result covers at least this many cells, if it has them
LEAST_SIDE = 3  # with fewer rows or columns, too much of a tile would be spare

Four = tuple[Any, Any, Any, Any]


class Loops(NamedTuple):
    """Room for a step's loops. All but the first are lists of offsets, with a column for each role."""

    strides: Ints  # variables by roles; zero between steps
    outer: Ints
    rows: Ints
    columns: Ints
    terms: Ints


class _Start(NamedTuple):
    """Where an inner loop's offsets into one tensor count from."""

    cell: int
    is_shared: bool


@subroutine
def make_loops(sizes: Ints, plan: Plan) -> Loops:
    strides = np.empty((len(sizes), 3), np.int64)
    most_states = 1
    for variable in range(len(sizes)):
        strides[variable, RESULT] = strides[variable, LEFT] = strides[variable, RIGHT] = 0
        most_states = max(most_states, sizes[variable])
    most_cells = 1
    for step in range(len(plan.steps)):
        most_cells = max(most_cells, plan.tensors[plan.steps[step, RESULT, TENSOR], SIZE])
    return Loops(
        strides=strides,
        outer=np.empty((most_cells // LEAST_SIDE**2 + 1, 3), np.int64),
        rows=np.empty((min(most_cells, INNER * most_states), 3), np.int64),
        columns=np.empty((min(most_cells, INNER * most_states), 3), np.int64),
        terms=np.empty((plan.longest_sum, 3), np.int64),
    )


@inlined
def contract(arena: Arena, sizes: Ints, plan: Plan, step: int, loops: Loops) -> int:
    """Returns a bit for each lane in which a number left the safe range."""
    _note_strides(plan, step, loops.strides)
    in_tiles = is_tiled(arena) and _suits_tiles(sizes, plan, step, loops.strides)
    outers, rows, columns = _list_cells(sizes, plan, step, loops, in_tiles)
    terms = _list_terms(sizes, plan, step, loops)
    unsafe = 0
    for at in range(outers):
        result = _start(plan, step, RESULT, loops.outer, at)
        left = _start(plan, step, LEFT, loops.outer, at)
        right = _start(plan, step, RIGHT, loops.outer, at)
        if in_tiles:
            unsafe |= _sum_tiles(arena, result, left, right, loops, rows, columns, terms)
        else:
            unsafe |= _sum_fours(arena, result, left, right, loops, rows, terms)
    return unsafe


@inlined
def _start(plan: Plan, step: int, role: int, outer: Ints, at: int) -> _Start:
    first_cell = plan.steps[step, role, START]
    return _Start(first_cell + outer[at, role], first_cell < plan.shared_cells)


@inlined
def _sum_fours(arena: Arena, result: _Start, left: _Start, right: _Start, loops: Loops, rows: int, terms: int) -> int:
    unsafe = 0
    for row in range(0, rows, 4):
        lefts = _four_offsets(loops.rows, row, rows, LEFT)
        rights = _four_offsets(loops.rows, row, rows, RIGHT)
        totals = _four_zeros(arena)
        for term in range(terms):
            a = _load_four(arena, left, lefts, loops.terms[term, LEFT])
            b = _load_four(arena, right, rights, loops.terms[term, RIGHT])
            totals = _add_four(arena, totals, a, b)
        unsafe |= _store_four(arena, result, _four_offsets(loops.rows, row, rows, RESULT), 0, totals)
    return unsafe


@inlined
def _sum_tiles(
    arena: Arena, result: _Start, left: _Start, right: _Start, loops: Loops, rows: int, columns: int, terms: int
) -> int:
    """The left operand is the same in every column, and the right in every row."""
    unsafe = 0
    for row in range(0, rows, 4):
        lefts = _four_offsets(loops.rows, row, rows, LEFT)
        for column in range(0, columns, 4):
            rights = _four_offsets(loops.columns, column, columns, RIGHT)
            first = second = third = fourth = _four_zeros(arena)
            for term in range(terms):
                a = _load_four(arena, left, lefts, loops.terms[term, LEFT])
                b = _load_four(arena, right, rights, loops.terms[term, RIGHT])
                first = _add_four(arena, first, (a[0], a[0], a[0], a[0]), b)
                second = _add_four(arena, second, (a[1], a[1], a[1], a[1]), b)
                third = _add_four(arena, third, (a[2], a[2], a[2], a[2]), b)
                fourth = _add_four(arena, fourth, (a[3], a[3], a[3], a[3]), b)
            down = _four_offsets(loops.rows, row, rows, RESULT)
            across = _four_offsets(loops.columns, column, columns, RESULT)
            unsafe |= _store_four(arena, result, across, down[0], first)
            unsafe |= _store_four(arena, result, across, down[1], second)
            unsafe |= _store_four(arena, result, across, down[2], third)
            unsafe |= _store_four(arena, result, across, down[3], fourth)
    return unsafe


@inlined
def _four_offsets(offsets: Ints, at: int, count: int, role: int) -> Four:
    """Past the list's end its last offset is repeated, so that cell is merely worked out again."""
    last = count - 1
    return (
        offsets[np.uint64(at), role],
        offsets[np.uint64(min(at + 1, last)), role],
        offsets[np.uint64(min(at + 2, last)), role],
        offsets[np.uint64(min(at + 3, last)), role],
    )


@inlined
def _four_cells(offsets: Four, first: int) -> Four:
    """Unsigned, which spares numba its check for negative indices."""
    return (
        np.uint64(first + offsets[0]),
        np.uint64(first + offsets[1]),
        np.uint64(first + offsets[2]),
        np.uint64(first + offsets[3]),
    )


@inlined
def _four_zeros(arena: Arena) -> Four:
    return zero(arena), zero(arena), zero(arena), zero(arena)


@inlined
def _load_four(arena: Arena, start: _Start, offsets: Four, shift: int) -> Four:
    i, j, k, m = _four_cells(offsets, start.cell + shift)
    if start.is_shared:
        return load_shared(arena, i), load_shared(arena, j), load_shared(arena, k), load_shared(arena, m)
    return load(arena, i), load(arena, j), load(arena, k), load(arena, m)


@inlined
def _add_four(arena: Arena, totals: Four, a: Four, b: Four) -> Four:
    return (
        multiply_add(arena, totals[0], a[0], b[0]),
        multiply_add(arena, totals[1], a[1], b[1]),
        multiply_add(arena, totals[2], a[2], b[2]),
        multiply_add(arena, totals[3], a[3], b[3]),
    )


@inlined
def _store_four(arena: Arena, start: _Start, offsets: Four, shift: int, totals: Four) -> int:
    cells = _four_cells(offsets, start.cell + shift)
    unsafe = _store_one(arena, start, cells[0], totals[0]) | _store_one(arena, start, cells[1], totals[1])
    return unsafe | _store_one(arena, start, cells[2], totals[2]) | _store_one(arena, start, cells[3], totals[3])


@inlined
def _store_one(arena: Arena, start: _Start, cell: int, total: Any) -> int:
    unsafe: int = store_shared(arena, cell, total) if start.is_shared else store(arena, cell, total)
    return unsafe


@inlined
def _note_strides(plan: Plan, step: int, strides: Ints) -> None:
    for role in (RESULT, LEFT, RIGHT):
        tensor = plan.steps[step, role, TENSOR]
        for axis in range(plan.tensors[tensor, RANK]):
            strides[plan.axes[tensor, axis], role] = plan.strides[tensor, axis]


@inlined
def _suits_tiles(sizes: Ints, plan: Plan, step: int, strides: Ints) -> bool:
    """Whether each operand has enough of the result's cells to itself."""
    result = plan.steps[step, RESULT, TENSOR]
    rows = columns = 1
    for axis in range(plan.tensors[result, RANK]):
        variable = plan.axes[result, axis]
        if strides[variable, RIGHT] == 0:
            rows *= sizes[variable]
        elif strides[variable, LEFT] == 0:
            columns *= sizes[variable]
    return min(rows, columns) >= LEAST_SIDE


@inlined
def _list_cells(sizes: Ints, plan: Plan, step: int, loops: Loops, in_tiles: bool) -> tuple[int, int, int]:
    """Share the result's variables among the outer loop, the rows and the columns, and return their lengths."""
    strides = loops.strides
    result = plan.steps[step, RESULT, TENSOR]
    outers = _begin(loops.outer)
    rows = _begin(loops.rows)
    columns = _begin(loops.columns)
    for axis in range(plan.tensors[result, RANK]):
        variable = plan.axes[result, axis]
        is_row = not in_tiles or strides[variable, RIGHT] == 0
        if is_row and rows < INNER:
            rows = _widen(loops.rows, rows, sizes, strides, variable)
        elif in_tiles and strides[variable, LEFT] == 0 and not is_row and columns < INNER:
            columns = _widen(loops.columns, columns, sizes, strides, variable)
        else:
            outers = _widen(loops.outer, outers, sizes, strides, variable)
    return outers, rows, columns


@inlined
def _list_terms(sizes: Ints, plan: Plan, step: int, loops: Loops) -> int:
    """List the offsets of every variable whose strides are still noted."""
    terms = _begin(loops.terms)
    for role in (LEFT, RIGHT):
        tensor = plan.steps[step, role, TENSOR]
        for axis in range(plan.tensors[tensor, RANK]):
            if loops.strides[plan.axes[tensor, axis], role]:
                terms = _widen(loops.terms, terms, sizes, loops.strides, plan.axes[tensor, axis])
    return terms


@inlined
def _begin(offsets: Ints) -> int:
    """Start a list over no variables, and return its length."""
    offsets[0, RESULT] = offsets[0, LEFT] = offsets[0, RIGHT] = 0
    return 1


@inlined
def _widen(offsets: Ints, count: int, sizes: Ints, strides: Ints, variable: int) -> int:
    """Repeat a list of offsets for each state of one more variable, and forget that variable's strides."""
    result = strides[variable, RESULT]
    left = strides[variable, LEFT]
    right = strides[variable, RIGHT]
    for at in range(count * (sizes[variable] - 1)):
        to = np.uint64(at + count)
        offsets[to, RESULT] = offsets[at, RESULT] + result
        offsets[to, LEFT] = offsets[at, LEFT] + left
        offsets[to, RIGHT] = offsets[at, RIGHT] + right
    strides[variable, RESULT] = strides[variable, LEFT] = strides[variable, RIGHT] = 0
    return count * int(sizes[variable])
