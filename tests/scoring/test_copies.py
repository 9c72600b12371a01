"""True copies are kept together, and rows that only share values are not."""

import numpy as np
import pandas as pd
import pytest

from knn_core.scoring.copies import copy_units
from knn_core.scoring.study import features_and_target


def units_of(X, y):
    task = "regression" if np.asarray(y).dtype.kind == "f" else "classification"
    return copy_units(*features_and_target(X, y, task))


def coarse_tables(seed):
    random = np.random.default_rng(seed)
    answers = random.integers(2, size=(400, 4))
    yield answers, (answers.sum(axis=1) > 1) ^ (random.random(400) < 0.2)
    yield answers, answers[:, 0] & answers[:, 1]
    ratings = random.integers(5, size=(900, 5))
    yield ratings, ratings.sum(axis=1) > 10
    power = (random.gamma(6, 17, (400, 1)) / 5).round() * 5
    yield power, (3000 / power[:, 0] + random.normal(0, 3, 400)).round()
    yield power, power[:, 0] > 100
    yield np.hstack([power, power * 0.7457]), power[:, 0] + random.normal(0, 30, 400) > 100
    town = random.integers(25, size=300)
    yield np.eye(25)[town], (town % 2 == 0) ^ (random.random(300) < 0.1)
    spending = random.exponential(size=(300, 3)) * (random.random((300, 1)) < 0.6)
    yield spending, spending.sum(axis=1) > 2


@pytest.mark.parametrize("seed", range(8))
def test_rows_drawn_independently_have_no_copies(seed):
    for number, (X, y) in enumerate(coarse_tables(seed)):
        assert units_of(X, y).tolist() == list(range(len(y))), number


def test_two_of_a_few_measurements_may_agree_by_chance():
    for seed in range(100):
        x = np.random.default_rng(seed).normal(size=(40, 1)).round(3)
        assert units_of(x, x[:, 0] > 0).tolist() == list(range(40)), seed


@pytest.mark.parametrize(("columns", "decimals"), [(1, 9), (2, 2), (6, 1), (40, 0)])
@pytest.mark.parametrize("how", ["some", "oversampled", "drawn with replacement"])
@pytest.mark.parametrize("classes", [True, False])
def test_copied_rows_are_found(columns, decimals, how, classes):
    random = np.random.default_rng(columns)
    X = random.normal(size=(200, columns)).round(decimals)
    y = X[:, 0] + random.normal(size=200)
    rows = {
        "some": np.r_[:200, :30],
        "oversampled": np.r_[:200, np.repeat(np.arange(6), 20)],
        "drawn with replacement": random.integers(200, size=200),
    }[how]
    units = pd.Series(units_of(X[rows], (y > 0)[rows] if classes else y[rows]))
    assert units.groupby(rows).nunique().max() == 1
    assert units.nunique() >= len(set(rows)) - 2


@pytest.mark.parametrize("pastes", [2, 3])
def test_a_coarse_table_pasted_again_has_one_copy_of_each_row_in_each_paste(pastes):
    X, y = next(coarse_tables(0))
    rows = np.tile(np.arange(len(y)), pastes)
    assert units_of(X[rows], y[rows]).tolist() == rows.tolist()


def test_a_copy_with_another_answer_stays_with_its_twin():
    X = np.random.default_rng(0).normal(size=(100, 3))[np.r_[:100, :20]]
    y = np.arange(120) % 2
    y[100] = 1
    assert units_of(X, y).tolist() == np.r_[:100, :20].tolist()
