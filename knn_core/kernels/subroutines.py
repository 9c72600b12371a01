"""Functions that kernels call, at a small part of the compiler's usual cost.

Numba optimises each function and makes machine code for it, and then does both again in every
caller, and in their callers. It also compiles a function anew for each constant that it is given.
Here a function is translated once for each set of types, and optimised only as part of a kernel.

Such a function must allocate no arrays. Called from Python, it is the plain Python function.
"""

from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

from numba import types
from numba.core import codegen, compiler
from numba.core.registry import cpu_target
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin

F = TypeVar("F", bound=Callable[..., Any])


def subroutine(function: F) -> F:
    """Let kernels call `function`."""
    return _register(function, forceinline=False)


def inline(function: F) -> F:
    """Let kernels call `function`, and always put its code in the place of the call."""
    return _register(function, forceinline=True)


class _ForLinkingOnly(codegen.JITCodeLibrary):
    """Code that is copied into its callers, and never run from here."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


def _register(function: F, forceinline: bool) -> F:
    @cache
    def translate(argument_types: tuple[types.Type, ...]) -> Any:
        flags: Any = compiler.Flags()
        flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
        flags.nrt, flags.forceinline, flags.error_model = False, forceinline, "numpy"
        typing, target = cpu_target.typing_context, cpu_target.target_context
        library = _ForLinkingOnly(target.codegen(), function.__name__)
        return compiler.compile_extra(
            typing, target, function, argument_types, None, flags, locals={}, library=library
        )

    class Typing(AbstractTemplate):
        key = function

        def generic(self, args: tuple[types.Type, ...], keywords: Any) -> Any:
            return translate(tuple(map(types.unliteral, args))).signature

    infer_global(function, types.Function(Typing))

    @lower_builtin(function, types.VarArg(types.Any))
    def call(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        translated = translate(signature.args)
        context.add_linking_libs([translated.library])
        return context.call_internal(builder, translated.fndesc, signature, args)

    return function
