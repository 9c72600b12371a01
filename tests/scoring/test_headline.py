"""A regression's headline and cautions, which are in the target's units."""

import numpy as np
import pytest
from sklearn.dummy import DummyRegressor
from sklearn.model_selection import cross_val_score

from knn_core import Model
from knn_core.scoring.assessment import assess_ks
from knn_core.scoring.curves import baseline
from knn_core.scoring.measures import MEASURES
from knn_core.scoring.quick import QuickScore
from knn_core.scoring.study import Study
from tests import peers


def assessed(study, model=Model()):  # noqa: B008
    return assess_ks(study, model, [model.k]).at(model.k)


def test_the_typical_errors_are_scikit_learns_rmse_and_the_score_is_still_r2():
    X, y = peers.mixed_table("regression")
    study = Study.from_columns(X, y, "regression")
    knn, folds = peers.pipeline(X, "regression"), study.split.folds()
    own, guess = (
        -cross_val_score(peer, X, y, cv=folds, scoring="neg_root_mean_squared_error").mean()
        for peer in (knn, DummyRegressor())
    )
    result, r2 = assessed(study), cross_val_score(knn, X, y, cv=folds).mean()
    assert result.score == pytest.approx(r2)
    assert result.headline == (
        f"With k = 5, KNN predicts “the target” with a typical error (RMSE) of {own:.2f}. "
        f"The baseline always predicts the mean, and its error is {guess:.2f}. "
        f"KNN has a cross-validated R² of {r2:.3f}."
    )


def test_under_a_trend_guessing_has_an_r2_of_zero_and_is_judged_by_its_errors():
    times = np.arange(300.0)
    y = times + np.random.default_rng(0).normal(size=300)
    study = Study.from_columns(times[:, None], y, "regression", times=times)
    assert cross_val_score(DummyRegressor(), y[:, None], y, cv=study.split.folds()).mean() < -20
    result = assessed(study)
    assert result.baseline == baseline(study, "r2") == 0 > result.score
    assert result.evaluation.beats_baseline
    assert [caution[:13] for caution in result.cautions] == ["R² is below 0"]


def test_noise_in_tiny_folds_is_not_called_better_than_guessing():
    for seed in range(20):
        X, y = np.random.default_rng(seed).normal(size=(2, 11, 1))
        result = assessed(Study.from_columns(X, y[:, 0], "regression"))
        assert result.baseline == 0 and "no better than the baseline" in result.cautions[0]


@pytest.mark.parametrize("task", ["classification", "regression"])
def test_a_quick_score_has_the_same_headline(task):
    study = Study.from_columns(*peers.mixed_table(task), task)
    model = Model(3, feature_weights={"a": 0.3})
    assert QuickScore(study).headline(model) == assessed(study, model).headline


def test_a_negative_score_has_a_minus_sign_on_screen_and_a_hyphen_in_scripts():
    r2 = MEASURES["r2"]
    assert (r2.text(-0.25), r2.printed(-0.25), r2.text(-0.0001)) == ("−0.250", "-0.250", "0.000")
