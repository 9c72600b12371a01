import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from sklearn.base import clone
from sklearn.datasets import load_wine
from sklearn.model_selection import GridSearchCV, train_test_split
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from knn_core import (
    InputError,
    KNNClassifier,
    KNNRegressor,
    decision_maps,
    distance,
)
from knn_core.search import batches
from tests import oracle

POINTS, LABELS = [(1, 1), (2, 3), (4, 3), (5, 5), (4, 4)], list("AABBB")
THEIRS = {"uniform": "uniform", "distance": "distance", "distance_squared": lambda d: 1 / d**2}


def test_the_worked_example():
    distances = [distance(point, (3, 3)) for point in POINTS]
    assert np.round(distances, 3).tolist() == [2.828, 1, 1, 2.828, 1.414]
    assert KNNClassifier(3).fit(POINTS, LABELS).predict([(3, 3), (2, 2)]).tolist() == ["B", "A"]


@pytest.mark.parametrize(
    ("metric", "expected"),
    [("euclidean", 5), ("manhattan", 7), ("chebyshev", 4), ("cosine", 1 - 25 / (14 * 61) ** 0.5)],
)
def test_each_metric_by_hand(metric, expected):
    assert distance((1, 2, 3), (4, 6, 3), metric) == pytest.approx(expected, rel=1e-14)


@pytest.mark.parametrize("weights", THEIRS)
@pytest.mark.parametrize("metric", oracle.METRICS)
def test_predictions_equal_scikit_learns_where_no_distances_tie(metric, weights):
    random = np.random.default_rng(1)
    X, queries = random.normal(size=(120, 4)), random.normal(size=(60, 4))
    labels, values = random.choice(["pear", "fig", "apple"], 120), random.normal(size=120)
    for k in (1, 2, 6, 120):
        theirs = {"n_neighbors": k, "weights": THEIRS[weights], **oracle.options(metric)}
        ours = KNNClassifier(k, metric, weights).fit(X, labels)
        peer = KNeighborsClassifier(**theirs, algorithm="brute").fit(X, labels)
        assert (ours.predict(queries) == peer.predict(queries)).all()
        np.testing.assert_allclose(ours.predict_proba(queries), peer.predict_proba(queries))
        np.testing.assert_allclose(
            KNNRegressor(k, metric, weights).fit(X, values).predict(queries),
            KNeighborsRegressor(**theirs, algorithm="brute").fit(X, values).predict(queries),
        )


@pytest.mark.parametrize("ties", ["first", "nearest"])
@pytest.mark.parametrize("weights", THEIRS)
def test_votes_full_of_ties_equal_the_oracles_in_any_block_size(weights, ties, monkeypatch):
    monkeypatch.setattr(batches, "BATCH_CELLS", 100)
    random = np.random.default_rng(2)
    X, queries = random.integers(0, 6, (40, 2)), random.integers(0, 7, (80, 2))
    labels = random.integers(0, 4, 40)
    for k in (2, 3, 4, 9):
        winners, shares, _ = oracle.votes(X, labels, queries, k, "manhattan", weights, ties)
        model = KNNClassifier(k, "manhattan", weights, ties).fit(X, labels)
        assert model.predict(queries).tolist() == winners.tolist()
        np.testing.assert_allclose(model.predict_proba(queries).max(axis=1), shares)


@pytest.mark.parametrize(("ties", "score"), [("first", 0.722), ("nearest", 0.685)])
def test_the_tie_rule_matters_on_unscaled_wine(ties, score):
    X, y = load_wine(return_X_y=True)
    train, test, known, hidden = train_test_split(X, y, test_size=0.3, random_state=0, stratify=y)
    assert round(KNNClassifier(ties=ties).fit(train, known).score(test, hidden), 3) == score


@pytest.mark.parametrize(
    "labels",
    [
        [True, False],
        [0.5, 1.5],
        ["1", 1],
        [(0, "a"), (1, "b")],
        pd.Categorical(["z", "a"]),
        pd.Series(["z", "a"], index=[7, 3]),
        np.array(["2020-01-01", "2021-01-01"], "datetime64[D]"),
    ],
)
def test_labels_of_any_type_come_back_as_they_were(labels):
    assert list(KNNClassifier(1).fit([[0], [1]], labels).predict([[0], [1]])) == list(labels)


def test_weights_do_not_overflow_at_tiny_distances():
    model = KNNRegressor(2, "manhattan", "distance_squared").fit([[1e-200], [2e-200]], [0, 10])
    assert model.predict([[0]]) == pytest.approx(2)


