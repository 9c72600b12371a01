"""Code with places for values, and how it is written out as a script or a notebook.

The code is always ours. Where it needs a user's text it has a placeholder, such as `$target`, which
becomes a literal or, if that is too long to read, an entry in a JSON file beside the script.
"""

import json
import re
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from string import Template
from typing import Any

from knn_core.datasets.builtin import LOADERS
from pages.shared.export.layout import WIDTH, Keywords, literal, wrapped

SHORT = 30  # characters: a literal this short always stays in the code

# The names that exported code may use. A script imports only those that it does use.
STANDARD = {"json": "import json", "sys": "import sys", "os": "import os"}
MODULES = {"np": "import numpy as np", "pd": "import pandas as pd"}
NAMES = {
    "knn_core": "Model assess fit held_out_score k_scores load_dataset noise_scores raw_shares "
    "scaling_scores tune",
    "sklearn.base": "clone",
    "sklearn.compose": "ColumnTransformer make_column_transformer",
    "sklearn.datasets": " ".join(LOADERS.values()),
    "sklearn.decomposition": "PCA TruncatedSVD",
    "sklearn.feature_extraction.text": "CountVectorizer TfidfVectorizer",
    "sklearn.feature_selection": "SelectKBest f_classif f_regression",
    "sklearn.impute": "SimpleImputer",
    "sklearn.linear_model": "LinearRegression LogisticRegression RidgeCV",
    "sklearn.metrics": "average_precision_score get_scorer make_scorer",
    "sklearn.model_selection": "FixedThresholdClassifier KFold StratifiedKFold cross_val_score "
    "train_test_split",
    "sklearn.neighbors": "KNeighborsClassifier KNeighborsRegressor",
    "sklearn.pipeline": "make_pipeline",
    "sklearn.preprocessing": "FunctionTransformer MinMaxScaler Normalizer OneHotEncoder "
    "QuantileTransformer RobustScaler StandardScaler",
}
_MODULE_OF = {name: module for module, names in NAMES.items() for name in names.split()}
# Modules that are used so rarely that `module.Name` costs fewer lines than its own import.
_RARELY_USED = {name for name in NAMES if name.count(".") == 1}
_RARELY_USED -= {"sklearn.pipeline", "sklearn.preprocessing"}
# One of those names where it is called or passed, and not as a method or a word in a string.
_USE = re.compile(rf"(?<![.\w])(?<!def )({'|'.join(_MODULE_OF)})(?=[(,)])")


@dataclass(frozen=True)
class Cell:
    """One step: a paragraph of a script, and a cell of a notebook."""

    heading: str
    code: str
    in_notebook: str = ""  # its code there, if that differs


