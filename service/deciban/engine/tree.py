"""A query as a binary tree of tensors: each is the product of two others, summed over every variable that it lacks.

The leaves are the tables and likelihoods, and the root is the probability of the evidence.
"""

from typing import NamedTuple

import numpy as np

from deciban.basics.arrays import Ints
from deciban.engine.jit import inlined, subroutine
from deciban.engine.network import Network, family_size, relative
from deciban.engine.ordering import HOPELESS
from deciban.engine.pruning import FIXED, LIKELIHOOD, OBSERVED, TABLE, UNPLANNED

# The columns of `Tree.tensors`.
RANK = 0  # how many axes it has
LEFT, RIGHT = 1, 2  # the operands of a product
SIZE = 3  # how many cells its axes span
EXTENT = 4  # how many cells it owns: an input also has those that fixed variables rule out
OFFSET = 5  # which of them comes first on its axes
VARIES = 6  # 1 if it differs from row to row
HAS_GRADIENT = 7  # 1 if the derivative of the root in its cells is needed
BLOCK, GRADIENT = 8, 9  # where its cells, and those of that derivative, begin in the arena
COLUMNS = 10

ONE = 0  # the tensor that holds the number one
PARTNERS = 12  # how many of a bucket's tensors are weighed as the next one's partner
ID_BITS = 26


class Tree(NamedTuple):
    tensors: Ints  # by tensor, the columns above; the inputs come before the products
    axes: Ints  # tensors by axes: the variable
    strides: Ints  # tensors by axes: the cells from one of its states to the next


@subroutine
def empty_tree(most_tensors: int, most_axes: int) -> Tree:
    tensors = np.empty((most_tensors, COLUMNS), np.int64)
    axes = np.empty((most_tensors, most_axes), np.int64)
    strides = np.empty((most_tensors, most_axes), np.int64)
    return Tree(tensors, axes, strides)


@inlined
def add_inputs(tree: Tree, network: Network, variables: Ints) -> int:
    """Make the leaves, each seen only where it agrees with the fixed variables, and return their count.

    Their numbers are written into `variables`.
    """
    tensors = tree.tensors
    _begin(tensors, ONE)
    tensor = ONE + 1
    for variable in range(len(variables)):
        for column in (TABLE, LIKELIHOOD):
            if variables[variable, column] == UNPLANNED:
                continue
            variables[variable, column] = tensor
            _begin(tensors, tensor)
            if column == LIKELIHOOD:
                tensors[tensor, VARIES] = variables[variable, OBSERVED]
            for place in range(family_size(network, variable) if column == TABLE else 1):
                member = relative(network, variable, place)
                if variables[member, FIXED] == UNPLANNED:
                    tree.strides[tensor, tensors[tensor, RANK]] = tensors[tensor, EXTENT]
                    add_axis(tree, tensor, member, network.sizes[member])
                else:
                    tensors[tensor, OFFSET] += tensors[tensor, EXTENT] * variables[member, FIXED]
                    tensors[tensor, EXTENT] *= network.sizes[member]
            tensor += 1
    return tensor


@inlined
def _begin(tensors: Ints, tensor: int) -> None:
    """Start a tensor as a scalar."""
    for column in range(COLUMNS):
        tensors[tensor, column] = 0
    tensors[tensor, SIZE] = tensors[tensor, EXTENT] = 1


@inlined
def begin_product(tensors: Ints, product: int, left: int, right: int) -> None:
    """Start a product, as yet with no axes."""
    _begin(tensors, product)
    tensors[product, LEFT] = left
    tensors[product, RIGHT] = right
    tensors[product, VARIES] = tensors[left, VARIES] | tensors[right, VARIES]
    tensors[product, HAS_GRADIENT] = tensors[left, HAS_GRADIENT] | tensors[right, HAS_GRADIENT]


@inlined
def add_axis(tree: Tree, tensor: int, variable: int, size: int) -> None:
    tree.axes[tensor, tree.tensors[tensor, RANK]] = variable
    tree.tensors[tensor, RANK] += 1
    tree.tensors[tensor, SIZE] *= size
    tree.tensors[tensor, EXTENT] *= size


