"""Similar rows, against scikit-learn's preparation and a plain sort of every distance."""

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.preprocessing import StandardScaler

from knn_core import Dataset, InputError, Model, similar
from knn_core.datasets import Plan, Unlabelled, rules
from knn_core.distance import METRICS
from knn_core.search.index import Index
from knn_core.similarity import Similarity, largest
from knn_core.support.progress import Progress
from tests import oracle

RANDOM = np.random.default_rng(0)
HOUSES = pd.DataFrame(
    {
        "house id": RANDOM.permutation(200) + 5000,
        "owner": [f"Person {n}" for n in range(200)],
        "area": np.where(RANDOM.random(200) < 0.1, np.nan, RANDOM.normal(90, 20, 200)),
        "age": np.where(np.arange(200) % 40, RANDOM.uniform(0, 80, 200), -9999),
        "size": RANDOM.choice(["small", "medium", "large"], 200),
        "town": RANDOM.choice(["Ayr", "Bath", "Cork"], 200),
        "garage": RANDOM.integers(2, size=200),
        "country": "UK",
        "price": RANDOM.normal(3e5, 5e4, 200),
    }
)


def expected(distances, k):
    """From every distance: each row's others, by distance and then by position."""
    distances = distances + np.diag(np.full(len(distances), np.inf))
    near = np.argsort(distances, axis=1, kind="stable")[:, :k]
    rows = np.arange(len(near)).repeat(k)
    found = {"row": rows, "neighbour": near.ravel(), "distance": distances[rows, near.ravel()]}
    return pd.DataFrame(found)


def numeric(points):
    table = pd.DataFrame(points).add_prefix("x")
    return {"table": table, "roles": dict.fromkeys(table, "numeric")}


def test_a_mixed_table_gets_the_usual_defaults_and_no_column_is_the_target():
    numbers = HOUSES[["area", "age", "price"]].replace(-9999, np.nan)
    numbers["size"] = HOUSES["size"].map({"small": 0, "medium": 1, "large": 2})
    scaled = StandardScaler().fit_transform(SimpleImputer(strategy="median").fit_transform(numbers))
    points = np.c_[scaled, pd.get_dummies(HOUSES["town"]), 2 * HOUSES["garage"]]
    pd.testing.assert_frame_equal(similar(HOUSES), expected(cdist(points, points), 5))


def test_sentences_are_compared_by_their_words():
    words = [f"{a}{b}word" for a in "abcdefgh" for b in "abcdefgh"]
    notes = [" ".join(RANDOM.choice(words, 12)) for _ in range(80)]
    points = 2 * TfidfVectorizer().fit_transform(notes).toarray()
    found = similar(pd.DataFrame({"note": notes}), 3)
    pd.testing.assert_frame_equal(found, expected(cdist(points, points), 3), atol=1e-6)


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize(("rows", "values"), [(12, 2), (300, 2), (300, 6), (2500, 3), (2500, 60)])
@pytest.mark.parametrize("k", [1, 4, 11])
def test_ties_and_repeated_rows_come_in_the_order_of_the_table(metric, rows, values, k):
    points = np.random.default_rng(rows).integers(1, values + 1, (rows, 3)).astype(float)
    found = similar(k=k, model=Model(metric=metric, scaling="none"), **numeric(points))
    some = np.unique(np.linspace(0, rows - 1, 150).astype(int))
    distances, places = oracle.neighbours(points, points[some], rows, metric)
    others = places != some[:, None]
    for name, every in (("neighbour", places), ("distance", distances)):
        first = every[others].reshape(len(some), -1)[:, :k]
        assert np.array_equal(found[name].to_numpy().reshape(rows, k)[some], first)


def test_one_rows_search_agrees_with_that_of_every_row():
    table = pd.concat([HOUSES[["town", "garage"]]] * 4)
    similarity = Similarity(Unlabelled.from_plan(Plan.of(table, no_target=True)), Model())
    each = similarity.of_rows(np.arange(len(table)), 7)
    assert each.table().equals(similarity.of_every_row(20).first(7).table())


def test_copies_are_searched_once_and_progress_is_reported(monkeypatch):
    pairs, query, heard = [], Index.query, []

    def counting(index, queries, k):
        pairs.append(len(index._points) * len(queries))
        return query(index, queries, k)

    monkeypatch.setattr(Index, "query", counting)
    table = pd.DataFrame({"town": RANDOM.choice(["Ayr", "Bath", "Cork"], 30_000)})
    unlabelled = Unlabelled.from_plan(Plan.of(table, no_target=True))
    Similarity(unlabelled, Model()).of_every_row(5, Progress(heard.append))
    assert sum(pairs) == 3 * 3 * 6 and heard[-1] == 1


