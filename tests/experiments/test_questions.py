"""Categories, a rare class and a greedy search, against scikit-learn and SciPy."""

import math
from itertools import combinations

import numpy as np
import pytest
from scipy.spatial import Delaunay
from sklearn.metrics import accuracy_score, recall_score
from sklearn.neighbors import KNeighborsClassifier, NearestNeighbors, kneighbors_graph
from sklearn.preprocessing import OneHotEncoder

from knn_core.datasets.generated import Sample
from knn_core.experiments.categories import numbered, one_hot
from knn_core.experiments.graph_search import NeighbourGraph, try_queries
from knn_core.experiments.rare_class import rare_class_maps, score_rare_class

TRAINING, TEST = Sample("Imbalanced", 200), Sample("Imbalanced", 400, seed=1)
POINTS, QUERIES = np.split(np.random.default_rng(0).random((200, 2)), [120])


def test_numbering_invents_an_order_and_one_hot_encoding_does_not():
    names = ["red", "blue", "green", "white"]
    theirs = OneHotEncoder(sparse_output=False).fit_transform(np.array(names)[:, None])
    np.testing.assert_array_equal(one_hot(names).vectors, theirs)
    for (i, first), (j, second) in combinations(enumerate(names), 2):
        assert numbered(names).distance(first, second) == j - i
        assert one_hot(names).distance(first, second) == pytest.approx(math.sqrt(2))


def predicted_rare(queries, k, threshold):
    """scikit-learn's predictions, and which of them no tie in distance could change."""
    points, classes = TRAINING.draw()
    model = KNeighborsClassifier(k).fit(points, classes)
    distances, rows = model.kneighbors(queries, k + 5)
    tied = np.abs(distances - distances[:, [k - 1]]) < 1e-9
    certain = ~(tied & (classes[rows] != classes[rows[:, [k - 1]]])).any(axis=1)
    return model.predict_proba(queries)[:, 1] >= threshold, certain


@pytest.mark.parametrize("threshold", [0.5, 0.1])
@pytest.mark.parametrize("k", [1, 5, 21, 41])
def test_the_rare_class_is_scored_and_mapped_as_scikit_learn_does(k, threshold):
    scores, (queries, actual) = score_rare_class(TRAINING, TEST, 41, threshold), TEST.draw()
    predicted, certain = predicted_rare(queries, k, threshold)
    ties = np.count_nonzero(~certain)
    assert ties <= 3
    accuracy, recall = accuracy_score(actual, predicted), recall_score(actual, predicted)
    assert scores.accuracy[k - 1] == pytest.approx(accuracy, abs=ties / 400 + 1e-12)
    assert scores.recall[k - 1] == pytest.approx(recall, abs=actual[~certain].sum() / 40 + 1e-12)
    assert scores.baseline == accuracy_score(actual, np.zeros(400))

    xs, ys = np.linspace(0, 10, 30), np.linspace(7, 0, 20)
    predicted, certain = predicted_rare(np.dstack(np.meshgrid(xs, ys)).reshape(-1, 2), k, threshold)
    ours = rare_class_maps(TRAINING, xs, ys, 41, threshold)[k - 1].ravel()
    np.testing.assert_array_equal(ours[certain], predicted[certain])


def lazy_walk(linked, query, here):
    """A greedy search that computes a distance only when it needs it, and so can count them."""
    known, path = {here: math.dist(POINTS[here], query)}, []
    while here not in path:
        path.append(here)
        for other in set(np.flatnonzero(linked[here])) - set(known):
            known[other] = math.dist(POINTS[other], query)
        here = min(known, key=known.get)
    return path, sorted(known)


def test_the_walk_and_its_count_of_distances_are_those_of_a_search_that_measures_on_demand():
    graph, directed = NeighbourGraph.of(POINTS, 5), kneighbors_graph(POINTS, 5).toarray()
    linked = (directed + directed.T) > 0
    np.testing.assert_array_equal(graph.linked, linked)
    assert len(graph.links) == linked.sum() / 2
    distances, nearest = NearestNeighbors(n_neighbors=1).fit(POINTS).kneighbors(QUERIES)
    counts, found = [], []
    for query, (row,), (distance,) in zip(QUERIES, nearest, distances, strict=True):
        walk, (path, measured) = graph.walk(query, 0), lazy_walk(linked, query, 0)
        assert [step.point for step in walk.steps] == path
        assert walk.steps[-1].measured.tolist() == measured
        assert (walk.nearest, walk.is_exact) == (row, path[-1] == row)
        counts.append(len(measured))
        found.append(path[-1] == row)
        assert walk.nearest_distance == pytest.approx(distance)

    trial = try_queries(graph, QUERIES, 0)
    assert 0 < trial.exact_share == np.mean(found) < 1
    assert trial.mean_distances == np.mean(counts)
    np.testing.assert_array_equal(trial.failed_queries, QUERIES[~np.array(found)])


def test_a_greedy_walk_on_a_delaunay_graph_never_misses():
    linked = np.zeros((len(POINTS), len(POINTS)), bool)
    for triangle in Delaunay(POINTS).simplices:
        for a, b in combinations(triangle, 2):
            linked[a, b] = linked[b, a] = True
    trial = try_queries(NeighbourGraph(POINTS, linked), QUERIES, 0)
    assert trial.exact_share == 1 and not len(trial.failed_queries)
