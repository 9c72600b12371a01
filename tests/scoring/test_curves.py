import numpy as np
import pandas as pd
import pytest
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.metrics import get_scorer
from sklearn.model_selection import (
    GridSearchCV,
    KFold,
    LeaveOneOut,
    PredefinedSplit,
    ShuffleSplit,
    cross_val_predict,
    cross_val_score,
)

from knn_core import InputError, KCurve, Model, k_curve
from knn_core.experiments.optimism import optimism
from knn_core.model import SCALINGS
from knn_core.scoring.cross_validation import cross_validate, score_test_rows
from knn_core.scoring.curves import baseline, training_curves, validation_curves
from knn_core.scoring.measures import FOR_CLASSES, FOR_NUMBERS, MEASURES
from knn_core.scoring.study import Study
from knn_core.search import batches
from knn_core.support.progress import Progress
from tests import oracle, peers

KS = [1, 2, 5, 12]
TASKS = {"classification": FOR_CLASSES, "regression": FOR_NUMBERS}
FOLDS = KFold(3, shuffle=True, random_state=1)


def grid_scores(estimator, X, y, cv, measures):
    """GridSearchCV's scores, folds × ks, for each measure."""
    scoring = {name: MEASURES[name].scoring for name in measures}
    search = GridSearchCV(estimator, {"knn__n_neighbors": KS}, cv=cv, scoring=scoring, refit=False)
    results, folds = search.fit(X, y).cv_results_, range(search.n_splits_)
    return {
        name: MEASURES[name].sign * np.array([results[f"split{f}_test_{name}"] for f in folds])
        for name in measures
    }


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize(
    ("scaling", "metric", "weights"),
    [
        *((scaling, "euclidean", "uniform") for scaling in SCALINGS),
        ("standard", "manhattan", "distance"),
        ("robust", "cosine", "distance"),
    ],
)
def test_k_curve_equals_grid_search_fold_for_fold(task, scaling, metric, weights):
    X, y = peers.mixed_table(task)
    peer = peers.pipeline(X, task, scaling, metric=metric, weights=weights)
    for measure, theirs in grid_scores(peer, X, y, FOLDS, TASKS[task]).items():
        options = {"scaling": scaling, "metric": metric, "weights": weights, "measure": measure}
        curve = k_curve(X, y, KS, task=task, cv=FOLDS, **options)
        np.testing.assert_allclose(curve.scores, theirs, atol=1e-10)
        assert curve.best_k == KS[np.argmax(MEASURES[measure].sign * theirs.mean(axis=0).round(12))]


@pytest.mark.parametrize("leak", ["scaling", "filling"])
def test_fitting_outside_the_fold_would_fail_that_comparison(leak):
    X, y = peers.mixed_table("regression")
    leaky, numbers = X.copy(), list("abcd")
    if leak == "filling":
        leaky[numbers] = X[numbers].fillna(X[numbers].median())
    else:
        leaky[numbers] = (X[numbers] - X[numbers].mean()) / X[numbers].std(ddof=0)
    peer = peers.pipeline(X, "regression", "standard" if leak == "filling" else "none")
    theirs = grid_scores(peer, leaky, y, FOLDS, ["r2"])["r2"]
    assert np.abs(k_curve(X, y, KS, task="regression", cv=FOLDS).scores - theirs).max() > 1e-3


@pytest.mark.parametrize(
    "cv",
    [3, ShuffleSplit(2, random_state=0), [(np.arange(40), np.arange(50, 90))]],
    ids=["a number", "a splitter", "pairs"],
)
def test_cv_is_used_as_scikit_learn_uses_it(cv):
    X, y = peers.mixed_table()
    theirs = grid_scores(peers.pipeline(X), X, y, cv, ["accuracy"])["accuracy"]
    np.testing.assert_allclose(k_curve(X, y, KS, task="classification", cv=cv).scores, theirs)


