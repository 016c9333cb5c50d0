"""Make a tree cheaper by regrouping its products, from (ab)c to (ac)b, which leaves its root's value as it was.

An order of elimination counts only multiplications. Regrouping also weighs the memory that a step moves, the
backward pass and what all rows share. The search is simulated annealing (Kalachev, Panteleev and Yung 2021), with
thresholds in place of probabilities (Dueck and Scheuer 1990).
"""

from typing import NamedTuple

import numpy as np

from deciban.basics.arrays import Ints
from deciban.engine.jit import inlined, subroutine, zeros
from deciban.engine.ordering import MODULUS, next_random
from deciban.engine.tree import HAS_GRADIENT, LEFT, RANK, RIGHT, SIZE, VARIES, Tree, add_axis, begin_product, has_axis

# Rough prices in nanoseconds.
MULTIPLICATION = 0.25
CELL = 1.0  # of reading or writing a cell that differs from row to row
SHARED_CELL = 0.25
ATTEMPT = 100.0  # of weighing one regrouping
GLANCE = 3.0  # of passing over a product

SEARCH_SHARE = 0.15  # of the time that the runs will take
MOST_ATTEMPTS = 500  # for each product
FIRST_TEMPERATURE = 1.5  # at first, a regrouping may add up to this many times its products' price
COOLING_SHARE = 0.9  # of the search: in the rest, no price may rise

_IN_A, _IN_B, _IN_C, _IN_WHOLE = 1, 2, 4, 8  # bits: which tensors of a regrouping have a variable


class _Factor(NamedTuple):
    """As much of a tensor as decides a price."""

    size: float
    varies: int
    has_gradient: int


@subroutine
def regroup(tree: Tree, sizes: Ints, inputs: int, root: int, runs: float, patience: float) -> float:
    """Search for as long as that is cheap beside so many runs. Returns the nanoseconds that one should then take."""
    tensors = tree.tensors
    marks = zeros(len(sizes))
    prices = np.empty(root + 1)
    total = 0.0
    for product in range(inputs, root + 1):
        left = tensors[product, LEFT]
        right = tensors[product, RIGHT]
        size = float(tensors[product, SIZE])
        span = _span(tree, sizes, left, right)
        prices[product] = _price(span, _factor(tensors, left), _factor(tensors, right), size, runs)
        total += prices[product]

    products = root + 1 - inputs
    allowance = min(SEARCH_SHARE * total * runs, MOST_ATTEMPTS * products * ATTEMPT, patience)
    spent = 0.0
    seed = 1
    while spent + products * ATTEMPT / 2 < allowance:
        temperature = FIRST_TEMPERATURE * max(0.0, COOLING_SHARE - spent / allowance)
        mean_price = total / products
        for whole in range(root, inputs - 1, -1):
            spent += GLANCE
            seed = next_random(seed)
            inner = tensors[whole, LEFT if seed & 256 else RIGHT]
            if inner < inputs:
                inner = _other_operand(tensors, whole, inner)
            if inner < inputs or prices[whole] + prices[inner] < mean_price:  # effort goes where the time is
                continue
            spent += ATTEMPT
            a = tensors[inner, LEFT if seed & 512 else RIGHT]
            b = _other_operand(tensors, inner, a)
            c = _other_operand(tensors, whole, inner)
            inner_price, whole_price = _regrouped_prices(tree, sizes, marks, whole, a, b, c, runs)
            before = prices[whole] + prices[inner]
            seed = next_random(seed)
            chance = seed / MODULUS
            if inner_price + whole_price <= before * (1 + temperature * chance * chance):
                _exchange(tree, sizes, marks, whole, inner, a)
                prices[inner] = inner_price
                prices[whole] = whole_price
                total += inner_price + whole_price - before
        allowance = min(allowance, SEARCH_SHARE * total * runs)
    return total


@subroutine
def lift(tree: Tree, sizes: Ints, inputs: int, root: int) -> None:
    """Make the only input with a gradient an operand of the root, so that the backward pass is one small step."""
    tensors = tree.tensors
    marks = zeros(len(sizes))
    inner = _operand_with_gradient(tensors, root)
    while inner >= inputs:
        b = _operand_with_gradient(tensors, inner)
        _exchange(tree, sizes, marks, root, inner, _other_operand(tensors, inner, b))
        inner = b


