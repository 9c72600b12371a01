"""`fit` against scikit-learn's pipeline, and what its result keeps of the table."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.stats import rankdata
from sklearn.linear_model import RidgeCV
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from knn_core import Dataset, InputError, Model, explain, fit, predict_table, read_table
from knn_core.datasets import BLANK
from knn_core.scoring.ridge import PENALTIES
from tests import peers


def split(task, **options):
    """A dataset, and scikit-learn's pipeline for it, with new rows as each of them takes them."""
    X, y = peers.mixed_table(task, 160)
    X = X.assign(size=X["size"].astype("str"), lit=X["c"] > 5)
    known = X.assign(colour=X["colour"].fillna(BLANK))
    peer = peers.pipeline(known, task, **options).fit(known[:120], y[:120])
    X["lit"] = X["lit"].astype(int)
    return Dataset.from_table(X[:120].assign(y=y[:120]), "y"), X[120:], peer, known[120:]


def houses(rows=200, seed=0):
    random = np.random.default_rng(seed)
    area, age = random.uniform(40, 200, rows), random.uniform(0, 80, rows)
    price = 3000 * area - 900 * age + random.normal(0, 15_000, rows) + 100_000
    ids = [f"H-{number:05}" for number in random.permutation(99_999)[:rows]]
    return pd.DataFrame({"house id": ids, "area": area, "age": age, "price": price})


@pytest.mark.parametrize("scaling", peers.SCALERS)
@pytest.mark.parametrize(("metric", "weights"), [("euclidean", "uniform"), ("cosine", "distance")])
@pytest.mark.parametrize("task", ["classification", "regression"])
def test_answers_are_those_of_scikit_learns_pipeline(task, metric, weights, scaling):
    options = {"metric": metric, "weights": weights, "scaling": scaling}
    dataset, new, peer, same = split(task, n_neighbors=7, **options)
    fitted = fit(dataset, Model(7, **options))
    if task == "regression":
        np.testing.assert_allclose(fitted.predict(new), peer.predict(same))
    else:
        assert list(fitted.classes) == list(peer.classes_)
        assert list(fitted.predict(new)) == list(peer.predict(same))
        np.testing.assert_allclose(fitted.predict_proba(new), peer.predict_proba(same), atol=1e-9)
    distances, rows = peer[-1].kneighbors(peer[:-1].transform(same))
    found = fitted.neighbours(new)
    assert list(found) == ["row", "neighbour", "distance"]
    assert list(found["row"]) == list(np.arange(40).repeat(7))
    assert list(found["neighbour"]) == list(rows.ravel())
    np.testing.assert_allclose(found["distance"], distances.ravel(), atol=1e-9)


def test_rows_get_the_same_answer_alone_together_and_from_a_file(tmp_path):
    dataset, new, _, _ = split("regression")
    fitted = fit(dataset)
    expected = fitted.predict(new)
    new.iloc[:, ::-1].rename(columns=str.upper).to_csv(path := tmp_path / "new.csv", index=False)
    for rows in (path, str(path), path.read_bytes(), new.astype(object), new.convert_dtypes()):
        np.testing.assert_allclose(fitted.predict(rows), expected)
    np.testing.assert_allclose([fitted.predict(new[n : n + 1])[0] for n in range(40)], expected)
    np.testing.assert_allclose(
        [fitted.explain(row).prediction for _, row in new.iterrows()], expected
    )


@pytest.mark.parametrize("task", ["classification", "regression"])
def test_many_rows_are_answered_in_blocks_and_keep_their_order(task, monkeypatch):
    monkeypatch.setattr("knn_core.fitted.BLOCK_CELLS", 1)
    monkeypatch.setattr("knn_core.fitted.FEWEST_IN_A_BLOCK", 3)
    dataset, new, peer, same = split(task)
    fitted = fit(dataset)
    assert fitted.predict(new).tolist() == pytest.approx(peer.predict(same).tolist())
    if task == "classification":
        np.testing.assert_allclose(fitted.predict_proba(new), peer.predict_proba(same))


@pytest.mark.parametrize("code", [np.nan, -9999])  # only with no code is the caller's array shared
def test_predicting_leaves_the_callers_rows_as_they_were(code):
    table = houses().assign(area=lambda t: t.area.mask(t.index < 5, code))
    fitted, cells = fit(Dataset.from_table(table)), table[["area", "age"]].to_numpy(copy=True)
    new = pd.DataFrame(cells, columns=["area", "age"], copy=False)
    assert np.shares_memory(fitted.schema.read(new).numbers, cells) == np.isnan(code)
    fitted.predict(new)
    np.testing.assert_array_equal(cells, table[["area", "age"]])


