import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.datasets import make_classification
from sklearn.model_selection import StratifiedKFold, cross_val_predict

from knn_core import Dataset, InputError, Model, assess, explain, k_curve, predict_table, read_table
from knn_core.datasets.builtin import builtin
from knn_core.scoring.assessment import assess_ks
from knn_core.scoring.cross_validation import cross_validate
from knn_core.scoring.diagnosis import Confusion, OutOfFold, Thresholds
from knn_core.scoring.measures import measures_for
from knn_core.scoring.study import Study
from knn_core.support.target import Target
from tests import peers

X, Y = make_classification(500, 6, weights=[0.93], random_state=1)
X = pd.DataFrame(X).add_prefix("x")
RARE = Dataset.from_table(X.assign(y=np.where(Y, "fault", "fine")), "y")  # the rare one sorts first
STUDY = Study.of(RARE)
TRAIN = STUDY.split.train


def their_shares(**options):
    folds = [[TRAIN.searchsorted(rows) for rows in fold] for fold in STUDY.split.folds()]
    peer = peers.pipeline(X, **options)
    return cross_val_predict(peer, X.iloc[TRAIN], Y[TRAIN], cv=folds, method="predict_proba")[:, 1]


@pytest.mark.parametrize(
    ("sizes", "leader"),
    [
        ((97, 903), "roc_auc"),
        ((70, 30), "accuracy"),
        ((99, 1), "accuracy"),
        ((200, 200, 15), "balanced_accuracy"),
        ((200, 200, 2), "accuracy"),
        ((30,) * 26, "accuracy"),
    ],
)
def test_a_measure_that_sees_a_rare_class_leads(sizes, leader):
    target = Target.of(np.repeat(range(len(sizes)), sizes), "classification")
    assert measures_for(target)[0] == leader


@pytest.mark.parametrize("weights", ["uniform", "distance"])
@pytest.mark.parametrize("measure", ["roc_auc", "average_precision", None])
def test_curves_by_shares_are_scikit_learns(measure, weights):
    cv, ks = StratifiedKFold(3), [1, 5, 100]
    curve = k_curve(X, RARE.y, ks, task="classification", cv=cv, measure=measure, weights=weights)
    scorer = metrics.get_scorer(measure or "accuracy")
    for k, ours in zip(ks, curve.scores.T, strict=True):
        peer = peers.pipeline(X, n_neighbors=k, weights=weights)
        theirs = [
            scorer(peer.fit(X.iloc[train], Y[train]), X.iloc[scored], Y[scored])
            for train, scored in cv.split(X, Y)
        ]
        np.testing.assert_allclose(ours, theirs)


@pytest.mark.parametrize(("k", "threshold"), [(10, 0.3), (3, 1 / 3), (10, 0), (3, 1)])
def test_everything_obeys_a_threshold_which_a_share_may_just_reach(k, threshold):
    shares, model = their_shares(n_neighbors=k), Model(k, threshold=threshold)
    theirs = shares >= threshold
    moved = assess_ks(STUDY, Model(), [3, 10]).at(k, threshold).evaluation
    np.testing.assert_allclose(moved.shares, shares)
    for result in (moved, cross_validate(STUDY, model), OutOfFold.of(STUDY, model)):
        np.testing.assert_array_equal(result.predicted == 0, theirs)

    confusion, curves = Confusion.of(moved, 2), Thresholds.of(moved)
    expected = metrics.precision_score(Y[TRAIN], theirs), metrics.recall_score(Y[TRAIN], theirs)
    assert (confusion.precision[0], confusion.recall[0]) == pytest.approx(expected)
    at = curves.place(threshold)
    assert (curves.precision[at], curves.recall[at]) == pytest.approx(expected)

    new = X[:80] + 0.1
    fitted = peers.pipeline(X, n_neighbors=k).fit(X, Y)
    ours = predict_table(RARE, new, model).answers.iloc[:, 0]
    np.testing.assert_array_equal(ours == "fault", fitted.predict_proba(new)[:, 1] >= threshold)


