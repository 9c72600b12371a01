"""The tuned model against k = 5, a grid search and a random forest, in folds of its own."""

import json
import time
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.datasets import make_friedman1
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.metrics import accuracy_score, r2_score
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from threadpoolctl import threadpool_limits

from benchmarks.harness import Table, ms, ratio, require
from benchmarks.real_tables import FOLDS, MOST_ROWS, outer_folds
from knn_core import Dataset, Model, assess, predict_table, read_table, tune
from knn_core.datasets.builtin import BUILTINS, builtin
from knn_core.kernels.threads import on_one_thread
from knn_core.scoring.significance import clearly_above
from tests import peers
from tests.driver import ROOT

FILES = ROOT.parent / "shared" / "data"
NOISE = 20  # columns
MOST_NOISY = 450  # rows: the peers are slow, so only small tables are run again with noise
KS = (1, 3, 5, 7, 9, 11, 15, 21, 31, 51)
GRID = {"weights": ["uniform", "distance"], "metric": ["euclidean", "manhattan"]}
NAMES = ("k = 5", "Grid", "Forest", "Tuned")


@dataclass(frozen=True)
class LinearComparison:
    name: str
    rows: int
    scores: pd.DataFrame  # folds × `NAMES`
    grid_seconds: float
    tuned_seconds: float


def run() -> Iterator[Table]:
    with threadpool_limits(1), on_one_thread(), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The least populated class")
        tune(builtin("iris"))  # loads the kernels
        tables = list(real_tables())
        real = [contest(dataset) for dataset in tables]
        yield report("Tuning on real tables", real, 1)
        noisy = [with_noise(dataset) for dataset in tables if len(dataset.y) <= MOST_NOISY]
        few = [contest(dataset) for dataset in [*noisy, friedman(600), idle_categories(600)]]
        yield report("Tuning where few columns matter", few, 2)
        yield growth()
        yield random_labels()


def real_tables() -> Iterator[Dataset]:
    """The built-in tables, and any real files. One of the same shape as another is a copy."""
    yield from map(builtin, BUILTINS)
    seen = {builtin(name).X.shape for name in BUILTINS}
    listing = FILES / "expected.json"
    for name, facts in json.loads(listing.read_text("utf-8")).items() if listing.exists() else ():
        table, target = read_table(FILES / name), facts["target"]
        target = table.columns[target] if isinstance(target, int) else target
        dataset = Dataset.from_table(table, target, name=name)
        if dataset.X.shape not in seen:
            seen.add(dataset.X.shape)
            yield dataset


def with_noise(dataset: Dataset) -> Dataset:
    noise = np.random.default_rng(0).normal(size=(len(dataset.y), NOISE))
    columns = pd.DataFrame(noise, dataset.X.index).add_prefix("noise ")
    X, numeric = pd.concat([dataset.X, columns], axis=1), [*dataset.numeric, *columns]
    return replace(dataset, X=X, numeric=numeric, name=f"{dataset.name} with noise")


def friedman(rows: int) -> Dataset:
    X, y = make_friedman1(rows, 15, noise=1, random_state=0)
    return Dataset.from_table(pd.DataFrame(X).add_prefix("x").assign(y=y), "y", name="Friedman 1")


def idle_categories(rows: int) -> Dataset:
    """Two of four numbers matter, and one of seven categories."""
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(rows, 4))).add_prefix("x")
    for place in range(7):
        table[f"c{place}"] = random.choice(list("pqrs"), rows)
    signal = table.x0 + table.x1**2 + 1.5 * (table.c0 == "p") + random.normal(0, 0.3, rows)
    return Dataset.from_table(table.assign(y=signal > 1.2), "y", name="idle categories")


def grid_search(known: Dataset) -> GridSearchCV:
    knn = KNeighborsRegressor if known.task == "regression" else KNeighborsClassifier
    ks = [k for k in KS if k < 0.75 * len(known.y)]
    return GridSearchCV(knn(), {"n_neighbors": ks, **GRID}, cv=KFold(FOLDS))


def cpu_seconds(work: Callable[..., Any], *args: Any) -> tuple[float, Any]:
    start, result = time.process_time(), work(*args)
    return time.process_time() - start, result