@subroutine
def add_products(tree: Tree, inputs: int, sizes: Ints, order: Ints) -> int:
    """Bucket elimination (Dechter 1999), with each bucket multiplied out two tensors at a time. Returns the root."""
    tensors = tree.tensors
    turn = np.empty(len(sizes), np.int64)  # like `holders`, it is set only for the variables of `order`
    holders = np.empty(len(sizes), np.int64)  # how many of the waiting tensors have the variable
    for position in range(len(order)):
        turn[order[position]] = position
        holders[order[position]] = 0
    # A bucket is a linked list of the tensors that wait for one variable's turn; the last has the scalars.
    bucket = np.empty(len(order) + 1, np.int64)
    following = np.empty(len(tensors), np.int64)
    for position in range(len(bucket)):
        bucket[position] = ONE
    for tensor in range(ONE + 1, inputs):
        _file(tree, tensor, turn, bucket, following)
        for axis in range(tensors[tensor, RANK]):
            holders[tree.axes[tensor, axis]] += 1

    queue = np.empty(len(tensors), np.int64)
    product = inputs
    begin_product(tensors, product, ONE, ONE)  # the root of a query with no inputs
    for position in range(len(bucket)):
        head = end = 0
        tensor = bucket[position]
        while tensor != ONE:
            queue[end] = min(tensors[tensor, SIZE], 1 << 36) << ID_BITS | tensor
            end += 1
            tensor = following[tensor]
        if end > 2 and position < len(order):
            _sort(queue, end)
        for at in range(end):
            queue[at] &= (1 << ID_BITS) - 1
        while head < end:
            left = queue[head]
            right = ONE
            head += 1
            if head < end:
                right = _take_partner(tree, sizes, left, queue, head, end)
                head += 1
            _multiply(tree, sizes, product, left, right, holders)
            if head < end:
                head -= 1
                _requeue(tensors, product, queue, head, end)
            elif position < len(order):
                _file(tree, product, turn, bucket, following)
            product += 1
    return max(product - 1, inputs)


@inlined
def _sort(queue: Ints, end: int) -> None:
    """Shell's sort (1959) of the first `end` entries. numba's own sort takes over a second to compile."""
    gap = 1
    while gap < end // 3:
        gap = 3 * gap + 1
    while gap:
        for start in range(gap, end):
            entry = queue[start]
            at = start
            while at >= gap and queue[at - gap] > entry:
                queue[at] = queue[at - gap]
                at -= gap
            queue[at] = entry
        gap //= 3


@inlined
def _file(tree: Tree, tensor: int, turn: Ints, bucket: Ints, following: Ints) -> None:
    position = len(bucket) - 1
    for axis in range(tree.tensors[tensor, RANK]):
        position = min(position, turn[tree.axes[tensor, axis]])
    following[tensor] = bucket[position]
    bucket[position] = tensor


@inlined
def has_axis(tree: Tree, tensor: int, variable: int) -> bool:
    is_found = False
    for axis in range(tree.tensors[tensor, RANK]):
        is_found |= tree.axes[tensor, axis] == variable
    return is_found


@inlined
def _take_partner(tree: Tree, sizes: Ints, left: int, queue: Ints, head: int, end: int) -> int:
    """Remove from the queue the tensor that widens `left` the least."""
    best = head
    least = HOPELESS
    for at in range(head, min(end, head + PARTNERS)):
        growth = 1.0
        for axis in range(tree.tensors[queue[at], RANK]):
            variable = tree.axes[queue[at], axis]
            growth *= 1 if has_axis(tree, left, variable) else sizes[variable]
        if growth < least:
            best = at
            least = growth
        if growth == 1:
            break
    partner: int = queue[best]
    for at in range(best, head, -1):
        queue[at] = queue[at - 1]
    return partner


@inlined
def _requeue(tensors: Ints, tensor: int, queue: Ints, head: int, end: int) -> None:
    """Put a product back, behind the next few tensors that are no larger."""
    at = head
    while at + 1 < min(end, head + PARTNERS) and tensors[queue[at + 1], SIZE] <= tensors[tensor, SIZE]:
        queue[at] = queue[at + 1]
        at += 1
    queue[at] = tensor


@inlined
def _multiply(tree: Tree, sizes: Ints, product: int, left: int, right: int, holders: Ints) -> None:
    """Make a product, which keeps the variables that some other tensor still has, and sums out the rest."""
    begin_product(tree.tensors, product, left, right)
    for operand in (left, right):
        for axis in range(tree.tensors[operand, RANK]):
            holders[tree.axes[operand, axis]] -= 1
    for operand in (left, right):
        for axis in range(tree.tensors[operand, RANK]):
            variable = tree.axes[operand, axis]
            if holders[variable] and not has_axis(tree, product, variable):
                holders[variable] += 1
                add_axis(tree, product, variable, sizes[variable])
