"""Columns mean what they say, and each default can be undone."""

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import KFold, cross_val_score

from knn_core import Dataset, InputError, k_curve
from knn_core.datasets import Plan
from tests import peers

N = 200
R = np.random.default_rng(0)
A, B, C, D = R.normal(10, 2, (4, N))


def table_with(**columns):
    return pd.DataFrame({**columns, "width": D, "kind": np.where(C > 10, "p", "q")})


def undone(table, kind):
    """The dataset once a decision is undone, after a change of target and a second reading."""
    plan = Plan.of(table)
    (decision,) = [one for one in Dataset.from_plan(plan).decisions if one.kind == kind]
    later = decision.change(plan)
    if kind != "task":
        later = later.with_target("width").with_target(plan.target.choice)
    return Dataset.from_plan(Plan.of(table).with_choices_of(later))


@pytest.mark.parametrize(
    ("values", "codes"),
    [
        (A - 10, [-9999]),
        (A * 500 - 4000, [-9999]),
        (A, [999.9]),
        (A, [-99, -999]),
        (R.integers(1, 6, N), [98, 99]),
        (R.integers(18, 90, N), [-1]),
        (R.integers(18, 90, N), [999]),
        (A * 100, [-999.25]),
        (A, [1e30]),
        (np.arange(N) * 9 % 70 - 30, [-99]),
    ],
)
def test_codes_for_missing_become_gaps(values, codes):
    spoilt = np.r_[np.resize(codes, 8), values[8:]]
    dataset = Dataset.from_table(table := table_with(x=spoilt))
    np.testing.assert_array_equal(dataset.X["x"], [np.nan] * 8 + list(values[8:]))
    assert "8 cells" in dataset.notes[0]
    np.testing.assert_array_equal(undone(table, "cells").X["x"], spoilt)


@pytest.mark.parametrize(
    "values",
    [
        np.r_[99, R.integers(18, 80, N - 1)],
        np.r_[999, R.integers(0, 990, N - 1)],
        R.integers(-1, 30, N),
        R.integers(-1, 2, N),
        R.choice([49, 99, 149, 199, 999], N),
        np.r_[-99, R.integers(-90, 90, N - 1)],
        np.r_[5000, A[1:]],
        np.r_[[-200] * 40, A[40:] * 100],
        np.r_[[np.log(0.25)] * 40, np.log(R.integers(1, 200, N - 40))],
        np.r_[[-0.523] * 150, A[150:] / 5],
        np.resize([95, 99, 97, 96, 98], N),
    ],
)
def test_measurements_that_resemble_codes_are_kept(values):
    np.testing.assert_array_equal(Dataset.from_table(table_with(x=values)).X["x"], values)


def test_a_tables_own_code_is_known_by_its_use_in_several_columns():
    failed = np.arange(N) % 25 == 0
    readings = {
        name: np.where(failed, -200, x) for name, x in zip("abc", (A, B, A * B), strict=True)
    }
    assert Dataset.from_table(table_with(**readings)).missing_codes == dict.fromkeys("abc", (-200,))


def test_a_code_in_a_numeric_target_is_no_answer():
    dataset = Dataset.from_table(pd.DataFrame({"x": A, "y": np.r_[-999, B[1:]]}))
    np.testing.assert_array_equal(dataset.y, B[1:])


@pytest.mark.parametrize(
    "scale",
    [
        "Very Low/Low/Medium/High/Very High",
        "low/med/high/vhigh",
        "strongly disagree/disagree/neither agree nor disagree/agree/strongly agree",
        "poor/fair/good/very_good/excellent",
        "never/rarely/sometimes/often/always",
        "S/M/L/XL",
        "None/Mild/Severe",
        "under 18/18-24/25-34/35+",
        "1/2/3/4+",
        "lowest/low/medium-low/medium/high/highest",
        "small/medium/large/x-large",
        "not at all/slightly/moderately/very/extremely",
        "low risk/mid risk/high risk",
        "1 - Poor/2 - Fair/3 - Good",
        "<$25k/$25k-$50k/$50k-$100k/>$100k",
        "0-9,999/10,000-19,999/20,000+",
        "[5-10)/[10-20)/[20-30)",
    ],
)
def test_words_on_a_common_scale_keep_their_order(scale):
    table = table_with(x=np.resize(scale.split("/"), N))
    dataset = Dataset.from_table(table)
    assert (dataset.categorical, dataset.X["x"].cat.ordered) == (["x"], True)
    assert list(dataset.X["x"].cat.categories) == scale.split("/")
    assert not undone(table, "role").X["x"].cat.ordered


