"""The tuned model against other kinds of model, on the real tables of `real_tables`."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.ensemble import (
    GradientBoostingRegressor,
    HistGradientBoostingClassifier,
    RandomForestClassifier,
    RandomForestRegressor,
)
from sklearn.linear_model import LogisticRegression, RidgeCV
from sklearn.metrics import accuracy_score, r2_score
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from threadpoolctl import threadpool_limits

from benchmarks import real_tables
from benchmarks.harness import Table, ratio
from benchmarks.tuning import cpu_seconds, grid_search, met
from knn_core import Dataset, fit, tune
from knn_core.datasets.builtin import builtin
from knn_core.kernels.threads import on_one_thread
from tests import peers

TABLES = {"regression": 24, "classification": 20}  # in each set
OTHER_MODELS = ["Forest", "Boosting", "Linear"]
WITHIN = 0.005  # of the best other model's mean R²


@dataclass(frozen=True)
class Result:
    dataset: Dataset
    scores: pd.Series  # by model, the mean over the folds
    adjusted: int  # the folds in which tuning chose to
    ranked: int
    grid_seconds: float
    tuned_seconds: float


def run() -> Iterator[Table]:
    if not (folder := real_tables.folder()):
        note = f"Skipped: set `{real_tables.VARIABLE}` to the folder of tables."
        yield Table("Accuracy on real tables", note, ["Table"], [])
        return
    with threadpool_limits(1), on_one_thread(), warnings.catch_warnings(action="ignore"):
        tune(builtin("diabetes"))  # loads the kernels
        for part in real_tables.SETS:
            for task, count in TABLES.items():
                tables = real_tables.chosen(folder, task, part, count)
                yield report(f"Tuned {task}, on the {part} tables", list(map(compare, tables)))


def peers_for(task: str) -> dict[str, Any]:
    if task == "regression":
        return {
            "k = 5": KNeighborsRegressor(),
            "Forest": RandomForestRegressor(random_state=0),
            "Boosting": GradientBoostingRegressor(random_state=0),
            "Linear": RidgeCV(np.logspace(-3, 3, 13)),
        }
    return {
        "k = 5": KNeighborsClassifier(),
        "Forest": RandomForestClassifier(random_state=0),
        "Boosting": HistGradientBoostingClassifier(random_state=0),
        "Linear": LogisticRegression(max_iter=1000),
    }


def compare(dataset: Dataset) -> Result:
    kind, measure = (float, r2_score) if dataset.task == "regression" else (str, accuracy_score)
    scores, models, seconds = [], [], []
    for known, new in real_tables.outer_folds(dataset):
        prepare, y = peers.preparation(known.X).fit(known.X), known.y.to_numpy(kind)
        points, queries = prepare.transform(known.X), prepare.transform(new.X)
        others = peers_for(dataset.task).items()
        answers = {name: peer.fit(points, y).predict(queries) for name, peer in others}
        spent, model = cpu_seconds(tune, known)
        answers["Tuned"] = np.asarray(fit(known, model).predict(new.X)).astype(kind)
        scores.append({name: measure(new.y.to_numpy(kind), one) for name, one in answers.items()})
        models.append(model)
        seconds.append(spent)
    grid_seconds, _ = cpu_seconds(grid_search(known).fit, points, y)
    means = pd.DataFrame(scores).mean()
    means["Best other"] = means[OTHER_MODELS].max()
    adjusted, ranked = sum(m.adjusted for m in models), sum(bool(m.ranked) for m in models)
    return Result(dataset, means, adjusted, ranked, grid_seconds, float(np.median(seconds)))


def report(title: str, results: list[Result]) -> Table:
    scores = pd.DataFrame([one.scores for one in results])
    rows: list[list[object]] = [
        [
            one.dataset.name,
            f"{min(len(one.dataset.y), real_tables.MOST_ROWS):,} × {one.dataset.X.shape[1]}",
            *(f"{score:.3f}" for score in one.scores),
            one.adjusted,
            one.ranked,
            ratio(one.grid_seconds, one.tuned_seconds, 5),
        ]
        for one in results
    ]
    grid, tuned = np.sum([(one.grid_seconds, one.tuned_seconds) for one in results], axis=0)
    means = (f"{score:.4f}" for score in scores.mean())
    rows.append([f"**All {len(results)}**", "", *means, "", "", ratio(grid, tuned, 5)])
    lead = scores["Tuned"] - scores["Best other"]
    note = (
        f"Accuracy or R² in {real_tables.FOLDS} shuffled outer folds, and in how many of them "
        "tuning chose to adjust or to rank. The best other is chosen afterwards, for each table. "
        f"The tuned model leads it by {lead.mean():+.4f} on average, with a standard error of "
        f"{lead.sem():.4f}. The last column compares CPU time with one grid search. Target: 5×"
    )
    if results[0].dataset.task == "regression":
        note += f", and a lead of at least −{WITHIN} ({met(lead.mean() >= -WITHIN)})"
    heads = ["Table", "Size", *scores.columns, "Adjusted", "Ranked", "Faster"]
    return Table(title, f"{note}.", heads, rows)
