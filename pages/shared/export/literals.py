"""Values and functions as a script's text. A user's words enter it only as string literals."""

import ast
import inspect
import re
from collections.abc import Iterable
from functools import cache
from pprint import pformat
from textwrap import indent
from types import ModuleType


def assign(name: str, items: Iterable[object]) -> str:
    """The statement that gives a name to a list or a dict, on as many lines as it needs."""
    value = items if isinstance(items, dict) else list(items)
    lines = pformat(value, width=96 - len(name), compact=True, sort_dicts=False)
    return f"{name} = " + indent(lines, " " * (len(name) + 3)).lstrip()


@cache
def source_of(module: ModuleType, without: str = "") -> str:
    """A module's definitions, after those that it takes from `knn_core`. One may be left out."""
    parts = []
    for node in ast.parse(inspect.getsource(module)).body:
        if isinstance(node, ast.ImportFrom) and str(node.module).startswith("knn_core"):
            names = [alias.name for alias in node.names]
        elif isinstance(node, ast.ClassDef | ast.FunctionDef) and node.name != without:
            names = [node.name]
        else:
            continue
        for name in names:
            is_list = isinstance(thing := getattr(module, name), list)
            parts.append(assign(name, thing) + "\n" if is_list else inspect.getsource(thing))
    # The library's own names for types do not come along.
    return re.sub(
        r"\bTarget\b", "Any", re.sub(r"\b(Floats|Ints)\b", "np.ndarray", "\n\n".join(parts))
    )