@pytest.mark.parametrize(
    "words",
    ["red/green/blue", "low/high", "low/high/broken", "01/02/03", "1 - cat/2 - dog/3 - owl"],
)
def test_other_words_have_no_order(words):
    assert not Dataset.from_table(table_with(x=np.resize(words.split("/"), N))).X["x"].cat.ordered


def test_an_order_can_be_given_and_must_be_whole():
    plan = Plan.of(table_with(x=np.resize(["egg", "larva", "adult"], N)))
    chosen = plan.with_order("x", ["egg", "larva", "adult"]).with_target("width")
    assert Dataset.from_plan(plan.with_choices_of(chosen)).X["x"].cat.codes[:3].tolist() == [
        0,
        1,
        2,
    ]
    assert plan.roles["x"].choice == "category"
    with pytest.raises(InputError, match="lacks “adult”"):
        plan.with_order("x", ["egg", "larva"])


@pytest.mark.parametrize("scaling", ["standard", "robust"])
def test_what_is_understood_reaches_k_curve_and_scikit_learn_can_do_the_same(scaling):
    X, y = peers.mixed_table("regression", N)
    X["rare"] = np.where(A > 13, np.nan, B > 12)
    X["flag"] = 1 * (C > 10)
    X["grade"] = pd.Series(R.choice(["low", "medium", "high"], N)).mask(D > 13)
    data, folds = Dataset.from_table(X.assign(y=y)), KFold(3)
    assert list(data.X.select_dtypes("bool")) == ["rare", "flag"]
    theirs = cross_val_score(peers.pipeline(data.X, "regression", scaling), data.X, y, cv=folds)
    ours = k_curve(data.X, data.y, [5], task=data.task, scaling=scaling, cv=folds)
    np.testing.assert_allclose(ours.scores[:, 0], theirs)


def test_one_hot_columns_score_as_the_words_do():
    words = table_with(town=R.choice(list("abcdefghijklmnop"), N))
    ones = pd.get_dummies(words, columns=["town"], dtype=int)
    scores = [
        k_curve(data.X, data.y, [1, 5], task=data.task, cv=3).scores
        for data in map(Dataset.from_table, (words, ones))
    ]
    np.testing.assert_allclose(*scores)
    assert (undone(ones, "role").X.dtypes == "float64").all()


@pytest.mark.parametrize(
    ("name", "values", "task"),
    [
        ("goals", R.poisson(2, N), "regression"),
        ("target", R.poisson(9, N).clip(0, 17), "regression"),
        ("number of children", R.integers(0, 5, N), "regression"),
        ("species", R.poisson(6, N), "classification"),
        ("cover type", R.poisson(3, N), "classification"),
        ("glass", np.repeat([1, 2, 3, 5, 6, 7], [66, 70, 16, 12, 8, 28]), "classification"),
        ("G3", np.r_[[0] * 20, R.binomial(20, 0.55, N - 20)], "regression"),
        ("t", np.arange(N) % 12, "classification"),
    ],
)
def test_a_count_is_a_number_and_a_code_is_a_class(name, values, task):
    table = pd.DataFrame({"a": A, name: R.permutation(values)})
    assert Dataset.from_table(table).task == task
    assert task == "classification" or undone(table, "task").task == "classification"


