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
        assert not assess(dataset).doubts, name


@pytest.mark.parametrize(
    ("name", "target", "score", "other"),
    [
        ("defaults/training_course.csv", None, 0.96, None),
        ("defaults/blood_test.csv", None, 0.87, None),
        ("defaults/warming.csv", None, 0.83, None),
        ("defaults/altitude.csv", None, 0.94, None),
        ("defaults/standardised.csv", None, 0.952, None),
        ("defaults/exercise.csv", None, 0.9, None),
        ("defaults/price_per_area.csv", None, 0.8, None),
        ("defaults/tick_boxes.csv", None, 0.93, None),
        ("defaults/sheds.csv", None, 0.94, None),
        ("defaults/clubs.csv", None, 0.89, None),
        ("defaults/race_times.csv", None, 0.92, None),
        ("defaults/tickets.csv", None, 0.99, None),
        ("defaults/few_flags_matter.csv", None, 0.52, None),
        ("defaults/mistyped_km.csv", None, 0.18, ("km", 0.85)),
        ("defaults/deposits.csv", None, 0.81, ("deposit", 0.53)),
        ("defaults/square.csv", None, 0.98, ("x", -0.15)),
        ("courses/sleep.csv", None, 0.9, None),
        ("courses/student-mat.csv", "G3", 0.61, None),
        ("courses/anneal.orig.arff", None, 0.71, None),
        ("courses/Zoo.csv", None, 0.89, None),
        ("courses/Smarket.csv", None, 0.857, ("Today", 0.505)),
        ("courses/ai4i2020.csv", "Machine_failure", 0.98, ("TWF", 0.85)),
        ("courses/ChickWeight.csv", "Diet", 0.33, ("Chick", 0.9)),  # without the test chicks
        ("courses/Sacramento.csv", "price", 0.49, ("zip", 0.65)),
    ],
)
def test_the_score_and_any_other_reading_are_near_the_right_ones(
    shared_data, name, target, score, other
):
    dataset = Dataset.from_table(read_table(shared_data / name), target)
    result = assess(dataset)
    assert (result.score, dataset.warnings) == (pytest.approx(score, abs=0.04), ())
    expected = [(other[0], pytest.approx(other[1], abs=0.04))] if other else []
    assert [(one.doubt.column, one.score) for one in result.doubts] == expected


def test_a_leak_that_only_tuning_exploits_is_named(shared_data):
    dataset = Dataset.from_table(read_table(shared_data / "courses" / "placement.csv"), "status")
    assert "“salary”" in assess(dataset, tuned=True).headline


def test_a_common_loss_is_no_code_for_missing(shared_data):
    assert len(Dataset.from_table(read_table(shared_data / "defaults" / "losses.csv")).y) == 300


def test_the_latest_rows_of_the_sixties_and_seventies_are_the_test_rows(shared_data):
    split = Study.of(Dataset.from_table(read_table(shared_data / "defaults" / "sixties.csv"))).split
    assert split.train.max() < split.test.min()
