"""Neighbours, views and predictions for new rows, against scikit-learn's pipeline."""

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.impute import SimpleImputer
from sklearn.metrics import r2_score
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor, NearestNeighbors
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from knn_core import Model, fit
from knn_core.datasets import Dataset
from knn_core.datasets.builtin import builtin
from knn_core.experiments.inspection import (
    around_row,
    find_rows,
    flat_view,
)
from knn_core.prediction import predict_table
from knn_core.scoring.cross_validation import cross_validate
from knn_core.scoring.study import Study


def mixed(rows, seed):
    random = np.random.default_rng(seed)
    a, b = random.normal(size=(2, rows))
    table = pd.DataFrame({"a": a, "b": 1000 * b, "wall": random.choice(list("pqr"), rows)})
    table.loc[::7, "a"] = table.loc[::11, "wall"] = None
    amount = a + b + random.normal(size=rows)
    return table, amount, np.array(["low", "mid", "top"])[np.digitize(amount, [-1, 1])]


def encoding():
    words = make_pipeline(
        SimpleImputer(strategy="constant"), OneHotEncoder(handle_unknown="ignore")
    )
    numbers = make_pipeline(SimpleImputer(strategy="median"), StandardScaler())
    return make_column_transformer((numbers, ["a", "b"]), (words, ["wall"]), sparse_threshold=0)


X, AMOUNT, KIND = mixed(150, 0)
CLASSES = Dataset.from_table(X.assign(kind=KIND))


def test_new_rows_get_scikit_learns_predictions_and_vote_shares():
    new, _, kinds = mixed(40, 1)
    new.loc[3, "wall"] = "unseen"
    peer = make_pipeline(encoding(), KNeighborsClassifier(7, weights="distance")).fit(X, KIND)
    shuffled = new[["wall", "b", "a"]].assign(Kind=kinds)
    result = predict_table(CLASSES, shuffled, Model(7, weights="distance"))
    assert list(result.answers["predicted kind"]) == list(peer.predict(new))
    shares = result.answers[["share of low", "share of mid", "share of top"]]
    np.testing.assert_allclose(shares, peer.predict_proba(new), atol=1e-9)
    assert result.notes[-1].endswith(f"accuracy is {peer.score(new, kinds):.3f}.")


def test_new_rows_get_scikit_learns_regression():
    new, amounts, _ = mixed(40, 2)
    expected = make_pipeline(encoding(), KNeighborsRegressor()).fit(X, AMOUNT).predict(new)
    dataset = Dataset.from_table(X.assign(y=AMOUNT))
    result = predict_table(dataset, new.assign(y=amounts, **{"predicted y": 0}), Model())
    np.testing.assert_allclose(result.answers["predicted y (KNN)"], expected)
    assert f"R² is {r2_score(amounts, expected):.3f}" in result.notes[-1]


def test_a_score_on_rows_already_seen_is_called_flattering():
    result = predict_table(CLASSES, X.assign(kind=KIND), Model(1))
    assert "1.000. This overestimates" in result.notes[-1] and "include 150" in result.notes[-1]


def test_new_rows_with_no_answer_are_left_out_of_the_score():
    result = predict_table(CLASSES, X.assign(kind=[None, *map(str.upper, KIND[1:])]), Model(1))
    assert "149 new rows that have a known target, accuracy is 1.000" in result.notes[-1]


def test_tied_votes_are_marked():
    dataset = Dataset.from_table(
        pd.DataFrame({"x": [1, 4, 20], "fruit": ["pear", "apple", "apple"]})
    )
    answers = predict_table(dataset, pd.DataFrame({"x": [2, 19]}), Model(2)).answers
    assert list(answers["tied vote"]) == [True, False]


