import json
import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_friedman1
from sklearn.preprocessing import FunctionTransformer

from knn_core import Dataset, InputError, Model, assess, predict_table, tune
from knn_core.datasets.builtin import builtin
from knn_core.scoring import quick, weight_learning
from knn_core.scoring.assessment import tune_and_assess
from knn_core.scoring.cross_validation import cross_validate
from knn_core.scoring.diagnosis import OutOfFold
from knn_core.scoring.study import Study
from knn_core.scoring.tuning import tune_rows, tune_study
from knn_core.support.progress import Progress
from tests import peers

WEIGHTS = {"a": 2.5, "b": 0, "colour": 3, "size": 0.5}


def friedman(rows=400):
    X, y = make_friedman1(rows, 12, noise=1, random_state=0)
    return Dataset.from_table(pd.DataFrame(X).add_prefix("x").assign(y=y), "y")


def test_a_model_with_weights_is_still_a_plain_value():
    model = Model(feature_weights=WEIGHTS, threshold=np.float64(0.2), positive=np.int64(1))
    again = replace(model, feature_weights=dict(reversed(WEIGHTS.items())))
    assert model == again != Model() and hash(model) == hash(again)
    assert model == pickle.loads(pickle.dumps(model))
    assert model == Model(**json.loads(json.dumps(model.record())))
    assert model == eval(repr(model))
    assert model.feature_weights == WEIGHTS and model.plain() == Model()
    with pytest.raises(TypeError):
        model.feature_weights["a"] = 1


@pytest.mark.parametrize(
    "options",
    [
        *({"feature_weights": {"a": bad}} for bad in (-1, np.nan, np.inf, "2", None)),
        {"feature_weights": [1, 2]},
        *({"threshold": bad} for bad in (-0.1, 30, np.nan, "half")),
        {"positive": []},
    ],
)
def test_impossible_settings_are_refused(options):
    with pytest.raises(InputError):
        Model(**options)


def test_a_weight_for_a_misspelt_column_is_refused():
    wine, model = builtin("wine"), Model(feature_weights={"alchohol": 2})
    for call in (lambda: assess(wine, model), lambda: predict_table(wine, wine.X, model)):
        with pytest.raises(InputError, match="alchohol"):
            call()


@pytest.mark.parametrize("metric", ["euclidean", "manhattan"])
def test_weights_multiply_the_encoded_columns_in_scores_and_predictions(metric):
    X, y = peers.mixed_table("regression")
    X = X.assign(size=["S", "L"] * 45, colour=X.colour.fillna("red"))
    by_encoded = np.array([2.5, 0, 1, 1, 3, 3, 3, 0.5, 0.5])
    weigh = FunctionTransformer(lambda points: points * by_encoded)
    peer = peers.pipeline(X, "regression", between=weigh, metric=metric)
    dataset = Dataset.from_table(X.assign(y=y), "y", roles={"size": "category"})
    model, study = Model(metric=metric, feature_weights=WEIGHTS), Study.of(dataset)
    theirs = [
        peer.fit(X.iloc[train], y[train]).score(X.iloc[scored], y[scored])
        for train, scored in study.split.folds()
    ]
    np.testing.assert_allclose(assess(dataset, model).evaluation.scores, theirs)
    assert quick.QuickScore(study).score(model) == pytest.approx(np.mean(theirs))
    new = X.assign(c=X.c + 0.05)
    ours = predict_table(dataset, new, model).answers.iloc[:, 0]
    np.testing.assert_allclose(ours, peer.fit(X, y).predict(new))


def test_with_every_weight_at_zero_the_score_is_the_baseline():
    wine = builtin("wine")
    found = assess(wine, Model(feature_weights=dict.fromkeys(wine.X, 0)))
    assert found.score == pytest.approx(found.baseline)


def test_a_quick_score_of_a_sample_says_so_and_is_near(monkeypatch):
    study = Study.of(friedman(2000))
    assert not quick.QuickScore(study).note
    monkeypatch.setattr(quick, "MOST_SCORED", 600)
    sampled = quick.QuickScore(study)
    assert "600 rows" in sampled.note
    assert sampled.score(Model()) == pytest.approx(cross_validate(study, Model()).score, abs=0.05)


