"""Turn a query into a list of contractions, and price it, without touching a table.

A tensor is a strided view of the arena. Each step writes one tensor as the product of two others,
summed over every variable that it lacks. The derivative of a step is the same step with its tensors
in other roles, so the backward pass is just more steps.

The arena has three parts: what all rows share, what must last for a whole run, and scratch space.
"""

import math
from typing import NamedTuple

import numpy as np

from deciban.basics.arrays import Floats, Ints
from deciban.engine.jit import inlined, kernel, subroutine, zeros
from deciban.engine.network import Network
from deciban.engine.ordering import HOPELESS, best_order
from deciban.engine.pruning import LIKELIHOOD, SLOPE, TABLE, UNPLANNED, moral_graph, prune
from deciban.engine.regrouping import lift, regroup
from deciban.engine.tree import (
    BLOCK,
    EXTENT,
    GRADIENT,
    HAS_GRADIENT,
    LEFT,
    OFFSET,
    ONE,
    RANK,
    RIGHT,
    SIZE,
    VARIES,
    Tree,
    add_inputs,
    add_products,
    empty_tree,
)

RESULT = 0  # with LEFT and RIGHT, the roles in a step
TENSOR, START = 0, 1  # of each role: the tensor whose axes it has, and its first cell in the arena


class Plan(NamedTuple):
    steps: Ints  # steps by roles by the two numbers above; the forward pass comes first
    tensors: Ints  # this and the next two are those of a `Tree`
    axes: Ints
    strides: Ints
    variables: Ints  # as `prune` gives them, with the numbers of their input tensors filled in
    widest: Ints  # the variables of the largest table in the order of elimination
    forward_steps: int
    root: int  # the tensor that ends up holding the probability of the evidence
    shared_cells: int  # length of the arena's first part
    cells: int  # length of the arena
    longest_sum: int
    work: float  # multiplications in one run; a lower bound if it is hopeless
    price: float  # roughly, nanoseconds for one run


@kernel
def make_plan(
    network: Network, log_likelihood: Floats, changed: Ints, wanted: Ints, runs: float, patience: float
) -> Plan:
    """Plan for every row of `log_likelihood` at once, searching harder the more `runs` there will be.

    `changed` has a (variable, cell of its table) for each cell that differs from row to row. Each of the two searches,
    for an order and for a grouping, stops after about `patience` nanoseconds. Those are counted, never read from a
    clock, so a query has the same plan everywhere.
    """
    sizes = network.sizes
    variables = prune(network, log_likelihood, wanted)
    free, first, members = moral_graph(network, variables)
    order, work, widest = best_order(_picked(sizes, free), first, members, runs, patience)
    widest = _picked(free, widest)
    if work >= HOPELESS:
        nothing = np.empty((0, 0), np.int64)
        no_steps = np.empty((0, 0, 0), np.int64)
        return Plan(no_steps, nothing, nothing, nothing, variables, widest, 0, ONE, 0, 0, 0, work, math.inf)

    # A variable brings at most a table, a likelihood and three products. Each axis at least doubles a tensor.
    most_axes = 2
    for variable in widest:
        most_axes += math.ceil(math.log2(sizes[variable]))
    tree = empty_tree(5 * len(first), most_axes)
    tensors = tree.tensors
    inputs = add_inputs(tree, network, variables)
    if len(log_likelihood) == 1:  # there is nobody to share with
        for tensor in range(inputs):
            tensors[tensor, VARIES] = 1
    for variable in changed[:, 0]:
        if variables[variable, TABLE] != UNPLANNED:
            tensors[variables[variable, TABLE], VARIES] = 1
    for output in wanted:
        kind, variable = divmod(output, len(variables))
        tensors[variables[variable, TABLE if kind == SLOPE else LIKELIHOOD], HAS_GRADIENT] = 1

    root = add_products(tree, inputs, sizes, _picked(free, order))
    if len(wanted) == 1:
        lift(tree, sizes, inputs, root)
    price = regroup(tree, sizes, inputs, root, runs, patience)

    products = _from_the_root(tensors, inputs, root)
    work, longest_sum = _lay_out_axes(tree, sizes, inputs, products)
    shared_cells, cells = _place(tensors, inputs, products)
    steps = _list_steps(tensors, products)
    return Plan(
        steps,
        tensors,
        tree.axes,
        tree.strides,
        variables,
        widest,
        len(products),
        root,
        shared_cells,
        cells,
        longest_sum,
        work,
        price,
    )


