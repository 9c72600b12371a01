"""Yes/no columns count as much as measurements, and a one-hot category as it does in words."""

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist
from sklearn.preprocessing import StandardScaler

from knn_core import Dataset, assess, read_table
from knn_core.scoring.features import Features
from knn_core.scoring.preparation import Encoder


def points(X, scaling="standard"):
    return Encoder(Features.of(X), np.arange(len(X)), scaling).points


def test_a_balanced_flag_is_standardised_and_a_rare_one_is_stretched_no_further():
    rows = np.arange(200)
    X = pd.DataFrame({"half": rows % 2 == 0, "rare": rows == 0})
    np.testing.assert_allclose(
        pdist(points(X)[:, :1]), pdist(StandardScaler().fit_transform(X)[:, :1])
    )
    assert np.ptp(points(X), axis=0).tolist() == [2, 2]
    for scaling in ("none", "minmax", "robust"):
        np.testing.assert_array_equal(points(X, scaling), X)


@pytest.mark.parametrize("levels", [2, 3, 40])
@pytest.mark.parametrize("seed", range(3))
def test_categories_in_one_hot_form_are_as_far_apart_as_in_words(levels, seed):
    random = np.random.default_rng(seed)
    words = pd.DataFrame({name: random.integers(levels, size=300) for name in "ab"}).astype(str)
    words.insert(0, "flag", random.random(300) < 0.4)
    np.testing.assert_allclose(pdist(points(pd.get_dummies(words))), pdist(points(words)))


def test_a_category_is_found_without_its_first_column_and_in_any_order():
    random = np.random.default_rng(0)
    towns = pd.get_dummies(random.integers(12, size=200), drop_first=True)
    flags = pd.DataFrame(random.random((200, 4)) < 0.4, columns=list("wxyz"))
    X = pd.concat([towns, flags], axis=1).sample(frac=1, axis=1, random_state=0)
    assert set(Features.of(X).flags) == set("wxyz")


def test_rare_flags_that_miss_each_other_by_chance_are_no_category():
    X = pd.DataFrame(np.random.default_rng(0).random((100, 8)) < 0.04)
    assert len(Features.of(X).flags) == 8


@pytest.mark.parametrize(
    ("file", "least"),
    [
        ("defaults/few_flags_matter", 0.5),
        ("courses/candy-data", 0.22),
        ("faults/towns_one_hot", 0.89),
    ],
)
def test_files_of_flags_score_as_they_should(shared_data, file, least):
    table = read_table(shared_data / f"{file}.csv")
    assert assess(Dataset.from_table(table, table.columns[-1])).score > least
