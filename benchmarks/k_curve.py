"""Cross-validating every k, beside GridSearchCV."""

import time
from typing import Any

import numpy as np
import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.datasets import make_classification
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV, KFold, StratifiedKFold
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from benchmarks.harness import Table, ms, ratio, require, timed
from knn_core.datasets.builtin import builtin
from knn_core.scoring.curves import k_curve

KS = list(range(1, 51))


def _grid_search(X: pd.DataFrame, y: Any, task: str, cv: Any) -> GridSearchCV:
    prepare, categorical = StandardScaler(), list(X.select_dtypes("category"))
    if categorical:
        prepare = make_column_transformer(
            (OneHotEncoder(handle_unknown="ignore", sparse_output=False), categorical),
            remainder=make_pipeline(SimpleImputer(strategy="median"), prepare),
        )
    knn = KNeighborsClassifier() if task == "classification" else KNeighborsRegressor()
    pipeline = Pipeline([("prepare", prepare), ("knn", knn)])
    search = GridSearchCV(pipeline, {"knn__n_neighbors": KS}, cv=cv, refit=False)
    # Arrays where they will do, because scikit-learn is quicker with them.
    return search.fit(X if categorical else X.to_numpy(), np.asarray(y))


def curves() -> Table:
    random = np.random.default_rng()
    seed = int(random.integers(2**31))
    points, classes = make_classification(5000, 10, n_informative=6, n_classes=3, random_state=seed)
    table = pd.DataFrame(points).add_prefix("x")
    mixed = table[:2000].mask(random.random((2000, 10)) < 0.03)
    mixed["kind"] = pd.Categorical(random.choice(list("abcde"), len(mixed)))
    wine, diabetes = builtin("wine"), builtin("diabetes")
    cases = [
        ("wine", wine.X, wine.y, wine.task, 100),
        ("5,000 × 10", table, classes, "classification", 100),
        ("diabetes", diabetes.X, diabetes.y, diabetes.task, None),
        ("2,000 × 11, with gaps and categories", mixed, classes[:2000], "classification", None),
    ]
    rows = []
    for name, X, y, task, target in cases:
        splitter = StratifiedKFold if task == "classification" else KFold
        cv = splitter(5, shuffle=True, random_state=seed)
        ours, curve = timed(lambda: k_curve(X, y, KS, task=task, cv=cv), 15)  # noqa: B023
        start = time.perf_counter()
        results = _grid_search(X, y, task, cv).cv_results_
        peer = time.perf_counter() - start
        theirs = [results[f"split{fold}_test_score"] for fold in range(5)]
        require(np.allclose(curve.scores, theirs), f"the scores on {name} equal GridSearchCV's")
        rows.append([name, ms(ours), ms(peer), ratio(peer, ours, target)])
    return Table(
        "Cross-validating k = 1…50",
        "Milliseconds for five folds, with standard scaling inside each. Every fold's score at "
        "every k is checked against GridSearchCV's. Target: 100× on the first two.",
        ["Data", "`k_curve`", "`GridSearchCV`", "Faster by"],
        rows,
    )


def run() -> list[Table]:
    return [curves()]
