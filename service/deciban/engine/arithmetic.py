"""The four kinds of number that a plan can be run in.

The kernels are written once over a few operations, and numba picks each operation's version from the
dtype of the arena, the array that holds every tensor of a run:

- `zero(arena)` starts a sum, and `multiply_add(arena, total, a, b)` adds a product to it.
- `load(arena, i)` reads a cell, and `logarithm(arena, i, lane)` one of its numbers.
- `store(arena, i, total)` writes a cell, and `put(arena, i, lane, value, is_log)` one of its numbers. Both return a
  bit for each lane whose number is too small or too large to be trusted.
- `load_shared`, `store_shared` and `put_shared` do the same for a cell that has one number for all lanes.
- `lanes(arena)` says how many numbers there are to a cell, and `is_tiled(arena)` whether arithmetic is so quick that
  reading each number less often pays.

Doubles are safe while every stored number is zero or lies within 1e-150 and 1e150, because then no
product of two can underflow. A lane that leaves that range is run again in `Wide`.
"""

import functools
import math
from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import extending, types
from numpy.typing import NDArray

from deciban.engine.jit import inlined
from deciban.engine.parts import define_part

Arena = NDArray[Any]

LANES = 8
_EVERY_LANE = (1 << LANES) - 1  # as bits
TINY, HUGE = 1e-150, 1e150
UNIT, HALF_UNIT, LOG_UNIT = 2.0**400, 2.0**200, 400 * math.log(2)


@inlined
def _unsafe(value: float) -> int:
    return int(((value > 0) & (value < TINY)) | (value > HUGE))


@inlined
def _linear(value: float, is_log: int) -> float:
    if not is_log:
        return value
    if value == 0 or value == -math.inf:
        return 1.0 if value == 0 else 0.0
    return math.exp(min(max(value, -700.0), 700.0))  # clamped outside the safe range, never to zero


class _Single:
    """With one lane, a shared cell is like any other."""

    @staticmethod
    def lanes(arena: Any) -> int:
        return 1

    @staticmethod
    def is_tiled(arena: Any) -> bool:
        return False

    @staticmethod
    def load_shared(arena: Any, i: int) -> Any:
        return load(arena, i)

    @staticmethod
    def store_shared(arena: Any, i: int, total: Any) -> Any:
        return store(arena, i, total)

    @staticmethod
    def put_shared(arena: Any, i: int, value: float, is_log: int) -> Any:
        return put(arena, i, 0, value, is_log)


class Plain(_Single):
    """One double."""

    dtype = np.dtype([("value", "f8")])

    @staticmethod
    def zero(arena: Any) -> float:
        return 0.0

    @staticmethod
    def is_tiled(arena: Any) -> bool:
        return True

    @staticmethod
    def load(arena: Any, i: int) -> Any:
        return arena[i].value

    @staticmethod
    def multiply_add(arena: Any, total: float, a: float, b: float) -> float:
        return total + a * b

    @staticmethod
    def store(arena: Any, i: int, total: float) -> int:
        arena[i].value = total
        return _unsafe(total)

    @staticmethod
    def put(arena: Any, i: int, lane: int, value: float, is_log: int) -> int:
        arena[i].value = _linear(value, is_log)
        return _unsafe(arena[i].value)

    @staticmethod
    def logarithm(arena: Any, i: int, lane: int) -> float:
        return math.log(arena[i].value)


class Lanes:
    """Eight doubles, one per member of a batch, held in a vector register.

    The shared cells, which come first, are packed eight to one of these, so that tables take no more of the cache
    than they would for one row.
    """

    dtype = np.dtype([("lanes", "f8", LANES)])

    @staticmethod
    def lanes(arena: Any) -> int:
        return LANES

    @staticmethod
    def zero(arena: Any) -> Any:
        return _vector_zero()

    @staticmethod
    def is_tiled(arena: Any) -> bool:
        return True

    @staticmethod
    def load(arena: Any, i: int) -> Any:
        return _vector_load(arena, i)

    @staticmethod
    def load_shared(arena: Any, i: int) -> Any:
        return _vector_of(_doubles(arena)[i])

    @staticmethod
    def multiply_add(arena: Any, total: Any, a: Any, b: Any) -> Any:
        return _vector_multiply_add(total, a, b)

    @staticmethod
    def store_shared(arena: Any, i: int, total: Any) -> Any:
        return put_shared(arena, i, _first_lane(total), 0)

    @staticmethod
    def put_shared(arena: Any, i: int, value: float, is_log: int) -> int:
        linear = _linear(value, is_log)
        _doubles(arena)[i] = linear
        return _EVERY_LANE if _unsafe(linear) else 0

    @staticmethod
    def store(arena: Any, i: int, total: Any) -> Any:
        return _vector_store(arena, i, total)

    @staticmethod
    def put(arena: Any, i: int, lane: int, value: float, is_log: int) -> int:
        linear = _linear(value, is_log)
        arena[i].lanes[lane] = linear
        return _unsafe(linear) << lane

    @staticmethod
    def logarithm(arena: Any, i: int, lane: int) -> float:
        return math.log(arena[i].lanes[lane])


_Pair = tuple[float, float]  # a mantissa and an exponent


