"""The experiments on scaling and on dimensions, and the pictures' models."""

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist, pdist
from sklearn.decomposition import PCA
from sklearn.feature_selection import SelectKBest, f_classif, f_regression
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor, NearestNeighbors
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from knn_core import Model
from knn_core.datasets.builtin import builtin
from knn_core.experiments.dimensions import POINTS, QUERIES, add_noise, concentration, contrast
from knn_core.experiments.projection import Projection, suggest_columns
from knn_core.experiments.scaling import compare_scalings, distance_shares
from knn_core.scoring.study import Study
from tests import oracle, peers


@pytest.fixture(scope="module")
def wine():
    return Study.of(builtin("wine"))


def test_each_scaling_scores_as_it_does_in_scikit_learn():
    X, y = peers.mixed_table()
    study = Study.from_columns(X, y, "classification", folds=3)
    curves = compare_scalings(study, Model(), [5]).curves
    for scaling in peers.SCALERS:
        theirs = cross_val_score(peers.pipeline(X, scaling=scaling), X, y, cv=study.split.folds())
        np.testing.assert_allclose(curves[scaling].scores[:, 0], theirs)


@pytest.mark.parametrize(("name", "helps"), [("wine", True), ("digits", False), ("iris", False)])
def test_scaling_helps_wine_but_not_features_already_in_one_unit(name, helps):
    comparison = compare_scalings(Study.of(builtin(name)), Model(), [5])
    for scaling in ("standard", "minmax", "robust"):
        assert comparison.verdict(5, scaling).helps == helps


def test_a_scaling_that_cosine_cannot_measure_leaves_the_others_standing():
    X = np.column_stack([np.arange(1.0, 13), np.arange(1.0, 13) ** 2])
    comparison = compare_scalings(
        Study.from_columns(X, [0, 1] * 6, "classification"), Model(metric="cosine"), [1]
    )
    assert {"none", "standard"} <= comparison.curves.keys()
    assert "minmax" not in comparison.curves
    assert "zero vector" in comparison.notes[0]


@pytest.mark.parametrize("metric", oracle.METRICS)
def test_shares_of_the_distance_are_those_found_pair_by_pair(metric):
    X, y = peers.mixed_table()
    study = Study.from_columns(X, y, "classification")
    points = peers.preparation(X, "robust").fit_transform(X.iloc[study.split.train])
    points = oracle.directions(points) if metric == "cosine" else points
    gaps = np.array([pdist(column[:, None]) for column in points.T])
    largest = (gaps == gaps.max(axis=0)) / (gaps == gaps.max(axis=0)).sum(axis=0)
    parts = {"manhattan": gaps, "chebyshev": largest}.get(metric, gaps**2).sum(axis=1)
    expected = np.add.reduceat(parts, [0, 1, 2, 3, 4, 7]) / parts.sum()
    slack = 0.02 if metric == "chebyshev" else 1e-12  # which is from a sample of pairs
    np.testing.assert_allclose(distance_shares(study, "robust", metric), expected, atol=slack)


def test_proline_swamps_the_other_features_of_wine_until_they_are_scaled(wine):
    assert distance_shares(wine, "none")[wine.features.names.index("proline")] > 0.99
    np.testing.assert_allclose(distance_shares(wine, "standard"), 1 / 13)


def test_a_change_of_units_makes_raw_stripes_and_leaves_the_scaled_map(wine):
    columns = suggest_columns(wine).even
    maps = {}
    for factor in (1, 100_000):
        plane = Projection.of(wine, columns, factor)
        xs, ys = np.linspace(plane.points.min(axis=0), plane.points.max(axis=0), 61).T
        for scaling in ("none", "standard"):
            maps[factor, scaling] = plane.map(Model(scaling=scaling), xs * (1 + 1e-5), ys)
    assert (maps[1, "standard"] == maps[100_000, "standard"]).all()
    striped = {
        factor: (maps[factor, "none"] == maps[factor, "none"][0]).all(axis=0).mean()
        for factor in (1, 100_000)
    }
    assert striped[1] < 0.5 and striped[100_000] > 0.9


def test_a_map_is_the_prediction_of_scikit_learns_pipeline_when_a_class_is_absent():
    X, y = peers.mixed_table()
    y[:5] = "aaa"
    study = Study.from_columns(X, y, "classification", is_test=np.arange(90) < 5)
    plane, (xs, ys) = Projection.of(study, [2, 3]), np.linspace([4, -9], [6, 3], 15).T
    peer = make_pipeline(StandardScaler(), KNeighborsClassifier()).fit(
        X[["c", "d"]].to_numpy()[5:], y[5:]
    )
    expected = peer.predict(np.dstack(np.meshgrid(xs, ys)).reshape(-1, 2))
    assert study.target.labels[plane.map(Model(), xs, ys)].ravel().tolist() == expected.tolist()