@pytest.mark.parametrize("classes", [0, 3])
@pytest.mark.parametrize("forward", [False, True])
def test_the_slope_is_that_of_the_smooth_vote(classes, forward):
    random = np.random.default_rng(0)
    cells = np.float32([*random.normal(size=(2, 30)), 2 * random.integers(4, size=30)])
    caps, keys = np.float32([1e6, 1e6, 2]), random.integers(6, size=30, dtype=np.int32)
    values = np.float32(np.ones(30) if classes else random.normal(size=30))
    truth = np.repeat(np.eye(3), 10, axis=0) if classes else values[:, None]
    gaps = np.minimum(abs(cells.T[:, None] - cells.T), caps)
    word_gaps = np.float32(random.uniform(0, 2, (1, 30, 30)))
    gaps = np.dstack([gaps, *word_gaps])
    heard = keys[:, None] > keys if forward else keys[:, None] != keys
    asked = np.flatnonzero(heard.any(axis=1))

    def error(weights):
        says = (np.exp(-gaps @ weights) * heard)[asked]
        return ((says @ truth / says.sum(1, keepdims=True) - truth[asked]) ** 2).sum(1).mean()

    at = np.array([0.2, 0.3, 0.1, 0.2])
    expected = [(error(at + step) - error(at - step)) / 2e-4 for step in np.eye(4) * 1e-4]
    starts = np.array([0, 10, 20, 30] if classes else [0, 30])
    found = weight_learning._gradient(
        cells, caps, word_gaps[:, asked], values, starts, keys, forward, np.float32(at), asked
    )
    np.testing.assert_allclose(found, expected, atol=0.1 * np.abs(expected).max())


def test_tuning_finds_the_columns_that_matter():
    dataset = friedman()
    model = tune(dataset)
    weights = list(model.feature_weights.values())
    assert list(model.feature_weights) == list(dataset.X) and model == tune(dataset)
    # The fourth and fifth are linear, and so are left to the adjustment.
    assert model.adjusted and min(weights[:3]) > 0.2 > max(weights[3:])
    assert assess(dataset, tuned=True).score > assess(dataset).score + 0.15


@pytest.mark.parametrize("column", ["noise", "a"])
def test_without_scaling_a_columns_units_do_not_spoil_the_tuned_model(column):
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(400, 4)), columns=["a", "b", "c", "noise"])
    table["y"] = 2 * np.sin(2 * table.a) + 2 * table.b + random.normal(0, 0.1, 400)
    table[column] *= 10_000
    dataset = Dataset.from_table(table, "y")
    model = tune(dataset, Model(scaling="none"))
    assert model.scaling == "none" and max(model.feature_weights.values()) == 1
    assert assess(dataset, model).score > 0.95


def test_a_column_that_the_start_leaves_out_stays_out():
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(200, 4)), columns=["a", "b", "c", "y"])
    table["leak"] = table.y + random.normal(0, 0.05, 200)
    start = Model(feature_weights={"leak": 0})
    dataset = Dataset.from_table(table, "y", roles={"leak": "numeric"})
    assert assess(dataset, start, tuned=True).score < 0.1 < 0.9 < assess(dataset, tuned=True).score
    assert tune(dataset, start).feature_weights["leak"] == 0
    table["y"] += 3 * table.a.abs() + 3 * table.b
    model = tune(Dataset.from_table(table, "y", roles={"leak": "numeric"}), start)
    assert model.adjusted and model.feature_weights["leak"] == 0 < model.feature_weights["c"]


def test_tuning_weighs_a_category_as_one_column():
    random = np.random.default_rng(0)
    table = pd.DataFrame({name: random.choice(list("pqrs"), 300) for name in "abcdef"})
    table["x"] = random.normal(size=300)
    y = table.x + 2 * (table.c == "q") + random.normal(0, 0.2, 300) > 0.5
    weights = dict(tune(Dataset.from_table(table.assign(y=y), "y")).feature_weights)
    assert min(weights.pop("c"), weights.pop("x")) > 3 * max(weights.values())


def test_random_labels_score_the_baseline_and_mostly_keep_equal_weights():
    leads, equal = [], []
    for seed in range(6):
        random = np.random.default_rng(seed)
        X, y = random.normal(size=(150, 20)), random.permutation(150) % 2
        found = tune_and_assess(Study.from_columns(X, y, "classification"))
        leads.append(found.assessment.score - found.assessment.baseline)
        equal += [set(model.feature_weights.values()) == {1} for model in found.fold_models]
    assert abs(np.mean(leads)) < 0.05 and np.mean(equal) > 0.8


def test_columns_that_matter_alike_keep_equal_weights():
    equal = []
    for seed in range(30):
        random = np.random.default_rng(seed)
        X = random.normal(size=(80, 1)) + random.normal(size=(80, 4))
        model = tune_study(Study.from_columns(X, X.mean(1) + random.normal(size=80), "regression"))
        equal.append(set(model.feature_weights.values()) == {1})
    assert np.mean(equal) > 2 / 3