class Wide(_Single):
    """mantissa * UNIT ** exponent: a double's precision, and a range that findings cannot exhaust."""

    dtype = np.dtype([("mantissa", "f8"), ("exponent", "f8")])

    @staticmethod
    def zero(arena: Any) -> _Pair:
        return 0.0, 0.0

    @staticmethod
    def load(arena: Any, i: int) -> _Pair:
        return arena[i].mantissa, arena[i].exponent

    @staticmethod
    def multiply_add(arena: Any, total: _Pair, a: _Pair, b: _Pair) -> _Pair:
        mantissa = a[0] * b[0]
        if mantissa == 0:
            return total
        mantissa, exponent = _centred(mantissa, a[1] + b[1])
        lead = exponent - total[1]
        if total[0] == 0 or lead > 1:
            return mantissa, exponent
        if lead == 0:
            return total[0] + mantissa, exponent
        if lead == 1:
            return total[0] / UNIT + mantissa, exponent
        return (total[0] + mantissa / UNIT, total[1]) if lead == -1 else total

    @staticmethod
    def store(arena: Any, i: int, total: _Pair) -> int:
        arena[i].mantissa, arena[i].exponent = total
        return 0

    @staticmethod
    def put(arena: Any, i: int, lane: int, value: float, is_log: int) -> int:
        exponent = 0.0
        if is_log:
            exponent = np.rint(value / LOG_UNIT) if value > -math.inf else 0.0
            value = math.exp(value - exponent * LOG_UNIT)
        while 0 < value < 1 / HALF_UNIT:
            value, exponent = _centred(value, exponent)
        arena[i].mantissa, arena[i].exponent = _centred(value, exponent)
        return 0

    @staticmethod
    def logarithm(arena: Any, i: int, lane: int) -> Any:
        return math.log(arena[i].mantissa) + arena[i].exponent * LOG_UNIT


@inlined
def _centred(mantissa: float, exponent: float) -> _Pair:
    if mantissa < 1 / HALF_UNIT:
        return mantissa * UNIT, exponent - 1
    if mantissa > HALF_UNIT:
        return mantissa / UNIT, exponent + 1
    return mantissa, exponent


class Best(_Single):
    """A logarithm, with maximum in place of sum: the probability of the most probable configuration."""

    dtype = np.dtype([("log", "f8")])

    @staticmethod
    def zero(arena: Any) -> float:
        return -math.inf

    @staticmethod
    def load(arena: Any, i: int) -> Any:
        return arena[i].log

    @staticmethod
    def multiply_add(arena: Any, total: float, a: float, b: float) -> float:
        return max(total, a + b)

    @staticmethod
    def store(arena: Any, i: int, total: float) -> int:
        arena[i].log = total
        return 0

    @staticmethod
    def put(arena: Any, i: int, lane: int, value: float, is_log: int) -> int:
        arena[i].log = value if is_log else math.log(value)
        return 0

    @staticmethod
    def logarithm(arena: Any, i: int, lane: int) -> Any:
        return arena[i].log


_KINDS = {numba.from_dtype(kind.dtype): kind for kind in (Plain, Lanes, Wide, Best)}


def _operation(name: str) -> Callable[..., Any]:
    @functools.wraps(getattr(Plain, name))
    def operation(*arguments: Any) -> Any:
        raise TypeError(f"{name} exists only in compiled code")

    define_part(operation, lambda arguments: getattr(_KINDS[arguments[0].dtype], name), is_inlined=True)
    return operation


zero, multiply_add = map(_operation, ("zero", "multiply_add"))
load, store, put = map(_operation, ("load", "store", "put"))
load_shared, store_shared, put_shared = map(_operation, ("load_shared", "store_shared", "put_shared"))
logarithm, lanes, is_tiled = map(_operation, ("logarithm", "lanes", "is_tiled"))

# LLVM will not vectorise across an arena that aliases itself, so the vector steps are spelt out.
_VECTOR = ir.VectorType(ir.DoubleType(), LANES)
_INDEX = ir.IntType(32)


class _VectorType(types.Type):  # type: ignore[misc]
    pass


@extending.register_model(_VectorType)
class _VectorModel(extending.models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _VECTOR)


_vector = _VectorType("lanes")
_intrinsic: Callable[[Callable[..., Any]], Callable[..., Any]] = extending.intrinsic


def _address(context: Any, builder: Any, signature: Any, arena: Any, index: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, arena).data
    return builder.gep(builder.bitcast(data, _VECTOR.as_pointer()), [index])


@_intrinsic
def _vector_zero(typing: Any) -> Any:
    return _vector(), lambda *_: _VECTOR([0.0] * LANES)


@_intrinsic
def _doubles(typing: Any, arena: Any) -> Any:
    """The arena, as a pointer to plain doubles."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        data = context.make_array(signature.args[0])(context, builder, values[0]).data
        return builder.bitcast(data, ir.DoubleType().as_pointer())

    return types.CPointer(types.float64)(arena), emit


@_intrinsic
def _vector_of(typing: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        first = builder.insert_element(_VECTOR(None), values[0], _INDEX(0))
        return builder.shuffle_vector(first, first, ir.VectorType(_INDEX, LANES)([0] * LANES))

    return _vector(value), emit


@_intrinsic
def _first_lane(typing: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.extract_element(values[0], _INDEX(0))

    return types.float64(vector), emit


@_intrinsic
def _vector_load(typing: Any, arena: Any, i: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, *values), align=8)

    return _vector(arena, i), emit


@_intrinsic
def _vector_multiply_add(typing: Any, total: Any, a: Any, b: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.fadd(values[0], builder.fmul(values[1], values[2]))

    return _vector(total, a, b), emit


@_intrinsic
def _vector_store(typing: Any, arena: Any, i: Any, total: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        builder.store(values[2], _address(context, builder, signature, values[0], values[1]), align=8)
        positive, small, large = (
            builder.fcmp_ordered(relation, values[2], _VECTOR([bound] * LANES))
            for relation, bound in ((">", 0.0), ("<", TINY), (">", HUGE))
        )
        unsafe = builder.or_(builder.and_(positive, small), large)
        return builder.zext(builder.bitcast(unsafe, ir.IntType(LANES)), ir.IntType(64))

    return types.int64(arena, i, total), emit