@pytest.mark.parametrize("k", [1, 4, 63])
def test_the_step_curve_is_the_prediction_everywhere_along_the_feature(k):
    plane = Projection.of(Study.from_columns(*peers.mixed_table("regression"), "regression"), [3])
    edges, heights = plane.steps(Model(k))
    xs = np.random.default_rng(0).uniform(edges[0], edges[-1], 2000)
    peer = KNeighborsRegressor(k).fit(plane.points, plane.study.target.values)
    np.testing.assert_allclose(heights[np.searchsorted(edges, xs) - 1], peer.predict(xs[:, None]))


def test_a_neighbourhoods_edge_passes_through_the_last_neighbour_in_the_scaled_space(wine):
    plane = Projection.of(wine, suggest_columns(wine).lopsided)
    row = plane.telling_row(Model())
    others = np.delete(np.arange(len(plane.points)), row)
    scale = StandardScaler().fit(plane.points[others]).transform
    (distances,), (near,) = oracle.neighbours(
        scale(plane.points[others]), scale(plane.points[[row]]), 5
    )
    found = plane.around(row, Model())
    assert found.rows.tolist() == others[near].tolist()
    np.testing.assert_allclose(cdist(scale(found.edge), scale(plane.points[[row]])), distances[-1])
    assert len(set(found.rows) & set(plane.around(row, Model(scaling="none")).rows)) <= 1


def test_distances_concentrate():
    result = concentration(dimensions=[1, 10, 1000], seed=3)
    cloud = np.random.default_rng(3).uniform(-0.5, 0.5, (POINTS + QUERIES, 1000))
    distances = cdist(cloud[POINTS:, :10], cloud[:POINTS, :10])
    np.testing.assert_allclose(result.ratios[1], distances.min(axis=1) / distances.max(axis=1))
    np.testing.assert_allclose(result.histograms.sum(axis=1), 1, atol=0.001)
    assert result.ratios[0].mean() < 0.01 < 0.85 < result.ratios[2].mean()


def test_the_ratio_for_real_data_is_measured_from_one_fold_to_the_others(wine):
    fold, X = wine.split.fold(0), wine.features.numbers
    distances = cdist(X[fold.scored], X[fold.train])
    expected = np.mean(distances.min(axis=1) / distances.max(axis=1))
    assert contrast(wine, Model(scaling="none")).ratio == pytest.approx(expected)


@pytest.mark.parametrize("task", ["classification", "regression"])
def test_noise_and_its_remedies_score_as_in_scikit_learn(task):
    X, y = peers.mixed_table(task)
    study, counts = Study.from_columns(X, y, task, folds=3), (0, 4, 70)  # at last, wider than long
    result = add_noise(study, Model(), 4, counts, draws=2)
    X, y, folds = X.iloc[study.split.train], y[study.split.train], result.study.split.folds()
    noise = np.random.default_rng(1).standard_normal((len(X), 70))
    remedies = {
        "none": "passthrough",
        "selection": SelectKBest(f_classif if task == "classification" else f_regression, k=4),
        "pca": PCA(4, svd_solver="full"),
    }
    tables = [X.join(pd.DataFrame(noise[:, :count], X.index).add_prefix("n")) for count in counts]
    for name, remedy in remedies.items():
        theirs = [
            cross_val_score(peers.pipeline(table, task, between=remedy), table, y, cv=folds).mean()
            for table in tables
        ]
        np.testing.assert_allclose(result.scores[name][1], theirs)

    def neighbours(table, fold):
        encode = peers.preparation(table).fit(table.iloc[fold.train]).transform
        search = NearestNeighbors().fit(encode(table.iloc[fold.train]))
        return map(set, search.kneighbors(encode(table.iloc[fold.scored]))[1])

    kept = [
        np.mean(
            [*map(len, map(set.intersection, neighbours(X, fold), neighbours(tables[1], fold)))]
        )
        for fold in folds
    ]
    assert result.survivors[1, :2] == pytest.approx([1, np.mean(kept) / 5])


def test_selecting_among_pure_noise_inside_the_folds_finds_nothing():
    X = np.random.default_rng(0).normal(size=(100, 1))
    study = Study.from_columns(X, [0, 1] * 50, "classification")
    result = add_noise(study, Model(), 10, [500], draws=10)
    assert (
        result.scores["selection"].mean() < 0.57
    )  # selecting first, on all rows, gives about 0.75
