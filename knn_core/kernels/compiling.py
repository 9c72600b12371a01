"""How kernels are compiled, and when the machine code that was kept is out of date.

A kernel's machine code includes the kernels, vector operations and constants that it takes from
other files, but numba looks for changes only in the kernel's own. So the cache is keyed here on
that file and every file of the package that it imports, directly or through another.
"""

import ast
import hashlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

import numba
from numba.core.caching import IndexDataCacheFile
from numpy.typing import NDArray

P = ParamSpec("P")
R = TypeVar("R")

_PACKAGE = Path(__file__).parents[1]


def kernel(function: Callable[P, R], **options: Any) -> Callable[P, R]:
    """Compile `function` on first use, and keep the machine code for the next start."""
    options = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True, **options}
    try:
        compiled = numba.njit(cache=True, **options)(function)
    except RuntimeError:  # neither the package nor the home directory is writable
        return numba.njit(**options)(function)
    store, source = compiled._cache, Path(function.__code__.co_filename)
    store._cache_file = _CacheFiles(store.cache_path, store._impl.filename_base, source)
    return compiled


def no_alloc_kernel(function: Callable[P, R]) -> Callable[P, R]:
    """A kernel that allocates nothing, and so needs no reference counting for its arrays.

    It is also much quicker to compile, since numba compiles each NumPy function that it meets.
    """
    return kernel(function, _nrt=False)


def would_add_to_cache(compiled: Any) -> bool:
    """Whether a kernel's machine code can be kept, and none has been kept yet."""
    files = getattr(compiled._cache, "_cache_file", None)
    return files is not None and not files._load_index()


def read_only(array: NDArray) -> NDArray:
    """A view that cannot be written. Numba would compile a kernel once for each kind of array."""
    view = array.view()
    view.setflags(write=False)
    return view


class _CacheFiles(IndexDataCacheFile):
    """One kernel's files of machine code, and their index."""

    def __init__(self, folder: str, name: str, source: Path) -> None:
        super().__init__(folder, name, source_stamp=None)
        # The hashes go with numba's version, which it compares first. It comes to its own stamp
        # only after unpickling the types of the old arguments, and those may no longer exist.
        self._version: Any = numba.__version__, _stamp(source)
        self._name = name

    def save(self, key: Any, data: Any) -> None:
        # Numba writes the index before the code, and reuses the names of outdated files. Another
        # process that looked in between would take the outdated code for the new.
        if not self._load_index():
            for outdated in Path(self._cache_path).glob(f"{self._name}.*.nbc"):
                outdated.unlink(missing_ok=True)
        super().save(key, data)


def _stamp(file: Path) -> list[bytes]:
    """The hashes of a file and of all that it imports from the package."""
    hashes, waiting = {}, [file]
    while waiting:
        if (source := waiting.pop()) not in hashes:
            hashes[source], imported = _read(source, source.stat().st_mtime_ns)
            waiting += imported
    return sorted(hashes.values())


@cache
def _read(file: Path, modified: int) -> tuple[bytes, list[Path]]:
    """A file's hash, and the package's files that it imports. An edited file is read again."""
    text, named = file.read_bytes(), []
    for statement in ast.parse(text).body:
        if isinstance(statement, ast.Import):
            named += [_PACKAGE.parent.joinpath(*name.name.split(".")) for name in statement.names]
        elif isinstance(statement, ast.ImportFrom):
            start = file.parents[statement.level - 1] if statement.level else _PACKAGE.parent
            module = start.joinpath(*(statement.module or "").split("."))
            named += [module, *(module / name.name for name in statement.names)]
    ours = [path for path in named if path.is_relative_to(_PACKAGE)]
    files = [file for path in ours for file in (path.with_suffix(".py"), path / "__init__.py")]
    return hashlib.sha256(text).digest(), list(filter(Path.is_file, files))
