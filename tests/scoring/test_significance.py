import numpy as np
import pytest
from scipy import stats
from sklearn.model_selection import KFold, TimeSeriesSplit

from knn_core import KNNRegressor, Model
from knn_core.scoring.cross_validation import cross_validate
from knn_core.scoring.curves import validation_curves
from knn_core.scoring.significance import clearly_above, size_ratio
from knn_core.scoring.splits import Fold
from knn_core.scoring.study import Study


@pytest.mark.parametrize("count", [2, 5, 40])
def test_without_shared_training_rows_it_is_scipys_paired_t_test(count):
    scores, others = np.random.default_rng(count).normal(size=(2, count))
    p = stats.ttest_rel(scores, others, alternative="greater").pvalue
    assert clearly_above(scores, others, 0, p * 1.001)
    assert not clearly_above(scores, others, 0, p * 0.999)


def test_five_folds_need_one_and_a_half_times_the_tabled_t():
    """With 4 degrees of freedom, t is 2.776 at 5%, and √((1/5 + 1/4) / (1/5)) is 1.5."""
    noise = stats.zscore(np.arange(5.0), ddof=1) * np.sqrt(5)  # its mean has standard error 1
    assert clearly_above(noise + 1.5 * 2.78, 0, 1 / 4)
    assert not clearly_above(noise + 1.5 * 2.77, 0, 1 / 4)


def test_copies_of_a_row_add_no_evidence():
    gains = np.random.default_rng(0).normal(size=30)
    gains += 0.2 - gains.mean()
    assert not clearly_above(gains, 0, 0) and clearly_above(np.tile(gains, 9), 0, 0)
    assert not clearly_above(np.tile(gains, 9), 0, 0, units=np.tile(np.arange(30), 9))


def test_rounding_one_fold_and_huge_scores_mislead_nobody():
    assert not clearly_above([0.1 + 0.2] * 5, [0.3] * 5, 0.25)
    assert not clearly_above([0.9], [0.1], 0.25)
    assert clearly_above([9e200, 8e200, 9e200], [1e200, 1e200, 2e200], 0.25)


def test_folds_in_time_have_a_ratio_of_their_own():
    X = np.random.default_rng(0).normal(size=(600, 2))
    for times, ratio in [(None, 1 / 4), (np.arange(600.0), np.mean(1 / np.arange(1, 6)))]:
        study = Study.from_columns(X, X[:, 0], "regression", times=times)
        assert cross_validate(study, Model()).test_to_train == pytest.approx(ratio)
        assert validation_curves(study, Model(), [1])["r2"].test_to_train == pytest.approx(ratio)


def false_positive_rate(splitter, tables):
    """How often, with the correction and without, one of two equally good models is preferred."""
    folds = [Fold(*rows) for rows in splitter.split(np.arange(120))]
    random, alarms = np.random.default_rng(0), []
    for _ in range(tables):
        X = random.normal(size=(120, 2))
        y = X.sum(axis=1) + random.normal(size=120)
        one, other = (
            [
                np.mean((KNNRegressor(5).fit(x[train], y[train]).predict(x[test]) - y[test]) ** 2)
                for train, test in folds
            ]
            for x in np.hsplit(X, 2)
        )
        ratios = size_ratio(folds), 0
        alarms.append(
            [clearly_above(one, other, r) or clearly_above(other, one, r) for r in ratios]
        )
    return np.mean(alarms, axis=0)


@pytest.mark.parametrize("splitter", [KFold(5), TimeSeriesSplit(5)], ids=["shuffled", "time"])
def test_false_alarms_stay_under_five_in_a_hundred(splitter):
    corrected, plain = false_positive_rate(splitter, 300)
    assert corrected < 0.05 < plain
