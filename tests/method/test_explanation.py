from itertools import combinations

import numpy as np
import pytest

from knn_core import KNNClassifier, KNNRegressor, Model, explain, plain
from knn_core.ranking import Ranking
from knn_core.support.target import Target
from knn_core.voting import Voters
from tests import oracle

POINTS, LABELS = [(1, 1), (2, 3), (4, 3), (5, 5), (4, 4)], list("AABBB")


def test_the_worked_example_ties_at_one_and_gives_b_at_three():
    one = explain(POINTS, LABELS, (3, 3), Model(k=1))
    assert one.distance_tie.rows.tolist() == [1, 2]
    assert (one.tied, one.totals, one.places.tolist()) == (
        ("A", "B"),
        {"A": 0.5, "B": 0.5},
        [0.5] * 2,
    )
    assert one.sentence() == (
        "KNN predicts A, because A and B tie with 0.5 votes each, "
        "and A comes first in alphabetical order. "
        "There are 2 rows at the same distance, 1.00, so each counts as 1/2 of a neighbour."
    )
    three = KNNClassifier(3).fit(POINTS, LABELS).explain((3, 3))
    assert (three.prediction, three.totals, three.by_tie) == ("B", {"A": 1, "B": 2}, False)
    assert three.distances.round(3).tolist() == [1, 1, 1.414]


@pytest.mark.parametrize(
    ("other", "ties", "winner", "rule"),
    [
        ("apple", "first", "apple", "apple comes first"),
        ("quince", "first", "pear", "pear comes first"),
        ("apple", "nearest", "pear", "pear has the nearer neighbour"),
    ],
)
def test_a_tied_vote_names_the_rule_that_settled_it(other, ties, winner, rule):
    one = explain([[1], [4]], ["pear", other], [2], Model(k=2, ties=ties))
    assert (one.prediction, set(one.tied)) == (winner, {"pear", other})
    assert "tie with 1 vote each" in one.sentence() and rule in one.sentence()


def test_a_numbered_class_is_not_mistaken_for_a_count():
    sentence = explain(POINTS, [0, 0, 1, 1, 1], (3, 3), Model(k=3)).sentence()
    assert sentence == "KNN predicts class 1, because 2 of the 3 nearest neighbours are class 1."


def test_a_tie_in_distance_is_seen_through_rounding():
    tie = explain([[0.1], [0.5]], ["red", "blue"], [0.3], Model(k=1)).distance_tie
    assert tie.decisive and tie.rows.size == 2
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


def test_seventy_five_tied_rows_all_vote_in_a_short_sentence():
    one = explain([[0]] * 75 + [[1]] * 75, ["stays"] * 60 + ["leaves"] * 90, [0], Model())
    assert one.rows.tolist() == list(range(75))
    assert one.totals == pytest.approx({"leaves": 1, "stays": 4})
    assert one.sentence() == (
        "KNN predicts stays, because stays has 80% of the vote. "
        "There are 75 rows at the same distance, 0, so each counts as 5/75 of a neighbour."
    )


def test_equally_near_classes_fall_back_on_the_first_label():
    one = explain([[3], [7]], ["red", "blue"], [5], Model(k=2, ties="nearest"))
    assert one.prediction == "blue"
    assert "Both are equally near, and blue comes first" in one.sentence()


@pytest.mark.parametrize("ties", ["first", "nearest"])
@pytest.mark.parametrize("weights", oracle.POWERS)
def test_explanations_agree_with_the_plain_vote_and_with_trying_every_choice(weights, ties):
    random, outcomes = np.random.default_rng(3), set()
    for _ in range(150):
        points, labels = random.integers(0, 4, (11, 2)), random.integers(0, 3, 11)
        query = random.integers(0, 4, 2) + random.choice([0, 0.5], 2)
        voters = Voters(
            1.0 * points, Target.of(labels, "classification"), Model(8, "manhattan", weights, ties)
        )
        k = int(random.integers(1, 8))
        one, distances = (
            Ranking.among(voters, query).explain(k),
            plain.measure(points, query, "manhattan"),
        )
        winner, share, tied = oracle.vote(distances, labels, k, weights, ties)
        assert (one.prediction, bool(one.tied)) == (winner, tied)
        assert one.totals[winner] / sum(one.totals.values()) == pytest.approx(share)
        places = plain.take(distances, k)
        assert sorted(one.rows) == places.nonzero()[0].tolist()
        np.testing.assert_allclose(one.places, places[one.rows])
        np.testing.assert_allclose(one.weights, oracle.row_votes(distances, k, weights)[one.rows])

        sure, level = np.flatnonzero(places == 1), np.flatnonzero(places % 1)
        choices = ([*sure, *chosen] for chosen in combinations(level, k - len(sure)))
        winners = {oracle.vote(distances[c], labels[c], k, weights, ties)[0] for c in choices}
        assert (one.distance_tie is not None) == bool(len(level))
        assert bool(one.distance_tie and one.distance_tie.decisive) == (winners != {winner})
        outcomes.add(len(winners))
    assert outcomes >= {1, 2}


def test_the_number_of_rows_in_a_tie_never_passes_for_k():
    one = explain([[0], [1], [-1]], ["A"] * 3, [0], Model(k=2))
    assert one.sentence(rows="digits").startswith(
        "KNN predicts A, because all of the nearest neighbours are A. There are 2 digits"
    )


@pytest.mark.parametrize(
    ("targets", "query", "model", "expected"),
    [
        ("ABB", 1, Model(1), "A, because the nearest neighbour is A."),
        (
            "ABB",
            1,
            Model(3, weights="distance"),
            "A, because the 3 nearest neighbours give A 71% of the weighted vote.",
        ),
        (
            "ABB",
            0,
            Model(3, weights="distance"),
            "A, because only the neighbours at distance 0 vote.",
        ),
        ([3, 6, 9], 1, Model(1), "3.000, the value of the nearest neighbour."),
        ([3, 6, 9], 1, Model(3), "6.000, the average of the 3 nearest neighbours."),
        (
            [3, 6, 9],
            1,
            Model(2, weights="distance"),
            "3.600, the weighted average of the 2 nearest neighbours.",
        ),
    ],
)
def test_the_sentence_gives_the_prediction_and_then_the_reason(targets, query, model, expected):
    task = "classification" if isinstance(targets, str) else "regression"
    one = explain([[0], [5], [7.5]], list(targets), [query], model, task=task)
    assert one.sentence() == f"KNN predicts {expected}"
    assert one.sentence("row 7") == f"For row 7, KNN predicts {expected}"