def contest(dataset: Dataset) -> LinearComparison:
    classes = dataset.task == "classification"
    knn = KNeighborsClassifier if classes else KNeighborsRegressor
    forest = RandomForestClassifier if classes else RandomForestRegressor
    measure = accuracy_score if classes else r2_score
    scores, seconds = [], []
    for known, new in outer_folds(dataset):
        prepare = peers.preparation(known.X).fit(known.X)
        points, queries = prepare.transform(known.X), prepare.transform(new.X)
        y = known.y.to_numpy(str if classes else float)
        grid = grid_search(known)
        grid_seconds, _ = cpu_seconds(grid.fit, points, y)
        tuned_seconds, model = cpu_seconds(tune, known)
        fitted = knn().fit(points, y), grid, forest(random_state=0).fit(points, y)
        answers = [peer.predict(queries) for peer in fitted]
        answers.append(predict_table(known, new.X, model).answers.iloc[:, 0].to_numpy(y.dtype))
        scores.append([measure(new.y.to_numpy(str if classes else float), one) for one in answers])
        seconds.append((grid_seconds, tuned_seconds))
    rows, times = min(len(dataset.y), MOST_ROWS), np.median(seconds, axis=0)
    return LinearComparison(dataset.name, rows, pd.DataFrame(scores, columns=list(NAMES)), *times)


def report(title: str, contests: list[LinearComparison], gain: int) -> Table:
    """`gain` is how many times the grid's gain over k = 5 the tuned model should have."""
    rows: list[list[object]] = [
        [
            one.name,
            f"{one.rows:,}",
            *(f"{score:.3f}" for score in one.scores.mean()),
            ms(one.grid_seconds),
            ms(one.tuned_seconds),
            ratio(one.grid_seconds, one.tuned_seconds, 5),
        ]
        for one in contests
    ]
    plain, grid, forest, tuned = means = np.mean([one.scores.mean() for one in contests], axis=0)
    rows.append(["**Mean**", "", *(f"{score:.3f}" for score in means), "", "", ""])
    worse = [
        one.name
        for one in contests
        if clearly_above(one.scores["k = 5"], one.scores["Tuned"], 1 / (FOLDS - 1))
    ]
    drop = min((one.scores["Tuned"] - one.scores["k = 5"]).mean() for one in contests)
    note = (
        f"Accuracy or R² in {FOLDS} shuffled folds, and the CPU time of one choice on one thread. "
        "The peers get their rows ready encoded, and the grid has ten values of k (as many as a "
        "small table allows), two weightings and two distances. Targets: 5× the grid's speed; "
        f"at least the forest's mean ({met(tuned >= forest)}); at least {gain}× the grid's gain "
        f"over k = 5 ({tuned - plain:.3f} against {grid - plain:.3f}: "
        f"{met(tuned - plain >= gain * (grid - plain))}); no table clearly worse than at k = 5 "
        f"({', '.join(worse) + ': ' if worse else ''}{met(not worse)}; the worst is {drop:+.3f})."
    )
    return Table(title, note, ["Table", "Rows", *NAMES, "Grid, ms", "Tuned, ms", "Faster"], rows)


def met(target: object) -> str:
    return "met" if target else "miss"


def growth() -> Table:
    sizes, rows = (10_000, 100_000), []
    for make in (friedman, idle_categories):
        datasets = [make(size) for size in sizes]
        small, large = (cpu_seconds(tune, dataset)[0] for dataset in datasets)
        rise = f"{large / small:.1f}× ({met(large / small <= 10)})"
        rows.append([datasets[0].name, ms(small), ms(large), rise])
    note = "CPU milliseconds for `tune`. Target: ten times the rows take at most ten times as long."
    return Table("Tuning large tables", note, ["Table", *map("{:,}".format, sizes), "Rise"], rows)


def random_labels() -> Table:
    results = []
    for seed in range(20):
        random = np.random.default_rng(seed)
        table = pd.DataFrame(random.normal(size=(200, 20))).add_prefix("x")
        dataset = Dataset.from_table(table.assign(y=random.permutation(200) % 2 == 0), "y")
        unbiased = assess(dataset, Model(), tuned=True)
        results.append((unbiased.baseline, unbiased.score, assess(dataset, tune(dataset)).score))
    baseline, score, overestimate = np.mean(results, axis=0)
    require(abs(score - baseline) < 0.04, "tuning finds nothing in random labels")
    return Table(
        "Tuning on random labels",
        "Mean accuracy on 20 tables of 200 rows and 20 columns. Target: the baseline's.",
        ["Baseline", "Tuning repeated in each fold", "Tuned once, then cross-validated"],
        [[f"{value:.3f}" for value in (baseline, score, overestimate)]],
    )
