"""Tuning, weights, rivals, thresholds and mistakes."""

import threading

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import confusion_matrix, precision_recall_curve, roc_curve
from sklearn.model_selection import cross_val_predict, cross_val_score, train_test_split
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

from knn_core import Model, assess, tune
from knn_core.datasets import Dataset
from knn_core.scoring import assessment
from knn_core.table import read_table
from pages.your_data.state import OTHER_MODELS, THRESHOLDS
from tests import scripts
from tests.driver import ROOT
from tests.pages.your_data.analyst import Analyst

pytestmark = pytest.mark.slow

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(400, 8)).round(4)
AMOUNT = (X[:, 0] + X[:, 1] ** 2 + RANDOM.normal(size=400) / 3).round(4)
KINDS = np.where(np.median(AMOUNT) < AMOUNT, "high", "low")
RARE = np.where(np.quantile(AMOUNT, 0.93) < AMOUNT, "fault", "fine")


def table(y):
    return pd.DataFrame(X, columns=list("abcdefgh")).assign(label=y)


def training(y):
    strata = None if y is AMOUNT else y
    return train_test_split(np.arange(400), test_size=0.3, random_state=0, stratify=strata)[0]


def peer(k=5, weights=1, kind=KNeighborsClassifier):
    return make_pipeline(StandardScaler(), FunctionTransformer(lambda X: X * weights), kind(k))


def out_of_fold(y, model, method="predict"):
    rows = training(y)
    return rows, cross_val_predict(model, X[rows], y[rows], method=method)


def test_the_tuned_model_is_reported_by_its_nested_score_and_can_be_undone():
    dataset, analyst = Dataset.from_table(table(KINDS)), Analyst(table(KINDS))
    before, honest = analyst.score, round(assess(dataset, tuned=True).score, 3)
    model = tune(dataset)
    assert analyst.press("search", "Find").space.model == model
    assert analyst.score == honest > before and "With tuning repeated" in analyst.words("lead")
    assert analyst.press("pointers", "See the weights").table("columns")[0][0] in ("a", "b")

    said = analyst.slide("k", model.k + 1).words("lead")
    assert (
        said.startswith("The score may be too high")
        and f"the tuned model scores {honest:.3f}" in said
    )
    assert analyst.slide("k", model.k).score == honest
    assert analyst.press("tuned", "plain model").space.model == Model() and analyst.score == before


def test_a_tuned_models_mistakes_are_those_of_its_nested_score():
    analyst = Analyst(table(KINDS)).press("search", "Find")
    saved = read_table(analyst.press("out-of-fold", "List").press("mistakes", "Download").saved())
    right = saved["actual label"] == saved["predicted label"]
    assert round(right.groupby(saved["fold"]).mean().mean(), 3) == analyst.score
    row, _, predicted, _ = analyst.press("out-of-fold", "List").table("mistakes")[0]
    assert "tuned without that row" in analyst.words("pointers")
    said = analyst.press("mistakes", row).words("answer")
    k = len(analyst.table("neighbours")) - 1
    assert (
        f"row {row}, KNN predicts {predicted}" in said and f"tuned on them, with k = {k}," in said
    )
    assert "other folds" not in analyst.press("answer", "Use all").words("answer")
    assert len(analyst.table("neighbours")) - 1 == analyst.space.model.k


def test_a_search_fills_in_and_once_stopped_claims_no_nested_score(monkeypatch):
    reached, go_on, real = threading.Event(), threading.Event(), assessment.assess_tuned

    def held_up(*args):
        reached.set()
        go_on.wait(60)
        return real(*args)

    monkeypatch.setattr(assessment, "assess_tuned", held_up)
    analyst = Analyst(table(KINDS))
    analyst.at_once({"element": "search", "sent": "start"})
    assert reached.wait(60)
    job = next(job for job in analyst.space.jobs.values() if not job.done)
    assert "0 of 5 folds" in analyst.at_once().words("searching")
    assert "being computed" in analyst.at_once().words("lead")
    analyst.at_once({"element": "search", "sent": "stop"})
    go_on.set()
    assert job.over.wait(60) and job.stopped
    assert analyst.run().words("lead").startswith("The score may be too high")
    assert "With tuning repeated" not in analyst.said and "Find the best" in analyst.words("search")


