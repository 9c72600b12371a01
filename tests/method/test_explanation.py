from itertools import combinations

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from knn_core import KNNClassifier, KNNRegressor, Model, explain
from knn_core.distance import METRICS
from tests import oracle

POINTS, LABELS = [(1, 1), (2, 3), (4, 3), (5, 5), (4, 4)], list("AABBB")


def test_the_worked_example_ties_at_one_and_gives_b_at_three():
    one = explain(POINTS, LABELS, (3, 3), Model(k=1))
    assert one.distance_tie.rows.tolist() == [1, 2]
    assert one.sentence().startswith("A tie between A and B at distance 1.00: the earlier row")
    three = KNNClassifier(3).fit(POINTS, LABELS).explain((3, 3))
    assert (three.prediction, three.totals, three.by_tie) == ("B", {"A": 1, "B": 2}, False)
    assert three.distances.round(3).tolist() == [1, 1, 1.414]


@pytest.mark.parametrize(
    ("other", "ties", "winner", "rule"),
    [
        ("apple", "first", "apple", "first label"),
        ("quince", "first", "pear", "first label"),
        ("apple", "nearest", "pear", "nearest neighbour"),
    ],
)
def test_a_tied_vote_names_the_rule_that_settled_it(other, ties, winner, rule):
    one = explain([[1], [4]], ["pear", other], [2], Model(k=2, ties=ties))
    assert (one.prediction, set(one.tied)) == (winner, {"pear", other})
    assert "1–1 tie" in one.sentence() and rule in one.sentence()


def test_a_numbered_class_is_not_mistaken_for_a_count():
    sentence = explain(POINTS, [0, 0, 1, 1, 1], (3, 3), Model(k=3)).sentence()
    assert sentence == "The query is class 1: 2 of its 3 nearest neighbours are class 1."


def test_a_tie_in_distance_is_seen_through_rounding():
    tie = explain([[0.1], [0.5]], ["red", "blue"], [0.3], Model(k=1)).distance_tie
    assert tie.decisive and not tie.exact
    assert explain([[0.1], [0.500001]], ["red", "blue"], [0.3], Model(k=1)).distance_tie is None


def test_weights_that_are_equal_but_for_rounding_tie():
    # 1/6 + 1/30 = 1/5, though not in floating point.
    one = explain([[6], [30], [5]], list("bba"), [0], Model(k=3, weights="distance"))
    assert (one.tied, one.prediction) == (("a", "b"), "a")


def test_points_at_distance_zero_share_the_whole_weighted_vote():
    one = (
        KNNRegressor(3, weights="distance_squared").fit([[5], [5], [9]], [10, 40, 70]).explain([5])
    )
    assert (one.prediction, one.weights.tolist()) == (25, [1, 1, 0])


@pytest.mark.parametrize("weights", oracle.POWERS)
def test_explanations_agree_with_trying_every_choice_among_tied_points(weights):
    random, outcomes = np.random.default_rng(3), set()
    for _ in range(150):
        points, labels = random.integers(0, 4, (11, 2)), random.integers(0, 2, 11)
        query, k = random.integers(0, 4, 2) + np.array([0.5, 0]), int(random.integers(1, 8))
        one = explain(points, labels, query, Model(k, "manhattan", weights))
        (distances,), (rows,) = oracle.neighbours(points, [query], 11, "manhattan")
        winner, share, tied = oracle.vote(distances[:k], labels[rows[:k]], weights)
        assert (one.prediction, bool(one.tied), one.rows.tolist()) == (winner, tied, list(rows[:k]))
        assert one.totals[winner] / sum(one.totals.values()) == pytest.approx(share)
        np.testing.assert_allclose(one.weights, oracle.weights_of(distances[:k], weights))

        sure, level = rows[distances < distances[k - 1]], rows[distances == distances[k - 1]]
        winners = {
            oracle.vote(distances[:k], labels[[*sure, *chosen]], weights)[0]
            for chosen in combinations(level, k - len(sure))
        }
        assert (one.distance_tie is not None) == (len(sure) + len(level) > k)
        assert bool(one.distance_tie and one.distance_tie.decisive) == (len(winners) > 1)
        outcomes.add(len(winners))
    assert outcomes == {1, 2}


@pytest.mark.parametrize("metric", oracle.METRICS)
def test_a_neighbourhoods_outline_lies_at_its_radius(metric):
    corners = METRICS[metric].outline(np.array([2, 1]), 0.3, reach=9)
    edge = corners[[1, -2]] if metric == "cosine" else corners
    measured = cdist([(2, 1)], edge, metric.replace("manhattan", "cityblock"))
    np.testing.assert_allclose(measured, 0.3)
