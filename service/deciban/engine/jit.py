"""How kernels are compiled.

There is no fast-math, so sums keep their order. Only a `kernel` is for Python to call.

numba compiles each numpy function that a kernel uses, for each shape of argument, at up to a second apiece.
That is why the kernels on the way to a first answer use little but `np.empty` and loops.
"""

import functools
import hashlib
import inspect
from collections.abc import Callable, Iterator
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any, TypeVar, cast

import numba
import numpy as np

from deciban.basics.arrays import Ints
from deciban.engine.cache import KernelCache
from deciban.engine.parts import define_part

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile on first use, and keep the machine code on disk."""
    _note_source(function)
    dispatcher = numba.njit(error_model="numpy", no_cfunc_wrapper=True)(function)
    name = f"{function.__module__}.{function.__name__}"
    dispatcher._cache = KernelCache(name, functools.cache(lambda: _fingerprint(function)))
    return cast(Function, dispatcher)


def is_on_disk(dispatcher: Any) -> bool:
    """Whether a kernel has been compiled from the present sources, for any arguments."""
    cache: KernelCache = dispatcher._cache
    return cache.has_code()


def subroutine(function: Function) -> Function:
    """A part of a kernel that may allocate."""
    _note_source(function)
    define_part(function, lambda _types: function, is_inlined=False)
    return function


def inlined(function: Function) -> Function:
    """A part of a kernel's inner loop. It may not allocate, which spares it reference counting."""
    _note_source(function)
    define_part(function, lambda _types: function, is_inlined=True)
    return function


@functools.cache
def _file_digest(path: Path) -> bytes:
    return hashlib.sha256(path.read_bytes()).digest()


# Sources are read as they are imported. Read later, they might be those of an upgrade that this process never loaded.
_ENGINE_SOURCES = b"".join(_file_digest(path) for path in sorted(Path(__file__).parent.glob("*.py")))
_sources: dict[Callable[..., Any], bytes] = {}


def _note_source(function: Callable[..., Any]) -> None:
    _sources[function] = _file_digest(Path(inspect.getfile(function)))


def _fingerprint(function: Callable[..., Any]) -> bytes:
    """Stands for all that goes into a kernel: the engine, the file of each function it reaches, and their constants."""
    fingerprint = _ENGINE_SOURCES
    reached = [function]
    for caller in reached:
        fingerprint += _sources[caller]
        for value in _globals_used(caller):
            callee = getattr(value, "py_func", value)  # a kernel keeps its function there
            if isinstance(value, np.ndarray):
                fingerprint += value.tobytes()
            elif isinstance(value, int | float | str | tuple | np.generic):
                fingerprint += repr(value).encode()
            elif inspect.isclass(value):  # a named tuple is compiled by the order of its fields
                fingerprint += repr(getattr(value, "_fields", ())).encode()
            elif inspect.isfunction(callee) and callee in _sources and callee not in reached:
                reached.append(callee)
    return fingerprint


def _globals_used(function: Callable[..., Any]) -> Iterator[object]:
    """What a function's names stand for, in its own module or in one of Deciban's that it names."""
    names = list(_names(function.__code__))
    for name in names:
        value = function.__globals__.get(name)
        if isinstance(value, ModuleType) and value.__name__.startswith("deciban."):
            yield from (vars(value).get(attribute) for attribute in names)
        else:
            yield value


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):  # a comprehension
            yield from _names(constant)


@subroutine
def zeros(count: int) -> Ints:
    """In place of `np.zeros`, which takes longer to compile."""
    integers = np.empty(count, np.int64)
    for at in range(count):
        integers[at] = 0
    return integers
