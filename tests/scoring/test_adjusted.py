"""Adjusted neighbours and ranked columns, against the same thing made from scikit-learn's parts."""

import json
import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import rankdata
from sklearn.linear_model import RidgeCV
from sklearn.metrics import r2_score
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from knn_core import Dataset, InputError, Model, assess
from knn_core.datasets.builtin import builtin
from knn_core.experiments.dimensions import add_noise
from knn_core.experiments.linear_comparison import contest
from knn_core.maps.steps import step_curve
from knn_core.scoring.adjustment import Adjustment
from knn_core.scoring.cross_validation import cross_validate, score_test_rows
from knn_core.scoring.curves import validation_curves
from knn_core.scoring.diagnosis import OutOfFold
from knn_core.scoring.leave_one_out import predict_own_points
from knn_core.scoring.quick import QuickScore
from knn_core.scoring.ridge import PENALTIES, Ridge
from knn_core.scoring.study import Study
from knn_core.support.target import Target
from tests import peers


def ranked_like(known, new):
    """Both tables with their gaps filled and their values ranked, as the known rows have them."""
    fill = known.median()
    known, new = known.fillna(fill), new.fillna(fill)
    ranks = known.apply(rankdata)
    return ranks, new.apply(lambda x: np.interp(x, np.sort(known[x.name]), np.sort(ranks[x.name])))


def widened(rows):
    return 1.5 * rows.min(0) - 0.5 * rows.max(0), 1.5 * rows.max(0) - 0.5 * rows.min(0)


def by_hand(X, y, train, scored, model):
    """Each neighbour's value is adjusted in turn, with no use of residuals."""
    known, new, ranked = X.iloc[train].copy(), X.iloc[scored].copy(), list(model.ranked)
    if ranked:
        known[ranked], new[ranked] = ranked_like(known[ranked], new[ranked])
    prepare = peers.preparation(known, model.scaling).fit(known)
    points, queries, values = prepare.transform(known), prepare.transform(new), y[train]
    owners = peers.owners(prepare)
    weights = np.array([model.feature_weights.get(name, 1) for name in owners])
    search = KNeighborsRegressor(model.k, metric=model.metric).fit(points * weights, values)
    distances, rows = search.kneighbors(queries * weights)
    theirs = values[rows]
    if model.adjusted:
        points, queries = points[:, weights > 0], queries[:, weights > 0]
        ridge = peers.ridge(points, values, owners[weights > 0])
        here, there = (
            ridge.predict(each.clip(*widened(points))).clip(*widened(values))
            for each in (queries, points)
        )
        theirs = theirs + here[:, None] - there[rows]
    return np.average(theirs, axis=1, weights=distances**-model.power)


