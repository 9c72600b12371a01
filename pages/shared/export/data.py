"""The rows that a script works on: its data file, and the code that loads and splits them."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from knn_core.datasets import Dataset
from knn_core.datasets.builtin import BUILTINS, builtin
from knn_core.scoring.features import MISSING
from knn_core.scoring.splits import TEST_SHARE
from knn_core.scoring.study import Study
from pages.shared.export.downloads import guarded
from pages.shared.export.literals import assign


@dataclass(frozen=True, eq=False)
class ScriptData:
    """A study's rows, and the facts about them that take a pass over the table to find."""

    dataset: Dataset
    study: Study
    blocks: bool  # whether the folds of consecutive rows go with it
    digest: str  # differs between any two tables or splits
    has_gaps: bool
    has_empty_columns: bool  # in the training part of some fold
    off_centre: bool  # whether a column is far from zero, for its range

    @classmethod
    def of(cls, dataset: Dataset, study: Study, blocks: bool) -> "ScriptData":
        features, split = study.features, study.split
        splits = [split, *([study.blocks] if blocks and study.blocks else [])]
        words = [features.names, *map(list, (*features.levels, study.target.labels))]
        digest = hashlib.sha256(repr([words, features.binary]).encode())
        for array in (features.numbers, features.codes, study.target.values, split.scored):
            digest.update(np.ascontiguousarray(array).data.cast("B") if array.size else b"")
        for one in splits:
            digest.update(one.fold_of.tobytes())
        gaps = np.hstack([np.isnan(features.numbers), features.codes == MISSING])
        gaps = gaps[:, gaps.any(axis=0)]
        empty = any(gaps[fold.train].all(axis=0).any() for one in splits for fold in one.folds())
        low, high = np.fmin.reduce(features.numbers), np.fmax.reduce(features.numbers)
        far = bool(((np.abs(low) > 10 * (high - low)) & (high > low)).any())
        return cls(
            dataset, study, len(splits) > 1, digest.hexdigest()[:6], bool(gaps.size), empty, far
        )

    @property
    def needs_csv(self) -> bool:
        """Whether scikit-learn alone cannot load and split these rows as the app does."""
        name = self.dataset.name
        is_builtin = name in BUILTINS and self.dataset is builtin(name)
        return self.blocks or not (is_builtin and self.study.split.classic)

    @cached_property
    def names(self) -> list[str]:
        """The file's columns: the features, the target, and then the `_extras`."""
        names: dict[str, None] = {}
        for name in map(str, (*self.study.features.names, self.dataset.target, *self._extras)):
            while name in names:
                name += "_"
            names[name] = None
        return list(names)

    @cached_property
    def kinds(self) -> dict[str, list[str]]:
        """The features, under the names of the script's lists. It has no empty list."""
        features = self.study.features
        kinds = {kind: list[str]() for kind in ("numeric", "binary", "one_hot", "categorical")}
        binary = dict.fromkeys(features.binary, "one_hot") | dict.fromkeys(features.flags, "binary")
        for at, (name, own) in enumerate(zip(self.names, features.names, strict=False)):
            number = binary.get(own, "numeric")
            kinds[number if at < len(features.numeric) else "categorical"].append(name)
        return {kind: names for kind, names in kinds.items() if names}

    def label(self, place: int) -> object:
        """A class as the script's `y` has it."""
        return place if self.needs_csv else _plain(self.study.target.labels)[place]

    def table(self) -> pd.DataFrame:
        """The cleaned rows, gaps and all, with their folds."""
        features, target = self.study.features, self.study.target
        columns = [*features.numbers.T]
        for codes, levels in zip(features.codes.T, features.levels, strict=True):
            columns.append(np.array([*_plain(levels), None], object)[codes])
        if target.is_classes:
            columns.append(pd.Series(_plain(target.labels)).to_numpy()[target.values])
        else:
            columns.append(target.values)
        return pd.DataFrame(dict(zip(self.names, [*columns, *self._extras.values()], strict=True)))

    def code(self, file: str) -> str:
        """Makes X and y, their training and test parts, `folds`, and any `blocks`."""
        return self._from_csv(file) + self._folds() if self.needs_csv else self._from_scikit_learn()

    @cached_property
    def _extras(self) -> dict[str, np.ndarray]:
        split, extras = self.study.split, {"fold": self.study.split.fold_of}
        if self.blocks and self.study.blocks:
            extras["block"] = self.study.blocks.fold_of
        return extras if split.scored.all() else extras | {"scored": split.scored.astype(np.int8)}

    def _from_scikit_learn(self) -> str:
        name, classes = self.dataset.name, self.study.target.is_classes
        options = ", scaled=False" if name == "diabetes" else ""
        splitter = f"{'StratifiedKFold' if classes else 'KFold'}({self.study.split.n_folds})"
        return f"""\
data = load_{name.replace(" ", "_")}(as_frame=True{options})
X, y = data.data, {"pd.Series(data.target_names[data.target])" if classes else "data.target"}
numeric = list(X)
X_train, X_test, y_train, y_test = train_test_split(
    X, y, test_size={TEST_SHARE}, random_state=0{", stratify=y" if classes else ""}
)
folds = list({splitter}.split(X_train, y_train))
"""

    def _from_csv(self, file: str) -> str:
        features, target = self.study.features, self.study.target
        label = self.names[len(features.names)]
        levels = dict(zip(self.names[len(features.numeric) :], features.levels, strict=False))
        levels |= {label: target.labels} if target.is_classes else {}
        words = {name: _plain(found) for name, found in levels.items()}
        words = {name: found for name, found in words.items() if found and type(found[0]) is str}
        lines = [
            "# The file is as the app cleaned it: ordered words are ranks, and missing codes gaps.",
            *(assign(kind, names) for kind, names in self.kinds.items()),
            assign("names", self.names),
            assign("text", list(words)),
            f"""\
table = pd.read_csv(
    "{file}",
    header=0,
    names=names,
    dtype=dict.fromkeys(text, object),
    keep_default_na=False,
    na_values="",
)""",
        ]
        if any(guarded(word) != word for found in words.values() for word in found):
            lines += [
                "# An apostrophe keeps a spreadsheet from running text that looks like a formula.",
                r"""table = table.replace(r"^'(?='*[-=+@\t\r])", "", regex=True)""",
            ]
        y = f"table[{label!r}]"
        if target.is_classes:
            lines.append(assign("classes", _plain(target.labels)))
            y += ".map(classes.index)"
        return "\n".join([*lines, f"X, y = table[{' + '.join(self.kinds)}], {y}\n"])

    def _folds(self) -> str:
        split = self.study.split
        own = self.names[-len(self._extras) :]
        column = {key: f"table[{name!r}]" for key, name in zip(self._extras, own, strict=True)}
        sample, test, scored = "", f"{column['fold']} == -1", "fold == number"
        if "scored" in column:
            sample = (
                f"scored = {column['scored']}[train] == 1  # of a large table, a sample is scored\n"
            )
            test, scored = f"({test}) & ({column['scored']} == 1)", f"({scored}) & scored"
        how = "Each fold is predicted from the others."
        if split.forward:
            how = "Each fold is predicted from those before it; fold -2 is the earliest period."
        blocks = ""
        if self.blocks:
            blocks = f"blocks = folds_of({column['block']}[train])  # of consecutive rows\n"
        return f'''
train, test = {column["fold"]} != -1, {test}
X_train, y_train, X_test, y_test = X[train], y[train], X[test], y[test]
{sample}

def folds_of(fold):
    """{how}"""
    return [
        (np.flatnonzero(fold {"<" if split.forward else "!="} number), np.flatnonzero({scored}))
        for number in range(fold.max() + 1)
    ]


folds = folds_of({column["fold"]}[train])
{blocks}'''


def _plain(labels: Iterable[object]) -> list:
    """Labels as a CSV can hold them: all numbers, or all text."""
    values = pd.Index(list(labels))
    return values.tolist() if values.dtype.kind in "iuf" else [str(label) for label in labels]
