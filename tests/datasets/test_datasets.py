"""What is guessed about a table's columns, on tables whose right reading is plain."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn import datasets

from knn_core import InputError, Model, predict_table
from knn_core.datasets import BLANK, Dataset, Plan
from knn_core.datasets.builtin import LOADERS, builtin
from knn_core.scoring.cross_validation import cross_validate, score_test_rows
from knn_core.scoring.study import Study
from knn_core.table import read_table

N = 120
KINDS = np.repeat(["ant", "bee", "cat"], N // 3)


def noise(seed=0):
    return np.random.default_rng(seed).normal(size=N)


def integers(low, high, seed=0):
    return np.random.default_rng(seed).integers(low, high, N)


def sorted_table(**columns):
    """Three classes, in order, so that anything that follows the rows gives the answer away."""
    return pd.DataFrame({**columns, "width": noise(1), "depth": noise(2), "kind": KINDS})


TELLING = np.arange(N) // (N // 3) + noise(2)
LEFT_OUT = {
    "Id": np.arange(1, N + 1),
    "n": np.arange(N) + 1001,
    "countdown": np.arange(N)[::-1],
    "with gaps": np.cumsum(integers(1, 3)),
    "far apart": np.cumsum(integers(5, 900)),
    "restarting": np.arange(N) % 70,
    "shuffled": np.random.default_rng(0).permutation(N),
    "account": integers(10**7, 10**8),
    "column 1": integers(10**5, 10**7),
    "customerID": [f"C-{n}" for n in range(N)],
    "patient_id": np.arange(N) // 6,
    "userid": integers(1, 10**4),
    "Ticket No": integers(1, 10**4),
    "Unnamed: 0": integers(1, 10**4),
    "zip code": integers(10000, 10020),
    "finder": [f"Ann Marie van Lee-{n % 100}" for n in range(N)],
    "day": np.tile(["2024-01-31", "2024-02-01"], N // 2),
    "born": np.tile(["31 Jan 2024", "1 Feb 2024"], N // 2),
    "stamp": pd.date_range("2024-01-01", periods=N),
    "compact": 20240000 + 100 * integers(1, 13) + integers(1, 29),
    "is_train": integers(0, 4) > 0,
    "fold": integers(0, 5),
    "part": np.tile(["train", "Test", "valid"], N // 3),
    "code": np.repeat([7, 3, 5], N // 3),
    "latin": np.repeat(["formica", "apis", "felis"], N // 3),
    "breed": np.repeat(list("uvwxyz"), N // 6),
    "is_bee": KINDS == "bee",
    "kind group": np.repeat(["insect", "insect", "mammal"], N // 3),
    "constant": 1.5,
    "column 9": np.where(np.arange(N) < 6, noise(), np.nan),
}
KEPT = {
    "income": integers(20_000, 150_000),
    "salary": integers(100, 999) * 1000,
    "wage": integers(35_000, 50_000),
    "age": integers(18, 90),
    "number of rooms": integers(1, 9),
    "number of staff": integers(5, 5000),
    "acid": noise(),
    "ID": noise(),
    "NO": noise(),
    "paid": integers(0, 2),
    "hour": np.arange(N) % 12,
    "sorted depth": np.sort(noise())[np.argsort(np.arange(N) % 3, kind="stable")],
    "test": np.tile(["positive", "negative"], N // 2),
    "has wings": KINDS == "bee",
    "height": integers(45_000, 45_700),
    "sparse": np.where(np.arange(N) % 5, np.nan, noise()),
    "has_phone": integers(0, 2),
    "Training": np.tile(["yes", "no"], N // 2),
    "split": integers(0, 2),
    "store_id": integers(1, 6),
    "Jahr": 1900 + np.random.default_rng(0).permutation(N),
    "dose": np.arange(N) % 20,
    "gappy": np.where(np.arange(N) % 2, np.nan, noise()),
}


@pytest.mark.parametrize("name", LEFT_OUT)
def test_ids_flags_names_and_recodings_are_left_out_and_can_be_brought_back(name):
    plan = Plan.of(sorted_table(**{name: LEFT_OUT[name]}).assign(depth=TELLING))
    dataset = Dataset.from_plan(plan)
    assert (dataset.target, dataset.ignored) == ("kind", [name])
    for _ in range(2):  # a split is first undone
        if name not in dataset.X:
            plan = dataset.decisions[-1].change(plan)
            dataset = Dataset.from_plan(plan)
    assert list(dataset.X) == [name, "width", "depth"]
    assert np.isfinite(cross_validate(Study.of(dataset), Model()).score)


@pytest.mark.parametrize("name", KEPT)
def test_measurements_that_resemble_them_are_kept(name):
    assert Dataset.from_table(sorted_table(**{name: KEPT[name]}), "kind").ignored == []


def test_leaving_out_an_id_stops_the_flattery():
    table = sorted_table(Id=np.arange(N))

    def score(**roles):
        return cross_validate(Study.of(Dataset.from_table(table, roles=roles)), Model()).score

    assert score() < 0.5 < 0.75 < score(Id="numeric")


def test_a_regression_target_in_other_units_or_in_bands_is_left_out():
    price = np.exp(noise()) * 1000
    copies = {"thousands": (price / 1000).round(2), "log": np.log(price), "minus": -price}
    copies["dear"] = price > 1500
    copies["band"] = pd.qcut(price, 4, labels=list("dbca")).astype(str)
    table = pd.DataFrame({**copies, "area": np.log(price) + noise(1) / 2, "price": price})
    assert Dataset.from_table(table).numeric == ["area"]


def test_a_lone_feature_that_counts_up_is_a_measurement():
    table = pd.DataFrame({"x": range(10), "kind": list("aaaaabbbbb")})
    assert Dataset.from_table(table).numeric == ["x"]
    with pytest.raises(InputError, match=r"No column is left.*an id"):
        Dataset.from_table(table.rename(columns={"x": "id"}))


@pytest.mark.parametrize(
    ("columns", "target"),
    [
        ("a:real b:real c:real", "c"),
        ("label:few a:real b:few", "label"),
        ("a:real target:real b:few", "target"),
        ("x:real y:real kind:text", "kind"),
        ("x:real y:real value:real", "value"),
        ("x:real y:real z:real colour:text", "colour"),
        ("x:real y:real", "y"),
        ("y:real x1:real x2:real", "y"),
        ("a:few b:real c:real", "c"),
        ("a:sorted b:real c:real", "a"),
        ("a:sorted b:text c:real", "c"),
        ("a:real product_category:text c:real", "c"),
        ("price:real a:real sold:few", "sold"),
        ("a:text b:real c:real", "a"),
        ("class:few a:real survived:few b:text", "survived"),
        ("price:real area:real rooms:few finish:text", "price"),
        ("age:real price:real bought:few", "bought"),
        ("a:real grade:text notes:unique", "grade"),
        ("a:real b:few is_train:most", "b"),
        ("a:real b:real test:few", "test"),
    ],
)
def test_the_target_is_guessed_by_name_place_and_shape(columns, target):
    def cells(shape, seed):
        few = integers(0, 2, seed)
        unique = [f"note {n}" for n in range(N)]
        shapes = {"real": noise(seed), "few": few, "sorted": np.sort(few), "unique": unique}
        shapes["most"] = integers(0, 4, seed) > 0
        return (shapes | {"text": KINDS[integers(0, N, seed)]})[shape]

    named = [column.split(":") for column in columns.split()]
    table = pd.DataFrame({name: cells(shape, seed) for seed, (name, shape) in enumerate(named)})
    assert Dataset.from_table(table).target == target


@pytest.mark.parametrize(
    ("values", "task"),
    [
        (integers(0, 2), "classification"),
        (integers(3, 9).astype(float), "classification"),
        (np.arange(N) % 30, "classification"),
        (KINDS, "classification"),
        (KINDS == "ant", "classification"),
        (integers(0, 300), "regression"),
        (integers(0, 6) / 2, "regression"),
        (["unknown", *map(str, noise()[1:])], "regression"),
    ],
)
def test_the_task_follows_the_target(values, task):
    assert Dataset.from_table(pd.DataFrame({"a": noise(5), "t": values}), "t").task == task


def test_rare_spellings_join_the_common_one_and_that_is_said():
    labels = ["Cat"] * 20 + ["Dog"] * 20 + ["cat ", "DOG"]
    text = "x,pet\n" + "".join(f"{n / 7},{label}\n" for n, label in enumerate(labels))
    dataset = Dataset.from_table(read_table(text.encode()))
    assert dataset.y.value_counts().to_dict() == {"Cat": 21, "Dog": 21}
    assert "“DOG” to “Dog” and “cat” to “Cat”" in dataset.notes[0]


@pytest.mark.parametrize("counts", [(40, 40, 40), (100, 18, 2)])
def test_genotypes_stay_three(counts):
    table = pd.DataFrame({"x": noise(), "type": np.repeat(["AA", "Aa", "aa"], counts)})
    assert Dataset.from_table(table).y.nunique() == 3


def test_rows_with_no_target_are_set_aside_and_counted():
    table = pd.DataFrame(
        {"x": [1.5, 2, 3, np.nan], "kind": ["a", None, "b", "a"]}, index=[9, 9, 4, 1]
    )
    dataset = Dataset.from_table(table)
    assert (list(dataset.y), list(dataset.rows)) == (["a", "b", "a"], [0, 2, 3])
    np.testing.assert_array_equal(dataset.X["x"], [1.5, 3, np.nan])
    assert dataset.notes == ("“kind” is missing in 1 row. Such rows are not used.",)


@pytest.mark.parametrize("stray", ["<0.5", np.inf])
def test_a_stray_cell_among_numbers_is_filled_and_that_is_said(stray):
    dataset = Dataset.from_table(sorted_table(dose=[stray, *noise()[1:]]))
    np.testing.assert_array_equal(dataset.X["dose"], [np.nan, *noise()[1:]])
    assert f"1 cell, such as “{stray}”" in dataset.notes[0]


def test_one_feature_that_almost_gives_a_number_is_pointed_out():
    amount = pd.DataFrame({"a": noise(1), "net": noise() + noise(2) / 30, "gross": noise()})
    assert "“net” alone" in Dataset.from_table(amount).warnings[0]
    assert not Dataset.from_table(amount.assign(net=noise() + noise(2) / 2)).warnings


@pytest.mark.parametrize(
    ("name", "train", "test"),
    [("is_train", 1, 0), ("is_test", False, True), ("part", "Train", "TEST"), ("site", "z", "a")],
)
def test_a_split_column_says_which_rows_are_for_testing(name, train, test):
    held = np.arange(N) % 4 == 0
    table = sorted_table(**{name: np.where(held, test, train)})
    dataset = Dataset.from_table(table, roles={name: "split"})
    assert list(Study.of(dataset).split.test) == list(np.flatnonzero(held))
    assert name in dataset.ignored


def test_no_split_divides_a_group():
    table = sorted_table(speaker=[None, None, *(f"s{n % 17}" for n in range(N - 2))])
    dataset = Dataset.from_table(table, roles={"speaker": "group"})
    folds = pd.Series(Study.of(dataset).split.fold_of).groupby(table["speaker"]).nunique()
    assert folds.max() == 1
    assert len(set(dataset.groups)) == 19


def test_choices_outlive_a_change_of_target():
    plan = Plan.of(sorted_table(code=LEFT_OUT["code"])).with_roles({"depth": "ignored"})
    dataset = Dataset.from_plan(plan.with_target("width"))
    assert (dataset.task, dataset.ignored, list(dataset.X)) == (
        "regression",
        ["depth"],
        ["code", "kind"],
    )


def test_new_rows_are_matched_by_name_and_spelling():
    table = sorted_table(floor=integers(1, 4), wall=np.tile(["Brick", "Wood"], N // 2))
    dataset = Dataset.from_table(table, roles={"floor": "category"})
    new = {"Depth": [1, None], "WALL": ["wood", "Glass"], "floor": [2.0, None], "width": ["3", "x"]}
    result = predict_table(dataset, pd.DataFrame(new).assign(other=0))
    plain = pd.DataFrame([{"floor": "2", "wall": "Wood", "width": 3, "depth": 1}])
    assert result.comparables[:1].equals(predict_table(dataset, plain).comparables)
    notes = result.notes
    assert all(word in " ".join(notes) for word in ("“Glass”", "“x”", "3 missing values"))
    with pytest.raises(InputError, match="do not have 1 column that the model uses: “width”"):
        predict_table(dataset, pd.DataFrame(new).drop(columns="width"))


@pytest.mark.parametrize(
    ("table", "options", "cause"),
    [
        (sorted_table(), {"target": "colour"}, "no column “colour”"),
        (sorted_table(), {"task": "regression"}, "holds no numbers"),
        (sorted_table(), {"roles": {"width": "weight"}}, "Unknown role"),
        (sorted_table(), {"roles": {"width": "split"}}, "cannot be the split"),
        (sorted_table(t=None), {"target": "t"}, "has no values"),
        (sorted_table(lists=[[1]] * N), {}, "not a list"),
        (sorted_table().set_axis(list("aab"), axis=1), {}, "More than one column"),
        (sorted_table().head(0), {}, "0 rows"),
        (
            pd.DataFrame({"a": 1.5, "b": np.arange(1001) / 7}),
            {"target": "b", "task": "classification"},
            "1,000 classes",
        ),
        ([[1, 2]], {}, "must be a pandas DataFrame"),
    ],
)
def test_what_cannot_work_is_refused_with_the_cause(table, options, cause):
    with pytest.raises(InputError, match=cause):
        Dataset.from_table(table, **options)


def test_any_dataframe_is_understood_and_left_untouched():
    table = pd.DataFrame(
        {
            0: pd.array([1, None, 3, 7, 2, 9], "Int64"),
            1: pd.Categorical(list("baabba"), categories=list("cba")),
            2: pd.array([True, None, False, True, False, True], "boolean"),
            3: [1, "x", 1, "x", None, "x"],
            4: pd.Categorical([2, 2, 10, 10, 2, 10]),
        }
    )
    before, dataset = table.copy(), Dataset.from_table(table, 4)
    assert (dataset.numeric, dataset.categorical, list(dataset.y)) == (
        [0],
        [1, 2, 3],
        [2, 2, 10, 10, 2, 10],
    )
    assert dataset.X.isna().sum().tolist() == [1, 0, 0, 0]
    assert (dataset.X == BLANK).sum().tolist() == [0, 0, 1, 1]
    pd.testing.assert_frame_equal(table, before)


@pytest.mark.parametrize("name", LOADERS)
def test_built_in_data_is_scikit_learns(name):
    options = {"scaled": False} if name == "diabetes" else {}
    X, y = getattr(datasets, f"load_{name.replace(' ', '_')}")(return_X_y=True, **options)
    np.testing.assert_array_equal(builtin(name).X, X)
    np.testing.assert_array_equal(pd.factorize(builtin(name).y)[0], pd.factorize(y)[0])


def test_real_files_are_understood_as_expected(shared_data):
    for name, expected in json.loads((shared_data / "expected.json").read_bytes()).items():
        table = read_table(shared_data / name)
        names = dict(enumerate(table)) | {column: column for column in table}
        target = names[expected["target"]]
        dataset = Dataset.from_table(table, None if expected["target_is_guessed"] else target)
        assert (dataset.target, dataset.task in expected["tasks"]) == (target, True), name
        assert set(expected["categories"]) <= set(dataset.categorical), name
        assert {names[column] for column in expected["left_out"]} <= set(dataset.ignored), name


def test_the_vowels_own_split_gives_the_textbook_score(shared_data):
    dataset = Dataset.from_table(read_table(shared_data / "Vowel.txt"), roles={"is_train": "split"})
    score = score_test_rows(Study.of(dataset), Model(k=1, scaling="none")).score
    assert round(score, 3) == 0.563