@pytest.mark.parametrize("ties", ["first", "nearest"])
@pytest.mark.parametrize("weights", oracle.POWERS)
def test_on_a_grid_full_of_ties_the_curve_is_the_oracles(weights, ties):
    random = np.random.default_rng(0)
    X, y = random.integers(5, size=(40, 2)), random.choice(list("pqr"), 40)
    options = {"scaling": "none", "weights": weights, "ties": ties}
    curve = k_curve(X, y, KS, task="classification", cv=LeaveOneOut(), **options)
    for row in range(40):
        distances = np.linalg.norm(np.delete(X, row, 0) - X[row], axis=1)
        votes = [oracle.vote(distances, np.delete(y, row), k, weights, ties) for k in KS]
        assert curve.scores[row].tolist() == [winner == y[row] for winner, *_ in votes]
    assert curve.distance_ties.all()


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("scaling", SCALINGS)
def test_scores_on_given_folds_do_not_depend_on_the_order_of_the_rows(task, scaling):
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.integers(4, size=(150, 2)) / 10).mask(random.random((150, 2)) < 0.1)
    X["flag"], X["colour"] = random.random(150) < 0.3, random.choice(list("rgb"), 150)
    X["size"] = pd.Categorical(random.choice(list("SML"), 150), list("SML"), ordered=True)
    y, fold = random.integers(3, size=150), np.arange(150) % 3
    first, *others = (
        k_curve(
            X.iloc[rows], y[rows], KS, task=task, scaling=scaling, cv=PredefinedSplit(fold[rows])
        )
        for rows in (random.permutation(150) for _ in range(4))
    )
    for other in others:
        np.testing.assert_allclose(other.scores, first.scores, atol=1e-12)


def test_default_folds_are_shuffled_stratified_and_the_same_each_time():
    X, y = np.arange(50.0)[:, None], np.arange(50.0)
    first, again = (k_curve(X, y, [2], task="regression") for _ in range(2))
    assert first.scores.shape == (5, 1)
    assert (first.scores == again.scores).all()
    assert first.scores.min() > 0.9  # folds of consecutive rows would score below zero
    majority = k_curve(X, ["a"] * 40 + ["b"] * 10, [40], task="classification")
    assert majority.scores.ravel().tolist() == [0.8] * 5


def test_default_folds_keep_copies_together():
    curve = k_curve([[0], [1], [3], [7]] * 2, list("ABAB" * 2), [1], task="classification")
    assert curve.mean[0] <= 0.5


def test_the_curve_stops_where_the_training_rows_run_out_and_says_why():
    curve = k_curve(np.arange(10)[:, None], list("aaaaabbbbb"), range(1, 10), task="classification")
    assert curve.ks.tolist() == [1, 2, 3, 4, 5, 6, 7, 8]
    assert np.isfinite(curve.scores).all()
    assert "stops at k = 8, because one fold is predicted from only 8 " in curve.notes[0]


def test_the_best_k_is_the_smallest_among_scores_equal_but_for_rounding():
    scores = np.array([[0.1, 0.3, 0.1], [0.2, 0.2, 0.1], [0.3, 0.1, 0.1]])
    assert scores.mean(axis=0)[0] > scores.mean(axis=0)[1]
    assert KCurve(np.array([9, 3, 1]), scores, "accuracy", np.zeros(3)).best_k == 3
    assert KCurve(np.array([9, 3, 1]), scores, "rmse", np.zeros(3)).best_k == 1