def test_a_files_empty_lines_are_no_rows():
    table = houses()
    fitted, lines = fit(Dataset.from_table(table)), table[:4].to_csv(index=False).splitlines()
    file = "\n".join([*lines[:2], "", lines[2], ",,,", *lines[3:], "NA,NA,NA,NA"]).encode()
    rows = read_table(file)
    assert len(rows) == 5
    np.testing.assert_allclose(fitted.predict(file), fitted.predict(rows))
    pd.testing.assert_frame_equal(fitted.neighbours(file), fitted.neighbours(rows))


def test_one_row_may_be_a_dict_or_a_series():
    table = houses()
    fitted = fit(Dataset.from_table(table))
    for row in (table.iloc[0], table.iloc[0].to_dict()):
        assert fitted.predict(row) == fitted.predict(table[:1])
        assert fitted.interval(row).equals(fitted.interval(table[:1]))


@pytest.mark.parametrize("first", [bool, int])
@pytest.mark.parametrize("later", [bool, int, float, str])
def test_true_and_false_match_one_and_zero(first, later):
    table = houses().assign(garden=lambda t: t.index % 2 == 0)
    known, new = table.astype({"garden": first}), table.astype({"garden": later})
    fitted = fit(Dataset.from_table(known, "price"))
    for rows in (new, new.to_csv(index=False).encode()):
        np.testing.assert_allclose(fitted.predict(rows), fitted.predict(known))


def test_neighbours_are_positions_in_the_table_even_after_rows_with_no_target():
    table = houses().assign(price=lambda t: t.price.mask(t.index % 3 == 0)).set_axis(range(7, 207))
    fitted, new = fit(Dataset.from_table(table), Model(1)), table.iloc[[4, 101]]
    assert list(fitted.neighbours(new)["neighbour"]) == [4, 101]
    assert list(fitted.explain(new[1:]).rows) == [101]
    assert list(fitted.ids.iloc[[4, 101]]) == list(new["house id"])


def test_an_adjusted_model_is_ridge_regression_plus_knn_on_its_residuals():
    table, new, columns = houses(), houses(30, 1), ["area", "age"]
    ridge = make_pipeline(StandardScaler(), RidgeCV(PENALTIES)).fit(table[columns], table.price)
    trend = ridge.predict(table[columns])
    knn = make_pipeline(StandardScaler(), KNeighborsRegressor())
    knn.fit(table[columns], table.price - trend)
    expected = ridge.predict(new[columns]) + knn.predict(new[columns])
    fitted = fit(Dataset.from_table(table), Model(adjusted=True))
    np.testing.assert_allclose(fitted.predict(new), expected)

    one = fitted.explain(new[:1])
    assert list(one.targets) == list(table.price[one.rows])
    np.testing.assert_allclose(one.adjustments, ridge.predict(new[columns])[0] - trend[one.rows])
    assert one.shares @ one.adjusted_targets == pytest.approx(expected[0])
    assert one.prediction == pytest.approx(expected[0]) and "adjusted" in one.sentence()
    assert fitted.explain(table[:1]).adjustments[0] == 0

    points, query = table[columns], new[columns][:1]
    unscaled = Model(adjusted=True, scaling="none")
    one = explain(points, table.price, query, unscaled, task="regression")
    assert one.prediction == pytest.approx(
        fit(Dataset.from_table(table), unscaled).predict(query)[0]
    )


def test_a_ranked_column_is_measured_by_its_ranks():
    table = houses().assign(area=lambda t: np.exp(t.area / 10))
    ranked = table.assign(area=rankdata(table.area))
    peer = make_pipeline(StandardScaler(), KNeighborsRegressor())
    expected = peer.fit(ranked[["area", "age"]], table.price).predict(ranked[["area", "age"]])
    fitted = fit(Dataset.from_table(table, "price"), Model(ranked=["area"]))
    np.testing.assert_allclose(fitted.predict(table), expected)


def every_kind(rows=150):
    random = np.random.default_rng(0)
    words = ["roof", "garden", "damp", "quiet", "street", "bright", "kitchen", "small"]
    table = houses(rows).assign(
        wall=random.choice(["brick", "wood", None], rows),
        state=random.choice(["low", "medium", "high"], rows),
        sold=pd.date_range("2020-01-01", periods=rows).astype("str"),
        garage=random.choice(["x", None], rows),
        extras=[";".join(random.choice(["Pool", "Lift", "Shed"], 2, False)) for _ in range(rows)],
        remark=[" ".join(random.choice(words, 8)) for _ in range(rows)],
        owner=[f"Private person {n}" for n in range(rows)],
    )
    roles = {"sold": "numeric", "extras": "multiple", "remark": "text", "owner": "ignored"}
    return table, Dataset.from_table(
        read_table(table.to_csv(index=False).encode()), "price", roles=roles
    )