def test_a_model_that_is_chosen_while_another_page_is_open_is_adopted_there(monkeypatch):
    model, go_on, real = (
        tune(Dataset.from_table(table(KINDS))),
        threading.Event(),
        assessment.tune_rows,
    )
    monkeypatch.setattr(assessment, "tune_rows", lambda *args: go_on.wait(60) and real(*args))
    analyst = Analyst(table(KINDS)).at_once({"element": "search", "sent": "start"})
    analyst.app.session_state.page = "choosing_k", str(ROOT / "pages/choosing_k/page.py")
    analyst.app.run()
    assert analyst.space.model == Model() != model
    go_on.set()
    assert analyst.send().space.model == model
    assert "With tuning repeated" in analyst.go_to("your_data").words("lead")


def test_the_work_on_a_model_comes_back_with_its_target_or_its_column():
    analyst = Analyst(table(KINDS), "Columns").press("search", "Find")
    model, said = analyst.space.model, analyst.words("lead")
    assert analyst.use("Target", "h").space.model == Model()
    assert analyst.use("Target", "label").space.model == model and analyst.words("lead") == said
    assert analyst.use("Data", "iris").use("Data", "upload").words("lead") == said
    analyst.open("Columns").fill("columns", "b", True).press("roles", "ignored")
    assert "b" not in analyst.space.model.feature_weights and "may be too high" in analyst.words(
        "lead"
    )
    assert analyst.undo().space.model == model and analyst.words("lead") == said

    analyst.press("tuned", "plain model").fill("columns", "Weight of a", "0")
    model = analyst.open(THRESHOLDS).slide("threshold", 0.3).space.model
    assert analyst.use("Target", "h").space.model == Model()
    assert analyst.undo().space.model == model
    assert "uses 8 numeric features (1 with weight 0)" in analyst.open("Score").said


def test_the_score_and_a_rows_neighbours_follow_a_weight_while_it_is_held():
    analyst, rows = Analyst(table(KINDS), "Columns"), training(KINDS)
    weights = np.array([2, 1, 0, 1, 1, 1, 1, 1])
    for number, (name, weight) in enumerate((("a", "2"), ("c", "0")), analyst.sent + 1):
        sent = [{"weigh": name}, weight]
        analyst.at_once({"element": "columns", "sent": sent, "held": True, "number": number})
    score = round(cross_val_score(peer(5, weights), X[rows], KINDS[rows]).mean(), 3)
    assert analyst.score == score and "may be too high" in analyst.words("lead")
    first, *others = np.sort(rows)
    model = peer(5, weights).fit(X[others], KINDS[others])
    (near,) = model[-1].kneighbors(model[:-1].transform(X[[first]]))[1]
    assert [int(line[0]) - 1 for line in analyst.table("neighbours")[1:]] == [
        others[n] for n in near
    ]
    analyst.send({"element": "columns", "sent": sent, "number": number + 1})
    assert analyst.score == score and "The baseline always predicts" in analyst.words("lead")
    assert analyst.press("roles", "Equal feature weights").space.model == Model()


def test_the_rivals_share_knns_folds_and_knn_follows_k():
    analyst, rows = (
        Analyst(table(KINDS)[["a", "b", "label"]], OTHER_MODELS).slide("k", 9),
        training(KINDS),
    )
    scores = analyst.numbers("other-models")
    linear = make_pipeline(StandardScaler(), LogisticRegression())
    for name, model in (("KNN", peer(9)), ("linear model", linear)):
        assert np.allclose(scores[name], cross_val_score(model, X[rows, :2], KINDS[rows]))
    assert "is better than the linear model" in analyst.words("comparison")
    assert f"random forest ({scores['random forest'].mean():.3f})" in analyst.words("comparison")


def test_a_rare_class_is_scored_by_auc_and_everything_obeys_its_threshold():
    analyst = Analyst(table(RARE), k=15)
    rows, shares = out_of_fold(RARE, peer(15), "predict_proba")
    auc = cross_val_score(peer(15), X[rows], RARE[rows], scoring="roc_auc").mean()
    assert f"ROC AUC of {auc:.3f}" in analyst.words("lead")
    faulty, shares = RARE[rows] == "fault", shares[:, 0]
    analyst.press("pointers", "Set a threshold").show_more_figures()
    alarms, recall, thresholds = roc_curve(faulty, shares, drop_intermediate=False)
    curves = analyst.numbers("roc")
    assert np.allclose(curves[["false positive rate", "recall"]], np.c_[alarms, recall][1:])
    assert np.allclose(curves["precision"], precision_recall_curve(faulty, shares)[0][-2::-1])

    analyst.point("roc", (0.0, 0.0), (alarms[-3], recall[-3]))
    assert thresholds[-2] < analyst.space.model.threshold <= thresholds[-3]
    for threshold in (analyst.space.model.threshold, 0.05):
        counts = analyst.slide("threshold", threshold).numbers("confusion-matrix").iloc[:, 1:3]
        np.testing.assert_array_equal(counts, confusion_matrix(~faulty, shares < threshold))
    new = pd.DataFrame(X[:30] + 0.1, columns=list("abcdefgh"))
    votes = peer(15).fit(X, RARE).predict_proba(new.to_numpy())[:, 0]
    shown = analyst.predict(new.to_csv(index=False).encode()).table("predictions")
    assert [line[0] == "fault" for line in shown] == list(votes >= 0.05) != list(votes > 0.5)
    assert analyst.open(THRESHOLDS).press("threshold", "majority").space.model.threshold is None


