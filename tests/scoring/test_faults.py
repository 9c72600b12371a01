"""Tables on which careless defaults go wrong, against scikit-learn's scores on corrected ones."""

import json

import pytest

from knn_core import Dataset, Model, assess, read_table
from knn_core.scoring.cross_validation import score_test_rows
from knn_core.scoring.study import Study


@pytest.mark.parametrize(
    ("name", "scheme", "score", "within"),
    [
        ("sensors", "time", 0.5, 0.1),
        ("subjects_text", "group", 0.55, 0.1),
        ("subjects_numbered", "group", 0.55, 0.1),
        ("survey_sorted", "shuffled", 0.8, 0.03),
        ("frost", "shuffled", 0.933, 0.02),
        ("towns_one_hot", "shuffled", 0.895, 0.01),
        ("ratings", "shuffled", 0.9, 0.03),
        ("flowers", "shuffled", 0.88, 0.02),
        ("paid", "shuffled", 0.943, 0.02),
    ],
)
def test_the_default_score_is_near_the_right_one(shared_data, name, scheme, score, within):
    result = assess(Dataset.from_table(read_table(shared_data / "faults" / f"{name}.csv")))
    assert (result.scheme, result.block_score) == (scheme, None)
    assert result.score == pytest.approx(score, abs=within)


def test_an_income_in_the_first_column_is_a_feature(shared_data):
    assert not Dataset.from_table(read_table(shared_data / "faults" / "income_first.csv")).ignored


def test_the_vowels_use_their_own_split_and_score_lower_in_blocks(shared_data):
    dataset = Dataset.from_table(read_table(shared_data / "Vowel.txt"))
    result, test = assess(dataset), score_test_rows(Study.of(dataset), Model(1, scaling="none"))
    assert (result.scheme, result.block_score < result.score - 0.2) == ("given", True)
    assert ((test.predicted == test.actual).sum(), len(test.rows)) == (260, 462)


def test_no_other_real_file_raises_an_alarm(shared_data):
    for name in json.loads((shared_data / "expected.json").read_bytes()).keys() - {"Vowel.txt"}:
        dataset = Dataset.from_table(read_table(shared_data / name))
        study = Study.of(dataset)
        assert (study.scheme, study.blocks, dataset.missing_codes) == ("shuffled", None, {}), name