@pytest.mark.parametrize("metric", ["euclidean", "manhattan"])
def test_a_row_is_explained_by_the_other_training_rows(metric):
    study = Study.of(CLASSES)
    row, *others = study.split.train
    encoder = encoding().fit(X.iloc[others])
    points, query = encoder.transform(X.iloc[others]), encoder.transform(X.iloc[[row]])
    (distances,), (places,) = NearestNeighbors(metric=metric).fit(points).kneighbors(query)
    found = around_row(study, row, Model(30, metric)).at(5)
    assert list(found.rows) == [others[place] for place in places]
    np.testing.assert_allclose(found.distances, distances)
    parts = (np.abs(points[places] - query) ** (2 if metric == "euclidean" else 1)).sum(axis=0)
    np.testing.assert_allclose(
        [*found.column_shares.values()], [*parts[:2], parts[2:].sum()] / parts.sum()
    )


def test_a_row_is_never_explained_by_its_own_copy():
    table = pd.DataFrame({"x": [0, 1, 3, 7] * 2, "kind": list("ABAB") * 2})
    found = around_row(Study.of(Dataset.from_table(table)), 0, Model(1, scaling="none")).at(1)
    assert (found.prediction, list(found.distances)) == ("B", [1, 1])


def test_for_chebyshev_the_largest_gap_takes_the_whole_share():
    table = pd.DataFrame({"a": [3, 1, 50, 60], "b": [1, 2, 55, 70], "kind": list("xxyy")})
    dataset, origin = Dataset.from_table(table), pd.DataFrame({"a": [0], "b": [0]})
    found = fit(dataset, Model(2, "chebyshev", scaling="none")).explain(origin)
    assert found.column_shares == {"a": 3 / 5, "b": 2 / 5}


@pytest.mark.parametrize("columns", [None, (0, 12)])
def test_the_view_says_how_many_true_neighbours_it_keeps(columns):
    wine = builtin("wine")
    study = Study.of(wine)
    raw = wine.X.to_numpy()[study.split.train]
    points, pca = StandardScaler().fit_transform(raw), PCA(2)
    flat = pca.fit_transform(points) if columns is None else points[:, columns]
    view = flat_view(study, Model(20), columns)
    for k in (5, 20):
        true, seen = (NearestNeighbors().fit(p).kneighbors(None, k)[1] for p in (points, flat))
        both = [len({*a} & {*b}) for a, b in zip(true, seen, strict=True)]
        assert view.kept[k - 1] == pytest.approx(np.mean(both) / k)
    places = view.place(study.features.take(view.rows))
    if columns is None:
        np.testing.assert_allclose(np.abs(places), np.abs(flat), atol=1e-9)
        assert view.variance == pytest.approx(pca.explained_variance_ratio_.sum())
    else:
        np.testing.assert_array_equal(places, raw[:, columns])


def test_a_row_in_its_fold_gets_the_answer_that_was_scored():
    study = Study.of(CLASSES)
    result = cross_validate(study, Model(3))
    found = [around_row(study, row, Model(3), in_fold=True).at(3) for row in result.rows]
    assert [one.prediction for one in found] == [*study.target.names(result.predicted)]


@pytest.mark.parametrize(
    ("wanted", "places"),
    [
        ("2", [1, 2]),
        (" Row 3", [2]),
        ("9001", [0]),
        ("ANN", [1]),
        ("an", [0, 1]),
        ("(", [2]),
        ("0", []),
        ("nan", []),
        ("9" * 30, []),
    ],
)
def test_a_row_is_found_by_its_number_then_its_id_then_part_of_a_name(wanted, places):
    names = pd.DataFrame({"id": [9001, 7, 2, None], "name": ["Joanna", "Ann", "Bo (Jr)", None]})
    assert list(find_rows(names, wanted)) == places


def test_shuffled_labels_rarely_beat_the_baseline():
    def beats(labels):
        study = Study.from_columns(X, labels, "classification")
        return cross_validate(study, Model()).beats_baseline

    assert beats(X["b"] > 0)
    assert sum(beats(np.random.default_rng(seed).permutation(KIND)) for seed in range(30)) <= 3