@pytest.mark.parametrize("adjusted", [False, True])
def test_any_mix_of_columns_is_explained_column_by_column(adjusted):
    table, dataset = every_kind()
    fitted = fit(dataset, Model(2, adjusted=adjusted, feature_weights={"age": 0}))
    row = table.iloc[3].to_dict() | {"wall": "glass", "age": 1000}
    one = fitted.explain(row)
    assert set(one.column_shares) == set(dataset.X) and one.column_shares["age"] == 0
    assert sum(one.column_shares.values()) == pytest.approx(1)
    assert one.prediction == pytest.approx(fitted.predict(pd.DataFrame([row]))[0])
    alone = fit(dataset, Model(1)).explain(table.iloc[3].to_dict() | {"area": table.area[3] + 1})
    assert list(alone.rows) == [3] and alone.column_shares["area"] == pytest.approx(1)


def test_a_pickle_answers_the_same_and_holds_no_cells_but_the_ids():
    table, dataset = every_kind()
    fitted = fit(dataset, Model(adjusted=True, ranked=["area"]))
    size = len(pickle.dumps(fitted))
    expected = fitted.interval(table), fitted.neighbours(table)
    saved = pickle.dumps(fitted)
    assert len(saved) < size + 2000  # whatever was built for searching is left behind
    loaded = pickle.loads(saved)
    assert loaded.interval(table).equals(expected[0]) and loaded.neighbours(table).equals(
        expected[1]
    )
    assert table["house id"][5].encode() in saved
    for absent in ("Private person", table.remark[5], table.sold[5], "Plan", "Dataset"):
        assert absent.encode() not in saved
    assert np.float64(table.age[5]).tobytes() not in saved


def test_a_pickle_does_not_grow_with_a_category_or_a_doubt():
    table = houses(2000).assign(street=lambda t: (t.index % 50).map("street {}".format))
    dataset = Dataset.from_table(table.assign(dear=table.price > 4e5), "dear")
    assert dataset.doubts and "street" in dataset.categorical
    assert len(pickle.dumps(fit(dataset))) < 2000 * 120  # and its points take 2000 × 53 × 8


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda m, t: m.predict(t.drop(columns="age")), "do not have 1 column"),
        (lambda m, t: m.predict(t[:0]), "no new rows"),
        (lambda m, t: m.predict(t.assign(age="old")), "holds no numbers"),
        (lambda m, t: m.predict(t.assign(age=[[1]] * len(t))), "not a list"),
        (lambda m, t: m.predict(t.to_numpy()), "as a DataFrame"),
        (lambda m, t: m.predict_proba(t), "no vote shares"),
        (lambda m, t: m.explain(t), "Give one row to explain"),
        (lambda m, t: m.interval(t, 90), "above 0 and below 1"),
        (lambda m, t: fit(t), "Give a Dataset"),
        (lambda m, t: fit(Dataset.from_table(t), Model(0)), "at least 1"),
        (
            lambda m, t: fit(Dataset.from_table(t.assign(y=t.age > 9), "y")).interval(t),
            "regression",
        ),
    ],
)
def test_what_cannot_be_answered_is_refused_with_the_cause(call, cause):
    table = houses()
    with pytest.raises(InputError, match=cause):
        call(fit(Dataset.from_table(table)), table)


@pytest.mark.parametrize("id_name", ["house id", "row"])
def test_the_download_names_comparables_whose_values_give_the_prediction(id_name):
    table = houses().assign(price=lambda t: t.price.mask(t.index < 10))
    prices = table.price.set_axis(table["house id"] if id_name != "row" else table.index + 1)
    dataset = Dataset.from_table(table if id_name != "row" else table.drop(columns="house id"))
    for model, value in ((Model(3), "price"), (Model(3, adjusted=True), "adjusted price")):
        saved = predict_table(dataset, table[:10], model).with_cells()
        for n in (1, 2, 3):
            named = prices[saved[f"neighbour {n} {id_name}"]]
            assert list(named) == list(saved[f"neighbour {n} price"])
        values = saved[[f"neighbour {n} {value}" for n in (1, 2, 3)]]
        np.testing.assert_allclose(values.mean(axis=1), saved["predicted price"])
        ends = saved[["90% interval low", "90% interval high"]]
        np.testing.assert_array_equal(ends, fit(dataset, model).interval(table[:10]))


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ({"name": "Villa {}", "listing_id": "L{}"}, "listing_id"),
        ({"Unnamed: 0": None, "name": "Villa {}"}, "name"),
        ({"n": None}, "n"),
        ({"postcode": "AB{}"}, "postcode"),
        ({"agent id": "same"}, None),
        ({}, None),
    ],
)
def test_the_id_is_the_column_that_tells_rows_apart(columns, expected):
    table = houses().drop(columns="house id")
    for name, form in columns.items():
        table[name] = table.index.map(form.format) if form else table.index
    ids = Dataset.from_table(table, "price").ids
    assert (None if ids is None else ids.name) == expected


def test_a_row_with_no_id_is_named_by_its_number():
    table = houses().assign(**{"house id": [None, *range(5000, 5199)]})
    saved = predict_table(Dataset.from_table(table), table[:2], Model(1)).comparables
    assert list(map(str, saved["neighbour 1 house id"])) == ["row 1", "5000"]
