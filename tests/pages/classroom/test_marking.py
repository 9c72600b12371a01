"""Which answers a question takes, and which of them are correct."""

import pytest

from knn_core.support.checks import InputError
from pages.shared.session.questions import AnswerKey, Prediction, Question


def number(correct, tolerance=0.0):
    return AnswerKey.of(Question("number", "?", correct_number=correct, tolerance=tolerance), None)


@pytest.mark.parametrize(
    ("correct", "tolerance", "typed", "expected"),
    [
        (0.3, 0.1, "0.4", True),
        (0.3, 0.1, "0.2", True),
        (0.3, 0.1, "0.4000001", False),
        (0.3, 0.1, "0.1999999", False),
        (0.0, 0.0, "-0", True),
        (5.0, 0.0, " 5.00 ", True),
        (-2.5, 0.0, "−2.5", True),
        (-2.5, 0.0, "-2.5", True),
        (-2.5, 0.0, "2.5", False),
        (1234567.891, 0.0, "1234567.891", True),
        (6.5, 0.0, "6,5", True),
        (0.125, 0.0, "0,125", True),
        (1e-9, 0.0, "0.000000001", True),
    ],
)
def test_a_number_is_correct_up_to_and_including_the_tolerance(correct, tolerance, typed, expected):
    key = number(correct, tolerance)
    assert key.is_correct(key.read(typed)) is expected


@pytest.mark.parametrize("typed", ["", " ", "five", "nan", "inf", "1e999", "1,200", "1,200.5"])
def test_what_is_not_a_number_is_refused(typed):
    with pytest.raises(InputError, match="Type"):
        number(1.0).read(typed)


def test_equal_numbers_are_one_answer_with_a_true_minus():
    assert {number(1.0).read(typed) for typed in ("-0.50", "−.5", "-5e-1")} == {"−0.5"}
    assert number(-0.5, 0.25).written == "−0.5 ± 0.25"


def test_only_a_choice_is_taken_and_the_first_can_be_correct():
    key = AnswerKey.of(Question("choices", "?", ("A", "B"), 0), None)
    assert (key.is_correct("A"), key.is_correct("B")) == (True, False)
    with pytest.raises(InputError, match="not one of the choices"):
        key.read("C")


@pytest.mark.parametrize("question", [Question("choices", "?", ("A", "B")), Question("text", "?")])
def test_a_poll_and_free_text_are_not_marked(question):
    key = AnswerKey.of(question, None)
    assert key.is_correct(key.read("A")) is None
    assert not key.written


def test_free_text_has_a_limit():
    assert AnswerKey().read("x" * 280) == "x" * 280
    with pytest.raises(InputError, match="280 characters"):
        AnswerKey().read("x" * 281)


def test_the_query_is_asked_as_a_class_or_as_a_number():
    question = Question("query", "?", tolerance=1.0)
    classes = AnswerKey.of(question, Prediction(("cat", "dog"), "dog"))
    assert classes.choices == ("cat", "dog") and classes.is_correct("dog")
    value = AnswerKey.of(question, Prediction((), -1520.0))
    assert value.is_correct("-1521") and not value.is_correct("-1522")
    with pytest.raises(InputError, match="no prediction"):
        AnswerKey.of(question, None)


@pytest.mark.parametrize(
    ("question", "fault"),
    [
        (Question("text", " "), "no text"),
        (Question("choices", "?", ("A",)), "from 2 to 8"),
        (Question("choices", "?", tuple("ABCDEFGHI")), "from 2 to 8"),
        (Question("choices", "?", ("A", "A")), "are the same"),
        (Question("choices", "?", ("A", "B" * 81)), "80 characters"),
        (Question("number", "?"), "correct number"),
    ],
)
def test_an_unfinished_question_says_what_it_needs(question, fault):
    assert fault in question.fault


def test_a_prediction_is_correct_with_more_digits_than_the_screen_shows():
    key = AnswerKey.of(Question("query", "?"), Prediction((), 152.3333))
    assert all(key.is_correct(typed) for typed in ("152.3333", "152.33", "152.3"))
    assert not any(key.is_correct(typed) for typed in ("152", "152.36"))
    assert not number(152.3).is_correct("152.33")
