"""NumPy asks for permission before it allocates a large array.

pandas, SciPy and scikit-learn all allocate through NumPy, so no step has to estimate its own needs.
This uses NumPy's C interface for memory handlers (NEP 49), which has no Python counterpart. A
handler applies to one thread's context, and other threads are not affected.
"""

import ctypes
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from contextvars import ContextVar
from ctypes import CFUNCTYPE, PYFUNCTYPE, c_char_p, c_size_t, c_void_p, py_object
from functools import cache
from typing import Any

import numba
from numpy._core._multiarray_umath import _ARRAY_API

LARGE = 4 * 2**20  # bytes

# It is entered with an array's size, and raises MemoryError to refuse that.
Permission = Callable[[int], AbstractContextManager[object]]
_permission: ContextVar[Permission] = ContextVar("permission")

_SET_HANDLER, _DEFAULT_HANDLER = 304, 306  # places in NumPy's table of C functions
_CAPSULE_NAME = b"mem_handler"
_address_in = PYFUNCTYPE(c_void_p, py_object, c_char_p)(("PyCapsule_GetPointer", ctypes.pythonapi))
_capsule = PYFUNCTYPE(py_object, c_void_p, c_char_p, c_void_p)(("PyCapsule_New", ctypes.pythonapi))
_keep_for_ever = PYFUNCTYPE(None, py_object)(("Py_IncRef", ctypes.pythonapi))
_numpy = ctypes.cast(_address_in(_ARRAY_API, None), ctypes.POINTER(c_void_p))
_set_handler = PYFUNCTYPE(py_object, py_object)(_numpy[_SET_HANDLER])


class _Handler(ctypes.Structure):
    """NumPy's `PyDataMem_Handler`, version 1."""

    _fields_ = (
        ("name", ctypes.c_char * 127),
        ("version", ctypes.c_uint8),
        *((name, c_void_p) for name in ("context", "malloc", "calloc", "realloc", "free")),
    )


@contextmanager
def asking(permission: Permission) -> Iterator[None]:
    """Within the block, an array that `permission` refuses raises MemoryError."""
    token, before = _permission.set(permission), _set_handler(_handler())
    try:
        yield
    finally:
        _set_handler(before)
        _permission.reset(token)


def prepare() -> None:
    """Compile the handler now, which takes a moment, so that no later work waits for it."""
    _handler()


@cache
def _handler() -> Any:
    """NumPy's own handler, with a test of the size in front. Addresses are passed as integers."""
    capsule = py_object.from_address(_numpy[_DEFAULT_HANDLER]).value
    handler = _Handler.from_buffer_copy(_Handler.from_address(_address_in(capsule, _CAPSULE_NAME)))
    malloc = CFUNCTYPE(c_size_t, c_size_t, c_size_t)(handler.malloc)
    calloc = CFUNCTYPE(c_size_t, c_size_t, c_size_t, c_size_t)(handler.calloc)
    malloc_with_gil = PYFUNCTYPE(c_size_t, c_size_t, c_size_t)(handler.malloc)

    @CFUNCTYPE(c_size_t, c_size_t, c_size_t)
    def allocate_large(context: int, size: int) -> int:
        # ctypes would turn any exception into an arbitrary address.
        with suppress(BaseException), _permission.get()(size):
            if address := malloc_with_gil(context, size):
                ctypes.memset(address, 0, size)  # a page is not measured until it is written
            return address
        return 0

    # These are compiled, because a call into Python for each small array would slow every job.
    @numba.cfunc("uintp(uintp, uintp)")
    def checked_malloc(context: int, size: int) -> int:
        return malloc(context, size) if size < LARGE else allocate_large(context, size)

    @numba.cfunc("uintp(uintp, uintp, uintp)")
    def checked_calloc(context: int, count: int, each: int) -> int:
        size = count * each
        return calloc(context, count, each) if size < LARGE else allocate_large(context, size)

    handler.name = b"knn_explorer"
    handler.malloc, handler.calloc = checked_malloc.address, checked_calloc.address
    # An array calls its handler when it is freed, which can be after this module has gone.
    _keep_for_ever((handler, _CAPSULE_NAME, allocate_large, checked_malloc, checked_calloc))
    return _capsule(ctypes.addressof(handler), _CAPSULE_NAME, None)
