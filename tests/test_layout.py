import ast
import re
from collections import Counter

import pytest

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


def test_no_two_stylesheets_claim_one_class():
    """A page's styles stay loaded after the visitor has left it."""
    sheets = [path.read_text(encoding="utf-8") for path in ROOT.glob("pages/**/*.css")]
    claims = Counter(name for css in sheets for name in {*re.findall(r"(?m)^(\.[\w-]+) \{", css)})
    assert claims and [name for name, count in claims.items() if count > 1] == []
