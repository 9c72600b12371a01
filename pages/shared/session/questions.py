"""A teacher's question about a figure, and how an answer to it is read and marked."""

import math
import re
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from knn_core.support.checks import InputError
from knn_core.support.wording import as_given, figures

KINDS = {
    "choices": "My own choices",
    "number": "A number",
    "query": "The query's prediction",
    "text": "Free text",
}
LONGEST_QUESTION, LONGEST_CHOICE, LONGEST_ANSWER = 300, 80, 280  # characters
MOST_CHOICES, LONGEST_TYPED_CHOICES = 8, 2000
NO_PREDICTION = "This figure has no prediction to ask for. Choose another kind of answer."


@dataclass(frozen=True)
class Question:
    """It hides a figure's result until it has been answered. It may be unfinished: see `fault`."""

    kind: str = "choices"
    text: str = ""
    choices: tuple[str, ...] = ()
    correct_choice: int | None = None  # None for a poll
    correct_number: float | None = None
    tolerance: float = 0.0
    shows_figure: bool = False  # whether the whole figure is shown with it, and not only its data

    @classmethod
    def from_record(cls, record: dict[str, Any]) -> "Question":
        """Raises one of the errors that `record.checked` catches."""
        choice, number = record["correct_choice"], record["correct_number"]
        question = cls(
            str(record["kind"]),
            str(record["text"]),
            tuple(map(str, record["choices"])),
            None if choice is None else int(choice),
            None if number is None else float(number),
            float(record["tolerance"]),
            bool(record["shows_figure"]),
        )
        if not (
            question.kind in KINDS
            and len(question.text) <= LONGEST_QUESTION
            and len("\n".join(question.choices)) <= LONGEST_TYPED_CHOICES
            and all(question.choices)
            and question.correct_choice in (None, *range(len(question.choices)))
            and math.isfinite(question.correct_number or 0)
            and 0 <= question.tolerance < math.inf
        ):
            raise ValueError
        return question

    @property
    def fault(self) -> str:
        """What must be written before it can be asked, if anything."""
        if not self.text.strip():
            return "The question has no text."
        if self.kind == "choices" and not 2 <= len(self.choices) <= MOST_CHOICES:
            return f"The question needs from 2 to {MOST_CHOICES} choices."
        if self.kind == "choices" and max(map(len, self.choices)) > LONGEST_CHOICE:
            return f"A choice can have up to {LONGEST_CHOICE} characters."
        if self.kind == "choices" and len(set(self.choices)) < len(self.choices):
            return "Two of the question's choices are the same."
        if self.kind == "number" and self.correct_number is None:
            return "The question needs its correct number."
        return ""


@dataclass(frozen=True)
class Prediction:
    """What a figure's model predicts for its query."""

    classes: tuple[str, ...]  # none, for a regression
    value: str | float
    span: float = 0.0  # of a regression's targets, from the lowest to the highest

    @property
    def usual_tolerance(self) -> float:
        """A student reads the values from a figure, so she can only estimate their average."""
        return float(f"{self.span / 10:.1g}")


@dataclass(frozen=True)
class AnswerKey:
    """Which answers a question takes, and which are correct. An answer is always text."""

    choices: tuple[str, ...] = ()
    correct: str | float | None = None
    tolerance: float = 0.0
    is_rounded: bool = False  # `correct` is, so any number that rounds to it is correct too
    usual_tolerance: float = 0.0

    @classmethod
    def of(cls, question: Question, prediction: Prediction | None) -> "AnswerKey":
        match question.kind:
            case "choices":
                place = question.correct_choice
                return cls(question.choices, None if place is None else question.choices[place])
            case "number":
                return cls((), question.correct_number, question.tolerance)
            case "query" if prediction and isinstance(prediction.value, str):
                return cls(prediction.classes, prediction.value)
            case "query" if prediction:
                # The screen rounds the prediction, and that number must count as correct.
                shown = _as_shown(float(prediction.value))
                return cls((), shown, question.tolerance, True, prediction.usual_tolerance)
            case "query":
                raise InputError(NO_PREDICTION)
        return cls()

    @property
    def takes_number(self) -> bool:
        return isinstance(self.correct, float)

    @property
    def takes_text(self) -> bool:
        return not (self.choices or self.takes_number)

    def read(self, typed: str) -> str:
        """The answer as it is stored and counted. Raises InputError if the question refuses it."""
        if self.choices:
            if typed not in self.choices:
                raise InputError("That is not one of the choices.")
            return typed
        if len(typed) > LONGEST_ANSWER:
            raise InputError(f"An answer can have up to {LONGEST_ANSWER} characters.")
        if not (words := one_line(typed)):
            raise InputError("Type your answer first.")
        return as_given(read_number(words)) if self.takes_number else words

    def is_correct(self, answer: str) -> bool | None:
        """None if the question has no correct answer."""
        if isinstance(self.correct, float):
            if self.is_rounded and _as_shown(read_number(answer)) == self.correct:
                return True
            # In decimal, because in binary 0.4 is a little more than 0.1 away from 0.3.
            given, correct, tolerance = (
                Decimal(repr(value))
                for value in (read_number(answer), self.correct, self.tolerance)
            )
            return abs(given - correct) <= tolerance
        return None if self.correct is None else answer == self.correct

    @property
    def written(self) -> str:
        """The correct answer as it is shown, or nothing."""
        if not isinstance(self.correct, float):
            return self.correct or ""
        number = as_given(self.correct)
        return f"{number} ± {as_given(self.tolerance)}" if self.tolerance else number


def _as_shown(value: float) -> float:
    return float(figures(value).replace(",", "").replace("−", "-"))


def one_line(typed: str) -> str:
    """The text with single spaces, and without any half of a character that a browser has cut."""
    return " ".join(typed.encode(errors="replace").decode().split())


def read_number(typed: str) -> float:
    """A decimal comma is accepted, unless it could separate thousands."""
    if not re.fullmatch(r"\s*[-−+]?[1-9]\d{0,2},\d{3}\s*", typed):
        typed = typed.replace(",", ".")
    try:
        value = float(typed.replace("−", "-"))
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise InputError("Type a number such as 0.75 or 1200, with no mark between the thousands.")
    return value
