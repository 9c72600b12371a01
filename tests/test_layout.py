import ast
import re
import subprocess
import sys
from collections import Counter

import pytest

import knn_core
from tests.driver import ROOT

FOLDERS = [ROOT / "knn_core", *(path.parent for path in ROOT.glob("pages/*/__init__.py"))]


def imported(folder):
    for path in folder.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom):
                yield from (f"{node.module}.{name.name}" for name in node.names)
            elif isinstance(node, ast.Import):
                yield from (name.name for name in node.names)


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_imports_run_one_way(folder):
    names = set(imported(folder))
    assert names
    pages = {name.split(".")[1] for name in names if name.startswith("pages.")}
    if folder.name == "knn_core":
        assert not pages and not {name.split(".")[0] for name in names} & {"streamlit", "plotly"}
    else:
        assert pages <= {folder.name, "shared"}


def test_scoring_knows_nothing_of_datasets():
    parts = {name.split(".")[1] for name in imported(ROOT / "knn_core/scoring") if "knn_" in name}
    assert "support" in parts
    assert not parts & {"datasets", "table", "assessing", "prediction", "Dataset"}


def test_every_public_name_is_found_and_no_other():
    assert [getattr(knn_core, name).__name__ for name in knn_core.__all__] == knn_core.__all__
    assert set(knn_core.__all__) <= set(dir(knn_core))
    assert not hasattr(knn_core, "classify")


@pytest.mark.parametrize("module", ["knn_core.table", "pages.shared.server.compiler"])
def test_what_another_process_starts_with_imports_no_large_library_in_vain(module):
    program = f"import sys, {module}; print(*sys.modules)"
    names = subprocess.check_output([sys.executable, "-c", program], cwd=ROOT, text=True).split()
    assert module in names
    assert not {"sklearn", "streamlit"} & set(names)


def test_no_two_stylesheets_claim_one_class():
    """A page's styles stay loaded after the visitor has left it."""
    sheets = [path.read_text(encoding="utf-8") for path in ROOT.glob("pages/**/*.css")]
    claims = Counter(name for css in sheets for name in {*re.findall(r"(?m)^(\.[\w-]+) \{", css)})
    assert claims and [name for name, count in claims.items() if count > 1] == []