def test_fitting_keeps_its_own_copy():
    X = np.array([[0.0], [9.0]])
    model = KNNClassifier(1).fit(X, ["a", "b"])
    X[0] = 99
    assert model.predict([[1]]) == ["a"]


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("estimator", [KNNClassifier(), KNNRegressor()])
def test_scikit_learns_own_checks_pass(estimator):
    results = check_estimator(estimator)
    assert sum(result["status"] == "passed" for result in results) > 40


def test_grid_search_clone_and_pickle():
    X, y = load_wine(return_X_y=True, as_frame=True)

    def searched(knn):
        steps = Pipeline([("scale", StandardScaler()), ("knn", knn)])
        return GridSearchCV(steps, {"knn__n_neighbors": [1, 5, 15]}).fit(X, y)

    ours, theirs = searched(clone(KNNClassifier())), searched(KNeighborsClassifier())
    assert (ours.cv_results_["mean_test_score"] == theirs.cv_results_["mean_test_score"]).all()
    assert (pickle.loads(pickle.dumps(ours)).predict(X) == theirs.predict(X)).all()


def test_a_default_one_hot_encoder_can_feed_the_estimators():
    words = np.random.default_rng(3).choice(list("abcdef"), (60, 3))
    y = (words[:, 0] < "c") * 1
    for knn in (KNNClassifier(), KNNRegressor()):
        sparse, dense = (
            make_pipeline(OneHotEncoder(sparse_output=kind), clone(knn)).fit(words, y)
            for kind in (True, False)
        )
        assert (sparse.predict(words) == dense.predict(words)).all()
        assert (
            sparse[1].explain(sparse[0].transform(words[:1])).prediction == dense.predict(words)[0]
        )


def test_kneighbors_takes_scikit_learns_arguments():
    X = np.random.default_rng(4).normal(size=(30, 3))
    ours, theirs = (kind(4).fit(X, X[:, 0]) for kind in (KNNRegressor, KNeighborsRegressor))
    for given in ({}, {"n_neighbors": 29}, {"X": X[[1, 1, 2]] + 1}, {"return_distance": False}):
        np.testing.assert_allclose(ours.kneighbors(**given), theirs.kneighbors(**given))
    copies = KNNRegressor(2).fit(np.ones((4, 1)), range(4)).kneighbors(return_distance=False)
    assert copies.tolist() == [[1, 2], [0, 2], [0, 1], [0, 1]]


def test_settings_that_change_after_fitting_are_followed():
    model = KNNClassifier(2).fit([[2, 2], [0, 3]], ["a", "b"])
    model.set_params(n_neighbors=1, metric="manhattan")
    assert model.predict([[0, 0]]) == [model.explain([0, 0]).prediction] == ["b"]


def fitted(X=POINTS, y=LABELS, **options):
    return KNNClassifier(**{"n_neighbors": 1, **options}).fit(X, y)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: fitted([], []), "no points"),
        (lambda: fitted(np.empty((0, 2)), []), "no points"),
        (lambda: fitted(n_neighbors=0), "at least 1"),
        (lambda: fitted(n_neighbors=6), "only 5"),
        (lambda: fitted(n_neighbors=2.5), "whole number"),
        (lambda: fitted([[1], [np.nan]], ["a", "b"]), "NaN.*row 1"),
        (lambda: fitted().predict([[1, np.inf]]), "infinity"),
        (lambda: fitted().predict([[1, 2, 3]]), "3 features"),
        (lambda: fitted([["a"]], ["a"]), "strings"),
        (lambda: fitted(y=["A"]), "5 points but 1"),
        (lambda: fitted(y=["A", None, "B", "B", "B"]), "row 1.*missing"),
        (lambda: fitted(csr_array((5, 10**9))), "sparse table of 5 × 1,000,000,000"),
        (lambda: fitted(n_neighbors=5).kneighbors(), "only 4"),
        (lambda: fitted(metric="l7"), "metric 'l7'"),
        (lambda: fitted(weights="heavy"), "weights 'heavy'"),
        (lambda: fitted(ties="coin"), "tie rule 'coin'"),
        (lambda: fitted(metric="cosine").predict([[0, 0]]), "zero vector"),
        (lambda: KNNRegressor(1).fit(POINTS, LABELS), "real numbers"),
        (lambda: distance((1, 2), (1, 2, 3)), "same number of coordinates"),
        (lambda: distance((1e200,), (0,)), "beyond"),
        (lambda: decision_maps([[1, 2, 3]], ["a"], [0], [0], 1), "2 features"),
        (lambda: decision_maps(POINTS, LABELS[1:], [0], [0], 1), "5 points but 4"),
        (lambda: decision_maps(POINTS, LABELS, [], [0], 1), "xs and ys"),
        (lambda: decision_maps(POINTS, LABELS, range(10**5), range(10**5), 1), "coarser"),
    ],
)
def test_bad_input_names_its_cause(call, cause):
    with pytest.raises(InputError, match=cause):
        call()
