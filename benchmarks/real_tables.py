"""Real tables for the benchmarks of accuracy, chosen from a folder by a rule that knows no KNN.

The folder, named by `KNN_TABLES`, holds the Rdatasets collection as files called
`PACKAGE__TABLE.csv`. A hash of the package's name puts it in one of two sets, so that related
tables stay together. Methods are developed on the first, and the second is for judging them.

Files are taken in the order of their names' hashes, at most `MOST_OF_A_PACKAGE` from a package. Row
names and repeated rows are removed, and the target is the one that `Dataset.from_table` guesses. A
table is used if it has at least 100 rows and 2 to 40 features, if no class has under 10 rows, and
if there is something to learn: a linear model or a small tree removes from 10% to 99.9% of the
error of guessing.
"""

import hashlib
import os
import warnings
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import KFold, cross_val_score
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from knn_core import Dataset, InputError
from knn_core.support.checks import Ints
from tests import peers

VARIABLE = "KNN_TABLES"
DEVELOPMENT, HELD_OUT = SETS = "development", "held-out"
FOLDS, MOST_ROWS = 5, 1250  # so that 1,000 rows are learnt from
FEWEST_ROWS, MOST_FEATURES, MOST_CATEGORIES, FEWEST_OF_A_CLASS = 100, 40, 50, 10
MOST_OF_A_PACKAGE, MOST_BYTES = 3, 2_000_000


def folder() -> Path | None:
    """Where the tables are, if the environment says."""
    return Path(os.environ[VARIABLE]) if os.environ.get(VARIABLE) else None


def chosen(folder: Path, task: str, part: str, count: int) -> Iterator[Dataset]:
    """The first `count` tables of one of `SETS` that have this task, each with its own split."""
    taken, shapes = Counter[str](), set[tuple[int, ...]]()
    for path in sorted(folder.glob("*__*.csv"), key=lambda path: _hash(path.stem)):
        package = path.stem.partition("__")[0]
        if SETS[_hash(package) % 2] != part or taken[package] == MOST_OF_A_PACKAGE:
            continue
        dataset = _read(path)
        # One of the same shape as another is most likely a copy of it.
        if dataset and dataset.task == task and dataset.X.shape not in shapes and _suits(dataset):
            taken[package] += 1
            shapes.add(dataset.X.shape)
            yield dataset
            if taken.total() == count:
                return


def outer_folds(dataset: Dataset) -> Iterator[tuple[Dataset, Dataset]]:
    """Shuffled folds of at most `MOST_ROWS` rows: those to learn from, and those to predict."""
    rows = _sample(dataset)
    for train, test in KFold(FOLDS).split(rows):
        yield only(dataset, rows[train]), only(dataset, rows[test])


def only(dataset: Dataset, rows: Ints) -> Dataset:
    """Some rows, all of them for training, as the peers get them: with no group or time."""
    X, y = (part.iloc[rows].reset_index(drop=True) for part in (dataset.X, dataset.y))
    no_test = np.zeros(len(rows), np.bool_)
    return replace(dataset, X=X, y=y, rows=rows, groups=None, times=None, is_test=no_test)


def _hash(name: str) -> int:
    return int.from_bytes(hashlib.sha256(name.encode()).digest()[:8])


def _sample(dataset: Dataset) -> Ints:
    return np.random.default_rng(1).permutation(len(dataset.y))[:MOST_ROWS]


def _read(path: Path) -> Dataset | None:
    if path.stat().st_size > MOST_BYTES:
        return None
    with suppress(InputError, pd.errors.EmptyDataError):
        table = pd.read_csv(path, low_memory=False).drop(columns="rownames", errors="ignore")
        table = table.drop_duplicates(ignore_index=True)
        if len(table) >= FEWEST_ROWS and 2 < table.shape[1] <= MOST_FEATURES + 1:
            return Dataset.from_table(table, name=path.stem)
    return None


def _suits(dataset: Dataset) -> bool:
    """The peers' preparation reads neither sentences nor lists of answers."""
    X, is_classes = dataset.X, dataset.task == "classification"
    if len(X) < FEWEST_ROWS or X.shape[1] < 2 or dataset.text or dataset.multiple:
        return False
    if any(X[name].nunique() > MOST_CATEGORIES for name in dataset.categorical):
        return False
    sample = only(dataset, _sample(dataset))
    y = sample.y.to_numpy(str if is_classes else float)
    models, guessing = (Ridge(), DecisionTreeRegressor(max_depth=4, random_state=0)), 0.0
    if is_classes:
        sizes = np.unique(y, return_counts=True)[1]
        if len(sizes) < 2 or sizes.min() < FEWEST_OF_A_CLASS:
            return False
        models = LogisticRegression(), DecisionTreeClassifier(max_depth=4, random_state=0)
        guessing = sizes.max() / len(y)
    with warnings.catch_warnings(action="ignore"):
        points = peers.preparation(sample.X).fit_transform(sample.X)
        best = max(cross_val_score(model, points, y, cv=KFold(3)).mean() for model in models)
    return bool(0.1 <= (best - guessing) / (1 - guessing) <= 0.999)
