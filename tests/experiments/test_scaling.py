import numpy as np
import pytest
from scipy.spatial.distance import pdist
from sklearn.model_selection import cross_val_score

from knn_core import Model, plain
from knn_core.datasets.builtin import builtin
from knn_core.experiments.projection import Projection, suggest_columns
from knn_core.experiments.scaling import (
    ScalingEffect,
    change_units,
    compare_scalings,
    distance_shares,
)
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
    curves = compare_scalings(Study.of(builtin(name)), Model(), [5]).curves
    for scaling in ("standard", "minmax", "robust"):
        assert ScalingEffect.of(curves["none"], curves[scaling], 5).helps == helps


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
    terms = gaps ** (power := oracle.options(metric).get("p", 2))
    terms = terms / terms.sum(axis=0) if power > 2 else terms
    parts = {"manhattan": gaps, "chebyshev": largest}.get(metric, terms).sum(axis=1)
    expected = np.add.reduceat(parts, [0, 1, 2, 3, 4, 7]) / parts.sum()
    slack = 0.02 if metric == "chebyshev" or power > 2 else 1e-12  # from a sample of pairs
    np.testing.assert_allclose(distance_shares(study, "robust", metric), expected, atol=slack)


def test_proline_swamps_the_other_features_of_wine_until_they_are_scaled(wine):
    assert distance_shares(wine, "none")[wine.features.names.index("proline")] > 0.99
    np.testing.assert_allclose(distance_shares(wine, "standard"), 1 / 13)


@pytest.mark.parametrize("factor", [0.001, 30])
def test_new_units_score_as_the_multiplied_table_does(factor):
    X, y = peers.mixed_table()
    study = Study.from_columns(X, y, "classification", folds=3)
    found = change_units(study, Model(), 1, factor, [5])
    X = X.assign(b=X.b * factor)
    theirs = cross_val_score(peers.pipeline(X, scaling="none"), X, y, cv=study.split.folds())
    np.testing.assert_allclose(found.curve.scores[:, 0], theirs)
    variances = peers.preparation(X, "none").fit_transform(X.iloc[study.split.train]).var(axis=0)
    assert found.shares[1] == pytest.approx(variances[1] / variances.sum())


def test_the_first_query_on_wine_is_one_whose_answer_scaling_changes(wine):
    projection = Projection.of(wine, suggest_columns(wine).unequal)
    points, labels = projection.points, projection.study.target.values
    query, spreads = projection.example_query(Model()), points.std(axis=0)
    assert projection.study.features.numeric[0] == "proline"
    scaled = plain.classify(points / spreads, labels, query / spreads, 5)
    assert scaled != plain.classify(points, labels, query, 5)
