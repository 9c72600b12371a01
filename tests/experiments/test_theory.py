from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import norm
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

from knn_core.datasets.generated import CURVES, MIXTURES, Sample, along_curve
from knn_core.experiments import bias_variance
from knn_core.experiments.more_data import growing_k, learning_curves
from knn_core.experiments.population import Population

MOONS = Sample("Moons", 80, noise=1.2)
NEW_POINTS = replace(MOONS, size=4000, seed=999).draw()


def test_the_bayes_error_is_the_integral_of_two_gaussians_overlap():
    mixture = MIXTURES["Imbalanced"]
    gap = np.linalg.norm(np.subtract(*mixture.skeletons)) / mixture.spread
    border = gap / 2 + np.log(0.9 / 0.1) / gap
    exact = 0.9 * norm.sf(border) + 0.1 * norm.cdf(border - gap)
    assert Population.of(Sample("Imbalanced")).bayes_error == pytest.approx(exact, abs=1e-4)


def test_the_bayes_error_of_moons_is_that_of_the_best_rule_on_drawn_points():
    points, classes = replace(MOONS, size=30_000).draw()
    wrong = [MOONS.log_posteriors(some).argmax(axis=1) for some in np.split(points, 30)]
    measured = np.mean(np.concatenate(wrong) != classes)
    assert Population.of(MOONS).bayes_error == pytest.approx(measured, abs=0.005)


def test_twenty_boundaries_and_their_errors_are_scikit_learns():
    found = bias_variance.boundaries(MOONS, 9)
    samples = [replace(MOONS, seed=seed).draw() for seed in range(20)]
    for k in (1, 9):
        models = [KNeighborsClassifier(k).fit(*sample) for sample in samples]
        own = np.mean([model.score(*sample) for model, sample in zip(models, samples, strict=True)])
        assert found.training[k - 1] == pytest.approx(1 - own, abs=0.002)
        test = np.mean([model.score(*NEW_POINTS) for model in models])
        assert found.test[k - 1] == pytest.approx(1 - test, abs=0.012)

    # One row of pixels at k = 9, from the answers at each one's top left corner and the next two.
    step, row = 1 / bias_variance.PIXELS_PER_UNIT, 70
    corners = np.array([(column * step, 7 - row * step) for column in range(round(10 / step))])
    crossed = 0
    for model in models:
        here, right, below = (model.predict(corners + by) for by in [(0, 0), (step, 0), (0, -step)])
        crossed += (here != right) | (here != below)
    assert crossed.sum() >= 20
    assert np.abs(found.crossings[8, row] - crossed).sum() <= 2  # a corner may fall on a tie


def test_bias_variance_and_noise_add_up_to_the_measured_error():
    found = bias_variance.decompose("Wave", 60, 0.7, 40)
    np.testing.assert_allclose(found.bias_squared + found.variance + 0.49, found.test, rtol=0.02)
    assert found.noise == pytest.approx(0.49)

    samples = (along_curve("Wave", 60, 0.7, seed) for seed in range(200))
    places = found.xs[:, None]
    curves = np.array(
        [KNeighborsRegressor(7).fit(x[:, None], y).predict(places) for x, y in samples]
    )
    np.testing.assert_allclose(found.curves[6], curves[:20])
    assert found.variance[6] == pytest.approx(curves.var(axis=0).mean())
    bias = curves.mean(axis=0) - CURVES["Wave"](found.xs)
    assert found.bias_squared[6] == pytest.approx(np.mean(bias**2))


def test_one_neighbour_settles_at_cover_and_harts_limit_and_a_growing_k_at_the_bayes_error():
    found, chances = learning_curves(MOONS, (30, 4000)), Population.of(MOONS).chances
    # In the limit, a point and its neighbour are two draws of a class at the same place.
    limit = (2 * chances.prod(axis=-1) / chances.sum(axis=-1)).sum()
    assert found.bayes_error < limit < 2 * found.bayes_error
    assert found.nearest[-1] == pytest.approx(limit, abs=0.004)
    assert 0 < found.growing[-1] - found.bayes_error < 0.004

    samples = (replace(MOONS, size=4000, seed=seed).draw() for seed in range(20))
    scores = [
        KNeighborsClassifier(growing_k(30)).fit(X[:30], y[:30]).score(*NEW_POINTS)
        for X, y in samples
    ]
    assert found.growing[0] == pytest.approx(1 - np.mean(scores), abs=0.012)
