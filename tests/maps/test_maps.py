from itertools import cycle

import numpy as np
import pytest
from scipy.stats import multivariate_normal
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from knn_core import KNNClassifier, KNNRegressor, Model, decision_maps, plain, value_maps, vote_maps
from knn_core.datasets.generated import MIXTURES, NAMES, Sample
from knn_core.scoring.leave_one_out import predict_own_points
from knn_core.support.target import Target
from knn_core.voting import Voters
from tests import oracle

KINDS = {
    "smooth": lambda random: random.uniform(0, 9, (90, 2)),
    "grid": lambda random: random.integers(1, 9, (90, 2)).astype(float),
    "copies": lambda random: random.uniform(0, 9, (7, 2))[random.integers(0, 7, 90)],
    "outlier": lambda random: np.vstack([random.normal(4, 1e-3, (89, 2)), [1e7, 0]]),
    "far": lambda random: random.integers(1, 9, (90, 2)) + 1e8,
}


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("metric", oracle.METRICS)
def test_every_pixel_equals_the_oracles_vote(metric, kind):
    random = np.random.default_rng(len(metric + kind))
    points = KINDS[kind](random)
    offset = 1e8 * (kind == "far")
    xs, ys = offset + np.arange(1, 38) / 4, offset + np.arange(35, 0, -1) / 4
    # One side is all one class, so that some tiles are unanimous.
    labels = np.where(points[:, 0] > offset + 6, 2, random.integers(0, 3, 90))
    values, pixels = random.normal(size=90), np.stack(np.meshgrid(xs, ys), -1).reshape(-1, 2)
    seen = random.choice(len(pixels), 150, replace=False)

    for weights, ties in [("uniform", "first"), ("uniform", "nearest"), ("distance", "first")]:
        maps = vote_maps(points, labels, xs, ys, 12, metric, weights, ties)
        voters = Voters(
            points, Target.of(labels, "classification"), Model(12, metric, weights, ties)
        )
        answers = voters.answer(pixels, np.arange(1, 13))
        assert (answers.predicted == maps.winners.reshape(12, -1).T).all()
        assert ((maps.shades.reshape(12, -1).T == 0) == answers.tied).all()
        for k in (1, 4, 12):
            winners, shares, tied = oracle.votes(
                points, labels, pixels[seen], k, metric, weights, ties
            )
            assert (maps.winners[k - 1].ravel()[seen] == winners).all()
            shades = maps.shades[k - 1].ravel()[seen]
            assert ((shades == 0) == tied).all()
            assert np.abs(shades - 255 * shares - 0.5)[~tied].max() < 0.501

    averages = value_maps(points, values, xs, ys, 7, metric, "distance_squared", min_k=6)[1]
    expected = oracle.averages(points, values, pixels[seen], 7, metric, "distance_squared")
    np.testing.assert_allclose(averages.ravel()[seen], expected, atol=1e-6)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("metric", oracle.METRICS)
def test_the_map_of_one_k_of_any_size_is_the_estimators_vote(metric, kind):
    random = np.random.default_rng(len(metric + kind))
    points = np.vstack([KINDS[kind](random) for _ in range(4)])
    offset = 1e8 * (kind == "far")
    xs, ys = offset + np.arange(1, 38) / 4, offset + np.arange(35, 0, -1) / 4
    labels = np.where(points[:, 0] > offset + 6, 2, random.integers(0, 3, 360))
    values, pixels = random.normal(size=360), np.stack(np.meshgrid(xs, ys), -1).reshape(-1, 2)
    for k, weights in zip([1, 2, 8, 30, 100, 200, 359, 360], cycle(oracle.POWERS), strict=False):
        rules, ties = (k, metric, weights), random.choice(["first", "nearest"])
        maps = vote_maps(points, labels, xs, ys, *rules, ties, min_k=k)
        voters = KNNClassifier(*rules, ties).fit(points, labels).voters_
        found = voters.answer(pixels, np.array([k]), shares=True)
        assert (maps.winners.ravel() == found.predicted[:, 0]).all()
        shades = np.ceil(255 * (1 - 1e-9) * found.shares.max(axis=1)) * ~found.tied[:, 0]
        assert (maps.shades.ravel() == shades).all()
        averages = value_maps(points, values, xs, ys, *rules, min_k=k).ravel()
        expected = KNNRegressor(*rules).fit(points, values).predict(pixels)
        np.testing.assert_allclose(averages, expected, atol=1e-12)
        expected = oracle.averages(points, values, pixels[::50], *rules)
        np.testing.assert_allclose(averages[::50], expected, atol=1e-6)


def test_a_cosine_map_is_drawn_through_the_origin():
    maps = decision_maps([(1, 0.1), (-1, 0.1)], ["a", "b"], [-1, 0, 1], [0], 1, "cosine")
    assert maps.tolist() == [[[1, 0, 0]]]


def test_a_map_is_indexed_by_k_then_y_then_x_and_holds_places_among_sorted_labels():
    maps = decision_maps([(3, 0), (7, 0)], ["red", "blue"], [4, 5, 6], [0, 1], 2)
    assert maps.tolist() == [[[1, 0, 0]] * 2, [[0, 0, 0]] * 2]