@subroutine
def _picked(values: Ints, places: Ints) -> Ints:
    picked = np.empty(len(places), np.int64)
    for at in range(len(places)):
        picked[at] = values[places[at]]
    return picked


@subroutine
def _from_the_root(tensors: Ints, inputs: int, root: int) -> Ints:
    """The products, depth first, in the order of the backward pass. The forward pass is its reverse.

    The larger operand is put on the left, which the forward pass makes first, so that less is kept waiting.
    """
    products = np.empty(root + 1 - inputs, np.int64)
    stack = np.empty(len(products), np.int64)
    stack[0] = root
    height = 1
    for at in range(len(products)):
        height -= 1
        product = products[at] = stack[height]
        if tensors[tensors[product, LEFT], SIZE] < tensors[tensors[product, RIGHT], SIZE]:
            tensors[product, LEFT], tensors[product, RIGHT] = tensors[product, RIGHT], tensors[product, LEFT]
        for side in (LEFT, RIGHT):
            if tensors[product, side] >= inputs:
                stack[height] = tensors[product, side]
                height += 1
    return products


@subroutine
def _lay_out_axes(tree: Tree, sizes: Ints, inputs: int, products: Ints) -> tuple[float, int]:
    """Give the products their strides, the shortest to the next variable to be summed out.

    Returns the multiplications in a run, and the most terms in one sum.
    """
    tensors = tree.tensors
    depth = zeros(len(sizes))  # greater for a variable that is summed out further from the root
    deepest = 0
    work = 0.0
    longest_sum = 1
    for product in products:
        span = tensors[product, SIZE]
        for side in (LEFT, RIGHT):
            for axis in range(tensors[tensors[product, side], RANK]):
                variable = tree.axes[tensors[product, side], axis]
                if depth[variable] == 0:
                    deepest += 1
                    depth[variable] = deepest
                    span *= sizes[variable]
        work += span
        longest_sum = max(longest_sum, span // tensors[product, SIZE])
        for side in (LEFT, RIGHT):
            operand = tensors[product, side]
            if operand >= inputs:
                _sort_axes(tree, sizes, operand, depth)
            if tensors[operand, HAS_GRADIENT]:
                work += span
                longest_sum = max(longest_sum, span // tensors[operand, SIZE])
    return work, longest_sum


@inlined
def _sort_axes(tree: Tree, sizes: Ints, tensor: int, depth: Ints) -> None:
    axes = tree.axes
    for unsorted in range(1, tree.tensors[tensor, RANK]):
        variable = axes[tensor, unsorted]
        axis = unsorted
        while axis > 0 and depth[axes[tensor, axis - 1]] < depth[variable]:
            axes[tensor, axis] = axes[tensor, axis - 1]
            axis -= 1
        axes[tensor, axis] = variable
    stride = 1
    for axis in range(tree.tensors[tensor, RANK]):
        tree.strides[tensor, axis] = stride
        stride *= sizes[axes[tensor, axis]]


@subroutine
def _place(tensors: Ints, inputs: int, products: Ints) -> tuple[int, int]:
    """Give each tensor and gradient its cells. Returns how many all rows share, and how many there are."""
    root = products[0]
    tensors[root, VARIES] = 1  # it is read for each row
    cells = 0
    for tensor in range(root + 1):
        tensors[tensor, BLOCK] = tensors[tensor, GRADIENT] = UNPLANNED
        if not tensors[tensor, VARIES]:
            tensors[tensor, BLOCK] = cells
            cells += tensors[tensor, EXTENT]
    shared_cells = cells

    # What lasts: the inputs and their gradients, and each operand that the backward pass reads again.
    for tensor in range(inputs):
        cells = _claim(tensors, tensor, BLOCK, cells)
        if tensors[tensor, HAS_GRADIENT]:
            cells = _claim(tensors, tensor, GRADIENT, cells)
    cells = _claim(tensors, root, BLOCK, cells)
    tensors[root, GRADIENT] = tensors[ONE, BLOCK]
    for product in products:
        for side, other in ((LEFT, RIGHT), (RIGHT, LEFT)):
            if tensors[tensors[product, other], HAS_GRADIENT]:
                cells = _claim(tensors, tensors[product, side], BLOCK, cells)
    return shared_cells, _place_scratch(tensors, inputs, products, cells)


@inlined
def _claim(tensors: Ints, tensor: int, column: int, cells: int) -> int:
    """Unless it has a place, give a tensor or its gradient the next cells. Returns the count of those taken."""
    if tensors[tensor, column] != UNPLANNED:
        return cells
    tensors[tensor, column] = cells
    return cells + int(tensors[tensor, EXTENT])


@subroutine
def _place_scratch(tensors: Ints, inputs: int, products: Ints, first_cell: int) -> int:
    """Place the products and gradients that only one product's steps read. Returns where the arena ends.

    The same few cells serve again and again, and so stay in the processor's cache. They form two stacks: a product is
    on one, and its operands on the other. Their own operands can then take its cells, which it does not yet need.
    """
    stack = np.empty(products[0] + 1, np.int64)  # which one a product is on
    slot = np.empty(len(stack), np.int64)  # where it begins on that
    floor = np.empty(len(stack), np.int64)  # where its operands begin on the other
    heights = np.empty(2, np.int64)
    heights[0] = heights[1] = stack[products[0]] = slot[products[0]] = floor[products[0]] = 0
    for product in products:
        top = floor[product]
        for side in (LEFT, RIGHT):
            operand = tensors[product, side]
            if operand >= inputs:
                stack[operand] = 1 - stack[product]
                slot[operand] = top
                floor[operand] = slot[product]
                if tensors[operand, BLOCK] == UNPLANNED or tensors[operand, HAS_GRADIENT]:
                    top += tensors[operand, EXTENT]
        heights[1 - stack[product]] = max(heights[1 - stack[product]], top)
    for product in products:
        for column in (BLOCK, GRADIENT):
            if tensors[product, column] == UNPLANNED:
                tensors[product, column] = first_cell + stack[product] * heights[0] + slot[product]
    return int(first_cell + heights[0] + heights[1])


@subroutine
def _list_steps(tensors: Ints, products: Ints) -> Ints:
    steps = np.empty((3 * len(products), 3, 2), np.int64)
    step = 0
    for at in range(len(products) - 1, -1, -1):
        product = products[at]
        _cast(steps, step, RESULT, tensors, product, BLOCK)
        _cast(steps, step, LEFT, tensors, tensors[product, LEFT], BLOCK)
        _cast(steps, step, RIGHT, tensors, tensors[product, RIGHT], BLOCK)
        step += 1
    for product in products:
        for side, other in ((LEFT, RIGHT), (RIGHT, LEFT)):
            if tensors[tensors[product, side], HAS_GRADIENT]:
                _cast(steps, step, RESULT, tensors, tensors[product, side], GRADIENT)
                _cast(steps, step, LEFT, tensors, product, GRADIENT)
                _cast(steps, step, RIGHT, tensors, tensors[product, other], BLOCK)
                step += 1
    return steps[:step]


@inlined
def _cast(steps: Ints, step: int, role: int, tensors: Ints, tensor: int, column: int) -> None:
    """Give a role to a tensor's own cells, or to those of its gradient."""
    steps[step, role, TENSOR] = tensor
    steps[step, role, START] = tensors[tensor, column] + tensors[tensor, OFFSET]
