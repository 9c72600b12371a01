import numpy as np
import pandas as pd
import pytest

from knn_core import InputError
from knn_core.model import SCALINGS
from knn_core.scoring import preparation
from knn_core.scoring.features import Features
from knn_core.scoring.preparation import Encoder
from knn_core.scoring.scaler import scale
from tests import peers


@pytest.mark.parametrize("scaling", SCALINGS)
def test_encoding_is_scikit_learns_fitted_on_the_training_rows(scaling):
    X, _ = peers.mixed_table()
    train, held = np.arange(30, 90), np.arange(30)  # the rare level is in a held-out row
    peer = peers.preparation(X, scaling).fit(X.iloc[train])
    table = Features.of(X)
    encoder = Encoder(table, train, scaling)
    np.testing.assert_allclose(encoder.points, peer.transform(X.iloc[train]), atol=1e-12)
    for one in (encoder, encoder.without_rows()):
        points = one.transform(table.take(held))
        np.testing.assert_allclose(points, peer.transform(X[:30]), atol=1e-12)


@pytest.mark.parametrize("scaling", SCALINGS)
def test_held_out_rows_change_nothing_that_is_learnt(scaling):
    X, _ = peers.mixed_table()
    spoilt = X.copy()
    spoilt.loc[:44, list("abcd")] *= 1000
    spoilt.loc[:44, "colour"] = "violet"
    train = np.arange(45, 90)
    clean, other = (Encoder(Features.of(table), train, scaling).points for table in (X, spoilt))
    np.testing.assert_array_equal(clean, other)


@pytest.mark.parametrize("scaling", SCALINGS)
@pytest.mark.parametrize("value", [0.1, 0, 1e8 + 0.1, np.nan])
def test_a_constant_or_empty_column_adds_nothing_to_a_distance(scaling, value):
    table = Features.of(np.column_stack([np.arange(7.0), np.full(7, value)]))
    encoder = Encoder(table, np.arange(6), scaling)
    assert np.ptp([*encoder.points[:, 1], *encoder.transform(table)[:, 1]]) == 0


def test_a_column_empty_in_training_is_ignored_in_a_query_that_has_it():
    table = Features.of([[0, np.nan], [1, np.nan], [2, 99.0]])
    points = Encoder(table, np.arange(2), "none").transform(table)
    assert points.tolist() == [[0, 0], [1, 0], [2, 0]]


def test_each_encoded_column_knows_where_it_came_from():
    X = pd.DataFrame({"kind": list("pqr"), "size": [1.0, 2, 3], "flag": list("yny")})
    table = Features.of(X)
    encoder = Encoder(table, np.arange(3), "none")
    assert [table.names[place] for place in encoder.owners] == [
        "size",
        *["kind"] * 3,
        "flag",
        "flag",
    ]
    assert encoder.by_column(encoder.points).tolist() == [[1, 1, 1], [2, 1, 1], [3, 1, 1]]


def test_a_gap_takes_the_first_in_sorted_order_of_equally_common_levels():
    X = pd.DataFrame({"c": pd.Categorical(["z", "a", None], categories=["z", "a"])})
    points = Encoder(Features.of(X), np.arange(3), "none").points
    assert points[2].tolist() == points[1].tolist() != points[0].tolist()


def test_the_callers_array_is_left_as_it_was():
    X = np.array([[1, np.nan], [3, 4], [5, 8]])
    table = Features.of(X)
    Encoder(table, np.arange(3), "standard").transform(table)
    np.testing.assert_array_equal(X, [[1, np.nan], [3, 4], [5, 8]])


def test_none_and_na_are_missing_numbers():
    nullable = pd.DataFrame({"n": pd.array([1, None, 3], "Int64")})
    for X in ([[1], [None], [3]], nullable):
        assert Encoder(Features.of(X), np.arange(3), "none").points.tolist() == [[1], [2], [3]]


def test_too_many_categories_are_refused_by_name(monkeypatch):
    monkeypatch.setattr(preparation, "MOST_CELLS", 50)
    X = pd.DataFrame({"x": np.arange(10.0), "town": list("abcdefghij")})
    with pytest.raises(InputError, match="town alone has 10 categories"):
        Encoder(Features.of(X), np.arange(10), "none")


@pytest.mark.parametrize(
    ("X", "cause"),
    [
        ([1, 2, 3], "must be a table"),
        ([[1, 2], [3]], "must be a table"),
        (np.empty((0, 2)), "nothing to learn"),
        (pd.DataFrame({"w": [1, np.inf]}), "Column w holds inf in row 1"),
        (pd.DataFrame({"day": pd.date_range("2020", periods=2)}), "Column day holds datetime"),
    ],
)
def test_unusable_features_are_refused_with_the_cause(X, cause):
    with pytest.raises(InputError, match=cause):
        Features.of(X)


@pytest.mark.parametrize("scaling", ["standard", "minmax", "robust"])
def test_a_total_that_is_constant_but_for_rounding_is_not_stretched(scaling):
    parts = np.random.default_rng(0).dirichlet(np.ones(4), 200)
    rows = np.column_stack([parts, parts.sum(axis=1)])
    assert np.ptp(rows[:, -1])
    expected = peers.SCALERS[scaling].fit_transform(rows)
    np.testing.assert_allclose(scale(rows, scaling), expected, atol=1e-12)
