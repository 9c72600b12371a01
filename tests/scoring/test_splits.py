import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import KFold, StratifiedKFold, train_test_split

from knn_core import InputError, Model
from knn_core.scoring import splits
from knn_core.scoring.copies import first_equal
from knn_core.scoring.cross_validation import cross_validate, score_test_rows
from knn_core.scoring.features import Features
from knn_core.scoring.splits import TEST
from knn_core.scoring.study import Study
from tests import peers


def study_of(labels, x=None, task="classification", **options):
    x = np.arange(len(labels)) ** 1.5 if x is None else x
    return Study.from_columns(np.reshape(x, (len(labels), -1)), list(labels), task, **options)


def notes(study):
    return " ".join(study.notes)


@pytest.mark.parametrize("task", ["classification", "regression"])
@pytest.mark.parametrize(("rows", "folds"), [(61, 2), (90, 5), (203, 7)])
def test_ordinary_rows_get_scikit_learns_classic_split(task, rows, folds):
    X, y = peers.mixed_table(task, rows, seed=rows)
    classes = task == "classification"
    train, test = train_test_split(
        np.arange(rows), test_size=0.3, random_state=0, stratify=y if classes else None
    )
    split = Study.from_columns(X, y, task, folds).split
    assert split.classic
    assert split.test.tolist() == sorted(test)
    theirs = (StratifiedKFold if classes else KFold)(folds).split(train, y[train])
    for fold, (learn, scored) in zip(split.folds(), theirs, strict=True):
        assert fold.train.tolist() == sorted(train[learn])
        assert fold.scored.tolist() == sorted(train[scored])


@pytest.mark.parametrize("seed", range(5))
def test_equal_rows_are_those_that_pandas_finds(seed):
    random = np.random.default_rng(seed)
    X = pd.DataFrame(random.choice([0.0, -0.0, 1, np.nan], (80, 3)))
    X["kind"] = random.choice(np.array(["p", "q", None]), 80)
    rows = pd.Series(range(80)).groupby([X[name] for name in X], dropna=False).transform("min")
    features = Features.of(X)
    assert first_equal([*features.numbers.T, *features.codes.T]).tolist() == rows.tolist()


@pytest.mark.parametrize("seed", range(40))
def test_no_split_divides_copies_or_groups_and_every_fold_can_be_scored(seed):
    random = np.random.default_rng(seed)
    rows = random.integers(20, 150)
    x = random.integers(rows * 4 if seed % 2 else rows // 2, size=rows)
    groups = random.integers(rows // 2, size=rows) if seed % 2 else None
    task = "regression" if seed % 3 == 0 else "classification"
    X, y = random.normal(size=(4 * rows, 3))[x], random.geometric(0.4, 4 * rows)[x]
    study = study_of(y, X, task, folds=random.integers(2, 9), groups=groups)
    fold_of = pd.Series(study.split.fold_of)
    assert fold_of.groupby(x).nunique().max() == 1
    assert groups is None or fold_of.groupby(groups).nunique().max() == 1
    result = cross_validate(study, Model())
    assert np.isfinite(result.scores).all()
    assert result.rows.tolist() == study.split.train.tolist()


def test_nothing_is_held_out_below_thirty_rows():
    assert len(study_of("ab" * 15).split.test) == 9
    small = study_of("ab" * 14 + "a")
    assert not len(small.split.test)
    assert "Every row is cross-validated" in notes(small)
    with pytest.raises(InputError, match="no test rows"):
        score_test_rows(small, Model())


@pytest.mark.parametrize("each", [5, 40])
def test_a_class_with_one_member_is_named_and_counts_as_a_miss(each):
    study = study_of("a" * each + "b" * each + "c")
    assert "only one training row: c." in notes(study)
    result = cross_validate(study, Model(k=1))
    assert result.rows[-1] == 2 * each
    assert result.predicted[-1] != result.actual[-1]
    assert 0.5 < result.score < 1


def test_three_of_each_class_get_three_folds():
    study = study_of("aaabbb")
    assert sorted(study.split.fold_of[:3]) == sorted(study.split.fold_of[3:]) == [0, 1, 2]
    assert "3 folds are used instead of 5" in notes(study)


def test_more_classes_than_test_rows_are_still_split():
    assert len(study_of(np.repeat(np.arange(20), 2)).split.test) == 12


def test_no_row_is_scored_against_its_own_copy():
    study = study_of("ABAB" * 2, [0, 1, 3, 7] * 2)
    assert study.copies == 4
    assert "has 4 copies" in notes(study)
    assert cross_validate(study, Model(k=1)).score <= 0.5


def test_a_missing_cell_is_filled_and_counted():
    study = study_of("AABB", [[1, 1], [2, np.nan], [8, 9], [9, 7]])
    assert "have 1 missing value." in notes(study)
    assert cross_validate(study, Model(k=1)).score == 1


def test_the_users_split_is_kept_but_for_a_copy_of_a_training_row():
    x = np.random.default_rng(0).normal(size=(19, 2))[[*range(19), 1]]
    study = study_of("ab" * 10, x, is_test=np.arange(20) >= 14)
    assert study.split.test.tolist() == [14, 15, 16, 17, 18]
    assert "1 row marked for testing moved to the training rows" in notes(study)


def test_a_large_table_scores_a_sample_against_all_training_rows(monkeypatch):
    monkeypatch.setattr(splits, "SAMPLE_ABOVE", 100)
    monkeypatch.setattr(splits, "SAMPLE", 20)
    study = study_of("ab" * 100)
    assert [(len(fold.train), len(fold.scored)) for fold in study.split.folds()] == [(112, 4)] * 5
    assert [len(rows) for rows in study.split.fold(TEST)] == [140, 20]
    assert "a sample: 20 rows in cross-validation" in notes(study)


def test_a_sample_for_an_experiment_holds_no_test_row_and_keeps_the_folds():
    study = study_of("ab" * 100, np.arange(200))
    sample = study.training_sample(25)
    rows = sample.features.numbers[:, 0].astype(int)
    assert len(set(rows)) == 25
    assert sample.split.fold_of.tolist() == study.split.fold_of[rows].tolist()
    assert set(sample.split.fold_of) == {0, 1, 2, 3, 4}


@pytest.mark.parametrize(
    ("labels", "options", "cause"),
    [
        ("aaaa", {}, r"only one class \(a\)"),
        ("abc", {}, "No class has more than one row"),
        ("abab", {"x": [1, 1, 1, 1]}, "all have the same features"),
        ([1, 2, 3], {"task": "regression"}, "at least 4"),
        ([2, 2, 2, 2], {"task": "regression"}, "only one value"),
        ("abab", {"is_test": np.ones(4, bool)}, "Every row is marked for testing"),
        ("abab", {"folds": 1}, "at least 2 folds"),
    ],
)
def test_rows_that_cannot_be_cross_validated_get_a_plain_reason(labels, options, cause):
    with pytest.raises(InputError, match=cause):
        study_of(labels, **options)
