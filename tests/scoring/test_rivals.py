from dataclasses import replace

import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import FixedThresholdClassifier, cross_val_score
from sklearn.pipeline import make_pipeline

from knn_core import Model
from knn_core.scoring import rivals
from knn_core.scoring.cross_validation import cross_validate
from knn_core.scoring.study import Study
from tests import peers


@pytest.mark.parametrize("measure", ["accuracy", "r2", "roc_auc"])
def test_the_rivals_are_scikit_learns_on_the_same_folds(measure, monkeypatch):
    monkeypatch.setattr(rivals, "TREES", 7)
    task = "regression" if measure == "r2" else "classification"
    X, y = peers.mixed_table("classification" if measure == "accuracy" else "regression")
    y = y > np.quantile(y, 0.87) if measure == "roc_auc" else y
    study = Study.from_columns(X, y, task, folds=3)
    found = rivals.score_rivals(study)
    kinds = LogisticRegression(max_iter=1000), RandomForestClassifier(7, random_state=0)
    if measure == "r2":
        kinds = Ridge(), RandomForestRegressor(7, random_state=0)
    assert found.measure == measure and not found.note
    for ours, kind in zip(found.scores.values(), kinds, strict=True):
        peer = make_pipeline(peers.preparation(X), kind)
        theirs = cross_val_score(peer, X, y, cv=study.split.folds(), scoring=measure)
        np.testing.assert_allclose(ours, theirs)


def test_a_difference_is_called_only_when_the_folds_agree():
    knn = cross_validate(Study.from_columns(*peers.mixed_table(), "classification"), Model())
    knn = replace(knn, scores=np.array([0.7, 0.8, 0.6, 0.7, 0.7]))
    steady, erratic = np.array([0.05, 0.04, 0.06, 0.05, 0.05]), np.array([0.2, -0.1, 0.2, 0, 0])
    found = rivals.Rivals("accuracy", {"line": knn.scores + erratic, "wood": knn.scores + steady})
    assert found.sentence(knn) == (
        "On these folds, KNN (0.700) does worse than the wood (0.750), and cannot be told apart "
        "from the line (0.760)."
    )
    assert "better than" in replace(found, scores={"wood": knn.scores - steady}).sentence(knn)


def test_rivals_that_learn_from_a_sample_say_so(monkeypatch):
    monkeypatch.setattr(rivals, "TREES", 2)
    monkeypatch.setattr(rivals, "MOST_ROWS", 20)
    study = Study.from_columns(*peers.mixed_table(), "classification")
    found = rivals.score_rivals(study)
    assert "20" in found.note and "more rows" in found.sentence(cross_validate(study, Model()))


def test_a_threshold_applies_to_the_rivals_as_scikit_learn_applies_it():
    X, y = peers.mixed_table("regression")
    y = y > np.quantile(y, 0.6)
    study = Study.from_columns(X, y, "classification", folds=3)
    found = rivals.score_rivals(study)
    line = make_pipeline(peers.preparation(X), LogisticRegression(max_iter=1000))
    peer = FixedThresholdClassifier(line, threshold=0.1, pos_label=True)
    theirs = cross_val_score(peer, X, y, cv=study.split.folds(), scoring="accuracy")
    np.testing.assert_allclose(found.at(0.1).scores["linear model"], theirs)
    assert not np.allclose(found.scores["linear model"], theirs)
