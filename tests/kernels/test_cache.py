"""Machine code is kept between starts, but never after a source of it has changed."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from knn_core.kernels import compiling, subroutines

pytestmark = pytest.mark.slow

# A package in miniature. The kernel reaches its constant only through another file.
FILES = {
    "__init__.py": "",
    "constants.py": "FACTOR = 2",
    "unrelated.py": "WORDS = 'one'",
    "inner.py": """
from knn_core.kernels.subroutines import inline
from .constants import FACTOR
@inline
def scaled(x): return FACTOR * x
""",
    "outer.py": """
from collections import namedtuple
from knn_core import inner
from knn_core.kernels.compiling import kernel
Box = namedtuple("Box", "x")
ten = Box(10)
@kernel
def answer(box): return inner.scaled(box.x) + 1
""",
}
PROGRAM = """
import knn_core.unrelated
from knn_core.outer import answer, ten
print(answer(ten), "loaded" if answer.stats.cache_hits else "compiled")
"""


@pytest.mark.parametrize(
    "place",
    [
        "chosen",
        pytest.param("package", marks=pytest.mark.slow),
        pytest.param("user", marks=pytest.mark.slow),
    ],
)
def test_a_kernel_is_compiled_again_only_when_something_that_it_imports_changes(place, tmp_path):
    package = tmp_path / "knn_core"
    (package / "kernels").mkdir(parents=True)
    for module in (compiling, subroutines):
        shutil.copy(module.__file__, package / "kernels")
    for name, text in FILES.items():
        (package / name).write_text(text)
    folder = package if place == "package" else tmp_path / place
    settings = {"NUMBA_CACHE_DIR": str(folder) if place == "chosen" else ""}
    if place == "user":
        if sys.platform != "linux":
            pytest.skip("only Linux lets the user's cache be moved by XDG_CACHE_HOME")
        (package / "__pycache__").touch()  # a file in the way, as good as a read-only folder
        settings["XDG_CACHE_HOME"] = str(folder)

    def run_after(name, old, new):
        file = package / name
        before = file.stat()
        file.write_text(file.read_text().replace(old, new))
        os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))  # as an installer may leave it
        command = [sys.executable, "-B", "-c", PROGRAM]
        return subprocess.check_output(command, cwd=tmp_path, env=os.environ | settings, text=True)

    assert run_after("unrelated.py", "one", "two") == "21 compiled\n"
    assert list(folder.rglob("*.nbc"))
    assert run_after("unrelated.py", "two", "six") == "21 loaded\n"
    assert run_after("inner.py", "* x", "+ x") == "13 compiled\n"
    assert run_after("constants.py", "2", "3") == "14 compiled\n"
    assert run_after("outer.py", "Box", "Bag") == "14 compiled\n"  # the cache names a lost type


def test_a_new_index_never_names_outdated_code(tmp_path, monkeypatch):
    old, new = tmp_path / "old.py", tmp_path / "new.py"
    old.write_text("FACTOR = 2")
    new.write_text("FACTOR = 3")
    before, after = (compiling._CacheFiles(str(tmp_path), "answer", file) for file in (old, new))
    before.save("types", "old code")
    assert before.load("types") == "old code"
    monkeypatch.setattr(after, "_save_data", lambda *_: None)  # stopped after writing the index
    after.save("types", "new code")
    assert after.load("types") is None


def test_the_scan_depends_on_the_distance_and_the_vectors_but_not_on_the_reader():
    package = Path(compiling.__file__).parents[1]
    stamp = set(compiling._stamp(package / "search" / "scan.py"))
    for name in ("distance.py", "kernels/vectors.py"):
        assert stamp >= set(compiling._stamp(package / name))
    assert not stamp >= set(compiling._stamp(package / "table" / "__init__.py"))
