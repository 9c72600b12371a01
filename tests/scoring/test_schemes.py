"""The split fits the data: by time, by group, as given, or shuffled with nothing amiss."""

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import TimeSeriesSplit, cross_val_score

from knn_core import Dataset, InputError, Model, assess
from knn_core.datasets import Plan
from knn_core.datasets.columns import Column
from knn_core.datasets.times import times_of
from knn_core.scoring.assessment import assess_ks
from knn_core.scoring.cross_validation import cross_validate
from knn_core.scoring.splits import TEST
from knn_core.scoring.study import Study
from tests import peers


def drifting(rows=600, seed=0):
    """Readings that wander, and labels in runs that have nothing to do with them."""
    random = np.random.default_rng(seed)
    table = pd.DataFrame(random.normal(size=(rows, 6)).cumsum(axis=0), columns=list("abcdef"))
    return table.assign(label=random.choice(["on", "off"], rows)[np.arange(rows) // 15])


def subjects(count=60, each=6, seed=0):
    """(table, who): each subject has a place of its own, and a label by the toss of a coin."""
    random, who = np.random.default_rng(seed), np.arange(count * each) // each
    places = random.normal(size=(count, 4))[who] + random.normal(0, 0.1, (len(who), 4))
    table = pd.DataFrame(places, columns=list("abcd"))
    return table.assign(label=random.choice(["ill", "well"], count)[who]), who


HOURS = pd.date_range("2024-01-25", periods=600, freq="7h")
CLOCKS = {
    "when": HOURS,
    "logged": HOURS.strftime("%d/%m/%Y %H:%M"),
    "Zeit": HOURS.strftime("%d.%m.%y"),
    "timestamp": 1_700_000_000 + 60 * np.arange(600),
    "day": np.arange(600),
    "created": 1_700_000_000_000 + 61_003 * np.arange(600),
    "stamp": HOURS.strftime("%Y%m%d%H%M%S").astype(int),
    "seen": HOURS.strftime("%a %b %d %H:%M:%S %Y"),
    "visit": HOURS.strftime("%d%b%Y"),
}


@pytest.mark.parametrize("name", CLOCKS)
def test_a_date_that_explains_the_leakage_is_the_time_in_any_order_of_rows(name):
    table = drifting().assign(**{name: CLOCKS[name]}).sample(frac=1, random_state=0)
    dataset = Dataset.from_table(table)
    result, split, hours = assess(dataset), Study.of(dataset).split, table.index
    assert (result.scheme, list(dataset.X)) == ("time", list("abcdef"))
    assert result.score < 0.7
    assert "from earlier rows only" in result.headline
    for fold in [*split.folds(), split.fold(TEST)]:
        assert hours[fold.train].max() < hours[fold.scored].min()
    assert len(split.test) == pytest.approx(180, abs=3)


MINUTES = pd.date_range("2024-01-29", periods=600, freq="10min")


@pytest.mark.parametrize(
    "parts",
    [
        {"Time": MINUTES.strftime("%H:%M"), "Date": MINUTES.strftime("%d/%m/%Y")},
        {"year": HOURS.year, "month": HOURS.month, "day": HOURS.day, "hour": HOURS.hour},
    ],
)
def test_a_time_in_several_columns_is_read_as_one(parts):
    table = drifting().assign(**parts).sample(frac=1, random_state=0)
    np.testing.assert_array_equal(Dataset.from_table(table).times.argsort(), table.index.argsort())


@pytest.mark.parametrize(
    ("name", "count", "form"),
    [("cow", 40, int), ("rat", 10, "R{}".format), ("volunteer", 12, lambda n: chr(97 + n))],
)
def test_an_id_is_found_among_the_features_and_with_few_subjects(name, count, form):
    table, who = subjects(count, 12)
    table.insert(2, name, list(map(form, who)))
    dataset = Dataset.from_table(table.sample(frac=1, random_state=0))
    assert (assess(dataset).scheme, list(dataset.X)) == ("group", list("abcd"))


def test_a_few_sizes_that_set_the_price_are_no_ids():
    random, size = np.random.default_rng(0), np.arange(900) % 6
    table = pd.DataFrame({"memory": [f"{8 << step}GB" for step in size]}).assign(
        weight=size + random.normal(0, 0.1, 900), price=size + random.normal(0, 0.5, 900)
    )
    assert assess(Dataset.from_table(table)).scheme == "shuffled"


@pytest.mark.parametrize(
    "format",
    ["%Y-%m-%d", "%Y/%m/%d %H:%M", "%m/%d/%Y", "%d/%m/%Y", "%m/%d/%y", "%d %b %Y", "%B %d, %Y"],
)
def test_dates_are_put_in_order_however_they_are_written(format):
    days = np.random.default_rng(0).permutation(900)[:300]
    written = (pd.Timestamp("2022-12-01") + pd.to_timedelta(days, "D")).strftime(format)
    times = times_of(Column(pd.Series([None, *written], name="when")))
    np.testing.assert_array_equal(times - times[1], [np.nan, *(days - days[0])])


@pytest.mark.parametrize("start", ["1955", "1962", "1995", "2021"])
@pytest.mark.parametrize("format", ["%m/%d/%y", "%d-%b-%y"])
def test_years_in_two_digits_keep_their_order(start, format):
    weeks = pd.date_range(start, periods=1000, freq="7D")
    times = times_of(Column(pd.Series(weeks.strftime(format), name="when")))
    assert (np.diff(times) == 7).all()


@pytest.mark.parametrize("seed", range(5))
def test_a_wandering_price_is_scored_from_past_to_future(seed):
    price = 100 + np.random.default_rng(seed).normal(0.3, 1, 602).cumsum()
    table = pd.DataFrame({"when": HOURS, "open": price[:-2], "close": price[1:-1], "y": price[2:]})
    assert assess(Dataset.from_table(table)).scheme == "time"


def test_folds_in_time_are_scikit_learns():
    X, y = peers.mixed_table("regression", 120)
    study = Study.from_columns(X, y, "regression", times=np.arange(120.0))
    theirs = cross_val_score(peers.pipeline(X, "regression"), X[:84], y[:84], cv=TimeSeriesSplit())
    np.testing.assert_allclose(cross_validate(study, Model()).scores, theirs)
    assert (study.split.largest_k, study.split.test.tolist()) == (14, list(range(84, 120)))


def test_samples_new_splits_and_explanations_never_learn_from_the_future():
    study = Study.of(Dataset.from_table(drifting().assign(when=HOURS)))
    sample = study.training_sample(100)
    splits = [sample.split, *map(sample.resplit, range(5))]
    assert (sample.scheme, len({tuple(split.fold_of) for split in splits})) == ("time", 6)
    for fold in [f for s in splits for f in s.folds()] + [s.fold(TEST) for s in splits[1:]]:
        assert sample.times[fold.train].max() < sample.times[fold.scored].min()
    assert study.voters_for(200).tolist() == list(range(200))


def test_a_time_that_cannot_serve_is_refused_with_the_cause():
    table = drifting().assign(year=np.repeat([2020, 2021], 300), mood=["up", "down"] * 300)
    with pytest.raises(InputError, match="at least three periods"):
        Study.of(Dataset.from_table(table, roles={"year": "time"}))
    with pytest.raises(InputError, match="“mood” cannot be the time"):
        Dataset.from_table(table, roles={"mood": "time"})


@pytest.mark.parametrize(
    ("name", "form"), [("patient", "{}"), ("case_id", "{}"), ("wer", "P{}"), ("Maus", "{}")]
)
@pytest.mark.parametrize("count", [60, 900])
def test_a_repeating_id_that_explains_the_leakage_is_the_group(name, form, count):
    table, who = subjects(count)
    table.insert(0, name, who if form == "{}" else [form.format(one) for one in who])
    dataset = Dataset.from_table(table.sample(frac=1, random_state=0))
    result = assess(dataset)
    assert (result.scheme, list(dataset.X)) == ("group", list("abcd"))
    assert result.score < 0.7


@pytest.mark.parametrize("form", [int, "H{}".format])
def test_subjects_with_one_class_each_are_groups_whatever_the_column_is_called(form):
    random, who = np.random.default_rng(0), np.arange(400) // 10
    table = pd.DataFrame(
        {"mass": random.normal(size=400), "Huhn": [*map(form, who + 1)], "feed": who // 10}
    )
    result = assess(Dataset.from_table(table, "feed"))
    assert (result.scheme, result.score < 0.4, result.doubts[0].score > 0.8) == (
        "group",
        True,
        True,
    )


@pytest.mark.parametrize(
    "form", [lambda n: 15 + 5 * (n // 3), lambda n: f"{110 + n // 3}/{70 + n // 6}"]
)
def test_a_measurement_that_similar_rows_share_is_no_group(form):
    table, who = subjects()
    table.insert(1, "reading", list(map(form, who)))
    dataset = Dataset.from_table(table)
    assert (dataset.groups, dataset.ignored) == (None, [])


def test_a_day_that_counts_the_rows_is_the_time_if_it_only_finds_neighbours():
    random = np.random.default_rng(0)
    table = pd.DataFrame({"day": range(600), "a": random.normal(size=600)})
    labels = random.choice(["on", "off"], 20)[np.arange(600) // 30]
    assert assess(Dataset.from_table(table.assign(label=labels))).scheme == "time"


def test_shuffling_instead_is_one_change_that_lasts():
    plan = Plan.of(drifting().assign(when=HOURS, ended=HOURS + pd.Timedelta("1h")))
    (decision,) = Dataset.from_plan(plan).doubts
    undone = decision.change(plan)
    for later in (undone, undone.with_target("a").with_target("label")):
        result = assess(Dataset.from_plan(plan.with_choices_of(later)))
        assert (result.scheme, result.score > 0.85) == ("shuffled", True)
    assert plan.named("time")


def test_a_chosen_group_displaces_a_guessed_time():
    plan = Plan.of(drifting().assign(when=HOURS, lot=np.arange(600) % 7))
    assert assess(Dataset.from_plan(plan.with_roles({"lot": "group"}))).scheme == "group"


@pytest.mark.parametrize("table", [drifting(), drifting(9000), subjects()[0]])
def test_with_no_column_to_say_why_the_headline_gives_the_score_in_blocks_too(table):
    result = assess(Dataset.from_table(table))
    assert result.scheme == "shuffled"
    assert result.block_score < 0.7 < 0.8 < result.score
    for score in (result.score, result.block_score):
        assert f"{score:.3f}" in result.headline
        assert f"{score:.3f}" in result.cautions[-1]


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    "by", ["target", "a", "target a", "town a", "tenure", "joined", "customer_id", "town target"]
)
def test_independent_rows_raise_no_alarm_however_they_are_sorted(by, seed):
    random = np.random.default_rng([seed, len(by)])
    rows = [80, 400][seed // 2]
    days, town = random.integers(6000, 25000, rows), random.integers(20, size=rows)
    table = pd.DataFrame({"tenure": days // 365, "a": random.normal(size=rows)})
    table["b"] = table["a"] + random.normal(0, 0.3, rows)
    table["town"] = [f"t{one}" for one in town]
    table["joined"] = pd.Timestamp("2024") - pd.to_timedelta(days, "D")
    table["customer_id"] = random.integers(rows // 4, size=rows)
    amount = np.sin(3 * table["a"]) + days / 4000 + town % 2 + random.normal(0, 0.1, rows)
    table["target"] = pd.qcut(amount, 3, labels=False) if seed % 2 else amount
    result = assess(Dataset.from_table(table.sort_values(by.split())))
    assert (result.scheme, result.block_score) == ("shuffled", None)


@pytest.mark.parametrize(
    ("name", "train", "test", "scheme"),
    [
        ("is_train", 1, 0, "given"),
        ("train", "T", "F", "given"),
        ("set", "train", "test", "given"),
        ("training", "yes", "no", "shuffled"),
        ("fold", 0, 1, "shuffled"),
    ],
)
def test_a_files_own_flag_is_the_split_if_it_surely_is_one(name, train, test, scheme):
    X, y = peers.mixed_table()
    held = np.arange(90) % 4 == 0
    study = Study.of(Dataset.from_table(X.assign(label=y, **{name: np.where(held, test, train)})))
    assert study.scheme == scheme
    assert (study.split.test.tolist() == np.flatnonzero(held).tolist()) == (scheme == "given")


def test_test_rows_with_no_answers_make_no_split():
    X, y = peers.mixed_table()
    table = X.assign(label=[*y[:60], *[None] * 30], part=["train"] * 60 + ["test"] * 30)
    assert len(Study.of(Dataset.from_table(table)).split.test) == 18


@pytest.mark.parametrize("task", ["classification", "regression"])
def test_one_search_gives_the_assessment_at_every_k(task):
    X, y = peers.mixed_table(task)
    dataset = Dataset.from_table(X.assign(label=y))
    X, study = dataset.X, Study.of(dataset)
    found = assess_ks(study, Model(), [1, 4, 9, 500])
    for k in (1, 4, 9):
        peer = peers.pipeline(X, task, n_neighbors=k)
        theirs = cross_val_score(peer, X, y, cv=study.split.folds())
        np.testing.assert_allclose(found.at(k).evaluation.scores, theirs)
        assert f"k = {k}, KNN predicts “label”" in found.at(k).headline
    assert found.at(500).evaluation.k == study.split.largest_k
    assert "no better than the baseline" in found.at(500).cautions[0]
    with pytest.raises(InputError, match="not among"):
        found.at(2)


def test_a_class_that_is_seldom_found_is_named():
    x = np.random.default_rng(0).normal(size=400)
    label = np.where(np.arange(400) % 25, np.where(x > 0, "up", "down"), "odd")
    (caution,) = assess(Dataset.from_table(pd.DataFrame({"x": x, "label": label}))).cautions
    assert "less than 20% of the rows of “odd”" in caution


@pytest.mark.parametrize("row", [[1.5, "a"], [1.5, 2.5], ["x", "y"]])
def test_a_header_and_one_row_is_refused(row):
    with pytest.raises(InputError):
        Study.of(Dataset.from_table(pd.DataFrame([row], columns=["x", "y"])))
