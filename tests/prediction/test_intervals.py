"""Intervals hold as many new rows as they say, and say when they cannot."""

import numpy as np
import pandas as pd
import pytest
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import StandardScaler

from knn_core import Dataset, InputError, Model, fit, predict_table
from knn_core.intervals import out_of_fold_intervals
from knn_core.scoring.splits import TEST
from knn_core.scoring.study import Study


def noisier_to_the_right(rows, seed):
    random = np.random.default_rng(seed)
    x, z = random.uniform(0, 1, (2, rows))
    return pd.DataFrame({"x": x, "z": z, "y": 5 * z + random.normal(0, 0.1 + 3 * x)})


def held(fitted, new, level=0.9):
    ends = fitted.interval(new, level)
    return new.y.between(ends.low, ends.high).mean()


@pytest.mark.parametrize("level", [0.5, 0.9])
@pytest.mark.parametrize(
    "model", [Model(1), Model(), Model(30, weights="distance_squared"), Model(15, adjusted=True)]
)
def test_intervals_hold_their_share_and_are_wider_where_neighbours_disagree(model, level):
    fitted = fit(Dataset.from_table(noisier_to_the_right(2000, 0)), model)
    new = noisier_to_the_right(5000, 1)
    assert held(fitted, new, level) == pytest.approx(level, abs=0.03)
    widths = fitted.interval(new, level).eval("high - low")
    assert widths[new.x > 0.8].mean() > 1.7 * widths[new.x < 0.2].mean()


def test_an_interval_is_the_conformal_one_worked_out_by_scikit_learn():
    table, new = noisier_to_the_right(120, 0), noisier_to_the_right(10, 1)
    dataset = Dataset.from_table(table)

    def neighbours(known, rows):
        scaler = StandardScaler().fit(known[["x", "z"]])
        search = NearestNeighbors(n_neighbors=7).fit(scaler.transform(known[["x", "z"]]))
        values = known.y.to_numpy()[search.kneighbors(scaler.transform(rows[["x", "z"]]))[1]]
        return values.mean(axis=1), values.std(axis=1)

    split, errors, spreads = Study.of(dataset).split, [], []
    for train, scored in [*split.folds(), split.fold(TEST)]:
        mean, spread = neighbours(table.iloc[train], table.iloc[scored])
        errors += list(abs(mean - table.y[scored]))
        spreads += list(spread)
    ratio = np.sort(errors / (spreads + np.median(errors)))[108]  # ⌈121 × 0.9⌉ is the 109th
    mean, spread = neighbours(table, new)
    margin = ratio * (spread + np.median(errors))
    np.testing.assert_allclose(
        fit(dataset, Model(7)).interval(new), np.c_[mean - margin, mean + margin]
    )


def test_a_split_by_group_gives_intervals_that_hold_for_new_groups():
    def people(count, seed):
        random = np.random.default_rng(seed)
        own = random.normal(size=(count, 3)).repeat(10, axis=0)
        table = pd.DataFrame(own + random.normal(0, 0.02, own.shape), columns=["a", "b", "y"])
        return table.assign(who=np.arange(count).repeat(10))

    table, new = people(200, 0), people(500, 1)
    grouped, shuffled = (
        fit(Dataset.from_table(table, "y", roles={"who": role})) for role in ("group", "ignored")
    )
    assert held(grouped, new) > 0.85 > 0.5 > held(shuffled, new)


def test_a_split_by_time_calibrates_on_the_future_and_says_so():
    random = np.random.default_rng(0)
    day = np.arange(1100.0)
    table = pd.DataFrame({"day": day, "x": day + random.normal(size=1100), "y": day / 10 + 0.5})
    forward, shuffled = (
        Dataset.from_table(table[:1000], "y", roles={"day": role, "x": "numeric"})
        for role in ("time", "ignored")
    )
    assert held(fit(forward), table[1000:]) > 0.85 > 0.2 > held(fit(shuffled), table[1000:])
    assert "future" in predict_table(forward, table[1000:]).interval_note


@pytest.mark.parametrize(("rows", "cause"), [(3, "only 3 rows"), (8, "at least 9 rows")])
def test_with_too_few_rows_there_is_a_prediction_and_the_reason_for_no_interval(rows, cause):
    table = noisier_to_the_right(rows, 0)
    dataset = Dataset.from_table(table, "y", task="regression")
    with pytest.raises(InputError, match=cause):
        fit(dataset).interval(table)
    result = predict_table(dataset, table)
    assert list(result.answers) == ["predicted y"] and cause in " ".join(result.notes)


def test_nine_rows_are_enough_for_ninety_percent_with_a_caution_but_not_for_more():
    table = noisier_to_the_right(9, 0)
    dataset = Dataset.from_table(table, "y", task="regression")
    assert "so few rows" in predict_table(dataset, table).interval_note
    with pytest.raises(InputError, match="needs the prediction errors of at least 19"):
        fit(dataset).interval(table, 0.95)


def test_an_interval_stops_at_zero_if_no_known_value_is_negative():
    table = noisier_to_the_right(300, 0)
    lows = [
        fit(Dataset.from_table(one, "y")).interval(one).low.min()
        for one in (table, table.assign(y=table.y**2))
    ]
    assert lows[0] < lows[1] == 0


def test_a_negative_adjusted_prediction_has_an_interval_from_zero():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(500, 3)), columns=list("abc"))
    table["y"] = 100 * np.exp(table.a)
    fitted = fit(Dataset.from_table(table, "y"), Model(15, adjusted=True))
    below = table[fitted.predict(table) < 0]
    ends = fitted.interval(below)
    assert len(below) and (ends.low == 0).all() and (ends.high > below.y).all()


def test_out_of_fold_intervals_do_not_depend_on_a_test_rows_value():
    table = noisier_to_the_right(300, 0).assign(y=lambda t: t.y**2)
    study = Study.of(Dataset.from_table(table, "y"))
    table.loc[study.split.test[0], "y"] = -0.5
    changed = Study.of(Dataset.from_table(table, "y"))
    before, after = (out_of_fold_intervals(one, [Model()] * 5) for one in (study, changed))
    assert before.min() == 0
    np.testing.assert_array_equal(before, after)


def test_a_large_offset_does_not_drown_the_disagreement():
    table = noisier_to_the_right(300, 0)
    near, far = (
        fit(Dataset.from_table(table.assign(y=table.y + offset), "y")).interval(table)
        for offset in (0, -1e9)
    )
    np.testing.assert_allclose(far + 1e9, near, atol=1e-4)
