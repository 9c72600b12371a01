from dataclasses import replace

import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier, cross_val_score
from sklearn.pipeline import make_pipeline

from knn_core import Model
from knn_core.scoring import other_models
from knn_core.scoring.cross_validation import cross_validate
from knn_core.scoring.splits import some_rows
from knn_core.scoring.study import Study
from knn_core.support.progress import Progress
from tests import peers


@pytest.mark.parametrize("measure", ["accuracy", "r2", "roc_auc"])
def test_the_other_models_are_scikit_learns_on_the_same_folds(measure, monkeypatch):
    monkeypatch.setattr(other_models, "TREES", 7)
    task = "regression" if measure == "r2" else "classification"
    X, y = peers.mixed_table("classification" if measure == "accuracy" else "regression")
    y = y > np.quantile(y, 0.87) if measure == "roc_auc" else y
    study = Study.from_columns(X, y, task, folds=3)
    found = other_models.score_other_models(study)
    kinds = LogisticRegression(max_iter=1000), RandomForestClassifier(7, random_state=0)
    if measure == "r2":
        kinds = None, RandomForestRegressor(7, random_state=0)
    assert found.measure == measure and not found.note
    for ours, kind in zip(found.scores.values(), kinds, strict=True):
        if kind is None:
            theirs = [ridge_score(X, y, *fold) for fold in study.split.folds()]
        else:
            peer = make_pipeline(peers.preparation(X), kind)
            theirs = cross_val_score(peer, X, y, cv=study.split.folds(), scoring=measure)
        np.testing.assert_allclose(ours, theirs)


def ridge_score(X, y, train, scored):
    prepare = peers.preparation(X).fit(X.iloc[train])
    ridge = peers.ridge(prepare.transform(X.iloc[train]), y[train], peers.owners(prepare))
    return ridge.score(prepare.transform(X.iloc[scored]), y[scored])


@pytest.mark.parametrize("task", ["classification", "regression"])
def test_on_a_large_table_a_stated_small_forest_comes_before_the_full_one(task, monkeypatch):
    for name, value in {"TREES": 9, "SMALL_TREES": 3, "SMALL_ROWS": 25, "SLOW_CELLS": 0}.items():
        monkeypatch.setattr(other_models, name, value)
    X, y = peers.mixed_table(task)
    study, shown = Study.from_columns(X, y, task, folds=3), []
    final = other_models.score_other_models(study, Progress(show=shown.append))
    first, folds = shown[-1], study.split.folds()
    kind = RandomForestClassifier if task == "classification" else RandomForestRegressor

    def forest(trees, cv):
        peer = make_pipeline(peers.preparation(X), kind(trees, random_state=0))
        return cross_val_score(peer, X, y, cv=cv)

    samples = [(some_rows(train, 25), scored) for train, scored in folds]
    assert list(first.scores) == ["linear model", "small random forest"]
    np.testing.assert_allclose(first.scores["small random forest"], forest(3, samples))
    assert "3 trees, and uses 25 training rows" in first.provisional
    assert list(final.scores) == ["linear model", "random forest"] and not final.provisional
    np.testing.assert_allclose(final.scores["random forest"], forest(9, folds))


@pytest.mark.parametrize("gap", [-0.1, 0, 0.1])
def test_knn_is_never_said_to_match_or_beat_the_small_forest(gap):
    knn = cross_validate(Study.from_columns(*peers.mixed_table(), "classification"), Model())
    knn = replace(knn, scores=np.array([0.7, 0.8, 0.6, 0.7, 0.7]))
    scores = {"linear model": knn.scores - 0.2, "small random forest": knn.scores + gap}
    forest, line = f"the small random forest ({0.7 + gap:.3f})", "the linear model (0.500)"
    expected = f"is worse than {forest}. It is better than {line}."
    if gap <= 0:
        expected = (
            f"is better than {line}. It is not clearly worse than {forest}, but it may be worse "
            "than the full forest."
        )
    said = other_models.OtherModels("accuracy", scores).sentence(knn)
    assert said == f"On these folds, KNN scores 0.700. It {expected}"


def test_a_difference_is_called_only_when_the_folds_agree():
    knn = cross_validate(Study.from_columns(*peers.mixed_table(), "classification"), Model())
    knn = replace(knn, scores=np.array([0.7, 0.8, 0.6, 0.7, 0.7]))
    steady, erratic = np.array([0.05, 0.04, 0.06, 0.05, 0.05]), np.array([0.2, -0.1, 0.2, 0, 0])
    found = other_models.OtherModels(
        "accuracy", {"line": knn.scores + erratic, "wood": knn.scores + steady}
    )
    assert found.sentence(knn) == (
        "On these folds, KNN scores 0.700. It is worse than the wood (0.750). It is not clearly "
        "different from the line (0.760)."
    )
    assert "better than" in replace(found, scores={"wood": knn.scores - steady}).sentence(knn)


def test_other_models_that_learn_from_a_sample_say_so(monkeypatch):
    monkeypatch.setattr(other_models, "TREES", 2)
    monkeypatch.setattr(other_models, "MOST_ROWS", 20)
    study = Study.from_columns(*peers.mixed_table(), "classification")
    found = other_models.score_other_models(study)
    assert "20" in found.note and "more training" in found.sentence(cross_validate(study, Model()))


def test_a_threshold_applies_to_the_other_models_as_scikit_learn_applies_it():
    X, y = peers.mixed_table("regression")
    y = y > np.quantile(y, 0.6)
    study = Study.from_columns(X, y, "classification", folds=3)
    found = other_models.score_other_models(study)
    line = make_pipeline(peers.preparation(X), LogisticRegression(max_iter=1000))
    peer = FixedThresholdClassifier(line, threshold=0.1, pos_label=True)
    theirs = cross_val_score(peer, X, y, cv=study.split.folds(), scoring="accuracy")
    np.testing.assert_allclose(found.at(0.1).scores["linear model"], theirs)
    assert not np.allclose(found.scores["linear model"], theirs)
