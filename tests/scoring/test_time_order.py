"""In a split by time, no training row is later than a row that it predicts."""

import numpy as np
import pytest

from knn_core import InputError, Model
from knn_core.experiments.inspection import around_row
from knn_core.scoring import tuning
from knn_core.scoring.splits import TEST
from knn_core.scoring.study import Study


def study_in_time(seed):
    """Shuffled rows with shared and missing times, whose groups and copies span the periods."""
    random = np.random.default_rng(seed)
    rows = random.integers(90, 200)
    X, times = (
        random.normal(size=(rows, 3)),
        1.0 * random.integers(20 + 200 * (seed % 2), size=rows),
    )
    X[:20] = X[-20:]
    times[random.random(rows) < 0.03 * (seed % 3)] = np.nan
    y, task = (X[:, 0] > 0, "classification") if seed % 4 < 2 else (X[:, 0], "regression")
    groups = random.integers(2 + seed, size=rows) if seed % 5 else None
    study = Study.from_columns(X, y, task, groups=groups, times=times)
    assert study.copies == 20
    return study, np.nan_to_num(times, nan=-1)


def check(folds, when):
    for fold in folds:
        assert when[fold.train].max() < when[fold.scored].min()


@pytest.mark.parametrize("seed", range(12))
def test_folds_test_rows_resplits_and_samples_learn_from_the_past(seed):
    study, when = study_in_time(seed)
    assert len(study.split.test) == pytest.approx(0.3 * len(when), abs=8)
    for split in [study.split, *map(study.resplit, range(4))]:
        check([*split.folds(), split.fold(TEST)], when)
    sample = study.training_sample(50)
    check(sample.split.folds(), np.nan_to_num(sample.times, nan=-1))


@pytest.mark.parametrize("seed", range(12))
def test_a_row_is_explained_by_the_past(seed):
    study, when = study_in_time(seed)
    for row in range(len(when)):
        voters = study.voters_for(row)
        assert row not in voters and (when[voters] <= when[row]).all()
        assert {*voters} >= {other for other in study.split.train if when[other] < when[row]}


@pytest.mark.parametrize("seed", range(6))
def test_tuning_learns_from_the_past(seed, monkeypatch):
    study, when = study_in_time(seed)
    when, folds, keys = when[study.split.train], [], []
    trials, learner = tuning.Trials, tuning.WeightLearner.of
    monkeypatch.setattr(tuning, "Trials", lambda *given: folds.extend(given[2]) or trials(*given))
    monkeypatch.setattr(
        tuning.WeightLearner, "of", lambda *given: keys.append(given[2]) or learner(*given)
    )
    tuning.tune_study(study)
    check(folds, when)
    hears = keys[0][:, None] > keys[0]
    assert folds and hears.any() and (when[:, None] > when)[hears].all()


def test_the_earliest_row_has_nothing_to_be_predicted_from():
    times = np.arange(60.0)
    study = Study.from_columns(np.sin(times)[:, None], times % 2, "classification", times=times)
    with pytest.raises(InputError, match="No training row is earlier"):
        around_row(study, 0, Model())
    assert around_row(study, 1, Model()).at(5).rows.tolist() == [0]


def test_given_test_rows_are_not_moved_to_their_group_and_early_ones_are_remarked_on():
    times = np.arange(60.0)
    given = np.sin(times)[:, None], times % 2, "classification", 5, np.arange(60) % 7
    late, early = (Study.from_columns(*given, test, times) for test in (times >= 40, times < 20))
    assert late.split.test.tolist() == list(range(40, 60))
    assert ["does not measure" in " ".join(one.notes) for one in (late, early)] == [False, True]