def test_a_map_holds_more_classes_than_a_byte_does():
    points = np.column_stack([np.arange(300), np.zeros(300)])
    assert (decision_maps(points, range(300), range(300), [0], 1)[0, 0] == range(300)).all()


@pytest.mark.parametrize("standardise", [False, True])
@pytest.mark.parametrize("metric", oracle.METRICS)
def test_leaving_each_point_out_equals_scikit_learn_with_scaling_inside(metric, standardise):
    random = np.random.default_rng(5)
    points = random.normal(1, (1, 50), (45, 2))
    points[0, 0] = 1e6  # leaving this one out changes the scale altogether
    values, model = random.normal(size=45), Model(4, metric, "distance")
    (own,) = predict_own_points(points, Target.of(values, "regression"), model, standardise)
    scaler = StandardScaler(with_mean=standardise, with_std=standardise)
    peer = make_pipeline(
        scaler, KNeighborsRegressor(4, weights="distance", **oracle.options(metric))
    )
    expected = cross_val_predict(peer, points, values, cv=LeaveOneOut())
    np.testing.assert_allclose(own.left_out[:, 3], expected, atol=1e-4)


def test_training_predictions_equal_scikit_learns_up_to_k_equal_n():
    random = np.random.default_rng(6)
    points, labels = random.normal(size=(15, 2)), random.integers(0, 3, 15)
    (own,) = predict_own_points(points, Target.of(labels, "classification"), Model(k=15))
    assert own.left_out.shape == (15, 14)
    for k in (1, 6, 15):
        expected = KNeighborsClassifier(k).fit(points, labels).predict(points)
        assert (own.training[:, k - 1] == expected).all()


def test_a_point_among_many_copies_is_still_left_out():
    (own,) = predict_own_points(np.ones((4, 2)), Target.of([0, 3, 6, 15], "regression"), Model(k=1))
    assert (own.training.ravel().tolist(), own.left_out.ravel().tolist()) == ([6] * 4, [8, 7, 6, 3])


def test_true_copies_never_vote_for_each_other():
    points, target = (
        np.array([[0.0], [1], [3], [7]] * 2),
        Target.of(list("ABAB") * 2, "classification"),
    )
    (own,) = predict_own_points(points, target, Model(k=8), units=[10, 20, 30, 40] * 2)
    assert own.left_out.shape == (8, 6)
    assert (own.left_out[:, 0] != target.values).all()
    (own,) = predict_own_points(points, target, Model(k=2), True, units=[0] * 8)
    assert own.left_out.shape == (8, 0)


@pytest.mark.parametrize("standardise", [False, True])
@pytest.mark.parametrize("metric", oracle.METRICS)
def test_leaving_units_out_of_a_grid_equals_the_plain_way(metric, standardise):
    random = np.random.default_rng(8)
    points, units = random.integers(1, 6, (70, 2)) * [0.1, 7], random.integers(0, 45, 70)
    labels, values = random.integers(0, 3, 70), random.normal(size=70)
    model = Model(9, metric, "distance" if standardise else "uniform", "nearest")
    (classes,), (numbers,) = (
        predict_own_points(points, target, model, standardise, units)
        for target in (Target.of(labels, "classification"), Target.of(values, "regression"))
    )
    for row, k in enumerate(random.integers(1, 10, 70)):
        rest = units != units[row]
        scaler = StandardScaler(with_mean=standardise, with_std=standardise).fit(points[rest])
        scaled, rules = scaler.transform(points), (k, metric, model.weights)
        winner = plain.classify(scaled[rest], labels[rest], scaled[row], *rules, "nearest")
        value = plain.regress(scaled[rest], values[rest], scaled[row], *rules)
        assert (classes.left_out[row, k - 1], numbers.left_out[row, k - 1]) == (
            winner,
            pytest.approx(value),
        )


@pytest.mark.parametrize("name", NAMES)
def test_a_starting_set_is_repeatable_and_of_the_size_asked(name):
    points, targets = Sample(name, 60, seed=1).draw()
    assert len(points) == len(targets) == (5 if name == "Worked example" else 60)
    assert (points == Sample(name, 60, seed=1).draw()[0]).all()


def test_the_bayes_rule_weighs_gaussian_densities_by_their_priors():
    places = np.random.default_rng(7).uniform(0, 9, (20, 2))
    many, few = (multivariate_normal(mean, 2.2**2).pdf(places) for mean in [(4.2, 3.4), (6.4, 3.9)])
    scores = Sample("Imbalanced", noise=2).log_posteriors(places)
    np.testing.assert_allclose(scores[:, 0] - scores[:, 1], np.log(9 * many / few))


@pytest.mark.parametrize("name", MIXTURES)
def test_the_bayes_rule_beats_knn_on_fresh_points(name):
    sample = Sample(name, 4000, noise=1.5)
    points, classes = sample.draw()
    knn = KNeighborsClassifier().fit(*Sample(name, 300, 1.5, seed=1).draw()).score(points, classes)
    assert (sample.log_posteriors(points).argmax(axis=1) == classes).mean() > knn