def test_the_exported_script_obeys_the_weights_and_the_threshold():
    analyst = Analyst("breast cancer", "Columns", k=9).fill("columns", "Weight of mean area", "0")
    analyst.open(THRESHOLDS).slide("threshold", 0.2).open("Score").press("test", "Show")
    scores = scripts.plain(analyst, "your_data")
    assert scores["Cross-validated accuracy"] == f"{analyst.score:.3f}"
    assert f"at k = 9 {scores['Test accuracy']}" in analyst.words("test")


def test_a_cell_lists_its_rows_surest_first_and_each_opens_the_neighbours_that_voted():
    analyst = Analyst(table(KINDS)).point("confusion-matrix", (1.2, -0.1))
    rows, shares = out_of_fold(KINDS, peer(), "predict_proba")
    wrong = (KINDS[rows] == "high") & (shares[:, 1] > 0.5)
    expected = sorted(zip(-shares[wrong, 1].round(9), rows[wrong] + 1, strict=True))
    shown = analyst.table("mistakes") + analyst.press("mistakes", "Next").table("mistakes")
    assert f"{wrong.sum()} rows of class “high” predicted as “low”" in analyst.words("mistakes")
    assert [(line[3], int(line[0])) for line in shown] == [
        (f"{-s:.0%}", n) for s, n in expected[:16]
    ]
    row, _, _, share = shown[-1]
    assert f"row {row}, KNN predicts low" in analyst.press("mistakes", row).words("answer")
    assert analyst.show_more_figures().bars("share-of-vote")["low"] == share


def test_a_far_point_is_listed_among_the_worst_errors():
    rows, predicted = out_of_fold(AMOUNT, peer(kind=KNeighborsRegressor))
    worst = np.argsort(-np.abs(predicted - AMOUNT[rows]))
    place = AMOUNT[rows[worst[10]]], predicted[worst[10]]
    analyst = Analyst(table(AMOUNT)).point("predicted-against-actual", place)
    assert [int(line[0]) - 1 for line in analyst.table("mistakes")] == list(rows[worst[8:16]])
    saved = read_table(analyst.press("mistakes", "Download").saved()).set_index("row")
    assert np.allclose(saved.loc[rows + 1, "predicted label"], predicted)
    errors = [float(line[3].replace("−", "-")) for line in analyst.table("mistakes")]
    assert np.allclose(errors, saved.loc[rows[worst[8:16]] + 1, "error"], rtol=1e-3)
    assert min(errors) < 0


@pytest.mark.parametrize(
    "text",
    [
        "x,kind / 1,a / 2,b / 3,a / 7,b",
        "x,y,value / 1,5,2.5 / 2,5,3.5 / 4,5,1.5 / 9,5,0.5 / 7,5,4.5",
        "cap,stem,safe / x,s,no / x,y,yes / b,s,yes / b,y,no / c,s,no / c,y,yes",
        "when,x,label"
        + "".join(f" / 2024-01-{n + 1:02},{n // 2 + n % 3},{n > 9}" for n in range(28)),
    ],
)
def test_awkward_tables_are_tuned_compared_and_listed(text):
    analyst = Analyst(text).press("search", "Find")
    assert "With tuning repeated" in analyst.words("lead")
    assert "first" in analyst.press("out-of-fold", "List").words("mistakes")
    assert "random forest" in analyst.open(OTHER_MODELS).words("comparison")
    if "value" not in text:
        said = analyst.open(THRESHOLDS).press("threshold", "Suggest").words("threshold")
        assert "% of the vote" in said and "threshold" in analyst.open("Neighbours").words("answer")