MODELS = [
    Model(adjusted=True),
    Model(ranked=["a", "d"]),
    Model(7, "manhattan", "distance", scaling="none", adjusted=True, ranked=["b"]),
    Model(3, scaling="robust", feature_weights={"a": 0, "colour": 3, "c": 0.1}, adjusted=True),
]


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("keeping", ["shuffled", "groups", "times"])
def test_every_scorer_agrees_with_neighbours_adjusted_one_by_one(model, keeping):
    X, y = peers.mixed_table("regression", 120)
    given = {} if keeping == "shuffled" else {keeping: np.arange(120) // 3}
    study = Study.from_columns(X, y, "regression", **given)
    folds, rows, found = study.split.folds(), OutOfFold.of(study, model), []
    for train, scored in folds:
        theirs = by_hand(X, y, train, scored, model)
        np.testing.assert_allclose(rows.predicted[rows.rows.searchsorted(scored)], theirs)
        found.append(r2_score(y[scored], theirs))
    np.testing.assert_allclose(cross_validate(study, model).scores, found)
    curve = validation_curves(study, model, range(1, 9))["r2"]
    quick = QuickScore(study, model.scaling, model.ranked)
    quick.score(replace(model, feature_weights={"d": 0}))  # whose trends must not be used again
    assert [curve.at(model.k), quick.score(model)] == pytest.approx([np.mean(found)] * 2)
    tested = by_hand(X, y, study.split.train, study.split.test, model)
    np.testing.assert_allclose(score_test_rows(study, model).predicted, tested)


@pytest.mark.parametrize("shape", [(200, 5), (30, 29), (20, 300)])
def test_the_ridge_regression_is_scikit_learns(shape):
    random = np.random.default_rng(0)
    X = random.normal(size=shape) * random.uniform(0.01, 100, shape[1]) + 1000
    X[:, 1], X[:, 2] = 7, 2 * X[:, 0]
    y, new = X[:, 0] / X[:, 0].std() + random.normal(size=len(X)), X[:9] + 0.01
    theirs = make_pipeline(StandardScaler(), RidgeCV(PENALTIES)).fit(X, y).predict(new)
    np.testing.assert_allclose(Ridge.fit(X, y).predict(new), theirs)


def test_a_mistyped_cell_moves_the_trend_no_further_than_one_just_outside_the_range():
    X = np.random.default_rng(0).uniform(size=(200, 2))
    X[:2] = [[0, 0], [1, 1]]
    adjustment = pickle.loads(pickle.dumps(Adjustment.fit(X, X @ [10, 1])))
    found = adjustment.trend(np.array([[0.5, 1.2], [0.5, 1e150], [0.5, -1e9]]))
    np.testing.assert_allclose(found, [6.2, 6.5, 4.5], atol=0.01)


def test_columns_that_nearly_cancel_cannot_carry_the_trend_far_beyond_the_targets():
    random = np.random.default_rng(0)
    start, y = random.uniform(0, 1000, 300), random.uniform(0, 10, 300)
    adjustment = Adjustment.fit(np.c_[start, start + y], y)
    assert 10 < adjustment.trend(np.array([[0.0, 1000]]))[0] <= 15


def test_in_time_an_adjusted_model_follows_a_rise_that_plain_neighbours_cannot():
    days = np.arange(300.0)
    y = days + np.random.default_rng(0).normal(0, 3, 300)
    study = Study.from_columns(days[:, None], y, "regression", times=days)
    plain, adjusted = (score_test_rows(study, Model(adjusted=on)).score for on in (False, True))
    assert plain < 0 and adjusted > 0.9


def test_ranks_make_a_column_and_its_logarithm_all_but_the_same():
    random = np.random.default_rng(0)
    logs = pd.DataFrame(random.normal(0, 3, (300, 2)), columns=["a", "b"])
    y = logs.a + logs.b > 0
    raw, ranked, of_logs = (
        cross_validate(Study.from_columns(X, y, "classification"), Model(ranked=names)).score
        for X, names in [(np.exp(logs), []), (np.exp(logs), ["a", "b"]), (logs, ["a", "b"])]
    )
    assert raw + 0.03 < ranked == pytest.approx(of_logs, abs=0.011)


def test_such_a_model_is_still_a_plain_value():
    model = Model(adjusted=np.True_, ranked=pd.Index(["b", "a", "b"]))
    assert {model} == {Model(adjusted=True, ranked=["a", "b"])} and model.plain() == Model()
    assert model == Model(**json.loads(json.dumps(model.record()))) == eval(repr(model))


@pytest.mark.parametrize(
    "options", [{"adjusted": "no"}, *({"ranked": bad} for bad in ("age", 3, None, [["a"]]))]
)
def test_impossible_settings_are_refused(options):
    with pytest.raises(InputError):
        Model(**options)


def test_what_cannot_be_adjusted_or_ranked_is_refused_with_the_cause():
    wine, (X, y) = builtin("wine"), peers.mixed_table("regression")
    with pytest.raises(InputError, match="Only a regression"):
        assess(wine, Model(adjusted=True))
    with pytest.raises(InputError, match="alchohol"):
        assess(wine, Model(ranked=["alchohol"]))
    with pytest.raises(InputError, match=r"Only numbers.*colour"):
        assess(Dataset.from_table(X.assign(y=y), "y"), Model(ranked=["colour"]))
    with pytest.raises(InputError, match="cannot use adjusted"):
        add_noise(Study.from_columns(X, y, "regression"), Model(adjusted=True))
    with pytest.raises(ValueError, match="other ranks"):
        QuickScore(Study.of(wine)).score(Model(ranked=["alcohol"]))


@pytest.mark.parametrize("model", [Model(adjusted=True), Model(ranked=[0])])
def test_work_on_bare_points_refuses_what_it_would_ignore(model):
    points, target = np.arange(20.0)[:, None], Target.of(np.arange(20.0), "regression")
    for call in (
        lambda: next(predict_own_points(points, target, model)),
        lambda: contest(points, target, model),
        lambda: step_curve(points[:, 0], target, model, 0, 1),
    ):
        with pytest.raises(InputError, match="cannot adjust"):
            call()
