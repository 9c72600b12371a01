"""The cleaned CSV: a study's rows as the app understood them, with each row's fold.

Tick boxes, durations and ordered words become numbers, and codes for missing values become empty
cells. Nothing in it is learnt from the rows. It is written so that `pd.read_csv` needs no options.
"""

import hashlib
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from io import StringIO

import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer

from knn_core.scoring.study import Study
from knn_core.scoring.words import WordColumn
from pages.shared.export.downloads import guarded

LONGEST_NAME = 40
# The file's other columns, and names that a `ColumnTransformer` refuses for a step.
TAKEN = {"fold", "scored", *ColumnTransformer([]).get_params()}


@dataclass(frozen=True, eq=False)
class Cleaned:
    """A study, and the facts about its rows that take a pass over the table to find."""

    study: Study
    digest: str  # differs between any two tables or splits
    incomplete: frozenset[str]  # the features that have missing values
    has_empty_column: bool  # in the training rows of some fold
    fewest_words: int  # the smallest vocabulary of a text column, in any fold's training rows
    most_words: int  # the largest such vocabulary
    # For a script that loads the data from scikit-learn: its name for each renamed column.
    original_names: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, study: Study) -> "Cleaned":
        features, split = study.features, study.split
        words = [features.names, *map(list, (*features.levels, study.target.labels))]
        digest = hashlib.sha256(repr([words, [list(c.cells) for c in features.worded]]).encode())
        for array in (features.numbers, features.codes, study.target.values, split.fold_of):
            digest.update(np.ascontiguousarray(array).data.cast("B") if array.size else b"")
        missing, learnt = np.isnan(features.numbers), [fold.train for fold in split.folds()]
        sizes = [
            len(np.unique(column.counts[codes[rows]].indices))
            for column, codes in zip(features.worded, features.word_codes, strict=True)
            for rows in (*learnt, split.train)
            if column.is_text
        ]
        return cls(
            study,
            digest.hexdigest()[:6],
            frozenset(features.numeric[place] for place in np.flatnonzero(missing.any(axis=0))),
            any(missing[rows].all(axis=0).any() for rows in learnt),
            min(sizes, default=0),
            max(sizes, default=0),
        )

    @cached_property
    def names(self) -> dict[object, str]:
        """The script's name for each feature, and last for the target."""
        names, taken = {}, set(TAKEN)
        for own in (*self.study.features.names, self.study.target_name):
            name = first = _unlike_noise(_simple(self.original_names.get(own, str(own))))
            number = 1
            while name in taken:
                number += 1
                name = _unlike_noise(f"{first} {number}")
            names[own] = name
            taken.add(name)
        return names

    @cached_property
    def labels(self) -> list:
        """The classes as the file has them. scikit-learn refuses fractions for classes."""
        labels = pd.Index(list(self.study.target.labels))
        return labels.tolist() if labels.dtype.kind in "biu" else _as_text(labels, "class ")

    def table(self) -> pd.DataFrame:
        features, target, split = self.study.features, self.study.target, self.study.split
        cells = [_as_text(levels, "level ") for levels in features.levels]
        cells += [_as_terms(column) for column in features.worded]
        columns = [*features.numbers.T]
        for known, codes in zip(cells, features.codes.T, strict=True):
            columns.append(np.array([*known, None], object)[codes])
        labels = pd.Series(self.labels).to_numpy()
        columns.append(labels[target.values] if target.is_classes else target.values)
        table = dict(zip(self.names.values(), columns, strict=True)) | {"fold": split.fold_of}
        return pd.DataFrame(table if split.scored.all() else table | {"scored": split.scored})


def _simple(name: str) -> str:
    """The name, made short, on one line, and unlike a spreadsheet's formula."""
    name = "".join(letter if letter.isprintable() else " " for letter in name)
    name = re.sub("_+", "_", " ".join(name.split())).lstrip("'=+-@ ")[:LONGEST_NAME].strip()
    return name or "column"


def _unlike_noise(name: str) -> str:
    """The script of Dimensions adds columns named "noise 0", "noise 1" and so on."""
    return name.replace(" ", "_") if re.fullmatch(r"noise \d+", name) else name


def _as_text(labels: Iterable[object], prefix: str) -> list[str]:
    """If any label would be misread, all get the prefix, which keeps them in their order."""
    texts = [str(label) for label in labels]
    is_number = pd.to_numeric(pd.Series(texts, dtype=object), errors="coerce").notna()
    read = pd.read_csv(StringIO(pd.DataFrame({"a": texts, "b": 0}).to_csv()), dtype=str)["a"]
    is_odd = (guarded(text) != text or text.lower() in ("true", "false") for text in texts)
    if is_number.any() or read.isna().any() or any(is_odd):
        return [prefix + text for text in texts]
    return texts


def _as_terms(column: WordColumn) -> list[str]:
    """Each cell's words or answers. A final mark stops pandas from reading a cell as missing."""
    if column.is_text:
        return [" ".join(column.terms(cell)) + " ." for cell in column.cells]
    cells = ("".join(f"{term};" for term in column.terms(cell)) for cell in column.cells)
    return [cell if cell and guarded(cell) == cell else f";{cell}" for cell in cells]