@pytest.mark.parametrize("task", TASKS)
def test_a_studys_scores_are_scikit_learns(task):
    X, y = peers.mixed_table(task)
    study, peer = Study.from_columns(X, y, task, folds=3), peers.pipeline(X, task)
    train, test, folds = study.split.train, study.split.test, study.split.folds()
    within = [np.searchsorted(train, fold.train) for fold in folds]
    cv = [(rows, np.setdiff1d(np.arange(len(train)), rows)) for rows in within]
    result, theirs = (
        cross_validate(study, Model()),
        cross_val_predict(peer, X.iloc[train], y[train], cv=cv),
    )
    if study.target.is_classes:
        assert study.target.labels[result.predicted].tolist() == theirs.tolist()
    else:
        np.testing.assert_allclose(result.predicted, theirs)

    peer.fit(X.iloc[train], y[train])
    dummy = DummyClassifier() if study.target.is_classes else DummyRegressor()
    for name, measure in TASKS[task].items():
        scorer = get_scorer(measure.scoring)
        ours = [
            score_test_rows(study, Model(), name).score,
            training_curves(study, Model(), [5])[name].at(5),
            baseline(study, name),
        ]
        expected = [
            scorer(peer, X.iloc[test], y[test]),
            scorer(peer, X.iloc[train], y[train]),
            0 if name == "r2" else cross_val_score(dummy, X, y, cv=folds, scoring=scorer).mean(),
        ]
        np.testing.assert_allclose(ours, measure.sign * np.array(expected))


def test_the_test_rows_play_no_part_until_they_are_scored():
    X, y = peers.mixed_table("regression")
    clean = Study.from_columns(X.copy(), y.copy(), "regression")
    X.loc[clean.split.test, list("abcd")] *= 1000
    y[clean.split.test] = 0
    spoilt = Study.from_columns(X, y, "regression")
    for experiment in (
        lambda study: validation_curves(study, Model(), KS)["r2"].scores,
        lambda study: training_curves(study, Model(), KS)["r2"].scores,
        lambda study: optimism(study, Model(), KS, splits=2).best_test,
    ):
        np.testing.assert_array_equal(experiment(clean), experiment(spoilt))
    assert score_test_rows(clean, Model()).score != score_test_rows(spoilt, Model()).score


def test_small_blocks_change_nothing_and_report_steady_progress(monkeypatch):
    study = Study.from_columns(*peers.mixed_table(), "classification")
    whole, fractions, shown = validation_curves(study, Model(), KS), [], []
    monkeypatch.setattr(batches, "BATCH_ROWS", 5)
    pieces = validation_curves(study, Model(), KS, (), Progress(fractions.append, shown.append))
    np.testing.assert_array_equal(pieces["f1"].scores, whole["f1"].scores)
    assert fractions == sorted(fractions)
    assert (len(set(fractions)), fractions[-1]) == (15, 1)
    assert [len(curves["f1"].scores) for curves in shown] == [1, 2, 3, 4, 5]


def test_on_pure_noise_only_choosing_by_test_score_beats_chance():
    random = np.random.default_rng(0)
    study = Study.from_columns(random.normal(size=(600, 5)), [0, 1] * 300, "classification")
    result = optimism(study, Model(), range(1, 40), splits=30)
    assert result.unbiased.mean() == pytest.approx(0.5, abs=0.04)
    assert result.best_test.mean() > max(0.52, result.unbiased.mean() + 0.04)
    assert (result.overestimates >= 0).all()


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"ks": []}, "at least one"),
        ({"ks": 3}, "as a list"),
        ({"ks": [0]}, "at least 1"),
        ({"ks": [1.5]}, "whole number"),
        ({"ks": [50]}, "smallest k is 50"),
        ({"y": [0, 1]}, "10 rows of features but 2 targets"),
        ({"y": [np.nan, *range(9)]}, "missing"),
        ({"y": list("ab" * 5), "task": "regression"}, "must be real numbers"),
        ({"task": "ranking"}, "Unknown task"),
        ({"scaling": "log"}, "Unknown scaling"),
        ({"measure": "r2"}, "Unknown measure"),
        ({"cv": 11}, "folds cannot be made"),
        ({"cv": [([0, 1], [99])]}, "folds cannot be made"),
        ({"cv": []}, "There must be a fold"),
    ],
)
def test_bad_input_is_refused_with_the_cause(changes, cause):
    usual = {
        "X": pd.DataFrame({"x": range(10)}),
        "y": [0, 1] * 5,
        "ks": [1],
        "task": "classification",
    }
    with pytest.raises(InputError, match=cause):
        k_curve(**usual | changes)