def test_a_moved_threshold_changes_an_accuracy_and_keeps_to_one_class_in_an_even_table():
    random = np.random.default_rng(0)
    study = Study.from_columns(random.normal(size=(61, 2)), np.arange(61) % 2, "classification")
    moved = assess_ks(study, Model(), [5]).at(5, 0.01).evaluation
    direct = cross_validate(study, Model(threshold=0.01))
    np.testing.assert_allclose(moved.scores, direct.scores)
    assert moved.measure == "accuracy" and direct.predicted.mean() > 0.85
    assert cross_validate(study, Model(threshold=0.01, positive=0)).predicted.mean() < 0.15
    with pytest.raises(InputError, match="positive class"):
        cross_validate(study, Model(threshold=0.5, positive="yes"))


def test_the_curves_are_scikit_learns():
    result = cross_validate(STUDY, Model(30, weights="distance"))
    curves = Thresholds.of(result)
    theirs = metrics.roc_curve(Y[TRAIN], result.shares, drop_intermediate=False)
    ours = curves.false_positive_rate, curves.recall, curves.thresholds
    np.testing.assert_allclose(ours, np.array(theirs)[:, 1:])
    precision = metrics.precision_recall_curve(Y[TRAIN], result.shares)[0]
    np.testing.assert_allclose(curves.precision, precision[-2::-1])
    f1 = [metrics.f1_score(Y[TRAIN], result.shares >= t) for t in curves.thresholds[:60]]
    assert curves.suggested == curves.thresholds[np.argmax(f1)]
    thin = curves.thinned(20).thresholds
    assert len(thin) <= 20 and (thin[0], thin[-1]) == (result.shares.max(), result.shares.min())


def test_an_explanation_holds_the_share_to_the_threshold():
    points, labels = np.c_[[1, 2, 3, 3, 9, 9]], ["ok", "ok", "bad", "ok", "ok", "ok"]
    found = explain(points, labels, [0], Model(4, threshold=0.25))
    assert found.sentence() == (
        "KNN predicts bad, because bad has 25% of the vote, which reaches the threshold of 25%."
    )
    assert explain(points, labels, [0], Model(4, threshold=0.252)).sentence() == (
        "KNN predicts ok, because bad has 25.0% of the vote, which is below the threshold of 25.2%."
    )
    assert explain(points, labels, [0], Model(3, threshold=0.3)).by_tie
    assert not explain(points, labels, [0], Model(3, threshold=0.4)).by_tie


def test_a_fold_with_one_class_is_left_out_of_the_auc():
    y = np.isin(np.arange(180), [3, 9, 35, 40, 100, 105, 110])
    X = y[:, None] + np.random.default_rng(0).normal(0, 0.01, (180, 1))
    study = Study.from_columns(X, y, "classification", times=np.arange(180.0))
    result = cross_validate(study, Model())
    assert result.score == 1 and result.baseline == 0.5 and len(result.scores) < 5
    assert "leaves out" in result.notes[0]


def test_mistakes_come_surest_first():
    wine = builtin("wine")
    study = Study.of(wine)
    found = OutOfFold.of(study, Model(scaling="none"))
    table = found.table(wine.rows, wine.target)
    result = cross_validate(study, Model(scaling="none"))
    counts = metrics.confusion_matrix(result.actual, result.predicted)
    np.testing.assert_array_equal(Confusion.of(result, 3).counts, counts)
    cell = table.iloc[found.mistakes(2, 1)]
    assert len(cell) == counts[2, 1] > 3 and cell["share of class_1"].is_monotonic_decreasing
    assert set(wine.y[cell.row - 1]) == {"class_2"}
    assert len(found.mistakes()) == counts.sum() - counts.trace()

    diabetes = builtin("diabetes")
    found = OutOfFold.of(Study.of(diabetes), Model())
    errors = found.table(diabetes.rows, diabetes.target).error.iloc[found.mistakes()]
    assert len(errors) == len(found.rows) and errors.abs().round(9).is_monotonic_decreasing


def test_rare_faults_are_seen(shared_data):
    dataset = Dataset.from_table(read_table(shared_data / "faults" / "rare_faults.csv"))
    found = assess(dataset, tuned=True)
    assert "ROC AUC" in found.headline and found.score > 0.7 and found.baseline == 0.5