@dataclass(frozen=True, eq=False)
class Program:
    name: str  # of its files, without their endings
    title: str
    cells: Sequence[Cell]
    values: Mapping[str, Any]  # by placeholder
    omission: str = ""  # a sentence that says what was left out to keep it short
    in_file: tuple[str, ...] = ()  # the values that it reads from its JSON file
    has_headings: bool = True  # as a script's comments
    modules: frozenset[str] = frozenset()  # that it imports whole, all on one line

    @property
    def script(self) -> str:
        cells = self._written([cell.code for cell in self.cells])
        if self.has_headings:
            cells[0] = f'"""{self.title}."""\n\n{cells[0]}'
            for place, cell in enumerate(self.cells, 1):
                cells[place] = f"# {cell.heading}.\n{cells[place]}"
        text = cells[0]
        for before, code in pairwise(cells):
            is_by_class = re.search(r"(?m)^class ", f"{before}\n{code}")
            text += ("\n\n\n" if is_by_class else "\n\n") + code
        return text + "\n"

    @property
    def notebook(self) -> str:
        """In Jupyter's format 4.5. No lines are counted here, so imports are by name."""
        codes = [cell.in_notebook or cell.code for cell in self.cells]
        headings = [f"# {self.title}", *(f"## {cell.heading}" for cell in self.cells)]
        written = replace(self, modules=frozenset())._written(codes)
        cells: list[dict[str, Any]] = []
        for heading, code in zip(headings, written, strict=True):
            unrun: dict[str, Any] = {"execution_count": None, "outputs": []}
            cells.append({"cell_type": "markdown", "source": heading})
            cells.append({"cell_type": "code", "source": code, **unrun})
        kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
        book = {
            "cells": [cell | {"id": f"cell-{n}", "metadata": {}} for n, cell in enumerate(cells)],
            "metadata": {"kernelspec": kernel, "language_info": {"name": "python"}},
            "nbformat": 4,
            "nbformat_minor": 5,
        }
        return json.dumps(book, indent=1)

    @property
    def settings(self) -> str:
        """The JSON file."""
        return json.dumps({name: self.values[name] for name in self.in_file}, indent=1)

    @property
    def placeholders(self) -> list[str]:
        return Template("\n".join(cell.code for cell in self.cells)).get_identifiers()

    @property
    def length(self) -> int:
        """The script's lines, blank ones included."""
        return self.script.count("\n")

    def without_values(self) -> tuple[str, str]:
        """The imports, and the rest with every value as a look-up in a mapping named `settings`."""
        code = "\n".join(cell.code for cell in self.cells)
        look_ups = {name: self._look_up(name) for name in self.placeholders}
        return _imports(code, frozenset()), Template(code).substitute(look_ups)

    def layouts(self) -> Iterator["Program"]:
        """Layouts of the same program, each shorter than the one before."""
        sizes = {name: len(literal(self.values[name])) for name in self.placeholders}
        long = sorted((name for name in sizes if sizes[name] > SHORT), key=lambda n: -sizes[n])
        for count in range(len(long) + 1):
            program = replace(self, in_file=tuple(long[:count]))
            yield program
            yield replace(program, has_headings=False)
            yield replace(program, has_headings=False, modules=frozenset(_RARELY_USED))

    def _look_up(self, name: str) -> str:
        stars = "**" if isinstance(self.values[name], Keywords) else ""
        return f'{stars}settings["{name}"]'

    def _qualified(self, found: re.Match[str]) -> str:
        name, module = found[1], _MODULE_OF[found[1]]
        return f"{module.removeprefix('sklearn.')}.{name}" if module in self.modules else name

    def _written(self, codes: list[str]) -> list[str]:
        """The imports and then each cell. Values go in last, so none is ever taken for code."""
        if self.in_file:
            codes = [f'settings = json.load(open("{self.name}.json"))\n{codes[0]}', *codes[1:]]
        written = [_imports("\n".join(codes), self.modules)]
        values = {
            name: self._look_up(name) if name in self.in_file else literal(self.values[name])
            for name in Template("\n".join(codes)).get_identifiers()
        }
        for code in codes:
            lines = Template(_USE.sub(self._qualified, code)).substitute(values).split("\n")
            written.append("\n".join(part for line in lines for part in wrapped(line)))
        return written


def within(most_lines: int, programs: Sequence[Program]) -> Program:
    """The first layout that fits in `most_lines`, trying the programs in order, or the shortest."""
    tried = []
    for program in (layout for version in programs for layout in version.layouts()):
        lines = program.script.splitlines()
        is_too_wide = max(map(len, lines)) > WIDTH
        if len(lines) <= most_lines and not is_too_wide:
            return program
        tried.append(((max(len(lines), most_lines), is_too_wide), program))
    return min(tried, key=lambda pair: pair[0])[1]


def _imports(code: str, modules: frozenset[str]) -> str:
    standard, others = (
        sorted(line for name, line in table.items() if re.search(rf"(?<![.\w]){name}\.\w", code))
        for table in (STANDARD, MODULES)
    )
    wanted: dict[str, set[str]] = {}
    for name in _USE.findall(code):
        module = _MODULE_OF[name]
        if module in modules:
            module, name = module.split(".")
        wanted.setdefault(module, set()).add(name)
    for module, names in sorted(wanted.items()):
        start = f"from {module} import "
        rows = textwrap.wrap(", ".join(sorted(names)), WIDTH - len(start))
        others += [start + row.rstrip(",") for row in rows]
    return "\n\n".join("\n".join(lines) for lines in (standard, others) if lines)
