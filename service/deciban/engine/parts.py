"""Compile the functions that only kernels call.

numba would optimise each such function, turn it into machine code and wrap it for Python, and then do most of
that again for every caller above it. Here a part is taken only as far as LLVM's intermediate code, and
the rest is done once, to the whole kernel. That shortens the wait for a first answer.
"""

import functools
from collections.abc import Callable
from typing import Any

from llvmlite import binding as llvm
from numba import extending, types
from numba.core import codegen, compiler, registry

Function = Callable[..., Any]


def define_part(name: Function, choose: Callable[[tuple[Any, ...]], Function], *, is_inlined: bool) -> None:
    """Let kernels call `name`. What runs is the function that `choose` gives for the arguments' numba types."""

    @functools.cache
    def compiled(arguments: tuple[Any, ...]) -> Any:
        return _compile(choose(arguments), arguments, is_inlined)

    @functools.wraps(name)  # numba reads the parameters from it
    def signature(*arguments: Any) -> Any:
        return compiled(tuple(map(types.unliteral, arguments))).signature

    def call(context: Any, builder: Any, called: Any, values: Any) -> Any:
        part = compiled(called.args)
        context.add_linking_libs([part.library])
        return context.call_internal(builder, part.fndesc, called, values)

    extending.type_callable(name)(lambda _context: signature)
    extending.lower_builtin(name, types.VarArg(types.Any))(call)


def _compile(function: Function, arguments: tuple[Any, ...], is_inlined: bool) -> Any:
    flags = _Flags()
    flags.no_compile = True
    flags.no_cpython_wrapper = True
    flags.no_cfunc_wrapper = True
    flags.error_model = "numpy"
    flags.forceinline = is_inlined
    flags.nrt = not is_inlined  # counting references, which only a function that allocates needs
    target = registry.cpu_target
    library = _IntermediateCode(target.target_context.codegen(), function.__qualname__)
    return compiler.compile_extra(
        target.typing_context, target.target_context, function, arguments, None, flags, {}, library
    )


class _Flags(compiler.Flags):  # type: ignore[misc]
    """numba hashes and compares its flags for every operator that it types, and its own way is slow."""

    def __hash__(self) -> int:
        return hash(self.nrt)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Flags) and self._values == other._values


class _IntermediateCode(codegen.JITCodeLibrary):  # type: ignore[misc]
    """A library that is only ever linked into another."""

    def _optimize_functions(self, module: Any) -> None:
        """Only shrink the code, which is quick, since each caller gets a copy of it."""
        module.data_layout = self._codegen._data_layout
        passes = llvm.create_new_module_pass_manager()
        passes.add_sroa_pass()
        passes.add_simplify_cfg_pass()
        passes.add_instruction_combine_pass()
        passes.run(module, self._codegen._pass_builder())

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True