@inlined
def _operand_with_gradient(tensors: Ints, product: int) -> int:
    left: int = tensors[product, LEFT]
    return left if tensors[left, HAS_GRADIENT] else _other_operand(tensors, product, left)


@inlined
def _other_operand(tensors: Ints, product: int, operand: int) -> int:
    return int(tensors[product, LEFT] + tensors[product, RIGHT] - operand)


@inlined
def _factor(tensors: Ints, tensor: int) -> _Factor:
    return _Factor(float(tensors[tensor, SIZE]), tensors[tensor, VARIES], tensors[tensor, HAS_GRADIENT])


@inlined
def _span(tree: Tree, sizes: Ints, left: int, right: int) -> float:
    span = float(tree.tensors[left, SIZE])
    for axis in range(tree.tensors[right, RANK]):
        if not has_axis(tree, left, tree.axes[right, axis]):
            span *= sizes[tree.axes[right, axis]]
    return span


@inlined
def _price(span: float, left: _Factor, right: _Factor, size: float, runs: float) -> float:
    """Of the steps, forward and backward, for a product of `size` cells."""
    forward_passes = 1.0 if left.varies or right.varies else 1 / runs  # what all rows share is worked out once
    passes = forward_passes + left.has_gradient + right.has_gradient
    price = MULTIPLICATION * span + CELL * size
    for operand in (left, right):
        price += operand.size * (CELL if operand.varies or operand.has_gradient else SHARED_CELL)
    return passes * price


@inlined
def _mark(tree: Tree, marks: Ints, whole: int, a: int, b: int, c: int) -> None:
    for tensor, bit in ((a, _IN_A), (b, _IN_B), (c, _IN_C), (whole, _IN_WHOLE)):
        for axis in range(tree.tensors[tensor, RANK]):
            marks[tree.axes[tensor, axis]] |= bit


@inlined
def _is_axis_of_ac(mark: int) -> bool:
    return (mark & (_IN_A | _IN_C) != 0) & (mark & (_IN_B | _IN_WHOLE) != 0)


@inlined
def _regrouped_prices(
    tree: Tree, sizes: Ints, marks: Ints, whole: int, a: int, b: int, c: int, runs: float
) -> tuple[float, float]:
    """Of ac, and of its product with b. Like `_exchange`, it finds `marks` clear and leaves them so."""
    _mark(tree, marks, whole, a, b, c)
    size = inner_span = whole_span = 1.0
    for tensor in (a, b, c):
        for axis in range(tree.tensors[tensor, RANK]):
            variable = tree.axes[tensor, axis]
            mark = marks[variable]
            marks[variable] = 0
            states = float(sizes[variable])
            size *= states if _is_axis_of_ac(mark) else 1.0
            inner_span *= states if mark & (_IN_A | _IN_C) else 1.0
            whole_span *= states if mark & (_IN_B | _IN_WHOLE) else 1.0
    if size > 2.0 ** tree.axes.shape[1]:  # it might have more axes than there is room for
        return np.inf, np.inf
    first = _factor(tree.tensors, a)
    second = _factor(tree.tensors, c)
    ac = _Factor(size, first.varies | second.varies, first.has_gradient | second.has_gradient)
    inner_price = _price(inner_span, first, second, size, runs)
    return inner_price, _price(whole_span, ac, _factor(tree.tensors, b), float(tree.tensors[whole, SIZE]), runs)


@inlined
def _exchange(tree: Tree, sizes: Ints, marks: Ints, whole: int, inner: int, a: int) -> None:
    """Turn the `whole` from (ab)c into (ac)b. The number of ab, `inner`, passes to ac."""
    tensors = tree.tensors
    b = _other_operand(tensors, inner, a)
    c = _other_operand(tensors, whole, inner)
    _mark(tree, marks, whole, a, b, c)
    tensors[whole, LEFT] = inner
    tensors[whole, RIGHT] = b
    begin_product(tensors, inner, a, c)
    for tensor in (a, b, c):
        for axis in range(tensors[tensor, RANK]):
            variable = tree.axes[tensor, axis]
            if _is_axis_of_ac(marks[variable]):
                add_axis(tree, inner, variable, sizes[variable])
            marks[variable] = 0