def test_tuning_adjusts_a_sum_of_many_columns_and_not_a_step():
    random = np.random.default_rng(0)
    X, noise = random.normal(size=(300, 8)), random.normal(0, 0.1, 300)
    study = Study.from_columns(X, X.sum(axis=1) + 3 * (X[:, 0] > 0) + noise, "regression")
    model = tune_study(study)
    assert model.adjusted and cross_validate(study, model).score > 0.95
    assert min(model.feature_weights.values()) > 0  # or the trend would lose that column
    step = Study.from_columns(X, 5.0 * (X[:, 0] > 0) * (X[:, 1] > 0) + noise, "regression")
    model = tune_study(step)
    assert not model.adjusted and min(model.feature_weights.values()) == 0


@pytest.mark.parametrize("task", ["classification", "regression"])
def test_tuning_ranks_the_skewed_column_whose_order_matters(task):
    random = np.random.default_rng(0)
    logs = pd.DataFrame(random.normal(size=(400, 2)), columns=["income", "age"])
    X, y = logs.assign(income=np.exp(4 * logs.income)), logs.income + logs.age
    y = y > 0 if task == "classification" else y
    assert tune_study(Study.from_columns(X, y, task)).ranked == ("income",)
    assert tune_study(Study.from_columns(logs, y, task)).ranked == ()


def test_a_wide_short_table_keeps_the_plain_model_unless_a_column_stands_out():
    plain, y = [], np.arange(50) % 2
    for seed in range(12):
        X = np.random.default_rng(seed).normal(size=(50, 100)) + 0.55 * y[:, None]
        model = tune_study(Study.from_columns(X, y, "classification"))
        plain.append(model.plain() == Model() and set(model.feature_weights.values()) == {1})
    assert np.mean(plain) >= 0.75
    X = np.random.default_rng(0).normal(size=(50, 100))
    X[:, 7] += 6 * y
    assert tune_study(Study.from_columns(X, y, "classification")).feature_weights[8] < 0.5


def test_the_choice_sees_no_row_but_those_it_is_given():
    study = Study.of(friedman(200))
    rows = study.split.fold(0).train
    others = np.setdiff1d(np.arange(200), rows)
    before = tune_rows(study, rows, Model())
    study.features.numbers[others] *= -7
    spoilt = replace(study.target, values=study.target.values.copy())
    spoilt.values[others] = 1e6
    assert tune_rows(replace(study, target=spoilt), rows, Model()) == before


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("keeping", ["groups", "times"])
def test_a_column_that_only_finds_relatives_leads_only_while_they_are_mixed(keeping, seed):
    random = np.random.default_rng(seed)
    who = np.repeat(np.arange(60), 20)
    X = pd.DataFrame({"x": random.normal(size=1200), "mark": random.permutation(60)[who]})
    y = X.x.abs() + 0.6 * random.normal(size=60)[who]  # curved, so that x needs a weight
    mixed = tune_study(Study.from_columns(X, y, "regression")).feature_weights
    apart = tune_study(Study.from_columns(X, y, "regression", **{keeping: who})).feature_weights
    assert mixed["mark"] > 2 * mixed["x"] and apart["mark"] <= apart["x"]


def test_the_job_fills_in_and_ends_with_what_tune_and_assess_give():
    dataset, shown, done = friedman(200), [], []
    study = Study.of(dataset)
    found = tune_and_assess(study, progress=Progress(done.append, shown.append))
    assert found.model == tune(dataset)
    assert found.assessment.score == assess(dataset, tuned=True).score == np.mean(found.scores)
    assert [len(step.scores) for step in shown] == [0, 0, 1, 2, 3, 4, 5]
    assert not shown[0].chosen and shown[1].chosen and shown[-1].assessment is None
    assert min(np.diff(done)) > -1e-9 and done[-1] == pytest.approx(1)
    rows = OutOfFold.of(study, found.fold_models)
    np.testing.assert_array_equal(rows.predicted, found.assessment.evaluation.predicted)


@pytest.mark.parametrize("task", ["classification", "regression"])
@pytest.mark.parametrize("rows", [4, 5, 7, 12, 40])
@pytest.mark.parametrize("kind", ["plain", "constant", "huge", "timed"])
@pytest.mark.filterwarnings("error")
def test_any_table_that_can_be_scored_can_be_tuned(task, rows, kind):
    rows += 4 * (kind == "timed")
    random = np.random.default_rng(rows)
    X = random.normal(size=(rows, 3)) * {"constant": [1, 0, 0], "huge": 1e100}.get(kind, 1)
    y = np.arange(rows) % 2 if task == "classification" else random.normal(size=rows)
    y = y * 1e100 if kind == "huge" else y
    times = np.arange(rows) * 1.0 if kind == "timed" else None
    found = tune_and_assess(Study.from_columns(X, y, task, times=times))
    assert np.isfinite(found.assessment.score) and max(found.model.feature_weights.values()) == 1
