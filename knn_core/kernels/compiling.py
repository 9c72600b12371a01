"""How kernels are compiled."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

import numba
from numpy.typing import NDArray

P = ParamSpec("P")
R = TypeVar("R")

_COMPILED_INTO_OTHERS = ("distance", "partition", "runtime", "shortlist", "simd", "voting")


def kernel(function: Callable[P, R], **options: Any) -> Callable[P, R]:
    """Compile `function` on first use, and keep the machine code for the next start."""
    options = {"nogil": True, "error_model": "numpy", **options}
    try:
        return numba.njit(cache=True, **options)(function)
    except RuntimeError:  # neither the package nor the home directory is writable
        return numba.njit(**options)(function)


def inline(function: Callable[P, R]) -> Callable[P, R]:
    """A small kernel that is compiled into its callers."""
    return kernel(function, forceinline=True)


def no_alloc_kernel(function: Callable[P, R]) -> Callable[P, R]:
    """A kernel that allocates nothing, and so is spared the counting of references to arrays."""
    return kernel(function, _nrt=False, no_cfunc_wrapper=True)


def no_alloc_inline(function: Callable[P, R]) -> Callable[P, R]:
    """A bare kernel that only other kernels call, and that is compiled into them."""
    options: Any = {"_nrt": False, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return numba.njit(forceinline=True, error_model="numpy", **options)(function)


def read_only(array: NDArray) -> NDArray:
    """A view that cannot be written. Numba would compile a kernel once for each kind of array."""
    view = array.view()
    view.setflags(write=False)
    return view


def _forget_stale_code() -> None:
    """Numba notices an edit to a kernel's own file, but not to one whose code is compiled in."""
    folder = Path(__file__).parent
    with suppress(OSError):  # read-only, so never edited; or another process got there first
        edited = max((folder / f"{name}.py").stat().st_mtime for name in _COMPILED_INTO_OTHERS)
        for index in folder.glob("__pycache__/*.nbi"):
            if index.stat().st_mtime < edited:
                index.unlink()


_forget_stale_code()
