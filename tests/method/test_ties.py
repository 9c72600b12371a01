"""No answer depends on the order of the rows."""

import numpy as np
import pytest

from knn_core import KNNClassifier, KNNRegressor, Model, explain, plain, value_maps, vote_maps
from knn_core.scoring.leave_one_out import predict_own_points
from knn_core.scoring.scaler import Scaler
from knn_core.search import Index
from knn_core.support.target import Target
from knn_core.voting import Voters
from tests import oracle

TABLES = {
    "yes or no": lambda random, n: 1.0 + random.integers(0, 2, (n, 4)),
    "tenths": lambda random, n: random.integers(1, 8, (n, 2)) / 10,
    "one-hot": lambda random, n: np.hstack([np.eye(9)[random.integers(0, 9, n)] for _ in "abc"]),
    "fine steps": lambda random, n: (
        random.integers(1, 5, (n, 2)) / 1000 + 100 * random.integers(0, 2, (n, 1))
    ),
}


def everything(points, labels, values, queries, model):
    """What must be equal, and what must be equal but for rounding. Scaling is fitted afresh."""
    scaler = Scaler.fit(points, "none" if model.metric == "cosine" else "standard")
    scaled, queries = scaler.transform(points), scaler.transform(queries)
    rules, ks = (model.k, model.metric, model.weights), np.arange(1, model.k + 1)
    classifier = KNNClassifier(*rules, model.ties).fit(scaled, labels)
    answers = classifier.voters_.answer(queries, ks)
    exact = [answers.predicted, answers.tied, answers.shared, classifier.predict(queries)]
    exact += [explain(scaled, labels, query, model).sentence() for query in queries[:3]]
    close = [
        classifier.predict_proba(queries),
        KNNRegressor(*rules).fit(scaled, values).predict(queries),
    ]
    if points.shape[1] == 2:
        xs, ys = queries[:12].T
        for min_k in (1, model.k):
            maps = vote_maps(scaled, labels, xs, ys, *rules, model.ties, min_k=min_k)
            exact += [maps.winners, maps.shades]
            close += [value_maps(scaled, values, xs, ys, *rules, min_k=min_k)]
    target = Target.of(labels, "classification")
    (own,) = predict_own_points(points, target, model, model.metric != "cosine")
    by_value = np.argsort(values)
    return [*exact, own.training[by_value], own.left_out[by_value]], close


@pytest.mark.parametrize("weights", oracle.POWERS)
@pytest.mark.parametrize("metric", oracle.METRICS)
def test_shuffling_the_rows_changes_no_prediction_share_or_map(metric, weights):
    random = np.random.default_rng(len(metric + weights))
    for make in TABLES.values():
        points, labels, values = make(random, 60), random.integers(0, 3, 60), random.normal(size=60)
        queries = (make(random, 40) + make(random, 40)) / 2
        for ties in ("first", "nearest"):
            model, order = (
                Model(int(random.integers(2, 12)), metric, weights, ties),
                random.permutation(60),
            )
            exact, close = everything(points, labels, values, queries, model)
            again, nearly = everything(points[order], labels[order], values[order], queries, model)
            assert exact[2].any()
            np.testing.assert_equal(again, exact)
            for one, other in zip(nearly, close, strict=True):
                np.testing.assert_allclose(one, other, atol=1e-9)


@pytest.mark.parametrize("table", TABLES)
@pytest.mark.parametrize("metric", oracle.METRICS)
def test_every_k_of_many_queries_is_the_plain_answer(metric, table):
    random, make = np.random.default_rng(len(metric + table)), TABLES[table]
    points, labels, values = make(random, 700), random.integers(0, 4, 700), random.normal(size=700)
    queries, ks = (make(random, 1500) + make(random, 1500)) / 2, np.array([40, 1, 6])
    seen = random.choice(1500, 20)
    for weights, ties in zip(oracle.POWERS, ["nearest", "first", "nearest"], strict=True):
        model = Model(1, metric, weights, ties)
        found = Voters(points, Target.of(labels, "classification"), model).answer(queries, ks)
        means = Voters(points, Target.of(values, "regression"), model).answer(queries, ks).predicted
        for column, k in enumerate(ks):
            winners, _, tied = oracle.votes(points, labels, queries[seen], k, metric, weights, ties)
            assert (found.predicted[seen, column] == winners).all()
            assert (found.tied[seen, column] == tied).all()
            expected = oracle.averages(points, values, queries[seen], k, metric, weights)
            np.testing.assert_allclose(means[seen, column], expected, atol=1e-7)
            places = [
                plain.take(plain.measure(points, q, metric), k, plain.rounding(q, metric))
                for q in queries[seen]
            ]
            assert (found.shared[seen, column] == (np.array(places) % 1).any(axis=1)).all()


def test_ten_times_the_rows_of_a_yes_or_no_table_need_no_more_searching(monkeypatch):
    pairs, query = [], Index.query

    def counted(index, queries, k):
        pairs[-1] += len(queries) * k
        return query(index, queries, k)

    monkeypatch.setattr(Index, "query", counted)
    random = np.random.default_rng(0)
    for rows in (2000, 20_000):
        X = random.integers(0, 2, (rows, 4))
        pairs.append(0)
        assert (KNNClassifier().fit(X, X[:, 0]).predict(X) == X[:, 0]).all()
    assert pairs[0] == pairs[1] < 1000
