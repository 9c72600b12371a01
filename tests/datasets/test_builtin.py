"""The built-in data has readable names in the app, and they change no number."""

import numpy as np
import pytest
from sklearn.datasets import load_wine

from knn_core import Dataset, InputError, Model, assess, fit, load_dataset, predict_table
from knn_core.datasets.builtin import BUILTINS, RENAMINGS, builtin, readable_builtin


def test_builtin_keeps_scikit_learns_names():
    wine = builtin("wine")
    assert list(wine.X) == load_wine().feature_names
    assert sorted(set(wine.y)) == list(load_wine().target_names)


@pytest.mark.parametrize("name", BUILTINS)
def test_readable_names_change_no_number(name):
    original, readable = builtin(name), readable_builtin(name)
    names = [*readable.X, *map(str, set(readable.y))]
    assert not [one for one in names if "_" in one or "/" in one]
    assert list(load_dataset(name).X) == list(readable.X)
    np.testing.assert_array_equal(readable.X, original.X)
    codes = [np.unique(one.y, return_inverse=True)[1] for one in (original, readable)]
    np.testing.assert_array_equal(*codes)
    assert assess(readable, Model(4)).score == assess(original, Model(4)).score  # votes can tie


def test_the_penguins_have_four_measurements_and_three_species():
    penguins = builtin("penguins")
    assert penguins.X.shape == (342, 4) and penguins.numeric == list(penguins.X)
    counts = dict(zip(*np.unique(penguins.y, return_counts=True), strict=True))
    assert counts == {"Adélie": 151, "Chinstrap": 68, "Gentoo": 123}


@pytest.mark.parametrize("name", RENAMINGS)
def test_a_file_with_scikit_learns_names_can_be_predicted(name):
    original, readable = builtin(name), readable_builtin(name)
    old, new = (
        predict_table(readable, one.X.assign(**{one.target: one.y})[::7].to_csv().encode())
        for one in (original, readable)
    )
    assert old.answers.equals(new.answers) and old.notes == new.notes
    assert set(original.X) <= set(old.with_cells())


def test_the_old_names_mean_nothing_for_another_table_of_the_same_name():
    table = readable_builtin("diabetes").X[["age", "blood pressure"]].assign(y=range(442))
    model = fit(Dataset.from_table(table, "y", name="diabetes"))
    with pytest.raises(InputError, match="blood pressure"):
        model.predict({"age": 50, "bp": 90})