@pytest.mark.parametrize(
    ("target", "parts"),
    [
        (A + B, "ab"),
        (A - B + 7, "a"),
        (A + B - C, "ab"),
        ((A + B + C) / 3, "abc"),
        (0.3 * A + 0.7 * C, "ac"),
        (100 * A / C, "a"),
        (A + B + R.normal(0, 0.2, N), ""),
        (3 * A + 2 * B, ""),
    ],
)
@pytest.mark.parametrize("decimals", [2, 12])
def test_parts_of_the_target_are_left_out(target, parts, decimals):
    table = pd.DataFrame(R.gamma(3, size=(N, 12))).assign(width=D, a=A, b=B, c=C, y=target)
    table = table.assign(a=table["a"].mask(D > 13)).round(decimals)
    assert Dataset.from_table(table).ignored == list(parts)
    plan = Plan.of(table)
    for decision in Dataset.from_plan(plan).decisions:
        still = [name for name in parts if name not in decision.columns]
        assert decision.kind == "cells" or decision.change(plan).named("ignored") == still


@pytest.mark.parametrize("name", ["per hour", "Stundenlohn"])
def test_of_a_product_only_the_ratio_is_left_out(name):
    hours = R.integers(5, 60, N)
    pay = (hours * B + 9 * D).round()
    table = pd.DataFrame({name: (pay / hours).round(2), "hours": hours, "years": D, "pay": pay})
    assert Dataset.from_table(table).ignored == [name]


def test_two_parts_are_found_among_more_columns_than_rows():
    table = pd.DataFrame(R.integers(0, 50, (60, 300)))
    assert Dataset.from_table(table.assign(y=table[17] + table[203])).ignored == [17, 203]


def test_a_formula_in_every_feature_is_the_task():
    assert Dataset.from_table(pd.DataFrame({"a": A, "b": B, "y": A + B})).ignored == []


@pytest.mark.parametrize("name", ["amount paid", "uric acid", "Bid", "lipid", "income", "Umsatz"])
def test_large_amounts_in_the_first_column_are_no_ids(name):
    table = table_with(**{name: R.integers(10**5, 10**6, N)})
    assert Dataset.from_table(table).ignored == []


def test_a_table_sorted_by_an_amount_keeps_it():
    assert Dataset.from_table(table_with(income=np.cumsum(R.integers(9, 999, N)))).ignored == []


def test_a_total_that_is_one_but_for_rounding_is_constant():
    total = R.dirichlet(np.ones(5), N).sum(axis=1)
    assert np.ptp(total)
    assert Dataset.from_table(table_with(total=total, tiny=A * 1e-20)).ignored == ["total"]


@pytest.mark.parametrize("labels", [np.arange(3000) % 1000, [f"c{n // 3}" for n in range(3000)]])
def test_a_label_with_a_thousand_classes_is_the_target(labels):
    table = pd.DataFrame({"label": labels, "a": R.normal(size=3000), "b": R.integers(2, size=3000)})
    dataset = Dataset.from_table(table)
    assert (dataset.target, dataset.task, dataset.y.nunique()) == ("label", "classification", 1000)


def test_a_weak_guess_at_the_target_offers_the_others():
    assert not Dataset.from_table(table_with(a=A, b=B)).other_targets
    plan = Plan.of(pd.DataFrame({"ozone": A, "sun": B, "wind": C}))
    first, second = Dataset.from_plan(plan).other_targets
    assert "“wind” was chosen because it is the last column" in first.sentence
    assert (first.label, second.label) == ("Predict “ozone”", "Predict “sun”")
    chosen = Dataset.from_plan(first.change(plan))
    assert (chosen.target, chosen.other_targets) == ("ozone", ())


def test_rare_spellings_can_be_kept_apart():
    assert undone(table_with(pet=["DOG", *["Dog"] * 99, *["Cat"] * 100]), "cells").X.pet[0] == "DOG"


@pytest.mark.parametrize("slip", ["Dog.", "Ｄｏｇ"])
def test_a_full_stop_or_wide_letters_make_no_new_category(slip):
    pets = ["Dog"] * 100 + ["Cat"] * 100
    assert Dataset.from_table(table_with(pet=[slip, *pets[1:]])).X.pet.tolist() == pets