def test_a_file_and_any_index_give_positions_from_zero():
    table = HOUSES.round(2)
    found = similar(table)
    assert found.equals(similar(table.set_axis(table["owner"])))
    assert found.equals(similar(table.to_csv(index=False).encode()))
    assert similar(b"mass\n1.5\n9\n2\n", 1)["neighbour"].tolist() == [2, 2, 0]


def test_roles_and_weights_overrule_the_defaults():
    without = similar(HOUSES.drop(columns="price"))
    assert not without.equals(similar(HOUSES))
    pd.testing.assert_frame_equal(similar(HOUSES, roles={"price": "ignored"}), without)
    weighed = similar(HOUSES, model=Model(feature_weights={"price": 0}))
    pd.testing.assert_frame_equal(weighed, without)


def test_what_would_give_a_target_away_is_only_another_column():
    table = HOUSES.assign(
        total=HOUSES["price"] + 1000 * HOUSES["garage"],
        label=np.where(HOUSES["price"] > 3e5, "dear", "cheap"),
        part=RANDOM.choice(["train", "test"], 200, p=[0.8, 0.2]),
        empty=np.nan,
    )
    plan = Plan.of(table, no_target=True)
    assert plan.named("ignored") == ["house id", "owner", "country", "part", "empty"]
    assert not any(finding.doubtful for finding in plan.findings)
    assert not plan.named("split", "time", "group")


@pytest.mark.parametrize("rule", rules.NEED_A_TARGET, ids=lambda rule: rule.__name__)
def test_no_rule_that_needs_a_target_runs(rule, monkeypatch):
    assert rule in rules.RULES

    def fail(draft):
        raise AssertionError

    monkeypatch.setattr(rule, "__code__", fail.__code__)
    similar(HOUSES)
    with pytest.raises(AssertionError):
        Plan.of(HOUSES, "price")


def test_a_plan_goes_back_to_the_target_and_task_that_it_had():
    before = Plan.of(HOUSES, "garage", "regression").with_roles({"town": "ignored"})
    none = before.without_target()
    assert none.roles["garage"].choice == "binary" and none.roles["town"].choice == "ignored"
    assert none.with_target("garage").choices == before.choices
    assert none.with_target("size").task.choice == "classification"
    with pytest.raises(InputError, match="needs a target"):
        Dataset.from_plan(none)


def test_the_column_that_sets_a_row_apart_is_named():
    table = HOUSES.assign(area=HOUSES["area"].mask(HOUSES.index == 7, 900))
    similarity = Similarity(Unlabelled.from_plan(Plan.of(table, no_target=True)), Model())
    found = similarity.of_every_row(5)
    assert largest(found.mean_distances(), 1) == [7]
    assert similarity.differs_most_in(7, found.neighbours[7]) == "area"
    assert similarity.differs_most_in(7, np.array([7])) is None


@pytest.mark.parametrize("count", [1, 7, 100, 101])
def test_the_largest_values_come_first_and_equal_ones_in_order(count):
    values = RANDOM.integers(5, size=100).astype(float)
    assert [*largest(values, count)] == sorted(range(100), key=lambda at: -values[at])[:count]


@pytest.mark.parametrize(
    ("table", "options", "cause"),
    [
        (HOUSES, {"k": 200}, "only 199 other rows"),
        (HOUSES, {"k": 0}, "at least 1"),
        (HOUSES, {"k": 2.5}, "whole number"),
        (HOUSES.head(1), {"k": 1}, "only 0 other rows"),
        (HOUSES.head(0), {}, "needs a row"),
        (HOUSES[["owner", "country"]], {}, "No column is left"),
        (HOUSES, {"roles": {"rooms": "numeric"}}, "no column “rooms”"),
        (HOUSES, {"model": Model(feature_weights={"rooms": 2})}, "“rooms”"),
        (HOUSES, {"model": Model(adjusted=True)}, "cannot be adjusted"),
        (HOUSES, {"model": None}, "Give a Model"),
        (HOUSES.to_numpy(), {}, "DataFrame"),
    ],
)
def test_what_cannot_work_is_refused_with_the_cause(table, options, cause):
    with pytest.raises(InputError, match=cause):
        similar(table, **options)
