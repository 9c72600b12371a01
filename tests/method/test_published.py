"""Figures that others have printed, computed afresh."""

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import train_test_split

from knn_core import Dataset, Model, nearest, read_table
from knn_core.datasets.builtin import builtin
from knn_core.experiments.classic import classic_experiment
from knn_core.experiments.concentration import cube_edge, nearest_in_ball
from knn_core.scoring.cross_validation import score_test_rows
from knn_core.scoring.curves import training_curves, validation_curves
from knn_core.scoring.study import Study


def test_the_classic_wine_experiment():
    result = classic_experiment(Study.of(builtin("wine")))
    assert [round(result.unscaled, 3), round(result.standardised, 3)] == [0.722, 0.963]
    assert result.curve.mean.round(3).tolist() == [
        0.92,
        0.928,
        0.944,
        0.944,
        0.952,
        0.944,
        0.976,
        0.944,
    ]
    assert (result.curve.best_k, round(result.final, 3)) == (25, 0.981)


def test_the_same_experiment_as_a_regression_on_diabetes():
    result = classic_experiment(Study.of(builtin("diabetes")))
    assert result.curve.mean.round(3).tolist() == [
        0.023,
        0.393,
        0.425,
        0.449,
        0.487,
        0.481,
        0.459,
        0.436,
    ]
    assert (result.curve.best_k, round(result.final, 3)) == (9, 0.276)


def test_training_error_on_the_mixture_in_the_elements_of_statistical_learning(shared_data):
    table = pd.read_csv(shared_data / "mixture.txt")
    study = Study.from_columns(
        table[["x1", "x2"]], table.y, "classification", is_test=np.zeros(200, bool)
    )
    errors = 1 - training_curves(study, Model(scaling="none"), [1, 7, 15])["accuracy"].mean
    assert errors == pytest.approx([0, 0.145, 0.155])


def test_one_neighbour_on_deterdings_vowels(shared_data):
    table = pd.read_csv(shared_data / "Vowel.txt")
    is_test = table.is_train.to_numpy() == 0
    study = Study.from_columns(table.filter(like="x."), table.y, "classification", is_test=is_test)
    result = score_test_rows(study, Model(k=1, scaling="none"))
    assert ((result.predicted == result.actual).sum(), len(result.rows)) == (260, 462)


def test_the_nearest_of_500_points_in_a_ten_dimensional_ball_is_past_half_way():
    random = np.random.default_rng(0)
    clouds = random.normal(size=(400, 500, 10))
    clouds *= random.random((400, 500, 1)) ** 0.1 / np.linalg.norm(clouds, axis=2, keepdims=True)
    found = [nearest(cloud, np.zeros((1, 10)), 1)[0].item() for cloud in clouds]
    assert round(nearest_in_ball(500, 10), 2) == 0.52
    assert np.median(found) == pytest.approx(0.52, abs=0.01)


@pytest.mark.parametrize(("share", "edge"), [(0.01, 0.63), (0.1, 0.79)])
def test_a_small_share_of_a_ten_dimensional_cube_spans_most_of_each_axis(share, edge):
    assert round(cube_edge(share, 10), 2) == edge
    points = np.random.default_rng(0).random((100_000, 10))
    assert (points < cube_edge(share, 10)).all(axis=1).mean() == pytest.approx(share, rel=0.1)


def test_the_wave_regression_of_mueller_and_guido():
    random = np.random.RandomState(42)
    x = random.uniform(-3, 3, 40)
    y = (np.sin(4 * x) + x + random.normal(size=40)) / 2
    is_test = np.isin(np.arange(40), train_test_split(np.arange(40), random_state=0)[1])
    study = Study.from_columns(x[:, None], y, "regression", is_test=is_test)
    assert round(score_test_rows(study, Model(k=3, scaling="none")).score, 6) == 0.834417


def test_the_copies_in_red_wine_do_not_make_one_neighbour_look_best(shared_data):
    study = Study.of(Dataset.from_table(read_table(shared_data / "winequality-red.csv")))
    curve = validation_curves(study, Model(), [1, 15, 25, 51])["accuracy"]
    assert study.copies == 240
    assert curve.at(1) == curve.mean.min() < 0.56
